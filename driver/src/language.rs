//! The kinds of source file, by `-x` and by suffix.

use std::path::Path;

use crate::error::{Result, fail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Header,
    PreprocessedC,
    Assembly,
    AssemblyWithCpp,
}

/// What gcc would compile as C++, Objective-C, Fortran, Ada, D or Go.
const FOREIGN_SUFFIXES: &[&str] = &[
    "C", "CPP", "c++", "cc", "cp", "cpp", "cxx", "ii", "H", "hh", "hpp", "hxx", "m", "mm", "M", "f", "F", "f90", "F90",
    "adb", "ads", "d", "go",
];

impl Language {
    /// `None` for `-x none`.
    pub fn named(name: &str) -> Result<Option<Self>> {
        Ok(Some(match name {
            "none" => return Ok(None),
            "c" => Self::C,
            "c-header" => Self::Header,
            "cpp-output" => Self::PreprocessedC,
            "assembler" => Self::Assembly,
            "assembler-with-cpp" => Self::AssemblyWithCpp,
            _ => fail!("language '{name}' is not recognized: rucc compiles C and assembly"),
        }))
    }

    /// `None` for a file that goes to the linker.
    pub fn of_file(path: &Path) -> Result<Option<Self>> {
        Ok(Some(match path.extension().and_then(|suffix| suffix.to_str()).unwrap_or_default() {
            "c" => Self::C,
            "h" => Self::Header,
            "i" => Self::PreprocessedC,
            "s" => Self::Assembly,
            "S" | "sx" => Self::AssemblyWithCpp,
            suffix if FOREIGN_SUFFIXES.contains(&suffix) => {
                fail!("'{}' is not C or assembly, to judge by its suffix; '-x c' compiles it as C", path.display())
            }
            _ => return Ok(None),
        }))
    }
}
