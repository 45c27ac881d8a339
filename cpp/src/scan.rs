//! Finds the extent and the kind of one preprocessing token (C17 6.4) in text that has no line splices.
//!
//! The text must end with `source::TERMINATOR`.

use rucc_options::{Flag, Options, Standard};
use rucc_tokens::TokenKind;
use rucc_tokens::literal::universal_character;

/// The lexical features that depend on the standard and the options.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub dollars: bool,
    pub digraphs: bool,
    pub extended_identifiers: bool,
    pub binary_exponents: bool,
    pub unicode_literals: bool,
    pub raw_strings: bool,
    pub scope_operator: bool,
    /// Digit separators and `u8` character constants.
    pub c23: bool,
}

impl Dialect {
    pub fn new(options: &Options, assembly: bool) -> Self {
        let from = |standard| !assembly && options.standard >= standard;
        let gnu = options.gnu && !assembly;
        Self {
            dollars: !assembly && options.has(Flag::DollarsInIdentifiers),
            digraphs: gnu || from(Standard::C94),
            extended_identifiers: from(Standard::C99),
            binary_exponents: options.gnu || from(Standard::C99),
            unicode_literals: from(if gnu { Standard::C99 } else { Standard::C11 }),
            raw_strings: gnu && from(Standard::C99),
            scope_operator: gnu || from(Standard::C23),
            c23: from(Standard::C23),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lexeme {
    /// A punctuator in its usual spelling.
    Punctuator(TokenKind),
    Spelled(TokenKind),
    /// An identifier with universal character names in it.
    EscapedIdentifier,
    RawString,
    /// A quote with no partner, and the rest of its line.
    Unterminated,
    BadRawString,
}

const IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// An ASCII letter or digit, or an underscore.
#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    IS_WORD_BYTE[usize::from(byte)]
}

#[inline]
pub fn word_end(text: &[u8], mut position: usize) -> usize {
    while is_word_byte(text[position]) {
        position += 1;
    }
    position
}

/// The punctuator that `byte` is, if it never starts a longer one.
#[inline(always)]
pub fn solitary_punctuator(byte: u8) -> Option<TokenKind> {
    use TokenKind::*;
    Some(match byte {
        b'(' => LeftParen,
        b')' => RightParen,
        b'[' => LeftBracket,
        b']' => RightBracket,
        b'{' => LeftBrace,
        b'}' => RightBrace,
        b',' => Comma,
        b';' => Semicolon,
        b'~' => Tilde,
        _ => return None,
    })
}

/// The token at `start`, and where it ends.
pub fn scan(text: &[u8], start: usize, dialect: &Dialect) -> (Lexeme, usize) {
    match text[start] {
        b'0'..=b'9' => number(text, start, dialect),
        b'.' if text[start + 1].is_ascii_digit() => number(text, start, dialect),
        b'"' | b'\'' => quoted(text, start),
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'\\' | 0x80.. => word(text, start, dialect),
        _ => {
            let (lexeme, length) = punctuator(&text[start..], dialect);
            (lexeme, start + length)
        }
    }
}

#[inline(always)]
fn punctuator(text: &[u8], dialect: &Dialect) -> (Lexeme, usize) {
    use TokenKind::*;
    let (kind, length) = match text {
        [b'?', ..] => (Question, 1),
        [b'.', b'.', b'.', ..] => (Ellipsis, 3),
        [b'.', ..] => (Dot, 1),
        [b'<', b':', ..] if dialect.digraphs => return (Lexeme::Spelled(LeftBracket), 2),
        [b':', b'>', ..] if dialect.digraphs => return (Lexeme::Spelled(RightBracket), 2),
        [b'<', b'%', ..] if dialect.digraphs => return (Lexeme::Spelled(LeftBrace), 2),
        [b'%', b'>', ..] if dialect.digraphs => return (Lexeme::Spelled(RightBrace), 2),
        [b'%', b':', b'%', b':', ..] if dialect.digraphs => return (Lexeme::Spelled(HashHash), 4),
        [b'%', b':', ..] if dialect.digraphs => return (Lexeme::Spelled(Hash), 2),
        [b':', b':', ..] if dialect.scope_operator => (ColonColon, 2),
        [b':', ..] => (Colon, 1),
        [b'#', b'#', ..] => (HashHash, 2),
        [b'#', ..] => (Hash, 1),
        [b'-', b'>', ..] => (Arrow, 2),
        [b'-', b'-', ..] => (MinusMinus, 2),
        [b'-', b'=', ..] => (MinusAssign, 2),
        [b'-', ..] => (Minus, 1),
        [b'+', b'+', ..] => (PlusPlus, 2),
        [b'+', b'=', ..] => (PlusAssign, 2),
        [b'+', ..] => (Plus, 1),
        [b'&', b'&', ..] => (AmpAmp, 2),
        [b'&', b'=', ..] => (AmpAssign, 2),
        [b'&', ..] => (Amp, 1),
        [b'|', b'|', ..] => (PipePipe, 2),
        [b'|', b'=', ..] => (PipeAssign, 2),
        [b'|', ..] => (Pipe, 1),
        [b'<', b'<', b'=', ..] => (ShiftLeftAssign, 3),
        [b'<', b'<', ..] => (ShiftLeft, 2),
        [b'<', b'=', ..] => (LessEqual, 2),
        [b'<', ..] => (Less, 1),
        [b'>', b'>', b'=', ..] => (ShiftRightAssign, 3),
        [b'>', b'>', ..] => (ShiftRight, 2),
        [b'>', b'=', ..] => (GreaterEqual, 2),
        [b'>', ..] => (Greater, 1),
        [b'*', b'=', ..] => (StarAssign, 2),
        [b'*', ..] => (Star, 1),
        [b'/', b'=', ..] => (SlashAssign, 2),
        [b'/', ..] => (Slash, 1),
        [b'%', b'=', ..] => (PercentAssign, 2),
        [b'%', ..] => (Percent, 1),
        [b'^', b'=', ..] => (CaretAssign, 2),
        [b'^', ..] => (Caret, 1),
        [b'=', b'=', ..] => (EqualEqual, 2),
        [b'=', ..] => (Assign, 1),
        [b'!', b'=', ..] => (BangEqual, 2),
        [b'!', ..] => (Bang, 1),
        _ => return (solitary_punctuator(text[0]).map_or(Lexeme::Spelled(Stray), Lexeme::Punctuator), 1),
    };
    (Lexeme::Punctuator(kind), length)
}

fn number(text: &[u8], start: usize, dialect: &Dialect) -> (Lexeme, usize) {
    let mut end = start + 1;
    loop {
        end = word_end(text, end);
        end += match (text[end - 1], text[end]) {
            (_, b'+' | b'-') if end > start + 2 && text[end - 2] == b'\'' => {
                return (Lexeme::Spelled(TokenKind::Number), end);
            }
            (_, b'.') | (b'e' | b'E', b'+' | b'-') => 1,
            (b'p' | b'P', b'+' | b'-') if dialect.binary_exponents => 1,
            (_, b'\'') if dialect.c23 && is_word_byte(text[end + 1]) => 1,
            (_, b'$' | b'\\' | 0x80..) if let Some(length) = extended_character(&text[end..], dialect) => length,
            _ => return (Lexeme::Spelled(TokenKind::Number), end),
        };
    }
}

/// A character constant or string literal, from its opening quote.
pub fn quoted(text: &[u8], start: usize) -> (Lexeme, usize) {
    let quote = text[start];
    let mut end = start + 1;
    loop {
        match text[end] {
            b'\n' => return (Lexeme::Unterminated, end),
            b'\\' if text[end + 1] != b'\n' => end += 2,
            byte if byte == quote => {
                let kind = if quote == b'"' { TokenKind::String } else { TokenKind::Character };
                return (Lexeme::Spelled(kind), end + 1);
            }
            _ => end += 1,
        }
    }
}

/// An identifier, a literal with a prefix, or a character that could have started one of those.
fn word(text: &[u8], start: usize, dialect: &Dialect) -> (Lexeme, usize) {
    let mut end = word_end(text, start);
    match (&text[start..end], text[end]) {
        (b"L", b'"' | b'\'') => return quoted(text, end),
        (b"u" | b"U", b'"' | b'\'') | (b"u8", b'"') if dialect.unicode_literals => return quoted(text, end),
        (b"u8", b'\'') if dialect.c23 => return quoted(text, end),
        (b"R" | b"LR" | b"uR" | b"UR" | b"u8R", b'"') if dialect.raw_strings => return raw_string(text, end),
        _ => {}
    }
    let mut lexeme = Lexeme::Spelled(TokenKind::Identifier);
    while let Some(length) = extended_character(&text[end..], dialect) {
        if text[end] == b'\\' {
            lexeme = Lexeme::EscapedIdentifier;
        }
        end = word_end(text, end + length);
    }
    if end == start {
        return (Lexeme::Spelled(TokenKind::Stray), start + first_character(&text[start..]).map_or(1, char::len_utf8));
    }
    (lexeme, end)
}

fn first_character(text: &[u8]) -> Option<char> {
    text[..4].utf8_chunks().next()?.valid().chars().next()
}

/// The length of the `$`, universal character name or UTF-8 letter that starts `text`.
fn extended_character(text: &[u8], dialect: &Dialect) -> Option<usize> {
    match text {
        [b'$', ..] if dialect.dollars => Some(1),
        [b'\\', b'u' | b'U', ..] if dialect.extended_identifiers => {
            let (length, _) = universal_character(text);
            (length == if text[1] == b'u' { 6 } else { 10 }).then_some(length)
        }
        [0x80..=0xff, ..] if dialect.extended_identifiers => {
            first_character(text).filter(|&character| may_be_in_identifier(character)).map(char::len_utf8)
        }
        _ => None,
    }
}

/// C17 annex D, which takes in what C23 allows.
pub fn may_be_in_identifier(character: char) -> bool {
    let code = u32::from(character);
    matches!(code, 0x24 | 0xa8 | 0xaa | 0xad | 0xaf | 0xb2..=0xb5 | 0xb7..=0xba | 0xbc..=0xbe | 0xc0..=0xd6 | 0xd8..=0xf6 | 0xf8..=0x167f | 0x1681..=0x180d | 0x180f..=0x1fff | 0x200b..=0x200d | 0x202a..=0x202e | 0x203f..=0x2040 | 0x2054 | 0x2060..=0x218f | 0x2460..=0x24ff | 0x2776..=0x2793 | 0x2c00..=0x2dff | 0x2e80..=0x2fff | 0x3004..=0x3007 | 0x3021..=0x302f | 0x3031..=0xd7ff | 0xf900..=0xfd3d | 0xfd40..=0xfdcf | 0xfdf0..=0xfe44 | 0xfe47..=0xefffd)
        && code & 0xffff < 0xfffe
}

fn raw_string(text: &[u8], quote: usize) -> (Lexeme, usize) {
    const LONGEST_DELIMITER: usize = 16;
    let rest = &text[quote + 1..];
    let length = rest.iter().take_while(|byte| byte.is_ascii_graphic() && !b"()\\".contains(byte)).count();
    if rest[length] != b'(' || length > LONGEST_DELIMITER {
        return (Lexeme::BadRawString, quoted(text, quote).1);
    }
    let fence = [b")", &rest[..length], b"\""].concat();
    match memchr::memmem::find(&rest[length..], &fence) {
        Some(offset) => (Lexeme::RawString, quote + 1 + length + offset + fence.len()),
        None => (Lexeme::BadRawString, text.len() - crate::source::TERMINATOR.len()),
    }
}
