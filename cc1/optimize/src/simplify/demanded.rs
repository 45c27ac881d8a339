//! Drops the operations that cannot affect the bits that a user wants.

use super::Simplifier;
use super::integers::{is_count, mask};
use crate::edit::{constant_operand, is_word};
use rucc_rtl::{Code, Facts, Value};

/// How many operations with no other use are looked through.
const MAX_DEPTH: u32 = 4;

impl Simplifier<'_> {
    /// A simpler value that agrees with `value` in the `wanted` bits.
    pub(super) fn for_bits(&mut self, value: Value, wanted: u64) -> Option<Value> {
        self.for_bits_within(value, wanted, MAX_DEPTH)
    }

    fn for_bits_within(&mut self, value: Value, wanted: u64, depth: u32) -> Option<Value> {
        use Code::*;
        let (code, mode) = (self.code(value), self.mode(value));
        if !is_word(mode)
            || !matches!(code, And | Ior | Xor | Plus | Minus | Mult | Ashift | Lshiftrt | ZeroExtend | SignExtend)
        {
            return None;
        }
        let (wanted, first) = (wanted & mask(mode), self.arg(value, 0));
        let up_to_highest = u64::MAX.unbounded_shr(wanted.leading_zeros());
        if let ZeroExtend | SignExtend = code {
            let whole = (self.code(first) == Truncate).then(|| self.arg(first, 0))?;
            return (self.mode(whole) == mode && wanted & !mask(self.mode(first)) == 0).then_some(whole);
        }
        let second = self.arg(value, 1);
        let is_idle = |operand: Value| match code {
            And => wanted & !self.known(operand).ones == 0,
            Ior | Xor => wanted & self.known(operand).possible() == 0,
            Plus => up_to_highest & self.known(operand).possible() == 0,
            _ => false,
        };
        if let Some(&(kept, _)) = [(first, second), (second, first)].iter().find(|pair| is_idle(pair.1)) {
            return Some(kept);
        }
        if depth == 0 || !self.is_used_once(value) {
            return None;
        }
        let count = constant_operand(self, value, code).filter(|&count| is_count(mode, count));
        let inner = match (code, self.int_value(second)) {
            (Ashift, _) => wanted >> count?,
            (Lshiftrt, _) => wanted << count?,
            (And, Some(bits)) => wanted & bits as u64,
            (Ior, Some(bits)) => wanted & !bits as u64,
            (And | Ior | Xor, _) => wanted,
            _ => up_to_highest,
        };
        let simpler_first = self.for_bits_within(first, inner, depth - 1);
        let simpler_second = self.for_bits_within(second, inner, depth - 1).filter(|_| count.is_none());
        simpler_first.or(simpler_second)?;
        Some(self.build(code, &[simpler_first.unwrap_or(first), simpler_second.unwrap_or(second)], Facts::empty()))
    }
}
