//! Finds one test that does the work of two.

use crate::edit::{Comparison, constant_operand, is_word, split_offset};
use crate::knowledge::Outcomes;
use crate::simplify::integers::{mask, signed_min, unsigned};
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Builder, Code, Function, Value};

/// The numbers from `start` to `start + span`, wrapping around, of which there are fewer than the mode has.
#[derive(Clone, Copy)]
struct Interval {
    start: u64,
    span: u64,
}

impl Interval {
    fn complement(self, mode: Mode) -> Self {
        Self {
            start: self.start.wrapping_add(self.span).wrapping_add(1) & mask(mode),
            span: mask(mode) - self.span - 1,
        }
    }

    /// The union, if `other` starts within this or just after it. A span of the mode's mask means every number.
    fn extended(self, other: Self, mode: Mode) -> Option<Self> {
        let distance = other.start.wrapping_sub(self.start) & mask(mode);
        let span = distance.saturating_add(other.span).clamp(self.span, mask(mode));
        (distance <= self.span + 1).then_some(Self { span, ..self })
    }
}

#[derive(Clone, Copy)]
enum Test {
    Always,
    Compare(Comparison),
    Within(Value, Interval),
    /// Whether these bits of the value are as given.
    Bits {
        value: Value,
        mask: i64,
        bits: i64,
    },
}

/// A test for the `ior` of two comparisons, or the opposite of one for their `and`.
pub struct Merger {
    test: Test,
    is_negated: bool,
}

impl Merger {
    pub fn new(function: &Function, join: Code, first: Comparison, second: Comparison) -> Option<Self> {
        let (mode, is_negated) = (function.mode(first.1), join == Code::And);
        let traps = mode.is_float() && function.options.has(Flag::TrappingMath);
        let signals = first.0.signals() || second.0.signals();
        let [first, second] = [first, second].map(|(code, left, right)| {
            (if is_negated { code.reversed(function.mode(left).is_float()) } else { code }, left, right)
        });
        if let Some(outcomes) = joint_outcomes(first, second) {
            let possible = Outcomes::possible_in(mode);
            if outcomes.contains(possible) {
                return Some(Self { test: Test::Always, is_negated });
            }
            if let Some(code) = (if is_negated { !outcomes } else { outcomes } & possible).comparison(mode)
                && (!traps || code.signals() == signals)
            {
                return Some(Self { test: Test::Compare((code, first.1, first.2)), is_negated: false });
            }
        }
        if !is_word(mode) {
            return None;
        }
        let by_ranges = || either_range(function, first, second).map(|test| Self { test, is_negated });
        by_ranges().or_else(|| both_fields(function, first, second).map(|test| Self { test, is_negated: !is_negated }))
    }

    pub fn emit(&self, out: &mut Builder) -> Value {
        let (code, left, right) = match self.test {
            Test::Always => return out.int(Mode::BI, (!self.is_negated).into()),
            Test::Compare(comparison) => comparison,
            Test::Within(value, Interval { start, span }) => {
                let mode = out.mode(value);
                let end = start.wrapping_add(span) & mask(mode);
                let (code, left, bound) = match unsigned(mode, signed_min(mode)) {
                    _ if span == 0 => (Code::Eq, value, start),
                    _ if end == mask(mode) => (Code::Geu, value, start),
                    lowest if start == lowest => (Code::Le, value, end),
                    lowest if end == lowest - 1 => (Code::Ge, value, start),
                    _ => (Code::Leu, out.binary_int(Code::Plus, value, start.wrapping_neg() as i64), span),
                };
                (code, left, out.int(mode, bound as i64))
            }
            Test::Bits { value, mask, bits } => {
                let mode = out.mode(value);
                (Code::Eq, out.binary_int(Code::And, value, mask), out.int(mode, bits))
            }
        };
        out.compare(if self.is_negated { code.reversed(false) } else { code }, left, right)
    }
}

/// The outcomes in which either holds, if they compare the same two values.
fn joint_outcomes((code, left, right): Comparison, other: Comparison) -> Option<Outcomes> {
    let other =
        [other, (other.0.swapped(), other.2, other.1)].into_iter().find(|other| (other.1, other.2) == (left, right))?;
    Some(Outcomes::of(code) | Outcomes::of(other.0))
}

/// The value that a comparison with a constant tests, and where it holds.
fn interval(function: &Function, (code, left, right): Comparison) -> Option<(Value, Interval)> {
    let (mode, (value, offset)) = (function.mode(left), split_offset(function, left));
    let limit = unsigned(mode, function.int_value(right)?);
    let lowest = if code.unsigned() == code { 0 } else { unsigned(mode, signed_min(mode)) };
    let below = limit.wrapping_sub(lowest) & mask(mode);
    let (start, span, is_inside) = match code.unsigned() {
        Code::Eq | Code::Ne => (limit, 0, code == Code::Eq),
        order @ (Code::Ltu | Code::Geu) => (lowest, below.checked_sub(1)?, order == Code::Ltu),
        order => (lowest, Some(below).filter(|&span| span < mask(mode))?, order == Code::Leu),
    };
    let interval = Interval { start: start.wrapping_sub(offset as u64) & mask(mode), span };
    Some((value, if is_inside { interval } else { interval.complement(mode) }))
}

fn either_range(function: &Function, first: Comparison, second: Comparison) -> Option<Test> {
    let ((value, first), (other, second)) = (interval(function, first)?, interval(function, second)?);
    let mode = function.mode(value);
    if value != other {
        return None;
    }
    if let Some(union) = first.extended(second, mode).or_else(|| second.extended(first, mode)) {
        return Some(if union.span == mask(mode) { Test::Always } else { Test::Within(value, union) });
    }
    let difference = first.start ^ second.start;
    let differ_by_a_bit = first.span == 0 && second.span == 0 && difference.is_power_of_two();
    differ_by_a_bit.then_some(Test::Bits { value, mask: !difference as i64, bits: (first.start & !difference) as i64 })
}

/// A test that neither of two `ne` tests of fields of one value holds.
fn both_fields(function: &Function, first: Comparison, second: Comparison) -> Option<Test> {
    let field = |(code, left, right): Comparison| {
        let (mask, bits) = (constant_operand(function, left, Code::And)?, function.int_value(right)?);
        let bits = match code {
            Code::Ne => bits,
            Code::Eq if unsigned(function.mode(left), mask).is_power_of_two() => bits ^ mask,
            _ => return None,
        };
        (bits & !mask == 0).then(|| (function.arg(left, 0), mask, bits))
    };
    let ((value, mask, bits), (other, other_mask, other_bits)) = (field(first)?, field(second)?);
    let are_compatible = value == other && (bits ^ other_bits) & mask & other_mask == 0;
    are_compatible.then_some(Test::Bits { value, mask: mask | other_mask, bits: bits | other_bits })
}
