//! The forward scan before selection: use counts, epochs, and small changes that let more be folded.

use super::{Selector, lea_factor};
use rucc_modes::Mode;
use rucc_rtl::{Block, Code, Insn, Properties, Value};
use smallvec::SmallVec;

/// How many increments may be on their way down a block at once.
const MAX_HELD: usize = 8;

impl Selector<'_> {
    pub(super) fn prepare(&mut self, order: &[Block]) {
        for &block in order {
            if self.optimizes {
                self.use_stepped_values(block);
            }
            self.count_uses(block);
        }
        let mut epoch = 0;
        for &block in order {
            if self.optimizes {
                self.rearrange(block);
            }
            epoch += 1;
            let data = &self.function[block];
            for &value in data.insns.iter().chain([&data.terminator]) {
                let insn = &self.function[value];
                self.states[value.as_u32() as usize].epoch = epoch;
                self.has_highpart |= matches!(insn.code, Code::SmulHighpart | Code::UmulHighpart);
                epoch +=
                    u32::from(insn.code.is(Properties::WRITES) || insn.code == Code::Mem && !insn.facts.is_plain());
            }
        }
    }

    /// Where a block before has stepped a loop's variable, measures offsets from the new value, so that the old one
    /// dies at the step.
    fn use_stepped_values(&mut self, block: Block) {
        for position in 0..self.function[block].insns.len() {
            let value = self.function[block].insns[position];
            let Some((phi, offset)) = self.offset_from_phi(value).filter(|_| self.mode(value) == Mode::POINTER) else {
                continue;
            };
            let header = self.function.block_of(phi);
            let step_in_header = |arg| {
                let (_, amount) = self.offset_from_phi(arg).filter(|&(from, _)| from == phi)?;
                (header != block && self.function.block_of(arg) == header).then_some((arg, amount))
            };
            let step = self.function.args(phi).take(MAX_HELD).find_map(step_in_header);
            if let Some((step, amount)) = step.filter(|&(_, amount)| amount != offset) {
                let rest = self.function.int(Mode::POINTER, offset.wrapping_sub(amount));
                self.function[value] = Insn::new(Code::Plus, Mode::POINTER, &[step, rest]);
                self.track_new_values();
            }
        }
    }

    fn offset_from_phi(&self, value: Value) -> Option<(Value, i64)> {
        let [phi, offset] = (self.code(value) == Code::Plus).then(|| self.args(value))?;
        self.int(offset).filter(|_| self.code(phi) == Code::Phi).map(|offset| (phi, offset))
    }

    fn count_uses(&mut self, block: Block) {
        for value in self.function[block].all_insns() {
            let is_phi = self.function.code(value) == Code::Phi;
            for arg in self.function.args(value) {
                let state = &mut self.states[arg.as_u32() as usize];
                state.uses += 1;
                state.feeds_phi |= is_phi;
                state.is_step |= is_phi && self.function.args(arg).next() == Some(value);
            }
        }
    }

    /// Moves each step of a loop's variable down to its first use, so that the old value is dead by then and the two
    /// can share a register. Also takes an address's scale out of multiplications.
    fn rearrange(&mut self, block: Block) {
        let mut held = SmallVec::<[Value; MAX_HELD]>::new();
        let mut old = std::mem::take(&mut self.todo);
        old.append(&mut self.function[block].insns);
        for value in old.drain(..) {
            if !held.is_empty() && self.function.args(value).any(|arg| held.contains(&arg)) {
                if self.is_final_comparison(value, block) {
                    held.push(value);
                    continue;
                }
                self.release(&mut held, value, block);
            }
            if held.len() < MAX_HELD && self.is_step(value) {
                held.push(value);
            } else {
                self.split_scale(value, block);
                self.function[block].insns.push(value);
            }
        }
        self.function[block].insns.extend(held);
        self.todo = old;
    }

    fn is_step(&self, value: Value) -> bool {
        self.code(value) == Code::Plus
            && self.state(value).feeds_phi
            && self.code(self.arg(value, 0)) == Code::Phi
            && self.function.is_constant(self.arg(value, 1))
    }

    /// While a terminator is being selected: the step of a phi that its block makes, and its amount.
    pub(super) fn step_before_branch(&self, phi: Value) -> Option<(Value, i64)> {
        let block = &self.function[self.block];
        if self.root != block.terminator || self.code(phi) != Code::Phi {
            return None;
        }
        let is_its_step = |&value: &Value| self.is_step(value) && self.arg(value, 0) == phi;
        let next = self.todo.iter().rev().take(MAX_HELD).copied().find(is_its_step)?;
        Some((next, self.int(self.arg(next, 1))?))
    }

    fn is_final_comparison(&self, value: Value, block: Block) -> bool {
        self.code(value).is(Properties::COMPARISON)
            && self.state(value).uses == 1
            && self.function.args(self.function[block].terminator).next() == Some(value)
    }

    fn release(&mut self, held: &mut SmallVec<[Value; MAX_HELD]>, user: Value, block: Block) {
        held.retain(|&mut value| {
            let is_used = self.function.args(user).any(|arg| arg == value);
            self.function[block].insns.extend(is_used.then_some(value));
            !is_used
        });
    }

    /// Turns `x * 24` into `x * 3 << 3`, whose shift an address can do.
    fn split_scale(&mut self, value: Value, block: Block) {
        if self.code(value) != Code::Mult || self.mode(value) != Mode::POINTER {
            return;
        }
        let [operand, factor] = self.args(value);
        let (number, odd) = (self.number(factor), lea_factor(self.number(factor)));
        if odd > 1 && matches!(number / odd, 2 | 4 | 8) {
            let (odd, count) =
                (self.function.int(Mode::POINTER, odd), self.function.int(Mode::QI, (number / odd).ilog2().into()));
            let loc = self.function.loc_of(value);
            let product = self.function.push(block, Insn::new(Code::Mult, Mode::POINTER, &[operand, odd]), loc);
            self.function[value] = Insn::new(Code::Ashift, Mode::POINTER, &[product, count]);
            self.track_new_values();
            self.state_mut(product).uses = 1;
        }
    }
}
