//! The pass table. Each row gets a dump, a timer and a run of the verifier.

use rucc_optimize::*;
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
    /// Optimizing, and at -O0 after inlining, where constant arguments must still reach their uses.
    Folding,
    /// Optimizing, with this `-f` switch on.
    With(Flag),
}

#[derive(Clone, Copy)]
pub enum Action {
    /// Sees one function. A run of these goes function by function, on threads.
    Function(fn(&mut Function, &Globals)),
    /// Takes the functions one at a time, callees first. The rows from here to the next module pass run on each
    /// before it is offered to the inliner, and again after each round of inlining.
    Inline,
    Module(fn(&mut Module)),
}

impl When {
    pub fn holds(self, options: &rucc_options::FunctionOptions) -> bool {
        match self {
            Self::Always => true,
            Self::Optimizing | Self::Folding => options.level > OptLevel::O0,
            Self::With(flag) => options.level > OptLevel::O0 && options.has(flag),
        }
    }
}

const fn function(name: &'static str, when: When, run: fn(&mut Function, &Globals)) -> Pass {
    Pass { name, when, action: Action::Function(run) }
}

const fn module(name: &'static str, when: When, run: fn(&mut Module)) -> Pass {
    Pass { name, when, action: Action::Module(run) }
}

use When::*;

pub static PIPELINE: &[Pass] = &[
    // Shows and checks what the expander made.
    function("expand", Always, |_, _| {}),
    module("unreferenced1", Always, unit::remove_unreferenced),
    Pass { name: "inline", when: Always, action: Action::Inline },
    function("cleanup1", Folding, cleanup::run),
    function("sra1", With(Flag::TreeSra), scalars::run),
    function("gvn1", Folding, numbering::run_early),
    function("dce1", Folding, dead_code::run),
    module("unreferenced2", Always, unit::remove_unreferenced),
    module("ipa-cp", With(Flag::IpaCp), unit::propagate_arguments),
    function("sra2", With(Flag::TreeSra), scalars::run),
    function("gvn2", Optimizing, numbering::run_with_ranges),
    function("dse1", With(Flag::TreeDse), dead_stores::run),
    function("dce2", Optimizing, dead_code::run),
    function("gvn3", Optimizing, numbering::run_final),
    function("dce3", Optimizing, dead_code::run),
    function("lower", Always, rucc_lower::lower),
    function("predict", Optimizing, rucc_rtl::frequency::predict),
    function("select", Always, rucc_x86::select),
    function("allocate", Always, |function, _| rucc_allocate::allocate(function)),
    function("split", Always, rucc_x86::split),
    function("peephole2", With(Flag::Peephole2), rucc_x86::peephole),
    function("frame", Always, rucc_emit::build_frame),
    function("layout", Always, rucc_emit::lay_out_blocks),
];
