//! Simplifies and numbers one instruction at a time, in a walk down the dominator tree.
//!
//! An instruction is folded, then looked up among those that dominate it, then offered to the rules in `rules/`. What a
//! rule builds goes through the same steps, and lands at the end of the current block.

mod comparisons;
mod demanded;
pub mod integers;
mod library;
mod math;
mod memory;
mod reals;
mod strings;

#[allow(clippy::all, unused, irrefutable_let_patterns)]
mod rules {
    use super::{Simplifier, integers::*};
    use crate::edit::is_word;
    use rucc_modes::Mode;
    use rucc_options::Flag;
    use rucc_rtl::{Code, Facts, Value};

    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}

pub use library::string_at;

use crate::edit::{Values, is_word};
use crate::knowledge::{Knowledge, Known, is_tracked};
use cranelift_entity::SecondaryMap;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Block, Builder, Code, Dominators, Facts, Function, Globals, Insn, Properties, Value, fold};
use rucc_tokens::Loc;
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::ops::{Deref, DerefMut};

/// How deeply rules may nest, and how many instructions they may make from one.
const MAX_DEPTH: u32 = 10;
const MAX_BUILT: u32 = 100;

/// How far along the pipeline the function is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// It may yet be inlined.
    Early,
    Inlined,
    /// Only lowering follows.
    Final,
}

/// What an instruction computes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    code: Code,
    mode: Mode,
    /// Of an `unspec`.
    builtin: u16,
    words: [u32; 3],
}

pub struct Simplifier<'a> {
    pub out: Builder<'a>,
    pub globals: &'a Globals,
    pub dominators: &'a Dominators,
    pub knowledge: Knowledge<'a>,
    stage: Stage,
    numbers: FxHashMap<Key, Value>,
    /// Estimates, which only steer the choice among right answers.
    uses: SecondaryMap<Value, u32>,
    depth: u32,
    built: u32,
}

impl Deref for Simplifier<'_> {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        self.out.function
    }
}

impl DerefMut for Simplifier<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Function {
        self.out.function
    }
}

impl<'a> Simplifier<'a> {
    pub fn new(
        function: &'a mut Function,
        globals: &'a Globals,
        dominators: &'a Dominators,
        knowledge: Knowledge<'a>,
        stage: Stage,
    ) -> Self {
        let (mut uses, mut count) = (SecondaryMap::with_capacity(function.value_count()), 0);
        for insn in dominators.order.iter().flat_map(|&block| function[block].all_insns()) {
            function.raw_args(insn).iter().for_each(|&arg| uses[arg] += 1);
            count += 1;
        }
        let numbers = FxHashMap::with_capacity_and_hasher(count / 2, Default::default());
        let out = Builder::new(function, Block::ENTRY, Loc::UNKNOWN);
        Self { out, globals, dominators, knowledge, stage, numbers, uses, depth: 0, built: 0 }
    }

    /// Takes a pure instruction of the current block that is in no list, and either appends or replaces it.
    pub fn visit(&mut self, insn: Value) {
        if self.depth == 0 {
            self.built = 0;
        }
        let simpler = self.simplify(insn);
        if simpler != insn {
            self.replace_insn(insn, simpler);
        }
    }

    /// Appends an instruction as it is.
    pub fn keep(&mut self, insn: Value) {
        let block = self.out.block;
        self[block].insns.push(insn);
        self.knowledge.learn(self.out.function, insn);
    }

    pub fn replace_insn(&mut self, old: Value, new: Value) {
        self.uses[new] = self.uses[new].saturating_add(self.uses[old]);
        self.release_operands(old, 2);
        self.replace(old, new);
    }

    fn release_operands(&mut self, insn: Value, depth: u32) {
        for index in 0..self.raw_args(insn).len() {
            let arg = self.arg(insn, index);
            self.uses[arg] = self.uses[arg].saturating_sub(1);
            if self.uses[arg] == 0 && depth > 0 && self.code(arg).is(Properties::PURE) {
                self.release_operands(arg, depth - 1);
            }
        }
    }

    /// Resolves the operands, and puts in the numbers that they are known to be here.
    #[inline]
    pub fn update_operands(&mut self, insn: Value) {
        self.resolve_args(insn);
        for index in 0..self.raw_args(insn).len() {
            let arg = self.raw_args(insn)[index];
            if let Some(number) = self.knowledge.learned_constant(arg) {
                let constant = self.out.function.int(self.out.function.mode(arg), number);
                self.args_mut(insn)[index] = constant;
                self.uses[arg] = self.uses[arg].saturating_sub(1);
            }
        }
    }

