//! Builds pruned SSA form, one variable at a time.
//!
//! Phis may be needed in the iterated dominance frontier of a variable's definitions, but one is made only when a read
//! reaches it. The CFG must not change while a builder lives.

use cranelift_entity::EntityRef;
use rucc_modes::Mode;
use rucc_rtl::{Block, Dominators, Function, Value};
use smallvec::SmallVec;

/// With at most this many definitions and phis, comparing them is quicker than climbing the dominator tree.
const FEW_SITES: usize = 8;

/// What a block does with the current variable.
#[derive(Clone, Copy, Default)]
struct Site {
    /// The rest holds only for the variable with this number.
    variable: u32,
    needs_phi: bool,
    at_entry: Option<Value>,
    defined: Option<Value>,
}

pub struct SsaBuilder<'d> {
    dominators: &'d Dominators,
    frontiers: Vec<SmallVec<[Block; 2]>>,
    sites: Vec<Site>,
    variable: u32,
    mode: Mode,
    /// The blocks that define the variable, and once `has_frontier`, those that need a phi.
    changing: Vec<Block>,
    has_frontier: bool,
    incomplete: Vec<Value>,
    path: Vec<Block>,
}

impl<'d> SsaBuilder<'d> {
    pub fn new(function: &Function, dominators: &'d Dominators) -> Self {
        let mut frontiers = vec![SmallVec::<[Block; 2]>::new(); function.blocks.len()];
        for &join in dominators.order.iter().filter(|&&block| function[block].preds.len() > 1) {
            for pred in function[join].pred_blocks() {
                let above = std::iter::successors(Some(pred), |&block| dominators.parent(block));
                for block in above.take_while(|&block| Some(block) != dominators.parent(join)) {
                    if frontiers[block.index()].last() == Some(&join) {
                        break;
                    }
                    frontiers[block.index()].push(join);
                }
            }
        }
        Self {
            dominators,
            sites: vec![Site::default(); frontiers.len()],
            frontiers,
            variable: 0,
            mode: Mode::VOID,
            changing: Vec::new(),
            has_frontier: false,
            incomplete: Vec::new(),
            path: Vec::new(),
        }
    }

    /// Starts on a variable, given its value at the end of each block that sets it.
    pub fn define(&mut self, mode: Mode, definitions: impl IntoIterator<Item = (Block, Value)>) {
        (self.variable, self.mode, self.has_frontier) = (self.variable + 1, mode, false);
        self.changing.clear();
        for (block, value) in definitions {
            self.site(block).defined = Some(value);
            self.changing.push(block);
        }
    }

    /// The variable's value at the start of `block`.
    pub fn at_entry(&mut self, function: &mut Function, block: Block) -> Value {
        let value = self.find_at_entry(function, block);
        while let Some(phi) = self.incomplete.pop() {
            let join = function.block_of(phi);
            for index in 0..function[join].preds.len() {
                let pred = function[join].preds[index].block;
                let operand = self.site(pred).defined.unwrap_or_else(|| self.find_at_entry(function, pred));
                function.args_mut(phi)[index] = operand;
            }
        }
        value
    }

    pub fn at_exit(&mut self, function: &mut Function, block: Block) -> Value {
        self.site(block).defined.unwrap_or_else(|| self.at_entry(function, block))
    }

    /// The blocks where different values of the variable meet, each with its phi if a read has needed that.
    pub fn merges(&mut self) -> impl Iterator<Item = (Block, Option<Value>)> {
        self.mark_frontier();
        let sites = self.changing.iter().map(|&block| (block, self.sites[block.index()]));
        sites.filter(|(_, site)| site.needs_phi).map(|(block, site)| (block, site.at_entry))
    }

    fn site(&mut self, block: Block) -> &mut Site {
        let site = &mut self.sites[block.index()];
        if site.variable != self.variable {
            *site = Site { variable: self.variable, ..Site::default() };
        }
        site
    }

    fn find_at_entry(&mut self, function: &mut Function, mut block: Block) -> Value {
        if let [only] = self.changing[..]
            && only != block
            && self.dominators.dominates(only, block)
            && let Some(value) = self.site(only).defined
        {
            return value;
        }
        self.mark_frontier();
        let value = loop {
            let site = *self.site(block);
            if let Some(value) = site.at_entry {
                break value;
            }
            self.path.push(block);
            if site.needs_phi {
                break self.new_phi(function, block);
            }
            let Some(above) = self.next_above(block) else { break function.undefined(self.mode) };
            if let Some(value) = self.site(above).defined {
                break value;
            }
            block = above;
        };
        for block in self.path.drain(..) {
            self.sites[block.index()].at_entry = Some(value);
        }
        value
    }

    /// A strict dominator of `block`, with no change to the variable between the two.
    fn next_above(&self, block: Block) -> Option<Block> {
        if self.changing.len() > FEW_SITES {
            return self.dominators.parent(block);
        }
        let above = self.changing.iter().filter(|&&site| site != block && self.dominators.dominates(site, block));
        above.copied().max_by_key(|&site| self.dominators.depth(site))
    }

    fn mark_frontier(&mut self) {
        if std::mem::replace(&mut self.has_frontier, true) {
            return;
        }
        let mut next = 0;
        while let Some(&block) = self.changing.get(next) {
            next += 1;
            for index in 0..self.frontiers[block.index()].len() {
                let join = self.frontiers[block.index()][index];
                let site = self.site(join);
                if !std::mem::replace(&mut site.needs_phi, true) && site.defined.is_none() {
                    self.changing.push(join);
                }
            }
        }
    }

    fn new_phi(&mut self, function: &mut Function, block: Block) -> Value {
        let phi = crate::edit::blank_phi(function, block, self.mode);
        self.incomplete.push(phi);
        phi
    }
}
