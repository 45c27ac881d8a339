//! Recognises macro calls, collects their arguments and rescans their expansions (C17 6.10.3).
//!
//! An expansion is pushed on `pending` above a marker. The macro is active, and so not expanded again, until the
//! marker is popped. An argument is expanded by pushing it above an `Eof`, which only its pusher removes.

use super::Preprocessor;
use crate::macros::{Definition, Form, MacroId, Role, Span};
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
    pub expanded: Option<Expanded>,
}

#[derive(Clone, Copy, Default)]
pub struct Expanded {
    pub tokens: Span,
    /// White space came before a last macro that expanded to nothing.
    pub ends_with_space: bool,
}

pub struct Call {
    pub definition: Definition,
    pub origin: Origin,
    pub arguments: SmallVec<[Argument; 8]>,
    /// The variable arguments are left out altogether, which lets `, ## __VA_ARGS__` drop its comma.
    pub omits_variable_arguments: bool,
}

impl Call {
    #[inline]
    pub fn expanded(&self, number: usize) -> Expanded {
        self.arguments[number].expanded.unwrap_or_default()
    }

    /// What `__VA_OPT__` asks.
    pub fn has_variable_arguments(&self) -> bool {
        !self.expanded(self.arguments.len() - 1).tokens.is_empty()
    }
}

