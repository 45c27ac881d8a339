//! What is known of values at one point of a walk down the dominator tree: from their definitions, and from the
//! branches that led there.

pub mod cycles;
mod known;
mod outcomes;
pub(crate) mod transfer;

pub use known::{Known, is_tracked};
pub use outcomes::Outcomes;

use crate::edit::{Values, constant_operand, is_floating, live_phis, split_offset};
use cranelift_entity::SecondaryMap;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Block, Code, Dominators, Function, Globals, Predecessor, Properties, Switch, Value};
use rustc_hash::FxHashMap;

/// How far a fact about a value is carried back to its operands.
const BACKWARD_DEPTH: u32 = 3;
/// An access at a smaller offset than this from a null pointer would fault.
const PAGE_SIZE: i64 = 4096;

/// A map from values to `Known` that is small where it is empty.
#[derive(Default)]
struct Table {
    /// One more than an index into `entries`.
    numbers: SecondaryMap<Value, u32>,
    entries: Vec<Known>,
    /// For each entry, the number that its value had before.
    hidden: Vec<u32>,
}

impl Table {
    #[inline]
    fn get(&self, value: Value) -> Option<Known> {
        self.entries.get((self.numbers[value] as usize).wrapping_sub(1)).copied()
    }

    /// Returns the number of the entry that this one hides.
    #[inline]
    fn push(&mut self, value: Value, known: Known) -> u32 {
        self.entries.push(known);
        self.hidden.push(self.numbers[value]);
        std::mem::replace(&mut self.numbers[value], self.entries.len() as u32)
    }

    /// Returns whether that changed anything.
    fn overwrite(&mut self, value: Value, known: Known) -> bool {
        match self.entries.get_mut((self.numbers[value] as usize).wrapping_sub(1)) {
            Some(entry) => std::mem::replace(entry, known) != known,
            None => self.push(value, known) == 0,
        }
    }
}

enum Undo {
    Entry(Value, u32),
    Relation((Value, Value), Option<Outcomes>),
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub struct Mark(usize);

pub struct Knowledge<'g> {
    globals: &'g Globals,
    table: Table,
    /// Keyed with the lower value first.
    relations: FxHashMap<(Value, Value), Outcomes>,
    undo: Vec<Undo>,
    /// The state before each dominator of the current block.
    scopes: Vec<Mark>,
    /// For a phi: how many of its edges the walk has passed, and what came along them.
    arrivals: FxHashMap<Value, (usize, Known)>,
    carried: FxHashMap<Value, Known>,
    /// For a `switch`: the least and greatest operand that leads to each successor.
    case_bounds: FxHashMap<Switch, Vec<(i64, i64)>>,
}

