//! The instructions that prologues and epilogues are made of, on hard registers.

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
    pub fn build(self, _function: &mut Function) -> Insn {
        unimplemented!()
    }
}
