//! The course of a run: predefined macros, the command line's macros and files, the main file, and the closing output.

use super::Preprocessor;
use super::include::{Header, OpenFile};
use crate::command_line::Dump;
use crate::lexer::Cursor;
use crate::macros::Form;
use crate::output::{self, Marker, Output};
use crate::search::Start;
use crate::source::{self, TERMINATOR, Text};
use crate::token::{Flags, Token, word};
use crate::{describe, predefined};
use rucc_options::{Flag, Warning};
use rucc_tokens::{FileId, Origin, Segment, TokenKind};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// For messages that have no place.
pub(super) const NOWHERE: Token = Token {
    kind: TokenKind::Eof,
    flags: Flags::empty(),
    column: 0,
    name: word::DEFINE,
    unit_line: 0,
    origin: Origin::SOURCE,
};

impl Preprocessor<'_> {
    pub fn run(mut self) -> ! {
        let command_line = self.command_line;
        if command_line.verbose {
            self.search.print_list();
        }
        let (main, text) = self.search.main_file(command_line.input.as_bytes()).unwrap_or_else(|error| {
            self.fatal(NOWHERE, format!("{}: {}", command_line.input.display(), describe(&error)))
        });
        let original_name = if command_line.preprocessed { self.name_in_first_marker(text) } else { None };
        self.places.add_file(original_name.as_ref().unwrap_or(&self.search[main].path));
        if !command_line.preprocessed {
            self.start_text(TERMINATOR, FileId::MAIN, false);
            self.read_preamble();
        }
        self.lexer.keeps_comments = self.keeps_comments();
        self.lexer.warns_of_nested_comments = self.diagnostics.is_on(Warning::Comment);
        self.file = OpenFile { index: Some(main), ..OpenFile::default() };
        self.search[main].was_entered = true;
        self.start_text(text, FileId::MAIN, true);
        self.read_to_end();
        if self.diagnostics.is_on(Warning::UnusedMacros) {
            self.macros.defined().into_iter().for_each(|id| self.warn_if_unused(id));
        }
        self.write_listings();
        self.exit()
    }

    pub(super) fn keeps_comments(&self) -> bool {
        (self.command_line.keep_comments || self.command_line.keep_macro_comments) && !self.command_line.tokens
    }

    /// The source file that preprocessed text was made from.
    fn name_in_first_marker(&mut self, text: Text) -> Option<Vec<u8>> {
        let [hash, line, name] = self.with_cursor(Cursor::new(text, 0), |this| {
            let tokens = std::array::from_fn(|_| this.lexer.token(&mut this.names));
            this.lexer.problems.clear();
            tokens
        });
        (hash.is(TokenKind::Hash) && line.is(TokenKind::Number)).then(|| self.plain_string(name)).flatten()
    }

    fn read_preamble(&mut self) {
        let command_line = self.command_line;
        self.define_dynamic_macros();
        let file = self.places.add_file(b"<built-in>");
        let text = predefined::directives(&self.options, command_line);
        self.start_text(source::terminated(text.into_bytes()), file, false);
        self.is_predefining = true;
        self.read_to_end();
        self.is_predefining = false;

        let file = self.places.add_file(b"<command-line>");
        self.start_text(TERMINATOR, file, false);
        for directive in &command_line.macro_directives {
            self.lexer.cursor = Cursor::new(source::terminated(directive.clone()), self.lexer.cursor.unit_line + 1);
            self.read_to_end();
        }
        self.is_muted = true;
        command_line.imacros.iter().for_each(|name| self.read_forced_header(name.as_bytes(), false));
        self.is_muted = false;
        self.lexer.keeps_comments = self.keeps_comments();
        const IMPLICIT_HEADER: &[u8] = b"stdc-predef.h";
        if !self.options.has(Flag::Freestanding)
            && !command_line.nostdinc
            && matches!(self.search.find(IMPLICIT_HEADER, Start::Angled), Ok(Some(_)))
        {
            self.read_forced_header(IMPLICIT_HEADER, true);
        }
        command_line.include.iter().for_each(|name| self.read_forced_header(name.as_bytes(), false));
    }

    fn read_forced_header(&mut self, name: &[u8], is_angled: bool) {
        self.lexer.cursor = Cursor::new(TERMINATOR, self.lexer.cursor.unit_line + 1);
        let at = Token { unit_line: self.lexer.cursor.unit_line, ..NOWHERE };
        self.include_header(&Header { name: name.into(), is_angled, at }, word::INCLUDE);
        self.read_to_end();
    }

    /// Starts on a text that nothing includes.
    fn start_text(&mut self, text: Text, file: FileId, has_lines: bool) {
        let first_unit_line = self.lexer.cursor.unit_line + 1;
        self.start_segment(
            Segment { first_unit_line, file, first_line: 1, has_lines, included_at: 0, system: false },
            Marker::Rename,
        );
        self.lexer.cursor = Cursor::new(text, first_unit_line);
    }

    /// Writes the macros and the make rule, if they are asked for.
    fn write_listings(&mut self) {
        let command_line = self.command_line;
        if command_line.dumps(Dump::FinalMacros) && !command_line.deps_only && !command_line.tokens {
            let mut listing = Vec::new();
            for id in self.macros.defined() {
                if let Form::Read(definition) = self.form(id) {
                    listing.extend(self.macros.directive(self.macros[id].name.name, definition, &self.names));
                    listing.push(b'\n');
                }
            }
            self.write_file(command_line.output_file(), &listing);
        }
        if command_line.deps.is_some() {
            let named = command_line.deps_file.as_ref();
            let file = if command_line.deps_only { named.or(command_line.output.as_ref()) } else { named };
            let rule = self.dependencies.rule(command_line);
            self.write_file(file.filter(|path| path.as_os_str() != "-"), &rule);
        }
    }

    fn write_file(&mut self, file: Option<&PathBuf>, bytes: &[u8]) {
        if let (None, Output::Text(printer)) = (file, &mut self.output)
            && let Err(error) = printer.finish()
        {
            self.give_up_on_output(&error);
        }
        let mut handle = output::open(file).unwrap_or_else(|text| self.fatal(NOWHERE, text));
        if let Err(error) = handle.write_all(bytes) {
            self.give_up_on_output(&error);
        }
    }

    /// Ends the output and the process. With a token stream, it is for cc1 to fail on the errors in it.
    pub(super) fn exit(&mut self) -> ! {
        if let Err(error) = self.output.finish(&self.names, &self.places) {
            self.give_up_on_output(&error);
        }
        if !matches!(self.output, Output::Stream(_)) {
            self.diagnostics.finish();
        }
        if self.diagnostics.has_errors() {
            self.exit_with_failure();
        }
        std::process::exit(0)
    }

    /// A closed pipe is no failure of this process: its reader has seen enough, or has its own error to report.
    #[cold]
    pub(super) fn give_up_on_output(&mut self, error: &io::Error) -> ! {
        if error.kind() == io::ErrorKind::BrokenPipe {
            std::process::exit(0);
        }
        eprintln!("rucc: fatal error: writing the preprocessor's output: {}", describe(error));
        self.exit_with_failure()
    }

    fn exit_with_failure(&self) -> ! {
        if let Some(path) = self.command_line.output_file().filter(|path| path.is_file() && !path.is_symlink()) {
            _ = std::fs::remove_file(path);
        }
        std::process::exit(1)
    }
}
