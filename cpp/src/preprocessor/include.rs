//! `#include` and its kin, and the stack of open files.

use super::Preprocessor;
use super::conditionals::Guard;
use crate::command_line::Dump;
use crate::describe;
use crate::lexer::Cursor;
use crate::output::Marker;
use crate::search::{FileIndex, Found, Start};
use crate::token::{Flags, Token, word};
use rucc_options::Warning;
use rucc_tokens::{Name, Segment, Severity, TokenKind};

const DEEPEST_INCLUDE: usize = 200;

#[derive(Clone, Copy, Default)]
pub struct OpenFile {
    /// `None` for the predefined macros and the command line.
    pub index: Option<FileIndex>,
    /// Where `#include_next` searches from.
    pub next_directory: Option<usize>,
    /// How many conditionals were open when the file was entered.
    pub conditionals_outside: usize,
}

/// A file that waits, at the end of an `#include`, for another to end.
pub struct Includer {
    file: OpenFile,
    cursor: Cursor,
    segment: Segment,
}

pub struct Header {
    pub name: Vec<u8>,
    pub is_angled: bool,
    pub at: Token,
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, directive: Token) {
        if directive.name != word::INCLUDE {
            self.check_extension(directive);
        }
        let header = self.header(directive);
        if let Some(header) = &header {
            let next = self.next_expanded();
            self.expect_line_end(directive, next);
            if self.command_line.dumps(Dump::Includes) {
                let [open, close] = if header.is_angled { *b"<>" } else { *b"\"\"" };
                self.echo(
                    directive,
                    &[b"#", self.names.bytes(directive.name), &[b' ', open], &header.name, &[close]].concat(),
                );
            }
        }
        self.finish_line();
        if let Some(header) = header {
            self.include_header(&header, directive.name);
        }
    }

    fn check_extension(&mut self, directive: Token) {
        if self.is_pedantic() {
            self.pedantic(directive, format!("#{} is a GCC extension", self.text(directive)));
        } else if directive.name == word::IMPORT {
            self.report(
                Severity::Warning(Some(Warning::Deprecated)),
                directive,
                "#import is a deprecated GCC extension",
            );
        }
        if directive.name == word::INCLUDE_NEXT && self.includers.is_empty() {
            self.report(Severity::Warning(None), directive, "#include_next in primary source file");
        }
    }

    /// Reads the header name that `user` wants: as written, or from macros.
    pub(super) fn header(&mut self, user: Token) -> Option<Header> {
        let written = if self.peek_pending().is_none() { self.lexer.header_name(&mut self.names) } else { None };
        let at = written.unwrap_or_else(|| self.next_expanded());
        let sign = if self.macros.get(user.name).is_some() { "" } else { "#" };
        let (name, is_angled) = match self.names.bytes(at.name) {
            [opener @ (b'"' | b'<'), name @ .., _] if at.is(TokenKind::String) => (name.into(), *opener == b'<'),
            b"<" => (self.glued_header_name()?, true),
            _ => return self.fail(at, format!("{sign}{} expects \"FILENAME\" or <FILENAME>", self.text(user))),
        };
        if name.is_empty() {
            return self.fail(at, format!("empty filename in {sign}{}", self.text(user)));
        }
        Some(Header { name, is_angled, at })
    }

    fn glued_header_name(&mut self) -> Option<Vec<u8>> {
        let mut name = Vec::new();
        loop {
            let token = self.next_expanded_closely();
            match token.kind {
                TokenKind::Greater => return Some(name),
                TokenKind::Eof => return self.fail(token, "missing terminating > character"),
                _ if token.has(Flags::SPACE) => name.push(b' '),
                _ => {}
            }
            name.extend_from_slice(self.names.bytes(token.name));
        }
    }

    pub(super) fn find_header(&mut self, header: &Header, directive: Name) -> Option<Found> {
        let start = match self.file.next_directory {
            Some(directory) if directive == word::INCLUDE_NEXT => Start::Directory(directory),
            _ if header.is_angled => Start::Angled,
            _ => Start::Quoted(self.file.index),
        };
        self.search.find(&header.name, start).unwrap_or_else(|error| self.give_up_on_header(header, &describe(&error)))
    }

    pub(super) fn give_up_on_header(&mut self, header: &Header, reason: &str) -> ! {
        self.fatal(header.at, format!("{}: {reason}", String::from_utf8_lossy(&header.name)))
    }

    /// Finds a file that must be there, unless it may be taken for a generated one.
    pub(super) fn require_header(&mut self, header: &Header, directive: Name) -> Option<Found> {
        let found = self.find_header(header, directive);
        match found {
            Some(found) if self.search[found.file].is_built_in => {}
            Some(found) => self.dependencies.add(&self.search[found.file].path, found.system || self.segment.system),
            None if self.command_line.deps_missing => {
                self.dependencies.add(&header.name, header.is_angled || self.segment.system);
            }
            None => self.give_up_on_header(header, "No such file or directory"),
        }
        found
    }

    /// Enters the header, unless a guard or `#pragma once` makes that pointless.
    pub(super) fn include_header(&mut self, header: &Header, directive: Name) {
        if self.includers.len() + 1 >= DEEPEST_INCLUDE {
            self.fatal(
                header.at,
                format!("#include nested depth {DEEPEST_INCLUDE} exceeds maximum of {DEEPEST_INCLUDE}"),
            );
        }
        let Some(found) = self.require_header(header, directive) else { return };
        let is_import = directive == word::IMPORT;
        if !is_import && self.search[found.file].guard.is_some_and(|guard| self.macros.test(guard)) {
            return;
        }
        let text =
            self.search.text(found.file).unwrap_or_else(|error| self.give_up_on_header(header, &describe(&error)));
        if self.search.is_once_only(found.file) {
            return;
        }
        let was_entered = std::mem::replace(&mut self.search[found.file].was_entered, true);
        if is_import {
            self.search.mark_once_only(found.file);
            if was_entered {
                return;
            }
        }
        let included_at = self.lexer.cursor.unit_line;
        self.includers.push(Includer { file: self.file, cursor: self.lexer.cursor, segment: self.segment });
        let conditionals_outside = self.conditionals.len();
        self.file = OpenFile { index: Some(found.file), next_directory: found.next_directory, conditionals_outside };
        self.lexer.cursor = Cursor::new(text, included_at + 1);
        self.guard = Guard::Possible;
        let path = &self.search[found.file].path;
        if self.command_line.list_headers && self.includers[0].file.index.is_some() {
            eprintln!("{} {}", ".".repeat(self.includers.len()), String::from_utf8_lossy(path));
        }
        let (file, system) = (self.places.add_file(path), found.system || self.segment.system);
        self.start_segment(
            Segment { first_unit_line: included_at + 1, file, first_line: 1, has_lines: true, included_at, system },
            Marker::Enter,
        );
    }

    /// Goes back to the includer at the end of a file. Returns false if there is none.
    pub(super) fn leave_file(&mut self) -> bool {
        self.report_open_conditionals();
        if let (Guard::Closed(name), Some(index)) =
            (std::mem::replace(&mut self.guard, Guard::RuledOut), self.file.index)
        {
            self.search[index].guard = Some(name);
        }
        let Some(Includer { file, mut cursor, segment }) = self.includers.pop() else { return false };
        let first_line = segment.line(cursor.unit_line + 1);
        cursor.unit_line = self.lexer.cursor.unit_line;
        (self.file, self.lexer.cursor) = (file, cursor);
        self.start_segment(Segment { first_unit_line: cursor.unit_line + 1, first_line, ..segment }, Marker::Return);
        true
    }
}
