//! Finds the values that change by the same amount in each iteration of a loop.
//!
//! An extension of such a value is one too if the narrow value never wraps, which is known from `NO_OVERFLOW` or from
//! a limit on the number of iterations. Products of invariants are emitted in the preheader, needed or not.

use super::linear::{Extension, Linear};
use super::nest::Shape;
use crate::edit::{constant_operand, is_word, live_phis};
use rucc_modes::Mode;
use rucc_rtl::{Builder, Code, Facts, Function, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How deep an expression is followed.
const MAX_DEPTH: u32 = 12;
/// The most invariants in a sum.
const MAX_TERMS: usize = 4;
/// The most additions between a counter and its next value.
const MAX_INCREMENTS: usize = 4;
const MAX_COUNTERS: usize = 16;

/// In iteration `k`, counting from 0, the value is `start + k * step`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Evolution {
    pub start: Linear,
    pub step: Linear,
}

impl Evolution {
    fn invariant(start: Linear) -> Self {
        Self { start, step: Linear::default() }
    }

    fn plus(&self, other: &Self, factor: i64) -> Self {
        Self { start: self.start.plus(&other.start, factor), step: self.step.plus(&other.step, factor) }
    }

    fn times(&self, factor: i64) -> Self {
        Self::default().plus(self, factor)
    }

    /// The value in the iteration with this DI number.
    pub fn emit_at(&self, builder: &mut Builder, iteration: Value, mode: Mode) -> Value {
        let (start, step) = (self.start.emit(builder, mode), self.step.emit(builder, mode));
        let iteration = builder.resize(iteration, mode, false);
        let change = builder.binary(Code::Mult, iteration, step);
        builder.binary(Code::Plus, start, change)
    }
}

/// A phi of the header to which each iteration adds the same invariants.
#[derive(Clone)]
pub struct Counter {
    pub phi: Value,
    pub next: Value,
    /// Each with 1 or -1.
    increments: SmallVec<[(Value, i64); 1]>,
    /// What holds of all of the additions.
    pub facts: Facts,
}

impl Counter {
    fn find(function: &Function, shape: &Shape, phi: Value) -> Option<Self> {
        let from_latches = function[shape.header].pred_blocks().zip(function.args(phi));
        let mut from_latches = from_latches.filter(|&(pred, _)| pred != shape.preheader).map(|(_, arg)| arg);
        let next = from_latches.next().filter(|&next| next != phi && is_word(function.mode(phi)))?;
        let mut counter = Self { phi, next, increments: SmallVec::new(), facts: Facts::NO_OVERFLOW | Facts::IN_BOUNDS };
        let mut sum = next;
        while sum != phi {
            let code = function.code(sum);
            if !matches!(code, Code::Plus | Code::Minus) || counter.increments.len() == MAX_INCREMENTS {
                return None;
            }
            let varying = usize::from(code == Code::Plus && shape.defines(function, function.arg(sum, 1)));
            let increment = Some(function.arg(sum, 1 - varying)).filter(|&it| !shape.defines(function, it))?;
            counter.increments.push((increment, if code == Code::Plus { 1 } else { -1 }));
            counter.facts &= function[sum].facts;
            sum = function.arg(sum, varying);
        }
        from_latches.all(|other| other == next).then_some(counter)
    }
}

pub struct Evolutions<'s> {
    pub shape: &'s Shape<'s>,
    pub counters: Vec<Counter>,
    /// The loop repeats at most this often. It must be set before an extension is asked about.
    pub max_repeats: Option<u64>,
    /// A counter's phi and next value, if the exit test keeps them from wrapping in this sense.
    pub bounded: Option<([Value; 2], Extension)>,
    known: FxHashMap<(Value, Extension), Option<Evolution>>,
    products: FxHashMap<(Linear, Linear, Mode), Value>,
}

impl<'s> Evolutions<'s> {
    /// `None` if the loop has no counter.
    pub fn new(function: &Function, shape: &'s Shape<'s>) -> Option<Self> {
        let counters = live_phis(function, shape.header).filter_map(|phi| Counter::find(function, shape, phi));
        let counters: Vec<_> = counters.take(MAX_COUNTERS).collect();
        let (known, products) = Default::default();
        (!counters.is_empty()).then_some(Self { shape, counters, max_repeats: None, bounded: None, known, products })
    }

    pub fn of(&mut self, function: &mut Function, value: Value, extension: Extension) -> Option<Evolution> {
        self.find(function, value, extension, MAX_DEPTH)
    }

    fn find(&mut self, function: &mut Function, value: Value, extension: Extension, depth: u32) -> Option<Evolution> {
        let mode = Some(function.mode(value)).filter(|&mode| is_word(mode))?;
        let extension = if mode == Mode::DI { Extension::Any } else { extension };
        if !self.shape.defines(function, value) {
            return Some(Evolution::invariant(invariant(function, value, extension)));
        }
        if let Some(known) = self.known.get(&(value, extension)) {
            return known.clone();
        }
        let depth = depth.checked_sub(1)?;
        let found = self.derive(function, value, extension, depth);
        let found = found.or_else(|| self.extend_bounded(function, value, extension, depth));
        let found = found.or_else(|| self.extend_by_range(function, value, extension, depth));
        let found = found.filter(|found| found.start.terms.len() <= MAX_TERMS && found.step.terms.len() <= MAX_TERMS);
        self.known.insert((value, extension), found.clone());
        found
    }

