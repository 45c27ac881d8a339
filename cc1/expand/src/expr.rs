//! Expressions: their values, and the objects that they designate.

use crate::bit_fields::Bits;
use crate::function::Expander;
use crate::objects::{Lvalue, Object, Operand, Shape, Typed};
use rucc_modes::Mode;
use rucc_rtl::{Code, Value};
use rucc_tree::{BinaryOp, DeclKind, Expr, ExprData, ExprKind, StringId, Type, TypeKind};

/// `op=`, `++` or `--`, with its right operand evaluated.
#[derive(Clone, Copy)]
pub(crate) struct Update {
    pub op: BinaryOp,
    pub operand: Typed,
    /// The type that `op` works in.
    pub work: Type,
    pub yields_old_value: bool,
}

impl Expander<'_, '_> {
    pub fn type_of(&self, expr: Expr) -> Type {
        self.unit.exprs[expr].ty
    }

    pub fn scalar(&mut self, expr: Expr) -> Value {
        self.expr(expr).scalar()
    }

    pub fn typed(&mut self, expr: Expr) -> Typed {
        Typed { value: self.expr(expr), ty: self.type_of(expr) }
    }

    pub fn expr(&mut self, expr: Expr) -> Operand {
        let data = self.unit.exprs[expr];
        let outer_loc = std::mem::replace(&mut self.rtl.loc, data.loc);
        let value = self.compute(expr, data);
        self.rtl.loc = outer_loc;
        value
    }

    fn compute(&mut self, expr: Expr, ExprData { kind, ty, .. }: ExprData) -> Operand {
        use ExprKind::*;
        match kind {
            Error => unreachable!("a unit with errors is not expanded"),
            Integer(value) => self.integer(value, ty),
            Bytes(bytes) => self.constant(bytes, ty),
            Lane(vector, index) if let Some(lane) = self.register_lane(vector, index) => self.read_lane(vector, lane),
            Name(_) | String(_) | Deref(_) | Member(..) | CompoundLiteral(_) | Real(_) | Imaginary(_) | Lane(..) => {
                let lvalue = self.lvalue(expr);
                self.read_lvalue(lvalue, ty)
            }
            AddressOf(operand) => Operand::Scalar(self.address_of(operand)),
            LabelAddress(label) => {
                let symbol = self.cx.label(label);
                Operand::Scalar(self.rtl.symbol_ref(symbol))
            }
            Convert(operand) => {
                let operand = self.typed(operand);
                self.convert(operand, ty)
            }
            Splat(element) => {
                let element = self.scalar(element);
                self.splat(element, ty)
            }
            MakeComplex(real, imaginary) => Operand::Complex(self.scalar(real), self.scalar(imaginary)),
            Unary(op, operand) => {
                let operand = self.typed(operand);
                self.unary(op, operand, ty)
            }
            Binary(op, left, right) => {
                let (left, right) = (self.typed(left), self.typed(right));
                self.binary(op, left, right, ty)
            }
            AndAlso(left, right) => Operand::Scalar(self.logical_value(left, right, false, self.types.mode(ty))),
            OrElse(left, right) => Operand::Scalar(self.logical_value(left, right, true, self.types.mode(ty))),
            Conditional(test, first, second) => self.conditional(expr, test, [first, second]),
            Comma(left, right) => {
                self.expr(left);
                self.expr(right)
            }
            Assign(target, value) => self.assign(target, value),
            Update { op, target, operand, work, yields_old_value } => {
                let operand = self.typed(operand);
                self.update(target, self::Update { op, operand, work, yields_old_value })
            }
            Call(..) => self.call(expr, None, None),
            Builtin(builtin, args) => self.builtin(builtin, args.as_slice(&self.unit.expr_lists), ty),
            VaArg(list) => self.va_arg(list, ty),
            VariableSize(ty) => Operand::Scalar(self.size_of(ty)),
            Statements(block, value) => self.scope(block, |this| {
                let Some(value) = value else { return Operand::Void };
                let value = this.typed(value);
                this.preserve(value)
            }),
        }
    }

