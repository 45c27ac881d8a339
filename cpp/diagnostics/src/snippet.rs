//! Quotes source lines, which are read again from their files, and measures them in display columns.

use rucc_tokens::{FileId, Place};
use rustc_hash::FxHashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use unicode_width::UnicodeWidthChar;

const TAB_STOP: usize = 8;
/// Longer lines are not quoted, so that many messages about one generated line stay cheap.
const LONGEST_LINE: usize = 4096;

#[derive(Default)]
pub struct Sources(FxHashMap<FileId, Source>);

struct Source {
    text: Vec<u8>,
    line_ends: Vec<usize>,
}

impl Source {
    /// Only a regular file can be read twice; anything else counts as empty.
    fn read(name: &[u8]) -> Self {
        let path = Path::new(OsStr::from_bytes(name));
        let mut text = path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
        if text.starts_with("\u{feff}".as_bytes()) {
            text.drain(..3);
        }
        if text.last().is_some_and(|&byte| byte != b'\n') {
            text.push(b'\n');
        }
        let line_ends = memchr::memchr_iter(b'\n', &text).collect();
        Self { text, line_ends }
    }
}

impl Sources {
    pub fn line(&mut self, place: Place, file_name: &[u8]) -> Option<&[u8]> {
        let index = place.line.checked_sub(1)? as usize;
        let source = self.0.entry(place.file).or_insert_with(|| Source::read(file_name));
        let end = *source.line_ends.get(index)?;
        let start = if index == 0 { 0 } else { source.line_ends[index - 1] + 1 };
        Some(source.text[start..end].trim_ascii_end()).filter(|line| line.len() <= LONGEST_LINE)
    }
}

/// A line as it is displayed, split around a token.
pub struct Snippet {
    pub before: String,
    pub token: String,
    pub after: String,
    /// The display widths of `before` and `token`.
    pub indent: usize,
    pub width: usize,
}

impl Snippet {
    /// `column` counts bytes from 1.
    pub fn new(line: &[u8], column: usize, length: usize) -> Self {
        let (start, end) = ((column - 1).min(line.len()), (column - 1 + length).min(line.len()));
        let (before, indent) = display(&line[..start], 0);
        let (token, token_end) = display(&line[start..end], indent);
        let (after, _) = display(&line[end..], token_end);
        Self { before, token, after, indent: indent + (column - 1 - start), width: token_end - indent }
    }

    pub fn column(&self) -> usize {
        self.indent + 1
    }
}

/// The text with tabs expanded and control characters blanked, and the display column after it.
fn display(bytes: &[u8], mut column: usize) -> (String, usize) {
    let mut text = String::new();
    for character in String::from_utf8_lossy(bytes).chars() {
        let width = if character == '\t' { TAB_STOP - column % TAB_STOP } else { character.width().unwrap_or(1) };
        if character.is_control() {
            text.extend(std::iter::repeat_n(' ', width));
        } else {
            text.push(character);
        }
        column += width;
    }
    (text, column)
}
