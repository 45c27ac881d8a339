//! Reports messages: on standard error, or in the token stream for cc1 to settle and print.

use super::Preprocessor;
use crate::output::Output;
use crate::token::Token;
use rucc_options::Warning;
use rucc_tokens::literal::Complaint;
use rucc_tokens::{Loc, Message, Severity, Spot};

impl Preprocessor<'_> {
    pub(super) fn loc(&mut self, token: Token) -> Loc {
        let length = self.names.bytes(token.name).len().try_into().unwrap_or(u16::MAX);
        self.places.add_spot(Spot { length, ..token.spot() })
    }

    #[cold]
    pub(super) fn send(&mut self, message: Message) {
        let is_fatal = message.severity == Severity::Fatal;
        if let Output::Stream(writer) = &mut self.output {
            if let Severity::Warning(Some(warning)) | Severity::Required(Some(warning)) = message.severity
                && !self.diagnostics.is_enabled(warning, message.loc, &self.places)
            {
                return;
            }
            if let Err(error) = writer.message(&message, &self.names, &self.places) {
                self.give_up_on_output(&error);
            }
        } else {
            self.diagnostics.report(message, &self.places, &self.names);
        }
        if is_fatal || self.diagnostics.must_stop() {
            self.exit();
        }
    }

    #[cold]
    pub(super) fn report(&mut self, severity: Severity, at: Token, text: impl Into<String>) {
        let loc = self.loc(at);
        self.send(Message::new(severity, loc, text));
    }

    pub(super) fn report_with_note(&mut self, severity: Severity, at: Token, text: String, note: (Token, String)) {
        let (loc, note_loc) = (self.loc(at), self.loc(note.0));
        self.send(Message::new(severity, loc, text).with_note(note_loc, note.1));
    }

    pub(super) fn error(&mut self, at: Token, text: impl Into<String>) {
        self.report(Severity::Error, at, text);
    }

    /// Reports an error, for a caller that gives up with `None`.
    pub(super) fn fail<T>(&mut self, at: Token, text: impl Into<String>) -> Option<T> {
        self.error(at, text);
        None
    }

    pub(super) fn fatal(&mut self, at: Token, text: impl Into<String>) -> ! {
        self.report(Severity::Fatal, at, text);
        self.exit()
    }

    pub(super) fn required(&mut self, at: Token, text: impl Into<String>) {
        self.report(Severity::Required(None), at, text);
    }

    pub(super) fn is_pedantic(&self) -> bool {
        self.warns_of(Warning::Pedantic)
    }

    /// A quick test, before a message is put together.
    pub(super) fn warns_of(&self, warning: Warning) -> bool {
        (!self.segment.system || self.options.warnings.in_system_headers) && self.diagnostics.is_on(warning)
    }

    pub(super) fn pedantic(&mut self, at: Token, text: impl Into<String>) {
        if self.is_pedantic() {
            self.report(Severity::Required(Some(Warning::Pedantic)), at, text);
        }
    }

    pub(super) fn report_complaints(&mut self, at: Token, complaints: Vec<Complaint>) {
        for Complaint { severity, text } in complaints {
            self.report(severity, at, text);
        }
    }

    #[cold]
    pub(super) fn report_lexer_problems(&mut self) {
        for problem in std::mem::take(&mut self.lexer.problems) {
            let loc = self.places.add_spot(problem.spot);
            self.send(Message::new(problem.severity, loc, problem.text));
        }
    }
}
