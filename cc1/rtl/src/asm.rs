//! Inline assembly, with its constraints already read.

use crate::{RegSet, id};
use rucc_modes::Mode;

id!(Asm, "asm");

/// The instruction's operands are those of `operands` that take one, in order, and its results likewise. An `asm goto`
/// is an ordinary one here: its labels lead to stubs that set an extra output, on which a `switch` follows.
#[derive(Clone, Debug)]
pub struct AsmData {
    pub template: Vec<AsmPiece>,
    pub operands: Vec<AsmOperand>,
    pub clobbers: RegSet,
    /// It may not be removed or merged.
    pub is_volatile: bool,
    /// It has a `memory` clobber or a memory operand.
    pub touches_memory: bool,
}

#[derive(Clone, Debug)]
pub enum AsmPiece {
    Text(Vec<u8>),
    /// An index into `operands`, and the modifier letter.
    Operand(u16, Option<u8>),
    /// `%=`: a number that no other copy of any asm in the unit has.
    Unique,
}

#[derive(Clone, Copy, Debug)]
pub struct AsmOperand {
    pub kind: AsmOperandKind,
    /// Of the value, or of the memory.
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug)]
pub enum AsmOperandKind {
    /// Gives a result in one of the registers. An early one is written before the inputs are all read.
    Output { regs: RegSet, is_early: bool },
    /// Takes a value: as an immediate if it proves to be one that is allowed, else in one of the registers.
    Input { regs: RegSet, immediates: Immediates, may_be_memory: bool },
    /// Takes a value, in the register of the output with this index.
    Tied(u16),
    /// Takes an address, and is the memory there.
    Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediates {
    None,
    Range(i64, i64),
    /// Any number, or a symbol's address plus a number.
    Any,
}
