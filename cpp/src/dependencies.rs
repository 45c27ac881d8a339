//! Collects the files that were read, and writes them as a make rule in gcc's layout.

use crate::command_line::{CommandLine, Deps};
use rustc_hash::FxHashSet;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const LINE_WIDTH: usize = 72;

pub struct Dependencies {
    wanted: Option<Deps>,
    files: Vec<Vec<u8>>,
    seen: FxHashSet<Vec<u8>>,
}

impl Dependencies {
    pub fn new(command_line: &CommandLine) -> Self {
        let mut dependencies = Self { wanted: command_line.deps, files: Vec::new(), seen: FxHashSet::default() };
        if command_line.input != "-" {
            dependencies.add(command_line.input.as_bytes(), false);
        }
        dependencies
    }

    pub fn add(&mut self, mut path: &[u8], system: bool) {
        if self.wanted.is_none_or(|wanted| system && wanted == Deps::User) {
            return;
        }
        while let Some(rest) = path.strip_prefix(b"./") {
            path = &rest[rest.iter().take_while(|&&byte| byte == b'/').count()..];
        }
        if self.seen.insert(path.into()) {
            self.files.push(quoted_for_make(path));
        }
    }

    pub fn rule(&self, command_line: &CommandLine) -> Vec<u8> {
        let mut rule = Rule::default();
        targets(command_line).iter().for_each(|target| rule.add_word(target));
        rule.text.push(b':');
        rule.column += 1;
        self.files.iter().for_each(|file| rule.add_word(file));
        rule.text.push(b'\n');
        if command_line.deps_phony {
            for header in self.files.iter().skip(usize::from(command_line.input != "-")) {
                rule.text.extend([header, &b":\n"[..]].concat());
            }
        }
        rule.text
    }
}

#[derive(Default)]
struct Rule {
    text: Vec<u8>,
    column: usize,
}

impl Rule {
    fn add_word(&mut self, word: &[u8]) {
        if self.column != 0 {
            if self.column + word.len() > LINE_WIDTH {
                self.text.extend(b" \\\n");
                self.column = 0;
            }
            self.text.push(b' ');
            self.column += 1;
        }
        self.text.extend(word);
        self.column += word.len();
    }
}

fn targets(command_line: &CommandLine) -> Vec<Vec<u8>> {
    let plain = command_line.deps_target.iter().map(|target| target.as_bytes().to_vec());
    let quoted = command_line.deps_quoted_target.iter().map(|target| quoted_for_make(target.as_bytes()));
    let mut targets: Vec<_> = plain.chain(quoted).collect();
    if targets.is_empty() {
        let stem = Path::new(&command_line.input).file_stem().unwrap_or_default().as_bytes();
        targets.push(if command_line.input == "-" { b"-".into() } else { quoted_for_make(&[stem, b".o"].concat()) });
    }
    targets
}

/// Backslashes are special to make only before a blank, where they are doubled.
fn quoted_for_make(name: &[u8]) -> Vec<u8> {
    let mut quoted = Vec::with_capacity(name.len());
    let mut backslashes = 0;
    for &byte in name {
        match byte {
            b' ' | b'\t' => quoted.extend(std::iter::repeat_n(b'\\', backslashes + 1)),
            b'#' => quoted.push(b'\\'),
            b'$' => quoted.push(b'$'),
            _ => {}
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
        quoted.push(byte);
    }
    quoted
}
