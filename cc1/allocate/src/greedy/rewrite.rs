//! Writes an assignment into the function: slots, operands, and the moves in gaps and on edges.

use super::Problem;
use super::assign::Assignment;
use super::hoist::hoist;
use super::intervals::constant_memory;
use super::liveness::{Reading, birth, reading};
use super::min_cut::Network;
use super::regions::EarlyExits;
use super::stores::{self, Store};
use super::timeline::{Point, READ, SETTLED, Span, Stretch, Timeline, covers, point, step_at};
use super::webs::{Web, Webs};
use crate::edges::{self, EdgeMoves};
use crate::moves::{Move, Mover, Place, Source, spill_slot};
use crate::program::{Mention, Program, StepKind, UNDEFINED, as_pseudo, phi_inputs, phi_result};
use cranelift_entity::EntityRef;
use rucc_modes::Mode;
use rucc_rtl::{Block, Function, FunctionFlags, Operand, RegSet, Slot};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What the webs that are not in one register throughout need, besides what their instructions do.
#[derive(Default)]
pub struct Traffic {
    /// Those that need a slot.
    in_memory: Vec<Web>,
    /// The steps in whose gaps a web enters a register, in order.
    arrivals: Vec<(u32, Web)>,
    /// The steps in whose gaps a web is stored, in order.
    stores: Vec<(u32, Web)>,
    /// By block and successor's index.
    edge_stores: FxHashMap<(Block, u32), SmallVec<[Web; 2]>>,
}

impl Traffic {
    pub fn new(problem: &Problem, assignment: &Assignment) -> Self {
        let parts = assignment.intervals.values().skip(problem.webs.webs.len()).filter(|part| part.reg.is_some());
        let mut held: Vec<(Web, Span)> = parts.flat_map(|part| part.spans.iter().map(|&it| (part.web, it))).collect();
        held.sort_unstable();
        let (mut traffic, mut network, mut rest) = (Self::default(), Network::default(), &held[..]);
        let length = |spans: &[Span]| spans.iter().map(|span| span.end - span.start).sum::<u32>();
        for (web, data) in problem.webs.webs.iter().filter(|(web, _)| assignment.whole(*web).reg.is_none()) {
            let (own, later) = rest.split_at(rest.partition_point(|it| it.0 == web));
            let held: Vec<Span> = own.iter().map(|it| it.1).collect();
            rest = later;
            for start in held.iter().map(|span| span.start) {
                let is_born = data.spans.binary_search_by_key(&start, |span| span.start).is_ok();
                if !is_born && start != problem.timeline.stretch_at(start).span.start {
                    traffic.arrivals.push((step_at(start), web));
                }
            }
            if data.recipe.is_some() || length(&held) == length(&data.spans) {
                continue;
            }
            traffic.in_memory.push(web);
            for store in stores::place(problem, &mut network, assignment.whole(web), &held) {
                match store {
                    Store::Before(step) => traffic.stores.push((step, web)),
                    Store::OnEdge(edge) => {
                        traffic.edge_stores.entry((edge.from, edge.successor)).or_default().push(web)
                    }
                }
            }
        }
        traffic.arrivals.sort_unstable();
        traffic.stores.sort_unstable();
        traffic
    }
}

/// Webs of one size share a slot if one has ended before the other starts, and control cannot come back by `longjmp`.
fn assign_slots(function: &mut Function, webs: &Webs, mut in_memory: Vec<Web>) -> Vec<Option<Slot>> {
    let mut slots = vec![None; webs.webs.len()];
    let mut by_size: FxHashMap<u64, BinaryHeap<Reverse<(Point, Slot)>>> = FxHashMap::default();
    in_memory.sort_by_key(|&web| webs[web].spans[0].start);
    for web in in_memory {
        let (spans, mode) = (&webs[web].spans, webs[web].mode);
        let used = by_size.entry(spill_slot(mode).size).or_default();
        let is_free = !function.flags.contains(FunctionFlags::RESUMES)
            && used.peek().is_some_and(|earliest| earliest.0.0 <= spans[0].start);
        let reused = if is_free { used.pop().map(|earliest| earliest.0.1) } else { None };
        let slot = reused.unwrap_or_else(|| function.slots.push(spill_slot(mode)));
        used.push(Reverse((spans[spans.len() - 1].end, slot)));
        slots[web.index()] = Some(slot);
    }
    slots
}

pub struct Rewriter<'a> {
    function: &'a mut Function,
    program: &'a Program,
    webs: &'a Webs,
    assignment: &'a Assignment,
    slots: Vec<Option<Slot>>,
    mover: Mover,
    /// The moves of the current gap, and those that follow its instruction.
    before: Vec<Move>,
    after: Vec<Move>,
}

