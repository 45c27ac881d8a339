//! Unrolls innermost loops: completely when they run a few times, and by a factor on request.

use super::evolution::Evolutions;
use super::invariants;
use super::nest::{Nest, Shape};
use super::trips::ExitTest;
use super::vectorize::{self, VectorCost};
use crate::duplicate::{Duplicator, Replica, can_duplicate};
use crate::edit::{Values, edge_args, redirect};
use crate::{cleanup, cost, dead_code, numbering, scalars};
use rucc_options::{Flag, OptLevel};
use rucc_rtl::{Block, Code, Function, Globals, Predecessor, Properties, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Each round unrolls one level of a nest.
const MAX_ROUNDS: usize = 3;
const MAX_BODIES: u64 = 16;
/// The most that complete unrolling may leave of a loop, at -O2 and at -O3.
const MAX_SIZE: u64 = 48;
const MAX_SIZE_AT_O3: u64 = 200;
/// The most instructions that unrolling may copy in one function, which bounds even the pragma.
const FUNCTION_BUDGET: u64 = 50_000;
/// `-funroll-loops` makes up to this many copies, up to this size.
const MAX_FACTOR: u64 = 8;
const MAX_UNROLLED_SIZE: u64 = 80;

type Edges = SmallVec<[Predecessor; 2]>;

/// Replaces loops with small constant counts by copies of their bodies, and takes apart the arrays that they indexed.
/// A loop that this makes innermost gets its own turn at invariant motion and vectorizing.
pub fn completely(function: &mut Function, globals: &Globals, vector_cost: VectorCost) {
    let mut budget = FUNCTION_BUDGET;
    for _ in 0..MAX_ROUNDS {
        let Some(nest) = Nest::new(function) else { return };
        let shapes = nest.shapes(function);
        let chosen: Vec<_> = shapes.iter().filter_map(|shape| plan_complete(function, shape, &mut budget)).collect();
        if chosen.is_empty() {
            return;
        }
        let parents = chosen.iter().filter_map(|(shape, ..)| nest.loops[shape.id].parent);
        let parents: FxHashSet<Block> = parents.map(|parent| nest.loops[parent].header).collect();
        let frees_slots =
            function.options.has(Flag::TreeSra) && chosen.iter().any(|(shape, ..)| indexes_slot(function, shape));
        let mut duplicator = Duplicator::default();
        for (shape, test, repeats) in &chosen {
            let mut entries = Edges::from_elem(shape.entry(), 1);
            for _ in 0..*repeats {
                let replica = duplicator.duplicate(function, shape.blocks());
                function.keep_only_successor(replica.block(test.block), 1 - test.exit);
                entries = chain(function, shape, &replica, &entries);
            }
            function.keep_only_successor(test.block, test.exit);
            function[shape.header].unroll = None;
        }
        duplicator.finish(function);
        cleanup::tidy(function);
        if !parents.is_empty() || frees_slots {
            numbering::run(function, globals);
            dead_code::run(function, globals);
        }
        if frees_slots {
            scalars::run(function, globals);
        }
        if parents.is_empty() {
            return;
        }
        if function.options.has(Flag::MoveLoopInvariants) {
            invariants::run(function, globals);
        }
        if function.options.has(Flag::TreeVectorize) {
            vectorize::run_on(function, globals, vector_cost, |header| parents.contains(&header));
        }
    }
}

fn indexes_slot(function: &Function, shape: &Shape) -> bool {
    let sums = shape.insns(function).filter(|&insn| function.code(insn) == Code::Plus);
    sums.flat_map(|sum| function.args(sum)).any(|arg| function.slot_value(arg).is_some())
}

/// Sends `entries` from the header to its copy, and the copy's back edges, which it returns, on to the header.
fn chain(function: &mut Function, shape: &Shape, replica: &Replica, entries: &[Predecessor]) -> Edges {
    let copy = replica.block(shape.header);
    let back_edges = function[copy].preds.clone();
    function[copy].unroll = None;
    entries.iter().for_each(|&entry| replica.take_edge(function, entry));
    for &edge in &back_edges {
        let args: Values = edge_args(function, function[edge.block].succs[edge.index as usize]).collect();
        redirect(function, edge, shape.header, &args);
    }
    back_edges
}

/// The size of an innermost loop that can be copied.
fn copyable_size(function: &Function, shape: &Shape) -> Option<u64> {
    let size = |&block| can_duplicate(function, block).then(|| u64::from(cost::block_size(function, block)));
    shape.is_innermost().then(|| shape.blocks().iter().map(size).sum())?
}

fn plan_complete<'s>(
    function: &mut Function,
    shape: &'s Shape<'s>,
    budget: &mut u64,
) -> Option<(&'s Shape<'s>, ExitTest, u64)> {
    let mut evolutions = Evolutions::new(function, shape).filter(|_| shape.is_innermost())?;
    let test = ExitTest::find(function, &mut evolutions)?;
    let (repeats, size) = (test.constant_repeats(function)?, copyable_size(function, shape)?);
    // A loop that tests at the top leaves before the body of its last iteration.
    let bodies = repeats.saturating_add((test.block != shape.header || shape.blocks().len() == 1).into());
    let is_wanted = match function[shape.header].unroll {
        Some(factor) => factor > 1 && bodies <= factor.into(),
        None => bodies <= MAX_BODIES && pays(function, &evolutions, bodies, size),
    };
    *budget = budget.checked_sub(repeats.saturating_mul(size.max(1))).filter(|_| is_wanted)?;
    Some((shape, test, repeats))
}

