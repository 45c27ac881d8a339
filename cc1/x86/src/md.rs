//! The compiled machine description, and the types that its tables are made of.

use rucc_modes::Mode;

pub use generated::*;

bitflags::bitflags! {
    /// The ways in which a value can become an operand. A predicate allows some of them.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Forms: u16 {
        const REGISTER = 1 << 0;
        /// A constant that fits in 32 bits with its sign.
        const IMMEDIATE = 1 << 1;
        /// Any integer constant.
        const CONSTANT = 1 << 2;
        /// A load that can be done here instead, or a constant from read-only memory.
        const MEMORY = 1 << 3;
        /// The memory at the value.
        const LOCATION = 1 << 4;
        /// The value as an address that `lea` can compute.
        const ADDRESS = 1 << 5;
        /// The bare symbol that the value refers to.
        const SYMBOL = 1 << 6;
        /// A shift count, of which the instruction reads only the low bits.
        const COUNT = 1 << 7;
        /// A BI value, as a test of the flags.
        const CONDITION = 1 << 8;
        /// A BI value, in the carry flag.
        const CARRY = 1 << 9;
        /// The instruction has the value built in.
        const IMPLICIT = 1 << 10;
    }
}

/// Where the selector gets an operand.
#[derive(Clone, Copy)]
pub enum Source {
    Input(Forms),
    /// The destination of the pattern's first or second `set`.
    Output(usize),
    Scratch,
    ScratchMemory,
}

/// What an instruction does to the flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flags {
    Kept,
    Clobbered,
    /// It sets them, and does nothing else.
    Compared,
    /// It sets those of this mode as comparing operand 0 with zero would.
    OfResult(Mode),
}

/// What the allocator need not know about a pattern.
pub struct Info {
    /// Its lines, separated by `;`.
    pub template: &'static str,
    pub sources: &'static [Source],
    pub flags: Flags,
    /// Under AVX, the next pattern takes its place.
    pub has_vex_form: bool,
    /// It is so when it reads no register and no memory that can change.
    pub is_rematerializable: bool,
}

impl Info {
    #[inline]
    pub fn of(pattern: u16) -> &'static Info {
        &INFO[usize::from(pattern)]
    }
}

/// How an address reaches its anchor; the value of `Address::relocation`.
pub mod relocation {
    pub const PLT: u8 = 1;
    pub const GOT: u8 = 2;
    /// From the thread pointer, by the anchor's offset if there is one.
    pub const THREAD: u8 = 3;
}

#[allow(unused, clippy::all)]
mod generated {
    use super::{Flags, Forms, Info, Source};
    use crate::NamedPattern;
    use crate::condition::Condition;
    use crate::rewrite::{Name, Replacement, Window, operands::*};
    use crate::select::{Alternative, Outputs, Selector, lea_factor, odd_part};
    use rucc_abi::*;
    use rucc_modes::Mode;
    use rucc_options::{Isa, TlsModel};
    use rucc_rtl::{AtomicOp, Code, Constraint, Flow, Operand, Order, Pattern, Properties, RegSet, Role, Shape, Value};
    use std::borrow::Cow;

    const SYSTEM_V_CLOBBERS: RegSet = RegSet::of(&[RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11]).union(VECTOR);

    include!(concat!(env!("OUT_DIR"), "/md.rs"));
}
