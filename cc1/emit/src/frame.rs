//! Lays out the stack frame, resolves the addresses in it, and adds prologues and epilogues.
//!
//! ```text
//! stack arguments
//! return address        <- 8 below the canonical frame address, which is a multiple of 16
//! saved rbp             <- rbp, if there is a frame pointer
//! saved registers
//! slots                 the guard first, then arrays; in a leaf they may reach into the red zone
//! alloca's memory
//! outgoing arguments    <- rsp
//! ```

use crate::unwind::Note;
use crate::{flow, operands, shrink_wrap};
use cranelift_entity::EntityRef;
use rucc_abi::{GENERAL, RAX, RBP, RCX, RSP, VECTOR};
use rucc_modes::Mode;
use rucc_options::{Flag, Isa, OptLevel};
use rucc_rtl::*;
use rucc_tokens::{Loc, Message, Severity};
use rucc_x86::build::FrameInsn;

const WORD: u32 = 8;
const RED_ZONE: u32 = 128;
const PAGE: u32 = 4096;
/// Leaves room for an offset within the last slot in a 32-bit displacement.
const MAX_FRAME: u64 = (1 << 31) - (1 << 16);

pub fn build_frame(function: &mut Function, _: &Globals) {
    let usage = Usage::of(function);
    let Some(frame) = Frame::new(function, &usage) else {
        let text = "total size of local objects exceeds 2 GiB";
        return function.messages.push(Message::new(Severity::Error, function.loc, text));
    };
    frame.describe(function, &usage);
    let has_code = !function.flags.contains(FunctionFlags::NAKED);
    let may_wrap =
        function.options.has(Flag::ShrinkWrap) && !frame.has_pointer && frame.depth > WORD && frame.depth < PAGE;
    let wrapping = may_wrap.then(|| shrink_wrap::wrap(function, usage.needs_frame)).flatten();
    for block in function.block_ids() {
        let is_framed = wrapping.as_ref().is_none_or(|wrapping| wrapping.is_framed[block.index()]);
        if function[block].is_removed() || !is_framed {
            continue;
        }
        frame.resolve_addresses(function, block);
        if has_code && flow(function, function[block].terminator) == Some(Flow::Leave) {
            let loc = epilogue_loc(function, block);
            frame.epilogue(&mut Sequence { function, block, loc });
        }
    }
    for &block in wrapping.as_ref().map_or(&[Block::ENTRY][..], |wrapping| &wrapping.prologues) {
        if has_code {
            Sequence::prepend(function, block, |sequence| frame.prologue(sequence));
        }
    }
    if function.options.has(Flag::CfProtection) {
        Sequence::prepend(function, Block::ENTRY, |sequence| sequence.insn(FrameInsn::EndBranch));
    }
}

/// Unless it is optimized, a function returns at its closing brace. A bare `return` keeps the epilogue as its code.
fn epilogue_loc(function: &mut Function, block: Block) -> Loc {
    let (terminator, loc) = (function[block].terminator, function.loc_of(function[block].terminator));
    let is_plain = function.options.level == OptLevel::O0 || !function.options.has(Flag::TreeSra);
    let Some(end) = function.debug.as_ref().filter(|_| is_plain).map(|info| info.end) else { return loc };
    function.set_loc_of(terminator, end);
    if function[block].insns.last().is_some_and(|&last| function.loc_of(last) >= loc) { end } else { loc }
}

/// What the function's instructions ask of the frame.
struct Usage {
    /// The callee-saved registers that they change.
    saved: RegSet,
    calls: bool,
    slot_uses: Vec<u32>,
    needs_frame: Vec<bool>,
}

impl Usage {
    fn of(function: &Function) -> Self {
        let preserved = rucc_abi::callee_saved(function);
        let (slots, blocks) = (vec![0; function.slots.len()], vec![false; function.blocks.len()]);
        let mut usage = Self { saved: RegSet::EMPTY, calls: false, slot_uses: slots, needs_frame: blocks };
        for block in function.live_blocks() {
            let (mut regs, mut uses_stack) = (RegSet::EMPTY, false);
            for insn in function[block].all_insns().filter(|&insn| function.code(insn) == Code::Machine) {
                let shape = function.shape(insn);
                regs = regs.union(shape.clobbers);
                usage.calls |= shape.flow == Flow::Call;
                uses_stack |= shape.flow == Flow::Call || function.special(insn).is_some_and(|it| it.asm.is_some());
                for operand in function.operands(insn) {
                    regs = operand.registers().filter_map(Reg::hard).fold(regs, RegSet::with);
                    match operand.address().map(|address| address.base) {
                        None | Some(Base::None | Base::Reg(_)) => continue,
                        Some(Base::Slot(slot)) => usage.slot_uses[slot.index()] += 1,
                        Some(_) => {}
                    }
                    uses_stack = true;
                }
            }
            usage.saved = usage.saved.union(regs.intersection(preserved));
            usage.needs_frame[block.index()] = uses_stack || !regs.intersection(preserved.with(RSP)).is_empty();
        }
        usage
    }
}

