//! Decides which calls to inline. Functions are visited bottom-up, so a callee is judged as it is once simplified.

use super::references::{bodies, bottom_up_order, callees_first, for_each_data_reference, for_each_reference, is_root};
use super::splice::{signatures_agree, splice};
use super::{behavior, invent};
use crate::edit::is_floating;
use crate::{cleanup, cost};
use cranelift_entity::SecondaryMap;
use rucc_options::{Flag, Isa, OptLevel};
use rucc_rtl::{
    Behavior, Block, Code, Definition, Dominators, Function, FunctionFlags, Globals, Loops, Module, Properties, Symbol,
    SymbolData, SymbolFlags, SymbolKind, Value,
};
use rucc_tokens::{Message, Severity};

/// How much inlining may add at one call, by `cost`: anywhere but on a cold path, for any function at -O2, and for one
/// declared `inline`. A loop around the call doubles the last two, and a constant that the callee tests adds a quarter.
const TINY_GROWTH: i32 = 6;
const SMALL_GROWTH: i32 = 18;
const DECLARED_GROWTH: i32 = 100;
/// A function with more values than this before it is simplified will hardly be small after.
const SMALL_UNSIMPLIFIED: usize = 150;
/// The largest function that is sized anew for each call with constant arguments.
const MAX_SPECIALIZED: u32 = 400;
/// With a profile, a hot call may add this much, and no other more than `TINY_GROWTH`.
const PROFILED_GROWTH: i32 = 200;
/// A function may grow to this size, or to twice that of the largest body in it.
const LARGE_FUNCTION: u32 = 2700;
/// A frame may grow to this size, or to `FRAME_GROWTH` times what it was.
const LARGE_FRAME: u64 = 512;
const FRAME_GROWTH: u64 = 10;
/// The most that `always_inline` and `flatten` may bring a function to.
const MAX_FORCED_SIZE: u32 = 2_000_000;
/// Inlining can make more calls direct, or bring in calls that must be inlined.
const MAX_ROUNDS: u32 = 8;
const HOT_FREQUENCY: f32 = 2.0;
const COLD_FREQUENCY: f32 = 0.005;
/// Caller and callee must agree on these, which the passes go by.
const MEANINGFUL_FLAGS: [Flag; 9] = {
    use Flag::*;
    [
        AssociativeMath,
        DeleteNullPointerChecks,
        FiniteMathOnly,
        ReciprocalMath,
        RoundingMath,
        SignalingNans,
        SignedZeros,
        StrictAliasing,
        TrappingMath,
    ]
};

#[derive(Clone, Copy)]
struct Summary {
    size: u32,
    frame_size: u64,
    can_be_inlined: bool,
    allocates: bool,
    /// A bit for each parameter that decides a branch or the like.
    tested_params: u64,
}

impl Summary {
    fn new(function: &Function) -> Self {
        let barred =
            FunctionFlags::NEVER_INLINE | FunctionFlags::RESUMES | FunctionFlags::NAKED | FunctionFlags::OPAQUE;
        let mut summary = Self {
            size: cost::function_size(function),
            frame_size: function.slots.values().fold(0, |size, slot| slot.size.saturating_add(size)),
            can_be_inlined: !function.flags.intersects(barred)
                && (function.labels.is_empty()
                    || function.flags.intersects(FunctionFlags::DECLARED_INLINE | FunctionFlags::ALWAYS_INLINE)),
            allocates: false,
            tested_params: 0,
        };
        for insn in function.live_blocks().flat_map(|block| function[block].all_insns()) {
            let code = function.code(insn);
            summary.allocates |= code == Code::Alloca;
            summary.can_be_inlined &= !code.is(Properties::UNIQUE) && code != Code::FrameAddress;
            for (index, arg) in function.args(insn).enumerate() {
                summary.can_be_inlined &= function.code(arg) != Code::IncomingArgs;
                if function.code(arg) == Code::Param && gains_from_constant(function, insn, index) {
                    summary.tested_params |= 1u64.checked_shl(function[arg].aux()).unwrap_or(0);
                }
            }
        }
        summary
    }

