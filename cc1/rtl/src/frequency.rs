//! Predicts branches, and from them how often each block runs.
//!
//! The heuristics are those of Ball and Larus, and frequencies follow Wu and Larus: each loop, inner ones first, gets
//! the probability of coming round again, which then scales its header.

use crate::{Behavior, Block, Code, Function, Globals, Loop, Loops, Successor, Switch, Value};
use cranelift_entity::EntityRef;

/// The weight of an edge into code that cannot return or calls a cold function, against 1 for another.
const COLD: f32 = 0.001;
/// The probability of staying in a loop that has one exit.
const STAYS_IN_LOOP: f32 = 0.87;
/// A block with this many predecessors is likely to handle errors.
const MANY_PREDECESSORS: usize = 4;
/// A loop is entered at least this often for each call, unless it is cold. Behind many unpredictable branches it would
/// otherwise seem never to run.
const MIN_LOOP_ENTRIES: f32 = 0.01;
/// Bounds the iterations of one loop, and the frequency of any block.
const MAX_ITERATIONS: f32 = 200.0;
const MAX_FREQUENCY: f32 = 1e12;

/// `estimate` as a pass.
pub fn predict(function: &mut Function, globals: &Globals) {
    estimate(function, globals, &Loops::with_any_entries(function));
}

/// Sets every block's frequency in generic RTL. Edges that have no probability get a predicted one.
pub fn estimate(function: &mut Function, globals: &Globals, loops: &Loops) {
    let mut predictor = Predictor::new(function, globals, loops);
    let mut weights = Vec::new();
    for &block in &loops.order {
        if function[block].succs.iter().any(|edge| edge.probability.is_none()) {
            predictor.weigh(function, block, &mut weights);
            let total: f32 = weights.iter().sum();
            for (edge, weight) in function[block].succs.iter_mut().zip(&weights) {
                edge.probability = Some(weight / total);
            }
        }
        if block == Block::ENTRY || predictor.traits[block.index()].is_usual {
            let is_switch = function[block].succs.len() > 2;
            for edge in function[block].succs.iter().filter(|edge| is_switch || edge.probability > Some(2.0 * COLD)) {
                let next = &mut predictor.traits[edge.block.index()];
                next.is_usual = !next.is_cold;
            }
        }
    }
    let mut iterations = vec![1.0; loops.loops.len()];
    for id in loops.loops.keys() {
        let returning = propagate(function, &predictor, Some(id), &iterations);
        iterations[id.index()] = (1.0 / (1.0 - returning).max(0.0)).min(MAX_ITERATIONS);
    }
    propagate(function, &predictor, None, &iterations);
}

/// Sets frequencies within a loop, or the whole function, for one pass through it. Returns what flows back to its
/// first block.
fn propagate(function: &mut Function, predictor: &Predictor, region: Option<Loop>, iterations: &[f32]) -> f32 {
    let loops = predictor.loops;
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
        let mut frequency = inflow(function, block);
        if let Some(id) = loops.headed_by(block) {
            let is_raised = region.is_none() && predictor.traits[block.index()].is_usual;
            frequency = frequency.max(if is_raised { MIN_LOOP_ENTRIES } else { 0.0 }) * iterations[id.index()];
        }
        function[block].frequency = frequency.clamp(f32::MIN_POSITIVE, MAX_FREQUENCY);
    }
    inflow(function, blocks[0])
}

#[derive(Clone, Copy, Default)]
struct BlockTraits {
    /// Every path from it ends without returning, or it calls a cold function.
    is_cold: bool,
    /// It can be reached without taking a cold edge.
    is_usual: bool,
    calls: bool,
}

struct Predictor<'a> {
    loops: &'a Loops,
    traits: Vec<BlockTraits>,
    /// For each loop, the sum of `exit_odds` over the edges that leave it for code that is not cold.
    exit_totals: Vec<f32>,
}

impl<'a> Predictor<'a> {
    fn new(function: &Function, globals: &Globals, loops: &'a Loops) -> Self {
        let mut traits = vec![BlockTraits::default(); function.blocks.len()];
        let mut exit_totals = vec![0.0; loops.loops.len()];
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
                exit_totals[id.index()] += exits.map(|next| exit_odds(function, loops, id, next)).sum::<f32>();
            }
        }
        Self { loops, traits, exit_totals }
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
                let share = exit_odds(function, self.loops, id, next) / self.exit_totals[id.index()].min(8.0);
                *weight = share * (1.0 - STAYS_IN_LOOP) / STAYS_IN_LOOP;
            }
        }
        match function.code(data.terminator) {
            Code::Branch if weights[0] == weights[1] => {
                weights[0] *= condition_odds(function, function.arg(data.terminator, 0));
                for (weight, &edge) in weights.iter_mut().zip(&data.succs) {
                    *weight *= self.successor_odds(function, block, edge) * return_odds(function, edge);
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
    fn successor_odds(&self, function: &Function, from: Block, edge: Successor) -> f32 {
        let enters_loop = |from, to| self.loops.headed_by(to).is_some_and(|id| !self.loops.contains(id, from));
        let next = &function[edge.block];
        if enters_loop(from, edge.block) {
            return 2.0;
        }
        if next.preds.len() > 1 {
            return if next.preds.len() >= MANY_PREDECESSORS { 0.7 } else { 1.0 };
        }
        let odds = if self.traits[edge.block.index()].calls { 0.5 } else { 1.0 };
        match next.succs[..] {
            [only] if enters_loop(edge.block, only.block) => odds * 2.0,
            _ => odds,
        }
    }
}

/// The odds of one exit from a loop against its others. To leave two loops at once is unusual.
fn exit_odds(function: &Function, loops: &Loops, id: Loop, target: Block) -> f32 {
    let leaves_two = loops[id].parent.is_some_and(|parent| !loops.contains(parent, target));
    if leaves_two || function[target].preds.len() >= MANY_PREDECESSORS { 0.25 } else { 1.0 }
}

/// The odds of an edge that leads straight to a return. A negative constant reports a failure.
fn return_odds(function: &Function, mut edge: Successor) -> f32 {
    if let ([_], &[only]) = (&function[edge.block].preds[..], &function[edge.block].succs[..]) {
        edge = only;
    }
    let exit = &function[edge.block];
    if function.code(exit.terminator) != Code::Return {
        return 1.0;
    }
    let result = function.args(exit.terminator).next().map(|result| match function.code(result) {
        Code::Phi if function.block_of(result) == edge.block => function.arg(result, edge.index as usize),
        _ => result,
    });
    match result.and_then(|result| function.int_value(result)) {
        Some(..0) => 0.1,
        _ => 0.5,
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
