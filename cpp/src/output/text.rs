//! Prints tokens in gcc's `-E` form: each on the line that it came from, with line markers to say which that is.

use crate::command_line::CommandLine;
use crate::scan::{self, Dialect};
use crate::source::TERMINATOR;
use crate::token::{Flags, Token};
use rucc_tokens::{Names, Origin, Places, Segment, TokenKind};
use std::io::{self, Write};

const BUFFER_SIZE: usize = 32 * 1024;
/// A longer gap gets a line marker instead.
const MOST_BLANK_LINES: u32 = 7;

/// Why a line marker is printed.
#[derive(Clone, Copy)]
pub enum Marker {
    Rename,
    Enter,
    Return,
}

pub struct Printer {
    output: Box<dyn Write>,
    buffer: Vec<u8>,
    dialect: Dialect,
    prints_markers: bool,
    /// Whether a logical line that spans several lines is printed on several.
    follows_lines: bool,
    /// The unit line that the current line of output stands for.
    unit_line: u32,
    /// The last token on the current line.
    previous: Option<Token>,
    /// What the last marker said, and what is true of the file.
    marked_system: bool,
    in_system_file: bool,
    /// The unit line of the last token from a macro, and whether it is in a system header; `None` if predefined.
    last_macro_line: (u32, Option<bool>),
    scratch: Vec<u8>,
}

impl Printer {
    pub fn new(output: Box<dyn Write>, command_line: &CommandLine, dialect: Dialect) -> Self {
        Self {
            output,
            buffer: Vec::with_capacity(BUFFER_SIZE + 1024),
            dialect,
            prints_markers: !command_line.no_line_markers,
            follows_lines: !command_line.no_line_markers && !command_line.assembly,
            unit_line: 0,
            previous: None,
            marked_system: false,
            in_system_file: false,
            last_macro_line: (0, None),
            scratch: Vec::new(),
        }
    }

    #[inline(never)]
    pub fn token(&mut self, token: Token, names: &Names, places: &Places) -> io::Result<()> {
        let spot = places.outermost_spot(token.spot());
        let system = if self.follows_lines { self.is_system(token, places) } else { self.marked_system };
        let spelling = names.bytes(token.name);
        let has_moved = self.follows_lines && spot.unit_line != self.unit_line;
        match self.previous {
            Some(previous) if !token.has(Flags::LINE_START) && !has_moved && system == self.marked_system => {
                if token.has(Flags::SPACE) || self.would_merge(previous, token, names) {
                    self.buffer.push(b' ');
                }
            }
            _ => {
                self.move_to(spot.unit_line, system, places);
                // A `#` from a macro must not look like a directive when the text is read again.
                let needs_space =
                    token.has(Flags::SPACE) || token.is(TokenKind::Hash) && token.origin != Origin::SOURCE;
                let indent = usize::from(spot.column.saturating_sub(2)) + usize::from(needs_space);
                self.buffer.extend(std::iter::repeat_n(b' ', indent));
            }
        }
        self.buffer.extend_from_slice(spelling);
        if matches!(token.kind, TokenKind::String | TokenKind::Stray) {
            self.unit_line += memchr::memchr_iter(b'\n', spelling).count() as u32;
        }
        self.previous = Some(token);
        if self.buffer.len() >= BUFFER_SIZE { self.flush() } else { Ok(()) }
    }

    /// Tokens from the system's macros are marked as such, so that they draw no warnings when the text is compiled.
    fn is_system(&mut self, token: Token, places: &Places) -> bool {
        if token.origin == Origin::SOURCE {
            return self.in_system_file;
        }
        if token.unit_line != self.last_macro_line.0 {
            let segment = places.segment(token.unit_line);
            self.last_macro_line = (token.unit_line, segment.has_lines.then_some(segment.system));
        }
        self.last_macro_line.1.unwrap_or(self.marked_system)
    }

