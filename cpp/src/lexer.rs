//! Turns text into tokens, counting lines as it goes.
//!
//! Line splices stay in the text. Between tokens they are passed over like white space; the rare token that may run
//! into one is scanned again from a copy without them.

mod blanks;
mod skipping;

use crate::scan::{self, Dialect, Lexeme};
use crate::source::{self, TERMINATOR, Text};
use crate::token::{Flags, Token, name_of};
use rucc_options::{Options, Standard, Warning};
use rucc_tokens::literal::universal_character;
use rucc_tokens::{Name, Names, Origin, Severity, Spot, TokenKind};

/// A position in a text. A copy of it can resume lexing later.
#[derive(Clone, Copy)]
pub struct Cursor {
    text: Text,
    position: usize,
    line_start: u32,
    pub unit_line: u32,
    /// What has been passed over since the last token.
    pub flags: Flags,
}

impl Cursor {
    pub fn new(text: Text, unit_line: u32) -> Self {
        Self { text, position: 0, line_start: 0, unit_line, flags: Flags::LINE_START }
    }

    #[inline]
    fn column(&self, position: usize) -> u16 {
        (position.wrapping_sub(self.line_start as usize).wrapping_add(1)).try_into().unwrap_or(0)
    }

    /// The position of the newline that ends the text.
    #[inline]
    fn end(&self) -> usize {
        self.text.len() - TERMINATOR.len()
    }

    #[inline]
    fn start_line(&mut self, position: usize) {
        self.position = position;
        self.line_start = position as u32;
        self.unit_line += 1;
    }

    /// Moves forward over text that may hold newlines.
    fn advance_to(&mut self, end: usize) {
        let passed = &self.text[self.position..end];
        if let Some(last) = memchr::memrchr(b'\n', passed) {
            self.unit_line += memchr::memchr_iter(b'\n', &passed[..last]).count() as u32;
            self.start_line(self.position + last + 1);
        }
        self.position = end;
    }

    /// The position after the line splice at `position`. As in gcc, white space may follow the backslash.
    fn after_splice(&self, position: usize) -> Option<usize> {
        let rest = self.text[position..].strip_prefix(b"\\")?;
        let blanks = rest.iter().take_while(|&&byte| is_blank(byte)).count();
        let newline = position + 1 + blanks;
        (rest[blanks] == b'\n' && newline < self.end()).then_some(newline + 1)
    }

    fn after_splices(&self, mut position: usize) -> usize {
        while let Some(next) = self.after_splice(position) {
            position = next;
        }
        position
    }

    /// The backslash that splices the newline at `newline`.
    #[inline]
    fn splice_before(&self, newline: usize) -> Option<usize> {
        let last = self.text[..newline].iter().rposition(|&byte| !is_blank(byte))?;
        (self.text[last] == b'\\' && newline < self.end()).then_some(last)
    }
}

#[inline]
fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0b | 0x0c)
}

pub struct Problem {
    pub severity: Severity,
    pub spot: Spot,
    pub text: String,
}

/// What `//` is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LineComments {
    Allowed,
    /// GNU C89.
    Extension,
    /// Strict C89, where it is two operators if it can be.
    Forbidden,
}

pub struct Lexer {
    pub cursor: Cursor,
    /// A newline then gives `Eof`, and is not consumed.
    pub in_directive: bool,
    pub in_system_header: bool,
    pub keeps_comments: bool,
    pub warns_of_nested_comments: bool,
    /// For the caller to report.
    pub problems: Vec<Problem>,
    pub dialect: Dialect,
    assembly: bool,
    line_comments: LineComments,
    has_faulted_line_comment: bool,
    warns_of_trigraphs: bool,
    scratch: Vec<u8>,
}

impl Lexer {
    pub fn new(options: &Options, assembly: bool, warns_of_trigraphs: bool) -> Self {
        let line_comments = match (assembly || options.standard >= Standard::C99, options.gnu) {
            (true, _) => LineComments::Allowed,
            (false, true) => LineComments::Extension,
            (false, false) => LineComments::Forbidden,
        };
        Self {
            cursor: Cursor::new(TERMINATOR, 0),
            in_directive: false,
            in_system_header: false,
            keeps_comments: false,
            warns_of_nested_comments: false,
            problems: Vec::new(),
            dialect: Dialect::new(options, assembly),
            assembly,
            line_comments,
            has_faulted_line_comment: false,
            warns_of_trigraphs,
            scratch: Vec::new(),
        }
    }

