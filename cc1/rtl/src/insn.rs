//! The 16-byte instruction record.

use crate::{AliasSet, Code, Properties, id};
use rucc_modes::Mode;

id! {
    /// An instruction, and in generic RTL the value that it gives.
    Value, "v"
}

bitflags::bitflags! {
    /// C's facts about one operation. Memory operations also keep their alignment and order here.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Facts: u16 {
        /// On `plus`, `minus`, `mult`, `neg` and `abs`: if the signed result overflows, it is any value.
        const NO_OVERFLOW = 1 << 0;
        /// On `plus`: operand 0 is a pointer, and the result points into the same object.
        const IN_BOUNDS = 1 << 1;
        /// On a division or right shift: there is no remainder.
        const EXACT = 1 << 2;
        const VOLATILE = 1 << 3;
        /// On `block_copy`.
        const MAY_OVERLAP = 1 << 4;
        /// On `mem`: nothing that this function can do changes the memory.
        const INVARIANT = 1 << 5;
        const _ = !0;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    NotAtomic,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

impl Order {
    pub const ALL: [Self; 6] =
        [Self::NotAtomic, Self::Relaxed, Self::Acquire, Self::Release, Self::AcquireRelease, Self::Sequential];
}

impl Facts {
    const ORDER_SHIFT: u32 = 10;
    const ALIGN_SHIFT: u32 = 13;

    /// Records that the address is a multiple of `align`, of which at most 128 is kept.
    pub fn with_align(self, align: u32) -> Self {
        self.with_field(Self::ALIGN_SHIFT, align.trailing_zeros().min(7) as u16)
    }

    pub fn align(self) -> u32 {
        1 << (self.bits() >> Self::ALIGN_SHIFT)
    }

    pub fn with_order(self, order: Order) -> Self {
        self.with_field(Self::ORDER_SHIFT, order as u16)
    }

    pub fn order(self) -> Order {
        Order::ALL[usize::from(self.bits() >> Self::ORDER_SHIFT & 7)]
    }

    /// Neither volatile nor atomic, so it may be moved, merged or removed.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.bits() & (Self::VOLATILE.bits() | 7 << Self::ORDER_SHIFT) == 0
    }

    fn with_field(self, shift: u32, value: u16) -> Self {
        Self::from_bits_retain(self.bits() & !(7 << shift) | value << shift)
    }
}

/// What is known about a load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub facts: Facts,
    pub alias_set: AliasSet,
}

impl Access {
    /// A plain access that may alias anything.
    pub fn aligned(align: u32) -> Self {
        Self { facts: Facts::empty().with_align(align), alias_set: AliasSet::ANY }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Exchange,
    Add,
    And,
    Ior,
    Xor,
    Nand,
}

impl AtomicOp {
    /// Indexed by the aux of an `atomic_fetch`.
    pub const ALL: [Self; 6] = [Self::Exchange, Self::Add, Self::And, Self::Ior, Self::Xor, Self::Nand];
}

/// Up to three operands are held here, and the third word is aux where it is no operand. A longer list is a range of
/// one of the function's pools. Two pure instructions with resolved operands are equal if they compute the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Insn {
    pub code: Code,
    pub mode: Mode,
    pub facts: Facts,
    pub(crate) words: [Value; 3],
}

const _: () = assert!(size_of::<Insn>() == 16);

impl Insn {
    /// An operation with a fixed number of operands. `Function::variadic` makes the others.
    #[inline]
    pub fn new(code: Code, mode: Mode, operands: &[Value]) -> Self {
        debug_assert_eq!(code.arity(), Some(operands.len()), "operands of {}", code.name());
        let word = |index| operands.get(index).copied().unwrap_or(Value(0));
        Self { code, mode, facts: Facts::empty(), words: [word(0), word(1), word(2)] }
    }

    pub(crate) fn from_words(code: Code, mode: Mode, words: [u32; 3]) -> Self {
        Self { code, mode, facts: Facts::empty(), words: words.map(Value) }
    }

    #[inline]
    pub(crate) fn word(&self, index: usize) -> u32 {
        self.words[index].0
    }

    #[inline]
    pub(crate) fn set_word(&mut self, index: usize, word: u32) {
        self.words[index] = Value(word);
    }

    /// The part of a pool that holds its operands.
    #[inline]
    pub(crate) fn pool_range(&self) -> std::ops::Range<usize> {
        self.word(0) as usize..self.word(0) as usize + self.word(1) as usize
    }

    /// An operand as stored, if the code takes a fixed number.
    #[inline]
    pub fn operand(&self, index: usize) -> Value {
        self.words[index]
    }

    /// A number or id whose meaning `codes.def` gives for each code.
    #[inline]
    pub fn aux(&self) -> u32 {
        self.word(2)
    }

    #[inline]
    pub fn with_aux(mut self, aux: u32) -> Self {
        self.set_word(2, aux);
        self
    }

    #[inline]
    pub fn with_facts(self, facts: Facts) -> Self {
        Self { facts, ..self }
    }

    /// Of a `mem` or `store`.
    pub fn access(&self) -> Access {
        Access { facts: self.facts, alias_set: AliasSet::from_u32(self.aux()) }
    }

    pub fn with_access(self, access: Access) -> Self {
        self.with_facts(access.facts).with_aux(access.alias_set.as_u32())
    }

    /// Whether its two operands can be exchanged, after which `IN_BOUNDS` no longer holds.
    #[inline]
    pub fn commutes(&self) -> bool {
        self.code.is(Properties::COMMUTATIVE)
            && !(matches!(self.code, Code::Smin | Code::Smax) && self.mode.component().is_float())
    }
}
