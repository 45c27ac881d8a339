//! Finds what memory holds, by searching back along every path for the accesses that tell.

use crate::alias::{Aliases, Location};
use crate::edit::{Values, access_mode, access_size, blank_phi, is_floating, split_offset};
use cranelift_entity::SecondaryMap;
use rucc_modes::Mode;
use rucc_rtl::{Block, Code, Function, Properties, Value};

/// How many instructions and edges one search may pass.
const SEARCH_BUDGET: u32 = 300;

enum Scan {
    Found(Value),
    Clobbered,
    Clear,
}

/// Where a search starts: in `block`, between two runs of its instructions.
pub struct Start<'a> {
    pub block: Block,
    pub before: &'a [Value],
    /// In reverse order. If a loop leads back through them, it finds the `access` between the runs.
    pub after_reversed: &'a [Value],
    pub access: Option<Value>,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    search: u32,
    /// What the location holds at the end of the block, once `merge` has run.
    at_exit: Option<Value>,
}

#[derive(Default)]
pub struct Search {
    /// After a successful search: the stores, loads and block operations that cover the location, with their blocks.
    pub sources: Vec<(Block, Value)>,
    /// The blocks whose start the search passed, beginning with the first.
    crossed: Vec<Block>,
    visits: SecondaryMap<Block, Visit>,
    number: u32,
    budget: u32,
}

impl Search {
    /// Whether every path has a source. Loads count as sources only in the blocks that `has_settled_loads` accepts.
    pub fn run(
        &mut self,
        function: &Function,
        aliases: &Aliases,
        location: &Location,
        start: &Start,
        has_settled_loads: impl Fn(Block) -> bool,
    ) -> bool {
        (self.number, self.budget) = (self.number + 1, SEARCH_BUDGET);
        self.sources.clear();
        self.crossed.clear();
        let first = self.scan(function, aliases, location, start.before.iter().rev(), true);
        let (mut next, mut is_complete) = (0, self.note(start.block, first));
        while is_complete && let Some(&block) = self.crossed.get(next) {
            next += 1;
            // Before its definition, the base is the address of an earlier iteration.
            let defines_base = function.block_of(location.base) == block && !is_floating(function, location.base);
            is_complete = !defines_base && !function[block].preds.is_empty();
            for pred in function[block].pred_blocks() {
                self.budget = self.budget.saturating_sub(1);
                if !is_complete || self.budget == 0 {
                    return false;
                }
                if std::mem::replace(&mut self.visits[pred], Visit { search: self.number, at_exit: None }).search
                    == self.number
                {
                    continue;
                }
                let scan = if pred == start.block {
                    match self.scan(function, aliases, location, start.after_reversed.iter(), has_settled_loads(pred)) {
                        Scan::Clear => match start.access {
                            Some(access) => Scan::Found(access),
                            None => continue,
                        },
                        scan => scan,
                    }
                } else {
                    self.scan(function, aliases, location, function[pred].insns.iter().rev(), has_settled_loads(pred))
                };
                is_complete = self.note(pred, scan);
            }
        }
        is_complete
    }

    fn note(&mut self, block: Block, scan: Scan) -> bool {
        match scan {
            Scan::Found(source) => self.sources.push((block, source)),
            Scan::Clear => self.crossed.push(block),
            Scan::Clobbered => return false,
        }
        true
    }

    fn scan<'v>(
        &mut self,
        function: &Function,
        aliases: &Aliases,
        location: &Location,
        backwards: impl Iterator<Item = &'v Value>,
        uses_loads: bool,
    ) -> Scan {
        for &insn in backwards {
            self.budget = self.budget.saturating_sub(1);
            if self.budget == 0 || insn == location.base {
                return Scan::Clobbered;
            }
            let data = &function[insn];
            if !data.code.is(Properties::READS | Properties::WRITES) {
                continue;
            }
            let is_source = match data.code {
                _ if !data.facts.is_plain() => false,
                Code::Mem => {
                    uses_loads
                        && access_size(data.mode) == location.size
                        && split_offset(function, function.arg(insn, 0)) == (location.base, location.offset)
                }
                _ => match aliases.written(function, insn) {
                    Some(written) if written.position_of(location).is_some() => true,
                    Some(written) if location.is_read_only() || !aliases.may_overlap(&written, location) => continue,
                    _ => false,
                },
            };
            if is_source {
                return Scan::Found(insn);
            }
            if aliases.may_write(function, insn, location) {
                return Scan::Clobbered;
            }
        }
        Scan::Clear
    }

    /// The value at the start of a successful search whose sources all move a value of `mode`.
    pub fn value(&mut self, function: &mut Function, mode: Mode) -> Value {
        let values: Values =
            self.sources.iter().filter_map(|&(_, source)| moved_value(function, source, mode)).collect();
        if self.crossed.is_empty() { values[0] } else { self.merge(function, mode, &values) }
    }

    /// The value at the start of a successful search that crossed blocks, given the value that each source tells.
    /// Of the phis that this makes, the trivial ones are left as aliases.
    pub fn merge(&mut self, function: &mut Function, mode: Mode, values: &[Value]) -> Value {
        let phis: Vec<Value> = self.crossed.iter().map(|&block| blank_phi(function, block, mode)).collect();
        let sources = self.sources.iter().map(|&(block, _)| block).zip(values);
        for (block, &value) in self.crossed.iter().copied().zip(&phis).chain(sources) {
            self.visits[block].at_exit = Some(value);
        }
        for (&block, &phi) in self.crossed.iter().zip(&phis) {
            for index in 0..function[block].preds.len() {
                let arriving = self.visits[function[block].preds[index].block].at_exit;
                function.args_mut(phi)[index] = arriving.expect("the search visited every predecessor");
            }
        }
        for &phi in phis.iter().rev().chain(&phis) {
            crate::cleanup::replace_if_trivial(function, phi);
        }
        function.resolve(phis[0])
    }
}

/// The value that a load or store moves, if it has exactly this mode.
pub fn moved_value(function: &Function, access: Value, mode: Mode) -> Option<Value> {
    match function.code(access) {
        Code::Mem | Code::Store if access_mode(function, access) != mode => None,
        Code::Mem => Some(access),
        Code::Store => Some(function.arg(access, 1)),
        _ => None,
    }
}
