//! Hoists loop-invariant instructions into the preheader, inner loops first.
//!
//! A load, division or call moves only if it cannot fault, or would run on entry before any effect. An invariant costs
//! a register throughout the loop, so once those run out only expensive ones move, and those in rarely run blocks
//! never do. What an address or a branch absorbs for free moves only along with a user.

use super::nest::{Nest, Shape};
use super::promotion::Promotions;
use super::recurrences;
use crate::alias::{Aliases, Location, has_memory_arguments, is_dereferenceable};
use crate::edit::{Values, access_mode, access_size, is_floating, only_pred};
use cranelift_entity::{EntityRef, SecondaryMap};
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Behavior, Block, Code, Facts, Function, FunctionFlags, Globals, Loop, Properties, Value};

/// A loop with more instructions that write memory counts as writing all of it.
const MAX_WRITERS: usize = 64;
/// How many instructions before a loop are searched for accesses that show an address to be valid.
const PRELUDE_LENGTH: usize = 32;
/// The general and vector registers that values may hold throughout a loop, without calls and with them.
const REGISTERS: [u32; 2] = [12, 13];
const REGISTERS_ACROSS_CALLS: [u32; 2] = [6, 0];
/// The least share of iterations in which an instruction must run to move, with a free register and without one.
const MIN_WEIGHT: f32 = 0.1;
const MIN_WEIGHT_UNDER_PRESSURE: f32 = 0.4;
/// What it costs to reload a value that has found no register.
const RELOAD_COST: u32 = 1;

/// What a loop does, its inner loops included.
#[derive(Clone, Default)]
struct Summary {
    /// Complete if there are at most `MAX_WRITERS`.
    writers: Vec<Value>,
    has_call: bool,
    /// The general and vector registers that are held throughout.
    pressure: [u32; 2],
}

/// What is known of a value while one loop is worked on.
#[derive(Clone, Copy, Default)]
struct Note {
    /// The loop for which the rest holds.
    owner: Option<Loop>,
    /// How many instructions compute it, if it is in the loop and invariant.
    cost: Option<u32>,
    /// An instruction that stays in the loop uses it.
    is_needed: bool,
    moves: bool,
}

/// What is certain to be safe in the preheader.
pub struct Entry {
    /// The instructions that run whenever the loop is entered, before any exit or unknown effect. Sorted.
    pub certain: Vec<Value>,
    /// Memory that is accessed there or just before the loop.
    accessed: Vec<Location>,
}

struct Hoister<'a> {
    globals: &'a Globals,
    aliases: &'a Aliases<'a>,
    notes: SecondaryMap<Value, Note>,
    /// The share of its loop's iterations in which each block runs.
    weights: Vec<f32>,
}

pub fn run(function: &mut Function, globals: &Globals) {
    let Some(nest) = Nest::new(function) else { return };
    let aliases = Aliases::new(function, globals, &nest.loops.order);
    let notes = SecondaryMap::with_capacity(function.value_count());
    let mut hoister = Hoister { globals, aliases: &aliases, notes, weights: vec![1.0; function.blocks.len()] };
    let (mut summaries, mut promotions) = (summarize(function, globals, &nest), Promotions::default());
    for shape in nest.shapes(function) {
        let entry = Entry::of(function, globals, &aliases, &shape);
        let summary = &mut summaries[shape.id.index()];
        hoister.hoist(function, &shape, summary, &entry);
        if shape.is_innermost()
            && function.options.has(Flag::MoveLoopStores)
            && !function.flags.contains(FunctionFlags::RESUMES)
        {
            promotions.promote(function, globals, &aliases, &shape, &entry);
        }
        if shape.is_innermost()
            && function.options.has(Flag::ExpensiveOptimizations)
            && summary.writers.len() <= MAX_WRITERS
        {
            recurrences::forward(function, &aliases, &shape, &entry, &summary.writers);
        }
        let pressure = summary.pressure;
        if let Some(parent) = nest.loops[shape.id].parent {
            let outer = &mut summaries[parent.index()].pressure;
            *outer = [0, 1].map(|class| outer[class].max(pressure[class]));
        }
    }
    promotions.finish(function);
    function.sweep();
}

