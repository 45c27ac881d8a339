//! Operators that probably do not do what was meant.

use crate::prelude::*;
use rucc_options::OptLevel;

impl Parser<'_> {
    /// Checks how the operands of an infix operator group without parentheses.
    #[inline]
    pub(crate) fn check_grouping(&mut self, operator: TokenKind, left: Expr, right: Expr, loc: Loc) {
        if self.warns(Warning::Parentheses) || self.warns(Warning::LogicalNotParentheses) {
            self.check_precedence(operator, left, right, loc);
        }
        if operator == TokenKind::Slash && self.warns(Warning::SizeofPointerDiv) {
            self.check_size_quotient(left, right, loc);
        }
    }

    fn check_precedence(&mut self, operator: TokenKind, left: Expr, right: Expr, loc: Loc) {
        use TokenKind::*;
        let is_ordering = |kind| matches!(kind, Less | LessEqual | Greater | GreaterEqual);
        let is_comparison = |kind| is_ordering(kind) || matches!(kind, EqualEqual | BangEqual);
        let is_unclear = |inner| match operator {
            ShiftLeft | ShiftRight => matches!(inner, Plus | Minus),
            PipePipe => inner == AmpAmp,
            Pipe | Caret | Amp if matches!(inner, Plus | Minus) || is_comparison(inner) => true,
            Pipe | Caret => matches!(inner, Amp | Caret) && inner != operator,
            _ => is_comparison(operator) && is_comparison(inner),
        };
        let unclear = [left, right].into_iter().find(|&operand| is_unclear(self.written_operator(operand)));
        if let Some(operand) = unclear {
            let (inner, outer) = (self.written_operator(operand).spelling(), operator.spelling());
            if is_ordering(operator) {
                warning!(self, [Parentheses], loc, "comparisons like 'X<=Y<=Z' do not have their mathematical meaning");
            } else {
                warning!(
                    self,
                    [Parentheses],
                    self.loc_of(operand),
                    "suggest parentheses around '{inner}' in operand of '{outer}'"
                );
            }
        }
        let ExprKind::Unary(UnaryOp::Not, negated) = self.expr_kind(left) else { return };
        if self.written_operator(left) != Bang || self.is_truth_value(negated) || self.is_truth_value(right) {
            return;
        }
        if is_comparison(operator) {
            warning!(
                self,
                [LogicalNotParentheses],
                loc,
                "logical not is only applied to the left hand side of comparison"
            );
        } else if operator == Amp {
            warning!(self, [Parentheses], loc, "suggest parentheses around operand of '!', or change '&' to '&&'");
        }
    }

    fn is_truth_value(&self, expr: Expr) -> bool {
        self.types().is_integer(self.type_of(expr)) && self.range_of_type(Type::BOOL).contains(self.range_of(expr))
    }

    /// `written` is a condition, and `value` its value.
    #[inline]
    pub(crate) fn check_truth_value(&mut self, written: Expr, value: Expr) {
        let ExprData { ty, loc, .. } = self.unit.exprs[written];

        if self.written_operator(written) == TokenKind::Assign && self.types().canonical(ty) != Type::BOOL {
            warning!(self, [Parentheses], loc, "suggest parentheses around assignment used as truth value");
        }
        self.check_address_as_truth(value, loc);
    }

    /// The name of the variable, function or array member that `pointer` is the address of, if it cannot be null.
    fn never_null(&self, pointer: Expr, loc: Loc) -> Option<String> {
        let ExprKind::AddressOf(place) = self.expr_kind(pointer) else { return None };
        let name = match self.expr_kind(place) {
            ExprKind::Name(decl) if !self.unit.decls[decl].flags.contains(DeclFlags::WEAK) => {
                self.unit.decls[decl].name?
            }
            _ => self.field_of(place).filter(|field| self.types().is_array(field.ty))?.name?,
        };
        let is_plain = !self.is_from_macro(loc) && !self.is_from_macro(self.loc_of(place)) && self.is_evaluated();
        is_plain.then(|| self.text(name))
    }

    pub(crate) fn check_shifted_value(&mut self, value: Expr, loc: Loc) {
        if self.warns(Warning::ShiftNegativeValue)
            && self.integer_value(value).is_some_and(|value| value < 0)
            && self.is_since(Standard::C99)
            && self.is_evaluated()
            && !self.function_options().has(Flag::Wrapv)
        {
            warning!(self, [ShiftNegativeValue], loc, "left shift of negative value");
        }
    }

    /// Finds the plainest cases, `i = i++` and `a[i] = i++`.
    #[inline]
    pub(crate) fn check_sequence_points(&mut self, target: Expr, value: Expr, loc: Loc) {
        if self.warns(Warning::SequencePoint)
            && let ExprKind::Update { target: stepped, .. } = self.expr_kind(self.unconverted(value))
            && let ExprKind::Name(decl) = self.expr_kind(stepped)
        {
            let mut other = target;
            if let ExprKind::Deref(pointer) = self.expr_kind(target)
                && let ExprKind::Binary(BinaryOp::PointerAdd, _, index) = self.expr_kind(pointer)
            {
                other = self.unconverted(index);
            }
            if matches!(self.expr_kind(other), ExprKind::Name(other) if other == decl) {
                warning!(self, [SequencePoint], loc, "operation on '{}' may be undefined", self.name_of(decl));
            }
        }
    }

    #[inline]
    pub(crate) fn check_address_as_truth(&mut self, value: Expr, loc: Loc) {
        if self.warns(Warning::Address)
            && let Some(name) = self.never_null(value, loc)
        {
            warning!(self, [Address], loc, "the address of '{name}' will always evaluate as 'true'");
        }
    }

    pub(crate) fn check_address_comparison(&mut self, left: Expr, right: Expr, loc: Loc) {
        if !self.warns(Warning::Address) {
            return;
        }
        for (pointer, other) in [(left, right), (right, left)] {
            let is_string = matches!(self.expr_kind(pointer), ExprKind::AddressOf(place) if matches!(self.expr_kind(place), ExprKind::String(_)));
            if self.is_literal(other) {
                if let Some(name) = self.never_null(pointer, loc).filter(|_| self.is_null_pointer_constant(other)) {
                    warning!(self, [Address], loc, "the address of '{name}' will never be NULL");
                }
            } else if is_string && !self.is_from_macro(loc) {
                return warning!(
                    self,
                    [Address],
                    loc,
                    "comparison with string literal results in unspecified behavior"
                );
            }
        }
    }

    pub(crate) fn check_returned_address(&mut self, value: Expr, loc: Loc) {
        let pointer = self.unconverted(value);
        if self.types().is_pointer(self.type_of(value))
            && let Some(decl) = self.pointed_place(pointer).and_then(|place| self.whole_variable(place))
            && matches!(self.unit.decls[decl].kind, DeclKind::Local(_))
            && Some(self.function().decl) == self.unit.decls[decl].function
        {
            warning!(
                self,
                [ReturnLocalAddr],
                loc,
                "function returns address of local variable '{}'",
                self.name_of(decl)
            );
        }
    }

    #[inline]
    pub(crate) fn check_subscript(&mut self, base: Expr, index: Expr, loc: Loc) {
        if self.warns(Warning::CharSubscripts)
            && self.types().canonical(self.type_of(index)) == self.plain_char
            && !self.is_literal(index)
        {
            warning!(self, [CharSubscripts], loc, "array subscript has type 'char'");
        }
        if self.warns(Warning::ArrayBounds) {
            self.check_bounds(base, index, loc);
        }
    }

    /// gcc finds these only when it optimizes, and never in code that it has dropped, as a macro's often is.
    fn check_bounds(&mut self, base: Expr, index: Expr, loc: Loc) {
        let ty = self.type_of(base);
        if let (ExprKind::Name(_), TypeKind::Array(_, ArrayLength::Fixed(length @ 1..))) =
            (self.expr_kind(base), self.kind_of(ty))
            && let Some(index) = self.integer_value(index)
            && !(0..i128::from(length) + i128::from(self.context.is_addressed)).contains(&index)
            && self.function_options().level > OptLevel::O1
            && self.is_evaluated()
            && !self.functions.is_empty()
            && !self.is_from_macro(loc)
        {
            warning!(
                self,
                [ArrayBounds],
                loc,
                "array subscript {index} is outside array bounds of {}",
                self.quoted(ty)
            );
        }
    }

    /// Checks the operand of a `sizeof`, and remembers it, since `size` is only a number.
    pub(crate) fn check_measured(&mut self, operand: Expr, size: Expr, loc: Loc) {
        if let Some(function) = self.functions.last_mut() {
            function.watch.measurements = [function.watch.measurements[1], Some((size, operand))];
        }
        if let ExprKind::Name(decl) = self.expr_kind(operand)
            && self.unit.decls[decl].flags.contains(DeclFlags::DECLARED_AS_ARRAY)
        {
            let (name, ty) = (self.name_of(decl), self.quoted(self.type_of(operand)));
            warning!(
                self,
                [SizeofArrayArgument],
                loc,
                "'sizeof' on array function parameter '{name}' will return size of {ty}"
            );
        }
    }

    /// `sizeof pointer / sizeof *pointer`.
    fn check_size_quotient(&mut self, left: Expr, right: Expr, loc: Loc) {
        if let (Some(whole), Some(part)) = (self.measured_by(left), self.measured_by(right))
            && let Some(target) = self.types().pointee(self.type_of(whole))
            && self.types().compatible_unqualified(target, self.type_of(part))
            && !matches!(self.expr_kind(whole), ExprKind::Name(decl) if self.unit.decls[decl].flags.contains(DeclFlags::DECLARED_AS_ARRAY))
        {
            warning!(
                self,
                [SizeofPointerDiv],
                loc,
                "dividing the size of a pointer does not compute the number of array elements"
            );
        }
    }

    pub(super) fn measured_by(&self, size: Expr) -> Option<Expr> {
        let mut measurements = self.functions.last()?.watch.measurements.into_iter().flatten();
        measurements.find(|&(result, _)| result == size).map(|(_, operand)| operand)
    }
}
