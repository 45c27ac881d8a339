//! Selects calls, returns and the function's entry, whose operands and registers come from a signature.

use super::Selector;
use crate::md::{PATTERNS, id, relocation};
use rucc_abi::{GENERAL, R10, R11, RAX, ST0, ST1, VECTOR, registers_for};
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{
    Address, Call, Code, Constraint, HardReg, Operand, Part, Place, Reg, RegSet, Role, Shape, Special, SymbolFlags,
    Value,
};
use smallvec::SmallVec;

pub const X87: RegSet = RegSet::of(&[ST0, ST1]);

/// The operands of an instruction whose constraints no pattern gives.
#[derive(Default)]
pub struct Operands {
    pub operands: SmallVec<[Operand; 8]>,
    pub constraints: Vec<Constraint>,
    /// Results to move to the other kind of register afterwards: where each goes, and where it is.
    conversions: SmallVec<[(Reg, Reg); 1]>,
}

impl Operands {
    pub fn add(&mut self, operand: Operand, role: Role, mode: Mode, regs: RegSet) {
        self.operands.push(operand);
        self.constraints.push(Constraint { role, mode, regs, tied: None, allows_memory: false });
    }

    /// An operand that is not a register.
    pub fn add_other(&mut self, operand: Operand) {
        self.add(operand, Role::Use, Mode::POINTER, RegSet::EMPTY);
    }
}

fn register_of(part: &Part) -> HardReg {
    let Place::Reg(reg) = part.place else { panic!("lowering left an argument on the stack") };
    reg
}

/// The mode in which a value goes to one of `regs`, if those are not of its own kind.
fn foreign_mode(mode: Mode, regs: RegSet) -> Option<Mode> {
    registers_for(mode).intersection(regs).is_empty().then_some(if mode.is_int() { Mode::DF } else { Mode::DI })
}

