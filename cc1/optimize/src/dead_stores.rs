//! Removes stores that nothing can see: those to slots that are never read, and those that every path overwrites, or
//! outlives, before reading them.

use crate::alias::{Aliases, Location};
use crate::edit::is_floating;
use cranelift_entity::SecondaryMap;
use rucc_rtl::{Block, Code, Function, Globals, Properties, Value};

/// How many instructions the search from one store may pass. Stores to slots are more often dead.
const BUDGET: u32 = 256;
const SLOT_BUDGET: u32 = 800;
/// How many of them an alias query or an edge counts as.
const QUERY_COST: u32 = 6;

pub fn run(function: &mut Function, globals: &Globals) {
    let order = function.reverse_postorder();
    let mut writes = Vec::new();
    for &block in &order {
        let is_write = |&(_, &insn): &(usize, &Value)| {
            matches!(function.code(insn), Code::Store | Code::BlockCopy | Code::BlockSet)
                && function[insn].facts.is_plain()
        };
        writes.extend(function[block].insns.iter().enumerate().filter(is_write).map(|(position, _)| (block, position)));
    }
    if writes.is_empty() {
        return;
    }
    let mut search = Search::new(function, globals, &order);
    let mut changed = false;
    for (block, position) in writes.into_iter().rev() {
        if search.is_dead(function, block, position) {
            function.delete(function[block].insns[position]);
            changed = true;
        }
    }
    if changed {
        function.sweep();
    }
}

enum Fate {
    Read,
    Gone,
    Open,
}

struct Search<'g> {
    aliases: Aliases<'g>,
    /// The roots that some load or copy reads from.
    is_read: SecondaryMap<Value, bool>,
    positions: SecondaryMap<Block, u32>,
    /// The store whose search last reached each block.
    visits: SecondaryMap<Block, Option<Value>>,
    pending: Vec<Block>,
    budget: u32,
}

impl<'g> Search<'g> {
    fn new(function: &Function, globals: &'g Globals, order: &[Block]) -> Self {
        let aliases = Aliases::new(function, globals, order);
        let (mut is_read, mut positions) = (SecondaryMap::new(), SecondaryMap::new());
        for (&block, position) in order.iter().zip(0..) {
            positions[block] = position;
            for root in function[block].insns.iter().filter_map(|&insn| aliases.read(function, insn)?.root()) {
                is_read[root] = true;
            }
        }
        Self { aliases, is_read, positions, visits: SecondaryMap::new(), pending: Vec::new(), budget: 0 }
    }

    fn is_dead(&mut self, function: &Function, mut block: Block, position: usize) -> bool {
        let store = function[block].insns[position];
        let Some(location) = self.aliases.written(function, store) else { return false };
        if location.is_local() && location.root().is_some_and(|root| !self.is_read[root]) {
            return true;
        }
        let is_in_frame = location.root().is_some_and(|root| function.code(root) == Code::SlotRef);
        self.budget = if is_in_frame { SLOT_BUDGET } else { BUDGET };
        self.pending.clear();
        let mut start = position + 1;
        loop {
            match self.scan(function, &location, block, start) {
                Fate::Read => return false,
                Fate::Gone => {}
                Fate::Open if function[block].succs.is_empty() && !is_in_frame => return false,
                Fate::Open => {
                    for next in function[block].succ_blocks() {
                        // A loop may never end, and may give the base a new value.
                        let goes_back = self.positions[next] <= self.positions[block];
                        self.budget = self.budget.saturating_sub(QUERY_COST);
                        if self.budget == 0 || (goes_back && !(is_in_frame && is_floating(function, location.base))) {
                            return false;
                        }
                        if self.visits[next].replace(store) != Some(store) {
                            self.pending.push(next);
                        }
                    }
                }
            }
            let Some(next) = self.pending.pop() else { return true };
            (block, start) = (next, 0);
        }
    }

    fn scan(&mut self, function: &Function, location: &Location, block: Block, start: usize) -> Fate {
        for &insn in function[block].insns[start..].iter().chain([&function[block].terminator]) {
            self.budget = self.budget.saturating_sub(1);
            if self.budget == 0 {
                return Fate::Read;
            }
            if !function.code(insn).is(Properties::READS | Properties::WRITES) {
                continue;
            }
            self.budget = self.budget.saturating_sub(QUERY_COST);
            if self.aliases.may_read(function, insn, location) {
                return Fate::Read;
            }
            if self.aliases.written(function, insn).is_some_and(|written| written.position_of(location).is_some()) {
                return Fate::Gone;
            }
        }
        Fate::Open
    }
}
