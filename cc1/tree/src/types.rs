//! Interned types and their layout.

use crate::{Decl, Expr};
use cranelift_entity::{PrimaryMap, entity_impl};
use rucc_modes::Mode;
use rucc_tokens::{Loc, Name};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        const ATOMIC = 8;
    }
}

/// A qualified type: a table index above four qualifier bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

impl Type {
    pub fn qualifiers(self) -> Qualifiers {
        Qualifiers::from_bits_truncate(self.0 as u8)
    }

    pub fn unqualified(self) -> Self {
        Self(self.0 & !u32::from(Qualifiers::all().bits()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum IntegerRank {
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    Float16,
    Float,
    Float32,
    Float32x,
    Double,
    Float64,
    Float64x,
    LongDouble,
    Float128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayLength {
    Unknown,
    Fixed(u64),
    /// An artificial `size_t` local holds the length, assigned by a statement or expression of the tree.
    Variable(Decl),
    /// `[*]`, or a variable length in a prototype.
    Unspecified,
}

/// What a type is, with typedefs looked through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// The type of something already reported.
    Error,
    Void,
    Bool,
    /// Plain `char`.
    Char {
        signed: bool,
    },
    Integer {
        rank: IntegerRank,
        signed: bool,
    },
    /// `_BitInt(bits)`, and the type of a bit-field too wide to promote to `int`. Arithmetic wraps at `bits`.
    BitInt {
        bits: u32,
        signed: bool,
    },
    Enum(Enum),
    Float(FloatKind),
    Complex(Type),
    Pointer(Type),
    Nullptr,
    Array(Type, ArrayLength),
    Vector {
        element: Type,
        lanes: u32,
    },
    Record(Record),
    Function(Prototype),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Record(u32);
entity_impl!(Record, "record");

pub struct RecordData {
    pub tag: Option<Name>,
    pub is_union: bool,
    pub is_complete: bool,
    /// With anonymous members and unnamed bit-fields.
    pub fields: Vec<Field>,
    /// For a record with a variable-length member: `size_t` expressions for its size and each field's offset.
    pub variable_layout: Option<Box<VariableLayout>>,
    pub size: u64,
    pub align: u32,
    pub is_transparent: bool,
    /// `scalar_storage_order("big-endian")`.
    pub is_byte_swapped: bool,
    pub loc: Loc,
}

pub struct VariableLayout {
    pub size: Expr,
    pub offsets: Vec<Expr>,
}

pub struct Field {
    pub name: Option<Name>,
    /// As declared, also for a bit-field.
    pub ty: Type,
    /// In bytes. For a bit-field, of the byte that holds its first bit.
    pub offset: u64,
    pub bits: Option<BitField>,
    /// What the offset is known to be a multiple of within the record; less than the type's when packed.
    pub align: u32,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// The first bit within the byte at the field's offset, below 8.
    pub shift: u8,
    pub width: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Enum(u32);
entity_impl!(Enum, "enum");

pub struct EnumData {
    pub tag: Option<Name>,
    /// `None` while incomplete.
    pub underlying: Option<Type>,
    pub enumerators: Vec<Decl>,
    pub loc: Loc,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Prototype(u32);
entity_impl!(Prototype, "prototype");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PrototypeData {
    pub result: Type,
    /// Adjusted and unqualified; `None` for `()` before C23.
    pub params: Option<Box<[Type]>>,
    pub is_variadic: bool,
    pub is_ms_abi: bool,
}

#[derive(Default)]
pub struct Types {
    pub records: PrimaryMap<Record, RecordData>,
    pub enums: PrimaryMap<Enum, EnumData>,
    pub prototypes: PrimaryMap<Prototype, PrototypeData>,
}

impl Types {
    pub fn kind(&self, _ty: Type) -> TypeKind {
        unimplemented!()
    }

    /// Without qualifiers, typedefs or attributes at the top.
    pub fn canonical(&self, _ty: Type) -> Type {
        unimplemented!()
    }

    /// `None` for incomplete and variable-length types. `void` and functions have size 1.
    pub fn size(&self, _ty: Type) -> Option<u64> {
        unimplemented!()
    }

    pub fn align(&self, _ty: Type) -> u32 {
        unimplemented!()
    }

    /// The mode of a scalar or complex type, or of a vector that has one. `_Bool` is QI; all else is BLK, or VOID.
    pub fn mode(&self, _ty: Type) -> Mode {
        unimplemented!()
    }

    /// Whether an integer or enumerated type, or a vector's or complex type's element, is signed.
    pub fn is_signed(&self, _ty: Type) -> bool {
        unimplemented!()
    }

    pub fn may_alias(&self, _ty: Type) -> bool {
        unimplemented!()
    }
}
