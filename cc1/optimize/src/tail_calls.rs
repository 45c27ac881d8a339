//! Calls whose results are returned at once: those of the function itself become a loop, and the others jumps.

use crate::alias::{Aliases, has_memory_arguments};
use crate::cleanup;
use crate::edit::{Values, is_word, jump_target, push_edge_args};
use cranelift_entity::SecondaryMap;
use rucc_modes::Mode;
use rucc_rtl::{
    Behavior, Block, Builder, Code, Function, FunctionFlags, Globals, Part, Place, Properties, SymbolFlags, Value,
};

/// How many blocks that only pass values on may lie between a call and the return.
const MAX_JUMPS: usize = 4;

/// A call after which the function only returns.
struct Site {
    block: Block,
    call: Value,
    /// An operation between the call's result and another value, whose own result is what is returned.
    operation: Option<(Code, Value)>,
}

pub fn make_sibling_calls(function: &mut Function, globals: &Globals) {
    let sites = sites(function, globals, |site| site.operation.is_none() && fits_frame(function, site.call));
    for &Site { block, call, .. } in &sites {
        let (operands, loc): (Values, _) = (function.args(call).collect(), function.loc_of(call));
        let sibcall = function.variadic(Code::Sibcall, Mode::VOID, &operands).with_aux(function[call].aux());
        drop_from(function, call);
        function.terminate(block, sibcall, &[], loc);
    }
    if !sites.is_empty() {
        cleanup::tidy(function);
    }
}

fn fits_frame(function: &Function, call: Value) -> bool {
    let (own, other) = (&function.signature, &function.call_data(call).signature);
    let keeps_registers = other.clobbers.difference(own.clobbers).is_empty();
    keeps_registers && other.stack_size <= own.stack_size && other.stack_align <= 16
}

/// Where the results of recursive calls are only added to or multiplied, a variable gathers the other operands.
pub fn remove_recursion(function: &mut Function, globals: &Globals) {
    if !globals.symbols[function.symbol].flags.contains(SymbolFlags::FINAL) {
        return;
    }
    let is_recursive = |call| {
        let (own, other) = (&function.signature.params, &function.call_data(call).signature.params);
        function.direct_callee(call) == Some(function.symbol) && own.len() == other.len() && agree(own, other)
    };
    let mut sites = sites(function, globals, |site| is_recursive(site.call));
    let code = sites.iter().find_map(|site| site.operation).map(|(code, _)| code);
    sites.retain(|site| site.operation.is_none_or(|(own, _)| Some(own) == code));
    if sites.is_empty() {
        return;
    }
    let (header, params) = make_header(function);
    let gathered = code.map(|code| {
        let mode = function.signature.results[0].mode;
        let identity = function.int(mode, (code == Code::Mult).into());
        (code, function.new_phi(header, mode, &[identity]))
    });
    for Site { call, operation, .. } in sites {
        let mut args: Values = params.iter().map(|&index| function.arg(call, index + 1)).collect();
        let (block, loc) = (function.block_of(call), function.loc_of(call));
        drop_from(function, call);
        let mut out = Builder::new(function, block, loc);
        args.extend(gathered.map(|(code, phi)| operation.map_or(phi, |(_, operand)| out.binary(code, phi, operand))));
        out.jump(header);
        push_edge_args(function, header, &args);
    }
    function.remove_unreachable_blocks();
    for block in function.live_blocks().collect::<Vec<_>>() {
        let terminator = function[block].terminator;
        if let (Some((code, phi)), Code::Return) = (gathered, function.code(terminator)) {
            let (returned, loc) = (function.arg(terminator, 0), function.loc_of(terminator));
            function.args_mut(terminator)[0] = Builder::new(function, block, loc).binary(code, phi, returned);
        }
    }
    // `restrict` speaks of one call only.
    function.signature.params.iter_mut().for_each(|part| part.is_unaliased = false);
    cleanup::tidy(function);
}

/// Moves the body to a new block with a phi for each parameter in use. Also returns the indices of those.
fn make_header(function: &mut Function) -> (Block, Vec<usize>) {
    let count = function[Block::ENTRY].insns.partition_point(|&insn| function.code(insn) == Code::Param);
    let (header, loc) = (function.split_block(Block::ENTRY, count), function.loc);
    Builder::new(function, Block::ENTRY, loc).jump(header);
    let params = std::mem::take(&mut function[Block::ENTRY].insns);
    let indices = params.iter().map(|&param| function[param].aux() as usize).collect();
    for param in params {
        let first = function.push(Block::ENTRY, function[param], loc);
        let phi = function.new_phi(header, function.mode(param), &[first]);
        function.replace(param, phi);
    }
    // A parameter that is not in use gets no phi, and so keeps its first value.
    function.forget_bindings(|function, value| function.code(value) == Code::Param);
    (header, indices)
}

