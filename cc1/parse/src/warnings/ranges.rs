//! The values that an integer expression can have, as far as its form shows.

use crate::prelude::*;
use rucc_builtins::Builtin;
use rucc_options::OptLevel;
use rucc_tree::constant::evaluate;

/// How many levels of operands are looked at. What lies deeper counts as harmless, so that no warning is false.
pub(super) const DEPTH: u8 = 8;

/// Inclusive. Types past 64 bits count as a little wider than that.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    fn of_width(bits: u32, is_signed: bool) -> Self {
        let count = 1 << (bits.clamp(1, 65) - u32::from(is_signed));
        Self { low: if is_signed { -count } else { 0 }, high: count - 1 }
    }

    fn up_to(high: i128) -> Self {
        Self { low: 0, high }
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }
}

impl Parser<'_> {
    pub(super) fn range_of_type(&self, ty: Type) -> Range {
        Range::of_width(self.types().precision(ty), self.types().is_signed(ty))
    }

    pub(super) fn range_of(&self, expr: Expr) -> Range {
        self.range_within(expr, DEPTH)
    }

    fn range_within(&self, expr: Expr, depth: u8) -> Range {
        let ty = self.type_of(expr);
        let whole = self.range_of_type(ty);
        let Some(depth) = depth.checked_sub(1) else { return Range::up_to(1) };
        match self.exact_range(expr, depth) {
            Some(range) if whole.contains(range) => range,
            // Signed arithmetic does not wrap.
            Some(Range { low: 0.., .. })
                if self.types().is_signed(ty) && matches!(self.expr_kind(expr), ExprKind::Binary(..)) =>
            {
                Range::up_to(whole.high)
            }
            _ => whole,
        }
    }

    /// Whether a conditional has the shape of `x < 0 ? -x : x`.
    fn is_absolute_value(&self, test: Expr, arms: [Expr; 2]) -> bool {
        matches!(self.expr_kind(test), ExprKind::Binary(op, _, zero) if op.is_comparison() && self.literal_truth(zero) == Some(false))
            && arms.into_iter().any(|arm| matches!(self.expr_kind(arm), ExprKind::Unary(UnaryOp::Negate, _)))
    }

    /// The range before it is wrapped into the type.
    fn exact_range(&self, expr: Expr, depth: u8) -> Option<Range> {
        use ExprKind::*;
        let range = |operand| self.range_within(operand, depth);
        let only = |value| Range { low: value, high: value };
        Some(match self.expr_kind(expr) {
            Integer(_) | Bytes(_) => only(self.integer_value(expr)?),
            Name(_) if self.function_options().level > OptLevel::O0 => match evaluate(&self.unit, expr)? {
                Constant::Integer(value) => only(value),
                _ => return None,
            },
            Member(..) => Range::of_width(self.bit_field(expr)?.width, self.types().is_signed(self.type_of(expr))),
            Convert(inner) if self.types().is_integer(self.type_of(inner)) => range(inner),
            Comma(_, value) | Assign(_, value) | Statements(_, Some(value)) => range(value),
            Conditional(test, first, second) if self.is_absolute_value(test, [first, second]) => {
                Range::up_to(self.range_of_type(self.type_of(expr)).high)
            }
            Conditional(test, first, second) => match (self.literal_truth(test), range(first), range(second)) {
                (Some(true), chosen, _) | (Some(false), _, chosen) => chosen,
                (None, first, second) => Range { low: first.low.min(second.low), high: first.high.max(second.high) },
            },
            Unary(UnaryOp::Not, _) | AndAlso(..) | OrElse(..) => Range::up_to(1),
            Binary(op, ..) if op.is_comparison() => Range::up_to(1),
            Binary(BinaryOp::PointerDifference, ..) => return None,
            Binary(op, left, right) => combine(op, range(left), range(right))?,
            ExprKind::Builtin(self::Builtin::CountBits(_) | self::Builtin::Abs, _) => {
                Range::up_to(self.range_of_type(self.type_of(expr)).high)
            }
            _ => return None,
        })
    }
}

fn combine(op: BinaryOp, left: Range, right: Range) -> Option<Range> {
    use BinaryOp::*;
    let all_ones = |value: i128| (value as u128 + 1).next_power_of_two() as i128 - 1;
    Some(match (op, left.low >= 0, right.low >= 0) {
        (And, true, true) => Range::up_to(left.high.min(right.high)),
        (And, true, false) => Range::up_to(left.high),
        (And, false, true) => Range::up_to(right.high),
        (Or | Xor, true, true) => Range::up_to(all_ones(left.high.max(right.high))),
        (Add, ..) => Range { low: left.low + right.low, high: left.high + right.high },
        (Multiply, true, true) => Range::up_to(left.high.saturating_mul(right.high)),
        (Divide, _, true) => {
            Range { low: left.low.min(0) / right.low.max(1), high: left.high.max(0) / right.low.max(1) }
        }
        (Remainder, true, true) => Range::up_to(left.high.min(right.high.max(1) - 1)),
        (Remainder, true, false) => Range::up_to(left.high),
        (Remainder, false, true) => Range { low: -right.high, high: right.high },
        (ShiftRight, ..) => {
            let count = right.low.clamp(0, 127);
            Range { low: left.low.min(0) >> count, high: left.high.max(0) >> count }
        }
        (ShiftLeft, true, _) => Range::up_to(left.high.saturating_mul(1 << right.high.clamp(0, 126))),
        _ => return None,
    })
}
