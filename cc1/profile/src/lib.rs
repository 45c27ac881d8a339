//! Coverage and profiles, in the files of gcov 12: notes (`.gcno`) describe the flow graphs, and data (`.gcda`) holds
//! the counts. Both describe the RTL as the expander leaves it, so they do not depend on what the optimizer does.

mod counters;
mod data;
mod feedback;
mod graph;
mod mcount;
mod notes;
mod records;

pub use mcount::call_mcount;

use graph::Graph;
use rucc_options::{Flag, Options};
use rucc_rtl::{FunctionFlags, Module};
use rucc_tokens::{Message, Places};
use rustc_hash::FxHashSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// A function that has counters.
struct Subject {
    /// Among the module's functions.
    index: usize,
    ident: u32,
    graph: Graph,
}

/// Does what the profiling options ask. The files' names are `base` with other extensions.
pub fn run(module: &mut Module, places: &Places, base: &Path) -> Result<Vec<Message>, String> {
    let options = &module.globals.options;
    let [counts, writes_notes, reads] =
        [Flag::ProfileArcs, Flag::TestCoverage, Flag::BranchProbabilities].map(|flag| options.has(flag));
    if !(counts || writes_notes || reads) {
        return Ok(Vec::new());
    }
    let subjects = subjects(module, places);
    let data_path = data_path(base, options).map_err(|error| format!("cannot find the current directory: {error}"))?;
    let stamp =
        subjects.iter().fold(0u32, |stamp, subject| stamp.rotate_left(5) ^ subject.ident ^ subject.graph.checksum());
    if writes_notes {
        let path = base.with_extension("gcno");
        let notes = notes::write(module, &subjects, places, stamp);
        std::fs::write(&path, notes).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    let messages = if reads { feedback::apply(module, &subjects, &data_path) } else { Vec::new() };
    if counts && !subjects.is_empty() {
        counters::insert(module, &subjects, &data_path, stamp);
    }
    if writes_notes {
        module.functions.iter_mut().for_each(notes::remove_line_marks);
    }
    Ok(messages)
}

fn subjects(module: &Module, places: &Places) -> Vec<Subject> {
    let mut idents = FxHashSet::default();
    let mut subjects = Vec::new();
    for (index, function) in module.functions.iter().enumerate() {
        if function.flags.intersects(FunctionFlags::NO_COUNTERS | FunctionFlags::NAKED)
            || places.expands_in_system_header(function.loc)
        {
            continue;
        }
        let mut ident = crc32fast::hash(&module.globals.symbols[function.symbol].name);
        while !idents.insert(ident) {
            ident = ident.wrapping_add(1);
        }
        subjects.push(Subject { index, ident, graph: Graph::new(function, &module.globals) });
    }
    subjects
}

/// As in gcc, a profile directory holds each file under its whole path, with `#` for `/`.
fn data_path(base: &Path, options: &Options) -> std::io::Result<PathBuf> {
    let beside_object = std::path::absolute(base.with_extension("gcda"))?;
    let Some(given) = options.profile_path.as_deref().map(Path::new) else { return Ok(beside_object) };
    if given.extension().is_some_and(|extension| extension == "gcda") {
        return std::path::absolute(given);
    }
    let mangled: Vec<u8> =
        beside_object.as_os_str().as_bytes().iter().map(|&byte| if byte == b'/' { b'#' } else { byte }).collect();
    std::path::absolute(given.join(std::ffi::OsStr::from_bytes(&mangled)))
}