    /// Whether two tokens that were not written side by side would read as something else without a space.
    fn would_merge(&mut self, left: Token, right: Token, names: &Names) -> bool {
        use TokenKind::*;
        let (left_spelling, right_spelling) = (names.bytes(left.name), names.bytes(right.name));
        let is_solitary = |kind| matches!(kind, LeftParen | RightParen | Comma | Semicolon);
        let were_adjacent = !left.has(Flags::MADE)
            && !right.has(Flags::MADE)
            && (left.unit_line, left.origin) == (right.unit_line, right.origin)
            && usize::from(left.column) + left_spelling.len() == usize::from(right.column);
        if were_adjacent || is_solitary(left.kind) || is_solitary(right.kind) {
            return false;
        }
        if matches!((left_spelling, right_spelling), (b"/", [b'/' | b'*', ..]) | (b".", [b'.', ..])) {
            return true;
        }
        self.scratch.clear();
        [left_spelling, right_spelling, TERMINATOR].iter().for_each(|part| self.scratch.extend_from_slice(part));
        !left.has(Flags::COMMENT) && scan::scan(&self.scratch, 0, &self.dialect).1 != left_spelling.len()
    }

    /// Prints a line of its own.
    pub fn directive(&mut self, unit_line: u32, text: &[u8], places: &Places) {
        self.move_to(unit_line, self.in_system_file, places);
        self.buffer.extend_from_slice(text);
        self.buffer.push(b'\n');
        self.unit_line += 1;
    }

    pub fn start_segment(&mut self, segment: &Segment, marker: Marker, places: &Places) {
        if let Marker::Enter = marker
            && places.segment(segment.included_at).has_lines
        {
            self.move_to(segment.included_at, self.in_system_file, places);
        }
        self.end_line();
        self.in_system_file = segment.system;
        self.marker(segment, segment.first_unit_line, marker, places);
    }

    fn end_line(&mut self) {
        if self.previous.take().is_some() {
            self.buffer.push(b'\n');
            self.unit_line += 1;
        }
    }

    fn move_to(&mut self, unit_line: u32, system: bool, places: &Places) {
        self.end_line();
        let gap = unit_line.wrapping_sub(self.unit_line);
        if self.prints_markers && gap <= MOST_BLANK_LINES && system == self.marked_system {
            self.buffer.extend(std::iter::repeat_n(b'\n', gap as usize));
            self.unit_line = unit_line;
        } else {
            self.marker(&Segment { system, ..*places.segment(unit_line) }, unit_line, Marker::Rename, places);
        }
    }

    fn marker(&mut self, segment: &Segment, unit_line: u32, marker: Marker, places: &Places) {
        (self.unit_line, self.marked_system) = (unit_line, segment.system);
        if !self.prints_markers {
            return;
        }
        for part in ["# ", itoa::Buffer::new().format(segment.line(unit_line)), " "] {
            self.buffer.extend_from_slice(part.as_bytes());
        }
        append_quoted(&mut self.buffer, places.file_name(segment.file));
        self.buffer.extend_from_slice(match marker {
            Marker::Rename => b"",
            Marker::Enter => b" 1",
            Marker::Return => b" 2",
        });
        self.buffer.extend_from_slice(if segment.system { b" 3 4\n" } else { b"\n" });
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.end_line();
        self.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.output.write_all(&self.buffer);
        self.buffer.clear();
        result
    }
}

/// Appends a string literal whose value is `text`.
pub fn append_quoted(literal: &mut Vec<u8>, text: &[u8]) {
    literal.push(b'"');
    append_escaped(literal, text);
    literal.push(b'"');
}

/// Appends `text` as it is written between quotes.
pub fn append_escaped(literal: &mut Vec<u8>, text: &[u8]) {
    for &byte in text {
        match byte {
            b'"' | b'\\' => literal.extend([b'\\', byte]),
            b'\n' => literal.extend(b"\\n"),
            b'\r' => literal.extend(b"\\r"),
            _ => literal.push(byte),
        }
    }
}