pub fn rewrite(
    function: &mut Function,
    (program, timeline, webs, early_exits): (&Program, &Timeline, &Webs, &EarlyExits),
    assignment: &Assignment,
    traffic: Traffic,
) {
    let slots = assign_slots(function, webs, traffic.in_memory);
    let mover = Mover::new(program.scratch(), program.allocatable);
    let mut rewriter =
        Rewriter { function, program, webs, assignment, slots, mover, before: Vec::new(), after: Vec::new() };
    let (mut arrivals, mut stores) = (traffic.arrivals.into_iter().peekable(), traffic.stores.into_iter().peekable());
    let mut edges = Vec::new();
    for stretch in &timeline.stretches {
        rewriter.resolve_entries(stretch, &traffic.edge_stores, &mut edges);
        rewriter.note_arrivals(stretch);
        rewriter.function[stretch.block].insns.clear();
        rewriter.mover.block = stretch.block;
        let steps = program.steps_of(stretch.block);
        for step in steps.start + 1..steps.end {
            let gap = point(step, READ);
            while let Some((_, web)) = arrivals.next_if(|it| it.0 == step) {
                rewriter.before.push(rewriter.shift(web, rewriter.place(web, gap), gap - 1));
            }
            while let Some((_, web)) = stores.next_if(|it| it.0 == step) {
                rewriter.before.push(rewriter.shift(web, rewriter.slot(web), gap - 1));
            }
            rewriter.rewrite_step(step, step + 1 == steps.end);
        }
    }
    let live_in = |block| assignment.occupancy.at(point(program.steps_of(block).start, READ)).assigned();
    let untouchable = |block| if early_exits.is_frameless(block) { program.callee_saved } else { RegSet::EMPTY };
    hoist(rewriter.function, &mut rewriter.mover, &mut edges, live_in, untouchable);
    edges::place(rewriter.function, &mut rewriter.mover, edges);
}

