//! Operations whose value does not depend on an unknown operand, such as `x * 0` and `p - (p + 1)`.

use super::*;

/// How many nodes of an unknown operand are looked at.
const OPERAND_BUDGET: u32 = 32;

impl Evaluator<'_> {
    pub(super) fn despite_unknown_operand(&mut self, node: ExprData) -> Option<Constant> {
        use {BinaryOp::*, ExprKind::*};
        let literal = |expr: Expr| if let Integer(value) = self.unit.exprs[expr].kind { Some(value) } else { None };
        if !self.types.is_integer(node.ty) || self.types.precision(node.ty) > 128 {
            return None;
        }
        let (unknown, value) = match node.kind {
            Binary(Multiply | And, left, right) | AndAlso(left, right) if literal(right) == Some(0) => (left, 0),
            Binary(Multiply | And, left, right) if literal(left) == Some(0) => (right, 0),
            OrElse(left, right) if literal(right)? != 0 => (left, 1),
            Binary(Subtract | Xor, left, right) if self.variable(left)? == self.variable(right)? => (left, 0),
            Binary(PointerDifference, left, right) => {
                let split = |pointer: Expr| match self.unit.exprs[pointer].kind {
                    Binary(PointerAdd, base, count) => Some((base, literal(count)?)),
                    Binary(PointerSubtract, base, count) => Some((base, literal(count)?.checked_neg()?)),
                    _ => Some((pointer, 0)),
                };
                let ((left, from), (right, to)) = (split(left)?, split(right)?);
                (self.variable(left)? == self.variable(right)?).then_some((left, from.checked_sub(to)?))?
            }
            _ => return None,
        };
        self.is_inert(unknown, &mut { OPERAND_BUDGET }).then_some(Constant::Integer(value.into()))
    }

    fn variable(&self, expr: Expr) -> Option<Decl> {
        if let ExprKind::Name(decl) = self.unit.exprs[expr].kind { Some(decl) } else { None }
    }

    /// Whether evaluating `expr` surely has no effect.
    fn is_inert(&self, expr: Expr, budget: &mut u32) -> bool {
        use ExprKind::*;
        let ExprData { kind, ty, .. } = self.unit.exprs[expr];
        let is_plain =
            matches!(kind, Integer(_) | Bytes(_) | Name(_) | Member(..) | Convert(_) | Unary(..) | Binary(..));
        let mut is_inert = is_plain && !ty.is_volatile() && !ty.is_atomic() && *budget > 0;
        *budget = budget.saturating_sub(1);
        kind.for_each_operand(&self.unit.expr_lists, |operand| is_inert = is_inert && self.is_inert(operand, budget));
        is_inert
    }
}