/// Removes a call and what follows it and depends on it.
fn drop_from(function: &mut Function, call: Value) {
    let (block, mut dropped) = (function.block_of(call), Values::new());
    let mut insns = std::mem::take(&mut function[block].insns);
    insns.retain(|&insn| {
        let is_dropped = insn == call || (!dropped.is_empty() && function.args(insn).any(|arg| dropped.contains(&arg)));
        dropped.extend(is_dropped.then_some(insn));
        !is_dropped
    });
    function[block].insns = insns;
}

fn agree(first: &[Part], second: &[Part]) -> bool {
    first.iter().zip(second).all(|(first, second)| (first.mode, first.place) == (second.mode, second.place))
}

fn sites(function: &Function, globals: &Globals, is_wanted: impl Fn(&Site) -> bool) -> Vec<Site> {
    if function.flags.intersects(FunctionFlags::RESUMES | FunctionFlags::NAKED | FunctionFlags::REALIGNS_STACK) {
        return Vec::new();
    }
    let mut sites: Vec<Site> =
        function.live_blocks().filter_map(|block| site(function, block)).filter(is_wanted).collect();
    sites.retain(|site| {
        let behavior = function.call_behavior(site.call, globals);
        !behavior.intersects(Behavior::RETURNS_TWICE | Behavior::NORETURN) && !has_memory_arguments(function, site.call)
    });
    if !sites.is_empty() {
        let needs_frame = blocks_that_need_the_frame(function, globals);
        sites.retain(|site| !needs_frame[site.block]);
    }
    sites
}

fn site(function: &Function, block: Block) -> Option<Site> {
    let returned = returned_after(function, block)?;
    let is_passive = |insn| {
        let code = function.code(insn);
        code == Code::Result || (code.is(Properties::PURE) && !code.is(Properties::TRAPS))
    };
    let position = function[block].insns.iter().rposition(|&insn| !is_passive(insn))?;
    let (call, after) = (function[block].insns[position], &function[block].insns[position + 1..]);
    if function.code(call) != Code::Call {
        return None;
    }
    let (own, other) = (&function.signature.results, &function.call_data(call).signature.results);
    // The x87 stack must be left as the caller expects it.
    let x87_count = |parts: &[Part]| parts.iter().filter(|part| part.mode == Mode::XF).count();
    if other.len() < own.len() || !agree(own, other) || x87_count(own) != x87_count(other) {
        return None;
    }
    let is_result = |(value, number): (&Value, u32)| match function.code(*value) {
        Code::Undefined => true,
        Code::Result => function.arg(*value, 0) == call && function[*value].aux() == number,
        _ => *value == call && number == 0,
    };
    if returned.iter().zip(0..).all(is_result) {
        return Some(Site { block, call, operation: None });
    }
    let [operation] = returned[..] else { return None };
    let code = function.code(operation);
    let is_only_user = |&insn: &Value| (insn == operation) == function.args(insn).any(|arg| arg == call);
    let mut others = function.args(operation).filter(|&arg| arg != call);
    let operand = others.next().filter(|_| others.next().is_none() && other.len() == 1)?;
    (matches!(code, Code::Plus | Code::Mult) && is_word(function.mode(call)) && after.iter().all(is_only_user))
        .then_some(Site { block, call, operation: Some((code, operand)) })
}

/// What is returned, if nothing else happens after `block`.
fn returned_after(function: &Function, block: Block) -> Option<Values> {
    let (mut last, mut edges) = (block, smallvec::SmallVec::<[_; MAX_JUMPS]>::new());
    while function.code(function[last].terminator) != Code::Return {
        let edge = jump_target(function, last)
            .filter(|edge| function[edge.block].insns.is_empty() && edges.len() < MAX_JUMPS)?;
        edges.push(edge);
        last = edge.block;
    }
    let before = |value: Value, edge: &rucc_rtl::Successor| {
        let is_merged = function.code(value) == Code::Phi && function.block_of(value) == edge.block;
        if is_merged { function.arg(value, edge.index as usize) } else { value }
    };
    Some(function.args(function[last].terminator).map(|value| edges.iter().rev().fold(value, before)).collect())
}

/// The blocks by whose end an address within the frame may have been given away.
fn blocks_that_need_the_frame(function: &Function, globals: &Globals) -> SecondaryMap<Block, bool> {
    let order = function.reverse_postorder();
    let aliases = Aliases::new(function, globals, &order);
    let exposes_frame = |value: Value| match function.code(value) {
        Code::SlotRef => aliases.escapes(value),
        Code::Param => matches!(function.signature.params[function[value].aux() as usize].place, Place::Memory { .. }),
        code => matches!(code, Code::IncomingArgs | Code::Alloca | Code::FrameAddress),
    };
    let mut pending = order;
    pending.retain(|&block| function[block].all_insns().any(|insn| function.args(insn).any(exposes_frame)));
    let mut needs_frame = SecondaryMap::new();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut needs_frame[block], true) {
            pending.extend(function[block].succ_blocks());
        }
    }
    needs_frame
}
