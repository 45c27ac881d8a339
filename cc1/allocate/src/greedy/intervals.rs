//! An interval is a web, or a part of one, that gets one register or none. Its events say what a register is worth.

use super::Problem;
use super::liveness::{Reading, birth, reading};
use super::timeline::{Point, READ, SETTLED, Span, Spans, Stretch, point};
use super::webs::{Web, WebData};
use crate::moves::Source;
use crate::program::{Mention, StepKind, UNDEFINED, as_pseudo, phi_result};
use cranelift_entity::{EntityRef, PrimaryMap};
use rucc_abi::registers_for;
use rucc_rtl::{Function, HardReg, Operand, RegSet, Role, id};
use smallvec::SmallVec;

id! {
    /// The first intervals are the whole webs, and have their numbers.
    IntervalId, "interval"
}

// What each kind of instruction costs.
pub const LOAD: f32 = 1.0;
pub const STORE: f32 = 1.0;
pub const MOVE: f32 = 0.35;
pub const JUMP: f32 = 0.5;
/// Making a constant that needs no memory.
const MATERIALIZE: f32 = 0.5;

/// What a load or store costs as part of another instruction, relative to one of its own.
const FOLDED_SHARE: f32 = 0.8;
/// Just under 1, so that a register for a single event never looks like a gain.
const NEARLY_ALL: f32 = 0.98;

/// What becomes of an event if the web is in memory there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InMemory {
    /// The instruction needs a register just for itself.
    Impossible,
    /// The instruction takes the slot, unless another operand has the right to.
    Folds,
    /// A copy that is there anyway takes the slot.
    Copies,
    /// As `Copies`, where the other end is another part of the same web.
    Links,
    /// The instruction wants memory.
    Preferred,
    /// It defines a constant, and is dropped.
    Vanishes,
}

/// The other end of a copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Partner {
    None,
    Fixed(HardReg),
    /// A fixed use, for which the register is reserved at the event's end. The web itself may be in it there.
    Reserved(HardReg),
    Web(Web, Point),
}

#[derive(Clone, Copy)]
pub struct Event {
    /// Within one step.
    pub span: Span,
    pub regs: RegSet,
    pub frequency: f32,
    pub reads: bool,
    pub writes: bool,
    pub in_memory: InMemory,
    pub partner: Partner,
}

/// What it costs to move a web between memory and a register.
#[derive(Clone, Copy)]
pub struct Prices {
    pub load: f32,
    /// Of a store after each definition, which makes all others needless.
    pub all_stores: f32,
}

impl Prices {
    pub fn store(self, frequency: f32) -> f32 {
        self.all_stores.min(STORE * frequency)
    }
}

impl Event {
    /// What being in a register saves: in stores, second, and in all else. A copy is assumed to remain.
    pub fn savings(&self, prices: Prices) -> (f32, f32) {
        let (share, copy) = match self.in_memory {
            InMemory::Impossible => (NEARLY_ALL, 0.0),
            InMemory::Folds => (FOLDED_SHARE, 0.0),
            InMemory::Copies | InMemory::Links => (NEARLY_ALL, MOVE * self.frequency),
            InMemory::Preferred => (0.0, 0.0),
            InMemory::Vanishes => return (-prices.load * self.frequency, 0.0),
        };
        let loads = if self.reads { prices.load * self.frequency } else { 0.0 };
        let stores = if self.writes { prices.store(self.frequency) } else { 0.0 };
        (share * loads - copy, share * stores)
    }

    pub fn copy(at: Point, frequency: f32, writes: bool, partner: Partner) -> Self {
        let (span, regs) = (Span::at(at), RegSet(u64::MAX));
        Self { span, regs, frequency, reads: !writes, writes, in_memory: InMemory::Copies, partner }
    }
}

