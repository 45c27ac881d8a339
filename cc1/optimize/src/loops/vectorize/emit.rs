//! Puts a planned vector loop, with its checks and its final reductions, in front of the scalar loop.

use super::Plan;
use super::accesses::{Access, Check};
use super::lanes::int;
use super::recipe::{Node, NodeData, Step};
use crate::edit::{Values, access_mode};
use crate::loops::evolution::{Evolution, Evolutions};
use crate::loops::linear::{Extension, Linear, emit_multiple};
use crate::loops::nest::Shape;
use cranelift_entity::SecondaryMap;
use rucc_modes::Mode;
use rucc_rtl::{Block, Builder, Code, Function, Insn, Value};

/// That the vector loop may run, for each check; and that it leaves no iteration over.
const CHECK_PROBABILITY: Option<f32> = Some(0.95);
const FINISH_PROBABILITY: Option<f32> = Some(0.5);
const SHORT_VECTOR_SIZE: u32 = 16;

struct Emitter<'a> {
    out: Builder<'a>,
    plan: &'a Plan,
    /// The vector loop, and the block before it.
    body: Block,
    preheader: Block,
    /// How many iterations came before those of this one.
    done: Value,
    vectors: SecondaryMap<Node, Values>,
    /// For each reduction, its phi and its value so far.
    totals: Vec<(Value, Value)>,
}

pub fn vector_loop(function: &mut Function, evolutions: &mut Evolutions, plan: &Plan) {
    let (shape, factor) = (evolutions.shape, i64::from(plan.factor));
    let phis = evolutions.counters.iter().map(|counter| counter.phi).collect::<Values>();
    let counters: Vec<_> =
        phis.iter().map(|&phi| evolutions.of(function, phi, Extension::Any).expect("a counter")).collect();
    let initials: Values = plan.reductions.iter().map(|reduction| shape.initial(function, reduction.phi)).collect();
    let repeats = plan.test.emit_repeats(function, shape);
    let scalar_entry = function.split_edge(shape.preheader, 0);
    let mut out = shape.before(function);
    let count = out.binary_int(Code::Plus, repeats, plan.results.is_some().into());
    let is_long_enough = out.compare_int(Code::Geu, count, factor);
    require(&mut out, is_long_enough, scalar_entry);
    for check in &plan.checks {
        let holds = emit_check(&mut out, check, &plan.accesses.list, repeats);
        require(&mut out, holds, scalar_entry);
    }
    let end = out.binary_int(Code::And, count, -factor);
    let (mut out, totals) = Emitter::new(out, plan).emit(end);

    // Each phi of the scalar loop, with the value that it has after the vector loop.
    let mut resumed: Vec<(Value, Value)> = Vec::new();
    for (&phi, evolution) in phis.iter().zip(&counters) {
        let mode = out.mode(phi);
        resumed.push((phi, evolution.emit_at(&mut out, end, mode)));
    }
    for ((reduction, total), initial) in plan.reductions.iter().zip(totals).zip(initials) {
        let folded = fold_lanes(&mut out, reduction.code, total);
        resumed.push((reduction.phi, out.binary(reduction.code, initial, folded)));
    }
    match &plan.results {
        Some(results) => {
            let (after, is_done) = (out.split_edge(plan.test.block, plan.test.exit), out.compare(Code::Eq, end, count));
            out.branch(is_done, after, scalar_entry, FINISH_PROBABILITY);
            let nexts: Vec<_> = resumed.iter().map(|&(phi, value)| (shape.next(&out, phi), value)).collect();
            for &(result, value) in results.iter().filter_map(|&result| nexts.iter().find(|(next, _)| *next == result))
            {
                join_result(&mut out, shape, result, after, value);
            }
        }
        None => out.jump(scalar_entry),
    }
    let (middle, entry) = (out.block, out[scalar_entry].succs[0].index as usize);
    for (phi, value) in resumed {
        let initial = function.arg(phi, entry);
        let operands: Values =
            function[scalar_entry].pred_blocks().map(|pred| if pred == middle { value } else { initial }).collect();
        function.args_mut(phi)[entry] = function.new_phi(scalar_entry, function.mode(phi), &operands);
    }
}

