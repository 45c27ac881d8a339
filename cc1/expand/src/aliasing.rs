//! Gives accesses their alias sets, by C's rules (6.5) as gcc applies them.

use crate::function::Expander;
use rucc_options::Flag;
use rucc_rtl::{AliasSet, AliasStep};
use rucc_tree::{ArrayLength, IntegerRank, Record, Type, TypeKind, Types};

/// The classes of types that are neither integers nor floats.
const BOOL: u32 = 32;
const BIT_PRECISE: u32 = 33;
const FUNCTION: u32 = 34;
const BIT_FIELDS: u32 = 35;
const FIRST_RECORD: u32 = 36;

const CHARACTER: u32 = IntegerRank::Char as u32;
const FIRST_FLOAT: u32 = 16;

/// Types that differ only in sign or qualifiers give one step; so do a sequence and its element.
fn step_for(types: &Types, ty: Type) -> Option<AliasStep> {
    Some(AliasStep::Scalar(match types.kind(ty) {
        TypeKind::Error | TypeKind::Void => return None,
        TypeKind::Nullptr => return Some(AliasStep::AnyPointer),
        TypeKind::Pointer(target) => {
            return Some(match step_for(types, target) {
                Some(AliasStep::Scalar(target)) => AliasStep::Pointer { levels: 1, target },
                Some(AliasStep::Pointer { levels, target }) => AliasStep::Pointer { levels: levels + 1, target },
                _ => AliasStep::AnyPointer,
            });
        }
        TypeKind::Enum(id) => return step_for(types, types.enums[id].underlying?),
        TypeKind::Complex(element) | TypeKind::Array(element, _) | TypeKind::Vector { element, .. } => {
            return step_for(types, element);
        }
        TypeKind::Bool => BOOL,
        TypeKind::Char { .. } => CHARACTER,
        TypeKind::Integer { rank, .. } => rank as u32,
        TypeKind::BitInt { .. } => BIT_PRECISE,
        TypeKind::Float(kind) => FIRST_FLOAT + kind as u32,
        TypeKind::Function(_) => FUNCTION,
        TypeKind::Record(record) => FIRST_RECORD + record.as_u32(),
    }))
}

impl Expander<'_, '_> {
    /// The path of an object of type `ty` that a pointer leads to.
    pub fn pointee_path(&self, ty: Type) -> AliasSet {
        if self.has(Flag::StrictAliasing) && !self.types.may_alias(ty) { AliasSet::POINTEE } else { AliasSet::ANY }
    }

    pub fn variable_path(&mut self, ty: Type) -> AliasSet {
        let path = self.pointee_path(ty);
        self.cx.globals.alias_sets.extend(path, AliasStep::Variable)
    }

    pub fn member_path(&mut self, path: AliasSet, record: Record, index: u32) -> AliasSet {
        let data = &self.types.records[record];
        let field = &data.fields[index as usize];
        if path == AliasSet::ANY || data.is_union || self.types.may_alias(field.ty) {
            return AliasSet::ANY;
        }
        let sets = &mut self.cx.globals.alias_sets;
        match self.types.kind(field.ty) {
            // Neighbouring bit-fields are loaded and stored together.
            _ if field.bits.is_some() => {
                let fields = sets.extend(path, AliasStep::Member { record: record.as_u32(), field: u32::MAX });
                sets.extend(fields, AliasStep::Scalar(BIT_FIELDS))
            }
            // Programs use these to reach whatever follows.
            TypeKind::Array(_, ArrayLength::Unknown | ArrayLength::Fixed(0 | 1)) => AliasSet::POINTEE,
            _ => sets.extend(path, AliasStep::Member { record: record.as_u32(), field: index }),
        }
    }

    /// The set of an access in type `ty` to the object at `path`.
    pub fn alias_set(&mut self, path: AliasSet, ty: Type) -> AliasSet {
        if path == AliasSet::ANY || self.types.may_alias(ty) {
            return AliasSet::ANY;
        }
        match step_for(self.types, ty) {
            None | Some(AliasStep::Scalar(CHARACTER | FIRST_RECORD..)) => AliasSet::ANY,
            Some(step) => self.cx.globals.alias_sets.extend(path, step),
        }
    }
}
