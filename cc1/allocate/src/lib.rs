//! Register allocation: from selected RTL to allocated RTL.
//!
//! It knows no opcodes, only constraints. It adds nothing but `copy` instructions and repeats of rematerializable ones,
//! neither of which touches the flags, and blocks to hold them on critical edges. Spill slots are new `Function::slots`.

mod check;
mod edges;
mod greedy;
mod moves;
mod one_pass;
mod program;

pub use check::check;

use rucc_options::OptLevel;
use rucc_rtl::{Form, Function};
use rucc_tokens::{Message, Severity};

/// An asm whose constraints cannot be met leaves an error in the function's messages.
pub fn allocate(function: &mut Function) {
    let is_done = function.options.level != OptLevel::O0 && greedy::allocate(function).is_some();
    match if is_done { Ok(()) } else { one_pass::allocate(function) } {
        Ok(()) => function.form = Form::Allocated,
        Err(insn) => {
            let text = "'asm' operand has impossible constraints";
            function.messages.push(Message::new(Severity::Error, function.loc_of(insn), text));
        }
    }
}
