//! Blocks and edges. Each edge knows its index at the other end, so editing one takes constant time, and two blocks
//! may be joined by several.

use crate::{Code, Form, Function, Insn, Symbol, Value, id};
use rucc_modes::Mode;
use rucc_tokens::Loc;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

id!(Block, "b");

impl Block {
    /// It has no predecessors.
    pub const ENTRY: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Successor {
    pub block: Block,
    /// The edge's index among that block's predecessors, and so among its phis' operands.
    pub index: u32,
    /// Of taking the edge; `None` until the source or a prediction gives one.
    pub probability: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predecessor {
    pub block: Block,
    /// The edge's index among that block's successors.
    pub index: u32,
}

#[derive(Clone, Debug)]
pub struct BlockData {
    pub phis: Vec<Value>,
    pub insns: Vec<Value>,
    pub terminator: Value,
    pub preds: SmallVec<[Predecessor; 2]>,
    pub succs: SmallVec<[Successor; 2]>,
    /// The symbol for the block's address. Such a block is never merged into another, or duplicated.
    pub label: Option<Symbol>,
    /// How often it runs for each call of the function; see `frequency`.
    pub frequency: f32,
    /// On a loop's header: `#pragma GCC unroll`.
    pub unroll: Option<u16>,
    is_removed: bool,
}

impl BlockData {
    #[inline]
    pub fn is_removed(&self) -> bool {
        self.is_removed
    }

    /// The phis, the instructions and the terminator.
    #[inline]
    pub fn all_insns(&self) -> impl DoubleEndedIterator<Item = Value> {
        self.phis.iter().chain(&self.insns).copied().chain([self.terminator])
    }

    #[inline]
    pub fn succ_blocks(&self) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator {
        self.succs.iter().map(|edge| edge.block)
    }

    #[inline]
    pub fn pred_blocks(&self) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator {
        self.preds.iter().map(|edge| edge.block)
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}

impl Function {
    /// An empty block that ends in `unreachable`.
    pub fn new_block(&mut self) -> Block {
        let block = self.blocks.next_key();
        let terminator = self.create(block, Insn::new(Code::Unreachable, Mode::VOID, &[]), Loc::UNKNOWN);
        self.blocks.push(BlockData {
            phis: Vec::new(),
            insns: Vec::new(),
            terminator,
            preds: SmallVec::new(),
            succs: SmallVec::new(),
            label: None,
            frequency: 1.0,
            unroll: None,
            is_removed: false,
        })
    }

    /// Every id so far, removed blocks' too. It borrows nothing, so the function can change meanwhile.
    #[inline]
    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = Block> + use<> {
        (0..self.blocks.len() as u32).map(Block)
    }

    #[inline]
    pub fn live_blocks(&self) -> impl DoubleEndedIterator<Item = Block> {
        self.block_ids().filter(|&block| !self[block].is_removed)
    }

    /// Ends `block` anew. Its old edges go, and each successor's phis then need an operand: see `push_phi_arg`.
    pub fn terminate(&mut self, block: Block, insn: Insn, successors: &[Block], loc: Loc) {
        self.remove_successors(block);
        let terminator = self[block].terminator;
        self[terminator] = insn;
        self.set_loc_of(terminator, loc);
        for &successor in successors {
            self.add_edge(block, successor);
        }
    }

    /// Adds a last successor to `from`. The phis of `to` then need an operand each.
    pub fn add_edge(&mut self, from: Block, to: Block) {
        let (succ_index, pred_index) = (self[from].succs.len() as u32, self[to].preds.len() as u32);
        self[from].succs.push(Successor { block: to, index: pred_index, probability: None });
        self[to].preds.push(Predecessor { block: from, index: succ_index });
    }

    pub fn new_phi(&mut self, block: Block, mode: Mode, operands: &[Value]) -> Value {
        let insn = self.variadic(Code::Phi, mode, operands);
        let phi = self.create(block, insn, Loc::UNKNOWN);
        self[block].phis.push(phi);
        phi
    }

    /// Gives a generic phi its operand for the newest predecessor.
    pub fn push_phi_arg(&mut self, phi: Value, operand: Value) {
        let mut range = self[phi].pool_range();
        if range.len() == self[phi].aux() as usize {
            let (start, room) = (self.value_pool.len(), (2 * range.len()).max(2));
            self.value_pool.extend_from_within(range.clone());
            self.value_pool.resize(start + room, operand);
            range = start..start + range.len();
            self[phi] = self[phi].with_aux(room as u32);
            self[phi].set_word(0, start as u32);
        }
        self.value_pool[range.end] = operand;
        self[phi].set_word(1, range.len() as u32 + 1);
    }

    /// Points an edge at another block, whose phis then need an operand each.
    pub fn redirect_edge(&mut self, from: Block, index: usize, to: Block) {
        self.detach(self[from].succs[index]);
        let pred_index = self[to].preds.len() as u32;
        self[to].preds.push(Predecessor { block: from, index: index as u32 });
        let edge = &mut self[from].succs[index];
        (edge.block, edge.index) = (to, pred_index);
    }

    /// Takes an edge out of its target's predecessors and phis. The last predecessor takes its index.
    fn detach(&mut self, Successor { block, index, .. }: Successor) {
        debug_assert!(self.form == Form::Generic || self[block].phis.is_empty());
        self[block].preds.swap_remove(index as usize);
        if let Some(&moved) = self[block].preds.get(index as usize) {
            self[moved.block].succs[moved.index as usize].index = index;
        }
        let last = self[block].preds.len();
        for position in 0..self[block].phis.len() {
            let phi = self[block].phis[position];
            if self.code(phi) == Code::Phi {
                self.args_mut(phi).swap(index as usize, last);
                self[phi].set_word(1, last as u32);
            }
        }
    }

    fn remove_successors(&mut self, block: Block) {
        while let Some(&edge) = self[block].succs.last() {
            self.detach(edge);
            self[block].succs.pop();
        }
    }

    /// Exchanges two successors, as when a branch's condition is reversed.
    pub fn swap_successors(&mut self, block: Block, first: usize, second: usize) {
        self[block].succs.swap(first, second);
        self.relink(block, first);
        self.relink(block, second);
    }

    /// Tells an edge's target where the edge now starts.
    fn relink(&mut self, from: Block, index: usize) {
        let edge = self[from].succs[index];
        self[edge.block].preds[edge.index as usize] = Predecessor { block: from, index: index as u32 };
    }

    /// Turns the terminator into a jump along one of its edges, whose phi operands stay.
    pub fn keep_only_successor(&mut self, block: Block, index: usize) {
        self.swap_successors(block, 0, index);
        while let [_, .., edge] = self[block].succs[..] {
            self.detach(edge);
            self[block].succs.pop();
        }
        self[block].succs[0].probability = None;
        let terminator = self[block].terminator;
        self[terminator] = Insn::new(Code::Jump, Mode::VOID, &[]);
    }

    /// Whether the block is a bare `__builtin_unreachable`.
    pub fn is_dead_end(&self, block: Block) -> bool {
        self[block].insns.is_empty() && self.code(self[block].terminator) == Code::Unreachable
    }

    /// Removes the branches to dead ends. As with gcc, a program may then survive a false assumption.
    pub fn drop_assumptions(&mut self) {
        for block in self.block_ids() {
            let dead_end = self[block].succ_blocks().position(|next| self.is_dead_end(next));
            if let (Code::Branch, Some(index)) = (self.code(self[block].terminator), dead_end) {
                self.keep_only_successor(block, 1 - index);
            }
        }
    }

    /// The first position from `start` on at which an instruction may be inserted.
    pub fn insertion_point(&self, block: Block, start: usize) -> usize {
        let is_attached = |&&insn: &&Value| matches!(self.code(insn), Code::Param | Code::Result);
        start + self[block].insns[start..].iter().take_while(is_attached).count()
    }

    /// Puts a new empty block on an edge. Every index stays as it was, so no phi changes.
    pub fn split_edge(&mut self, from: Block, index: usize) -> Block {
        let (edge, middle) = (self[from].succs[index], self.new_block());
        self.terminate(middle, Insn::new(Code::Jump, Mode::VOID, &[]), &[], Loc::UNKNOWN);
        self[middle].frequency = self.edge_frequency(from, index);
        self[middle].preds.push(Predecessor { block: from, index: index as u32 });
        self[middle].succs.push(Successor { probability: None, ..edge });
        self[from].succs[index] = Successor { block: middle, index: 0, ..edge };
        self.relink(middle, 0);
        middle
    }

    pub fn edge_frequency(&self, from: Block, index: usize) -> f32 {
        let block = &self[from];
        block.frequency * block.succs[index].probability.unwrap_or(1.0 / block.succs.len() as f32)
    }

    /// Moves the instructions from `position` on, the terminator and the successors to a new block. `block` is left
    /// ending in `unreachable`.
    pub fn split_block(&mut self, block: Block, position: usize) -> Block {
        let rest = self.new_block();
        self[rest].frequency = self[block].frequency;
        for insn in self[block].insns.split_off(position) {
            self.append(rest, insn);
        }
        self.move_exit(block, rest);
        rest
    }

    /// Gives the terminator and successors of `from` to `to`, which has no successors, and takes its terminator.
    fn move_exit(&mut self, from: Block, to: Block) {
        let (moved, spare) = (self[from].terminator, self[to].terminator);
        (self[from].terminator, self[to].terminator) = (spare, moved);
        self.set_block_of(moved, to);
        self.set_block_of(spare, from);
        self[to].succs = std::mem::take(&mut self[from].succs);
        for index in 0..self[to].succs.len() {
            self.relink(to, index);
        }
    }

    /// Absorbs the only successor of `block`, which has no other predecessor and no label.
    pub fn merge_successor(&mut self, block: Block) {
        let next = self[block].succs[0].block;
        debug_assert!(self[block].succs.len() == 1 && self[next].preds.len() == 1 && self[next].label.is_none());
        for phi in std::mem::take(&mut self[next].phis) {
            if self.code(phi) == Code::Phi {
                self.replace(phi, self.arg(phi, 0));
            }
        }
        for insn in std::mem::take(&mut self[next].insns) {
            self.append(block, insn);
        }
        self.remove_successors(block);
        self.move_exit(next, block);
        self.remove_block(next);
    }

    /// Removes a block that is unreachable, as its predecessors must be too.
    pub fn remove_block(&mut self, block: Block) {
        self.remove_successors(block);
        let data = &mut self[block];
        (data.phis, data.insns, data.label, data.is_removed) = (Vec::new(), Vec::new(), None, true);
    }

    /// Returns whether there were any. No pass may leave one behind.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        let mut is_reached = vec![false; self.blocks.len()];
        for block in self.postorder() {
            is_reached[block.0 as usize] = true;
        }
        let mut changed = false;
        for block in self.block_ids() {
            if !is_reached[block.0 as usize] && !self[block].is_removed {
                self.remove_block(block);
                changed = true;
            }
        }
        changed
    }

    /// The reachable blocks, each after those that it leads to, loops aside.
    pub fn postorder(&self) -> Vec<Block> {
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut is_seen = vec![false; self.blocks.len()];
        let mut stack = vec![(Block::ENTRY, self[Block::ENTRY].succs.len())];
        // Successors are visited last first, so that the reverse order follows the source.
        while let Some((block, remaining)) = stack.last_mut() {
            if *remaining == 0 {
                order.push(*block);
                stack.pop();
                continue;
            }
            *remaining -= 1;
            let next = self[*block].succs[*remaining].block;
            if !std::mem::replace(&mut is_seen[next.0 as usize], true) {
                stack.push((next, self[next].succs.len()));
            }
        }
        order
    }

    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut order = self.postorder();
        order.reverse();
        order
    }
}
