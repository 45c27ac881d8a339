//! `#pragma` and `_Pragma`: carries out the preprocessor's own, and passes the others on.

use super::Preprocessor;
use super::include::Header;
use crate::lexer::Cursor;
use crate::macros::{Form, MacroId};
use crate::output::Marker;
use crate::token::{Token, word};
use crate::{predefined, source};
use rucc_diagnostics::Pragma;
use rucc_options::{FunctionOptions, Warning, WarningLevel};
use rucc_tokens::{Name, Segment, Severity, TokenKind};
use rustc_hash::FxHashMap;

pub struct State {
    pushed_macros: FxHashMap<Name, Vec<Option<MacroId>>>,
    /// The options that the instruction set's macros now describe.
    target: FunctionOptions,
    pushed_targets: Vec<FunctionOptions>,
}

impl State {
    pub fn new(target: FunctionOptions) -> Self {
        Self { pushed_macros: FxHashMap::default(), target, pushed_targets: Vec::new() }
    }
}

impl Preprocessor<'_> {
    pub(super) fn pragma_directive(&mut self, directive: Token) {
        let tokens = self.rest_of_line();
        self.pragma(directive, tokens);
    }

    /// `_Pragma("text")`. The tokens of the text are all placed at the operator.
    pub(super) fn pragma_operator(&mut self, at: Token) {
        let operand = [TokenKind::LeftParen, TokenKind::String, TokenKind::RightParen].into_iter();
        let operand: Option<Vec<_>> =
            operand.map(|kind| Some(self.next_expanded()).filter(|token| token.is(kind))).collect();
        let Some(operand) = operand else { return self.error(at, "_Pragma takes a parenthesized string literal") };
        let text = source::terminated(destringized(self.names.bytes(operand[1].name)));
        let mut tokens = self.with_cursor(Cursor::new(text, at.unit_line), Self::rest_of_line);
        for token in &mut tokens {
            (token.unit_line, token.column, token.origin) = (at.unit_line, at.column, at.origin);
        }
        self.pragma(at, tokens);
    }

    fn pragma(&mut self, at: Token, mut tokens: Vec<Token>) {
        let word = |index: usize| tokens.get(index).map_or(&[][..], |token| self.names.bytes(token.name));
        let (operands, gcc_operands) = (tokens.get(1..).unwrap_or_default(), tokens.get(2..).unwrap_or_default());
        match (word(0), word(1)) {
            (b"once", _) => return self.pragma_once(at, operands),
            (b"push_macro", _) => return self.push_or_pop_macro(tokens[0], operands, true),
            (b"pop_macro", _) => return self.push_or_pop_macro(tokens[0], operands, false),
            (b"GCC", b"system_header") => return self.pragma_system_header(tokens[1]),
            (b"GCC", b"poison") => return self.poison(gcc_operands),
            (b"GCC", b"warning") => return self.pragma_message(tokens[1], gcc_operands, Severity::Warning(None)),
            (b"GCC", b"error") => return self.pragma_message(tokens[1], gcc_operands, Severity::Error),
            (b"GCC", b"dependency") => return self.pragma_dependency(tokens[1], gcc_operands),
            (b"GCC", b"diagnostic") => _ = self.follow_diagnostic_pragma(at, gcc_operands),
            (b"GCC", b"target") => self.follow_target_pragma(gcc_operands),
            (b"GCC", b"push_options") => self.pragmas.pushed_targets.push(self.pragmas.target),
            (b"GCC", b"pop_options") => {
                let target = self.pragmas.pushed_targets.pop().unwrap_or(self.pragmas.target);
                self.set_target(target);
            }
            (b"GCC", b"reset_options") => self.set_target(self.options.function),
            (b"message" | b"redefine_extname", _) => tokens = [&tokens[..1], &self.expand_tokens(operands)].concat(),
            _ => {}
        }
        if !self.is_muted
            && let Err(error) = self.output.pragma(at, &tokens, &self.names, &self.places)
        {
            self.give_up_on_output(&error);
        }
    }

    fn pragma_once(&mut self, at: Token, operands: &[Token]) {
        if self.includers.is_empty() {
            self.report(Severity::Warning(None), at, "#pragma once in main file");
        }
        if let Some(&extra) = operands.first() {
            self.required(extra, "extra tokens at end of #pragma directive");
        }
        if let Some(index) = self.file.index {
            self.search.mark_once_only(index);
        }
    }

    fn push_or_pop_macro(&mut self, at: Token, operands: &[Token], is_push: bool) {
        use TokenKind::*;
        if !operands.iter().take(3).map(|token| token.kind).eq([LeftParen, String, RightParen]) {
            return self.error(at, format!("invalid #pragma {} directive", self.text(at)));
        }
        let mut spelling = destringized(self.names.bytes(operands[1].name));
        let Some((Identifier, name)) = self.lexer.whole_token(&mut spelling, &mut self.names) else { return };
        let stack = self.pragmas.pushed_macros.entry(name).or_default();
        if is_push {
            stack.push(self.macros.get(name));
        } else if let Some(meaning) = stack.pop() {
            self.macros.symbol_mut(name).meaning = meaning;
        }
    }

    fn pragma_system_header(&mut self, at: Token) {
        if self.includers.is_empty() {
            return self.report(Severity::Warning(None), at, "#pragma system_header ignored outside include file");
        }
        let first_unit_line = self.lexer.cursor.unit_line + 1;
        let first_line = self.segment.line(first_unit_line);
        self.start_segment(Segment { first_unit_line, first_line, system: true, ..self.segment }, Marker::Rename);
    }

    fn poison(&mut self, names: &[Token]) {
        for &name in names {
            if !name.is(TokenKind::Identifier) {
                return self.error(name, "invalid #pragma GCC poison directive");
            }
            let symbol = self.macros.symbol_mut(name.name);
            (symbol.is_poisoned, self.has_poison) = (true, true);
            if symbol.meaning.take().is_some() {
                self.report(Severity::Warning(None), name, format!("poisoning existing macro \"{}\"", self.text(name)));
            }
        }
    }

    fn pragma_message(&mut self, at: Token, operands: &[Token], severity: Severity) {
        match operands.first().and_then(|&string| self.plain_string(string)) {
            Some(text) => self.report(severity, operands[0], String::from_utf8_lossy(&text)),
            None => self.error(at, format!("invalid \"#pragma GCC {}\" directive", self.text(at))),
        }
    }

    fn pragma_dependency(&mut self, at: Token, operands: &[Token]) {
        let is_angled = operands.first().is_some_and(|first| first.is(TokenKind::Less));
        let name = match operands.iter().position(|token| token.is(TokenKind::Greater)) {
            Some(end) if is_angled => Some(crate::token::spell(&operands[1..end], &self.names)),
            _ => operands.first().and_then(|&string| self.plain_string(string)),
        };
        let Some(name) = name else { return self.error(at, "#pragma dependency expects \"FILENAME\" or <FILENAME>") };
        let header = Header { name, is_angled, at: operands[0] };
        let Some(found) = self.find_header(&header, word::INCLUDE) else {
            self.give_up_on_header(&header, "No such file or directory")
        };
        if self.file.index.is_some_and(|index| self.search[index].modified < self.search[found.file].modified) {
            let text = format!("current file is older than {}", String::from_utf8_lossy(&header.name));
            self.report(Severity::Warning(None), header.at, text);
        }
    }

    /// Keeps track of the levels of the preprocessor's own warnings. It is for cc1 to fault a malformed pragma.
    fn follow_diagnostic_pragma(&mut self, at: Token, operands: &[Token]) -> Option<()> {
        let level = |level| {
            let option = destringized(self.names.bytes(operands.get(1)?.name));
            let warnings = Warning::named(str::from_utf8(&option).ok()?.strip_prefix("-W")?)?;
            Some(warnings.into_iter().map(|warning| Pragma::Set(warning, level)).collect())
        };
        let pragmas = match self.names.bytes(operands.first()?.name) {
            b"push" => vec![Pragma::Push],
            b"pop" => vec![Pragma::Pop],
            b"ignored" => level(WarningLevel::Ignored)?,
            b"warning" => level(WarningLevel::Warning)?,
            b"error" => level(WarningLevel::Error)?,
            _ => return None,
        };
        let loc = self.loc(at);
        pragmas.into_iter().for_each(|pragma| self.diagnostics.apply_pragma(loc, pragma));
        Some(())
    }

    /// It is for cc1 to fault an unknown target.
    fn follow_target_pragma(&mut self, operands: &[Token]) {
        let mut target = self.pragmas.target;
        for string in operands.iter().filter(|token| token.is(TokenKind::String)) {
            for item in String::from_utf8_lossy(&destringized(self.names.bytes(string.name))).split(',') {
                _ = target.apply_target(item);
            }
        }
        self.set_target(target);
    }

    fn set_target(&mut self, target: FunctionOptions) {
        let old = std::mem::replace(&mut self.pragmas.target, target);
        if old.isa == target.isa || self.command_line.undef || self.command_line.preprocessed {
            return;
        }
        for name in predefined::instruction_set_macros(&old) {
            self.macros.symbol_mut(self.names.intern(name.as_bytes())).meaning = None;
        }
        let value = Cursor::new(source::terminated(b" 1".into()), 0);
        for name in predefined::instruction_set_macros(&target) {
            let name = super::session::NOWHERE.replaced(TokenKind::Identifier, self.names.intern(name.as_bytes()));
            self.macros.define(name, Form::Unread(value));
        }
    }
}

/// What is between a string literal's quotes, with `\"` and `\\` unescaped (C17 6.10.9).
fn destringized(literal: &[u8]) -> Vec<u8> {
    let start = memchr::memchr(b'"', literal).map_or(literal.len(), |quote| quote + 1);
    let mut rest = literal.get(start..literal.len().saturating_sub(1)).unwrap_or_default();
    let mut text = Vec::with_capacity(rest.len());
    while let [b'\\', byte @ (b'\\' | b'"'), tail @ ..] | [byte, tail @ ..] = rest {
        text.push(*byte);
        rest = tail;
    }
    text
}
