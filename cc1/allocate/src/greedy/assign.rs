//! Hands out the registers, to the intervals that gain most from one for each step that they hold it first.
//!
//! An interval takes a free register, or one whose holders can move to others. Failing that it is split: the most
//! valuable region that some register has room for takes it, and the rest waits its turn. What remains in memory takes a
//! register for each instruction that needs one, and for that evicts the lightest holder.

use super::Problem;
use super::intervals::{self, Event, InMemory, Interval, IntervalId, Intervals, MOVE, Partner, Prices};
use super::min_cut::Network;
use super::occupancy::{Busy, Occupancy};
use super::sites::Graph;
use super::timeline::{Point, Span, find, step_at};
use super::webs::Web;
use crate::program::StepKind;
use cranelift_entity::{EntityRef, PrimaryMap};
use rucc_abi::{R8, R9, R10, R11, RAX, RBP, RBX, RCX, RDI, RDX, RSI};
use rucc_rtl::{HardReg, RegSet};
use smallvec::{SmallVec, smallvec};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Tried first, in this order, as their encodings are short and few instructions fix them.
const PREFERRED: [HardReg; 11] = [RAX, RDX, RCX, RSI, RDI, R8, R9, R10, R11, RBX, RBP];
/// The cost of saving and restoring a register, for each call of the function.
const SAVE_AND_RESTORE: f32 = 1.4;
/// The same under `-Os`: two bytes, where a reload takes five.
const SAVE_AND_RESTORE_FOR_SIZE: f32 = 0.5;
/// An interval that gains this many times that cost from the register takes it, without looking for a cheaper split.
const CLEAR_GAIN: f32 = 6.0;
/// Added to an interval's duration, in steps at its average frequency, so that the very shortest do not always win.
const DURATION_BIAS: f32 = 2.0;
/// How many intervals may be moved out of a register to make room for one.
const MAX_DISPLACED: usize = 12;
/// The work that splitting and displacing may do in all: a fixed amount, and so much for each step.
const BASE_BUDGET: usize = 500_000;
const BUDGET_PER_STEP: usize = 1_000;

/// The cost of the copies that each register would save.
#[derive(Default)]
pub struct Hints(SmallVec<[(HardReg, f32); 4]>);

impl Hints {
    pub fn of(&self, reg: HardReg) -> f32 {
        self.0.iter().find(|hint| hint.0 == reg).map_or(0.0, |hint| hint.1)
    }

    fn add(&mut self, reg: HardReg, saving: f32) {
        match self.0.iter_mut().find(|hint| hint.0 == reg) {
            Some(hint) => hint.1 += saving,
            None => self.0.push((reg, saving)),
        }
    }

    fn best_among(&self, regs: RegSet) -> Option<HardReg> {
        let hints = self.0.iter().filter(|hint| regs.contains(hint.0));
        hints.max_by(|first, second| first.1.total_cmp(&second.1)).map(|hint| hint.0)
    }
}

/// The result: where each web is at each point.
pub struct Assignment {
    pub intervals: Intervals,
    pub occupancy: Occupancy,
}

impl Assignment {
    pub fn whole(&self, web: Web) -> &Interval {
        &self.intervals[IntervalId::new(web.index())]
    }

    /// The web must be live at `point`.
    #[inline]
    pub fn register_of(&self, web: Web, point: Point) -> Option<HardReg> {
        let holds = |&reg: &HardReg| self.intervals[self.occupancy.owner(reg, point)].web == web;
        self.whole(web).reg.or_else(|| self.occupancy.at(point).assigned().iter().find(holds))
    }
}

pub struct Assigner<'a> {
    pub problem: &'a Problem<'a>,
    pub result: Assignment,
    pub prices: PrimaryMap<Web, Prices>,
    pub network: Network,
    /// Kept for its storage.
    pub graph: Graph,
    pub budget: usize,
    /// By weight, whose bits are in the same order, and then by age.
    queue: BinaryHeap<(u32, Reverse<IntervalId>)>,
    /// The callee-saved registers that nothing uses yet.
    unopened: RegSet,
    /// For each step, whether one of its operands has become a slot.
    has_folded: Vec<bool>,
}

