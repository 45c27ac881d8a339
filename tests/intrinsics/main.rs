//! Runs intrinsics and generic vectors on seeded random inputs, and compares the results with the system compiler's.

mod described;
mod generic;

use assert_cmd::Command;
use std::fmt::Write;
use std::path::Path;

/// A C program that prints a line for each of its cases that this processor can run.
#[derive(Default)]
struct Program {
    declarations: String,
    calls: String,
}

impl Program {
    /// `kinds` has a letter for each input, which tells `harness.h` how to fill it.
    fn add(&mut self, name: &str, isa: &str, kinds: &str, body: &str) {
        let function = format!("test{}", self.calls.len());
        let feature = if isa == "crc32" { "sse4.2" } else { isa };
        _ = writeln!(self.declarations, "__attribute__((target(\"{isa}\"))) void {function}(void) {{\n{body}}}");
        _ = writeln!(
            self.calls,
            "if (__builtin_cpu_supports(\"{feature}\")) run(\"{name}\", {function}, \"{kinds}\");"
        );
    }

    fn compare(&self, option_sets: &[&[&str]]) {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap().keep();
        let source = folder.join("cases.c");
        let text = format!("{}{}int main(void) {{\n{}}}\n", include_str!("harness.h"), self.declarations, self.calls);
        std::fs::write(&source, text).unwrap();
        let expected = results("cc", &["-O1", "-w"], &source);
        assert!(expected.lines().count() > 100, "{expected}");
        for &options in option_sets {
            let actual = results(env!("CARGO_BIN_EXE_rucc"), &[options, &["-fchecking"]].concat(), &source);
            let wrong: Vec<_> = actual.lines().zip(expected.lines()).filter(|(ours, theirs)| ours != theirs).collect();
            assert!(wrong.is_empty() && actual.len() == expected.len(), "{source:?} with {options:?}: {wrong:#?}");
        }
        std::fs::remove_dir_all(folder).unwrap();
    }
}

fn results(compiler: &str, options: &[&str], source: &Path) -> String {
    let program = source.with_extension("");
    Command::new(compiler).args(options).arg(source).arg("-o").arg(&program).assert().success();
    String::from_utf8(Command::new(program).assert().success().get_output().stdout.clone()).unwrap()
}
