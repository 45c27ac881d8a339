//! Finds the slots that are only loaded, stored, copied and filled, at constant offsets.

use crate::edit::{access_mode, access_size, block_size, constant_operand};
use cranelift_entity::SecondaryMap;
use rucc_modes::Mode;
use rucc_rtl::{Block, Code, Function, Slot, Value};

/// A larger copy or fill is better left whole.
const MAX_BLOCK_SIZE: u64 = 128;

/// A place in a slot.
#[derive(Clone, Copy)]
pub struct Spot {
    pub slot: Slot,
    pub offset: i32,
}

impl Spot {
    pub fn advanced(self, distance: i32) -> Self {
        Self { offset: self.offset + distance, ..self }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Usage {
    #[default]
    Unused,
    /// Every access is at its start and in this mode.
    Scalar(Mode),
    Mixed,
    /// It must stay in memory.
    Pinned,
}

pub struct Survey {
    /// For the sums that are a slot's address plus a constant.
    sums: SecondaryMap<Value, Option<Spot>>,
    pub usages: SecondaryMap<Slot, Usage>,
}

impl Survey {
    pub fn new(function: &Function, order: &[Block]) -> Self {
        let mut survey = Self { sums: SecondaryMap::new(), usages: SecondaryMap::with_capacity(function.slots.len()) };
        let bodies = order.iter().flat_map(|&block| function[block].insns.iter().chain([&function[block].terminator]));
        // A phi's operands may be defined after it.
        for &insn in bodies.chain(order.iter().flat_map(|&block| &function[block].phis)) {
            for (index, &arg) in function.raw_args(insn).iter().enumerate() {
                if let Some(spot) = survey.spot(function, arg) {
                    survey.note_use(function, insn, index, spot);
                }
            }
        }
        survey
    }

    #[inline]
    pub fn spot(&self, function: &Function, address: Value) -> Option<Spot> {
        function.slot_value(address).map(|slot| Spot { slot, offset: 0 }).or_else(|| self.sums[address])
    }

    fn note_use(&mut self, function: &Function, user: Value, index: usize, spot: Spot) {
        let addend = constant_operand(function, user, Code::Plus).and_then(|addend| i32::try_from(addend).ok());
        if let Some(offset) = addend.and_then(|addend| spot.offset.checked_add(addend)) {
            self.sums[user] = Some(Spot { offset, ..spot });
            return;
        }
        let usage = usage_of(function, user, index, spot).unwrap_or(Usage::Pinned);
        let known = &mut self.usages[spot.slot];
        *known = match (*known, usage) {
            (Usage::Unused, _) | (_, Usage::Pinned) => usage,
            (Usage::Pinned, _) => Usage::Pinned,
            (known, _) if known == usage => usage,
            _ => Usage::Mixed,
        };
    }
}

fn usage_of(function: &Function, user: Value, index: usize, spot: Spot) -> Option<Usage> {
    let (size, usage) = match (function.code(user), index) {
        (Code::Mem | Code::Store, 0) => {
            let mode = access_mode(function, user);
            (access_size(mode), if spot.offset == 0 { Usage::Scalar(mode) } else { Usage::Mixed })
        }
        (Code::BlockCopy, 0 | 1) | (Code::BlockSet, 0) => {
            (block_size(function, user).filter(|&size| size <= MAX_BLOCK_SIZE)?, Usage::Mixed)
        }
        _ => return None,
    };
    let is_inside = u64::try_from(spot.offset).ok()? + size <= function.slots[spot.slot].size;
    (is_inside && function[user].facts.is_plain()).then_some(usage)
}
