//! Constant expressions (C17 6.6). Like gcc, the parser takes whatever folds, and `-pedantic` reports the difference.

use crate::prelude::*;
use rucc_options::OptLevel;
use rucc_tree::constant::evaluate_node;

impl Parser<'_> {
    pub(crate) fn constant_expression(&mut self) -> Syntax<Expr> {
        let value = self.within(|context| context.needs_constant = true, Self::conditional_expression)?;
        Ok(self.rvalue(value))
    }

    pub(crate) fn is_integer_constant_expression(&self, expr: Expr) -> bool {
        self.is_literal(expr)
            && !self.has_traits(expr, Traits::NOT_INTEGER_CONSTANT | Traits::NOT_CONSTANT_IF_EVALUATED)
    }

    pub(crate) fn is_null_pointer_constant(&self, expr: Expr) -> bool {
        self.has_traits(expr, Traits::NULL_POINTER)
            || self.type_of(expr) == Type::NULLPTR && self.is_literal(expr)
            || self.is_integer_constant_expression(expr)
                && self.literal_truth(expr) == Some(false)
                && !self.has_traits(expr, Traits::OVERFLOWED)
    }

    /// The value of an integer literal. An unsigned one past `i128` saturates.
    pub(crate) fn integer_value(&self, expr: Expr) -> Option<i128> {
        self.is_literal(expr).then(|| self.folded_integer(expr))?
    }

    /// The value of an integer expression, if it can be had without reading a variable.
    pub(crate) fn folded_integer(&self, expr: Expr) -> Option<i128> {
        self.integer_reading(expr, Reading::Constexpr)
    }

    fn integer_reading(&self, expr: Expr, reading: Reading) -> Option<i128> {
        let data = self.unit.exprs[expr];
        if !self.types().is_integer(data.ty) {
            return None;
        }
        match evaluate_node(&self.unit, data, reading)?.value {
            Constant::Integer(value) => Some(value),
            wide => wide.to_big(self.types(), data.ty)?.try_into().ok(),
        }
    }

    pub(crate) fn integer_constant(&mut self, expr: Expr, what: &str) -> Option<i128> {
        self.integer_constant_at(expr, self.loc_of(expr), |_| what.to_owned())
    }

    /// The value of what must be an integer constant expression, or `None` after an error.
    pub(crate) fn integer_constant_at(&mut self, expr: Expr, loc: Loc, what: impl Fn(&Self) -> String) -> Option<i128> {
        // When optimizing, gcc folds `const` variables first.
        let is_optimizing = self.function_options().level > OptLevel::O0;
        let value = self.integer_reading(expr, if is_optimizing { Reading::ReadOnly } else { Reading::Constexpr });
        match value {
            _ if self.is_erroneous(expr) => {}
            None => error!(self, loc, "{} is not an integer constant", what(self)),
            Some(_) if self.is_integer_constant_expression(expr) => self.check_no_overflow(expr),
            Some(_) => pedantic!(self, loc, "{} is not an integer constant expression", what(self)),
        }
        value
    }

    pub(crate) fn check_no_overflow(&mut self, expr: Expr) {
        if self.has_traits(expr, Traits::OVERFLOWED) && self.is_strict() {
            let loc = self.outside_system_macros(self.token.loc);
            violation!(self, [Overflow], loc, "overflow in constant expression");
        }
    }
}
