//! Splits intervals: where no register is free for the whole, and beforehand where the parts have different needs.
//!
//! For a given register, the region to keep in it is a minimum cut of the interval's graph. A site in the region gains
//! what its events save, one where the register is taken must stay out, and each arc across the border costs a load or a
//! store at its frequency. So spill code goes where it runs least, be that around a loop, a cold call or a single step.

use super::assign::Assigner;
use super::intervals::{IntervalId, JUMP, Prices};
use super::regions::Regions;
use super::sites::{Arc, Graph};
use super::timeline::covers;
use rucc_rtl::{HardReg, RegSet};

/// For how many registers the best region is worked out, unless the graph has more sites than this.
const CANDIDATES: usize = 2;
const MANY_SITES: usize = 200;
/// How often the parts of a web may be split again.
const MAX_GENERATION: u8 = 8;

/// What is at stake at one site.
struct Stake {
    loads: f32,
    stores: f32,
    /// The registers that cannot hold the web there.
    barred: RegSet,
}

struct Plan {
    reg: HardReg,
    gain: f32,
    inside: Vec<bool>,
}

/// The costs of entering and of leaving a register on an arc.
fn crossing_costs(arc: &Arc, prices: Prices) -> (f32, f32) {
    (arc.frequency * (prices.load + if arc.is_critical { JUMP } else { 0.0 }), prices.store(arc.frequency))
}

