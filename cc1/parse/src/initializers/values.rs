//! Turns the value for one subobject into pieces, and checks that it is constant where it must be.

use super::{Duration, Path, Subobject, Walk};
use crate::expressions::Destination;
use crate::prelude::*;
use rucc_tree::constant::{evaluate, evaluate_initializer};

impl Parser<'_> {
    pub(super) fn flush_run(&mut self, walk: &mut Walk) {
        if !walk.run.is_empty() {
            let size = walk.run.len() as u64;
            let value = PieceValue::Bytes(self.unit.strings.push(std::mem::take(&mut walk.run).into()), size);
            walk.pieces.push(Piece { offset: walk.run_offset, value, is_byte_swapped: false });
        }
    }

    fn add_bytes(&mut self, walk: &mut Walk, offset: u64, bytes: &[u8]) {
        if offset != walk.run_offset + walk.run.len() as u64 {
            self.flush_run(walk);
        }
        if walk.run.is_empty() {
            walk.run_offset = offset;
        }
        walk.run.extend_from_slice(bytes);
        walk.end = walk.end.max(offset + bytes.len() as u64);
    }

    fn add_piece(&mut self, walk: &mut Walk, object: Subobject, value: PieceValue, size: u64) {
        self.flush_run(walk);
        walk.pieces.push(Piece { offset: object.offset, value, is_byte_swapped: object.is_byte_swapped });
        walk.end = walk.end.max(object.offset + size);
    }

    /// Drops what earlier items put in the object.
    pub(super) fn clear(&mut self, walk: &mut Walk, object: Subobject) {
        if object.offset < walk.end
            && object.bits.is_none()
            && let Some(size @ 1..) = self.types().size(object.ty)
        {
            self.add_piece(walk, Subobject { is_byte_swapped: false, ..object }, PieceValue::Zero(size), size);
        }
    }

    /// Takes the bytes of an `#embed` at once, if they all go into the array of bytes being filled.
    pub(super) fn add_embedded(&mut self, walk: &mut Walk, path: &mut Path) -> bool {
        let Some(first) = self.current_part(path).filter(|part| self.is_character(part.ty)) else { return false };
        let (bytes, level) = (self.reader.names.bytes(self.token.name).to_vec(), path.len() - 1);
        let mut last = path[level];
        last.index += bytes.len() as u64 - 1;
        let fits = self.types().is_array(last.whole.ty) && self.current_part(&[last]).is_some();
        if !fits || !matches!(self.peek(1).kind, TokenKind::Comma | TokenKind::RightBrace) {
            return false;
        }
        path[level] = last;
        let loc = self.advance().loc;
        self.enter_part(walk, path, loc);
        self.add_bytes(walk, first.offset, &bytes);
        true
    }

    /// Takes a number for a static table of integers without making a node, if there is nothing to say about it.
    pub(super) fn add_plain_number(&mut self, walk: &mut Walk, path: &mut Path) -> bool {
        let Some(value) = self.plain_int(self.token.name).filter(|_| walk.duration == Duration::Static) else {
            return false;
        };
        let Some(part) = self.current_part(path).filter(|part| !part.is_byte_swapped) else { return false };
        let TypeKind::Integer { rank, signed } = self.kind_of(part.ty) else { return false };
        let is_plain = value.leading_zeros() + rank.bits() >= i32::BITS + u32::from(signed)
            && self.types().is_array(path[path.len() - 1].whole.ty)
            && !self.diagnostics.is_on(Warning::OverrideInit)
            && self.peek(1).kind == TokenKind::Comma;
        if is_plain {
            let loc = self.advance().loc;
            self.enter_part(walk, path, loc);
            self.add_bytes(walk, part.offset, &i128::from(value).to_le_bytes()[..rank.bits() as usize / 8]);
            walk.count_item(value == 0);
        }
        is_plain
    }

    fn is_character(&self, ty: Type) -> bool {
        matches!(self.kind_of(ty), TypeKind::Char { .. } | TypeKind::Integer { rank: IntegerRank::Char, .. })
    }

    pub(super) fn is_string_for(&self, array: Type, value: Expr) -> bool {
        matches!(self.expr_kind(value), ExprKind::String(_))
            && self.types().element(array).is_some_and(|element| self.types().is_integer(element))
    }

    pub(super) fn is_array_literal(&self, value: Expr) -> bool {
        matches!(self.expr_kind(value), ExprKind::CompoundLiteral(_)) && self.types().is_array(self.type_of(value))
    }

    pub(super) fn add_value(&mut self, walk: &mut Walk, object: Subobject, value: Expr, loc: Loc) {
        let ty = object.ty;
        if self.is_erroneous(value) || self.types().is_error(ty) {
            walk.open_length = walk.open_length.max(1);
            return;
        }
        if self.types().is_array(ty) {
            return self.add_array(walk, object, value, loc);
        }
        if self.types().record(ty).is_some() && !self.types().compatible_unqualified(ty, self.type_of(value)) {
            return error!(self, loc, "invalid initializer");
        }
        self.check_override(walk, object, loc);
        let original = self.rvalue(value);
        let value = self.convert_as_assigned(original, ty.unqualified(), Destination::Initialization, loc);
        match walk.duration {
            _ if self.is_erroneous(value) => {}
            Duration::Automatic => {
                if object.depth > 0 && self.is_strict() && !self.is_since(Standard::C99) {
                    match evaluate_initializer(&self.unit, value) {
                        Some(_) => self.check_constant_form(value, loc),
                        None => pedantic!(self, loc, "initializer element is not computable at load time"),
                    }
                }
                self.add_expression(walk, object, value);
            }
            duration => {
                if duration == Duration::Constexpr {
                    self.check_exact(original, value, loc);
                }
                self.add_constant(walk, object, value, loc);
            }
        }
    }

    /// Only a scalar that was given a value of its own counts as overridden.
    #[inline]
    fn check_override(&mut self, walk: &mut Walk, object: Subobject, loc: Loc) {
        let place = (object.offset, object.bits.map(|bits| bits.shift));
        if self.diagnostics.is_on(Warning::OverrideInit)
            && self.types().is_scalar(object.ty)
            && object.depth > 0
            && !walk.given.insert(place)
        {
            warning!(self, [OverrideInit], loc, "initialized field overwritten");
        }
    }

    fn add_expression(&mut self, walk: &mut Walk, object: Subobject, value: Expr) {
        match object.bits {
            Some(bits) => self.add_piece(
                walk,
                object,
                PieceValue::BitField(value, bits),
                (u64::from(bits.shift) + u64::from(bits.width)).div_ceil(8),
            ),
            None => self.add_piece(walk, object, PieceValue::Expr(value), self.types().size(object.ty).unwrap_or(0)),
        }
    }

    fn add_constant(&mut self, walk: &mut Walk, object: Subobject, value: Expr, loc: Loc) {
        if self.types().record(object.ty).is_some() {
            return self.add_copy(walk, object, value, loc);
        }
        let Some(constant) = evaluate_initializer(&self.unit, value) else {
            return error!(self, loc, "initializer element is not constant");
        };
        self.check_constant_form(value, loc);
        let is_plain = object.bits.is_none() && !object.is_byte_swapped;
        match (&constant, self.types().size(object.ty)) {
            (&Constant::Integer(number), Some(size @ ..=16)) if is_plain => {
                self.add_bytes(walk, object.offset, &number.to_le_bytes()[..size as usize])
            }
            (&Constant::Float(bits), Some(size)) if is_plain => {
                self.add_bytes(walk, object.offset, &bits.to_le_bytes()[..size as usize])
            }
            (Constant::Address(..) | Constant::LabelDifference(..), _)
                if object.bits.is_some() || object.is_byte_swapped || walk.duration == Duration::Constexpr =>
            {
                error!(self, loc, "initializer element is not computable at load time");
            }
            _ => self.add_expression(walk, object, value),
        }
    }

    /// Reports a value that folds, but is not written as the standard requires of a constant.
    fn check_constant_form(&mut self, value: Expr, loc: Loc) {
        if self.traits_of_value(value).intersects(Traits::NOT_CONSTANT | Traits::NOT_CONSTANT_IF_EVALUATED) {
            pedantic!(self, loc, "initializer element is not a constant expression");
        }
        self.check_no_overflow(value);
    }

    /// In GNU C, a compound literal or a `const` variable stands for its own initializer.
    fn add_copy(&mut self, walk: &mut Walk, object: Subobject, mut value: Expr, loc: Loc) {
        while let ExprKind::Convert(inner) = self.expr_kind(value) {
            value = inner;
        }
        let source = match self.expr_kind(value) {
            ExprKind::CompoundLiteral(decl) => Some(&self.unit.decls[decl]),
            ExprKind::Name(decl) => {
                Some(&self.unit.decls[decl]).filter(|data| data.ty.is_const() && !data.ty.is_volatile())
            }
            _ => None,
        };
        let Some((initializer, flags)) = source.and_then(|source| Some((source.initializer()?, source.flags))) else {
            return error!(self, loc, "initializer element is not constant");
        };
        if !flags.contains(DeclFlags::CONSTEXPR) {
            pedantic!(self, loc, "initializer element is not constant");
        }
        self.clear(walk, object);
        for piece in self.unit.initializers[initializer].pieces.clone() {
            let part = Subobject {
                offset: object.offset + piece.offset,
                is_byte_swapped: piece.is_byte_swapped,
                bits: None,
                ..object
            };
            match piece.value {
                PieceValue::Expr(value) if walk.duration != Duration::Automatic => {
                    self.add_constant(walk, Subobject { ty: self.type_of(value), ..part }, value, loc)
                }
                PieceValue::BitField(value, bits) if walk.duration != Duration::Automatic => {
                    self.add_constant(walk, Subobject { ty: self.type_of(value), bits: Some(bits), ..part }, value, loc)
                }
                other => self.add_piece(walk, part, other, 0),
            }
        }
        walk.end = walk.end.max(object.offset + self.types().size(self.type_of(value)).unwrap_or(0));
    }

    /// The value of a `constexpr` object must survive its conversion (C23 6.7.2).
    fn check_exact(&mut self, original: Expr, converted: Expr, loc: Loc) {
        let (from, to) = (self.type_of(original), self.type_of(converted));
        if self.types().is_integer(to) && !self.is_integer_constant_expression(original) {
            return error!(self, loc, "'constexpr' integer initializer is not an integer constant expression");
        }
        if !self.types().is_arithmetic(to) || !self.types().is_arithmetic(from) {
            return;
        }
        let (before, after) = (evaluate(&self.unit, original), evaluate(&self.unit, converted));
        let is_exact = if self.types().is_integer(to) {
            before.and_then(|value| value.to_big(self.types(), from))
                == after.and_then(|value| value.to_big(self.types(), to))
        } else {
            let back = self.convert(converted, from);
            evaluate(&self.unit, back) == before
        };
        if !is_exact {
            error!(self, loc, "'constexpr' initializer not representable in type of object");
        }
    }

    fn add_array(&mut self, walk: &mut Walk, object: Subobject, value: Expr, loc: Loc) {
        let (types, ty, given) = (self.types(), object.ty, self.type_of(value));
        let (element, unit) = (types.element(ty).unwrap_or(ty), types.element(given).unwrap_or(given));
        let (element_size, given_size) = (types.size(element).unwrap_or(1).max(1), types.size(given).unwrap_or(0));
        let room = types.size(ty).unwrap_or(given_size);
        if types.is_unsized_array(ty) {
            walk.open_length = walk.open_length.max((given_size / element_size).max(u64::from(!types.is_array(given))));
        }
        let string = match self.expr_kind(value) {
            ExprKind::String(string)
                if !element.is_atomic()
                    && (self.is_character(element) && self.is_character(unit)
                        || types.compatible_unqualified(element, unit)) =>
            {
                string
            }
            ExprKind::String(_) => {
                return error!(
                    self,
                    loc,
                    "cannot initialize {} from a string literal of type {}",
                    self.quoted(ty),
                    self.quoted(given)
                );
            }
            _ if self.is_array_literal(value) && types.compatible_unqualified(ty, given) => {
                return self.add_copy(walk, object, value, loc);
            }
            _ => return error!(self, loc, "invalid initializer"),
        };
        if loc < self.loc_of(value) {
            pedantic!(self, loc, "array initialized from parenthesized string constant");
        }
        if given_size - element_size > room {
            violation!(self, loc, "initializer-string for {} is too long", self.quoted(ty));
        }
        self.clear(walk, object);
        let size = given_size.min(room);
        if object.is_byte_swapped && element_size > 1 {
            let units = self.unit.strings[string][..size as usize].chunks(element_size as usize);
            let swapped: Vec<u8> = units.flat_map(|unit| unit.iter().rev().copied()).collect();
            self.add_bytes(walk, object.offset, &swapped);
        } else if size > 0 {
            self.add_piece(walk, Subobject { is_byte_swapped: false, ..object }, PieceValue::Bytes(string, size), size);
        }
    }
}
