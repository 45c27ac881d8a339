//! The capability table, and the lowering of generic RTL to what the machine description can select.
//!
//! Lowered RTL has no TI value, `switch` or block operation, only operations that have a pattern, and only
//! signatures whose parts are all in registers. It has edge probabilities but no block frequencies.

mod arguments;
mod capabilities;
mod clusters;
mod frame;
mod libcalls;
mod lowerer;
mod lowerings;
mod operation;
mod protector;
mod survey;
mod switch;

pub use capabilities::{describe_capabilities, vector_cost};

use capabilities::Capabilities;
use lowerer::Lowerer;
use rucc_rtl::{Function, Globals};
use survey::Survey;

pub fn lower(function: &mut Function, globals: &Globals) {
    let capabilities = Capabilities::of(function.options.isa);
    let survey = Survey::take(function, globals, &capabilities);
    if !survey.blocks.is_empty() {
        Lowerer::new(function, &capabilities, survey.has_sibcall).run(&survey.blocks);
    }
    protector::protect(function, &survey);
    frame::finish(function, &survey);
}
