//! The passes after allocation, which apply the machine description's splits and peepholes.

mod comparisons;
pub mod operands;
mod upper_halves;

pub use upper_halves::clear_upper_halves;

use crate::condition::Condition;
use crate::md::{self, Flags, Info, id};
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Behavior, Block, Code, Function, Globals, Insn, Operand, Value};
use smallvec::SmallVec;

/// What a rewrite knows an instruction by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Insn(u16),
    Copy(Mode),
    None,
}

/// An instruction and those before it, by their distance from it.
pub struct Window<'a> {
    function: &'a Function,
    last: Insn,
    before: &'a [Value],
    /// After the last instruction.
    pub flags_are_dead: bool,
}

impl Window<'_> {
    #[inline]
    fn insn(&self, distance: usize) -> Option<&Insn> {
        match distance {
            0 => Some(&self.last),
            _ => self.before.len().checked_sub(distance).map(|index| &self.function[self.before[index]]),
        }
    }

    pub fn is_for_size(&self) -> bool {
        self.function.options.for_size
    }

    #[inline]
    pub fn name(&self, distance: usize) -> Name {
        match self.insn(distance) {
            Some(insn) if insn.code == Code::Machine => Name::Insn(insn.pattern()),
            Some(insn) if insn.code == Code::Copy => Name::Copy(insn.mode),
            _ => Name::None,
        }
    }

    #[inline]
    pub fn operand(&self, distance: usize, index: usize) -> Operand {
        self.function.operands_of(self.insn(distance).unwrap_or(&self.last))[index]
    }
}

#[derive(Default)]
pub struct Replacement(Vec<(u16, SmallVec<[Operand; 3]>)>);

impl Replacement {
    pub fn push(&mut self, pattern: u16, operands: &[Operand]) {
        self.0.push((pattern, operands.into()));
    }

    /// Makes the instructions, with the source place of `old`. The last takes its id, as it leaves the same results.
    fn take<'a>(&'a mut self, function: &'a mut Function, old: Value) -> impl DoubleEndedIterator<Item = Value> + 'a {
        let count = self.0.len();
        self.0.drain(..).enumerate().map(move |(index, (pattern, operands))| {
            let insn = function.machine(pattern, &operands);
            let value = if index + 1 == count {
                old
            } else {
                function.create(function.block_of(old), insn, function.loc_of(old))
            };
            function[value] = insn;
            value
        })
    }
}

fn try_split(function: &Function, insn: Insn, out: &mut Replacement) -> bool {
    md::split(&Window { function, last: insn, before: &[], flags_are_dead: false }, out).is_some()
}

/// The one instruction that does a copy between a register and something else.
pub fn machine_move(function: &mut Function, mode: Mode, target: Operand, source: Operand) -> Insn {
    let (copy, mut replacement) = (function.with_operands(Code::Copy, mode, &[target, source]), Replacement::default());
    try_split(function, copy, &mut replacement);
    let [(pattern, operands)] = &replacement.0[..] else { panic!("a copy in {mode} is not one instruction") };
    function.machine(*pattern, operands)
}

/// After allocation: turns each `copy` into a move of the machine description, and applies its splits.
pub fn split(function: &mut Function, _: &Globals) {
    let (mut old, mut replacement) = (Vec::new(), Replacement::default());
    for block in function.block_ids() {
        let mut new = std::mem::take(&mut function[block].insns);
        old.append(&mut new);
        for insn in old.drain(..) {
            match try_split(function, function[insn], &mut replacement) {
                true => new.extend(replacement.take(function, insn)),
                false => new.push(insn),
            }
        }
        function[block].insns = new;
        if function.options.has(Flag::CfProtection) {
            mark_landings(function, block);
        }
    }
}

/// Puts `endbr64` where a computed goto or `longjmp` can land.
fn mark_landings(function: &mut Function, block: Block) {
    let mark = |function: &mut Function| {
        let endbr = function.machine(id::ENDBR, &[]);
        function.push(block, endbr, rucc_tokens::Loc::UNKNOWN);
    };
    let insns = std::mem::take(&mut function[block].insns);
    if function[block].label.is_some() {
        mark(function);
    }
    for insn in insns {
        function.append(block, insn);
        if returns_twice(function, insn) {
            mark(function);
        }
    }
}

fn returns_twice(function: &Function, insn: Value) -> bool {
    let call = function.special(insn).and_then(|special| special.call);
    call.is_some_and(|call| function.calls[call].behavior.contains(Behavior::RETURNS_TWICE))
}

/// After `split`: applies the peepholes, and drops comparisons whose flags are already set.
pub fn peephole(function: &mut Function, _globals: &Globals) {
    let (mut done, mut replacement) = (Vec::new(), Replacement::default());
    let blocks: Vec<Block> = function.live_blocks().collect();
    blocks.iter().for_each(|&block| comparisons::join_branch(function, block));
    if function.options.has(Flag::CompareElim) {
        comparisons::drop_redundant(function);
    }
    for block in blocks {
        let mut todo = std::mem::take(&mut function[block].insns);
        let mut flags_are_dead = condition_read(function, function[block].terminator).is_none();
        while let Some(last) = todo.pop() {
            let first_new = done.len();
            let window = Window { function, last: function[last], before: &todo, flags_are_dead };
            match md::peephole(&window, &mut replacement) {
                Some(count) => {
                    todo.truncate(todo.len() + 1 - count);
                    done.extend(replacement.take(function, last).rev());
                }
                None => done.push(last),
            }
            for &insn in &done[first_new..] {
                flags_are_dead |= flags_effect(function, insn) != Flags::Kept;
                flags_are_dead &= condition_read(function, insn).is_none();
            }
        }
        todo.extend(done.drain(..).rev());
        function[block].insns = todo;
    }
}

/// Whether it writes nothing but the flags.
pub fn only_compares(function: &Function, insn: Value) -> bool {
    flags_effect(function, insn) == Flags::Compared
}

fn flags_effect(function: &Function, insn: Value) -> Flags {
    if function.code(insn) == Code::Machine { Info::of(function[insn].pattern()).flags } else { Flags::Kept }
}

fn condition_read(function: &Function, insn: Value) -> Option<Condition> {
    let has_template = function.code(insn) == Code::Machine && function[insn].pattern() != id::ASM;
    has_template.then(|| Condition::among(function.operands(insn))).flatten()
}
