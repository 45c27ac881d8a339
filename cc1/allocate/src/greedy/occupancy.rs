//! Which registers are taken at each point, as one mask, so that a single scan answers for all of them.

use super::intervals::IntervalId;
use super::timeline::{CLOBBER, Point, READ, Span, WRITE, point};
use crate::program::Program;
use cranelift_entity::EntityRef;
use rucc_rtl::{HardReg, RegSet, Role};

/// How many points one summary covers.
const CHUNK: usize = 32;
const RESERVED_SHIFT: u32 = 32;

/// The registers that intervals hold, in the low half, and those that instructions reserve, in the high half.
#[derive(Clone, Copy, Default)]
pub struct Busy(u64);

impl Busy {
    pub fn assigned(self) -> RegSet {
        RegSet(self.0 & u64::from(u32::MAX))
    }

    pub fn reserved(self) -> RegSet {
        RegSet(self.0 >> RESERVED_SHIFT)
    }

    pub fn all(self) -> RegSet {
        self.assigned().union(self.reserved())
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

pub struct Occupancy {
    points: Vec<u64>,
    chunks: Vec<u64>,
    /// By register and point. An entry means something only where the register is assigned.
    owners: [Vec<u32>; 32],
}

fn union_of(masks: &[u64]) -> u64 {
    masks.iter().fold(0, |all, mask| all | mask)
}

impl Occupancy {
    /// Reserves the fixed operands' registers and the clobbers.
    pub fn new(program: &Program, point_count: usize) -> Self {
        let mut points = vec![0; point_count.next_multiple_of(CHUNK)];
        for (index, step) in program.steps.iter().enumerate() {
            let mut reserve = |regs: RegSet, first: Point, last: Point| {
                let span = Span { start: point(index as u32, first), end: point(index as u32, last) + 1 };
                points[span.indices()].iter_mut().for_each(|mask| *mask |= regs.0 << RESERVED_SHIFT);
            };
            if step.clobbers_early {
                reserve(step.clobbers, READ, WRITE);
            } else {
                reserve(step.clobbers, CLOBBER, CLOBBER);
            }
            for mention in program.mentions_of(index as u32).iter().filter(|mention| mention.fixed().is_some()) {
                match mention.role {
                    Role::Use => reserve(mention.regs, READ, READ),
                    Role::Def => reserve(mention.regs, WRITE, WRITE),
                    Role::EarlyDef => reserve(mention.regs, READ, WRITE),
                }
            }
        }
        Self { chunks: points.chunks(CHUNK).map(union_of).collect(), points, owners: Default::default() }
    }

    #[inline]
    pub fn at(&self, point: Point) -> Busy {
        Busy(self.points[point as usize])
    }

    #[inline]
    pub fn within(&self, span: Span) -> Busy {
        let (start, end) = (span.start as usize, span.end as usize);
        let (first, last) = (start.div_ceil(CHUNK), end / CHUNK);
        if first >= last {
            return Busy(union_of(&self.points[start..end]));
        }
        let ends = union_of(&self.points[start..first * CHUNK]) | union_of(&self.points[last * CHUNK..end]);
        Busy(ends | union_of(&self.chunks[first..last]))
    }

    #[inline]
    pub fn owner(&self, reg: HardReg, point: Point) -> IntervalId {
        IntervalId::from_u32(self.owners[usize::from(reg.0)][point as usize])
    }

    /// The first point of `span` at which an interval holds `reg`.
    pub fn first_assigned(&self, reg: HardReg, span: Span) -> Option<Point> {
        let mut at = span.start as usize;
        while at < span.end as usize {
            if self.chunks[at / CHUNK] >> reg.0 & 1 == 0 {
                at = (at + 1).next_multiple_of(CHUNK);
            } else if self.points[at] >> reg.0 & 1 == 0 {
                at += 1;
            } else {
                return Some(at as Point);
            }
        }
        None
    }

    pub fn take(&mut self, reg: HardReg, spans: &[Span], owner: IntervalId) {
        let owners = &mut self.owners[usize::from(reg.0)];
        if owners.is_empty() {
            *owners = vec![0; self.points.len()];
        }
        for span in spans {
            owners[span.indices()].fill(owner.index() as u32);
            self.points[span.indices()].iter_mut().for_each(|mask| *mask |= 1 << reg.0);
            self.chunks[chunks_of(*span)].iter_mut().for_each(|mask| *mask |= 1 << reg.0);
        }
    }

    pub fn release(&mut self, reg: HardReg, spans: &[Span]) {
        for span in spans {
            self.points[span.indices()].iter_mut().for_each(|mask| *mask &= !(1 << reg.0));
            self.summarize(*span);
        }
    }

    pub fn set_reserved(&mut self, reg: HardReg, point: Point, is_reserved: bool) {
        let (mask, bit) = (&mut self.points[point as usize], 1 << RESERVED_SHIFT << reg.0);
        *mask = if is_reserved { *mask | bit } else { *mask & !bit };
        self.summarize(Span::at(point));
    }

    fn summarize(&mut self, span: Span) {
        for chunk in chunks_of(span) {
            self.chunks[chunk] = union_of(&self.points[chunk * CHUNK..][..CHUNK]);
        }
    }
}

fn chunks_of(span: Span) -> std::ops::Range<usize> {
    span.start as usize / CHUNK..(span.end as usize).div_ceil(CHUNK)
}
