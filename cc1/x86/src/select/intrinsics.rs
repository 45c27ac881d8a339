//! Selects the instructions that intrinsics name.

use super::Selector;
use crate::md::INTRINSICS;
use rucc_intrinsics::BUILTINS;
use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::{Reg, Value};
use smallvec::SmallVec;

impl Selector<'_> {
    /// Immediates are checked only here, since inlining and unrolling may make them constant.
    pub(super) fn intrinsic(&mut self, unspec: Value, result: Option<Reg>) {
        let index = self.aux(unspec) as usize;
        let (builtin, [usual, second]) = (&BUILTINS[index], INTRINSICS[index]);
        let mut args: SmallVec<[Value; 6]> = self.function.args(unspec).collect();
        if builtin.commutes {
            args.copy_from_slice(&self.ordered_args::<2>(unspec));
        }
        let pattern = match (builtin.immediate, args.last_mut()) {
            (Some(immediate), Some(last)) => match self.int(*last).and_then(|int| immediate.encode(int)) {
                Some(byte) => {
                    *last = self.function.int(Mode::SI, byte.into());
                    usual
                }
                None if let Some(error) = builtin.immediate_error() => return self.error(error),
                None => second,
            },
            _ if self.isa.contains(Isa::AVX) => second,
            _ => usual,
        };
        self.emit(pattern, [result, None], &args);
    }
}
