//! If-conversion: does both arms of a short branch and selects the results, and joins two branches whose conditions
//! make one test. The simplifier then finds the minima, absolute values and arithmetic on conditions among the selects.

use crate::alias::is_dereferenceable;
use crate::cleanup;
use crate::conditions::Merger;
use crate::edit::{
    Values, access_mode, access_size, branch_condition, comparison, edge_args, edges_agree, jump_target, live_phis,
    only_pred,
};
use crate::knowledge::is_tracked;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Access, Block, Builder, Code, Function, Globals, Properties, Successor, Value};

/// The most that the arms and the selects may cost together, in instructions.
const UNPREDICTABLE_COST: u32 = 7;
const PREDICTABLE_COST: u32 = 2;
/// A branch that is known to take one arm more often than this is predictable.
const PREDICTABLE: f32 = 0.85;
/// The most that may run for nothing when two branches become one.
const JOINING_COST: u32 = 2;
const MAX_ARM_LENGTH: usize = 8;

pub fn run(function: &mut Function, globals: &Globals) {
    rewrite_branches(function, |function, head| {
        join_branches(function, globals, head) || select(function, globals, head)
    });
}

/// Only joins branches, which hides nothing from the passes that follow.
pub fn run_joining(function: &mut Function, globals: &Globals) {
    rewrite_branches(function, |function, head| join_branches(function, globals, head));
}

/// Inner branches come first, so that nests collapse.
fn rewrite_branches(function: &mut Function, mut rewrite: impl FnMut(&mut Function, Block) -> bool) {
    let mut changed = false;
    for head in function.postorder() {
        while !function[head].is_removed() && branch_condition(function, head).is_some() && rewrite(function, head) {
            changed = true;
            // Absorbing long blocks too would move them again for each branch of a long sequence.
            cleanup::merge_successors(function, head, MAX_ARM_LENGTH);
        }
    }
    if changed {
        cleanup::tidy(function);
    }
}

/// One way from a branch to a join.
#[derive(Clone, Copy)]
struct Arm {
    /// `None` if the branch leads straight to the join.
    block: Option<Block>,
    exit: Successor,
}

/// The successor of `head`, if nothing else leads to it and it is short.
fn private_successor(function: &Function, head: Block, index: usize) -> Option<Block> {
    let block = function[head].succs[index].block;
    let data = &function[block];
    let is_plain =
        data.label.is_none() && data.insns.len() <= MAX_ARM_LENGTH && live_phis(function, block).count() == 0;
    (is_plain && only_pred(function, block).is_some()).then_some(block)
}

fn arms(function: &Function, head: Block) -> Option<[Arm; 2]> {
    let direct = |index: usize| Arm { block: None, exit: function[head].succs[index] };
    let through = |index| {
        let block = private_successor(function, head, index)?;
        Some(Arm { block: Some(block), exit: jump_target(function, block)? })
    };
    let [first, second] = [0, 1].map(|index| through(index).unwrap_or(direct(index)));
    (first.exit.block == second.exit.block).then_some([first, second])
}

fn select(function: &mut Function, globals: &Globals, head: Block) -> bool {
    let (Some(arms), Some(condition)) = (arms(function, head), branch_condition(function, head)) else { return false };
    let [if_true, if_false] = arms.map(|arm| edge_args(function, arm.exit).collect::<Values>());
    let selects =
        if_true.iter().zip(&if_false).map(|(&first, &second)| select_cost(function, condition, first, second));
    // Each further select also keeps more values alive.
    let selects = selects.filter(|&cost| cost != Some(0)).zip(0..).map(|(cost, earlier)| Some(cost? + earlier));
    let accesses = paired_accesses(function, arms);
    let speculated =
        |block: Block| &function[block].insns[..function[block].insns.len() - usize::from(accesses.is_some())];
    let work =
        arms.iter().filter_map(|arm| arm.block).map(|block| speculation_cost(function, globals, speculated(block)));
    let work = work.chain([Some(accesses.is_some().into())]);
    let is_predictable = function[head].succs.iter().any(|edge| edge.probability.is_some_and(|it| it > PREDICTABLE));
    let limit = if is_predictable { PREDICTABLE_COST } else { UNPREDICTABLE_COST };
    if work.chain(selects).sum::<Option<u32>>().is_none_or(|cost| cost > limit) {
        return false;
    }
    arms.iter().filter_map(|arm| arm.block).for_each(|block| hoist(function, block, head));
    if let Some(accesses) = accesses {
        merge_accesses(function, condition, accesses);
    }
    let (exit, loc) = (arms[0].exit, function.loc_of(function[head].terminator));
    let phis: Values = live_phis(function, exit.block).collect();
    for ((phi, first), second) in phis.into_iter().zip(if_true).zip(if_false) {
        let (first, second) = (function.resolve(first), function.resolve(second));
        let selected =
            if first == second { first } else { Builder::new(function, head, loc).select(condition, first, second) };
        function.args_mut(phi)[exit.index as usize] = selected;
    }
    function.keep_only_successor(head, 0);
    arms[1].block.into_iter().for_each(|block| function.remove_block(block));
    true
}

/// The two loads, or the two stores to one place, that end the arms.
fn paired_accesses(function: &Function, arms: [Arm; 2]) -> Option<[Value; 2]> {
    let last = |arm: Arm| function[arm.block?].insns.last().copied().filter(|&insn| function[insn].facts.is_plain());
    let (first, second) = (last(arms[0])?, last(arms[1])?);
    let is_pair = match (function.code(first), function.code(second)) {
        (Code::Mem, Code::Mem) => true,
        (Code::Store, Code::Store) => function.arg(first, 0) == function.arg(second, 0),
        _ => false,
    };
    let mode = is_pair.then(|| access_mode(function, first))?;
    (is_tracked(mode) && mode == access_mode(function, second)).then_some([first, second])
}

