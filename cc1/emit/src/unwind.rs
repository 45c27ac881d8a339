//! Call frame information: the `unwind` notes that the frame leaves, and the `.cfi` directives made from them.

use crate::text::put;
use cranelift_entity::EntityRef;
use rucc_abi::{RSP, dwarf_number};
use rucc_modes::Mode;
use rucc_rtl::{Block, Code, Facts, Function, HardReg, Insn, RegSet};

/// The canonical frame address is the stack pointer's value before the call.
#[derive(Clone, Copy)]
pub enum Note {
    /// It is now this far above the register.
    FrameAddress(HardReg, u32),
    /// The register is now saved this far below it.
    Saved(HardReg, u32),
}

impl Note {
    const SAVED: u16 = 1 << 8;

    pub fn insn(self) -> Insn {
        let (kind, reg, offset) = match self {
            Self::FrameAddress(reg, offset) => (0, reg, offset),
            Self::Saved(reg, offset) => (Self::SAVED, reg, offset),
        };
        let facts = Facts::from_bits_retain(kind | u16::from(reg.0));
        Insn::new(Code::Unwind, Mode::VOID, &[]).with_facts(facts).with_aux(offset)
    }

    pub fn of(insn: Insn) -> Option<Self> {
        let note = if insn.facts.bits() & Self::SAVED == 0 { Self::FrameAddress } else { Self::Saved };
        (insn.code == Code::Unwind).then(|| note(HardReg(insn.facts.bits() as u8), insn.aux()))
    }
}

#[derive(Clone, Copy, PartialEq)]
struct State {
    base: HardReg,
    offset: u32,
    saved: RegSet,
}

impl State {
    const ENTRY: Self = Self { base: RSP, offset: 8, saved: RegSet::EMPTY };

    fn after(self, note: Note) -> Self {
        match note {
            Note::FrameAddress(base, offset) => Self { base, offset, ..self },
            Note::Saved(reg, _) => Self { saved: self.saved.with(reg), ..self },
        }
    }
}

/// Follows the output, in which a block may come after one that leaves the frame in another state.
pub struct Unwinder {
    current: State,
    at_start: Vec<Option<State>>,
    /// A register is saved in the same place on every path.
    save_offsets: [u32; 32],
}

impl Unwinder {
    pub fn new(function: &Function) -> Self {
        let (mut at_start, mut save_offsets) = (vec![None; function.blocks.len()], [0; 32]);
        let mut pending = vec![(Block::ENTRY, State::ENTRY)];
        while let Some((block, mut state)) = pending.pop() {
            if at_start[block.index()].is_some() {
                continue;
            }
            at_start[block.index()] = Some(state);
            // Only a block that starts without a frame has a prologue, and only one without successors an epilogue.
            let insns = if state == State::ENTRY { &function[block].insns[..] } else { &[] };
            for note in insns.iter().filter_map(|&insn| Note::of(function[insn])) {
                state = state.after(note);
                if let Note::Saved(reg, offset) = note {
                    save_offsets[usize::from(reg.0)] = offset;
                }
            }
            pending.extend(function[block].succ_blocks().map(|next| (next, state)));
        }
        Self { current: State::ENTRY, at_start, save_offsets }
    }

    pub fn enter(&mut self, block: Block, out: &mut Vec<u8>) {
        self.change_to(self.at_start[block.index()].unwrap_or(self.current), out);
    }

    pub fn apply(&mut self, note: Note, out: &mut Vec<u8>) {
        self.change_to(self.current.after(note), out);
    }

    fn change_to(&mut self, new: State, out: &mut Vec<u8>) {
        let old = std::mem::replace(&mut self.current, new);
        match (old.base == new.base, old.offset == new.offset) {
            (true, true) => {}
            (true, false) => put!(out, "\t.cfi_def_cfa_offset ", new.offset, "\n"),
            (false, true) => put!(out, "\t.cfi_def_cfa_register ", dwarf_number(new.base), "\n"),
            (false, false) => put!(out, "\t.cfi_def_cfa ", dwarf_number(new.base), ",", new.offset, "\n"),
        }
        for reg in new.saved.difference(old.saved).iter() {
            put!(out, "\t.cfi_offset ", dwarf_number(reg), ",-", self.save_offsets[usize::from(reg.0)], "\n");
        }
        for reg in old.saved.difference(new.saved).iter() {
            put!(out, "\t.cfi_restore ", dwarf_number(reg), "\n");
        }
    }
}