/// Whether the copies are small enough, once what depends only on constant counters has folded.
fn pays(function: &Function, evolutions: &Evolutions, bodies: u64, size: u64) -> bool {
    let shape = evolutions.shape;
    let counters = evolutions.counters.iter().map(|counter| counter.phi);
    let mut constants: FxHashSet<Value> =
        counters.filter(|&phi| function.code(shape.initial(function, phi)).is(Properties::FLOATING)).collect();
    let (mut remaining, mut branches, mut has_call) = (0, 0, false);
    for insn in shape.insns(function) {
        let code = function.code(insn);
        let is_constant = |arg: Value| constants.contains(&arg) || function.code(arg).is(Properties::FLOATING);
        if (code.is(Properties::PURE) || code == Code::Branch) && function.args(insn).all(is_constant) {
            constants.insert(insn);
        } else if !(code == Code::Plus && function.args(insn).any(|arg| constants.contains(&arg))) {
            remaining += u64::from(cost::insn_size(function, insn));
            branches += u64::from(code == Code::Branch);
            has_call |= code == Code::Call;
        }
    }
    let limit = match function.options.level {
        _ if function.options.for_size || has_call => size + 2,
        OptLevel::O3 => MAX_SIZE_AT_O3,
        OptLevel::O2 if branches <= 1 => MAX_SIZE * (1 + u64::from(indexes_slot(function, shape))),
        _ => size + 2,
    };
    bodies <= 1 || bodies * remaining <= limit
}

/// Unrolls as `#pragma GCC unroll` and `-funroll-loops` ask. Each copy keeps its exit test, unless the count is a
/// known multiple of the factor.
pub fn partly(function: &mut Function, globals: &Globals) {
    if !function.options.has(Flag::UnrollLoops) && function.blocks.values().all(|block| block.unroll.is_none()) {
        return;
    }
    let Some(nest) = Nest::new(function) else { return };
    let (shapes, mut budget) = (nest.shapes(function), FUNCTION_BUDGET);
    let chosen: Vec<_> = shapes.iter().filter_map(|shape| plan_partial(function, shape, &mut budget)).collect();
    let mut duplicator = Duplicator::default();
    for (shape, factor, needless_test) in chosen {
        // All copies are made before any edge moves, so that each has its own back edges.
        let replicas: Vec<_> = (1..factor).map(|_| duplicator.duplicate(function, shape.blocks())).collect();
        if let Some(test) = needless_test {
            let copies = replicas[..replicas.len() - 1].iter().map(|replica| replica.block(test.block));
            copies.chain([test.block]).for_each(|block| function.keep_only_successor(block, 1 - test.exit));
        }
        let mut entries: Edges =
            function[shape.header].preds.iter().copied().filter(|&it| it != shape.entry()).collect();
        for replica in &replicas {
            entries = chain(function, shape, replica, &entries);
        }
        function[shape.header].unroll = Some(1);
    }
    duplicator.finish(function);
    cleanup::tidy(function);
    numbering::run(function, globals);
}

/// The factor, and the exit test if only the last copy needs it.
fn plan_partial<'s>(
    function: &mut Function,
    shape: &'s Shape<'s>,
    budget: &mut u64,
) -> Option<(&'s Shape<'s>, u64, Option<ExitTest>)> {
    let size = copyable_size(function, shape)?.max(1);
    let test = Evolutions::new(function, shape).and_then(|mut evolutions| ExitTest::find(function, &mut evolutions));
    let is_simple = test.is_some() && shape.insns(function).all(|insn| function.code(insn) != Code::Call);
    let factor = match function[shape.header].unroll {
        Some(factor) => factor.into(),
        None if is_simple && function.options.has(Flag::UnrollLoops) => {
            1 << (MAX_UNROLLED_SIZE / size).clamp(1, MAX_FACTOR).ilog2()
        }
        None => 1,
    };
    *budget = budget.checked_sub(factor * size).filter(|_| factor > 1)?;
    let divides_count = |test: &ExitTest| test.constant_repeats(function).is_some_and(|it| it % factor == factor - 1);
    Some((shape, factor, test.filter(divides_count)))
}
