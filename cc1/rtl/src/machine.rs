//! Selected and allocated RTL: instructions of the machine description, with operands and constraints.
//!
//! A block holds `machine` and `copy` instructions, and ends in a `machine`, `jump` or `unreachable`. Selected RTL is
//! SSA over pseudo registers: a `phi`'s operand 0 is its result, and one register or immediate follows for each
//! predecessor. Allocated RTL has only hard registers, and no phis.
//!
//! An operand may name a pseudo of a wider mode than its constraint's, and then means the low part; such a
//! definition still fills the register, and the upper bits may matter. A `copy` moves the bytes of its own mode.
//! The flags register is no operand: the selector puts each reader of the flags after
//! their writer in one block, and only copies and rematerializable instructions may come between.

use crate::{Asm, Call, Code, Function, Insn, JumpTable, Reg, RegSet, Slot, Symbol, Value};
use rucc_modes::Mode;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    Imm(i64),
    Mem(Address),
    /// An address as a number or as the target of a call, rather than the memory there.
    Addr(Address),
    /// A condition code, in the target's numbering.
    Condition(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Base {
    #[default]
    None,
    Reg(Reg),
    /// This and the next three become a register and an offset once the frame is laid out.
    Slot(Slot),
    Incoming,
    Outgoing,
    /// The lowest address above the outgoing arguments, where the latest `alloca` lies.
    Dynamic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Anchor {
    #[default]
    None,
    Symbol(Symbol),
    /// An index into `Function::library_names`.
    Library(u32),
    /// This constant, in read-only memory aligned to its size.
    Constant(Value),
    Table(JumpTable),
}

/// `anchor + base + index * scale + offset`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address {
    pub anchor: Anchor,
    pub base: Base,
    pub index: Option<Reg>,
    pub offset: i32,
    pub scale: u8,
    /// How the anchor is reached, and the segment, in the target's numbering. 0 is plain.
    pub relocation: u8,
}

impl Address {
    pub fn at(base: Base, offset: i32) -> Self {
        Self { base, offset, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Read as the instruction starts. So are the registers of every address, which are general ones.
    Use,
    /// Written as it ends, so it may share a register with a use.
    Def,
    /// Written as it starts, so it shares a register with no use but the one that it is tied to.
    EarlyDef,
}

/// What the allocator must make of an operand that is a pseudo register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constraint {
    pub role: Role,
    pub mode: Mode,
    /// Empty for a value that lives in memory alone, as XF does.
    pub regs: RegSet,
    /// On a definition: the index of the use whose place it must share.
    pub tied: Option<u8>,
    /// A spill slot will do, if no other operand is in memory. A tied pair counts as one, and both must allow it.
    pub allows_memory: bool,
}

/// Where control goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// On to the next, after a call that needs an aligned stack.
    Call,
    /// To successor 0 if the condition holds, else to successor 1.
    Branch,
    /// To one of the successors, through a register or table.
    Indirect,
    /// Out of the function, by a return or a sibling call: the epilogue goes before it.
    Leave,
    /// Nowhere in this function, with the frame left as it is.
    Stop,
}

#[derive(Clone, Debug)]
pub struct Shape {
    /// One for each operand.
    pub constraints: Cow<'static, [Constraint]>,
    /// Destroyed as the instruction ends. Operands may be in them, unless `clobbers_early`.
    pub clobbers: RegSet,
    pub clobbers_early: bool,
    /// Two uses whose operands may be exchanged, if both are registers.
    pub commutative: Option<(u8, u8)>,
    pub flow: Flow,
}

/// An instruction of the machine description, with its iterators expanded.
#[derive(Debug)]
pub struct Pattern {
    pub name: &'static str,
    pub shape: Shape,
}

/// What makes one machine instruction differ from others of its pattern.
#[derive(Clone, Debug)]
pub struct Special {
    pub shape: Shape,
    pub call: Option<Call>,
    pub asm: Option<Asm>,
}

impl Insn {
    const NOT_SPECIAL: u32 = (1 << 31) - 1;
    const REMATERIALIZABLE: u32 = 1 << 31;

    /// Of a `machine` instruction: its index in `Function::patterns`.
    #[inline]
    pub fn pattern(&self) -> u16 {
        self.facts.bits()
    }

    /// It defines operand 0 from no register and no memory that can change, and leaves the flags alone. The allocator
    /// may repeat it anywhere or drop it, and if its operand 1 is memory, may use that in place of a spill slot.
    pub fn is_rematerializable(&self) -> bool {
        self.code == Code::Machine && self.aux() & Self::REMATERIALIZABLE != 0
    }

    pub fn rematerializable(self) -> Self {
        self.with_aux(self.aux() | Self::REMATERIALIZABLE)
    }
}

impl Function {
    pub fn new_pseudo(&mut self, mode: Mode) -> Reg {
        self.pseudo_modes.push(mode);
        Reg::from_u32(Reg::FIRST_PSEUDO + self.pseudo_modes.len() as u32 - 1)
    }

    #[inline]
    pub fn pseudo_mode(&self, reg: Reg) -> Mode {
        self.pseudo_modes[(reg.as_u32() - Reg::FIRST_PSEUDO) as usize]
    }

    pub fn set_pseudo_mode(&mut self, reg: Reg, mode: Mode) {
        self.pseudo_modes[(reg.as_u32() - Reg::FIRST_PSEUDO) as usize] = mode;
    }

    /// One more than the highest register's number.
    pub fn reg_count(&self) -> usize {
        Reg::FIRST_PSEUDO as usize + self.pseudo_modes.len()
    }

    /// Makes a `copy` or a `phi` of machine operands.
    pub fn with_operands(&mut self, code: Code, mode: Mode, operands: &[Operand]) -> Insn {
        let start = self.operand_pool.len() as u32;
        self.operand_pool.extend_from_slice(operands);
        Insn::from_words(code, mode, [start, operands.len() as u32, Insn::NOT_SPECIAL])
    }

    pub fn machine(&mut self, pattern: u16, operands: &[Operand]) -> Insn {
        self.with_operands(Code::Machine, Mode::VOID, operands).with_facts(crate::Facts::from_bits_retain(pattern))
    }

    pub fn special_machine(&mut self, pattern: u16, operands: &[Operand], special: Special) -> Insn {
        self.specials.push(special);
        self.machine(pattern, operands).with_aux(self.specials.len() as u32 - 1)
    }

    /// The same instruction with operands of its own.
    pub fn duplicate_machine(&mut self, mut insn: Insn) -> Insn {
        let start = self.operand_pool.len() as u32;
        self.operand_pool.extend_from_within(insn.pool_range());
        insn.set_word(0, start);
        insn
    }

    #[inline]
    pub fn operands(&self, insn: Value) -> &[Operand] {
        self.operands_of(&self[insn])
    }

    #[inline]
    pub fn operands_of(&self, insn: &Insn) -> &[Operand] {
        &self.operand_pool[insn.pool_range()]
    }

    #[inline]
    pub fn operands_mut(&mut self, insn: Value) -> &mut [Operand] {
        let range = self[insn].pool_range();
        &mut self.operand_pool[range]
    }

    #[inline]
    pub fn special(&self, insn: Value) -> Option<&Special> {
        self.specials.get((self[insn].aux() & !Insn::REMATERIALIZABLE) as usize)
    }

    /// Of a `machine` instruction.
    #[inline]
    pub fn shape(&self, insn: Value) -> &Shape {
        self.special(insn).map_or_else(|| &self.patterns[usize::from(self[insn].pattern())].shape, |it| &it.shape)
    }
}
