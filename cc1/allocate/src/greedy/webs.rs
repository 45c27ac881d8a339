//! Coalesces pseudos into webs. The pseudos of a web are joined by phis, ties or copies, and no two are live at once, so
//! the web is one variable with one spill slot. The most frequent joins are tried first.

use super::timeline::{CLOBBER, Edge, READ, Span, Spans, Timeline, point, step_at};
use crate::moves::Source;
use crate::program::{Program, Step, StepKind, UNDEFINED, as_pseudo, phi_result};
use cranelift_entity::{EntityRef, PrimaryMap};
use rucc_modes::Mode;
use rucc_rtl::{Behavior, Block, Function, FunctionFlags, Operand, Reg, id};
use rustc_hash::FxHashMap;

id!(Web, "web");

/// How much more a copy costs on an edge that must be split for it.
const CRITICAL_EDGE_FACTOR: f32 = 2.0;
/// Up to this many spans are inserted one by one.
const FEW_SPANS: usize = 4;

pub struct WebData {
    /// Its widest pseudo's.
    pub mode: Mode,
    /// Such a web has one pseudo, and needs no slot.
    pub recipe: Option<Source>,
    /// Two of them touch only where the second starts with a value from elsewhere.
    pub spans: Spans,
    has_imports: bool,
}

pub struct Webs {
    pub webs: PrimaryMap<Web, WebData>,
    /// The edges, each as a block and a successor's index, over which a web's phi takes an operand from outside it.
    imports: FxHashMap<(Web, Block, u32), Operand>,
    of_pseudo: Vec<Web>,
}

impl std::ops::Index<Web> for Webs {
    type Output = WebData;

    fn index(&self, web: Web) -> &WebData {
        &self.webs[web]
    }
}

impl Webs {
    pub fn new(function: &Function, program: &Program, timeline: &Timeline, mut lives: Vec<Spans>) -> Self {
        let mut parents: Vec<usize> = (0..lives.len()).collect();
        let resume_points = resume_points(function, program);
        for (_, first, second) in affinities(function, program, timeline) {
            let (first, second) = (root(&mut parents, first.index()), root(&mut parents, second.index()));
            let (small, large) =
                if lives[first].len() < lives[second].len() { (first, second) } else { (second, first) };
            // What is live where `setjmp` returns must keep its slot to itself, to be found there again.
            let is_resumed = || [small, large].iter().any(|&web| overlap(&resume_points, &lives[web]));
            if small != large && !overlap(&lives[small], &lives[large]) && !is_resumed() {
                let spans = std::mem::take(&mut lives[small]);
                merge(&mut lives[large], &spans);
                parents[small] = large;
            }
        }
        let of_pseudo = vec![Web::new(0); lives.len()];
        let mut webs = Self { webs: PrimaryMap::new(), imports: FxHashMap::default(), of_pseudo };
        for (index, spans) in lives.into_iter().enumerate().filter(|(_, spans)| !spans.is_empty()) {
            let (mode, recipe) = (function.pseudo_mode(Reg::new(index)), program.recipes[index]);
            webs.of_pseudo[index] = webs.webs.push(WebData { mode, recipe, spans, has_imports: false });
        }
        for index in 0..parents.len() {
            let root = root(&mut parents, index);
            if root != index {
                let (web, mode) = (webs.of_pseudo[root], function.pseudo_mode(Reg::new(index)));
                webs.of_pseudo[index] = web;
                webs.webs[web].mode = std::cmp::max_by_key(mode, webs[web].mode, |mode| mode.size());
            }
        }
        webs.join_spans(program, timeline);
        webs.find_imports(function, program, timeline);
        webs
    }

    /// Of a pseudo that is defined, or that an instruction uses.
    #[inline]
    pub fn of(&self, pseudo: Reg) -> Web {
        self.of_pseudo[pseudo.index()]
    }

    /// The operand from outside the web that one of its phis takes over the edge.
    #[inline]
    pub fn import(&self, web: Web, edge: &Edge) -> Option<&Operand> {
        self[web].has_imports.then(|| self.imports.get(&(web, edge.from, edge.successor))).flatten()
    }

