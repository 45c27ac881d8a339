//! Chooses where a web that is sometimes in memory is stored.
//!
//! Every path from a definition in a register to a point where the web is in memory needs one store, and a value that
//! was reloaded needs none. The cheapest set of stores is a minimum cut between the two.

use super::Problem;
use super::intervals::{InMemory, Interval, JUMP, STORE};
use super::min_cut::Network;
use super::timeline::{Edge, Span, Stretch, find, step_at};

pub enum Store {
    /// In this step's gap.
    Before(u32),
    OnEdge(Edge),
}

/// Points of one block throughout which the web is in registers, with no definition but at the start.
struct Run {
    span: Span,
    is_defined: bool,
    /// The web goes on in memory, within the block.
    is_dropped: bool,
}

// Each run has two nodes, for its start and its end, after these.
const DEFINITIONS: u32 = 0;
const MEMORY: u32 = 1;

fn start_node(run: usize) -> u32 {
    2 * run as u32 + 2
}

/// `held` has the spans in which the web is in a register, in order.
pub fn place(problem: &Problem, network: &mut Network, whole: &Interval, held: &[Span]) -> Vec<Store> {
    let runs = runs(problem, whole, held);
    let mut links: Vec<(u32, u32, f32, Store)> = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let from = if run.is_defined { DEFINITIONS } else { start_node(index) };
        let to = if run.is_dropped { MEMORY } else { start_node(index) + 1 };
        let (stretch, step) = (problem.timeline.stretch_at(run.span.start), step_at(run.span.start));
        // A run that starts with a reload is never dirty.
        if run.is_defined || run.span.start == stretch.span.start {
            links.push((from, to, STORE * stretch.frequency, Store::Before(step + 1)));
        }
    }
    let entered = whole.spans.iter().flat_map(|&span| problem.timeline.pieces_of(span));
    for (stretch, _) in entered.filter(|(stretch, span)| span.start == stretch.span.start) {
        link_entries(problem, whole, &runs, stretch, &mut links);
    }
    network.connect(start_node(runs.len()) as usize, links.iter().map(|link| (link.0, link.1)));
    network.supplies.clear();
    network.supplies.extend([f32::INFINITY, f32::NEG_INFINITY]);
    network.supplies.resize(start_node(runs.len()) as usize, 0.0);
    network.capacities.clear();
    network.capacities.extend(links.iter().flat_map(|link| [link.2, 0.0]));
    network.cut();
    let is_cut = |link: &(u32, u32, f32, Store)| {
        !network.is_with_sinks(link.0 as usize) && network.is_with_sinks(link.1 as usize)
    };
    links.into_iter().filter(is_cut).map(|link| link.3).collect()
}

fn link_entries(
    problem: &Problem,
    whole: &Interval,
    runs: &[Run],
    stretch: &Stretch,
    links: &mut Vec<(u32, u32, f32, Store)>,
) {
    let run_at = |point| find(runs, |run| run.span, point);
    let entry = run_at(stretch.span.start).map(start_node);
    for &edge in &stretch.entries {
        let from = match problem.webs.import(whole.web, &edge).is_some() {
            // An import goes straight to memory if the web starts the block there.
            true => entry.map(|_| DEFINITIONS),
            false => run_at(edge.exit).map(|run| start_node(run) + 1),
        };
        let cost = edge.frequency * (STORE + if edge.is_critical { JUMP } else { 0.0 });
        links.extend(from.map(|from| (from, entry.unwrap_or(MEMORY), cost, Store::OnEdge(edge))));
    }
}

fn runs(problem: &Problem, whole: &Interval, held: &[Span]) -> Vec<Run> {
    let is_by_instruction = |start| start != problem.timeline.stretch_at(start).span.start;
    let writes = whole.events.iter().filter(|event| event.writes && event.in_memory != InMemory::Vanishes);
    let mut definitions = writes.map(|event| event.span.start).filter(|&start| is_by_instruction(start)).peekable();
    let mut runs: Vec<Run> = Vec::new();
    for (stretch, mut rest) in held.iter().flat_map(|&span| problem.timeline.pieces_of(span)) {
        let life = whole.spans[find(&whole.spans, |&span| span, rest.start).expect("a web is held where it is live")];
        let is_dropped = rest.end < life.end.min(stretch.span.end);
        while rest.start < rest.end {
            while definitions.next_if(|&start| start < rest.start).is_some() {}
            let is_defined = definitions.next_if_eq(&rest.start).is_some();
            let end = definitions.peek().map_or(rest.end, |&next| next.min(rest.end));
            let run = Run { span: Span { end, ..rest }, is_defined, is_dropped: is_dropped && end == rest.end };
            match runs.last_mut().filter(|last| last.span.end == rest.start && rest.start != stretch.span.start) {
                Some(last) if !is_defined => (last.span.end, last.is_dropped) = (end, run.is_dropped),
                Some(last) => {
                    last.is_dropped = false;
                    runs.push(run);
                }
                None => runs.push(run),
            }
            rest.start = end;
        }
    }
    runs
}
