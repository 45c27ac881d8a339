//! Prints a message as gcc does: its context, its place and text, the source line, and the macros that led there.

use crate::snippet::{Snippet, Sources};
use anstream::{AutoStream, ColorChoice};
use rucc_tokens::{Message, Names, Places, Spot};
use std::fmt::Write as _;
use std::io::Write;

const BOLD: &str = "\x1b[01m";
const RESET: &str = "\x1b[m";
/// Longer chains of macro expansions are shown by their two ends.
const MOST_EXPANSION_NOTES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Fatal,
    Error,
    Warning,
    Note,
}

impl Label {
    pub fn text_and_colour(self) -> (&'static str, &'static str) {
        match self {
            Self::Fatal => ("fatal error", "\x1b[01;31m"),
            Self::Error => ("error", "\x1b[01;31m"),
            Self::Warning => ("warning", "\x1b[01;35m"),
            Self::Note => ("note", "\x1b[01;36m"),
        }
    }
}

/// Builds each message in colour; the stream strips the colour where it is not wanted.
pub struct Renderer {
    pub function: Option<String>,
    shown_function: Option<String>,
    /// The `#include` whose chain was shown last.
    shown_inclusion: u32,
    colour: ColorChoice,
    output: Box<dyn Write + Send>,
    sources: Sources,
    text: String,
}

impl Renderer {
    pub fn new(output: Box<dyn Write + Send>, colour: Option<bool>) -> Self {
        let colour = colour.map_or(ColorChoice::Auto, |on| if on { ColorChoice::Always } else { ColorChoice::Never });
        let sources = Sources::default();
        Self { function: None, shown_function: None, shown_inclusion: 0, colour, output, sources, text: String::new() }
    }

    pub fn print(&mut self, message: &Message, label: Label, option: Option<&str>, places: &Places, names: &Names) {
        let mut text = message.text.clone();
        if let Some(option) = option {
            _ = write!(text, " [{}{option}{RESET}]", label.text_and_colour().1);
        }
        let mut chain = visible_chain(places.spot(message.loc), places);
        if message.after_token && chain[0].column != 0 {
            chain[0] = Spot { column: chain[0].column.saturating_add(chain[0].length), length: 1, ..chain[0] };
        }
        self.include_chain(chain[0], places);
        self.function_heading(chain[0], places);
        self.entry_with_expansions(&chain, label, &text, places, names);
        for note in &message.notes {
            let chain = visible_chain(places.spot(note.loc), places);
            self.entry_with_expansions(&chain, Label::Note, &note.text, places, names);
        }
        self.flush();
    }

    /// Bypasses the stripping of colour, which would also drop what looks like it in the user's text.
    pub fn print_json(&mut self, value: &serde_json::Value) {
        _ = self.output.write_all(format!("{value}\n").as_bytes());
    }

    pub fn print_line(&mut self, line: &str) {
        _ = writeln!(self.text, "{line}");
        self.flush();
    }

    /// One write for each message keeps those of parallel compilations apart.
    fn flush(&mut self) {
        let choice = match self.colour {
            ColorChoice::Auto => AutoStream::choice(&std::io::stderr()),
            choice => choice,
        };
        let mut bytes = AutoStream::new(Vec::new(), choice);
        _ = bytes.write_all(self.text.as_bytes());
        _ = self.output.write_all(&bytes.into_inner());
        self.text.clear();
    }

    fn entry_with_expansions(&mut self, chain: &[Spot], label: Label, text: &str, places: &Places, names: &Names) {
        self.entry(chain[0], label, text, places);
        let shown_at_each_end = MOST_EXPANSION_NOTES / 2;
        for (index, pair) in chain.windows(2).enumerate() {
            let is_shown = index < shown_at_each_end || chain.len() - index <= shown_at_each_end + 1;
            if let Some(expansion) = places.expansion(pair[0].origin)
                && is_shown
                && is_users(pair[1], places)
            {
                let text = format!("in expansion of macro '{}'", names.text(expansion.name));
                self.entry(pair[1], Label::Note, &text, places);
            }
        }
    }

    fn entry(&mut self, spot: Spot, label: Label, text: &str, places: &Places) {
        self.include_chain(spot, places);
        let place = places.place(spot);
        let file = places.file_name(place.file);
        let line = self.sources.line(place, file);
        let has_column = spot.column != 0;
        let (column, length) = if has_column { (spot.column.into(), spot.length.into()) } else { (1, 0) };
        let snippet = line.map(|line| Snippet::new(line, column, length));
        let file = String::from_utf8_lossy(file);
        let prefix = match (place.line, snippet.as_ref().map_or(column, Snippet::column)) {
            _ if spot.unit_line == 0 => "rucc".into(),
            (0, _) => file.into_owned(),
            (line, _) if !has_column => format!("{file}:{line}"),
            (line, column) => format!("{file}:{line}:{column}"),
        };
        let (label, colour) = label.text_and_colour();
        _ = writeln!(self.text, "{BOLD}{prefix}:{RESET} {colour}{label}: {RESET}{text}");
        if let Some(Snippet { before, token, after, indent, width }) = snippet {
            let number = format!("{:5}", place.line);
            let (margin, tail) = (number.len(), "~".repeat(width.saturating_sub(1)));
            _ = writeln!(self.text, "{number} | {before}{colour}{token}{RESET}{after}");
            if has_column {
                _ = writeln!(self.text, "{:margin$} | {}{colour}^{tail}{RESET}", "", " ".repeat(indent));
            }
        }
    }

    fn include_chain(&mut self, spot: Spot, places: &Places) {
        let mut inclusion = places.segment(spot.unit_line).included_at;
        if std::mem::replace(&mut self.shown_inclusion, inclusion) == inclusion {
            return;
        }
        let mut lead = "In file included from";
        while inclusion != 0 {
            let segment = places.segment(inclusion);
            let mut place = String::from_utf8_lossy(places.file_name(segment.file)).into_owned();
            if segment.has_lines {
                _ = write!(place, ":{}", segment.line(inclusion));
            }
            inclusion = segment.included_at;
            _ = writeln!(self.text, "{lead:>21} {BOLD}{place}{RESET}{}", if inclusion == 0 { ':' } else { ',' });
            lead = "from";
        }
    }

    fn function_heading(&mut self, spot: Spot, places: &Places) {
        if self.function == self.shown_function || spot.unit_line == 0 {
            return;
        }
        self.shown_function.clone_from(&self.function);
        let file = String::from_utf8_lossy(places.file_name(places.place(spot).file));
        _ = match &self.function {
            Some(function) => writeln!(self.text, "{BOLD}{file}:{RESET} In function '{BOLD}{function}{RESET}':"),
            None => writeln!(self.text, "{BOLD}{file}:{RESET} At top level:"),
        };
    }
}

fn is_users(spot: Spot, places: &Places) -> bool {
    let segment = places.segment(spot.unit_line);
    !segment.system && segment.has_lines
}

/// The spot and the macro calls that led to it, starting past the system's and the predefined macros. Never empty.
pub fn visible_chain(spot: Spot, places: &Places) -> Vec<Spot> {
    let mut chain: Vec<Spot> = places.expansion_chain(spot).collect();
    chain.drain(..chain.iter().position(|&spot| is_users(spot, places)).unwrap_or(chain.len() - 1));
    chain
}
