//! Predicts branches, and from them how often each block runs.
//!
//! The heuristics are those of Ball and Larus, and frequencies follow Wu and Larus: each loop, inner ones first, gets
//! the probability of coming round again, which then scales its header. Edges that close a cycle with several entries
//! are left out.

use crate::{Behavior, Block, Code, Dominators, Function, Globals, Loop, Loops, Switch, Value};
use cranelift_entity::EntityRef;

/// The weight of an edge into code that cannot return or calls a cold function, against 1 for another.
const COLD: f32 = 0.001;
/// The probability of staying in a loop that has one exit.
const STAYS_IN_LOOP: f32 = 0.9;
/// Bounds the iterations of one loop, and the frequency of any block.
const MAX_ITERATIONS: f32 = 200.0;
const MAX_FREQUENCY: f32 = 1e12;

/// `estimate` as a pass.
pub fn predict(function: &mut Function, globals: &Globals) {
    estimate(function, globals, &Loops::new(function, &Dominators::new(function)));
}

/// Sets every block's frequency in generic RTL. Edges that have no probability get a predicted one.
pub fn estimate(function: &mut Function, globals: &Globals, loops: &Loops) {
    let predictor = Predictor::new(function, globals, loops);
    let mut weights = Vec::new();
    for &block in &loops.order {
        if function[block].succs.iter().any(|edge| edge.probability.is_none()) {
            predictor.weigh(function, block, &mut weights);
            let total: f32 = weights.iter().sum();
            for (edge, weight) in function[block].succs.iter_mut().zip(&weights) {
                edge.probability = Some(weight / total);
            }
        }
    }
    let mut iterations = vec![1.0; loops.loops.len()];
    for id in loops.loops.keys() {
        let returning = propagate(function, loops, Some(id), &iterations);
        iterations[id.index()] = (1.0 / (1.0 - returning).max(0.0)).min(MAX_ITERATIONS);
    }
    propagate(function, loops, None, &iterations);
}

/// Sets frequencies within a loop, or the whole function, for one pass through it. Returns what flows back to its
/// first block.
fn propagate(function: &mut Function, loops: &Loops, region: Option<Loop>, iterations: &[f32]) -> f32 {
    let blocks = region.map_or(&loops.order[..], |id| loops.blocks(id));
    let inflow = |function: &Function, block: Block| -> f32 {
        let edges = function[block].preds.iter().filter(|edge| region.is_none_or(|id| loops.contains(id, edge.block)));
        edges.map(|edge| function.edge_frequency(edge.block, edge.index as usize)).sum()
    };
    for &block in blocks {
        function[block].frequency = 0.0;
    }
    function[blocks[0]].frequency = 1.0;
    for &block in &blocks[1..] {
        let scale = loops.headed_by(block).map_or(1.0, |id| iterations[id.index()]);
        function[block].frequency = (inflow(function, block) * scale).clamp(f32::MIN_POSITIVE, MAX_FREQUENCY);
    }
    inflow(function, blocks[0])
}

#[derive(Clone, Copy, Default)]
struct BlockTraits {
    /// Every path from it ends without returning, or it calls a cold function.
    is_cold: bool,
    calls: bool,
}

struct Predictor<'a> {
    loops: &'a Loops,
    traits: Vec<BlockTraits>,
    /// How many edges leave each loop for code that is not cold.
    exit_counts: Vec<u32>,
}

impl<'a> Predictor<'a> {
    fn new(function: &Function, globals: &Globals, loops: &'a Loops) -> Self {
        let mut traits = vec![BlockTraits::default(); function.blocks.len()];
        let mut exit_counts = vec![0; loops.loops.len()];
        for &block in loops.order.iter().rev() {
            let data = &function[block];
            let mut own = BlockTraits::default();
            for &call in data.insns.iter().filter(|&&insn| function.code(insn) == Code::Call) {
                own.calls = true;
                own.is_cold |= function.call_behavior(call, globals).contains(Behavior::COLD);
            }
            let returns = matches!(function.code(data.terminator), Code::Return | Code::Sibcall);
            own.is_cold |= !returns && data.succ_blocks().all(|next| traits[next.index()].is_cold);
            traits[block.index()] = own;
            if let Some(id) = loops.innermost(block) {
                let exits =
                    data.succ_blocks().filter(|&next| !loops.contains(id, next) && !traits[next.index()].is_cold);
                exit_counts[id.index()] += exits.count() as u32;
            }
        }
        Self { loops, traits, exit_counts }
    }

