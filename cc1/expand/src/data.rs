//! The contents of objects with constant initializers.

use crate::nested::is_nested;
use crate::symbols::Context;
use rucc_rtl::{Datum, DatumValue};
use rucc_tree::constant::{AddressBase, Constant, evaluate_initializer};
use rucc_tree::{BitField, DeclKind, Expr, ExprKind, Initializer, PieceValue, TypeKind};
use std::collections::BTreeMap;

/// Runs of bytes that lie at most this far apart are joined.
const LARGEST_GAP: u64 = 16;

/// A sparse picture of an object, in which later writes replace earlier ones and the rest is zero.
#[derive(Default)]
struct Image(BTreeMap<u64, DatumValue>);

fn size_of_datum(value: &DatumValue) -> u64 {
    match value {
        DatumValue::Bytes(bytes) => bytes.len() as u64,
        DatumValue::Address(..) => 8,
        DatumValue::Difference { size, .. } => u64::from(*size),
    }
}

fn is_zero(value: &DatumValue) -> bool {
    matches!(value, DatumValue::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0))
}

impl Image {
    /// The bytes from `start` to `end`, if one run already holds them all.
    fn within_run(&mut self, start: u64, end: u64) -> Option<&mut [u8]> {
        match self.0.range_mut(..=start).next_back()? {
            (base, DatumValue::Bytes(run)) => run.get_mut((start - base) as usize..(end - base) as usize),
            _ => None,
        }
    }

    /// Makes `offset` a boundary between runs. What is left of a cut address is zero.
    fn split_at(&mut self, offset: u64) {
        let Some((&base, value)) = self.0.range_mut(..offset).next_back() else { return };
        if base + size_of_datum(value) <= offset {
            return;
        }
        if let DatumValue::Bytes(run) = value {
            let rest = run.split_off((offset - base) as usize);
            self.0.insert(offset, DatumValue::Bytes(rest));
        } else {
            self.0.remove(&base);
        }
    }

    fn remove(&mut self, start: u64, end: u64) {
        if self.0.last_key_value().is_some_and(|(base, last)| base + size_of_datum(last) > start) {
            self.split_at(start);
            self.split_at(end);
            self.0.extract_if(start..end, |_, _| true).for_each(drop);
        }
    }

    fn clear(&mut self, start: u64, size: u64) {
        match self.within_run(start, start + size) {
            Some(bytes) => bytes.fill(0),
            None => self.remove(start, start + size),
        }
    }

    fn write_bytes(&mut self, start: u64, bytes: &[u8]) {
        let end = start + bytes.len() as u64;
        if bytes.is_empty() {
            return;
        }
        if let Some(old) = self.within_run(start, end) {
            return old.copy_from_slice(bytes);
        }
        self.remove(start, end);
        match self.0.range_mut(..start).next_back() {
            Some((base, DatumValue::Bytes(run))) if start <= base + run.len() as u64 + LARGEST_GAP => {
                run.resize((start - base) as usize, 0);
                run.extend_from_slice(bytes);
            }
            _ => drop(self.0.insert(start, DatumValue::Bytes(bytes.to_vec()))),
        }
    }

    fn write(&mut self, start: u64, value: &DatumValue) {
        if let DatumValue::Bytes(bytes) = value {
            return self.write_bytes(start, bytes);
        }
        self.remove(start, start + size_of_datum(value));
        self.0.insert(start, value.clone());
    }

    /// Writes the low bits of `value`, which is little-endian.
    fn write_bits(&mut self, start: u64, field: BitField, value: &[u8], is_big_endian: bool) {
        let (shift, width) = (usize::from(field.shift), field.width as usize);
        let mut bytes: Vec<u8> = (start..start + (shift + width).div_ceil(8) as u64)
            .map(|offset| self.within_run(offset, offset + 1).map_or(0, |old| old[0]))
            .collect();
        for bit in 0..width {
            let position = if is_big_endian { (shift + width - 1 - bit) ^ 7 } else { shift + bit };
            let is_set = value[bit / 8] >> (bit % 8) & 1;
            bytes[position / 8] = bytes[position / 8] & !(1 << (position % 8)) | is_set << (position % 8);
        }
        self.write_bytes(start, &bytes);
    }

