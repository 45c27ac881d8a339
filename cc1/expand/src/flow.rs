//! Edges between blocks.
//!
//! Code that control cannot reach is expanded all the same, for the sake of its labels, into one block that never
//! gets an edge. That block and any others that prove unreachable are removed at the end.

use crate::function::Expander;
use rucc_modes::Mode;
use rucc_rtl::{Block, Code, Insn, Value};
use smallvec::SmallVec;

/// The chance of a branch that only errors and rare inputs take.
pub(crate) const RARELY: f32 = 0.001;

/// A count up to which `repeat` writes its body out instead of looping.
const UNROLLED_COUNT: u64 = 8;

/// A block where paths meet, with the value that each brings.
pub(crate) struct Join {
    block: Block,
    values: SmallVec<[Value; 2]>,
}

impl Expander<'_, '_> {
    pub fn is_dead(&self) -> bool {
        self.rtl.block == self.dead
    }

    pub fn new_blocks<const N: usize>(&mut self) -> [Block; N] {
        std::array::from_fn(|_| self.rtl.new_block())
    }

    /// Ends the current block. What follows is dead until a block is entered.
    pub fn end(&mut self, insn: Insn, successors: &[Block]) {
        if !self.is_dead() {
            self.rtl.end(insn, successors);
            self.rtl.block = self.dead;
        }
    }

    /// Ends the current block with `trap` or `unreachable`.
    pub fn stop(&mut self, code: Code) {
        self.end(Insn::new(code, Mode::VOID, &[]), &[]);
    }

    pub fn jump(&mut self, target: Block) {
        self.end(Insn::new(Code::Jump, Mode::VOID, &[]), &[target]);
    }

    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block, probability: Option<f32>) {
        if let Some(constant) = self.rtl.int_value(condition) {
            self.jump(if constant != 0 { if_true } else { if_false });
        } else if !self.is_dead() {
            self.rtl.branch(condition, if_true, if_false, probability);
            self.rtl.block = self.dead;
        }
    }

    /// Continues in a block that has all its predecessors.
    pub fn enter(&mut self, block: Block) {
        self.rtl.block = if self.rtl[block].preds.is_empty() { self.dead } else { block };
    }

    /// Falls into a block that has all its other predecessors.
    pub fn fall_into(&mut self, block: Block) {
        if !self.rtl[block].preds.is_empty() {
            self.jump(block);
            self.rtl.block = block;
        }
    }

    /// Falls into a block that may get predecessors later.
    pub fn start(&mut self, block: Block) {
        self.jump(block);
        self.rtl.block = block;
    }

    pub fn new_join(&mut self) -> Join {
        Join { block: self.rtl.new_block(), values: SmallVec::new() }
    }

    pub fn arrive(&mut self, join: &mut Join, value: Value) {
        if !self.is_dead() {
            join.values.push(value);
            self.jump(join.block);
        }
    }

    /// Continues after the join, and gives the value that was brought.
    pub fn merge(&mut self, join: Join, mode: Mode) -> Value {
        self.enter(join.block);
        match join.values[..] {
            [] => self.rtl.undefined(mode),
            [only] => only,
            _ => self.rtl.new_phi(join.block, mode, &join.values),
        }
    }

    /// Emits `body` to run only when `condition` holds.
    pub fn when(&mut self, condition: Value, probability: Option<f32>, body: impl FnOnce(&mut Self)) {
        let [then, after] = self.new_blocks();
        self.branch(condition, then, after, probability);
        self.enter(then);
        body(self);
        self.fall_into(after);
    }

    /// Gives the value of `first` when `condition` holds, and else that of `second`.
    pub fn either(
        &mut self,
        condition: Value,
        probability: Option<f32>,
        first: impl FnOnce(&mut Self) -> Value,
        second: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let ([then, otherwise], mut join) = (self.new_blocks(), self.new_join());
        self.branch(condition, then, otherwise, probability);
        self.enter(then);
        let value = first(self);
        self.arrive(&mut join, value);
        self.enter(otherwise);
        let value = second(self);
        self.arrive(&mut join, value);
        self.merge(join, self.rtl.mode(value))
    }

    /// Emits `body` for each DI index below `count`.
    pub fn repeat(&mut self, count: u64, mut body: impl FnMut(&mut Self, Value)) {
        if count <= UNROLLED_COUNT {
            for index in 0..count {
                let index = self.long(index as i64);
                body(self, index);
            }
        } else {
            let count = self.long(count as i64);
            self.count_up(count, body);
        }
    }

    /// Emits a loop that runs `body` for each DI index below `count`, which is not zero.
    pub fn count_up(&mut self, count: Value, body: impl FnOnce(&mut Self, Value)) {
        if self.is_dead() {
            return;
        }
        let ([head, after], zero) = (self.new_blocks(), self.long(0));
        self.start(head);
        let index = self.rtl.new_phi(head, Mode::DI, &[zero]);
        body(self, index);
        let next = self.rtl.binary_int(Code::Plus, index, 1);
        let goes_on = self.rtl.compare(Code::Ne, next, count);
        self.branch(goes_on, head, after, None);
        self.rtl.push_phi_arg(index, next);
        self.enter(after);
    }
}
