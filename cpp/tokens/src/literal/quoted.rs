//! Decodes character constants and string literals (C17 6.4.4.4 and 6.4.5). Source and execution text are UTF-8.

use super::{Complaint, Complaints};
use crate::Severity;
use rucc_options::{Flag, Options, Standard, Warning};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

impl Encoding {
    /// What the prefix of a character constant or string literal says.
    pub fn of(spelling: &[u8]) -> Self {
        match spelling {
            [b'u', b'8', ..] => Self::Utf8,
            [b'u', ..] => Self::Utf16,
            [b'U', ..] => Self::Utf32,
            [b'L', ..] => Self::Wide,
            _ => Self::Plain,
        }
    }

    pub fn unit_size(self, options: &Options) -> usize {
        match self {
            Self::Plain | Self::Utf8 => 1,
            Self::Utf16 => 2,
            Self::Wide if options.has(Flag::ShortWchar) => 2,
            Self::Utf32 | Self::Wide => 4,
        }
    }

    /// Whether a character constant with this prefix extends as an unsigned value.
    pub fn is_unsigned(self, options: &Options) -> bool {
        match self {
            Self::Plain => options.has(Flag::UnsignedChar),
            Self::Wide => options.has(Flag::ShortWchar),
            Self::Utf8 | Self::Utf16 | Self::Utf32 => true,
        }
    }
}

/// The value of a character constant, extended as its type is.
pub fn character(spelling: &[u8], options: &Options, complaints: &mut Vec<Complaint>) -> i64 {
    const TOO_LONG: &str = "character constant too long for its type";
    let encoding = Encoding::of(spelling);
    let size = encoding.unit_size(options);
    let mut units = Vec::new();
    append_string(spelling, encoding, options, &mut units, complaints);
    if units.is_empty() {
        if spelling.ends_with(b"''") {
            complaints.error("empty character constant");
        }
        return 0;
    }
    if units.len() > size {
        match encoding {
            Encoding::Utf8 => complaints.error(TOO_LONG),
            Encoding::Plain if units.len() <= 4 => {
                complaints.add(Severity::Warning(Some(Warning::Multichar)), "multi-character character constant");
            }
            _ => complaints.add(Severity::Warning(None), TOO_LONG),
        }
        if encoding == Encoding::Plain {
            return units.iter().fold(0i32, |value, &byte| value << 8 | i32::from(byte)).into();
        }
    }
    let value = units[units.len() - size..].iter().rev().fold(0i64, |value, &byte| value << 8 | i64::from(byte));
    let spare_bits = 64 - 8 * size;
    if encoding.is_unsigned(options) { value } else { value << spare_bits >> spare_bits }
}

/// Appends a string literal's code units in `encoding`, little-endian and without a terminator.
pub fn append_string(
    spelling: &[u8],
    encoding: Encoding,
    options: &Options,
    units: &mut Vec<u8>,
    complaints: &mut Vec<Complaint>,
) {
    let mut decoder = Decoder { size: encoding.unit_size(options), options, units, complaints };
    let Some(quote) = spelling.iter().position(|byte| b"\"'".contains(byte)) else { return };
    let mut body = spelling.get(quote + 1..spelling.len() - 1).unwrap_or_default();
    if spelling[..quote].ends_with(b"R") {
        let fence = body.iter().position(|&byte| byte == b'(').map_or(0, |index| index + 1);
        return decoder.source_text(body.get(fence..body.len() - fence).unwrap_or_default());
    }
    while let Some(backslash) = memchr::memchr(b'\\', body) {
        decoder.source_text(&body[..backslash]);
        let length = decoder.escape(&body[backslash..]);
        body = &body[backslash + length..];
    }
    decoder.source_text(body);
}

