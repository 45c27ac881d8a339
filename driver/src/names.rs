//! The names of the files that belong to one source: its output, dependencies, dumps and saved temporaries.
//!
//! They are gcc's: `-c a.c -o dir/b.o` keeps `dir/b.s`, and `a.c -o prog` keeps `prog-a.s`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::invocation::{Goal, Invocation, SaveTemps, Source};

pub struct Names<'a> {
    invocation: &'a Invocation,
    source: &'a Path,
}

/// `path` followed by a dot and `suffix`.
pub fn with_suffix(path: impl Into<OsString>, suffix: impl AsRef<OsStr>) -> PathBuf {
    OsString::from_iter([&path.into(), OsStr::new("."), suffix.as_ref()]).into()
}

/// Keeps a file's name from being read as an option or a response file.
pub fn as_operand(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [b'-', _, ..] | [b'@', ..] => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}

impl<'a> Names<'a> {
    pub fn new(invocation: &'a Invocation, source: &'a Source) -> Self {
        Self { invocation, source: &source.path }
    }

    pub fn stem(&self) -> &OsStr {
        self.source.file_stem().unwrap_or_default()
    }

    /// The file of `-o`, or else the source's name with `suffix`, in the current directory.
    pub fn output(&self, suffix: &str) -> PathBuf {
        self.invocation.output.clone().unwrap_or_else(|| with_suffix(self.stem(), suffix))
    }

    /// A file that `-save-temps` keeps.
    pub fn auxiliary(&self, suffix: impl AsRef<OsStr>) -> PathBuf {
        let base = self.auxiliary_base();
        let here = self.invocation.save_temps == Some(SaveTemps::Here);
        as_operand(&with_suffix(if here { base.file_name().unwrap_or_default() } else { base.as_os_str() }, suffix))
    }

    /// What the names of dumps start with.
    pub fn dump_base(&self) -> PathBuf {
        self.auxiliary(self.source.extension().unwrap_or("c".as_ref()))
    }

    /// Where `-MD` writes without `-MF`.
    pub fn dependency_file(&self) -> PathBuf {
        self.invocation.output.as_ref().map_or_else(|| self.auxiliary("d"), |output| output.with_extension("d"))
    }

    fn auxiliary_base(&self) -> PathBuf {
        let output = self.invocation.output.as_deref().filter(|&path| path != "-" && path != "/dev/null");
        if self.invocation.goal != Goal::Link {
            return output.map_or_else(|| self.stem().into(), |output| output.with_extension(""));
        }
        let program = output.filter(|&path| path != "a.out").unwrap_or(Path::new("a"));
        if program.file_name() == Some(self.stem()) && self.invocation.sources().count() == 1 {
            return program.to_owned();
        }
        [program.as_os_str(), self.stem()].join(OsStr::new("-")).into()
    }
}
