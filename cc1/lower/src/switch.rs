//! Lowers a `switch` to a search tree, balanced by probability, whose leaves are comparisons, bit tests and tables.

use crate::clusters::{self, Arm, Cluster, Method};
use crate::lowerings::division::significant_bits;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Block, Builder, Code, Function, Insn, Switch, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;

/// The most clusters that are tried one after another.
const MAX_SEQUENCE: usize = 3;
/// The most table entries for each comparison that the table replaces.
const SPARSENESS: i128 = 8;
const SPARSENESS_FOR_SIZE: i128 = 3;
/// The most entries that a table gains at its start to save a subtraction.
const MAX_LEADING_ENTRIES: i64 = 4;
/// The most entries that a table gains to save its bounds check.
const MAX_PADDING: u64 = 128;

const DEFAULT: usize = 0;

/// A successor, with the operands that the edge gives its phis.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Target {
    block: Block,
    phi_args: SmallVec<[Value; 2]>,
}

#[derive(Clone, Copy)]
enum Destination {
    Target(usize),
    Inner(Block),
}

/// Inclusive signed bounds on the operand.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Bounds {
    low: i64,
    high: i64,
}

/// A part of the tree that is yet to be emitted.
struct Node {
    block: Block,
    clusters: Range<usize>,
    bounds: Bounds,
    default_weight: f32,
}

struct Tree<'f> {
    builder: Builder<'f>,
    operand: Value,
    targets: Vec<Target>,
    /// The operand is always one of the cases.
    is_exhaustive: bool,
}

pub fn lower(function: &mut Function, block: Block) {
    let switch = function[block].terminator;
    let operand = function.arg(switch, 0);
    let bounds = known_bounds(function, operand);
    let (targets, arms, default_weight) = read_cases(function, block, bounds);
    let options = function.options;
    let sparseness = if options.for_size { SPARSENESS_FOR_SIZE } else { SPARSENESS };
    let clusters = clusters::find(&arms, options.has(Flag::JumpTables).then_some(sparseness));
    let is_exhaustive = function.is_dead_end(targets[DEFAULT].block);

    let mut tree =
        Tree { builder: Builder::new(function, block, function.loc_of(switch)), operand, targets, is_exhaustive };
    let mut weights_before = vec![0.0];
    for (index, cluster) in clusters.iter().enumerate() {
        // An even share on top keeps the depth logarithmic whatever the probabilities are.
        let weight = total_weight(&arms[cluster.arms.clone()]) + 0.25 / clusters.len() as f32;
        weights_before.push(weights_before[index] + weight);
    }
    let mut pending = vec![Node { block, clusters: 0..clusters.len(), bounds, default_weight }];
    while let Some(node) = pending.pop() {
        tree.builder.block = node.block;
        if node.clusters.len() <= MAX_SEQUENCE {
            tree.try_in_turn(&arms, &clusters[node.clusters.clone()], &node);
        } else {
            pending.extend(tree.bisect(&node, &weights_before, |index| arms[clusters[index].arms.start].low));
        }
    }
}

fn known_bounds(function: &Function, operand: Value) -> Bounds {
    let (width, bits) = (function.mode(operand).bits(), significant_bits(function, operand));
    let high = i64::MAX >> (64 - width);
    if bits < width { Bounds { low: 0, high: high >> (width - 1 - bits) } } else { Bounds { low: !high, high } }
}

/// The distinct targets, the cases within `bounds` that do not go to the default, and the default's probability.
fn read_cases(function: &Function, block: Block, bounds: Bounds) -> (Vec<Target>, Vec<Arm>, f32) {
    let (mut targets, mut weights, mut known) = (Vec::new(), Vec::new(), FxHashMap::default());
    let edges = &function[block].succs;
    let mut target_of_edge = Vec::with_capacity(edges.len());
    for edge in edges {
        let phis = function[edge.block].phis.iter();
        let target =
            Target { block: edge.block, phi_args: phis.map(|&phi| function.arg(phi, edge.index as usize)).collect() };
        let index = *known.entry(target).or_insert_with_key(|target| {
            targets.push(target.clone());
            weights.push(0.0);
            targets.len() - 1
        });
        weights[index] += edge.probability.unwrap_or(1.0 / edges.len() as f32);
        target_of_edge.push(index);
    }

    let (mut arms, mut arm_counts) = (Vec::<Arm>::new(), vec![0.0; targets.len()]);
    for case in &function.switches[Switch::from_u32(function[function[block].terminator].aux())] {
        let (low, high) = (case.low.max(bounds.low), case.high.min(bounds.high));
        let target = target_of_edge[case.successor as usize];
        match arms.last_mut() {
            _ if low > high || target == DEFAULT => {}
            Some(last) if last.target == target && last.high + 1 == low => last.high = high,
            _ => {
                arms.push(Arm { low, high, target, weight: weights[target] });
                arm_counts[target] += 1.0;
            }
        }
    }
    for arm in &mut arms {
        arm.weight /= arm_counts[arm.target];
    }
    (targets, arms, weights[DEFAULT])
}