    /// Runs a helper that emits pure instructions through the builder, and simplifies them.
    pub fn emitting(&mut self, emit: impl FnOnce(&mut Builder) -> Value) -> Value {
        let mut result = Value::from_u32(0);
        for insn in self.detached(|out| result = emit(out)) {
            self.visit(insn);
        }
        self.resolve(result)
    }

    /// Runs a helper that emits instructions through the builder, and returns them in no list.
    fn detached(&mut self, emit: impl FnOnce(&mut Builder)) -> Values {
        let block = self.out.block;
        let start = self[block].insns.len();
        emit(&mut self.out);
        let emitted: Values = self[block].insns.drain(start..).collect();
        emitted.iter().for_each(|&insn| self.count_uses_by(insn));
        emitted
    }

    fn count_uses_by(&mut self, insn: Value) {
        self.out.function.args(insn).for_each(|arg| self.uses[arg] += 1);
    }

    /// Returns the instruction itself, now appended, or a value that stands for it.
    fn simplify(&mut self, insn: Value) -> Value {
        self.update_operands(insn);
        if let Some(folded) = self.fold(insn) {
            return folded;
        }
        self.put_constant_last(insn);
        let mode = self.mode(insn);
        let known = if is_tracked(mode) { self.knowledge.compute(self, insn) } else { Known::any(mode) };
        if let Some(number) = known.constant() {
            return self.int(mode, number);
        }
        self.infer_no_overflow(insn);
        let key = self.key(insn);
        if let Some(earlier) = self.dominating(key) {
            return self.merge_into(earlier, insn, known);
        }
        if self.depth < MAX_DEPTH && self.built < MAX_BUILT {
            self.depth += 1;
            let simpler = rules::apply_rules(self, insn);
            self.depth -= 1;
            if let Some(simpler) = simpler {
                return simpler;
            }
        }
        let block = self.out.block;
        self[block].insns.push(insn);
        self.numbers.insert(key, insn);
        self.knowledge.define(insn, known);
        insn
    }

    fn fold(&mut self, insn: Value) -> Option<Value> {
        let is_undefined = |function: &Function, arg: Value| function.code(arg) == Code::Undefined;
        match self.code(insn) {
            Code::ConstantP => return self.constant_p(insn),
            Code::IfThenElse if is_undefined(self, self.arg(insn, 1)) => return Some(self.arg(insn, 2)),
            Code::IfThenElse if is_undefined(self, self.arg(insn, 2)) => return Some(self.arg(insn, 1)),
            Code::Subreg | Code::Truncate if is_undefined(self, self.arg(insn, 0)) => {
                return Some(self.out.function.undefined(self.out.function.mode(insn)));
            }
            _ => {}
        }
        let mut is_constant = true;
        for index in 0..self.raw_args(insn).len() {
            let arg = self.raw_args(insn)[index];
            // Zero is as good as any value, and keeps the defined bits of a half-filled word.
            if is_undefined(self, arg) && is_word(self.mode(arg)) {
                let zero = self.out.function.int(self.out.function.mode(arg), 0);
                self.args_mut(insn)[index] = zero;
            } else {
                is_constant &= self.is_constant(arg);
            }
        }
        if is_constant { fold::instruction(self, insn) } else { None }
    }

    fn put_constant_last(&mut self, insn: Value) {
        let data = self[insn];
        let may_swap = data.commutes() || data.code.is(Properties::COMPARISON);
        if may_swap && self.is_constant(self.arg(insn, 0)) && !self.is_constant(self.arg(insn, 1)) {
            let operands = [self.arg(insn, 1), self.arg(insn, 0)];
            self[insn] = Insn::new(data.code.swapped(), data.mode, &operands).with_facts(data.facts - Facts::IN_BOUNDS);
        }
    }

    fn infer_no_overflow(&mut self, insn: Value) {
        let Insn { code, mode, facts, .. } = self[insn];
        if matches!(code, Code::Plus | Code::Minus | Code::Mult)
            && mode == Mode::SI
            && !facts.contains(Facts::NO_OVERFLOW)
            && self.known(self.arg(insn, 0)).stays_in_range(code, self.known(self.arg(insn, 1)))
        {
            self[insn].facts |= Facts::NO_OVERFLOW;
        }
    }

