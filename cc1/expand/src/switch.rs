//! `switch`, which stays abstract for lowering unless its value is wider than 64 bits.

use crate::function::Expander;
use crate::objects::Operand;
use rucc_modes::Mode;
use rucc_rtl::{Block, Case, Code, Insn, Value};
use rucc_tree::Switch;
use rustc_hash::FxHashMap;

impl Expander<'_, '_> {
    pub fn switch(&mut self, switch: &Switch) {
        let (operand, after, loc) = (self.typed(switch.value), self.rtl.new_block(), self.rtl.loc);
        // The body comes first, so that the cases know which of their labels share a block.
        let head = std::mem::replace(&mut self.rtl.block, self.dead);
        let exit = self.exit_to(after);
        let outer = self.break_exit.replace(exit);
        self.stmt(switch.body);
        self.break_exit = outer;
        self.jump(after);

        (self.rtl.block, self.rtl.loc) = (head, loc);
        let default = switch.default.map_or(after, |label| self.label_block(label));
        let value = match operand.value {
            Operand::Memory(object) => self.wide_switch_value(object, operand.ty, default),
            value => value.scalar(),
        };
        let mode = self.rtl.mode(value);
        if let Some(bits) = self.rtl.constant_bits(value) {
            let covers = |case: &&rucc_tree::Case| {
                bits.wrapping_sub(case.low as u128) & mode.mask() <= case.high.wrapping_sub(case.low) as u128
            };
            let target = switch.cases.iter().find(covers).map_or(default, |case| self.label_block(case.label));
            self.jump(target);
        } else if mode == Mode::TI || switch.cases.is_empty() {
            self.compare_with_cases(value, switch, default);
        } else {
            self.dispatch_on_cases(value, switch, default);
        }
        self.enter(after);
    }

    fn compare_with_cases(&mut self, value: Value, switch: &Switch, default: Block) {
        for case in &switch.cases {
            let [low, span] =
                [case.low, case.high.wrapping_sub(case.low)].map(|bits| self.rtl.constant(Mode::TI, bits as u128));
            let distance = self.rtl.binary(Code::Minus, value, low);
            let is_covered = self.rtl.compare(Code::Leu, distance, span);
            let (target, next) = (self.label_block(case.label), self.rtl.new_block());
            self.branch(is_covered, target, next, None);
            self.enter(next);
        }
        self.jump(default);
    }

    fn dispatch_on_cases(&mut self, value: Value, switch: &Switch, default: Block) {
        let mode = self.rtl.mode(value);
        let mut successors = vec![default];
        let mut indices = FxHashMap::default();
        indices.insert(default, 0);
        let mut cases = Vec::with_capacity(switch.cases.len());
        for case in &switch.cases {
            let block = self.label_block(case.label);
            let successor = *indices.entry(block).or_insert_with(|| {
                successors.push(block);
                successors.len() as u32 - 1
            });
            let [low, high] = [case.low, case.high].map(|bound| mode.sign_extend(bound as u128) as i64);
            if low <= high {
                cases.push(Case { low, high, successor });
            } else {
                // An unsigned range that takes in the sign bit.
                let greatest = (mode.mask() >> 1) as i64;
                cases.extend([Case { low, high: greatest, successor }, Case { low: !greatest, high, successor }]);
            }
        }
        cases.sort_by_key(|case| case.low);
        let table = self.rtl.switches.push(cases);
        self.end(Insn::new(Code::Switch, Mode::VOID, &[value]).with_aux(table.as_u32()), &successors);
    }
}
