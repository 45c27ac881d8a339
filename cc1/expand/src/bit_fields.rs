//! Bit-fields, as loads, shifts and masks that stay within the field's memory location (C11 3.14).

use crate::function::Expander;
use crate::objects::{Object, Operand, Shape};
use rucc_modes::Mode;
use rucc_rtl::{Code, Value};
use rucc_tree::{BitField, Field, RecordData, Type, Types};

/// No access reaches past this many bit-fields.
const NEIGHBOURS: usize = 128;

/// A bit-field within an object.
#[derive(Clone, Copy)]
pub(crate) struct Bits {
    /// In bits from the start of the object.
    position: u64,
    width: u32,
    /// The bytes of the object that an access may touch.
    start: u64,
    end: u64,
    /// The size of access to prefer, so that neighbours share their loads and stores.
    unit: u64,
    is_signed: bool,
}

/// The bits of a field that one load or store reaches.
struct Chunk {
    offset: u64,
    mode: Mode,
    /// Where they lie in the loaded integer, and in the field's value.
    shift: u32,
    value_shift: u32,
    width: u32,
}

impl Bits {
    /// A field at byte `offset`, whose accesses may touch anything before `end`.
    pub fn new(types: &Types, ty: Type, offset: u64, field: BitField, end: u64) -> Self {
        let unit = types.size(ty).unwrap_or(1).min(8);
        Self {
            position: offset * 8 + u64::from(field.shift),
            width: field.width,
            start: 0,
            end,
            unit,
            is_signed: types.is_signed(ty),
        }
    }

    /// A member's accesses may touch its run of bit-fields, and the padding after that.
    pub fn of_member(types: &Types, record: &RecordData, index: usize, bits: BitField) -> Self {
        let field = &record.fields[index];
        let whole = Self::new(types, field.ty, field.offset, bits, record.size);
        if record.is_union {
            return whole;
        }
        let is_in_run = |field: &&Field| field.bits.is_some_and(|bits| bits.width != 0);
        let first = record.fields[..index].iter().rev().take(NEIGHBOURS).take_while(is_in_run).last().unwrap_or(field);
        let run_length = record.fields[index..].iter().take(NEIGHBOURS).take_while(is_in_run).count();
        let mut later = record.fields[index + run_length..].iter();
        let next = later.find(|field| field.bits.is_none_or(|bits| bits.width != 0));
        Self { start: first.offset, end: next.map_or(record.size, |next| next.offset), ..whole }
    }

    /// The bytes that hold any of the field.
    pub fn span(field: BitField) -> u64 {
        u64::from((u32::from(field.shift) + field.width).div_ceil(8))
    }

    /// The offset and size of the access for the bits from `position` on: one that reaches them all, if there is one.
    fn access_at(self, position: u64) -> (u64, u64) {
        let (first, last) = (position / 8, (self.position + u64::from(self.width)).div_ceil(8));
        let fits = |&(offset, size): &(u64, u64)| offset >= self.start && (last..=self.end).contains(&(offset + size));
        let aligned =
            [8, 4, 2, 1].into_iter().filter(|&size| size <= self.unit).map(|size| (first / size * size, size));
        let unaligned = [1, 2, 4, 8].map(|size| (first.min(self.end.saturating_sub(size)), size));
        aligned.chain(unaligned).find(fits).unwrap_or((first, 1 << (last - first).min(8).ilog2()))
    }

    fn chunks(self, is_big_endian: bool) -> impl Iterator<Item = Chunk> {
        let mut done = 0;
        std::iter::from_fn(move || {
            let position = Some(self.position + u64::from(done)).filter(|_| done < self.width)?;
            let (offset, size) = self.access_at(position);
            let (mode, skipped) = (Mode::int_of_size(size)?, (position - offset * 8) as u32);
            let width = (self.width - done).min(mode.bits() - skipped);
            let (shift, value_shift) = match is_big_endian {
                true => (mode.bits() - skipped - width, self.width - done - width),
                false => (skipped, done),
            };
            done += width;
            Some(Chunk { offset, mode, shift, value_shift, width })
        })
    }

    /// The part of a wide field that a limb holds, if any.
    fn limb(self, index: u64) -> Option<Self> {
        let width = u64::from(self.width).checked_sub(index * 64).filter(|&rest| rest > 0)?.min(64) as u32;
        Some(Self { position: self.position + index * 64, width, ..self })
    }
}

