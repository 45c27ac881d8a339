//! Moves each computation down to where it is needed, if that runs less often. It never enters a loop.

use crate::alias::Aliases;
use crate::cost::{self, estimate_frequencies};
use crate::edit::{branch_condition, constant_operand, only_pred};
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rucc_rtl::{Block, Code, Dominators, Function, Globals, Loops, Properties, Value};

/// The new place must run at most this often, compared with the old.
const WORTHWHILE: f32 = 0.8;
/// The same for an edge, which may need a jump of its own.
const RARE_EDGE: f32 = 0.3;
/// How many dominators are considered, and how many instructions a load may pass.
const MAX_CLIMB: usize = 32;
const MAX_PASSED: usize = 48;

pub fn run(function: &mut Function, globals: &Globals) {
    if function.blocks.values().all(|block| block.succs.len() < 2) {
        return;
    }
    let mut dominators = Dominators::new(function);
    let mut loops = Loops::new(function, &dominators);
    estimate_frequencies(function, globals, &loops);
    if !function.options.for_size && make_room_on_edges(function, &dominators) {
        dominators = Dominators::new(function);
        loops = Loops::new(function, &dominators);
    }
    let aliases = Aliases::new(function, globals, &dominators.order);
    let mut sinker = Sinker { dominators: &dominators, loops, aliases, needed_in: SecondaryMap::new() };
    for &block in &dominators.order {
        for &phi in &function[block].phis {
            function
                .args(phi)
                .zip(function[block].pred_blocks())
                .for_each(|(arg, pred)| sinker.note_use(function, arg, pred));
        }
    }
    // Users come first, so whole expressions move, and what arrives in a block does so in reverse order.
    let mut arrivals = SecondaryMap::<Block, Vec<Value>>::new();
    for &block in dominators.order.iter().rev() {
        function.args(function[block].terminator).for_each(|arg| sinker.note_use(function, arg, block));
        for position in (0..function[block].insns.len()).rev() {
            let insn = function[block].insns[position];
            let place = sinker.better_place(function, block, position).inspect(|&place| arrivals[place].push(insn));
            function.set_block_of(insn, place.unwrap_or(block));
            function.args(insn).for_each(|arg| sinker.note_use(function, arg, place.unwrap_or(block)));
        }
    }
    for &block in &dominators.order {
        let mut insns = std::mem::take(&mut function[block].insns);
        insns.retain(|&insn| function.block_of(insn) == block);
        insns.splice(0..0, arrivals[block].drain(..).rev());
        function[block].insns = insns;
    }
}

/// Splits the rare edges that alone need some value, and gives them their own copies of the offset addresses that
/// otherwise only accesses use. Returns whether the CFG changed.
fn make_room_on_edges(function: &mut Function, dominators: &Dominators) -> bool {
    let mut value_uses = SecondaryMap::<Value, u32>::new();
    for insn in dominators.order.iter().flat_map(|&block| function[block].all_insns()) {
        let is_folded =
            matches!(function.code(insn), Code::Mem | Code::Store) && is_offset(function, function.arg(insn, 0));
        function.args(insn).skip(is_folded.into()).for_each(|arg| value_uses[arg] += 1);
    }
    let block_count = function.blocks.len();
    for &join in &dominators.order {
        for index in 0..function[join].preds.len() {
            let edge = function[join].preds[index];
            if branch_condition(function, edge.block).is_none() || dominators.dominates(join, edge.block) {
                continue;
            }
            let frequency = function.edge_frequency(edge.block, edge.index as usize);
            let mut middle = None;
            for phi in function[join].phis.clone() {
                let value = function.arg(phi, index);
                let is_movable = function.code(value).is(Properties::PURE) && cost::insn_size(function, value) > 0
                    || is_offset(function, value);
                if is_movable
                    && value_uses[value] == 1
                    && frequency < function[function.block_of(value)].frequency * RARE_EDGE
                {
                    let middle = *middle.get_or_insert_with(|| function.split_edge(edge.block, edge.index as usize));
                    if is_offset(function, value) {
                        function.args_mut(phi)[index] = function.push(middle, function[value], function.loc_of(value));
                    }
                }
            }
        }
    }
    function.blocks.len() > block_count
}

fn is_offset(function: &Function, value: Value) -> bool {
    constant_operand(function, value, Code::Plus).is_some()
}

struct Sinker<'a> {
    dominators: &'a Dominators,
    loops: Loops,
    aliases: Aliases<'a>,
    /// The last block that dominates all the uses seen so far.
    needed_in: SecondaryMap<Value, PackedOption<Block>>,
}

impl Sinker<'_> {
    fn note_use(&mut self, function: &Function, value: Value, block: Block) {
        if !function.code(value).is(Properties::PURE) && function.code(value) != Code::Mem {
            return;
        }
        let common = self.needed_in[value].map(|other| self.dominators.common(other, block));
        self.needed_in[value] = common.unwrap_or(block).into();
    }

    fn better_place(&self, function: &Function, block: Block, position: usize) -> Option<Block> {
        let insn = function[block].insns[position];
        let latest = self.needed_in[insn].expand().filter(|&latest| latest != block)?;
        let is_load = function.code(insn) == Code::Mem && function[insn].facts.is_plain();
        // A floating operation may depend on the rounding mode, and sets flags that a call may test.
        let uses_environment =
            function.mode(insn).component().is_float() && function.options.has(rucc_options::Flag::RoundingMath);
        if !is_load && (!function.code(insn).is(Properties::PURE) || uses_environment) {
            return None;
        }
        let candidates = std::iter::successors(Some(latest), |&below| self.dominators.parent(below));
        let is_outside_new_loops = |place| self.loops.innermost(place).is_none_or(|id| self.loops.contains(id, block));
        let (mut best, mut least) = (None, function[block].frequency * WORTHWHILE);
        for place in candidates.take_while(|&place| place != block).take(MAX_CLIMB) {
            if function[place].frequency <= least
                && is_outside_new_loops(place)
                && (!is_load || self.stays_unchanged(function, block, position, place))
            {
                // Among places that run equally often, the earliest frees the operands soonest.
                (best, least) = (Some(place), function[place].frequency * 1.01);
            }
        }
        best
    }

    /// Whether a load would give the same at the start of `place`, to which only one path may lead.
    fn stays_unchanged(&self, function: &Function, block: Block, position: usize, place: Block) -> bool {
        let location = self.aliases.accessed(function, function[block].insns[position]).retypable();
        let (mut current, mut budget) = (place, MAX_PASSED);
        while current != block {
            let Some(pred) = only_pred(function, current) else { return false };
            current = pred.block;
            let passed = &function[current].insns[if current == block { position + 1 } else { 0 }..];
            let Some(rest) = budget.checked_sub(passed.len() + 1) else { return false };
            budget = rest;
            let is_barrier =
                |&insn: &Value| function.code(insn) == Code::Call || self.aliases.may_write(function, insn, &location);
            if passed.iter().any(is_barrier) {
                return false;
            }
        }
        true
    }
}
