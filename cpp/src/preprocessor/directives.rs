//! Tells the directives apart, and carries out those of line control and of messages.

use super::Preprocessor;
use super::conditionals::Guard;
use crate::lexer::Cursor;
use crate::output::{Marker, Output};
use crate::token::{self, Flags, Token, word};
use rucc_options::{Standard, Warning};
use rucc_tokens::literal::{self, Encoding};
use rucc_tokens::{Segment, Severity, TokenKind};

impl Preprocessor<'_> {
    /// Carries out the directive that starts with `hash`. Returns a token if the line turns out to yield some.
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Token) -> Option<Token> {
        let after_hash = self.lexer.cursor;
        let guard = std::mem::replace(&mut self.guard, Guard::RuledOut);
        let kept_comments = std::mem::take(&mut self.lexer.keeps_comments);
        let outermost = self.outermost;
        self.lexer.in_directive = true;
        let name = self.lex_unchecked();
        let is_directive = self.may_be_directive(hash, name) && self.dispatch(name, guard);
        self.lexer.in_directive = false;
        self.lexer.keeps_comments = kept_comments;
        self.outermost = outermost;
        if is_directive {
            // Only `#embed` leaves tokens.
            return self.pending.pop();
        }
        self.lexer.cursor = after_hash;
        Some(hash)
    }

    fn may_be_directive(&mut self, hash: Token, name: Token) -> bool {
        if self.call_depth > 0 {
            self.pedantic(hash, "embedding a directive within macro arguments is not portable");
        }
        let survives = matches!(name.name, word::PRAGMA | word::IDENT | word::SCCS | word::DEFINE | word::UNDEF);
        !self.command_line.preprocessed || hash.column == 1 && (survives || name.is(TokenKind::Number))
    }

    /// Leaves the lexer at the end of the directive, or in an included file. Returns false for a comment in assembly.
    fn dispatch(&mut self, name: Token, guard: Guard) -> bool {
        match name.name {
            word::DEFINE | word::UNDEF if self.command_line.preprocessed => {}
            word::DEFINE => _ = self.define(name),
            word::UNDEF => _ = self.undefine(name),
            word::IF | word::IFDEF | word::IFNDEF => self.open_conditional(name, guard),
            word::ELIF | word::ELIFDEF | word::ELSE | word::ELIFNDEF if self.is_conditional(name) => {
                self.end_taken_group(name);
            }
            word::ENDIF => self.close_conditional(name),
            word::INCLUDE | word::INCLUDE_NEXT | word::IMPORT => {
                self.include(name);
                return true;
            }
            word::EMBED => {
                self.embed(name);
                return true;
            }
            word::PRAGMA => self.pragma_directive(name),
            word::LINE => _ = self.line(name),
            word::ERROR | word::WARNING => self.user_message(name),
            word::IDENT | word::SCCS => self.ident(name),
            _ if name.is(TokenKind::Eof) => self.guard = guard,
            _ if self.command_line.assembly => return false,
            _ if name.is(TokenKind::Number) => _ = self.line_marker(name),
            word::ASSERT | word::UNASSERT => self.error(name, "assertions are not supported; use macros instead"),
            _ => self.error(name, format!("invalid preprocessing directive #{}", self.text(name))),
        }
        self.finish_line();
        true
    }

    /// Drops whatever is left of the directive.
    pub(super) fn finish_line(&mut self) {
        while !self.pending.is_empty() {
            self.next_unexpanded();
        }
        self.lexer.skip_line();
    }

    pub(super) fn expect_line_end(&mut self, directive: Token, next: Token) {
        if !next.is(TokenKind::Eof) {
            let warning = matches!(directive.name, word::ELSE | word::ENDIF).then_some(Warning::EndifLabels);
            let text = format!("extra tokens at end of #{} directive", self.text(directive));
            self.report(Severity::Required(warning), next, text);
        }
    }

    /// The rest of the directive, unexpanded and unchecked.
    pub(super) fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::repeat_with(|| self.lex_unchecked()).take_while(|token| !token.is(TokenKind::Eof)).collect()
    }

    /// Runs `read` on the line at `cursor` as on a directive, and then goes back.
    pub(super) fn with_cursor<T>(&mut self, cursor: Cursor, read: impl FnOnce(&mut Self) -> T) -> T {
        let cursor = std::mem::replace(&mut self.lexer.cursor, cursor);
        let in_directive = std::mem::replace(&mut self.lexer.in_directive, true);
        let keeps_comments = std::mem::take(&mut self.lexer.keeps_comments);
        let result = read(self);
        (self.lexer.cursor, self.lexer.in_directive, self.lexer.keeps_comments) =
            (cursor, in_directive, keeps_comments);
        result
    }

    /// Repeats a directive in the text output.
    pub(super) fn echo(&mut self, at: Token, text: &[u8]) {
        if let (Output::Text(printer), false) = (&mut self.output, self.is_muted) {
            printer.directive(at.unit_line, text, &self.places);
        }
    }

    pub(super) fn start_segment(&mut self, segment: Segment, marker: Marker) {
        self.places.add_segment(segment);
        self.segment = segment;
        self.lexer.in_system_header = segment.system;
        if let Output::Text(printer) = &mut self.output {
            printer.start_segment(&segment, marker, &self.places);
        }
    }

    /// A segment that starts on the line after the directive, and goes on as the current one does.
    pub(super) fn segment_from_next_line(&mut self) -> Segment {
        self.finish_line();
        let first_unit_line = self.lexer.cursor.unit_line + 1;
        Segment { first_unit_line, first_line: self.segment.line(first_unit_line), ..self.segment }
    }

    /// The value of a string literal without a prefix.
    pub(super) fn plain_string(&mut self, token: Token) -> Option<Vec<u8>> {
        let spelling = self.names.bytes(token.name);
        if !token.is(TokenKind::String) || Encoding::of(spelling) != Encoding::Plain {
            return None;
        }
        let (mut value, mut complaints) = (Vec::new(), Vec::new());
        literal::append_string(spelling, Encoding::Plain, &self.options, &mut value, &mut complaints);
        self.report_complaints(token, complaints);
        Some(value)
    }

    fn line_number(&mut self, token: Token, directive: &str) -> Option<u64> {
        let digits = self.names.bytes(token.name).iter().filter(|&&byte| byte != b'\'');
        let mut values = digits.map(|&byte| char::from(byte).to_digit(10));
        match values.try_fold(0u64, |line, digit| Some(line.saturating_mul(10).saturating_add(digit?.into()))) {
            Some(line) if token.is(TokenKind::Number) => Some(line),
            _ if token.is(TokenKind::Eof) => self.fail(token, format!("unexpected end of file after {directive}")),
            _ => self.fail(token, format!("\"{}\" after {directive} is not a positive integer", self.text(token))),
        }
    }

    /// The file that `token` names in a line directive, where `Eof` keeps the current one.
    fn renamed_file(&mut self, token: Token) -> Option<rucc_tokens::FileId> {
        match self.plain_string(token) {
            Some(name) => Some(self.places.add_file(&name)),
            None if token.is(TokenKind::Eof) => Some(self.segment.file),
            None => self.fail(token, format!("\"{}\" is not a valid filename", self.text(token))),
        }
    }

    fn line(&mut self, directive: Token) -> Option<()> {
        let number = self.next_expanded();
        let line = self.line_number(number, "#line")?;
        let greatest = if self.options.standard >= Standard::C99 { i32::MAX as u64 } else { i16::MAX as u64 };
        if line > u32::MAX.into() {
            self.required(number, "line number out of range");
        } else if line == 0 || line > greatest {
            self.pedantic(number, "line number out of range");
        }
        let name = self.next_expanded();
        let file = self.renamed_file(name)?;
        let next = self.next_expanded();
        self.expect_line_end(directive, next);
        let segment = Segment { file, first_line: line as u32, ..self.segment_from_next_line() };
        self.start_segment(segment, Marker::Rename);
        Some(())
    }

    /// `# 33 "file" flags`, where 1 enters a file, 2 returns to one, and 3 marks a system header.
    fn line_marker(&mut self, number: Token) -> Option<()> {
        if !self.command_line.preprocessed {
            self.pedantic(number, "style of line directive is a GCC extension");
        }
        let first_line = self.line_number(number, "#")? as u32;
        let name = self.next_expanded();
        let file = self.renamed_file(name)?;
        let mut system = self.segment.system && name.is(TokenKind::Eof);
        let (mut marker, mut included_at) = (Marker::Rename, self.segment.included_at);
        for flag in self.rest_of_line() {
            match self.names.bytes(flag.name) {
                b"1" => (marker, included_at) = (Marker::Enter, number.unit_line),
                b"2" => (marker, included_at) = (Marker::Return, self.places.segment(included_at).included_at),
                b"3" => system = true,
                b"4" => {}
                _ => return self.fail(flag, format!("invalid flag \"{}\" in line directive", self.text(flag))),
            }
        }
        let segment = Segment { file, first_line, included_at, system, ..self.segment_from_next_line() };
        self.start_segment(segment, marker);
        Some(())
    }

    fn user_message(&mut self, directive: Token) {
        let is_error = directive.name == word::ERROR;
        if !is_error && self.options.standard < Standard::C23 {
            self.pedantic(directive, "#warning is a GCC extension");
        }
        let mut tokens = self.rest_of_line();
        tokens.iter_mut().take(1).for_each(|first| first.flags |= Flags::SPACE);
        tokens.insert(0, directive);
        let text = format!("#{}", String::from_utf8_lossy(&token::spell(&tokens, &self.names)));
        self.report(if is_error { Severity::Error } else { Severity::Warning(Some(Warning::Cpp)) }, directive, text);
    }

    /// The string is only a comment for the object file, so cc1 is not told of it.
    fn ident(&mut self, directive: Token) {
        self.pedantic(directive, format!("#{} is a GCC extension", self.text(directive)));
        let string = self.next_expanded();
        if self.plain_string(string).is_none() {
            return self.error(string, format!("invalid #{} directive", self.text(directive)));
        }
        self.echo(directive, &[b"#ident ", self.names.bytes(string.name)].concat());
        let next = self.next_expanded();
        self.expect_line_end(directive, next);
    }
}