    /// As the constant arguments of one call leave it.
    fn at_call(mut self, caller: &Function, call: Value, callee: &Function) -> Self {
        let argument = |index: usize| caller.args(call).nth(index + 1);
        let is_constant = |&index: &usize| argument(index).is_some_and(|arg| is_floating(caller, arg));
        self.tested_params &=
            (0..callee.signature.params.len().min(64)).filter(is_constant).fold(0, |bits, index| bits | 1 << index);
        if self.tested_params != 0 && self.size <= MAX_SPECIALIZED {
            self.size = cost::specialized_size(callee, |index| caller.int_value(argument(index)?));
        }
        self
    }
}

fn gains_from_constant(function: &Function, user: Value, operand: usize) -> bool {
    match function.code(user) {
        Code::Switch | Code::ConstantP | Code::Call => operand == 0,
        Code::Div | Code::Udiv | Code::Mod | Code::Umod => operand == 1,
        Code::BlockCopy | Code::BlockSet => operand == 2,
        code => {
            (code == Code::And || code.is(Properties::COMPARISON))
                && function.is_constant(function.arg(user, 1 - operand))
        }
    }
}

/// The function that calls are being inlined into.
struct Host {
    index: usize,
    round: u32,
    original: Summary,
    size: u32,
    frame_size: u64,
    /// The calls that were indirect when last seen. Later rounds weigh only these.
    indirect_calls: Vec<Value>,
}

pub struct Inliner {
    bodies: SecondaryMap<Symbol, Option<usize>>,
    /// For the functions that are finished.
    summaries: Vec<Option<Summary>>,
    /// An estimate; being visible outside the unit counts as one.
    references: SecondaryMap<Symbol, u32>,
    /// The labels that data or another function refers to.
    is_shared: SecondaryMap<Symbol, bool>,
    host: Option<Host>,
}

impl Inliner {
    pub fn new(module: &Module) -> Self {
        let (mut references, mut is_shared) = (SecondaryMap::new(), SecondaryMap::new());
        for (symbol, data) in &module.globals.symbols {
            references[symbol] += u32::from(is_root(data) || matches!(data.definition, Definition::External));
            for_each_data_reference(data, |target| {
                references[target] += 1;
                is_shared[target] = true;
            });
        }
        let mut owners = SecondaryMap::new();
        for function in &module.functions {
            function.labels.iter().for_each(|&label| owners[label] = Some(function.symbol));
            for_each_reference(function, |target, _| {
                references[target] += 1;
                is_shared[target] |= owners[target] != Some(function.symbol);
            });
        }
        Self {
            bodies: bodies(module),
            summaries: vec![None; module.functions.len()],
            references,
            is_shared,
            host: None,
        }
    }

    /// The order to visit functions in. A cycle is broken at a call that is unlikely to be inlined.
    pub fn order(&self, module: &Module) -> Vec<usize> {
        let is_likely = |function: &Function| {
            function.flags.intersects(FunctionFlags::DECLARED_INLINE | FunctionFlags::ALWAYS_INLINE)
                || function.value_count() <= SMALL_UNSIMPLIFIED
                || self.references[function.symbol] == 1
        };
        callees_first(module, bottom_up_order(module), |callee, is_called| is_called && is_likely(callee))
    }

    /// Returns whether it inlined anything, in which case the function should be simplified and offered again.
    pub fn inline_calls(&mut self, module: &mut Module, index: usize) -> bool {
        let earlier = self.host.take().filter(|host| host.index == index);
        let calls = self.candidates(module, index, earlier.as_ref());
        if calls.is_empty() || earlier.as_ref().is_some_and(|host| host.round == MAX_ROUNDS) {
            return false;
        }
        let caller = &mut module.functions[index];
        if caller.options.has(Flag::Inline) {
            let loops = Loops::new(caller, &Dominators::new(caller));
            cost::estimate_frequencies(caller, &module.globals, &loops);
        }
        let now = Summary::new(caller);
        let (round, original) = earlier.map_or((1, now), |host| (host.round + 1, host.original));
        let mut host =
            Host { index, round, original, size: now.size, frame_size: now.frame_size, indirect_calls: Vec::new() };
        let chosen = self.choose(module, &mut host, calls);
        for &(block, position, callee) in chosen.iter().rev() {
            if let Ok([caller, callee]) = module.functions.get_disjoint_mut([index, callee]) {
                let label =
                    || SymbolData { kind: SymbolKind::Label, definition: Definition::Code, ..SymbolData::default() };
                let labels: Vec<_> = callee.labels.iter().map(|_| invent(&mut module.globals, label())).collect();
                splice(caller, block, position, callee, &labels);
            }
        }
        if chosen.is_empty() {
            return false;
        }
        let caller = &mut module.functions[index];
        cleanup::tidy(caller);
        host.indirect_calls =
            calls_of(caller).map(|site| site.2).filter(|&call| caller.direct_callee(call).is_none()).collect();
        host.indirect_calls.sort_unstable();
        self.host = Some(host);
        true
    }