    /// Evaluates into an object that the expression cannot see, without a temporary where that is possible.
    pub fn expr_into(&mut self, expr: Expr, target: Object) {
        let ExprData { kind, ty, loc } = self.unit.exprs[expr];
        let ty = ty.unqualified();
        let outer_loc = std::mem::replace(&mut self.rtl.loc, loc);
        let shape = self.shape(ty);
        match kind {
            ExprKind::Call(..)
                if shape == Shape::Memory && !target.is_volatile && target.align >= self.types.align(ty) =>
            {
                self.call(expr, Some(target), None);
            }
            ExprKind::Conditional(test, first, second) if !matches!(shape, Shape::Scalar(_)) => {
                let after = self.rtl.new_block();
                self.choose(test, [first, second], |this, arm| {
                    this.expr_into(arm, target);
                    this.jump(after);
                });
                self.enter(after);
            }
            ExprKind::CompoundLiteral(decl)
                if let DeclKind::Local(Some(initializer)) = self.unit.decls[decl].kind
                    && shape == Shape::Memory =>
            {
                self.initialize(target, ty, initializer);
            }
            _ => {
                let value = self.expr(expr);
                self.write(target, ty, value);
            }
        }
        self.rtl.loc = outer_loc;
    }

    fn integer(&mut self, value: i64, ty: Type) -> Operand {
        let is_signed = self.types.is_signed(ty);
        match self.shape(ty) {
            Shape::Scalar(Mode::TI) if !is_signed => {
                Operand::Scalar(self.rtl.constant(Mode::TI, u128::from(value as u64)))
            }
            Shape::Scalar(mode) => Operand::Scalar(self.rtl.int(mode, value)),
            _ => {
                let value = self.long(value);
                Operand::Memory(self.widen(value, is_signed, ty))
            }
        }
    }

    fn constant(&mut self, string: StringId, ty: Type) -> Operand {
        let bytes = &self.unit.strings[string];
        match self.shape(ty) {
            Shape::Scalar(mode) => {
                let value = self.rtl.constant_from_bytes(mode, bytes);
                Operand::Scalar(self.wrap(value, ty))
            }
            Shape::Complex(mode) => {
                let [real, imaginary] =
                    [0, mode.size() as usize].map(|at| self.rtl.constant_from_bytes(mode, &bytes[at..]));
                Operand::Complex(real, imaginary)
            }
            Shape::Void | Shape::Memory => {
                let object = self.string_object(string);
                self.read(object, ty)
            }
        }
    }

    pub fn string_object(&mut self, string: StringId) -> Object {
        let symbol = self.cx.string(string);
        Object::untyped(self.rtl.symbol_ref(symbol), self.cx.globals.symbols[symbol].align)
    }

    /// The memory that an expression designates, or a temporary with its value.
    pub fn object(&mut self, expr: Expr) -> Object {
        match self.lvalue(expr) {
            Lvalue::Object(object) => object,
            other => {
                let ty = self.type_of(expr);
                let value = self.read_lvalue(other, ty);
                self.in_memory(Typed { value, ty })
            }
        }
    }

    pub fn lvalue(&mut self, expr: Expr) -> Lvalue {
        let ExprData { kind, ty, .. } = self.unit.exprs[expr];
        let object = match kind {
            ExprKind::Name(decl) if let Some(register) = self.named_lvalue(decl) => return register,
            ExprKind::Name(decl) => self.variable(decl),
            ExprKind::String(string) => self.string_object(string),
            ExprKind::Deref(pointer) => self.pointee(pointer, ty),
            ExprKind::Member(record, index) => return self.member(record, index),
            ExprKind::CompoundLiteral(decl) => {
                let object = self.variable(decl);
                if let DeclKind::Local(Some(initializer)) = self.unit.decls[decl].kind {
                    self.initialize(object, ty, initializer);
                }
                object
            }
            ExprKind::Real(whole) => return self.lvalue(whole),
            ExprKind::Imaginary(whole) => self.object(whole).part(self.fixed_size(ty)),
            ExprKind::Lane(vector, index) => {
                let (vector, index) = (self.object(vector), self.scalar(index));
                self.element(vector, index, self.fixed_size(ty))
            }
            _ => {
                let value = self.typed(expr);
                self.in_memory(value)
            }
        };
        Lvalue::Object(object.qualified_as(ty))
    }

    /// The array, if `pointer` is what one decays to.
    pub fn decayed_array(&self, pointer: Expr) -> Option<Expr> {
        let ExprKind::AddressOf(array) = self.unit.exprs[pointer].kind else { return None };
        let TypeKind::Array(element, _) = self.types.kind(self.type_of(array)) else { return None };
        let pointee = self.inner_type(self.type_of(pointer));
        (self.types.kind(pointee) == self.types.kind(element)).then_some(array)
    }

