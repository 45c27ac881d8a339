//! Settles each message's severity, counts it and prints it in gcc's form.

mod json;
mod levels;
mod render;
mod snippet;

pub use levels::Pragma;

use levels::Levels;
use render::{Label, Renderer};
use rucc_options::{Options, Warning, WarningLevel};
use rucc_tokens::{Loc, Message, Names, Places, Severity};
use std::io::Write;

pub struct Diagnostics {
    levels: Levels,
    renderer: Renderer,
    /// The messages that wait to be printed as one JSON array.
    described: Vec<serde_json::Value>,
    errors: u32,
    had_fatal_error: bool,
    promoted_a_warning: bool,
}

/// What becomes of a message that is printed.
struct Verdict {
    label: Label,
    /// It is an error only because of `-Werror` or a pragma.
    promoted: bool,
}

impl Diagnostics {
    pub fn new(options: &Options) -> Self {
        Self::writing_to(Box::new(std::io::stderr()), options)
    }

    pub fn writing_to(output: Box<dyn Write + Send>, options: &Options) -> Self {
        Self {
            levels: Levels::new(options.warnings.clone()),
            renderer: Renderer::new(output, options.warnings.colour),
            described: Vec::new(),
            errors: 0,
            had_fatal_error: false,
            promoted_a_warning: false,
        }
    }

    /// Prints the message, unless options, pragmas or a system header silence it. Returns whether it printed.
    pub fn report(&mut self, message: Message, places: &Places, names: &Names) -> bool {
        if self.must_stop() {
            return false;
        }
        let Some(Verdict { label, promoted }) = self.verdict(message.severity, message.loc, places) else {
            return false;
        };
        let option = match (message.severity, promoted) {
            (Severity::Warning(Some(warning)) | Severity::Required(Some(warning)), _) => {
                Some(format!("-W{}{}", if promoted { "error=" } else { "" }, warning.name()))
            }
            (_, promoted) => promoted.then(|| "-Werror".into()),
        };
        if self.levels.settings.as_json {
            self.described.push(json::describe(&message, label, option.as_deref(), places));
        } else {
            self.renderer.print(&message, label, option.as_deref(), places, names);
        }
        self.errors += u32::from(matches!(label, Label::Error | Label::Fatal));
        self.had_fatal_error |= label == Label::Fatal;
        self.promoted_a_warning |= promoted;
        true
    }

    fn verdict(&self, severity: Severity, loc: Loc, places: &Places) -> Option<Verdict> {
        let settings = &self.levels.settings;
        let plain = |label| Some(Verdict { label, promoted: false });
        let warning = match severity {
            Severity::Fatal => return plain(Label::Fatal),
            Severity::Error => return plain(Label::Error),
            Severity::Note => return plain(Label::Note),
            Severity::Required(warning) | Severity::Warning(warning) => warning,
        };
        let by_pragma = warning.and_then(|warning| self.levels.by_pragma(warning, loc));
        let level = by_pragma.unwrap_or_else(|| self.levels.by_command_line(warning));
        if level == WarningLevel::Ignored || settings.silent || self.is_hidden(warning, loc, places) {
            None
        } else if matches!(severity, Severity::Required(_)) && settings.pedantic_errors && by_pragma.is_none() {
            plain(Label::Error)
        } else if level == WarningLevel::Error {
            Some(Verdict { label: Label::Error, promoted: true })
        } else {
            plain(Label::Warning)
        }
    }

    /// System headers get no warnings but their own `#warning`s.
    fn is_hidden(&self, warning: Option<Warning>, loc: Loc, places: &Places) -> bool {
        !self.levels.settings.in_system_headers && warning != Some(Warning::Cpp) && places.in_system_header(loc)
    }

    /// Whether `warning` would be printed at `loc`: ask before a costly check.
    pub fn is_enabled(&self, warning: Warning, loc: Loc, places: &Places) -> bool {
        self.verdict(Severity::Warning(Some(warning)), loc, places).is_some()
    }

    /// Whether `warning` is on after the pragmas so far, wherever it is placed.
    #[inline]
    pub fn is_on(&self, warning: Warning) -> bool {
        self.levels.are_on[warning as usize]
    }

    /// Records `#pragma GCC diagnostic` at `loc`. Pragmas arrive in stream order; messages may come later.
    pub fn apply_pragma(&mut self, loc: Loc, pragma: Pragma) {
        self.levels.apply(loc, pragma);
    }

    /// Names the function for the "In function" line above the next message.
    pub fn set_function(&mut self, name: Option<String>) {
        self.renderer.function = name;
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// A fatal error was reported, or `-fmax-errors` was reached.
    pub fn must_stop(&self) -> bool {
        self.had_fatal_error || self.reached_limit().is_some()
    }

    fn reached_limit(&self) -> Option<u32> {
        self.levels.settings.max_errors.filter(|&limit| limit != 0 && self.errors >= limit)
    }

    /// Prints the closing lines, such as "all warnings being treated as errors".
    pub fn finish(&mut self) {
        if self.levels.settings.as_json {
            return self.renderer.print_json(&std::mem::take(&mut self.described).into());
        }
        if self.had_fatal_error {
            self.renderer.print_line("compilation terminated.");
        } else if let Some(limit) = self.reached_limit() {
            self.renderer.print_line(&format!("compilation terminated due to -fmax-errors={limit}."));
        }
        if self.promoted_a_warning {
            let which = if self.levels.settings.all_errors { "all" } else { "some" };
            self.renderer.print_line(&format!("rucc: {which} warnings being treated as errors"));
        }
    }
}