/// Goes on in a new block if `condition` holds.
fn require(out: &mut Builder, condition: Value, otherwise: Block) {
    let next = out.new_block();
    out.branch(condition, next, otherwise, CHECK_PROBABILITY);
    out.block = next;
}

fn emit_check(out: &mut Builder, check: &Check, accesses: &[Access], repeats: Value) -> Value {
    let (distance, least) = match *check {
        Check::Distance(ref sum, least) => (sum.clone(), Linear::constant(least)),
        Check::Apart(first, second) => {
            // Each as its lowest address and its length. The distance between them must not lie between the lengths.
            let [(first, first_length), (second, second_length)] =
                [&accesses[first], &accesses[second]].map(|access| {
                    let travel = Linear::of(repeats, Extension::Any).times(access.step.abs());
                    (
                        access.start.plus(&travel, access.step.signum().min(0)),
                        travel.plus(&Linear::constant(access.size), 1),
                    )
                });
            let reach = second_length.plus(&Linear::constant(1), -1);
            (second.plus(&first, -1).plus(&reach, 1), first_length.plus(&reach, 1))
        }
    };
    let (distance, least) = (distance.emit(out, Mode::DI), least.emit(out, Mode::DI));
    out.compare(Code::Geu, distance, least)
}

/// Gives the users of `result` that follow the loop a phi in `after`, whose second operand is `other`.
fn join_result(function: &mut Function, shape: &Shape, result: Value, after: Block, other: Value) {
    let block = function.block_of(result);
    let inner = function.create(block, function[result], function.loc_of(result));
    let data = &mut function[block];
    data.phis.iter_mut().chain(&mut data.insns).filter(|insn| **insn == result).for_each(|insn| *insn = inner);
    for user in shape.insns(function).collect::<Vec<_>>() {
        function.resolve_args(user);
        function.args_mut(user).iter_mut().filter(|arg| **arg == result).for_each(|arg| *arg = inner);
    }
    let phi = function.new_phi(after, function.mode(result), &[inner, other]);
    function.replace(result, phi);
}

/// Takes each lane from the one that `source` gives, counting on from `first` into `second`.
fn permute(out: &mut Builder, first: Value, second: Value, source: impl Fn(u32) -> u32) -> Value {
    let mode = out.mode(first);
    let indices = integers(out, mode, |lane| source(lane).into());
    out.emit(Insn::new(Code::VecPerm, mode, &[first, second, indices]))
}

/// Moving lanes between the halves of a long vector is slow, so both results share one such move of each operand.
fn interleave(out: &mut Builder, mut operands: [Value; 2]) -> [Value; 2] {
    let mode = out.mode(operands[0]);
    let (lanes, run) = (mode.lanes(), SHORT_VECTOR_SIZE / 2 / mode.component().size());
    if mode.size() > SHORT_VECTOR_SIZE {
        operands =
            operands.map(|it| permute(out, it, it, |lane| [0, 2, 1, 3][(lane / run) as usize] * run + lane % run));
    }
    let source = |lane: u32| lane / (2 * run) * (2 * run) + lane % (2 * run) / 2 + lane % 2 * lanes;
    [0, run].map(|start| permute(out, operands[0], operands[1], |lane| start + source(lane)))
}

/// A constant with integer lanes as wide as those of `mode`.
fn integers(function: &mut Function, mode: Mode, of_lane: impl Fn(u32) -> i64) -> Value {
    let size = mode.component().size();
    let bytes: Vec<u8> =
        (0..mode.lanes()).flat_map(|lane| of_lane(lane).to_le_bytes().into_iter().take(size as usize)).collect();
    function
        .constant_from_bytes(Mode::vector_of(int(size), mode.lanes()).expect("each vector has an integer twin"), &bytes)
}