fn summarize(function: &Function, globals: &Globals, nest: &Nest) -> Vec<Summary> {
    let mut summaries = vec![Summary::default(); nest.loops.loops.len()];
    for &block in &nest.loops.order {
        let Some(summary) = nest.loops.innermost(block).map(|id| &mut summaries[id.index()]) else { continue };
        for &insn in &function[block].insns {
            summary.has_call |= function.code(insn) == Code::Call;
            if summary.writers.len() <= MAX_WRITERS && function.has_effects(insn, globals) {
                summary.writers.push(insn);
            }
        }
    }
    for (id, data) in nest.loops.loops.iter() {
        let Some(parent) = data.parent else { continue };
        let [inner, outer] = summaries.get_disjoint_mut([id.index(), parent.index()]).expect("distinct loops");
        outer.has_call |= inner.has_call;
        outer.writers.extend(inner.writers.iter().take((MAX_WRITERS + 1).saturating_sub(outer.writers.len())));
    }
    summaries
}

impl Entry {
    fn of(function: &Function, globals: &Globals, aliases: &Aliases, shape: &Shape) -> Self {
        let is_access = |&insn: &Value| matches!(function.code(insn), Code::Mem | Code::Store);
        let is_tame = |insn: &Value| match is_access(insn) {
            true => function[*insn].facts.is_plain(),
            false => !function.has_effects(*insn, globals),
        };
        let mut certain = Vec::new();
        for &block in shape.blocks() {
            let insns = &function[block].insns;
            let tame = insns.iter().take_while(|insn| is_tame(insn)).count();
            if shape.nest.loops.innermost(block) != Some(shape.id) {
                break;
            }
            if shape.always_runs(block) {
                certain.extend(&insns[..tame]);
            }
            if tame < insns.len() || shape.exits_from(function, block).next().is_some() {
                break;
            }
        }
        let above = std::iter::successors(Some(shape.preheader), |&block| Some(only_pred(function, block)?.block));
        let prelude = above.take(PRELUDE_LENGTH).flat_map(|block| function[block].insns.iter().rev().copied());
        let prelude = prelude.take(PRELUDE_LENGTH).take_while(is_tame).filter(is_access);
        let accessed = prelude.map(|access| aliases.accessed(function, access)).collect();
        certain.sort_unstable();
        Self { certain, accessed }
    }

    pub fn is_certain(&self, insn: Value) -> bool {
        self.certain.binary_search(&insn).is_ok()
    }

    /// Whether the memory of a `mem` or `store` can be loaded in the preheader.
    pub fn can_load(&self, function: &Function, globals: &Globals, access: Value, location: &Location) -> bool {
        self.is_certain(access)
            || is_dereferenceable(
                function,
                globals,
                function.arg(access, 0),
                access_size(access_mode(function, access)),
            )
            || self.accessed.iter().any(|earlier| earlier.position_of(location).is_some())
    }
}

fn register_class(mode: Mode) -> usize {
    usize::from(!mode.is_int())
}

/// How many instructions it takes in a loop, where it is 0 for what its user absorbs.
fn cost(function: &Function, insn: Value) -> u32 {
    let is_float = function.mode(insn).component().is_float();
    match function.code(insn) {
        Code::Truncate | Code::ThreadPointer => 0,
        code if code.is(Properties::COMPARISON | Properties::OVERFLOW) => 0,
        Code::Plus
            if function[insn].facts.contains(Facts::IN_BOUNDS) && function.is_constant(function.arg(insn, 1)) =>
        {
            0
        }
        Code::Call | Code::Div | Code::Udiv | Code::Mod | Code::Umod | Code::Sqrt => 8,
        Code::Mem => 1,
        code if code == Code::Mult || is_float => 2,
        _ => 1,
    }
}

