//! Conversions that change a value or drop a qualifier, and the comparisons that they spoil.

use super::ranges::DEPTH;
use crate::prelude::*;
use rucc_modes::real::Status;

impl Parser<'_> {
    /// `value`, of arithmetic type `from`, has been converted as if by assignment.
    pub(crate) fn check_implicit_conversion(&mut self, value: Expr, from: Type, converted: Expr, loc: Loc) {
        let (types, to) = (self.types(), self.type_of(converted));
        let bits = types.precision(to);
        let what = |parser: &Self| format!("conversion from {} to {}", parser.quoted(from), parser.quoted(to));
        if !self.is_evaluated() {
            return;
        }
        if let (ExprKind::Integer(old), ExprKind::Integer(new), 8..64) =
            (self.expr_kind(value), self.expr_kind(converted), bits)
            && !(-1 << (bits - 1)..1 << bits).contains(&old)
            && (types.is_signed(to) || !(-1 << bits..0).contains(&old))
        {
            return warning!(self, [Overflow], loc, "{} changes value from '{old}' to '{new}'", what(self));
        }
        match (types.kind(from), types.kind(to)) {
            (TypeKind::Enum(_), TypeKind::Enum(_)) if !matches!(self.expr_kind(value), ExprKind::Conditional(..)) => {
                warning!(self, [EnumConversion], loc, "implicit {}", what(self))
            }
            _ if !self.warns(Warning::FloatConversion)
                && !self.warns(Warning::SignConversion)
                && !self.warns(Warning::Conversion) => {}
            (_, TypeKind::Bool | TypeKind::Enum(_)) | (TypeKind::Enum(_), _) => {}
            (TypeKind::Float(_), _) if types.is_real(to) && self.loses_digits(value, to, DEPTH) => {
                warning!(self, [FloatConversion], self.origin_of(value, loc), "{} may change value", what(self))
            }
            _ if !self.types().is_integer(from) => {}
            (_, TypeKind::Float(kind)) => {
                let (range, digits) = (self.range_of(value), kind.mode().format().digits());
                let is_leaf = self.expr_kind(value).designates_object();
                if is_leaf && range.high.max(-range.low) >> digits > 0 {
                    warning!(self, [Conversion], loc, "{} may change value", what(self))
                }
            }
            _ if !self.types().is_integer(to) || self.operands_fit(value, to, DEPTH) => {}
            _ if self.types().precision(from) > bits && self.is_literal(value) && self.types().is_signed(to) => {
                warning!(self, [Conversion], loc, "{} changes value", what(self))
            }
            _ if self.types().precision(from) > bits && !self.is_literal(value) => {
                let range = self.range_of(value);
                if range.high - range.low >= 1 << bits.min(64) {
                    warning!(self, [Conversion], self.origin_of(value, loc), "{} may change value", what(self))
                }
            }
            _ => warning!(
                self,
                [SignConversion],
                self.origin_of(value, loc),
                "{} may change the sign of the result",
                what(self)
            ),
        }
    }

    /// An operator has a place of its own, perhaps in a macro; a name has that of its use.
    fn origin_of(&self, value: Expr, used_at: Loc) -> Loc {
        if matches!(self.expr_kind(value), ExprKind::Name(_)) { used_at } else { self.loc_of(value) }
    }

    /// Whether a floating `value`, or an operand that it is computed from, does not survive in type `to`.
    fn loses_digits(&self, value: Expr, to: Type, depth: u8) -> bool {
        let (types, from) = (self.types(), self.type_of(value));
        let loses = |operand| depth > 0 && self.loses_digits(operand, to, depth - 1);
        if !types.is_float(from) {
            return false;
        }
        let format = types.mode(from).format();
        match (self.expr_kind(value), types.is_float(to).then(|| types.mode(to).format())) {
            (_, Some(narrow)) if narrow.digits() >= format.digits() => false,
            (ExprKind::Bytes(_), narrow) => match constant::evaluate(&self.unit, value) {
                Some(Constant::Float(bits)) => match narrow {
                    Some(narrow) => format.convert(bits, narrow).status.contains(Status::INEXACT),
                    None => format.to_integer(bits, 128, true).status.contains(Status::INEXACT),
                },
                _ => false,
            },
            (ExprKind::Binary(_, left, right) | ExprKind::Conditional(_, left, right), _) => {
                loses(left) || loses(right)
            }
            (ExprKind::Convert(inner) | ExprKind::Unary(_, inner), _) => loses(inner),
            (kind, _) => kind.designates_object() || matches!(kind, ExprKind::Call(..)),
        }
    }

    /// `operand` of an arithmetic operator becomes `work`.
    #[inline]
    pub(crate) fn check_operand_sign(&mut self, operand: Expr, work: Type, loc: Loc) {
        let (types, from) = (self.types(), self.type_of(operand));
        if self.warns(Warning::SignConversion)
            && matches!(
                (types.kind(from), types.kind(work)),
                (TypeKind::Integer { signed: true, .. }, TypeKind::Integer { signed: false, .. })
            )
            && self.is_evaluated()
            && !self.operands_fit(operand, work, DEPTH)
        {
            warning!(
                self,
                [SignConversion],
                loc,
                "conversion from {} to {} may change the sign of the result",
                self.quoted(from),
                self.quoted(work)
            );
        }
    }

    /// Like gcc, this lets arithmetic on narrow operands go back into their type.
    fn operands_fit(&self, value: Expr, to: Type, depth: u8) -> bool {
        let fits = |operand| depth == 0 || self.operands_fit(operand, to, depth - 1);
        let is_narrow = |operand| {
            self.is_literal(operand)
                || self.types().size(self.type_of(self.unconverted(operand))) <= self.types().size(to)
        };
        self.range_of_type(to).contains(self.range_of(value))
            || match self.expr_kind(value) {
                ExprKind::Binary(BinaryOp::PointerDifference, ..) => false,
                ExprKind::Binary(op, left, _) if op.is_shift() || op == BinaryOp::Divide => fits(left),
                ExprKind::Binary(BinaryOp::And, left, right) => fits(left) || fits(right),
                ExprKind::Binary(BinaryOp::Or | BinaryOp::Xor, left, right) if is_narrow(left) && is_narrow(right) => {
                    true
                }
                ExprKind::Binary(_, left, right) | ExprKind::Conditional(_, left, right) => fits(left) && fits(right),
                ExprKind::Convert(inner) if !self.types().is_integer(self.type_of(inner)) => false,
                ExprKind::Unary(_, inner) | ExprKind::Convert(inner) | ExprKind::Comma(_, inner) => fits(inner),
                _ => false,
            }
    }

    pub(crate) fn check_cast_qualifiers(&mut self, from: Type, to: Type, loc: Loc) {
        let lost = (from.qualifiers() - to.qualifiers()) & (Qualifiers::CONST | Qualifiers::VOLATILE);
        if !lost.is_empty() && !self.types().is_array(from) {
            let lost = spell_qualifiers(lost);
            warning!(self, [CastQual], loc, "cast discards '{}' qualifier from pointer target type", lost.trim_end());
        }
    }

    /// The operands have not been converted to `work` yet.
    pub(crate) fn check_comparison(&mut self, op: BinaryOp, operands: [Expr; 2], work: Type, loc: Loc) {
        let [left, right] = operands.map(|operand| self.type_of(operand));
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        if !self.is_evaluated() {
            return;
        }
        if !self.types().is_integer(work) {
            if is_equality {
                warning!(self, [FloatEqual], loc, "comparing floating-point with '==' or '!=' is unsafe");
            }
            return;
        }
        if let (TypeKind::Enum(first), TypeKind::Enum(second)) = (self.kind_of(left), self.kind_of(right))
            && first != second
        {
            warning!(self, [EnumCompare], loc, "comparison between {} and {}", self.quoted(left), self.quoted(right));
        }
        if self.warns(Warning::SignCompare)
            && let Some(unsigned) = self.unsigned_beside_negative(operands, work)
        {
            let is_small = self.range_of(unsigned).high <= self.range_of_type(work).high / 2;
            if !(is_equality && (is_small || matches!(self.kind_of(self.type_of(unsigned)), TypeKind::Enum(_)))) {
                let (left, right) = (self.quoted(left), self.quoted(right));
                warning!(
                    self,
                    [SignCompare],
                    loc,
                    "comparison of integer expressions of different signedness: {left} and {right}"
                );
            }
        }
        if self.warns(Warning::TypeLimits) && !self.types().is_signed(work) {
            self.check_unsigned_against_zero(op, operands, loc);
        }
        if self.warns(Warning::TautologicalCompare) {
            self.check_self_comparison(op, operands, loc);
        }
    }

    /// The unsigned operand, if the other may be negative and becomes unsigned.
    fn unsigned_beside_negative(&self, [left, right]: [Expr; 2], work: Type) -> Option<Expr> {
        let is_signed = |operand| self.types().is_signed(self.types().promoted(self.type_of(operand)));
        let (signed, unsigned) = if is_signed(left) { (left, right) } else { (right, left) };
        let is_mixed = self.types().is_integer(work) && !self.types().is_signed(work) && !is_signed(unsigned);
        (is_mixed && self.range_of(signed).low < 0).then_some(unsigned)
    }

    pub(crate) fn check_arm_signs(&mut self, arms: [Expr; 2], ty: Type, loc: Loc) {
        // The range of the first operand of GNU C's `?:` is lost when it is saved.
        let is_saved =
            |arm| matches!(self.expr_kind(arm), ExprKind::Name(decl) if self.unit.decls[decl].name.is_none());
        if self.warns(Warning::SignCompare)
            && self.is_evaluated()
            && !is_saved(arms[0])
            && self.unsigned_beside_negative(arms, ty).is_some()
        {
            warning!(
                self,
                [SignCompare],
                loc,
                "operand of '?:' changes signedness to {} due to the other",
                self.quoted(ty)
            );
        }
    }

    fn check_unsigned_against_zero(&mut self, op: BinaryOp, [left, right]: [Expr; 2], loc: Loc) {
        let (value, zero, is_true) = match op {
            BinaryOp::GreaterEqual | BinaryOp::Less => (left, right, op == BinaryOp::GreaterEqual),
            BinaryOp::LessEqual | BinaryOp::Greater => (right, left, op == BinaryOp::LessEqual),
            _ => return,
        };
        let is_unsigned = matches!(self.kind_of(self.type_of(value)), TypeKind::Integer { signed: false, .. });
        let is_open = !self.is_literal(value) && !self.type_of(self.unconverted(value)).is_const();
        if is_unsigned && is_open && self.integer_value(zero) == Some(0) && self.range_of(value).high > i32::MAX.into()
        {
            warning!(
                self,
                [TypeLimits],
                loc,
                "comparison of unsigned expression in '{} 0' is always {is_true}",
                if is_true { ">=" } else { "<" }
            );
        }
    }

    fn check_self_comparison(&mut self, op: BinaryOp, [left, right]: [Expr; 2], loc: Loc) {
        if let (ExprKind::Name(first), ExprKind::Name(second)) = (self.expr_kind(left), self.expr_kind(right))
            && first == second
            && !self.type_of(left).is_volatile()
            && ![loc, self.loc_of(left), self.loc_of(right)].into_iter().any(|loc| self.is_from_macro(loc))
        {
            let is_true = matches!(op, BinaryOp::Equal | BinaryOp::LessEqual | BinaryOp::GreaterEqual);
            warning!(self, [TautologicalCompare], loc, "self-comparison always evaluates to {is_true}");
        }
    }
}
