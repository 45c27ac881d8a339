//! Folds sums, shifts and small multiplications into addresses.

use super::Selector;
use crate::md::relocation;
use rucc_options::TlsModel;
use rucc_rtl::{Address, Anchor, Base, Code, Slot, Symbol, Value};

/// How deep into a sum to look.
const MAX_DEPTH: u32 = 4;
/// How many accesses may each add two registers, rather than share their sum.
const MAX_SHARING_ACCESSES: u32 = 4;
/// The small code model leaves this much room around every symbol (psABI, 3.5.1).
const MAX_SYMBOL_OFFSET: i64 = 1 << 24;
/// Leaves room for the offset of a slot in the frame.
const MAX_SLOT_OFFSET: i64 = 1 << 28;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Access,
    /// For an asm, whose operand may have no segment.
    PlainAccess,
    /// For `lea`. The value itself is taken apart, however many users it has.
    Arithmetic,
}

/// `base + index * scale + offset`, before the values have registers.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub base: Option<Value>,
    pub index: Option<(Value, u8)>,
    pub offset: i64,
    /// How many instructions it stands for.
    operations: u32,
}

impl Selector<'_> {
    pub fn is_worth_lea(&self, value: Value) -> bool {
        let sum = self.sum(value, Purpose::Arithmetic);
        let is_anchored = sum.index.is_none() && sum.base.is_some_and(|base| self.is_anchor(base, Purpose::Arithmetic));
        sum.operations > 1
            || sum.operations == 1 && (is_anchored || sum.base.is_some_and(|base| self.is_in_frame(base)))
    }

    pub(super) fn sum(&self, value: Value, purpose: Purpose) -> Sum {
        let whole = Sum { base: Some(value), ..Sum::default() };
        self.add(Sum::default(), value, purpose, 0).unwrap_or(whole)
    }

    fn add(&self, sum: Sum, value: Value, purpose: Purpose, depth: u32) -> Option<Sum> {
        let code = self.code(value);
        if code == Code::ConstInt {
            return displace(sum, self.number(value)).or_else(|| self.add_register(sum, value, purpose));
        }
        let is_open = matches!(code, Code::Plus | Code::Minus | Code::Ashift | Code::Mult)
            && (depth == 0 && purpose == Purpose::Arithmetic
                || depth < MAX_DEPTH && self.is_free_to_fold(value, purpose));
        let opened =
            is_open.then(|| self.add_operation(Sum { operations: sum.operations + 1, ..sum }, value, purpose, depth));
        opened.flatten().or_else(|| self.add_register(sum, value, purpose))
    }

    fn add_operation(&self, sum: Sum, value: Value, purpose: Purpose, depth: u32) -> Option<Sum> {
        let [left, right] = self.args(value);
        match (self.code(value), self.int(right)) {
            (Code::Plus, _) => {
                let add_right = |sum| self.add(sum, right, purpose, depth + 1);
                (self.add(sum, left, purpose, depth + 1).and_then(add_right))
                    .or_else(|| self.add_register(sum, left, purpose).and_then(add_right))
            }
            (Code::Minus, Some(int)) => self.add(displace(sum, int.checked_neg()?)?, left, purpose, depth + 1),
            (Code::Ashift, Some(count @ 1..=3)) => self.add_scaled(sum, left, 1 << count, purpose),
            (Code::Mult, Some(scale @ (2 | 4 | 8))) => self.add_scaled(sum, left, scale as u8, purpose),
            (Code::Mult, Some(factor @ (3 | 5 | 9))) if sum.base.is_none() && sum.index.is_none() => Some(Sum {
                base: Some(left),
                index: Some((left, factor as u8 - 1)),
                operations: sum.operations + 1,
                ..sum
            }),
            _ => None,
        }
    }

    fn add_scaled(&self, sum: Sum, value: Value, scale: u8, purpose: Purpose) -> Option<Sum> {
        if sum.index.is_some() {
            return None;
        }
        if self.code(value) == Code::Plus
            && let Some(offset) = self.int(self.arg(value, 1)).and_then(|int| int.checked_mul(scale.into()))
            && self.is_free_to_fold(value, purpose)
            && let Some(sum) = displace(sum, offset)
        {
            return Some(Sum { index: Some((self.arg(value, 0), scale)), operations: sum.operations + 1, ..sum });
        }
        Some(Sum { index: Some((value, scale)), ..sum })
    }

    fn add_register(&self, sum: Sum, value: Value, purpose: Purpose) -> Option<Sum> {
        match (sum.base, sum.index) {
            (None, _) => Some(Sum { base: Some(value), ..sum }),
            (Some(base), None) if self.is_anchor(value, purpose) => {
                Some(Sum { base: Some(value), index: Some((base, 1)), ..sum })
            }
            (Some(_), None) => Some(Sum { index: Some((value, 1)), ..sum }),
            _ => None,
        }
    }

    /// Whether computing an operation inside an address keeps no more registers live than using its result would.
    fn is_free_to_fold(&self, value: Value, purpose: Purpose) -> bool {
        let state = self.state(value);
        let has_one_register = self.function.args(value).any(|arg| self.int(arg).is_some() || self.is_in_frame(arg));
        let is_access = purpose != Purpose::Arithmetic;
        match self.code(value) {
            // The variable that a loop steps should die at its step.
            _ if state.feeds_phi && (!is_access || !has_one_register || state.is_step) => false,
            Code::Plus | Code::Minus if has_one_register && is_access => true,
            _ if state.reg.is_some() => false,
            Code::Ashift | Code::Mult if is_access => self.is_local(value) || self.code(value) == Code::Ashift,
            _ if is_access => {
                self.is_local(value) && state.uses <= MAX_SHARING_ACCESSES || self.is_only_for_here(value)
            }
            _ => self.is_local(value) && (state.uses == 1 || self.code(value) == Code::Ashift),
        }
    }

    /// Whether the value has one user, which runs no more often than it does.
    pub(super) fn is_only_for_here(&self, value: Value) -> bool {
        let frequency = |block| self.function.blocks[block].frequency;
        self.has_one_user(value) && frequency(self.block) <= frequency(self.function.block_of(value))
    }

    fn is_in_frame(&self, value: Value) -> bool {
        matches!(self.code(value), Code::SlotRef | Code::IncomingArgs | Code::OutgoingArgs)
    }

    /// Whether the value can be the base of an address without a register of its own.
    fn is_anchor(&self, value: Value, purpose: Purpose) -> bool {
        match self.code(value) {
            Code::SymbolRef | Code::LibraryRef => self.is_direct(value),
            Code::TlsRef => purpose == Purpose::Access && self.tls_model(value) == TlsModel::LocalExec,
            Code::ThreadPointer => purpose == Purpose::Access,
            _ => self.is_in_frame(value),
        }
    }

    pub(super) fn anchor(&self, value: Value) -> Anchor {
        match self.code(value) {
            Code::SymbolRef | Code::TlsRef => Anchor::Symbol(Symbol::from_u32(self.aux(value))),
            Code::LibraryRef => Anchor::Library(self.aux(value)),
            _ => Anchor::None,
        }
    }

    /// A branch comes after the steps of its loop's variables, so its address uses their new values.
    fn after_steps(&self, mut sum: Sum) -> Sum {
        let stepped = |sum: Sum, value: Value, scale: u8| {
            let (next, step) = self.step_before_branch(value)?;
            Some((next, displace(sum, step.checked_mul(-i64::from(scale))?)?))
        };
        if let Some((next, moved)) = sum.base.and_then(|base| stepped(sum, base, 1)) {
            sum = Sum { base: Some(next), ..moved };
        }
        if let Some((index, scale)) = sum.index
            && let Some((next, moved)) = stepped(sum, index, scale)
        {
            sum = Sum { index: Some((next, scale)), ..moved };
        }
        sum
    }

    pub(super) fn address(&mut self, value: Value, purpose: Purpose) -> Address {
        let Sum { base, index, offset, .. } = self.after_steps(self.sum(value, purpose));
        let mut address = Address::at(Base::None, offset as i32);
        if let Some((index, scale)) = index {
            (address.index, address.scale) = (Some(self.register(index)), scale);
        }
        if let Some(base) = base
            && !(self.is_anchor(base, purpose) && self.set_anchor(&mut address, base))
        {
            address.base = Base::Reg(self.register(base));
        }
        // An index with no base needs a 32-bit displacement, so a small scale is better done with a base.
        match (address.base, address.index, address.scale) {
            (Base::None, Some(index), 1) => Address { base: Base::Reg(index), index: None, scale: 0, ..address },
            (Base::None, Some(index), 2) => Address { base: Base::Reg(index), scale: 1, ..address },
            _ => address,
        }
    }

    /// Returns whether the rest of the address allows it.
    fn set_anchor(&self, address: &mut Address, base: Value) -> bool {
        let distance = i64::from(address.offset).abs();
        match self.code(base) {
            _ if distance >= if self.is_in_frame(base) { MAX_SLOT_OFFSET } else { MAX_SYMBOL_OFFSET } => return false,
            Code::SlotRef => address.base = Base::Slot(Slot::from_u32(self.aux(base))),
            Code::IncomingArgs => address.base = Base::Incoming,
            Code::OutgoingArgs => address.base = Base::Outgoing,
            Code::TlsRef | Code::ThreadPointer => {
                (address.anchor, address.relocation) = (self.anchor(base), relocation::THREAD)
            }
            // An address relative to the instruction can have no register.
            _ if address.index.is_some() && !self.is_position_fixed() => return false,
            _ => address.anchor = self.anchor(base),
        }
        true
    }
}

fn displace(sum: Sum, amount: i64) -> Option<Sum> {
    let offset = sum.offset.checked_add(amount).filter(|&offset| i32::try_from(offset).is_ok())?;
    Some(Sum { offset, ..sum })
}
