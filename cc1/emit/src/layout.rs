//! Orders the blocks so that likely edges fall through and cold code lies out of the way.
//!
//! After Pettis and Hansen: edges, heaviest first, join blocks into chains. The lightest edge of a loop is the one left
//! as a jump, which rotates the loop. Chains then follow in the order of the source, with the cold ones last.

use crate::{flow, tails};
use cranelift_entity::EntityRef;
use rucc_options::{Flag, OptLevel};
use rucc_rtl::{Block, BlockData, Code, Flow, Function, Globals, Loops};

/// Falling through in place of a jump also saves an instruction. So the body of an `if` stays in line unless it runs
/// less than a third of the time.
const JUMP_BONUS: f32 = 2.1;
/// Breaks ties in favour of a loop that starts at its header.
const BACK_EDGE_PENALTY: f32 = 0.9;
/// For each call of the function.
const COLD_FREQUENCY: f32 = 0.004;
/// The most instructions to repeat in place of a jump to a computed goto, and to a return.
const MAX_REPEATED_DISPATCH: usize = 10;
const MAX_REPEATED_RETURN: usize = 3;
/// The same for a block on the way to a dispatch, such as the step of `for (;; pc++) switch (*pc)`.
const MAX_REPEATED_STEP: usize = 3;
/// The share of a dispatch's runs that must come from a handler, for that to get its own copy.
const MIN_DISPATCH_SHARE: f32 = 0.0002;

pub fn lay_out_blocks(function: &mut Function, _: &Globals) {
    if function.options.level > OptLevel::O0 {
        bypass_empty_blocks(function);
    }
    function.layout = match function.options.has(Flag::ReorderBlocks) && function.blocks.len() > 2 {
        true => chained_order(function),
        false => function.reverse_postorder(),
    };
    if function.options.has(Flag::ReorderBlocks) && !function.options.for_size {
        tails::repeat_taken_branches(function);
    }
}

/// Allocation leaves blocks empty when it finds that an edge needs no moves.
pub fn bypass_empty_blocks(function: &mut Function) {
    for block in function.postorder() {
        let data = &function[block];
        if block == Block::ENTRY || !data.insns.is_empty() || function.code(data.terminator) != Code::Jump {
            continue;
        }
        let (target, label) = (data.succs[0].block, data.label);
        if target == block || (label.is_some() && function[target].label.is_some()) {
            continue;
        }
        function[target].label = function[target].label.or(label);
        while let Some(&edge) = function[block].preds.last() {
            function.redirect_edge(edge.block, edge.index as usize, target);
        }
        function.remove_block(block);
    }
    function.remove_unreachable_blocks();
}

/// The block that is printed again in place of the jump that ends `block`. This gives each handler of an interpreter
/// its own dispatch, without the edges that copies in the CFG would need.
pub fn repeated_successor(function: &Function, block: Block) -> Option<Block> {
    let (data, options) = (&function[block], &function.options);
    if function.code(data.terminator) != Code::Jump || !options.has(Flag::ReorderBlocks) {
        return None;
    }
    let target = &function[data.succs[0].block];
    let is_used = |threshold| !options.for_size && (data.frequency >= threshold || !function.labels.is_empty());
    let leads_to_dispatch = || {
        let dispatches = |next: Block| flow(function, function[next].terminator) == Some(Flow::Indirect);
        target.succ_blocks().all(dispatches) && repeated_successor(function, data.succs[0].block).is_some()
    };
    let Some(exit) = flow(function, target.terminator) else {
        let is_step = is_used(MIN_DISPATCH_SHARE * target.frequency) && leads_to_dispatch();
        return (is_step && is_short(function, target, MAX_REPEATED_STEP)).then_some(data.succs[0].block);
    };
    let limit = match exit {
        Flow::Indirect if is_used(MIN_DISPATCH_SHARE * target.frequency) => MAX_REPEATED_DISPATCH,
        Flow::Leave if is_used(COLD_FREQUENCY) => MAX_REPEATED_RETURN,
        Flow::Indirect | Flow::Leave => 0,
        _ => return None,
    };
    is_short(function, target, limit).then_some(data.succs[0].block)
}

