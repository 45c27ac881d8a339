//! Copies blocks within a function, and repairs SSA form afterwards.
//!
//! Until `finish`, a value and its copies count as assignments to one variable, and an operand may name any of them.
//! So a pass can copy and rewire many times, and pay for one repair.

use crate::bindings::Copies;
use crate::edit::{Values, edge_args, live_phis, push_edge_args, redirect};
use crate::ssa::SsaBuilder;
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rucc_rtl::{Block, Code, Dominators, Function, Insn, Predecessor, Properties, Switch, Value};
use rustc_hash::FxHashMap;

pub fn can_duplicate(function: &Function, block: Block) -> bool {
    let is_unique = |insn| function.code(insn).is(Properties::UNIQUE);
    block != Block::ENTRY && function[block].label.is_none() && !function[block].all_insns().any(is_unique)
}

/// One copy of some blocks. Edges among the originals are repeated among the copies, edges that leave them go to the
/// same places, and nothing enters the copy until `take_edge`.
#[derive(Default)]
pub struct Replica {
    blocks: FxHashMap<Block, Block>,
    values: FxHashMap<Value, Value>,
}

impl Replica {
    /// The copy of `block`, or itself if it was not copied.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    /// The copy of `value`, or itself if it was not copied.
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// Makes an edge that enters one of the original blocks enter its copy instead.
    pub fn take_edge(&self, function: &mut Function, edge: Predecessor) {
        let entry = function[edge.block].succs[edge.index as usize];
        let args: Values = edge_args(function, entry).collect();
        redirect(function, edge, self.block(entry.block), &args);
    }
}

#[derive(Default)]
pub struct Duplicator {
    /// For each value that is or has a copy, the first original.
    variables: SecondaryMap<Value, PackedOption<Value>>,
    /// Pairs of a variable and one of its assignments.
    assignments: Vec<(Value, Value)>,
}

impl Duplicator {
    pub fn duplicate(&mut self, function: &mut Function, blocks: &[Block]) -> Replica {
        let mut replica = Replica::default();
        for &block in blocks {
            self.copy_contents(function, block, &mut replica);
        }
        for &block in blocks {
            let copy = replica.block(block);
            let insns: Values = function[copy].insns.iter().copied().chain([function[copy].terminator]).collect();
            for insn in insns {
                function.resolve_args(insn);
                function.args_mut(insn).iter_mut().for_each(|arg| *arg = replica.value(*arg));
            }
            for index in 0..function[block].succs.len() {
                let edge = function[block].succs[index];
                let args: Values = edge_args(function, edge).map(|arg| replica.value(arg)).collect();
                function.add_edge(copy, replica.block(edge.block));
                function[copy].succs[index].probability = edge.probability;
                push_edge_args(function, replica.block(edge.block), &args);
            }
        }
        replica
    }

    fn copy_contents(&mut self, function: &mut Function, block: Block, replica: &mut Replica) {
        let copy = function.new_block();
        replica.blocks.insert(block, copy);
        (function[copy].frequency, function[copy].unroll) = (function[block].frequency, function[block].unroll);
        for phi in live_phis(function, block).collect::<Values>() {
            let new = function.new_phi(copy, function.mode(phi), &[]);
            self.record(function, phi, new, replica);
        }
        for index in 0..function[block].insns.len() {
            let insn = function[block].insns[index];
            if !matches!(function.code(insn), Code::Alias | Code::Deleted) {
                let copied = copy_insn(function, insn);
                let new = function.push(copy, copied, function.loc_of(insn));
                self.record(function, insn, new, replica);
            }
        }
        let terminator = function[block].terminator;
        let copied = copy_insn(function, terminator);
        function.terminate(copy, copied, &[], function.loc_of(terminator));
    }

    fn record(&mut self, function: &Function, original: Value, copy: Value, replica: &mut Replica) {
        replica.values.insert(original, copy);
        if function.mode(original) == rucc_modes::Mode::VOID {
            return;
        }
        let variable = self.variables[original].expand().unwrap_or_else(|| {
            self.assignments.push((original, original));
            original
        });
        (self.variables[original], self.variables[copy]) = (variable.into(), variable.into());
        self.assignments.push((variable, copy));
    }

    /// Removes unreachable blocks, and gives each use the assignment that reaches it. No copied value, nor any copy,
    /// may have been replaced or moved meanwhile.
    pub fn finish(mut self, function: &mut Function) {
        function.remove_unreachable_blocks();
        let mut uses = self.distant_uses(function);
        let has_bindings = function.debug.as_ref().is_some_and(|info| info.has_bindings());
        let mut copies = (has_bindings && !self.assignments.is_empty()).then(Copies::default);
        if uses.is_empty() && copies.is_none() {
            return;
        }
        uses.sort_unstable();
        self.assignments.retain(|&(_, value)| !function[function.block_of(value)].is_removed());
        self.assignments.sort_unstable();
        let dominators = Dominators::new(function);
        let mut builder = SsaBuilder::new(function, &dominators);
        let mut uses = uses.chunk_by(|first, second| first.0 == second.0).peekable();
        for assignments in self.assignments.chunk_by(|first, second| first.0 == second.0) {
            let variable = assignments[0].0;
            let uses = uses.next_if(|uses| uses[0].0 == variable).unwrap_or_default();
            if uses.is_empty() && copies.is_none() {
                continue;
            }
            builder.define(
                function.mode(variable),
                assignments.iter().map(|&(_, value)| (function.block_of(value), value)),
            );
            for &(_, user, index) in uses {
                let block = function.block_of(user);
                let reaching = match function.code(user) {
                    Code::Phi => builder.at_exit(function, function[block].preds[index].block),
                    _ => builder.at_entry(function, block),
                };
                function.args_mut(user)[index] = reaching;
            }
            if let Some(copies) = &mut copies {
                copies.add(
                    &mut builder,
                    variable,
                    assignments.iter().map(|&(_, value)| (function.block_of(value), value)),
                );
            }
        }
        if let Some(copies) = copies {
            copies.rebind(function, &dominators, |value| self.variables[value].expand());
        }
    }

    /// The variable, user and operand index of each use outside the block of the assignment that it names.
    fn distant_uses(&self, function: &Function) -> Vec<(Value, Value, usize)> {
        let mut uses = Vec::new();
        for block in function.live_blocks().filter(|_| !self.assignments.is_empty()) {
            for user in function[block].all_insns().filter(|&user| function.code(user) != Code::Alias) {
                for (index, arg) in function.args(user).enumerate() {
                    let Some(variable) = self.variables[arg].expand() else { continue };
                    let place =
                        if function.code(user) == Code::Phi { function[block].preds[index].block } else { block };
                    if place != function.block_of(arg) {
                        uses.push((variable, user, index));
                    }
                }
            }
        }
        uses
    }
}

/// The same instruction, sharing nothing that a pass may edit.
fn copy_insn(function: &mut Function, value: Value) -> Insn {
    let insn = function[value];
    match insn.code {
        Code::Switch => {
            let cases = function.switches[Switch::from_u32(insn.aux())].clone();
            insn.with_aux(function.switches.push(cases).as_u32())
        }
        code if code.arity().is_none() => {
            let args: Values = function.args(value).collect();
            function.variadic(code, insn.mode, &args).with_aux(insn.aux()).with_facts(insn.facts)
        }
        _ => insn,
    }
}
