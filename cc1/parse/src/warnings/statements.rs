//! Statements whose shape misleads, and `switch` statements that miss a value.

use crate::prelude::*;
use rustc_hash::FxHashSet;

impl Parser<'_> {
    /// `first` begins the statement that `keyword` controls.
    pub(crate) fn check_empty_body(&mut self, first: Token, keyword: &str) {
        if first.kind == TokenKind::Semicolon {
            warning!(self, [EmptyBody], first.loc, "suggest braces around empty body in an '{keyword}' statement");
        }
    }

    /// `body`, which begins with `first`, belongs to an `if` without an `else`.
    pub(crate) fn check_dangling_else(&mut self, first: Token, body: Stmt, loc: Loc) {
        if first.kind != TokenKind::LeftBrace && matches!(self.unit.stmts[body].kind, StmtKind::If(_, _, Some(_))) {
            warning!(self, [DanglingElse], loc, "suggest explicit braces to avoid ambiguous 'else'");
        }
    }

    /// The current token follows the body, which begins with `first`, of the statement at `guard`.
    #[inline]
    pub(crate) fn check_indentation(&mut self, keyword: &str, guard: Loc, first: Token) {
        if self.warns(Warning::MisleadingIndentation) && self.looks_guarded(guard, first) {
            let severity = Severity::Warning(Some(Warning::MisleadingIndentation));
            let message = Message::new(severity, guard, format!("this '{keyword}' clause does not guard..."));
            self.report(message.with_note(self.token.loc, "...this statement, which is indented as if it did"));
        }
    }

    /// Columns count bytes, so only lines that are next to each other and line up exactly are trusted.
    fn looks_guarded(&self, guard: Loc, first: Token) -> bool {
        let locs = [guard, first.loc, self.cursor.previous, self.token.loc];
        let is_braced = |kind| matches!(kind, TokenKind::LeftBrace | TokenKind::RightBrace | TokenKind::Semicolon);
        if is_braced(first.kind) || is_braced(self.token.kind) || self.keyword() == Some(Keyword::Else) {
            return false;
        }
        let places = &self.reader.places;
        let [guard, body, end, next] = locs.map(|loc| places.spot(loc));
        let starts_line = |loc: Loc| places.spot(Loc(loc.0 - 1)).unit_line < places.spot(loc).unit_line;
        !locs.into_iter().any(|loc| self.is_from_macro(loc))
            && (body.unit_line, end.unit_line, next.unit_line)
                == (guard.unit_line + 1, body.unit_line, body.unit_line + 1)
            && body.column == next.column
            && body.column > guard.column + 1
            && starts_line(locs[0])
            && starts_line(first.loc)
    }

    /// `ty` is the type of the controlling expression before its promotion.
    pub(crate) fn check_switch(&mut self, switch: &Switch, ty: Type, loc: Loc) {
        if switch.default.is_none() {
            warning!(self, [SwitchDefault], loc, "switch missing default case");
        }
        let TypeKind::Enum(id) = self.kind_of(ty) else { return };
        let is_plain = switch.default.is_none() && self.warns(Warning::Switch);
        let warning = if is_plain { Warning::Switch } else { Warning::SwitchEnum };
        if !self.warns(Warning::Switch) && !self.warns(Warning::SwitchEnum) || self.is_literal(switch.value) {
            return;
        }
        let mut values = FxHashSet::default();
        for enumerator in self.types().enums[id].enumerators.clone() {
            let DeclData { kind: DeclKind::Enumerator(value), flags, .. } = self.unit.decls[enumerator] else {
                continue;
            };
            let case = switch.cases.get(switch.cases.partition_point(|case| case.high < value));
            values.insert(value);
            if case.is_none_or(|case| case.low > value)
                && !flags.contains(DeclFlags::MAYBE_UNUSED)
                && self.warns(warning)
            {
                let name = self.name_of(enumerator);
                report!(
                    self,
                    Severity::Warning(Some(warning)),
                    loc,
                    "enumeration value '{name}' not handled in switch"
                );
            }
        }
        for case in switch.cases.iter().filter(|case| !values.contains(&case.low)) {
            let loc = self.unit.labels[case.label].loc;
            warning!(self, [Switch], loc, "case value '{}' not in enumerated type {}", case.low, self.quoted(ty));
        }
    }
}
