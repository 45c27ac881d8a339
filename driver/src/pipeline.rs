//! One running pipeline.
//!
//! The driver keeps both ends of each pipe open until the stage at that end has succeeded. So no stage ever sees a
//! broken pipe or a truncated input: the first one to fail is the cause, and the others are killed unheard.

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use crate::error::{Error, Outcome, Result, report};
use crate::output::StagedOutput;
use crate::plan::{Destination, Pipeline};
use crate::system;

/// The status with which rucc's tools report a fault in themselves.
pub const INTERNAL_ERROR_STATUS: u8 = 4;

struct Process<'a> {
    program: &'a Path,
    child: Child,
    _input: Option<PipeReader>,
    _output: Option<PipeWriter>,
}

/// Dropping it kills what still runs, and removes the unfinished output.
pub struct RunningPipeline<'a> {
    pipeline: &'a Pipeline,
    processes: Vec<Process<'a>>,
    staged: Option<StagedOutput>,
}

/// Where the stages' messages go when they cannot go straight to standard error.
pub struct Capture {
    pub file: File,
    /// They will reach a terminal, though the stages cannot tell.
    pub colour: bool,
}

impl<'a> RunningPipeline<'a> {
    pub fn start(pipeline: &'a Pipeline, capture: Option<&Capture>) -> Result<Self> {
        let staged = match &pipeline.destination {
            Destination::Staged(path) => Some(StagedOutput::new(path)?),
            _ => None,
        };
        let mut running = Self { pipeline, processes: Vec::new(), staged };
        let output = running.staged.as_ref().map(StagedOutput::path).or(pipeline.destination.path());
        let mut input: Option<PipeReader> = None;
        for (stage, words) in pipeline.stages.iter().zip(pipeline.commands(output)) {
            let is_last = running.processes.len() + 1 == pipeline.stages.len();
            let (next_input, writer) = (!is_last).then(system::large_pipe).transpose()?.unzip();
            let mut command = Command::new(words[0]);
            command.args(&words[1..]);
            if let Some(reader) = &input {
                command.stdin(reader.try_clone()?);
            }
            if let Some(writer) = &writer {
                command.stdout(writer.try_clone()?);
            }
            if let Some(capture) = capture {
                command.stderr(capture.file.try_clone()?);
                command.args((capture.colour && stage.program.ends_with("rucc-cc1")).then_some("-fdiagnostics-color"));
            }
            let child = command.spawn().map_err(|cause| cannot_run(&stage.program, cause))?;
            running.processes.push(Process { program: &stage.program, child, _input: input, _output: writer });
            input = next_input;
        }
        Ok(running)
    }

    /// Collects the stages that have ended. Gives the outcome once all have succeeded or one has failed.
    pub fn poll(&mut self) -> Result<Option<Outcome>> {
        let mut index = 0;
        while let Some(process) = self.processes.get_mut(index) {
            match process.child.try_wait()? {
                None => index += 1,
                Some(status) if status.success() => drop(self.processes.remove(index)),
                Some(status) => return Ok(Some(explain_failure(process.program, status))),
            }
        }
        if !self.processes.is_empty() {
            return Ok(None);
        }
        self.staged.take().map(StagedOutput::commit).transpose()?;
        Ok(Some(Outcome::Success))
    }
}

impl Drop for RunningPipeline<'_> {
    fn drop(&mut self) {
        let mut killed = false;
        for process in &mut self.processes {
            let _ = process.child.kill();
            killed |= process.child.wait().is_ok_and(|status| status.signal().is_some());
        }
        // A tool that fails removes its own output, but one that is killed cannot.
        if let Destination::Direct(path) = &self.pipeline.destination
            && killed
            && fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_file())
        {
            let _ = fs::remove_file(path);
        }
    }
}

fn is_own_tool(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"rucc-"))
}

fn cannot_run(program: &Path, cause: io::Error) -> Error {
    let advice = match cause.kind() {
        io::ErrorKind::NotFound if is_own_tool(program) => "; rucc's four programs must be in one directory",
        io::ErrorKind::NotFound if program == "ld" => "; it is in the binutils package",
        _ => "",
    };
    Error(Error::file("run", program, cause).0 + advice)
}

/// Prints what the stage has not said itself.
fn explain_failure(program: &Path, status: ExitStatus) -> Outcome {
    let name = program.file_name().unwrap_or_default().display();
    match (status.code(), status.signal()) {
        // Only the reader of the driver's own output can have gone away.
        (_, Some(libc::SIGPIPE)) => Outcome::Failure,
        (_, Some(signal)) => {
            let signal_name = signal_hook::low_level::signal_name(signal).unwrap_or("unknown");
            report("error", format_args!("{name} was killed by signal {signal} ({signal_name})"));
            let from_outside = matches!(signal, libc::SIGHUP | libc::SIGINT | libc::SIGKILL | libc::SIGTERM);
            if from_outside { Outcome::Failure } else { Outcome::InternalError }
        }
        (Some(1), _) if is_own_tool(program) => Outcome::Failure,
        (Some(code), _) if is_own_tool(program) && code == i32::from(INTERNAL_ERROR_STATUS) => Outcome::InternalError,
        (code, _) => {
            report("error", format_args!("{name} returned {} exit status", code.unwrap_or_default()));
            Outcome::Failure
        }
    }
}
