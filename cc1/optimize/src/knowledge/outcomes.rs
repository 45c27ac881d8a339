//! Comparisons as sets of the ways in which two values can relate.

use rucc_modes::Mode;
use rucc_rtl::Code;

bitflags::bitflags! {
    /// Unequal integers are ordered in two ways at once: as signed, then as unsigned.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Outcomes: u8 {
        const EQUAL = 1 << 0;
        const LESS_BELOW = 1 << 1;
        const LESS_ABOVE = 1 << 2;
        const GREATER_BELOW = 1 << 3;
        const GREATER_ABOVE = 1 << 4;
        const UNORDERED = 1 << 5;
        const LESS = Self::LESS_BELOW.bits() | Self::LESS_ABOVE.bits();
        const GREATER = Self::GREATER_BELOW.bits() | Self::GREATER_ABOVE.bits();
        const BELOW = Self::LESS_BELOW.bits() | Self::GREATER_BELOW.bits();
        const ABOVE = Self::LESS_ABOVE.bits() | Self::GREATER_ABOVE.bits();
    }
}

impl Outcomes {
    pub fn possible_in(mode: Mode) -> Self {
        if mode.is_float() { Self::all() } else { !Self::UNORDERED }
    }

    /// Those in which a comparison holds.
    pub fn of(code: Code) -> Self {
        match code {
            Code::Eq => Self::EQUAL,
            Code::Lt => Self::LESS,
            Code::Le => Self::LESS | Self::EQUAL,
            Code::Gt => Self::GREATER,
            Code::Ge => Self::GREATER | Self::EQUAL,
            Code::Ltu => Self::BELOW,
            Code::Leu => Self::BELOW | Self::EQUAL,
            Code::Gtu => Self::ABOVE,
            Code::Geu => Self::ABOVE | Self::EQUAL,
            Code::Ltgt => Self::LESS | Self::GREATER,
            Code::Unordered => Self::UNORDERED,
            _ => !Self::of(code.reversed(true)),
        }
    }

    /// The comparison that holds in exactly these, for operands of `mode`.
    pub fn comparison(self, mode: Mode) -> Option<Code> {
        use Code::*;
        let special: &[Code] = if mode.is_float() {
            &[Unordered, Ordered, Uneq, Ltgt, Unlt, Unle, Ungt, Unge]
        } else {
            &[Ltu, Leu, Gtu, Geu]
        };
        let mut codes = [Eq, Ne, Lt, Le, Gt, Ge].iter().chain(special).copied();
        codes.find(|&code| Self::of(code) & Self::possible_in(mode) == self)
    }

    /// Whether a comparison holds, if these are all that can happen.
    pub fn decide(self, code: Code) -> Option<bool> {
        let holding = Self::of(code);
        if holding.contains(self) { Some(true) } else { (!holding.intersects(self)).then_some(false) }
    }
}