    fn key(&self, insn: Value) -> Key {
        let data = &self[insn];
        let mut key = Key { code: data.code, mode: data.mode, builtin: 0, words: [0, 0, data.aux()] };
        match data.code {
            Code::Call => key.words = [u32::MAX; 3],
            Code::Unspec => key.builtin = data.aux() as u16,
            _ => {}
        }
        key.words.iter_mut().zip(self.raw_args(insn)).for_each(|(word, arg)| *word = arg.as_u32());
        if key.words[0] > key.words[1] && (data.commutes() || data.code.is(Properties::COMPARISON)) {
            key.words.swap(0, 1);
            key.code = if data.commutes() { data.code } else { data.code.swapped() };
        }
        key
    }

    #[inline]
    fn dominating(&self, key: Key) -> Option<Value> {
        self.numbers
            .get(&key)
            .copied()
            .filter(|&earlier| self.dominators.dominates(self.block_of(earlier), self.out.block))
    }

    /// Lets `earlier` stand for `insn`, so it keeps only the facts of both. `known` is what `insn` gives here.
    fn merge_into(&mut self, earlier: Value, insn: Value, known: Known) -> Value {
        let mut shared = self[earlier].facts & self[insn].facts;
        if self.raw_args(earlier).first() != self.raw_args(insn).first() {
            shared -= Facts::IN_BOUNDS;
        }
        if shared != self[earlier].facts {
            self[earlier].facts = shared;
            self.knowledge.forget(self.out.function, earlier);
        }
        if is_tracked(self.mode(insn)) {
            self.knowledge.refine(self.out.function, earlier, known, 0);
        }
        earlier
    }

    /// An earlier instruction that must give what this `unspec`, or call of a `const` function, gives. If there is
    /// none, this one is noted.
    pub fn equal_call(&mut self, call: Value) -> Option<Value> {
        let has_one_result = self.code(call) == Code::Unspec || self.call_data(call).signature.results.len() == 1;
        if self.raw_args(call).len() > 3 || !has_one_result {
            return None;
        }
        let key = self.key(call);
        self.dominating(key).or_else(|| self.numbers.insert(key, call).and(None))
    }

    fn add(&mut self, insn: Insn) -> Value {
        self.built += 1;
        let value = self.out.function.create(self.out.block, insn, self.out.loc);
        let simpler = self.simplify(value);
        if simpler == value {
            self.count_uses_by(value);
        }
        simpler
    }

    /// An operation other than a conversion, on scalars unless it gives the mode of its operands.
    pub fn build(&mut self, code: Code, operands: &[Value], facts: Facts) -> Value {
        let mode = if code.is(Properties::COMPARISON) {
            Mode::BI
        } else {
            self.mode(operands[usize::from(code == Code::IfThenElse)])
        };
        self.add(Insn::new(code, mode, operands).with_facts(facts))
    }

    /// A conversion. Between integers it is left out, or made a truncation, as the modes require.
    pub fn convert(&mut self, code: Code, mode: Mode, operand: Value) -> Value {
        let resizes = matches!(code, Code::ZeroExtend | Code::SignExtend | Code::Truncate);
        match mode.bits().cmp(&self.mode(operand).bits()) {
            _ if mode == self.mode(operand) => operand,
            Ordering::Less if resizes => self.add(Insn::new(Code::Truncate, mode, &[operand])),
            _ => self.add(Insn::new(code, mode, &[operand])),
        }
    }

    #[inline]
    pub fn known(&self, value: Value) -> Known {
        self.knowledge.get(self, value)
    }

    #[inline]
    pub fn is_used_once(&self, value: Value) -> bool {
        self.uses[value] <= 1
    }

    fn is_final(&self) -> bool {
        self.stage == Stage::Final
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.options.has(flag)
    }

    /// The lane that `select` takes from `changed`, which is `vector` with `lane` put in.
    fn lane_after_set(&mut self, select: Value, changed: Value, vector: Value, lane: Value) -> Value {
        let Insn { mode, .. } = self[select];
        let index = self[select].aux();
        if index == self[changed].aux() {
            lane
        } else {
            self.add(Insn::new(Code::VecSelect, mode, &[vector]).with_aux(index))
        }
    }
}
