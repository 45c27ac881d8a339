//! How often a loop repeats, from an exit test that compares an evolving value with an invariant one.
//!
//! A loop whose header runs `n` times *repeats* `n - 1` times.

use super::evolution::{Evolutions, invariant};
use super::linear::{Extension, Linear};
use super::nest::Shape;
use crate::edit::{branch_condition, is_floating, is_word, only_pred};
use rucc_modes::Mode;
use rucc_rtl::{Block, Builder, Code, Facts, Function, Properties, Value};

/// How many blocks above the preheader are searched for the test that guards the loop.
const GUARD_DISTANCE: usize = 4;

/// In iteration `k`, the loop goes on past `block` if `start + k * step` has `relation` to `bound`.
pub struct ExitTest {
    pub block: Block,
    /// The index of the successor that leaves the loop.
    pub exit: usize,
    /// The loop has no other exit.
    pub is_only: bool,
    pub mode: Mode,
    pub tested: Value,
    pub relation: Code,
    start: Linear,
    pub step: i64,
    pub bound: Linear,
    /// The tested value cannot wrap around, in the sense of `relation`.
    never_wraps: bool,
}

/// The comparison of words that holds along successor `index` of `block`.
pub fn edge_relation(function: &Function, block: Block, index: usize) -> Option<(Code, Value, Value)> {
    let condition = branch_condition(function, block).filter(|&it| function.code(it).is(Properties::COMPARISON))?;
    let (code, left, right) = (function.code(condition), function.arg(condition, 0), function.arg(condition, 1));
    is_word(function.mode(left)).then(|| (if index == 0 { code } else { code.reversed(false) }, left, right))
}

impl ExitTest {
    /// Finds the last such test that every iteration makes, and tells `evolutions` the limit that it sets.
    pub fn find(function: &mut Function, evolutions: &mut Evolutions) -> Option<Self> {
        let shape = evolutions.shape;
        let dominators = std::iter::successors(Some(shape.latches[0]), |&block| shape.nest.dominators.parent(block));
        let mut candidates = dominators.take_while(|&block| shape.contains(block));
        let test = candidates.find_map(|block| Self::at(function, evolutions, block))?;
        evolutions.max_repeats = test.constant_repeats(function).or_else(|| test.max_repeats());
        let stops_in_range = test.relation != Code::Ne || test.step < 0 && test.bound.is_zero();
        if test.is_strict() && stops_in_range && test.is_guarded(function, shape) {
            let counter = evolutions.counters.iter().find(|counter| counter.next == test.tested);
            evolutions.bounded = counter.map(|counter| ([counter.phi, counter.next], test.extension()));
        }
        Some(test)
    }

    fn at(function: &mut Function, evolutions: &mut Evolutions, block: Block) -> Option<Self> {
        let shape = evolutions.shape;
        branch_condition(function, block).filter(|_| shape.nest.loops.innermost(block) == Some(shape.id))?;
        let exit = shape.exits_from(function, block).next()?.index as usize;
        let (relation, left, right) = edge_relation(function, block, 1 - exit)?;
        let (relation, tested, bound) =
            if shape.defines(function, left) { (relation, left, right) } else { (relation.swapped(), right, left) };
        if shape.defines(function, bound) || !shape.always_runs(block) {
            return None;
        }
        let (mode, evolution) = (function.mode(tested), evolutions.of(function, tested, Extension::Any)?);
        let step = Some(Extension::Sign.apply(mode, evolution.step.as_constant()?) as i64).filter(|&step| step != 0)?;
        let needed = match relation {
            Code::Ne => Facts::NO_OVERFLOW | Facts::IN_BOUNDS,
            _ if relation.unsigned() == relation => Facts::IN_BOUNDS,
            _ => Facts::NO_OVERFLOW,
        };
        let never_wraps =
            evolutions.counters.iter().any(|it| [it.phi, it.next].contains(&tested) && it.facts.intersects(needed));
        let is_only = shape.is_innermost() && shape.exits(function).nth(1).is_none();
        let bound = invariant(function, bound, Extension::Any);
        let test =
            Self { block, exit, is_only, mode, tested, relation, start: evolution.start, step, bound, never_wraps };
        (relation == Code::Ne || test.moves_toward_bound()).then_some(test)
    }

    fn moves_toward_bound(&self) -> bool {
        let relations = if self.step > 0 { [Code::Ltu, Code::Leu] } else { [Code::Gtu, Code::Geu] };
        relations.contains(&self.relation.unsigned())
    }

    fn is_strict(&self) -> bool {
        !matches!(self.relation.unsigned(), Code::Leu | Code::Geu)
    }

    pub fn extension(&self) -> Extension {
        Extension::of(self.relation.unsigned() != self.relation)
    }

    /// From the start to the bound, in the direction of the step.
    fn distance(&self) -> Linear {
        self.bound.plus(&self.start, -1).times(self.step.signum())
    }

