//! Jump threading: where the edge into a join decides the branches that follow, that edge gets a copy of the path
//! without them.
//!
//! Paths only lead forwards and never through a loop's header, so loops keep their shape.

use crate::duplicate::{Duplicator, Replica, can_duplicate};
use crate::edit::{branch_condition, comparison, successor_for};
use crate::knowledge::{Knowledge, is_tracked};
use crate::{cleanup, cost};
use rucc_options::OptLevel;
use rucc_rtl::{Block, Code, Dominators, Function, FunctionFlags, Globals, Predecessor, Properties, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most blocks in a path, and the most phis and instructions in a block that is looked at.
const MAX_BLOCKS: usize = 8;
const MAX_INSNS: usize = 48;
/// The most that may be copied for each branch saved.
const SIZE_PER_BRANCH: u32 = 8;
const MAX_PATH_SIZE: u32 = 20;
/// Repairing SSA form may visit the whole function for each thread.
const MAX_THREADS: usize = 1500;

/// Each block to copy, with the successor that the copy goes to. The last may keep its branch.
type Path = SmallVec<[(Block, Option<u32>); 4]>;

pub fn run(function: &mut Function, globals: &Globals) {
    if function.flags.contains(FunctionFlags::RESUMES) || function.blocks.values().all(|block| block.preds.len() < 2) {
        return;
    }
    let threads = find_threads(function, globals);
    if threads.is_empty() {
        return;
    }
    let mut duplicator = Duplicator::default();
    let mut copies: FxHashMap<&[_], Replica> = FxHashMap::default();
    for (edge, path) in &threads {
        // Paths that end alike share the copies of their ends.
        for start in (0..path.len()).rev() {
            if copies.contains_key(&path[start..]) {
                continue;
            }
            let (block, exit) = path[start];
            let replica = duplicator.duplicate(function, &[block]);
            if let Some(exit) = exit {
                function.keep_only_successor(replica.block(block), exit as usize);
            }
            if let Some(next) = copies.get(&path[start + 1..]) {
                next.take_edge(function, Predecessor { block: replica.block(block), index: 0 });
            }
            copies.insert(&path[start..], replica);
        }
        copies[&path[..]].take_edge(function, *edge);
    }
    duplicator.finish(function);
    cleanup::tidy(function);
}

/// An edge comes before the edges of its path, which are therefore unchanged when the path is copied.
fn find_threads(function: &Function, globals: &Globals) -> Vec<(Predecessor, Path)> {
    let dominators = Dominators::new(function);
    let mut finder = Finder {
        function,
        dominators: &dominators,
        knowledge: Knowledge::new(globals, Default::default()),
        uses: function.use_counts(),
        phi_values: Vec::new(),
        budget: cost::function_size(function) / 2 + 2 * MAX_PATH_SIZE,
    };
    let mut threads = Vec::new();
    for &block in &dominators.preorder {
        finder.knowledge.enter(function, &dominators, block);
        function[block].insns.iter().for_each(|&insn| finder.knowledge.learn(function, insn));
        for (successor, index) in function[block].succ_blocks().zip(0..) {
            if function[successor].preds.len() > 1 && threads.len() < MAX_THREADS {
                let (edge, mark) = (Predecessor { block, index }, finder.knowledge.mark());
                threads.extend(finder.path_from(edge).map(|path| (edge, path)));
                finder.knowledge.restore(mark);
            }
        }
        finder.knowledge.leave(function, &dominators, block);
    }
    threads
}

struct Finder<'a> {
    function: &'a Function,
    dominators: &'a Dominators,
    knowledge: Knowledge<'a>,
    uses: Vec<u32>,
    /// What the phis of the current path are.
    phi_values: Vec<(Value, Value)>,
    /// How much more the function may grow.
    budget: u32,
}

