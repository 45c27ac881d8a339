//! Moves through the tokens, and finds a place to go on from after a syntax error.

use crate::prelude::*;
use rucc_tokens::Item;
use std::collections::VecDeque;

/// A syntax error has been reported, and the construct is given up.
pub(crate) struct Abandoned;

pub(crate) type Syntax<T> = Result<T, Abandoned>;

/// What came between tokens. It waits for the parser to reach the end of a declaration or statement.
enum Aside {
    Pragma(Loc, VecDeque<Token>),
    Message(Box<Message>),
}

#[derive(Default)]
pub(crate) struct Cursor {
    ahead: VecDeque<Token>,
    /// Each with the place that it comes after.
    asides: VecDeque<(Loc, Aside)>,
    pub previous: Loc,
    previous_kind: Option<TokenKind>,
    depth: Depth,
    is_stopped: bool,
}

/// How many brackets have been passed and not closed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Depth {
    braces: i32,
    parentheses: i32,
}

impl Parser<'_> {
    fn fetch(&mut self) -> Token {
        loop {
            if self.cursor.is_stopped {
                return Token { kind: TokenKind::Eof, ..self.token };
            }
            match self.reader.next_item() {
                Item::Token(token) if token.kind == TokenKind::Pragma => self.set_pragma_aside(token.loc),
                Item::Token(token) if token.kind == TokenKind::Stray => self.report_stray(token),
                Item::Token(token) => return token,
                Item::Message(message) => match self.cursor.asides.back() {
                    Some(&(after, _)) if message.severity != Severity::Fatal => {
                        self.cursor.asides.push_back((after, Aside::Message(message)));
                    }
                    _ => self.report(*message),
                },
            }
        }
    }

    fn set_pragma_aside(&mut self, loc: Loc) {
        let mut tokens = VecDeque::new();
        loop {
            match self.reader.next_item() {
                Item::Token(token) if matches!(token.kind, TokenKind::PragmaEnd | TokenKind::Eof) => {
                    tokens.push_back(Token { kind: TokenKind::Eof, ..token });
                    break;
                }
                Item::Token(token) => tokens.push_back(token),
                Item::Message(message) => self.report(*message),
            }
        }
        self.cursor.asides.push_back((loc, Aside::Pragma(loc, tokens)));
    }

    fn report_stray(&mut self, token: Token) {
        match *self.reader.names.bytes(token.name) {
            [byte] if byte.is_ascii_graphic() && !b"'\"".contains(&byte) => {
                error!(self, token.loc, "stray '{}' in program", byte as char)
            }
            ref text => match text.iter().find(|byte| b"'\"".contains(byte)) {
                Some(&quote) => error!(self, token.loc, "missing terminating {} character", quote as char),
                None if let Ok(text) = std::str::from_utf8(text)
                    && let Some(stray @ '\u{80}'..) = text.chars().next() =>
                {
                    let advice = if matches!(stray, '‘' | '’' | '“' | '”') {
                        "; C takes only straight quotes"
                    } else {
                        ""
                    };
                    error!(self, token.loc, "stray character U+{:04X} in program{advice}", u32::from(stray))
                }
                None => error!(self, token.loc, "stray '\\{:o}' in program", text.first().copied().unwrap_or(0)),
            },
        }
    }

    pub(crate) fn has_pending_pragma(&self) -> bool {
        !self.cursor.asides.is_empty()
    }

    /// Acts on the pragmas before the current token.
    #[inline]
    pub(crate) fn catch_up(&mut self) {
        while self.cursor.asides.front().is_some_and(|&(after, _)| after < self.token.loc || self.at(TokenKind::Eof)) {
            match self.cursor.asides.pop_front() {
                Some((_, Aside::Pragma(loc, tokens))) => self.run_pragma(loc, tokens),
                Some((_, Aside::Message(message))) => self.report(*message),
                None => {}
            }
        }
    }

    fn run_pragma(&mut self, loc: Loc, ahead: VecDeque<Token>) {
        let inner = Cursor { ahead, is_stopped: true, ..Cursor::default() };
        let (token, outer) = (self.token, std::mem::replace(&mut self.cursor, inner));
        self.advance();
        self.pragma(loc);
        (self.token, self.cursor) = (token, outer);
    }

    /// Makes the input end here.
    pub(crate) fn stop_reading(&mut self) {
        self.cursor.is_stopped = true;
        self.cursor.ahead.clear();
    }

    /// Moves on, and gives the token passed.
    pub(crate) fn advance(&mut self) -> Token {
        let passed = self.token;
        match passed.kind {
            TokenKind::LeftBrace => self.cursor.depth.braces += 1,
            TokenKind::RightBrace => self.cursor.depth.braces -= 1,
            TokenKind::LeftParen => self.cursor.depth.parentheses += 1,
            TokenKind::RightParen => self.cursor.depth.parentheses -= 1,
            _ => {}
        }
        (self.cursor.previous, self.cursor.previous_kind) = (passed.loc, Some(passed.kind));
        self.token = self.cursor.ahead.pop_front().unwrap_or_else(|| self.fetch());
        passed
    }

    /// The token `distance` places after the current one.
    pub(crate) fn peek(&mut self, distance: usize) -> Token {
        while self.cursor.ahead.len() < distance {
            let token = self.fetch();
            self.cursor.ahead.push_back(token);
        }
        self.cursor.ahead[distance - 1]
    }

    /// Replaces the current token, which holds the bytes of an `#embed`, by numbers and commas.
    pub(crate) fn spell_out_embedded(&mut self) {
        let token = self.token;
        let comma = Token { kind: TokenKind::Comma, name: self.reader.names.intern(b","), ..token };
        for byte in self.reader.names.bytes(token.name).to_vec().into_iter().rev() {
            let name = self.reader.names.intern(byte.to_string().as_bytes());
            self.cursor.ahead.push_front(Token { kind: TokenKind::Number, name, ..token });
            self.cursor.ahead.push_front(comma);
        }
        self.advance();
        self.advance();
    }

    #[inline]
    pub(crate) fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub(crate) fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub(crate) fn keyword_of(&self, token: Token) -> Option<Keyword> {
        *self.keywords.get(token.name.as_u32() as usize).filter(|_| token.kind == TokenKind::Identifier)?
    }

    #[inline]
    pub(crate) fn keyword(&self) -> Option<Keyword> {
        self.keyword_of(self.token)
    }

    pub(crate) fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.keyword() == Some(keyword) && self.eat(TokenKind::Identifier)
    }

    pub(crate) fn is_identifier(&self, token: Token) -> bool {
        token.kind == TokenKind::Identifier && self.keyword_of(token).is_none()
    }

    pub(crate) fn at_identifier(&self) -> bool {
        self.is_identifier(self.token)
    }

    pub(crate) fn identifier(&mut self) -> Syntax<Token> {
        if self.at_identifier() { Ok(self.advance()) } else { self.expected("identifier") }
    }

    #[inline]
    pub(crate) fn expect(&mut self, kind: TokenKind) -> Syntax<Token> {
        if self.at(kind) { Ok(self.advance()) } else { Err(self.report_missing(kind)) }
    }

    fn report_missing(&mut self, kind: TokenKind) -> Abandoned {
        use TokenKind::*;
        let mut message = self.expectation(&format!("'{}'", kind.spelling()));
        if matches!(kind, Semicolon | RightParen | RightBracket | Comma | Colon) {
            (message.loc, message.after_token) = (self.cursor.previous, true);
        }
        self.report_syntax_error(message)
    }

    pub(crate) fn expected<T>(&mut self, what: &str) -> Syntax<T> {
        let mut message = self.expectation(what);
        if self.at_conflict_marker() {
            message.text = "version control conflict marker in file".to_owned();
        } else if self.at(TokenKind::LeftBrace) && self.cursor.previous_kind == Some(TokenKind::Assign) {
            message.text += "; a list in braces can only initialize a declaration, or follow a type in parentheses";
        } else if self.at(TokenKind::LeftBrace)
            && self.at_file_scope()
            && self.cursor.previous_kind == Some(TokenKind::Semicolon)
        {
            message = message.with_note(self.cursor.previous, "if this is a function's body, remove this ';'");
        }
        Err(self.report_syntax_error(message))
    }

    /// The input has ended within the braces that `opening` began.
    pub(crate) fn unclosed_block<T>(&mut self, opening: Loc) -> Syntax<T> {
        let message = self.expectation("declaration or statement").with_note(opening, "this '{' is never closed");
        Err(self.report_syntax_error(message))
    }

    /// `<<<<<<<`, `=======` or `>>>>>>>`.
    fn at_conflict_marker(&mut self) -> bool {
        let kind = self.token.kind;
        matches!(kind, TokenKind::ShiftLeft | TokenKind::EqualEqual | TokenKind::ShiftRight)
            && self.reader.places.spot(self.token.loc).column == 1
            && [1, 2].into_iter().all(|distance| self.peek(distance).kind == kind)
    }

    fn report_syntax_error(&mut self, message: Message) -> Abandoned {
        let is_repeated = self.at(TokenKind::Eof) && std::mem::replace(&mut self.cursor.is_stopped, true);
        if !is_repeated || !self.diagnostics.has_errors() {
            self.report(message);
        }
        Abandoned
    }

    fn expectation(&self, what: &str) -> Message {
        let place = match self.token.kind {
            TokenKind::Eof => {
                return Message::new(Severity::Error, self.cursor.previous, format!("expected {what} at end of input"));
            }
            TokenKind::Identifier | TokenKind::Character => {
                format!("'{}'", self.text(self.token.name).trim_matches('\''))
            }
            TokenKind::Number | TokenKind::Embedded => "numeric constant".to_owned(),
            TokenKind::String => "string constant".to_owned(),
            kind => format!("'{}' token", kind.spelling()),
        };
        Message::new(Severity::Error, self.token.loc, format!("expected {what} before {place}"))
    }

    pub(crate) fn depth(&self) -> Depth {
        self.cursor.depth
    }

    /// Skips the rest of the statement or declaration that began at depth `start`.
    pub(crate) fn skip_statement(&mut self, start: Depth) {
        let is_level = |parser: &Self| parser.cursor.depth.braces <= start.braces;
        while !(self.at(TokenKind::Eof) || self.at(TokenKind::RightBrace) && start.braces > 0 && is_level(self)) {
            let passed = self.advance().kind;
            if is_level(self)
                && (passed == TokenKind::Semicolon || passed == TokenKind::RightBrace && !self.at(TokenKind::Semicolon))
            {
                break;
            }
        }
        self.cursor.depth = start;
    }

    /// Skips to the parenthesis that closes depth `inside`, or stops at a brace that would close more.
    pub(crate) fn skip_to_closing_parenthesis(&mut self, inside: Depth) -> Syntax<()> {
        loop {
            let depth = self.cursor.depth;
            match self.token.kind {
                TokenKind::Eof => return Err(Abandoned),
                TokenKind::RightBrace | TokenKind::Semicolon if depth.braces <= inside.braces => return Err(Abandoned),
                TokenKind::RightParen if depth.parentheses <= inside.parentheses => return Ok(()),
                _ => self.advance(),
            };
        }
    }

    /// Skips past the brace that closes depth `inside`.
    pub(crate) fn skip_to_closing_brace(&mut self, inside: Depth) -> Syntax<()> {
        while self.cursor.depth.braces >= inside.braces {
            if self.advance().kind == TokenKind::Eof {
                return Err(Abandoned);
            }
        }
        self.cursor.depth.parentheses = inside.parentheses;
        Ok(())
    }

    /// `( parse )`.
    pub(crate) fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Syntax<T>) -> Syntax<T> {
        self.expect(TokenKind::LeftParen)?;
        let inside = parse(self)?;
        self.expect(TokenKind::RightParen)?;
        Ok(inside)
    }

    /// Like `parenthesized`, but after a syntax error it goes on past the closing parenthesis, with `None`.
    pub(crate) fn parenthesized_or_skipped<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Syntax<T>,
    ) -> Syntax<Option<T>> {
        self.expect(TokenKind::LeftParen)?;
        let inside = self.depth();
        match parse(self).and_then(|value| self.expect(TokenKind::RightParen).map(|_| value)) {
            Ok(value) => Ok(Some(value)),
            Err(Abandoned) => {
                self.skip_to_closing_parenthesis(inside)?;
                self.advance();
                Ok(None)
            }
        }
    }

    /// One or more of `parse`, with commas between.
    pub(crate) fn comma_separated(&mut self, mut parse: impl FnMut(&mut Self) -> Syntax<()>) -> Syntax<()> {
        parse(self)?;
        while self.eat(TokenKind::Comma) {
            parse(self)?;
        }
        Ok(())
    }
}
