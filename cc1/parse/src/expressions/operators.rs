//! The arithmetic, logical and comma operators.

use crate::prelude::*;

impl Parser<'_> {
    pub(super) fn unary_plus(&mut self, operand: Expr, loc: Loc) -> Expr {
        let value = self.promote(operand);
        let ty = self.type_of(value);
        if !self.types().is_arithmetic(self.types().component(ty)) && !self.is_erroneous(value) {
            return invalid!(self, loc, "wrong type argument to unary plus");
        }
        self.folded(ExprKind::Convert(value), ty, loc)
    }

    pub(crate) fn unary(&mut self, op: UnaryOp, operand: Expr, loc: Loc) -> Expr {
        let value = if op == UnaryOp::Not { self.rvalue(operand) } else { self.promote(operand) };
        if op == UnaryOp::Not {
            self.check_address_as_truth(value, loc);
        }
        let (types, ty) = (self.types(), self.type_of(value));
        let (is_valid, name) = match op {
            _ if types.is_error(ty) => return value,
            UnaryOp::Not => (types.is_scalar(ty), "unary exclamation mark"),
            UnaryOp::Negate => (types.is_arithmetic(types.component(ty)), "unary minus"),
            UnaryOp::Complement => (types.is_integer(types.component(ty)) || types.is_complex(ty), "bit-complement"),
        };
        if !is_valid {
            return invalid!(self, loc, "wrong type argument to {name}");
        }
        if op == UnaryOp::Complement && types.is_complex(ty) {
            pedantic!(self, loc, "ISO C does not support '~' for complex conjugation");
        }
        self.folded(ExprKind::Unary(op, value), if op == UnaryOp::Not { Type::INT } else { ty }, loc)
    }

    /// `left` is a condition already.
    pub(crate) fn logical(&mut self, is_or: bool, left: Expr, right: Expr, loc: Loc) -> Expr {
        let right = self.condition(right);
        if self.is_erroneous(left) || self.is_erroneous(right) {
            return self.error_node(loc);
        }
        self.folded(if is_or { ExprKind::OrElse(left, right) } else { ExprKind::AndAlso(left, right) }, Type::INT, loc)
    }

    pub(super) fn comma(&mut self, left: Expr, right: Expr, loc: Loc) -> Expr {
        let (left, right) = (self.discarded(left), self.rvalue(right));
        let ty = if self.is_erroneous(left) { Type::ERROR } else { self.type_of(right) };
        let comma = self.node(ExprKind::Comma(left, right), ty, loc);
        self.with_traits(
            comma,
            if self.is_since(Standard::C99) { Traits::NOT_CONSTANT_IF_EVALUATED } else { Traits::VARIABLE },
        )
    }

    /// An expression that is evaluated only for its effects.
    pub(crate) fn discarded(&mut self, expr: Expr) -> Expr {
        self.check_discarded(expr);
        self.ignored(expr)
    }

    /// The same, where the source says so with a cast.
    pub(super) fn ignored(&mut self, expr: Expr) -> Expr {
        self.without_traits(expr, Traits::UNINITIALIZED);
        self.any_value(expr)
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr, loc: Loc) -> Expr {
        let (left, right) = (self.rvalue(left), self.rvalue(right));
        let (types, left_type, right_type) = (self.types(), self.type_of(left), self.type_of(right));
        let result = if types.is_arithmetic(left_type) && types.is_arithmetic(right_type) {
            self.arithmetic(op, left, right, loc)
        } else if types.is_error(left_type) || types.is_error(right_type) {
            return self.error_node(loc);
        } else if types.is_void(left_type) || types.is_void(right_type) {
            return invalid!(self, loc, "void value not ignored as it ought to be");
        } else if types.is_vector(left_type) || types.is_vector(right_type) {
            self.vector_operation(op, left, right, loc)
        } else {
            self.pointer_operation(op, left, right, loc)
        };
        result.unwrap_or_else(|| {
            invalid!(
                self,
                loc,
                "invalid operands to binary {} (have {} and {})",
                op.spelling(),
                self.quoted(left_type),
                self.quoted(right_type)
            )
        })
    }

    fn takes(&self, op: BinaryOp, ty: Type) -> bool {
        use BinaryOp::*;
        match op {
            Remainder | And | Or | Xor | ShiftLeft | ShiftRight => self.types().is_integer(ty),
            Less | LessEqual | Greater | GreaterEqual => self.types().is_real(ty),
            _ => self.types().is_arithmetic(ty),
        }
    }

    fn arithmetic(&mut self, op: BinaryOp, left: Expr, right: Expr, loc: Loc) -> Option<Expr> {
        let (left_type, right_type) = (self.type_of(left), self.type_of(right));
        if !self.takes(op, left_type) || !self.takes(op, right_type) {
            return None;
        }
        if op.is_shift() {
            return Some(self.shift(op, left, right, loc));
        }
        let work = self.common_type(left_type, right_type);
        if op.is_comparison() {
            self.check_comparison(op, [left, right], work, loc);
        } else {
            [left, right].into_iter().for_each(|operand| self.check_operand_sign(operand, work, loc));
        }
        // A real operand stays real beside a complex floating one, which keeps the signs of zeros.
        let keeps_real = !op.is_comparison() && self.types().is_float(self.types().component(work));
        let [left, right] = [left, right].map(|operand| {
            let is_real = keeps_real && !self.types().is_complex(self.type_of(operand));
            self.convert(operand, if is_real { self.types().component(work) } else { work })
        });
        let divides = matches!(op, BinaryOp::Divide | BinaryOp::Remainder);
        let result =
            self.folded(ExprKind::Binary(op, left, right), if op.is_comparison() { Type::INT } else { work }, loc);
        if divides && self.types().is_integer(work) && self.literal_truth(right) == Some(false) {
            if self.is_evaluated() {
                warning!(self, [DivByZero], loc, "division by zero");
            }
            self.with_traits(result, Traits::NOT_CONSTANT_IF_EVALUATED);
        }
        Some(result)
    }

    fn shift(&mut self, op: BinaryOp, left: Expr, right: Expr, loc: Loc) -> Expr {
        let (left, right) = (self.promote(left), self.promote(right));
        let (ty, direction) = (self.type_of(left), if op == BinaryOp::ShiftLeft { "left" } else { "right" });
        let result = self.folded(ExprKind::Binary(op, left, right), ty, loc);
        if op == BinaryOp::ShiftLeft {
            self.check_shifted_value(left, loc);
        }
        let bits = i128::from(self.types().precision(ty));
        let is_undefined = match self.integer_value(right) {
            Some(count) if !(0..bits).contains(&count) => {
                match count {
                    _ if !self.is_evaluated() => {}
                    ..0 => warning!(self, [ShiftCountNegative], loc, "{direction} shift count is negative"),
                    _ => warning!(self, [ShiftCountOverflow], loc, "{direction} shift count >= width of type"),
                }
                true
            }
            Some(count)
                if op == BinaryOp::ShiftLeft
                    && self.types().is_signed(ty)
                    && self.is_since(Standard::C99)
                    && self.is_strict() =>
            {
                self.integer_value(left)
                    .is_some_and(|value| value < 0 || bits <= 128 && value >> (bits - 1 - count) != 0)
            }
            _ => false,
        };
        if is_undefined { self.with_traits(result, Traits::NOT_CONSTANT_IF_EVALUATED) } else { result }
    }

    fn vector_operation(&mut self, op: BinaryOp, left: Expr, right: Expr, loc: Loc) -> Option<Expr> {
        let types = self.types();
        let ty = if types.is_vector(self.type_of(left)) { self.type_of(left) } else { self.type_of(right) };
        let (lane, lanes) = types.lanes(ty).filter(|&(lane, _)| self.takes(op, lane))?;
        if op.is_shift() && types.is_integer(self.type_of(right)) {
            let count = self.promote(right);
            return Some(self.folded(ExprKind::Binary(op, left, count), ty, loc));
        }
        let (left, right) = (self.as_vector(left, ty, loc)?, self.as_vector(right, ty, loc)?);
        if self.is_erroneous(left) || self.is_erroneous(right) {
            return Some(self.error_node(loc));
        }
        let result = if op.is_comparison() {
            self.vector_of(Type::integer_of_size(self.types().size(lane)?, true)?, lanes)
        } else {
            ty
        };
        Some(self.folded(ExprKind::Binary(op, left, right), result, loc))
    }

    /// An operand beside a vector of type `ty`: a vector of the same shape, or a scalar that fits a lane.
    fn as_vector(&mut self, operand: Expr, ty: Type, loc: Loc) -> Option<Expr> {
        let (types, from) = (self.types(), self.type_of(operand));
        let lane = types.component(ty);
        if types.is_vector(from) {
            let is_alike = types.size(from) == types.size(ty) && types.mode(types.component(from)) == types.mode(lane);
            return (is_alike || self.vectors_convert(operand, ty)).then(|| self.convert(operand, ty));
        }
        if !types.is_real(from) || types.is_float(from) && !types.is_float(lane) {
            return None;
        }
        let converted = self.convert(operand, lane);
        if !self.fits_lane(operand, converted) {
            return Some(invalid!(
                self,
                loc,
                "conversion of scalar {} to vector {} involves truncation",
                self.quoted(from),
                self.quoted(ty)
            ));
        }
        Some(self.folded(ExprKind::Splat(converted), ty, loc))
    }

    fn fits_lane(&mut self, scalar: Expr, converted: Expr) -> bool {
        let (types, from, lane) = (self.types(), self.type_of(scalar), self.type_of(converted));
        let bits = |ty| if types.is_float(ty) { types.mode(ty).format().digits() } else { types.precision(ty) };
        match self.expr_kind(scalar) {
            _ if bits(from) <= bits(lane) => true,
            ExprKind::Integer(value) if types.is_integer(lane) => matches!(value >> bits(lane), 0 | -1),
            ExprKind::Integer(_) | ExprKind::Bytes(_) => {
                let back = self.convert(converted, from);
                constant::evaluate(&self.unit, back) == constant::evaluate(&self.unit, scalar)
            }
            ExprKind::Convert(inner) if types.is_integer(self.type_of(inner)) && types.is_integer(from) => {
                bits(self.type_of(inner)) <= bits(lane)
            }
            ExprKind::Binary(op, ..) => op.is_comparison(),
            _ => false,
        }
    }
}
