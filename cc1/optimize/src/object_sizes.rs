//! Answers `__builtin_object_size` and its dynamic form, once inlining has shown where each pointer comes from.
//!
//! A pointer is followed back through sums and merges to the objects that it may point into. Types 0 and 1 ask for an
//! upper bound on the bytes ahead, 2 and 3 for a lower one, and the odd ones stop at the end of the nearest member.

use crate::alias::object_size;
use rucc_builtins::{Builtin, Library};
use rucc_modes::Mode;
use rucc_rtl::{Block, Builder, Code, Facts, Function, Globals, Value};
use rustc_hash::FxHashMap;

/// How many values one question may look at.
const BUDGET: u32 = 100;

pub fn run(function: &mut Function, globals: &Globals) {
    if !globals.asks_object_sizes {
        return;
    }
    let insns = function.live_blocks().flat_map(|block| function[block].insns.iter().copied());
    let (questions, members): (Vec<Value>, Vec<Value>) = insns
        .filter(|&insn| matches!(function.code(insn), Code::ObjectSize | Code::Member))
        .partition(|&insn| function.code(insn) == Code::ObjectSize);
    if questions.is_empty() && members.is_empty() {
        return;
    }
    for question in questions {
        let answer = Search::new(function, globals, question).answer(question);
        function.replace(question, answer);
    }
    for member in members {
        function.replace(member, function.arg(member, 0));
    }
    function.sweep();
}

/// Where a pointer lies in its object.
#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    ahead: u64,
}

struct Search<'a> {
    function: &'a mut Function,
    globals: &'a Globals,
    stops_at_member: bool,
    wants_least: bool,
    budget: u32,
    /// The merges that the search is inside, and whether it has come round to one of them again.
    open_merges: Vec<Value>,
    has_cycle: bool,
    /// The start and the end of the object, for each pointer that has them already.
    built: FxHashMap<Value, [Value; 2]>,
}

impl<'a> Search<'a> {
    fn new(function: &'a mut Function, globals: &'a Globals, question: Value) -> Self {
        let kind = function[question].aux();
        let (open_merges, built) = Default::default();
        let (stops_at_member, wants_least) = (kind & 1 != 0, kind & 2 != 0);
        Self { function, globals, stops_at_member, wants_least, budget: BUDGET, open_merges, has_cycle: false, built }
    }

    fn answer(mut self, question: Value) -> Value {
        let (pointer, is_dynamic) = (self.function.arg(question, 0), self.function[question].aux() & 4 != 0);
        if is_dynamic && self.is_traceable(pointer) {
            let [start, end] = self.limits(pointer);
            return self.after(question, |out| {
                let [size, used, ahead] = [(end, start), (pointer, start), (end, pointer)]
                    .map(|(later, earlier)| out.binary(Code::Minus, later, earlier));
                let (is_inside, zero) = (out.compare(Code::Leu, used, size), out.int(Mode::DI, 0));
                out.select(is_inside, ahead, zero)
            });
        }
        (self.budget, self.open_merges) = (BUDGET, Vec::new());
        let bytes = match (self.extent(pointer), self.wants_least) {
            (Some(extent), _) if !self.has_cycle => extent.ahead,
            (_, true) => 0,
            (extent, false) => extent.map_or(u64::MAX, |extent| extent.size),
        };
        self.function.int(Mode::DI, bytes as i64)
    }

    /// The operands that a phi or a select chooses from.
    fn choices(&self, merge: Value) -> Vec<Value> {
        self.function.args(merge).skip(usize::from(self.function.code(merge) == Code::IfThenElse)).collect()
    }

    /// The pointer that this one was made from, within the same object.
    fn source(&self, pointer: Value) -> Option<Value> {
        let insn = &self.function[pointer];
        let is_derived = match insn.code {
            Code::Plus => {
                insn.facts.contains(Facts::IN_BOUNDS) || self.function.is_constant(self.function.arg(pointer, 1))
            }
            Code::Call => return self.returns_destination(pointer).then(|| self.function.arg(pointer, 1)),
            Code::Member => !self.stops_at_member || insn.aux() != 0 && !self.wants_least,
            _ => false,
        };
        is_derived.then(|| self.function.arg(pointer, 0))
    }

    fn returns_destination(&self, call: Value) -> bool {
        use Library::*;
        let callee = self.function.direct_callee(call).and_then(|callee| self.globals.symbols[callee].builtin);
        let Some(Builtin::Library(function) | Builtin::Fortified(function)) = callee else { return false };
        matches!(function, Memcpy | Memmove | Memset | Strcpy | Strncpy | Strcat | Strncat)
            && self.function.args(call).len() > 1
    }

    /// Two factors of the size of the object that begins at `start`.
    fn factors(&mut self, start: Value) -> Option<[Value; 2]> {
        let function = &mut *self.function;
        let one = function.int(Mode::DI, 1);
        let size = match function.code(start) {
            Code::Member => function.arg(start, 1),
            Code::Alloca => function.arg(start, 0),
            Code::Call => {
                let callee = &self.globals.symbols[function.direct_callee(start)?];
                let (first, second) = callee.extras.as_ref()?.alloc_size?;
                let argument = |index: u16| function.args(start).nth(usize::from(index) + 1);
                return Some([argument(first)?, second.map_or(Some(one), argument)?]);
            }
            _ => function.int(Mode::DI, object_size(function, self.globals, start)? as i64),
        };
        Some([size, one])
    }

