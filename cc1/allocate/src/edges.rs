//! Puts the moves that edges need into blocks, splitting only the critical edges that have any.

use crate::moves::{Move, Mover};
use rucc_modes::Mode;
use rucc_rtl::{Block, Code, Function, Insn, RegSet};
use rucc_tokens::Loc;
use rustc_hash::FxHashMap;

pub struct EdgeMoves {
    pub from: Block,
    pub successor: usize,
    pub moves: Vec<Move>,
    /// The registers whose values are needed after the edge.
    pub live: RegSet,
}

impl EdgeMoves {
    /// The registers whose values are needed before the edge.
    pub fn needed_before(&self) -> RegSet {
        let untouched = self.moves.iter().filter_map(|it| it.to.reg()).fold(self.live, RegSet::without);
        self.moves.iter().filter_map(|it| it.from.reg()).fold(untouched, RegSet::with)
    }
}

/// Drops the phis, which `edges` stand for. Edges into one block that need the same moves share them.
pub fn place(function: &mut Function, mover: &mut Mover, mut edges: Vec<EdgeMoves>) {
    for block in function.block_ids() {
        function[block].phis.clear();
    }
    edges.retain_mut(|edge| {
        edge.moves.retain(|it| !it.is_idle());
        !edge.moves.is_empty()
    });
    for group in group_alike(function, &edges) {
        let first = &edges[group[0]];
        let target = function[first.from].succs[first.successor].block;
        let is_jump = |from: Block| function.code(function[from].terminator) == Code::Jump;
        let mut emit_at_end = |function: &mut Function, block: Block, loc: Loc| {
            (mover.block, mover.loc) = (block, loc);
            mover.emit(function, &mut first.moves.clone(), first.live);
        };
        if group.len() == function[target].preds.len() {
            let rest = std::mem::take(&mut function[target].insns);
            emit_at_end(function, target, Loc::UNKNOWN);
            function[target].insns.extend(rest);
            continue;
        }
        let (jumps, critical): (Vec<_>, Vec<_>) = group.iter().map(|&it| &edges[it]).partition(|it| is_jump(it.from));
        for edge in jumps {
            emit_at_end(function, edge.from, function.loc_of(function[edge.from].terminator));
        }
        if !critical.is_empty() {
            let middle = insert_block(function, &critical, target);
            emit_at_end(function, middle, Loc::UNKNOWN);
        }
    }
}

/// The indices of the edges, grouped by target and moves.
fn group_alike(function: &Function, edges: &[EdgeMoves]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut known = FxHashMap::default();
    for (index, edge) in edges.iter().enumerate() {
        let target = function[edge.from].succs[edge.successor].block;
        let group = *known.entry((target, &edge.moves[..])).or_insert(groups.len());
        if group == groups.len() {
            groups.push(Vec::new());
        }
        groups[group].push(index);
    }
    groups
}

/// Leads `edges` to `target` through a new block.
fn insert_block(function: &mut Function, edges: &[&EdgeMoves], target: Block) -> Block {
    let middle = function.new_block();
    function[middle].frequency = edges.iter().map(|edge| function.edge_frequency(edge.from, edge.successor)).sum();
    for edge in edges {
        function.redirect_edge(edge.from, edge.successor, middle);
    }
    function.terminate(middle, Insn::new(Code::Jump, Mode::VOID, &[]), &[target], Loc::UNKNOWN);
    middle
}
