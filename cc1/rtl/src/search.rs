//! Depth-first search of the CFG.

use crate::{Block, Function};
use cranelift_entity::EntityRef;

/// The number of a block that cannot be reached.
pub const NONE: u32 = u32::MAX;

/// A depth-first spanning tree, whose nodes are numbered in preorder.
pub struct DepthFirstSearch {
    pub blocks: Vec<Block>,
    pub parents: Vec<u32>,
    pub numbers: Vec<u32>,
    pub postorder: Vec<Block>,
    /// By block: how many nodes its subtree has.
    sizes: Vec<u32>,
}

impl DepthFirstSearch {
    /// Takes successors last first, so that the reverse postorder follows the source.
    pub fn new(function: &Function) -> Self {
        Self::run(function, |_, remaining| remaining - 1)
    }

    pub fn first_successor_first(function: &Function) -> Self {
        Self::run(function, |count, remaining| count - remaining)
    }

    /// `pick` gives the index of the next successor from how many there are, and how many remain.
    fn run(function: &Function, pick: impl Fn(usize, usize) -> usize) -> Self {
        let count = function.blocks.len();
        let (mut blocks, mut parents) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut numbers, mut postorder, mut sizes) = (vec![NONE; count], Vec::with_capacity(count), vec![0; count]);
        blocks.push(Block::ENTRY);
        parents.push(0);
        numbers[0] = 0;
        let mut stack = vec![(Block::ENTRY, function[Block::ENTRY].succs.len())];
        while let Some((block, remaining)) = stack.last_mut() {
            if *remaining == 0 {
                postorder.push(*block);
                sizes[block.index()] = blocks.len() as u32 - numbers[block.index()];
                stack.pop();
                continue;
            }
            let successors = &function[*block].succs;
            let next = successors[pick(successors.len(), *remaining)].block;
            *remaining -= 1;
            if numbers[next.index()] == NONE {
                numbers[next.index()] = blocks.len() as u32;
                blocks.push(next);
                parents.push(numbers[block.index()]);
                stack.push((next, function[next].succs.len()));
            }
        }
        Self { blocks, parents, numbers, postorder, sizes }
    }

    /// A block is its own ancestor.
    #[inline]
    pub fn is_ancestor(&self, ancestor: Block, block: Block) -> bool {
        self.numbers[block.index()].wrapping_sub(self.numbers[ancestor.index()]) < self.sizes[ancestor.index()]
    }
}
