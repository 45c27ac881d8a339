//! The files of `-fdump-*`. Pass number N of the table dumps to `BASE.NNNr.NAME`.

use crate::passes::PIPELINE;
use rucc_rtl::{Function, Globals, Symbol};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

pub struct Dumps<'a> {
    base: &'a Path,
    /// For each pass whose dump is wanted, its functions, in an order that does not depend on the threads.
    passes: Vec<Option<Mutex<BTreeMap<Symbol, String>>>>,
}

impl<'a> Dumps<'a> {
    pub fn new(base: &'a Path, wanted: &[String]) -> Result<Self, String> {
        if let Some(unknown) = wanted.iter().find(|name| *name != "all" && PIPELINE.iter().all(|it| it.name != *name)) {
            let known: Vec<_> = PIPELINE.iter().map(|pass| pass.name).collect();
            return Err(format!("'-fdump-rtl-{unknown}' names no pass; they are: {}", known.join(" ")));
        }
        let is_wanted = |pass: &str| wanted.iter().any(|name| name == "all" || name == pass);
        Ok(Self { base, passes: PIPELINE.iter().map(|pass| is_wanted(pass.name).then(Mutex::default)).collect() })
    }

    pub fn record(&self, pass: usize, function: &Function, globals: &Globals) {
        if let Some(functions) = &self.passes[pass] {
            functions.lock().unwrap().insert(function.symbol, rucc_rtl::text::print(function, globals) + "\n");
        }
    }

    pub fn write_rtl(&self) -> Result<(), String> {
        for (number, (pass, functions)) in PIPELINE.iter().zip(&self.passes).enumerate() {
            let functions = functions.as_ref().map(|functions| functions.lock().unwrap());
            if let Some(functions) = functions.filter(|functions| !functions.is_empty()) {
                let text: String = functions.values().map(String::as_str).collect();
                self.write(&format!("{number:03}r.{}", pass.name), &text)?;
            }
        }
        Ok(())
    }

    pub fn write(&self, extension: &str, text: &str) -> Result<(), String> {
        let path = self.base.with_added_extension(extension);
        std::fs::write(&path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}
