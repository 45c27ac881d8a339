//! The pass table. Each row gets a dump, a timer and a run of the verifier.

use rucc_options::{Flag, OptLevel};
use rucc_rtl::{Function, Globals, Module};

pub struct Pass {
    pub name: &'static str,
    pub when: When,
    pub action: Action,
}

/// Judged by each function's own options; for a module pass, by the command line's.
#[derive(Clone, Copy)]
pub enum When {
    Always,
    Optimizing,
    /// Optimizing, with this `-f` switch on.
    With(Flag),
}

#[derive(Clone, Copy)]
pub enum Action {
    /// Sees one function. A run of these goes function by function, on threads.
    Function(fn(&mut Function, &Globals)),
    /// Works on the function with this index, and may read the others. From here to the next module pass, the
    /// functions are taken one at a time, callees first.
    BottomUp(fn(&mut Module, usize)),
    Module(fn(&mut Module)),
}

impl When {
    pub fn holds(self, options: &rucc_options::FunctionOptions) -> bool {
        match self {
            Self::Always => true,
            Self::Optimizing => options.level > OptLevel::O0,
            Self::With(flag) => options.level > OptLevel::O0 && options.has(flag),
        }
    }
}

const fn function(name: &'static str, when: When, run: fn(&mut Function, &Globals)) -> Pass {
    Pass { name, when, action: Action::Function(run) }
}

/// The order in which `Action::BottomUp` takes the functions.
pub fn callees_first(module: &Module) -> Vec<usize> {
    (0..module.functions.len()).collect()
}

use When::*;

pub static PIPELINE: &[Pass] = &[
    // Shows and checks what the expander made.
    function("expand", Always, |_, _| {}),
    function("lower", Always, rucc_lower::lower),
    function("predict", Optimizing, rucc_rtl::frequency::predict),
    function("select", Always, rucc_x86::select),
    function("allocate", Always, |function, _| rucc_allocate::allocate(function)),
    function("split", Always, rucc_x86::split),
    function("peephole2", With(Flag::Peephole2), rucc_x86::peephole),
    function("frame", Always, rucc_emit::build_frame),
    function("layout", Always, rucc_emit::lay_out_blocks),
];
