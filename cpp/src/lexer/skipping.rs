//! Passes over whole lines without making tokens, minding only what can hide a newline: comments, quotes and splices.

use super::{Lexer, is_blank};
use crate::scan::{self, Lexeme};
use crate::token::{Flags, Token};
use rucc_tokens::Names;

impl Lexer {
    /// Moves to the newline that ends the logical line.
    #[inline]
    pub fn skip_line(&mut self) {
        let (text, start) = (self.cursor.text, self.cursor.position);
        if text[start] == b'\n' {
            return;
        }
        let stop = start + memchr::memchr3(b'\n', b'/', b'"', &text[start..]).unwrap_or(0);
        if text[stop] == b'\n' && self.cursor.splice_before(stop).is_none() {
            self.cursor.position = stop;
        } else {
            self.skip_line_with_care();
        }
    }

    fn skip_line_with_care(&mut self) {
        let text = self.cursor.text;
        loop {
            let rest = &text[self.cursor.position..];
            let plain = rest.iter().take_while(|byte| !matches!(byte, b'\n' | b'/' | b'"' | b'\'')).count();
            let position = self.cursor.position + plain;
            self.cursor.position = position;
            match text[position] {
                b'\n' if self.cursor.splice_before(position).is_none() => return,
                b'\n' => self.cursor.start_line(position + 1),
                b'/' if self.skip_comment(true) => {}
                b'/' => self.cursor.position += 1,
                _ => self.skip_quoted(),
            }
        }
    }

    /// Passes over the token to which the quote at the cursor belongs.
    fn skip_quoted(&mut self) {
        let (text, quote) = (self.cursor.text, self.cursor.position);
        let prefix = text[..quote].iter().rev().take_while(|&&byte| scan::is_word_byte(byte)).count();
        if let (Lexeme::RawString | Lexeme::Spelled(_), end) = scan::scan(text, quote - prefix, &self.dialect)
            && end > quote
        {
            return self.cursor.advance_to(end);
        }
        let mut position = self.cursor.after_splices(quote + 1);
        let mut is_escaped = false;
        while text[position] != b'\n' && (is_escaped || text[position] != text[quote]) {
            is_escaped = !is_escaped && text[position] == b'\\';
            position = self.cursor.after_splices(position + 1);
        }
        self.cursor.advance_to(position + usize::from(text[position] != b'\n'));
    }

    /// From within a line, moves past the `#` of the next directive. Returns false at the end of the text.
    pub fn skip_to_directive(&mut self) -> bool {
        let text = self.cursor.text;
        loop {
            self.skip_line();
            if self.cursor.position >= self.cursor.end() {
                return false;
            }
            self.cursor.start_line(self.cursor.position + 1);
            let hash_length = loop {
                let position = self.cursor.position;
                match text[position] {
                    b'#' => break 1,
                    b'%' if text[position + 1] == b':' && self.dialect.digraphs => break 2,
                    byte if is_blank(byte) => self.cursor.position += 1,
                    b'/' if self.skip_comment(true) => {}
                    b'\\' if let Some(next) = self.cursor.after_splice(position) => self.cursor.start_line(next),
                    _ => break 0,
                }
            };
            if hash_length > 0 {
                self.cursor.position += hash_length;
                self.cursor.flags = Flags::empty();
                return true;
            }
        }
    }

    /// The name of a directive in a skipped group, unless it plainly is no conditional.
    pub fn skipped_directive_name(&mut self, names: &mut Names) -> Option<Token> {
        matches!(self.skip_blanks(), b'i' | b'e').then(|| self.token(names))
    }
}
