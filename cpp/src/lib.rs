//! The C preprocessor, with the GNU extensions. It writes gcc's text form, or tokens for cc1.
//!
//! `scan` and `lexer` turn text into tokens, and `search` finds and keeps the files. `preprocessor` holds the state
//! that directives and macro expansion share, and drives `output`. Nothing is freed: the process ends with the unit.

mod command_line;
mod dependencies;
mod headers;
mod lexer;
mod macros;
mod output;
mod predefined;
mod preprocessor;
mod scan;
mod search;
mod source;
mod token;

use std::process::ExitCode;

pub fn main() -> ExitCode {
    let command_line = command_line::CommandLine::read();
    match preprocessor::Preprocessor::new(&command_line) {
        Ok(preprocessor) => preprocessor.run(),
        Err(text) => {
            eprintln!("rucc: error: {text}");
            ExitCode::FAILURE
        }
    }
}

/// The system's words for an error, without Rust's "(os error 2)".
fn describe(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}
