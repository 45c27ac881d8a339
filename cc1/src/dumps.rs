//! The files of `-fdump-*`. Pass number N of the table dumps to `BASE.NNNr.NAME`.

use crate::passes::PIPELINE;
use rucc_rtl::{Function, Globals, Symbol, text};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

/// A pass's functions, in an order that does not depend on the threads.
type Dump = Mutex<BTreeMap<Symbol, String>>;

pub struct Dumps<'a> {
    base: &'a Path,
    /// For each pass, its text and its graphs, where they are wanted.
    passes: Vec<[Option<Dump>; 2]>,
}

impl<'a> Dumps<'a> {
    /// `wanted` holds what follows `-fdump-rtl-`.
    pub fn new(base: &'a Path, wanted: &[String]) -> Result<Self, String> {
        let mut passes: Vec<[Option<Dump>; 2]> = PIPELINE.iter().map(|_| [None, None]).collect();
        for request in wanted {
            let name = request.strip_suffix("-graph").unwrap_or(request);
            let mut named =
                PIPELINE.iter().zip(&mut passes).filter(|(pass, _)| name == "all" || name == pass.name).peekable();
            if named.peek().is_none() {
                let known: Vec<_> = PIPELINE.iter().map(|pass| pass.name).collect();
                return Err(format!("'-fdump-rtl-{request}' names no pass; they are: {}", known.join(" ")));
            }
            named.for_each(|(_, dumps)| dumps[..=usize::from(name != request)].fill_with(|| Some(Dump::default())));
        }
        Ok(Self { base, passes })
    }

    pub fn record(&self, pass: usize, function: &Function, globals: &Globals) {
        for (dump, print) in self.passes[pass].iter().zip([text::print, text::graph]) {
            if let Some(dump) = dump {
                dump.lock().unwrap().insert(function.symbol, print(function, globals) + "\n");
            }
        }
    }

    pub fn write_rtl(&self) -> Result<(), String> {
        let joined = |dump: &Option<Dump>| {
            Some(dump.as_ref()?.lock().unwrap().values().map(String::as_str).collect::<String>())
                .filter(|text| !text.is_empty())
        };
        for (number, (pass, [text, graphs])) in PIPELINE.iter().zip(&self.passes).enumerate() {
            if let Some(text) = joined(text) {
                self.write(&format!("{number:03}r.{}", pass.name), &text)?;
            }
            if let Some(graphs) = joined(graphs) {
                let file = format!("digraph {{\nnode [shape=box, fontname=monospace];\n{graphs}}}\n");
                self.write(&format!("{number:03}r.{}.dot", pass.name), &file)?;
            }
        }
        Ok(())
    }

    pub fn write(&self, extension: &str, text: &str) -> Result<(), String> {
        let path = self.base.with_added_extension(extension);
        std::fs::write(&path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}
