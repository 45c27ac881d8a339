//! Reads the description of the intrinsics, and derives their headers, builtins and instruction patterns.
//!
//! `docs/intrinsics.md` describes the notation.

pub mod builtins;
pub mod headers;
pub mod patterns;
mod row;
#[cfg(test)]
mod tests;
mod types;
mod variants;

pub use row::{Body, Constant, Intrinsic, Operand};
pub use types::{Base, Type};

use rucc_description::{Line, Result, Source};
use std::collections::HashSet;

/// Where a row goes, and the extension that it needs.
#[derive(Clone, Debug, Default)]
pub struct Home {
    pub header: String,
    /// As in `-m<name>`.
    pub isa: Option<String>,
}

#[derive(Default)]
pub struct Header {
    pub name: String,
    /// Its includes, types and constants.
    pub preamble: String,
}

#[derive(Default)]
pub struct Description {
    pub headers: Vec<Header>,
    pub intrinsics: Vec<Intrinsic>,
}

macro_rules! sources {
    ($($name:literal)*) => {
        [$(Source::new(concat!("cpp/intrinsics/description/", $name), include_str!(concat!("../../description/", $name)))),*]
    };
}

impl Description {
    pub fn of_x86() -> Result<Self> {
        Self::read(&sources!("sse.def" "m64.def" "avx.def" "scalar.def"))
    }

    pub fn read(sources: &[Source]) -> Result<Self> {
        let mut reader = Reader::default();
        for (line, text) in sources.iter().flat_map(logical_lines) {
            let variants = variants::expand(&text).map_err(|error| line.error(error))?;
            variants.iter().try_for_each(|variant| reader.line(variant, &line).map_err(|error| line.error(error)))?;
        }
        let Description { headers, intrinsics } = &reader.description;
        match intrinsics.iter().find(|it| headers.iter().all(|header| header.name != it.home.header)) {
            Some(stray) => Err(stray.line.error(format!("no section starts the header `{}`", stray.home.header))),
            None => Ok(reader.description),
        }
    }

    /// The intrinsics that are instructions, in the order of the table of builtins.
    pub fn builtins(&self) -> Vec<&Intrinsic> {
        let mut builtins: Vec<_> =
            self.intrinsics.iter().filter(|it| matches!(it.body, Body::Instruction(_))).collect();
        builtins.sort_by_key(|builtin| builtin.builtin_name());
        builtins
    }
}

/// The lines that are neither blank nor comments, each joined with those that a backslash continues it on.
fn logical_lines(source: &Source) -> Vec<(Line, String)> {
    let (mut lines, mut continues) = (Vec::<(Line, String)>::new(), false);
    for (index, text) in source.text.lines().map(str::trim).enumerate() {
        let piece = text.trim_end_matches('\\');
        match lines.last_mut() {
            Some((_, joined)) if continues => *joined += piece,
            _ if text.is_empty() || text.starts_with("//") => continue,
            _ => lines.push((Line { file: source.name.clone(), number: index + 1 }, piece.into())),
        }
        continues = text.ends_with('\\');
    }
    lines
}

/// A result whose mistake is yet to be given its line.
type Parsed<T> = std::result::Result<T, String>;

#[derive(Default)]
struct Reader {
    description: Description,
    /// The section's home for rows of 128 bits or none, and then for those of 256 bits.
    homes: Option<[Home; 2]>,
    names: HashSet<String>,
}

impl Reader {
    fn line(&mut self, text: &str, line: &Line) -> Parsed<()> {
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["section", header] => self.start_section((header, None), (header, None)),
            ["section", header, isa] => self.start_section((header, Some(isa)), (header, Some(isa))),
            ["section", header, isa, wide, wide_isa] => self.start_section((header, Some(isa)), (wide, Some(wide_isa))),
            ["section", ..] => return Err("expected `section HEADER [ISA [HEADER ISA]]`".into()),
            ["#include" | "#define" | "typedef" | "enum", ..] => self.add_to_preamble(text)?,
            _ => variants::widths(text).iter().try_for_each(|row| self.add_row(row, line))?,
        }
        Ok(())
    }

    fn start_section(&mut self, narrow: (&str, Option<&str>), wide: (&str, Option<&str>)) {
        if self.description.headers.iter().all(|header| header.name != narrow.0) {
            self.description.headers.push(Header { name: narrow.0.into(), ..Header::default() });
        }
        self.homes = Some([narrow, wide].map(|(header, isa)| Home { header: header.into(), isa: isa.map(Into::into) }));
    }

    fn homes(&self) -> Parsed<&[Home; 2]> {
        self.homes.as_ref().ok_or_else(|| "a section must come first".into())
    }

    fn add_to_preamble(&mut self, text: &str) -> Parsed<()> {
        let name = self.homes()?[0].header.clone();
        for header in self.description.headers.iter_mut().filter(|header| header.name == name) {
            header.preamble.extend([text, "\n"]);
        }
        Ok(())
    }

    fn add_row(&mut self, text: &str, line: &Line) -> Parsed<()> {
        let intrinsic = Intrinsic::read(text, self.homes()?, line)?;
        if !self.names.insert(intrinsic.name.clone()) {
            return Err(format!("`{}` is defined twice", intrinsic.name));
        }
        self.description.intrinsics.push(intrinsic);
        Ok(())
    }
}
