//! Finds the points at which each pseudo is live, by walking back from its uses to its definition.
//!
//! An operand in a fixed register, or tied to a result, is copied there in the step's gap. So its pseudo need only live
//! up to the gap, and may be anywhere.

use super::timeline::{Point, READ, SETTLED, Span, Spans, Timeline, WRITE, covers, point};
use crate::program::{Mention, Program, StepKind, UNDEFINED, as_pseudo, phi_inputs, phi_result};
use cranelift_entity::EntityRef;
use rucc_rtl::{Function, HardReg, Reg, Role};

/// The blocks that may be walked in all: a fixed number, and so many for each step.
const BASE_BUDGET: usize = 4_000_000;
const BUDGET_PER_STEP: usize = 100;

/// Where an instruction finds a use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Wherever the pseudo is.
    InPlace,
    Fixed(HardReg),
    /// In the place of the result with this index, to which it is copied.
    Tied(usize),
    /// In the register of the result with this index, which another use of the same pseudo is tied to.
    Shared(usize),
}

pub fn reading(mentions: &[Mention], mention: &Mention) -> Reading {
    let can_serve = |other: &&Mention| {
        other.role == Role::Def
            && other.regs.len() > 1
            && other.regs.difference(mention.regs).is_empty()
            && other.tie.map(|input| &mentions[usize::from(input)]).is_some_and(|input| {
                // The copy for the tie moves only as much as that use reads.
                input.pseudo == mention.pseudo && input.mode.size() >= mention.mode.size()
            })
    };
    match (mention.fixed(), mention.tie) {
        (Some(reg), _) => Reading::Fixed(reg),
        (None, Some(result)) => Reading::Tied(result.into()),
        (None, None) => mentions.iter().position(|it| can_serve(&it)).map_or(Reading::InPlace, Reading::Shared),
    }
}

/// The first point at which a result is in its own place.
pub fn birth(kind: StepKind, result: &Mention) -> Point {
    if result.fixed().is_some() {
        SETTLED
    } else if result.tie.is_some() || result.role == Role::EarlyDef || kind == StepKind::Constant {
        READ
    } else {
        WRITE
    }
}

/// The spans of each pseudo, by register number; `None` if that is too much work. Commutative operands are put in the
/// order that saves the most copies.
pub fn compute(function: &Function, program: &mut Program, timeline: &Timeline) -> Option<Vec<Spans>> {
    let mut lives = up_to_gaps(function, program, timeline)?;
    commute(function, program, &lives);
    for step in 0..program.steps.len() as u32 {
        let mentions = program.mentions_of(step);
        for mention in mentions.iter().filter(|it| it.is_use() && reading(mentions, it) == Reading::InPlace) {
            let spans = &mut lives[mention.pseudo.index()];
            if let Ok(index) = spans.binary_search_by_key(&point(step, READ), |span| span.end) {
                spans[index].end += 1;
            }
        }
    }
    Some(lives)
}

/// Liveness as if every use were read in its step's gap.
fn up_to_gaps(function: &Function, program: &Program, timeline: &Timeline) -> Option<Vec<Spans>> {
    let mut lives = vec![Spans::new(); function.reg_count()];
    let mut distant_uses: Vec<(Reg, Point)> = Vec::new();
    for stretch in &timeline.stretches {
        let steps = program.steps_of(stretch.block);
        let mut note_use = |lives: &mut [Spans], pseudo: Reg, end: Point| {
            if steps.contains(&program.definitions[pseudo.index()]) {
                lives[pseudo.index()][0].end = end;
            } else {
                distant_uses.push((pseudo, end));
            }
        };
        for &phi in &function[stretch.block].phis {
            lives[phi_result(function, phi).index()].push(Span::of_step(steps.start));
        }
        for step in steps.clone() {
            for mention in program.mentions_of(step) {
                if mention.is_use() {
                    note_use(&mut lives, mention.pseudo, point(step, READ));
                } else {
                    let start = point(step, birth(program.steps[step as usize].kind, mention));
                    lives[mention.pseudo.index()].push(Span { start, ..Span::of_step(step) });
                }
            }
        }
        for successor in 0..function[stretch.block].succs.len() {
            let inputs = phi_inputs(function, stretch.block, successor).filter_map(|(_, input)| as_pseudo(input));
            for input in inputs.filter(|input| program.definitions[input.index()] != UNDEFINED) {
                note_use(&mut lives, input, stretch.span.end);
            }
        }
    }
    distant_uses.sort_unstable();
    let mut walk = Walk { timeline, ends: vec![0; timeline.stretches.len()], reached: Vec::new() };
    let mut budget = BASE_BUDGET + BUDGET_PER_STEP * program.steps.len();
    for uses in distant_uses.chunk_by(|first, second| first.0 == second.0) {
        let spans = &mut lives[uses[0].0.index()];
        budget = budget.checked_sub(walk.extend(spans, uses.iter().map(|it| it.1)))?;
    }
    Some(lives)
}