impl Selector<'_> {
    pub(super) fn add_use(&mut self, list: &mut Operands, value: Value, regs: RegSet) {
        let (mut reg, mut mode) = (self.register_here(value), self.mode(value));
        if let Some(foreign) = foreign_mode(mode, regs) {
            let own = std::mem::replace(&mut reg, self.function.new_pseudo(foreign));
            self.convert(reg, own);
            mode = foreign;
        }
        list.add(Operand::Reg(reg), Role::Use, mode, regs.intersection(registers_for(mode)));
    }

    pub(super) fn add_def(&mut self, list: &mut Operands, result: Option<Reg>, role: Role, mode: Mode, regs: RegSet) {
        let foreign = foreign_mode(mode, regs);
        let mode = foreign.unwrap_or(mode);
        let reg = result.filter(|_| foreign.is_none()).unwrap_or_else(|| self.function.new_pseudo(mode));
        list.conversions.extend(result.filter(|&result| result != reg).map(|result| (result, reg)));
        list.add(Operand::Reg(reg), role, mode, regs.intersection(registers_for(mode)));
    }

    fn convert(&mut self, to: Reg, from: Reg) {
        let pattern = if self.function.pseudo_mode(to).is_int() { id::TO_GENERAL } else { id::TO_VECTOR };
        self.push(pattern, &[Operand::Reg(to), Operand::Reg(from)]);
    }

    /// `complete` fills in what the pattern and the operands leave open.
    pub(super) fn push_special(&mut self, pattern: u16, list: Operands, complete: impl FnOnce(&mut Special)) {
        let shape = Shape { constraints: list.constraints.into(), ..PATTERNS[usize::from(pattern)].shape };
        let mut special = Special { shape, call: None, asm: None };
        complete(&mut special);
        let insn = self.function.special_machine(pattern, &list.operands, special);
        self.push_insn(insn);
        for (to, from) in list.conversions {
            self.convert(to, from);
        }
    }

    pub(super) fn define_params(&mut self) {
        let mut list = Operands::default();
        for (index, reg) in std::mem::take(&mut self.params).into_iter().rev() {
            let part = self.function.signature.params[index as usize];
            self.add_def(&mut list, Some(reg), Role::Def, part.mode, RegSet::of(&[register_of(&part)]));
        }
        self.root = self.function[rucc_rtl::Block::ENTRY].terminator;
        self.push_special(id::ENTRY, list, |_| {});
        for &insn in &self.pending {
            self.function.set_loc_of(insn, self.function.loc);
        }
    }

    pub(super) fn return_(&mut self, insn: Value) {
        let mut list = Operands::default();
        // The last result goes on the x87 stack first.
        for index in (0..self.function.raw_args(insn).len()).rev() {
            let (value, reg) = (self.arg(insn, index), register_of(&self.function.signature.results[index]));
            match X87.contains(reg) {
                true => self.push_x87(value),
                false => self.add_use(&mut list, value, RegSet::of(&[reg])),
            }
        }
        self.push_special(id::RETURN, list, |_| {});
    }

    pub(super) fn push_x87(&mut self, value: Value) {
        let pattern = match self.mode(value) {
            Mode::SF => id::PUSH_X87SF,
            Mode::DF => id::PUSH_X87DF,
            _ => id::PUSH_X87XF,
        };
        self.emit(pattern, [None; 2], &[value]);
    }

    pub(super) fn pop_x87(&mut self, mode: Mode, result: Option<Reg>) {
        let pattern = match mode {
            _ if result.is_none() => id::DROP_X87,
            Mode::SF => id::POP_X87SF,
            Mode::DF => id::POP_X87DF,
            _ => id::POP_X87XF,
        };
        self.emit(pattern, [result, None], &[]);
    }

    /// The register for result `number` of the call or asm being selected, if it is wanted.
    pub(super) fn result(&self, number: usize, first: Option<Reg>) -> Option<Reg> {
        let later = self.results.iter().find(|&&(own, _)| own as usize == number).map(|&(_, reg)| reg);
        if number == 0 { first } else { later }
    }

    pub(super) fn call(&mut self, insn: Value, first_result: Option<Reg>) {
        self.constants.forget_recent();
        let (call, is_sibling) = (Call::from_u32(self.aux(insn)), self.code(insn) == Code::Sibcall);
        self.function.calls[call].behavior = self.function.call_behavior(insn, self.globals);
        let mut list = Operands::default();
        list.add_other(Operand::Imm(0));
        for index in 0..self.function.calls[call].signature.params.len() {
            let reg = register_of(&self.function.calls[call].signature.params[index]);
            self.add_use(&mut list, self.arg(insn, index + 1), RegSet::of(&[reg]));
        }
        if let Some(count) = self.function.calls[call].vector_count {
            let count = self.function.int(Mode::SI, count.into());
            self.add_use(&mut list, count, RegSet::of(&[RAX]));
        }
        self.set_target(&mut list, self.arg(insn, 0), is_sibling);
        let results = if is_sibling { SmallVec::new() } else { self.function.calls[call].signature.results.clone() };
        for (number, part) in results.iter().enumerate() {
            let (reg, result) = (register_of(part), self.result(number, first_result));
            if result.is_some() && !X87.contains(reg) {
                self.add_def(&mut list, result, Role::Def, part.mode, RegSet::of(&[reg]));
            }
        }
        let clobbers = if is_sibling { RegSet::EMPTY } else { self.function.calls[call].signature.clobbers };
        self.push_special(if is_sibling { id::SIBCALL } else { id::CALL }, list, |special| {
            (special.shape.clobbers, special.call) = (clobbers.intersection(GENERAL.union(VECTOR)), Some(call));
        });
        for (number, part) in results.iter().enumerate().filter(|(_, part)| X87.contains(register_of(part))) {
            self.pop_x87(part.mode, self.result(number, first_result));
        }
        self.results.clear();
    }

    fn set_target(&mut self, list: &mut Operands, callee: Value, is_sibling: bool) {
        // The epilogue before a sibling call restores every other register, and gives up the frame.
        let regs = if is_sibling { RegSet::of(&[RAX, R10, R11]) } else { GENERAL };
        let regs = list.constraints.iter().fold(regs, |regs, argument| regs.difference(argument.regs));
        list.constraints[0] = Constraint { regs, allows_memory: !is_sibling, ..list.constraints[0] };
        list.operands[0] = match self.code(callee) {
            Code::SymbolRef | Code::LibraryRef => self.named_target(callee),
            _ if !is_sibling && self.is_foldable_load(callee) => Operand::Mem(self.memory(callee)),
            _ => Operand::Reg(self.register_here(callee)),
        };
    }

    fn named_target(&self, callee: Value) -> Operand {
        let flags = if self.code(callee) == Code::SymbolRef { self.symbol(callee).flags } else { SymbolFlags::empty() };
        let target = Address { anchor: self.anchor(callee), ..Address::default() };
        if flags.contains(SymbolFlags::BINDS_LOCALLY) {
            Operand::Addr(target)
        } else if flags.contains(SymbolFlags::NO_PLT) || !self.function.options.has(Flag::Plt) {
            Operand::Mem(Address { relocation: relocation::GOT, ..target })
        } else {
            Operand::Addr(Address { relocation: if self.is_position_fixed() { 0 } else { relocation::PLT }, ..target })
        }
    }
}
