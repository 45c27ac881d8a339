//! Partial redundancy elimination: a load at a join, whose value is at hand on the frequent edges, moves to the others.

use crate::alias::{Aliases, Location};
use crate::available::{Search, Start, moved_value};
use crate::cleanup;
use crate::cost::estimate_frequencies;
use crate::edit::{Values, access_size, is_floating, split_offset};
use rucc_rtl::{Block, Builder, Code, Dominators, Function, FunctionFlags, Globals, Loops, Properties, Value};
use smallvec::SmallVec;

/// The new loads may run at most this often, compared with the old one.
const WORTHWHILE: f32 = 0.75;
const MAX_NEW_LOADS: usize = 2;
const MAX_PREDECESSORS: usize = 16;
/// How far into its block a load may be.
const MAX_POSITION: usize = 32;

pub fn run(function: &mut Function, globals: &Globals) {
    if function.flags.contains(FunctionFlags::RESUMES) || function.blocks.values().all(|block| block.preds.len() < 2) {
        return;
    }
    let dominators = Dominators::new(function);
    estimate_frequencies(function, globals, &Loops::new(function, &dominators));
    let aliases = Aliases::new(function, globals, &dominators.order);
    let mut mover = Mover { globals, aliases, search: Search::default() };
    let mut changed = false;
    // Later joins first, so that a load that has moved can move again.
    for &join in dominators.order.iter().rev() {
        if (2..=MAX_PREDECESSORS).contains(&function[join].preds.len()) {
            for position in 0..function[join].insns.len().min(MAX_POSITION) {
                changed |= mover.move_load(function, join, position).is_some();
            }
        }
    }
    if changed {
        cleanup::tidy(function);
    }
}

struct Mover<'g> {
    globals: &'g Globals,
    aliases: Aliases<'g>,
    search: Search,
}

impl Mover<'_> {
    fn move_load(&mut self, function: &mut Function, join: Block, position: usize) -> Option<()> {
        let load = function[join].insns[position];
        let locations = self.locations_on_edges(function, join, position)?;
        let (mut is_missing, mut frequency, mut is_invariant) = (SmallVec::<[bool; 4]>::new(), 0.0, true);
        for (edge, location) in function[join].preds.iter().zip(&locations) {
            let is_found = self.find(function, edge.block, location, load);
            is_missing.push(!is_found);
            if is_found {
                is_invariant &= self.search.sources.iter().all(|&(_, source)| source == load);
            } else {
                frequency += function.edge_frequency(edge.block, edge.index as usize);
            }
        }
        let limit = if function.options.for_size { 1 } else { MAX_NEW_LOADS };
        let count = is_missing.iter().filter(|&&is_missing| is_missing).count();
        // Hoisting out of loops is left to the pass that weighs register pressure.
        if is_invariant || count > limit || frequency > function[join].frequency * WORTHWHILE {
            return None;
        }
        let (insn, mut values) = (function[load], Values::new());
        for (index, location) in locations.iter().enumerate() {
            let edge = function[join].preds[index];
            values.push(if !is_missing[index] && self.find(function, edge.block, location, load) {
                self.search.value(function, insn.mode)
            } else {
                let is_critical = function[edge.block].succs.len() > 1;
                let block = if is_critical { function.split_edge(edge.block, edge.index as usize) } else { edge.block };
                let mut out = Builder::new(function, block, function.loc_of(load));
                let address = out.offset(location.base, location.offset);
                out.load(insn.mode, address, insn.access())
            });
        }
        let phi = function.new_phi(join, insn.mode, &values);
        function.replace(load, phi);
        Some(())
    }

    /// What the load would read at the end of each predecessor, if it is a load that can be done there.
    fn locations_on_edges(&self, function: &Function, join: Block, position: usize) -> Option<SmallVec<[Location; 4]>> {
        let load = function[join].insns[position];
        if function.code(load) != Code::Mem || !function[load].facts.is_plain() {
            return None;
        }
        let location = self.aliases.accessed(function, load);
        let is_local = function.block_of(location.base) == join && !is_floating(function, location.base);
        let is_barrier = |&insn: &Value| match function.code(insn) {
            Code::Call | Code::Asm | Code::Alloca => function.has_effects(insn, self.globals),
            code => {
                code.is(Properties::READS | Properties::WRITES) && self.aliases.may_write(function, insn, &location)
            }
        };
        if (is_local && function.code(location.base) != Code::Phi)
            || function[join].insns[..position].iter().any(is_barrier)
        {
            return None;
        }
        let on_edge = |index| {
            if !is_local {
                return location;
            }
            let (base, offset) = split_offset(function, function.arg(location.base, index));
            let mut moved = self.aliases.location(function, base, access_size(function.mode(load)), location.alias_set);
            moved.offset = moved.offset.wrapping_add(offset).wrapping_add(location.offset);
            moved
        };
        Some((0..function[join].preds.len()).map(on_edge).collect())
    }

    /// Whether, at the end of `block`, some value holds what `load` would give for the location.
    fn find(&mut self, function: &Function, block: Block, location: &Location, load: Value) -> bool {
        let start = Start { block, before: &function[block].insns, after_reversed: &[], access: None };
        let is_exact = |&(_, source): &(Block, Value)| moved_value(function, source, function.mode(load)).is_some();
        self.search.run(function, &self.aliases, location, &start, |_| true) && self.search.sources.iter().all(is_exact)
    }
}
