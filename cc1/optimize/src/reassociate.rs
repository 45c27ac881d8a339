//! Regroups chains of integer sums and exclusive ors so that the term that is ready last is added last.
//!
//! `(late + a) + b` becomes `late + (a + b)`, which takes a step off the critical path. Times are estimated within each
//! block, as if the processor had no limit on its units.

use crate::edit::{constant_operand, is_floating};
use cranelift_entity::SecondaryMap;
use rucc_rtl::{Block, Code, Function, Globals, Insn, Properties, Value};

/// How many links of a chain a term may pass. Each keeps a later term alive for longer.
const MAX_PASSED: u32 = 4;
/// When a variable that a loop carries is ready, unless it only counts.
const CARRIED_TIME: u32 = 8;

pub fn run(function: &mut Function, _: &Globals) {
    let (mut uses, mut is_pinned) = (SecondaryMap::with_capacity(function.value_count()), SecondaryMap::new());
    for insn in function.live_blocks().flat_map(|block| function[block].all_insns()) {
        function.args(insn).for_each(|arg| uses[arg] += 1);
        pin_operands(function, insn, &mut is_pinned);
    }
    let mut chains = Chains { function, uses, times: SecondaryMap::new(), changed: false };
    for block in chains.function.block_ids() {
        chains.visit_block(block, &is_pinned);
    }
    if chains.changed {
        function.sweep();
    }
}

/// Marks the sums whose shape an address, a test of the carry, or an update of memory relies on.
fn pin_operands(function: &Function, insn: Value, is_pinned: &mut SecondaryMap<Value, bool>) {
    let code = function.code(insn);
    if code.is(Properties::COMPARISON) {
        function.args(insn).for_each(|arg| is_pinned[arg] = true);
    } else if matches!(code, Code::Mem | Code::Store) {
        let address = function.arg(insn, 0);
        let has_offset = constant_operand(function, address, Code::Plus).is_some();
        is_pinned[if has_offset { function.arg(address, 0) } else { address }] = true;
        let is_old_value = |term| function.code(term) == Code::Mem && function.arg(term, 0) == address;
        for stored in function.args(insn).skip(1) {
            is_pinned[stored] |= function.args(stored).any(is_old_value);
        }
    }
}

struct Chains<'a> {
    function: &'a mut Function,
    uses: SecondaryMap<Value, u32>,
    /// In cycles from the start of each value's block.
    times: SecondaryMap<Value, u32>,
    changed: bool,
}

impl Chains<'_> {
    fn visit_block(&mut self, block: Block, is_pinned: &SecondaryMap<Value, bool>) {
        let function = &*self.function;
        for &phi in &function[block].phis {
            let is_step = |arg| constant_operand(function, arg, Code::Plus).is_some() && function.arg(arg, 0) == phi;
            self.times[phi] = if function.args(phi).any(is_step) { 0 } else { CARRIED_TIME };
        }
        for insn in std::mem::take(&mut self.function[block].insns) {
            let Insn { code, mode, .. } = self.function[insn];
            let is_integer = mode.component().is_int() && mode.component().size() <= 8;
            if matches!(code, Code::Plus | Code::Xor) && is_integer && !is_pinned[insn] {
                self.regroup(insn, MAX_PASSED);
            }
            self.append(insn);
        }
    }

    fn append(&mut self, insn: Value) {
        let latency = match self.function.code(insn) {
            Code::Subreg | Code::Truncate | Code::ZeroExtend | Code::SignExtend => 0,
            Code::Mult | Code::Unspec => 3,
            Code::Mem => 4,
            _ => 1,
        };
        let (block, args) = (self.function.block_of(insn), self.function.args(insn));
        self.times[insn] = latency + args.map(|arg| self.time(arg, block)).max().unwrap_or(0);
        self.function[block].insns.push(insn);
    }

    fn time(&self, value: Value, block: Block) -> u32 {
        if self.function.block_of(value) == block { self.times[value] } else { 0 }
    }

    /// The two operands, the one that is ready later second.
    fn operands(&self, insn: Value) -> [Value; 2] {
        let mut operands = [0, 1].map(|index| self.function.arg(insn, index));
        operands.sort_by_key(|&operand| self.time(operand, self.function.block_of(insn)));
        operands
    }

    /// For an instruction that is about to be appended. Constants stay outermost.
    fn regroup(&mut self, insn: Value, budget: u32) {
        let (Insn { code, mode, .. }, block) = (self.function[insn], self.function.block_of(insn));
        let [term, link] = self.operands(insn);
        if budget == 0
            || self.function.code(link) != code
            || self.uses[link] != 1
            || self.function.block_of(link) != block
        {
            return;
        }
        let [early, late] = self.operands(link);
        if [term, early]
            .into_iter()
            .any(|it| is_floating(self.function, it) || self.time(it, block) >= self.time(late, block))
        {
            return;
        }
        let sum = self.function.create(block, Insn::new(code, mode, &[early, term]), self.function.loc_of(link));
        self.function.delete(link);
        (self.function[insn], self.uses[sum], self.changed) = (Insn::new(code, mode, &[late, sum]), 1, true);
        self.regroup(sum, budget - 1);
        self.append(sum);
    }
}
