//! Estimates of code size, in machine instructions, and of how often code runs.

use crate::edit::constant_operand;
use rucc_rtl::{Block, Code, Facts, Function, Globals, Loops, Value, frequency};

pub fn insn_size(function: &Function, insn: Value) -> u32 {
    match function.code(insn) {
        Code::Alias | Code::Deleted | Code::Param | Code::Phi | Code::Result | Code::Truncate => 0,
        Code::Jump | Code::Return | Code::Unreachable | Code::ConstantP | Code::ObjectSize | Code::Member => 0,
        // These become part of a load or an address.
        Code::ZeroExtend | Code::SignExtend if function.code(function.arg(insn, 0)) == Code::Mem => 0,
        Code::Plus if function[insn].facts.contains(Facts::IN_BOUNDS) => {
            constant_operand(function, insn, Code::Plus).is_none().into()
        }
        Code::Div | Code::Udiv | Code::Mod | Code::Umod => 3,
        Code::BlockCopy | Code::BlockSet | Code::Asm => 4,
        Code::Call | Code::Sibcall => 1 + function.raw_args(insn).len() as u32,
        Code::Switch => 2 * function[function.block_of(insn)].succs.len() as u32,
        _ => 1,
    }
}

pub fn block_size(function: &Function, block: Block) -> u32 {
    let data = &function[block];
    data.insns.iter().chain([&data.terminator]).map(|&insn| insn_size(function, insn)).sum()
}

pub fn function_size(function: &Function) -> u32 {
    function.live_blocks().map(|block| block_size(function, block)).sum()
}

/// Leaves the edges' probabilities as they were, since simplifying will give better grounds for predictions.
pub fn estimate_frequencies(function: &mut Function, globals: &Globals, loops: &Loops) {
    let given: Vec<_> = function.blocks.values().flat_map(|block| &block.succs).map(|edge| edge.probability).collect();
    frequency::estimate(function, globals, loops);
    for (edge, probability) in function.blocks.values_mut().flat_map(|block| &mut block.succs).zip(given) {
        edge.probability = probability;
    }
}