    fn join_spans(&mut self, program: &Program, timeline: &Timeline) {
        for (web, data) in self.webs.iter_mut() {
            let is_own = |pseudo: Reg| self.of_pseudo[pseudo.index()] == web;
            let continues_at = |start| {
                let mentions = program.mentions_of(step_at(start));
                let mut pairs = mentions.iter().filter_map(|it| Some((it, &mentions[usize::from(it.tie?)])));
                start == timeline.stretch_at(start).span.start
                    || start == point(step_at(start), READ)
                        && pairs.any(|(first, second)| is_own(first.pseudo) && is_own(second.pseudo))
            };
            data.spans.dedup_by(|next, last| {
                let joins = last.end == next.start && continues_at(next.start);
                last.end = if joins { next.end } else { last.end };
                joins
            });
        }
    }

    fn find_imports(&mut self, function: &Function, program: &Program, timeline: &Timeline) {
        for stretch in &timeline.stretches {
            for &phi in &function[stretch.block].phis {
                let web = self.of(phi_result(function, phi));
                for (edge, &input) in stretch.entries.iter().zip(&function.operands(phi)[1..]) {
                    let defined = as_pseudo(input).filter(|input| program.definitions[input.index()] != UNDEFINED);
                    if defined.is_none_or(|input| self.of(input) != web) {
                        self.imports.insert((web, edge.from, edge.successor), input);
                        self.webs[web].has_imports = true;
                    }
                }
            }
        }
    }
}

/// The calls that control can come back to by an edge that the CFG lacks.
fn resume_points(function: &Function, program: &Program) -> Vec<Span> {
    if !function.flags.contains(FunctionFlags::RESUMES) {
        return Vec::new();
    }
    let resumes = |step: &Step| {
        let call = || function.special(step.insn).and_then(|special| special.call);
        step.kind == StepKind::Call
            && call().is_none_or(|call| function.calls[call].behavior.contains(Behavior::RETURNS_TWICE))
    };
    program
        .steps
        .iter()
        .zip(0..)
        .filter(|(step, _)| resumes(step))
        .map(|(_, at)| Span::at(point(at, CLOBBER)))
        .collect()
}

/// The pairs of pseudos that a copy would join, the most costly first.
fn affinities(function: &Function, program: &Program, timeline: &Timeline) -> Vec<(f32, Reg, Reg)> {
    let mut pairs = Vec::new();
    for stretch in &timeline.stretches {
        for &phi in &function[stretch.block].phis {
            for (edge, &input) in stretch.entries.iter().zip(&function.operands(phi)[1..]) {
                let cost = edge.frequency * if edge.is_critical { CRITICAL_EDGE_FACTOR } else { 1.0 };
                pairs.extend(as_pseudo(input).map(|input| (cost, phi_result(function, phi), input)));
            }
        }
        for mentions in program.steps_of(stretch.block).map(|step| program.mentions_of(step)) {
            for result in mentions.iter().filter(|it| !it.is_use() && it.fixed().is_none()) {
                let input = result.tie.map(|input| mentions[usize::from(input)].pseudo);
                pairs.extend(input.map(|input| (stretch.frequency, result.pseudo, input)));
            }
        }
    }
    let is_variable = |it: Reg| program.recipes[it.index()].is_none() && program.definitions[it.index()] != UNDEFINED;
    pairs.retain(|&(_, result, input)| is_variable(result) && is_variable(input));
    pairs.sort_by(|first, second| second.0.total_cmp(&first.0));
    pairs
}

/// The representative of `index` in a union-find forest.
pub fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

fn overlap(few: &[Span], many: &[Span]) -> bool {
    let next_after = |span: &Span| many.get(many.partition_point(|other| other.end <= span.start));
    few.iter().any(|span| next_after(span).is_some_and(|other| other.start < span.end))
}

fn merge(into: &mut Spans, spans: &[Span]) {
    if spans.len() > FEW_SPANS {
        into.extend_from_slice(spans);
        return into.sort();
    }
    for &span in spans {
        into.insert(into.partition_point(|&other| other < span), span);
    }
}