/// `None` if some instruction's operands cannot all have registers.
pub fn assign(problem: &Problem) -> Option<Assignment> {
    let (intervals, prices) = intervals::build(problem);
    let (program, point_count) = (&problem.program, problem.timeline.point_count());
    let mut assigner = Assigner {
        problem,
        queue: BinaryHeap::with_capacity(intervals.len()),
        result: Assignment { intervals, occupancy: Occupancy::new(program, point_count) },
        prices,
        network: Network::default(),
        graph: Graph::default(),
        budget: BASE_BUDGET + BUDGET_PER_STEP * program.steps.len(),
        unopened: program.callee_saved,
        has_folded: vec![false; program.steps.len()],
    };
    assigner.enqueue_webs();
    while let Some((_, Reverse(id))) = assigner.queue.pop() {
        assigner.place(id)?;
    }
    assigner.follow_hints();
    Some(assigner.result)
}

impl Assigner<'_> {
    pub fn interval(&self, id: IntervalId) -> &Interval {
        &self.result.intervals[id]
    }

    pub fn spend(&mut self, work: usize) {
        self.budget = self.budget.saturating_sub(work);
    }

    /// What a register saves in loads and in stores. A link saves nothing unless the other side has a register.
    pub fn savings(&self, web: Web, event: &Event) -> (f32, f32) {
        match event.partner {
            Partner::Web(_, at) if event.in_memory == InMemory::Links && self.result.register_of(web, at).is_none() => {
                (0.0, 0.0)
            }
            _ => event.savings(self.prices[web]),
        }
    }

    fn total_saving(&self, interval: &Interval) -> f32 {
        interval
            .events
            .iter()
            .map(|event| self.savings(interval.web, event))
            .map(|(loads, stores)| loads + stores)
            .sum()
    }

    /// An interval that only passes a value from one part of its web to another comes last.
    pub fn weigh(&self, interval: &Interval) -> f32 {
        let operands = interval.events.iter().filter(|event| event.in_memory != InMemory::Links);
        let saving: f32 = operands.map(|event| event.savings(self.prices[interval.web])).map(|it| it.0 + it.1).sum();
        let duration: f32 = interval.spans.iter().map(|&span| self.problem.timeline.duration(span)).sum();
        let steps: u32 = interval.spans.iter().map(|span| step_at(span.end - span.start) + 1).sum();
        let weight = saving / (duration * (1.0 + DURATION_BIAS / steps as f32)).max(f32::MIN_POSITIVE);
        if weight > 0.0 { weight.min(f32::MAX) } else { 0.0 }
    }

    pub fn enqueue(&mut self, id: IntervalId, weight: f32) {
        self.result.intervals[id].weight = weight;
        self.queue.push((weight.to_bits(), Reverse(id)));
    }

    fn place(&mut self, id: IntervalId) -> Option<()> {
        if self.interval(id).is_essential() {
            return self.place_essential(id);
        }
        let saving = self.total_saving(self.interval(id));
        let hints = self.hints(self.interval(id));
        if saving + hints.best_among(self.interval(id).regs).map_or(0.0, |reg| hints.of(reg)) <= 0.0 {
            self.spill(id);
            return Some(());
        }
        let choice = self.make_room(id, &hints).filter(|&reg| saving + hints.of(reg) > 0.0);
        if let Some(reg) = choice.filter(|&reg| self.opening_cost(reg) == 0.0) {
            self.occupy(id, reg);
            return Some(());
        }
        let whole_gain = choice.map_or(0.0, |reg| saving + hints.of(reg) - self.opening_cost(reg));
        let is_clear = choice.is_some_and(|reg| whole_gain > CLEAR_GAIN * self.opening_cost(reg));
        if is_clear || !self.split(id, whole_gain.max(0.0)) {
            match choice.filter(|_| whole_gain > 0.0) {
                Some(reg) => self.occupy(id, reg),
                None => self.spill(id),
            }
        }
        Some(())
    }

    pub fn hint_of(&self, event: &Event) -> Option<(HardReg, f32)> {
        let reg = match event.partner {
            Partner::None => None,
            Partner::Fixed(reg) | Partner::Reserved(reg) => Some(reg),
            Partner::Web(web, at) => self.result.register_of(web, at),
        };
        reg.map(|reg| (reg, MOVE * event.frequency))
    }

    fn hints(&self, interval: &Interval) -> Hints {
        let mut hints = Hints::default();
        interval.events.iter().filter_map(|event| self.hint_of(event)).for_each(|(reg, saving)| hints.add(reg, saving));
        hints
    }

    pub fn opening_cost(&self, reg: HardReg) -> f32 {
        let cost = if self.problem.function.options.for_size { SAVE_AND_RESTORE_FOR_SIZE } else { SAVE_AND_RESTORE };
        if self.unopened.contains(reg) { cost * self.problem.early_exits.prologue_frequency } else { 0.0 }
    }

    /// Runs `query` with the registers unreserved that are reserved for the interval's own value.
    pub fn as_seen_by<T>(&mut self, id: IntervalId, query: impl FnOnce(&Occupancy, &Interval) -> T) -> T {
        let (Assignment { intervals, occupancy }, program) = (&mut self.result, &self.problem.program);
        let set_own_reservations = |occupancy: &mut Occupancy, is_reserved| {
            for event in &intervals[id].events {
                if let Partner::Reserved(reg) = event.partner
                    && !program.steps[step_at(event.span.end) as usize].clobbers.contains(reg)
                {
                    occupancy.set_reserved(reg, event.span.end, is_reserved);
                }
            }
        };
        set_own_reservations(occupancy, false);
        let answer = query(occupancy, &intervals[id]);
        set_own_reservations(occupancy, true);
        answer
    }

    fn busy_for(&mut self, id: IntervalId) -> Busy {
        self.as_seen_by(id, |occupancy, interval| {
            interval.spans.iter().fold(Busy::default(), |busy, &span| busy.union(occupancy.within(span)))
        })
    }

    /// The register of `regs` that saves the most copies, and else the cheapest to use.
    fn best_of(&self, regs: RegSet, hints: &Hints) -> Option<HardReg> {
        let first = |regs: RegSet| PREFERRED.into_iter().find(|&reg| regs.contains(reg)).or(regs.first());
        let (scratch, opened) = (regs.intersection(self.problem.program.scratch()), regs.difference(self.unopened));
        hints.best_among(opened).or_else(|| first(scratch)).or_else(|| first(opened)).or_else(|| first(regs))
    }

    /// The best register that is free for the whole interval, or that other intervals could be moved out of.
    fn make_room(&mut self, id: IntervalId, hints: &Hints) -> Option<HardReg> {
        let busy = self.busy_for(id);
        let usable = self.interval(id).regs.difference(busy.reserved());
        let free = self.best_of(usable.difference(busy.assigned()), hints);
        let value = |this: &Self, reg| hints.of(reg) - this.opening_cost(reg);
        let to_beat = free.map_or_else(|| -self.total_saving(self.interval(id)), |reg| value(self, reg));
        let mut held = usable.intersection(busy.assigned());
        while let Some(reg) = self.best_of(held, hints).filter(|&reg| value(self, reg) > to_beat) {
            if self.displace(id, reg, value(self, reg) - to_beat) {
                return Some(reg);
            }
            held = held.without(reg);
        }
        free
    }

    /// The intervals that hold `reg` where `id` is live, unless they are too many.
    fn holders(&self, id: IntervalId, reg: HardReg) -> Option<SmallVec<[IntervalId; 8]>> {
        let mut holders = SmallVec::new();
        for mut rest in self.interval(id).spans.iter().copied() {
            while let Some(at) = self.result.occupancy.first_assigned(reg, rest) {
                let holder = self.result.occupancy.owner(reg, at);
                let spans = &self.interval(holder).spans;
                rest.start = spans[find(spans, |&span| span, at)?].end;
                if !holders.contains(&holder) {
                    holders.push(holder);
                }
                if holders.len() > MAX_DISPLACED {
                    return None;
                }
            }
        }
        Some(holders)
    }

    /// Moves the holders of `reg` to other registers, if they all can go and it costs less than `gain`.
    fn displace(&mut self, id: IntervalId, reg: HardReg, mut gain: f32) -> bool {
        let Some(holders) = (self.budget > 0).then(|| self.holders(id, reg)).flatten() else { return false };
        let mut refuges: SmallVec<[HardReg; 8]> = SmallVec::new();
        for &holder in &holders {
            let interval = self.interval(holder);
            let length: u32 = interval.spans.iter().map(|span| span.end - span.start).sum();
            self.spend(8 * (interval.spans.len() + interval.events.len()) + length as usize / 64);
            let free = self.interval(holder).regs.difference(self.unopened).difference(self.busy_for(holder).all());
            if free.is_empty() {
                return false;
            }
            let hints = self.hints(self.interval(holder));
            refuges.extend(self.best_of(free, &hints).inspect(|&refuge| gain -= hints.of(reg) - hints.of(refuge)));
        }
        if gain > 0.0 {
            for (holder, refuge) in holders.into_iter().zip(refuges) {
                self.vacate(holder);
                self.occupy(holder, refuge);
            }
        }
        gain > 0.0
    }

    pub fn occupy(&mut self, id: IntervalId, reg: HardReg) {
        self.result.intervals[id].reg = Some(reg);
        self.result.occupancy.take(reg, &self.result.intervals[id].spans, id);
        self.unopened = self.unopened.without(reg);
    }

    fn vacate(&mut self, id: IntervalId) {
        if let Some(reg) = self.result.intervals[id].reg.take() {
            self.result.occupancy.release(reg, &self.result.intervals[id].spans);
        }
    }

    /// Leaves the interval in memory, but for the instructions that cannot take it from there.
    fn spill(&mut self, id: IntervalId) {
        for index in 0..self.interval(id).events.len() {
            let (web, event) = (self.interval(id).web, self.interval(id).events[index]);
            let step = step_at(event.span.start) as usize;
            let needs_register = match event.in_memory {
                InMemory::Impossible => true,
                InMemory::Folds if self.problem.program.steps[step].kind == StepKind::Asm => false,
                InMemory::Folds => std::mem::replace(&mut self.has_folded[step], true),
                _ => false,
            };
            if needs_register {
                let mut essential = Interval::new(self.problem, web, smallvec![event.span], 0);
                essential.events.push(event);
                self.add_neighbors(&mut essential, event);
                essential.finish();
                let essential = self.result.intervals.push(essential);
                self.enqueue(essential, f32::INFINITY);
            }
        }
    }

    /// Links an essential interval to the points of its web just before and after it, and to the copy that follows.
    fn add_neighbors(&self, essential: &mut Interval, event: Event) {
        let (web, Span { start, end }) = (essential.web, event.span);
        let spans = &self.problem.webs[web].spans;
        let whole = spans[find(spans, |&span| span, start).expect("an event is within its web")];
        for at in [start - 1, end].into_iter().filter(|at| (whole.start..whole.end).contains(at)) {
            let link = Event::copy(start, event.frequency, false, Partner::Web(web, at));
            essential.events.push(Event { in_memory: InMemory::Links, ..link });
        }
    }

    fn place_essential(&mut self, id: IntervalId) -> Option<()> {
        let hints = self.hints(self.interval(id));
        let reg = self.make_room(id, &hints).or_else(|| self.evict_for(id))?;
        self.occupy(id, reg);
        Some(())
    }

    /// Empties the register whose holders weigh least. An essential one gives way only if it has more choice.
    fn evict_for(&mut self, id: IntervalId) -> Option<HardReg> {
        let choice = self.interval(id).regs;
        let weight_of = |this: &Self, holder: &IntervalId| match this.interval(*holder) {
            other if other.is_essential() && other.regs.len() > choice.len() => f32::MAX,
            other => other.weight,
        };
        let usable = choice.difference(self.busy_for(id).reserved());
        let options = usable.iter().filter_map(|reg| {
            let holders = self.holders(id, reg)?;
            Some((holders.iter().map(|holder| weight_of(self, holder)).fold(0.0, f32::max), reg, holders))
        });
        let (_, reg, holders) =
            options.filter(|it| it.0.is_finite()).min_by(|first, second| first.0.total_cmp(&second.0))?;
        for holder in holders {
            self.vacate(holder);
            self.enqueue(holder, self.interval(holder).weight);
        }
        Some(reg)
    }

    /// Moves intervals to the registers of partners that were placed after them, the costliest copies first.
    fn follow_hints(&mut self) {
        let missed = |this: &Self, id: IntervalId| {
            let interval = this.interval(id);
            let (reg, hints) = (interval.reg?, this.hints(interval));
            let loss = hints.of(hints.best_among(interval.regs)?) - hints.of(reg);
            (loss > 0.0).then_some((loss, reg, hints))
        };
        let mut candidates: Vec<_> =
            self.result.intervals.keys().filter_map(|id| Some((missed(self, id)?.0, id))).collect();
        candidates.sort_by(|first, second| second.0.total_cmp(&first.0));
        for (_, id) in candidates {
            if let Some((_, old, hints)) = missed(self, id) {
                self.vacate(id);
                let new = self.make_room(id, &hints);
                self.occupy(id, new.unwrap_or(old));
            }
        }
    }
}
