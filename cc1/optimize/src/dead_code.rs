//! Removes the instructions that no effect depends on, cycles of phis included, and empties unused slots.

use crate::cleanup;
use cranelift_entity::{EntityRef, SecondaryMap};
use rucc_rtl::{Code, Function, Globals, SlotData, Value};

/// Removing code can leave a branch with nothing to decide, whose condition is then dead in turn.
const MAX_ROUNDS: usize = 4;

pub fn run(function: &mut Function, globals: &Globals) {
    for _ in 0..MAX_ROUNDS {
        let is_live = mark(function, globals);
        empty_unused_slots(function, &is_live);
        if !retain_live(function, &is_live) {
            break;
        }
        let choices = count_choices(function);
        cleanup::tidy(function);
        if count_choices(function) == choices {
            break;
        }
    }
}

/// Returns whether the CFG may now be simpler.
fn retain_live(function: &mut Function, is_live: &[bool]) -> bool {
    let mut may_be_simpler = false;
    for block in function.block_ids() {
        let mut insns = std::mem::take(&mut function[block].insns);
        let (phi_count, was_empty) = (function[block].phis.len(), insns.is_empty());
        // A call or asm keeps all its results.
        let deciding = |insn: Value| if function.code(insn) == Code::Result { function.arg(insn, 0) } else { insn };
        insns.retain(|&insn| is_live[deciding(insn).index()]);
        function[block].phis.retain(|phi| is_live[phi.index()]);
        may_be_simpler |= insns.is_empty() != was_empty || function[block].phis.len() != phi_count;
        function[block].insns = insns;
    }
    may_be_simpler
}

fn count_choices(function: &Function) -> usize {
    function.blocks.values().map(|block| block.succs.len().saturating_sub(1)).sum()
}

fn empty_unused_slots(function: &mut Function, is_live: &[bool]) {
    if function.slots.values().all(|slot| slot.size == 0) {
        return;
    }
    let mut is_used = SecondaryMap::<_, bool>::new();
    let live_values = (0..is_live.len()).filter(|&index| is_live[index]).map(Value::new);
    for slot in live_values.filter_map(|value| function.slot_value(value)).chain(function.frame.guard) {
        is_used[slot] = true;
    }
    for (_, data) in function.slots.iter_mut().filter(|&(slot, _)| !is_used[slot]) {
        *data = UNUSED_SLOT;
    }
}

pub(crate) const UNUSED_SLOT: SlotData = SlotData { size: 0, align: 1, has_array: false };

fn mark(function: &Function, globals: &Globals) -> Vec<bool> {
    let mut is_live = vec![false; function.value_count()];
    let mut pending = Vec::new();
    for block in function.live_blocks() {
        let effects = function[block].insns.iter().filter(|&&insn| function.has_effects(insn, globals));
        for &root in effects.chain([&function[block].terminator]) {
            is_live[root.index()] = true;
            pending.push(root);
        }
        while let Some(insn) = pending.pop() {
            pending.extend(function.args(insn).filter(|arg| !std::mem::replace(&mut is_live[arg.index()], true)));
        }
    }
    is_live
}
