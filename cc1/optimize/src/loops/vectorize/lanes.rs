//! Gives the stores and reductions of a loop, and the scalar values that they need, their nodes in a recipe.

use super::accesses::{Access, Accesses};
use super::body::Body;
use super::integers::Fit;
use super::recipe::{Node, Recipe, Step};
use super::reductions::Reduction;
use crate::edit::{access_mode, is_floating, is_word};
use crate::knowledge::{Known, is_tracked, transfer};
use crate::loops::evolution::Evolutions;
use crate::loops::linear::Extension;
use rucc_modes::Mode;
use rucc_rtl::{Code, Function, Globals, Properties, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How far the ranges of invariants are traced back.
const OUTSIDE_DEPTH: u32 = 3;

pub const UNPACK_SIGNED: Step = Step::Spread([Code::VecUnpacksLo, Code::VecUnpacksHi]);
pub const UNPACK_UNSIGNED: Step = Step::Spread([Code::VecUnpackuLo, Code::VecUnpackuHi]);

pub struct Translator<'a, 's> {
    pub function: &'a mut Function,
    globals: &'a Globals,
    evolutions: &'a mut Evolutions<'s>,
    pub body: &'a Body<'s>,
    pub recipe: Recipe,
    /// The size of the narrowest element that the loop accesses or reduces to.
    narrowest: u32,
    ranges: FxHashMap<Value, Known>,
    source_sizes: FxHashMap<Value, u32>,
    nodes: FxHashMap<(Value, Mode), Option<Node>>,
}

/// The integer lane of 1, 2, 4 or 8 bytes.
pub fn int(size: u32) -> Mode {
    Mode::int_of_size(size.into()).expect("the size of a lane")
}

impl<'a, 's> Translator<'a, 's> {
    pub fn new(
        function: &'a mut Function,
        globals: &'a Globals,
        evolutions: &'a mut Evolutions<'s>,
        body: &'a Body<'s>,
        recipe: Recipe,
    ) -> Self {
        let (ranges, source_sizes, nodes) = Default::default();
        Self { function, globals, evolutions, body, recipe, narrowest: 1, ranges, source_sizes, nodes }
    }

    pub fn translate(mut self, accesses: &Accesses, reductions: &[Reduction]) -> Option<Recipe> {
        let accessed = accesses.list.iter().map(|access| access_mode(self.function, access.insn));
        let mut modes = accessed.chain(reductions.iter().map(|reduction| self.function.mode(reduction.phi)));
        self.narrowest = modes.try_fold(Mode::DI.size(), |size, mode| is_lane(mode).then(|| size.min(mode.size())))?;
        for (index, access) in accesses.list.iter().enumerate() {
            let is_reversed = access.step < 0 && !accesses.descends;
            if access.is_store() {
                let node = self.interleaved(&access.stored)?;
                let node = self.reversed_if(is_reversed, node)?;
                self.recipe.add(Step::Store(index), self.recipe.lane(node), &[node])?;
            } else {
                let node = self.load(index, access)?;
                let node = self.reversed_if(is_reversed, node)?;
                self.nodes.insert((access.insn, self.function.mode(access.insn)), Some(node));
            }
        }
        for (index, reduction) in reductions.iter().enumerate() {
            let lane = self.function.mode(reduction.phi);
            for (number, &(code, term)) in reduction.terms.iter().enumerate() {
                let partial_sums = (reduction.code == Code::Plus && lane.is_int()).then(|| self.partial_sums(term));
                let node = partial_sums.flatten().or_else(|| self.whole(term))?;
                self.recipe.add(Step::Accumulate { reduction: index, term: number, code }, lane, &[node])?;
            }
        }
        Some(self.recipe)
    }

    fn load(&mut self, index: usize, access: &Access) -> Option<Node> {
        let lane = self.function.mode(access.insn);
        let group = self.recipe.add(Step::Load { access: index, width: access.size as u32 }, lane, &[])?;
        (0..(access.size as u32 / lane.size()).ilog2()).try_fold(group, |node, bit| {
            self.recipe.add(Step::Alternate { is_odd: access.member >> bit & 1 == 1 }, lane, &[node])
        })
    }

    /// A power of two of values, side by side.
    fn interleaved(&mut self, values: &[Value]) -> Option<Node> {
        if let [value] = *values {
            return self.whole(value);
        }
        let [even, odd] = [0, 1].map(|first| values.iter().copied().skip(first).step_by(2).collect::<Vec<_>>());
        let (even, odd) = (self.interleaved(&even)?, self.interleaved(&odd)?);
        let operands = [even, self.recipe.reinterpret(odd, self.recipe.lane(even))?];
        self.recipe.add(Step::Interleave, self.recipe.lane(even), &operands)
    }

    fn reversed_if(&mut self, is_reversed: bool, node: Node) -> Option<Node> {
        if is_reversed { self.recipe.add(Step::Reverse, self.recipe.lane(node), &[node]) } else { Some(node) }
    }

    pub fn arg(&self, insn: Value, index: usize) -> Value {
        self.body.arg(self.function, insn, index)
    }

    fn args(&self, insn: Value) -> SmallVec<[Value; 3]> {
        (0..self.function.raw_args(insn).len()).map(|index| self.arg(insn, index)).collect()
    }

    pub fn size(&self, value: Value) -> u32 {
        self.function.mode(value).size()
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        !self.body.shape.defines(self.function, value)
    }

    /// The value in lanes of its own mode.
    pub fn whole(&mut self, value: Value) -> Option<Node> {
        self.node(value, self.function.mode(value))
    }

    /// A float, the low bits of an integer, or a mask for a BI.
    pub fn node(&mut self, value: Value, lane: Mode) -> Option<Node> {
        let (value, mode) = (self.body.resolve(value), self.function.mode(value));
        if let Some(&known) = self.nodes.get(&(value, lane)) {
            return known;
        }
        let node = match self.function.code(value) {
            _ if !is_lane(mode) && mode != Mode::BI => None,
            _ if self.is_invariant(value) => self.recipe.add(Step::Invariant(value), lane, &[]),
            Code::Phi => {
                let evolution = self.evolutions.of(self.function, value, Extension::Any);
                self.recipe.add(Step::Counter(evolution.filter(|it| it.step.as_constant().is_some())?), lane, &[])
            }
            _ if mode == Mode::BI => self.mask(value, lane.size()),
            _ if mode.is_float() => self.float(value),
            _ => self.integer(value, lane.size()),
        };
        self.nodes.insert((value, lane), node);
        node
    }

    /// The operation of `insn`, on its operands in `lane`.
    pub fn same_operation(&mut self, insn: Value, lane: Mode) -> Option<Node> {
        let (code, args) = (self.function.code(insn), self.args(insn));
        if code == Code::IfThenElse {
            return self.select(args[0], args[1], args[2], lane);
        }
        let operands: SmallVec<[Node; 3]> = args.iter().map(|&arg| self.node(arg, lane)).collect::<Option<_>>()?;
        self.recipe.each(code, &operands)
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value, lane: Mode) -> Option<Node> {
        if let Some(change) = self.masked_change(condition, if_true, if_false) {
            return self.same_operation(change, lane);
        }
        let (bits, mask) = (int(lane.size()), self.node(condition, int(lane.size()))?);
        let (mask, kept) = match [if_true, if_false].map(|arm| self.function.constant_bits(arm) == Some(0)) {
            [_, true] => (mask, if_true),
            [true, _] => (self.recipe.each(Code::Not, &[mask])?, if_false),
            _ => {
                let operands = [mask, self.node(if_true, lane)?, self.node(if_false, lane)?];
                return self.recipe.each(Code::IfThenElse, &operands);
            }
        };
        let kept = self.node(kept, lane)?;
        let kept = self.recipe.reinterpret(kept, bits)?;
        let masked = self.recipe.each(Code::And, &[mask, kept])?;
        self.recipe.reinterpret(masked, lane)
    }

    /// `c ? x + y : x` as `x + (c ? y : 0)`, which needs no blend.
    fn masked_change(&mut self, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        let is_change = |changed, kept| {
            matches!(self.function.code(changed), Code::Plus | Code::Minus | Code::Ior | Code::Xor)
                && is_word(self.function.mode(changed))
                && self.arg(changed, 0) == kept
        };
        let (changed, kept) = [(if_true, if_false), (if_false, if_true)].into_iter().find(|&(a, b)| is_change(a, b))?;
        let (code, mode) = (self.function.code(changed), self.function.mode(changed));
        let (amount, zero) = (self.arg(changed, 1), self.function.int(mode, 0));
        let operands = if changed == if_true { [condition, amount, zero] } else { [condition, zero, amount] };
        let amount = self.body.make(self.function, Code::IfThenElse, mode, &operands);
        Some(self.body.make(self.function, code, mode, &[kept, amount]))
    }

    fn mask(&mut self, condition: Value, size: u32) -> Option<Node> {
        let code = self.function.code(condition);
        let mask = match code {
            Code::Not | Code::And | Code::Ior | Code::Xor | Code::IfThenElse => {
                let lane = int(self.source_size(condition));
                self.same_operation(condition, lane)?
            }
            _ if !code.is(Properties::COMPARISON) => return None,
            _ => match self.function.mode(self.arg(condition, 0)) {
                lane @ (Mode::SF | Mode::DF) => self.same_operation(condition, lane)?,
                lane if is_word(lane) => self.on_exact_operands(condition)?.0,
                _ => return None,
            },
        };
        self.resize(mask, size, Fit::SIGNED, true)
    }

    fn float(&mut self, value: Value) -> Option<Node> {
        use Code::*;
        let (code, lane) = (self.function.code(value), self.function.mode(value));
        if matches!(code, Plus | Minus | Mult | Div | Neg | Abs | Sqrt | Smin | Smax | Copysign | Fma | IfThenElse) {
            return self.same_operation(value, lane);
        }
        let operand = *self.args(value).first()?;
        let (step, operand) = match code {
            FloatExtend => (UNPACK_SIGNED, self.whole(operand)?),
            FloatTruncate => (Step::Pack(VecPack), self.whole(operand)?),
            Subreg => (Step::Each(Subreg), self.whole(operand)?),
            Float | UnsignedFloat
                if is_word(self.function.mode(operand)) && self.holds(operand, code == Float, true, 4) =>
            {
                (if lane == Mode::SF { Step::Each(Float) } else { UNPACK_SIGNED }, self.node(operand, Mode::SI)?)
            }
            _ => return None,
        };
        self.recipe.add(step, lane, &[operand])
    }

    pub fn range(&mut self, value: Value) -> Known {
        self.range_within(value, OUTSIDE_DEPTH)
    }

    fn range_within(&mut self, value: Value, depth: u32) -> Known {
        let (value, mode) = (self.body.resolve(value), self.function.mode(value));
        if is_floating(self.function, value) && is_tracked(mode) {
            return transfer::of_floating(self.function, self.globals, value);
        }
        if let Some(&known) = self.ranges.get(&value) {
            return known;
        }
        if !is_tracked(mode) || depth == 0 || !self.function.code(value).is(Properties::PURE) {
            return Known::any(mode);
        }
        let depth = depth - u32::from(self.is_invariant(value));
        let args: SmallVec<[Value; 3]> = self.function.args(value).collect();
        let operands: SmallVec<[_; 3]> = args.into_iter().map(|arg| (arg, self.range_within(arg, depth))).collect();
        let of_operand = |arg| operands.iter().find(|it| it.0 == arg).map_or(Known::any(mode), |it| it.1);
        let known = transfer::of_insn(self.function, self.globals, value, of_operand);
        self.ranges.insert(value, known);
        known
    }

    /// The size of the lanes that a value's inputs come in. Computing it in narrower ones would take extra packing.
    pub fn source_size(&mut self, value: Value) -> u32 {
        if let Some(&known) = self.source_sizes.get(&value) {
            return known;
        }
        let (code, mode) = (self.function.code(value), self.function.mode(value));
        let size = match code {
            _ if self.is_invariant(value) || code == Code::Phi => self.narrowest,
            _ if code == Code::Mem || !mode.is_int() => mode.size(),
            _ => {
                let args = self.args(value).into_iter().skip(usize::from(code == Code::IfThenElse));
                args.map(|arg| self.source_size(arg)).max().unwrap_or(self.narrowest)
            }
        };
        let size = size.min(if mode == Mode::BI { Mode::DI } else { mode }.size()).min(Mode::DI.size());
        self.source_sizes.insert(value, size);
        size
    }
}

fn is_lane(mode: Mode) -> bool {
    is_word(mode) || matches!(mode, Mode::SF | Mode::DF)
}
