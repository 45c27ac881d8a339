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
    /// Whether each warning is on after the pragmas so far.
    pub are_on: [bool; Warning::ALL.len()],
    /// For each warning, where its level changes, in order. `None` goes back to the command line's.
    changes: Vec<Vec<(Loc, Option<WarningLevel>)>>,
    /// The level that each `Set` replaced, for `Pop` to restore.
    undo: Vec<(Warning, Option<WarningLevel>)>,
    /// The length of `undo` at each open `Push`.
    pushes: Vec<usize>,
}

impl Levels {
    pub fn new(settings: WarningSettings) -> Self {
        let are_on = std::array::from_fn(|index| settings.level(Warning::ALL[index]) != WarningLevel::Ignored);
        Self { settings, are_on, changes: vec![Vec::new(); Warning::ALL.len()], undo: Vec::new(), pushes: Vec::new() }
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
                for (warning, level) in self.undo.split_off(kept).into_iter().rev() {
                    self.change(warning, loc, level);
                }
            }
            Pragma::Set(warning, level) => {
                self.undo.push((warning, self.by_pragma(warning, loc)));
                self.change(warning, loc, Some(level));
            }
        }
    }

    fn change(&mut self, warning: Warning, loc: Loc, level: Option<WarningLevel>) {
        self.changes[warning as usize].push((loc, level));
        let level = level.unwrap_or_else(|| self.settings.level(warning));
        self.are_on[warning as usize] = level != WarningLevel::Ignored;
    }
}
