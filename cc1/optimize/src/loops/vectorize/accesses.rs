//! The loads and stores of a loop, and when several iterations of them may run at once.
//!
//! The vector loop makes each access for all of its iterations before the next access. So it is wrong only if an access
//! touches what one that is further up the body touches a few iterations later.

use super::body::Body;
use crate::alias::{Aliases, object_size};
use crate::edit::{Values, access_mode, access_size};
use crate::loops::evolution::Evolutions;
use crate::loops::linear::{Extension, Linear};
use crate::loops::trips::ExitTest;
use rucc_rtl::{AliasSet, Code, Function, Globals, Value};

const MAX_ACCESSES: usize = 48;
/// The most elements from one iteration's access to the next's.
const MAX_STRIDE: i64 = 4;
/// Accesses that are at most this many bytes apart are neighbours.
const MAX_SPREAD: u64 = 256;

/// In each iteration it covers `size` bytes, which are an element or a group of adjacent ones.
pub struct Access {
    pub insn: Value,
    /// The address in the first iteration.
    pub start: Linear,
    pub step: i64,
    pub size: i64,
    pub alias_set: AliasSet,
    /// What a store writes to each element.
    pub stored: Values,
    /// The element of its group that a load is for.
    pub member: u32,
    /// How many accesses came after the first store of a group, and now come before the group.
    passed: usize,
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
    /// A vector load reads past the last element that the loop needs.
    pub has_gaps: bool,
}

impl Access {
    fn new(function: &mut Function, evolutions: &mut Evolutions, insn: Value) -> Option<Self> {
        let address = evolutions.of(function, function.arg(insn, 0), Extension::Any)?;
        let (step, size) = (address.step.as_constant()?, access_size(access_mode(function, insn)) as i64);
        let (stored, alias_set): (Values, _) =
            (function.args(insn).skip(1).collect(), function[insn].access().alias_set);
        let is_strided = (size..=MAX_STRIDE * size).contains(&step) && step.count_ones() == 1;
        let access = Self { insn, start: address.start, step, size, alias_set, stored, member: 0, passed: 0 };
        (step == -size || is_strided || step == 0 && !access.is_store()).then_some(access)
    }

    pub fn is_store(&self) -> bool {
        !self.stored.is_empty()
    }

    /// How far it lies after `other`, if they are neighbours of the same kind.
    fn offset_from(&self, other: &Self) -> Option<i64> {
        let is_alike = (self.step, self.size, self.is_store()) == (other.step, other.size, other.is_store());
        self.start
            .plus(&other.start, -1)
            .as_constant()
            .filter(|offset| is_alike && offset % self.size == 0 && offset.unsigned_abs() <= MAX_SPREAD)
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
        let descends = list.iter().any(|access| access.step < 0) && list.iter().all(|access| access.step <= 0);
        let is_safe = |access: &Access| {
            // A store may not be invented, and a load must not fault.
            let alike =
                list.iter().filter(|other| other.is_same_as(access) && (!access.is_store() || other.is_store()));
            body.is_covered_by(function, alike.map(|other| function.block_of(other.insn)))
                || !access.is_store() && access.cannot_fault(function, globals, test.constant_repeats(function))
        };
        list.iter().all(is_safe).then_some(())?;
        merge_conditional_stores(function, body, &mut list)?;
        group_stores(function, body, &mut list)?;
        let has_gaps = group_loads(&mut list);
        Some(Self { list, descends, has_gaps })
    }

