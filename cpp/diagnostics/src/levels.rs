//! The level of each warning at each position, from the command line and `#pragma GCC diagnostic`.

use rucc_options::{Warning, WarningLevel, WarningSettings};
use rucc_tokens::Loc;

pub enum Pragma {
    Push,
    Pop,
    Set(Warning, WarningLevel),
}

pub struct Levels {
    pub settings: WarningSettings,
    /// For each warning, where its level changes, in order. `None` goes back to the command line's.
    changes: Vec<Vec<(Loc, Option<WarningLevel>)>>,
    /// The level that each `Set` replaced, for `Pop` to restore.
    undo: Vec<(Warning, Option<WarningLevel>)>,
    /// The length of `undo` at each open `Push`.
    pushes: Vec<usize>,
}

impl Levels {
    pub fn new(settings: WarningSettings) -> Self {
        Self { settings, changes: vec![Vec::new(); Warning::ALL.len()], undo: Vec::new(), pushes: Vec::new() }
    }

    pub fn by_command_line(&self, warning: Option<Warning>) -> WarningLevel {
        match warning {
            Some(warning) => self.settings.level(warning),
            None if self.settings.all_errors => WarningLevel::Error,
            None => WarningLevel::Warning,
        }
    }

    pub fn by_pragma(&self, warning: Warning, loc: Loc) -> Option<WarningLevel> {
        let changes = &self.changes[warning as usize];
        changes[..changes.partition_point(|&(start, _)| start <= loc)].last()?.1
    }

    pub fn apply(&mut self, loc: Loc, pragma: Pragma) {
        match pragma {
            Pragma::Push => self.pushes.push(self.undo.len()),
            Pragma::Pop => {
                let kept = self.pushes.pop().unwrap_or(0);
                for (warning, level) in self.undo.drain(kept..).rev() {
                    self.changes[warning as usize].push((loc, level));
                }
            }
            Pragma::Set(warning, level) => {
                self.undo.push((warning, self.by_pragma(warning, loc)));
                self.changes[warning as usize].push((loc, Some(level)));
            }
        }
    }
}