impl Finder<'_> {
    fn path_from(&mut self, mut edge: Predecessor) -> Option<Path> {
        let function = self.function;
        let per_branch = match function.options.level {
            _ if function.options.for_size => 1,
            OptLevel::O1 => SIZE_PER_BRANCH / 4,
            _ => SIZE_PER_BRANCH,
        };
        let (mut path, mut size, mut saved) = (Path::new(), 0, 0);
        let (mut best_length, mut best_size) = (0, 0);
        self.phi_values.clear();
        while path.len() < MAX_BLOCKS && size <= MAX_PATH_SIZE {
            let entry = function[edge.block].succs[edge.index as usize];
            if !self.may_copy(entry.block) {
                break;
            }
            if path.is_empty() {
                self.knowledge.assume_edge(function, edge);
            }
            size += self.evaluate(entry.block, entry.index as usize);
            let exit = self.certain_exit(entry.block);
            if exit.is_none() && !(size <= 1 && self.tests_a_comparison(entry.block)) {
                break;
            }
            path.push((entry.block, exit));
            if function[entry.block].succs.len() > 1 {
                saved += if function.code(function[entry.block].terminator) == Code::Switch { 2 } else { 1 };
                if size <= (saved * per_branch).min(MAX_PATH_SIZE).min(self.budget) {
                    (best_length, best_size) = (path.len(), size);
                }
            }
            let Some(index) = exit else { break };
            edge = Predecessor { block: entry.block, index };
        }
        path.truncate(best_length);
        self.budget -= best_size;
        (best_length > 0).then_some(path)
    }

    fn may_copy(&self, block: Block) -> bool {
        let (function, data) = (self.function, &self.function[block]);
        let comes_before = |pred| self.dominators.order_index(pred) < self.dominators.order_index(block);
        let is_small = data.phis.len() + data.insns.len() <= MAX_INSNS && data.preds.len() * data.succs.len() <= 4096;
        is_small
            && matches!(function.code(data.terminator), Code::Jump | Code::Branch | Code::Switch)
            && data.pred_blocks().all(comes_before)
            && can_duplicate(function, block)
            && data.insns.iter().all(|&insn| function.code(insn) != Code::Asm)
    }

    fn on_path(&self, value: Value) -> Value {
        if self.function.code(value) != Code::Phi {
            return value;
        }
        self.phi_values.iter().find(|&&(phi, _)| phi == value).map_or(value, |&(_, arriving)| arriving)
    }

    /// Takes in a block entered by its predecessor `index`. Returns the size of what a copy would have to keep.
    fn evaluate(&mut self, block: Block, index: usize) -> u32 {
        let function = self.function;
        for &phi in &function[block].phis {
            self.phi_values.push((phi, self.on_path(function.arg(phi, index))));
        }
        let (mut size, tested) = (0, function.args(function[block].terminator).next());
        for &insn in &function[block].insns {
            let mut vanishes = Some(insn) == tested && self.uses[insn.as_u32() as usize] == 1;
            if is_tracked(function.mode(insn)) && function.code(insn).is(Properties::PURE) {
                let known = self.knowledge.compute_with(function, insn, |arg| self.on_path(arg));
                vanishes |= known.constant().is_some();
                self.knowledge.suppose(insn, known);
            }
            size += if vanishes { 0 } else { cost::insn_size(function, insn) };
        }
        size
    }

    fn certain_exit(&self, block: Block) -> Option<u32> {
        let (function, terminator) = (self.function, self.function[block].terminator);
        let Some(operand) = function.args(terminator).next() else { return Some(0) };
        let number = self.knowledge.get(function, self.on_path(operand)).constant()?;
        Some(successor_for(function, terminator, number) as u32)
    }

    /// Whether the block's branch asks again what a comparison on the path made into a number.
    fn tests_a_comparison(&self, block: Block) -> bool {
        let function = self.function;
        let Some(condition) = branch_condition(function, block) else { return false };
        let tested = match comparison(function, condition) {
            Some((Code::Eq | Code::Ne, left, right)) if function.int_value(right) == Some(0) => left,
            _ => condition,
        };
        let mut arriving = self.on_path(tested);
        if arriving != tested && function.code(arriving) == Code::ZeroExtend {
            arriving = function.arg(arriving, 0);
        }
        arriving != tested && function.code(arriving).is(Properties::COMPARISON)
    }
}
