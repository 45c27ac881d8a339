//! `rucc-as`: the one place that knows the system assembler. It finds GNU `as`, spells its options, and becomes it.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use clap::Parser;

/// Assembles x86-64 code with the system's GNU assembler.
#[derive(Parser)]
#[command(name = "rucc-as", version)]
struct Arguments {
    /// The object file to write
    #[arg(short, value_name = "FILE", allow_hyphen_values = true)]
    output: PathBuf,
    /// Search DIR for the files named by .include and .incbin
    #[arg(short = 'I', value_name = "DIR", allow_hyphen_values = true)]
    include: Vec<PathBuf>,
    /// Record the lines of the assembly source as debug information
    #[arg(long)]
    debug: bool,
    /// Look for `as` in DIR before PATH
    #[arg(long, value_name = "DIR")]
    search: Vec<PathBuf>,
    /// The assembly source [default: standard input]
    input: Option<PathBuf>,
    /// Options passed to `as` unchanged
    #[arg(last = true)]
    assembler_options: Vec<OsString>,
}

impl Arguments {
    fn command(&self) -> Command {
        let found = self.search.iter().find_map(|directory| which::which(directory.join("as")).ok());
        let mut command = Command::new(found.unwrap_or_else(|| "as".into()));
        command.arg("--64");
        if self.debug {
            command.arg("--gdwarf-5");
        }
        for directory in &self.include {
            command.arg("-I").arg(directory);
        }
        command.args(&self.assembler_options).arg("-o").arg(&self.output).args(&self.input);
        command
    }
}

pub fn main() -> ExitCode {
    let error = Arguments::parse().command().exec();
    eprintln!("rucc-as: error: cannot run the assembler 'as': {error}; it is in the binutils package");
    ExitCode::FAILURE
}
