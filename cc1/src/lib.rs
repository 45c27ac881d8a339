//! The compiler proper: the preprocessor's tokens in, assembly out.

mod crash;
mod dumps;
mod passes;
mod runner;
mod threads;
mod timers;

use clap::Parser;
use dumps::Dumps;
use rucc_debug::Source;
use rucc_diagnostics::Diagnostics;
use rucc_options::{Flag, Options};
use rucc_parse::Parsed;
use rucc_tokens::Message;
use runner::Runner;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::process::ExitCode;
use timers::Timers;

/// Compiles the tokens that `rucc-cpp --tokens` writes to standard input.
#[derive(Parser)]
#[command(name = "rucc-cc1", version)]
struct Arguments {
    /// Write the assembly here rather than to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What the names of dump files begin with
    #[arg(long, value_name = "NAME", default_value = "a")]
    dump_base: PathBuf,
    /// Show the machine modes
    #[arg(long)]
    print_modes: bool,
    /// Show how the target does each operation in each mode
    #[arg(long)]
    print_capabilities: bool,
    /// Options in gcc's spelling: -std=, -O, -f, -m, -W and -g
    #[arg(last = true)]
    settings: Vec<String>,
}

enum Failure {
    /// The diagnostics have told the user.
    Reported,
    Plain(String),
}

impl From<String> for Failure {
    fn from(text: String) -> Self {
        Self::Plain(text)
    }
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    crash::install_handler();
    match threads::with_deep_stack(|| run(&arguments)) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Reported) => {}
        Err(Failure::Plain(text)) => eprintln!("rucc-cc1: error: {text}"),
    }
    ExitCode::FAILURE
}

fn run(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.print_modes || arguments.print_capabilities {
        let table =
            if arguments.print_modes { rucc_modes::describe_all() } else { rucc_lower::describe_capabilities() };
        return write_output(arguments, |output| output.write_all(table.as_bytes()));
    }
    let options = Options::parse(&arguments.settings)?;
    let dumps = Dumps::new(&arguments.dump_base, &options.rtl_dumps)?;
    let timers = Timers::new(options.has(Flag::TimeReport));
    let mut diagnostics = Diagnostics::new(&options);
    let compiled = compile(arguments, &options, &dumps, &timers, &mut diagnostics);
    diagnostics.finish();
    dumps.write_rtl()?;
    timers.report();
    compiled
}

fn compile(
    arguments: &Arguments,
    options: &Options,
    dumps: &Dumps,
    timers: &Timers,
    diagnostics: &mut Diagnostics,
) -> Result<(), Failure> {
    let parsed = timers.stage("parse", None, || rucc_parse::parse(Box::new(io::stdin()), options, diagnostics));
    // Freeing the tree piece by piece would only delay the exit.
    let Parsed { unit, names, places } = &*Box::leak(Box::new(parsed));
    let mut report = |messages: Vec<Message>| {
        diagnostics.set_function(None);
        for message in messages {
            diagnostics.report(message, places, names);
        }
        if diagnostics.has_errors() { Err(Failure::Reported) } else { Ok(()) }
    };
    report(Vec::new())?;
    if options.has(Flag::DumpTreeOriginal) {
        dumps.write("original", &rucc_tree::dump_original(unit, names))?;
    }
    if options.has(Flag::DumpTranslationUnit) {
        dumps.write("tu", &rucc_tree::dump_translation_unit(unit, names))?;
    }
    if options.has(Flag::SyntaxOnly) {
        return Ok(());
    }
    let mut messages = Vec::new();
    let mut module = timers.stage("expand", None, || rucc_expand::expand(unit, names, options, &mut messages));
    report(messages)?;
    report(timers.stage("profile", None, || rucc_profile::run(&mut module, places, &arguments.dump_base))?)?;
    report(write_output(arguments, |output| {
        Runner { dumps, timers, source: Source { unit, names, places } }.run(module, output)
    })?)
}

fn write_output<T>(arguments: &Arguments, write: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T, Failure> {
    let output = match &arguments.output {
        Some(path) => File::create(path),
        None => io::stdout().as_fd().try_clone_to_owned().map(File::from),
    };
    output.and_then(|mut output| write(&mut output)).map_err(|error| match &arguments.output {
        Some(path) => format!("cannot write {}: {error}", path.display()).into(),
        // The reader has the cause to report.
        None if error.kind() == io::ErrorKind::BrokenPipe => Failure::Reported,
        None => format!("cannot write the output: {error}").into(),
    })
}
