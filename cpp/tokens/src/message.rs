//! A diagnostic before the options have settled its fate.

use crate::Loc;
use rucc_options::Warning;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Ends the compilation.
    Fatal,
    Error,
    /// A diagnostic that the standard requires: a warning, or an error under `-pedantic-errors`.
    Required(Option<Warning>),
    Warning(Option<Warning>),
    Note,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub loc: Loc,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub severity: Severity,
    pub loc: Loc,
    /// Points just past the token at `loc`, as for a missing `;`.
    pub after_token: bool,
    pub text: String,
    pub notes: Vec<Note>,
}

impl Message {
    pub fn new(severity: Severity, loc: Loc, text: impl Into<String>) -> Self {
        Self { severity, loc, after_token: false, text: text.into(), notes: Vec::new() }
    }

    pub fn with_note(mut self, loc: Loc, text: impl Into<String>) -> Self {
        self.notes.push(Note { loc, text: text.into() });
        self
    }
}
