//! What the rules ask about floating values.

use super::Simplifier;
use crate::knowledge::Outcomes;
use rucc_modes::Mode;
use rucc_modes::real::{Category, Status};
use rucc_options::Flag;
use rucc_rtl::{Code, Facts, Value};

/// How far `is_never_negative` looks.
const SIGN_DEPTH: u32 = 3;

impl Simplifier<'_> {
    /// A floating constant that a double holds exactly.
    pub(super) fn real(&self, value: Value) -> Option<f64> {
        self.exactly_as(value, Mode::DF).map(|bits| f64::from_bits(bits as u64))
    }

    fn exactly_as(&self, value: Value, mode: Mode) -> Option<u128> {
        let (bits, format) = (self.constant_bits(value)?, self.mode(value).format());
        let converted = format.convert(bits, mode.format());
        (converted.status == Status::OK && format.category(bits) != Category::NaN).then_some(converted.bits)
    }

    /// Whether adding `value`, or subtracting it, changes nothing.
    pub(super) fn is_additive_identity(&self, value: Value, is_added: bool) -> bool {
        let keeps_zeros = |zero: f64| zero.is_sign_negative() == is_added && !self.has(Flag::RoundingMath);
        let is_identity = |real: f64| real == 0.0 && (keeps_zeros(real) || !self.has(Flag::SignedZeros));
        self.real(value).is_some_and(is_identity) && !self.has(Flag::SignalingNans)
    }

    pub(super) fn may_combine(&self, first: Value, second: Value) -> bool {
        self.has(Flag::AssociativeMath) && self.is_constant(first) && self.is_constant(second)
    }

    /// The constant to multiply by instead of dividing by `divisor`.
    pub(super) fn reciprocal(&mut self, divisor: Value) -> Option<Value> {
        let (mode, format) = (self.mode(divisor), self.mode(divisor).format());
        let inverse = format.divide(format.convert_integer(1, false).bits, self.constant_bits(divisor)?);
        let is_normal = format.category(inverse.bits) == Category::Normal && !format.is_subnormal(inverse.bits);
        (is_normal && (inverse.status == Status::OK || self.has(Flag::ReciprocalMath)))
            .then(|| self.constant(mode, inverse.bits))
    }

    /// The value of the narrower `mode` that extends to `wide`.
    fn narrowed(&mut self, wide: Value, mode: Mode) -> Option<Value> {
        if self.code(wide) == Code::FloatExtend {
            return Some(self.arg(wide, 0)).filter(|&narrow| self.mode(narrow) == mode);
        }
        self.exactly_as(wide, mode).map(|bits| self.constant(mode, bits))
    }

    pub(super) fn in_single_precision(&mut self, code: Code, left: Value, right: Value) -> Option<Value> {
        let operands = [self.narrowed(left, Mode::SF)?, self.narrowed(right, Mode::SF)?];
        Some(self.build(code, &operands, Facts::empty()))
    }

    pub(super) fn compare_reals(&mut self, comparison: Value, left: Value, right: Value) -> Option<Value> {
        let code = self.code(comparison);
        if let Some(holds) = self.real_outcomes(code, left, right).decide(code) {
            return Some(self.int(Mode::BI, holds.into()));
        }
        if left == right {
            let test = if Outcomes::of(code).contains(Outcomes::EQUAL) { Code::Ordered } else { Code::Unordered };
            return (code != test).then(|| self.build(test, &[left, right], Facts::empty()));
        }
        let narrow = (self.code(left) == Code::FloatExtend)
            .then(|| self.arg(left, 0))
            .filter(|&narrow| self.mode(narrow) != Mode::HF)?;
        let operands = [narrow, self.narrowed(right, self.mode(narrow))?];
        Some(self.build(code, &operands, Facts::empty()))
    }

    fn real_outcomes(&self, code: Code, left: Value, right: Value) -> Outcomes {
        let mut outcomes = if left == right { Outcomes::EQUAL | Outcomes::UNORDERED } else { Outcomes::all() };
        let is_number =
            |value| matches!(self.code(value), Code::Float | Code::UnsignedFloat) || self.real(value).is_some();
        if self.has(Flag::FiniteMathOnly) || (is_number(left) && is_number(right)) {
            outcomes -= Outcomes::UNORDERED;
        }
        if self.constant_bits(right).is_some_and(|bits| self.mode(right).format().category(bits) == Category::NaN) {
            return Outcomes::UNORDERED;
        }
        let may_signal = code.signals() && outcomes.contains(Outcomes::UNORDERED) && self.has(Flag::TrappingMath);
        match self.real(right) {
            Some(limit) if limit.is_infinite() && may_signal => outcomes,
            Some(f64::INFINITY) => outcomes - Outcomes::GREATER,
            Some(f64::NEG_INFINITY) => outcomes - Outcomes::LESS,
            Some(limit) if limit <= 0.0 && self.is_never_negative(left, SIGN_DEPTH) => outcomes - Outcomes::LESS,
            _ => outcomes,
        }
    }

    /// Whether it never compares less than zero.
    fn is_never_negative(&self, value: Value, depth: u32) -> bool {
        let operands_are = || depth > 0 && self.args(value).all(|operand| self.is_never_negative(operand, depth - 1));
        match self.code(value) {
            Code::Abs | Code::Sqrt | Code::UnsignedFloat => true,
            Code::Mult => self.arg(value, 0) == self.arg(value, 1) || operands_are(),
            Code::Plus | Code::FloatExtend | Code::FloatTruncate => operands_are(),
            _ => self.real(value).is_some_and(|real| real >= 0.0),
        }
    }
}
