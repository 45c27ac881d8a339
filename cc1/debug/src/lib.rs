//! Debug information: DWARF for the tree's types and declarations, and for what became of them in the code.
//!
//! `annotate` adds line numbers and labels to each function's assembly, and describes the function in terms of those
//! labels. Once all are written, `entries` and `types` turn the descriptions into the unit's debug sections.

mod annotate;
mod effects;
mod entries;
mod expressions;
mod holdings;
mod locations;
mod macros;
mod scopes;
mod sections;
mod types;

pub use effects::track_allocation;

use annotate::Description;
use rucc_emit::text::Quoted;
use rucc_emit::{Listing, put};
use rucc_options::PathPurpose;
use rucc_rtl::{Function, Globals};
use rucc_tokens::{FileId, Names, Places};
use rucc_tree::Unit;
use scopes::Scopes;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// The front end's view of the unit.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub unit: &'a Unit,
    pub names: &'a Names,
    pub places: &'a Places,
}

/// Adds to what a `UnitWriter` writes. Functions may be annotated on several threads.
pub struct DebugWriter<'a> {
    source: Source<'a>,
    globals: &'a Globals,
    scopes: Scopes,
    directory: Vec<u8>,
    functions: Mutex<Vec<Description>>,
}

impl<'a> DebugWriter<'a> {
    /// `None` without `-g`.
    pub fn new(source: Source<'a>, globals: &'a Globals) -> Option<Self> {
        let options = &globals.options;
        (options.debug_level > 0).then(|| Self {
            source,
            globals,
            scopes: if options.debug_level > 1 { Scopes::of(source.unit) } else { Scopes::default() },
            directory: options.remap_path(working_directory().as_os_str().as_bytes(), PathPurpose::Debug),
            functions: Mutex::default(),
        })
    }

    /// Numbers the source files for the assembler, which makes the line table.
    pub fn opening(&self, out: &mut Vec<u8>) {
        if self.globals.options.dwarf_version >= 5 {
            put!(out, "\t.file 0 ", Quoted(&self.directory), " ", Quoted(&self.file_name(FileId::MAIN)), "\n");
        }
        for file in (0..self.source.places.file_count() as u32).map(FileId::from_u32) {
            put!(out, "\t.file ", file_number(file), " ", Quoted(&self.file_name(file)), "\n");
        }
    }

    /// The function's assembly, with its lines marked. `number` must differ for each function.
    pub fn annotate(&self, function: &Function, number: u32, listing: Listing) -> Vec<u8> {
        let Some(info) = &function.debug else { return listing.text };
        let (text, description) = annotate::annotate(self, function, info, number, &listing);
        self.functions.lock().unwrap().push(description);
        text
    }

    pub fn closing(self, out: &mut Vec<u8>) {
        let mut functions = std::mem::take(&mut *self.functions.lock().unwrap());
        functions.sort_unstable_by_key(|function| function.number);
        entries::describe_unit(&self, &functions).write(self.globals, out);
        sections::write_address_ranges(&functions, out);
        if self.globals.options.debug_level > 2 {
            macros::write_macros(self.source.places, self.globals.options.dwarf_version, out);
        }
    }

    fn file_name(&self, file: FileId) -> Vec<u8> {
        let name = self.globals.options.remap_path(self.source.places.file_name(file), PathPurpose::Debug);
        // An empty name would end the line table's list of files.
        if name.is_empty() { b"<unknown>".to_vec() } else { name }
    }
}

fn file_number(file: FileId) -> u32 {
    file.as_u32() + 1
}

/// As the shell spells it, symbolic links and all, since that is what a prefix map will name.
fn working_directory() -> PathBuf {
    let identity = |path: &Path| path.metadata().ok().map(|it| (it.dev(), it.ino()));
    let is_here = |path: &PathBuf| path.is_absolute() && identity(path) == identity(Path::new("."));
    let spelled = std::env::var_os("PWD").map(PathBuf::from).filter(is_here);
    spelled.or_else(|| std::env::current_dir().ok()).unwrap_or_else(|| ".".into())
}
