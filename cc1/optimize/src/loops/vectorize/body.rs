//! A loop's body as straight-line code: each block gets a condition, and each phi below the header becomes selects.
//!
//! The instructions made for this are in no block's list, so the scalar loop stays as it is.

use crate::edit::branch_condition;
use crate::loops::nest::Shape;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Block, Code, Function, Insn, Predecessor, Properties, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const MAX_BLOCKS: usize = 16;
const MAX_INSNS: usize = 256;

/// `None` always holds.
pub type Condition = Option<Value>;

pub struct Body<'s> {
    pub shape: &'s Shape<'s>,
    conditions: FxHashMap<Block, Condition>,
    selects: FxHashMap<Value, Value>,
}

/// Whether the loop is small, tests at the bottom, and does nothing but compute, load and store.
pub fn is_candidate(function: &Function, shape: &Shape) -> bool {
    let is_simple = |insn: Value| match function.code(insn) {
        Code::Mem | Code::Store => function[insn].facts.is_plain(),
        Code::Phi | Code::Jump | Code::Branch => true,
        code => code.is(Properties::PURE) && (!may_raise(function, insn) || shape.always_runs(function.block_of(insn))),
    };
    shape.is_innermost()
        && shape.blocks().len() <= MAX_BLOCKS
        && matches!(shape.latches[..], [latch] if shape.exits(function).map(|exit| exit.block).eq([latch]))
        && shape.insns(function).enumerate().all(|(count, insn)| count < MAX_INSNS && is_simple(insn))
}

/// Whether running floating arithmetic in lanes that skip it could raise an exception that the program may look for.
fn may_raise(function: &Function, insn: Value) -> bool {
    use Code::*;
    let is_arithmetic = matches!(function.code(insn), Plus | Minus | Mult | Div | Sqrt | Fma | FloatTruncate | Fix);
    is_arithmetic && function.options.has(Flag::TrappingMath) && function.mode(function.arg(insn, 0)).is_float()
}

impl<'s> Body<'s> {
    pub fn new(function: &mut Function, shape: &'s Shape<'s>) -> Self {
        let mut body = Self { shape, conditions: FxHashMap::default(), selects: FxHashMap::default() };
        body.conditions.insert(shape.header, None);
        for &block in &shape.blocks()[1..] {
            let preds = function[block].preds.clone();
            let entries: SmallVec<[Condition; 2]> = preds.iter().map(|&edge| body.of_edge(function, edge)).collect();
            let all: Option<SmallVec<[Value; 2]>> = entries.iter().copied().collect();
            let all = all.filter(|_| !shape.always_runs(block)).into_iter().flatten();
            let condition = all.reduce(|first, second| body.make(function, Code::Ior, Mode::BI, &[first, second]));
            body.conditions.insert(block, condition);
            for phi in function[block].phis.clone() {
                let mut chosen = function.arg(phi, preds.len() - 1);
                for index in (0..preds.len() - 1).rev() {
                    chosen = body.select(function, entries[index], function.arg(phi, index), chosen);
                }
                body.selects.insert(phi, body.resolve(chosen));
            }
        }
        body
    }

    fn of_edge(&self, function: &mut Function, edge: Predecessor) -> Condition {
        let taken =
            branch_condition(function, edge.block).map(|it| if edge.index == 0 { it } else { self.not(function, it) });
        self.and(function, self.condition(edge.block), taken)
    }

    pub fn condition(&self, block: Block) -> Condition {
        self.conditions[&block]
    }

    /// The select that stands for a phi, or else the value itself.
    pub fn resolve(&self, value: Value) -> Value {
        self.selects.get(&value).copied().unwrap_or(value)
    }

    pub fn arg(&self, function: &Function, insn: Value, index: usize) -> Value {
        self.resolve(function.arg(insn, index))
    }

    pub fn make(&self, function: &mut Function, code: Code, mode: Mode, operands: &[Value]) -> Value {
        function.create(self.shape.header, Insn::new(code, mode, operands), rucc_tokens::Loc::UNKNOWN)
    }

    pub fn not(&self, function: &mut Function, condition: Value) -> Value {
        self.make(function, Code::Not, Mode::BI, &[condition])
    }

    pub fn and(&self, function: &mut Function, first: Condition, second: Condition) -> Condition {
        first
            .into_iter()
            .chain(second)
            .reduce(|first, second| self.make(function, Code::And, Mode::BI, &[first, second]))
    }

    pub fn select(&self, function: &mut Function, condition: Condition, if_true: Value, if_false: Value) -> Value {
        let (if_true, if_false) = (self.resolve(if_true), self.resolve(if_false));
        let Some(condition) = condition.filter(|_| if_true != if_false) else { return if_true };
        let operands = match function.code(condition) {
            Code::Not => [function.arg(condition, 0), if_false, if_true],
            _ => [condition, if_true, if_false],
        };
        self.make(function, Code::IfThenElse, function.mode(if_true), &operands)
    }

    /// Whether one iteration can run `from` and then `to`.
    pub fn leads_to(&self, function: &Function, from: Block, to: Block) -> bool {
        let mut reached = SmallVec::<[Block; MAX_BLOCKS]>::from_elem(from, 1);
        for &block in &self.shape.blocks()[1..] {
            if function[block].pred_blocks().any(|pred| reached.contains(&pred)) {
                reached.push(block);
            }
        }
        reached.contains(&to)
    }

    /// Whether every iteration passes through one of `blocks`.
    pub fn is_covered_by(&self, function: &Function, blocks: impl Iterator<Item = Block>) -> bool {
        let mut covered: SmallVec<[Block; MAX_BLOCKS]> = blocks.collect();
        for &block in &self.shape.blocks()[1..] {
            if function[block].pred_blocks().all(|pred| covered.contains(&pred)) {
                covered.push(block);
            }
        }
        covered.contains(&self.shape.latches[0])
    }
}
