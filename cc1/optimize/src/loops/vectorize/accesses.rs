//! The loads and stores of a loop, and when several iterations of them may run at once.
//!
//! The vector loop makes each access for all of its iterations before the next access. So it is wrong only if an access
//! touches what one that is further up the body touches a few iterations later.

use super::body::Body;
use crate::alias::{Aliases, object_size};
use crate::edit::{access_mode, access_size};
use crate::loops::evolution::Evolutions;
use crate::loops::linear::{Extension, Linear};
use crate::loops::trips::ExitTest;
use rucc_rtl::{Code, Function, Globals, Value};

const MAX_ACCESSES: usize = 48;
/// A load that skips elements reads them too, as the upper part of a lane of at most this size.
const MAX_STRIDE: i64 = 8;

pub struct Access {
    pub insn: Value,
    /// The address in the first iteration.
    pub start: Linear,
    pub step: i64,
    pub size: i64,
    /// What a store writes.
    pub stored: Option<Value>,
}

/// A condition that the vector loop needs.
#[derive(PartialEq)]
pub enum Check {
    /// The sum, as an unsigned number, is at least the limit.
    Distance(Linear, i64),
    /// All that one of two accesses touches lies before or after all that the other does.
    Apart(usize, usize),
}

pub struct Accesses {
    /// In the order of the body.
    pub list: Vec<Access>,
    /// The addresses go down, and so the first lane belongs to the last iteration.
    pub descends: bool,
}

impl Access {
    fn new(function: &mut Function, evolutions: &mut Evolutions, insn: Value) -> Option<Self> {
        let address = evolutions.of(function, function.arg(insn, 0), Extension::Any)?;
        let (step, size) = (address.step.as_constant()?, access_size(access_mode(function, insn)) as i64);
        let stored = (function.code(insn) == Code::Store).then(|| function.arg(insn, 1));
        let is_strided = (size..=MAX_STRIDE).contains(&step) && step.count_ones() == 1;
        (step.unsigned_abs() == size as u64 || stored.is_none() && (step == 0 || is_strided)).then_some(Self {
            insn,
            start: address.start,
            step,
            size,
            stored,
        })
    }

    fn is_same_as(&self, other: &Self) -> bool {
        (&self.start, self.step, self.size) == (&other.start, other.step, other.size)
    }

    /// Whether it stays inside a known object for all of the iterations.
    fn cannot_fault(&self, function: &Function, globals: &Globals, repeats: Option<u64>) -> bool {
        let ([term], Some(repeats)) = (&self.start.terms[..], repeats) else { return false };
        let size = object_size(function, globals, term.value).filter(|_| term.factor == 1).unwrap_or(0);
        let first = i128::from(self.start.constant);
        let ends = [first, first + i128::from(self.step) * i128::from(repeats)];
        ends.iter().all(|&offset| offset >= 0 && offset + i128::from(self.size) <= size.into())
    }
}

impl Accesses {
    pub fn new(
        function: &mut Function,
        globals: &Globals,
        evolutions: &mut Evolutions,
        test: &ExitTest,
        body: &Body,
    ) -> Option<Self> {
        let insns = body.shape.insns(function).filter(|&insn| matches!(function.code(insn), Code::Mem | Code::Store));
        let insns = Some(insns.collect::<Vec<_>>()).filter(|insns| insns.len() <= MAX_ACCESSES)?;
        let mut list: Vec<_> =
            insns.into_iter().map(|insn| Access::new(function, evolutions, insn)).collect::<Option<_>>()?;
        let descends = list.iter().any(|access| access.step < 0);
        if descends && list.iter().any(|access| access.step > 0) {
            return None;
        }
        let is_safe = |access: &Access| {
            // A store may not be invented, and a load must not fault.
            let alike = list
                .iter()
                .filter(|other| other.is_same_as(access) && (access.stored.is_none() || other.stored.is_some()));
            body.is_covered_by(function, alike.map(|other| function.block_of(other.insn)))
                || access.stored.is_none() && access.cannot_fault(function, globals, test.constant_repeats(function))
        };
        list.iter().all(is_safe).then_some(())?;
        merge_conditional_stores(function, body, &mut list)?;
        Some(Self { list, descends })
    }

