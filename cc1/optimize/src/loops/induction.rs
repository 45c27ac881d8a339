//! Chooses a loop's induction variables.
//!
//! Narrow counters that get extended become 64 bits wide. In an innermost loop, each evolving address becomes
//! `base + index * scale + offset` on as few indices as will do, and a stride that no scale gives gets an index of its
//! own. A counter that is left with only the exit test hands that to an index. `dead_code` removes what is replaced.

use super::evolution::{Counter, Evolution, Evolutions};
use super::linear::{Extension, Linear, emit_multiple};
use super::nest::{Nest, Shape};
use super::trips::ExitTest;
use crate::edit::{Values, blank_phi};
use cranelift_entity::EntityRef;
use rucc_modes::Mode;
use rucc_rtl::{Builder, Code, Facts, Function, Globals, Insn, Properties, Value};
use rustc_hash::{FxHashMap, FxHashSet};

const SCALES: [i64; 4] = [1, 2, 4, 8];
/// Each of these takes a register throughout the loop.
const MAX_NEW_BASES: usize = 6;
const MAX_NEW_STRIDES: usize = 3;

/// A DI induction variable that the loop has or could have.
struct Index {
    evolution: Evolution,
    /// The counter that it is, or that it would widen.
    counter: Option<Counter>,
    extension: Extension,
    /// The loop will have it.
    is_kept: bool,
    is_tested: bool,
    /// Its phi and its next value, once they exist.
    values: Option<(Value, Value)>,
}

/// `base + index * scale + offset`.
#[derive(Clone)]
struct Formula {
    index: usize,
    scale: i64,
    /// With the offset as its constant.
    base: Linear,
}

/// An instruction, and the index of an operand.
type Use = (Value, usize);

struct Chooser<'s> {
    shape: &'s Shape<'s>,
    indices: Vec<Index>,
    /// For operands that are addresses, and for extensions, whose whole values are replaced.
    formulas: Vec<(Use, Formula)>,
}

pub fn run(function: &mut Function, _globals: &Globals) {
    let Some(nest) = Nest::new(function) else { return };
    let used_outside = nest.used_outside(function);
    for shape in nest.shapes(function) {
        if let Some(evolutions) = Evolutions::new(function, &shape) {
            optimize(function, evolutions, &used_outside);
        }
    }
    function.sweep();
}

fn optimize(function: &mut Function, mut evolutions: Evolutions, used_outside: &[bool]) {
    let shape = evolutions.shape;
    let test = ExitTest::find(function, &mut evolutions).filter(|test| shape.latches[..] == [test.block]);
    let counters = evolutions.counters.clone().into_iter();
    let indices = counters.filter_map(|counter| Index::of(function, &mut evolutions, counter)).collect();
    let mut chooser = Chooser { shape, indices, formulas: Vec::new() };
    let insns: Vec<Value> = shape.own_blocks().flat_map(|block| function[block].all_insns()).collect();
    let addresses =
        if shape.is_innermost() { chooser.addresses(function, &mut evolutions, &insns) } else { Vec::new() };

    // What the loop computes for other reasons than those addresses and the exit test.
    let branch =
        test.as_ref().filter(|test| can_replace(function, shape, test)).map(|test| function[test.block].terminator);
    let rewritten: FxHashSet<Use> = addresses.iter().map(|&(access, _)| access).collect();
    let is_root = |&insn: &Value| {
        let is_pure = function.code(insn).is(Properties::PURE) || function.code(insn) == Code::Phi;
        let is_result = used_outside.get(insn.index()) == Some(&true);
        Some(insn) != branch && (!is_pure || is_result || !shape.is_innermost())
    };
    let needed = reachable(function, shape, insns.iter().copied().filter(is_root), &rewritten);
    let tested = reachable(function, shape, branch.into_iter(), &rewritten);
    for index in &mut chooser.indices {
        let is_in = |set: &FxHashSet<Value>| index.counter.as_ref().is_some_and(|counter| set.contains(&counter.phi));
        (index.is_kept, index.is_tested) = (is_in(&needed), is_in(&tested));
    }

    for (access, evolution) in addresses {
        chooser.express_address(access, evolution);
    }
    for &insn in insns.iter().filter(|insn| needed.contains(insn)) {
        chooser.express_extension(function, &mut evolutions, insn);
    }
    let is_counter_needed = evolutions.counters.iter().any(|it| tested.contains(&it.phi) && needed.contains(&it.phi));
    let heir =
        test.as_ref().filter(|_| branch.is_some() && !is_counter_needed).and_then(|test| chooser.heir(function, test));
    chooser.apply(function, heir);
    match (test, heir) {
        (Some(test), Some(heir)) => replace_test(function, shape, &test, &chooser.indices[heir]),
        (Some(test), None) => test_next_value(function, &test, &evolutions.counters, &chooser.indices),
        (None, _) => {}
    }
}

