//! Shrink-wrapping: finds paths through a function that need no frame, and keeps the prologue off them.
//!
//! A block has a frame if it needs one, or can be reached from one that does. An edge into such a block from a block
//! without gets the prologue, unless all that lies ahead is a short way out, which is copied instead.

use crate::flow;
use crate::tails::copy_into;
use cranelift_entity::EntityRef;
use rucc_modes::Mode;
use rucc_rtl::{Block, Code, Flow, Function, Insn, Predecessor};
use rucc_tokens::Loc;

const MAX_PROLOGUES: usize = 3;
/// In instructions, counting each block as one more.
const MAX_COPIED: usize = 10;
/// The share of calls that must do without the frame.
const MIN_SAVING: f32 = 0.1;

pub struct Wrapping {
    pub is_framed: Vec<bool>,
    /// The empty blocks that are to hold a prologue.
    pub prologues: Vec<Block>,
}

/// Reshapes the CFG, unless the prologue is best left at the entry.
pub fn wrap(function: &mut Function, needs_frame: Vec<bool>) -> Option<Wrapping> {
    if needs_frame[Block::ENTRY.index()] || !function.labels.is_empty() {
        return None;
    }
    let mut is_framed = needs_frame.clone();
    let mut pending: Vec<Block> = function.live_blocks().filter(|block| needs_frame[block.index()]).collect();
    while let Some(block) = pending.pop() {
        let successors = function[block].succ_blocks();
        pending.extend(successors.filter(|next| !std::mem::replace(&mut is_framed[next.index()], true)));
    }

    let (mut exits, mut entries, mut framed_share) = (Vec::new(), Vec::new(), 0.0);
    for block in function.live_blocks().filter(|block| is_framed[block.index()]) {
        let edges: Vec<_> =
            function[block].preds.iter().copied().filter(|edge| !is_framed[edge.block.index()]).collect();
        if edges.is_empty() {
            continue;
        }
        if let Some(way_out) = short_way_out(function, block, &needs_frame) {
            exits.push((edges, way_out));
        } else {
            framed_share += frequency(function, &edges);
            entries.push((edges, block));
        }
    }
    if entries.len() > MAX_PROLOGUES || framed_share > 1.0 - MIN_SAVING {
        return None;
    }

    for (edges, way_out) in exits {
        let copy = divert(function, &edges);
        for block in way_out {
            function[block].frequency = (function[block].frequency - function[copy].frequency).max(0.0);
            copy_into(function, block, copy);
        }
    }
    let mut prologues = Vec::new();
    for (edges, block) in entries {
        let prologue = divert(function, &edges);
        function.terminate(prologue, Insn::new(Code::Jump, Mode::VOID, &[]), &[block], Loc::UNKNOWN);
        prologues.push(prologue);
    }
    is_framed.resize(function.blocks.len(), false);
    Some(Wrapping { is_framed, prologues })
}

/// The blocks from `start` to a return, if they are few, straight and in no need of a frame.
fn short_way_out(function: &Function, start: Block, needs_frame: &[bool]) -> Option<Vec<Block>> {
    let (mut blocks, mut size) = (vec![start], 0);
    loop {
        let block = *blocks.last()?;
        size += function[block].insns.len() + 1;
        if size > MAX_COPIED || needs_frame[block.index()] {
            return None;
        }
        let terminator = function[block].terminator;
        if function.code(terminator) != Code::Jump {
            return (flow(function, terminator) == Some(Flow::Leave)).then_some(blocks);
        }
        blocks.push(function[block].succs[0].block);
    }
}

fn frequency(function: &Function, edges: &[Predecessor]) -> f32 {
    edges.iter().map(|edge| function.edge_frequency(edge.block, edge.index as usize)).sum()
}

/// Points the edges at a new block.
fn divert(function: &mut Function, edges: &[Predecessor]) -> Block {
    let block = function.new_block();
    function[block].frequency = frequency(function, edges);
    for edge in edges {
        function.redirect_edge(edge.block, edge.index as usize, block);
    }
    block
}