/// A depth is a distance below the canonical frame address.
struct Frame {
    has_pointer: bool,
    pushed: RegSet,
    /// Callee-saved vector registers, with their depths.
    saved_vectors: Vec<(HardReg, u32)>,
    slot_depths: Vec<u32>,
    /// Of the stack pointer, after the pushes and after the whole prologue.
    pushed_depth: u32,
    depth: u32,
    outgoing_size: u32,
    realignment: Option<u32>,
    is_dynamic: bool,
    probes: bool,
}

impl Frame {
    fn new(function: &Function, usage: &Usage) -> Option<Self> {
        let has_pointer = rucc_abi::has_frame_pointer(function) && !function.flags.contains(FunctionFlags::NAKED);
        let pushed = usage.saved.intersection(if has_pointer { GENERAL.without(RBP) } else { GENERAL });
        let pushed_depth = WORD * (1 + u32::from(has_pointer) + pushed.len());
        let mut end = u64::from(pushed_depth);
        let mut reserve = |size: u64, align: u32| {
            end = end.checked_add(size).filter(|&end| end < MAX_FRAME)?.next_multiple_of(align.max(1).into());
            Some(end as u32)
        };
        let vectors = usage.saved.intersection(VECTOR).iter();
        let saved_vectors = vectors.map(|reg| Some((reg, reserve(16, 16)?))).collect::<Option<_>>()?;
        let mut slot_depths = vec![0; function.slots.len()];
        for slot in slot_order(function, usage, has_pointer) {
            slot_depths[slot.index()] = reserve(function.slots[slot].size, function.slots[slot].align)?;
        }

        let needs = &function.frame;
        let realigns = needs.outgoing_align > 16 || function.flags.contains(FunctionFlags::REALIGNS_STACK);
        let outgoing_size = needs.outgoing_size.next_multiple_of(needs.outgoing_align.max(16));
        let is_leaf = !usage.calls && !needs.is_dynamic && !realigns && outgoing_size == 0;
        let mut depth = reserve(outgoing_size.into(), if is_leaf { WORD } else { 16 })?;
        if is_leaf && function.options.isa.contains(Isa::RED_ZONE) {
            depth = depth.saturating_sub(RED_ZONE).max(pushed_depth);
        }
        Some(Self {
            has_pointer,
            pushed,
            saved_vectors,
            slot_depths,
            pushed_depth,
            depth,
            outgoing_size,
            realignment: realigns.then_some(needs.outgoing_align.max(16)),
            is_dynamic: needs.is_dynamic,
            probes: function.options.has(Flag::StackClashProtection),
        })
    }

    /// The register by which slots are addressed, and its depth.
    fn base(&self) -> (HardReg, u32) {
        if self.has_pointer { (RBP, 2 * WORD) } else { (RSP, self.depth) }
    }

    fn describe(&self, function: &mut Function, usage: &Usage) {
        let (Some(info), (base, depth)) = (&mut function.debug, self.base()) else { return };
        info.frame_base = Some((base, -(depth as i32)));
        for slot in function.slots.keys().filter(|slot| usage.slot_uses[slot.index()] > 0) {
            info.slot_offsets[slot] = Some(-(self.slot_depths[slot.index()] as i32));
        }
    }

    fn at_depth(&self, depth: u32) -> Address {
        let (base, base_depth) = self.base();
        Address::at(Base::Reg(base.into()), base_depth as i32 - depth as i32)
    }

    fn resolve_addresses(&self, function: &mut Function, block: Block) {
        for position in 0..=function[block].insns.len() {
            let insn = function[block].insns.get(position).copied().unwrap_or(function[block].terminator);
            if operands(function, insn).is_empty() {
                continue;
            }
            for operand in function.operands_mut(insn) {
                let (Operand::Mem(address) | Operand::Addr(address)) = operand else { continue };
                let start = match address.base {
                    Base::Slot(slot) => self.at_depth(self.slot_depths[slot.index()]),
                    Base::Incoming => self.at_depth(0),
                    Base::Outgoing => above_stack_pointer(0),
                    Base::Dynamic => above_stack_pointer(self.outgoing_size as i32),
                    Base::None | Base::Reg(_) => continue,
                };
                (address.base, address.offset) = (start.base, address.offset.wrapping_add(start.offset));
            }
        }
    }