    /// How often the loop repeats, unless it takes another exit first.
    pub fn constant_repeats(&self, function: &Function) -> Option<u64> {
        let (distance, stride) = (self.distance().as_constant()?, self.step.unsigned_abs());
        if self.relation == Code::Ne {
            let distance = Extension::Zero.apply(self.mode, distance) as u64;
            return distance.is_multiple_of(stride).then_some(distance / stride);
        }
        let is_in_object = |sum: &Linear| {
            matches!(sum.terms[..], [term] if term.factor == 1 && is_floating(function, term.value))
                && self.mode == Mode::POINTER
                && (0..1 << 31).contains(&sum.constant)
        };
        let is_ordered = self.start.terms.is_empty() || is_in_object(&self.start) && is_in_object(&self.bound);
        is_ordered.then(|| self.repeats_between(self.start.constant, self.bound.constant))?
    }

    /// `None` if the tested value would wrap around first.
    fn repeats_between(&self, start: i64, bound: i64) -> Option<u64> {
        let number = |bits| self.extension().apply(self.mode, bits);
        let (start, step) = (number(start), i128::from(self.step));
        let passing = (number(bound) - start) * step.signum() + i128::from(!self.is_strict());
        let repeats = (passing.max(0) + step.abs() - 1) / step.abs();
        let last = start + repeats * step;
        (number(last as i64) == last).then_some(repeats as u64)
    }

    /// How often the loop would repeat with the furthest bound of its mode.
    fn max_repeats(&self) -> Option<u64> {
        let start = self.start.as_constant().filter(|_| self.relation != Code::Ne)?;
        let highest = (self.mode.mask() >> u32::from(self.extension() == Extension::Sign)) as i64;
        self.repeats_between(start, if self.step > 0 { highest } else { !highest })
    }

    /// Makes the loop go on while `left` has `relation` to `right`.
    pub fn replace(&self, function: &mut Function, relation: Code, left: Value, right: Value) {
        let (branch, relation) =
            (function[self.block].terminator, if self.exit == 0 { relation.reversed(false) } else { relation });
        let condition = Builder::new(function, self.block, function.loc_of(branch)).compare(relation, left, right);
        function.args_mut(branch)[0] = condition;
    }

    pub fn is_countable(&self, function: &Function) -> bool {
        let hits_bound = self.step.unsigned_abs() == 1 && self.is_strict();
        let reaches_bound = self.never_wraps && (self.relation != Code::Ne || self.is_only);
        hits_bound || reaches_bound || self.constant_repeats(function).is_some()
    }

    /// How often a countable loop repeats, unless it takes another exit first, as a DI in the preheader.
    pub fn emit_repeats(&self, function: &mut Function, shape: &Shape) -> Value {
        if let Some(repeats) = self.constant_repeats(function) {
            return function.int(Mode::DI, repeats as i64);
        }
        let (is_guarded, is_exact) = (self.is_guarded(function, shape), self.relation == Code::Ne);
        let builder = &mut shape.before(function);
        if is_guarded {
            // The distance from the value before `start` cannot wrap around, and is often the bound itself.
            let distance = self.distance().plus(&Linear::constant(1), 1).emit(builder, self.mode);
            let distance = builder.resize(distance, Mode::DI, false);
            return builder.binary_int(Code::Plus, distance, -i64::from(self.is_strict()));
        }
        let mut distance = self.distance();
        distance.constant = distance.constant.wrapping_sub((!is_exact && self.is_strict()).into());
        let mut repeats = distance.emit(builder, self.mode);
        if self.step.unsigned_abs() != 1 {
            repeats = builder.binary_int(Code::Udiv, repeats, self.step.wrapping_abs());
        }
        if !is_exact {
            let (start, bound) = (self.start.emit(builder, self.mode), self.bound.emit(builder, self.mode));
            let (passes, none) = (builder.compare(self.relation, start, bound), builder.int(self.mode, 0));
            let some = builder.binary_int(Code::Plus, repeats, 1);
            repeats = builder.select(passes, some, none);
        }
        builder.resize(repeats, Mode::DI, false)
    }

    /// Whether the step is 1 or -1, and a branch before the loop has made the test for the value before `start`.
    fn is_guarded(&self, function: &Function, shape: &Shape) -> bool {
        let previous = self.start.plus(&Linear::constant(self.step), -1);
        // With a constant, the simplifier has made `<=` into `<`.
        let strict = self.relation.swapped().reversed(false);
        let before_previous =
            previous.plus(&Linear::constant(self.step), -1).as_constant().filter(|_| !self.is_strict());
        let says_so = |relation: Code, left: Value, right: Value| {
            let [left, right] = [left, right].map(|operand| invariant(function, operand, Extension::Any));
            let smaller = if self.step > 0 { &left } else { &right };
            let is_above_zero = relation == Code::Ne && self.extension() == Extension::Zero && smaller.is_zero();
            let is_made_strict =
                relation == strict && before_previous.is_some() && left.as_constant() == before_previous;
            ((relation == self.relation || is_above_zero) && left == previous || is_made_strict) && right == self.bound
        };
        let above = std::iter::successors(Some(shape.preheader), |&block| shape.nest.dominators.parent(block));
        let edges = above.take(GUARD_DISTANCE).filter_map(|block| only_pred(function, block));
        let mut relations = edges.filter_map(|edge| edge_relation(function, edge.block, edge.index as usize));
        self.step.unsigned_abs() == 1
            && relations.any(|(relation, left, right)| {
                function.mode(left) == self.mode
                    && (says_so(relation, left, right) || says_so(relation.swapped(), right, left))
            })
    }
}
