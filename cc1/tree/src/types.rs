//! What types are made of.

use crate::{Decl, Expr};
use cranelift_entity::entity_impl;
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

/// A qualified type: a table index above four qualifier bits. An array shows the qualifiers of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

impl Type {
    pub(crate) const fn from_index(index: usize) -> Self {
        Self((index as u32) << 4)
    }

    pub(crate) fn index(self) -> usize {
        (self.0 >> 4) as usize
    }

    /// Leaves an array's elements alone; `Types::qualified` reaches them.
    pub(crate) fn with(self, qualifiers: Qualifiers) -> Self {
        Self(self.0 | u32::from(qualifiers.bits()))
    }

    /// Without `const`, `volatile` and `restrict`.
    pub fn only_atomic(self) -> Self {
        self.unqualified().with(self.qualifiers() & Qualifiers::ATOMIC)
    }

    pub fn is_const(self) -> bool {
        self.qualifiers().contains(Qualifiers::CONST)
    }

    pub fn is_volatile(self) -> bool {
        self.qualifiers().contains(Qualifiers::VOLATILE)
    }

    pub fn is_atomic(self) -> bool {
        self.qualifiers().contains(Qualifiers::ATOMIC)
    }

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

impl IntegerRank {
    pub fn bits(self) -> u32 {
        match self {
            Self::Char => 8,
            Self::Short => 16,
            Self::Int => 32,
            Self::Long | Self::LongLong => 64,
            Self::Int128 => 128,
        }
    }
}

/// In the order of their rank in the usual arithmetic conversions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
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

impl FloatKind {
    pub fn mode(self) -> Mode {
        match self {
            Self::Float16 => Mode::HF,
            Self::Float | Self::Float32 => Mode::SF,
            Self::Float32x | Self::Double | Self::Float64 => Mode::DF,
            Self::Float64x | Self::LongDouble => Mode::XF,
            Self::Float128 => Mode::TF,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayLength {
    Unknown,
    Fixed(u64),
    /// An artificial `size_t` local holds the length, assigned by a statement or expression of the tree.
    Variable(Decl),
    /// `[*]`.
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

#[derive(Clone, Default)]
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
    pub may_alias: bool,
    /// A member is `const`, at any depth.
    pub has_const_member: bool,
    /// It ends in a flexible array member, or is a union with a member that does.
    pub is_flexible: bool,
    pub is_variably_modified: bool,
    /// How deep the types of its members nest.
    pub depth: u16,
    /// The record with the same members that it is compatible with, though defined apart.
    pub twin: Option<Record>,
    /// `scalar_storage_order("big-endian")`.
    pub is_byte_swapped: bool,
    pub loc: Loc,
}

#[derive(Clone)]
pub struct VariableLayout {
    pub size: Expr,
    pub offsets: Vec<Expr>,
}

#[derive(Clone, Copy)]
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
    pub is_fixed: bool,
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

impl PrototypeData {
    /// `result ()` before C23.
    pub fn unspecified(result: Type) -> Self {
        Self { result, params: None, is_variadic: false, is_ms_abi: false }
    }
}
