//! What the rules ask about comparisons.

use super::Simplifier;
use crate::alias::object_size;
use crate::conditions::Merger;
use crate::edit::{comparison, split_offset};
use crate::knowledge::Known;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Binding, Code, Facts, SymbolFlags, SymbolKind, Value};

impl Simplifier<'_> {
    pub(super) fn holds(&self, code: Code, left: Value, right: Value) -> bool {
        self.knowledge.compare(self, code, left, right) == Some(true)
    }

    /// The operand that compares so with the other, if that is known.
    pub(super) fn chosen_by(&self, code: Code, first: Value, second: Value) -> Option<Value> {
        [(first, second), (second, first)].into_iter().find(|&(a, b)| self.holds(code, a, b)).map(|(chosen, _)| chosen)
    }

    pub(super) fn reversed_comparison(&mut self, condition: Value) -> Option<Value> {
        let (code, left, right) = comparison(self, condition)?;
        let may_be_unordered = self.mode(left).is_float() && !self.has(Flag::FiniteMathOnly);
        let opposite = code.reversed(may_be_unordered);
        let changes_exceptions = code.signals() || opposite.signals() && self.has(Flag::TrappingMath);
        (!(may_be_unordered && changes_exceptions)).then(|| self.build(opposite, &[left, right], Facts::empty()))
    }

    /// Compares with `limit` the first of two constants if `condition` holds, and else the second.
    pub(super) fn compare_choices(
        &mut self,
        test: Value,
        condition: Value,
        choices: [i64; 2],
        limit: i64,
    ) -> Option<Value> {
        let (code, left, _) = comparison(self, test)?;
        let exactly = |number| Known::exactly(self.mode(left), number);
        let results = choices.map(|choice| exactly(choice).compare(code, exactly(limit)) == Some(true));
        let [if_true, if_false] = results.map(|holds| self.int(Mode::BI, holds.into()));
        Some(self.build(Code::IfThenElse, &[condition, if_true, if_false], Facts::empty()))
    }

    /// One comparison for the `and` or `ior` of two.
    pub(super) fn merged_comparisons(&mut self, join: Code, first: Value, second: Value) -> Option<Value> {
        let merger = Merger::new(self, join, comparison(self, first)?, comparison(self, second)?)?;
        Some(self.emitting(|out| merger.emit(out)))
    }

    /// Decides whether two addresses are equal, where they lie in different objects.
    pub(super) fn compare_addresses(&mut self, asks_equal: bool, left: Value, right: Value) -> Option<Value> {
        let (left, right) = (split_offset(self, left), split_offset(self, right));
        let is_distinct_inside = |(base, offset): (Value, i64)| {
            let symbol = self.symbol_value(base).map(|symbol| &self.globals.symbols[symbol]);
            let may_be_shared = symbol.is_some_and(|symbol| {
                symbol.flags.intersects(SymbolFlags::ALIASED | SymbolFlags::MERGEABLE)
                    || symbol.binding == Binding::Weak
                    || symbol.kind == SymbolKind::Label
            });
            let size = object_size(self, self.globals, base)
                .or(symbol.filter(|symbol| symbol.kind == SymbolKind::Function).map(|_| 1));
            !may_be_shared && size.is_some_and(|size| (offset as u64) < size)
        };
        (left.0 != right.0 && is_distinct_inside(left) && is_distinct_inside(right))
            .then(|| self.int(Mode::BI, (!asks_equal).into()))
    }
}
