//! Rewrites blocks by the capability table.
//!
//! A lowering emits any generic RTL, which is then lowered in its turn, so each takes one small step. Blocks are
//! visited in reverse postorder, so an operand is lowered before its uses, those in phis aside.

use crate::arguments::has_stack_parts;
use crate::capabilities::{Answer, Capabilities};
use crate::lowerings::pairs::Pairs;
use crate::operation::has_rows;
use rucc_modes::Mode;
use rucc_rtl::{Block, Builder, Code, Function, Insn, Properties, SlotData, Value};
use rucc_tokens::Loc;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::{Deref, DerefMut};

pub struct Lowerer<'f> {
    builder: Builder<'f>,
    pub capabilities: &'f Capabilities,
    /// A sibling call may overwrite the function's stack arguments.
    pub has_sibcall: bool,
    pub pairs: Pairs,
    /// The latest quotient by a constant for each code, dividend and divisor.
    pub quotients: FxHashMap<(Code, Value, Value), Value>,
    scratch: Option<Value>,
}

impl<'f> Deref for Lowerer<'f> {
    type Target = Builder<'f>;

    fn deref(&self) -> &Builder<'f> {
        &self.builder
    }
}

impl DerefMut for Lowerer<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl<'f> Lowerer<'f> {
    pub fn new(function: &'f mut Function, capabilities: &'f Capabilities, has_sibcall: bool) -> Self {
        let builder = Builder::new(function, Block::ENTRY, Loc::UNKNOWN);
        let (pairs, quotients) = Default::default();
        Self { builder, capabilities, has_sibcall, pairs, quotients, scratch: None }
    }

    /// Lowers `blocks`, which are sorted.
    pub fn run(mut self, blocks: &[Block]) {
        self.load_stack_parameters();
        let mut order = self.reverse_postorder();
        order.retain(|block| blocks.binary_search(block).is_ok());
        let mut switches = Vec::new();
        for block in order {
            self.lower_block(block, 0);
            let terminator = self[self.block].terminator;
            match self.code(terminator) {
                Code::Switch => switches.push(self.block),
                Code::Sibcall => self.revisiting(|lowerer| lowerer.store_stack_arguments(terminator)),
                _ => {}
            }
        }
        self.complete_split_phis();
        for &block in &switches {
            crate::switch::lower(self.function, block);
        }
        if !switches.is_empty() {
            self.remove_unreachable_blocks();
        }
        self.sweep();
    }

    /// Lowers the instructions from `start` on, and leaves the builder in the block that then has the terminator.
    fn lower_block(&mut self, block: Block, start: usize) {
        self.block = block;
        if start == 0 {
            self.split_phis();
        }
        let insns: SmallVec<[Value; 16]> = self[block].insns.drain(start..).collect();
        for value in insns {
            self.lower_insn(value);
        }
    }

    fn lower_insn(&mut self, value: Value) {
        let code = self.code(value);
        if code == Code::Call && has_stack_parts(&self.call_data(value).signature) {
            self.revisiting(|lowerer| lowerer.store_stack_arguments(value));
        }
        let answer = if has_rows(code) { self.capabilities.answer(self, value) } else { Answer::Pattern };
        self.loc = self.loc_of(value);
        let result = match answer {
            Answer::Pattern => return self.builder.function.append(self.builder.block, value),
            Answer::Lowering(lowering) => self.revisiting(|lowerer| (lowering.apply)(lowerer, value)),
            Answer::Libcall(libcall) => self.revisiting(|lowerer| lowerer.libcall(libcall.name, value)),
        };
        match result {
            Some(result) => self.replace(value, result),
            None => self.delete(value),
        }
    }

    /// Runs `emit`, and lowers what that has emitted.
    fn revisiting<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let (first, block_count) = (self.block, self.blocks.len());
        let start = self[first].insns.len();
        let result = emit(self);
        let last = self.block;
        let new_blocks = (block_count..self.blocks.len()).map(|index| Block::from_u32(index as u32));
        self.lower_block(first, start);
        if last != first {
            new_blocks.filter(|&block| block != last).chain([last]).for_each(|block| self.lower_block(block, 0));
        }
        result
    }

    pub fn operands_of<const N: usize>(&self, value: Value) -> [Value; N] {
        std::array::from_fn(|index| self.arg(value, index))
    }

    /// The operation of `value` in another mode, on operands passed through `convert`.
    pub fn redo(
        &mut self,
        value: Value,
        mode: Mode,
        mut convert: impl FnMut(&mut Self, usize, Value) -> Value,
    ) -> Value {
        let operands: SmallVec<[Value; 3]> = self.args(value).collect();
        let operands = operands.into_iter().enumerate().map(|(index, operand)| convert(self, index, operand));
        let (operands, code): (SmallVec<[Value; 3]>, _) = (operands.collect(), self.code(value));
        self.emit(Insn::new(code, mode, &operands))
    }

    /// Room for two values of any mode, aligned to 16. Nothing that needs it may come between a user's accesses.
    pub fn scratch(&mut self) -> Value {
        let function = &mut *self.builder.function;
        *self.scratch.get_or_insert_with(|| {
            let slot = function.slots.push(SlotData { size: 64, align: 16, has_array: false });
            function.slot_ref(slot)
        })
    }

    /// A comparison of scalars or of vectors.
    pub fn test(&mut self, code: Code, left: Value, right: Value) -> Value {
        debug_assert!(code.is(Properties::COMPARISON));
        let mode = self.mode(left);
        let mode = if mode.is_vector() { crate::operation::integer_twin(mode) } else { Mode::BI };
        self.emit(Insn::new(code, mode, &[left, right]))
    }

    /// Copies the top bit of an integer into all of its bits.
    pub fn sign_mask(&mut self, value: Value) -> Value {
        let top = self.mode(value).component().bits() - 1;
        self.binary_int(Code::Ashiftrt, value, top.into())
    }

    /// With a constant right operand, given by its bits in each lane.
    pub fn binary_bits(&mut self, code: Code, left: Value, bits: u128) -> Value {
        let mode = self.mode(left);
        let right = self.constant(mode, bits);
        self.binary(code, left, right)
    }

    /// Ends the current block here, and gives the block in which the code after this point will go.
    pub fn split_here(&mut self) -> Block {
        let block = self.block;
        let end = self[block].insns.len();
        self.split_block(block, end)
    }

    /// Branches on `condition`, and gives the value that `arm` computes for the way taken.
    pub fn choose(
        &mut self,
        condition: Value,
        probability: Option<f32>,
        mut arm: impl FnMut(&mut Self, bool) -> Value,
    ) -> Value {
        let (join, if_true, if_false) = (self.split_here(), self.new_block(), self.new_block());
        self.branch(condition, if_true, if_false, probability);
        let values = [(if_true, true), (if_false, false)].map(|(block, holds)| {
            self.block = block;
            let value = arm(self, holds);
            self.jump(join);
            value
        });
        self.block = join;
        let mode = self.mode(values[0]);
        self.new_phi(join, mode, &values)
    }
}
