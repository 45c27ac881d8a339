//! Builds a macro's expansion: argument substitution, `#`, `##` and `__VA_OPT__` (C23 6.10.5).

use super::Preprocessor;
use super::expand::Call;
use crate::macros::{Piece, Role, Span};
use crate::token::{Flags, Token};
use rucc_tokens::{Names, Origin, Severity, TokenKind};
use std::ops::Range;

impl Preprocessor<'_> {
    /// Expands the arguments that the body uses expanded, in the order of their use.
    pub(super) fn expand_arguments(&mut self, call: &mut Call) {
        let mut indices = call.definition.body.range();
        while let Some(index) = indices.next() {
            let role = self.macros.pieces[index].role;
            match role {
                Role::Expanded(number) => _ = self.expanded_argument(call, number.into()),
                Role::Optional { length, .. } if self.expanded_argument(call, call.arguments.len() - 1).is_empty() => {
                    indices.start += usize::from(length);
                }
                _ => {}
            }
        }
    }

    fn expanded_argument(&mut self, call: &mut Call, number: usize) -> Span {
        let argument = &mut call.arguments[number];
        argument.expanded.get_or_insert_with(|| self.expand_span(argument.written)).tokens
    }

    /// Makes the expansion the next thing to be read.
    #[inline]
    pub(super) fn push_expansion(&mut self, name: Token, call: &Call) {
        let body = call.definition.body;
        if body.is_empty() {
            return;
        }
        self.macros.symbol_mut(name.name).is_active = true;
        self.pending.push(Token { kind: TokenKind::Eof, flags: Flags::END_OF_MACRO, ..name });
        if call.definition.is_plain {
            let pieces = self.macros.pieces[body.range()].iter().rev();
            self.pending.extend(pieces.map(|piece| Token { origin: call.origin, ..piece.token }));
        } else {
            let start = self.pending.len();
            let space = self.substitute(body.range(), call);
            self.pending[start - 1].flags |= space;
            self.pending[start..].reverse();
        }
    }

    /// Appends the replacement of the pieces to `pending`, first token first. Returns the white space left at its end.
    fn substitute(&mut self, mut indices: Range<usize>, call: &Call) -> Flags {
        // Where the operands that `##` has joined so far start; they may be empty.
        let mut joined_start = self.pending.len();
        let mut is_pasting = false;
        // White space that waits for a token, as after an empty argument.
        let mut space = Flags::empty();
        while let Some(index) = indices.next() {
            let piece = self.macros.pieces[index];
            let start = self.pending.len();
            if piece.is_plain() && !is_pasting {
                let flags = piece.token.flags | std::mem::replace(&mut space, Flags::empty());
                self.pending.push(Token { flags, origin: call.origin, ..piece.token });
                continue;
            }
            if !is_pasting {
                joined_start = start;
                space |= piece.token.flags & Flags::SPACE;
            }
            let is_gnu_comma = piece.pastes && self.is_comma_before_variable_arguments(index, call);
            if let Role::Optional { length, stringified } = piece.role {
                let contents = index + 1..index + 1 + if call.has_variable_arguments() { length.into() } else { 0 };
                if !stringified && !contents.is_empty() {
                    continue;
                }
                indices.start += usize::from(length);
                if stringified {
                    self.append_stringified_contents(piece, contents, call);
                }
            } else if !(is_gnu_comma && call.omits_variable_arguments) {
                self.append_piece(piece, call);
            }
            match self.pending.get_mut(start) {
                Some(_) if start > joined_start => self.paste(start),
                Some(first) => {
                    first.flags = (first.flags - Flags::SPACE) | std::mem::replace(&mut space, Flags::empty())
                }
                None => {}
            }
            is_pasting = piece.pastes;
            if is_gnu_comma && let Some(arguments) = indices.next().map(|index| self.macros.pieces[index]) {
                (joined_start, is_pasting) = (self.pending.len(), arguments.pastes);
                self.append_piece(arguments, call);
            } else if matches!(piece.role, Role::Expanded(number) if call.expanded(number.into()).ends_with_space) {
                space = Flags::SPACE;
            }
        }
        space
    }

    /// Whether the piece before a `##` starts the GNU idiom `, ## __VA_ARGS__`, in which nothing is pasted.
    fn is_comma_before_variable_arguments(&self, index: usize, call: &Call) -> bool {
        let (piece, next) = (&self.macros.pieces[index], &self.macros.pieces[index + 1]);
        call.definition.is_variadic
            && piece.token.is(TokenKind::Comma)
            && matches!(next.role, Role::Unexpanded(number) if usize::from(number) + 1 == call.arguments.len())
    }

    #[inline(always)]
    fn append_piece(&mut self, piece: Piece, call: &Call) {
        let token = Token { origin: call.origin, ..piece.token };
        let argument = |number: u16| call.arguments[usize::from(number)];
        let span = match piece.role {
            Role::Expanded(number) => call.expanded(number.into()).tokens,
            Role::Unexpanded(number) => argument(number).written,
            Role::Stringified(number) => {
                let is_whole =
                    stringify(&self.arguments[argument(number).written.range()], &self.names, &mut self.spelling);
                return self.append_string(token, is_whole);
            }
            Role::Itself | Role::Optional { .. } => return self.pending.push(token),
        };
        self.pending.extend(self.arguments[span.range()].iter().map(|&token| match token.origin {
            Origin::SOURCE => Token { origin: call.origin.for_argument(), ..token },
            _ => token,
        }));
    }

    fn append_stringified_contents(&mut self, piece: Piece, contents: Range<usize>, call: &Call) {
        let start = self.pending.len();
        self.substitute(contents, call);
        let is_whole = stringify(&self.pending[start..], &self.names, &mut self.spelling);
        self.pending.truncate(start);
        self.append_string(Token { origin: call.origin, ..piece.token }, is_whole);
    }

    fn append_string(&mut self, at: Token, is_whole: bool) {
        if !is_whole {
            self.report(Severity::Warning(None), at, "invalid string literal, ignoring final '\\'");
        }
        self.pending.push(at.replaced(TokenKind::String, self.names.intern(&self.spelling)));
    }

    /// Joins the pending token at `index` to the one before it.
    fn paste(&mut self, index: usize) {
        let (left, right) = (self.pending[index - 1], self.pending[index]);
        self.spelling.clear();
        self.spelling.extend_from_slice(self.names.bytes(left.name));
        self.spelling.extend_from_slice(self.names.bytes(right.name));
        if let Some((kind, name)) = self.lexer.whole_token(&mut self.spelling, &mut self.names) {
            self.pending[index - 1] = left.replaced(kind, name);
            self.pending.remove(index);
        } else if self.command_line.assembly {
            self.pending[index].flags -= Flags::SPACE;
        } else {
            let operands = format!("\"{}\" and \"{}\"", self.text(left), self.text(right));
            self.error(left, format!("pasting {operands} does not give a valid preprocessing token"));
        }
    }
}

/// Puts the string literal that spells `tokens` in `literal`. Returns false if a final backslash had to be dropped.
fn stringify(tokens: &[Token], names: &Names, literal: &mut Vec<u8>) -> bool {
    literal.clear();
    literal.push(b'"');
    for token in tokens {
        if token.has(Flags::SPACE) && literal.len() > 1 {
            literal.push(b' ');
        }
        let spelling = names.bytes(token.name);
        if matches!(token.kind, TokenKind::String | TokenKind::Character) {
            crate::output::append_escaped(literal, spelling);
        } else {
            literal.extend_from_slice(spelling);
        }
    }
    let is_whole = literal.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    if !is_whole {
        literal.pop();
    }
    literal.push(b'"');
    is_whole
}
