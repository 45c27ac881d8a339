//! Conditional inclusion (C17 6.10.1), and the detection of include guards.

use super::Preprocessor;
use crate::output::Output;
use crate::token::{Token, word};
use rucc_options::Standard;
use rucc_tokens::{Name, Severity, TokenKind};

pub struct Conditional {
    opening: Token,
    /// The directive that started the current group.
    latest: Name,
    /// The macro that the conditional tests, while it may be the file's include guard.
    guard: Option<Name>,
}

/// Whether all of the file so far lies within one `#ifndef`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    /// Nothing has been read yet.
    Possible,
    /// The last thing read is the `#endif` of a conditional that started the file.
    Closed(Name),
    RuledOut,
}

impl Preprocessor<'_> {
    /// `#elifdef` and `#elifndef` are not directives in strict C before C23.
    pub(super) fn is_conditional(&self, directive: Token) -> bool {
        match directive.name {
            word::ELIFDEF | word::ELIFNDEF => self.options.gnu || self.options.standard >= Standard::C23,
            name => matches!(name, word::IF | word::IFDEF | word::IFNDEF | word::ELIF | word::ELSE | word::ENDIF),
        }
    }

    pub(super) fn open_conditional(&mut self, directive: Token, guard: Guard) {
        let guard = if guard == Guard::Possible { self.guard_macro(directive) } else { None };
        let is_taken = self.condition(directive);
        self.conditionals.push(Conditional { opening: directive, latest: directive.name, guard });
        if !is_taken {
            self.skip_groups(false);
        }
    }

    /// The macro of `#ifndef X`, `#if !defined X` or `#if !defined(X)`.
    fn guard_macro(&mut self, directive: Token) -> Option<Name> {
        use TokenKind::*;
        let tokens: [Token; 6] = self.with_cursor(self.lexer.cursor, |this| {
            let tokens = std::array::from_fn(|_| this.lexer.token(&mut this.names));
            this.lexer.problems.clear();
            tokens
        });
        let index = match (directive.name, tokens.map(|token| token.kind), tokens[1].name) {
            (word::IFNDEF, [Identifier, Eof, ..], _) => 0,
            (word::IF, [Bang, _, Identifier, Eof, ..], word::DEFINED) => 2,
            (word::IF, [Bang, _, LeftParen, Identifier, RightParen, Eof], word::DEFINED) => 3,
            _ => return None,
        };
        Some(tokens[index].name)
    }

    /// Reads the rest of a directive that starts a group, and tells whether the group is taken.
    fn condition(&mut self, directive: Token) -> bool {
        let is_taken = match directive.name {
            word::IF | word::ELIF => self.if_condition(directive),
            word::ELSE => true,
            name => {
                if matches!(name, word::ELIFDEF | word::ELIFNDEF) && self.options.standard < Standard::C23 {
                    self.pedantic(directive, format!("#{} before C2X is a GCC extension", self.text(directive)));
                }
                let Some(tested) = self.macro_name(directive) else { return false };
                let next = self.lex_unchecked();
                self.expect_line_end(directive, next);
                self.macros.test(tested.name) == matches!(name, word::IFDEF | word::ELIFDEF)
            }
        };
        self.finish_line();
        is_taken
    }

    /// No token of the expansions in the condition reaches the output, so their records are dropped.
    fn if_condition(&mut self, directive: Token) -> bool {
        let first = self.places.next_origin();
        let is_true = self.evaluate_line(directive);
        self.finish_line();
        if !matches!(&self.output, Output::Stream(writer) if writer.has_sent(first)) {
            self.places.forget_expansions(first);
        }
        self.guard = Guard::RuledOut;
        is_true
    }

    /// An `#else` or `#elif` after a group that was taken.
    pub(super) fn end_taken_group(&mut self, directive: Token) {
        if self.conditionals.len() == self.file.conditionals_outside {
            return self.error(directive, format!("#{} without #if", self.text(directive)));
        }
        self.start_group(directive, true);
        self.skip_groups(true);
    }

    /// Notes an `#else` or `#elif` of the innermost conditional.
    fn start_group(&mut self, directive: Token, checks_line: bool) {
        let Some(conditional) = self.conditionals.last_mut() else { return };
        conditional.guard = None;
        if conditional.latest == word::ELSE {
            let note = (conditional.opening, "the conditional began here".into());
            let text = format!("#{} after #else", self.text(directive));
            self.report_with_note(Severity::Error, directive, text, note);
        } else {
            conditional.latest = directive.name;
        }
        if checks_line && directive.name == word::ELSE {
            let next = self.lex_unchecked();
            self.expect_line_end(directive, next);
        }
    }

    pub(super) fn close_conditional(&mut self, directive: Token) {
        if self.conditionals.len() == self.file.conditionals_outside {
            return self.error(directive, "#endif without #if");
        }
        let next = self.lex_unchecked();
        self.expect_line_end(directive, next);
        self.guard =
            self.conditionals.pop().and_then(|conditional| conditional.guard).map_or(Guard::RuledOut, Guard::Closed);
    }

    /// Skips to the group of the innermost conditional that is to be taken, or through its `#endif`.
    fn skip_groups(&mut self, was_taken: bool) {
        let depth = self.conditionals.len();
        while self.lexer.skip_to_directive() {
            let Some(directive) = self.lexer.skipped_directive_name(&mut self.names) else { continue };
            let is_nested = self.conditionals.len() > depth;
            match directive.name {
                _ if !self.is_conditional(directive) => {}
                word::IF | word::IFDEF | word::IFNDEF => {
                    self.conditionals.push(Conditional { opening: directive, latest: directive.name, guard: None });
                }
                word::ENDIF if is_nested => _ = self.conditionals.pop(),
                word::ENDIF => return self.close_conditional(directive),
                _ => {
                    self.start_group(directive, !is_nested);
                    if !is_nested && !was_taken && self.condition(directive) {
                        return;
                    }
                }
            }
        }
    }

    pub(super) fn report_open_conditionals(&mut self) {
        while self.conditionals.len() > self.file.conditionals_outside
            && let Some(Conditional { opening, latest, .. }) = self.conditionals.pop()
        {
            self.error(Token { column: 0, ..opening }, format!("unterminated #{}", self.names.text(latest)));
        }
    }
}
