//! Gives arguments and results their places.

use crate::registers::*;
use rucc_modes::Mode;
use rucc_rtl::{HardReg, Part, Place, RegSet, Signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    SystemV,
    Microsoft,
}

pub const VECTOR_ARGUMENTS: u8 = 8;

impl Convention {
    pub fn general_arguments(self) -> &'static [HardReg] {
        match self {
            Self::SystemV => &[RDI, RSI, RDX, RCX, R8, R9],
            Self::Microsoft => &[RCX, RDX, R8, R9],
        }
    }

    pub fn clobbers(self) -> RegSet {
        let always = RegSet::of(&[RAX, RCX, RDX, R8, R9, R10, R11]);
        match self {
            Self::SystemV => always.with(RSI).with(RDI).union(VECTOR),
            Self::Microsoft => (0..6).map(xmm).fold(always, RegSet::with),
        }
    }
}

/// Builds a signature one argument at a time. An argument is given as its pieces: the modes of the scalars that
/// registers would hold, each an eightbyte or a whole vector.
pub struct Assigner {
    pub signature: Signature,
    /// How many argument registers of each kind are taken.
    pub general_count: u8,
    pub vector_count: u8,
    convention: Convention,
}

impl Assigner {
    pub fn new(convention: Convention) -> Self {
        // Microsoft's callers leave room for the register arguments below the others.
        let stack_size = if convention == Convention::Microsoft { 32 } else { 0 };
        let signature = Signature { clobbers: convention.clobbers(), stack_size, ..Signature::default() };
        Self { signature, general_count: 0, vector_count: 0, convention }
    }

    /// Whether the registers that are left can take all of an argument's pieces.
    pub fn fits_registers(&self, pieces: &[Mode]) -> bool {
        let general = pieces.iter().filter(|mode| mode.is_int()).count();
        let general_left = self.convention.general_arguments().len() - usize::from(self.general_count);
        match self.convention {
            _ if pieces.contains(&Mode::XF) => false,
            Convention::SystemV => {
                general <= general_left && pieces.len() - general <= usize::from(VECTOR_ARGUMENTS - self.vector_count)
            }
            Convention::Microsoft => pieces.len() <= general_left,
        }
    }

    /// Passes pieces in registers if they all fit, and else one after another on the stack, aligned to `align`.
    pub fn pieces(&mut self, pieces: &[Mode], align: u32) {
        let in_registers = self.fits_registers(pieces);
        for (index, &mode) in pieces.iter().enumerate() {
            let place = match in_registers {
                true => Place::Reg(self.next_register(mode)),
                false => Place::Stack(self.reserve_stack(mode.size(), if index == 0 { align } else { 8 })),
            };
            self.placed(mode, place);
        }
    }

    pub fn scalar(&mut self, mode: Mode) {
        self.pieces(&[mode], mode.alignment());
    }

    /// Passes a copy of an aggregate on the stack.
    pub fn memory(&mut self, size: u32, align: u32) {
        let offset = self.reserve_stack(size, align);
        self.placed(Mode::POINTER, Place::Memory { offset, size, align });
    }

    /// Adds a parameter outside the usual sequence, such as the static chain.
    pub fn placed(&mut self, mode: Mode, place: Place) {
        self.signature.params.push(Part { mode, place, is_unaliased: false });
    }

    /// Returns the pieces of a result in registers.
    pub fn results(&mut self, pieces: &[Mode]) {
        let (mut general, mut vector, mut x87) = (0, 0, 0);
        for &mode in pieces {
            let (regs, used) = match mode {
                Mode::XF => ([ST0, ST1], &mut x87),
                _ if mode.is_int() => ([RAX, RDX], &mut general),
                _ => ([xmm(0), xmm(1)], &mut vector),
            };
            self.signature.results.push(Part { mode, place: Place::Reg(regs[*used]), is_unaliased: false });
            *used += 1;
        }
    }

    fn next_register(&mut self, mode: Mode) -> HardReg {
        let reg = match mode.is_int() {
            true => self.convention.general_arguments()[usize::from(self.general_count)],
            false => xmm(self.vector_count),
        };
        // Microsoft's argument takes a position in both sequences.
        let takes_both = self.convention == Convention::Microsoft;
        self.general_count += u8::from(takes_both || mode.is_int());
        self.vector_count += u8::from(takes_both || !mode.is_int());
        reg
    }

    fn reserve_stack(&mut self, size: u32, align: u32) -> u32 {
        let offset = self.signature.stack_size.next_multiple_of(align.max(8));
        self.signature.stack_size = offset + size.next_multiple_of(8);
        if align > 16 {
            self.signature.stack_align = self.signature.stack_align.max(align);
        }
        offset
    }
}

/// The System V signature of a function of scalars, in which a TI takes two DI parts, the low one first.
pub fn scalar_signature(params: &[Mode], result: Option<Mode>) -> Signature {
    fn pieces(mode: &Mode) -> &[Mode] {
        if *mode == Mode::TI { &[Mode::DI; 2] } else { std::slice::from_ref(mode) }
    }
    let mut assigner = Assigner::new(Convention::SystemV);
    for mode in params {
        assigner.pieces(pieces(mode), mode.alignment());
    }
    assigner.results(result.as_ref().map_or(&[], pieces));
    assigner.signature
}
