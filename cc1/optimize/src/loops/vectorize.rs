//! Vectorizes counted innermost loops.
//!
//! ```text
//! preheader ─ enough iterations, no overlap ─▶ vector loop ─ none left ─▶ exit
//!     └─────────────────────────────────────────────┴─▶ scalar loop ──────▶┘
//! ```
//!
//! Branches in the body become selects (`body`). The loop may carry only counters and reductions (`reductions`), and its
//! accesses must allow several iterations at once (`accesses`). Each value is then given vector operations (`lanes`) in
//! a `Recipe`, which is priced before anything changes, and emitted if it pays (`emit`).

mod accesses;
mod body;
mod emit;
mod integers;
mod lanes;
mod recipe;
mod reductions;

pub use recipe::VectorCost;

use super::evolution::Evolutions;
use super::nest::{Nest, Shape};
use super::trips::ExitTest;
use crate::alias::Aliases;
use crate::cost;
use crate::edit::Values;
use accesses::{Accesses, Check};
use body::Body;
use cranelift_entity::EntityRef;
use lanes::Translator;
use recipe::Recipe;
use reductions::Reduction;
use rucc_options::{Isa, OptLevel};
use rucc_rtl::{Block, Code, Facts, Function, Globals};

/// What a loop must meet to be vectorized.
struct Demands {
    max_checks: usize,
    /// The most instructions in a vector loop that leaves a scalar one beside it.
    max_growth: u32,
    /// The least ratio of the scalar cost to the vector cost, in percent.
    min_gain: u32,
}

const AT_O2: Demands = Demands { max_checks: 2, max_growth: 24, min_gain: 300 };
const AT_O3: Demands = Demands { max_checks: 10, max_growth: 1000, min_gain: 120 };
const FOR_SIZE: Demands = Demands { max_checks: 0, max_growth: 0, min_gain: 400 };

struct Plan {
    test: ExitTest,
    accesses: Accesses,
    reductions: Vec<Reduction>,
    recipe: Recipe,
    checks: Vec<Check>,
    /// How many iterations the vector loop does at once.
    factor: u32,
    /// The values that are used after the loop, unless the scalar loop must do the last iteration.
    results: Option<Values>,
}

struct Vectorizer<'a> {
    globals: &'a Globals,
    vector_cost: VectorCost,
    demands: Demands,
    /// These two are worked out when the first loop needs them.
    aliases: Option<Aliases<'a>>,
    used_outside: Option<Vec<bool>>,
}

pub fn run(function: &mut Function, globals: &Globals, vector_cost: VectorCost) {
    run_on(function, globals, vector_cost, |_| true);
}

/// Considers only the loops whose headers `is_chosen`.
pub fn run_on(function: &mut Function, globals: &Globals, vector_cost: VectorCost, is_chosen: impl Fn(Block) -> bool) {
    let Some(nest) = Nest::new(function) else { return };
    let demands = match function.options.level {
        _ if function.options.for_size => FOR_SIZE,
        OptLevel::O3 => AT_O3,
        _ => AT_O2,
    };
    let mut vectorizer = Vectorizer { globals, vector_cost, demands, aliases: None, used_outside: None };
    let sizes: &[u32] = if function.options.isa.contains(Isa::AVX2) { &[32, 16] } else { &[16] };
    let mut changed = false;
    // Earlier loops go first, so that later ones never name their inner values.
    for shape in nest.shapes(function).iter().rev().filter(|shape| is_chosen(shape.header)) {
        let Some(mut evolutions) =
            body::is_candidate(function, shape).then(|| Evolutions::new(function, shape)).flatten()
        else {
            continue;
        };
        if let Some(plan) = sizes.iter().find_map(|&size| vectorizer.plan(function, &mut evolutions, size)) {
            emit::vector_loop(function, &mut evolutions, &plan);
            changed = true;
        }
    }
    if changed {
        function.sweep();
    }
}

impl Vectorizer<'_> {
    fn plan(&mut self, function: &mut Function, evolutions: &mut Evolutions, vector_size: u32) -> Option<Plan> {
        let shape = evolutions.shape;
        let test = ExitTest::find(function, evolutions).filter(|test| test.is_only && test.is_countable(function))?;
        let body = Body::new(function, shape);
        let reductions = reductions::find(function, evolutions, &body)?;
        let accesses = Accesses::new(function, self.globals, evolutions, &test, &body)?;
        let recipe = Recipe::new(vector_size, function.options.isa, self.vector_cost);
        let recipe =
            Translator::new(function, self.globals, evolutions, &body, recipe).translate(&accesses, &reductions)?;
        let factor = recipe.factor()?;

        let aliases = self.aliases.get_or_insert_with(|| Aliases::new(function, self.globals, &shape.nest.loops.order));
        let checks = accesses.checks(function, aliases, factor, self.demands.max_checks)?;
        let used_outside = self.used_outside.get_or_insert_with(|| shape.nest.used_outside(function));
        let results: Values =
            shape.insns(function).filter(|insn| used_outside.get(insn.index()) == Some(&true)).collect();
        let is_known = |&result: &_| {
            evolutions.counters.iter().any(|it| it.next == result) || reductions.iter().any(|it| it.next == result)
        };
        let results = Some(results).filter(|results| results.iter().all(is_known) && !accesses.has_gaps);
        let plan = Plan { test, accesses, reductions, recipe, checks, factor, results };
        let is_long_enough = |repeats: u64| repeats >= u64::from(factor) - u64::from(plan.results.is_some());
        (evolutions.max_repeats.is_none_or(is_long_enough) && self.pays(function, shape, &plan)).then_some(plan)
    }

    fn pays(&self, function: &Function, shape: &Shape, plan: &Plan) -> bool {
        let factor = u64::from(plan.factor);
        let is_whole = plan.test.constant_repeats(function).is_some_and(|repeats| repeats % factor == factor - 1);
        let replaces_loop = is_whole && plan.checks.is_empty() && plan.results.is_some();
        let vector = plan.recipe.cost(plan.factor);
        let min_gain = if replaces_loop && !function.options.for_size { AT_O3.min_gain } else { self.demands.min_gain };
        (replaces_loop || vector <= self.demands.max_growth)
            && scalar_cost(function, shape, &plan.accesses) * plan.factor * 100
                >= (vector + recipe::LOOP_COST) * min_gain
    }
}

/// Of one iteration, once the addresses have been folded into the accesses.
fn scalar_cost(function: &Function, shape: &Shape, accesses: &Accesses) -> u32 {
    let mut in_addresses: Values = accesses.list.iter().map(|access| function.arg(access.insn, 0)).collect();
    let mut total = 0;
    for insn in shape.insns(function).rev() {
        let code = function.code(insn);
        if in_addresses.contains(&insn) || function[insn].facts.contains(Facts::IN_BOUNDS) {
            let is_counting = |&arg: &_| {
                function.args(arg).any(|it| function.code(it) == Code::Phi) && function.code(arg) == Code::Plus
            };
            in_addresses.extend(function.args(insn).filter(|arg| shape.defines(function, *arg) && !is_counting(arg)));
        } else {
            // A branch may be hard to predict, and a choice takes a comparison too.
            let is_choice = matches!(code, Code::Smin | Code::Smax | Code::Umin | Code::Umax | Code::Abs);
            let is_inner_branch = code == Code::Branch && !shape.latches.contains(&function.block_of(insn));
            total += cost::insn_size(function, insn) + u32::from(is_choice || is_inner_branch);
        }
    }
    // The loop's comparison fuses with its branch.
    total.saturating_sub(1)
}
