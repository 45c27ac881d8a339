//! The entries for types, each made when something first refers to it.

use crate::entries::Describer;
use gimli::constants::*;
use gimli::write::{AttributeValue, UnitEntryId};
use rucc_tree::{ArrayLength, Decl, DeclKind, Enum, Field, Prototype, Qualifiers, Record, Type, TypeKind, TypeNames};

const QUALIFIER_TAGS: [(Qualifiers, DwTag); 4] = [
    (Qualifiers::ATOMIC, DW_TAG_atomic_type),
    (Qualifiers::VOLATILE, DW_TAG_volatile_type),
    (Qualifiers::CONST, DW_TAG_const_type),
    (Qualifiers::RESTRICT, DW_TAG_restrict_type),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeKey {
    Plain(Type),
    Typedef(Decl),
    Qualified(Option<UnitEntryId>, DwTag),
    BigEndian(Type),
}

impl Describer<'_> {
    pub fn set_type(&mut self, entry: UnitEntryId, ty: Type) {
        let target = self.type_entry(ty);
        self.refer(entry, target);
    }

    fn refer(&mut self, entry: UnitEntryId, ty: Option<UnitEntryId>) {
        if let Some(ty) = ty {
            self.dwarf.set(entry, DW_AT_type, AttributeValue::UnitRef(ty));
        }
    }

    /// `None` for `void`.
    pub fn type_entry(&mut self, ty: Type) -> Option<UnitEntryId> {
        let (unit, types) = (self.unit, &self.unit.types);
        let typedef = types.typedef(ty).filter(|&decl| ty.qualifiers().contains(unit.decls[decl].ty.qualifiers()));
        let (mut entry, implied) = match typedef {
            Some(decl) => (Some(self.typedef(decl)), unit.decls[decl].ty.qualifiers()),
            None if types.is_array(ty) => (self.plain_type(types.canonical(ty)), ty.qualifiers()),
            None => (self.plain_type(types.canonical(ty)), Qualifiers::empty()),
        };
        for (qualifier, tag) in QUALIFIER_TAGS {
            let is_known = tag != DW_TAG_atomic_type || self.options.dwarf_version >= 5;
            if is_known && (ty.qualifiers() - implied).contains(qualifier) {
                let inner = entry;
                entry = Some(self.once(TypeKey::Qualified(inner, tag), false, tag, |this, new| this.refer(new, inner)));
            }
        }
        entry
    }

    /// An entry that depends on the lengths of arrays serves only the call that is being described.
    fn once(
        &mut self,
        key: TypeKey,
        varies: bool,
        tag: DwTag,
        fill: impl FnOnce(&mut Self, UnitEntryId),
    ) -> UnitEntryId {
        let key = (key, varies.then_some(self.frame).flatten().map(|(function, inlining)| (function.number, inlining)));
        if let Some(&entry) = self.types.get(&key) {
            return entry;
        }
        let entry = self.dwarf.add(self.dwarf.root(), tag);
        self.types.insert(key, entry);
        fill(self, entry);
        entry
    }

    fn typedef(&mut self, decl: Decl) -> UnitEntryId {
        let data = &self.unit.decls[decl];
        self.once(
            TypeKey::Typedef(decl),
            self.unit.types.is_variably_modified(data.ty),
            DW_TAG_typedef,
            |this, entry| {
                this.set_declaration(entry, data.name, data.loc);
                this.set_type(entry, data.ty);
            },
        )
    }

    fn plain_type(&mut self, ty: Type) -> Option<UnitEntryId> {
        let types = &self.unit.types;
        let (kind, varies) = (types.kind(ty), types.is_variably_modified(ty));
        let tag = match kind {
            TypeKind::Void | TypeKind::Error => return None,
            TypeKind::Pointer(_) | TypeKind::Nullptr => DW_TAG_pointer_type,
            TypeKind::Array(..) | TypeKind::Vector { .. } => DW_TAG_array_type,
            TypeKind::Record(record) if types.records[record].is_union => DW_TAG_union_type,
            TypeKind::Record(_) => DW_TAG_structure_type,
            TypeKind::Enum(_) => DW_TAG_enumeration_type,
            TypeKind::Function(_) => DW_TAG_subroutine_type,
            _ => DW_TAG_base_type,
        };
        Some(self.once(TypeKey::Plain(ty), varies, tag, |this, entry| {
            if let Some(size) = types.size(ty).filter(|_| tag != DW_TAG_array_type && tag != DW_TAG_subroutine_type) {
                this.dwarf.set_number(entry, DW_AT_byte_size, size);
            }
            match kind {
                TypeKind::Nullptr => {}
                TypeKind::Pointer(target) => this.set_type(entry, target),
                TypeKind::Array(element, length) => this.array(entry, element, length),
                TypeKind::Vector { element, lanes } => {
                    this.dwarf.set_flag(entry, DW_AT_GNU_vector, true);
                    this.array(entry, element, ArrayLength::Fixed(lanes.into()));
                }
                // Records can refer to one another in chains of any length.
                TypeKind::Record(record) if !varies => this.unfinished_records.push((entry, record)),
                TypeKind::Record(record) => this.record(entry, record),
                TypeKind::Enum(id) => this.enumeration(entry, id),
                TypeKind::Function(prototype) => this.function_type(entry, prototype),
                _ => this.base_type(entry, ty),
            }
        }))
    }

    fn base_type(&mut self, entry: UnitEntryId, ty: Type) {
        let types = &self.unit.types;
        let encoding = match (types.kind(ty), types.is_signed(ty), types.size(ty)) {
            (TypeKind::Bool, ..) => DW_ATE_boolean,
            (TypeKind::Float(_), ..) => DW_ATE_float,
            (TypeKind::Complex(part), ..) if types.is_float(part) => DW_ATE_complex_float,
            // gcc's choice for complex integers.
            (TypeKind::Complex(_), ..) => DW_ATE_lo_user,
            (TypeKind::Char { .. } | TypeKind::Integer { .. }, true, Some(1)) => DW_ATE_signed_char,
            (TypeKind::Char { .. } | TypeKind::Integer { .. }, false, Some(1)) => DW_ATE_unsigned_char,
            (_, true, _) => DW_ATE_signed,
            (_, false, _) => DW_ATE_unsigned,
        };
        self.dwarf.set(entry, DW_AT_encoding, AttributeValue::Encoding(encoding));
        let name = TypeNames::new(self.unit, self.source.names).without_typedefs().spell(ty);
        self.dwarf.set_text(entry, DW_AT_name, name.as_bytes());
    }

    fn array(&mut self, entry: UnitEntryId, element: Type, length: ArrayLength) {
        self.set_type(entry, element);
        let range = self.dwarf.add(entry, DW_TAG_subrange_type);
        self.set_type(range, Type::SIZE);
        match length {
            ArrayLength::Fixed(length) => self.dwarf.set_number(range, DW_AT_count, length),
            ArrayLength::Variable(length) if let Some(count) = self.length(length) => {
                self.dwarf.set(range, DW_AT_count, count)
            }
            _ => {}
        }
    }

    pub fn finish_records(&mut self) {
        while let Some((entry, record)) = self.unfinished_records.pop() {
            self.record(entry, record);
        }
    }

    fn record(&mut self, entry: UnitEntryId, record: Record) {
        let types = &self.unit.types;
        let data = &types.records[record];
        self.set_declaration(entry, data.tag, data.loc);
        self.dwarf.set_flag(entry, DW_AT_declaration, !data.is_complete);
        // What follows a member of variable length has no fixed offset.
        let varying = data.fields.iter().position(|field| types.has_variable_size(field.ty) && !data.is_union);
        let fields = &data.fields[..varying.map_or(data.fields.len(), |index| index + 1)];
        for field in fields.iter().filter(|field| field.name.is_some() || field.bits.is_none()) {
            self.member(entry, field, data.is_byte_swapped);
        }
    }

    fn member(&mut self, record: UnitEntryId, field: &Field, is_byte_swapped: bool) {
        let (entry, types) = (self.dwarf.add(record, DW_TAG_member), &self.unit.types);
        self.set_declaration(entry, field.name, field.loc);
        if is_byte_swapped && types.is_real(field.ty) && field.bits.is_none() {
            let ty = types.underlying(field.ty);
            let swapped = self.once(TypeKey::BigEndian(ty), false, DW_TAG_base_type, |this, swapped| {
                this.dwarf.set_number(swapped, DW_AT_byte_size, types.size(ty).unwrap_or(0));
                this.dwarf.set(swapped, DW_AT_endianity, AttributeValue::Endianity(DW_END_big));
                this.base_type(swapped, ty);
            });
            self.refer(entry, Some(swapped));
        } else {
            self.set_type(entry, field.ty);
        }
        let Some(bits) = field.bits else {
            return self.dwarf.set_number(entry, DW_AT_data_member_location, field.offset);
        };
        self.dwarf.set_number(entry, DW_AT_bit_size, bits.width);
        self.dwarf.set_number(entry, DW_AT_data_bit_offset, field.offset.wrapping_mul(8) + u64::from(bits.shift));
    }

    fn enumeration(&mut self, entry: UnitEntryId, id: Enum) {
        let data = &self.unit.types.enums[id];
        self.set_declaration(entry, data.tag, data.loc);
        let Some(underlying) = data.underlying else { return self.dwarf.set_flag(entry, DW_AT_declaration, true) };
        self.set_type(entry, underlying);
        for constant in data.enumerators.iter().map(|&decl| &self.unit.decls[decl]) {
            let (Some(name), DeclKind::Enumerator(value)) = (constant.name, &constant.kind) else { continue };
            let enumerator = self.dwarf.add(entry, DW_TAG_enumerator);
            self.dwarf.set_text(enumerator, DW_AT_name, self.source.names.bytes(name));
            let value = u64::try_from(*value).map_or(AttributeValue::Sdata(*value as i64), AttributeValue::Udata);
            self.dwarf.set(enumerator, DW_AT_const_value, value);
        }
    }

    fn function_type(&mut self, entry: UnitEntryId, prototype: Prototype) {
        let data = &self.unit.types.prototypes[prototype];
        self.dwarf.set_flag(entry, DW_AT_prototyped, data.params.is_some());
        self.set_type(entry, data.result);
        for &ty in data.params.iter().flatten() {
            let param = self.dwarf.add(entry, DW_TAG_formal_parameter);
            self.set_type(param, ty);
        }
        if data.is_variadic || data.params.is_none() {
            self.dwarf.add(entry, DW_TAG_unspecified_parameters);
        }
    }
}