/// The address that `insn` accesses, and the pointers into arrays that it passes or stores.
fn address_uses(function: &Function, insn: Value) -> impl Iterator<Item = Use> {
    let code = function.code(insn);
    let is_address = move |&(index, arg): &(usize, Value)| match code {
        Code::Mem | Code::Store | Code::Prefetch if index == 0 => true,
        Code::Store | Code::Call | Code::BlockCopy | Code::BlockSet => function[arg].facts.contains(Facts::IN_BOUNDS),
        _ => false,
    };
    function.args(insn).enumerate().filter(is_address).map(move |(index, _)| (insn, index))
}

/// An index that wraps around could meet its last value early, which a 64-bit count with other exits might allow.
fn can_replace(function: &Function, shape: &Shape, test: &ExitTest) -> bool {
    let is_short = test.is_only || test.mode != Mode::DI;
    shape.is_innermost() && is_short && test.is_countable(function)
}

/// The values of the loop that `roots` depend on, other than through the addresses of `rewritten`.
fn reachable(
    function: &Function,
    shape: &Shape,
    roots: impl Iterator<Item = Value>,
    rewritten: &FxHashSet<Use>,
) -> FxHashSet<Value> {
    let mut pending: Vec<Value> = roots.collect();
    let mut reached: FxHashSet<Value> = pending.iter().copied().collect();
    while let Some(user) = pending.pop().filter(|_| shape.is_innermost()) {
        let operands = function
            .args(user)
            .enumerate()
            .filter(|&(index, _)| !rewritten.contains(&(user, index)))
            .map(|(_, arg)| arg);
        pending.extend(operands.filter(|&arg| shape.defines(function, arg) && reached.insert(arg)));
    }
    reached
}

impl Index {
    fn of(function: &mut Function, evolutions: &mut Evolutions, counter: Counter) -> Option<Self> {
        let mut extended = [Extension::Sign, Extension::Zero].into_iter();
        let (evolution, extension) = extended.find_map(|it| Some((evolutions.of(function, counter.phi, it)?, it)))?;
        let values = (function.mode(counter.phi) == Mode::DI).then_some((counter.phi, counter.next));
        Some(Self { evolution, counter: Some(counter), extension, is_kept: false, is_tested: false, values })
    }

    fn scale_for(&self, step: &Linear) -> Option<i64> {
        SCALES.into_iter().find(|&scale| self.evolution.step.times(scale) == *step)
    }
}

