//! Plans the whole run, checks that it destroys no input, and runs it: first every source, then the link.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rucc_options::Flag;
use tempfile::TempDir;

use crate::error::{Error, Outcome, Result, fail, print_to_stderr, report};
use crate::invocation::{Goal, Input, Invocation, Source};
use crate::language::Language;
use crate::names::{as_operand, with_suffix};
use crate::plan::{Destination, Job, Pipeline};
use crate::schedule::Scheduler;
use crate::stages::Unit;
use crate::table::Switch;
use crate::toolchain::Toolchain;
use crate::{link, response_file};

/// A link with more bytes of arguments goes through a response file. Linux allows at least twice as many.
const MAX_COMMAND_BYTES: usize = 64 * 1024;

const PROFILE_RUNTIME: &str = include_str!("../runtime/profile.c");

/// A regular file's device and inode.
type FileId = (u64, u64);

struct Compilation<'a> {
    invocation: &'a Invocation,
    toolchain: &'a Toolchain<'a>,
    jobs: Vec<Job>,
    linker_inputs: Vec<OsString>,
    input_files: Vec<FileId>,
    dependency_files: Vec<PathBuf>,
    /// Some input cannot be read. The others are still compiled, but not linked.
    incomplete: bool,
    scratch: Option<TempDir>,
}

pub fn run(invocation: &Invocation, toolchain: &Toolchain) -> Result<Outcome> {
    if invocation.inputs.is_empty() {
        fail!("no input files");
    }
    if invocation.output.is_some()
        && !matches!(invocation.goal, Goal::Link | Goal::Check)
        && invocation.sources().count() > 1
    {
        fail!("cannot specify '-o' with '-c', '-S' or '-E' with multiple files");
    }
    // It catches signals from here on, so it comes before the first temporary file.
    let mut scheduler = Scheduler::new(invocation)?;
    let mut compilation = Compilation::new(invocation, toolchain);
    for input in &invocation.inputs {
        compilation.add(input)?;
    }
    let link = compilation.link()?;
    compilation.check_outputs(&link)?;

    let mut outcome = if compilation.incomplete { Outcome::Failure } else { Outcome::Success };
    if invocation.has(Switch::DryRun) {
        compilation.jobs.iter().flatten().chain(&link).for_each(|pipeline| print_to_stderr(&pipeline.display()));
        return Ok(outcome);
    }
    outcome = outcome.max(scheduler.run(&compilation.jobs, compilation.jobs_are_independent()));
    if outcome == Outcome::Success {
        outcome = scheduler.run(&[link], false);
    }
    Ok(outcome)
}

impl<'a> Compilation<'a> {
    fn new(invocation: &'a Invocation, toolchain: &'a Toolchain) -> Self {
        Self {
            invocation,
            toolchain,
            jobs: Vec::new(),
            linker_inputs: Vec::new(),
            input_files: Vec::new(),
            dependency_files: Vec::new(),
            incomplete: false,
            scratch: None,
        }
    }

    fn add(&mut self, input: &Input) -> Result<()> {
        match input {
            Input::LinkerArgument(argument) => self.linker_inputs.push(argument.clone()),
            Input::LinkerFile(path) | Input::Source(Source { path, .. }) if !self.note_input_file(path) => {}
            Input::LinkerFile(path) if self.invocation.goal == Goal::Link => self.linker_inputs.push(path.into()),
            Input::LinkerFile(path) => warn_unused(path),
            Input::Source(source) => self.add_source(source)?,
        }
        Ok(())
    }

