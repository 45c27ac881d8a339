//! The operations of a vector loop, as a graph that can be priced before it is emitted.
//!
//! A node stands for as many vectors as it takes to hold its value for all the iterations that run at once.

use crate::loops::evolution::Evolution;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::{Code, Properties, Value, id};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Asks the capability table how many instructions a code takes with this mode of result and of operand.
pub type VectorCost = fn(Code, Mode, Mode, Isa) -> Option<u32>;

/// Of stepping and testing the counter.
pub const LOOP_COST: u32 = 2;

id!(Node, "node");

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    /// The low bits of a value from outside the loop in every lane, or its mask if it is BI.
    Invariant(Value),
    Counter(Evolution),
    /// These two index the accesses.
    Load {
        access: usize,
        width: u32,
    },
    Store(usize),
    /// Gives a vector of the even or the odd lanes for every two.
    Alternate {
        is_odd: bool,
    },
    /// Takes lanes from its two operands in turn.
    Interleave,
    Reverse,
    /// Gives a vector for each vector of its operands.
    Each(Code),
    /// Likewise, by a scalar count.
    Shift(Code, Value),
    /// Gives two vectors for each.
    Spread([Code; 2]),
    /// Gives one vector for every two.
    Pack(Code),
    /// Folds a term into a reduction; both are indices.
    Accumulate {
        reduction: usize,
        term: usize,
        code: Code,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct NodeData {
    pub step: Step,
    pub operands: SmallVec<[Node; 3]>,
    pub mode: Mode,
    /// How many bytes of its vectors each iteration takes.
    pub width: u32,
    /// For each vector.
    cost: u32,
}

pub struct Recipe {
    /// Operands come before their users, and accesses in their order.
    pub nodes: PrimaryMap<Node, NodeData>,
    numbers: FxHashMap<NodeData, Node>,
    pub vector_size: u32,
    isa: Isa,
    vector_cost: VectorCost,
}

impl Recipe {
    pub fn new(vector_size: u32, isa: Isa, vector_cost: VectorCost) -> Self {
        Self { nodes: PrimaryMap::new(), numbers: FxHashMap::default(), vector_size, isa, vector_cost }
    }

    pub fn vector(&self, lane: Mode) -> Option<Mode> {
        Mode::vector_of(lane, self.vector_size.checked_div(lane.size())?)
    }

    pub fn lane(&self, node: Node) -> Mode {
        self.nodes[node].mode.component()
    }

    pub fn cost_of(&self, code: Code, lane: Mode, operand_lane: Mode) -> Option<u32> {
        (self.vector_cost)(code, self.vector(lane)?, self.vector(operand_lane)?, self.isa)
    }

    pub fn shift_cost(&self, code: Code, lane: Mode) -> Option<u32> {
        (self.vector_cost)(code, self.vector(lane)?, Mode::QI, self.isa)
    }

    /// Small lanes, and the halves of a long vector, each take further steps.
    fn permutation_cost(&self, lane: Mode) -> u32 {
        self.vector_size / 16 + if lane.size() < 4 { 2 } else { 0 }
    }

    /// `None` if the target cannot do it on whole vectors.
    pub fn add(&mut self, step: Step, lane: Mode, operands: &[Node]) -> Option<Node> {
        let from = operands.first().map_or(lane, |&first| self.lane(first));
        // Partial sums take fewer vectors than a constant beside them.
        let width = operands.iter().map(|&operand| self.nodes[operand].width).min().unwrap_or(lane.size());
        let (cost, width) = match step {
            Step::Invariant(_) | Step::Each(Code::Subreg) => (0, width),
            Step::Counter(_) | Step::Store(_) => (1, width),
            Step::Load { width, .. } => (1, width),
            Step::Alternate { .. } => (self.permutation_cost(lane), width / 2),
            Step::Interleave => (self.vector_size / 16, width * 2),
            Step::Reverse => (self.permutation_cost(lane), width),
            Step::Each(code) | Step::Accumulate { code, .. } => (self.cost_of(code, lane, from)?, width),
            Step::Shift(code, _) => (self.shift_cost(code, lane)?, width),
            Step::Spread([low, high]) => {
                (self.cost_of(low, lane, from)?.max(self.cost_of(high, lane, from)?), width * 2)
            }
            Step::Pack(code) => (self.cost_of(code, lane, from)?, width / 2),
        };
        let data = NodeData { step, operands: operands.into(), mode: self.vector(lane)?, width, cost };
        Some(*self.numbers.entry(data).or_insert_with_key(|data| self.nodes.push(data.clone())))
    }

    /// An operation that gives the lanes of its last operand, or masks as wide for a comparison.
    pub fn each(&mut self, code: Code, operands: &[Node]) -> Option<Node> {
        let lane = self.lane(*operands.last()?);
        let lane = if code.is(Properties::COMPARISON) { Mode::int_of_size(lane.size().into())? } else { lane };
        self.add(Step::Each(code), lane, operands)
    }

    pub fn reinterpret(&mut self, node: Node, lane: Mode) -> Option<Node> {
        if self.lane(node) == lane { Some(node) } else { self.add(Step::Each(Code::Subreg), lane, &[node]) }
    }

    /// The nodes that a store or a reduction depends on, in order.
    pub fn live_nodes(&self) -> impl Iterator<Item = (Node, &NodeData)> {
        let mut is_live = SecondaryMap::<Node, bool>::new();
        for (node, data) in self.nodes.iter().rev() {
            is_live[node] |= matches!(data.step, Step::Store(_) | Step::Accumulate { .. });
            if is_live[node] {
                data.operands.iter().for_each(|&operand| is_live[operand] = true);
            }
        }
        self.nodes.iter().filter(move |&(node, _)| is_live[node])
    }

    /// How many iterations fill a vector of the narrowest node.
    pub fn factor(&self) -> Option<u32> {
        self.live_nodes().map(|(_, data)| self.vector_size / data.width).max()
    }

    pub fn vector_count(&self, data: &NodeData, factor: u32) -> u32 {
        factor * data.width / self.vector_size
    }

    pub fn cost(&self, factor: u32) -> u32 {
        self.live_nodes().map(|(_, data)| data.cost * self.vector_count(data, factor)).sum()
    }
}
