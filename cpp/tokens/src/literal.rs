//! The values of numbers, character constants and string literals, for `#if` and for cc1 alike.

mod number;
mod quoted;

pub use number::{FloatSuffix, IntegerLength, Number, NumberKind, number};
pub use quoted::{Encoding, append_string, character, universal_character};

use crate::Severity;
use rucc_options::Warning;

/// Something to report about a literal, at its token.
pub struct Complaint {
    pub severity: Severity,
    pub text: String,
}

trait Complaints {
    fn add(&mut self, severity: Severity, text: impl Into<String>);

    fn error(&mut self, text: impl Into<String>) {
        self.add(Severity::Error, text);
    }

    fn pedantic(&mut self, text: impl Into<String>) {
        self.add(Severity::Required(Some(Warning::Pedantic)), text);
    }
}

impl Complaints for Vec<Complaint> {
    fn add(&mut self, severity: Severity, text: impl Into<String>) {
        self.push(Complaint { severity, text: text.into() });
    }
}
