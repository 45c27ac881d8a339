//! `__builtin_clear_padding`.

use crate::function::Expander;
use crate::objects::Object;
use rucc_modes::Mode;
use rucc_rtl::Code;
use rucc_tree::{Expr, RecordData, Type, TypeKind, Types};

/// The bytes of a `long double` that hold its value.
const EXTENDED_SIZE: usize = 10;
/// A larger object is cleared a part at a time, unless it is a union.
const LARGEST_MASK: u64 = 256;
const LARGEST_UNION: u64 = 1 << 24;

fn has_padding(types: &Types, ty: Type) -> bool {
    match types.kind(ty) {
        TypeKind::Array(element, _) | TypeKind::Complex(element) | TypeKind::Vector { element, .. } => {
            has_padding(types, element)
        }
        kind => matches!(kind, TypeKind::Record(_)) || types.mode(ty) == Mode::XF,
    }
}

/// Sets the bits of `mask` that hold any of the value of a `ty` at its start.
fn mark_value(types: &Types, ty: Type, mask: &mut [u8]) {
    let size = types.size(ty).unwrap_or(0) as usize;
    match types.kind(ty) {
        _ if size == 0 || !has_padding(types, ty) => mask[..size].fill(0xff),
        TypeKind::Record(record) => {
            let record = &types.records[record];
            (0..record.fields.len()).for_each(|index| mark_member(types, record, index, 0, mask));
        }
        TypeKind::Array(element, _) | TypeKind::Complex(element) | TypeKind::Vector { element, .. } => {
            let stride = types.size(element).unwrap_or(1) as usize;
            mask[..size].chunks_mut(stride).for_each(|part| mark_value(types, element, part));
        }
        _ => mask[..EXTENDED_SIZE].fill(0xff),
    }
}

/// Likewise for a member, where `mask` begins `start` bytes into the record.
fn mark_member(types: &Types, record: &RecordData, index: usize, start: u64, mask: &mut [u8]) {
    let field = &record.fields[index];
    let mask = &mut mask[(field.offset - start) as usize..];
    let Some(bits) = field.bits else { return mark_value(types, field.ty, mask) };
    for bit in (usize::from(bits.shift)..).take(if field.name.is_some() { bits.width as usize } else { 0 }) {
        mask[bit / 8] |= if record.is_byte_swapped { 0x80 >> (bit % 8) } else { 1 << (bit % 8) };
    }
}

impl Expander<'_, '_> {
    pub fn clear_padding(&mut self, pointer: Expr) {
        let object = Object::untyped(self.scalar(pointer), 1);
        self.clear_padding_of(object, self.inner_type(self.type_of(pointer)));
    }

    pub fn clear_padding_of(&mut self, object: Object, ty: Type) {
        let types = self.types;
        match (types.kind(ty), types.size(ty)) {
            _ if !has_padding(types, ty) => {}
            (TypeKind::Array(..), None | Some(LARGEST_MASK..)) => self.clear_elements(object, ty),
            (TypeKind::Record(record), Some(LARGEST_MASK..)) if !types.records[record].is_union => {
                self.clear_members(object, &types.records[record]);
            }
            (_, Some(size @ ..LARGEST_UNION)) => {
                let mut mask = vec![0; size as usize];
                mark_value(types, ty, &mut mask);
                self.keep_masked(object, &mask);
            }
            _ => self.error("'__builtin_clear_padding' of a record of variable size or a huge union is not supported"),
        }
    }

    fn clear_elements(&mut self, array: Object, ty: Type) {
        let element = self.inner_type(ty);
        let (size, stride) = (self.size_of(ty), self.size_of(element));
        let has_any = self.rtl.compare_int(Code::Ne, size, 0);
        self.when(has_any, None, |this| {
            let count = this.rtl.binary(Code::Udiv, size, stride);
            this.count_up(count, |this, index| {
                let offset = this.scale(index, stride);
                let object = this.displace(array, offset);
                this.clear_padding_of(object, element);
            });
        });
    }

    /// Large members are cleared by themselves, and each stretch between them by a mask.
    fn clear_members(&mut self, object: Object, record: &RecordData) {
        let (mut start, mut first) = (0, 0);
        for index in 0..=record.fields.len() {
            let field = record.fields.get(index);
            if field.is_some_and(|field| field.bits.is_some() || self.fixed_size(field.ty) < LARGEST_MASK) {
                continue;
            }
            let mut mask = vec![0; (field.map_or(record.size, |field| field.offset) - start) as usize];
            (first..index).for_each(|small| mark_member(self.types, record, small, start, &mut mask));
            self.keep_masked(object.part(start), &mask);
            if let Some(field) = field {
                self.clear_padding_of(object.part(field.offset), field.ty);
                (start, first) = (field.offset + self.fixed_size(field.ty), index + 1);
            }
        }
    }

    fn keep_masked(&mut self, mut object: Object, mask: &[u8]) {
        for run in mask.chunk_by(|a, b| a == b && matches!(a, 0 | 0xff)) {
            match run[0] {
                0xff => {}
                0 => {
                    let size = self.long(run.len() as i64);
                    self.clear(object, size);
                }
                kept => {
                    let old = self.load(object, Mode::QI);
                    let new = self.rtl.binary_int(Code::And, old, (kept as i8).into());
                    self.store(object, new);
                }
            }
            object = object.part(run.len() as u64);
        }
    }
}