/// Makes one access, at the end of their block, of two that differ in their last operand.
fn merge_accesses(function: &mut Function, condition: Value, [first, second]: [Value; 2]) {
    let (mut insn, other, last) = (function[first], function[second], function.raw_args(first).len() - 1);
    if insn.access() != other.access() {
        insn = insn.with_access(Access::aligned(insn.facts.align().min(other.facts.align())));
    }
    let (block, loc) = (function.block_of(first), function.loc_of(first));
    let mut out = Builder::new(function, block, loc);
    let selected = out.select(condition, out.arg(first, last), out.arg(second, last));
    let merged = out.emit(insn);
    function.args_mut(merged)[last] = selected;
    [first, second].into_iter().for_each(|access| function.replace(access, merged));
}

fn select_cost(function: &Function, condition: Value, first: Value, second: Value) -> Option<u32> {
    let mode = function.mode(first);
    if first == second || [first, second].iter().any(|&value| function.code(value) == Code::Undefined) {
        return Some(0);
    }
    if is_tracked(mode) {
        return Some(
            1 + u32::from(function.is_constant(first) && function.is_constant(second) && function.options.for_size),
        );
    }
    // Floats are selected by the mask that comparing such floats gives.
    let (code, left, right) = comparison(function, condition)?;
    let is_extremum =
        matches!(code, Code::Lt | Code::Gt) && [(first, second), (second, first)].contains(&(left, right));
    (matches!(mode, Mode::SF | Mode::DF) && function.mode(left) == mode).then_some(if is_extremum {
        1
    } else {
        UNPREDICTABLE_COST
    })
}

/// `None` if some instruction may not run where the program would not have run it.
fn speculation_cost(function: &Function, globals: &Globals, insns: &[Value]) -> Option<u32> {
    let cost = |&insn: &Value| {
        let (code, mode) = (function.code(insn), function.mode(insn));
        let is_scalar = |value| is_tracked(function.mode(value));
        match code {
            Code::Alias | Code::Deleted => Some(0),
            Code::Mem => {
                let is_safe = is_dereferenceable(function, globals, function.arg(insn, 0), access_size(mode));
                (is_safe && function[insn].facts.is_plain()).then_some(2)
            }
            Code::Neg | Code::Abs | Code::Subreg if mode.size() <= 8 => Some(1),
            Code::Plus | Code::Minus | Code::Mult if matches!(mode, Mode::SF | Mode::DF) => {
                (!function.options.has(Flag::TrappingMath)).then_some(2)
            }
            _ if !code.is(Properties::PURE) || code.is(Properties::TRAPS) => None,
            _ if !is_scalar(insn) || !function.args(insn).all(is_scalar) => None,
            Code::Truncate => Some(0),
            Code::Mult | Code::Clz | Code::Ctz => Some(2),
            Code::TlsRef | Code::Popcount | Code::Parity | Code::Ffs | Code::Clrsb => None,
            _ => Some(1),
        }
    };
    insns.iter().map(cost).sum()
}

fn hoist(function: &mut Function, from: Block, to: Block) {
    for insn in std::mem::take(&mut function[from].insns) {
        function.append(to, insn);
    }
}

/// Where `head` and a block that only it leads to both branch to one place, makes `head` do so alone.
fn join_branches(function: &mut Function, globals: &Globals, head: Block) -> bool {
    [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().any(|(inner_index, shared_index)| {
        let Some((inner, merger)) = joint_test(function, globals, head, inner_index, shared_index) else {
            return false;
        };
        let (shortcut, later) = (function[head].succs[1 - inner_index], function[inner].succs[shared_index]);
        let stays = |edge: Successor| edge.probability.map(|probability| 1.0 - probability);
        let stays = stays(shortcut)
            .zip(stays(later))
            .map(|(first, second)| first * second)
            .or(stays(shortcut))
            .or(stays(later));
        let terminator = function[inner].terminator;
        let loc = function.loc_of(terminator);
        function.args_mut(terminator)[0] = merger.emit(&mut Builder::new(function, inner, loc));
        function.swap_successors(inner, 0, shared_index);
        function[inner].succs[0].probability = stays.map(|probability| 1.0 - probability);
        function[inner].succs[1].probability = stays;
        function.keep_only_successor(head, inner_index);
        true
    })
}

/// The successor `inner_index` of `head`, and a test for reaching its successor `shared_index` from either.
fn joint_test(
    function: &Function,
    globals: &Globals,
    head: Block,
    inner_index: usize,
    shared_index: usize,
) -> Option<(Block, Merger)> {
    let inner = private_successor(function, head, inner_index)?;
    let taking = |block: Block, index: usize| {
        let (code, left, right) = comparison(function, branch_condition(function, block)?)?;
        is_tracked(function.mode(left)).then(|| (if index == 0 { code } else { code.reversed(false) }, left, right))
    };
    let (first, second) = (taking(head, 1 - inner_index)?, taking(inner, shared_index)?);
    let is_shared = edges_agree(function, function[head].succs[1 - inner_index], function[inner].succs[shared_index]);
    if !is_shared || speculation_cost(function, globals, &function[inner].insns)? > JOINING_COST + 1 {
        return None;
    }
    Some((inner, Merger::new(function, Code::Ior, first, second)?))
}
