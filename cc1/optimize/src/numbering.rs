//! Value numbering: one walk down the dominator tree that simplifies each instruction, replaces those that repeat
//! earlier ones, forwards memory to loads, and decides branches, with all that `knowledge` has gathered on the way.

mod accesses;
mod phis;

use crate::alias::{Aliases, has_memory_arguments};
use crate::available::Search;
use crate::edit::{Values, branch_condition, is_word, only_pred};
use crate::knowledge::{Knowledge, cycles};
use crate::simplify::{Simplifier, Stage};
use crate::{cleanup, dead_code};
use cranelift_entity::SecondaryMap;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Behavior, Block, Code, Dominators, Function, Globals, Insn, Loops, Properties, Switch, Value};
use rustc_hash::FxHashMap;

/// While the function may yet be inlined.
pub fn run_early(function: &mut Function, globals: &Globals) {
    number(function, globals, Stage::Early, false);
}

pub fn run(function: &mut Function, globals: &Globals) {
    number(function, globals, Stage::Inlined, false);
}

/// Also works out the constants and ranges that loops carry.
pub fn run_with_ranges(function: &mut Function, globals: &Globals) {
    number(function, globals, Stage::Inlined, function.options.has(Flag::TreeCcp));
}

/// Simplifies the selects that if-conversion has left in loops, for the loop passes to see.
pub fn run_for_loops(function: &mut Function, globals: &Globals) {
    let has_select = |block: &Block| function[*block].insns.iter().any(|&insn| function.code(insn) == Code::IfThenElse);
    let blocks: Vec<Block> = function.live_blocks().filter(has_select).collect();
    if blocks.is_empty() {
        return;
    }
    let loops = Loops::new(function, &Dominators::new(function));
    if blocks.iter().any(|&block| loops.innermost(block).is_some_and(|id| loops[id].is_innermost)) {
        run(function, globals);
        dead_code::run(function, globals);
    }
}

/// Just before lowering.
pub fn run_final(function: &mut Function, globals: &Globals) {
    number(
        function,
        globals,
        Stage::Final,
        function.options.has(Flag::TreeVrp) && function.options.has(Flag::ExpensiveOptimizations),
    );
}

fn number(function: &mut Function, globals: &Globals, stage: Stage, analyzes_loops: bool) {
    let dominators = Dominators::new(function);
    let carried = if analyzes_loops { cycles::analyze(function, globals, &dominators) } else { Default::default() };
    let forwards_memory = function.options.has(Flag::TreeFre);
    let mut walk = Walk {
        aliases: forwards_memory.then(|| Aliases::new(function, globals, &dominators.order)),
        simplifier: Simplifier::new(function, globals, &dominators, Knowledge::new(globals, carried), stage),
        search: Search::default(),
        accessed: SecondaryMap::new(),
        is_visited: SecondaryMap::new(),
        pure_calls: FxHashMap::default(),
        pending: Vec::new(),
    };
    dominators.preorder.iter().for_each(|&block| walk.visit_block(block));
    if stage > Stage::Early {
        function.drop_assumptions();
    }
    cleanup::tidy(function);
}

struct Walk<'a> {
    simplifier: Simplifier<'a>,
    aliases: Option<Aliases<'a>>,
    search: Search,
    /// For a base address, a filter of the offsets that have been accessed so far.
    accessed: SecondaryMap<Value, u64>,
    is_visited: SecondaryMap<Block, bool>,
    /// For each block so far, the `pure` calls whose memory is unchanged at its end.
    pure_calls: FxHashMap<Block, Values>,
    /// The rest of the current block, in reverse order.
    pending: Vec<Value>,
}