    fn prologue(&self, sequence: &mut Sequence) {
        let mut depth = WORD;
        for reg in self.has_pointer.then_some(RBP).into_iter().chain(self.pushed.iter()) {
            depth += WORD;
            sequence.insn(FrameInsn::Push(reg));
            if depth == 2 * WORD || !self.has_pointer {
                sequence.note(Note::FrameAddress(RSP, depth));
            }
            sequence.note(Note::Saved(reg, depth));
            if reg == RBP && self.has_pointer {
                sequence.insn(FrameInsn::Move(Mode::POINTER, Operand::Reg(RBP.into()), Operand::Reg(RSP.into())));
                sequence.note(Note::FrameAddress(RBP, depth));
            }
        }
        let pages = if self.probes { (self.depth - depth) / PAGE } else { 0 };
        if pages > 0 {
            depth += pages * PAGE;
            sequence.insn(FrameInsn::ProbePages(pages));
            self.note_depth(sequence, depth);
        }
        if depth < self.depth {
            let change = depth as i32 - self.depth as i32;
            // Past the entry block, the flags may be live.
            sequence.insn(match sequence.block {
                _ if change == -(WORD as i32) && sequence.function.options.for_size => FrameInsn::Push(RAX),
                Block::ENTRY => FrameInsn::Add(RSP, change),
                _ => FrameInsn::LoadAddress(RSP, above_stack_pointer(change)),
            });
            self.note_depth(sequence, self.depth);
        }
        if let Some(align) = self.realignment {
            sequence.insn(FrameInsn::And(RSP, -(align as i32)));
        }
        for &(reg, depth) in &self.saved_vectors {
            sequence.insn(FrameInsn::Move(Mode::V2DI, Operand::Mem(self.at_depth(depth)), Operand::Reg(reg.into())));
        }
    }

    /// A popped register's saved copy stays valid in the red zone, so the unwinder needs no note of the pop.
    fn epilogue(&self, sequence: &mut Sequence) {
        for &(reg, depth) in &self.saved_vectors {
            sequence.insn(FrameInsn::Move(Mode::V2DI, Operand::Reg(reg.into()), Operand::Mem(self.at_depth(depth))));
        }
        let is_fixed = !self.is_dynamic && self.realignment.is_none();
        let has_moved = self.depth > self.pushed_depth || !is_fixed;
        let leaves = has_moved && self.has_pointer && self.pushed.is_empty();
        if has_moved && !leaves {
            let function = &*sequence.function;
            let returns = function.special(function[sequence.block].terminator).is_some_and(|it| it.call.is_none());
            let may_pop = returns && function.options.for_size && !rucc_abi::callee_saved(function).contains(RCX);
            sequence.insn(match is_fixed {
                true if may_pop && self.depth - self.pushed_depth == WORD => FrameInsn::Pop(RCX),
                true => FrameInsn::Add(RSP, (self.depth - self.pushed_depth) as i32),
                false => FrameInsn::LoadAddress(RSP, self.at_depth(self.pushed_depth)),
            });
            self.note_depth(sequence, self.pushed_depth);
        }
        let mut depth = self.pushed_depth;
        for reg in self.pushed.iter().collect::<Vec<_>>().into_iter().rev() {
            depth -= WORD;
            sequence.insn(FrameInsn::Pop(reg));
            self.note_depth(sequence, depth);
        }
        if self.has_pointer {
            sequence.insn(if leaves { FrameInsn::Leave } else { FrameInsn::Pop(RBP) });
            sequence.note(Note::FrameAddress(RSP, WORD));
        }
    }

    /// Tells the unwinder where the stack pointer now is, unless it goes by the frame pointer.
    fn note_depth(&self, sequence: &mut Sequence, depth: u32) {
        if !self.has_pointer {
            sequence.note(Note::FrameAddress(RSP, depth));
        }
    }
}

fn above_stack_pointer(offset: i32) -> Address {
    Address::at(Base::Reg(RSP.into()), offset)
}

/// From the top of the frame down. The slots with most uses for their size go next to the base register, where
/// displacements are short.
fn slot_order(function: &Function, usage: &Usage, has_pointer: bool) -> Vec<Slot> {
    let guard = function.frame.guard;
    let mut slots: Vec<Slot> = function.slots.keys().filter(|slot| usage.slot_uses[slot.index()] > 0).collect();
    slots.sort_by_key(|&slot| {
        let SlotData { size, has_array, .. } = function.slots[slot];
        let sparseness = size.saturating_mul(256) / u64::from(usage.slot_uses[slot.index()]);
        (Some(slot) != guard, guard.is_some() && !has_array, if has_pointer { sparseness } else { !sparseness })
    });
    slots
}

/// Appends to a block.
struct Sequence<'a> {
    function: &'a mut Function,
    block: Block,
    loc: Loc,
}

impl Sequence<'_> {
    fn prepend(function: &mut Function, block: Block, build: impl FnOnce(&mut Sequence)) {
        let (rest, loc) = (std::mem::take(&mut function[block].insns), function.loc);
        build(&mut Sequence { function, block, loc });
        function[block].insns.extend(rest);
    }

    fn insn(&mut self, insn: FrameInsn) {
        let insn = insn.build(self.function);
        self.function.push(self.block, insn, self.loc);
    }

    fn note(&mut self, note: Note) {
        self.function.push(self.block, note.insn(), Loc::UNKNOWN);
    }
}
