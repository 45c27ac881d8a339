//! x86-64's instructions, compiled from the machine description: selecting, improving and printing them.

pub mod build;
mod condition;
mod md;
mod print;
mod rewrite;
mod select;

pub use md::{NAMED_PATTERNS, PATTERNS};
pub use print::{Printer, names_next_block, write_symbol_name};
pub use rewrite::{clear_upper_halves, only_compares, peephole, split};
pub use select::select;

use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::Code;

/// A pattern that does a generic operation on any operands: a cell of the capability table.
pub struct NamedPattern {
    pub name: &'static str,
    pub code: Code,
    /// Of the result; for `store`, of the value stored.
    pub mode: Mode,
    /// Of the operands of a conversion, comparison or overflow test, of a shift's count and of `if_then_else`'s
    /// condition. Otherwise it equals `mode`.
    pub operand_mode: Mode,
    /// About how many instructions it takes.
    pub cost: u32,
    pub is_enabled: fn(Isa) -> bool,
}