    /// A constant bound. A way round a loop adds nothing to it, but sets `has_cycle`.
    fn extent(&mut self, pointer: Value) -> Option<Extent> {
        self.budget = self.budget.checked_sub(1)?;
        if let Some(source) = self.source(pointer) {
            let Extent { size, ahead } = self.extent(source)?;
            let step = match self.function.code(pointer) {
                Code::Plus => self.function.int_value(self.function.arg(pointer, 1)),
                _ => Some(0),
            };
            let ahead = match step {
                Some(step @ 0..) => ahead.saturating_sub(step as u64),
                Some(step) => ahead.saturating_add(step.unsigned_abs()).min(size),
                None if self.wants_least => 0,
                None => size,
            };
            return Some(Extent { size, ahead });
        }
        if matches!(self.function.code(pointer), Code::Phi | Code::IfThenElse) {
            return self.merged_extent(pointer);
        }
        let [first, second] = self.factors(pointer)?.map(|factor| self.function.constant_bits(factor));
        let size = u64::try_from(first? * second?).ok()?;
        let size = self.room_for_member(pointer).map_or(size, |room| size.min(room));
        Some(Extent { size, ahead: size })
    }

    /// A member may reach past the end of its object.
    fn room_for_member(&mut self, pointer: Value) -> Option<u64> {
        let address = (self.function.code(pointer) == Code::Member).then(|| self.function.arg(pointer, 0))?;
        let outer = std::mem::take(&mut self.has_cycle);
        let whole = self.extent(address).filter(|_| !self.has_cycle);
        self.has_cycle = outer;
        whole.map(|whole| whole.ahead)
    }

    fn merged_extent(&mut self, merge: Value) -> Option<Extent> {
        if self.open_merges.contains(&merge) {
            self.has_cycle = true;
            return Some(Extent { size: 0, ahead: 0 });
        }
        self.open_merges.push(merge);
        let extents: Option<Vec<Extent>> = self.choices(merge).into_iter().map(|it| self.extent(it)).collect();
        self.open_merges.pop();
        let pick = if self.wants_least { u64::min } else { u64::max };
        extents?.into_iter().reduce(|a, b| Extent { size: pick(a.size, b.size), ahead: pick(a.ahead, b.ahead) })
    }

    /// Whether every object that the pointer may be in has a size at run time.
    fn is_traceable(&mut self, pointer: Value) -> bool {
        if self.budget == 0 || self.open_merges.contains(&pointer) {
            return self.budget > 0;
        }
        self.budget -= 1;
        if matches!(self.function.code(pointer), Code::Phi | Code::IfThenElse) {
            self.open_merges.push(pointer);
            return self.choices(pointer).into_iter().all(|choice| self.is_traceable(choice));
        }
        match self.source(pointer) {
            Some(source) => self.is_traceable(source),
            None => self.factors(pointer).is_some(),
        }
    }

    /// Emits just after a value, or at the end of the parameters for one that is in no block.
    fn after<T>(&mut self, value: Value, emit: impl FnOnce(&mut Builder) -> T) -> T {
        let function = &mut *self.function;
        let block = if crate::edit::is_floating(function, value) { Block::ENTRY } else { function.block_of(value) };
        let insns = &function[block].insns;
        let start = insns.iter().position(|&insn| insn == value).map_or(0, |position| position + 1);
        let position = function.insertion_point(block, start);
        let rest = function[block].insns.split_off(position);
        let result = emit(&mut Builder::new(function, block, function.loc));
        function[block].insns.extend(rest);
        result
    }

    /// The start and the end of a traceable pointer's object.
    fn limits(&mut self, pointer: Value) -> [Value; 2] {
        if let Some(source) = self.source(pointer) {
            return self.limits(source);
        }
        if let Some(&limits) = self.built.get(&pointer) {
            return limits;
        }
        let limits = match self.function.code(pointer) {
            Code::Phi => self.merged_limits(pointer),
            Code::IfThenElse => {
                let [first, second] = [1, 2].map(|index| self.limits(self.function.arg(pointer, index)));
                let condition = self.function.arg(pointer, 0);
                self.after(pointer, |out| [0, 1].map(|side| out.select(condition, first[side], second[side])))
            }
            _ => {
                let factors = self.factors(pointer).expect("the pointer is traceable");
                self.after(pointer, |out| {
                    let [first, second] = factors.map(|factor| out.resize(factor, Mode::DI, false));
                    let size = out.binary(Code::Mult, first, second);
                    [pointer, out.binary(Code::Plus, pointer, size)]
                })
            }
        };
        *self.built.entry(pointer).or_insert(limits)
    }

    fn merged_limits(&mut self, phi: Value) -> [Value; 2] {
        let block = self.function.block_of(phi);
        let phis = [(); 2].map(|()| crate::edit::blank_phi(self.function, block, Mode::POINTER));
        self.built.insert(phi, phis);
        for (index, choice) in self.choices(phi).into_iter().enumerate() {
            let limits = self.limits(choice);
            for (phi, limit) in phis.into_iter().zip(limits) {
                self.function.args_mut(phi)[index] = limit;
            }
        }
        phis
    }
}
