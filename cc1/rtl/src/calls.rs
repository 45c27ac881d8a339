//! Signatures, with the places that the ABI gives, and what is known about a call.

use crate::{HardReg, RegSet, Value, id};
use rucc_modes::Mode;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Reg(HardReg),
    /// At this offset among the stack arguments.
    Stack(u32),
    /// An aggregate among the stack arguments. The caller's value is the address to copy it from, and the callee's
    /// is the address of its own copy.
    Memory {
        offset: u32,
        size: u32,
        align: u32,
    },
}

/// One scalar of a parameter or result. It is never TI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub mode: Mode,
    pub place: Place,
    /// A `restrict` pointer, or the address of a result in memory.
    pub is_unaliased: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub params: SmallVec<[Part; 4]>,
    /// All in registers.
    pub results: SmallVec<[Part; 1]>,
    /// The bytes of stack arguments, and the alignment that they need if above 16.
    pub stack_size: u32,
    pub stack_align: u32,
    /// The registers that the callee need not preserve.
    pub clobbers: RegSet,
}

bitflags::bitflags! {
    /// What calling a function does.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Behavior: u16 {
        /// It touches no memory that the caller can see, and returns.
        const CONST = 1 << 0;
        /// It may read memory, but writes none, and returns.
        const PURE = 1 << 1;
        const NORETURN = 1 << 2;
        const RETURNS_TWICE = 1 << 3;
        /// Its result aliases nothing else.
        const MALLOC = 1 << 4;
        const RETURNS_NONNULL = 1 << 5;
        const NOTHROW = 1 << 6;
        /// It calls nothing in this unit.
        const LEAF = 1 << 7;
        const COLD = 1 << 8;
        /// It writes no memory that the caller can see, but may never return.
        const WRITES_NOTHING = 1 << 9;
    }
}

id!(Call, "call");

#[derive(Clone, Debug, Default)]
pub struct CallData {
    pub signature: Signature,
    /// Adds to the behavior of a direct callee's symbol; see `Function::call_behavior`.
    pub behavior: Behavior,
    /// For a variadic or unprototyped callee: how many vector registers hold arguments.
    pub vector_count: Option<u8>,
    /// The `landing_pad` at which unwinding out of this call resumes.
    pub landing_pad: Option<Value>,
}