    fn repeat(&mut self, start: u64, size: u64, count: u64) {
        self.split_at(start);
        self.split_at(start + size);
        let element = self.0.range(start..start + size).filter(|(_, value)| !is_zero(value));
        let element: Vec<_> = element.map(|(&offset, value)| (offset, value.clone())).collect();
        self.remove(start + size, start + size + size * count);
        for index in (1..=count).take_while(|_| !element.is_empty()) {
            for (offset, value) in &element {
                self.write(offset + index * size, value);
            }
        }
    }
}

impl Context<'_> {
    /// `None` unless every piece is constant.
    pub fn constant_contents(&mut self, initializer: Initializer) -> Option<Vec<Datum>> {
        let mut image = Image::default();
        self.paint(&mut image, 0, initializer)?;
        let data = image.0.into_iter().filter(|(_, value)| !is_zero(value));
        Some(data.map(|(offset, value)| Datum { offset, value }).collect())
    }

    fn paint(&mut self, image: &mut Image, base: u64, initializer: Initializer) -> Option<()> {
        let unit = self.unit;
        for piece in &unit.initializers[initializer].pieces {
            let offset = base + piece.offset;
            match piece.value {
                PieceValue::Expr(expr) => self.paint_value(image, offset, expr, piece.is_byte_swapped)?,
                PieceValue::BitField(expr, field) => match evaluate_initializer(unit, expr)? {
                    Constant::Integer(value) => {
                        image.write_bits(offset, field, &value.to_le_bytes(), piece.is_byte_swapped)
                    }
                    Constant::Bytes(bytes) => image.write_bits(offset, field, &bytes, piece.is_byte_swapped),
                    _ => return None,
                },
                PieceValue::Bytes(string, size) => image.write_bytes(offset, &unit.strings[string][..size as usize]),
                PieceValue::Zero(size) => image.clear(offset, size),
                PieceValue::Repeat { size, count } => image.repeat(offset, size, count),
            }
        }
        Some(())
    }

    fn paint_value(&mut self, image: &mut Image, offset: u64, expr: Expr, is_byte_swapped: bool) -> Option<()> {
        let (unit, ty) = (self.unit, self.unit.exprs[expr].ty);
        let size = unit.types.size(ty)?;
        let mut write_scalars = |bytes: &mut [u8]| {
            match unit.types.kind(ty) {
                _ if !is_byte_swapped => {}
                TypeKind::Complex(_) => bytes.chunks_mut(size as usize / 2).for_each(<[u8]>::reverse),
                TypeKind::Pointer(_) | TypeKind::Vector { .. } | TypeKind::Record(_) => {}
                _ => bytes.reverse(),
            }
            image.write_bytes(offset, bytes);
        };
        match evaluate_initializer(unit, expr) {
            Some(Constant::Integer(value)) => write_scalars(value.to_le_bytes().get_mut(..size as usize)?),
            Some(Constant::Float(bits)) => write_scalars(&mut bits.to_le_bytes()[..size as usize]),
            Some(Constant::Bytes(mut bytes)) => write_scalars(&mut bytes),
            Some(Constant::Address(base, addend)) if size == 8 => {
                let symbol = match base {
                    AddressBase::Decl(decl) if is_nested(&unit.decls[decl]) => return None,
                    AddressBase::Decl(decl) => self.symbol(decl),
                    AddressBase::String(string) => self.string(string),
                    AddressBase::Label(label) => self.label(label),
                };
                image.write(offset, &DatumValue::Address(symbol, addend));
            }
            Some(Constant::LabelDifference(left, right, addend)) if size <= 8 => {
                let (left, right) = (self.label(left), self.label(right));
                image.write(offset, &DatumValue::Difference { left, right, addend, size: size as u8 });
            }
            _ => {
                let ExprKind::CompoundLiteral(decl) = unit.exprs[expr].kind else { return None };
                let (DeclKind::Static(initializer) | DeclKind::Local(initializer)) = unit.decls[decl].kind else {
                    return None;
                };
                image.clear(offset, size);
                self.paint(image, offset, initializer?)?;
            }
        }
        Some(())
    }
}
