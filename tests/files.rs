//! Runs the C files under `programs/`, `messages/` and `code/`. Each file's comments say what to expect:
//!
//! - `// flags: ...` adds options.
//! - A program passes by exiting 0, at each level.
//! - `// error: text` or `// warning: text` expects such a message on its line; any other message is a failure.
//! - `// asm: text` and `// not-asm: text` describe the `-O2` assembly of the function that follows, and
//!   `// loop-asm: text` and `// not-loop-asm: text` that of its loops.

use assert_cmd::Command;
use libtest_mimic::{Arguments, Failed, Trial};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

const LEVELS: [&str; 5] = ["-O0", "-O1", "-O2", "-O3", "-Os"];
/// Only a guard against hangs.
const TIME_LIMIT: Duration = Duration::from_secs(300);

fn main() {
    let mut trials = Vec::new();
    for (name, file) in sources("programs") {
        for level in LEVELS {
            let file = file.clone();
            trials.push(Trial::test(format!("{name}{level}"), move || run_program(&file, level)));
        }
    }
    trials.extend(sources("messages").map(|(name, file)| Trial::test(name, move || check_messages(&file))));
    trials.extend(sources("code").map(|(name, file)| Trial::test(name, move || check_code(&file))));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")
}

/// The C files below a folder, each with its test's name.
fn sources(folder: &str) -> impl Iterator<Item = (String, PathBuf)> {
    fn walk(path: PathBuf) -> Vec<PathBuf> {
        let Ok(entries) = fs::read_dir(&path) else { return vec![path] };
        entries.flat_map(|entry| walk(entry.unwrap().path())).collect()
    }
    let mut files = walk(root().join(folder));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "c"));
    files.sort();
    files.into_iter().map(|file| (file.strip_prefix(root()).unwrap().with_extension("").display().to_string(), file))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The `// key: value` comments of a line.
fn directives(line: &str) -> impl Iterator<Item = (&str, &str)> {
    line.split("// ").skip(1).filter_map(|comment| comment.split_once(": ")).map(|(key, value)| (key, value.trim()))
}

/// A compilation of `file` with `options` and then its own, and its text.
fn compiler(file: &Path, options: &[&str]) -> (Command, String) {
    let source = text(&fs::read(file).unwrap());
    let flags = source.lines().flat_map(directives).filter(|(key, _)| *key == "flags");
    let mut command = Command::new(env!("CARGO_BIN_EXE_rucc"));
    command.timeout(TIME_LIMIT).arg("-fchecking").arg("-I").arg(root().join("programs")).args(options).arg(file);
    command.args(flags.flat_map(|(_, flags)| flags.split_whitespace()));
    (command, source)
}

fn succeed(command: &mut Command) -> Result<Output, Failed> {
    let output = command.output()?;
    if output.status.success() {
        return Ok(output);
    }
    Err(format!("{:?}: {}\n{}{}", command.get_program(), output.status, text(&output.stdout), text(&output.stderr))
        .into())
}

fn run_program(file: &Path, level: &str) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("program");
    succeed(compiler(file, &[level]).0.arg("-o").arg(&program).arg("-lm"))?;
    succeed(Command::new(&program).timeout(TIME_LIMIT).current_dir(&folder)).map(drop)
}

fn check_messages(file: &Path) -> Result<(), Failed> {
    let (mut command, source) = compiler(file, &["-S", "-o", "/dev/null"]);
    let output = command.output()?;
    let stderr = text(&output.stderr);
    let mut found: Vec<&str> =
        stderr.lines().filter(|line| line.contains("error: ") || line.contains("warning: ")).collect();
    found.retain(|line| !line.starts_with(' ') && !line.contains(" | "));
    let (mut faults, mut expects_error) = (Vec::new(), false);
    for (line, number) in source.lines().zip(1..) {
        for (kind, words) in directives(line).filter(|(key, _)| matches!(*key, "error" | "warning")) {
            expects_error |= kind == "error";
            let (place, label) = (format!("{}:{number}:", file.display()), format!("{kind}: "));
            let matches = |found: &&str| found.starts_with(&place) && found.contains(&label) && found.contains(words);
            match found.iter().position(matches) {
                Some(position) => _ = found.remove(position),
                None => faults.push(format!("missing on line {number}: {label}{words}")),
            }
        }
    }
    faults.extend(found.iter().map(|line| format!("unexpected: {line}")));
    if output.status.code() != Some(expects_error.into()) {
        faults.push(output.status.to_string());
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

fn check_code(file: &Path) -> Result<(), Failed> {
    let (mut command, source) = compiler(file, &["-O2", "-S", "-o", "-"]);
    let assembly = text(&succeed(&mut command)?.stdout).replace('\t', " ");
    let (mut expectations, mut checked) = (Vec::new(), 0);
    for line in source.lines() {
        expectations.extend(directives(line).filter(|(key, _)| key.ends_with("asm")));
        let Some(name) = defined_function(line).filter(|_| !expectations.is_empty()) else { continue };
        let body = assembly.split_once(&format!("\n{name}:\n")).and_then(|(_, rest)| rest.split(".size ").next());
        let body = body.ok_or(format!("no function {name}"))?;
        for (kind, words) in expectations.drain(..) {
            checked += 1;
            let is_present =
                if kind.contains("loop") { loops(body).any(|it| it.contains(words)) } else { body.contains(words) };
            if is_present == kind.starts_with("not-") {
                return Err(format!("{name} fails `{kind}: {words}`:\n{body}").into());
            }
        }
    }
    if checked > 0 && expectations.is_empty() { Ok(()) } else { Err("expectations must precede a function".into()) }
}

/// The assembly from each label to the last jump back to it.
fn loops(assembly: &str) -> impl Iterator<Item = &str> {
    assembly.lines().filter_map(|line| line.strip_suffix(':')).filter_map(|label| {
        let (_, rest) = assembly.split_once(&format!("{label}:\n"))?;
        Some(rest.rsplit_once(&format!(" {label}\n"))?.0)
    })
}

/// The name before the parameter list that a line opens.
fn defined_function(line: &str) -> Option<&str> {
    let code = line.split("//").next()?;
    let declarator = if code.trim_start().starts_with("__attribute__") { code.split_once(")) ")?.1 } else { code };
    declarator.split_once('(')?.0.trim_end().rsplit([' ', '*']).next()
}
