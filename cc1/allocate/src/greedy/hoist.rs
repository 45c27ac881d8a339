//! Makes a critical edge's moves before its branch, where the other edge does not mind and that is cheaper than a jump.

use super::intervals::{JUMP, MOVE};
use crate::edges::EdgeMoves;
use crate::moves::Mover;
use rucc_rtl::{Block, Function, RegSet};

/// `live_in` gives the registers that hold values as a block starts, and `untouchable` those that it must not change.
/// The moves that are made are taken out of `edges`.
pub fn hoist(
    function: &mut Function,
    mover: &mut Mover,
    edges: &mut [EdgeMoves],
    live_in: impl Fn(Block) -> RegSet,
    untouchable: impl Fn(Block) -> RegSet,
) {
    edges.sort_by_key(|edge| edge.from);
    for exits in edges.chunk_by_mut(|first, second| first.from == second.from) {
        let from = exits[0].from;
        if function[from].succs.len() != 2 {
            continue;
        }
        for index in 0..exits.len() {
            let other_block = function[from].succs[1 - exits[index].successor].block;
            let other_exit = exits.iter().find(|other| other.successor != exits[index].successor);
            let mut kept = other_exit.map_or(live_in(other_block), EdgeMoves::needed_before);
            let terminator = function[from].terminator;
            for reg in function.operands(terminator).iter().flat_map(|operand| operand.registers()) {
                kept = reg.hard().map_or(kept, |reg| kept.with(reg));
            }
            kept = kept.union(function.shape(terminator).clobbers).union(untouchable(from));
            let edge = &mut exits[index];
            if is_worthwhile(function, edge)
                && edge.moves.iter().all(|it| it.to.reg().is_some_and(|reg| !kept.contains(reg)))
            {
                (mover.block, mover.loc) = (from, function.loc_of(terminator));
                mover.emit(function, &mut edge.moves, edge.live.union(kept));
            }
        }
    }
}

fn is_worthwhile(function: &Function, edge: &EdgeMoves) -> bool {
    let taken = function.edge_frequency(edge.from, edge.successor);
    let wasted = MOVE * edge.moves.len() as f32 * (function[edge.from].frequency - taken);
    function[function[edge.from].succs[edge.successor].block].preds.len() > 1 && wasted <= JUMP * taken
}
