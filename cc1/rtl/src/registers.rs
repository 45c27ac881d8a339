//! Registers, hard and pseudo. The ABI crate gives the hard ones their names.

use crate::id;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct HardReg(pub u8);

id! {
    /// A hard register below `FIRST_PSEUDO`, and a pseudo register from there on.
    Reg, "r"
}

impl Reg {
    pub const FIRST_PSEUDO: u32 = 64;

    #[inline]
    pub fn hard(self) -> Option<HardReg> {
        (self.0 < Self::FIRST_PSEUDO).then_some(HardReg(self.0 as u8))
    }
}

impl From<HardReg> for Reg {
    #[inline]
    fn from(reg: HardReg) -> Self {
        Self(reg.0.into())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: Self = Self(0);

    pub const fn of(regs: &[HardReg]) -> Self {
        match regs {
            [] => Self::EMPTY,
            [first, rest @ ..] => Self::of(rest).with(*first),
        }
    }

    pub const fn with(self, reg: HardReg) -> Self {
        Self(self.0 | 1 << reg.0)
    }

    pub const fn without(self, reg: HardReg) -> Self {
        Self(self.0 & !(1 << reg.0))
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn difference(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn contains(self, reg: HardReg) -> bool {
        self.0 >> reg.0 & 1 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub fn first(self) -> Option<HardReg> {
        (!self.is_empty()).then(|| HardReg(self.0.trailing_zeros() as u8))
    }

    /// Its register, if it has exactly one.
    #[inline]
    pub fn only(self) -> Option<HardReg> {
        self.first().filter(|_| self.0.is_power_of_two())
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = HardReg> {
        std::iter::from_fn(move || self.first().inspect(|&reg| self = self.without(reg)))
    }
}
