//! The flow graph that counts describe. Only the arcs outside a spanning tree get counters, and the rest follow from
//! the conservation of flow (Knuth and Stevenson, 1973).
//!
//! A node is a run of a block's instructions. It ends at each call that may not return, which gets a fake arc to the
//! exit. A place where control can come back, as after `setjmp`, gets a fake arc from the entry.

use cranelift_entity::SecondaryMap;
use rucc_rtl::{Behavior, Block, Code, Function, Globals, Value};
use std::ops::Range;

pub const ENTRY: usize = 0;
pub const EXIT: usize = 1;

/// Where a counter for an arc goes.
#[derive(Clone, Copy)]
pub enum Site {
    /// Before the instruction at this position, or the terminator.
    Before(Block, usize),
    /// On a successor edge.
    Edge(Block, usize),
    /// Nowhere, as the arc is always in the tree.
    Fake,
}

pub struct Arc {
    pub from: usize,
    pub to: usize,
    pub site: Site,
    pub is_counted: bool,
}

/// Positions in a block, in which the terminator is last.
pub struct Run {
    pub block: Block,
    pub positions: Range<usize>,
}

pub struct Graph {
    /// `None` for the entry, the exit, and the last node, which all returns go through.
    pub nodes: Vec<Option<Run>>,
    /// In the order of the nodes that they leave, which is also that of the counters.
    pub arcs: Vec<Arc>,
}

enum Interruption {
    MayLeave,
    MayResume,
}

fn interruption(function: &Function, globals: &Globals, insn: Value) -> Option<Interruption> {
    match function.code(insn) {
        Code::Receiver | Code::LandingPad => Some(Interruption::MayResume),
        Code::Call if function.call_behavior(insn, globals).contains(Behavior::RETURNS_TWICE) => {
            Some(Interruption::MayResume)
        }
        Code::Call if function.has_effects(insn, globals) => Some(Interruption::MayLeave),
        _ => None,
    }
}

impl Graph {
    pub fn new(function: &Function, globals: &Globals) -> Self {
        let mut graph = Self { nodes: vec![None, None], arcs: Vec::new() };
        let order = function.reverse_postorder();
        let mut ends: SecondaryMap<Block, (usize, usize)> = SecondaryMap::new();
        for &block in &order {
            let first = graph.nodes.len();
            graph.add_runs(function, globals, block);
            ends[block] = (first, graph.nodes.len() - 1);
        }
        let returned = graph.nodes.len();
        graph.nodes.push(None);
        graph.add_arc(returned, EXIT, Site::Fake);
        graph.add_arc(
            ENTRY,
            ends[Block::ENTRY].0,
            Site::Before(Block::ENTRY, function.insertion_point(Block::ENTRY, 0)),
        );
        for &block in &order {
            let (data, last) = (&function[block], ends[block].1);
            for (index, next) in data.succ_blocks().enumerate() {
                graph.add_arc(last, ends[next].0, Site::Edge(block, index));
            }
            if function.code(data.terminator) == Code::Return {
                graph.add_arc(last, returned, Site::Before(block, data.insns.len()));
            } else if data.succs.is_empty() {
                graph.add_arc(last, EXIT, Site::Fake);
            }
        }
        graph.arcs.sort_by_key(|arc| arc.from);
        graph.choose_counted_arcs(function);
        graph
    }

    fn add_arc(&mut self, from: usize, to: usize, site: Site) {
        self.arcs.push(Arc { from, to, site, is_counted: false });
    }

    fn add_run(&mut self, block: Block, positions: Range<usize>) -> usize {
        self.nodes.push(Some(Run { block, positions }));
        self.nodes.len() - 1
    }

