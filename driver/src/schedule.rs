//! Runs jobs, several at once where make's jobserver or the machine allows, on one thread that sleeps between signals.
//!
//! The messages of jobs that run together are held back, and printed in the order of the command line.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Seek};
use std::slice;

use jobserver::{Acquired, Client, FromEnvErrorKind};
use signal_hook::iterator::Signals;

use crate::error::{Outcome, Result, print_to_stderr};
use crate::invocation::Invocation;
use crate::pipeline::{Capture, RunningPipeline};
use crate::plan::{Job, Pipeline};
use crate::system;
use crate::table::Switch;

/// How many jobs may start after the oldest unfinished one. Each holds a descriptor until its messages are printed.
const MAX_JOBS_AHEAD: usize = 64;

/// What bounds the number of jobs that run at once.
enum Limit {
    Count(usize),
    Jobserver(Client),
}

pub struct Scheduler {
    limit: Limit,
    /// One for each running job but the first.
    tokens: Vec<Acquired>,
    signals: Signals,
    verbose: bool,
    colour: bool,
}

struct StartedJob<'a> {
    remaining: slice::Iter<'a, Pipeline>,
    current: Option<RunningPipeline<'a>>,
    capture: Option<Capture>,
    outcome: Option<Outcome>,
}

impl Limit {
    fn from_environment() -> Self {
        match system::jobserver() {
            Ok(client) => Self::Jobserver(client),
            Err(error) if matches!(error.kind(), FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => {
                Self::Count(std::thread::available_parallelism().map_or(1, usize::from))
            }
            // A parallel make that keeps its jobserver from this command has filled the machine already.
            Err(_) => Self::Count(1),
        }
    }
}

impl Scheduler {
    pub fn new(invocation: &Invocation) -> Result<Self> {
        let several = invocation.sources().count() > 1;
        Ok(Self {
            limit: if several { Limit::from_environment() } else { Limit::Count(1) },
            tokens: Vec::new(),
            signals: system::catch_signals()?,
            verbose: invocation.has(Switch::Verbose),
            colour: several && invocation.options.warnings.colour.is_none() && stderr_takes_colour(),
        })
    }

    /// Runs every job, even after one has failed, and gives the worst outcome.
    pub fn run(&mut self, jobs: &[Job], independent: bool) -> Outcome {
        let together = independent && jobs.len() > 1 && !matches!(self.limit, Limit::Count(1));
        let mut waiting = jobs.iter().peekable();
        let mut started: VecDeque<StartedJob> = VecDeque::new();
        let mut worst = Outcome::Success;
        loop {
            started.iter_mut().for_each(|job| job.advance(self.verbose));
            while let Some(outcome) = started.front().and_then(|job| job.outcome) {
                worst = worst.max(outcome);
                started.pop_front().into_iter().for_each(StartedJob::print_messages);
            }
            let running = started.iter().filter(|job| job.outcome.is_none()).count();
            self.tokens.truncate(running.saturating_sub(1));
            if waiting.peek().is_some()
                && (running == 0 || together && started.len() < MAX_JOBS_AHEAD && self.make_room(running))
            {
                // Without a file to hold them, the messages are merely out of order.
                let file = together.then(tempfile::tempfile).and_then(io::Result::ok);
                let capture = file.map(|file| Capture { file, colour: self.colour });
                started.extend(waiting.next().map(|job| StartedJob::new(job, capture)));
                continue;
            }
            let mut signals = if running == 0 { self.signals.pending() } else { self.signals.wait() };
            if let Some(signal) = signals.find(|&signal| signal != libc::SIGCHLD) {
                return Outcome::Interrupted(signal);
            }
            if running == 0 {
                return worst;
            }
        }
    }

    /// Whether one more job may start now.
    fn make_room(&mut self, running: usize) -> bool {
        match &self.limit {
            Limit::Count(count) => running < *count,
            Limit::Jobserver(client) => {
                client.try_acquire().ok().flatten().map(|token| self.tokens.push(token)).is_some()
            }
        }
    }
}

fn stderr_takes_colour() -> bool {
    io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none()
        && std::env::var_os("TERM").is_some_and(|terminal| terminal != "dumb")
}

impl<'a> StartedJob<'a> {
    fn new(job: &'a Job, capture: Option<Capture>) -> Self {
        Self { remaining: job.iter(), current: None, capture, outcome: None }
    }

    fn advance(&mut self, verbose: bool) {
        if self.outcome.is_none() {
            self.outcome = self.try_advance(verbose).unwrap_or_else(|error| {
                error.report();
                Some(Outcome::Failure)
            });
        }
        if self.outcome.is_some() {
            self.current = None;
        }
    }

    /// Starts the next pipeline if the current one has succeeded. Gives the outcome once there is nothing more to run.
    fn try_advance(&mut self, verbose: bool) -> Result<Option<Outcome>> {
        if let Some(current) = &mut self.current {
            match current.poll()? {
                Some(Outcome::Success) => {}
                unfinished_or_failed => return Ok(unfinished_or_failed),
            }
        }
        let Some(pipeline) = self.remaining.next() else { return Ok(Some(Outcome::Success)) };
        if verbose {
            print_to_stderr(&pipeline.display());
        }
        self.current = Some(RunningPipeline::start(pipeline, self.capture.as_ref())?);
        Ok(None)
    }

    fn print_messages(self) {
        if let Some(Capture { mut file, .. }) = self.capture {
            let _ = file.rewind().and_then(|()| io::copy(&mut file, &mut io::stderr()));
        }
    }
}