impl Hoister<'_> {
    fn note(&mut self, shape: &Shape, value: Value) -> &mut Note {
        let note = &mut self.notes[value];
        if note.owner != Some(shape.id) {
            *note = Note { owner: Some(shape.id), ..Note::default() };
        }
        note
    }

    fn hoist(&mut self, function: &mut Function, shape: &Shape, summary: &mut Summary, entry: &Entry) {
        let mut invariants = Vec::new();
        let mut pressure = [0; 2];
        function[shape.header].phis.iter().for_each(|&phi| pressure[register_class(function.mode(phi))] += 1);
        for block in shape.own_blocks() {
            self.weigh(function, shape, block);
            for insn in function[block].all_insns() {
                if let Some(cost) = self.invariant_cost(function, shape, summary, entry, insn) {
                    self.note(shape, insn).cost = Some(cost);
                    invariants.push(insn);
                    continue;
                }
                for arg in function.args(insn).filter(|&arg| !is_floating(function, arg)) {
                    let is_new = !std::mem::replace(&mut self.note(shape, arg).is_needed, true);
                    let is_held = is_new && function.code(insn) != Code::Phi && !shape.defines(function, arg);
                    pressure[register_class(function.mode(arg))] += u32::from(is_held);
                }
            }
        }
        summary.pressure = [0, 1].map(|class| summary.pressure[class] + pressure[class]);
        if self.choose(function, shape, summary, &invariants) {
            let moved: Vec<Value> = invariants.into_iter().filter(|&insn| self.notes[insn].moves).collect();
            moved.into_iter().for_each(|insn| function.append(shape.preheader, insn));
            for block in shape.own_blocks() {
                let mut insns = std::mem::take(&mut function[block].insns);
                insns.retain(|&insn| function.block_of(insn) == block);
                function[block].insns = insns;
            }
        }
    }

    fn weigh(&mut self, function: &Function, shape: &Shape, block: Block) {
        let above = shape.nest.dominators.parent(block).filter(|_| block != shape.header);
        let share = only_pred(function, block).map_or(1.0, |edge| {
            let source = &function[edge.block];
            let stays =
                source.succ_blocks().take(2).filter(|&it| shape.contains(it)).count() == 1 && source.succs.len() == 2;
            let even = if stays { 1.0 } else { 1.0 / source.succs.len() as f32 };
            source.succs[edge.index as usize].probability.unwrap_or(even)
        });
        self.weights[block.index()] = above.map_or(1.0, |above| self.weights[above.index()] * share);
    }

    /// The cost of `insn` and of its operands in the loop, if it is invariant and can move.
    fn invariant_cost(
        &mut self,
        function: &Function,
        shape: &Shape,
        summary: &Summary,
        entry: &Entry,
        insn: Value,
    ) -> Option<u32> {
        let code = function.code(insn);
        if !code.is(Properties::PURE) && !matches!(code, Code::Mem | Code::Call | Code::Unspec) {
            return None;
        }
        let mut total = cost(function, insn);
        for arg in function.args(insn).filter(|&arg| shape.defines(function, arg)) {
            total = total.saturating_add(self.note(shape, arg).cost?);
        }
        let can_move = match code {
            Code::Mem => function[insn].facts.is_plain() && self.can_move_load(function, summary, entry, insn),
            Code::Call => {
                let (behavior, data) = (function.call_behavior(insn, self.globals), function.call_data(insn));
                let reads_nothing = behavior.contains(Behavior::CONST) && !has_memory_arguments(function, insn);
                let is_simple = data.signature.results.len() == 1 && data.landing_pad.is_none();
                is_simple && entry.is_certain(insn) && (reads_nothing || summary.writers.is_empty())
            }
            _ if code.is(Properties::TRAPS) && function.mode(insn).component().is_int() => {
                entry.is_certain(insn) || function.int_value(function.arg(insn, 1)).is_some_and(|divisor| divisor > 0)
            }
            _ => !(summary.has_call && depends_on_rounding(function, insn)),
        };
        can_move.then_some(total)
    }

    fn can_move_load(&self, function: &Function, summary: &Summary, entry: &Entry, load: Value) -> bool {
        let location = self.aliases.accessed(function, load);
        let is_unchanged = || {
            summary.writers.len() <= MAX_WRITERS
                && !summary.writers.iter().any(|&writer| self.aliases.may_write(function, writer, &location))
        };
        entry.can_load(function, self.globals, load, &location) && (location.is_read_only() || is_unchanged())
    }

    /// Marks the invariants that move, users before their operands, and says whether there are any.
    fn choose(&mut self, function: &Function, shape: &Shape, summary: &mut Summary, invariants: &[Value]) -> bool {
        let for_size = function.options.for_size;
        let registers = match summary.has_call {
            // Saving a register across calls takes code.
            true if for_size => [0; 2],
            true => REGISTERS_ACROSS_CALLS,
            false => REGISTERS,
        };
        let mut any_moves = false;
        for &insn in invariants.iter().rev() {
            let (note, class) = (self.notes[insn], register_class(function.mode(insn)));
            let weight = self.weights[function.block_of(insn).index()];
            let pays = match summary.pressure[class] < registers[class] {
                true => weight >= MIN_WEIGHT,
                false => !for_size && weight >= MIN_WEIGHT_UNDER_PRESSURE && note.cost > Some(RELOAD_COST),
            };
            let moves = note.moves || pays && cost(function, insn) > 0 && function.mode(insn) != Mode::BI;
            summary.pressure[class] += u32::from(moves && note.is_needed);
            self.notes[insn].moves = moves;
            any_moves |= moves;
            for arg in function.args(insn).collect::<Values>() {
                let operand = self.note(shape, arg);
                operand.moves |= moves;
                operand.is_needed |= !moves;
            }
        }
        any_moves
    }
}

/// Whether a call could change what `insn` gives, by setting the rounding mode.
fn depends_on_rounding(function: &Function, insn: Value) -> bool {
    function.options.has(Flag::RoundingMath) && function.mode(insn).component().is_float()
}
