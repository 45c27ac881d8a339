//! `#define` and `#undef` (C17 6.10.3).

use super::Preprocessor;
use crate::command_line::Dump;
use crate::macros::{Definition, Form, MacroId, Piece, Role, Span};
use crate::token::{Flags, Token, word};
use rucc_options::{Standard, Warning};
use rucc_tokens::{FileId, MacroDirective, Name, Severity, TokenKind};

/// Parameters and the pieces of a `__VA_OPT__` are counted in 16 bits.
const MOST_PARAMETERS: usize = u16::MAX as usize;

/// The state of reading a macro's body.
struct Body {
    definition: Definition,
    /// Where the current sequence starts: the whole body, or the contents of `__VA_OPT__`.
    start: usize,
    /// Where the latest piece is: for a `__VA_OPT__`, that is before its contents.
    latest: usize,
    /// The `##` that still lacks its right operand.
    paste: Option<Token>,
    in_optional: bool,
    /// A body that is read late was written before any later poisoning.
    checks_names: bool,
}

impl Preprocessor<'_> {
    /// The name after `#define`, `#undef` or `#ifdef`.
    pub(super) fn macro_name(&mut self, directive: Token) -> Option<Token> {
        let name = self.lex();
        match name.kind {
            _ if name.name == word::DEFINED && matches!(directive.name, word::DEFINE | word::UNDEF) => {
                self.fail(name, "\"defined\" cannot be used as a macro name")
            }
            TokenKind::Identifier => (!self.macros.symbol(name.name).is_poisoned).then_some(name),
            TokenKind::Eof => self.fail(name, format!("no macro name given in #{} directive", self.text(directive))),
            _ => self.fail(name, "macro names must be identifiers"),
        }
    }

    pub(super) fn define(&mut self, directive: Token) -> Option<()> {
        let name = self.macro_name(directive)?;
        let command_line = self.command_line;
        let is_trusted = self.is_predefining || self.segment.system && !self.options.warnings.in_system_headers;
        if is_trusted && command_line.dump.is_empty() && !self.records_macros() && !command_line.keep_macro_comments {
            self.macros.define(name, Form::Unread(self.lexer.cursor));
            return Some(());
        }
        self.lexer.keeps_comments = command_line.keep_macro_comments && self.keeps_comments();
        let definition = self.read_definition(true);
        self.lexer.keeps_comments = false;
        let definition = definition?;
        if let Some(old) = self.macros.get(name.name) {
            self.check_redefinition(name, old, definition);
        }
        self.macros.define(name, Form::Read(definition));
        if self.records_macros() {
            let text = self.macros.directive(name.name, definition, &self.names)["#define ".len()..].into();
            self.places.macro_directives.push(MacroDirective { unit_line: name.unit_line, defines: true, text });
        }
        if command_line.dumps(Dump::Definitions) {
            self.echo(name, &self.macros.directive(name.name, definition, &self.names));
        } else if command_line.dumps(Dump::Names) {
            self.echo(name, &[b"#define ", self.names.bytes(name.name)].concat());
        }
        Some(())
    }

    fn records_macros(&self) -> bool {
        self.options.debug_level > 2 && self.command_line.tokens
    }

    pub(super) fn undefine(&mut self, directive: Token) -> Option<()> {
        let name = self.macro_name(directive)?;
        if self.records_macros() {
            let text = self.names.bytes(name.name).into();
            self.places.macro_directives.push(MacroDirective { unit_line: name.unit_line, defines: false, text });
        }
        if self.command_line.dumps(Dump::Definitions) || self.command_line.dumps(Dump::Names) {
            self.echo(name, &[b"#undef ", self.names.bytes(name.name)].concat());
        }
        if let Some(old) = self.macros.get(name.name) {
            if let Some(warning) = self.protection(old) {
                self.report(Severity::Warning(warning), name, format!("undefining \"{}\"", self.text(name)));
            }
            self.warn_if_unused(old);
            self.macros.symbol_mut(name.name).meaning = None;
        }
        let next = self.lex_unchecked();
        self.expect_line_end(directive, next);
        Some(())
    }

    /// If any change to the macro draws a warning, the option that controls that warning.
    fn protection(&self, id: MacroId) -> Option<Option<Warning>> {
        use crate::macros::Dynamic::*;
        match self.macros[id].form {
            Form::Dynamic(File | FileName | BaseFile | Date | Time | Timestamp) => {
                Some(Some(Warning::BuiltinMacroRedefined))
            }
            Form::Dynamic(_) => Some(None),
            _ => match self.names.bytes(self.macros[id].name.name) {
                b"__STDC_FORMAT_MACROS" | b"__STDC_LIMIT_MACROS" | b"__STDC_CONSTANT_MACROS" => None,
                name => name.starts_with(b"__STDC_").then_some(None),
            },
        }
    }

    fn check_redefinition(&mut self, name: Token, old: MacroId, new: Definition) {
        self.warn_if_unused(old);
        let (protection, form) = (self.protection(old), self.form(old));
        let (severity, at) = (Severity::Required(protection.flatten()), Token { column: 0, ..name });
        let text = format!("\"{}\" redefined", self.text(name));
        match form {
            Form::Read(definition) if protection.is_none() && self.macros.are_alike(definition, new) => {}
            Form::Read(_) => {
                let previous = Token { column: 0, ..self.macros[old].name };
                let note = (previous, "this is the location of the previous definition".into());
                self.report_with_note(severity, at, text, note);
            }
            _ => self.report(severity, at, text),
        }
    }

    pub(super) fn warn_if_unused(&mut self, id: MacroId) {
        let name = self.macros[id].name;
        if self.macros[id].is_used || !self.diagnostics.is_on(Warning::UnusedMacros) {
            return;
        }
        let segment = self.places.segment(name.unit_line);
        if segment.file == FileId::MAIN && segment.has_lines {
            let text = format!("macro \"{}\" is not used", self.text(name));
            self.report(Severity::Warning(Some(Warning::UnusedMacros)), Token { column: 0, ..name }, text);
        }
    }

    /// The macro's form, which is read now if it has not been.
    #[inline]
    pub(super) fn form(&mut self, id: MacroId) -> Form {
        if let Form::Unread(cursor) = self.macros[id].form {
            let in_system_header = std::mem::replace(&mut self.lexer.in_system_header, true);
            let definition = self.with_cursor(cursor, |this| this.read_definition(false));
            self.lexer.in_system_header = in_system_header;
            self.macros[id].form = Form::Read(definition.unwrap_or_default());
        }
        self.macros[id].form
    }

    /// Reads what follows the macro's name.
    fn read_definition(&mut self, checks_names: bool) -> Option<Definition> {
        let mut definition = Definition::default();
        let mut token = self.lex_unchecked();
        if token.is(TokenKind::LeftParen) && !token.has(Flags::SPACE) {
            let start = self.macros.parameters.len();
            definition.is_function_like = true;
            definition.is_variadic = self.read_parameters(start)?;
            definition.parameters = Span::new(start, self.macros.parameters.len());
            token = self.lex_unchecked();
        } else if !token.is(TokenKind::Eof) && !token.has(Flags::SPACE | Flags::COMMENT) {
            if self.options.standard >= Standard::C99 {
                self.required(token, "ISO C99 requires whitespace after the macro name");
            } else {
                self.report(Severity::Warning(None), token, "missing whitespace after the macro name");
            }
        }
        token.flags -= Flags::LEADING;
        let start = self.macros.pieces.len();
        self.read_pieces(
            token,
            Body { definition, start, latest: start, paste: None, in_optional: false, checks_names },
        )?;
        let pieces = &self.macros.pieces[start..];
        definition.is_plain = pieces.iter().all(Piece::is_plain);
        definition.body = Span::new(start, self.macros.pieces.len());
        Some(definition)
    }

    /// Reads the parameter list after its `(`, and tells whether it is variadic.
    fn read_parameters(&mut self, start: usize) -> Option<bool> {
        loop {
            let mut token = self.next_in_parameters();
            let parameters = &self.macros.parameters[start..];
            match token.kind {
                TokenKind::RightParen if parameters.is_empty() => return Some(false),
                _ if parameters.len() == MOST_PARAMETERS => {
                    return self.fail(token, format!("a macro may not have more than {MOST_PARAMETERS} parameters"));
                }
                TokenKind::Identifier if parameters.contains(&token.name) => {
                    return self.fail(token, format!("duplicate macro parameter \"{}\"", self.text(token)));
                }
                TokenKind::Identifier => {
                    self.check_name(token);
                    self.macros.parameters.push(token.name);
                    token = self.next_in_parameters();
                }
                TokenKind::Ellipsis => self.macros.parameters.push(word::VA_ARGS),
                TokenKind::Eof => return self.fail(token, "expected parameter name before end of line"),
                _ => return self.fail(token, format!("expected parameter name, found \"{}\"", self.text(token))),
            }
            match token.kind {
                TokenKind::Comma => {}
                TokenKind::RightParen => return Some(false),
                TokenKind::Ellipsis => return self.finish_variadic_parameters(token),
                TokenKind::Eof => return self.fail(token, "expected ')' before end of line"),
                _ => return self.fail(token, format!("expected ',' or ')', found \"{}\"", self.text(token))),
            }
        }
    }

    fn next_in_parameters(&mut self) -> Token {
        loop {
            let token = self.lex_unchecked();
            if !token.has(Flags::COMMENT) {
                return token;
            }
        }
    }

    fn finish_variadic_parameters(&mut self, ellipsis: Token) -> Option<bool> {
        let is_named = self.macros.parameters.last() != Some(&word::VA_ARGS);
        if (is_named || self.options.standard < Standard::C99) && self.is_pedantic() {
            let text = match is_named {
                true => "ISO C does not permit named variadic macros",
                false => "anonymous variadic macros were introduced in C99",
            };
            self.report(Severity::Required(Some(Warning::VariadicMacros)), ellipsis, text);
        }
        let closer = self.next_in_parameters();
        if closer.is(TokenKind::RightParen) { Some(true) } else { self.fail(closer, "expected ')' after \"...\"") }
    }

    fn parameter_number(&self, body: &Body, name: Name) -> Option<u16> {
        let parameters = &self.macros.parameters[body.definition.parameters.range()];
        parameters.iter().position(|&parameter| parameter == name).map(|number| number as u16)
    }

    /// Reads from `token` to the end of the line, or to the `)` that closes `__VA_OPT__`.
    fn read_pieces(&mut self, mut token: Token, mut body: Body) -> Option<()> {
        const LOOSE_PASTE: &str = "'##' cannot appear at either end of a macro expansion or of __VA_OPT__";
        let mut depth = 0;
        loop {
            match token.kind {
                TokenKind::Eof if body.in_optional => return self.fail(token, "unterminated __VA_OPT__"),
                TokenKind::Eof => break,
                TokenKind::RightParen if body.in_optional && depth == 0 => break,
                TokenKind::HashHash if self.macros.pieces.len() == body.start => return self.fail(token, LOOSE_PASTE),
                TokenKind::HashHash => {
                    body.paste = Some(token);
                    self.mark_left_operand(body.latest);
                }
                kind => {
                    depth += i32::from(kind == TokenKind::LeftParen) - i32::from(kind == TokenKind::RightParen);
                    body.latest = self.macros.pieces.len();
                    self.read_piece(token, &body)?;
                    body.paste = None;
                }
            }
            token = self.lex_unchecked();
        }
        body.paste.map_or(Some(()), |paste| self.fail(paste, LOOSE_PASTE))
    }

    /// A `__VA_OPT__` before `##` is marked along with its last piece, which keeps its expanded argument.
    fn mark_left_operand(&mut self, latest: usize) {
        let pieces = &mut self.macros.pieces[latest..];
        pieces[0].pastes = true;
        pieces[pieces.len() - 1].pastes = true;
        if let Role::Expanded(number) = pieces[0].role {
            pieces[0].role = Role::Unexpanded(number);
        }
    }

    fn read_piece(&mut self, token: Token, body: &Body) -> Option<()> {
        let mut piece = Piece { token, role: Role::Itself, pastes: false };
        let stringified = token.is(TokenKind::Hash) && body.definition.is_function_like;
        let after_token = self.lexer.cursor;
        if stringified {
            piece.token = Token { flags: token.flags, ..self.lex_unchecked() };
        }
        let name = piece.token.name;
        if let Some(number) = self.parameter_number(body, name) {
            piece.role = match (stringified, body.paste) {
                (true, _) => Role::Stringified(number),
                (false, Some(_)) => Role::Unexpanded(number),
                (false, None) => Role::Expanded(number),
            };
        } else if name == word::VA_OPT && body.definition.is_variadic {
            return self.read_optional(piece, stringified, body);
        } else if stringified && self.command_line.assembly {
            (piece.token, self.lexer.cursor) = (token, after_token);
        } else if stringified {
            return self.fail(token, "'#' is not followed by a macro parameter");
        } else if body.checks_names && (self.has_poison || matches!(name, word::VA_ARGS | word::VA_OPT)) {
            self.check_name(token);
        }
        self.macros.pieces.push(piece);
        Some(())
    }

    fn read_optional(&mut self, piece: Piece, stringified: bool, outer: &Body) -> Option<()> {
        if outer.in_optional {
            return self.fail(piece.token, "__VA_OPT__ may not appear in a __VA_OPT__");
        } else if self.options.standard < Standard::C23 && !self.options.gnu {
            self.pedantic(piece.token, "__VA_OPT__ is not available until C23");
        }
        if !self.lex_unchecked().is(TokenKind::LeftParen) {
            return self.fail(piece.token, "__VA_OPT__ must be followed by an open parenthesis");
        }
        self.macros.pieces.push(piece);
        let start = self.macros.pieces.len();
        let mut first = self.lex_unchecked();
        first.flags -= Flags::SPACE;
        self.read_pieces(first, Body { start, paste: None, in_optional: true, ..*outer })?;
        let Ok(length) = u16::try_from(self.macros.pieces.len() - start) else {
            return self.fail(piece.token, format!("__VA_OPT__ may not hold more than {} tokens", u16::MAX));
        };
        self.macros.pieces[start - 1].role = Role::Optional { length, stringified };
        Some(())
    }
}