impl Assigner<'_> {
    /// Queues every web that registers can hold, with its parts in the `Regions` that it should leave alone apart.
    pub fn enqueue_webs(&mut self) {
        let regions = Regions::new(self.problem, &self.result);
        for id in self.result.intervals.keys() {
            if self.problem.class_of(self.interval(id).web).is_empty() {
                continue;
            }
            let apart = regions.apart_from(self.problem, self.interval(id));
            if apart.is_empty() || self.budget == 0 {
                self.enqueue(id, self.weigh(self.interval(id)));
                continue;
            }
            let graph = self.graph_of(id);
            let inside: Vec<bool> = graph.sites.iter().map(|site| covers(&apart, site.span.start)).collect();
            for (mut part, is_apart) in graph.divide(self.problem, self.interval(id), &inside) {
                let scratch = part.regs.intersection(self.problem.program.scratch());
                if is_apart && regions.is_frameless(part.spans[0].start) && !scratch.is_empty() {
                    part.regs = scratch;
                }
                let (weight, part) = (self.weigh(&part), self.result.intervals.push(part));
                self.enqueue(part, weight);
            }
            self.graph = graph;
        }
    }

    fn graph_of(&mut self, id: IntervalId) -> Graph {
        let mut graph = std::mem::take(&mut self.graph);
        graph.rebuild(self.problem, self.interval(id));
        self.spend(8 * graph.arcs.len());
        graph
    }

    /// Gives a register to part of the interval and queues the rest, if that gains more than `to_beat`.
    pub fn split(&mut self, id: IntervalId, to_beat: f32) -> bool {
        if self.budget == 0 || self.interval(id).generation >= MAX_GENERATION {
            return false;
        }
        let graph = self.graph_of(id);
        let is_split = self.split_graph(id, &graph, to_beat);
        self.graph = graph;
        is_split
    }

    fn split_graph(&mut self, id: IntervalId, graph: &Graph, to_beat: f32) -> bool {
        let stakes = self.stakes(id, graph);
        let mut hints = Vec::new();
        for (index, site) in graph.sites.iter().enumerate() {
            let events = &self.interval(id).events[site.events.clone()];
            hints.extend(events.iter().filter_map(|event| self.hint_of(event)).map(|(reg, gain)| (index, reg, gain)));
        }
        self.network.connect(graph.sites.len(), graph.arcs.iter().map(|arc| (arc.from, arc.to)));
        let candidates = self.candidates(id, graph, &stakes, &hints);
        let plans = candidates.into_iter().map(|reg| self.plan(id, reg, graph, &stakes, &hints));
        let best = plans.reduce(|best, plan| if plan.gain > best.gain { plan } else { best });
        let Some(Plan { reg, inside, .. }) = best.filter(|plan| plan.gain > to_beat) else { return false };
        let ceiling = self.interval(id).weight;
        for (mut part, is_inside) in graph.divide(self.problem, self.interval(id), &inside) {
            let weight = self.weigh(&part);
            part.weight = weight;
            let part = self.result.intervals.push(part);
            if is_inside {
                self.occupy(part, reg);
            } else {
                self.enqueue(part, weight.min(ceiling));
            }
        }
        true
    }

    fn stakes(&mut self, id: IntervalId, graph: &Graph) -> Vec<Stake> {
        let mut stakes: Vec<Stake> = self.as_seen_by(id, |occupancy, _| {
            let barred = graph.sites.iter().map(|site| occupancy.within(site.span).all());
            barred.map(|barred| Stake { loads: 0.0, stores: 0.0, barred }).collect()
        });
        let interval = self.interval(id);
        for (site, stake) in graph.sites.iter().zip(&mut stakes) {
            for event in &interval.events[site.events.clone()] {
                let (loads, stores) = self.savings(interval.web, event);
                let barred = stake.barred.union(RegSet(!event.regs.0));
                *stake = Stake { loads: stake.loads + loads, stores: stake.stores + stores, barred };
            }
        }
        stakes
    }

    /// The registers that promise most, judged by leaving each only just where it is taken.
    fn candidates(&self, id: IntervalId, graph: &Graph, stakes: &[Stake], hints: &[SiteHint]) -> Vec<HardReg> {
        let web = self.interval(id).web;
        let (class, mut losses, mut useful) = (self.problem.class_of(web), [0.0_f32; 32], RegSet::EMPTY);
        let mut charge = |regs: RegSet, cost: f32| {
            regs.intersection(class).iter().for_each(|reg| losses[usize::from(reg.0)] += cost);
        };
        for stake in stakes.iter().filter(|stake| stake.loads + stake.stores > 0.0) {
            charge(stake.barred, stake.loads + stake.stores);
            useful = useful.union(class.difference(stake.barred));
        }
        for arc in &graph.arcs {
            let (before, after) = (stakes[arc.from as usize].barred, stakes[arc.to as usize].barred);
            let (entering, leaving) = crossing_costs(arc, self.prices[web]);
            charge(before.difference(after), entering);
            charge(after.difference(before), leaving);
        }
        for &(site, reg, gain) in hints {
            charge(RegSet::EMPTY.with(reg).difference(stakes[site].barred), -gain);
        }
        let loss = |reg: &HardReg| losses[usize::from(reg.0)] + self.opening_cost(*reg);
        let mut regs: Vec<HardReg> = useful.iter().collect();
        regs.sort_by(|first, second| loss(first).total_cmp(&loss(second)));
        regs.dedup_by_key(|reg| loss(reg));
        regs.truncate(if graph.sites.len() > MANY_SITES { 1 } else { CANDIDATES });
        regs
    }

    /// Finds the best region for `reg`.
    fn plan(&mut self, id: IntervalId, reg: HardReg, graph: &Graph, stakes: &[Stake], hints: &[SiteHint]) -> Plan {
        let mut prices = self.prices[self.interval(id).web];
        let is_barred = |site: u32| stakes[site as usize].barred.contains(reg);
        // If it has to leave the register often enough, every definition is stored, whatever the region.
        let exits = graph.arcs.iter().filter(|arc| !is_barred(arc.from) && is_barred(arc.to));
        let is_always_stored = exits.map(|arc| prices.store(arc.frequency)).sum::<f32>() >= prices.all_stores;
        if is_always_stored {
            prices.all_stores = 0.0;
        }
        let mut gains: Vec<f32> =
            stakes.iter().map(|it| it.loads + if is_always_stored { 0.0 } else { it.stores }).collect();
        hints.iter().filter(|hint| hint.1 == reg).for_each(|&(site, _, gain)| gains[site] += gain);
        let network = &mut self.network;
        network.supplies.clear();
        network
            .supplies
            .extend((0..).zip(&gains).map(|(site, &gain)| if is_barred(site) { f32::INFINITY } else { -gain }));
        network.capacities.clear();
        network.capacities.extend(graph.arcs.iter().flat_map(|arc| <[f32; 2]>::from(crossing_costs(arc, prices))));
        let work = network.cut();
        let inside: Vec<bool> = (0..gains.len()).map(|site| network.is_with_sinks(site)).collect();
        let border = graph.arcs.iter().map(|arc| match (inside[arc.from as usize], inside[arc.to as usize]) {
            (false, true) => crossing_costs(arc, prices).0,
            (true, false) => crossing_costs(arc, prices).1,
            _ => 0.0,
        });
        let gained: f32 = gains.iter().zip(&inside).filter(|(_, inside)| **inside).map(|(gain, _)| gain).sum();
        let gain = gained - border.sum::<f32>() - self.opening_cost(reg);
        self.spend(work);
        Plan { reg, gain, inside }
    }
}

/// A site, a register, and the cost of the copy that it saves there.
type SiteHint = (usize, HardReg, f32);
