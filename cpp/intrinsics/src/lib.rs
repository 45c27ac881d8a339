//! The x86 intrinsics: the text of their headers, and the target builtins that those headers name.
//!
//! Both tables come from `description/`, as do the instruction patterns in `rucc-x86`.

use rucc_options::Isa;

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

/// A builtin that stands for one instruction pattern. Its index in `BUILTINS` is the aux of its `unspec`.
#[derive(Debug)]
pub struct TargetBuiltin {
    /// Without `__builtin_`. The table is sorted by it.
    pub name: &'static str,
    /// In the notation of the other builtins, with `vector4 float` and the like for vectors.
    pub prototype: &'static str,
    pub isa: Isa,
    /// It touches memory or the processor's state.
    pub is_volatile: bool,
    /// Its first two arguments may be exchanged.
    pub commutes: bool,
    /// What its last argument must be, if that is encoded in the instruction.
    pub immediate: Option<Immediate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    Below(u16),
    Scale,
    /// A shift's count. The instruction has another form for one that is no constant byte.
    Count,
}

impl Immediate {
    /// The number to put in the instruction, if `value` can go there. A whole byte may be given with a sign.
    pub fn encode(self, value: i64) -> Option<u8> {
        let fits = match self {
            Self::Below(256) => (-128..256).contains(&value),
            Self::Below(limit) => (0..limit.into()).contains(&value),
            Self::Scale => matches!(value, 1 | 2 | 4 | 8),
            Self::Count => (0..256).contains(&value),
        };
        fits.then_some(value as u8)
    }
}

impl TargetBuiltin {
    /// The index of the builtin called `__builtin_<name>`.
    pub fn find(name: &[u8]) -> Option<u16> {
        BUILTINS.binary_search_by_key(&name, |builtin| builtin.name.as_bytes()).ok()?.try_into().ok()
    }

    /// The name that programs write: an intrinsic's, or else the builtin's own.
    fn spelling(&self) -> String {
        format!("{}{}", if self.name.starts_with('_') { "" } else { "__builtin_" }, self.name)
    }

    /// The error for a use in a function that is compiled for `isa`, if that is not enough.
    pub fn isa_error(&self, isa: Isa) -> Option<String> {
        let missing = isa.lacking(self.isa)?;
        Some(format!("'{}' needs '-m{missing}', or '__attribute__((target(\"{missing}\")))'", self.spelling()))
    }

    /// The error for a last argument that cannot be encoded, if the builtin has no way to do without that.
    pub fn immediate_error(&self) -> Option<String> {
        let allowed = match self.immediate? {
            Immediate::Below(limit) => format!("a constant from 0 to {}", limit - 1),
            Immediate::Scale => "the constant 1, 2, 4 or 8".into(),
            Immediate::Count => return None,
        };
        Some(format!("the last argument of '{}' must be {allowed}", self.spelling()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_builtin_is_found_by_its_name() {
        for (index, builtin) in (0..).zip(BUILTINS) {
            assert_eq!(TargetBuiltin::find(builtin.name.as_bytes()), Some(index));
        }
        assert_eq!(TargetBuiltin::find(b"ia32_paddq"), None);
    }

    #[test]
    fn immediates_keep_to_their_ranges() {
        assert_eq!(
            [-129, -1, 255, 256].map(|value| Immediate::Below(256).encode(value)),
            [None, Some(255), Some(255), None]
        );
        assert_eq!([-1, 7, 8].map(|value| Immediate::Below(8).encode(value)), [None, Some(7), None]);
        assert_eq!([3, 4].map(|value| Immediate::Scale.encode(value)), [None, Some(4)]);
    }
}
