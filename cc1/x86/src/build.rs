//! The instructions that prologues and epilogues are made of, on hard registers.

use crate::md::id;
use crate::rewrite::machine_move;
use rucc_modes::Mode;
use rucc_rtl::{Address, Function, HardReg, Insn, Operand};

#[derive(Clone, Copy, Debug)]
pub enum FrameInsn {
    Push(HardReg),
    Pop(HardReg),
    /// Destination and source.
    Move(Mode, Operand, Operand),
    LoadAddress(HardReg, Address),
    Add(HardReg, i32),
    AddRegister(HardReg, HardReg),
    And(HardReg, i32),
    Leave,
    EndBranch,
    /// Lowers the stack pointer by this many pages, touching each, and may change r11.
    ProbePages(u32),
    ZeroUpper,
}

impl FrameInsn {
    pub fn build(self, function: &mut Function) -> Insn {
        let reg = |reg: HardReg| Operand::Reg(reg.into());
        let imm = |int: i32| Operand::Imm(int.into());
        let (pattern, operands): (u16, &[Operand]) = match self {
            Self::Push(source) => (id::PUSH, &[reg(source)]),
            Self::Pop(target) => (id::POP, &[reg(target)]),
            Self::Move(mode, target, source) => return machine_move(function, mode, target, source),
            Self::LoadAddress(target, address) => (id::LEADI, &[reg(target), Operand::Addr(address)]),
            Self::Add(target, int @ -0x7fff_ffff..0) => (id::SUBDI3, &[reg(target), reg(target), imm(-int)]),
            Self::Add(target, int) => (id::ADDDI3, &[reg(target), reg(target), imm(int)]),
            Self::AddRegister(target, source) => (id::ADDDI3, &[reg(target), reg(target), reg(source)]),
            Self::And(target, int) => (id::ANDDI3, &[reg(target), reg(target), imm(int)]),
            Self::Leave => (id::LEAVE, &[]),
            Self::EndBranch => (id::ENDBR, &[]),
            Self::ProbePages(count) => (id::PROBE_PAGES, &[Operand::Imm(count.into())]),
            Self::ZeroUpper => (id::VZEROUPPER, &[]),
        };
        function.machine(pattern, operands)
    }
}
