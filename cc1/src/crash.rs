//! Turns a panic into an internal error that names the pass and the function.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::{Cell, RefCell};

/// gcc's exit status for an internal error.
const INTERNAL_ERROR: i32 = 4;

thread_local! {
    static PASS: Cell<&'static str> = const { Cell::new("start-up") };
    static FUNCTION: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Records what this thread is about to do.
pub fn enter(pass: &'static str, function: Option<&[u8]>) {
    PASS.set(pass);
    FUNCTION.with_borrow_mut(|name| function.unwrap_or_default().clone_into(name));
}

pub fn install_handler() {
    std::panic::set_hook(Box::new(|panic| {
        let function = FUNCTION.with_borrow(|name| match &name[..] {
            [] => String::new(),
            name => format!(", function '{}'", String::from_utf8_lossy(name)),
        });
        let cause = panic.payload_as_str().unwrap_or("unknown cause");
        let source = panic.location().map_or(String::new(), |at| format!(" ({}:{})", at.file(), at.line()));
        eprintln!("rucc-cc1: internal compiler error in pass '{}'{function}: {cause}{source}", PASS.get());
        let backtrace = Backtrace::capture();
        if backtrace.status() == BacktraceStatus::Captured {
            eprintln!("{backtrace}");
        }
        std::process::exit(INTERNAL_ERROR)
    }));
}
