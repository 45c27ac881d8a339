//! Passes over white space, line splices and comments.

use super::{Lexer, LineComments};
use crate::token::Flags;
use rucc_options::Warning;
use rucc_tokens::{Name, Names, Severity};

impl Lexer {
    /// Moves to the next token and returns its first byte: a newline at the end of a directive or of the text.
    #[inline(always)]
    pub(super) fn skip_blanks(&mut self) -> u8 {
        let text = self.cursor.text;
        loop {
            let mut position = self.cursor.position;
            let mut byte = text[position];
            if byte == b' ' || byte == b'\t' {
                while byte == b' ' || byte == b'\t' {
                    position += 1;
                    byte = text[position];
                }
                self.cursor.position = position;
                self.cursor.flags |= Flags::SPACE;
            }
            match byte {
                b'\n' if self.in_directive || position >= self.cursor.end() => return byte,
                b'\n' => {
                    self.cursor.start_line(position + 1);
                    self.cursor.flags = (self.cursor.flags - Flags::SPACE) | Flags::LINE_START;
                }
                b'/' if !self.keeps_comments && self.skip_comment(false) => {}
                b'\\' | 0 | 0x0b | 0x0c if self.skip_rare_blank(byte) => {}
                _ => return byte,
            }
        }
    }

    #[cold]
    fn skip_rare_blank(&mut self, byte: u8) -> bool {
        let position = self.cursor.position;
        if byte == b'\\' {
            let Some(next) = self.cursor.after_splice(position) else { return false };
            if next > position + 2 {
                self.complain(Severity::Warning(None), position, "backslash and newline separated by space");
            }
            if next == self.cursor.end() {
                self.complain(Severity::Required(None), position, "backslash-newline at end of file");
            }
            self.cursor.start_line(next);
            return true;
        }
        if byte == 0 && self.cursor.text[..position].last() != Some(&0) {
            self.complain(Severity::Warning(None), position, "null character(s) ignored");
        } else if byte != 0 && self.in_directive {
            let text = if byte == 0x0c { "form feed" } else { "vertical tab" };
            let severity = Severity::Required(Some(Warning::Pedantic));
            self.complain(severity, position, format!("{text} in preprocessing directive"));
        }
        self.cursor.position += 1;
        self.cursor.flags |= Flags::SPACE;
        true
    }

    /// Passes over the comment, if the `/` at the cursor starts one.
    pub(super) fn skip_comment(&mut self, is_skipping: bool) -> bool {
        let (text, start) = (self.cursor.text, self.cursor.position);
        let second = self.cursor.after_splices(start + 1);
        let (body_end, end) = match text[second] {
            b'*' => self.block_comment_end(second + 1),
            b'/' if self.allows_line_comment(text[second + 1], is_skipping) => {
                let end = self.line_comment_end(second + 1);
                (end, end)
            }
            _ => return false,
        };
        if !is_skipping && says_fall_through(&text[second + 1..body_end]) {
            self.cursor.flags |= Flags::AFTER_FALLTHROUGH_COMMENT;
        }
        if self.warns_of_nested_comments && !self.in_system_header && text[second] == b'*' {
            self.warn_of_nested_comments(second + 1, body_end);
        }
        self.cursor.advance_to(end);
        self.cursor.flags |= Flags::SPACE;
        true
    }

    /// The spelling of the comment at the cursor. In a macro's body, a line comment becomes a block comment.
    pub(super) fn kept_comment(&mut self, names: &mut Names) -> Option<Name> {
        let start = self.cursor.position;
        if !self.skip_comment(false) {
            return None;
        }
        self.cursor.flags = Flags::empty();
        let comment = &self.cursor.text[start..self.cursor.position];
        Some(match comment.strip_prefix(b"//") {
            Some(body) if self.in_directive => {
                let body = String::from_utf8_lossy(body).replace("*/", "*|");
                names.intern(format!("/*{body}*/").as_bytes())
            }
            _ => names.intern(comment),
        })
    }

    /// Where the closing `*/` starts and ends.
    fn block_comment_end(&mut self, body: usize) -> (usize, usize) {
        let text = self.cursor.text;
        for slash in memchr::memchr_iter(b'/', &text[body..]).map(|offset| body + offset) {
            let mut before = slash - 1;
            while text[before] == b'\n'
                && let Some(backslash) = self.cursor.splice_before(before)
            {
                before = backslash - 1;
            }
            if text[before] == b'*' && before >= body {
                return (before, slash + 1);
            }
        }
        self.complain(Severity::Error, self.cursor.position, "unterminated comment");
        (self.cursor.end(), self.cursor.end())
    }

    fn line_comment_end(&mut self, body: usize) -> usize {
        let mut newlines = memchr::memchr_iter(b'\n', &self.cursor.text[body..]).map(|offset| body + offset);
        let first = newlines.next().unwrap_or(self.cursor.end());
        if self.cursor.splice_before(first).is_none() {
            return first;
        }
        self.complain(Severity::Warning(Some(Warning::Comment)), self.cursor.position, "multi-line comment");
        newlines.find(|&newline| self.cursor.splice_before(newline).is_none()).unwrap_or(self.cursor.end())
    }

    fn allows_line_comment(&mut self, third: u8, is_skipping: bool) -> bool {
        let severity = match self.line_comments {
            LineComments::Allowed => return true,
            _ if self.in_system_header => return true,
            LineComments::Forbidden if third == b'*' || self.in_directive || is_skipping => return false,
            LineComments::Forbidden => Severity::Error,
            LineComments::Extension => Severity::Required(Some(Warning::Pedantic)),
        };
        if !std::mem::replace(&mut self.has_faulted_line_comment, true) {
            self.complain(severity, self.cursor.position, "C++ style comments are not allowed in ISO C90");
        }
        true
    }

    fn warn_of_nested_comments(&mut self, body: usize, body_end: usize) {
        let text = self.cursor.text;
        for slash in memchr::memchr_iter(b'/', &text[body..body_end]).map(|offset| body + offset) {
            if text[slash + 1] == b'*' && slash + 1 < body_end {
                self.cursor.advance_to(slash);
                self.complain(Severity::Warning(Some(Warning::Comment)), slash, "\"/*\" within comment");
            }
        }
    }
}

/// Whether a comment is one of those that gcc's `-Wimplicit-fallthrough` accepts, here in any mix of cases.
fn says_fall_through(comment: &[u8]) -> bool {
    fn after<'a>(text: &'a [u8], choices: &[&str]) -> Option<&'a [u8]> {
        choices.iter().find_map(|choice| {
            let (head, rest) = text.split_at_checked(choice.len())?;
            head.eq_ignore_ascii_case(choice.as_bytes()).then_some(rest)
        })
    }
    fn trim(text: &[u8]) -> &[u8] {
        &text[text.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'.' | b'!' | b'@')).count()..]
    }
    let text = trim(comment);
    if !matches!(text.first().map(u8::to_ascii_lowercase), Some(b'f' | b'e' | b'i' | b'l' | b'-')) {
        return false;
    }
    let text = after(text, &["else, ", "else ", "intentionally ", "intentional ", "lint -", "-"]).unwrap_or(text);
    let rest = after(text, &["falls ", "fall ", "fall-", "fall"]).and_then(|text| after(text, &["through", "thru"]));
    rest.is_some_and(|rest| matches!(trim(rest), [] | [b'-', ..]))
}