impl Chooser<'_> {
    /// The addresses that evolve and can be given a formula.
    fn addresses(
        &self,
        function: &mut Function,
        evolutions: &mut Evolutions,
        insns: &[Value],
    ) -> Vec<(Use, Evolution)> {
        let (mut addresses, mut bases, mut strides) = (Vec::new(), Vec::new(), Vec::new());
        for access in insns.iter().flat_map(|&insn| address_uses(function, insn)).collect::<Vec<_>>() {
            let evolution = evolutions.of(function, function.arg(access.0, access.1), Extension::Any);
            let Some(evolution) = evolution.filter(|it| !it.step.is_zero()) else { continue };
            let formulas = self.formulas_for(&evolution);
            let is_accepted = match formulas.map(|formula| formula.base).min_by_key(|base| base.terms.len()) {
                Some(base) => base.terms.len() <= 1 || admit(&mut bases, base.without_constant(), MAX_NEW_BASES),
                None => {
                    let is_frequent =
                        strides.contains(&evolution.step) || self.shape.always_runs(function.block_of(access.0));
                    is_frequent
                        && self.shape.latches.len() == 1
                        && admit(&mut strides, evolution.step.clone(), MAX_NEW_STRIDES)
                        && admit(&mut bases, evolution.start.without_constant(), MAX_NEW_BASES)
                }
            };
            if is_accepted {
                addresses.push((access, evolution));
            }
        }
        addresses
    }

    fn formula(&self, index: usize, scale: i64, evolution: &Evolution) -> Formula {
        Formula { index, scale, base: evolution.start.plus(&self.indices[index].evolution.start, scale.wrapping_neg()) }
    }

    fn formulas_for(&self, address: &Evolution) -> impl Iterator<Item = Formula> {
        let fitting = self.indices.iter().enumerate();
        fitting.filter_map(move |(number, index)| Some(self.formula(number, index.scale_for(&address.step)?, address)))
    }

    fn express_address(&mut self, access: Use, address: Evolution) {
        let rank = |formula: &Formula| {
            let index = &self.indices[formula.index];
            (!index.is_kept, !index.is_kept && !index.is_tested, formula.base.terms.len())
        };
        let best = self.formulas_for(&address).min_by_key(rank);
        let formula = best.unwrap_or_else(|| {
            let evolution = address.clone();
            self.indices.push(Index {
                evolution,
                counter: None,
                extension: Extension::Any,
                is_kept: true,
                is_tested: false,
                values: None,
            });
            self.formula(self.indices.len() - 1, 1, &address)
        });
        self.indices[formula.index].is_kept = true;
        self.formulas.push((access, formula));
    }

    /// Computes an extension from a kept index, if that takes at most one invariant.
    fn express_extension(&mut self, function: &mut Function, evolutions: &mut Evolutions, insn: Value) {
        if !matches!(function.code(insn), Code::SignExtend | Code::ZeroExtend) || function.mode(insn) != Mode::DI {
            return;
        }
        let Some(evolution) = evolutions.of(function, insn, Extension::Any) else { return };
        let fitting =
            self.formulas_for(&evolution).filter(|it| self.indices[it.index].is_kept && it.base.terms.len() <= 1);
        if let Some(formula) = fitting.min_by_key(|formula| formula.base.terms.len()) {
            self.formulas.push(((insn, 0), formula));
        }
    }

    /// The index to take over the exit test, if the counter that has it now is not kept.
    fn heir(&self, function: &Function, test: &ExitTest) -> Option<usize> {
        let is_small = |step: i64| step != 0 && step.unsigned_abs() < 1 << 31;
        let steps_last =
            |index: &Index| index.counter.as_ref().is_none_or(|it| function.block_of(it.next) == test.block);
        let can_inherit = |index: &Index| index.evolution.step.as_constant().is_some_and(is_small) && steps_last(index);
        let is_unchanged = self.indices.iter().any(|index| index.is_kept && index.is_tested);
        self.indices.iter().position(|index| !is_unchanged && index.is_kept && can_inherit(index))
    }

    fn apply(&mut self, function: &mut Function, heir: Option<usize>) {
        let mut bases: FxHashMap<Linear, Value> = FxHashMap::default();
        for index in self.formulas.iter().map(|(_, formula)| formula.index).chain(heir) {
            if self.indices[index].values.is_none() {
                self.indices[index].values = Some(create_index(function, self.shape, &self.indices[index]));
            }
        }
        for (_, formula) in self.formulas.iter().filter(|(_, formula)| !formula.base.terms.is_empty()) {
            let emit = |base: &Linear| base.emit(&mut self.shape.before(function), Mode::DI);
            bases.entry(formula.base.without_constant()).or_insert_with_key(emit);
        }
        let formulas: FxHashMap<Use, Formula> = self.formulas.drain(..).collect();
        for block in self.shape.own_blocks().filter(|_| !formulas.is_empty()) {
            for insn in std::mem::take(&mut function[block].insns) {
                let operands = 0..function.raw_args(insn).len();
                for (operand, formula) in
                    operands.filter_map(|operand| Some((operand, formulas.get(&(insn, operand))?)))
                {
                    let base = bases.get(&formula.base.without_constant()).copied();
                    let value = self.emit(&mut Builder::new(function, block, function.loc_of(insn)), formula, base);
                    match function.code(insn) {
                        Code::SignExtend | Code::ZeroExtend => function.replace(insn, value),
                        _ => function.args_mut(insn)[operand] = value,
                    }
                }
                function[block].insns.push(insn);
            }
        }
    }

    fn emit(&self, builder: &mut Builder, formula: &Formula, base: Option<Value>) -> Value {
        let (index, _) = self.indices[formula.index].values.expect("the index has been created");
        let scaled = emit_multiple(builder, index, formula.scale);
        let sum = base.map_or(scaled, |base| builder.binary(Code::Plus, base, scaled));
        if formula.base.constant == 0 { sum } else { builder.binary_int(Code::Plus, sum, formula.base.constant) }
    }
}

