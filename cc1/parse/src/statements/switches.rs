//! `switch` and its labels (C17 6.8.4.2).

use crate::prelude::*;
use rucc_tree::constant::wrap;
use std::collections::BTreeMap;

pub(super) struct OpenSwitch {
    ty: Type,
    barrier: Option<u32>,
    /// By the rank of their low bound.
    cases: BTreeMap<i128, Case>,
    default: Option<Label>,
}

impl Parser<'_> {
    pub(super) fn switch_statement(&mut self) -> Syntax<()> {
        let loc = self.advance().loc;
        let value = self.parenthesized_expression()?;
        let written_type = self.type_of(value);
        let mut value = self.promote(value);
        if !self.types().is_integer(self.type_of(value)) && !self.is_erroneous(value) {
            value = invalid!(self, self.loc_of(value), "switch quantity not an integer");
        }
        let (ty, barrier) = (self.type_of(value), self.function().jumps.position().barrier);
        self.function().jumps.switches.push(OpenSwitch { ty, barrier, cases: BTreeMap::new(), default: None });
        self.note_branching();
        let body = self.substatement();
        let OpenSwitch { cases, default, .. } = self.function().jumps.switches.pop().ok_or(Abandoned)?;
        let switch = Switch { value, cases: cases.into_values().collect(), default, body: body? };
        self.check_switch(&switch, written_type, loc);
        self.push_statement(StmtKind::Switch(Box::new(switch)), loc);
        Ok(())
    }

    /// `case` or `default`, to past the colon.
    pub(super) fn case_label(&mut self) -> Syntax<()> {
        let (is_default, loc) = (self.keyword() == Some(Keyword::Default), self.advance().loc);
        let range = if is_default { None } else { self.case_range(loc)? };
        self.expect(TokenKind::Colon)?;
        let jumps = &self.function().jumps;
        let Some(switch) = jumps.switches.last() else {
            error!(self, loc, "{} label not within a switch statement", if is_default { "'default'" } else { "case" });
            return Ok(());
        };
        if let Some(barrier) = jumps.position().barrier.filter(|&barrier| Some(barrier) != switch.barrier) {
            let barrier = jumps.describe(barrier);
            error!(self, loc, "switch jumps into {barrier}");
        }
        let label = self.new_label(None, loc);
        self.place_label(label, loc);
        if let Some((low, high)) = range {
            self.add_case(low, high, label, loc);
        } else if is_default && let Some(earlier) = self.open_switch().default.replace(label) {
            let message = Message::new(Severity::Error, loc, "multiple default labels in one switch");
            self.report(message.with_note(self.unit.labels[earlier].loc, "this is the first default label"));
        }
        Ok(())
    }

    fn open_switch(&mut self) -> &mut OpenSwitch {
        self.function().jumps.switches.last_mut().expect("a case is only added within a switch")
    }

    /// `None` after an error.
    fn case_range(&mut self, loc: Loc) -> Syntax<Option<(i128, i128)>> {
        let bound = |parser: &mut Self| {
            let value = parser.constant_expression()?;
            Ok(parser.integer_constant_at(value, loc, |_| "case label".to_owned()))
        };
        let low = bound(self)?;
        if !self.eat(TokenKind::Ellipsis) {
            return Ok(low.zip(low));
        }
        pedantic!(self, loc, "range expressions in switch statements are non-standard");
        Ok(low.zip(bound(self)?))
    }

    fn add_case(&mut self, low: i128, high: i128, label: Label, loc: Loc) {
        let ty = self.open_switch().ty;
        if self.types().is_error(ty) {
            return;
        }
        let (low, high) = (wrap(self.types(), low, ty), wrap(self.types(), high, ty));
        let bias = if self.types().is_signed(ty) { 0 } else { i128::MIN };
        let rank = |bound: i128| bound ^ bias;
        if rank(high) < rank(low) {
            return warning!(self, loc, "empty range specified");
        }
        let cases = &mut self.open_switch().cases;
        match cases.range(..=rank(high)).next_back().filter(|(_, earlier)| rank(earlier.high) >= rank(low)) {
            Some((_, &Case { label: earlier, .. })) => {
                let message = Message::new(Severity::Error, loc, "duplicate case value");
                self.report(message.with_note(self.unit.labels[earlier].loc, "previously used here"));
            }
            None => drop(cases.insert(rank(low), Case { low, high, label })),
        }
    }
}