impl Preprocessor<'_> {
    #[inline(always)]
    pub(super) fn next_unexpanded(&mut self) -> Token {
        match self.pending.pop_if(|token| !token.is(TokenKind::Eof)) {
            Some(token) => token,
            None => self.next_past_markers(),
        }
    }

    #[inline(never)]
    fn next_past_markers(&mut self) -> Token {
        match self.peek_pending() {
            Some(end) if end.is(TokenKind::Eof) => end,
            Some(token) => {
                self.pending.pop();
                token
            }
            None => self.next_from_source(),
        }
    }

    /// The next pending token, after ending the expansions that have run out.
    #[inline(always)]
    pub(super) fn peek_pending(&mut self) -> Option<Token> {
        loop {
            let token = *self.pending.last()?;
            if !token.has(Flags::END_OF_MACRO) {
                return Some(token);
            }
            self.macros.symbol_mut(token.name).is_active = false;
            self.pending.pop();
            if token.has(Flags::SPACE) {
                self.put_space_before_next();
            }
        }
    }

    #[cold]
    fn put_space_before_next(&mut self) {
        match self.pending.last_mut() {
            Some(next) => next.flags |= Flags::SPACE,
            None => self.lexer.cursor.flags |= Flags::SPACE,
        }
    }

    #[inline(always)]
    pub(super) fn next_expanded(&mut self) -> Token {
        let token = self.next_unexpanded();
        if self.macros.get(token.name).is_none() { token } else { self.expand_from(token) }
    }

    /// Like `next_expanded`, but drops the space before a macro's name, as gcc does within `#include < >`.
    pub(super) fn next_expanded_closely(&mut self) -> Token {
        let mut token = self.next_unexpanded();
        if self.macros.get(token.name).is_some() {
            token.flags -= Flags::SPACE;
        }
        self.expand_from(token)
    }

    /// The first token that remains once `token`, and what it turns into, have been expanded.
    #[inline(never)]
    fn expand_from(&mut self, mut token: Token) -> Token {
        loop {
            let symbol = self.macros.symbol(token.name);
            let Some(id) = symbol.meaning else { return token };
            if symbol.is_active {
                token.flags |= Flags::NO_EXPAND;
            }
            if token.has(Flags::NO_EXPAND) || !self.expand(token, id) {
                return token;
            }
            let leading = token.flags & Flags::LEADING;
            token = self.next_unexpanded();
            token.flags |= leading;
        }
    }

    /// Replaces the call that `name` starts by its expansion. Returns false if the name is to stand as it is.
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
        let closer = self.collect_arguments(name, &mut call);
        let is_well_formed = closer.is_some_and(|closer| self.check_argument_count(closer, id, &mut call));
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

    /// Reads from the `(` to its `)`, which it returns.
    fn collect_arguments(&mut self, name: Token, call: &mut Call) -> Option<Token> {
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
                        return Some(token);
                    }
                    start = self.arguments.len();
                    continue;
                }
                TokenKind::Stray if token.has(Flags::COMMENT) => continue,
                TokenKind::Eof => {
                    let text = format!("unterminated argument list invoking macro \"{}\"", self.text(name));
                    return self.fail(name, text);
                }
                _ => {}
            }
            if token.has(Flags::LINE_START) {
                token.flags = (token.flags - Flags::LINE_START) | Flags::SPACE;
            }
            self.arguments.push(token);
        }
    }

    fn check_argument_count(&mut self, closer: Token, id: MacroId, call: &mut Call) -> bool {
        let (wanted, given) = (call.definition.parameters.len(), call.arguments.len());
        let is_empty = given == 1 && call.arguments[0].written.is_empty();
        if call.definition.is_variadic && given + 1 == wanted {
            if self.options.standard < Standard::C23 && !self.options.gnu && self.is_users(id) {
                self.pedantic(closer, "ISO C99 requires at least one argument for the \"...\" in a variadic macro");
            }
            call.arguments.push(Argument { written: Span::default(), expanded: None });
            call.omits_variable_arguments = true;
            return true;
        }
        if given == wanted || wanted == 0 && is_empty {
            call.omits_variable_arguments = is_empty && self.options.gnu;
            if self.options.standard < Standard::C99 && closer.origin == Origin::SOURCE {
                self.fault_empty_arguments(closer, id, call);
            }
            return true;
        }
        let name = self.macros[id].name;
        let quoted = format!("macro \"{}\"", self.text(name));
        let text = match given < wanted {
            true => format!("{quoted} requires {wanted} arguments, but only {given} given"),
            false => format!("{quoted} passed {given} arguments, but takes just {wanted}"),
        };
        self.report_with_note(Severity::Error, closer, text, (name, format!("{quoted} defined here")));
        false
    }

    fn fault_empty_arguments(&mut self, closer: Token, id: MacroId, call: &Call) {
        let mut used = self.macros.pieces[call.definition.body.range()].iter().filter_map(|piece| match piece.role {
            Role::Expanded(number) | Role::Unexpanded(number) => Some(usize::from(number)),
            _ => None,
        });
        if let Some(index) = used.find(|&index| call.arguments[index].written.is_empty())
            && self.is_users(id)
        {
            let call = format!("invoking macro {} argument {}", self.text(self.macros[id].name), index + 1);
            self.pedantic(closer, format!("{call}: empty macro arguments are undefined in ISO C90"));
        }
    }

    fn is_users(&self, id: MacroId) -> bool {
        !self.places.segment(self.macros[id].name.unit_line).system
    }

    /// Expands some of `arguments` on their own. The result is in `arguments` too.
    pub(super) fn expand_span(&mut self, span: Span) -> Expanded {
        let tokens = &self.arguments[span.range()];
        let Some(first_macro) = tokens.iter().position(|token| self.macros.get(token.name).is_some()) else {
            return Expanded { tokens: span, ends_with_space: false };
        };
        self.pending.push(tokens[first_macro].replaced_by(TokenKind::Eof));
        self.pending.extend(tokens[first_macro..].iter().rev());
        let start = self.arguments.len();
        self.arguments.extend_from_within(span.range().start..span.range().start + first_macro);
        loop {
            let token = self.next_expanded();
            if token.is(TokenKind::Eof) {
                self.pending.pop();
                return Expanded {
                    tokens: Span::new(start, self.arguments.len()),
                    ends_with_space: token.has(Flags::SPACE),
                };
            }
            self.arguments.push(token);
        }
    }

    pub(super) fn expand_tokens(&mut self, tokens: &[Token]) -> Vec<Token> {
        let start = self.arguments.len();
        self.arguments.extend_from_slice(tokens);
        let expanded = self.expand_span(Span::new(start, self.arguments.len()));
        let tokens = self.arguments[expanded.tokens.range()].to_vec();
        self.arguments.truncate(start);
        tokens
    }
}
