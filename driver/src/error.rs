//! The driver's own messages, and how a run ends.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

/// A message for the user, without the `rucc: error: ` before it.
#[derive(Debug)]
pub struct Error(pub String);

pub type Result<T> = std::result::Result<T, Error>;

/// Returns an `Error` with a formatted message.
macro_rules! fail {
    ($($message:tt)*) => { return Err($crate::error::Error(format!($($message)*))) };
}
pub(crate) use fail;

impl Error {
    /// `cannot <action> '<path>': <cause>`.
    pub fn file(action: &str, path: &Path, cause: io::Error) -> Self {
        Self(format!("cannot {action} '{}': {}", path.display(), Self::from(cause).0))
    }

    pub fn report(&self) {
        report("error", &self.0);
    }
}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        let text = cause.to_string();
        Self(text.split(" (os error ").next().unwrap_or_default().to_owned())
    }
}

pub fn report(severity: &str, message: impl Display) {
    print_to_stderr(format!("rucc: {severity}: {message}\n").as_bytes());
}

/// Writes in one piece. A closed standard error is no reason to stop.
pub fn print_to_stderr(text: &[u8]) {
    let _ = io::stderr().write_all(text);
}

/// How a command or the whole run ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Success,
    /// Something failed, and the reason has been printed.
    Failure,
    /// A tool crashed or found a fault in itself.
    InternalError,
    /// The driver got this signal.
    Interrupted(i32),
}
