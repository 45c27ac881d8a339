//! The table of types: making them, and asking about them.
//!
//! A typedef or an attribute makes a variant, which shares its kind with the canonical type. The types that a kind
//! mentions keep their own variants, so equal handles mean equal types, but not the reverse.

use crate::*;
use cranelift_entity::PrimaryMap;
use rucc_modes::Mode;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
struct TypeData {
    kind: TypeKind,
    canonical: Type,
    typedef: Option<Decl>,
    /// From an `aligned` attribute, or 0.
    align: u32,
    /// How many derivations it is made of.
    depth: u16,
    may_alias: bool,
    is_variably_modified: bool,
}

pub struct Types {
    pub records: PrimaryMap<Record, RecordData>,
    pub enums: PrimaryMap<Enum, EnumData>,
    pub prototypes: PrimaryMap<Prototype, PrototypeData>,
    table: Vec<TypeData>,
    interned: FxHashMap<TypeKind, Type>,
}

macro_rules! fixed_types {
    ($($index:literal $name:ident $kind:expr;)*) => {
        impl Type {
            $(pub const $name: Type = Type::from_index($index);)*
        }

        const FIXED_TYPES: &[TypeKind] = {
            use {IntegerRank as Rank, TypeKind::*};
            &[$($kind),*]
        };
    };
}

fixed_types! {
    0 ERROR Error;
    1 VOID Void;
    2 BOOL Bool;
    3 SIGNED_CHAR Integer { rank: Rank::Char, signed: true };
    4 UNSIGNED_CHAR Integer { rank: Rank::Char, signed: false };
    5 SHORT Integer { rank: Rank::Short, signed: true };
    6 UNSIGNED_SHORT Integer { rank: Rank::Short, signed: false };
    7 INT Integer { rank: Rank::Int, signed: true };
    8 UNSIGNED Integer { rank: Rank::Int, signed: false };
    9 LONG Integer { rank: Rank::Long, signed: true };
    10 UNSIGNED_LONG Integer { rank: Rank::Long, signed: false };
    11 LONG_LONG Integer { rank: Rank::LongLong, signed: true };
    12 UNSIGNED_LONG_LONG Integer { rank: Rank::LongLong, signed: false };
    13 INT128 Integer { rank: Rank::Int128, signed: true };
    14 UNSIGNED_INT128 Integer { rank: Rank::Int128, signed: false };
    15 FLOAT Float(FloatKind::Float);
    16 DOUBLE Float(FloatKind::Double);
    17 LONG_DOUBLE Float(FloatKind::LongDouble);
    18 VOID_POINTER Pointer(Type::VOID);
    19 NULLPTR Nullptr;
    20 FLOAT128 Float(FloatKind::Float128);
}

impl Type {
    pub const SIZE: Type = Type::UNSIGNED_LONG;

    pub fn integer(rank: IntegerRank, signed: bool) -> Type {
        Type::from_index(Type::SIGNED_CHAR.index() + 2 * rank as usize + usize::from(!signed))
    }

    pub fn integer_of_size(size: u64, signed: bool) -> Option<Type> {
        use IntegerRank::*;
        let rank = [Char, Short, Int, Long, Int128].into_iter().find(|rank| u64::from(rank.bits() / 8) == size)?;
        Some(Type::integer(rank, signed))
    }
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self {
            records: PrimaryMap::new(),
            enums: PrimaryMap::new(),
            prototypes: PrimaryMap::new(),
            table: Vec::new(),
            interned: FxHashMap::default(),
        };
        for &kind in FIXED_TYPES {
            types.intern(kind);
        }
        types
    }
}

