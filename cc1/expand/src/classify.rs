//! How a value of each type is passed and returned (System V psABI 3.2.3 as gcc 12 reads it, and `ms_abi`).

use rucc_abi::{Assigner, Convention};
use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_tree::{ArrayLength, PrototypeData, Type, TypeKind, Types};
use smallvec::{SmallVec, smallvec};

/// The bytes of a value that travel in one register, or in one scalar on the stack.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub mode: Mode,
    pub offset: u8,
    /// At most the mode's size.
    pub size: u8,
}

impl Piece {
    fn whole(mode: Mode, offset: u8) -> Self {
        Self { mode, offset, size: mode.size() as u8 }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Passing {
    Pieces(SmallVec<[Piece; 2]>),
    /// An argument is copied to the stack, and a result is stored through a hidden pointer.
    Memory,
    /// An argument is the address of a copy.
    Reference,
}

pub(crate) fn modes(pieces: &[Piece]) -> SmallVec<[Mode; 2]> {
    pieces.iter().map(|piece| piece.mode).collect()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Class {
    #[default]
    Empty,
    Integer,
    Sse,
    SseUp,
    X87,
    X87Up,
    Memory,
}

impl Class {
    fn merge(self, other: Self) -> Self {
        use Class::*;
        match (self, other) {
            _ if self == other => self,
            (Empty, class) | (class, Empty) => class,
            (Memory, _) | (_, Memory) => Memory,
            (Integer, _) | (_, Integer) => Integer,
            (X87 | X87Up, _) | (_, X87 | X87Up) => Memory,
            _ => Sse,
        }
    }
}

/// The classes of an object of up to 32 bytes.
#[derive(Default)]
struct Eightbytes {
    classes: [Class; 4],
    /// How far into each eightbyte the data reaches.
    used: [u8; 4],
}

impl Eightbytes {
    /// Gives the bytes from `start` to `end` the class `first`, and `rest` past their first eightbyte.
    fn mark(&mut self, start: u64, end: u64, first: Class, rest: Class) {
        for index in start / 8..end.div_ceil(8).min(4) {
            let (class, used) = (&mut self.classes[index as usize], &mut self.used[index as usize]);
            *class = class.merge(if index == start / 8 { first } else { rest });
            *used = (*used).max((end - index * 8).min(8) as u8);
        }
    }

    /// The psABI's clean-up after merging the members of an aggregate. `None` means memory.
    fn settle(&mut self) -> Option<()> {
        let mut previous = Class::Empty;
        for class in &mut self.classes {
            match (previous, *class) {
                (Class::Sse | Class::SseUp, Class::SseUp) | (Class::X87, Class::X87Up) => {}
                (_, Class::SseUp) => *class = Class::Sse,
                (_, Class::X87Up | Class::Memory) => return None,
                _ => {}
            }
            previous = *class;
        }
        Some(())
    }

    fn absorb(&mut self, member: &Self) {
        for index in 0..4 {
            self.classes[index] = self.classes[index].merge(member.classes[index]);
            self.used[index] = self.used[index].max(member.used[index]);
        }
    }

    fn pieces(&self, size: u64) -> Option<SmallVec<[Piece; 2]>> {
        use Class::*;
        let whole = |mode| Some(smallvec![Piece::whole(mode, 0)]);
        match self.classes {
            [Sse, SseUp, SseUp, SseUp] => return whole(Mode::V4DI),
            _ if size > 16 => return None,
            [Sse, SseUp, ..] => return whole(Mode::V2DI),
            [X87, X87Up, ..] => return whole(Mode::XF),
            _ => {}
        }
        let filled = (0..2).filter(|&index| self.classes[index] != Empty);
        let piece = |index: usize| {
            let (offset, width) = (8 * index as u8, self.used[index].next_power_of_two());
            let mode = match (self.classes[index], width) {
                (Integer, _) => Mode::int_of_size(width.into())?,
                (Sse, 8) => Mode::DF,
                (Sse, 4) => Mode::SF,
                (Sse, _) => Mode::HF,
                _ => return None,
            };
            Some(Piece { mode, offset, size: width.min(size as u8 - offset) })
        };
        filled.map(piece).collect()
    }
}

/// A convention, under an instruction set.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub types: &'a Types,
    pub convention: Convention,
    pub has_avx: bool,
}

impl<'a> Rules<'a> {
    pub fn of(types: &'a Types, prototype: &PrototypeData, isa: Isa) -> Self {
        let convention = if prototype.is_ms_abi { Convention::Microsoft } else { Convention::SystemV };
        Self { types, convention, has_avx: isa.contains(Isa::AVX) }
    }

    pub fn result(self, ty: Type) -> Passing {
        let (mode, size) = (self.types.mode(ty), self.types.size(ty));
        let is_vector = matches!(self.types.kind(ty), TypeKind::Vector { .. });
        match self.convention {
            _ if self.types.kind(ty) == TypeKind::Void || size == Some(0) => Passing::Pieces(SmallVec::new()),
            Convention::SystemV if mode.is_complex() && mode.component() == Mode::XF => {
                Passing::Pieces(smallvec![Piece::whole(Mode::XF, 0), Piece::whole(Mode::XF, 16)])
            }
            Convention::Microsoft if mode == Mode::TI || is_vector && size == Some(16) => {
                Passing::Pieces(smallvec![Piece::whole(Mode::V2DI, 0)])
            }
            _ => match self.argument(ty, true) {
                Passing::Reference => Passing::Memory,
                passing => passing,
            },
        }
    }

    /// How an argument is passed while there are registers left.
    pub fn argument(self, ty: Type, is_named: bool) -> Passing {
        let Some(size) = self.types.size(ty) else { return Passing::Reference };
        let whole = |mode| Passing::Pieces(smallvec![Piece::whole(mode, 0)]);
        match (self.convention, self.types.mode(ty)) {
            (Convention::Microsoft, _) if self.is_lone_float(ty) => Passing::Reference,
            (_, Mode::QI | Mode::HI) => whole(Mode::SI),
            (_, mode @ (Mode::SI | Mode::DI | Mode::SF | Mode::DF)) => whole(mode),
            (Convention::Microsoft, _) => {
                Mode::int_of_size(size).filter(|_| size <= 8).map_or(Passing::Reference, whole)
            }
            (_, Mode::TI) => Passing::Pieces(smallvec![Piece::whole(Mode::DI, 0), Piece::whole(Mode::DI, 8)]),
            _ if size > if is_named && self.has_avx { 32 } else { 16 } => Passing::Memory,
            (_, mode) if mode.is_float() || mode.is_vector() => whole(mode),
            _ => self.classify(ty, 0).and_then(|classes| classes.pieces(size)).map_or(Passing::Memory, Passing::Pieces),
        }
    }

    /// A vector of one float, for which gcc has no mode.
    fn is_lone_float(self, ty: Type) -> bool {
        matches!(self.types.lanes(ty), Some((element, 1)) if self.types.is_float(element))
    }

    /// The alignment of an argument on the stack, which a typedef does not change.
    pub fn stack_align(self, ty: Type) -> u32 {
        if self.convention == Convention::Microsoft { 8 } else { self.types.align(self.types.canonical(ty)).max(8) }
    }

    /// Starts a signature with its result, and the hidden pointer if it has one.
    pub fn assign_result(self, ty: Type) -> (Assigner, Passing) {
        let (mut assigner, passing) = (Assigner::new(self.convention), self.result(ty));
        if let Passing::Pieces(pieces) = &passing {
            assigner.results(&modes(pieces));
        } else {
            assigner.results(&[Mode::POINTER]);
            assigner.scalar(Mode::POINTER);
            assigner.signature.params[0].is_unaliased = true;
        }
        (assigner, passing)
    }

    /// Adds an argument to a signature.
    pub fn assign(self, assigner: &mut Assigner, ty: Type, is_named: bool) -> Passing {
        let (passing, align) = (self.argument(ty, is_named), self.stack_align(ty));
        match &passing {
            Passing::Reference => assigner.scalar(Mode::POINTER),
            Passing::Pieces(pieces) if self.stays_in_pieces(assigner, ty, pieces) => {
                assigner.pieces(&modes(pieces), align)
            }
            _ => {
                assigner.memory(self.types.size(ty).unwrap_or(0) as u32, align);
                return Passing::Memory;
            }
        }
        passing
    }

    fn stays_in_pieces(self, assigner: &Assigner, ty: Type, pieces: &[Piece]) -> bool {
        let mode = self.types.mode(ty);
        mode.is_int()
            || mode.is_float()
            || self.convention == Convention::Microsoft
            || assigner.fits_registers(&modes(pieces))
    }

    /// The classes that an object at `offset` gives the aggregate around it. `None` means memory.
    fn classify(self, ty: Type, offset: u64) -> Option<Eightbytes> {
        let mut result = Eightbytes::default();
        let size = self.types.size(ty)?;
        let mut scalar = |align: u64, first, rest| {
            offset.is_multiple_of(align).then(|| result.mark(offset, offset + size, first, rest))
        };
        match self.types.kind(ty) {
            TypeKind::Record(record) => return self.classify_record(record, offset),
            TypeKind::Array(element, _) => return self.classify_array(element, offset, size),
            TypeKind::Complex(part) => return self.classify_array(part, offset, size),
            TypeKind::Float(_) if self.types.mode(ty) == Mode::XF => scalar(size, Class::X87, Class::X87Up)?,
            TypeKind::Float(_) => scalar(size, Class::Sse, Class::SseUp)?,
            TypeKind::Vector { element, lanes } => match self.types.mode(element) {
                Mode::XF | Mode::TF => return None,
                Mode::TI if lanes > 1 => return None,
                mode if mode.is_float() && lanes == 1 => return None,
                mode if mode.is_int() && size < 8 => scalar(size, Class::Integer, Class::Integer)?,
                _ => scalar(size, Class::Sse, Class::SseUp)?,
            },
            TypeKind::BitInt { .. } => scalar(size.min(8), Class::Integer, Class::Integer)?,
            _ => scalar(size, Class::Integer, Class::Integer)?,
        }
        Some(result)
    }

    fn classify_record(self, record: rucc_tree::Record, offset: u64) -> Option<Eightbytes> {
        let mut result = Eightbytes::default();
        let record = &self.types.records[record];
        for field in &record.fields {
            let start = offset + field.offset;
            match (field.bits, self.types.kind(field.ty)) {
                // In a union, gcc takes a bit-field for the smallest integer that holds it.
                (Some(bits), _) if record.is_union && offset % 8 + record.size > 0 => {
                    let size = u64::from(bits.width.div_ceil(8).next_power_of_two());
                    start
                        .is_multiple_of(size)
                        .then(|| result.mark(start, start + size, Class::Integer, Class::Integer))?;
                }
                (Some(bits), _) if bits.width == 0 => {}
                (Some(bits), _) => {
                    let end = start + u64::from((u32::from(bits.shift) + bits.width).div_ceil(8));
                    result.mark(start, end, Class::Integer, Class::Integer);
                }
                (None, TypeKind::Array(_, ArrayLength::Unknown)) => {}
                (None, _) => result.absorb(&self.classify(field.ty, start)?),
            }
        }
        result.settle().map(|()| result)
    }

    /// Like gcc, this looks at the first element alone and repeats its classes, even for an array with no elements.
    fn classify_array(self, element: Type, offset: u64, size: u64) -> Option<Eightbytes> {
        let mut result = Eightbytes::default();
        let (first, end) = (offset / 8, offset + size);
        if end.div_ceil(8) == first {
            return Some(result);
        }
        let pattern = self.classify(element, offset)?;
        let period = (offset % 8 + self.types.size(element)?).div_ceil(8).max(1);
        if size == 0 && period > 2 {
            return None;
        }
        for index in first..end.div_ceil(8) {
            let class = pattern.classes[(first + (index - first) % period) as usize];
            result.mark(index * 8, end.min(index * 8 + 8), class, class);
        }
        Some(result)
    }
}
