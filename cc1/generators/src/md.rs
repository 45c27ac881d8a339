//! Compiles the machine description into Rust: the tables of instructions, the selector's decision trees, and the
//! splits and peepholes. `docs/machine-description.md` describes the language.

mod description;
mod expansion;
mod matcher;
mod pattern;
mod rewrites;
mod tables;
#[cfg(test)]
mod tests;

use crate::codes::Codes;
use crate::modes::Modes;
use crate::{Result, Source};
use description::Description;

pub fn compile(sources: &[Source], modes: &Modes, codes: &Codes) -> Result<String> {
    let description = Description::read(sources, modes, codes)?;
    let matcher = matcher::Matcher::new(&description)?;
    Ok([
        tables::instructions(&description)?,
        tables::named_patterns(&matcher)?,
        matcher.into_rust(),
        rewrites::to_rust("split", &description.splits, &description)?,
        rewrites::to_rust("peephole", &description.peepholes, &description)?,
    ]
    .concat())
}

/// The items, each followed by a comma.
fn listed(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| item + ", ").collect()
}

/// A Rust expression that holds when all of `conditions` do.
fn conjunction(conditions: &[String]) -> String {
    match conditions {
        [] => "true".into(),
        [only] => only.clone(),
        _ => conditions.iter().map(|condition| format!("({condition})")).collect::<Vec<_>>().join(" && "),
    }
}
