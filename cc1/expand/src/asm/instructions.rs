//! The few instructions that expansion itself writes as asms.

use super::draft::{Draft, push_register};
use crate::function::Expander;
use crate::objects::Object;
use rucc_abi::{GENERAL, RAX, RBP, RBX, RCX, RDX};
use rucc_modes::Mode;
use rucc_rtl::{AsmOperandKind, FunctionFlags, HardReg, RegSet, Value};

impl Expander<'_, '_> {
    pub fn read_register(&mut self, reg: HardReg, mode: Mode, is_volatile: bool) -> Value {
        let mut draft = Draft::new(is_volatile);
        let output = draft.output(rucc_abi::registers_for(mode), mode);
        draft.text(if mode.is_int() { "mov " } else { "movaps " });
        push_register(&mut draft.data.template, reg, mode.size(), None);
        draft.text(",");
        draft.operand(output);
        self.emit_asm(draft)[0]
    }

    pub fn write_register(&mut self, reg: HardReg, value: Value) {
        let (mut draft, mode) = (Draft::new(true), self.rtl.mode(value));
        let input = draft.input(rucc_abi::registers_for(mode), mode, value);
        draft.text(if mode.is_int() { "mov " } else { "movaps " });
        draft.operand(input);
        draft.text(",");
        push_register(&mut draft.data.template, reg, mode.size(), None);
        self.emit_asm(draft);
    }

    /// An instruction whose one operand is memory.
    pub fn instruction_on(&mut self, mnemonic: &str, object: Object) {
        let mut draft = Draft::new(true);
        let memory = draft.add(AsmOperandKind::Memory, Mode::BLK, Some(self.address(object)));
        draft.text(mnemonic);
        draft.operand(memory);
        self.emit_asm(draft);
    }

    /// `__builtin_unwind_init`.
    pub fn clobber_all_registers(&mut self) {
        let mut draft = Draft::new(true);
        draft.data.clobbers = GENERAL.without(RBP);
        self.emit_asm(draft);
        self.frame_address(0);
        self.rtl.flags |= FunctionFlags::NEVER_INLINE;
    }

    /// `cmpxchg16b`, which gives the old value.
    pub fn compare_and_swap_pair(&mut self, address: Value, expected: Value, desired: Value) -> Value {
        let mut draft = Draft::new(true);
        let (expected, desired) = (self.halves(expected), self.halves(desired));
        let outputs = [RAX, RDX].map(|reg| draft.output(RegSet::of(&[reg]), Mode::DI));
        for (half, reg) in [RBX, RCX].into_iter().enumerate() {
            draft.add(AsmOperandKind::Tied(outputs[half]), Mode::DI, Some(expected[half]));
            draft.input(RegSet::of(&[reg]), Mode::DI, desired[half]);
        }
        let memory = draft.add(AsmOperandKind::Memory, Mode::TI, Some(address));
        draft.text("lock cmpxchg16b ");
        draft.operand(memory);
        let results = self.emit_asm(draft);
        self.join_halves([results[0], results[1]])
    }
}