    /// Records a function that will change no more before its callers are visited, and infers its behavior.
    pub fn finish(&mut self, module: &mut Module, index: usize) {
        let function = &module.functions[index];
        self.summaries[index] = Some(Summary::new(function));
        if behavior::may_infer(function, &module.globals) {
            let inferred = behavior::infer(function, &module.globals);
            module.globals.symbols[function.symbol].behavior |= inferred;
        }
    }

    /// Drops the bodies that were there only to be inlined.
    pub fn close(self, module: &mut Module) {
        let symbols = &module.globals.symbols;
        module.functions.retain(|function| !matches!(symbols[function.symbol].definition, Definition::External));
    }

    /// The block, position and callee of each call that is worth weighing.
    fn candidates(&self, module: &Module, index: usize, earlier: Option<&Host>) -> Vec<(Block, usize, usize)> {
        let caller = &module.functions[index];
        let candidate = |(block, position, call)| {
            let callee = self.bodies[caller.direct_callee(call)?].filter(|&callee| callee != index)?;
            let is_new = earlier.is_none_or(|host| host.indirect_calls.binary_search(&call).is_ok());
            let is_wanted = is_forced(caller, &module.functions[callee])
                || (is_new && caller.options.has(Flag::Inline) && self.summaries[callee].is_some());
            is_wanted.then_some((block, position, callee))
        };
        calls_of(caller).filter_map(candidate).collect()
    }

    /// Keeps the calls to inline, in their order. The most frequent get the first share of the budget.
    fn choose(
        &mut self,
        module: &mut Module,
        host: &mut Host,
        mut calls: Vec<(Block, usize, usize)>,
    ) -> Vec<(Block, usize, usize)> {
        let frequency = |block: Block| module.functions[host.index][block].frequency;
        calls.sort_by(|first, second| frequency(second.0).total_cmp(&frequency(first.0)));
        calls.retain(|&(block, position, callee_index)| {
            let (caller, callee) = (&module.functions[host.index], &module.functions[callee_index]);
            let call = caller[block].insns[position];
            let summary = self.summaries[callee_index].unwrap_or_else(|| Summary::new(callee)).at_call(caller, call, callee);
            let has_isa = (caller.options.isa | Isa::RED_ZONE).contains(callee.options.isa);
            if !has_isa && callee.flags.contains(FunctionFlags::ALWAYS_INLINE) {
                let name = String::from_utf8_lossy(&module.globals.symbols[callee.symbol].name);
                let missing = caller.options.isa.lacking(callee.options.isa).unwrap_or_default();
                let text = format!(
                    "inlining failed in call to 'always_inline' '{name}': target specific option mismatch; it needs '-m{missing}'"
                );
                let message = Message::new(Severity::Error, caller.loc_of(call), text);
                module.functions[host.index].messages.push(message);
                return false;
            }
            let is_possible =
                has_isa && summary.can_be_inlined && !callee.labels.iter().any(|&label| self.is_shared[label]) && signatures_agree(&caller.call_data(call).signature, callee);
            let is_chosen = is_possible && self.is_worthwhile(&module.globals, host, (caller, call), (callee, summary));
            if is_chosen {
                host.size += summary.size;
                host.frame_size = host.frame_size.saturating_add(summary.frame_size);
                self.count_inlining(callee);
            }
            is_chosen
        });
        calls.sort_unstable();
        calls
    }

