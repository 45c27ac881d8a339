//! Finds a builtin function's row by name.

mod table;

use crate::{AtomicOp, Builtin, OverflowOp};
use rucc_intrinsics::{BUILTINS, TargetBuiltin};
use rucc_options::{Flag, Options, Standard};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Facts: u8 {
        const CONST = 1;
        const PURE = 2;
        const NORETURN = 4;
        const MALLOC = 8;
        const NOTHROW = 16;
        /// It never calls back into the unit.
        const LEAF = 32;
        /// `const` but for `errno`, so `const` under `-fno-math-errno`.
        const SETS_ERRNO = 64;
        const COLD = 128;
    }
}

/// What the parser makes of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Is(Builtin),
    Rewritten(Rewrite),
    /// It has a syntax of its own, and is a keyword.
    Syntax,
}

/// The builtins that the parser folds, or expresses through others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrite {
    ClassifyType,
    Line,
    File,
    Function,
    Infinity,
    Nan {
        is_signaling: bool,
    },
    FloatClass,
    RealPart,
    ImaginaryPart,
    Conjugate,
    Complex,
    TypeGeneric,
    /// The result of the library's function of this family, converted to an integer.
    RoundedBy(&'static str),
    /// Gives its first argument, after evaluating them all.
    Identity,
    /// Only evaluates its arguments.
    Nothing,
    NextArg,
    CpuInit,
    CpuIs,
    CpuSupports,
    OverflowPredicate(OverflowOp),
    ShuffleVector,
    /// The atomic operation on objects of any size, whose values are passed by address.
    AtomicByAddress(Builtin),
    AtomicTestAndSet,
    AtomicClear,
    LockFree {
        is_always: bool,
    },
    SyncUpdate {
        op: AtomicOp,
        yields_old_value: bool,
    },
    SyncLock,
    SyncUnlock,
    SyncFence,
}

/// Under which name a builtin exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// Only with `__builtin_` in front.
    Prefixed,
    /// Only as the row spells it.
    Exact,
    /// With the prefix, and without it from this standard on and in every GNU dialect.
    Iso(Standard),
    /// With the prefix, and without it in the GNU dialects.
    Gnu,
}

/// The suffixes that a name takes, each of which gives `T` in the prototype a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Single,
    /// None, `f`, `l`, and those of the `_FloatN` types.
    Reals,
    /// None, `l`, `ll` and `imax`.
    Integers,
    /// None, or `_` and a size in bytes, which the pointer argument's type makes redundant.
    Sizes,
}

impl Family {
    fn suffixes(self) -> &'static [&'static str] {
        match self {
            Family::Single => &[],
            Family::Reals => &["f", "l", "f16", "f32", "f64", "f128", "f32x", "f64x", "q"],
            Family::Integers => &["l", "ll", "imax"],
            Family::Sizes => &["_1", "_2", "_4", "_8", "_16"],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub name: &'static str,
    pub family: Family,
    pub naming: Naming,
    /// `result(parameter, ...)` in C's words, or empty when the parser checks the arguments by hand.
    pub prototype: &'static str,
    pub facts: Facts,
    pub meaning: Meaning,
}

/// A row, and the member of its family that was named.
#[derive(Clone, Copy, Debug)]
pub struct BuiltinFunction {
    pub row: Row,
    pub suffix: &'static str,
}

pub const BUILTIN_PREFIX: &[u8] = b"__builtin_";

static ROWS_BY_NAME: LazyLock<FxHashMap<&[u8], &Row>> =
    LazyLock::new(|| table::ROWS.iter().map(|row| (row.name.as_bytes(), row)).collect());

impl BuiltinFunction {
    /// The builtin that `name` stands for under `options`.
    pub fn named(name: &[u8], options: &Options) -> Option<Self> {
        if let Some(rest) = name.strip_prefix(BUILTIN_PREFIX) {
            return Self::unprefixed(rest)
                .filter(|found| found.row.naming != Naming::Exact)
                .or_else(|| Self::of_target(rest));
        }
        let found = Self::unprefixed(name)?;
        let exists = match found.row.naming {
            Naming::Exact => return Some(found),
            Naming::Prefixed => false,
            _ if found.suffix == "q" => false,
            Naming::Iso(since) => options.gnu || options.standard >= found.first_standard(since),
            Naming::Gnu => options.gnu,
        };
        let is_enabled = options.has(Flag::Builtin)
            && !options.has(Flag::Freestanding)
            && !options.disabled_builtins.iter().any(|disabled| disabled.as_bytes() == name);
        (exists && is_enabled).then_some(found)
    }

    fn unprefixed(name: &[u8]) -> Option<Self> {
        if let Some(&&row) = ROWS_BY_NAME.get(name) {
            return Some(Self { row, suffix: "" });
        }
        [Family::Reals, Family::Integers, Family::Sizes].into_iter().find_map(|family| {
            family.suffixes().iter().find_map(|&suffix| {
                let row = **ROWS_BY_NAME.get(name.strip_suffix(suffix.as_bytes())?)?;
                let is_library = matches!(row.meaning, Meaning::Is(Builtin::Library(_)));
                // The C library has no `_Float16` functions, and has its own extensions only for the standard types.
                let is_missing = is_library
                    && family == Family::Reals
                    && (suffix == "f16" || suffix.len() > 1 && (row.naming == Naming::Gnu || row.name == "nexttoward"));
                (row.family == family && !is_missing).then_some(Self { row, suffix })
            })
        })
    }

    fn of_target(name: &[u8]) -> Option<Self> {
        let index = TargetBuiltin::find(name)?;
        let TargetBuiltin { name, prototype, is_volatile, .. } = BUILTINS[usize::from(index)];
        let facts = Facts::NOTHROW | Facts::LEAF | if is_volatile { Facts::empty() } else { Facts::CONST };
        let meaning = Meaning::Is(Builtin::Target(index));
        Some(Self {
            row: Row { name, family: Family::Single, naming: Naming::Prefixed, prototype, facts, meaning },
            suffix: "",
        })
    }

    fn first_standard(self, of_row: Standard) -> Standard {
        match self.suffix {
            "" => of_row,
            "f" | "l" => of_row.max(Standard::C99),
            _ => Standard::C23,
        }
    }
}

/// The value of `__has_builtin(name)`.
pub fn has_builtin(name: &[u8], options: &Options) -> bool {
    BuiltinFunction::named(name, options).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_have_distinct_names() {
        assert_eq!(ROWS_BY_NAME.len(), table::ROWS.len());
    }

    #[test]
    fn names_follow_their_rows() {
        let strict = Options { standard: Standard::C89, gnu: false, ..Options::default() };
        for name in ["__builtin_clzll", "__builtin_sqrtf128", "__sync_fetch_and_add_4", "sin", "__builtin_index"] {
            assert!(has_builtin(name.as_bytes(), &strict), "{name}");
        }
        for name in ["clz", "__builtin___sync_synchronize", "sinf", "index", "__builtin_memcpyf"] {
            assert!(!has_builtin(name.as_bytes(), &strict), "{name}");
        }
    }
}
