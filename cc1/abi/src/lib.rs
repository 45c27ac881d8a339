//! x86-64's registers and calling conventions (System V psABI, 3.2; and Microsoft's for `ms_abi`).

mod convention;
mod registers;

pub use convention::*;
pub use registers::*;