    /// An element of an array keeps what is known about the array: its alignment, its records and its byte order.
    fn pointee(&mut self, pointer: Expr, ty: Type) -> Object {
        let (start, index) = match self.unit.exprs[pointer].kind {
            ExprKind::Binary(BinaryOp::PointerAdd, start, index) if self.types.size(ty).is_some() => {
                (start, Some(index))
            }
            _ => (pointer, None),
        };
        let first = match self.decayed_array(start) {
            Some(array) => self.object(array),
            None => Object { path: self.pointee_path(ty), ..Object::untyped(self.scalar(start), self.types.align(ty)) },
        };
        let first = if self.types.may_alias(ty) { Object { path: rucc_rtl::AliasSet::ANY, ..first } } else { first };
        let Some(index) = index else { return first };
        let index = self.scalar(index);
        self.element(first, index, self.fixed_size(ty))
    }

    fn member(&mut self, whole: Expr, index: u32) -> Lvalue {
        let TypeKind::Record(id) = self.types.kind(self.type_of(whole)) else {
            unreachable!("only records have members")
        };
        let (record, object) = (&self.types.records[id], self.object(whole));
        let field = &record.fields[index as usize];
        let path = self.member_path(object.path, id, index);
        let is_byte_swapped = record.is_byte_swapped && self.obeys_storage_order(field.ty);
        let object = Object { path, is_byte_swapped, ..object.qualified_as(field.ty) };
        match (&record.variable_layout, field.bits) {
            (None, None) => Lvalue::Object(object.part(field.offset)),
            (None, Some(bits)) => Lvalue::BitField(object, Bits::of_member(self.types, record, index as usize, bits)),
            (Some(layout), bits) => {
                let offset = self.scalar(layout.offsets[index as usize]);
                let align = if bits.is_some() { 1 } else { field.align };
                let object = self.displace(object.aligned_for(align.into()), offset);
                let in_place =
                    |bits| Lvalue::BitField(object, Bits::new(self.types, field.ty, 0, bits, Bits::span(bits)));
                bits.map_or(Lvalue::Object(object), in_place)
            }
        }
    }

    pub fn obeys_storage_order(&self, ty: Type) -> bool {
        match self.types.kind(ty) {
            TypeKind::Array(element, _) => self.obeys_storage_order(element),
            kind => !matches!(kind, TypeKind::Pointer(_) | TypeKind::Vector { .. } | TypeKind::Record(_)),
        }
    }

    /// The value comes first, so that the target's address need not outlive its calls.
    fn assign(&mut self, target: Expr, value: Expr) -> Operand {
        let value = self.expr(value);
        let lvalue = self.lvalue(target);
        self.write_lvalue(lvalue, self.type_of(target), value)
    }

    fn update(&mut self, target: Expr, update: Update) -> Operand {
        let (lvalue, ty) = (self.lvalue(target), self.type_of(target));
        if let (Lvalue::Object(object), true) = (lvalue, ty.is_atomic()) {
            return self.update_atomic(object, ty, update);
        }
        let mut old = Typed { value: self.read_lvalue(lvalue, ty), ty };
        if update.yields_old_value {
            old.value = self.preserve(old);
        }
        let new = self.apply(update, old);
        let new = self.write_lvalue(lvalue, ty, new);
        if update.yields_old_value { old.value } else { new }
    }

    /// The value that an update stores.
    pub fn apply(&mut self, Update { op, operand, work, .. }: Update, old: Typed) -> Operand {
        let is_real = |ty| !matches!(self.shape(ty), Shape::Complex(_));
        let left_type = if is_real(old.ty) && !is_real(work) { self.inner_type(work) } else { work };
        let left = Typed { value: self.convert(old, left_type), ty: left_type };
        let value = self.binary(op, left, operand, work);
        self.convert(Typed { value, ty: work }, old.ty)
    }

    /// A BI as an integer of type `ty`.
    pub fn truth_value(&mut self, truth: Value, ty: Type) -> Operand {
        Operand::Scalar(self.rtl.resize(truth, self.types.mode(ty), false))
    }

    /// The low and high halves of a TI.
    pub fn halves(&mut self, value: Value) -> [Value; 2] {
        let high = self.extract(value, 64, 64, false);
        [value, high].map(|half| self.rtl.resize(half, Mode::DI, false))
    }

    pub fn join_halves(&mut self, halves: [Value; 2]) -> Value {
        let [low, high] = halves.map(|half| self.rtl.resize(half, Mode::TI, false));
        let high = self.rtl.binary_int(Code::Ashift, high, 64);
        self.rtl.binary(Code::Ior, high, low)
    }
}
