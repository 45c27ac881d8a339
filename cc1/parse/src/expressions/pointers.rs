//! Arithmetic and comparisons on pointers (C17 6.5.6, 6.5.8, 6.5.9).

use crate::prelude::*;

impl Parser<'_> {
    /// `None` if the operator does not take such values.
    pub(super) fn pointer_operation(&mut self, op: BinaryOp, left: Expr, right: Expr, loc: Loc) -> Option<Expr> {
        let (types, left_type, right_type) = (self.types(), self.type_of(left), self.type_of(right));
        match (op, types.pointee(left_type), types.pointee(right_type)) {
            (BinaryOp::Add, Some(_), None) if types.is_integer(right_type) => {
                Some(self.displace(BinaryOp::PointerAdd, left, right, loc))
            }
            (BinaryOp::Add, None, Some(_)) if types.is_integer(left_type) => {
                Some(self.displace(BinaryOp::PointerAdd, right, left, loc))
            }
            (BinaryOp::Subtract, Some(_), None) if types.is_integer(right_type) => {
                Some(self.displace(BinaryOp::PointerSubtract, left, right, loc))
            }
            (BinaryOp::Subtract, Some(target), Some(other)) if self.same_target(target, other) => {
                self.check_array_qualifiers(target, other, loc);
                Some(match self.types().size(target) {
                    _ if !self.check_steppable(target, loc)
                        || !self.types().is_void(other)
                            && !self.types().is_function(other)
                            && !self.check_steppable(other, loc) =>
                    {
                        self.error_node(loc)
                    }
                    Some(0) => invalid!(self, loc, "arithmetic on pointer to an empty aggregate"),
                    _ => self.folded(ExprKind::Binary(BinaryOp::PointerDifference, left, right), Type::LONG, loc),
                })
            }
            _ if op.is_comparison() => self.compare_pointers(op, left, right, loc),
            _ => None,
        }
    }

    pub(crate) fn displace(&mut self, op: BinaryOp, pointer: Expr, count: Expr, loc: Loc) -> Expr {
        let ty = self.type_of(pointer);
        if !self.check_steppable(self.types().pointee(ty).unwrap_or(Type::ERROR), loc) {
            return self.error_node(loc);
        }
        let count = self.convert(count, Type::LONG);
        self.folded(ExprKind::Binary(op, pointer, count), ty, loc)
    }

    fn check_steppable(&mut self, target: Type, loc: Loc) -> bool {
        let described = match self.kind_of(target) {
            TypeKind::Void => "pointer of type 'void *'",
            TypeKind::Function(_) => "pointer to a function",
            _ if self.types().is_complete(target) => return true,
            _ => {
                error!(self, loc, "arithmetic on pointer to incomplete type {}", self.quoted(target));
                return false;
            }
        };
        self.report_unit_size(loc, &format!("{described} used in arithmetic"));
        true
    }

    /// GNU C gives `void` and functions the size 1.
    pub(super) fn report_unit_size(&mut self, loc: Loc, text: &str) {
        if self.diagnostics.is_on(Warning::PointerArith) && !self.context.is_extension {
            violation!(self, [PointerArith], loc, "{text}");
        }
    }

    pub(super) fn same_target(&self, left: Type, right: Type) -> bool {
        left.is_atomic() == right.is_atomic() && self.types().compatible_unqualified(left, right)
    }

    pub(super) fn is_plain_void(&self, target: Type) -> bool {
        self.types().is_void(target) && !target.is_atomic()
    }

    /// Before C23, the qualifiers of an array belong to its elements alone.
    pub(super) fn check_array_qualifiers(&mut self, left: Type, right: Type, loc: Loc) {
        if self.types().is_array(left) && left.qualifiers() != right.qualifiers() {
            pedantic!(self, before C23, loc, "invalid use of pointers to arrays with different qualifiers in ISO C before C2X");
        }
    }

    fn compare_pointers(&mut self, op: BinaryOp, left: Expr, right: Expr, loc: Loc) -> Option<Expr> {
        let (types, left_type, right_type) = (self.types(), self.type_of(left), self.type_of(right));
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        let has_null = self.is_null_pointer_constant(left) || self.is_null_pointer_constant(right);
        let is_nullptr = |ty| types.canonical(ty) == Type::NULLPTR;
        match (types.pointee(left_type), types.pointee(right_type)) {
            _ if !types.is_scalar(left_type) || !types.is_scalar(right_type) => return None,
            _ if is_nullptr(left_type) || is_nullptr(right_type) => {
                let is_valid =
                    |operand| !types.is_arithmetic(self.type_of(operand)) || self.is_null_pointer_constant(operand);
                if !is_equality || !is_valid(left) || !is_valid(right) {
                    return None;
                }
            }
            (Some(_), Some(_)) if is_equality && has_null => {}
            (Some(target), Some(other)) => self.check_compared_targets(target, other, is_equality, has_null, loc),
            _ if !types.is_integer(left_type) && !types.is_integer(right_type) => return None,
            _ if !self.is_null_pointer_constant(if types.is_integer(left_type) { left } else { right }) => {
                violation!(self, loc, "comparison between pointer and integer")
            }
            _ if !is_equality => pedantic!(self, loc, "ordered comparison of pointer with integer zero"),
            _ => {}
        }
        if is_equality {
            self.check_address_comparison(left, right, loc);
        }
        let ty = if self.types().is_integer(left_type) { right_type } else { left_type };
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        Some(self.folded(ExprKind::Binary(op, left, right), Type::INT, loc))
    }

    fn check_compared_targets(&mut self, left: Type, right: Type, is_equality: bool, has_null: bool, loc: Loc) {
        let types = self.types();
        let has_function = types.is_function(left) || types.is_function(right);
        if self.same_target(left, right) {
            match () {
                _ if is_equality => {}
                _ if types.is_complete(left) != types.is_complete(right) => {
                    pedantic!(self, before C11, loc, "comparison of complete and incomplete pointers")
                }
                _ if has_function => pedantic!(self, loc, "ISO C forbids ordered comparisons of pointers to functions"),
                _ if has_null => warning!(self, [Extra], loc, "ordered comparison of pointer with null pointer"),
                _ => {}
            }
            self.check_array_qualifiers(left, right, loc);
        } else if !is_equality || !self.is_plain_void(left) && !self.is_plain_void(right) {
            violation!(self, loc, "comparison of distinct pointer types lacks a cast");
        } else if has_function {
            pedantic!(self, loc, "ISO C forbids comparison of 'void *' with function pointer");
        }
    }
}
