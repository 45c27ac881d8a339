//! Cuts slots into pieces, so that each write covers whole pieces or one lane of a vector. A read may cover any bytes,
//! except that vectors and XF are never shifted. Slots that are copied to one another are cut alike.

use super::survey::{Spot, Survey, Usage};
use crate::bytes::can_extract;
use crate::edit::{access_mode, access_size, block_size};
use cranelift_entity::SecondaryMap;
use rucc_modes::Mode;
use rucc_rtl::{Block, Code, Function, Slot, Value};
use std::ops::Range;

/// The most pieces for one slot, and the most that one copy or fill may cover.
const MAX_PIECES: usize = 64;
const MAX_PIECES_IN_BLOCK: usize = 20;
/// How far cuts travel along chains of copies.
const SHARING_ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub struct Piece {
    pub offset: i32,
    pub mode: Mode,
}

impl Piece {
    pub fn end(self) -> i32 {
        self.offset + access_size(self.mode) as i32
    }
}

fn is_solid(mode: Mode) -> bool {
    mode.is_vector() || mode == Mode::XF
}

/// One access to a slot. Its mode is BLK for a copy or fill.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Span {
    start: i32,
    end: i32,
    /// Pieces must start and end with it.
    cuts: bool,
    mode: Mode,
}

#[derive(Clone, Default)]
struct Accesses {
    spans: Vec<Span>,
    /// It is filled with a variable byte, or copied to or from another slot that may be replaced.
    avoids_vectors: bool,
}

struct Link {
    destination: Spot,
    source: Spot,
    size: i32,
}

#[derive(Default)]
pub struct Layouts {
    pub pieces: Vec<Piece>,
    ranges: SecondaryMap<Slot, Range<usize>>,
}

impl Layouts {
    pub fn new(function: &Function, survey: &Survey, order: &[Block]) -> Self {
        let mut layouts = Self::default();
        let mut mixed = MixedSlots::default();
        if survey.usages.values().any(|&usage| usage == Usage::Mixed) {
            order.iter().flat_map(|&block| &function[block].insns).for_each(|&insn| mixed.note(function, survey, insn));
            mixed.share_cuts();
        }
        for (slot, usage) in survey.usages.iter() {
            match *usage {
                Usage::Scalar(mode) => layouts.add(slot, &[Piece { offset: 0, mode }]),
                Usage::Mixed => layouts.add(slot, &cut(&mixed.accesses[slot]).unwrap_or_default()),
                Usage::Unused | Usage::Pinned => {}
            }
        }
        for link in &mixed.links {
            if !layouts.can_copy(link) {
                layouts.ranges[link.source.slot] = 0..0;
            }
        }
        for (spot, size) in mixed.variable_fills {
            if layouts.within(spot, size).any(|(_, piece)| piece.mode.size() > 8) {
                layouts.ranges[spot.slot] = 0..0;
            }
        }
        layouts
    }

    fn add(&mut self, slot: Slot, pieces: &[Piece]) {
        self.ranges[slot] = self.pieces.len()..self.pieces.len() + pieces.len();
        self.pieces.extend_from_slice(pieces);
    }

    #[inline]
    pub fn has(&self, slot: Slot) -> bool {
        !self.ranges[slot].is_empty()
    }

    /// The pieces that overlap `size` bytes at `spot`, with their indices.
    pub fn within(&self, spot: Spot, size: u64) -> impl Iterator<Item = (usize, Piece)> {
        let all = self.ranges[spot.slot].clone().map(|index| (index, self.pieces[index]));
        all.skip_while(move |(_, piece)| piece.end() <= spot.offset)
            .take_while(move |(_, piece)| size > 0 && piece.offset < spot.offset + size as i32)
    }

    fn can_copy(&self, link: &Link) -> bool {
        self.within(link.destination, link.size as u64).all(|(_, piece)| {
            let from = link.source.advanced(piece.offset - link.destination.offset);
            self.within(from, access_size(piece.mode)).all(|(_, other)| can_access(other, from.offset, piece.mode))
        })
    }
}

/// Whether an access of `mode` at `offset` can be made, as far as a piece that it overlaps is concerned.
fn can_access(piece: Piece, offset: i32, mode: Mode) -> bool {
    !(is_solid(piece.mode) || is_solid(mode))
        || u32::try_from(offset - piece.offset).is_ok_and(|inside| can_extract(piece.mode, inside, mode))
}

#[derive(Default)]
struct MixedSlots {
    accesses: SecondaryMap<Slot, Accesses>,
    links: Vec<Link>,
    variable_fills: Vec<(Spot, u64)>,
}

