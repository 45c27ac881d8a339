//! `rucc`: reads gcc's command line, and runs the preprocessor, the compiler, the assembler and the linker.
//!
//! The driver knows no C. `table` and `invocation` read the arguments; `stages` and `link` turn them into the
//! commands of a `plan`; `schedule` and `pipeline` run those, and leave nothing behind when one fails.

mod compilation;
mod error;
mod invocation;
mod language;
mod link;
mod names;
mod output;
mod pipeline;
mod plan;
mod queries;
mod response_file;
mod schedule;
mod stages;
mod system;
mod table;
mod toolchain;

use std::process::ExitCode;

use error::{Outcome, Result};
use invocation::Invocation;
use table::Switch;
use toolchain::Toolchain;

pub fn main() -> ExitCode {
    match run() {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Failure) => ExitCode::FAILURE,
        Ok(Outcome::InternalError) => ExitCode::from(pipeline::INTERNAL_ERROR_STATUS),
        Ok(Outcome::Interrupted(signal)) => {
            // Dying of the same signal tells make and the shell to stop too.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
            ExitCode::FAILURE
        }
        Err(error) => {
            error.report();
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<Outcome> {
    let invocation = Invocation::parse(&response_file::expand(std::env::args_os().skip(1))?)?;
    let toolchain = Toolchain::new(&invocation)?;
    let shows_commands = invocation.has(Switch::Verbose) || invocation.has(Switch::DryRun);
    if shows_commands {
        error::print_to_stderr(queries::banner().as_bytes());
    }
    if let Some((query, subject)) = &invocation.query {
        queries::answer(*query, subject, &invocation, &toolchain)?;
        return Ok(Outcome::Success);
    }
    if shows_commands && invocation.inputs.is_empty() {
        return Ok(Outcome::Success);
    }
    // A command that only links is often given the C++ options of the rest of the project.
    if invocation.sources().next().is_some() && !invocation.options.warnings.silent {
        for notice in &invocation.options.notices {
            if invocation.options.warnings.all_errors {
                error::fail!("{notice} [-Werror]");
            }
            error::report("warning", notice);
        }
    }
    compilation::run(&invocation, &toolchain)
}
