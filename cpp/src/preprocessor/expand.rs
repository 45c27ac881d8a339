//! Recognises macro calls, collects their arguments and rescans their expansions (C17 6.10.3).
//!
//! An expansion is pushed on `pending` above a marker. The macro is active, and so not expanded again, until the
//! marker is popped. An argument is expanded by pushing it above an `Eof`, which only its pusher removes.

use super::Preprocessor;
use crate::macros::{Definition, Form, MacroId, Span};
use crate::token::{Flags, Token};
use rucc_options::Standard;
use rucc_tokens::{Expansion, Origin, Severity, Spot, TokenKind};
use smallvec::SmallVec;

/// The most macro calls that may be nested in each other's arguments.
const DEEPEST_CALL: u32 = 1000;
/// Each level of a nest holds a copy of all that is inside it, so past this depth the copies are limited too.
const DEEP_CALL: u32 = 16;
const MOST_NESTED_TOKENS: usize = 1 << 23;

/// Spans of `Preprocessor::arguments`.
#[derive(Clone, Copy)]
pub struct Argument {
    pub written: Span,
    pub expanded: Option<Span>,
}

pub struct Call {
    pub definition: Definition,
    pub origin: Origin,
    pub arguments: SmallVec<[Argument; 8]>,
    /// The variable arguments are left out altogether, which lets `, ## __VA_ARGS__` drop its comma.
    pub omits_variable_arguments: bool,
}

