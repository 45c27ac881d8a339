//! The operators that designate objects, and the one that takes their address.

use crate::attributes::Bearer;
use crate::prelude::*;

impl Parser<'_> {
    pub(crate) fn dereference(&mut self, operand: Expr, loc: Loc) -> Expr {
        let pointer = self.rvalue(operand);
        match self.kind_of(self.type_of(pointer)) {
            TypeKind::Error => pointer,
            TypeKind::Pointer(target) if self.types().is_function(target) => {
                self.node(ExprKind::Deref(pointer), target, loc)
            }
            TypeKind::Pointer(target) => self.place(ExprKind::Deref(pointer), target, loc),
            _ => {
                invalid!(self, loc, "invalid type argument of unary '*' (have {})", self.quoted(self.type_of(pointer)))
            }
        }
    }

    pub(crate) fn subscript(&mut self, mut base: Expr, mut index: Expr, loc: Loc) -> Expr {
        let is_indexable = |parser: &Self, operand| {
            matches!(
                parser.kind_of(parser.type_of(operand)),
                TypeKind::Array(..) | TypeKind::Pointer(_) | TypeKind::Vector { .. }
            )
        };
        if self.is_erroneous(base) || self.is_erroneous(index) {
            return self.error_node(loc);
        }
        if !is_indexable(self, base) && !self.types().is_vector(self.type_of(index)) {
            (base, index) = (index, base);
        }
        if !is_indexable(self, base) {
            return invalid!(self, loc, "subscripted value is neither array nor pointer nor vector");
        }
        let (index, ty) = (self.rvalue(index), self.type_of(base));
        if !self.types().is_integer(self.type_of(index)) {
            return invalid!(self, loc, "array subscript is not an integer");
        }
        self.check_subscript(base, index, loc);
        let pointer = match self.kind_of(ty) {
            TypeKind::Vector { element, .. } => {
                let index = self.convert(index, Type::LONG);
                return self.part_of(base, ExprKind::Lane(base, index), element, loc);
            }
            TypeKind::Array(element, _) => {
                if self.register_variable(base).is_some() {
                    pedantic!(self, loc, "ISO C forbids subscripting 'register' array");
                } else if !self.has_traits(base, Traits::LVALUE) {
                    pedantic!(self, before C99, loc, "ISO C90 forbids subscripting non-lvalue array");
                }
                self.array_address(base, element)
            }
            TypeKind::Pointer(target) if self.types().is_function(target) => {
                return invalid!(self, loc, "subscripted value is pointer to function");
            }
            _ => self.rvalue(base),
        };
        let address = self.displace(BinaryOp::PointerAdd, pointer, index, loc);
        self.dereference(address, loc)
    }

    /// A part has the qualifiers of the whole, and is an lvalue if that is.
    fn part_of(&mut self, whole: Expr, kind: ExprKind, ty: Type, loc: Loc) -> Expr {
        let traits = self.facts[whole].traits & (Traits::LVALUE | Traits::CONSTEXPR);
        let ty = self.unit.types.qualified(ty, self.type_of(whole).qualifiers() - Qualifiers::ATOMIC);
        let part = self.node(kind, ty, loc);
        self.with_traits(part, traits)
    }

    /// What the left operand of `->` points to.
    pub(super) fn pointed_record(&mut self, operand: Expr, loc: Loc) -> Expr {
        let pointer = self.rvalue(operand);
        match self.kind_of(self.type_of(pointer)) {
            TypeKind::Pointer(_) | TypeKind::Error => self.dereference(pointer, loc),
            TypeKind::Record(_) => invalid!(
                self,
                loc,
                "the operand of '->' is {}, not a pointer; did you mean to use '.'?",
                self.quoted(self.type_of(pointer))
            ),
            _ => invalid!(self, loc, "invalid type argument of '->' (have {})", self.quoted(self.type_of(pointer))),
        }
    }

    pub(crate) fn member(&mut self, whole: Expr, name: Name, loc: Loc) -> Expr {
        let ty = self.type_of(whole);
        let record = match self.kind_of(ty) {
            TypeKind::Record(record) if self.types().is_complete(ty) => record,
            TypeKind::Error => return whole,
            TypeKind::Record(_) => return invalid!(self, loc, "invalid use of undefined type {}", self.quoted(ty)),
            TypeKind::Pointer(target) if self.types().record(target).is_some() => {
                return invalid!(self, loc, "the operand of '.' is a pointer; did you mean to use '->'?");
            }
            _ => {
                return invalid!(
                    self,
                    loc,
                    "request for member '{}' in something not a structure or union",
                    self.text(name)
                );
            }
        };
        let Some(&index) = self.members.get(&(record, name)) else {
            self.report_missing_member(ty, name, loc);
            return self.error_node(loc);
        };
        let field = self.unit.types.records[record].fields[index as usize];
        self.note_use_of_part(Bearer::Member(field.loc), field.name, loc);
        let member = self.part_of(whole, ExprKind::Member(whole, index), field.ty, loc);
        if field.name.is_some() { member } else { self.member(member, name, loc) }
    }

    pub(crate) fn field_of(&self, expr: Expr) -> Option<&Field> {
        let ExprKind::Member(whole, index) = self.expr_kind(expr) else { return None };
        self.types().record(self.type_of(whole))?.fields.get(index as usize)
    }

    pub(crate) fn bit_field(&self, expr: Expr) -> Option<BitField> {
        self.field_of(expr)?.bits
    }

    pub(crate) fn is_bit_field(&self, expr: Expr) -> bool {
        self.bit_field(expr).is_some()
    }

    /// `__real__` or `__imag__`.
    pub(crate) fn complex_part(&mut self, operand: Expr, is_imaginary: bool, loc: Loc) -> Expr {
        let ty = self.type_of(operand);
        let kind = if is_imaginary { ExprKind::Imaginary(operand) } else { ExprKind::Real(operand) };
        match self.kind_of(ty) {
            TypeKind::Error => operand,
            TypeKind::Complex(part) if self.is_literal(operand) => self.folded(kind, part, loc),
            TypeKind::Complex(part) => self.part_of(operand, kind, part, loc),
            _ if !self.types().is_real(ty) => {
                invalid!(self, loc, "wrong type argument to {}", if is_imaginary { "__imag" } else { "__real" })
            }
            _ if is_imaginary => {
                let zero = self.zero_of(ty, loc);
                let zero = self.with_traits(zero, self.traits_of_value(operand) & Traits::VARIABLE);
                self.after(self.effects_of(operand), zero)
            }
            _ => operand,
        }
    }

    /// The `register` variable that a place is, or is part of.
    pub(crate) fn register_variable(&self, place: Expr) -> Option<Decl> {
        match self.expr_kind(place) {
            ExprKind::Name(decl) | ExprKind::CompoundLiteral(decl) => {
                self.unit.decls[decl].flags.contains(DeclFlags::REGISTER).then_some(decl)
            }
            ExprKind::Member(whole, _)
            | ExprKind::Real(whole)
            | ExprKind::Imaginary(whole)
            | ExprKind::Lane(whole, _) => self.register_variable(whole),
            _ => None,
        }
    }

    pub(crate) fn address_operator(&mut self, operand: Expr, loc: Loc) -> Expr {
        let ty = self.type_of(operand);
        match self.field_of(operand) {
            _ if self.is_erroneous(operand) => return operand,
            _ if !self.has_traits(operand, Traits::LVALUE) && !self.types().is_function(ty) => {
                return invalid!(self, loc, "lvalue required as unary '&' operand");
            }
            Some(&Field { name, bits: Some(_), .. }) => {
                return invalid!(self, loc, "cannot take address of bit-field '{}'", self.text_or_anonymous(name));
            }
            _ => {}
        }
        if let Some(variable) = self.register_variable(operand) {
            return invalid!(self, loc, "address of register variable '{}' requested", self.name_of(variable));
        }
        if let ExprKind::Member(whole, _) = self.expr_kind(operand)
            && self.types().record(self.type_of(whole)).is_some_and(|record| record.is_byte_swapped)
            && self.types().is_arithmetic(ty)
        {
            return invalid!(self, loc, "cannot take address of scalar with reverse storage order");
        }
        if self.types().is_void(ty)
            && ty.qualifiers().is_empty()
            && matches!(self.expr_kind(operand), ExprKind::Name(_))
        {
            violation!(self, loc, "taking address of expression of type 'void'");
        }
        self.address_of(operand, loc)
    }

    pub(crate) fn address_of(&mut self, place: Expr, loc: Loc) -> Expr {
        let pointer = self.unit.types.pointer_to(self.type_of(place));
        self.node(ExprKind::AddressOf(place), pointer, loc)
    }
}