    /// Gives each successor a weight in proportion to its probability.
    fn weigh(&self, function: &Function, block: Block, weights: &mut Vec<f32>) {
        let data = &function[block];
        weights.clear();
        weights.resize(data.succs.len(), 1.0);
        if weights.len() == 1 {
            return;
        }
        let innermost = self.loops.innermost(block);
        let leaves = |next: Block| innermost.is_some_and(|id| !self.loops.contains(id, next));
        for (weight, next) in weights.iter_mut().zip(data.succ_blocks()) {
            if self.traits[next.index()].is_cold {
                *weight = COLD;
            } else if let (true, Some(id)) = (leaves(next), innermost) {
                // The exits share the chance of leaving, or a loop with many would seem to run once.
                *weight = (1.0 - STAYS_IN_LOOP) / STAYS_IN_LOOP / self.exit_counts[id.index()].clamp(1, 8) as f32;
            }
        }
        match function.code(data.terminator) {
            Code::Branch if weights[0] == weights[1] => {
                weights[0] *= condition_odds(function, function.arg(data.terminator, 0));
                for (weight, next) in weights.iter_mut().zip(data.succ_blocks()) {
                    *weight *= self.successor_odds(function, block, next);
                }
            }
            Code::Switch => {
                let mut counts = vec![0.0; weights.len()];
                for case in &function.switches[Switch::from_u32(function[data.terminator].aux())] {
                    counts[case.successor as usize] += 1.0;
                }
                weights.iter_mut().zip(counts).for_each(|(weight, count)| *weight *= f32::sqrt(count).max(1.0));
            }
            _ => {}
        }
    }

    /// What the block behind one arm of a branch says about that arm.
    fn successor_odds(&self, function: &Function, from: Block, next: Block) -> f32 {
        if self.loops.headed_by(next).is_some_and(|id| !self.loops.contains(id, from)) {
            return 2.0;
        }
        if function[next].preds.len() > 1 {
            return 1.0;
        }
        let mut odds = if self.traits[next.index()].calls { 0.5 } else { 1.0 };
        if let [edge] = function[next].succs[..] {
            if self.loops.headed_by(edge.block).is_some_and(|id| !self.loops.contains(id, next)) {
                odds *= 2.0;
            } else if function.code(function[edge.block].terminator) == Code::Return {
                // An early return of a negative constant reports an error.
                let returned = function[edge.block].phis.iter().map(|&phi| function.arg(phi, edge.index as usize));
                let is_error = returned.filter_map(|value| function.int_value(value)).any(|value| value < 0);
                odds *= if is_error { 0.1 } else { 1.0 };
            }
        }
        odds
    }
}

/// The odds that a condition holds: values are seldom equal, null or negative.
fn condition_odds(function: &Function, condition: Value) -> f32 {
    use Code::*;
    let code = function.code(condition);
    if !code.is(crate::Properties::COMPARISON) {
        return if code.is(crate::Properties::OVERFLOW) { 0.01 } else { 1.0 };
    }
    let (left, right) = (function.arg(condition, 0), function.int_value(function.arg(condition, 1)));
    let is_flag_test = right == Some(0) && (function.code(left) == And || function.mode(left).size() < 8);
    match (code, right) {
        (Eq | Ne, _) if is_flag_test => 1.0,
        (Eq, _) | (Lt | Le, Some(0)) | (Lt, Some(1)) | (Le, Some(-1)) => 0.5,
        (Ne, _) | (Gt | Ge, Some(0)) | (Ge, Some(1)) | (Gt, Some(-1)) => 2.0,
        (Unordered, _) => 0.01,
        (Ordered, _) => 100.0,
        _ => 1.0,
    }
}
