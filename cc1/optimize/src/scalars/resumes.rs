//! Keeps in memory the variables that are live where `setjmp` or the like returns. Control can come back there from
//! anywhere, and must find their latest values.

use super::survey::{Survey, Usage};
use crate::edit::{access_mode, access_size, block_size};
use cranelift_entity::SecondaryMap;
use rucc_rtl::{Behavior, Block, Code, Function, Globals, Slot, Value};
use rustc_hash::FxHashSet;

/// How many edges the search may follow in all, for each instruction of the function.
const BUDGET_PER_VALUE: usize = 32;

pub fn pin_live_slots(function: &Function, globals: &Globals, survey: &mut Survey, order: &[Block]) {
    // The slots that each block overwrites after its last resume point, and those that it reads before writing.
    let (mut overwritten, mut exposed) = (FxHashSet::<(Block, Slot)>::default(), Vec::new());
    let (mut resumes, mut written) = (SecondaryMap::<Block, bool>::new(), FxHashSet::default());
    for &block in order {
        for &insn in &function[block].insns {
            if is_resume_point(function, globals, insn) {
                resumes[block] = true;
                written.clear();
            }
            match slot_read(function, survey, insn).filter(|slot| !written.contains(slot)) {
                Some(slot) if resumes[block] => survey.usages[slot] = Usage::Pinned,
                Some(slot) => exposed.push((block, slot)),
                None => {}
            }
            written.extend(slot_overwritten(function, survey, insn));
        }
        overwritten.extend(written.drain().map(|slot| (block, slot)));
    }
    let (mut seen, mut budget) = (FxHashSet::default(), BUDGET_PER_VALUE * function.value_count());
    while let Some((block, slot)) = exposed.pop() {
        if survey.usages[slot] == Usage::Pinned || !seen.insert((block, slot)) {
            continue;
        }
        budget = budget.saturating_sub(function[block].preds.len());
        for pred in function[block].pred_blocks().filter(|&pred| !overwritten.contains(&(pred, slot))) {
            match resumes[pred] || budget == 0 {
                true => survey.usages[slot] = Usage::Pinned,
                false => exposed.push((pred, slot)),
            }
        }
    }
}

fn is_resume_point(function: &Function, globals: &Globals, insn: Value) -> bool {
    match function.code(insn) {
        Code::Call => function.call_behavior(insn, globals).contains(Behavior::RETURNS_TWICE),
        code => matches!(code, Code::Receiver | Code::LandingPad),
    }
}

fn slot_read(function: &Function, survey: &Survey, insn: Value) -> Option<Slot> {
    let address = match function.code(insn) {
        Code::Mem => function.arg(insn, 0),
        Code::BlockCopy => function.arg(insn, 1),
        _ => return None,
    };
    survey.spot(function, address).map(|spot| spot.slot)
}

fn slot_overwritten(function: &Function, survey: &Survey, insn: Value) -> Option<Slot> {
    let size = match function.code(insn) {
        Code::Store => access_size(access_mode(function, insn)),
        Code::BlockCopy | Code::BlockSet => block_size(function, insn)?,
        _ => return None,
    };
    let spot = survey.spot(function, function.arg(insn, 0))?;
    (spot.offset == 0 && size == function.slots[spot.slot].size).then_some(spot.slot)
}
