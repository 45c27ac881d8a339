//! Nested functions.
//!
//! A function that has any keeps what they use in one slot, its frame, whose first word is its own static chain. A
//! nested function's static chain is the address of its parent's frame. The parent is always expanded first, so the
//! frame is laid out as it goes.

use crate::flow::RARELY;
use crate::function::Expander;
use crate::objects::Object;
use crate::symbols::body_of;
use rucc_modes::Mode;
use rucc_rtl::{Code, Insn, SlotData, Value};
use rucc_tree::{Decl, DeclData, DeclFlags, Label};
use rustc_hash::FxHashMap;

/// What `receiver` fills: the frame pointer, the resume address and the stack pointer.
const JUMP_BUFFER: SlotData = SlotData { size: 24, align: 8, has_array: false };
const SAVED_STACK_OFFSET: u64 = 16;

const TRAMPOLINE: SlotData = SlotData { size: 24, align: 8, has_array: false };
/// The encodings of `movabs $function, %r11`, `movabs $chain, %r10` and `jmp *%r11`, without their immediates.
const LOAD_R11: i64 = 0xbb49;
const LOAD_R10: i64 = 0xba49;
const JUMP_TO_R11: i64 = 0x90e3_ff49;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Capture {
    Variable(Decl),
    Trampoline(Decl),
    JumpBuffer(Label),
}

#[derive(Clone, Copy)]
struct FramePlace {
    owner: Decl,
    offset: u64,
    align: u32,
}

#[derive(Default)]
pub(crate) struct Frames {
    layouts: FxHashMap<Decl, SlotData>,
    places: FxHashMap<Capture, FramePlace>,
}

pub(crate) fn is_nested(data: &DeclData) -> bool {
    data.function.is_some() && body_of(data).is_some()
}

impl Expander<'_, '_> {
    pub fn is_captured(&self, data: &DeclData) -> bool {
        self.frame.is_some() && data.flags.contains(DeclFlags::CAPTURED)
    }

    pub fn open_frame(&mut self) {
        if self.body.nested_functions.is_empty() {
            return;
        }
        let layout = *self.cx.frames.layouts.entry(self.decl).or_insert(SlotData::of(Mode::POINTER));
        self.frame = Some(self.rtl.slots.push(layout));
        if let Some(chain) = self.incoming.static_chain {
            let frame = self.frame_of(self.decl);
            self.store(Object::untyped(frame, 8), chain);
        }
        for &nested in &self.body.nested_functions {
            self.capture(Capture::Trampoline(nested), TRAMPOLINE);
        }
    }

    pub fn close_frame(&mut self) {
        if let Some(frame) = self.frame {
            self.rtl.slots[frame] = self.cx.frames.layouts[&self.decl];
        }
    }

    /// Makes room in this function's frame.
    pub fn capture(&mut self, what: Capture, SlotData { size, align, has_array }: SlotData) -> Object {
        let Frames { layouts, places } = &mut self.cx.frames;
        let place = *places.entry(what).or_insert_with(|| {
            let frame = layouts.get_mut(&self.decl).expect("the frame is open");
            let offset = frame.size.next_multiple_of(align.into());
            *frame = SlotData {
                size: offset + size,
                align: frame.align.max(align),
                has_array: frame.has_array || has_array,
            };
            FramePlace { owner: self.decl, offset, align }
        });
        self.frame_object(place)
    }

    /// Its place in this function's frame or an enclosing one's, if it has one.
    pub fn captured(&mut self, what: Capture) -> Option<Object> {
        let place = *self.cx.frames.places.get(&what)?;
        Some(self.frame_object(place))
    }

    fn frame_object(&mut self, place: FramePlace) -> Object {
        Object { offset: place.offset as i64, ..Object::untyped(self.frame_of(place.owner), place.align) }
    }

    /// The address of the frame of this function or one that encloses it.
    pub fn frame_of(&mut self, owner: Decl) -> Value {
        if let Some(frame) = self.frame.filter(|_| owner == self.decl) {
            return self.rtl.slot_ref(frame);
        }
        let mut frame = self.incoming.static_chain.expect("only a nested function reaches another's frame");
        let mut reached = self.data().function;
        while let Some(function) = reached.filter(|&function| function != owner) {
            frame = self.load(Object::untyped(frame, 8), Mode::POINTER);
            reached = self.unit.decls[function].function;
        }
        frame
    }

    /// Writes the code that calls a nested function with its static chain.
    pub fn trampoline(&mut self, function: Decl) -> Object {
        let code = self.captured(Capture::Trampoline(function)).expect("the parent has room for it");
        let symbol = self.cx.symbol(function);
        let parts = [
            self.rtl.int(Mode::HI, LOAD_R11),
            self.rtl.symbol_ref(symbol),
            self.rtl.int(Mode::HI, LOAD_R10),
            code.base,
            self.rtl.int(Mode::SI, JUMP_TO_R11),
        ];
        let mut offset = 0;
        for part in parts {
            self.store(Object { is_volatile: true, ..code.part(offset) }, part);
            offset += u64::from(self.rtl.mode(part).size());
        }
        self.cx.globals.has_executable_stack = true;
        code
    }

    pub fn await_nonlocal_gotos(&mut self) {
        for &label in self.body.labels.iter().filter(|&&label| self.unit.labels[label].is_nonlocal_target) {
            let buffer = self.capture(Capture::JumpBuffer(label), JUMP_BUFFER);
            let address = self.address(buffer);
            let resumed = self.receiver(address);
            let is_resumed = self.rtl.compare_int(Code::Ne, resumed, 0);
            let (target, next) = (self.label_block(label), self.rtl.new_block());
            self.branch(is_resumed, target, next, Some(RARELY));
            self.enter(next);
        }
    }

    pub fn receiver(&mut self, buffer: Value) -> Value {
        self.mark_resuming();
        self.rtl.emit(Insn::new(Code::Receiver, Mode::SI, &[buffer]))
    }

    /// Keeps a non-local goto from freeing what has been allocated on the stack.
    pub fn note_stack_change(&mut self) {
        let labels = if self.frame.is_some() { &self.body.labels[..] } else { &[] };
        for &label in labels {
            if let Some(buffer) = self.captured(Capture::JumpBuffer(label)) {
                let stack = self.stack_pointer();
                self.store(buffer.part(SAVED_STACK_OFFSET), stack);
            }
        }
    }

    pub fn nonlocal_goto(&mut self, label: Label) {
        let buffer = self.captured(Capture::JumpBuffer(label)).expect("the parent awaits the jump");
        let address = self.address(buffer);
        self.nonlocal_jump(address);
    }

    pub fn nonlocal_jump(&mut self, buffer: Value) {
        self.rtl.flags |= rucc_rtl::FunctionFlags::NEVER_INLINE;
        self.end(Insn::new(Code::NonlocalJump, Mode::VOID, &[buffer]), &[]);
    }
}
