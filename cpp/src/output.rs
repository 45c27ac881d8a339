//! Where tokens go.

mod text;

pub use text::{Marker, Printer, append_escaped, append_quoted};

use crate::command_line::{CommandLine, Dump};
use crate::scan::Dialect;
use crate::token::{Flags, Token};
use rucc_tokens::{Names, Places, TokenKind, Writer};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;

pub enum Output {
    Stream(Writer),
    Text(Printer),
    /// Only macros or dependencies are wanted.
    Nothing,
}

/// The file, or standard output without its line buffer.
pub fn open(file: Option<&PathBuf>) -> Result<Box<dyn Write>, String> {
    let handle = match file {
        Some(path) => std::fs::File::create(path).map_err(|error| (path.display().to_string(), error)),
        None => io::stdout().as_fd().try_clone_to_owned().map(Into::into).map_err(|error| ("stdout".into(), error)),
    };
    match handle {
        Ok(handle) => Ok(Box::new(handle)),
        Err((name, error)) => Err(format!("opening output file {name}: {}", crate::describe(&error))),
    }
}

impl Output {
    pub fn new(command_line: &CommandLine, dialect: Dialect) -> Result<Self, String> {
        Ok(if command_line.tokens {
            Self::Stream(Writer::new(open(command_line.output_file())?))
        } else if command_line.deps_only || command_line.dumps(Dump::FinalMacros) {
            Self::Nothing
        } else {
            Self::Text(Printer::new(open(command_line.output_file())?, command_line, dialect))
        })
    }

    #[inline(always)]
    pub fn token(&mut self, token: Token, names: &Names, places: &Places) -> io::Result<()> {
        match self {
            Self::Stream(writer) => {
                let after_comment = token.has(Flags::AFTER_FALLTHROUGH_COMMENT);
                writer.token((token.kind, token.name, token.spot()), after_comment, names, places)
            }
            Self::Text(printer) => printer.token(token, names, places),
            Self::Nothing => Ok(()),
        }
    }

    /// Passes on the pragma that stands at `at`.
    pub fn pragma(&mut self, at: Token, tokens: &[Token], names: &Names, places: &Places) -> io::Result<()> {
        if let Self::Text(printer) = self {
            let text = [&b"#pragma "[..], &crate::token::spell(tokens, names)].concat();
            printer.directive(places.outermost_spot(at.spot()).unit_line, &text, places);
            return Ok(());
        }
        let (start, end) = (at.replaced_by(TokenKind::Pragma), tokens.last().unwrap_or(&at));
        let all = [&[start], tokens, &[end.replaced_by(TokenKind::PragmaEnd)]];
        all.into_iter().flatten().try_for_each(|&token| self.token(token, names, places))
    }

    pub fn finish(&mut self, names: &Names, places: &Places) -> io::Result<()> {
        match self {
            Self::Stream(writer) => writer.finish(names, places),
            Self::Text(printer) => printer.finish(),
            Self::Nothing => Ok(()),
        }
    }
}