    fn derive(&mut self, function: &mut Function, value: Value, extension: Extension, depth: u32) -> Option<Evolution> {
        let insn = function[value];
        let mut operand = |index, extension| self.find(function, function.arg(value, index), extension, depth);
        match insn.code {
            Code::Phi => self.of_counter(function, value, extension),
            Code::ZeroExtend => operand(0, Extension::Zero),
            Code::SignExtend if extension != Extension::Zero => operand(0, Extension::Sign),
            Code::Truncate if extension == Extension::Any => operand(0, extension),
            _ if !distributes(extension, insn.facts) => None,
            Code::Plus => Some(operand(0, extension)?.plus(&operand(1, extension)?, 1)),
            Code::Minus => Some(operand(0, extension)?.plus(&operand(1, extension)?, -1)),
            Code::Neg => Some(operand(0, extension)?.times(-1)),
            Code::Ashift => {
                let count = operand(1, Extension::Any).filter(|count| count.step.is_zero())?.start.as_constant()?;
                let count = Some(count).filter(|count| (0..insn.mode.bits().into()).contains(count))?;
                Some(operand(0, extension)?.times(1 << count))
            }
            Code::Mult => {
                let (left, right) = (operand(0, extension)?, operand(1, extension)?);
                let (varying, fixed) = if right.step.is_zero() { (left, right) } else { (right, left) };
                let mode = if extension == Extension::Any { insn.mode } else { Mode::DI };
                fixed.step.is_zero().then(|| Evolution {
                    start: self.product(function, &varying.start, &fixed.start, mode),
                    step: self.product(function, &varying.step, &fixed.start, mode),
                })
            }
            _ => None,
        }
    }

    fn of_counter(&self, function: &Function, phi: Value, extension: Extension) -> Option<Evolution> {
        let counter = self.counters.iter().find(|it| it.phi == phi && distributes(extension, it.facts))?;
        let add = |sum: Linear, &(increment, sign): &_| sum.plus(&invariant(function, increment, extension), sign);
        let step = counter.increments.iter().fold(Linear::default(), add);
        Some(Evolution { start: invariant(function, self.shape.initial(function, phi), extension), step })
    }

    fn extend_bounded(
        &mut self,
        function: &mut Function,
        value: Value,
        extension: Extension,
        depth: u32,
    ) -> Option<Evolution> {
        let ([phi, _], _) = self.bounded.filter(|(values, sense)| values.contains(&value) && *sense == extension)?;
        let step = self.find(function, phi, Extension::Any, depth)?.step.as_constant()?;
        let step = Linear::constant(Extension::Sign.apply(function.mode(phi), step) as i64);
        let start = invariant(function, self.shape.initial(function, phi), extension);
        Some(Evolution { start: start.plus(&step, (value != phi).into()), step })
    }

    /// Extends a value with a constant start and step, if its last value is still in range.
    fn extend_by_range(
        &mut self,
        function: &mut Function,
        value: Value,
        extension: Extension,
        depth: u32,
    ) -> Option<Evolution> {
        let (mode, repeats) = (function.mode(value), self.max_repeats.filter(|_| extension != Extension::Any)?);
        let narrow = self.find(function, value, Extension::Any, depth)?;
        let start = extension.apply(mode, narrow.start.as_constant()?);
        let step = Extension::Sign.apply(mode, narrow.step.as_constant()?);
        let last = start + step * i128::from(repeats);
        (extension.apply(mode, last as i64) == last)
            .then(|| Evolution { start: Linear::constant(start as i64), step: Linear::constant(step as i64) })
    }

    fn product(&mut self, function: &mut Function, left: &Linear, right: &Linear, mode: Mode) -> Linear {
        if let Some(factor) = right.as_constant() {
            return left.times(factor);
        }
        let of_constant = right.times(left.constant);
        if left.terms.is_empty() {
            return of_constant;
        }
        let key = (left.without_constant(), right.clone(), mode);
        let product = *self.products.entry(key).or_insert_with_key(|(left, right, _)| {
            let builder = &mut self.shape.before(function);
            let (left, right) = (left.emit(builder, mode), right.emit(builder, mode));
            builder.binary(Code::Mult, left, right)
        });
        of_constant.plus(&Linear::of(product, Extension::Any), 1)
    }
}

/// Whether extending the result of arithmetic with these facts is the same as extending its operands.
fn distributes(extension: Extension, facts: Facts) -> bool {
    extension == Extension::Any || extension == Extension::Sign && facts.contains(Facts::NO_OVERFLOW)
}

/// A value from outside the loop, with a constant addend set apart.
pub fn invariant(function: &Function, value: Value, extension: Extension) -> Linear {
    if let Some(constant) = function.int_value(value) {
        return Linear::constant(extension.apply(function.mode(value), constant) as i64);
    }
    match constant_operand(function, value, Code::Plus) {
        Some(constant) if distributes(extension, function[value].facts) => {
            Linear { constant, ..Linear::of(function.arg(value, 0), extension) }
        }
        _ => Linear::of(value, extension),
    }
}
