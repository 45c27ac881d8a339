//! Threads: how many may run, and stacks deep enough for the nesting that the parser allows.

use jobserver::{Acquired, Client};
use std::sync::{LazyLock, Mutex};
use std::thread::{self, Builder};

/// Only the part that is touched costs memory.
const FRONT_END_STACK: usize = 1 << 30;
const PASS_STACK: usize = 256 << 20;
/// A thread must have about this many instructions to pay for its start and its cold caches.
const INSNS_PER_THREAD: usize = 20_000;
const MAX_THREADS: usize = 16;

pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let thread = Builder::new().stack_size(FRONT_END_STACK).spawn_scoped(scope, work);
        thread.expect("no memory for the stack").join().expect("a panic ends the process")
    })
}

enum Jobs {
    Unlimited,
    Shared(Client),
    /// Make is running jobs in parallel, but keeps its jobserver from us.
    Withheld,
}

static JOBS: LazyLock<Jobs> = LazyLock::new(|| {
    // SAFETY: nothing else in the process uses the descriptors, and they are checked to be pipes.
    let found = unsafe { Client::from_env_ext(true) };
    match found.client {
        Ok(client) => Jobs::Shared(client),
        Err(_) if found.var.is_some_and(|(_, flags)| flags.to_string_lossy().contains("--jobserver")) => Jobs::Withheld,
        Err(_) => Jobs::Unlimited,
    }
});

/// Leave to run further threads, for a job of `insn_count` instructions. Each holds make's token, if there is one.
fn permits(insn_count: usize) -> Vec<Option<Acquired>> {
    let useful = insn_count / INSNS_PER_THREAD;
    if useful < 2 {
        return Vec::new();
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let permit = |_| match &*JOBS {
        Jobs::Unlimited => Some(None),
        Jobs::Shared(client) => client.try_acquire().ok().flatten().map(Some),
        Jobs::Withheld => None,
    };
    (1..useful.min(cores).min(MAX_THREADS)).map_while(permit).collect()
}

/// Does `work` on each item, started in order, on as many threads as are worth having.
pub fn for_each<T>(items: impl Iterator<Item = T> + Send, insn_count: usize, work: impl Fn(T) + Sync) {
    let items = Mutex::new(items);
    let drain = || std::iter::from_fn(|| items.lock().unwrap().next()).for_each(&work);
    thread::scope(|scope| {
        for permit in permits(insn_count) {
            // If it cannot start, this thread does its share.
            _ = Builder::new().stack_size(PASS_STACK).spawn_scoped(scope, move || {
                drain();
                drop(permit);
            });
        }
        drain();
    });
}
