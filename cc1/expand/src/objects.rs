//! Values and the memory that holds them.

use crate::bit_fields::Bits;
use crate::function::Expander;
use rucc_modes::Mode;
use rucc_options::{Flag, Isa};
use rucc_rtl::{Access, AliasSet, Code, Facts, Insn, SlotData, Value};
use rucc_tree::{ArrayLength, Qualifiers, Type, TypeKind};

/// Memory, with what is known about accesses to it.
#[derive(Clone, Copy)]
pub(crate) struct Object {
    pub base: Value,
    pub offset: i64,
    /// Of the whole address.
    pub align: u32,
    /// The start of its accesses' alias sets.
    pub path: AliasSet,
    pub is_volatile: bool,
    /// Its scalars are big-endian.
    pub is_byte_swapped: bool,
}

impl Object {
    /// Memory that may alias anything.
    pub fn untyped(base: Value, align: u32) -> Self {
        Self { base, offset: 0, align, path: AliasSet::ANY, is_volatile: false, is_byte_swapped: false }
    }

    /// What lies `offset` bytes in.
    pub fn part(self, offset: u64) -> Self {
        Self { offset: self.offset.wrapping_add(offset as i64), ..self.aligned_for(offset) }
    }

    /// With the alignment that is left after moving by a multiple of `stride`.
    pub fn aligned_for(self, stride: u64) -> Self {
        Self { align: 1 << stride.trailing_zeros().min(self.align.trailing_zeros()), ..self }
    }

    pub fn qualified_as(self, ty: Type) -> Self {
        Self { is_volatile: self.is_volatile || ty.qualifiers().contains(Qualifiers::VOLATILE), ..self }
    }