    /// `None` if accesses are known to conflict, or there would be more than `limit` checks.
    pub fn checks(&self, function: &Function, aliases: &Aliases, factor: u32, limit: usize) -> Option<Vec<Check>> {
        let object = |access: &Access| {
            let mut location = aliases.swept(function, access.insn);
            location.alias_set = access.alias_set;
            location
        };
        let mut checks = Vec::new();
        for (number, later) in self.list.iter().enumerate() {
            for (earlier_number, earlier) in self.list[..number].iter().enumerate() {
                if !(earlier.is_store() || later.is_store()) || !aliases.may_overlap(&object(earlier), &object(later)) {
                    continue;
                }
                let check = if earlier.step == later.step {
                    // Distances from 1 to just under a vector's length conflict, and so do the lesser ones within a step
                    // if the order within an iteration has changed.
                    let distance = later.start.plus(&earlier.start, -1).times(later.step.signum());
                    let length = later.step.abs() * i64::from(factor);
                    let least = if number - earlier_number <= later.passed { 1 - later.step } else { 1 };
                    Check::Distance(distance.plus(&Linear::constant(least), -1), length - least)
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
    let is_skipped = |function: &Function, it: &Access| it.is_store() && condition(function, it).is_some();
    let mut merged = Vec::new();
    while let Some(chosen) = list.iter().position(|it| is_skipped(function, it) && !merged.contains(&it.insn)) {
        let stores = (0..list.len()).filter(|&index| list[index].is_store() && list[index].is_same_as(&list[chosen]));
        let stores: Vec<usize> = stores.collect();
        let (first, last) = (stores[0], stores[stores.len() - 1]);
        // The stores move down past these, which is right if no iteration makes both.
        let excludes = |passed: usize, store: usize| {
            let [passed, store] = [passed, store].map(|index| function.block_of(list[index].insn));
            !body.leads_to(function, store, passed)
        };
        let mut passed = (first..last).filter(|index| !stores.contains(index));
        passed.all(|passed| stores.iter().all(|&store| store > passed || excludes(passed, store))).then_some(())?;
        let mut value = list[first].stored[0];
        for &index in &stores[1..] {
            let stored = Some(list[index].stored[0]).filter(|&it| function.mode(it) == function.mode(value))?;
            value = body.select(function, condition(function, &list[index]), stored, value);
        }
        if stores.iter().any(|&index| list[index].alias_set != list[last].alias_set) {
            list[last].alias_set = AliasSet::ANY;
        }
        list[last].stored[0] = value;
        merged.push(list[last].insn);
        stores.iter().rev().skip(1).for_each(|&index| _ = list.remove(index));
    }
    Some(())
}

/// Makes one access, in the place of the last, of the stores that together fill a step. A store may leave no gap.
fn group_stores(function: &Function, body: &Body, list: &mut Vec<Access>) -> Option<()> {
    while let Some(first) = list.iter().position(|access| access.is_store() && access.step > access.size) {
        let step = list[first].step;
        let offsets = (first..list.len()).filter_map(|index| Some((list[index].offset_from(&list[first])?, index)));
        let mut members: Vec<_> = offsets.filter(|(offset, _)| offset.abs() < step).collect();
        let last = members.last()?.1;
        members.sort_unstable();
        let fills_step =
            members.iter().map(|it| it.0).eq((members[0].0..members[0].0 + step).step_by(list[first].size as usize));
        let is_steady = |&(_, index): &(i64, usize)| body.condition(function.block_of(list[index].insn)).is_none();
        let passes_group = list[first..last].iter().any(|access| access.stored.len() > 1);
        (fills_step && members.iter().all(is_steady) && !passes_group).then_some(())?;
        let (start, stored) =
            (list[members[0].1].start.clone(), members.iter().map(|it| list[it.1].stored[0]).collect());
        let passed = last + 1 - first - members.len();
        list[last] = Access { start, stored, size: step, alias_set: AliasSet::ANY, passed, ..list[last] };
        members.sort_unstable_by_key(|it| std::cmp::Reverse(it.1));
        members[1..].iter().for_each(|it| _ = list.remove(it.1));
    }
    Some(())
}

/// Makes each load that skips elements cover its whole step, in line with its neighbours so that they load the same
/// vectors. Returns whether some such step ends in an element that the loop does not load.
fn group_loads(list: &mut [Access]) -> bool {
    let mut has_gaps = false;
    let skipping = (0..list.len()).filter(|&index| list[index].step > list[index].size);
    let mut lead = |index: usize| {
        let (load, offsets) = (&list[index], list.iter().filter_map(|other| list[index].offset_from(other)));
        let lead = offsets.clone().max().unwrap_or(0) % load.step;
        has_gaps |= offsets.min().is_none_or(|furthest| lead - furthest + load.size < load.step);
        (index, lead)
    };
    for (index, lead) in skipping.map(&mut lead).collect::<Vec<_>>() {
        let load = &mut list[index];
        load.start.constant = load.start.constant.wrapping_sub(lead);
        (load.member, load.size, load.alias_set) = ((lead / load.size) as u32, load.step, AliasSet::ANY);
    }
    has_gaps
}
