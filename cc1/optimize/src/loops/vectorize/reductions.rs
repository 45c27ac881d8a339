//! Finds the phis that fold terms into a total by an operation whose order does not matter.

use super::body::{Body, Condition};
use crate::edit::Values;
use crate::loops::evolution::Evolutions;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Code, Function, Value};
use rustc_hash::FxHashMap;

const MAX_TERMS: usize = 16;

pub struct Reduction {
    pub phi: Value,
    pub next: Value,
    /// Never `minus`.
    pub code: Code,
    /// Each with `code`, or in a sum with `minus`. A term that an iteration skips is `identity` there.
    pub terms: Vec<(Code, Value)>,
    pub identity: Value,
}

/// `None` if the header has a phi that is neither a counter nor a reduction. Translation rejects any other use of a
/// partial total, since that leads to the phi.
pub fn find(function: &mut Function, evolutions: &Evolutions, body: &Body) -> Option<Vec<Reduction>> {
    let phis = function[body.shape.header].phis.iter().copied();
    let others: Values = phis.filter(|&phi| evolutions.counters.iter().all(|counter| counter.phi != phi)).collect();
    others
        .into_iter()
        .map(|phi| Chain { body, phi, is_partial: FxHashMap::default(), terms: Vec::new() }.reduction(function))
        .collect()
}

/// The way from a phi to its next value.
struct Chain<'a> {
    body: &'a Body<'a>,
    phi: Value,
    /// Whether a value depends on the phi.
    is_partial: FxHashMap<Value, bool>,
    terms: Vec<(Code, Value, Condition)>,
}

impl Chain<'_> {
    fn reduction(mut self, function: &mut Function) -> Option<Reduction> {
        let (phi, shape) = (self.phi, self.body.shape);
        let next = shape.next(function, phi);
        self.collect(function, self.body.resolve(next), phi, None)?;
        let family = |code| if code == Code::Minus { Code::Plus } else { code };
        let code = family(self.terms.first()?.0);
        let identity = identity(function, code, function.mode(phi), shape.initial(function, phi))?;
        let term = |(own, term, condition)| {
            let skipped = if own == Code::Minus { function.constant(function.mode(phi), 0) } else { identity };
            (family(own) == code).then(|| (own, self.body.select(function, condition, term, skipped)))
        };
        Some(Reduction {
            phi,
            next,
            code,
            terms: self.terms.iter().copied().map(term).collect::<Option<_>>()?,
            identity,
        })
    }

    fn is_partial(&mut self, function: &Function, value: Value) -> bool {
        if !self.body.shape.defines(function, value) || function.code(value) == Code::Phi {
            return value == self.phi;
        }
        if let Some(&known) = self.is_partial.get(&value) {
            return known;
        }
        let answer = function.args(value).any(|arg| self.is_partial(function, self.body.resolve(arg)));
        self.is_partial.insert(value, answer);
        answer
    }

    /// The partial total that `value` is made from. For a select, that is where its two arms meet.
    fn previous(&mut self, function: &Function, value: Value, budget: &mut usize) -> Option<Value> {
        *budget = budget.checked_sub(1)?;
        let arg = |index| self.body.arg(function, value, index);
        match function.code(value) {
            Code::IfThenElse => {
                let [first, second] = [arg(1), arg(2)].map(|arm| {
                    let earlier = |&it: &Value| if it == self.phi { None } else { self.previous(function, it, budget) };
                    std::iter::successors(Some(arm), earlier).collect::<Values>()
                });
                first.into_iter().find(|it| second.contains(it))
            }
            code if code == Code::Minus || function[value].commutes() || matches!(code, Code::Smin | Code::Smax) => {
                let operands = [arg(0), arg(1)];
                operands[..if code == Code::Minus { 1 } else { 2 }]
                    .iter()
                    .copied()
                    .find(|&it| self.is_partial(function, it))
            }
            _ => None,
        }
    }

    /// Records the terms between the partial totals `start` and `value`.
    fn collect(&mut self, function: &mut Function, mut value: Value, start: Value, condition: Condition) -> Option<()> {
        while value != start {
            let previous =
                self.previous(function, value, &mut (8 * MAX_TERMS)).filter(|_| self.terms.len() < MAX_TERMS)?;
            let arg = |function: &Function, index| self.body.arg(function, value, index);
            if function.code(value) == Code::IfThenElse {
                let (test, arms) = (arg(function, 0), [arg(function, 1), arg(function, 2)]);
                for (test, arm) in [test, self.body.not(function, test)].into_iter().zip(arms) {
                    let condition = self.body.and(function, condition, Some(test));
                    self.collect(function, arm, previous, condition)?;
                }
            } else {
                let term = arg(function, usize::from(arg(function, 0) == previous));
                self.terms.push((function.code(value), term, condition));
            }
            value = previous;
        }
        Some(())
    }
}

/// A term that leaves the total as it is, if `code` may be regrouped.
fn identity(function: &mut Function, code: Code, mode: Mode, initial: Value) -> Option<Value> {
    use Code::*;
    let has = |flag| function.options.has(flag);
    let bits = match (code, mode.is_float()) {
        _ if mode == Mode::BI || mode.is_vector() => return None,
        (Plus | Xor | Ior, false) => 0,
        (Mult, false) => 1,
        (And, false) => u128::MAX,
        (Smin | Smax | Umin | Umax, false) => return Some(initial),
        (Plus, true) if has(Flag::AssociativeMath) => u128::from(has(Flag::SignedZeros)) << (mode.bits() - 1),
        (Mult, true) if has(Flag::AssociativeMath) => mode.format().convert_integer(1, false).bits,
        (Smin | Smax, true) if has(Flag::FiniteMathOnly) && !has(Flag::SignedZeros) => return Some(initial),
        _ => return None,
    };
    Some(function.constant(mode, bits))
}