#[derive(Clone)]
pub struct Interval {
    pub web: Web,
    pub spans: Spans,
    /// In order.
    pub events: SmallVec<[Event; 2]>,
    /// Those that suit all its events.
    pub regs: RegSet,
    pub reg: Option<HardReg>,
    /// What a register saves for each step that the interval holds it. It is infinite for a single event that cannot do
    /// without one.
    pub weight: f32,
    /// How many splits and evictions led to it.
    pub generation: u8,
}

impl Interval {
    pub fn new(problem: &Problem, web: Web, spans: Spans, generation: u8) -> Self {
        let regs = problem.class_of(web);
        Self { web, spans, events: SmallVec::new(), regs, reg: None, weight: 0.0, generation }
    }

    /// Call this once the events are all there.
    pub fn finish(&mut self) {
        self.events.sort_by_key(|event| event.span.start);
        self.regs = self.events.iter().fold(self.regs, |regs, event| regs.intersection(event.regs));
    }

    pub fn is_essential(&self) -> bool {
        self.weight.is_infinite()
    }
}

impl Problem<'_> {
    pub fn class_of(&self, web: Web) -> RegSet {
        registers_for(self.webs[web].mode).intersection(self.program.allocatable)
    }
}

/// The memory that can stand in for the slot of a web that has a recipe.
pub fn constant_memory(function: &Function, web: &WebData) -> Option<Operand> {
    let Source::Repeat(load) = web.recipe? else { return None };
    function.operands(load).get(1).copied().filter(|operand| matches!(operand, Operand::Mem(_)))
}

pub type Intervals = PrimaryMap<IntervalId, Interval>;

struct Builder<'a> {
    problem: &'a Problem<'a>,
    intervals: Intervals,
}

/// An interval for each web, and the web's prices.
pub fn build(problem: &Problem) -> (Intervals, PrimaryMap<Web, Prices>) {
    let whole = problem.webs.webs.iter().map(|(web, data)| Interval::new(problem, web, data.spans.clone(), 0));
    let mut builder = Builder { problem, intervals: whole.collect() };
    for stretch in &problem.timeline.stretches {
        builder.add_phis(stretch);
        for step in problem.program.steps_of(stretch.block) {
            let mentions = problem.program.mentions_of(step);
            for (index, mention) in mentions.iter().enumerate() {
                if mention.is_use() {
                    builder.add_use(step, stretch.frequency, mentions, mention);
                } else {
                    builder.add_result(step, stretch.frequency, mentions, index);
                }
            }
        }
    }
    builder.intervals.values_mut().for_each(Interval::finish);
    let prices = builder.intervals.values().map(|interval| prices_of(problem, interval)).collect();
    (builder.intervals, prices)
}

fn prices_of(problem: &Problem, whole: &Interval) -> Prices {
    let web = &problem.webs[whole.web];
    if web.recipe.is_some() {
        return Prices { load: constant_memory(problem.function, web).map_or(MATERIALIZE, |_| LOAD), all_stores: 0.0 };
    }
    let definitions = whole.events.iter().filter(|event| event.writes);
    Prices { load: LOAD, all_stores: definitions.map(|event| STORE * event.frequency).sum() }
}

