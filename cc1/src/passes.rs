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
    /// The same, for a repetition that only `-fexpensive-optimizations` pays for.
    Again(Flag),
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
            Self::Again(flag) => Self::With(flag).holds(options) && options.has(Flag::ExpensiveOptimizations),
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
    module("noreturn", With(Flag::IpaPureConst), unit::infer_noreturn),
    Pass { name: "inline", when: Always, action: Action::Inline },
    function("cleanup1", Folding, cleanup::run),
    function("sra1", With(Flag::TreeSra), scalars::run),
    function("gvn1", Folding, numbering::run_early),
    function("dce1", Folding, dead_code::run),
    function("tailr", With(Flag::OptimizeSiblingCalls), tail_calls::remove_recursion),
    module("unreferenced2", Always, unit::remove_unreferenced),
    module("ipa-cp", With(Flag::IpaCp), unit::propagate_arguments),
    module("library-calls", Optimizing, unit::simplify_library_calls),
    module("switchconv", Optimizing, switches::make_tables),
    function("objsz", Always, object_sizes::run),
    function("sra2", With(Flag::TreeSra), scalars::run),
    function("gvn2", Optimizing, numbering::run_with_ranges),
    function("dce2", With(Flag::TreeDce), dead_code::run),
    function("iftoswitch", With(Flag::TreeSwitchConversion), switches::gather_comparisons),
    function("ifcombine", With(Flag::IfConversion), if_conversion::run_joining),
    function("ch", With(Flag::TreeCh), loops::headers::run),
    function("thread1", With(Flag::ThreadJumps), threading::run),
    function("pre", With(Flag::TreePre), partial_loads::run),
    function("gvn3", With(Flag::ExpensiveOptimizations), numbering::run),
    function("thread2", Again(Flag::ThreadJumps), threading::run),
    function("bswap", With(Flag::ExpensiveOptimizations), merging::loads::run),
    function("dse", With(Flag::TreeDse), dead_stores::run),
    function("dce3", With(Flag::TreeDce), dead_code::run),
    function("hoist", With(Flag::TreePre), hoist::run),
    function("ifcvt", With(Flag::IfConversion), if_conversion::run),
    function("gvn4", With(Flag::ExpensiveOptimizations), numbering::run_for_loops),
    function("lim", With(Flag::MoveLoopInvariants), loops::invariants::run),
    function("sccp", With(Flag::TreeScevCprop), loops::closed_form::run),
    function("vect", With(Flag::TreeVectorize), |function, globals| {
        loops::vectorize::run(function, globals, rucc_lower::vector_cost)
    }),
    function("cunroll", With(Flag::PeelLoops), |function, globals| {
        loops::unroll::completely(function, globals, rucc_lower::vector_cost)
    }),
    function("ivopts", With(Flag::Ivopts), loops::induction::run),
    function("unroll", Optimizing, loops::unroll::partly),
    function("gvn5", Optimizing, numbering::run_final),
    function("store-merging", With(Flag::StoreMerging), merging::stores::run),
    function("dce4", With(Flag::TreeDce), dead_code::run),
    function("reassoc", With(Flag::ExpensiveOptimizations), reassociate::run),
    function("sink", With(Flag::TreeSink), sink::run),
    function("tailc", With(Flag::OptimizeSiblingCalls), tail_calls::make_sibling_calls),
    function("share-edges", With(Flag::Crossjumping), shared_edges::run),
    function("mcount", Always, rucc_profile::call_mcount),
    function("lower", Always, rucc_lower::lower),
    function("predict", Optimizing, rucc_rtl::frequency::predict),
    function("select", Always, rucc_x86::select),
    function("allocate", Always, |function, _| rucc_debug::track_allocation(function, rucc_allocate::allocate)),
    function("split", Always, rucc_x86::split),
    function("peephole2", With(Flag::Peephole2), rucc_x86::peephole),
    function("vzeroupper", Optimizing, rucc_x86::clear_upper_halves),
    function("frame", Always, rucc_emit::build_frame),
    function("crossjump", With(Flag::Crossjumping), rucc_emit::cross_jump),
    function("layout", Always, rucc_emit::lay_out_blocks),
];
