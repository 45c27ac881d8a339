//! Which warnings are on, and which of them are errors.
//!
//! As in gcc, the most specific option decides, whatever the order: a warning's own, then a group's such as
//! `-Wunused`, then `-Wall`, `-Wextra` and `-Wpedantic`. In the table, the group `format=2` needs that level or more,
//! and `unused+extra` needs both groups.

mod table;

pub use table::Warning;

use crate::function::polarity;
use crate::known;
use crate::rejection::Rejection;

/// The groups whose `-Wno-` form turns off nothing that another group asks for.
const BROAD_GROUPS: [&str; 3] = ["all", "extra", "pedantic"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningLevel {
    Ignored,
    Warning,
    Error,
}

/// One `-W[no-]NAME[=LEVEL]`.
#[derive(Clone, Debug)]
struct Request {
    name: String,
    on: bool,
    level: Option<u32>,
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
    /// `-fdiagnostics-format=json`.
    pub as_json: bool,
    requests: Vec<Request>,
    /// `-W[no-]error=NAME`.
    error_requests: Vec<Request>,
    /// The level of each warning, once the command line has been read.
    settled: Vec<WarningLevel>,
}

impl Request {
    fn new(option: &str, on: bool) -> Self {
        let (name, level) = match option.split_once('=').map(|(name, level)| (name, level.parse())) {
            Some((name, Ok(level))) => (name, Some(level)),
            _ => (canonical(option), None),
        };
        Self { name: name.to_owned(), on: on && level != Some(0), level }
    }
}

fn canonical(name: &str) -> &str {
    match name {
        "" => "extra",
        "comments" => "comment",
        "missing-format-attribute" => "suggest-attribute=format",
        "shadow=global" => "shadow",
        "cast-align=strict" => "cast-align",
        _ => name,
    }
}

/// What the last of `requests` that bears on `group` says of it.
fn asked(requests: &[Request], group: &str) -> Option<bool> {
    let last = |name: &str| requests.iter().rev().find(|request| request.name == name);
    match group.split_once('=').map(|(name, level)| (name, level.parse::<u32>())) {
        Some((name, Ok(lowest))) => last(name).filter(|it| it.on && it.level.unwrap_or(1) >= lowest).map(|_| true),
        _ => last(group).map(|request| request.on),
    }
}

impl WarningSettings {
    /// The level that the command line gives `warning`, with groups, `-Werror[=]` and `-Wno-error=` applied.
    pub fn level(&self, warning: Warning) -> WarningLevel {
        if self.silent {
            return WarningLevel::Ignored;
        }
        self.settled.get(warning as usize).copied().unwrap_or_else(|| self.work_out_level(warning))
    }

    /// Whether the command line turns `warning` on or off, by its name or a group's.
    pub fn requested(&self, warning: Warning) -> Option<bool> {
        let groups = warning.groups();
        let narrow = groups.iter().filter(|group| !BROAD_GROUPS.contains(group));
        asked(&self.requests, warning.name())
            .or_else(|| narrow.filter_map(|group| self.group_request(group)).max())
            .or_else(|| groups.iter().any(|group| self.group_request(group) == Some(true)).then_some(true))
    }

    /// What `-Werror=NAME` or `-Wno-error=NAME` says of `warning`.
    pub fn error_requested(&self, warning: Warning) -> Option<bool> {
        let mut names = [warning.name()].into_iter().chain(warning.groups().iter().copied());
        names.find_map(|name| asked(&self.error_requests, name))
    }

    /// The `N` of the last `-W<warning>=N`.
    pub fn strictness(&self, warning: Warning) -> Option<u32> {
        self.requests.iter().rev().find(|request| request.name == warning.name())?.level
    }

    fn group_request(&self, group: &str) -> Option<bool> {
        let Some((first, second)) = group.split_once('+') else { return asked(&self.requests, group) };
        // Such a pair is made of broad groups and of parts of `-Wall`.
        let on = |part| match asked(&self.requests, part) {
            None if !BROAD_GROUPS.contains(&part) => asked(&self.requests, "all") == Some(true),
            request => request == Some(true),
        };
        (on(first) && on(second)).then_some(true)
    }

    fn work_out_level(&self, warning: Warning) -> WarningLevel {
        if !self.requested(warning).unwrap_or_else(|| warning.groups().contains(&"default")) {
            WarningLevel::Ignored
        } else if self.error_requested(warning).unwrap_or(self.all_errors) {
            WarningLevel::Error
        } else {
            WarningLevel::Warning
        }
    }

    pub(crate) fn settle(&mut self) {
        self.settled = Warning::ALL.iter().map(|&warning| self.work_out_level(warning)).collect();
    }

    /// `-W<option>`.
    pub(crate) fn apply(&mut self, option: &str) -> Result<(), Rejection> {
        match polarity(option) {
            ("error", on) => self.all_errors = on,
            ("fatal-errors", on) => self.max_errors = on.then_some(1),
            ("system-headers", on) => self.in_system_headers = on,
            ("error-implicit-function-declaration", true) => return self.apply("error=implicit-function-declaration"),
            (name, on) => match name.strip_prefix("error=") {
                Some(name) if exists(name) || known::CXX_WARNINGS.contains(name) => {
                    self.error_requests.push(Request::new(name, on));
                    self.requests.extend(on.then(|| Request::new(name, true)));
                }
                None if !on || exists(name) => self.requests.push(Request::new(name, on)),
                _ => return Err(Rejection::Unknown),
            },
        }
        Ok(())
    }
}

fn exists(name: &str) -> bool {
    let name = canonical(name);
    Warning::ALL.iter().any(|warning| warning.name() == name) || known::WARNINGS.contains(name)
}

impl Warning {
    /// The implemented warnings that `-W<name>` controls (several for a group), or `None` if gcc has no such option.
    pub fn named(name: &str) -> Option<Vec<Warning>> {
        let request = [Request::new(name, true)];
        let controls = |warning: &Warning| {
            warning.name() == request[0].name || warning.groups().iter().any(|group| asked(&request, group).is_some())
        };
        (exists(name) || known::CXX_WARNINGS.contains(name))
            .then(|| Self::ALL.iter().copied().filter(controls).collect())
    }
}