fn total_weight(arms: &[Arm]) -> f32 {
    arms.iter().map(|arm| arm.weight).sum()
}

impl Tree<'_> {
    fn bisect(&mut self, node: &Node, weights_before: &[f32], low_of: impl Fn(usize) -> i64) -> [Node; 2] {
        let Range { start, end } = node.clusters;
        let half = (weights_before[start] + weights_before[end]) / 2.0;
        let middle = start + 1 + weights_before[start + 1..end - 1].partition_point(|&before| before < half);
        let (pivot, default_weight) = (low_of(middle), node.default_weight / 2.0);
        let halves = [
            (start..middle, Bounds { high: pivot - 1, ..node.bounds }),
            (middle..end, Bounds { low: pivot, ..node.bounds }),
        ];
        let nodes =
            halves.map(|(clusters, bounds)| Node { block: self.builder.new_block(), clusters, bounds, default_weight });
        let [below, above] = [&nodes[0], &nodes[1]].map(|node| {
            let weight = weights_before[node.clusters.end] - weights_before[node.clusters.start] + default_weight;
            (Destination::Inner(node.block), weight)
        });
        let is_below = self.builder.compare_int(Code::Lt, self.operand, pivot);
        self.branch(is_below, below, above);
        nodes
    }

    /// Tests the clusters one after another, the likeliest first.
    fn try_in_turn(&mut self, arms: &[Arm], clusters: &[Cluster], node: &Node) {
        let mut clusters: SmallVec<[_; MAX_SEQUENCE]> =
            clusters.iter().map(|cluster| (cluster.method, &arms[cluster.arms.clone()])).collect();
        clusters.sort_by(|first, second| total_weight(second.1).total_cmp(&total_weight(first.1)));
        if clusters.is_empty() {
            return self.jump(DEFAULT);
        }
        let mut bounds = node.bounds;
        for (index, &(method, arms)) in clusters.iter().enumerate() {
            let later = &clusters[index + 1..];
            let later_weight = node.default_weight + later.iter().map(|(_, arms)| total_weight(arms)).sum::<f32>();
            let next = match later {
                [] => Destination::Target(DEFAULT),
                _ => Destination::Inner(self.builder.new_block()),
            };
            let span = Bounds { low: arms[0].low, high: arms[arms.len() - 1].high };
            let known = if later.is_empty() && self.is_exhaustive { span } else { bounds };
            match method {
                Method::Compare if span == known => self.jump(arms[0].target),
                Method::Compare => {
                    let is_inside = self.is_within(span, known);
                    self.branch(is_inside, (Destination::Target(arms[0].target), arms[0].weight), (next, later_weight));
                }
                Method::BitTest | Method::Table => {
                    let covered = self.cover(method, span, known, later.is_empty());
                    let index = self.enter(covered, known, total_weight(arms), (next, later_weight));
                    match method {
                        Method::Table => self.jump_by_table(index, arms, covered, node.default_weight / 2.0),
                        _ => self.test_bits(index, arms, covered.low, node.default_weight / 2.0),
                    }
                }
            }
            if let Destination::Inner(block) = next {
                self.builder.block = block;
                if span.low == bounds.low {
                    bounds.low = span.high + 1;
                } else if span.high == bounds.high {
                    bounds.high = span.low - 1;
                }
            }
        }
    }

    /// The values that a table or the bit tests will decide: more than `span` where that saves instructions. Only
    /// the last cluster tried can grow, as it sends the extra values to the default.
    fn cover(&self, method: Method, span: Bounds, known: Bounds, is_last: bool) -> Bounds {
        let padding = known.low.abs_diff(span.low).saturating_add(known.high.abs_diff(span.high));
        let starts_near_zero = match method {
            Method::Table => (0..=MAX_LEADING_ENTRIES).contains(&span.low),
            _ => span.low >= 0 && span.high < 64,
        };
        match method {
            _ if !is_last => span,
            Method::Table if known != span && padding <= MAX_PADDING && !self.builder.options.for_size => known,
            _ if starts_near_zero => Bounds { low: 0, ..span },
            _ => span,
        }
    }

    fn is_within(&mut self, span: Bounds, known: Bounds) -> Value {
        if span.low == span.high {
            self.builder.compare_int(Code::Eq, self.operand, span.low)
        } else if span.low == known.low {
            self.builder.compare_int(Code::Le, self.operand, span.high)
        } else if span.high == known.high {
            self.builder.compare_int(Code::Ge, self.operand, span.low)
        } else {
            let distance = self.distance_from(span.low);
            self.builder.compare_int(Code::Leu, distance, span.high.wrapping_sub(span.low))
        }
    }

    fn distance_from(&mut self, low: i64) -> Value {
        if low == 0 { self.operand } else { self.builder.binary_int(Code::Plus, self.operand, low.wrapping_neg()) }
    }

    /// Goes on only if the operand is in `covered`, and gives its distance from the start of that.
    fn enter(&mut self, covered: Bounds, known: Bounds, weight: f32, outside: (Destination, f32)) -> Value {
        let index = self.distance_from(covered.low);
        if known.low < covered.low || known.high > covered.high {
            let inside = self.builder.new_block();
            let is_inside = self.builder.compare_int(Code::Leu, index, covered.high - covered.low);
            self.branch(is_inside, (Destination::Inner(inside), weight), outside);
            self.builder.block = inside;
        }
        index
    }

    fn jump_by_table(&mut self, index: Value, arms: &[Arm], covered: Bounds, default_weight: f32) {
        let (mut edges, mut edge_of_target) = (Vec::<(Destination, f32)>::new(), FxHashMap::default());
        let mut edge_to = |target: usize, weight: f32| {
            let edge = *edge_of_target.entry(target).or_insert_with(|| {
                edges.push((Destination::Target(target), if target == DEFAULT { default_weight } else { 0.0 }));
                edges.len() - 1
            });
            edges[edge].1 += weight;
            edge as u32
        };
        let hole = if self.is_exhaustive { arms[0].target } else { DEFAULT };
        let mut entries = Vec::new();
        for arm in arms {
            entries.resize_with((arm.low - covered.low) as usize, || edge_to(hole, 0.0));
            entries.resize((arm.high - covered.low) as usize + 1, edge_to(arm.target, arm.weight));
        }
        entries.resize_with((covered.high - covered.low) as usize + 1, || edge_to(hole, 0.0));
        let (table, index) = (self.builder.jump_tables.push(entries), self.builder.resize(index, Mode::DI, false));
        self.end(Insn::new(Code::TableJump, Mode::VOID, &[index]).with_aux(table.as_u32()), &edges);
    }

    fn test_bits(&mut self, index: Value, arms: &[Arm], low: i64, default_weight: f32) {
        let mut sets: SmallVec<[(usize, u64, f32); 3]> = SmallVec::new();
        for arm in arms {
            let bits = u64::MAX >> (63 - (arm.high - arm.low)) << (arm.low - low);
            match sets.iter_mut().find(|set| set.0 == arm.target) {
                Some(set) => *set = (arm.target, set.1 | bits, set.2 + arm.weight),
                None => sets.push((arm.target, bits, arm.weight)),
            }
        }
        sets.sort_by(|first, second| second.2.total_cmp(&first.2));
        let count = self.builder.resize(index, Mode::QI, false);
        let mut remaining = default_weight + total_weight(arms);
        for (position, &(target, bits, weight)) in sets.iter().enumerate() {
            let is_last = position + 1 == sets.len();
            if is_last && self.is_exhaustive {
                return self.jump(target);
            }
            let bits = self.builder.int(Mode::DI, bits as i64);
            let shifted = self.builder.binary(Code::Lshiftrt, bits, count);
            let bit = self.builder.binary_int(Code::And, shifted, 1);
            let is_set = self.builder.compare_int(Code::Ne, bit, 0);
            let next =
                if is_last { Destination::Target(DEFAULT) } else { Destination::Inner(self.builder.new_block()) };
            remaining = (remaining - weight).max(0.0);
            self.branch(is_set, (Destination::Target(target), weight), (next, remaining));
            if let Destination::Inner(block) = next {
                self.builder.block = block;
            }
        }
    }

    fn jump(&mut self, target: usize) {
        self.end(Insn::new(Code::Jump, Mode::VOID, &[]), &[(Destination::Target(target), 1.0)]);
    }

    fn branch(&mut self, condition: Value, if_true: (Destination, f32), if_false: (Destination, f32)) {
        self.end(Insn::new(Code::Branch, Mode::VOID, &[condition]), &[if_true, if_false]);
    }

    /// Ends the block with edges of the given weights.
    fn end(&mut self, terminator: Insn, edges: &[(Destination, f32)]) {
        self.builder.end(terminator, &[]);
        let (from, function) = (self.builder.block, &mut *self.builder.function);
        let total: f32 = edges.iter().map(|edge| edge.1).sum();
        for (index, &(destination, weight)) in edges.iter().enumerate() {
            match destination {
                Destination::Inner(block) => function.add_edge(from, block),
                Destination::Target(target) => {
                    let Target { block, ref phi_args } = self.targets[target];
                    function.add_edge(from, block);
                    for (position, &arg) in phi_args.iter().enumerate() {
                        function.push_phi_arg(function[block].phis[position], arg);
                    }
                }
            }
            function[from].succs[index].probability = (total > 0.0).then(|| weight / total);
        }
    }
}