impl Types {
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let ty = self.add(kind);
        self.interned.insert(kind, ty);
        ty
    }

    pub fn interned(&self, kind: TypeKind) -> Option<Type> {
        self.interned.get(&kind).copied()
    }

    fn add(&mut self, kind: TypeKind) -> Type {
        let ty = Type::from_index(self.table.len());
        let (depth, is_variably_modified) = match kind {
            TypeKind::Array(inner, ArrayLength::Variable(_) | ArrayLength::Unspecified) => (self.depth(inner), true),
            TypeKind::Array(inner, _) | TypeKind::Pointer(inner) => {
                (self.depth(inner), self.is_variably_modified(inner))
            }
            TypeKind::Function(prototype) => {
                let PrototypeData { result, params, .. } = &self.prototypes[prototype];
                let deepest = params.iter().flatten().chain([result]).map(|&part| self.depth(part)).max();
                (deepest.unwrap_or(0), self.is_variably_modified(*result))
            }
            _ => (0, false),
        };
        let depth = depth.saturating_add(1);
        let data =
            TypeData { kind, canonical: ty, typedef: None, align: 0, depth, may_alias: false, is_variably_modified };
        self.table.push(data);
        ty
    }

    fn variant(&mut self, ty: Type, change: impl FnOnce(&mut TypeData)) -> Type {
        if ty == Type::ERROR {
            return ty;
        }
        let mut data = self.table[ty.index()];
        change(&mut data);
        self.table.push(data);
        Type::from_index(self.table.len() - 1).with(ty.qualifiers())
    }

    pub fn named_by(&mut self, ty: Type, typedef: Decl) -> Type {
        self.variant(ty, |data| data.typedef = Some(typedef))
    }

    pub fn aligned(&mut self, ty: Type, align: u32) -> Type {
        self.variant(ty, |data| data.align = align)
    }

    pub fn aliasing_anything(&mut self, ty: Type) -> Type {
        self.variant(ty, |data| data.may_alias = true)
    }

    pub fn pointer_to(&mut self, target: Type) -> Type {
        if self.is_error(target) { Type::ERROR } else { self.intern(TypeKind::Pointer(target)) }
    }

    pub fn array_of(&mut self, element: Type, length: ArrayLength) -> Type {
        if self.is_error(element) {
            return Type::ERROR;
        }
        self.intern(TypeKind::Array(element, length)).with(element.qualifiers())
    }

    pub fn function(&mut self, prototype: PrototypeData) -> Type {
        let prototype = self.prototypes.push(prototype);
        self.add(TypeKind::Function(prototype))
    }

    /// `ty` with exactly these qualifiers, which an array passes to its elements.
    pub fn requalified(&mut self, ty: Type, qualifiers: Qualifiers) -> Type {
        match self.kind(ty) {
            TypeKind::Error => Type::ERROR,
            TypeKind::Array(element, length) if element.qualifiers() != qualifiers => {
                let element = self.requalified(element, qualifiers);
                let array = self.array_of(element, length);
                match self.table[ty.index()].align {
                    0 => array,
                    align => self.aligned(array, align),
                }
            }
            _ => ty.unqualified().with(qualifiers),
        }
    }

    pub fn qualified(&mut self, ty: Type, more: Qualifiers) -> Type {
        if more.is_empty() { ty } else { self.requalified(ty, ty.qualifiers() | more) }
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.table[ty.index()].kind
    }

    /// Without qualifiers, typedefs or attributes at the top.
    #[inline]
    pub fn canonical(&self, ty: Type) -> Type {
        self.table[ty.index()].canonical
    }

    pub fn typedef(&self, ty: Type) -> Option<Decl> {
        self.table[ty.index()].typedef
    }

    pub fn depth(&self, ty: Type) -> u16 {
        self.record(ty).map_or(self.table[ty.index()].depth, |record| record.depth)
    }

    /// `None` for incomplete and variable-length types. `void` and functions have size 1.
    pub fn size(&self, ty: Type) -> Option<u64> {
        Some(match self.kind(ty) {
            TypeKind::Error | TypeKind::Void | TypeKind::Function(_) | TypeKind::Bool | TypeKind::Char { .. } => 1,
            TypeKind::Integer { rank, .. } => u64::from(rank.bits() / 8),
            TypeKind::BitInt { bits: bits @ ..=64, .. } => u64::from(bits.div_ceil(8).next_power_of_two()),
            TypeKind::BitInt { bits, .. } => u64::from(bits.div_ceil(64) * 8),
            TypeKind::Enum(id) => return self.size(self.enums[id].underlying?),
            TypeKind::Float(kind) => kind.mode().size().into(),
            TypeKind::Complex(part) => 2 * self.size(part)?,
            TypeKind::Pointer(_) | TypeKind::Nullptr => Mode::POINTER.size().into(),
            TypeKind::Array(element, ArrayLength::Fixed(length)) => self.size(element)?.saturating_mul(length),
            TypeKind::Array(..) => return None,
            TypeKind::Vector { element, lanes } => self.size(element)? * u64::from(lanes),
            TypeKind::Record(id) => {
                let record = &self.records[id];
                return (record.is_complete && record.variable_layout.is_none()).then_some(record.size);
            }
        })
    }

    pub fn align(&self, ty: Type) -> u32 {
        let data = &self.table[ty.index()];
        let plain = match data.kind {
            _ if data.align != 0 => data.align,
            TypeKind::Array(element, _) => return self.align(element),
            TypeKind::Complex(part) => self.align(part),
            TypeKind::Record(id) => self.records[id].align.max(1),
            TypeKind::BitInt { bits: 65.., .. } => 8,
            _ => self.size(ty).unwrap_or(1).min(layout::MAX_ALIGNMENT.into()) as u32,
        };
        match self.size(ty) {
            Some(size @ (2 | 4 | 8 | 16)) if ty.is_atomic() => plain.max(size as u32),
            _ => plain,
        }
    }

    /// Whether an attribute set the alignment of the type or of its elements.
    pub fn has_explicit_alignment(&self, ty: Type) -> bool {
        self.table[ty.index()].align != 0
            || self.element(ty).is_some_and(|element| self.has_explicit_alignment(element))
    }

    /// The mode of a scalar or complex type, or of a vector that has one. `_Bool` is QI; all else is BLK, or VOID.
    pub fn mode(&self, ty: Type) -> Mode {
        let mode = match self.kind(ty) {
            TypeKind::Void | TypeKind::Error => Some(Mode::VOID),
            TypeKind::Float(kind) => Some(kind.mode()),
            TypeKind::Complex(part) => Mode::complex_of(self.mode(part)),
            TypeKind::Vector { element, lanes } => Mode::vector_of(self.mode(element), lanes),
            TypeKind::Array(..) | TypeKind::Record(_) | TypeKind::Function(_) => None,
            _ => self.size(ty).and_then(Mode::int_of_size),
        };
        mode.unwrap_or(Mode::BLK)
    }

    /// Whether an integer or enumerated type, or a vector's or complex type's element, is signed.
    pub fn is_signed(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Char { signed } | TypeKind::Integer { signed, .. } | TypeKind::BitInt { signed, .. } => signed,
            TypeKind::Enum(id) => self.enums[id].underlying.is_some_and(|underlying| self.is_signed(underlying)),
            TypeKind::Complex(element) | TypeKind::Vector { element, .. } => self.is_signed(element),
            _ => false,
        }
    }

    /// The bits that hold the value of an integer or a pointer.
    pub fn precision(&self, ty: Type) -> u32 {
        match self.kind(self.underlying(ty)) {
            TypeKind::Bool => 1,
            TypeKind::BitInt { bits, .. } => bits,
            _ => self.size(ty).unwrap_or(4) as u32 * 8,
        }
    }

    /// The integer type beneath an enumerated type, or else the canonical type.
    pub fn underlying(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Enum(id) => self.enums[id].underlying.unwrap_or(Type::UNSIGNED),
            _ => self.canonical(ty),
        }
    }

    pub fn may_alias(&self, ty: Type) -> bool {
        self.table[ty.index()].may_alias || self.record(ty).is_some_and(|record| record.may_alias)
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Pointer(target) = self.kind(ty) { Some(target) } else { None }
    }

    /// An array's element.
    pub fn element(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Array(element, _) = self.kind(ty) { Some(element) } else { None }
    }

    /// The element of the innermost array; any other type is its own.
    pub fn innermost_element(&self, ty: Type) -> Type {
        self.element(ty).map_or(ty, |element| self.innermost_element(element))
    }

    /// A vector's element and count of lanes.
    pub fn lanes(&self, ty: Type) -> Option<(Type, u32)> {
        if let TypeKind::Vector { element, lanes } = self.kind(ty) { Some((element, lanes)) } else { None }
    }

    /// The part of a complex type or the element of a vector; any other type is its own.
    pub fn component(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Complex(element) | TypeKind::Vector { element, .. } => element,
            _ => ty,
        }
    }

    pub fn record(&self, ty: Type) -> Option<&RecordData> {
        if let TypeKind::Record(id) = self.kind(ty) { Some(&self.records[id]) } else { None }
    }

    pub fn prototype(&self, ty: Type) -> Option<&PrototypeData> {
        if let TypeKind::Function(id) = self.kind(ty) { Some(&self.prototypes[id]) } else { None }
    }

    pub fn is_error(&self, ty: Type) -> bool {
        ty.unqualified() == Type::ERROR
    }

    pub fn is_void(&self, ty: Type) -> bool {
        self.canonical(ty) == Type::VOID
    }

    pub fn is_integer(&self, ty: Type) -> bool {
        use TypeKind::*;
        matches!(self.kind(ty), Bool | Char { .. } | Integer { .. } | BitInt { .. } | Enum(_))
    }

    /// A real floating type.
    pub fn is_float(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Float(_))
    }

    pub fn is_complex(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Complex(_))
    }

    pub fn is_real(&self, ty: Type) -> bool {
        self.is_integer(ty) || self.is_float(ty)
    }

    pub fn is_arithmetic(&self, ty: Type) -> bool {
        self.is_real(ty) || self.is_complex(ty)
    }

    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Pointer(_))
    }

    pub fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || matches!(self.kind(ty), TypeKind::Pointer(_) | TypeKind::Nullptr)
    }

    pub fn is_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array(..))
    }

    pub fn is_unsized_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array(_, ArrayLength::Unknown))
    }

    pub fn is_vector(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Vector { .. })
    }

    pub fn is_function(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Function(_))
    }

    /// Functions count as complete; `void` does not.
    pub fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Void | TypeKind::Array(_, ArrayLength::Unknown) => false,
            TypeKind::Record(id) => self.records[id].is_complete,
            TypeKind::Enum(id) => self.enums[id].underlying.is_some(),
            _ => true,
        }
    }

    pub fn has_variable_size(&self, ty: Type) -> bool {
        self.is_variably_modified(ty) && self.is_complete(ty) && self.size(ty).is_none()
    }

    pub fn is_variably_modified(&self, ty: Type) -> bool {
        self.table[ty.index()].is_variably_modified || self.record(ty).is_some_and(|record| record.is_variably_modified)
    }
}
