//! Tidies the CFG: decides constant branches, drops unreachable blocks and trivial phis, bypasses empty blocks, and
//! merges straight lines.

use crate::edit::{Values, edge_args, edges_agree, jump_target, push_edge_args, redirect, successor_for};
use rucc_modes::Mode;
use rucc_rtl::{Block, Builder, Code, Function, Globals, Value};

/// Each round can expose more to do, but little is left after the second.
const MAX_ROUNDS: usize = 6;

pub fn run(function: &mut Function, _globals: &Globals) {
    merge_returns(function);
    tidy(function);
}

/// With one exit, a choice of results is a join like any other, and there is one epilogue.
fn merge_returns(function: &mut Function) {
    let returns: Vec<Block> =
        function.live_blocks().filter(|&block| function.code(function[block].terminator) == Code::Return).collect();
    let [_, .., last] = returns[..] else { return };
    let (exit, loc) = (function.new_block(), function.loc_of(function[last].terminator));
    let results = function.signature.results.clone();
    let phis: Values = results.iter().map(|part| function.new_phi(exit, part.mode, &[])).collect();
    let insn = function.variadic(Code::Return, Mode::VOID, &phis);
    function.terminate(exit, insn, &[], loc);
    for block in returns {
        let terminator = function[block].terminator;
        let (values, loc): (Values, _) = (function.args(terminator).collect(), function.loc_of(terminator));
        Builder::new(function, block, loc).jump(exit);
        push_edge_args(function, exit, &values);
    }
}

/// Also removes aliases and deleted instructions, so a pass may end with it.
pub fn tidy(function: &mut Function) {
    decide_terminators(function);
    for round in 1..=MAX_ROUNDS {
        let order = remove_unreachable(function);
        for &block in order.iter().rev() {
            remove_trivial_phis(function, block);
        }
        for &block in &order {
            bypass_if_empty(function, block);
        }
        for &block in order.iter().rev() {
            merge_successors(function, block, usize::MAX);
        }
        if round == MAX_ROUNDS || !decide_terminators(function) {
            break;
        }
    }
    function.sweep();
}

/// Returns the remaining blocks in postorder.
fn remove_unreachable(function: &mut Function) -> Vec<Block> {
    let order = function.postorder();
    if order.len() != function.live_blocks().count() {
        function.remove_unreachable_blocks();
    }
    order
}

fn decide_terminators(function: &mut Function) -> bool {
    let mut changed = false;
    for block in function.block_ids() {
        if let Some(index) = certain_successor(function, block) {
            function.keep_only_successor(block, index);
            changed = true;
        }
    }
    changed
}

pub fn certain_successor(function: &Function, block: Block) -> Option<usize> {
    let (terminator, succs) = (function[block].terminator, &function[block].succs);
    let first = *succs.first()?;
    match function.code(terminator) {
        Code::Branch | Code::Switch => match function.int_value(function.arg(terminator, 0)) {
            Some(operand) => Some(successor_for(function, terminator, operand)),
            None => succs[1..].iter().all(|&edge| edges_agree(function, first, edge)).then_some(0),
        },
        Code::IndirectJump => {
            let label = function.symbol_value(function.arg(terminator, 0))?;
            succs.iter().position(|edge| function[edge.block].label == Some(label))
        }
        _ => None,
    }
}

fn remove_trivial_phis(function: &mut Function, block: Block) {
    let mut phis = std::mem::take(&mut function[block].phis);
    phis.retain(|&phi| {
        replace_if_trivial(function, phi);
        function.code(phi) == Code::Phi
    });
    function[block].phis = phis;
}

pub fn replace_if_trivial(function: &mut Function, phi: Value) {
    if function.code(phi) == Code::Phi
        && let Some(value) = only_operand(function, phi)
    {
        function.replace(phi, value);
    }
}

/// The one value other than itself that a phi takes.
fn only_operand(function: &Function, phi: Value) -> Option<Value> {
    let mut others = function.args(phi).filter(|&arg| arg != phi);
    let first = others.next()?;
    others.all(|arg| arg == first).then_some(first)
}

fn bypass_if_empty(function: &mut Function, block: Block) {
    let data = &function[block];
    let is_gone = |&insn: &Value| matches!(function.code(insn), Code::Alias | Code::Deleted);
    if block == Block::ENTRY || data.label.is_some() || !data.phis.is_empty() || !data.insns.iter().all(is_gone) {
        return;
    }
    let Some(exit) = jump_target(function, block).filter(|exit| exit.block != block) else { return };
    let args: Values = edge_args(function, exit).collect();
    function[exit.block].unroll = function[exit.block].unroll.or(function[block].unroll);
    while let Some(&pred) = function[block].preds.last() {
        redirect(function, pred, exit.block, &args);
    }
    function.remove_block(block);
}

/// Stops at a block with more than `max_length` instructions.
pub fn merge_successors(function: &mut Function, block: Block, max_length: usize) {
    while !function[block].is_removed()
        && let Some(exit) = jump_target(function, block)
        && function[exit.block].preds.len() == 1
        && function[exit.block].label.is_none()
        && function[exit.block].insns.len() <= max_length
    {
        function.merge_successor(block);
    }
}