fn is_short(function: &Function, block: &BlockData, limit: usize) -> bool {
    let mut insns = block.insns.iter().filter(|&&insn| function.code(insn) == Code::Machine);
    insns.clone().nth(limit).is_none() && insns.all(|&insn| function.special(insn).is_none())
}

fn chained_order(function: &Function) -> Vec<Block> {
    let loops = Loops::with_any_entries(function);
    let mut chains = Chains::new(function.blocks.len());
    for (_, from, to) in fall_through_candidates(function, &loops) {
        chains.join(from, to);
    }
    // Each chain stands where its earliest block would.
    let mut first_of = vec![Block::ENTRY; function.blocks.len()];
    let mut is_warm = vec![false; function.blocks.len()];
    for &first in loops.order.iter().filter(|&&block| chains.is_first(block)) {
        for block in chains.blocks_from(first) {
            first_of[block.index()] = first;
        }
        is_warm[first.index()] = first == Block::ENTRY
            || function.options.for_size
            || chains.blocks_from(first).any(|block| !is_cold(function, &loops, block));
    }
    let mut is_placed = vec![false; function.blocks.len()];
    let mut firsts: Vec<Block> = loops.order.iter().map(|block| first_of[block.index()]).collect();
    firsts.retain(|first| !std::mem::replace(&mut is_placed[first.index()], true));
    firsts.sort_by_key(|first| !is_warm[first.index()]);
    firsts.into_iter().flat_map(|first| chains.blocks_from(first)).collect()
}

fn is_cold(function: &Function, loops: &Loops, block: Block) -> bool {
    let scale = loops.innermost(block).map_or(1.0, |id| function[loops[id].header].frequency.min(1.0));
    function[block].frequency < COLD_FREQUENCY * scale
}

/// The edges that could fall through, heaviest first.
fn fall_through_candidates(function: &Function, loops: &Loops) -> Vec<(f32, Block, Block)> {
    let mut edges = Vec::new();
    for (position, &from) in loops.order.iter().enumerate() {
        let terminator = function[from].terminator;
        let is_jump = function.code(terminator) == Code::Jump;
        if !is_jump && flow(function, terminator) != Some(Flow::Branch) {
            continue;
        }
        for (index, to) in function[from].succ_blocks().enumerate() {
            let factor = match is_jump {
                true if repeated_successor(function, from).is_some() => 0.5,
                true => JUMP_BONUS,
                false if loops.headed_by(to).is_some_and(|id| loops.contains(id, from)) => BACK_EDGE_PENALTY,
                false => 1.0,
            };
            // The order of the source keeps jumps short.
            let for_size = || if loops.order.get(position + 1) == Some(&to) { 3.0 } else { 1.0 };
            let weight = if function.options.for_size { for_size() } else { function.edge_frequency(from, index) };
            edges.push((weight * factor, from, to));
        }
    }
    edges.sort_by(|first, second| second.0.total_cmp(&first.0));
    edges
}

struct Chains {
    next: Vec<Option<Block>>,
    has_previous: Vec<bool>,
    /// For a block at one end of a chain, the block at the other.
    other_end: Vec<Block>,
}

impl Chains {
    fn new(count: usize) -> Self {
        Self {
            next: vec![None; count],
            has_previous: vec![false; count],
            other_end: (0..count).map(Block::new).collect(),
        }
    }

    fn is_first(&self, block: Block) -> bool {
        !self.has_previous[block.index()]
    }

    /// Puts `to` after `from`, if they end and start different chains.
    fn join(&mut self, from: Block, to: Block) {
        let (first, last) = (self.other_end[from.index()], self.other_end[to.index()]);
        if self.next[from.index()].is_none() && self.is_first(to) && first != to {
            (self.next[from.index()], self.has_previous[to.index()]) = (Some(to), true);
            (self.other_end[first.index()], self.other_end[last.index()]) = (last, first);
        }
    }

    fn blocks_from(&self, first: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(first), |block| self.next[block.index()])
    }
}
