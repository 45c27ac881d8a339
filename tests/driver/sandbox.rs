//! A directory to run rucc in, with its own place for temporary files.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

pub const RUCC: &str = env!("CARGO_BIN_EXE_rucc");

/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Sandbox {
    root: TempDir,
    driver: PathBuf,
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        for directory in ["work", "tmp", "bin"] {
            fs::create_dir(root.path().join(directory)).unwrap();
        }
        Self { root, driver: RUCC.into() }
    }

    /// A sandbox whose driver runs these shell scripts in place of its three tools.
    pub fn with_mocks(cpp: &str, cc1: &str, assembler: &str) -> Self {
        let mut sandbox = Self::new();
        let bin = sandbox.root.path().join("bin");
        sandbox.driver = bin.join("rucc");
        fs::hard_link(RUCC, &sandbox.driver).unwrap();
        for (tool, script) in [("rucc-cpp", cpp), ("rucc-cc1", cc1), ("rucc-as", assembler)] {
            symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/driver/mock-tool.sh"), bin.join(tool)).unwrap();
            fs::write(bin.join(format!("{tool}.sh")), script).unwrap();
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in the working directory, sorted. Also checks that no temporary file is left.
    pub fn files(&self) -> Vec<String> {
        assert_eq!(list(&self.root.path().join("tmp")), [""; 0], "temporary files are left");
        list(&self.path(""))
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.path("")).env("TMPDIR", self.root.path().join("tmp")).env("LC_ALL", "C");
        for inherited in ["MAKEFLAGS", "MFLAGS", "CARGO_MAKEFLAGS", "LIBRARY_PATH", "CPATH", "C_INCLUDE_PATH"] {
            command.env_remove(inherited);
        }
        command
    }

    /// The driver with these space-separated arguments.
    pub fn driver(&self, arguments: &str) -> Command {
        let mut command = self.command(&self.driver);
        command.args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub fn succeeds(&self, arguments: &str) -> Run {
        run(self.driver(arguments), "").success()
    }

    /// Expects exit status 1, and gives the messages.
    #[track_caller]
    pub fn fails(&self, arguments: &str) -> String {
        let run = run(self.driver(arguments), "");
        assert_eq!((run.code, run.stdout.as_str()), (Some(1), ""), "rucc {arguments}: {}", run.stderr);
        run.stderr
    }

    /// Runs a program that was built here.
    pub fn execute(&self, name: &str) -> Run {
        run(self.command(self.path(name)), "")
    }
}

fn list(directory: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        directory.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

pub fn run(command: Command, stdin: &str) -> Run {
    let output = assert_cmd::Command::from_std(command).write_stdin(stdin).timeout(PATIENCE).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

impl Run {
    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
}
