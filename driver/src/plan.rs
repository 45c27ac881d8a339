//! The commands to run, as data: what `stages` and `link` build, and `schedule` carries out.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub struct Stage {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

/// Where the last stage of a pipeline writes.
pub enum Destination {
    StandardOutput,
    /// The stage writes this file itself.
    Direct(PathBuf),
    /// The file appears only when every stage has succeeded.
    Staged(PathBuf),
}

/// Stages that run at once, each reading the output of the one before.
pub struct Pipeline {
    pub stages: Vec<Stage>,
    pub destination: Destination,
}

/// The pipelines for one source, or for the link, in the order that they run.
pub type Job = Vec<Pipeline>;

impl Stage {
    pub fn new(program: PathBuf) -> Self {
        Self { program, arguments: Vec::new() }
    }

    pub fn add(&mut self, argument: impl AsRef<OsStr>) -> &mut Self {
        self.arguments.push(argument.as_ref().into());
        self
    }

    pub fn add_all(&mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> &mut Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().into()));
        self
    }
}

impl Destination {
    /// The destination that the user calls `path`.
    pub fn named(path: PathBuf) -> Self {
        match path.as_os_str().as_bytes() {
            b"-" => Self::StandardOutput,
            b"/dev/null" => Self::Direct(path),
            _ => Self::Staged(path),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::StandardOutput => None,
            Self::Direct(path) | Self::Staged(path) => Some(path),
        }
    }
}

impl Pipeline {
    /// The words of each stage's command, with the last stage writing to `output`.
    pub fn commands<'a>(&'a self, output: Option<&'a Path>) -> impl Iterator<Item = Vec<&'a OsStr>> {
        self.stages.iter().enumerate().map(move |(index, stage)| {
            let mut words = vec![stage.program.as_os_str()];
            if let Some(output) = output.filter(|_| index + 1 == self.stages.len()) {
                words.extend([OsStr::new("-o"), output.as_os_str()]);
            }
            words.extend(stage.arguments.iter().map(OsString::as_os_str));
            words
        })
    }

    /// The pipeline as a shell would take it, one stage a line.
    pub fn display(&self) -> Vec<u8> {
        let line =
            |words: Vec<&OsStr>| words.into_iter().flat_map(|word| [vec![b' '], quote(word)]).flatten().collect();
        let lines: Vec<Vec<u8>> = self.commands(self.destination.path()).map(line).collect();
        [lines.join(b" |\n".as_slice()), vec![b'\n']].concat()
    }
}

fn quote(word: &OsStr) -> Vec<u8> {
    let word = word.as_bytes();
    // shlex also quotes `=` and `,`, which would hide options from the build systems that read these lines.
    let plain = !word.is_empty() && word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+,-./:=@_".contains(byte));
    shlex::bytes::try_quote(word).ok().filter(|_| !plain).map_or_else(|| word.to_vec(), Vec::from)
}
