//! The loops of a function.

use crate::search::DepthFirstSearch;
use crate::{Block, Dominators, Function, id};
use cranelift_entity::{EntityRef, PrimaryMap};
use std::ops::Range;

id! {
    /// Inner loops have lower ids than the loops around them.
    Loop, "loop"
}

pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub is_innermost: bool,
    range: Range<u32>,
}

pub struct Loops {
    pub loops: PrimaryMap<Loop, LoopData>,
    /// The reachable blocks, each after its predecessors but for back edges, and with every loop contiguous.
    pub order: Vec<Block>,
    innermost: Vec<Option<Loop>>,
    positions: Vec<u32>,
}

impl std::ops::Index<Loop> for Loops {
    type Output = LoopData;

    fn index(&self, id: Loop) -> &LoopData {
        &self.loops[id]
    }
}

impl Loops {
    /// The natural loops, which are entered only at their headers.
    pub fn new(function: &Function, dominators: &Dominators) -> Self {
        Self::nest(function, &dominators.order, |header, block| dominators.dominates(header, block)).0
    }

    /// Also the cycles that have several entries, after Havlak. Such a loop's header is the entry that the earliest
    /// case of a `switch` reaches, as a coroutine's start does, and does not dominate it.
    pub fn with_any_entries(function: &Function) -> Self {
        let nest = |search: DepthFirstSearch| {
            let order: Vec<Block> = search.postorder.iter().rev().copied().collect();
            Self::nest(function, &order, |header, block| search.is_ancestor(header, block))
        };
        match nest(DepthFirstSearch::new(function)) {
            (loops, false) => loops,
            _ => nest(DepthFirstSearch::first_successor_first(function)).0,
        }
    }

    /// `order` is a reverse postorder, and `encloses` says whether a header's loop could hold a block. Also returns
    /// whether some loop has several entries.
    fn nest(function: &Function, order: &[Block], encloses: impl Fn(Block, Block) -> bool) -> (Self, bool) {
        let count = function.blocks.len();
        let mut loops = Self {
            loops: PrimaryMap::new(),
            order: order.to_vec(),
            innermost: vec![None; count],
            positions: vec![u32::MAX; count],
        };
        let has_side_entries = loops.discover(function, order, encloses);
        loops.arrange(order);
        (loops, has_side_entries)
    }

    /// Walks back from each header's latches, inner headers first, stepping over the loops already found.
    fn discover(&mut self, function: &Function, order: &[Block], encloses: impl Fn(Block, Block) -> bool) -> bool {
        let (mut pending, mut has_side_entries) = (Vec::new(), false);
        let mut outermost: PrimaryMap<Loop, Loop> = PrimaryMap::new();
        let mut side_entries: PrimaryMap<Loop, Vec<Block>> = PrimaryMap::new();
        for &header in order.iter().rev() {
            pending.extend(function[header].pred_blocks().filter(|&pred| encloses(header, pred)));
            if pending.is_empty() {
                continue;
            }
            let id = self.loops.push(LoopData { header, parent: None, depth: 1, is_innermost: true, range: 0..1 });
            outermost.push(id);
            side_entries.push(Vec::new());
            self.innermost[header.index()] = Some(id);
            while let Some(block) = pending.pop() {
                let (entry, size) = match self.innermost[block.index()] {
                    _ if !encloses(header, block) => {
                        side_entries[id].push(block);
                        has_side_entries = true;
                        continue;
                    }
                    None => {
                        self.innermost[block.index()] = Some(id);
                        (block, 1)
                    }
                    Some(mut inner) => {
                        while outermost[inner] != inner {
                            inner = std::mem::replace(&mut outermost[inner], id);
                        }
                        if inner == id {
                            continue;
                        }
                        (outermost[inner], self.loops[inner].parent) = (id, Some(id));
                        self.loops[id].is_innermost = false;
                        pending.extend(std::mem::take(&mut side_entries[inner]));
                        (self.loops[inner].header, self.loops[inner].range.end)
                    }
                };
                self.loops[id].range.end += size;
                pending.extend(function[entry].pred_blocks());
            }
        }
        has_side_entries
    }

    /// Gives each loop, whose range so far is only a size, its place in `order`.
    fn arrange(&mut self, reverse_postorder: &[Block]) {
        let level = |id: Option<Loop>| id.map_or(0, |id| id.index() + 1);
        let mut next_free = vec![0; self.loops.len() + 1];
        for &block in reverse_postorder {
            let innermost = self.innermost[block.index()];
            if let Some(id) = innermost.filter(|&id| self.loops[id].header == block) {
                let (parent, size) = (self.loops[id].parent, self.loops[id].range.end);
                let start = next_free[level(parent)];
                next_free[level(parent)] += size;
                next_free[level(innermost)] = start;
                self.loops[id].range = start..start + size;
                self.loops[id].depth = parent.map_or(1, |parent| self.loops[parent].depth + 1);
            }
            let position = &mut next_free[level(innermost)];
            self.order[*position as usize] = block;
            self.positions[block.index()] = *position;
            *position += 1;
        }
    }

    /// `None` also for a block made since.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost.get(block.index()).copied().flatten()
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self[id].depth)
    }

    /// The loop that `block` is the header of.
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost(block).filter(|&id| self[id].header == block)
    }

    #[inline]
    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.positions.get(block.index()).is_some_and(|position| self[id].range.contains(position))
    }

    /// The loop's part of `order`: its header first, and its inner loops' blocks too.
    pub fn blocks(&self, id: Loop) -> &[Block] {
        &self.order[self[id].range.start as usize..self[id].range.end as usize]
    }
}