impl Preprocessor<'_> {
    #[inline]
    pub(super) fn next_unexpanded(&mut self) -> Token {
        match self.peek_pending() {
            Some(token) => {
                if !token.is(TokenKind::Eof) {
                    self.pending.pop();
                }
                token
            }
            None => self.next_from_source(),
        }
    }

    /// The next pending token, after ending the expansions that have run out.
    #[inline]
    pub(super) fn peek_pending(&mut self) -> Option<Token> {
        loop {
            let token = *self.pending.last()?;
            if !token.has(Flags::END_OF_MACRO) {
                return Some(token);
            }
            self.macros.symbol_mut(token.name).is_active = false;
            self.pending.pop();
        }
    }

    #[inline]
    pub(super) fn next_expanded(&mut self) -> Token {
        let mut leading = Flags::empty();
        loop {
            let mut token = self.next_unexpanded();
            token.flags |= leading;
            let symbol = self.macros.symbol(token.name);
            let Some(id) = symbol.meaning else { return token };
            if symbol.is_active {
                token.flags |= Flags::NO_EXPAND;
            }
            if token.has(Flags::NO_EXPAND) || !self.expand(token, id) {
                return token;
            }
            leading = token.flags & Flags::LEADING;
        }
    }

    /// Replaces the call that `name` starts by its expansion. Returns false if the name is to stand as it is.
    #[inline(never)]
    fn expand(&mut self, name: Token, id: MacroId) -> bool {
        let is_outermost = name.origin == Origin::SOURCE && self.pending.is_empty();
        let definition = match self.form(id) {
            Form::Read(definition) => definition,
            Form::Dynamic(dynamic) => return self.expand_dynamic(name, dynamic),
            Form::Unread(_) => return false,
        };
        if definition.is_function_like && !self.is_at_left_paren() {
            return false;
        }
        self.macros[id].is_used = true;
        let origin = self.places.next_origin();
        if is_outermost {
            self.outermost = origin;
        }
        let length = self.names.bytes(name.name).len() as u16;
        let expansion = Expansion { name: name.name, call: Spot { length, ..name.spot() }, outermost: self.outermost };
        self.places.add_expansion(expansion);
        let mut call = Call { definition, origin, arguments: SmallVec::new(), omits_variable_arguments: false };
        if !definition.is_function_like {
            self.push_expansion(name, &call);
            return true;
        }
        let arguments_outside = self.arguments.len();
        self.enter_call(name);
        let is_well_formed = self.collect_arguments(name, &mut call) && self.check_argument_count(name, id, &mut call);
        if is_well_formed {
            self.expand_arguments(&mut call);
            self.push_expansion(name, &call);
        }
        self.call_depth -= 1;
        self.arguments.truncate(arguments_outside);
        is_well_formed
    }

    pub(super) fn enter_call(&mut self, name: Token) {
        self.call_depth += 1;
        if self.call_depth > DEEPEST_CALL || self.call_depth > DEEP_CALL && self.arguments.len() > MOST_NESTED_TOKENS {
            let limits = format!("{DEEPEST_CALL} levels, or {MOST_NESTED_TOKENS} tokens over all levels");
            self.fatal(name, format!("macro arguments are nested too deeply (the limit is {limits})"));
        }
    }

    fn is_at_left_paren(&mut self) -> bool {
        match self.peek_pending() {
            Some(token) => token.is(TokenKind::LeftParen),
            None => self.lexer.is_at_left_paren(),
        }
    }

    /// Reads from the `(` to its `)`.
    fn collect_arguments(&mut self, name: Token, call: &mut Call) -> bool {
        let variadic_number = call.definition.is_variadic.then(|| call.definition.parameters.len() - 1);
        self.next_unexpanded();
        let (mut start, mut depth) = (self.arguments.len(), 0u32);
        loop {
            let mut token = self.next_unexpanded();
            match token.kind {
                TokenKind::Identifier if self.macros.symbol(token.name).is_active => token.flags |= Flags::NO_EXPAND,
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen if depth > 0 => depth -= 1,
                TokenKind::Comma if depth > 0 || variadic_number == Some(call.arguments.len()) => {}
                TokenKind::RightParen | TokenKind::Comma => {
                    call.arguments.push(Argument { written: Span::new(start, self.arguments.len()), expanded: None });
                    if token.is(TokenKind::RightParen) {
                        return true;
                    }
                    start = self.arguments.len();
                    continue;
                }
                TokenKind::Stray if token.has(Flags::COMMENT) => continue,
                TokenKind::Eof => {
                    self.error(name, format!("unterminated argument list invoking macro \"{}\"", self.text(name)));
                    return false;
                }
                _ => {}
            }
            if token.has(Flags::LINE_START) {
                token.flags = (token.flags - Flags::LINE_START) | Flags::SPACE;
            }
            self.arguments.push(token);
        }
    }

    fn check_argument_count(&mut self, name: Token, id: MacroId, call: &mut Call) -> bool {
        let (wanted, given) = (call.definition.parameters.len(), call.arguments.len());
        let is_empty = given == 1 && call.arguments[0].written.is_empty();
        if call.definition.is_variadic && given + 1 == wanted {
            if self.options.standard < Standard::C23 && self.is_pedantic() && self.is_users(id) {
                self.pedantic(name, "ISO C99 requires at least one argument for the \"...\" in a variadic macro");
            }
            call.arguments.push(Argument { written: Span::default(), expanded: None });
            call.omits_variable_arguments = true;
            return true;
        }
        if given == wanted || wanted == 0 && is_empty {
            call.omits_variable_arguments = is_empty && self.options.gnu;
            if self.options.standard < Standard::C99 {
                self.fault_empty_arguments(name, id, &call.arguments[..wanted]);
            }
            return true;
        }
        let quoted = format!("macro \"{}\"", self.text(name));
        let text = match given < wanted {
            true => format!("{quoted} requires {wanted} arguments, but only {given} given"),
            false => format!("{quoted} passed {given} arguments, but takes just {wanted}"),
        };
        self.report_with_note(Severity::Error, name, text, (self.macros[id].name, format!("{quoted} defined here")));
        false
    }

    fn fault_empty_arguments(&mut self, name: Token, id: MacroId, arguments: &[Argument]) {
        if let Some(index) = arguments.iter().position(|argument| argument.written.is_empty())
            && self.is_users(id)
        {
            let call = format!("invoking macro {} argument {}", self.text(name), index + 1);
            self.pedantic(name, format!("{call}: empty macro arguments are undefined in ISO C90"));
        }
    }

    fn is_users(&self, id: MacroId) -> bool {
        !self.places.segment(self.macros[id].name.unit_line).system
    }

    /// Expands some of `arguments` on their own. The result is in `arguments` too.
    pub(super) fn expand_span(&mut self, span: Span) -> Span {
        let tokens = &self.arguments[span.range()];
        let Some(first_macro) = tokens.iter().find(|token| self.macros.get(token.name).is_some()) else { return span };
        self.pending.push(first_macro.replaced_by(TokenKind::Eof));
        self.pending.extend(tokens.iter().rev());
        let start = self.arguments.len();
        loop {
            let token = self.next_expanded();
            if token.is(TokenKind::Eof) {
                self.pending.pop();
                return Span::new(start, self.arguments.len());
            }
            self.arguments.push(token);
        }
    }

    pub(super) fn expand_tokens(&mut self, tokens: &[Token]) -> Vec<Token> {
        let start = self.arguments.len();
        self.arguments.extend_from_slice(tokens);
        let expanded = self.expand_span(Span::new(start, self.arguments.len()));
        let tokens = self.arguments[expanded.range()].to_vec();
        self.arguments.truncate(start);
        tokens
    }
}
