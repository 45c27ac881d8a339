//! Selects inline assembly. The instruction has one operand for each of the asm's, in their order.
//!
//! An operand on the x87 stack is pushed before the asm or popped after it. `Operand::Condition` stands in for it,
//! with its depth.

use super::Selector;
use super::address::{Purpose, Sum};
use super::calls::{Operands, X87};
use crate::md::id;
use crate::print::ASM_MODIFIERS;
use rucc_abi::{GENERAL, ST0, ST1, VECTOR, registers_for};
use rucc_modes::Mode;
use rucc_rtl::{
    Address, Asm, AsmData, AsmOperand, AsmOperandKind, AsmPiece, Base, Code, Immediates, Operand, Reg, RegSet, Role,
    SlotData, Value,
};

/// What the top two places of the x87 stack hold.
#[derive(Default)]
struct Stack {
    /// Each with whether the asm pops or overwrites it.
    inputs: [Option<(Value, bool)>; 2],
    outputs: [Option<(Mode, Option<Reg>)>; 2],
}

fn is_x87(mode: Mode, regs: RegSet) -> bool {
    matches!(mode, Mode::SF | Mode::DF | Mode::XF)
        && !regs.intersection(X87).is_empty()
        && regs.intersection(registers_for(mode)).is_empty()
}

fn fits_register(mode: Mode, regs: RegSet) -> bool {
    let usable = if mode.size() <= 8 { GENERAL.union(VECTOR) } else { registers_for(mode) };
    !regs.intersection(usable).is_empty()
}

impl Selector<'_> {
    pub(super) fn asm(&mut self, insn: Value, first_result: Option<Reg>) {
        let asm = Asm::from_u32(self.aux(insn));
        let data = self.function.asms[asm].clone();
        self.check_modifiers(&data);
        let (mut list, mut stack) = (Operands::default(), Stack::default());
        let (mut results, mut args) = (0.., 0..);
        for &AsmOperand { kind, mode } in &data.operands {
            if let AsmOperandKind::Output { regs, is_early } = kind {
                let result = results.next().and_then(|number| self.result(number, first_result));
                self.asm_output(&mut list, &mut stack, result, (mode, regs), is_early);
            } else if let Some(index) = args.next() {
                self.asm_input(&mut list, &mut stack, self.arg(insn, index), kind, &data);
            }
        }
        stack.inputs.iter().rev().flatten().for_each(|&(value, _)| self.push_x87(value));
        self.push_special(id::ASM, list, |special| {
            special.shape.clobbers = data.clobbers.intersection(GENERAL.union(VECTOR));
            (special.shape.clobbers_early, special.asm) = (true, Some(asm));
        });
        stack.outputs.into_iter().flatten().for_each(|(mode, result)| self.pop_x87(mode, result));
        for _ in stack.inputs.iter().flatten().filter(|(_, is_consumed)| !is_consumed) {
            self.pop_x87(Mode::XF, None);
        }
        self.results.clear();
    }

    fn check_modifiers(&mut self, data: &AsmData) {
        for piece in &data.template {
            if let AsmPiece::Operand(_, Some(letter)) = *piece
                && !ASM_MODIFIERS.contains(&letter)
            {
                self.error(format!("invalid 'asm': invalid operand code '{}'", letter.escape_ascii()));
            }
        }
    }

    fn asm_output(
        &mut self,
        list: &mut Operands,
        stack: &mut Stack,
        result: Option<Reg>,
        (mode, regs): (Mode, RegSet),
        is_early: bool,
    ) {
        if is_x87(mode, regs) {
            let depth = usize::from(!regs.contains(ST0));
            stack.outputs[depth] = Some((mode, result));
            list.add_other(Operand::Condition(depth as u8));
        } else if fits_register(mode, regs) {
            self.add_def(list, result, if is_early { Role::EarlyDef } else { Role::Def }, mode, regs);
        } else {
            self.reject_operand(list);
        }
    }

    fn asm_input(
        &mut self,
        list: &mut Operands,
        stack: &mut Stack,
        value: Value,
        kind: AsmOperandKind,
        data: &AsmData,
    ) {
        let mode = self.mode(value);
        match kind {
            AsmOperandKind::Tied(output) => {
                match (list.operands[usize::from(output)], list.constraints[usize::from(output)]) {
                    (Operand::Condition(depth), _) => {
                        stack.inputs[usize::from(depth)] = Some((value, true));
                        list.add_other(Operand::Condition(depth));
                    }
                    (Operand::Reg(_), constraint) if fits_register(mode, constraint.regs) => {
                        list.constraints[usize::from(output)].tied = Some(list.operands.len() as u8);
                        self.add_use(list, value, constraint.regs);
                    }
                    _ => self.reject_operand(list),
                }
            }
            AsmOperandKind::Input { regs, immediates, may_be_memory } => {
                // A symbol's address is no immediate in position-independent code, unless nothing else will do.
                let takes_symbols = self.is_position_fixed() || regs.is_empty() && !may_be_memory;
                let immediate = self.asm_immediate(value, immediates);
                if let Some(immediate) = immediate.filter(|it| takes_symbols || matches!(it, Operand::Imm(_))) {
                    list.add_other(immediate);
                } else if is_x87(mode, regs) {
                    let depth = usize::from(!regs.contains(ST0) || stack.inputs[0].is_some());
                    stack.inputs[depth] = Some((value, data.clobbers.contains([ST0, ST1][depth])));
                    list.add_other(Operand::Condition(depth as u8));
                } else if fits_register(mode, regs) {
                    self.add_use(list, value, regs);
                    list.constraints[list.operands.len() - 1].allows_memory = may_be_memory;
                } else if may_be_memory {
                    list.add_other(self.in_new_slot(value));
                } else {
                    self.reject_operand(list);
                }
            }
            _ => list.add_other(Operand::Mem(self.address(value, Purpose::PlainAccess))),
        }
    }

    fn asm_immediate(&self, value: Value, allowed: Immediates) -> Option<Operand> {
        match (allowed, self.int(value)) {
            (Immediates::None, _) => None,
            (Immediates::Range(low, high), int) => {
                let unsigned = self.function.constant_bits(value).and_then(|bits| i64::try_from(bits).ok());
                [int, int.and(unsigned)].into_iter().flatten().find(|int| (low..=high).contains(int)).map(Operand::Imm)
            }
            (Immediates::Any, Some(int)) => Some(Operand::Imm(int)),
            (Immediates::Any, None) => match self.sum(value, Purpose::Arithmetic) {
                Sum { base: Some(base), index: None, offset, .. } if self.code(base) == Code::SymbolRef => {
                    Some(Operand::Addr(Address {
                        anchor: self.anchor(base),
                        offset: offset as i32,
                        ..Address::default()
                    }))
                }
                _ => None,
            },
        }
    }

    fn in_new_slot(&mut self, value: Value) -> Operand {
        let slot = self.function.slots.push(SlotData::of(self.mode(value)));
        let address = self.function.slot_ref(slot);
        let store = self.derive(Code::Store, Mode::VOID, &[address, value]);
        self.todo.pop();
        self.select(store, [None; 2]);
        Operand::Mem(Address::at(Base::Slot(slot), 0))
    }

    fn reject_operand(&mut self, list: &mut Operands) {
        self.error("impossible constraint in 'asm'");
        list.add_other(Operand::Imm(0));
    }
}
