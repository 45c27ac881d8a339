//! Estimates of code size, in machine instructions, and of how often code runs.

use crate::edit::{constant_operand, successor_for};
use crate::knowledge::is_tracked;
use cranelift_entity::EntityRef;
use rucc_rtl::{Block, Code, Facts, Function, Globals, Loops, Properties, Value, fold, frequency};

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

/// What would be left of `function` if the parameters had the values that `argument` gives, by index.
pub fn specialized_size(function: &Function, argument: impl Fn(usize) -> Option<i64>) -> u32 {
    let mut numbers = vec![None; function.value_count()];
    let mut is_reached = vec![false; function.blocks.len()];
    let mut size = 0;
    for block in function.reverse_postorder() {
        if block != Block::ENTRY && !is_reached[block.index()] {
            continue;
        }
        let number = |numbers: &[Option<u128>], value: Value| function.constant_bits(value).or(numbers[value.index()]);
        for &insn in &function[block].insns {
            let (code, mode) = (function.code(insn), function.mode(insn));
            let evaluate = || {
                let (mut operands, from) = ([0; 3], function.mode(function.args(insn).next()?));
                for (operand, arg) in operands.iter_mut().zip(function.args(insn)) {
                    *operand = number(&numbers, arg)?;
                }
                if code == Code::ConstantP {
                    Some(1)
                } else {
                    fold::evaluate(code, mode, from, operands, function.options.flags)
                }
            };
            numbers[insn.index()] = match code {
                Code::Param => argument(function[insn].aux() as usize).map(|number| number as u128 & mode.mask()),
                _ if code.is(Properties::PURE) && is_tracked(mode) => evaluate(),
                _ => None,
            };
            size += if numbers[insn.index()].is_some() { 0 } else { insn_size(function, insn) };
        }
        let terminator = function[block].terminator;
        let operand = function
            .args(terminator)
            .next()
            .filter(|_| matches!(function.code(terminator), Code::Branch | Code::Switch));
        let known =
            operand.and_then(|operand| Some(function.mode(operand).sign_extend(number(&numbers, operand)?) as i64));
        match known {
            Some(known) => {
                is_reached[function[block].succs[successor_for(function, terminator, known)].block.index()] = true
            }
            None => {
                size += insn_size(function, terminator);
                function[block].succ_blocks().for_each(|next| is_reached[next.index()] = true);
            }
        }
    }
    size
}
