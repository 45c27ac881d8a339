//! Conversions of operands (C17 6.3), and casts.

use crate::prelude::*;
use rucc_tree::constant::evaluate_node;

impl Parser<'_> {
    /// The value of an expression: arrays and functions decay, bit-fields take their own width, and qualifiers go.
    pub(crate) fn rvalue(&mut self, expr: Expr) -> Expr {
        let data @ ExprData { kind, ty, loc } = self.unit.exprs[expr];
        match self.kind_of(ty) {
            TypeKind::Array(..) if self.is_c89_array_value(expr) => {
                return if self.context.is_unevaluated {
                    expr
                } else {
                    invalid!(self, loc, "invalid use of non-lvalue array")
                };
            }
            TypeKind::Array(element, _) => return self.decay(expr, element),
            TypeKind::Function(_) => return self.address_of(expr, loc),
            TypeKind::Record(_) | TypeKind::Enum(_) if !self.types().is_complete(ty) => {
                return invalid!(self, loc, "invalid use of undefined type {}", self.quoted(ty));
            }
            _ => {}
        }
        if self.has_traits(expr, Traits::UNINITIALIZED) {
            self.warn_of_uninitialized(expr);
        }
        if let Some(narrow) = self.bit_field_type(expr) {
            return self.node(ExprKind::Convert(expr), narrow, loc);
        }
        if ty.qualifiers().is_empty() {
            return expr;
        }
        if self.has_traits(expr, Traits::CONSTEXPR)
            && let Some(evaluation) = evaluate_node(&self.unit, data, Reading::Constexpr)
        {
            return self.literal(&evaluation.value, ty.unqualified(), loc);
        }
        self.node(
            if ty.is_volatile() || ty.is_atomic() { ExprKind::Convert(expr) } else { kind },
            ty.unqualified(),
            loc,
        )
    }

    /// Before C99, only an array that is an lvalue decays.
    fn is_c89_array_value(&self, expr: Expr) -> bool {
        !self.is_since(Standard::C99) && !self.options.gnu && !self.has_traits(expr, Traits::LVALUE)
    }

    /// Like `rvalue`, for a value that may be of any type or none.
    pub(crate) fn any_value(&mut self, expr: Expr) -> Expr {
        match self.types().element(self.type_of(expr)) {
            Some(element) => self.decay(expr, element),
            None => self.rvalue(expr),
        }
    }

    fn decay(&mut self, array: Expr, element: Type) -> Expr {
        let loc = self.loc_of(array);
        if let Some(variable) = self.register_variable(array) {
            return invalid!(self, loc, "address of register variable '{}' requested", self.name_of(variable));
        }
        self.array_address(array, element)
    }

    pub(super) fn array_address(&mut self, array: Expr, element: Type) -> Expr {
        let pointer = self.unit.types.pointer_to(element);
        self.node(ExprKind::AddressOf(array), pointer, self.loc_of(array))
    }

    /// The type that gcc computes with for a bit-field, or for an assignment to one, if that is not the declared type.
    fn bit_field_type(&mut self, expr: Expr) -> Option<Type> {
        let (ExprKind::Assign(place, _) | ExprKind::Update { target: place, .. }) = self.expr_kind(expr) else {
            return self.type_of_width(self.bit_field(expr)?.width, self.type_of(expr));
        };
        self.type_of_width(self.bit_field(place)?.width, self.type_of(place))
    }

    fn type_of_width(&mut self, bits: u32, declared: Type) -> Option<Type> {
        let signed = self.types().is_signed(declared);
        match bits {
            _ if bits == self.types().precision(declared)
                || matches!(self.kind_of(declared), TypeKind::BitInt { .. }) =>
            {
                None
            }
            ..32 => Some(Type::INT),
            32 | 64 => Type::integer_of_size((bits / 8).into(), signed),
            _ => Some(self.unit.types.intern(TypeKind::BitInt { bits, signed })),
        }
    }

    /// Converts a value without checking that it may be.
    pub(crate) fn convert(&mut self, value: Expr, to: Type) -> Expr {
        let ExprData { ty, loc, .. } = self.unit.exprs[value];
        if self.types().canonical(ty) == self.types().canonical(to) || self.is_erroneous(value) {
            return value;
        }
        self.folded(ExprKind::Convert(value), to.unqualified(), loc)
    }

    /// The value after the integer promotions.
    pub(crate) fn promote(&mut self, expr: Expr) -> Expr {
        let value = self.rvalue(expr);
        self.convert(value, self.types().promoted(self.type_of(value)))
    }

    /// The value after the default argument promotions.
    pub(crate) fn promote_argument(&mut self, expr: Expr) -> Expr {
        let value = self.any_value(expr);
        if self.types().is_void(self.type_of(value)) {
            return invalid!(self, self.loc_of(value), "invalid use of void expression");
        }
        self.convert(value, self.types().promoted_argument(self.type_of(value)))
    }

    /// The type of the usual arithmetic conversions.
    pub(crate) fn common_type(&mut self, left: Type, right: Type) -> Type {
        let types = self.types();
        if !types.is_complex(left) && !types.is_complex(right) {
            return types.common_real(types.promoted(left), types.promoted(right));
        }
        let [left, right] =
            [left, right].map(|ty| if types.is_complex(ty) { types.component(ty) } else { types.promoted(ty) });
        self.complex_of(self.types().common_real(left, right))
    }

    /// The value of an expression that is compared with zero.
    pub(crate) fn condition(&mut self, expr: Expr) -> Expr {
        let value = self.rvalue(expr);
        let ExprData { ty, loc, .. } = self.unit.exprs[value];
        match self.kind_of(ty) {
            TypeKind::Void => invalid!(self, loc, "void value not ignored as it ought to be"),
            TypeKind::Record(_) | TypeKind::Array(..) | TypeKind::Vector { .. } => {
                invalid!(self, loc, "used {} value where scalar is required", self.quoted(ty))
            }
            _ => {
                self.check_truth_value(expr, value);
                self.note_branching();
                value
            }
        }
    }

    pub(crate) fn cast(&mut self, operand: Expr, to: Type, loc: Loc) -> Expr {
        let value = if self.types().is_void(to) { self.ignored(operand) } else { self.rvalue(operand) };
        let (from, to) = (self.type_of(value), to.unqualified());
        if self.is_erroneous(value) || self.types().is_error(to) {
            return self.error_node(loc);
        }
        if self.types().record(to).is_some_and(|record| record.is_complete) {
            return self.cast_to_record(value, to, loc);
        }
        if let Some(problem) = self.cast_problem(value, to) {
            return invalid!(self, loc, "{problem}");
        }
        self.warn_of_cast(value, to, loc);
        let is_null = self.types().is_integer(from)
            && self
                .types()
                .pointee(to)
                .is_some_and(|target| self.types().is_void(target) && target.qualifiers().is_empty());
        let is_null = is_null && self.is_null_pointer_constant(value);
        let result = self.folded(ExprKind::Convert(value), to, loc);
        if self.has_traits(value, Traits::FLOAT_LITERAL) && self.types().is_integer(to) {
            self.without_traits(result, Traits::NOT_INTEGER_CONSTANT);
        }
        if is_null { self.with_traits(result, Traits::NULL_POINTER) } else { result }
    }

    fn cast_problem(&self, value: Expr, to: Type) -> Option<String> {
        use TypeKind::*;
        let (types, from) = (self.types(), self.type_of(value));
        let is_floating = |ty| types.is_float(ty) || types.is_complex(ty);
        let is_bits = |ty| types.is_vector(ty) || types.is_integer(ty) && types.underlying(ty) != Type::BOOL;
        let problem = match (types.kind(from), types.kind(to)) {
            (_, Void) => return None,
            (_, Array(..)) => "cast specifies array type",
            (_, Function(_)) => "cast specifies function type",
            _ if !types.is_complete(to) => "conversion to incomplete type",
            (Void, _) => "invalid use of void expression",
            (Record(_) | Array(..), _) => "aggregate value used where a scalar was expected",
            (Vector { .. }, _) | (_, Vector { .. })
                if is_bits(from) && is_bits(to) && types.size(from) == types.size(to) =>
            {
                return None;
            }
            (Vector { .. }, _) | (_, Vector { .. }) => {
                return Some(format!(
                    "cannot convert a value of type {} to type {}",
                    self.quoted(from),
                    self.quoted(to)
                ));
            }
            (Pointer(_), _) if is_floating(to) => "pointer value used where a floating-point was expected",
            (_, Pointer(_)) if is_floating(from) => "cannot convert to a pointer type",
            (Nullptr, Nullptr | Bool | Pointer(_)) => return None,
            (_, Nullptr) if self.is_null_pointer_constant(value) => return None,
            (Nullptr, _) | (_, Nullptr) => "invalid conversion of or to 'nullptr_t'",
            _ => return None,
        };
        Some(problem.to_owned())
    }

    fn warn_of_cast(&mut self, value: Expr, to: Type, loc: Loc) {
        let (types, from) = (self.types(), self.type_of(value));
        let is_resized = |integer| {
            matches!(types.kind(integer), TypeKind::Integer { .. } | TypeKind::Char { .. })
                && types.size(from) != types.size(to)
        };
        match (types.pointee(from), types.pointee(to)) {
            (Some(_), None) if is_resized(to) => {
                warning!(self, [PointerToIntCast], loc, "cast from pointer to integer of different size")
            }
            (None, Some(_)) if is_resized(from) && !self.is_literal(value) => {
                warning!(self, [IntToPointerCast], loc, "cast to pointer from integer of different size")
            }
            (Some(old), Some(new))
                if types.is_function(old) != types.is_function(new) && !self.is_null_pointer_constant(value) =>
            {
                pedantic!(self, loc, "ISO C forbids conversion between function pointer and object pointer type");
            }
            (Some(old), Some(new)) => self.check_cast_qualifiers(old, new, loc),
            _ => {}
        }
    }

    fn cast_to_record(&mut self, value: Expr, to: Type, loc: Loc) -> Expr {
        let (types, from) = (self.types(), self.type_of(value));
        if types.compatible_unqualified(from, to) {
            pedantic!(self, loc, "ISO C forbids casting nonscalar to the same type");
            return self.node(ExprKind::Convert(value), to, loc);
        }
        let Some(union) = types.record(to).filter(|record| record.is_union) else {
            return invalid!(self, loc, "conversion to non-scalar type requested");
        };
        if !union.fields.iter().any(|field| field.bits.is_none() && types.compatible_unqualified(field.ty, from)) {
            return invalid!(self, loc, "cast to union type from type not present in union");
        }
        pedantic!(self, loc, "ISO C forbids casts to union type");
        self.union_holding(value, to, loc)
    }

    pub(super) fn union_holding(&mut self, value: Expr, union: Type, loc: Loc) -> Expr {
        let pieces = vec![Piece { offset: 0, value: PieceValue::Expr(value), is_byte_swapped: false }];
        let initializer = self.unit.initializers.push(InitializerData { pieces, extra_size: 0 });
        let decl = self.artificial(DeclKind::Local(Some(initializer)), union, loc);
        let literal = self.node(ExprKind::CompoundLiteral(decl), union, loc);
        self.with_traits(literal, self.traits_of_value(value))
    }
}
