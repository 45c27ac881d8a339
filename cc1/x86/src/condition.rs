//! Tests of the flags.

use rucc_modes::Mode;
use rucc_rtl::{Code, Operand};

/// Numbered as in the instruction encodings, so that the low bit reverses one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(pub u8);

impl Condition {
    pub const OVERFLOW: Self = Self(0);
    pub const BELOW: Self = Self(2);
    pub const EQUAL: Self = Self(4);
    pub const BELOW_OR_EQUAL: Self = Self(6);
    pub const SIGN: Self = Self(8);
    pub const PARITY: Self = Self(10);
    pub const LESS: Self = Self(12);
    pub const LESS_OR_EQUAL: Self = Self(14);
    /// Equal, or else unordered, takes two tests. Only a branch can have this one or its reverse.
    pub const ORDERED_EQUAL: Self = Self(16);

    /// The test for `code`, if flags of this mode can answer it. A floating `lt` and its kin must be swapped first.
    pub fn after(flags: Mode, code: Code) -> Option<Self> {
        use Code::*;
        let (test, opposite) = match (flags, code) {
            (Mode::CCO, _) => return Some(Self::OVERFLOW),
            (Mode::CCC, Plus | Minus | Ne | Eq) => (Self::BELOW, Eq),
            (Mode::CCC, _) => return None,
            (Mode::CCFP, Eq | Ne) => (Self::ORDERED_EQUAL, Ne),
            (Mode::CCFP, Uneq | Ltgt) => (Self::EQUAL, Ltgt),
            (Mode::CCFP, Unlt | Ge) => (Self::BELOW, Ge),
            (Mode::CCFP, Unle | Gt) => (Self::BELOW_OR_EQUAL, Gt),
            (Mode::CCFP, Unordered | Ordered) => (Self::PARITY, Ordered),
            (Mode::CCFP, _) => return None,
            (_, Eq | Ne) => (Self::EQUAL, Ne),
            (_, Lt | Ge) => (Self::LESS, Ge),
            (_, Le | Gt) => (Self::LESS_OR_EQUAL, Gt),
            (_, Ltu | Geu) => (Self::BELOW, Geu),
            (_, Leu | Gtu) => (Self::BELOW_OR_EQUAL, Gtu),
            _ => return None,
        };
        Some(test.reversed_if(code == opposite)).filter(|test| test.is_valid_in(flags))
    }

    /// Whether flags of this mode give the answer that a whole comparison's would.
    pub fn is_valid_in(self, flags: Mode) -> bool {
        match flags {
            Mode::CCZ => self.positive() == Self::EQUAL,
            Mode::CCGOC => matches!(self.positive(), Self::EQUAL | Self::SIGN),
            _ => true,
        }
    }

    /// The same test after a comparison with zero, reading fewer flags.
    pub fn against_zero(self) -> Self {
        if self.positive() == Self::LESS { Self::SIGN.reversed_if(self != Self::LESS) } else { self }
    }

    pub fn positive(self) -> Self {
        Self(self.0 & !1)
    }

    pub fn reversed(self) -> Self {
        self.reversed_if(true)
    }

    pub fn reversed_if(self, reverses: bool) -> Self {
        Self(self.0 ^ u8::from(reverses))
    }

    pub fn suffix(self) -> &'static str {
        ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"][usize::from(self.0)]
    }

    pub fn with_suffix(suffix: &str) -> Option<Self> {
        (0..Self::ORDERED_EQUAL.0).map(Self).find(|condition| condition.suffix() == suffix)
    }

    pub fn among(operands: &[Operand]) -> Option<Self> {
        operands
            .iter()
            .find_map(|operand| if let Operand::Condition(number) = *operand { Some(Self(number)) } else { None })
    }
}
