//! Tail duplication: a short block is repeated in place of a jump to it.

use crate::flow;
use cranelift_entity::EntityRef;
use rucc_rtl::{Block, Code, Flow, Function};

/// In instructions, besides the branch.
const MAX_LENGTH: usize = 6;
/// How many taken branches a copy must save for each call of the function.
const MIN_SAVING: f32 = 0.2;

/// Once blocks are in order: where a jump leads to a short block that mostly jumps again, as the end of a loop does,
/// a copy of that block needs only one of the two.
pub fn repeat_taken_branches(function: &mut Function) {
    let mut following = vec![None; function.blocks.len()];
    for pair in function.layout.windows(2) {
        following[pair[0].index()] = Some(pair[1]);
    }
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        if function.code(function[block].terminator) != Code::Jump {
            continue;
        }
        let target = function[block].succs[0].block;
        if following[block.index()] == Some(target) || function[target].preds.len() == 1 || !is_short(function, target)
        {
            continue;
        }
        let taken = function[target].succs.iter().filter(|edge| Some(edge.block) != following[target.index()]);
        let share: f32 = taken.map(|edge| edge.probability.unwrap_or(0.5)).sum();
        if share > 0.5 && share * function[block].frequency >= MIN_SAVING {
            function[target].frequency = (function[target].frequency - function[block].frequency).max(0.0);
            copy_into(function, target, block);
        }
    }
}

fn is_short(function: &Function, block: Block) -> bool {
    let data = &function[block];
    flow(function, data.terminator) == Some(Flow::Branch)
        && data.insns.len() <= MAX_LENGTH
        && data.insns.iter().all(|&insn| flow(function, insn) == Some(Flow::Next) && function.special(insn).is_none())
}

/// Appends a block's instructions to `copy`, and ends that as the block does unless this is by a jump.
pub fn copy_into(function: &mut Function, block: Block, copy: Block) {
    for original in function[block].all_insns().collect::<Vec<_>>() {
        if function.code(original) != Code::Machine {
            continue;
        }
        let (insn, loc) = (function.duplicate_machine(function[original]), function.loc_of(original));
        if original != function[block].terminator {
            function.push(copy, insn, loc);
            continue;
        }
        function.terminate(copy, insn, &[], loc);
        for (index, edge) in function[block].succs.clone().into_iter().enumerate() {
            function.add_edge(copy, edge.block);
            function[copy].succs[index].probability = edge.probability;
        }
    }
}