    fn count_inlining(&mut self, callee: &Function) {
        self.references[callee.symbol] = self.references[callee.symbol].saturating_sub(1);
        if self.references[callee.symbol] > 0 {
            for_each_reference(callee, |target, _| self.references[target] += 1);
        }
    }

    fn is_worthwhile(
        &self,
        globals: &Globals,
        host: &Host,
        site: (&Function, Value),
        body: (&Function, Summary),
    ) -> bool {
        let ((caller, call), (callee, summary)) = (site, body);
        let is_final = globals.symbols[callee.symbol].flags.contains(SymbolFlags::FINAL);
        if is_forced(caller, callee) && (is_final || callee.flags.contains(FunctionFlags::ALWAYS_INLINE)) {
            return host.size + summary.size <= MAX_FORCED_SIZE;
        }
        let behavior = caller.call_behavior(call, globals);
        let frame_limit = LARGE_FRAME.max(host.original.frame_size.saturating_mul(FRAME_GROWTH));
        let bloats_frame = summary.frame_size > 0 && host.frame_size.saturating_add(summary.frame_size) > frame_limit;
        let options_differ = callee.options.level == OptLevel::O0
            || MEANINGFUL_FLAGS.iter().any(|&flag| callee.options.has(flag) != caller.options.has(flag));
        if !is_final
            || options_differ
            || summary.allocates
            || bloats_frame
            || behavior.contains(Behavior::RETURNS_TWICE)
        {
            return false;
        }
        let growth = summary.size as i32 - cost::insn_size(caller, call) as i32;
        let frequency = caller[caller.block_of(call)].frequency;
        if growth <= 0 || frequency < COLD_FREQUENCY || behavior.intersects(Behavior::COLD | Behavior::NORETURN) {
            return growth <= 0;
        }
        let has_room = host.size + summary.size <= LARGE_FUNCTION.max(2 * host.original.size.max(summary.size));
        if has_room && self.references[callee.symbol] == 1 && !self.would_spoil(caller, host, growth) {
            return true;
        }
        if let Some(heat) = caller.heat {
            let limit = if heat * frequency >= 1.0 { PROFILED_GROWTH } else { TINY_GROWTH };
            return !caller.options.for_size && has_room && growth <= limit;
        }
        let limit = base_limit(callee) * (1 + i32::from(frequency >= HOT_FREQUENCY));
        let limit = if summary.tested_params != 0 { limit + limit / 4 } else { limit };
        !caller.options.for_size && (growth <= TINY_GROWTH || (has_room && growth <= limit))
    }

    /// Whether the growth would keep `caller` from being inlined in turn, or be repeated wherever it is.
    fn would_spoil(&self, caller: &Function, host: &Host, growth: i32) -> bool {
        let is_inlinable = |size: i32| size <= base_limit(caller) + TINY_GROWTH;
        let would_be_inlined = is_inlinable(host.size as i32) || caller.flags.contains(FunctionFlags::ALWAYS_INLINE);
        host.original.can_be_inlined
            && !caller.options.for_size
            && self.references[caller.symbol] > 1
            && would_be_inlined
            && !is_inlinable(host.size as i32 + growth)
    }
}

fn base_limit(callee: &Function) -> i32 {
    if callee.flags.contains(FunctionFlags::DECLARED_INLINE) {
        DECLARED_GROWTH
    } else {
        match callee.options.level {
            OptLevel::O0 | OptLevel::O1 => 0,
            OptLevel::O2 => SMALL_GROWTH,
            OptLevel::O3 => 2 * SMALL_GROWTH,
        }
    }
}

fn is_forced(caller: &Function, callee: &Function) -> bool {
    callee.flags.contains(FunctionFlags::ALWAYS_INLINE)
        || (caller.flags.contains(FunctionFlags::FLATTEN) && caller.options.level > OptLevel::O0)
}

fn calls_of(function: &Function) -> impl Iterator<Item = (Block, usize, Value)> {
    let insns =
        |block: Block| function[block].insns.iter().enumerate().map(move |(position, &insn)| (block, position, insn));
    function.live_blocks().flat_map(insns).filter(|&(_, _, insn)| function.code(insn) == Code::Call)
}
