//! Which warnings are on, and which of them are errors.

mod table;

pub use table::Warning;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningLevel {
    Ignored,
    Warning,
    Error,
}

#[derive(Clone, Debug, Default)]
pub struct WarningSettings {
    /// `-w`.
    pub silent: bool,
    /// `-pedantic-errors`.
    pub pedantic_errors: bool,
    /// `-Werror`.
    pub all_errors: bool,
    /// `-Wsystem-headers`.
    pub in_system_headers: bool,
    /// `-fmax-errors=N`, or 1 for `-Wfatal-errors`.
    pub max_errors: Option<u32>,
    /// `-fdiagnostics-color`; `None` leaves it to the terminal.
    pub colour: Option<bool>,
}

impl WarningSettings {
    /// The level that the command line gives `warning`, with groups, `-Werror[=]` and `-Wno-error=` applied.
    pub fn level(&self, _warning: Warning) -> WarningLevel {
        unimplemented!()
    }
}

impl Warning {
    /// The implemented warnings that `-W<name>` controls (several for a group), or `None` if gcc has no such option.
    pub fn named(_name: &str) -> Option<Vec<Warning>> {
        unimplemented!()
    }
}
