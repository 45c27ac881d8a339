//! Constant addresses, and reads of objects that never change.

use super::arithmetic::displaced;
use super::*;

impl Evaluator<'_> {
    /// The address of a place, if it is the same for the whole run.
    pub(super) fn address(&mut self, place: ExprData) -> Option<Constant> {
        let address = self.locate(place)?;
        if let Constant::Address(AddressBase::Decl(decl), _) = address {
            let decl = &self.unit.decls[decl];
            let is_fixed = match decl.kind {
                DeclKind::Static(_) => !decl.flags.contains(DeclFlags::THREAD_LOCAL),
                DeclKind::Function(_) => decl.linkage != Linkage::None,
                _ => false,
            };
            return is_fixed.then_some(address);
        }
        Some(address)
    }

    /// Whether two addresses lie within objects that cannot be one.
    pub(super) fn are_apart(&self, left: &Constant, right: &Constant) -> bool {
        let object = |address: &Constant| match *address {
            Constant::Address(base @ AddressBase::Decl(decl), offset) => {
                let DeclData { ty, flags, ref attributes, .. } = self.unit.decls[decl];
                let is_renamed = attributes.as_ref().is_some_and(|facts| facts.alias.or(facts.asm_name).is_some());
                let is_within = (offset as u64) < self.types.size(ty).unwrap_or(1);
                (is_within && !is_renamed && !flags.contains(DeclFlags::WEAK)).then_some(base)
            }
            _ => None,
        };
        self.reading == Reading::Initializer
            && object(left).zip(object(right)).is_some_and(|(left, right)| left != right)
    }

    /// Like `address`, but automatic variables are bases too.
    fn locate(&mut self, place: ExprData) -> Option<Constant> {
        let (whole, offset) = match place.kind {
            ExprKind::Name(decl) | ExprKind::CompoundLiteral(decl) => {
                return Some(Constant::Address(AddressBase::Decl(decl), 0));
            }
            ExprKind::String(string) => return Some(Constant::Address(AddressBase::String(string), 0)),
            ExprKind::Deref(pointer) => return self.value(pointer),
            ExprKind::Member(whole, index) => {
                let record = self.types.record(self.unit.exprs[whole].ty)?;
                let offset = match &record.variable_layout {
                    Some(layout) => self.integer(layout.offsets[index as usize])? as u64,
                    None => record.fields[index as usize].offset,
                };
                (whole, offset)
            }
            ExprKind::Real(whole) => (whole, 0),
            ExprKind::Imaginary(whole) => (whole, self.types.size(place.ty)?),
            ExprKind::Lane(whole, index) => {
                (whole, (self.integer(index)? as u64).wrapping_mul(self.types.size(place.ty)?))
            }
            _ => return None,
        };
        displaced(self.locate(self.unit.exprs[whole])?, offset as i64)
    }

    pub(super) fn read(&mut self, place: ExprData) -> Option<Constant> {
        if place.ty.is_volatile() || !(self.types.is_scalar(place.ty) || self.types.is_vector(place.ty)) {
            return None;
        }
        let mut bits = None;
        if let ExprKind::Member(whole, index) = place.kind {
            let record = self.types.record(self.unit.exprs[whole].ty).filter(|record| !record.is_byte_swapped)?;
            bits = record.fields[index as usize].bits;
        }
        let Constant::Address(base, offset) = self.locate(place)? else { return None };
        let (offset, size) = (u64::try_from(offset).ok()?, self.types.size(place.ty)?);
        match base {
            AddressBase::String(string) if self.reading != Reading::Constexpr && bits.is_none() => {
                let bytes = self.unit.strings[string].get(offset as usize..(offset + size) as usize)?;
                Some(Constant::from_bytes(self.types, bytes, place.ty))
            }
            AddressBase::Decl(decl) => {
                let is_fresh = matches!(place.kind, ExprKind::CompoundLiteral(_));
                let pieces = self.unchanging_pieces(decl, is_fresh)?;
                match bits {
                    Some(bits) => self.read_bit_field(pieces, offset, bits, place.ty),
                    None if offset + size > self.types.size(self.unit.decls[decl].ty)? => None,
                    None => self.read_pieces(pieces, offset..offset + size, place.ty),
                }
            }
            _ => None,
        }
    }
}

impl<'a> Evaluator<'a> {
    fn unchanging_pieces(&mut self, decl: Decl, is_fresh: bool) -> Option<&'a [Piece]> {
        let decl = &self.unit.decls[decl];
        let is_read_only = decl.ty.is_const() && !decl.ty.is_volatile() && !decl.flags.contains(DeclFlags::WEAK);
        if !(decl.flags.contains(DeclFlags::CONSTEXPR)
            || self.reading != Reading::Constexpr && (is_read_only || is_fresh))
        {
            return None;
        }
        self.reads_left = self.reads_left.checked_sub(1)?;
        Some(&self.unit.initializers[decl.initializer()?].pieces)
    }

    fn read_bit_field(&mut self, pieces: &[Piece], offset: u64, bits: BitField, ty: Type) -> Option<Constant> {
        let last = pieces.iter().rev().find_map(|piece| match piece.value {
            PieceValue::BitField(value, other) => (piece.offset == offset && other == bits).then_some(Some(value)),
            _ => (piece.offset <= offset && offset < piece.offset + self.extent(piece)?).then_some(None),
        });
        let value = match last {
            Some(value) => self.integer(value?)?,
            None => 0,
        };
        Some(Constant::Integer(wrap_to_width(value, bits.width, self.types.is_signed(ty))))
    }

    fn extent(&self, piece: &Piece) -> Option<u64> {
        match piece.value {
            PieceValue::Expr(value) => self.types.size(self.unit.exprs[value].ty),
            PieceValue::BitField(_, bits) => Some((u64::from(bits.shift) + u64::from(bits.width)).div_ceil(8)),
            PieceValue::Bytes(_, size) | PieceValue::Zero(size) => Some(size),
            PieceValue::Repeat { size, count } => Some(size * (count + 1)),
        }
    }

    fn read_pieces(&mut self, pieces: &[Piece], wanted: std::ops::Range<u64>, ty: Type) -> Option<Constant> {
        let mut bytes = vec![0; (wanted.end - wanted.start) as usize];
        let mut address = None;
        for piece in pieces {
            let end = piece.offset + self.extent(piece)?;
            let (from, to) = (piece.offset.max(wanted.start), end.min(wanted.end));
            if from >= to {
                continue;
            }
            let target = &mut bytes[(from - wanted.start) as usize..(to - wanted.start) as usize];
            let source = (from - piece.offset) as usize..(to - piece.offset) as usize;
            address = None;
            match piece.value {
                _ if piece.is_byte_swapped => return None,
                PieceValue::Zero(_) => target.fill(0),
                PieceValue::Bytes(string, _) => target.copy_from_slice(&self.unit.strings[string][source]),
                PieceValue::Expr(value) => {
                    let (value, value_type) = self.typed(value)?;
                    match value.to_bytes(self.types, value_type) {
                        Some(image) => target.copy_from_slice(&image[source]),
                        None if wanted == (piece.offset..end) && self.types.mode(ty).is_int() => address = Some(value),
                        None => return None,
                    }
                }
                PieceValue::BitField(..) | PieceValue::Repeat { .. } => return None,
            }
        }
        address.or_else(|| Some(Constant::from_bytes(self.types, &bytes, ty)))
    }
}