/// Combines the upper half of the lanes with the lower, until one is left.
fn fold_lanes(out: &mut Builder, code: Code, mut vector: Value) -> Value {
    let lane = out.mode(vector).component();
    let mode = Mode::vector_of(lane, SHORT_VECTOR_SIZE / lane.size()).expect("each lane has a vector of each size");
    if out.mode(vector) != mode {
        let [low, high] = [Code::VecExtractLo, Code::VecExtractHi].map(|half| out.convert(half, mode, vector));
        vector = out.binary(code, low, high);
    }
    for bits in [64, 32, 16, 8].into_iter().filter(|&bits| bits >= lane.bits()) {
        let words = out.reinterpret(vector, Mode::V2DI);
        let upper = if bits == 64 {
            permute(out, words, words, |_| 1)
        } else {
            out.binary_int(Code::Lshiftrt, words, bits.into())
        };
        let upper = out.reinterpret(upper, mode);
        vector = out.binary(code, vector, upper);
    }
    out.convert(Code::VecSelect, lane, vector)
}

impl<'a> Emitter<'a> {
    fn new(mut out: Builder<'a>, plan: &'a Plan) -> Self {
        let (preheader, body, zero) = (out.block, out.new_block(), out.int(Mode::DI, 0));
        out.jump(body);
        let mut totals = Vec::new();
        for reduction in &plan.reductions {
            let mode = plan.recipe.vector(out.mode(reduction.phi)).expect("its terms have been translated");
            let identity = out.convert(Code::VecDuplicate, mode, reduction.identity);
            let phi = out.new_phi(body, mode, &[identity]);
            totals.push((phi, phi));
        }
        let done = out.new_phi(body, Mode::DI, &[zero]);
        out.block = body;
        Self { out, plan, body, preheader, done, vectors: SecondaryMap::new(), totals }
    }

    /// Returns a builder for the block after the loop, and the vector of each reduction.
    fn emit(mut self, end: Value) -> (Builder<'a>, Values) {
        for (node, data) in self.plan.recipe.live_nodes() {
            self.vectors[node] = self.node(data);
        }
        let Self { mut out, plan, body, done, totals, .. } = self;
        let next = out.binary_int(Code::Plus, done, plan.factor.into());
        let (goes_on, after) = (out.compare(Code::Ne, next, end), out.new_block());
        out.branch(goes_on, body, after, None);
        totals.iter().chain([&(done, next)]).for_each(|&(phi, value)| out.push_phi_arg(phi, value));
        out.block = after;
        (out, totals.into_iter().map(|(_, total)| total).collect())
    }