    #[inline(never)]
    pub fn token(&mut self, names: &mut Names) -> Token {
        self.inlined_token(names)
    }

    /// `token`, for the one loop that most tokens go through.
    #[inline(always)]
    pub fn inlined_token(&mut self, names: &mut Names) -> Token {
        let first = self.skip_blanks();
        let Cursor { text, position: start, unit_line, flags, .. } = self.cursor;
        let column = self.cursor.column(start);
        let token = |kind, name| Token { kind, flags, column, name, unit_line, origin: Origin::SOURCE };
        self.cursor.flags = Flags::empty();
        if scan::is_word_byte(first) && first > b'9' {
            let end = scan::word_end(text, start + 1);
            if !matches!(text[end], b'"' | b'\'' | b'$' | b'\\' | 0x80..) {
                self.cursor.position = end;
                return token(TokenKind::Identifier, names.intern(&text[start..end]));
            }
        } else if let Some(kind) = scan::solitary_punctuator(first) {
            self.cursor.position += 1;
            return token(kind, name_of(kind));
        } else if first == b'\n' {
            return token(TokenKind::Eof, name_of(TokenKind::Eof));
        } else if first == b'/'
            && self.keeps_comments
            && let Some(name) = self.kept_comment(names)
        {
            return Token { flags: flags | Flags::COMMENT, ..token(TokenKind::Stray, name) };
        }
        let (kind, name) = self.scanned_token(names);
        token(kind, name)
    }

    #[inline(never)]
    fn scanned_token(&mut self, names: &mut Names) -> (TokenKind, Name) {
        let Cursor { text, position: start, .. } = self.cursor;
        let (lexeme, end) = scan::scan(text, start, &self.dialect);
        let is_near_backslash = text[end] == b'\\' || text[end + 1] == b'\\';
        match lexeme {
            Lexeme::Punctuator(kind) if !is_near_backslash && kind != TokenKind::Question => {
                self.cursor.position = end;
                (kind, name_of(kind))
            }
            Lexeme::RawString => self.accept(lexeme, &text[start..end], end, names),
            _ if is_near_backslash || lexeme == Lexeme::Unterminated => self.spliced_token(names),
            _ => self.accept(lexeme, &text[start..end], end, names),
        }
    }

    /// Scans a copy of the line without its splices, copying more until the token is sure to be whole.
    #[inline(never)]
    fn spliced_token(&mut self, names: &mut Names) -> (TokenKind, Name) {
        const LOOKAHEAD: usize = 10;
        let mut copy = std::mem::take(&mut self.scratch);
        let cursor = self.cursor;
        let positions = || {
            let next = |&position: &usize| Some(cursor.after_splices(position + 1));
            std::iter::successors(Some(cursor.position), next).take_while(|&position| cursor.text[position] != b'\n')
        };
        let mut limit = 2 * LOOKAHEAD;
        let (lexeme, length) = loop {
            copy.clear();
            copy.extend(positions().take(limit).map(|position| cursor.text[position]));
            let is_whole_line = copy.len() < limit;
            copy.extend_from_slice(TERMINATOR);
            let (lexeme, length) = scan::scan(&copy, 0, &self.dialect);
            if is_whole_line || length + LOOKAHEAD <= limit {
                break (lexeme, length);
            }
            limit *= 4;
        };
        let end = positions().nth(length - 1).unwrap_or(cursor.position) + 1;
        let token = self.accept(lexeme, &copy[..length], end, names);
        self.cursor = Cursor { flags: self.cursor.flags, ..cursor };
        self.cursor.advance_to(end);
        self.scratch = copy;
        token
    }

    /// Names the token at the cursor, notes what is wrong with it, and moves to its `end`.
    fn accept(&mut self, lexeme: Lexeme, spelling: &[u8], end: usize, names: &mut Names) -> (TokenKind, Name) {
        let start = self.cursor.position;
        let token = match lexeme {
            Lexeme::Punctuator(kind) => (kind, name_of(kind)),
            Lexeme::Spelled(kind) => (kind, names.intern(spelling)),
            Lexeme::EscapedIdentifier => (TokenKind::Identifier, names.intern(&self.decode_identifier(spelling))),
            Lexeme::RawString => {
                self.cursor.advance_to(end);
                return (TokenKind::String, names.intern(spelling));
            }
            Lexeme::Unterminated => {
                if let Some(&quote) = spelling.iter().find(|byte| b"\"'".contains(byte)).filter(|_| !self.assembly) {
                    let text = format!("missing terminating {} character", char::from(quote));
                    self.complain(Severity::Required(None), start, text);
                }
                (TokenKind::Stray, names.intern(spelling))
            }
            Lexeme::BadRawString => {
                self.complain(Severity::Error, start, "unterminated raw string, or invalid raw string delimiter");
                self.cursor.advance_to(end);
                (TokenKind::String, names.intern(b"\"\""))
            }
        };
        if self.warns_of_trigraphs && matches!(token.0, TokenKind::Question | TokenKind::String | TokenKind::Character)
        {
            self.warn_of_trigraphs(start, end);
        }
        self.cursor.position = end;
        token
    }

