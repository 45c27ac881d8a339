//! What every generator starts from: description files, their notation, and the tables of modes and operations.

pub mod codes;
pub mod modes;
pub mod reader;

use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A description file and its text.
pub struct Source {
    pub name: Rc<str>,
    pub text: String,
}

/// A line of a description.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub file: Rc<str>,
    pub number: usize,
}

impl Line {
    pub fn error(&self, text: impl Into<String>) -> Error {
        Error { line: self.clone(), text: text.into() }
    }
}

#[derive(Debug)]
pub struct Error {
    pub line: Line,
    pub text: String,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}: error: {}", self.line.file, self.line.number, self.text)
    }
}

pub type Result<T> = std::result::Result<T, Error>;

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// Reads a description for a build script, which then reruns whenever the file changes.
    pub fn load(path: &str) -> Self {
        println!("cargo::rerun-if-changed={path}");
        let text = std::fs::read_to_string(path).unwrap_or_else(|error| fail(format_args!("{path}: {error}")));
        Self { name: path.into(), text }
    }
}

/// Ends a build script: writes the generated source into `OUT_DIR`, or fails the build with the mistake.
pub fn write_output(file_name: &str, generated: Result<String>) {
    let text = generated.unwrap_or_else(|error| fail(error));
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_else(|| fail("OUT_DIR is not set")));
    let path = folder.join(Path::new(file_name));
    std::fs::write(&path, text).unwrap_or_else(|error| fail(format_args!("{}: {error}", path.display())));
}

fn fail(message: impl fmt::Display) -> ! {
    eprintln!("{message}");
    std::process::exit(1)
}