fn low_mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

impl Expander<'_, '_> {
    pub fn shift_by(&mut self, code: Code, value: Value, count: u32) -> Value {
        if count == 0 { value } else { self.rtl.binary_int(code, value, count.into()) }
    }

    /// The `width` bits of an integer from bit `shift` up, extended to fill its mode.
    pub fn extract(&mut self, value: Value, shift: u32, width: u32, is_signed: bool) -> Value {
        let mode = self.rtl.mode(value);
        let above = mode.bits() - shift - width;
        if let Some(bits) = self.rtl.constant_bits(value) {
            let raised = bits << (128 - shift - width);
            return self.rtl.constant(
                mode,
                if is_signed { (raised as i128 >> (128 - width)) as u128 } else { raised >> (128 - width) },
            );
        }
        if is_signed {
            let raised = self.shift_by(Code::Ashift, value, above);
            return self.shift_by(Code::Ashiftrt, raised, above + shift);
        }
        let lowered = self.shift_by(Code::Lshiftrt, value, shift);
        if above == 0 {
            return lowered;
        }
        let mask = self.rtl.constant(mode, low_mask(width));
        self.rtl.binary(Code::And, lowered, mask)
    }

    pub fn read_bit_field(&mut self, object: Object, bits: Bits, ty: Type) -> Operand {
        if let Shape::Scalar(mode) = self.shape(ty) {
            return Operand::Scalar(self.load_bits(object, bits, mode));
        }
        let (result, mut limb) = (self.temporary(ty), self.long(0));
        for index in 0..self.limb_count(ty) {
            limb = match bits.limb(index) {
                Some(part) => self.load_bits(object, part, Mode::DI),
                None => self.extension_of(limb, bits.is_signed),
            };
            self.store(result.part(index * 8), limb);
        }
        Operand::Memory(result)
    }

    /// Gives the value that the field then has.
    pub fn write_bit_field(&mut self, object: Object, bits: Bits, ty: Type, value: Operand) -> Operand {
        let Operand::Memory(limbs) = value else {
            let value = value.scalar();
            self.store_bits(object, bits, value);
            let width = bits.width.min(self.rtl.mode(value).bits());
            return Operand::Scalar(self.extract(value, 0, width, bits.is_signed));
        };
        for (index, part) in (0..).map_while(|index| Some((index, bits.limb(index)?))) {
            let limb = self.load(limbs.part(index * 8), Mode::DI);
            self.store_bits(object, part, limb);
        }
        self.read_bit_field(object, bits, ty)
    }

    fn load_bits(&mut self, object: Object, bits: Bits, mode: Mode) -> Value {
        let mut result = None;
        for chunk in bits.chunks(object.is_byte_swapped) {
            let is_signed = bits.is_signed && chunk.value_shift + chunk.width == bits.width;
            let unit = self.load_in_set(object.part(chunk.offset), chunk.mode, object.path);
            let part = self.extract(unit, chunk.shift, chunk.width, is_signed);
            let part = self.rtl.resize(part, mode, is_signed);
            let part = self.shift_by(Code::Ashift, part, chunk.value_shift);
            result = Some(result.map_or(part, |others| self.rtl.binary(Code::Ior, others, part)));
        }
        result.expect("a bit-field that has a name has a width")
    }

    fn store_bits(&mut self, object: Object, bits: Bits, value: Value) {
        for chunk in bits.chunks(object.is_byte_swapped) {
            let unit = object.part(chunk.offset);
            let part = self.shift_by(Code::Lshiftrt, value, chunk.value_shift);
            let mut part = self.rtl.resize(part, chunk.mode, false);
            if chunk.width < chunk.mode.bits() {
                let old = self.load_in_set(unit, chunk.mode, object.path);
                let others = self.rtl.constant(chunk.mode, !(low_mask(chunk.width) << chunk.shift));
                let kept = self.rtl.binary(Code::And, old, others);
                let field = self.extract(part, 0, chunk.width, false);
                let placed = self.shift_by(Code::Ashift, field, chunk.shift);
                part = self.rtl.binary(Code::Ior, kept, placed);
            }
            self.store_in_set(unit, part, object.path);
        }
    }
}
