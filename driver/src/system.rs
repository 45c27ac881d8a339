//! The few calls to Linux that the standard library does not offer. All of the driver's `unsafe` is here.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::AsRawFd;
use std::{mem, ptr};

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

/// Room for a typical file's tokens or assembly, so that a stage seldom waits for the next.
const PIPE_BYTES: libc::c_int = 1 << 20;

pub fn large_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    // SAFETY: the descriptor is open, and the call takes an integer. If it is refused, the pipe keeps its size.
    unsafe { libc::fcntl(writer.as_raw_fd(), libc::F_SETPIPE_SZ, PIPE_BYTES) };
    Ok((reader, writer))
}

/// Catches the ends of children, and the requests to stop that the parent has not set to be ignored, as `nohup` does.
pub fn catch_signals() -> io::Result<Signals> {
    let requests = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let signals = Signals::new(requests.chain([SIGCHLD]))?;
    // SAFETY: the set is plain data that `sigemptyset` initializes, and no old mask is asked for.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, SIGCHLD);
        libc::sigprocmask(libc::SIG_UNBLOCK, &set, ptr::null_mut());
    }
    Ok(signals)
}

fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: the action is plain data, and without a new action the call only fills in the current one.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// make's jobserver. Call this before opening any file, which could take the number of a descriptor that make closed.
pub fn jobserver() -> Result<jobserver::Client, jobserver::FromEnvError> {
    // SAFETY: nothing else in the process owns the descriptors, and they are checked to be pipes.
    unsafe { jobserver::Client::from_env_ext(true) }.client
}
