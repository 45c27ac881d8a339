//! Places the members of a record, as the psABI and gcc do, or as Microsoft's compiler does.

use crate::{BitField, Field, RecordData, Types};
use rucc_tokens::{Loc, Name};

/// The greatest alignment that an ELF object can ask for.
pub const MAX_ALIGNMENT: u32 = 1 << 28;

/// A member as it was declared.
#[derive(Clone, Copy)]
pub struct Member {
    pub name: Option<Name>,
    pub ty: crate::Type,
    pub width: Option<u32>,
    /// From `_Alignas` or the `aligned` attribute.
    pub align: Option<u32>,
    pub is_packed: bool,
    pub loc: Loc,
}

#[derive(Clone, Copy, Default)]
pub struct Rules {
    pub is_union: bool,
    pub is_packed: bool,
    pub is_microsoft: bool,
    /// From `#pragma pack`.
    pub max_align: Option<u32>,
    /// From the record's `aligned` attribute.
    pub min_align: Option<u32>,
}

struct Cursor<'a> {
    types: &'a Types,
    rules: Rules,
    /// The first free bit.
    next: u128,
    align: u32,
    /// Under Microsoft's rules, the size in bits and the end of the unit that bit-fields are filling.
    open_unit: Option<(u128, u128)>,
}

/// The fields, size and alignment of a record. A member without a constant size takes no room.
pub fn lay_out(types: &Types, members: &[Member], rules: Rules) -> RecordData {
    let mut cursor = Cursor { types, rules, next: 0, align: rules.min_align.unwrap_or(1), open_unit: None };
    let mut end = 0;
    let mut fields = Vec::with_capacity(members.len());
    for member in members {
        if rules.is_union {
            (cursor.next, cursor.open_unit) = (0, None);
        }
        fields.push(cursor.place(member));
        end = end.max(cursor.open_unit.map_or(cursor.next, |(_, unit_end)| unit_end));
    }
    let size = end.div_ceil(8).next_multiple_of(cursor.align.into()).try_into().unwrap_or(u64::MAX);
    RecordData {
        fields,
        size,
        align: cursor.align,
        is_union: rules.is_union,
        is_complete: true,
        ..RecordData::default()
    }
}

impl Cursor<'_> {
    fn place(&mut self, member: &Member) -> Field {
        let size = u128::from(self.types.size(member.ty).unwrap_or(0)) * 8;
        let align = self.alignment_of(member);
        match member.width {
            None => {
                self.close_unit();
                self.skip_to(align);
                self.align = self.align.max(align);
            }
            Some(width) if self.rules.is_microsoft => self.start_microsoft_bit_field(width.into(), size, align),
            Some(width) => self.start_bit_field(member, width.into(), size, align),
        }
        let offset = (self.next / 8) as u64;
        let bits = member.width.map(|width| BitField { shift: (self.next % 8) as u8, width });
        self.next += member.width.map_or(size, u128::from);
        let align = if bits.is_some() { 1 << (offset | u64::from(align)).trailing_zeros() } else { align };
        Field { name: member.name, ty: member.ty, offset, bits, align, loc: member.loc }
    }

    fn is_packed(&self, member: &Member) -> bool {
        member.is_packed || self.rules.is_packed
    }

    fn capped(&self, align: u32) -> u32 {
        align.min(self.rules.max_align.unwrap_or(MAX_ALIGNMENT))
    }

    fn alignment_of(&self, member: &Member) -> u32 {
        let natural = if self.is_packed(member) { 1 } else { self.types.align(member.ty) };
        self.capped(natural.max(member.align.unwrap_or(1)))
    }

    fn skip_to(&mut self, align: u32) {
        self.next = self.next.next_multiple_of(u128::from(align) * 8);
    }

    fn start_bit_field(&mut self, member: &Member, width: u128, size: u128, align: u32) {
        let natural = self.types.align(member.ty);
        if width == 0 {
            return self.skip_to(natural.max(member.align.unwrap_or(1)));
        }
        if let Some(explicit) = member.align {
            self.skip_to(self.capped(explicit));
        }
        let unit = u128::from(natural) * 8;
        let straddles = (self.next % unit + width).div_ceil(unit) > size / unit;
        if straddles && !self.is_packed(member) && self.rules.max_align.is_none() {
            self.skip_to(natural);
        }
        if member.name.is_some() {
            // `#pragma pack` overrides `packed` here, as in gcc.
            let of_type = if self.rules.max_align.is_some() { self.capped(natural) } else { 1 };
            self.align = self.align.max(align).max(of_type);
        }
    }

    fn start_microsoft_bit_field(&mut self, width: u128, size: u128, align: u32) {
        let fits = self.open_unit.is_some_and(|(unit, end)| unit == size && self.next + width <= end);
        if width == 0 && self.open_unit.is_none() || width != 0 && fits {
            return;
        }
        self.close_unit();
        self.skip_to(align);
        self.align = self.align.max(align);
        self.open_unit = (width != 0).then_some((size, self.next + size));
    }

    fn close_unit(&mut self) {
        if let Some((_, end)) = self.open_unit.take() {
            self.next = end;
        }
    }
}
