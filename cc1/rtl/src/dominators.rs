//! The dominator tree, by the semi-NCA algorithm, which stays near linear on any CFG.

use crate::search::{DepthFirstSearch, NONE};
use crate::{Block, Function};
use cranelift_entity::EntityRef;

pub struct Dominators {
    /// The reachable blocks in reverse postorder.
    pub order: Vec<Block>,
    /// The same blocks in a preorder of the tree, children in reverse postorder: a block comes after its dominators
    /// and, back edges aside, after its predecessors.
    pub preorder: Vec<Block>,
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: Block,
    order_index: u32,
    /// The range of `preorder` that holds the subtree.
    first: u32,
    size: u32,
    depth: u32,
}

impl Dominators {
    pub fn new(function: &Function) -> Self {
        let unreached = Node { parent: Block::ENTRY, order_index: NONE, first: NONE, size: 1, depth: 0 };
        let mut nodes = vec![unreached; function.blocks.len()];
        let search = DepthFirstSearch::new(function);
        for (&block, parent) in search.blocks.iter().zip(search.immediate_dominators(function)) {
            nodes[block.index()].parent = search.blocks[parent as usize];
        }
        let mut order = search.postorder;
        for block in &order[..order.len() - 1] {
            let Node { parent, size, .. } = nodes[block.index()];
            nodes[parent.index()].size += size;
        }
        order.reverse();

        let mut preorder = vec![Block::ENTRY; order.len()];
        let mut next_free = vec![1; nodes.len()];
        (nodes[0].first, nodes[0].order_index) = (0, 0);
        for (order_index, &block) in order.iter().enumerate().skip(1) {
            let Node { parent, size, .. } = nodes[block.index()];
            let (first, depth) = (next_free[parent.index()], nodes[parent.index()].depth + 1);
            next_free[parent.index()] += size;
            next_free[block.index()] = first + 1;
            nodes[block.index()] = Node { parent, order_index: order_index as u32, first, size, depth };
            preorder[first as usize] = block;
        }
        Self { order, preorder, nodes }
    }

    /// The immediate dominator; the entry block has none.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        (block != Block::ENTRY).then(|| self.nodes[block.index()].parent)
    }

    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> {
        let Node { first, size, .. } = self.nodes[block.index()];
        let mut next = first + 1;
        std::iter::from_fn(move || {
            let child = *self.preorder[..(first + size) as usize].get(next as usize)?;
            next += self.nodes[child.index()].size;
            Some(child)
        })
    }

    /// A block dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let Node { first, size, .. } = self.nodes[dominator.index()];
        self.nodes[block.index()].first.wrapping_sub(first) < size
    }

    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block.index()].depth
    }

    /// The block's index in `order`.
    #[inline]
    pub fn order_index(&self, block: Block) -> u32 {
        self.nodes[block.index()].order_index
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.order_index(block) != NONE
    }

    /// The nearest block that dominates both.
    pub fn common(&self, mut first: Block, second: Block) -> Block {
        while !self.dominates(first, second) {
            first = self.nodes[first.index()].parent;
        }
        first
    }
}

impl DepthFirstSearch {
    /// Each node's immediate dominator, by number.
    fn immediate_dominators(&self, function: &Function) -> Vec<u32> {
        let count = self.blocks.len() as u32;
        let mut semi: Vec<u32> = (0..count).collect();
        // The least semidominator on the compressed path from each node up to its `ancestors` entry.
        let mut least = semi.clone();
        let mut ancestors = self.parents.clone();
        let mut path = Vec::new();
        for node in (1..count).rev() {
            for pred in function[self.blocks[node as usize]].pred_blocks() {
                let pred = self.numbers[pred.index()];
                if pred == NONE {
                    continue;
                }
                let mut above = pred;
                while above > node && ancestors[above as usize] > node {
                    path.push(above as usize);
                    above = ancestors[above as usize];
                }
                while let Some(below) = path.pop() {
                    let ancestor = ancestors[below] as usize;
                    least[below] = least[below].min(least[ancestor]);
                    ancestors[below] = ancestors[ancestor];
                }
                semi[node as usize] = semi[node as usize].min(least[pred as usize]);
            }
            least[node as usize] = semi[node as usize];
        }
        let mut dominators = self.parents.clone();
        for node in 1..count as usize {
            while dominators[node] > semi[node] {
                dominators[node] = dominators[dominators[node] as usize];
            }
        }
        dominators
    }
}