impl Builder<'_> {
    fn events(&mut self, web: Web) -> &mut SmallVec<[Event; 2]> {
        &mut self.intervals[IntervalId::new(web.index())].events
    }

    fn add_phis(&mut self, stretch: &Stretch) {
        let Problem { function, program, webs, .. } = self.problem;
        for &phi in &function[stretch.block].phis {
            let (web, entry) = (webs.of(phi_result(function, phi)), stretch.span.start);
            for (edge, &input) in stretch.entries.iter().zip(&function.operands(phi)[1..]) {
                let frequency = edge.frequency;
                match as_pseudo(input) {
                    None => self.events(web).push(Event::copy(entry, frequency, true, Partner::None)),
                    Some(input) if program.definitions[input.index()] == UNDEFINED || webs.of(input) == web => {}
                    Some(input) => {
                        let source = webs.of(input);
                        self.events(web).push(Event::copy(entry, frequency, true, Partner::Web(source, edge.exit)));
                        self.events(source).push(Event::copy(edge.exit, frequency, false, Partner::Web(web, entry)));
                    }
                }
            }
        }
    }

    fn add_use(&mut self, step: u32, frequency: f32, mentions: &[Mention], mention: &Mention) {
        let Problem { function, program, webs, .. } = self.problem;
        let (web, gap) = (webs.of(mention.pseudo), point(step, READ));
        let partner = match reading(mentions, mention) {
            Reading::Shared(_) => return,
            Reading::Tied(result) if webs.of(mentions[result].pseudo) == web => return,
            Reading::Tied(result) => Partner::Web(webs.of(mentions[result].pseudo), gap),
            Reading::Fixed(reg) => {
                let kind = program.steps[step as usize].kind;
                let is_in_the_way = |it: &Mention| {
                    webs.of(it.pseudo) == web && birth(kind, it) == READ
                        || it.role == Role::EarlyDef && it.fixed() == Some(reg)
                };
                let may_stay = !mentions.iter().any(|it| !it.is_use() && is_in_the_way(it));
                if may_stay { Partner::Reserved(reg) } else { Partner::Fixed(reg) }
            }
            Reading::InPlace => {
                let can_fold = webs[web].recipe.is_none() || constant_memory(function, &webs[web]).is_some();
                let event = operand_event(mention, can_fold, Event::copy(gap, frequency, false, Partner::None));
                let mut latest = self.events(web).iter_mut().rev().take(mentions.len());
                return match latest.find(|other| other.span == event.span && other.reads) {
                    Some(other) if event.in_memory == InMemory::Preferred && other.in_memory == event.in_memory => {}
                    Some(other) => {
                        (other.regs, other.in_memory) = (other.regs.intersection(event.regs), InMemory::Impossible);
                    }
                    None => self.events(web).push(event),
                };
            }
        };
        self.events(web).push(Event::copy(gap - 1, frequency, false, partner));
    }

    fn add_result(&mut self, step: u32, frequency: f32, mentions: &[Mention], index: usize) {
        let Problem { program, webs, .. } = self.problem;
        let (mention, kind) = (&mentions[index], program.steps[step as usize].kind);
        let web = webs.of(mention.pseudo);
        let source = mention.tie.map(|input| webs.of(mentions[usize::from(input)].pseudo));
        let partner = match (mention.fixed(), source) {
            (Some(reg), _) => Partner::Fixed(reg),
            (None, Some(source)) if source != web => Partner::Web(source, point(step - 1, SETTLED)),
            _ => Partner::None,
        };
        let span = Span { start: point(step, birth(kind, mention)), ..Span::of_step(step) };
        let copy = Event { span, ..Event::copy(span.start, frequency, true, partner) };
        self.events(web).push(match kind {
            StepKind::Copy if source == Some(web) => return,
            StepKind::Constant => Event { in_memory: InMemory::Vanishes, ..copy },
            StepKind::Copy => copy,
            _ if mention.fixed().is_some() => copy,
            _ => {
                let is_shared = |it: &Mention| it.is_use() && reading(mentions, it) == Reading::Shared(index);
                let can_fold = mention.mode.size() >= webs[web].mode.size() && !mentions.iter().any(is_shared);
                operand_event(mention, can_fold, Event { reads: source.is_some(), ..copy })
            }
        });
    }
}

/// `event`, for an operand that is the web's own register or slot.
fn operand_event(mention: &Mention, can_fold: bool, event: Event) -> Event {
    if mention.is_memory_only() {
        return Event { in_memory: InMemory::Preferred, ..event };
    }
    let in_memory = if mention.allows_memory && can_fold { InMemory::Folds } else { InMemory::Impossible };
    Event { regs: mention.regs, in_memory, ..event }
}
