//! Puts `vzeroupper` before the calls and returns that vectors of 32 bytes may have come before. Otherwise the SSE
//! code that runs next would wait on the upper halves of the registers.

use crate::md::id;
use cranelift_entity::SecondaryMap;
use rucc_abi::VECTOR;
use rucc_options::Isa;
use rucc_rtl::{Block, Code, Flow, Function, Globals, Role, Value};

pub fn clear_upper_halves(function: &mut Function, _: &Globals) {
    if !function.options.isa.contains(Isa::AVX) {
        return;
    }
    let mut starts_dirty = SecondaryMap::<Block, bool>::new();
    let mut todo: Vec<Block> = function.live_blocks().collect();
    while let Some(block) = todo.pop() {
        if function[block].all_insns().fold(starts_dirty[block], |is_dirty, insn| step(function, insn, is_dirty).1) {
            todo.extend(
                function[block].succ_blocks().filter(|&next| !std::mem::replace(&mut starts_dirty[next], true)),
            );
        }
    }
    for block in function.live_blocks().collect::<Vec<_>>() {
        let (mut is_dirty, terminator) = (starts_dirty[block], function[block].terminator);
        for insn in std::mem::take(&mut function[block].insns).into_iter().chain([terminator]) {
            let clears;
            (clears, is_dirty) = step(function, insn, is_dirty);
            if clears {
                let clearing = function.machine(id::VZEROUPPER, &[]);
                function.push(block, clearing, function.loc_of(insn));
            }
            function[block].insns.extend(Some(insn).filter(|&insn| insn != terminator));
        }
    }
}

/// Whether to clear the upper halves before the instruction, and whether they are in use after it.
fn step(function: &Function, insn: Value, is_dirty: bool) -> (bool, bool) {
    if function.code(insn) != Code::Machine {
        return (false, is_dirty);
    }
    let shape = function.shape(insn);
    let has_wide = |is_read: bool| {
        shape.constraints.iter().any(|operand| operand.mode.size() == 32 && (operand.role == Role::Use) == is_read)
    };
    let is_call = function[insn].pattern() == id::CALL && VECTOR.difference(shape.clobbers).is_empty();
    match is_call || shape.flow == Flow::Leave {
        true => (is_dirty && !has_wide(true), has_wide(false)),
        false => (false, is_dirty || has_wide(true) || has_wide(false)),
    }
}
