//! The parts of a function in which a web should be allocated apart from the rest of it.
//!
//! One kind is a crowded loop that the web only passes through: it gets a register there only if one is left over. The
//! other is the start of the function up to an early exit that calls nothing. If the values that will need
//! callee-saved registers stay in scratch ones there, the prologue can wait until after it.

use super::Problem;
use super::assign::Assignment;
use super::intervals::Interval;
use super::timeline::{CLOBBER, Point, Span, Spans, Timeline, covers, point};
use crate::program::{Program, StepKind};
use cranelift_entity::EntityRef;
use rucc_abi::{GENERAL, VECTOR};
use rucc_rtl::{Base, Block, Code, Function, Operand, RegSet};

pub struct Regions {
    /// For general and for vector registers: the loops that want more than there are, outer ones first.
    crowded: [Vec<Span>; 2],
    frameless: Spans,
    /// Where the scratch registers will not do: at calls, and where a loop has more values than those. In order.
    pinches: Vec<Point>,
}

/// The blocks that could run before the prologue.
pub struct EarlyExits {
    is_frameless: Vec<bool>,
    pub prologue_frequency: f32,
}

impl EarlyExits {
    /// The largest share of calls that may need the frame, if the prologue is to move.
    const MAX_FRAMED_SHARE: f32 = 0.9;

    pub fn is_frameless(&self, block: Block) -> bool {
        self.is_frameless.get(block.index()) == Some(&true)
    }

    pub fn new(function: &Function, program: &Program, timeline: &Timeline) -> Self {
        let needs_frame = |block: Block| {
            let is_slot = |operand: &Operand| operand.address().is_some_and(|it| matches!(it.base, Base::Slot(_)));
            let mut steps = program.steps_of(block).map(|step| program.steps[step as usize]);
            steps.any(|step| {
                step.kind == StepKind::Call
                    || function.code(step.insn) == Code::Machine && function.operands(step.insn).iter().any(is_slot)
            })
        };
        let (mut is_frameless, mut is_way_out) =
            (vec![false; function.blocks.len()], vec![false; function.blocks.len()]);
        for &block in &program.order {
            is_frameless[block.index()] =
                function[block].pred_blocks().all(|pred| is_frameless[pred.index()]) && !needs_frame(block);
        }
        for &block in program.order.iter().rev() {
            let mut next = function[block].succ_blocks();
            let is_straight = next.len() <= 1 && next.all(|next| is_way_out[next.index()]);
            is_way_out[block.index()] = is_straight && !needs_frame(block);
            let leads_out = |next: Block| is_frameless[next.index()] || is_way_out[next.index()];
            is_frameless[block.index()] &= is_way_out[block.index()] || function[block].succ_blocks().any(leads_out);
        }
        let is_framed = |block: Block| !is_frameless[block.index()] && !is_way_out[block.index()];
        let entries = timeline.stretches.iter().filter(|it| is_framed(it.block)).flat_map(|stretch| &stretch.entries);
        let prologue_frequency: f32 = entries.filter(|it| is_frameless[it.from.index()]).map(|it| it.frequency).sum();
        let at_entry = timeline.stretches[0].frequency;
        if prologue_frequency > 0.0 && prologue_frequency <= Self::MAX_FRAMED_SHARE * at_entry {
            Self { is_frameless, prologue_frequency }
        } else {
            Self { is_frameless: Vec::new(), prologue_frequency: at_entry }
        }
    }
}

impl Regions {
    pub fn new(problem: &Problem, assignment: &Assignment) -> Self {
        let Problem { program, timeline, .. } = problem;
        let calls = program.steps.iter().zip(0..).filter(|(step, _)| step.kind == StepKind::Call);
        let frameless = timeline.stretches.iter().filter(|it| problem.early_exits.is_frameless(it.block));
        let mut pinches: Vec<Point> = calls.map(|(_, step)| point(step, CLOBBER)).collect();
        let crowded = [GENERAL, VECTOR].map(|class| crowded_loops(problem, assignment, class, &mut pinches));
        pinches.sort_unstable();
        Self { crowded, frameless: frameless.map(|stretch| stretch.span).collect(), pinches }
    }

    pub fn is_frameless(&self, at: Point) -> bool {
        covers(&self.frameless, at)
    }

    /// The spans, each of whole blocks, in which a web's whole interval is best treated apart.
    pub fn apart_from(&self, problem: &Problem, whole: &Interval) -> Spans {
        let mut apart = Spans::new();
        let crowded = &self.crowded[usize::from(problem.class_of(whole.web).intersection(GENERAL).is_empty())];
        for span in &whole.spans {
            let candidates = &crowded[crowded.partition_point(|it| it.start < span.start)..];
            for &candidate in candidates.iter().take_while(|it| it.start < span.end) {
                let next_event = whole.events.get(whole.events.partition_point(|it| it.span.start < candidate.start));
                let is_idle = next_event.is_none_or(|event| event.span.start >= candidate.end);
                if is_idle && apart.last().is_none_or(|last| last.end <= candidate.start) {
                    apart.push(candidate);
                }
            }
        }
        let is_pinched = |span: &Span| {
            self.pinches.get(self.pinches.partition_point(|&at| at < span.start)).is_some_and(|&at| at < span.end)
        };
        if self.is_frameless(whole.spans[0].start) && whole.spans.iter().any(is_pinched) {
            apart.extend_from_slice(&self.frameless);
            apart.sort_unstable();
        }
        apart
    }
}

fn crowded_loops(problem: &Problem, assignment: &Assignment, class: RegSet, pinches: &mut Vec<Point>) -> Vec<Span> {
    let Problem { program, timeline, loops, .. } = problem;
    let regs = class.intersection(program.allocatable);
    let mut members = problem.webs.webs.iter().filter(|&(web, _)| problem.class_of(web) == regs).peekable();
    if loops.loops.is_empty() || members.peek().is_none() {
        return Vec::new();
    }
    let mut changes = vec![0_i32; timeline.point_count() + 1];
    for span in members.flat_map(|(_, data)| &data.spans) {
        changes[span.start as usize] += 1;
        changes[span.end as usize] -= 1;
    }
    let mut is_crowded = vec![false; loops.loops.len()];
    let (mut live, has_saved) = (0, !regs.intersection(program.callee_saved).is_empty());
    for stretch in &timeline.stretches {
        for at in stretch.span.start..stretch.span.end {
            live += changes[at as usize];
            if let Some(id) = loops.innermost(stretch.block) {
                let free = regs.difference(assignment.occupancy.at(at).reserved());
                is_crowded[id.index()] |= live > free.len() as i32;
                let is_new = pinches.last().is_none_or(|&last| !stretch.span.indices().contains(&(last as usize)));
                if has_saved && is_new && live > free.difference(program.callee_saved).len() as i32 {
                    pinches.push(at);
                }
            }
        }
    }
    let span_of = |block: &Block| timeline.stretch_at(point(program.steps_of(*block).start, 0)).span;
    let mut crowded = Vec::new();
    for (id, data) in loops.loops.iter() {
        if is_crowded[id.index()] {
            data.parent.inspect(|parent| is_crowded[parent.index()] = true);
            let blocks = loops.blocks(id);
            crowded.push(Span { end: span_of(&blocks[blocks.len() - 1]).end, ..span_of(&blocks[0]) });
        }
    }
    crowded.sort_unstable();
    crowded
}
