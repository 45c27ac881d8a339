//! Designators, with GNU C's ranges and older spellings.

use super::{Path, Walk};
use crate::prelude::*;

/// The most pieces that a range which cannot be a block copy may be spelled out into.
const MOST_SPELLED_PIECES: u64 = 1 << 24;

/// `[low ... high]` at a level of the path, whose index is `low`.
#[derive(Clone, Copy)]
pub(super) struct Range {
    level: usize,
    /// `high - low`.
    others: u64,
}

impl Parser<'_> {
    pub(super) fn at_designator(&mut self) -> bool {
        matches!(self.token.kind, TokenKind::Dot | TokenKind::LeftBracket)
            || self.at_identifier() && self.peek(1).kind == TokenKind::Colon
    }

    /// Reads to past the `=`, and points `path` at what is designated. Gives `false` after an error.
    pub(super) fn designation(
        &mut self,
        walk: &mut Walk,
        path: &mut Path,
        ranges: &mut SmallVec<[Range; 1]>,
    ) -> Syntax<bool> {
        path.truncate(1);
        let start = self.token.loc;
        if self.at_identifier() {
            let name = self.advance().name;
            self.advance();
            pedantic!(self, start, "obsolete use of designated initializer with ':'");
            return Ok(self.designate_member(walk, path, name, start));
        }
        let (mut is_valid, mut count, starts_with_index) = (true, 0, self.at(TokenKind::LeftBracket));
        while matches!(self.token.kind, TokenKind::Dot | TokenKind::LeftBracket) {
            if count > 0 && is_valid {
                is_valid = self.descend(walk, path);
            }
            if self.advance().kind == TokenKind::Dot {
                let Token { name, loc, .. } = self.identifier()?;
                is_valid = is_valid && self.designate_member(walk, path, name, loc);
            } else {
                let loc = self.token.loc;
                let bounds = self.index_range()?;
                is_valid = is_valid && bounds.is_some_and(|bounds| self.designate_elements(path, ranges, bounds, loc));
            }
            count += 1;
        }
        if self.eat(TokenKind::Assign) {
            pedantic!(self, before C99, start, "ISO C90 forbids specifying subobject to initialize");
        } else if count == 1 && starts_with_index {
            pedantic!(self, start, "obsolete use of designated initializer without '='");
        } else {
            return self.expected("'='");
        }
        Ok(is_valid)
    }

    fn descend(&mut self, walk: &mut Walk, path: &mut Path) -> bool {
        self.enter_part(walk, path, self.token.loc).map(|part| path.push(self.first_part(part))).is_some()
    }

    fn designate_member(&mut self, walk: &mut Walk, path: &mut Path, name: Name, loc: Loc) -> bool {
        let level = path.len() - 1;
        let ty = path[level].whole.ty;
        match self.kind_of(ty) {
            TypeKind::Error => {}
            TypeKind::Record(record) => match self.members.get(&(record, name)) {
                Some(&index) => {
                    path[level].index = index.into();
                    let is_named = self.unit.types.records[record].fields[index as usize].name.is_some();
                    return is_named || self.descend(walk, path) && self.designate_member(walk, path, name, loc);
                }
                None => self.report_missing_member(ty, name, loc),
            },
            _ => error!(self, loc, "field name not in record or union initializer"),
        }
        false
    }

    /// From after the opening bracket to past the closing one. `None` after an error.
    fn index_range(&mut self) -> Syntax<Option<(i128, i128)>> {
        let index = |parser: &mut Self| {
            let value = parser.nested(Self::constant_expression)?;
            Ok(parser.integer_constant(value, "array index in initializer"))
        };
        let low = index(self)?;
        let high = if self.eat(TokenKind::Ellipsis) {
            pedantic!(self, self.cursor.previous, "ISO C forbids specifying range of elements to initialize");
            index(self)?
        } else {
            low
        };
        self.expect(TokenKind::RightBracket)?;
        Ok(low.zip(high))
    }

    fn designate_elements(
        &mut self,
        path: &mut Path,
        ranges: &mut SmallVec<[Range; 1]>,
        (low, high): (i128, i128),
        loc: Loc,
    ) -> bool {
        let level = path.len() - 1;
        let length = match self.kind_of(path[level].whole.ty) {
            TypeKind::Error => return false,
            TypeKind::Array(_, ArrayLength::Fixed(length)) => Some(length),
            TypeKind::Array(element, _) => Some(i64::MAX as u64 / self.types().size(element).unwrap_or(1).max(1)),
            _ => None,
        };
        match length {
            None => error!(self, loc, "array index in non-array initializer"),
            Some(length) if low < 0 || high >= length.into() => {
                error!(self, loc, "array index in initializer exceeds array bounds")
            }
            Some(_) if high < low => error!(self, loc, "empty index range in initializer"),
            Some(_) => {
                path[level].index = low as u64;
                ranges.extend((high > low).then_some(Range { level, others: (high - low) as u64 }));
                return true;
            }
        }
        false
    }

    /// Initializes the first element of each range, copies it to the others, and goes on from the last.
    pub(super) fn repeated_item(&mut self, walk: &mut Walk, path: &mut Path, ranges: &[Range]) -> Syntax<()> {
        let elements: SmallVec<[_; 1]> =
            ranges.iter().filter_map(|range| self.current_part(&path[..=range.level])).collect();
        self.flush_run(walk);
        let (first_piece, earlier_end, designated_levels, loc) =
            (walk.pieces.len(), walk.end, path.len(), self.token.loc);
        self.list_item(walk, path, false)?;
        self.flush_run(walk);
        let mut covers_element = path.len() == designated_levels;
        let mut inner_level = designated_levels;
        for (&Range { level, others }, element) in ranges.iter().zip(elements).rev() {
            let size = self.types().size(element.ty).unwrap_or(0);
            covers_element &= level + 1 == inner_level && inner_level == designated_levels;
            inner_level = level;
            if covers_element || earlier_end <= element.offset {
                walk.pieces.push(Piece {
                    offset: element.offset,
                    value: PieceValue::Repeat { size, count: others },
                    is_byte_swapped: false,
                });
            } else if others.saturating_mul((walk.pieces.len() - first_piece) as u64) > MOST_SPELLED_PIECES {
                error!(
                    self,
                    loc, "a range that overrides parts of elements may set at most {MOST_SPELLED_PIECES} values"
                );
            } else {
                self.spell_out_range(walk, first_piece, size, others);
            }
            walk.end = walk.end.max(element.offset + size * (others + 1));
            let Some(at_range) = path.get_mut(level) else { continue };
            at_range.index += others;
            if self.types().is_unsized_array(at_range.whole.ty) {
                walk.open_length =
                    walk.open_length.max((element.offset - at_range.whole.offset) / size.max(1) + others + 1);
            }
            path[level + 1..].iter_mut().for_each(|inner| inner.whole.offset += size * others);
        }
        Ok(())
    }

    /// Repeats the pieces from index `first` on for `count` more elements, and evaluates each value once.
    fn spell_out_range(&mut self, walk: &mut Walk, first: usize, size: u64, count: u64) {
        let mut copies = walk.pieces[first..].to_vec();
        for (original, copy) in walk.pieces[first..].iter_mut().zip(&mut copies) {
            if let (
                PieceValue::Expr(value) | PieceValue::BitField(value, _),
                PieceValue::Expr(again) | PieceValue::BitField(again, _),
            ) = (&mut original.value, &mut copy.value)
                && self.effects_of(*value).is_some()
            {
                let (stable, effects) = self.stabilized(*value);
                (*value, *again) = (self.after(effects, stable), stable);
            }
        }
        for index in 1..=count {
            walk.pieces.extend(copies.iter().map(|piece| Piece { offset: piece.offset + index * size, ..*piece }));
        }
    }
}
