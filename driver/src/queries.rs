//! The options that ask a question instead of compiling. Build systems parse the answers, so their form is gcc's.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use crate::error::{Error, Result};
use crate::invocation::Invocation;
use crate::toolchain::{TARGET, Toolchain};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const GCC_MAJOR_VERSION: &str = "12";
const GCC_VERSION: &str = "12.2.0";

/// The name by which `-isystem` can ask for the headers that are built into the preprocessor.
const BUILT_IN_HEADERS: &str = "/rucc-builtin/include";

#[derive(Clone, Copy)]
pub enum Query {
    Help,
    Version,
    MajorVersion,
    FullVersion,
    Target,
    Fixed(&'static str),
    File,
    Libgcc,
    Program,
    SearchDirectories,
    Sysroot,
    /// cc1 answers this option.
    Compiler(&'static str),
}

/// What `-v` prints first. zlib, git and CPython look for the one line that starts with "gcc version".
pub fn banner() -> String {
    format!(
        "rucc {VERSION}\nTarget: {TARGET}\nThread model: posix\ngcc version {GCC_VERSION} compatible (rucc {VERSION})\n"
    )
}

/// Scripts take the last word of the first line for gcc's version, and meson looks for the foundation's name.
fn version() -> String {
    format!(
        "rucc (rucc {VERSION}, compatible with GCC) {GCC_VERSION}\n\
         An independent C compiler that takes the options and extensions of the Free Software Foundation's GCC."
    )
}

pub fn answer(query: Query, subject: &OsStr, invocation: &Invocation, toolchain: &Toolchain) -> Result<()> {
    let file = |name: &OsStr| toolchain.library_file(name).map_or_else(|| name.into(), OsString::from);
    let mut answer: OsString = match query {
        Query::Help => include_str!("help.txt").trim_end().into(),
        Query::Version => version().into(),
        Query::MajorVersion => GCC_MAJOR_VERSION.into(),
        Query::FullVersion => GCC_VERSION.into(),
        Query::Target => TARGET.into(),
        Query::Fixed(text) => text.into(),
        Query::File if subject == "include" => BUILT_IN_HEADERS.into(),
        // gcc's own headers and plugins lie beside libgcc, and are of no use with rucc.
        Query::File if ["include-fixed", "plugin", "liblto_plugin.so"].iter().any(|&name| subject == name) => {
            subject.into()
        }
        Query::File => file(subject),
        Query::Libgcc => file("libgcc.a".as_ref()),
        Query::Program => toolchain.program(subject).into(),
        Query::SearchDirectories => search_directories(invocation, toolchain),
        Query::Sysroot => match &invocation.sysroot {
            Some(root) => root.into(),
            None => return Ok(()),
        },
        Query::Compiler(option) => {
            let cc1 = toolchain.own_tool("rucc-cc1");
            let cause = Command::new(&cc1).args([option, "--"]).args(&invocation.settings).exec();
            return Err(Error::file("run", &cc1, cause));
        }
    };
    answer.push("\n");
    match io::stdout().write_all(answer.as_bytes()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause.into()),
        _ => Ok(()),
    }
}

fn search_directories(invocation: &Invocation, toolchain: &Toolchain) -> OsString {
    let list = |directories: &[PathBuf]| {
        let with_slashes: Vec<OsString> = directories.iter().map(|directory| directory.join("").into()).collect();
        with_slashes.join(OsStr::new(":"))
    };
    let home = std::slice::from_ref(&toolchain.home);
    OsString::from_iter([
        "install: ".into(),
        list(home),
        "\nprograms: =".into(),
        list(&[&invocation.tool_directories, home].concat()),
        "\nlibraries: =".into(),
        list(toolchain.library_directories()),
    ])
}
