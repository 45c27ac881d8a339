//! Settles each message's severity, counts it and prints it in gcc's form.

use rucc_options::{Options, Warning, WarningLevel};
use rucc_tokens::{Loc, Message, Names, Places};

pub struct Diagnostics {}

impl Diagnostics {
    pub fn new(_options: &Options) -> Self {
        unimplemented!()
    }

    /// Prints to stderr, unless options, pragmas or a system header silence it. Returns whether it printed.
    pub fn report(&mut self, _message: Message, _places: &Places, _names: &Names) -> bool {
        unimplemented!()
    }

    /// Whether `warning` would be printed at `loc`: ask before a costly check.
    pub fn is_enabled(&self, _warning: Warning, _loc: Loc, _places: &Places) -> bool {
        unimplemented!()
    }

    /// Records `#pragma GCC diagnostic` at `loc`. Pragmas arrive in stream order; messages may come later.
    pub fn apply_pragma(&mut self, _loc: Loc, _pragma: Pragma) {
        unimplemented!()
    }

    /// Names the function for the "In function" line above the next message.
    pub fn set_function(&mut self, _name: Option<String>) {
        unimplemented!()
    }

    pub fn has_errors(&self) -> bool {
        unimplemented!()
    }

    /// A fatal error was reported, or `-fmax-errors` was reached.
    pub fn must_stop(&self) -> bool {
        unimplemented!()
    }

    /// Prints the closing lines, such as "all warnings being treated as errors".
    pub fn finish(&mut self) {
        unimplemented!()
    }
}

pub enum Pragma {
    Push,
    Pop,
    Set(Warning, WarningLevel),
}
