//! The attributes that change a type.

use super::{Attribute, Attributed};
use crate::prelude::*;
use rucc_modes::{Class, Mode};
use rucc_tree::layout::MAX_ALIGNMENT;

/// What `aligned` means without an argument.
const LARGEST_SCALAR_ALIGNMENT: u32 = 16;
const MOST_LANES: u64 = 1 << 20;

impl Parser<'_> {
    /// Applies what changes the type of whatever is declared.
    pub(crate) fn apply_type_attributes(&mut self, mut ty: Type, list: &[Attributed]) -> Type {
        for item in list {
            ty = match item.attribute {
                _ if ty == Type::ERROR => ty,
                Attribute::Mode => self.with_mode(ty, item),
                Attribute::VectorSize => self.rebuilt(ty, &mut |parser, base| parser.vector_type(base, item)),
                Attribute::MsAbi => self.with_microsoft_abi(ty),
                Attribute::MayAlias => self.unit.types.aliasing_anything(ty),
                _ => ty,
            };
        }
        ty
    }

    /// Applies what changes the type only in a typedef or a type name, where there is no object for it to describe.
    pub(crate) fn apply_variant_attributes(&mut self, ty: Type, list: &[Attributed]) -> Type {
        if let (TypeKind::Record(record), true) = (self.kind_of(ty), super::has(list, Attribute::TransparentUnion)) {
            self.make_transparent(record, list[0].loc);
        }
        self.requested_alignment(list).map_or(ty, |align| self.unit.types.aligned(ty, align))
    }

    pub(crate) fn make_transparent(&mut self, record: Record, loc: Loc) {
        let data = &self.unit.types.records[record];
        let fills_union =
            |field: &Field| self.types().size(field.ty) == Some(data.size) && !self.types().is_float(field.ty);
        if data.is_union && data.fields.first().is_some_and(fills_union) {
            self.unit.types.records[record].is_transparent = true;
        } else {
            warning!(self, [Attributes], loc, "union cannot be made transparent");
        }
    }

    /// The strictest of the `aligned` attributes.
    pub(crate) fn requested_alignment(&mut self, list: &[Attributed]) -> Option<u32> {
        let requests = list.iter().filter(|item| item.attribute == Attribute::Aligned);
        let alignments = requests.filter_map(|item| match self.arguments_of(item).first() {
            Some(&argument) => self.alignment_value(argument),
            None => Some(LARGEST_SCALAR_ALIGNMENT),
        });
        alignments.max()
    }

    /// `None` for zero, which asks for nothing, and after an error.
    pub(crate) fn alignment_value(&mut self, argument: Expr) -> Option<u32> {
        let (argument, loc) = (self.rvalue(argument), self.loc_of(argument));
        match self.folded_integer(argument) {
            _ if self.is_erroneous(argument) => {}
            None => error!(self, loc, "requested alignment is not an integer constant"),
            Some(0) => {}
            Some(align) if align < 0 || align.count_ones() != 1 => {
                error!(self, loc, "requested alignment '{align}' is not a positive power of 2")
            }
            Some(align) if align > MAX_ALIGNMENT.into() => {
                error!(self, loc, "requested alignment '{align}' exceeds maximum {MAX_ALIGNMENT}")
            }
            Some(align) => return Some(align as u32),
        }
        None
    }

    pub(crate) fn requests_big_endian(&mut self, list: &[Attributed]) -> Option<bool> {
        let item = list.iter().rfind(|item| item.attribute == Attribute::ScalarStorageOrder)?;
        let order = self.string_argument(item, 0)?;
        match self.unit.text(order) {
            b"big-endian" => return Some(true),
            b"little-endian" => return Some(false),
            _ => error!(
                self,
                item.loc, "attribute 'scalar_storage_order' argument must be one of 'big-endian' or 'little-endian'"
            ),
        }
        None
    }

    /// `ty` with a change to the type that its pointers, arrays and functions are derived from.
    fn rebuilt(&mut self, ty: Type, change: &mut dyn FnMut(&mut Self, Type) -> Type) -> Type {
        let derived = match self.kind_of(ty) {
            TypeKind::Pointer(target) => {
                let target = self.rebuilt(target, change);
                self.unit.types.pointer_to(target)
            }
            TypeKind::Array(element, length) => {
                let element = self.rebuilt(element, change);
                self.unit.types.array_of(element, length)
            }
            TypeKind::Function(prototype) => {
                let prototype = self.unit.types.prototypes[prototype].clone();
                let result = self.rebuilt(prototype.result, change);
                self.unit.types.function(PrototypeData { result, ..prototype })
            }
            _ => change(self, ty),
        };
        self.unit.types.qualified(derived, ty.qualifiers())
    }

    fn vector_type(&mut self, element: Type, item: &Attributed) -> Type {
        let is_fit =
            self.types().is_real(element) && !matches!(self.kind_of(element), TypeKind::Bool | TypeKind::BitInt { .. });
        let size = self.integer_argument(item, 0);
        let problem = match (size, self.types().size(element).filter(|_| is_fit).map(i128::from)) {
            (_, None) => "invalid vector type for attribute 'vector_size'",
            (None, _) => "'vector_size' attribute argument value is not an integer constant",
            (Some(..=0), _) => "vector size is not positive",
            (Some(size), Some(each)) if size % each != 0 => "vector size not an integral multiple of component size",
            (Some(size), Some(each)) if size / each > MOST_LANES.into() => "too many vector components",
            (Some(size), Some(each)) if (size / each).count_ones() != 1 => {
                "number of vector components not a power of two"
            }
            (Some(size), Some(each)) => return self.vector_of(element, (size / each) as u32),
        };
        error!(self, item.loc, "{problem}");
        Type::ERROR
    }

    pub(crate) fn vector_of(&mut self, element: Type, lanes: u32) -> Type {
        let element = self.types().canonical(element);
        self.unit.types.intern(TypeKind::Vector { element, lanes })
    }

    fn with_microsoft_abi(&mut self, ty: Type) -> Type {
        match self.kind_of(ty) {
            TypeKind::Function(prototype) => {
                let prototype = PrototypeData { is_ms_abi: true, ..self.unit.types.prototypes[prototype].clone() };
                self.unit.types.function(prototype)
            }
            TypeKind::Pointer(target) => {
                let target = self.with_microsoft_abi(target);
                let pointer = self.unit.types.pointer_to(target);
                self.unit.types.qualified(pointer, ty.qualifiers())
            }
            _ => ty,
        }
    }

    fn with_mode(&mut self, ty: Type, item: &Attributed) -> Type {
        let name = item.word.map(|word| self.attribute_text(word)).unwrap_or_default();
        let digits = name.strip_prefix('V').map_or(0, |rest| rest.bytes().take_while(u8::is_ascii_digit).count());
        let lanes =
            name.get(1..=digits).and_then(|count| count.parse::<u32>().ok()).filter(|lanes| lanes.is_power_of_two());
        let mode = match &name[if lanes.is_some() { digits + 1 } else { 0 }..] {
            "byte" => Some(Mode::QI),
            "word" | "pointer" | "unwind_word" | "libgcc_cmp_return" | "libgcc_shift_count" => Some(Mode::POINTER),
            scalar => Mode::named(scalar),
        };
        let Some(mode) = mode else {
            error!(self, item.loc, "unknown machine mode '{name}'");
            return ty;
        };
        let Some(scalar) = self.type_in_mode(ty, mode) else {
            error!(self, item.loc, "mode '{name}' applied to inappropriate type");
            return ty;
        };
        let changed = lanes.map_or(scalar, |lanes| self.vector_of(scalar, lanes));
        self.unit.types.qualified(changed, ty.qualifiers())
    }

    fn type_in_mode(&mut self, ty: Type, mode: Mode) -> Option<Type> {
        use FloatKind::*;
        let kind = match (self.kind_of(ty), mode.class()) {
            (TypeKind::Pointer(_), _) => return (mode == Mode::POINTER).then_some(ty),
            (_, Class::Int) if self.types().is_integer(ty) => {
                return Type::integer_of_size(mode.size().into(), self.types().is_signed(ty));
            }
            (TypeKind::Float(_), Class::Float) => TypeKind::Float(
                [Float16, Float, Double, LongDouble, Float128].into_iter().find(|kind| kind.mode() == mode)?,
            ),
            (TypeKind::Complex(part), Class::ComplexInt | Class::ComplexFloat) => {
                TypeKind::Complex(self.type_in_mode(part, mode.component())?)
            }
            _ => return None,
        };
        Some(self.unit.types.intern(kind))
    }
}