    pub fn access(self, alias_set: AliasSet) -> Access {
        let facts = if self.is_volatile { Facts::VOLATILE } else { Facts::empty() };
        Access { facts: facts.with_align(self.align), alias_set }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Lvalue {
    Object(Object),
    BitField(Object, Bits),
    Register(rucc_rtl::HardReg),
}

/// How the values of a type are held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Void,
    /// With the vectors that have a usable mode.
    Scalar(Mode),
    /// Two parts of this mode.
    Complex(Mode),
    Memory,
}

/// The value of an expression. A `_BitInt` is extended to fill its mode or its limbs.
#[derive(Clone, Copy)]
pub(crate) enum Operand {
    Void,
    Scalar(Value),
    Complex(Value, Value),
    /// This may be a variable, and so lasts only until the program next writes to it.
    Memory(Object),
}

impl Operand {
    pub fn scalar(self) -> Value {
        match self {
            Self::Scalar(value) => value,
            _ => unreachable!("the operand is not a scalar"),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Typed {
    pub value: Operand,
    pub ty: Type,
}

impl Expander<'_, '_> {
    pub fn shape(&self, ty: Type) -> Shape {
        match self.types.mode(ty) {
            Mode::VOID => Shape::Void,
            Mode::BLK => Shape::Memory,
            mode if mode.is_complex() => Shape::Complex(mode.component()),
            mode if mode.size() > 16 && !self.rtl.options.isa.contains(Isa::AVX) => Shape::Memory,
            mode => Shape::Scalar(mode),
        }
    }

    /// What a pointer points to, or an array, vector or complex type is made of. Any other type is its own.
    pub fn inner_type(&self, ty: Type) -> Type {
        match self.types.kind(ty) {
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _) | TypeKind::Complex(inner) => inner,
            TypeKind::Vector { element, .. } => element,
            _ => ty,
        }
    }

    pub fn long(&mut self, value: i64) -> Value {
        self.rtl.int(Mode::DI, value)
    }

    /// Of a type whose size is constant.
    pub fn fixed_size(&self, ty: Type) -> u64 {
        self.types.size(ty).unwrap_or(0)
    }

    pub fn size_of(&mut self, ty: Type) -> Value {
        if let Some(size) = self.types.size(ty) {
            return self.long(size as i64);
        }
        match self.types.kind(ty) {
            TypeKind::Array(element, length) => {
                let length = match length {
                    ArrayLength::Fixed(length) => self.long(length as i64),
                    ArrayLength::Variable(decl) => {
                        let home = self.home(decl);
                        self.load(home, Mode::DI)
                    }
                    ArrayLength::Unknown | ArrayLength::Unspecified => self.long(0),
                };
                let stride = self.size_of(element);
                self.scale(length, stride)
            }
            TypeKind::Record(record) if let Some(layout) = &self.types.records[record].variable_layout => {
                self.scalar(layout.size)
            }
            _ => self.long(0),
        }
    }

    fn pointer_facts(&self, facts: Facts) -> Facts {
        if self.has(Flag::WrapvPointer) { Facts::empty() } else { facts }
    }

    /// The bytes in `count` elements.
    pub fn scale(&mut self, count: Value, stride: Value) -> Value {
        match (self.rtl.int_value(count), self.rtl.int_value(stride)) {
            (Some(count), Some(stride)) => self.long(count.wrapping_mul(stride)),
            (_, Some(1)) => count,
            _ => self.rtl.binary_with(Code::Mult, count, stride, self.pointer_facts(Facts::NO_OVERFLOW)),
        }
    }

    /// An address so many bytes further into the same object.
    pub fn advance(&mut self, address: Value, bytes: Value) -> Value {
        match (self.rtl.int_value(address), self.rtl.int_value(bytes)) {
            (_, Some(0)) => address,
            (Some(address), Some(bytes)) => self.long(address.wrapping_add(bytes)),
            (Some(_), None) => self.rtl.binary(Code::Plus, bytes, address),
            _ => self.rtl.binary_with(Code::Plus, address, bytes, self.pointer_facts(Facts::IN_BOUNDS)),
        }
    }

    pub fn address(&mut self, object: Object) -> Value {
        if object.offset == 0 {
            return object.base;
        }
        let offset = self.long(object.offset);
        self.advance(object.base, offset)
    }

    /// The element at a DI index, in a sequence whose elements are `stride` bytes apart.
    pub fn element(&mut self, sequence: Object, index: Value, stride: u64) -> Object {
        if let Some(index) = self.rtl.int_value(index) {
            return sequence.part((index as u64).wrapping_mul(stride));
        }
        let size = self.long(stride as i64);
        let bytes = self.scale(index, size);
        self.displace(sequence.aligned_for(stride), bytes)
    }

    /// The object moved by a DI number of bytes that keeps its alignment.
    pub fn displace(&mut self, object: Object, bytes: Value) -> Object {
        let start = self.address(object);
        Object { base: self.advance(start, bytes), offset: 0, ..object }
    }

    pub fn slot(&mut self, layout: SlotData) -> Object {
        let slot = self.rtl.slots.push(layout);
        Object::untyped(self.rtl.slot_ref(slot), layout.align)
    }

    pub fn temporary(&mut self, ty: Type) -> Object {
        let align = self.types.align(ty);
        match self.types.size(ty) {
            Some(size) => self.slot(SlotData { size, align, has_array: false }),
            None => {
                let size = self.size_of(ty);
                Object::untyped(self.allocate(size, align), align)
            }
        }
    }

    /// A temporary that holds a copy of the value.
    pub fn copy_of(&mut self, operand: Typed) -> Object {
        let copy = self.temporary(operand.ty);
        self.write(copy, operand.ty.unqualified(), operand.value);
        copy
    }

    /// Memory that holds the value.
    pub fn in_memory(&mut self, operand: Typed) -> Object {
        match operand.value {
            Operand::Memory(object) => object,
            _ => self.copy_of(operand),
        }
    }

    /// The value in a form that later writes leave alone.
    pub fn preserve(&mut self, operand: Typed) -> Operand {
        match operand.value {
            Operand::Memory(_) => Operand::Memory(self.copy_of(operand)),
            value => value,
        }
    }

    /// A load that may alias anything.
    pub fn load(&mut self, object: Object, mode: Mode) -> Value {
        self.load_in_set(Object { is_byte_swapped: false, ..object }, mode, AliasSet::ANY)
    }

    /// A store that may alias anything.
    pub fn store(&mut self, object: Object, value: Value) {
        self.store_in_set(Object { is_byte_swapped: false, ..object }, value, AliasSet::ANY);
    }

    pub fn load_in_set(&mut self, object: Object, mode: Mode, set: AliasSet) -> Value {
        let address = self.address(object);
        if !object.is_byte_swapped || mode.size() == 1 {
            return self.rtl.load(mode, address, object.access(set));
        }
        let bits = self.rtl.load(int_mode(mode), address, object.access(set));
        let bits = self.rtl.unary(Code::Bswap, bits);
        self.rtl.reinterpret(bits, mode)
    }

    pub fn store_in_set(&mut self, object: Object, mut value: Value, set: AliasSet) {
        let mode = self.rtl.mode(value);
        if object.is_byte_swapped && mode.size() > 1 {
            let bits = self.rtl.reinterpret(value, int_mode(mode));
            value = self.rtl.unary(Code::Bswap, bits);
        }
        let address = self.address(object);
        self.rtl.store(address, value, object.access(set));
    }

    pub fn read(&mut self, object: Object, ty: Type) -> Operand {
        let object = object.qualified_as(ty);
        match self.shape(ty) {
            Shape::Void => Operand::Void,
            _ if ty.is_atomic() => self.read_atomic(object, ty),
            Shape::Scalar(mode) => {
                let set = self.alias_set(object.path, ty);
                let value = self.load_in_set(object, mode, set);
                Operand::Scalar(self.wrap(value, ty))
            }
            Shape::Complex(mode) => {
                let set = self.alias_set(object.path, ty);
                let [real, imaginary] = [0, mode.size()].map(|at| self.load_in_set(object.part(at.into()), mode, set));
                Operand::Complex(real, imaginary)
            }
            Shape::Memory if self.is_wide(ty) => Operand::Memory(self.read_wide(object, ty)),
            Shape::Memory => Operand::Memory(object),
        }
    }

    pub fn write(&mut self, object: Object, ty: Type, value: Operand) {
        let object = object.qualified_as(ty);
        match value {
            Operand::Void => {}
            _ if ty.is_atomic() => self.write_atomic(object, ty, value),
            Operand::Scalar(value) => {
                let set = self.alias_set(object.path, ty);
                self.store_in_set(object, value, set);
            }
            Operand::Complex(real, imaginary) => {
                let set = self.alias_set(object.path, ty);
                self.store_in_set(object, real, set);
                self.store_in_set(object.part(self.rtl.mode(real).size().into()), imaginary, set);
            }
            Operand::Memory(source) => {
                let size = self.size_of(ty);
                self.copy(object, source, size, Facts::empty());
            }
        }
    }

    pub fn read_lvalue(&mut self, lvalue: Lvalue, ty: Type) -> Operand {
        match lvalue {
            Lvalue::Object(object) => self.read(object, ty),
            Lvalue::BitField(object, bits) => self.read_bit_field(object, bits, ty),
            Lvalue::Register(reg) => Operand::Scalar(self.read_register(reg, self.types.mode(ty), true)),
        }
    }

    /// Gives the value that the lvalue then has.
    pub fn write_lvalue(&mut self, lvalue: Lvalue, ty: Type, value: Operand) -> Operand {
        match lvalue {
            Lvalue::Object(object) => {
                self.write(object, ty, value);
                value
            }
            Lvalue::BitField(object, bits) => self.write_bit_field(object, bits, ty, value),
            Lvalue::Register(reg) => {
                self.write_register(reg, value.scalar());
                value
            }
        }
    }

    pub fn copy(&mut self, to: Object, from: Object, size: Value, facts: Facts) {
        if self.rtl.int_value(size) != Some(0) {
            let both = Object { is_volatile: to.is_volatile || from.is_volatile, ..to.aligned_for(from.align.into()) };
            let operands = [self.address(to), self.address(from), size];
            let facts = facts | both.access(AliasSet::ANY).facts;
            self.rtl.emit(Insn::new(Code::BlockCopy, Mode::VOID, &operands).with_facts(facts));
        }
    }

    pub fn fill(&mut self, object: Object, byte: Value, size: Value) {
        if self.rtl.int_value(size) != Some(0) {
            let operands = [self.address(object), byte, size];
            self.rtl
                .emit(Insn::new(Code::BlockSet, Mode::VOID, &operands).with_facts(object.access(AliasSet::ANY).facts));
        }
    }

    pub fn clear(&mut self, object: Object, size: Value) {
        let zero = self.rtl.int(Mode::QI, 0);
        self.fill(object, zero, size);
    }
}

/// The integer mode of the same size as a scalar mode.
pub(crate) fn int_mode(mode: Mode) -> Mode {
    Mode::int_of_size(mode.size().into()).expect("every scalar is as large as some integer")
}