impl Walk<'_> {
    fn visit_block(&mut self, block: Block) {
        let (s, dominators) = (&mut self.simplifier.out, self.simplifier.dominators);
        let is_cut_off = |parent: Block| {
            s[parent].is_removed() || s[block].pred_blocks().all(|pred| dominators.dominates(block, pred))
        };
        if dominators.parent(block).is_some_and(is_cut_off) {
            return s.remove_block(block);
        }
        s.block = block;
        self.simplifier.knowledge.enter(self.simplifier.out.function, dominators, block);
        if let Some(calls) = only_pred(&self.simplifier, block).and_then(|pred| self.pure_calls.get(&pred.block)) {
            self.pure_calls.insert(block, calls.clone());
        }
        self.visit_phis(block);
        self.pending.extend(self.simplifier[block].insns.drain(..).rev());
        while let Some(insn) = self.pending.pop() {
            self.simplifier.out.loc = self.simplifier.loc_of(insn);
            self.visit_insn(insn);
        }
        self.visit_terminator(block);
        self.is_visited[block] = true;
        self.simplifier.knowledge.leave(self.simplifier.out.function, dominators, block);
    }

    fn visit_insn(&mut self, insn: Value) {
        let code = self.simplifier.code(insn);
        if code.is(Properties::PURE) {
            return self.simplifier.visit(insn);
        }
        self.simplifier.update_operands(insn);
        if !self.pure_calls.is_empty() && self.simplifier.has_effects(insn, self.simplifier.globals) {
            self.pure_calls.remove(&self.simplifier.out.block);
        }
        match code {
            Code::Mem => self.visit_load(insn),
            Code::Store => self.visit_store(insn),
            Code::BlockCopy | Code::BlockSet => self.visit_block_operation(insn),
            Code::Call => self.visit_call(insn),
            Code::Unspec if let Some(earlier) = self.simplifier.equal_call(insn) => {
                self.simplifier.replace_insn(insn, earlier)
            }
            _ => self.simplifier.keep(insn),
        }
    }

    fn visit_call(&mut self, call: Value) {
        let s = &mut self.simplifier;
        if let Some((result, work)) = s.fold_call(call) {
            self.pending.extend(work.into_iter().rev());
            return s.replace_insn(call, result);
        }
        let behavior = s.call_behavior(call, s.globals);
        if behavior.contains(Behavior::CONST)
            && !has_memory_arguments(s, call)
            && let Some(earlier) = s.equal_call(call)
        {
            return s.replace_insn(call, earlier);
        }
        if behavior.contains(Behavior::PURE) && s.call_data(call).signature.results.len() == 1 && s.has(Flag::TreeFre) {
            let calls = self.pure_calls.entry(s.out.block).or_default();
            let is_same = |&&earlier: &&Value| s.mode(earlier) == s.mode(call) && s.args(earlier).eq(s.args(call));
            if let Some(&earlier) = calls.iter().find(is_same) {
                return s.replace_insn(call, earlier);
            }
            calls.extend((calls.len() < calls.inline_size()).then_some(call));
        }
        s.keep(call);
        if behavior.contains(Behavior::NORETURN) {
            self.end_block_here();
        }
    }

    /// Drops the rest of the current block, but for the results of the call just made.
    fn end_block_here(&mut self) {
        let s = &mut self.simplifier;
        while let Some(result) = self.pending.pop_if(|insn| s.code(*insn) == Code::Result) {
            s.keep(result);
        }
        for insn in self.pending.drain(..) {
            let undefined = s.out.function.undefined(s.out.function.mode(insn));
            s.replace(insn, undefined);
        }
        s.out.end(Insn::new(Code::Unreachable, Mode::VOID, &[]), &[]);
    }

    fn visit_terminator(&mut self, block: Block) {
        let s = &mut self.simplifier;
        let terminator = s[block].terminator;
        match s.code(terminator) {
            // A constant would need an instruction of its own.
            Code::Return => s.resolve_args(terminator),
            _ => s.update_operands(terminator),
        }
        if let Some(condition) = branch_condition(s, block).filter(|&condition| s.code(condition) == Code::Not) {
            let opposite = s.arg(condition, 0);
            s.args_mut(terminator)[0] = opposite;
            s.swap_successors(block, 0, 1);
        }
        if s.code(terminator) == Code::Switch {
            self.drop_impossible_cases(terminator);
        }
        if let Some(index) = cleanup::certain_successor(&self.simplifier, block) {
            self.simplifier.keep_only_successor(block, index);
        }
    }

    fn drop_impossible_cases(&mut self, switch: Value) {
        let s = &mut self.simplifier;
        let (operand, id) = (s.arg(switch, 0), Switch::from_u32(s[switch].aux()));
        if is_word(s.mode(operand)) {
            let known = s.known(operand);
            s.switches[id].retain(|case| case.high >= known.min && case.low <= known.max);
        }
    }
}
