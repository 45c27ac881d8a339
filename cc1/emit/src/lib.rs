//! The last steps: the stack frame, the order of blocks, and the text of the assembly file.

mod code;
mod cross_jumps;
mod data;
mod frame;
mod layout;
mod sections;
mod shrink_wrap;
mod tails;
pub mod text;
mod unit;
mod unwind;

pub use code::{Listing, Mark};
pub use cross_jumps::cross_jump;
pub use data::write_bytes;
pub use frame::build_frame;
pub use layout::lay_out_blocks;
pub use unit::UnitWriter;

use rucc_rtl::{Code, Flow, Function, Operand, Value};

/// Where control goes after an allocated instruction, if it is one of the machine description's.
fn flow(function: &Function, insn: Value) -> Option<Flow> {
    (function.code(insn) == Code::Machine).then(|| function.shape(insn).flow)
}

fn operands(function: &Function, insn: Value) -> &[Operand] {
    if function.code(insn) == Code::Machine { function.operands(insn) } else { &[] }
}