impl Rewriter<'_> {
    fn slot(&self, web: Web) -> Place {
        Place::Slot(self.slots[web.index()].expect("a web that is ever in memory has a slot"))
    }

    /// Of a web that has no recipe, or is in a register.
    fn place(&self, web: Web, at: Point) -> Place {
        self.assignment.register_of(web, at).map_or_else(|| self.slot(web), Place::Reg)
    }

    fn source(&self, web: Web, at: Point) -> Source {
        let recipe = self.webs[web].recipe.filter(|_| self.assignment.register_of(web, at).is_none());
        recipe.unwrap_or_else(|| Source::Place(self.place(web, at)))
    }

    /// Moves all of a web from where it is at `at`.
    fn shift(&self, web: Web, to: Place, at: Point) -> Move {
        Move { to, from: self.source(web, at), mode: self.webs[web].mode }
    }

    /// Copies the `needed` part of a web from where it is at `at`. A slot is filled, so that its reload is no wider than
    /// its store.
    fn copy(&self, to: Place, web: Web, at: Point, needed: Mode) -> Move {
        let copy = Move::of_low_part(to, self.source(web, at), self.webs[web].mode, needed);
        let Place::Slot(slot) = to else { return copy };
        let filling = Mode::int_of_size(self.function.slots[slot].size).filter(|_| needed.is_int());
        let is_from_slot = matches!(copy.from, Source::Place(Place::Slot(_)));
        Move { mode: filling.filter(|_| !is_from_slot).unwrap_or(copy.mode), ..copy }
    }

    fn rewrite_step(&mut self, index: u32, is_terminator: bool) {
        let (step, mentions) = (self.program.steps[index as usize], self.program.mentions_of(index));
        let gap = point(index, READ);
        let mut places: SmallVec<[Option<Place>; 8]> = SmallVec::from_elem(None, mentions.len());
        for (place, mention) in places.iter_mut().zip(mentions).filter(|(_, mention)| !mention.is_use()) {
            *place = self.place_result(index, step.kind, mention);
        }
        for (position, mention) in mentions.iter().enumerate() {
            let operand = match places[position] {
                None if mention.is_use() => Some(self.place_use(gap, mentions, mention, &places)),
                place => place.map(Place::operand),
            };
            if let Some(operand) = operand.filter(|_| step.is_emitted()) {
                mention.set(self.function, step.insn, operand);
            }
        }
        self.mover.loc = self.function.loc_of(step.insn);
        self.mover.emit(self.function, &mut self.before, self.assignment.occupancy.at(gap).all());
        if step.is_emitted() && !is_terminator {
            self.function[self.mover.block].insns.push(step.insn);
        }
        if is_terminator {
            self.after.clear();
        }
        self.mover.emit(self.function, &mut self.after, self.assignment.occupancy.at(gap + SETTLED).all());
    }

    /// Where the instruction puts a result; `None` for a constant.
    fn place_result(&mut self, step: u32, kind: StepKind, mention: &Mention) -> Option<Place> {
        let (web, born) = (self.webs.of(mention.pseudo), point(step, birth(kind, mention)));
        let mode = self.webs[web].mode;
        if let Some(from) = self.webs[web].recipe {
            let to = self.assignment.register_of(web, born).map(Place::Reg);
            self.before.extend(to.map(|to| Move { to, from, mode }));
            return None;
        }
        let own = self.place(web, born);
        let written = match mention.fixed() {
            Some(reg) => Place::Reg(reg),
            None if mention.is_memory_only() && own.reg().is_some() => {
                Place::Slot(self.function.slots.push(spill_slot(mode)))
            }
            None => return Some(own),
        };
        if covers(&self.webs[web].spans, point(step + 1, READ)) || self.is_read_in_gap(step + 1, web) {
            self.after.push(Move::between(own, written, mode));
        }
        Some(written)
    }

    fn is_read_in_gap(&self, step: u32, web: Web) -> bool {
        let mentions = if (step as usize) < self.program.steps.len() { self.program.mentions_of(step) } else { &[] };
        mentions.iter().any(|mention| mention.is_use() && self.webs.of(mention.pseudo) == web)
    }

    fn place_use(&mut self, gap: Point, mentions: &[Mention], mention: &Mention, places: &[Option<Place>]) -> Operand {
        let web = self.webs.of(mention.pseudo);
        let result_place = |result: usize| places[result].expect("a tied result has a place");
        let to = match reading(mentions, mention) {
            Reading::Shared(result) => return result_place(result).operand(),
            Reading::Fixed(reg) => Place::Reg(reg),
            Reading::Tied(result) => {
                // Within a web, the moves of the gap already bring the value to its place.
                let is_own =
                    self.webs.of(mentions[result].pseudo) == web && self.place(web, gap) == result_place(result);
                if is_own {
                    return result_place(result).operand();
                }
                result_place(result)
            }
            Reading::InPlace => match self.source(web, gap) {
                Source::Place(place) if place.reg().is_none() || !mention.is_memory_only() => return place.operand(),
                _ => match constant_memory(self.function, &self.webs[web]) {
                    Some(memory) => return memory,
                    None => Place::Slot(self.function.slots.push(spill_slot(self.webs[web].mode))),
                },
            },
        };
        self.before.push(self.copy(to, web, gap - 1, mention.mode));
        to.operand()
    }

    /// For `-g`: records where the block's phis are.
    fn note_arrivals(&mut self, stretch: &Stretch) {
        let Some(mut info) = self.function.debug.take() else { return };
        for pseudo in self.function[stretch.block].phis.iter().map(|&phi| phi_result(self.function, phi)) {
            let place = self.place(self.webs.of(pseudo), stretch.span.start);
            info.arrivals.push((stretch.block, pseudo, place.operand()));
        }
        self.function.debug = Some(info);
    }

    fn resolve_entries(
        &self,
        stretch: &Stretch,
        edge_stores: &FxHashMap<(Block, u32), SmallVec<[Web; 2]>>,
        edges: &mut Vec<EdgeMoves>,
    ) {
        let (occupancy, entry) = (&self.assignment.occupancy, stretch.span.start);
        let live = occupancy.at(entry).assigned();
        let held = live.iter().map(|reg| (reg, self.assignment.intervals[occupancy.owner(reg, entry)].web));
        let split: SmallVec<[_; 16]> = held.filter(|&(_, web)| self.assignment.whole(web).reg.is_none()).collect();
        for edge in &stretch.entries {
            let (from, successor) = (edge.from, edge.successor as usize);
            let import = |web| self.webs.import(web, edge);
            let fill = |web: Web, to: Place, mode: Mode| match import(web) {
                None => Some(self.shift(web, to, edge.exit)),
                Some(&Operand::Imm(value)) => {
                    let mode = if to.reg().is_some() { mode } else { self.webs[web].mode };
                    Some(Move { to, from: Source::Immediate(value), mode })
                }
                Some(&input) => {
                    let input =
                        as_pseudo(input).filter(|input| self.program.definitions[input.index()] != UNDEFINED)?;
                    Some(self.copy(to, self.webs.of(input), edge.exit, mode))
                }
            };
            let mut moves = Vec::new();
            for (result, _) in phi_inputs(self.function, from, successor) {
                let web = self.webs.of(result);
                if import(web).is_some() {
                    moves.extend(fill(web, self.place(web, entry), self.function.pseudo_mode(result)));
                }
            }
            let carried = split.iter().filter(|&&(_, web)| import(web).is_none());
            moves.extend(carried.map(|&(reg, web)| self.shift(web, Place::Reg(reg), edge.exit)));
            let stored = edge_stores.get(&(from, edge.successor)).into_iter().flatten();
            moves.extend(stored.filter_map(|&web| fill(web, self.slot(web), self.webs[web].mode)));
            moves.retain(|it| !it.is_idle());
            if !moves.is_empty() {
                edges.push(EdgeMoves { from, successor, moves, live });
            }
        }
    }
}