    /// Leaves each node with at most one fake arc, so that all of them fit in the tree.
    fn add_runs(&mut self, function: &Function, globals: &Globals, block: Block) {
        let (insns, mut start) = (&function[block].insns, 0);
        for (position, &insn) in insns.iter().enumerate() {
            let Some(interruption) = interruption(function, globals, insn) else { continue };
            let end = function.insertion_point(block, position + 1);
            let mut node = self.add_run(block, std::mem::replace(&mut start, end)..end);
            match interruption {
                Interruption::MayLeave => self.add_arc(node, EXIT, Site::Fake),
                Interruption::MayResume => {
                    self.add_arc(node, node + 1, Site::Before(block, position));
                    node = self.add_run(block, end..end);
                    self.add_arc(ENTRY, node, Site::Fake);
                }
            }
            self.add_arc(node, node + 1, Site::Before(block, end));
        }
        self.add_run(block, start..insns.len() + 1);
    }

    /// The tree takes the fake arcs, and then those whose counter would need a block of its own.
    fn choose_counted_arcs(&mut self, function: &Function) {
        let mut parents: Vec<usize> = (0..self.nodes.len()).collect();
        parents[EXIT] = ENTRY;
        let rank = |arc: &Arc| match arc.site {
            Site::Fake => 0,
            Site::Edge(block, index)
                if function[block].succs.len() > 1 && function[function[block].succs[index].block].preds.len() > 1 =>
            {
                1
            }
            _ if arc.from != ENTRY => 2,
            _ => 3,
        };
        let mut arcs: Vec<&mut Arc> = self.arcs.iter_mut().collect();
        arcs.sort_by_key(|arc| rank(arc));
        for arc in arcs {
            let [from, to] = [arc.from, arc.to].map(|mut node| {
                while parents[node] != node {
                    parents[node] = parents[parents[node]];
                    node = parents[node];
                }
                node
            });
            arc.is_counted = from == to;
            parents[to] = from;
        }
    }

    pub fn counted_arcs(&self) -> impl Iterator<Item = &Arc> {
        self.arcs.iter().filter(|arc| arc.is_counted)
    }

    pub fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for arc in &self.arcs {
            hasher.update([arc.from as u32, arc.to as u32].map(u32::to_le_bytes).as_flattened());
        }
        hasher.finalize()
    }

    /// The count of every arc, from those of the counted ones. Lost updates can make some negative.
    pub fn solve(&self, counters: &[u64]) -> Vec<i64> {
        #[derive(Clone, Copy, Default)]
        struct Node {
            /// Known inflow less known outflow.
            surplus: i64,
            unknown_count: usize,
            /// The exclusive or of the unknown arcs' indices, which at a leaf of the tree is the only one.
            unknown: usize,
        }
        let (mut nodes, mut counts, mut counters) =
            (vec![Node::default(); self.nodes.len()], Vec::new(), counters.iter());
        for (index, arc) in self.arcs.iter().enumerate() {
            let count = if arc.is_counted { counters.next().map_or(0, |&count| count as i64) } else { 0 };
            counts.push(count);
            for (node, inflow) in [(arc.from, count.wrapping_neg()), (arc.to, count)] {
                nodes[node].surplus = nodes[node].surplus.wrapping_add(inflow);
                if !arc.is_counted {
                    (nodes[node].unknown_count, nodes[node].unknown) =
                        (nodes[node].unknown_count + 1, nodes[node].unknown ^ index);
                }
            }
        }
        for start in 0..nodes.len() {
            let mut leaf = start;
            while leaf > EXIT && nodes[leaf].unknown_count == 1 {
                let Node { surplus, unknown, .. } = std::mem::take(&mut nodes[leaf]);
                let arc = &self.arcs[unknown];
                (counts[unknown], leaf) =
                    if arc.from == leaf { (surplus, arc.to) } else { (surplus.wrapping_neg(), arc.from) };
                let next = &mut nodes[leaf];
                *next = Node {
                    surplus: next.surplus.wrapping_add(surplus),
                    unknown_count: next.unknown_count - 1,
                    unknown: next.unknown ^ unknown,
                };
            }
        }
        counts
    }
}