struct Walk<'a> {
    timeline: &'a Timeline,
    /// For each stretch, where the pseudo's life in it ends; 0 if it is not live there.
    ends: Vec<Point>,
    reached: Vec<usize>,
}

impl Walk<'_> {
    /// Extends a pseudo's span in its own block to its uses in others. Returns the work done.
    fn extend(&mut self, spans: &mut Spans, uses: impl Iterator<Item = Point>) -> usize {
        let timeline = self.timeline;
        let first = spans.pop().unwrap_or(Span::of_step(0));
        self.reach(first.end);
        uses.for_each(|end| self.reach(end));
        let (mut next, mut work) = (1, 0);
        while let Some(&index) = self.reached.get(next) {
            let entries = &timeline.stretches[index].entries;
            entries.iter().for_each(|edge| self.reach(edge.exit + 1));
            (next, work) = (next + 1, work + entries.len());
        }
        self.reached[1..].sort_unstable();
        for index in self.reached.drain(..) {
            let (start, end) = (timeline.stretches[index].span.start, std::mem::take(&mut self.ends[index]));
            match spans.last_mut() {
                None => spans.push(Span { end, ..first }),
                Some(last) if last.end == start => last.end = end,
                Some(_) => spans.push(Span { start, end }),
            }
        }
        work
    }

    fn reach(&mut self, end: Point) {
        let index = self.timeline.stretch_index(end - 1);
        if self.ends[index] == 0 {
            self.reached.push(index);
        }
        self.ends[index] = self.ends[index].max(end);
    }
}

/// Ties each commutative instruction to an operand that dies there, and if both do, to the one that comes from the
/// fixed register or phi that the result is bound for. Those are kept as bits of a mask, the phis hashed.
fn commute(function: &Function, program: &mut Program, lives: &[Spans]) {
    let register_bit = |mention: &Mention| mention.fixed().map_or(0, |reg| 1_u64 << reg.0);
    let (mut origins, mut goals) = (vec![0; lives.len()], vec![0; lives.len()]);
    for &phi in program.order.iter().flat_map(|&block| &function[block].phis) {
        let bit = 1 << (32 + phi_result(function, phi).index() % 32);
        origins[phi_result(function, phi).index()] = bit;
        function.operands(phi)[1..].iter().filter_map(|&it| as_pseudo(it)).for_each(|it| goals[it.index()] |= bit);
    }
    for (index, step) in program.steps.iter().enumerate() {
        let mentions = program.mentions_of(index as u32);
        for result in mentions.iter().filter(|mention| !mention.is_use()) {
            let inputs = result.tie.into_iter().chain(result.tie.and(step.commutative).map(|pair| pair.1));
            let inputs = inputs.map(|input| mentions[usize::from(input)].pseudo.index());
            let dying =
                inputs.filter(|&input| origins[input] != 0 && !covers(&lives[input], point(index as u32, READ)));
            let inherited = dying.fold(0, |all, input| all | origins[input]);
            origins[result.pseudo.index()] = result.fixed().map_or(inherited, |_| register_bit(result));
        }
    }
    for step in (0..program.steps.len() as u32).rev() {
        let goal_of = |goals: &[u64], mentions: &[Mention], input: &Mention| match (input.fixed(), input.tie) {
            (None, Some(result)) => goals[mentions[usize::from(result)].pseudo.index()],
            _ => register_bit(input),
        };
        if let Some((tied, other)) = program.steps[step as usize].commutative {
            let mentions = program.mentions_of(step);
            let goal = goal_of(&goals, mentions, &mentions[usize::from(tied)]);
            // The untied operand may stay where it is: in the fixed register of a product or quotient, which the next
            // one will want, or in memory, where the older is likelier to be.
            let merit = |index: u8| {
                let pseudo = mentions[usize::from(index)].pseudo.index();
                let dies = !covers(&lives[pseudo], point(step, READ)) && program.recipes[pseudo].is_none();
                let definition = program.definitions[pseudo];
                let is_pinned = definition != UNDEFINED
                    && program.steps[definition as usize].kind == StepKind::Plain
                    && program.mentions_of(definition).iter().any(|it| !it.is_use() && it.fixed().is_some());
                // A constant can be made in the result's register, where a variable that lives on needs a copy.
                (
                    dies.then_some((origins[pseudo] & goal != 0, !is_pinned, definition)),
                    program.recipes[pseudo].is_some(),
                )
            };
            if merit(other) > merit(tied) {
                program.commute(step);
            }
        }
        let mentions = program.mentions_of(step);
        for input in mentions.iter().filter(|mention| mention.is_use()) {
            goals[input.pseudo.index()] |= goal_of(&goals, mentions, input);
        }
    }
}