impl MixedSlots {
    fn note(&mut self, function: &Function, survey: &Survey, insn: Value) {
        let spot = |index| {
            survey.spot(function, function.arg(insn, index)).filter(|spot| survey.usages[spot.slot] == Usage::Mixed)
        };
        match function.code(insn) {
            code @ (Code::Mem | Code::Store) => {
                let mode = access_mode(function, insn);
                self.add(spot(0), access_size(mode), code == Code::Store, mode);
            }
            code @ (Code::BlockCopy | Code::BlockSet) => {
                let size = block_size(function, insn).unwrap_or(0);
                self.add(spot(0), size, true, Mode::BLK);
                self.add(spot(1), size, true, Mode::BLK);
                let Some(destination) = spot(0) else { return };
                if let Some(source) = spot(1) {
                    self.links.push(Link { destination, source, size: size as i32 });
                    self.accesses[source.slot].avoids_vectors = true;
                    self.accesses[destination.slot].avoids_vectors = true;
                } else if code == Code::BlockSet && !function.is_constant(function.arg(insn, 1)) {
                    self.variable_fills.push((destination, size));
                    self.accesses[destination.slot].avoids_vectors = true;
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, spot: Option<Spot>, size: u64, cuts: bool, mode: Mode) {
        if let Some(Spot { slot, offset }) = spot.filter(|_| size > 0) {
            self.add_span(slot, Span { start: offset, end: offset.saturating_add(size as i32), cuts, mode });
        }
    }

    fn add_span(&mut self, slot: Slot, span: Span) {
        let spans = &mut self.accesses[slot].spans;
        if let Err(position) = spans.binary_search(&span)
            && spans.len() <= MAX_SPANS
        {
            spans.insert(position, span);
        }
    }

    fn share_cuts(&mut self) {
        let links = std::mem::take(&mut self.links);
        for _ in 0..SHARING_ROUNDS {
            for link in links.iter().chain(links.iter().rev()) {
                self.share(link.source, link.destination, link.size);
                self.share(link.destination, link.source, link.size);
            }
        }
        self.links = links;
    }

    fn share(&mut self, from: Spot, to: Spot, size: i32) {
        let shift = to.offset - from.offset;
        for span in self.accesses[from.slot].spans.clone() {
            if from.slot != to.slot && span.start >= from.offset && span.end <= from.offset + size {
                self.add_span(to.slot, Span { start: span.start + shift, end: span.end + shift, ..span });
            }
        }
    }
}

/// With more different accesses than this, a slot is left in memory.
const MAX_SPANS: usize = 3 * MAX_PIECES;

fn cut(accesses: &Accesses) -> Option<Vec<Piece>> {
    let spans = Some(&accesses.spans).filter(|spans| spans.len() <= MAX_SPANS)?;
    let (mut pieces, mut position) = (Vec::new(), 0);
    while let Some(span) = spans.iter().find(|span| span.end > position) {
        let piece = piece_at(accesses, position.max(span.start));
        position = piece.end();
        pieces.push(piece);
        if pieces.len() > MAX_PIECES {
            return None;
        }
    }
    spans.iter().all(|span| suits(&pieces, span)).then_some(pieces)
}

fn piece_at(accesses: &Accesses, offset: i32) -> Piece {
    let spans = &accesses.spans;
    let nearest = |bounds: &mut dyn Iterator<Item = i32>| bounds.filter(|&bound| bound > offset).min();
    let cutting = spans.iter().filter(|span| span.cuts || is_solid(span.mode));
    let next_cut = nearest(&mut cutting.flat_map(|span| [span.start, span.end])).unwrap_or(i32::MAX);
    let fits =
        |span: &&Span| span.start == offset && span.mode != Mode::BLK && (span.end <= next_cut || is_solid(span.mode));
    let preference = |span: &&Span| (is_solid(span.mode), span.end, !span.mode.is_int());
    if let Some(span) = spans.iter().filter(fits).max_by_key(preference) {
        return Piece { offset, mode: span.mode };
    }
    let room = nearest(&mut spans.iter().flat_map(|span| [span.start, span.end])).map_or(1, |bound| bound - offset);
    if room >= 16 && !accesses.avoids_vectors && spans.iter().all(|span| span.mode == Mode::BLK) {
        return Piece { offset, mode: Mode::V2DI };
    }
    let size = 1 << room.ilog2().min(offset.trailing_zeros()).min(3);
    Piece { offset, mode: Mode::int_of_size(size).unwrap_or(Mode::QI) }
}

fn suits(pieces: &[Piece], span: &Span) -> bool {
    let mut covered = pieces.iter().filter(|piece| piece.offset < span.end && piece.end() > span.start);
    if span.mode == Mode::BLK {
        covered.clone().count() <= MAX_PIECES_IN_BLOCK
            && covered.all(|piece| piece.offset >= span.start && piece.end() <= span.end)
    } else {
        covered.all(|&piece| can_access(piece, span.start, span.mode))
    }
}
