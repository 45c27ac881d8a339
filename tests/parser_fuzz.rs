//! Feeds the parser mutated token sequences, and the expander what the parser accepts, looking for panics and hangs.
//!
//! `RUCC_FUZZ_RUNS` sets how many, `RUCC_FUZZ_SEED` the first seed, and `RUCC_FUZZ_SOURCES` a folder of C files to
//! mutate in place of the tests' own.

use fastrand::Rng;
use rucc_diagnostics::Diagnostics;
use rucc_options::Options;
use rucc_tokens::{Item, Name, Names, Places, Reader, Spot, TokenKind, Writer};
use std::cell::RefCell;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, panic, thread};

const MODES: &[&str] = &[
    "",
    "-O2 -Wall -Wextra -Wshadow -Wconversion -Wcast-qual",
    "-std=gnu2x",
    "-std=c2x -pedantic -O1 -Wall",
    "-std=gnu89 -pedantic -fms-extensions -fshort-enums",
];
const MOST_SAMPLES: usize = 1500;
const LONGEST_SAMPLE: usize = 3000;
/// Only a guard against hangs.
const TIME_LIMIT: Duration = Duration::from_secs(120);

type Token = (TokenKind, Name);

#[derive(Default)]
struct Samples {
    names: Names,
    files: Vec<Vec<Token>>,
}

fn c_files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| c_files(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|extension| extension == "c").then_some(path)),
    }
}

impl Samples {
    /// Adds a file's tokens, without those of the system's headers.
    fn add(&mut self, file: &Path) {
        let include = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
        let mut preprocessor = Command::new(env!("CARGO_BIN_EXE_rucc-cpp"));
        let stream = preprocessor.args(["--tokens", "-I", include]).arg(file).output().unwrap().stdout;
        let (mut reader, mut tokens) = (Reader::new(Box::new(Cursor::new(stream)), Names::default()), Vec::new());
        loop {
            match reader.next_item() {
                Item::Token(token) if token.kind == TokenKind::Eof => break,
                Item::Token(token) if !reader.places.expands_in_system_header(token.loc) => {
                    tokens.push((token.kind, self.names.intern(reader.names.bytes(token.name))));
                }
                _ => {}
            }
        }
        tokens.truncate(LONGEST_SAMPLE);
        self.files.extend((!tokens.is_empty()).then_some(tokens));
    }

    /// Swapping like for like keeps the syntax, and so reaches the checks behind it.
    fn mutated(&self, random: &mut Rng) -> Vec<Token> {
        let mut tokens = random.choice(&self.files).unwrap().clone();
        let most_changes = 1 << random.u8(..5);
        for _ in 0..random.usize(1..=most_changes) {
            let donor = if random.bool() { tokens.clone() } else { random.choice(&self.files).unwrap().clone() };
            let (start, from) = (random.usize(..tokens.len()), random.usize(..donor.len()));
            let end = tokens.len().min(start + random.usize(1..6));
            let like = donor[from..].iter().position(|token| token.0 == tokens[start].0).map(|index| from + index);
            match (random.u8(..8), like) {
                (0, _) if end - start < tokens.len() => _ = tokens.drain(start..end),
                (1, _) => _ = tokens.splice(start..start, donor[from..].iter().take(random.usize(1..9)).copied()),
                (2..5, Some(like)) => tokens[start] = donor[like],
                (5.., Some(like)) => {
                    let end = start + phrase(&tokens[start..]).len();
                    tokens.splice(start..end, phrase(&donor[like..]).iter().copied());
                }
                _ => tokens[start] = donor[from],
            }
        }
        tokens
    }

    fn stream(&self, tokens: &[Token]) -> Vec<u8> {
        let (bytes, places) = (SharedBytes::default(), Places::default());
        let mut writer = Writer::new(Box::new(bytes.clone()));
        for &(kind, name) in tokens {
            writer.token((kind, name, Spot::default()), false, &self.names, &places).unwrap();
        }
        writer.finish(&self.names, &places).unwrap();
        bytes.0.take()
    }

    fn text(&self, tokens: &[Token]) -> String {
        let spell = |&(kind, name): &Token| match kind {
            TokenKind::Pragma => "\n#pragma".into(),
            TokenKind::PragmaEnd => "\n".into(),
            _ => self.names.text(name),
        };
        tokens.iter().map(spell).collect::<Vec<_>>().join(" ")
    }
}

/// The first token, and what follows it up to a separator or a closing bracket at its level.
fn phrase(tokens: &[Token]) -> &[Token] {
    use TokenKind::*;
    let mut depth = 0;
    let end = tokens[1..].iter().position(|&(kind, _)| {
        depth += i32::from(matches!(kind, LeftParen | LeftBracket | LeftBrace));
        depth -= i32::from(matches!(kind, RightParen | RightBracket | RightBrace));
        depth < 0 || depth == 0 && matches!(kind, Comma | Semicolon)
    });
    &tokens[..=end.unwrap_or(0)]
}

#[derive(Clone, Default)]
struct SharedBytes(Rc<RefCell<Vec<u8>>>);

impl Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether the parser accepts the program.
fn compile(stream: Vec<u8>, options: &Options) -> bool {
    let mut diagnostics = Diagnostics::writing_to(Box::new(io::sink()), options);
    let parsed = rucc_parse::parse(Box::new(Cursor::new(stream)), options, &mut diagnostics);
    if !diagnostics.has_errors() {
        rucc_expand::expand(&parsed.unit, &parsed.names, options, &mut Vec::new());
    }
    !diagnostics.has_errors()
}

#[test]
fn mutated_programs_end_in_code_or_errors() {
    let setting = |name, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (first, runs) = (setting("RUCC_FUZZ_SEED", 0), setting("RUCC_FUZZ_RUNS", 2000));
    let folder = std::env::var_os("RUCC_FUZZ_SOURCES");
    let mut files = c_files(folder.map_or(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests"), PathBuf::from));
    files.sort();
    let mut samples = Samples::default();
    files.iter().step_by(files.len().div_ceil(MOST_SAMPLES)).for_each(|file| samples.add(file));

    let (requests, queue) = mpsc::channel::<(Vec<u8>, usize)>();
    let (answer, answers) = mpsc::channel();
    let worker = move || {
        let parse = |mode: &&str| Options::parse(&mode.split_whitespace().map(String::from).collect::<Vec<_>>());
        let modes: Vec<Options> = MODES.iter().map(|mode| parse(mode).unwrap()).collect();
        for (stream, mode) in queue {
            _ = answer.send(panic::catch_unwind(panic::AssertUnwindSafe(|| compile(stream, &modes[mode]))).ok());
        }
    };
    thread::Builder::new().stack_size(1 << 30).spawn(worker).unwrap();

    let (mut accepted, mut failures) = (0, 0);
    for seed in first..first + runs {
        let mut random = Rng::with_seed(seed);
        let (tokens, mode) = (samples.mutated(&mut random), random.usize(..MODES.len()));
        requests.send((samples.stream(&tokens), mode)).unwrap();
        let outcome = answers.recv_timeout(TIME_LIMIT);
        if let Ok(Some(is_accepted)) = outcome {
            accepted += u64::from(is_accepted);
        } else {
            eprintln!("seed {seed}, mode '{}': {}", MODES[mode], samples.text(&tokens));
            assert!(outcome != Err(RecvTimeoutError::Timeout), "seed {seed} hangs");
            failures += 1;
        }
    }
    println!("{accepted} of {runs} accepted");
    assert_eq!(failures, 0);
    assert!(runs < 1000 || (1..runs).contains(&accepted), "the mutations must leave some programs valid, and not all");
}
