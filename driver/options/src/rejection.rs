//! Why an option is not accepted, and the message that says so.

use crate::known::{self, Names};
use crate::{Flag, Isa};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// gcc has no such option either.
    Unknown,
    /// gcc has it, and ignoring it would change what the user gets.
    Unsupported,
    BadValue,
}

impl Rejection {
    pub fn message(self, option: &str) -> String {
        match self {
            Self::Unknown => unrecognized_option(option, []),
            Self::Unsupported => format!("command-line option '{option}' is not supported"),
            Self::BadValue => format!("bad value in command-line option '{option}'{}", suggestion(option, values())),
        }
    }
}

/// The error for an unknown `option`, which suggests the nearest among the settings and `other_options`.
pub fn unrecognized_option<'a>(option: &str, other_options: impl IntoIterator<Item = &'a str>) -> String {
    let candidates = settings().chain(values()).chain(other_options.into_iter().map(String::from));
    format!("unrecognized command-line option '{option}'{}", suggestion(option, candidates))
}

fn suggestion(option: &str, candidates: impl Iterator<Item = String>) -> String {
    let nearest = candidates
        .filter(|candidate| candidate != option && !candidate.ends_with('*'))
        .map(|candidate| (strsim::damerau_levenshtein(option, &candidate), candidate))
        .min_by_key(|(distance, _)| *distance);
    match nearest {
        Some((distance, name)) if distance <= option.len() / 3 => format!("; did you mean '{name}'?"),
        _ => String::new(),
    }
}

fn prefixed(prefix: &'static str, names: impl Iterator<Item = &'static str>) -> impl Iterator<Item = String> {
    names.map(move |name| format!("{prefix}{name}"))
}

fn settings() -> impl Iterator<Item = String> {
    const OTHER_FLAGS: Names = Names(
        "PIC PIE pic pie fast-math hosted signed-char stack-protector stack-protector-all stack-protector-strong \
         strict-overflow unsafe-math-optimizations unwind-tables",
    );
    let flags = || Flag::names().chain(OTHER_FLAGS.iter()).chain(known::TUNING_FLAGS.iter());
    prefixed("-f", flags())
        .chain(prefixed("-fno-", flags()))
        .chain(prefixed("-W", known::WARNINGS.iter().chain(["error"])))
        .chain(prefixed("-Werror=", known::WARNINGS.iter()))
        .chain(prefixed("-m", Isa::all().option_names().chain(known::TUNING_MACHINE_OPTIONS.iter())))
        .chain(prefixed("-", ["ansi", "pedantic", "pedantic-errors"].into_iter()))
}

fn values() -> impl Iterator<Item = String> {
    let standards = || crate::parse::STANDARDS.iter().flat_map(|(versions, _)| versions.iter());
    prefixed("-march=", Isa::processor_names())
        .chain(prefixed("-mtune=", Isa::processor_names()))
        .chain(prefixed("-std=c", standards()))
        .chain(prefixed("-std=gnu", standards()))
        .chain(prefixed("-fvisibility=", crate::parse::VISIBILITIES.iter().map(|row| row.0)))
        .chain(prefixed("-ftls-model=", crate::parse::TLS_MODELS.iter().map(|row| row.0)))
}
