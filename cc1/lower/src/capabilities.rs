//! The capability table: how the target does each operation in each mode.
//!
//! Its three columns are views of the machine description's named patterns, of `LOWERINGS` and of `LIBCALLS`. The
//! answers are tried in this order: a preferred lowering, a pattern, a fallback lowering, a libcall. Only the first
//! question is asked of most instructions, so only that has an index.

use crate::libcalls::{LIBCALLS, Libcall};
use crate::lowerings::{LOWERINGS, Lowering};
use crate::operation::Operation;
use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::{Code, Function, Value};
use rucc_x86::{NAMED_PATTERNS, NamedPattern};
use std::cell::RefCell;
use std::rc::Rc;

/// Whether an answer suits this instruction, where its row alone does not settle that.
pub type Guard = fn(&Function, Value) -> bool;

#[derive(Clone, Copy)]
pub enum Answer {
    Pattern,
    Lowering(&'static Lowering),
    Libcall(&'static Libcall),
}

/// For each code and mode, a bit for each operand mode.
struct OperationSet(Vec<u64>);

const _: () = assert!(Mode::ALL.len() <= u64::BITS as usize);

impl OperationSet {
    fn of(operations: impl Iterator<Item = Operation>) -> Self {
        let mut words = vec![0; Code::ALL.len() * Mode::ALL.len()];
        for operation in operations {
            words[Self::word(operation)] |= 1 << operation.operand_mode as u32;
        }
        Self(words)
    }

    #[inline]
    fn word(operation: Operation) -> usize {
        operation.code as usize * Mode::ALL.len() + operation.mode as usize
    }

    #[inline]
    fn contains(&self, operation: Operation) -> bool {
        self.0[Self::word(operation)] >> operation.operand_mode as u32 & 1 != 0
    }
}

/// The table under one ISA.
pub struct Capabilities {
    pub isa: Isa,
    patterns: OperationSet,
    /// The patterns to which no lowering is ever preferred.
    unchallenged: OperationSet,
    /// For each code, its lowerings in their order.
    lowerings: Vec<Vec<&'static Lowering>>,
}

impl Capabilities {
    pub fn of(isa: Isa) -> Rc<Self> {
        thread_local!(static TABLES: RefCell<Vec<Rc<Capabilities>>> = const { RefCell::new(Vec::new()) });
        TABLES.with_borrow_mut(|tables| {
            let index = tables.iter().position(|table| table.isa == isa).unwrap_or_else(|| {
                tables.push(Rc::new(Self::new(isa)));
                tables.len() - 1
            });
            Rc::clone(&tables[index])
        })
    }

    fn new(isa: Isa) -> Self {
        let enabled = || NAMED_PATTERNS.iter().filter(|pattern| (pattern.is_enabled)(isa)).map(row_of);
        let mut lowerings = vec![Vec::new(); Code::ALL.len()];
        for lowering in LOWERINGS {
            for &code in lowering.codes.iter().copied().flatten() {
                lowerings[code as usize].push(lowering);
            }
        }
        let mut table =
            Self { isa, patterns: OperationSet::of(enabled()), unchallenged: OperationSet(vec![]), lowerings };
        table.unchallenged = OperationSet::of(enabled().filter(|&row| table.lowerings(row, true).next().is_none()));
        table
    }

    #[inline]
    pub fn has_pattern(&self, operation: Operation) -> bool {
        self.patterns.contains(operation)
    }

    /// Whether `code` has a pattern whose operands and result are all of `mode`.
    pub fn has_uniform(&self, code: Code, mode: Mode) -> bool {
        self.has_pattern(Operation::new(code, mode, mode))
    }

    fn lowerings(&self, row: Operation, preferred: bool) -> impl Iterator<Item = &'static Lowering> {
        let candidates = self.lowerings[row.code as usize].iter().copied();
        candidates.filter(move |lowering| lowering.is_preferred == preferred && (lowering.covers)(row, self))
    }

    /// A row's answers in the order of trial, each with its guard.
    fn answers(&self, row: Operation) -> impl Iterator<Item = (Answer, Option<Guard>)> {
        let lowerings = move |preferred| self.lowerings(row, preferred).map(|it| (Answer::Lowering(it), it.guard));
        let pattern = self.has_pattern(row).then_some((Answer::Pattern, None));
        let libcalls = libcalls(row).map(|libcall| (Answer::Libcall(libcall), libcall.guard));
        lowerings(true).chain(pattern).chain(lowerings(false)).chain(libcalls)
    }

    /// For an instruction whose code has rows.
    #[inline]
    pub fn answer(&self, function: &Function, value: Value) -> Answer {
        let row = Operation::of(function, value);
        if self.unchallenged.contains(row) { Answer::Pattern } else { self.search(row, function, value) }
    }

    fn search(&self, row: Operation, function: &Function, value: Value) -> Answer {
        let found = self.answers(row).find(|(_, guard)| guard.is_none_or(|guard| guard(function, value)));
        found.unwrap_or_else(|| panic!("the capability table has no answer for {row}")).0
    }
}

fn row_of(pattern: &NamedPattern) -> Operation {
    Operation::new(pattern.code, pattern.mode, pattern.operand_mode)
}

fn libcalls(row: Operation) -> impl Iterator<Item = &'static Libcall> {
    LIBCALLS.iter().filter(move |libcall| libcall.operation == row)
}

/// About how many instructions an operation on vectors takes, unless the target must do it lane by lane. The modes are
/// those of `rucc_x86::NamedPattern`.
pub fn vector_cost(code: Code, mode: Mode, operand_mode: Mode, isa: Isa) -> Option<u32> {
    let (table, row) = (Capabilities::of(isa), Operation::new(code, mode, operand_mode));
    match table.answers(row).find(|(_, guard)| guard.is_none())?.0 {
        Answer::Pattern => {
            NAMED_PATTERNS.iter().filter(|it| row_of(it) == row && (it.is_enabled)(isa)).map(|it| it.cost).min()
        }
        Answer::Lowering(lowering) => lowering.vector_cost,
        Answer::Libcall(_) => None,
    }
}

/// The text of `--print-capabilities`.
pub fn describe_capabilities() -> String {
    let line = |[code, mode, operand, pattern, lowering, libcall]: [&str; 6]| {
        let line = format!("{code:16} {mode:5} {operand:7} {pattern:28} {lowering:36} {libcall}");
        format!("{}\n", line.trim_end())
    };
    let cell = |names: Vec<String>| if names.is_empty() { "-".to_owned() } else { names.join(",") };
    let marked = |name: &str, mark: &str, is_marked: bool| format!("{name}{}", if is_marked { mark } else { "" });
    let table = Capabilities::of(Isa::BASELINE);
    let mut text = String::from("# * needs an instruction set extension; ? applies only to some operands\n");
    text += &line(["operation", "mode", "operand", "pattern", "lowering", "libcall"]);
    for row in Operation::all() {
        let patterns = NAMED_PATTERNS.iter().filter(|pattern| row_of(pattern) == row);
        let patterns = cell(patterns.map(|it| marked(it.name, "*", !(it.is_enabled)(Isa::BASELINE))).collect());
        let lowerings = table.lowerings(row, true).chain(table.lowerings(row, false));
        let lowerings = cell(lowerings.map(|it| marked(it.name, "?", it.guard.is_some())).collect());
        let libcalls = cell(libcalls(row).map(|it| marked(it.name, "?", it.guard.is_some())).collect());
        text += &line([row.code.name(), row.mode.name(), row.operand_mode.name(), &patterns, &lowerings, &libcalls]);
    }
    text
}

#[cfg(test)]
mod tests;