/// Whether `item` is or can become one of at most `limit` items.
fn admit(items: &mut Vec<Linear>, item: Linear, limit: usize) -> bool {
    if items.len() < limit && !items.contains(&item) {
        items.push(item.clone());
    }
    items.contains(&item)
}

/// Makes the phi and the next value of an index. A counter that it widens becomes its low part.
fn create_index(function: &mut Function, shape: &Shape, index: &Index) -> (Value, Value) {
    let builder = &mut shape.before(function);
    let (start, step) = (index.evolution.start.emit(builder, Mode::DI), index.evolution.step.emit(builder, Mode::DI));
    let phi = blank_phi(function, shape.header, Mode::DI);
    let sum = Insn::new(Code::Plus, Mode::DI, &[phi, step]);
    let next = match &index.counter {
        None => function.push(shape.latches[0], sum, function.loc_of(function[shape.latches[0]].terminator)),
        Some(counter) => {
            let (mode, block, loc) =
                (function.mode(counter.phi), function.block_of(counter.next), function.loc_of(counter.next));
            let next = function.create(block, sum, loc);
            let position = function[block].insns.iter().position(|&insn| insn == counter.next).expect("in its block");
            function[block].insns.insert(position, next);
            function[counter.next] = Insn::new(Code::Truncate, mode, &[next]);
            let low = function.create(shape.header, Insn::new(Code::Truncate, mode, &[phi]), loc);
            function[shape.header].insns.insert(0, low);
            function.replace(counter.phi, low);
            next
        }
    };
    let operands: Values =
        function[shape.header].pred_blocks().map(|pred| if pred == shape.preheader { start } else { next }).collect();
    function.args_mut(phi).copy_from_slice(&operands);
    (phi, next)
}

fn replace_test(function: &mut Function, shape: &Shape, test: &ExitTest, index: &Index) {
    let (Some((_, next)), Some(step)) = (index.values, index.evolution.step.as_constant()) else { return };
    let repeats = test.emit_repeats(function, shape);
    let last = index.evolution.start.plus(&index.evolution.step, 1).plus(&Linear::of(repeats, Extension::Any), step);
    let last = last.emit(&mut shape.before(function), Mode::DI);
    test.replace(function, Code::Ne, next, last);
}

/// Moves a test of a counter's phi to its next value, so that the two need only one register.
fn test_next_value(function: &mut Function, test: &ExitTest, counters: &[Counter], indices: &[Index]) {
    let counter = counters.iter().find(|it| it.phi == test.tested && function.block_of(it.next) == test.block);
    let (Some(counter), Some(bound)) = (counter, test.bound.as_constant()) else { return };
    let is_widened =
        |it: &&Index| it.extension == Extension::Sign && it.counter.as_ref().is_some_and(|it| it.phi == counter.phi);
    let next = match indices.iter().find(is_widened).and_then(|index| index.values) {
        _ if test.relation == Code::Ne => counter.next,
        // The narrow sum might overflow.
        Some((_, wide)) if test.mode != Mode::DI && test.extension() == Extension::Sign => wide,
        _ => return,
    };
    let bound = function.int(function.mode(next), bound.wrapping_add(test.step));
    test.replace(function, test.relation, next, bound);
}
