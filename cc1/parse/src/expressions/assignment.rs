//! Assignment, and the conversions made as if by it (C17 6.5.16).

use crate::prelude::*;

/// Where a converted value goes, for messages.
#[derive(Clone, Copy)]
pub(crate) enum Destination {
    Assignment,
    Initialization,
    Return,
    /// The argument's index, and the function's name.
    Argument(usize, Option<Name>),
}

impl Parser<'_> {
    pub(crate) fn assign(&mut self, target: Expr, value: Expr, loc: Loc) -> Expr {
        if self.is_erroneous(value) || !self.check_modifiable(target, "assignment", loc) {
            return self.error_node(loc);
        }
        let ty = self.type_of(target).unqualified();
        let value = self.convert_as_assigned(value, ty, Destination::Assignment, loc);
        if self.is_erroneous(value) { value } else { self.node(ExprKind::Assign(target, value), ty, loc) }
    }

    pub(super) fn compound_assign(&mut self, op: BinaryOp, target: Expr, operand: Expr, loc: Loc) -> Expr {
        if self.is_erroneous(operand) || !self.check_modifiable(target, "assignment", loc) {
            return self.error_node(loc);
        }
        self.update(op, target, operand, false, loc)
    }

    /// `++` or `--`.
    pub(super) fn step(&mut self, op: BinaryOp, target: Expr, yields_old_value: bool, loc: Loc) -> Expr {
        let (action, ty) = (if op == BinaryOp::Add { "increment" } else { "decrement" }, self.type_of(target));
        if !self.check_modifiable(target, action, loc) {
            return self.error_node(loc);
        }
        match self.kind_of(ty) {
            TypeKind::Complex(_) => pedantic!(self, loc, "ISO C does not support '++' and '--' on complex types"),
            TypeKind::Record(_) | TypeKind::Nullptr => return invalid!(self, loc, "wrong type argument to {action}"),
            _ => {}
        }
        let one = self.integer(1, Type::INT, loc);
        self.update(op, target, one, yields_old_value, loc)
    }

    fn update(&mut self, op: BinaryOp, target: Expr, operand: Expr, yields_old_value: bool, loc: Loc) -> Expr {
        let ty = self.type_of(target).unqualified();
        let computed = self.binary(op, target, operand, loc);
        let work = self.type_of(computed);
        let ExprKind::Binary(op, _, converted) = self.expr_kind(computed) else { return self.error_node(loc) };
        if self.types().is_pointer(work) != self.types().is_pointer(ty) {
            return self.update_through_address(op, target, operand, loc);
        }
        if self.types().is_vector(work) && !self.types().is_vector(ty) {
            return self.convert_as_assigned(computed, ty, Destination::Assignment, loc);
        }
        self.node(ExprKind::Update { op, target, operand: converted, work, yields_old_value }, ty, loc)
    }

    /// `integer += pointer` and `pointer -= pointer`, which gcc takes with a warning.
    fn update_through_address(&mut self, op: BinaryOp, target: Expr, operand: Expr, loc: Loc) -> Expr {
        let address = self.address_operator(target, loc);
        let (address, effects) = self.stabilized(address);
        let target = self.dereference(address, loc);
        let value = self.binary(
            if op == BinaryOp::PointerAdd { BinaryOp::Add } else { BinaryOp::Subtract },
            target,
            operand,
            loc,
        );
        let assignment = self.assign(target, value, loc);
        self.after(effects, assignment)
    }

    pub(crate) fn check_modifiable(&mut self, target: Expr, action: &str, loc: Loc) -> bool {
        let ExprData { kind, ty, .. } = self.unit.exprs[target];
        let types = self.types();
        let problem = match kind {
            _ if types.is_error(ty) => return false,
            _ if types.is_array(ty) && action == "assignment" => "assignment to expression with array type".to_owned(),
            _ if !self.has_traits(target, Traits::LVALUE) || types.is_array(ty) => match action {
                "assignment" => "lvalue required as left operand of assignment".to_owned(),
                _ => format!("lvalue required as {action} operand"),
            },
            _ if types.is_void(ty) => "invalid use of void expression".to_owned(),
            _ if !types.is_complete(ty) => format!("invalid use of undefined type {}", self.quoted(ty)),
            _ if !ty.is_const() && !types.record(ty).is_some_and(|record| record.has_const_member) => return true,
            ExprKind::Name(decl) => {
                let is_parameter = self.unit.decls[decl].flags.contains(DeclFlags::PARAMETER);
                format!(
                    "{action} of read-only {} '{}'",
                    if is_parameter { "parameter" } else { "variable" },
                    self.name_of(decl)
                )
            }
            ExprKind::Member(..) => format!(
                "{action} of read-only member '{}'",
                self.text_or_anonymous(self.field_of(target).and_then(|field| field.name))
            ),
            _ => format!("{action} of read-only location"),
        };
        error!(self, loc, "{problem}");
        false
    }

    pub(crate) fn convert_as_assigned(&mut self, value: Expr, to: Type, destination: Destination, loc: Loc) -> Expr {
        use TypeKind::*;
        let value = self.rvalue(value);
        let (from, types) = (self.type_of(value), self.types());
        match (types.kind(from), types.kind(to)) {
            (Error, _) | (_, Error) => return self.error_node(loc),
            (Void, _) if matches!(destination, Destination::Argument(..)) => {
                return invalid!(self, loc, "invalid use of void expression");
            }
            (Void, _) => return invalid!(self, loc, "void value not ignored as it ought to be"),
            _ if types.canonical(from) == types.canonical(to) => return value,
            _ if types.is_arithmetic(from) && types.is_arithmetic(to) => {
                return self.convert_arithmetic(value, to, loc);
            }
            (Pointer(_) | Nullptr, Bool) | (Nullptr, Pointer(_)) => {}
            (_, Pointer(_) | Nullptr) if self.is_null_pointer_constant(value) => {}
            (Pointer(source), Pointer(target))
                if source == target
                    || target == Type::VOID && source.qualifiers().is_empty() && !types.is_function(source) => {}
            (Pointer(source), Pointer(target)) => {
                let loc = self.outside_system_macros(loc);
                self.check_pointer_assignment(source, target, (from, to), destination, loc)
            }
            (_, Pointer(_)) if types.is_integer(from) => {
                let loc = self.outside_system_macros(loc);
                violation!(
                    self,
                    [IntConversion],
                    loc,
                    "{} makes pointer from integer without a cast",
                    self.describe_conversion(destination, from, to)
                );
            }
            (Pointer(_), _) if types.is_integer(to) => {
                let loc = self.outside_system_macros(loc);
                violation!(
                    self,
                    [IntConversion],
                    loc,
                    "{} makes integer from pointer without a cast",
                    self.describe_conversion(destination, from, to)
                );
            }
            (Record(_), Record(_)) if types.compatible_unqualified(from, to) => {}
            (Vector { .. }, Vector { .. }) if self.vectors_convert(value, to) => {}
            _ => {
                let passed =
                    matches!(destination, Destination::Argument(..)).then(|| self.as_transparent_union(value, to, loc));
                return passed.flatten().unwrap_or_else(|| {
                    invalid!(self, loc, "incompatible types in {}", self.describe_conversion(destination, from, to))
                });
            }
        }
        self.convert(value, to)
    }

    fn convert_arithmetic(&mut self, value: Expr, to: Type, loc: Loc) -> Expr {
        let (from, converted) = (self.type_of(value), self.convert(value, to));
        self.check_implicit_conversion(value, from, converted, loc);
        converted
    }

    /// A comparison's result converts to any vector of its size.
    pub(super) fn vectors_convert(&self, value: Expr, to: Type) -> bool {
        let (types, from) = (self.types(), self.type_of(value));
        let (lane, other_lane) = (types.component(from), types.component(to));
        let is_mask = matches!(self.expr_kind(value), ExprKind::Binary(op, ..) if op.is_comparison());
        let is_lax =
            self.options.has(Flag::LaxVectorConversions) && types.is_integer(lane) && types.is_integer(other_lane);
        types.size(from) == types.size(to) && (is_mask || is_lax || types.compatible_unqualified(lane, other_lane))
    }

    fn as_transparent_union(&mut self, value: Expr, union: Type, loc: Loc) -> Option<Expr> {
        let (types, from) = (self.types(), self.type_of(value));
        let accepts = |member: Type| match (types.pointee(from), types.pointee(member)) {
            (Some(source), Some(target)) => {
                types.is_void(source) || types.is_void(target) || types.compatible_unqualified(source, target)
            }
            (None, Some(_)) => self.is_null_pointer_constant(value),
            _ => types.compatible_unqualified(from, member),
        };
        let member = types
            .record(union)
            .filter(|record| record.is_transparent)?
            .fields
            .iter()
            .find(|field| accepts(field.ty))?
            .ty;
        pedantic!(self, loc, "ISO C prohibits argument conversion to union type");
        let value = self.convert(value, member);
        Some(self.union_holding(value, union.unqualified(), loc))
    }

    fn check_pointer_assignment(
        &mut self,
        source: Type,
        target: Type,
        (from, to): (Type, Type),
        destination: Destination,
        loc: Loc,
    ) {
        let types = self.types();
        let what = |parser: &Self| parser.describe_conversion(destination, from, to);
        let is_untyped = self.is_plain_void(source) || self.is_plain_void(target);
        let lost = source.qualifiers() - target.qualifiers() - Qualifiers::ATOMIC;
        let agrees = source.is_atomic() == target.is_atomic() && types.compatible_unqualified(source, target);
        let differs_in_sign = source.is_atomic() == target.is_atomic() && self.differ_only_in_sign(source, target);
        if is_untyped && (types.is_function(source) || types.is_function(target)) {
            pedantic!(self, loc, "ISO C forbids {} between function pointer and 'void *'", what(self));
        } else if !is_untyped && !agrees && !differs_in_sign {
            violation!(self, [IncompatiblePointerTypes], loc, "{} has incompatible pointer type", what(self));
        } else if !lost.is_empty() && types.is_array(source) && !self.is_since(Standard::C23) {
            if !is_untyped {
                self.check_array_qualifiers(source, target, loc);
            }
            warning!(
                self,
                [DiscardedArrayQualifiers],
                loc,
                "{} discards '{}' qualifier from pointer target type",
                what(self),
                spell_qualifiers(lost).trim_end()
            );
        } else if !lost.is_empty() {
            violation!(
                self,
                [DiscardedQualifiers],
                loc,
                "{} discards '{}' qualifier from pointer target type",
                what(self),
                spell_qualifiers(lost).trim_end()
            );
        } else if !is_untyped && !agrees {
            if self.diagnostics.is_on(Warning::PointerSign) {
                violation!(self, [PointerSign], loc, "pointer targets in {} differ in signedness", what(self));
            }
        } else if !is_untyped {
            self.check_array_qualifiers(source, target, loc);
        }
    }

    fn differ_only_in_sign(&self, left: Type, right: Type) -> bool {
        let rank = |ty| match self.kind_of(self.types().underlying(ty)) {
            TypeKind::Integer { rank, .. } => Some(rank),
            TypeKind::Char { .. } => Some(IntegerRank::Char),
            _ => None,
        };
        rank(left).is_some() && rank(left) == rank(right)
    }

    fn describe_conversion(&self, destination: Destination, from: Type, to: Type) -> String {
        let (from, to) = (self.quoted(from), self.quoted(to));
        match destination {
            Destination::Assignment => format!("assignment to {to} from {from}"),
            Destination::Initialization => format!("initialization of {to} from {from}"),
            Destination::Return => format!("returning {from} from a function with return type {to}"),
            Destination::Argument(index, Some(name)) => {
                format!("passing {from} as argument {} of '{}' (which expects {to})", index + 1, self.text(name))
            }
            Destination::Argument(index, None) => format!("passing {from} as argument {} (of type {to})", index + 1),
        }
    }
}
