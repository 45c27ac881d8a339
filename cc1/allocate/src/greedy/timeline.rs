//! Lays the function's steps on a line of points, and says how often each runs.
//!
//! A step has four points. Before the first is its gap, the only place where a value can change its location.

use crate::program::Program;
use rucc_rtl::{Block, Code, Function};
use smallvec::SmallVec;

pub type Point = u32;

/// Where uses are read and early definitions written.
pub const READ: Point = 0;
pub const CLOBBER: Point = 1;
pub const WRITE: Point = 2;
/// Where results are, once moved out of their fixed registers.
pub const SETTLED: Point = 3;
pub const POINTS_PER_STEP: Point = 4;

/// Added to every frequency, so that less code wins where speed is equal.
const SIZE_BIAS: f32 = 0.002;
/// Under `-Os`, the most that running often adds to the weight of an instruction, whose size counts as 1.
const MAX_FREQUENCY_FOR_SIZE: f32 = 4.0;
/// Keeps sums of frequencies finite.
const MAX_FREQUENCY: f32 = 1e15;

pub fn point(step: u32, phase: Point) -> Point {
    step * POINTS_PER_STEP + phase
}

pub fn step_at(point: Point) -> u32 {
    point / POINTS_PER_STEP
}

/// The points from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: Point,
    pub end: Point,
}

impl Span {
    pub fn of_step(step: u32) -> Self {
        Self { start: point(step, READ), end: point(step + 1, READ) }
    }

    pub fn at(point: Point) -> Self {
        Self { start: point, end: point + 1 }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    pub fn indices(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Disjoint and in order.
pub type Spans = SmallVec<[Span; 2]>;

/// The index of the item whose span contains `point`.
pub fn find<T>(items: &[T], span: impl Fn(&T) -> Span, point: Point) -> Option<usize> {
    let index = items.partition_point(|item| span(item).end <= point);
    items.get(index).filter(|item| span(item).start <= point).map(|_| index)
}

pub fn covers(spans: &[Span], point: Point) -> bool {
    find(spans, |&span| span, point).is_some()
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: Block,
    pub successor: u32,
    /// The last point of `from`.
    pub exit: Point,
    pub frequency: f32,
    /// Code on it needs a block of its own, and so a jump.
    pub is_critical: bool,
}

pub struct Stretch {
    pub block: Block,
    pub span: Span,
    pub frequency: f32,
    pub has_several_exits: bool,
    /// In the order of the block's predecessors.
    pub entries: SmallVec<[Edge; 2]>,
    /// The steps run by the blocks before this one.
    time_before: f64,
}

pub struct Timeline {
    /// The blocks, in the program's order.
    pub stretches: Vec<Stretch>,
    stretch_of_step: Vec<u32>,
}

impl Timeline {
    pub fn new(function: &Function, program: &Program) -> Self {
        let ceiling = if function.options.for_size { MAX_FREQUENCY_FOR_SIZE } else { MAX_FREQUENCY };
        let bias = if function.options.for_size { 1.0 } else { SIZE_BIAS };
        let weigh = |frequency: f32| frequency.min(ceiling) + bias;
        let mut timeline = Self { stretches: Vec::with_capacity(program.order.len()), stretch_of_step: Vec::new() };
        let mut time_before = 0.0;
        for &block in &program.order {
            let (data, steps) = (&function[block], program.steps_of(block));
            let reachable = data.preds.iter().filter(|pred| !program.steps_of(pred.block).is_empty());
            let entries = reachable.map(|pred| Edge {
                from: pred.block,
                successor: pred.index,
                exit: point(program.steps_of(pred.block).end - 1, SETTLED),
                frequency: weigh(function.edge_frequency(pred.block, pred.index as usize)),
                is_critical: data.preds.len() > 1 && function.code(function[pred.block].terminator) != Code::Jump,
            });
            let frequency = weigh(data.frequency);
            timeline.stretch_of_step.resize(steps.end as usize, timeline.stretches.len() as u32);
            timeline.stretches.push(Stretch {
                block,
                span: Span { start: point(steps.start, READ), end: point(steps.end, READ) },
                frequency,
                has_several_exits: data.succs.len() > 1,
                entries: entries.collect(),
                time_before,
            });
            time_before += f64::from(frequency) * steps.len() as f64;
        }
        timeline
    }

    pub fn point_count(&self) -> usize {
        self.stretch_of_step.len() * POINTS_PER_STEP as usize
    }

    #[inline]
    pub fn stretch_index(&self, point: Point) -> usize {
        self.stretch_of_step[step_at(point) as usize] as usize
    }

    #[inline]
    pub fn stretch_at(&self, point: Point) -> &Stretch {
        &self.stretches[self.stretch_index(point)]
    }

    /// The blocks that `span` touches, each with its part of the span.
    pub fn pieces_of(&self, span: Span) -> impl Iterator<Item = (&Stretch, Span)> {
        let stretches = &self.stretches[self.stretch_index(span.start)..=self.stretch_index(span.end - 1)];
        stretches.iter().map(move |stretch| (stretch, stretch.span.intersection(span)))
    }

    /// How many steps run within `span` for each call of the function.
    pub fn duration(&self, span: Span) -> f32 {
        let time = |stretch: &Stretch, point: Point| {
            let steps = f64::from(point - stretch.span.start) / f64::from(POINTS_PER_STEP);
            stretch.time_before + f64::from(stretch.frequency) * steps
        };
        (time(self.stretch_at(span.end - 1), span.end) - time(self.stretch_at(span.start), span.start)) as f32
    }
}