    fn warn_of_trigraphs(&mut self, start: usize, end: usize) {
        let text = self.cursor.text;
        for position in memchr::memchr_iter(b'?', &text[start..end]).map(|offset| start + offset) {
            if source::trigraph(&text[position..]).is_some() {
                let message =
                    format!("trigraph ??{} ignored, use -trigraphs to enable", char::from(text[position + 2]));
                self.complain(Severity::Warning(Some(Warning::Trigraphs)), position, message);
            }
        }
    }

    fn decode_identifier(&mut self, mut spelling: &[u8]) -> Vec<u8> {
        let mut decoded = Vec::new();
        while let Some(backslash) = memchr::memchr(b'\\', spelling) {
            decoded.extend_from_slice(&spelling[..backslash]);
            let (length, character) = universal_character(&spelling[backslash..]);
            let written = String::from_utf8_lossy(&spelling[backslash..backslash + length]);
            let character = character.and_then(|character| match character {
                _ if !scan::may_be_in_identifier(character) => {
                    Err(format!("universal character {written} is not valid in an identifier"))
                }
                '\u{300}'..='\u{36f}' if decoded.is_empty() => {
                    Err(format!("universal character {written} is not valid at the start of an identifier"))
                }
                _ => Ok(character),
            });
            let character = character.unwrap_or_else(|text| {
                self.complain(Severity::Error, self.cursor.position, text);
                '_'
            });
            decoded.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            spelling = &spelling[backslash + length..];
        }
        decoded.extend_from_slice(spelling);
        decoded
    }

    /// The one token that `spelling` is, if it is one.
    pub fn whole_token(&mut self, spelling: &mut Vec<u8>, names: &mut Names) -> Option<(TokenKind, Name)> {
        let length = spelling.len();
        spelling.extend_from_slice(TERMINATOR);
        let (lexeme, end) = scan::scan(spelling, 0, &self.dialect);
        spelling.truncate(length);
        match lexeme {
            _ if end != length => None,
            Lexeme::Punctuator(kind) => Some((kind, name_of(kind))),
            Lexeme::Spelled(kind) => Some((kind, names.intern(spelling))),
            Lexeme::EscapedIdentifier => Some((TokenKind::Identifier, names.intern(&self.decode_identifier(spelling)))),
            Lexeme::RawString => Some((TokenKind::String, names.intern(spelling))),
            Lexeme::Unterminated | Lexeme::BadRawString => None,
        }
    }

    /// Takes a `<name>` or `"name"` as one `String`, in which a backslash escapes nothing.
    pub fn header_name(&mut self, names: &mut Names) -> Option<Token> {
        let closer = match self.skip_blanks() {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let Cursor { text, position: start, unit_line, flags, .. } = self.cursor;
        let end = start + 2 + memchr::memchr2(closer, b'\n', &text[start + 1..])?;
        if text[end - 1] != closer {
            return None;
        }
        (self.cursor.position, self.cursor.flags) = (end, Flags::empty());
        let (column, name) = (self.cursor.column(start), names.intern(&text[start..end]));
        Some(Token { kind: TokenKind::String, flags, column, name, unit_line, origin: Origin::SOURCE })
    }

    /// Whether the next token is `(`.
    pub fn is_at_left_paren(&mut self) -> bool {
        if !self.keeps_comments {
            return self.skip_blanks() == b'(';
        }
        let before_comments = self.cursor;
        self.keeps_comments = false;
        let found = self.skip_blanks() == b'(';
        self.keeps_comments = true;
        if !found {
            self.cursor = before_comments;
        }
        found
    }

    #[cold]
    fn complain(&mut self, severity: Severity, position: usize, text: impl Into<String>) {
        let (unit_line, column) = (self.cursor.unit_line, self.cursor.column(position));
        let spot = Spot { unit_line, column, length: 1, origin: Origin::SOURCE };
        self.problems.push(Problem { severity, spot, text: text.into() });
    }
}
