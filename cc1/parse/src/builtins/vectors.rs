//! The builtins that rearrange vectors.

use super::calls::{Call, Checked};
use crate::prelude::*;
use rucc_builtins::Builtin;

impl Parser<'_> {
    pub(super) fn shuffle(&mut self, call: &Call) -> Checked {
        let [first, second, selector] = match *call.arguments {
            [only, selector] => [only, only, selector],
            _ => self.exactly(call)?,
        };
        let (types, ty, selector) = (self.types(), self.type_of(first), self.type_of(selector));
        let is_valid =
            types.is_vector(ty) && types.compatible(ty, self.type_of(second)) && types.size(ty) == types.size(selector);
        if !is_valid
            || !types
                .lanes(selector)
                .is_some_and(|(lane, _)| types.is_integer(lane) && types.size(lane) == types.size(types.component(ty)))
        {
            return self
                .misuse(call, "the arguments must be vectors of one type, and an integer vector of their shape,");
        }
        Some(self.pure_builtin(Builtin::Shuffle, call.arguments, ty, call.loc))
    }

    pub(super) fn shuffle_vector(&mut self, call: &Call) -> Checked {
        let shape = |index: usize| self.types().lanes(self.type_of(*call.arguments.get(index)?));
        let (Some((lane, first)), Some((other_lane, second))) = (shape(0), shape(1)) else {
            return self.misuse(call, "the first two arguments must be vectors");
        };
        let count = call.arguments.len() as u32 - 2;
        if lane != other_lane || !count.is_power_of_two() {
            return self.misuse(call, "the vectors need one element type, and the indices must number a power of two,");
        }
        let size = self.types().size(lane)?.max(if first + second > 256 { 4 } else { 1 });
        let mut selector = Vec::new();
        for index in 2..call.arguments.len() {
            let chosen = self.constant_argument(call, index, -1..=i128::from(first + second) - 1)?;
            selector.extend_from_slice(&chosen.max(0).to_le_bytes()[..size as usize]);
        }
        let selector_type = self.vector_of(Type::integer_of_size(size, false)?, count);
        let (selector, ty) =
            (self.literal(&Constant::Bytes(selector), selector_type, call.loc), self.vector_of(lane, count));
        Some(self.pure_builtin(Builtin::Shuffle, &[call.arguments[0], call.arguments[1], selector], ty, call.loc))
    }
}
