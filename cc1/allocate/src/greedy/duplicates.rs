//! An interval puts a value in one place at a time, but a copy leaves it in two. This follows values along paths that
//! have one way in, drops the copies whose target already holds the value, and reloads from a register where one does.

use rucc_abi::registers_for;
use rucc_rtl::{Base, Code, Function, HardReg, Operand, RegSet, Role, Slot, Value};

/// How many slots' contents are remembered.
const MAX_SLOTS: usize = 8;

/// The low `size` bytes of the value with this number.
#[derive(Clone, Copy, Default)]
struct Content {
    number: u32,
    size: u32,
}

impl Content {
    fn equals(self, other: Self, size: u32) -> bool {
        self.number == other.number && self.size.min(other.size) >= size
    }
}

#[derive(Clone, Default)]
struct Contents {
    /// The registers that have an entry in `regs`.
    known: RegSet,
    regs: [Content; 32],
    /// The latest first.
    slots: [Option<(Slot, Content)>; MAX_SLOTS],
}

fn hard_reg(operand: Operand) -> Option<HardReg> {
    if let Operand::Reg(reg) = operand { reg.hard().filter(|reg| reg.0 < 32) } else { None }
}

fn slot(operand: Operand) -> Option<Slot> {
    match operand {
        Operand::Mem(address) if let Base::Slot(slot) = address.base => Some(slot),
        _ => None,
    }
}

impl Contents {
    fn get(&self, place: Operand) -> Option<Content> {
        match hard_reg(place) {
            Some(reg) => self.known.contains(reg).then(|| self.regs[usize::from(reg.0)]),
            None => self.slots.iter().flatten().find(|entry| Some(entry.0) == slot(place)).map(|entry| entry.1),
        }
    }

    fn set(&mut self, place: Operand, content: Content) {
        self.forget(place);
        if let Some(reg) = hard_reg(place) {
            (self.known, self.regs[usize::from(reg.0)]) = (self.known.with(reg), content);
        } else if let Some(slot) = slot(place) {
            self.slots.rotate_right(1);
            self.slots[0] = Some((slot, content));
        }
    }

    fn forget(&mut self, place: Operand) {
        if let Some(reg) = hard_reg(place) {
            self.known = self.known.without(reg);
        } else if let Some(slot) = slot(place) {
            self.slots.iter_mut().for_each(|entry| _ = entry.take_if(|entry| entry.0 == slot));
        }
    }

    /// Returns whether the instruction is needed. `insn` numbers the value that it copies, if that is new.
    fn follow(&mut self, function: &mut Function, insn: Value) -> bool {
        if function.code(insn) == Code::Machine {
            let shape = function.shape(insn);
            self.known = self.known.difference(shape.clobbers);
            let operands = function.operands(insn).iter().zip(shape.constraints.iter());
            operands.filter(|(_, constraint)| constraint.role != Role::Use).for_each(|(&place, _)| self.forget(place));
        }
        if function.code(insn) != Code::Copy {
            return true;
        }
        let (mode, target, source) = (function.mode(insn), function.operands(insn)[0], function.operands(insn)[1]);
        let content = self.get(source).unwrap_or_else(|| {
            let content = Content { number: insn.as_u32(), size: u32::MAX };
            self.set(source, content);
            content
        });
        if self.get(target).is_some_and(|old| old.equals(content, mode.size())) {
            return false;
        }
        if slot(source).is_some() {
            let mut holders = self.known.intersection(registers_for(mode)).iter();
            if let Some(reg) = holders.find(|reg| self.regs[usize::from(reg.0)].equals(content, mode.size())) {
                function.operands_mut(insn)[1] = Operand::Reg(reg.into());
            }
        }
        self.set(target, Content { size: content.size.min(mode.size()), ..content });
        true
    }
}

pub fn drop_idle_copies(function: &mut Function) {
    let mut pending = Vec::new();
    for start in function.block_ids() {
        if !function[start].is_removed() && function[start].preds.len() != 1 {
            pending.push((start, Contents::default()));
        }
        while let Some((block, mut contents)) = pending.pop() {
            let mut insns = std::mem::take(&mut function[block].insns);
            insns.retain(|&insn| contents.follow(function, insn));
            function[block].insns = insns;
            contents.follow(function, function[block].terminator);
            let only_from_here = function[block].succ_blocks().filter(|&next| function[next].preds.len() == 1);
            pending.extend(only_from_here.map(|next| (next, contents.clone())));
        }
    }
}