    fn before(&mut self) -> Builder<'_> {
        Builder::new(self.out.function, self.preheader, self.out.loc)
    }

    fn node(&mut self, data: &NodeData) -> Values {
        let (mode, count) = (data.mode, self.plan.recipe.vector_count(data, self.plan.factor) as usize);
        let apply = |this: &mut Self, code, index: usize| {
            let operands: Values = data.operands.iter().map(|&operand| this.vectors[operand][index]).collect();
            this.out.emit(Insn::new(code, mode, &operands))
        };
        let first = data.operands.first().map_or(Values::new(), |&first| self.vectors[first].clone());
        match data.step {
            Step::Invariant(value) => Values::from_elem(self.duplicate(value, mode), count),
            Step::Counter(ref evolution) => self.counter(evolution, mode, count),
            Step::Load { access: index, .. } if self.plan.accesses.list[index].step == 0 => {
                let access = &self.plan.accesses.list[index];
                let (known, out) = (self.out[access.insn].access(), &mut self.before());
                let address = access.start.emit(out, Mode::POINTER);
                let element = out.load(mode.component(), address, known);
                Values::from_elem(self.duplicate(element, mode), count)
            }
            Step::Load { access: index, .. } => {
                let (addresses, access) = self.addresses(index, count);
                addresses.into_iter().map(|address| self.out.load(mode, address, access)).collect()
            }
            Step::Store(index) => {
                let (addresses, access) = self.addresses(index, count);
                addresses
                    .into_iter()
                    .zip(first)
                    .map(|(address, vector)| self.out.store(address, vector, access))
                    .collect()
            }
            Step::Alternate { is_odd } => first
                .chunks(2)
                .map(|pair| permute(&mut self.out, pair[0], pair[1], |lane| 2 * lane + u32::from(is_odd)))
                .collect(),
            Step::Interleave => {
                let pairs = first.into_iter().zip(self.vectors[data.operands[1]].clone());
                pairs.flat_map(|(first, second)| interleave(&mut self.out, [first, second])).collect()
            }
            Step::Reverse => {
                first.iter().rev().map(|&it| permute(&mut self.out, it, it, |lane| mode.lanes() - 1 - lane)).collect()
            }
            Step::Each(code) => (0..count).map(|index| apply(self, code, index)).collect(),
            Step::Shift(code, amount) => {
                first.into_iter().map(|vector| self.out.binary(code, vector, amount)).collect()
            }
            Step::Spread(codes) => (0..count).map(|index| apply(self, codes[index % 2], index / 2)).collect(),
            Step::Pack(code) => first.chunks(2).map(|pair| self.out.emit(Insn::new(code, mode, pair))).collect(),
            Step::Accumulate { reduction, code, .. } => {
                // Only the last operation waits for the previous iteration.
                let combining = self.plan.reductions[reduction].code;
                let term = first.into_iter().reduce(|sum, vector| self.out.binary(combining, sum, vector));
                let total = &mut self.totals[reduction].1;
                term.into_iter().for_each(|term| *total = self.out.binary(code, *total, term));
                Values::new()
            }
        }
    }

    fn duplicate(&mut self, value: Value, mode: Mode) -> Value {
        let out = &mut self.before();
        let lane = if mode.component().is_int() { out.resize(value, mode.component(), true) } else { value };
        out.convert(Code::VecDuplicate, mode, lane)
    }

    fn counter(&mut self, evolution: &Evolution, mode: Mode, count: usize) -> Values {
        let (factor, lanes) = (i64::from(self.plan.factor), i64::from(mode.lanes()));
        let (first_iteration, direction) = if self.plan.accesses.descends { (factor - 1, -1) } else { (0, 1) };
        let after = |iterations: i64| evolution.step.constant.wrapping_mul(iterations);
        let offsets = integers(&mut self.out, mode, |lane| after(first_iteration + i64::from(lane) * direction));
        let start = evolution.start.emit(&mut self.before(), mode.component());
        let start = self.duplicate(start, mode);
        let initial = self.before().binary(Code::Plus, start, offsets);
        let phi = self.out.new_phi(self.body, mode, &[initial]);
        let next = self.out.binary_int(Code::Plus, phi, after(factor));
        self.out.push_phi_arg(phi, next);
        (0..count as i64).map(|index| self.out.binary_int(Code::Plus, phi, after(index * lanes * direction))).collect()
    }

    /// Of each vector of an access, lowest first, and what is known of them.
    fn addresses(&mut self, index: usize, count: usize) -> (Values, rucc_rtl::Access) {
        let (access, size) = (&self.plan.accesses.list[index], i64::from(self.plan.recipe.vector_size));
        let base = access.start.without_constant().emit(&mut self.before(), Mode::POINTER);
        let lowest = access.start.constant.wrapping_add(access.step.min(0) * i64::from(self.plan.factor - 1));
        self.out.loc = self.out.loc_of(access.insn);
        let travel = emit_multiple(&mut self.out, self.done, access.step);
        let address = self.out.binary(Code::Plus, base, travel);
        let addresses = (0..count as i64)
            .map(|it| self.out.binary_int(Code::Plus, address, lowest.wrapping_add(it * size)))
            .collect();
        let align = self.out[access.insn].facts.align().min(access_mode(&self.out, access.insn).size());
        (addresses, rucc_rtl::Access { alias_set: access.alias_set, ..rucc_rtl::Access::aligned(align) })
    }
}