impl<'g> Knowledge<'g> {
    /// `carried` comes from `cycles::analyze`, or is empty.
    pub fn new(globals: &'g Globals, carried: FxHashMap<Value, Known>) -> Self {
        Self {
            globals,
            table: Table::default(),
            relations: FxHashMap::default(),
            undo: Vec::new(),
            scopes: Vec::new(),
            arrivals: FxHashMap::default(),
            carried,
            case_bounds: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn get(&self, function: &Function, value: Value) -> Known {
        match self.table.get(value) {
            Some(known) => known,
            None if is_floating(function, value) => transfer::of_floating(function, self.globals, value),
            None => Known::any(function.mode(value)),
        }
    }

    /// The number that a value other than a constant has been found to be.
    #[inline]
    pub fn learned_constant(&self, value: Value) -> Option<i64> {
        self.table.get(value)?.constant()
    }

    /// What an instruction gives here.
    pub fn compute(&self, function: &Function, insn: Value) -> Known {
        self.compute_with(function, insn, |arg| arg)
    }

    /// What it would give with its operands replaced.
    #[inline]
    pub fn compute_with(&self, function: &Function, insn: Value, replaced: impl Fn(Value) -> Value) -> Known {
        if function.code(insn).is(Properties::COMPARISON) && function.mode(insn) == Mode::BI {
            let (left, right) = (replaced(function.arg(insn, 0)), replaced(function.arg(insn, 1)));
            let decided = self.compare(function, function.code(insn), left, right);
            return decided.map_or(Known::any(Mode::BI), |holds| Known::exactly(Mode::BI, holds.into()));
        }
        transfer::of_insn(function, self.globals, insn, |arg| self.get(function, replaced(arg)))
    }

    /// The result of comparing two scalars here, if that is certain.
    pub fn compare(&self, function: &Function, code: Code, left: Value, right: Value) -> Option<bool> {
        let mode = function.mode(left);
        if left == right && function.code(left) != Code::Undefined {
            return (Outcomes::possible_in(mode) & (Outcomes::EQUAL | Outcomes::UNORDERED)).decide(code);
        }
        let by_range = || self.get(function, left).compare(code, self.get(function, right));
        is_tracked(mode).then(by_range).flatten().or_else(|| {
            let (key, code) = relation_key(code, left, right);
            self.relations.get(&key)?.decide(code)
        })
    }

    /// Records what holds of a value wherever it is used.
    #[inline]
    pub fn define(&mut self, value: Value, known: Known) {
        if known != known.forgotten() || self.table.numbers[value] != 0 {
            self.table.push(value, known);
        }
    }

    /// Drops all that was known of a value, in the enclosing scopes too.
    pub fn forget(&mut self, function: &Function, value: Value) {
        let mut number = self.table.numbers[value];
        while let Some(entry) = self.table.entries.get_mut((number as usize).wrapping_sub(1)) {
            *entry = Known::any(function.mode(value));
            number = self.table.hidden[number as usize - 1];
        }
    }

    /// Takes in an instruction that has just run.
    pub fn learn(&mut self, function: &Function, insn: Value) {
        if matches!(function.code(insn), Code::Mem | Code::Store) {
            let (base, offset) = split_offset(function, function.arg(insn, 0));
            let is_telling = (0..PAGE_SIZE).contains(&offset) && function[insn].facts.is_plain();
            if is_telling && function.options.has(Flag::DeleteNullPointerChecks) && self.get(function, base).umin == 0 {
                self.refine(function, base, Known { umin: 1, ..Known::any(Mode::POINTER) }, 0);
            }
        } else if is_tracked(function.mode(insn)) {
            self.define(insn, self.compute(function, insn));
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.undo.len())
    }

    pub fn restore(&mut self, mark: Mark) {
        for undo in self.undo.drain(mark.0..).rev() {
            match undo {
                Undo::Entry(value, number) => self.table.numbers[value] = number,
                Undo::Relation(key, Some(outcomes)) => _ = self.relations.insert(key, outcomes),
                Undo::Relation(key, None) => _ = self.relations.remove(&key),
            }
        }
    }

    /// Moves to the start of the next block in a preorder of the dominator tree.
    pub fn enter(&mut self, function: &Function, dominators: &Dominators, block: Block) {
        let depth = dominators.depth(block) as usize;
        if let Some(&mark) = self.scopes.get(depth) {
            self.restore(mark);
            self.scopes.truncate(depth);
        }
        self.scopes.push(self.mark());
        let mut entries = function[block].preds.iter().filter(|edge| !dominators.dominates(block, edge.block));
        if let (Some(&edge), None) = (entries.next(), entries.next()) {
            self.assume_edge(function, edge);
        }
        for phi in live_phis(function, block) {
            let arrived = self.arrivals.remove(&phi).filter(|&(count, _)| count == function[block].preds.len());
            if let Some(known) = arrived.map(|(_, known)| known).or_else(|| self.carried.get(&phi).copied()) {
                self.define(phi, known);
            }
        }
    }

    /// Passes what is known at the end of a block on to the phis of its successors.
    pub fn leave(&mut self, function: &Function, dominators: &Dominators, block: Block) {
        for (index, edge) in function[block].succs.iter().enumerate() {
            if function[edge.block].phis.is_empty() || dominators.dominates(edge.block, block) {
                continue;
            }
            let mark = self.mark();
            self.assume_edge(function, Predecessor { block, index: index as u32 });
            let phis: Values = live_phis(function, edge.block).filter(|&phi| is_tracked(function.mode(phi))).collect();
            for phi in phis {
                let known = self.get(function, function.arg(phi, edge.index as usize));
                let (count, joined) = self.arrivals.entry(phi).or_insert((0, known));
                (*count, *joined) = (*count + 1, joined.join(known));
            }
            self.restore(mark);
        }
    }

    /// Adds what taking an edge shows.
    pub fn assume_edge(&mut self, function: &Function, edge: Predecessor) {
        let terminator = function[edge.block].terminator;
        match function.code(terminator) {
            Code::Branch => self.assume(function, function.arg(terminator, 0), edge.index == 0, BACKWARD_DEPTH),
            Code::Switch if edge.index > 0 => {
                let switch = Switch::from_u32(function[terminator].aux());
                let bounds =
                    self.case_bounds.entry(switch).or_insert_with(|| case_bounds(function, edge.block, switch));
                let ((low, high), operand) = (bounds[edge.index as usize], function.arg(terminator, 0));
                self.refine(
                    function,
                    operand,
                    Known::any(function.mode(operand)).within(low.into(), high.into()),
                    BACKWARD_DEPTH,
                );
            }
            _ => {}
        }
    }

    fn assume(&mut self, function: &Function, condition: Value, holds: bool, depth: u32) {
        self.refine(function, condition, Known::exactly(Mode::BI, holds.into()), 0);
        match (function.code(condition), holds) {
            (Code::Not, _) | (Code::And, true) | (Code::Ior, false) if depth > 0 => {
                let holds = holds != (function.code(condition) == Code::Not);
                function.args(condition).for_each(|operand| self.assume(function, operand, holds, depth - 1));
            }
            (code, _) if code.is(Properties::COMPARISON) => {
                let (left, right) = (function.arg(condition, 0), function.arg(condition, 1));
                let code = if holds { code } else { code.reversed(function.mode(left).is_float()) };
                self.assume_comparison(function, code, left, right);
            }
            _ => {}
        }
    }

    fn assume_comparison(&mut self, function: &Function, code: Code, left: Value, right: Value) {
        let mode = function.mode(left);
        if is_tracked(mode) {
            let (known_left, known_right) = (self.get(function, left), self.get(function, right));
            for (value, known) in [
                (left, known_left.assuming(code, known_right)),
                (right, known_right.assuming(code.swapped(), known_left)),
            ] {
                known.into_iter().for_each(|known| self.refine(function, value, known, BACKWARD_DEPTH));
            }
        }
        let (key, code) = relation_key(code, left, right);
        let before = self.relations.get(&key).copied();
        self.relations.insert(key, before.unwrap_or(Outcomes::possible_in(mode)) & Outcomes::of(code));
        self.undo.push(Undo::Relation(key, before));
    }

    /// Adds a fact about a value until the next `restore`, and its consequences for the operands.
    pub fn refine(&mut self, function: &Function, value: Value, fact: Known, depth: u32) {
        let before = self.get(function, value);
        let Some(known) = before.meet(fact).filter(|&known| known != before && !is_floating(function, value)) else {
            return;
        };
        self.suppose(value, known);
        if depth == 0 || !matches!(function.code(value), Code::ZeroExtend | Code::SignExtend | Code::Plus | Code::And) {
            return;
        }
        let operand = function.arg(value, 0);
        let any = Known::any(function.mode(operand));
        let less = |amount: i128| {
            let signed = any.within(i128::from(known.min) - amount, i128::from(known.max) - amount);
            signed.within(i128::from(known.umin) - amount, i128::from(known.umax) - amount)
        };
        let fact = match (constant_operand(function, value, Code::Plus), constant_operand(function, value, Code::And)) {
            (Some(addend), _) => less(addend.into()),
            (_, Some(mask)) => any.with_bits(known.zeros & mask as u64, known.ones),
            _ if function.code(value).is(Properties::CONVERSION) => less(0),
            _ => return,
        };
        self.refine(function, operand, fact, depth - 1);
    }

    /// Replaces what is known of a value, until the next `restore`.
    pub fn suppose(&mut self, value: Value, known: Known) {
        let hidden = self.table.push(value, known);
        self.undo.push(Undo::Entry(value, hidden));
    }
}

fn relation_key(code: Code, left: Value, right: Value) -> ((Value, Value), Code) {
    if left <= right { ((left, right), code) } else { ((right, left), code.swapped()) }
}

fn case_bounds(function: &Function, block: Block, switch: Switch) -> Vec<(i64, i64)> {
    let mut bounds = vec![(i64::MAX, i64::MIN); function[block].succs.len()];
    for case in &function.switches[switch] {
        let (low, high) = &mut bounds[case.successor as usize];
        (*low, *high) = (case.low.min(*low), case.high.max(*high));
    }
    bounds
}
