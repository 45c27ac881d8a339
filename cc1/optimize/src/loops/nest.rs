//! The loops of a function, each with a preheader. A loop may have several latches.

use crate::edit::{Values, edge_args, jump_target, push_edge_args, redirect};
use cranelift_entity::EntityRef;
use rucc_rtl::{Block, Builder, Code, Dominators, Function, Loop, Loops, Predecessor, Value};
use smallvec::SmallVec;

pub struct Nest {
    pub dominators: Dominators,
    pub loops: Loops,
}

/// One loop of a nest.
pub struct Shape<'n> {
    pub nest: &'n Nest,
    pub id: Loop,
    pub header: Block,
    /// It only jumps to the header, and is the one way in.
    pub preheader: Block,
    pub latches: SmallVec<[Block; 2]>,
}

impl Nest {
    /// `None` if the function has no cycle. The preheaders stay for the next pass, until `cleanup::tidy` drops the empty ones.
    pub fn new(function: &mut Function) -> Option<Self> {
        let order = function.reverse_postorder();
        let mut positions = vec![0; function.blocks.len()];
        order.iter().enumerate().for_each(|(position, block)| positions[block.index()] = position);
        let mut has_cycle = false;
        for (position, &block) in order.iter().enumerate() {
            let comes_before = |edge: &Predecessor| positions.get(edge.block.index()).is_none_or(|&it| it < position);
            if !function[block].preds.iter().all(comes_before) {
                has_cycle = true;
                let entries: SmallVec<[_; 2]> = function[block].preds.iter().copied().filter(comes_before).collect();
                make_preheader(function, block, &entries);
            }
        }
        has_cycle.then(|| {
            let dominators = Dominators::new(function);
            Self { loops: Loops::new(function, &dominators), dominators }
        })
    }

    /// The loops that have a preheader, which those entered by a computed goto lack. Inner loops come before the loops
    /// around them, and later ones before earlier ones.
    pub fn shapes(&self, function: &Function) -> Vec<Shape<'_>> {
        let shape = |id| {
            let header = self.loops[id].header;
            let (latches, entries): (SmallVec<[Block; 2]>, SmallVec<[Block; 2]>) =
                function[header].pred_blocks().partition(|&pred| self.loops.contains(id, pred));
            let [preheader] = entries[..] else { return None };
            jump_target(function, preheader).map(|_| Shape { nest: self, id, header, preheader, latches })
        };
        self.loops.loops.keys().filter_map(shape).collect()
    }

    /// For each value, whether it has a use outside the innermost loop around its definition.
    pub fn used_outside(&self, function: &Function) -> Vec<bool> {
        let mut is_used = vec![false; function.value_count()];
        for &block in &self.loops.order {
            for arg in function[block].all_insns().flat_map(|user| function.args(user)) {
                let home = self.loops.innermost(function.block_of(arg));
                is_used[arg.index()] |= home.is_some_and(|home| !self.loops.contains(home, block));
            }
        }
        is_used
    }
}

fn make_preheader(function: &mut Function, header: Block, entries: &[Predecessor]) {
    if entries.iter().any(|edge| function.code(function[edge.block].terminator) == Code::IndirectJump) {
        return;
    }
    if let [entry] = *entries {
        if jump_target(function, entry.block).is_none() {
            function.split_edge(entry.block, entry.index as usize);
        }
        return;
    }
    let preheader = function.new_block();
    let phis = function[header].phis.clone();
    let phis: Values = phis.into_iter().map(|phi| function.new_phi(preheader, function.mode(phi), &[])).collect();
    for &entry in entries {
        let args: Values = edge_args(function, function[entry.block].succs[entry.index as usize]).collect();
        redirect(function, entry, preheader, &args);
    }
    Builder::new(function, preheader, rucc_tokens::Loc::UNKNOWN).jump(header);
    push_edge_args(function, header, &phis);
}

impl<'n> Shape<'n> {
    /// The header first, and each block after its dominators.
    pub fn blocks(&self) -> &'n [Block] {
        self.nest.loops.blocks(self.id)
    }

    /// The blocks that are in no inner loop, in the same order.
    pub fn own_blocks(&self) -> impl Iterator<Item = Block> + use<'n> {
        let (loops, id, mut rest) = (&self.nest.loops, self.id, self.blocks());
        std::iter::from_fn(move || {
            while let Some(inner) = loops.innermost(*rest.first()?).filter(|&inner| inner != id) {
                rest = &rest[loops.blocks(inner).len()..];
            }
            rest.split_off_first().copied()
        })
    }

    pub fn insns<'f>(&self, function: &'f Function) -> impl DoubleEndedIterator<Item = Value> + use<'n, 'f> {
        self.blocks().iter().flat_map(|&block| function[block].all_insns())
    }

    pub fn is_innermost(&self) -> bool {
        self.nest.loops[self.id].is_innermost
    }

    pub fn contains(&self, block: Block) -> bool {
        self.nest.loops.contains(self.id, block)
    }

    pub fn defines(&self, function: &Function, value: Value) -> bool {
        self.contains(function.block_of(value))
    }

    /// Whether every iteration that completes passes through `block`.
    pub fn always_runs(&self, block: Block) -> bool {
        self.latches.iter().all(|&latch| self.nest.dominators.dominates(block, latch))
    }

    /// The edges that leave the loop from `block`.
    pub fn exits_from(&self, function: &Function, block: Block) -> impl Iterator<Item = Predecessor> {
        let leaving = function[block].succ_blocks().enumerate().filter(|&(_, target)| !self.contains(target));
        leaving.map(move |(index, _)| Predecessor { block, index: index as u32 })
    }

    pub fn exits(&self, function: &Function) -> impl Iterator<Item = Predecessor> {
        self.blocks().iter().flat_map(move |&block| self.exits_from(function, block))
    }

    pub fn entry(&self) -> Predecessor {
        Predecessor { block: self.preheader, index: 0 }
    }

    /// The operand that a phi of the header gets on entry.
    pub fn initial(&self, function: &Function, phi: Value) -> Value {
        function.arg(phi, function[self.preheader].succs[0].index as usize)
    }

    /// The operand that it gets from the first latch.
    pub fn next(&self, function: &Function, phi: Value) -> Value {
        let edge = function[self.latches[0]].succs.iter().find(|edge| edge.block == self.header);
        function.arg(phi, edge.expect("a latch leads to the header").index as usize)
    }

    /// Appends to the preheader.
    pub fn before<'f>(&self, function: &'f mut Function) -> Builder<'f> {
        let loc = function.loc_of(function[self.header].terminator);
        Builder::new(function, self.preheader, loc)
    }
}
