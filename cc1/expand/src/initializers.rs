//! The initialization of automatic objects.

use crate::bit_fields::Bits;
use crate::function::Expander;
use crate::objects::Object;
use crate::registers::declared_register;
use rucc_modes::Mode;
use rucc_rtl::{AliasSet, Facts};
use rucc_tree::{Decl, Initializer, Piece, PieceValue, Type, TypeKind};

/// From this many pieces on, a constant initializer is copied from read-only data.
const LEAST_PIECES_TO_COPY: usize = 12;
/// But not when the pieces fill less than one part in this many, as the rest is cheaper to clear.
const SPARSEST_TO_COPY: u64 = 4;

impl Expander<'_, '_> {
    pub fn initialize(&mut self, object: Object, ty: Type, initializer: Initializer) {
        let pieces = &self.unit.initializers[initializer].pieces[..];
        let size = self.fixed_size(ty);
        if let [Piece { offset: 0, value: PieceValue::Expr(value), is_byte_swapped: false }] = *pieces
            && self.types.kind(self.type_of(value)) == self.types.kind(ty)
        {
            return self.expr_into(value, object);
        }
        if self.initialize_vector(object, ty, pieces) {
            return;
        }
        let bytes = self.size_of(ty);
        if pieces.len() >= LEAST_PIECES_TO_COPY
            && pieces.iter().map(|piece| self.covered_size(piece)).sum::<u64>() >= size / SPARSEST_TO_COPY
            && let Some(contents) = self.cx.constant_contents(initializer)
        {
            let symbol = self.cx.read_only_data(contents, size, object.align);
            let source = Object::untyped(self.rtl.symbol_ref(symbol), object.align);
            return self.copy(object, source, bytes, Facts::empty());
        }
        // Pieces that follow on from the start leave only what comes after them to clear.
        let follows_on =
            |end, piece: &Piece| Some(end + self.covered_size(piece)).filter(|&next| piece.offset == end && next > end);
        match pieces.iter().try_fold(0, follows_on) {
            Some(end) if end > 0 => {
                let rest = self.long(size.saturating_sub(end) as i64);
                self.clear(object.part(end), rest);
            }
            _ => self.clear(object, bytes),
        }
        for piece in pieces {
            self.initialize_piece(
                Object { path: AliasSet::ANY, is_byte_swapped: piece.is_byte_swapped, ..object },
                size,
                piece,
            );
        }
    }

    /// A register variable starts with what its register holds, and any other as `-ftrivial-auto-var-init` says.
    pub fn initialize_by_default(&mut self, decl: Decl) {
        let data = &self.unit.decls[decl];
        let register = declared_register(self.unit, data).and_then(|name| rucc_abi::register_named(&name));
        let mode = self.types.mode(data.ty);
        if let Some(reg) = register.filter(|&reg| mode.is_int() && mode.size() <= 8 && rucc_abi::GENERAL.contains(reg))
        {
            let (value, home) = (self.read_register(reg, mode, false), self.home(decl));
            self.store(home, value);
        } else if let Some(pattern) = self.cx.options.automatic_fill {
            let is_truth = self.types.kind(data.ty) == TypeKind::Bool;
            let (object, size) = (self.variable(decl), self.size_of(data.ty));
            let byte = self.rtl.int(Mode::QI, if is_truth { 0 } else { pattern as i8 }.into());
            self.fill(object, byte, size);
            if pattern != 0 && !self.types.has_variable_size(self.types.innermost_element(data.ty)) {
                self.clear_padding_of(object, data.ty);
            }
        }
    }

    /// How many bytes from its offset the piece sets entirely.
    fn covered_size(&self, piece: &Piece) -> u64 {
        match piece.value {
            PieceValue::Expr(value) => self.fixed_size(self.type_of(value)),
            PieceValue::Bytes(_, size) | PieceValue::Zero(size) => size,
            PieceValue::BitField(..) | PieceValue::Repeat { .. } => 0,
        }
    }

    fn initialize_piece(&mut self, whole: Object, whole_size: u64, piece: &Piece) {
        let object = whole.part(piece.offset);
        match piece.value {
            PieceValue::Expr(value) => {
                let is_byte_swapped = object.is_byte_swapped && self.obeys_storage_order(self.type_of(value));
                self.expr_into(value, Object { is_byte_swapped, ..object });
            }
            PieceValue::BitField(value, field) => {
                let value = self.typed(value);
                let bits = Bits::new(self.types, value.ty, piece.offset, field, whole_size);
                self.write_bit_field(whole, bits, value.ty, value.value);
            }
            PieceValue::Bytes(string, size) => {
                let (source, size) = (self.string_object(string), self.long(size as i64));
                self.copy(object, source, size, Facts::empty());
            }
            PieceValue::Zero(size) => {
                let size = self.long(size as i64);
                self.clear(object, size);
            }
            PieceValue::Repeat { size, count } => self.repeat(count, |this, index| {
                let (element, size) = (this.element(object.part(size), index, size), this.long(size as i64));
                this.copy(element, object, size, Facts::empty());
            }),
        }
    }
}
