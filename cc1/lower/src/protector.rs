//! The stack protector: a copy of the thread's canary lies above the slots, and is checked on every way out.

use crate::frame::{at_entry, slot_uses, volatile_word};
use crate::libcalls::call_library;
use crate::survey::Survey;
use rucc_modes::Mode;
use rucc_options::StackProtector;
use rucc_rtl::{Behavior, Block, Builder, Code, Function, FunctionFlags, Insn, SlotData, Value};

/// Where glibc keeps the canary in the thread control block.
const CANARY_OFFSET: i64 = 0x28;
/// The least array that plain `-fstack-protector` guards.
const LARGE_ARRAY: u64 = 8;

pub fn protect(function: &mut Function, survey: &Survey) {
    if !is_wanted(function, survey) {
        return;
    }
    let slot = function.slots.push(SlotData::of(Mode::DI));
    function.frame.guard = Some(slot);
    let guard = function.slot_ref(slot);
    at_entry(function, |builder| {
        let canary = load_canary(builder);
        builder.store(guard, canary, volatile_word());
    });

    let mut failure = None;
    for block in function.block_ids() {
        let terminator = function[block].terminator;
        if function[block].is_removed() || !matches!(function.code(terminator), Code::Return | Code::Sibcall) {
            continue;
        }
        let failure = *failure.get_or_insert_with(|| failure_block(function));
        let exit = function.split_block(block, function[block].insns.len());
        let mut builder = Builder::new(function, block, function.loc_of(terminator));
        let (kept, canary) = (builder.load(Mode::DI, guard, volatile_word()), load_canary(&mut builder));
        let is_smashed = builder.compare(Code::Ne, kept, canary);
        builder.branch(is_smashed, failure, exit, Some(0.0));
    }
}

fn is_wanted(function: &Function, survey: &Survey) -> bool {
    let mut uses = slot_uses(function).map(|(slot, insn, index)| (function.slots[slot], function.code(insn), index));
    match function.options.stack_protector {
        _ if function.flags.contains(FunctionFlags::NAKED) => false,
        StackProtector::None | StackProtector::Explicit => false,
        StackProtector::Arrays => {
            survey.has_alloca || uses.any(|(slot, ..)| slot.has_array && slot.size >= LARGE_ARRAY)
        }
        StackProtector::Strong => {
            let is_access = |code, index| matches!(code, Code::Mem | Code::Store) && index == 0;
            survey.has_alloca || uses.any(|(slot, code, index)| slot.has_array || !is_access(code, index))
        }
        StackProtector::All => true,
    }
}

fn load_canary(builder: &mut Builder) -> Value {
    let thread = builder.emit(Insn::new(Code::ThreadPointer, Mode::POINTER, &[]));
    let address = builder.offset(thread, CANARY_OFFSET);
    builder.load(Mode::DI, address, volatile_word())
}

fn failure_block(function: &mut Function) -> Block {
    let block = function.new_block();
    let mut builder = Builder::new(function, block, function.loc);
    let signature = rucc_abi::scalar_signature(&[], None);
    call_library(&mut builder, "__stack_chk_fail", signature, &[], Behavior::NORETURN | Behavior::COLD);
    block
}
