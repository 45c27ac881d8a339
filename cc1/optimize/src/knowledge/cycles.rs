//! What is known of the values that loops carry: sparse conditional propagation, of bits and ranges.
//!
//! Each outermost loop is evaluated again and again, starting from the hope that nothing in it runs, until its phis
//! hold all that reaches them.

use super::known::{Known, is_tracked};
use super::transfer;
use crate::edit::{is_floating, successor_for};
use cranelift_entity::SecondaryMap;
use rucc_rtl::{Block, Code, Dominators, Function, Globals, Loops, Predecessor, Value};
use rustc_hash::FxHashMap;

/// After this many rounds, a phi that still changes is given up.
const HOPEFUL_ROUNDS: u32 = 7;
/// After this many, all of them are.
const MAX_ROUNDS: u32 = 10;
/// How often a phi may grow before it is widened.
const EXACT_CHANGES: u8 = 1;

/// For the phis of loop headers.
pub fn analyze(function: &Function, globals: &Globals, dominators: &Dominators) -> FxHashMap<Value, Known> {
    let loops = Loops::new(function, dominators);
    if loops.loops.is_empty() {
        return FxHashMap::default();
    }
    let mut analysis = Analysis {
        function,
        globals,
        dominators,
        loops: &loops,
        values: super::Table::default(),
        changes: SecondaryMap::new(),
        is_reached: SecondaryMap::new(),
        round: 0,
    };
    let mut rest = &loops.order[..];
    while let Some(&first) = rest.first() {
        let region =
            rest.split_off(..loops.headed_by(first).map_or(1, |id| loops.blocks(id).len())).unwrap_or_default();
        analysis.settle(region, loops.headed_by(first).is_some());
    }
    let phis = loops.loops.values().flat_map(|data| &function[data.header].phis);
    phis.filter_map(|&phi| Some((phi, analysis.values.get(phi)?))).collect()
}

struct Analysis<'a> {
    function: &'a Function,
    globals: &'a Globals,
    dominators: &'a Dominators,
    loops: &'a Loops,
    values: super::Table,
    changes: SecondaryMap<Value, u8>,
    is_reached: SecondaryMap<Block, bool>,
    round: u32,
}

impl Analysis<'_> {
    fn settle(&mut self, region: &[Block], is_loop: bool) {
        for round in 1..=MAX_ROUNDS {
            self.round = round;
            let changed = region.iter().fold(false, |changed, &block| self.visit(block) | changed);
            if !(changed && is_loop) {
                break;
            }
        }
    }

    fn known(&self, value: Value) -> Known {
        if is_floating(self.function, value) {
            return transfer::of_floating(self.function, self.globals, value);
        }
        self.values.get(value).unwrap_or_else(|| Known::any(self.function.mode(value)))
    }

    /// Returns whether anything changed.
    fn visit(&mut self, block: Block) -> bool {
        let (function, dominators) = (self.function, self.dominators);
        let retreats = |pred: Block| dominators.order_index(pred) >= dominators.order_index(block);
        let is_irregular =
            function[block].pred_blocks().any(|pred| retreats(pred) && !dominators.dominates(block, pred));
        let is_hopeless = is_irregular || self.round == MAX_ROUNDS;
        if !is_hopeless && block != Block::ENTRY && !function[block].preds.iter().any(|&edge| self.is_taken(edge)) {
            return false;
        }
        let is_header = self.loops.headed_by(block).is_some();
        let mut changed = !std::mem::replace(&mut self.is_reached[block], true);
        for &phi in function[block].phis.iter().filter(|&&phi| is_tracked(function.mode(phi))) {
            let taken = function[block].preds.iter().zip(function.args(phi)).filter(|(edge, _)| self.is_taken(**edge));
            let arriving = taken.map(|(_, arg)| self.known(arg)).reduce(Known::join).filter(|_| !is_hopeless);
            let mut known = arriving.unwrap_or_else(|| Known::any(function.mode(phi)));
            if let Some(before) = self.values.get(phi).filter(|_| is_header) {
                known = self.grown(phi, before, known.join(before));
            }
            changed |= self.values.overwrite(phi, known);
        }
        for &insn in function[block].insns.iter().filter(|&&insn| is_tracked(function.mode(insn))) {
            let known = transfer::of_insn(function, self.globals, insn, |arg| self.known(arg));
            changed |= self.values.overwrite(insn, known);
        }
        changed
    }

    fn grown(&mut self, phi: Value, before: Known, after: Known) -> Known {
        if after == before {
            return after;
        }
        self.changes[phi] += 1;
        match self.changes[phi] {
            _ if self.round > HOPEFUL_ROUNDS => after.forgotten(),
            ..=EXACT_CHANGES => after,
            _ => after.widened(before),
        }
    }

    /// The edges out of loops count as taken, so that the loops after them settle at the same time.
    fn is_taken(&self, edge: Predecessor) -> bool {
        let (function, terminator) = (self.function, self.function[edge.block].terminator);
        if !self.is_reached[edge.block] {
            return false;
        }
        let target = function[edge.block].succs[edge.index as usize].block;
        let is_inside = self.loops.innermost(edge.block).is_some_and(|id| self.loops.contains(id, target));
        if !is_inside || !matches!(function.code(terminator), Code::Branch | Code::Switch) {
            return true;
        }
        let operand = self.known(function.arg(terminator, 0)).constant();
        operand.is_none_or(|operand| successor_for(function, terminator, operand) == edge.index as usize)
    }
}
