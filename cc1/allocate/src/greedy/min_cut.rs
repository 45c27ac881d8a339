//! Divides a graph's nodes into two sides at the least cost.
//!
//! Each round orders the nodes by their distance from a sink, and pushes all the flow that it can towards the sinks.
//! When the rounds run out, the cut is valid but may not be the cheapest.

const MAX_ROUNDS: usize = 10;
const UNREACHED: u32 = u32::MAX;

#[derive(Default)]
pub struct Network {
    /// For each node, what it costs to put it on the sinks' side; a sink's is negative. It may be infinite.
    pub supplies: Vec<f32>,
    /// For each direction of each link, what it costs if that leads from the sources' side to the sinks'.
    pub capacities: Vec<f32>,
    /// Where each direction leads. The opposite one has the index with the lowest bit flipped.
    heads: Vec<u32>,
    /// The directions that leave each node, as the ranges of `leaving` between consecutive `starts`.
    leaving: Vec<u32>,
    starts: Vec<u32>,
    ranks: Vec<u32>,
    order: Vec<u32>,
}

impl Network {
    /// Sets the graph. The caller then fills `supplies`, and `capacities` with each link's two directions in turn.
    pub fn connect(&mut self, node_count: usize, links: impl Iterator<Item = (u32, u32)>) {
        self.heads.clear();
        self.heads.extend(links.flat_map(|(from, to)| [to, from]));
        self.starts.clear();
        self.starts.resize(node_count + 1, 0);
        self.heads.iter().for_each(|&node| self.starts[node as usize] += 1);
        for node in 0..node_count {
            self.starts[node + 1] += self.starts[node];
        }
        self.leaving.resize(self.heads.len(), 0);
        for direction in 0..self.heads.len() {
            let start = &mut self.starts[self.heads[direction ^ 1] as usize];
            *start -= 1;
            self.leaving[*start as usize] = direction as u32;
        }
    }

    /// Uses up `supplies` and `capacities`. Of the cheapest cuts, it finds the one with the fewest nodes on the sinks'
    /// side. Returns the work done.
    pub fn cut(&mut self) -> usize {
        let mut rounds = 1;
        self.rank_nodes();
        while rounds < MAX_ROUNDS && self.push_flow() {
            self.rank_nodes();
            rounds += 1;
        }
        rounds * self.heads.len()
    }

    pub fn is_with_sinks(&self, node: usize) -> bool {
        self.ranks[node] != UNREACHED && self.supplies[node] != f32::INFINITY
    }

    fn directions(&self, node: usize) -> std::ops::Range<usize> {
        self.starts[node] as usize..self.starts[node + 1] as usize
    }

    /// Searches back from the sinks along the directions that have capacity left.
    fn rank_nodes(&mut self) {
        self.order.clear();
        self.ranks.clear();
        for (node, &supply) in self.supplies.iter().enumerate() {
            self.ranks.push(if supply < 0.0 { self.order.len() as u32 } else { UNREACHED });
            self.order.extend((supply < 0.0).then_some(node as u32));
        }
        let mut next = 0;
        while let Some(&node) = self.order.get(next) {
            next += 1;
            if self.supplies[node as usize] == f32::INFINITY {
                continue;
            }
            for &direction in &self.leaving[self.directions(node as usize)] {
                let other = self.heads[direction as usize];
                if self.ranks[other as usize] == UNREACHED && self.capacities[direction as usize ^ 1] > 0.0 {
                    self.ranks[other as usize] = self.order.len() as u32;
                    self.order.push(other);
                }
            }
        }
    }

    /// Returns whether any flow moved.
    fn push_flow(&mut self) -> bool {
        let mut moved = false;
        for node in self.order.iter().rev().map(|&node| node as usize) {
            for index in self.directions(node) {
                if self.supplies[node] <= 0.0 {
                    break;
                }
                let direction = self.leaving[index] as usize;
                let (other, flow) =
                    (self.heads[direction] as usize, self.supplies[node].min(self.capacities[direction]));
                if flow > 0.0 && self.ranks[other] < self.ranks[node] && self.supplies[other] != f32::INFINITY {
                    self.capacities[direction] -= flow;
                    self.capacities[direction ^ 1] += flow;
                    self.supplies[node] -= flow;
                    self.supplies[other] += flow;
                    moved = true;
                }
            }
        }
        moved
    }
}
