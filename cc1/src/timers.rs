//! `-ftime-report`: the time spent in each stage, summed over threads.

use crate::crash;
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub struct Timers {
    /// In the order of first use; `None` unless a report is wanted.
    totals: Option<Mutex<Vec<(&'static str, Duration)>>>,
}

impl Timers {
    pub fn new(is_wanted: bool) -> Self {
        Self { totals: is_wanted.then(Mutex::default) }
    }

    /// Runs `work` as the stage `name`, for the report and for any internal error.
    pub fn stage<T>(&self, name: &'static str, function: Option<&[u8]>, work: impl FnOnce() -> T) -> T {
        crash::enter(name, function);
        let Some(totals) = &self.totals else { return work() };
        let start = Instant::now();
        let result = work();
        let elapsed = start.elapsed();
        let mut totals = totals.lock().unwrap();
        match totals.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += elapsed,
            None => totals.push((name, elapsed)),
        }
        result
    }

    pub fn report(self) {
        let Some(totals) = self.totals else { return };
        let totals = totals.into_inner().unwrap();
        let sum: Duration = totals.iter().map(|&(_, time)| time).sum();
        eprintln!("\n{:24} {:>10} {:>6}", "Time variable", "wall ms", "share");
        for (name, time) in totals.into_iter().chain([("TOTAL", sum)]) {
            eprintln!(" {name:23} {:10.2} {:5.1}%", time.as_secs_f64() * 1e3, 100.0 * time.div_duration_f64(sum));
        }
    }
}
