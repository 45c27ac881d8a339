//! Cross-jumping: blocks that end in the same instructions, and go on to the same place, share one copy of them.

use crate::flow;
use crate::layout::bypass_empty_blocks;
use rucc_modes::Mode;
use rucc_rtl::{Block, Code, Flow, Function, FunctionFlags, Globals, Insn, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// The fewest instructions that are worth a new jump, in code that may matter for speed and in other code.
const MIN_LENGTH: usize = 5;
const MIN_LENGTH_FOR_SIZE: usize = 2;
/// For each call of the function: code below the first hardly matters, and code above the second gets no new jump.
const COLD_FREQUENCY: f32 = 0.01;
const HOT_FREQUENCY: f32 = 0.4;
/// Each round can give more blocks the same successors.
const MAX_ROUNDS: usize = 4;

pub fn cross_jump(function: &mut Function, _: &Globals) {
    if function.flags.contains(FunctionFlags::RESUMES) {
        return;
    }
    for _ in 0..MAX_ROUNDS {
        bypass_empty_blocks(function);
        let mut changed = false;
        for blocks in blocks_that_end_alike(function) {
            let mut kept = blocks[0];
            for &block in &blocks[1..] {
                let shared = share_end(function, kept, block);
                changed |= shared.is_some();
                kept = shared.unwrap_or(block);
            }
        }
        if !changed {
            break;
        }
    }
}

/// Within a group, blocks with more in common are nearer.
fn blocks_that_end_alike(function: &Function) -> Vec<Vec<Block>> {
    let fingerprint = |insn: Value| FxBuildHasher.hash_one((function[insn].facts, operands(function, insn)));
    let mut groups = FxHashMap::<_, Vec<Block>>::default();
    for block in function.live_blocks().filter(|&block| !function[block].insns.is_empty()) {
        let data = &function[block];
        // Each handler of an interpreter keeps its own dispatch.
        let dispatches = |next: Block| flow(function, function[next].terminator) == Some(Flow::Indirect);
        if data.succs.len() <= 2 && (function.options.for_size || !data.succ_blocks().any(dispatches)) {
            let exits = [0, 1].map(|index| data.succs.get(index).map(|edge| edge.block));
            groups.entry((exits, data.insns.last().map(|&last| fingerprint(last)))).or_default().push(block);
        }
    }
    let mut groups: Vec<_> = groups.into_values().filter(|blocks| blocks.len() > 1).collect();
    for blocks in &mut groups {
        blocks.sort_by_cached_key(|&block| {
            function[block].insns.iter().rev().map(|&insn| fingerprint(insn)).collect::<Vec<_>>()
        });
    }
    groups
}

fn operands(function: &Function, insn: Value) -> &[rucc_rtl::Operand] {
    if matches!(function.code(insn), Code::Machine | Code::Copy) { function.operands(insn) } else { &[] }
}

fn are_same(function: &Function, first: Value, second: Value) -> bool {
    let [one, other] = [first, second].map(|insn| (function.code(insn), function.mode(insn), function[insn].facts));
    let is_asm = |insn| function.special(insn).is_some_and(|special| special.asm.is_some());
    one == other
        && operands(function, first) == operands(function, second)
        && match one.0 {
            Code::Machine => !is_asm(first) && !is_asm(second),
            code => matches!(code, Code::Copy | Code::Jump | Code::Unreachable),
        }
}

/// Returns the block with the shared instructions, if there are enough.
fn share_end(function: &mut Function, kept: Block, other: Block) -> Option<Block> {
    let (first, second) = (&function[kept], &function[other]);
    let pairs = first.insns.iter().rev().zip(second.insns.iter().rev());
    let length = pairs.take_while(|&(&one, &two)| are_same(function, one, two)).count();
    let (kept_start, other_start) = (first.insns.len() - length, second.insns.len() - length);
    let is_enough = match first.frequency.min(second.frequency) {
        frequency if frequency < COLD_FREQUENCY || function.options.for_size => {
            length >= MIN_LENGTH_FOR_SIZE || kept_start.min(other_start) == 0
        }
        frequency => frequency < HOT_FREQUENCY && (length >= MIN_LENGTH || kept_start.max(other_start) == 0),
    };
    // A loop of one block stays one.
    let is_self_loop = first.succ_blocks().any(|next| next == kept || next == other);
    if length == 0 || !is_enough || is_self_loop || !are_same(function, first.terminator, second.terminator) {
        return None;
    }
    let (jump, loc) = (Insn::new(Code::Jump, Mode::VOID, &[]), function.loc_of(second.terminator));
    let shared = if kept_start == 0 && kept != Block::ENTRY && first.label.is_none() {
        kept
    } else {
        let shared = function.split_block(kept, kept_start);
        function.terminate(kept, jump, &[shared], loc);
        shared
    };
    function.forget_bindings_in(shared);
    function[other].insns.truncate(other_start);
    function.terminate(other, jump, &[shared], loc);
    function[shared].frequency += function[other].frequency;
    Some(shared)
}