/// Reads the `\u` or `\U` at the start of `text`: its length, and its character or what is wrong with it.
pub fn universal_character(text: &[u8]) -> (usize, Result<char, String>) {
    let wanted = if text[1] == b'u' { 4 } else { 8 };
    let (count, value) = digits(&text[2..], 16, wanted);
    let written = String::from_utf8_lossy(&text[..2 + count]);
    let result = match char::from_u32(value as u32) {
        _ if count < wanted => Err(format!("incomplete universal character name {written}")),
        Some(character @ ('$' | '@' | '`' | '\u{a0}'..)) => Ok(character),
        _ => Err(format!("{written} is not a valid universal character")),
    };
    (2 + count, result)
}

/// How many digits, up to `most`, start `text`, and their value. Bit 32 of the value tells of any higher bit.
fn digits(text: &[u8], radix: u32, most: usize) -> (usize, u64) {
    let values = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    values.fold((0, 0), |(count, value), digit| {
        let value = value * u64::from(radix) + u64::from(digit);
        (count + 1, value & 0xffff_ffff | u64::from(value >> 32 != 0) << 32)
    })
}

struct Decoder<'a> {
    size: usize,
    options: &'a Options,
    units: &'a mut Vec<u8>,
    complaints: &'a mut Vec<Complaint>,
}

impl Decoder<'_> {
    fn unit(&mut self, value: u32) {
        self.units.extend_from_slice(&value.to_le_bytes()[..self.size]);
    }

    fn character(&mut self, character: char) {
        match self.size {
            1 => self.units.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            2 => character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| self.unit(unit.into())),
            _ => self.unit(character.into()),
        }
    }

    fn source_text(&mut self, text: &[u8]) {
        if self.size == 1 {
            return self.units.extend_from_slice(text);
        }
        match str::from_utf8(text) {
            Ok(text) => text.chars().for_each(|character| self.character(character)),
            Err(_) => self.complaints.error("converting to execution character set: the text is not valid UTF-8"),
        }
    }

    /// Decodes the escape sequence at the start of `text`, and returns its length.
    fn escape(&mut self, text: &[u8]) -> usize {
        let Some(&letter) = text.get(1) else { return 1 };
        let value = match letter {
            b'u' | b'U' => return self.universal_escape(text),
            b'x' => return 2 + self.numeric_escape(digits(&text[2..], 16, usize::MAX), "hex"),
            b'0'..=b'7' => return 1 + self.numeric_escape(digits(&text[1..], 8, 3), "octal"),
            b'\\' | b'\'' | b'"' | b'?' => letter,
            b'a' => 7,
            b'b' => 8,
            b't' => 9,
            b'n' => 10,
            b'v' => 11,
            b'f' => 12,
            b'r' => 13,
            b'e' | b'E' | b'(' | b'{' | b'[' | b'%' => {
                self.complaints.pedantic(format!("non-ISO-standard escape sequence, '\\{}'", char::from(letter)));
                if letter.is_ascii_alphabetic() { 27 } else { letter }
            }
            _ => {
                let shown = if letter.is_ascii_graphic() { char::from(letter).into() } else { format!("{letter:03o}") };
                self.complaints.add(Severity::Required(None), format!("unknown escape sequence: '\\{shown}'"));
                return 1;
            }
        };
        self.unit(value.into());
        2
    }

    fn numeric_escape(&mut self, (count, value): (usize, u64), base: &str) -> usize {
        if count == 0 {
            self.complaints.error("\\x used with no following hex digits");
        } else if value >> (8 * self.size) != 0 {
            self.complaints.add(Severity::Required(None), format!("{base} escape sequence out of range"));
        }
        self.unit(value as u32);
        count
    }

    fn universal_escape(&mut self, text: &[u8]) -> usize {
        if self.options.standard < Standard::C99 {
            self.complaints.add(Severity::Warning(None), "universal character names are only valid in C++ and C99");
        }
        let (length, result) = universal_character(text);
        match result {
            Ok(character) => self.character(character),
            Err(text) => self.complaints.error(text),
        }
        length
    }
}
