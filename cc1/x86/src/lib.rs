//! x86-64's instructions, compiled from the machine description: selecting, improving and printing them.

pub mod build;
mod print;

pub use print::{Printer, write_symbol_name};

use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::{Code, Function, Globals};

/// A pattern that does a generic operation on any operands: a cell of the capability table.
pub struct NamedPattern {
    pub name: &'static str,
    pub code: Code,
    /// Of the result; for `store`, of the value stored.
    pub mode: Mode,
    /// Of the operands of a conversion, comparison or overflow test, of a shift's count and of `if_then_else`'s
    /// condition. Otherwise it equals `mode`.
    pub operand_mode: Mode,
    pub is_enabled: fn(Isa) -> bool,
}

pub static NAMED_PATTERNS: &[NamedPattern] = &[];

/// From lowered generic RTL to selected RTL. Block frequencies are set, except at -O0.
pub fn select(_function: &mut Function, _globals: &Globals) {
    unimplemented!()
}

/// After allocation: turns each `copy` into a move of the machine description, and applies its splits.
pub fn split(_function: &mut Function, _globals: &Globals) {
    unimplemented!()
}

/// After `split`: applies the peepholes, and drops comparisons whose flags are already set.
pub fn peephole(_function: &mut Function, _globals: &Globals) {
    unimplemented!()
}
