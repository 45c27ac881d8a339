//! `#embed` and `__has_embed` (C23 6.10.4). Resources are searched for as headers are.

use super::Preprocessor;
use super::include::Header;
use crate::describe;
use crate::output::Output;
use crate::search::{Found, as_path};
use crate::token::{Flags, Token, word};
use rucc_options::Standard;
use rucc_tokens::TokenKind;
use std::io::Read;

/// From this size on, all bytes but the first and the last reach cc1 as one token.
const SMALLEST_BULK: usize = 64;
const LARGEST_RESOURCE: u64 = 1 << 30;

#[derive(Default)]
struct Parameters {
    limit: Option<u64>,
    prefix: Option<Vec<Token>>,
    suffix: Option<Vec<Token>>,
    if_empty: Option<Vec<Token>>,
    unknown: Option<Token>,
}

impl Preprocessor<'_> {
    /// Leaves the resulting tokens pending.
    pub(super) fn embed(&mut self, directive: Token) {
        if self.options.standard < Standard::C23 {
            self.pedantic(directive, "#embed before C23 is a GCC extension");
        }
        let mut tokens = self.embedded_tokens(directive).unwrap_or_default();
        self.finish_line();
        tokens.iter_mut().for_each(|token| token.flags |= Flags::NO_EXPAND);
        tokens.iter_mut().take(1).for_each(|first| first.flags |= Flags::LINE_START);
        self.pending.extend(tokens.iter().rev());
    }

    fn embedded_tokens(&mut self, directive: Token) -> Option<Vec<Token>> {
        let header = self.header(directive)?;
        let (parameters, end) = self.embed_parameters()?;
        if let Some(unknown) = parameters.unknown.or((!end.is(TokenKind::Eof)).then_some(end)) {
            return self.fail(unknown, format!("unknown embed parameter '{}'", self.text(unknown)));
        }
        let found = self.require_header(&header, word::EMBED)?;
        let bytes = self.read_resource(&header, found, parameters.limit);
        let Some((&last, others)) = bytes.split_last() else { return parameters.if_empty };
        let at = Token { flags: Flags::empty(), ..header.at };
        let comma = at.replaced_by(TokenKind::Comma);
        let is_bulk = bytes.len() >= SMALLEST_BULK && self.call_depth == 0 && matches!(self.output, Output::Stream(_));
        let (singles, bulk) = others.split_at(if is_bulk { 1 } else { others.len() });
        let mut tokens = parameters.prefix.unwrap_or_default();
        for &byte in singles {
            tokens.extend([self.byte_token(byte, at), comma]);
        }
        if is_bulk {
            tokens.extend([at.replaced(TokenKind::Embedded, self.names.add_unique(bulk)), comma]);
        }
        tokens.push(self.byte_token(last, at));
        tokens.extend(parameters.suffix.unwrap_or_default());
        Some(tokens)
    }

    fn byte_token(&mut self, byte: u8, at: Token) -> Token {
        let (kind, name) = self.number(byte.into());
        at.replaced(kind, name)
    }

    /// 0 if the resource is missing or a parameter is unknown, 2 if it is empty, or else 1; and the next token.
    pub(super) fn has_embed(&mut self, at: Token) -> Option<(u32, Token)> {
        let header = self.header(at)?;
        let (parameters, next) = self.embed_parameters()?;
        let limit = Some(parameters.limit.map_or(1, |limit| limit.min(1)));
        let value = match self.find_header(&header, word::EMBED).filter(|_| parameters.unknown.is_none()) {
            None => 0,
            Some(found) if self.read_resource(&header, found, limit).is_empty() => 2,
            Some(_) => 1,
        };
        Some((value, next))
    }

    fn read_resource(&mut self, header: &Header, found: Found, limit: Option<u64>) -> Vec<u8> {
        let mut bytes = Vec::new();
        let limit = limit.map_or(LARGEST_RESOURCE, |limit| limit.min(LARGEST_RESOURCE));
        let file = std::fs::File::open(as_path(&self.search[found.file].path));
        match file.and_then(|file| file.take(limit).read_to_end(&mut bytes)) {
            Err(error) => self.give_up_on_header(header, &describe(&error)),
            Ok(size) if size as u64 == LARGEST_RESOURCE => self.give_up_on_header(header, "too large to embed"),
            Ok(_) => bytes,
        }
    }

    /// The parameters, and the token after them.
    fn embed_parameters(&mut self) -> Option<(Parameters, Token)> {
        let mut parameters = Parameters::default();
        let mut token = self.next_expanded();
        while token.is(TokenKind::Identifier) {
            let first = token;
            let Some((scope, name, next)) = self.scoped_name(first) else {
                return self.fail(first, "expected the name of an embed parameter");
            };
            let clause = if next.is(TokenKind::LeftParen) { Some(self.balanced_tokens(next)?) } else { None };
            token = if clause.is_some() { self.next_expanded() } else { next };
            let is_repeated = match (scope, rucc_builtins::bare_attribute_name(self.names.bytes(name)), clause) {
                (None, b"limit" | b"prefix" | b"suffix" | b"if_empty", None) => {
                    return self.fail(next, format!("expected '(' after '{}'", self.text(first)));
                }
                (None, b"limit", Some(clause)) => parameters.limit.replace(self.embed_limit(first, &clause)?).is_some(),
                (None, b"prefix", Some(clause)) => parameters.prefix.replace(clause).is_some(),
                (None, b"suffix", Some(clause)) => parameters.suffix.replace(clause).is_some(),
                (None, b"if_empty", Some(clause)) => parameters.if_empty.replace(clause).is_some(),
                _ => {
                    parameters.unknown.get_or_insert(first);
                    false
                }
            };
            if is_repeated {
                return self.fail(first, format!("duplicate embed parameter '{}'", self.text(first)));
            }
        }
        Some((parameters, token))
    }

    /// The tokens up to the `)` that matches `opener`.
    fn balanced_tokens(&mut self, opener: Token) -> Option<Vec<Token>> {
        let (mut tokens, mut depth) = (Vec::new(), 0u32);
        loop {
            let token = self.next_expanded();
            match token.kind {
                TokenKind::Eof => return self.fail(opener, "unbalanced '('"),
                TokenKind::RightParen if depth == 0 => return Some(tokens),
                TokenKind::RightParen => depth -= 1,
                TokenKind::LeftParen => depth += 1,
                _ => {}
            }
            tokens.push(token);
        }
    }

    fn embed_limit(&mut self, at: Token, clause: &[Token]) -> Option<u64> {
        if let Some(&defined) = clause.iter().find(|token| token.name == word::DEFINED) {
            return self.fail(defined, "'defined' in embed parameter");
        }
        self.pending.push(at.replaced_by(TokenKind::Eof));
        self.pending.extend(clause.iter().rev().map(|&token| Token { flags: Flags::NO_EXPAND, ..token }));
        let value = self.evaluate(at);
        while !self.next_unexpanded().is(TokenKind::Eof) {}
        self.pending.pop();
        u64::try_from(value?.exact()).ok().or_else(|| self.fail(at, "negative embed parameter operand"))
    }
}
