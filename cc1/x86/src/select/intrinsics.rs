//! Selects the instructions that intrinsics name.

use super::Selector;
use crate::condition::Condition;
use crate::md::INTRINSICS;
use rucc_intrinsics::BUILTINS;
use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::{Code, Reg, Value};
use smallvec::SmallVec;

/// When a builtin's second pattern serves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Alternative {
    VariableCount,
    Avx,
    /// It overwrites the first factor, rather than the addend.
    DyingFactor,
    /// It leaves the result in the flags, as the condition with this suffix.
    Tested(&'static str),
}

type Arguments = SmallVec<[Value; 6]>;

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, unspec: Value, result: Option<Reg>) {
        let (usual, alternative) = INTRINSICS[self.aux(unspec) as usize];
        let (mut args, is_encoded) = self.intrinsic_arguments(unspec);
        let pattern = match alternative {
            Some((Alternative::VariableCount, second)) if !is_encoded => second,
            Some((Alternative::Avx, second)) if self.isa.contains(Isa::AVX) => second,
            Some((Alternative::DyingFactor, second)) => {
                if self.is_better_overwritten(args[1], args[0]) {
                    args.swap(0, 1);
                }
                if self.is_better_overwritten(args[0], args[2]) { second } else { usual }
            }
            _ => usual,
        };
        self.emit(pattern, [result, None], &args);
    }

    /// Does the intrinsic that a comparison tests against zero, if it can leave its answer in the flags.
    pub(super) fn test_intrinsic(&mut self, code: Code, [unspec, zero]: [Value; 2]) -> Option<Condition> {
        let is_test = matches!(code, Code::Eq | Code::Ne) && self.code(unspec) == Code::Unspec;
        if !is_test || self.int(zero) != Some(0) || self.foldable_code(unspec).is_none() {
            return None;
        }
        let (Alternative::Tested(suffix), pattern) = INTRINSICS[self.aux(unspec) as usize].1? else { return None };
        let (condition, (args, _)) = (Condition::with_suffix(suffix)?, self.intrinsic_arguments(unspec));
        self.emit(pattern, [None; 2], &args);
        Some(condition.reversed_if(code == Code::Eq))
    }

    /// Also gives whether the last one is an immediate. That is checked only here, since inlining and unrolling may
    /// make it constant.
    fn intrinsic_arguments(&mut self, unspec: Value) -> (Arguments, bool) {
        let builtin = &BUILTINS[self.aux(unspec) as usize];
        let mut args: Arguments = self.function.args(unspec).collect();
        if builtin.commutes {
            args.copy_from_slice(&self.ordered_args::<2>(unspec));
        }
        let (Some(immediate), Some(last)) = (builtin.immediate, args.last_mut()) else { return (args, false) };
        let byte = match self.int(*last).and_then(|int| immediate.encode(int)) {
            Some(byte) => byte,
            None if let Some(error) = builtin.immediate_error() => {
                self.error(error);
                1
            }
            None => return (args, false),
        };
        *last = self.function.int(Mode::SI, byte.into());
        (args, true)
    }
}
