//! Lets large variables of disjoint scopes share a slot, so that a frame is about as large as its deepest scopes.
//!
//! Small variables keep their own, as one whose address escapes would keep all that share with it in memory.

use crate::function::Expander;
use crate::objects::Object;
use rucc_rtl::{Slot, SlotData};

const LEAST_SHARED_SIZE: u64 = 32;
const LEAST_SHARED_SIZE_OPTIMIZING: u64 = 256;
/// How many of the latest free slots a variable chooses from.
const CANDIDATES: usize = 16;

#[derive(Default)]
pub(crate) struct SharedSlots {
    /// Those of the open scopes, outermost first.
    taken: Vec<Slot>,
    /// Each with the time at which its scope ended.
    free: Vec<(Slot, u32)>,
    /// Counts the scopes that have ended.
    time: u32,
    innermost: Scope,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Scope {
    start_time: u32,
    first_taken: usize,
}

impl SharedSlots {
    /// Gives the scope around the new one.
    pub fn open_scope(&mut self) -> Scope {
        std::mem::replace(&mut self.innermost, Scope { start_time: self.time, first_taken: self.taken.len() })
    }

    pub fn close_scope(&mut self, outer: Scope) {
        self.time += 1;
        self.free.extend(self.taken.drain(self.innermost.first_taken..).map(|slot| (slot, self.time)));
        self.innermost = outer;
    }
}

impl Expander<'_, '_> {
    /// Memory for a variable that the innermost scope declares.
    pub fn scoped_slot(&mut self, layout: SlotData) -> Object {
        let least = if self.is_optimizing() { LEAST_SHARED_SIZE_OPTIMIZING } else { LEAST_SHARED_SIZE };
        if layout.size < least || !self.cx.options.reuses_stack {
            return self.slot(layout);
        }
        let (shared, slots) = (&mut self.shared_slots, &mut self.rtl.function.slots);
        // A variable lives from the start of its block. `__builtin_object_size` would see a larger slot.
        let is_usable = |&(_, &(slot, time)): &(usize, &(Slot, u32))| {
            time <= shared.innermost.start_time && (slots[slot].size == layout.size || self.cx.size_questions() == 0)
        };
        let candidates = shared.free.iter().enumerate().rev().take(CANDIDATES).filter(is_usable);
        let best = candidates.min_by_key(|&(_, &(slot, _))| slots[slot].size.abs_diff(layout.size)).map(|best| best.0);
        let slot = best.map_or_else(|| slots.push(layout), |index| shared.free.remove(index).0);
        let SlotData { size, align, has_array } = &mut slots[slot];
        (*size, *align, *has_array) = (layout.size.max(*size), layout.align.max(*align), layout.has_array | *has_array);
        shared.taken.push(slot);
        Object::untyped(self.rtl.slot_ref(slot), layout.align)
    }
}
