//! An interval as a flow graph, which is what splitting works on.
//!
//! The sites tile the interval: each is one step that has events, or a run of idle steps within a block. Arcs join them
//! as control flows, and the location can change on any arc.

use super::Problem;
use super::intervals::{Event, InMemory, Interval, Partner};
use super::timeline::{Point, Span, Spans, Stretch, step_at};
use super::webs::root;
use std::ops::Range;

pub struct Site {
    pub span: Span,
    /// Indices into the interval's events.
    pub events: Range<usize>,
}

pub struct Arc {
    pub from: u32,
    pub to: u32,
    pub frequency: f32,
    pub is_critical: bool,
}

#[derive(Default)]
pub struct Graph {
    pub sites: Vec<Site>,
    pub arcs: Vec<Arc>,
    /// By stretch: its last site. An entry from an earlier interval is told by the site's span.
    last_sites: Vec<u32>,
    /// The stretches whose starts the interval covers, with their first sites.
    entries: Vec<(u32, u32)>,
}

impl Graph {
    pub fn rebuild(&mut self, problem: &Problem, interval: &Interval) {
        let timeline = &problem.timeline;
        self.sites.clear();
        self.arcs.clear();
        self.last_sites.resize(timeline.stretches.len(), 0);
        for (stretch, span) in interval.spans.iter().flat_map(|&span| timeline.pieces_of(span)) {
            let index = timeline.stretch_index(span.start);
            if span.start == stretch.span.start {
                self.entries.push((index as u32, self.sites.len() as u32));
            }
            self.add_chain(&interval.events, stretch, span);
            self.last_sites[index] = self.sites.len() as u32 - 1;
        }
        for (index, to) in self.entries.drain(..) {
            for edge in &timeline.stretches[index as usize].entries {
                let from = self.last_sites[timeline.stretch_index(edge.exit)];
                if self.sites.get(from as usize).is_some_and(|site| site.span.end == edge.exit + 1)
                    && problem.webs.import(interval.web, edge).is_none()
                {
                    self.arcs.push(Arc { from, to, frequency: edge.frequency, is_critical: edge.is_critical });
                }
            }
        }
    }

    /// Adds the sites of a span within one block.
    fn add_chain(&mut self, events: &[Event], stretch: &Stretch, span: Span) {
        // A reload that several successors need can go before the branch.
        let branch = stretch.has_several_exits.then(|| Span::of_step(step_at(stretch.span.end - 1)).start);
        let mut start = span.start;
        while start < span.end {
            let first_event = self.sites.last().map_or(0, |site| site.events.end);
            let next_step =
                events.get(first_event).map_or(Point::MAX, |it| Span::of_step(step_at(it.span.start)).start);
            let end = if next_step <= start { Span::of_step(step_at(start)).end } else { next_step };
            let end = branch.filter(|&branch| branch > start).map_or(end, |branch| end.min(branch)).min(span.end);
            let event_count = events[first_event..].iter().take_while(|event| event.span.start < end).count();
            if start > span.start {
                let to = self.sites.len() as u32;
                self.arcs.push(Arc { from: to - 1, to, frequency: stretch.frequency, is_critical: false });
            }
            self.sites.push(Site { span: Span { start, end }, events: first_event..first_event + event_count });
            start = end;
        }
    }

    /// Cuts the interval into the connected parts of the sites that are `inside` and of the others. Each comes with
    /// whether it is inside.
    pub fn divide(&self, problem: &Problem, interval: &Interval, inside: &[bool]) -> Vec<(Interval, bool)> {
        let mut parents: Vec<usize> = (0..self.sites.len()).collect();
        let is_cut = |arc: &&Arc| inside[arc.from as usize] != inside[arc.to as usize];
        for arc in self.arcs.iter().filter(|arc| !is_cut(arc)) {
            let (from, to) = (root(&mut parents, arc.from as usize), root(&mut parents, arc.to as usize));
            parents[from.max(to)] = from.min(to);
        }
        let mut parts: Vec<(Interval, bool)> = Vec::new();
        let mut part_of = vec![0; self.sites.len()];
        let mut span_starts = interval.spans.iter().map(|span| span.start).peekable();
        for (index, site) in self.sites.iter().enumerate() {
            let first = root(&mut parents, index);
            if first == index {
                part_of[index] = parts.len();
                parts
                    .push((Interval::new(problem, interval.web, Spans::new(), interval.generation + 1), inside[index]));
            }
            part_of[index] = part_of[first];
            let (part, starts_span) =
                (&mut parts[part_of[index]].0, span_starts.next_if_eq(&site.span.start).is_some());
            match part.spans.last_mut() {
                Some(last) if last.end == site.span.start && !starts_span => last.end = site.span.end,
                _ => part.spans.push(site.span),
            }
            part.events.extend_from_slice(&interval.events[site.events.clone()]);
        }
        for arc in self.arcs.iter().filter(is_cut) {
            let (from, to) = (arc.from as usize, arc.to as usize);
            let (exit, entry) = (self.sites[from].span.end - 1, self.sites[to].span.start);
            for (site, at, other) in [(from, exit, entry), (to, entry, exit)] {
                let copy = Event::copy(at, arc.frequency, site == to, Partner::Web(interval.web, other));
                parts[part_of[site]].0.events.push(Event { in_memory: InMemory::Links, ..copy });
            }
        }
        parts.iter_mut().for_each(|part| part.0.finish());
        parts
    }
}