    /// Whether a vector load reads past the last element that it needs.
    pub fn has_gaps(&self) -> bool {
        self.list.iter().any(|access| access.step > access.size)
    }

    /// `None` if accesses are known to conflict, or there would be more than `limit` checks.
    pub fn checks(&self, function: &Function, aliases: &Aliases, factor: u32, limit: usize) -> Option<Vec<Check>> {
        let object = |access: &Access| aliases.swept(function, access.insn);
        let mut checks = Vec::new();
        for (number, later) in self.list.iter().enumerate() {
            for (earlier_number, earlier) in self.list[..number].iter().enumerate() {
                if earlier.stored.or(later.stored).is_none() || !aliases.may_overlap(&object(earlier), &object(later)) {
                    continue;
                }
                let check = if earlier.step == later.step {
                    // Distances from 1 to just under a vector's length conflict.
                    let distance = later.start.plus(&earlier.start, -1).times(later.step.signum());
                    Check::Distance(distance.plus(&Linear::constant(1), -1), later.step.abs() * i64::from(factor) - 1)
                } else {
                    Check::Apart(earlier_number, number)
                };
                match &check {
                    Check::Distance(sum, least) if sum.terms.is_empty() => {
                        (sum.constant as u64 >= *least as u64).then_some(())?
                    }
                    _ => add_check(&mut checks, check),
                }
            }
        }
        (checks.len() <= limit).then_some(checks)
    }
}

/// Neighbouring elements of one array share a check, which then rules out the distances that any of them does.
fn add_check(checks: &mut Vec<Check>, check: Check) {
    const MAX_SPREAD: u64 = 256;
    for other in checks.iter_mut() {
        if let (Check::Distance(sum, least), Check::Distance(new_sum, new_least)) = (other, &check)
            && sum.terms == new_sum.terms
            && sum.constant.abs_diff(new_sum.constant) <= MAX_SPREAD
        {
            let shift = new_sum.constant - sum.constant;
            *least = (*least + shift.max(0)).max(new_least - shift.min(0));
            sum.constant = sum.constant.max(new_sum.constant);
            return;
        }
    }
    checks.push(check);
}

/// Makes each store that some iterations skip part of the last store to its element, which then never is skipped.
fn merge_conditional_stores(function: &mut Function, body: &Body, list: &mut Vec<Access>) -> Option<()> {
    let condition = |function: &Function, access: &Access| body.condition(function.block_of(access.insn));
    let is_skipped = |function: &Function, it: &Access| it.stored.is_some() && condition(function, it).is_some();
    let mut merged = Vec::new();
    while let Some(chosen) = list.iter().position(|it| is_skipped(function, it) && !merged.contains(&it.insn)) {
        let stores =
            (0..list.len()).filter(|&index| list[index].stored.is_some() && list[index].is_same_as(&list[chosen]));
        let stores: Vec<usize> = stores.collect();
        let (first, last) = (stores[0], stores[stores.len() - 1]);
        // The stores move down past these, which is right if no iteration makes both.
        let excludes = |passed: usize, store: usize| {
            let [passed, store] = [passed, store].map(|index| function.block_of(list[index].insn));
            !body.leads_to(function, store, passed)
        };
        let mut passed = (first..last).filter(|index| !stores.contains(index));
        passed.all(|passed| stores.iter().all(|&store| store > passed || excludes(passed, store))).then_some(())?;
        let mut value = list[first].stored?;
        for &index in &stores[1..] {
            let stored = list[index].stored.filter(|&it| function.mode(it) == function.mode(value))?;
            value = body.select(function, condition(function, &list[index]), stored, value);
        }
        let alias_set = |index: usize| function[list[index].insn].access().alias_set;
        stores.iter().all(|&index| alias_set(index) == alias_set(last)).then_some(())?;
        list[last].stored = Some(value);
        merged.push(list[last].insn);
        stores.iter().rev().skip(1).for_each(|&index| _ = list.remove(index));
    }
    Some(())
}