    /// Returns whether the file is there, and reports it if not.
    fn note_input_file(&mut self, path: &Path) -> bool {
        if path == "-" {
            return true;
        }
        let cause = match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => std::io::ErrorKind::IsADirectory.into(),
            Ok(metadata) => {
                self.input_files.extend(file_id(&metadata));
                return true;
            }
            Err(cause) => cause,
        };
        report("error", format_args!("{}: {}", path.display(), Error::from(cause).0));
        self.incomplete = true;
        false
    }

    fn add_source(&mut self, source: &Source) -> Result<()> {
        let unit = Unit::new(self.invocation, self.toolchain, source);
        let job = if !unit.is_linked() {
            unit.job()
        } else if self.invocation.save_temps.is_some() {
            let object = unit.names.auxiliary("o");
            self.linker_inputs.push(object.clone().into());
            unit.to_object(Destination::Staged(object))
        } else {
            let name = OsString::from_iter([format!("{}-", self.jobs.len()).as_ref(), unit.names.stem()]);
            let object = with_suffix(self.scratch()?.join(name), "o");
            self.linker_inputs.push(object.clone().into());
            unit.to_object(Destination::Direct(object))
        };
        if job.is_empty() {
            warn_unused(&source.path);
        }
        self.dependency_files.extend(unit.dependency_file());
        self.jobs.push(job);
        Ok(())
    }

    /// A private directory that is removed with the compilation.
    fn scratch(&mut self) -> Result<&Path> {
        let make_in = |parent: &Path| tempfile::Builder::new().prefix("rucc-").tempdir_in(parent);
        let parent = std::env::temp_dir();
        let directory = match self.scratch.take() {
            Some(directory) => directory,
            None => make_in(&parent)
                .or_else(|cause| make_in(Path::new("/tmp")).map_err(|_| cause))
                .map_err(|cause| Error::file("create a temporary directory in", &parent, cause))?,
        };
        Ok(self.scratch.insert(directory).path())
    }

    /// Stands in for libgcov, whose records are tied to one version of gcc.
    fn add_profile_runtime(&mut self) -> Result<()> {
        let names_libgcov = self.linker_inputs.extract_if(.., |input| input == "-lgcov").count() > 0;
        if !(names_libgcov || self.invocation.options.has(Flag::ProfileArcs))
            || self.invocation.has(Switch::Relocatable)
        {
            return Ok(());
        }
        let source = Source { path: self.scratch()?.join("profile.c"), language: Language::C };
        fs::write(&source.path, PROFILE_RUNTIME).map_err(|cause| Error::file("write", &source.path, cause))?;
        let invocation = self.invocation.for_runtime();
        let object = source.path.with_extension("o");
        self.jobs.push(Unit::new(&invocation, self.toolchain, &source).to_object(Destination::Direct(object.clone())));
        self.linker_inputs.push(object.into());
        Ok(())
    }

    /// The link, or an empty job if there is none.
    fn link(&mut self) -> Result<Job> {
        let only_headers = self.invocation.sources().next().is_some()
            && self.invocation.inputs.iter().all(|input| match input {
                Input::Source(source) => !Unit::new(self.invocation, self.toolchain, source).is_linked(),
                Input::LinkerFile(_) => false,
                Input::LinkerArgument(_) => true,
            });
        if self.invocation.goal != Goal::Link || self.incomplete || only_headers {
            return Ok(Job::new());
        }
        self.add_profile_runtime()?;
        let mut ld = link::command(self.invocation, self.toolchain, &self.linker_inputs)?;
        let bytes: usize = ld.arguments.iter().map(|argument| argument.len() + 1 + size_of::<usize>()).sum();
        if bytes > MAX_COMMAND_BYTES && !self.invocation.has(Switch::DryRun) {
            let file = self.scratch()?.join("link-arguments");
            fs::write(&file, response_file::join(&ld.arguments)).map_err(|cause| Error::file("write", &file, cause))?;
            ld.arguments = vec![OsString::from_iter(["@".as_ref(), file.as_os_str()])];
        }
        // The linker records the output's name in what it writes, so the output cannot be staged.
        let output = as_operand(self.invocation.output.as_deref().unwrap_or(Path::new("a.out")));
        Ok(vec![Pipeline { stages: vec![ld], destination: Destination::Direct(output) }])
    }

    /// What the sources' jobs write, with `None` for standard output.
    fn outputs(&self) -> impl Iterator<Item = Option<&Path>> {
        let destinations = self.jobs.iter().flatten().map(|pipeline| pipeline.destination.path());
        destinations.chain(self.dependency_files.iter().map(|file| Some(file.as_path())))
    }

    fn check_outputs(&self, link: &Job) -> Result<()> {
        for output in self.outputs().chain(link.iter().map(|pipeline| pipeline.destination.path())).flatten() {
            if fs::metadata(output).ok().and_then(|it| file_id(&it)).is_some_and(|id| self.input_files.contains(&id)) {
                fail!("input file '{}' is the same as output file", output.display());
            }
        }
        Ok(())
    }

    /// Whether the jobs give the same result in any order.
    fn jobs_are_independent(&self) -> bool {
        let mut seen = BTreeSet::new();
        self.outputs().all(|output| output == Some(Path::new("/dev/null")) || seen.insert(output))
    }
}

fn file_id(metadata: &fs::Metadata) -> Option<FileId> {
    metadata.is_file().then(|| (metadata.dev(), metadata.ino()))
}

fn warn_unused(path: &Path) {
    report("warning", format_args!("{}: linker input file unused because linking not done", path.display()));
}
