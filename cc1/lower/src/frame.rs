//! Settles the frame once every operation is lowered: the outgoing area, `alloca`, and over-aligned slots.

use crate::survey::Survey;
use cranelift_entity::SecondaryMap;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{
    Access, Block, Builder, Code, Facts, FrameNeeds, Function, FunctionFlags, Signature, Slot, SlotData, Value,
};
use rucc_tokens::{Message, Severity};

const STACK_ALIGN: u32 = 16;
/// The least size of the guard area below a stack.
const PROBE_INTERVAL: i64 = 4096;
/// Offsets in the frame are 32-bit displacements, and spills and saved registers need room too.
const MAX_FRAME_SIZE: u64 = (1 << 31) - (1 << 20);

pub fn reserve_outgoing(frame: &mut FrameNeeds, callee: &Signature) {
    frame.outgoing_size = frame.outgoing_size.max(callee.stack_size);
    frame.outgoing_align = frame.outgoing_align.max(callee.stack_align);
}

pub fn finish(function: &mut Function, survey: &Survey) {
    let align = function.frame.outgoing_align.max(STACK_ALIGN);
    function.frame.outgoing_size = function.frame.outgoing_size.checked_next_multiple_of(align).unwrap_or(u32::MAX);
    if survey.has_alloca {
        lower_allocas(function, align.into());
    }
    realign_slots(function);
    check_size(function);
}

/// The slots that instructions name, once for each time, with the instruction and the operand's index.
pub fn slot_uses(function: &Function) -> impl Iterator<Item = (Slot, Value, usize)> {
    let insns = function.live_blocks().flat_map(|block| function[block].all_insns());
    insns.flat_map(move |insn| {
        function.args(insn).enumerate().filter_map(move |(index, arg)| Some((function.slot_value(arg)?, insn, index)))
    })
}

fn lower_allocas(function: &mut Function, align: i64) {
    for block in function.block_ids() {
        let insns = std::mem::take(&mut function[block].insns);
        let mut builder = Builder::new(function, block, function.loc);
        for insn in insns {
            if builder.code(insn) == Code::Alloca {
                builder.loc = builder.loc_of(insn);
                lower_alloca(&mut builder, insn, align);
            } else {
                builder.function.append(builder.block, insn);
            }
        }
    }
}

fn lower_alloca(builder: &mut Builder, alloca: Value, align: i64) {
    let size = builder.arg(alloca, 0);
    let mut size = match builder.int_value(size) {
        Some(size) => builder.int(Mode::DI, size.wrapping_add(align - 1) & -align),
        None => {
            let padded = builder.binary_int(Code::Plus, size, align - 1);
            builder.binary_int(Code::And, padded, -align)
        }
    };
    let probes = builder.options.has(Flag::StackClashProtection);
    if probes {
        size = take_pages(builder, size, PROBE_INTERVAL.max(align));
    }
    builder.args_mut(alloca)[0] = size;
    builder.function.append(builder.block, alloca);
    if probes {
        probe(builder);
    }
}

/// Takes and touches a page at a time while more than that is wanted, and gives what remains of `size`.
fn take_pages(builder: &mut Builder, size: Value, page: i64) -> Value {
    let (block, header, body) = (builder.block, builder.new_block(), builder.new_block());
    let end = builder[block].insns.len();
    let rest = builder.split_block(block, end);
    builder.jump(header);
    builder.block = header;
    let (wanted, page) = (builder.new_phi(header, Mode::DI, &[size]), builder.int(Mode::DI, page));
    let is_large = builder.compare(Code::Gtu, wanted, page);
    builder.branch(is_large, body, rest, Some(0.1));
    builder.block = body;
    builder.unary(Code::Alloca, page);
    probe(builder);
    let remaining = builder.binary(Code::Minus, wanted, page);
    builder.jump(header);
    builder.push_phi_arg(wanted, remaining);
    builder.block = rest;
    wanted
}

fn probe(builder: &mut Builder) {
    let stack_pointer = builder.fixed_address(Code::OutgoingArgs, 0);
    builder.load(Mode::DI, stack_pointer, volatile_word());
}

pub fn volatile_word() -> Access {
    Access { facts: Facts::VOLATILE.with_align(8), ..Access::aligned(8) }
}

/// Runs `emit` in the entry block, after the parameters.
pub fn at_entry(function: &mut Function, emit: impl FnOnce(&mut Builder)) {
    let start = function[Block::ENTRY].insns.partition_point(|&insn| function.code(insn) == Code::Param);
    let body = function[Block::ENTRY].insns.split_off(start);
    emit(&mut Builder::new(function, Block::ENTRY, function.loc));
    function[Block::ENTRY].insns.extend(body);
}

/// Enlarges each slot that needs more alignment than the stack has, and uses an aligned pointer into it.
fn realign_slots(function: &mut Function) {
    let stack_align = if function.flags.contains(FunctionFlags::REALIGNS_STACK) { 8 } else { STACK_ALIGN };
    if function.slots.values().all(|slot| slot.align <= stack_align) {
        return;
    }
    let uses: Vec<_> = slot_uses(function).filter(|&(slot, ..)| function.slots[slot].align > stack_align).collect();
    function.forget_bindings(|it, value| it.slot_value(value).is_some_and(|slot| it.slots[slot].align > stack_align));
    let mut pointers: SecondaryMap<Slot, Option<Value>> = SecondaryMap::new();
    at_entry(function, |builder| {
        for (slot, insn, index) in uses {
            let align = i64::from(builder.slots[slot].align);
            builder.args_mut(insn)[index] = *pointers[slot].get_or_insert_with(|| {
                let start = builder.slot_ref(slot);
                let inside = builder.binary_int(Code::Plus, start, align - 1);
                builder.binary_int(Code::And, inside, -align)
            });
        }
    });
    for SlotData { size, align, .. } in function.slots.values_mut().filter(|slot| slot.align > stack_align) {
        *size = size.saturating_add((*align - stack_align).into());
        *align = stack_align;
    }
}

fn check_size(function: &mut Function) {
    let is_too_large = |slots: &mut dyn Iterator<Item = Slot>| {
        let sizes = slots.map(|slot| function.slots[slot].size.saturating_add(function.slots[slot].align.into()));
        sizes.fold(u64::from(function.frame.outgoing_size), u64::saturating_add) > MAX_FRAME_SIZE
    };
    if !is_too_large(&mut function.slots.keys()) {
        return;
    }
    let mut used: Vec<Slot> = slot_uses(function).map(|(slot, ..)| slot).collect();
    used.sort_unstable();
    used.dedup();
    if is_too_large(&mut used.into_iter()) {
        let text = "total size of local objects exceeds the maximum of 2 GiB";
        function.messages.push(Message::new(Severity::Error, function.loc, text));
    }
}
