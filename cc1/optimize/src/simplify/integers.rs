//! What the rules ask about integers. Constants are `i64`s, sign-extended from their mode.

use super::Simplifier;
use crate::edit::{constant_operand, is_word};
use rucc_modes::Mode;
use rucc_rtl::{Code, Facts, Value};

/// How far `narrows_well` looks for an extension.
const NARROWING_DEPTH: u32 = 3;

pub fn mask(mode: Mode) -> u64 {
    mode.mask() as u64
}

pub fn unsigned(mode: Mode, number: i64) -> u64 {
    number as u64 & mask(mode)
}

pub fn signed_max(mode: Mode) -> i64 {
    (mask(mode) >> 1) as i64
}

pub fn signed_min(mode: Mode) -> i64 {
    !signed_max(mode)
}

pub fn top_bit(mode: Mode) -> i64 {
    i64::from(mode.bits()) - 1
}

/// Whether an exact result exists and is a signed number of `mode`.
pub fn fits(mode: Mode, number: Option<i64>) -> bool {
    number.is_some_and(|number| (signed_min(mode)..=signed_max(mode)).contains(&number))
}

pub fn is_count(mode: Mode, count: i64) -> bool {
    (0..=top_bit(mode)).contains(&count)
}

pub fn exact_log2(mode: Mode, number: i64) -> Option<i64> {
    unsigned(mode, number).is_power_of_two().then(|| number.trailing_zeros().into())
}

/// Whether a mask is still an immediate after a shift.
pub fn is_cheap_field(mask: i64, count: i64) -> bool {
    (0..1 << 31 >> count.min(31)).contains(&mask)
}

/// Whether one instruction can apply the mask.
pub fn is_cheap_mask(mask: u64) -> bool {
    mask <= u32::MAX.into()
}

pub fn word_of_bits(bits: i64) -> Option<Mode> {
    [Mode::QI, Mode::HI, Mode::SI].into_iter().find(|mode| i64::from(mode.bits()) == bits)
}

impl Simplifier<'_> {
    #[inline]
    pub(super) fn is_int(&self, value: Value, number: i64) -> bool {
        match (self.code(value), self.mode(value)) {
            (Code::ConstInt, Mode::BI) => self.int_value(value) == Some(number & 1),
            (Code::ConstInt, _) => self.int_value(value) == Some(number),
            (Code::ConstBits, Mode::TI) => self.constant_bits(value) == Some(number as u128),
            _ => false,
        }
    }

    pub(super) fn is_nonnegative(&self, value: Value) -> bool {
        self.known(value).min >= 0
    }

    /// The bits of its mode that may be set.
    pub(super) fn possible_bits(&self, value: Value) -> i64 {
        self.known(value).possible() as i64
    }

    pub(super) fn fits_unsigned(&self, value: Value, mode: Mode) -> bool {
        is_word(self.mode(value)) && self.known(value).umax <= mask(mode)
    }

    pub(super) fn may_not_overflow(&self, value: Value) -> bool {
        self[value].facts.contains(Facts::NO_OVERFLOW)
    }

    pub(super) fn is_pointer_sum(&self, value: Value) -> bool {
        self[value].facts.contains(Facts::IN_BOUNDS)
    }

    pub(super) fn pointer_facts(&self, sum: Value) -> Facts {
        self[sum].facts & Facts::IN_BOUNDS
    }

    /// `NO_OVERFLOW` if the value has it and it still holds.
    pub(super) fn overflow_facts(&self, value: Value, still_holds: bool) -> Facts {
        if still_holds { self[value].facts & Facts::NO_OVERFLOW } else { Facts::empty() }
    }

    /// For one sum that replaces two, each with a constant.
    pub(super) fn merged_sum_facts(&self, outer: Value, inner: Value) -> Facts {
        let [first, second] = [outer, inner].map(|sum| constant_operand(self, sum, Code::Plus).unwrap_or(0));
        let is_exact = self.may_not_overflow(inner) && fits(self.mode(outer), first.checked_add(second));
        self.pointer_facts(outer) & self.pointer_facts(inner) | self.overflow_facts(outer, is_exact)
    }

    /// Whether computing just the low part of `wide` does away with an extension.
    pub(super) fn narrows_well(&self, wide: Value, mode: Mode) -> bool {
        self.mode(wide) == Mode::TI && self.is_used_once(wide) || self.hides_extension(wide, mode, NARROWING_DEPTH)
    }

    fn hides_extension(&self, value: Value, mode: Mode, depth: u32) -> bool {
        use Code::*;
        match self.code(value) {
            ZeroExtend | SignExtend => self.mode(self.arg(value, 0)) == mode,
            Plus | Minus | Mult | And | Ior | Xor | Neg | Not | Ashift if depth > 0 && self.is_used_once(value) => {
                self.args(value).any(|operand| self.hides_extension(operand, mode, depth - 1))
            }
            _ => false,
        }
    }

    /// Whether shifting left by one count and right by the other makes a rotation. Counts that are both zero when
    /// masked do so only if the halves are joined by `ior`.
    pub(super) fn counts_complement(&self, left: Value, right: Value, mode: Mode, is_ior: bool) -> bool {
        let width = i64::from(mode.bits());
        if let (Some(left), Some(right)) = (self.int_value(left), self.int_value(right)) {
            return left > 0 && right > 0 && left + right == width;
        }
        let complements = |count: Value, other: Value| {
            let ((count, count_is_masked), (other, other_is_masked)) =
                (self.bare_count(count, mode), self.bare_count(other, mode));
            let (from, subtracted) = match self.code(other) {
                Code::Neg => (Some(0), self.arg(other, 0)),
                Code::Minus => (self.int_value(self.arg(other, 0)), self.arg(other, 1)),
                _ => return false,
            };
            let (subtracted, subtracted_is_masked) = self.bare_count(subtracted, mode);
            let is_opposite = if other_is_masked {
                is_ior && from.is_some_and(|from| from % width == 0)
            } else {
                from == Some(width) && count_is_masked == subtracted_is_masked && (is_ior || mode.size() >= 4)
            };
            is_opposite && subtracted == count && (count_is_masked || !other_is_masked || mode.size() >= 4)
        };
        complements(left, right) || complements(right, left)
    }

    /// A count without its changes of mode, and whether it was masked to the width.
    fn bare_count(&self, mut count: Value, mode: Mode) -> (Value, bool) {
        let mut is_masked = false;
        loop {
            if constant_operand(self, count, Code::And) == Some(top_bit(mode)) {
                is_masked = true;
            } else if !matches!(self.code(count), Code::Truncate | Code::ZeroExtend) {
                return (count, is_masked);
            }
            count = self.arg(count, 0);
        }
    }

    /// Rotates by whichever of two complementary counts needs no subtraction.
    pub(super) fn rotation(&mut self, value: Value, left: Value, right: Value) -> Value {
        let is_subtraction = matches!(self.code(self.bare_count(left, self.mode(value)).0), Code::Neg | Code::Minus);
        let (code, count) = if is_subtraction { (Code::Rotatert, right) } else { (Code::Rotate, left) };
        self.build(code, &[value, count], Facts::empty())
    }
}
