//! The conditional operator (C17 6.5.15).

use crate::prelude::*;

impl Parser<'_> {
    /// `test` is a condition already.
    pub(crate) fn conditional(&mut self, test: Expr, arms: [Expr; 2], loc: Loc, colon: Loc) -> Expr {
        let [first, second] = arms.map(|arm| self.rvalue(arm));
        if [test, first, second].into_iter().any(|operand| self.is_erroneous(operand)) {
            return self.error_node(loc);
        }
        let Some(ty) = self.type_of_arms(first, second, colon) else {
            return invalid!(self, colon, "type mismatch in conditional expression");
        };
        self.check_arm_signs([first, second], ty, colon);
        let (first, second) = (self.convert(first, ty), self.convert(second, ty));
        self.folded(ExprKind::Conditional(test, first, second), ty, loc)
    }

    fn type_of_arms(&mut self, first: Expr, second: Expr, loc: Loc) -> Option<Type> {
        use TypeKind::*;
        let (types, left, right) = (self.types(), self.type_of(first), self.type_of(second));
        Some(match (types.kind(left), types.kind(right)) {
            _ if types.is_arithmetic(left) && types.is_arithmetic(right) => self.common_type(left, right),
            _ if types.canonical(left) == types.canonical(right) => left,
            (Void, _) | (_, Void) => {
                pedantic!(self, loc, "ISO C forbids conditional expr with only one void side");
                Type::VOID
            }
            (Pointer(_), _) if self.is_null_pointer_constant(second) => left,
            (_, Pointer(_)) if self.is_null_pointer_constant(first) => right,
            (Pointer(_), Nullptr) => left,
            (Nullptr, Pointer(_)) => right,
            (Pointer(left), Pointer(right)) => {
                let target = self.common_target(left, right, loc);
                self.unit.types.pointer_to(target)
            }
            (Pointer(_), _) | (_, Pointer(_)) if types.is_integer(left) || types.is_integer(right) => {
                let pointer = if types.is_integer(left) { right } else { left };
                violation!(self, loc, "pointer/integer type mismatch in conditional expression");
                pointer
            }
            (Record(_), Record(_)) if types.compatible_unqualified(left, right) => left,
            (Vector { .. }, Vector { .. }) if self.vectors_convert(second, left) => left,
            (Vector { .. }, Vector { .. }) if self.vectors_convert(first, right) => right,
            _ => return None,
        })
    }

    fn common_target(&mut self, left: Type, right: Type, loc: Loc) -> Type {
        let qualifiers = left.qualifiers() | right.qualifiers();
        if self.same_target(left, right) {
            self.check_array_qualifiers(left, right, loc);
            let composite = self.unit.types.composite(left, right);
            return self.unit.types.requalified(composite, qualifiers);
        }
        if !self.is_plain_void(left) && !self.is_plain_void(right) {
            violation!(self, loc, "pointer type mismatch in conditional expression");
            return Type::VOID;
        }
        if self.types().is_function(left) || self.types().is_function(right) {
            pedantic!(self, loc, "ISO C forbids conditional expr between 'void *' and function pointer");
        }
        let of_pointee = |ty: Type| {
            if self.types().is_array(ty) && !self.is_since(Standard::C23) {
                Qualifiers::empty()
            } else {
                ty.qualifiers()
            }
        };
        let qualifiers = (of_pointee(left) | of_pointee(right)) - Qualifiers::ATOMIC;
        self.unit.types.qualified(Type::VOID, qualifiers)
    }
}
