//! The options that show what the compiler does.

use assert_cmd::Command;
use std::fs;
use tempfile::TempDir;

const SOURCE: &str = "struct pair { short a; long b; };\nlong add(struct pair *p) { return p->a + p->b; }\n";

/// Compiles `source`, and gives the folder with the dumps, the assembly, and the messages.
fn compile(source: &str, options: &[&str]) -> (TempDir, String, String) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("unit.c"), source).unwrap();
    let output = rucc().current_dir(&folder).args(["-S", "unit.c"]).args(options).unwrap();
    let assembly = fs::read_to_string(folder.path().join("unit.s")).unwrap();
    (folder, assembly, String::from_utf8(output.stderr).unwrap())
}

fn rucc() -> Command {
    Command::new(env!("CARGO_BIN_EXE_rucc"))
}

fn dump(folder: &TempDir, suffix: &str) -> Option<String> {
    let mut paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.find(|path| path.to_string_lossy().ends_with(suffix)).map(|path| fs::read_to_string(path).unwrap())
}

fn table(option: &str) -> Vec<Vec<String>> {
    let text = String::from_utf8(rucc().arg(option).unwrap().stdout).unwrap();
    text.lines().map(|line| line.split_whitespace().map(String::from).collect()).collect()
}

#[test]
fn tree_dumps_show_conversions_and_types() {
    let (folder, ..) = compile(SOURCE, &["-fdump-tree-original", "-fdump-translation-unit"]);
    assert!(dump(&folder, ".original").unwrap().contains("(long int)"));
    assert!(dump(&folder, ".tu").unwrap().contains("struct pair"));
}

#[test]
fn one_pass_dumps_alone() {
    let (folder, ..) = compile(SOURCE, &["-O2", "-fdump-rtl-expand"]);
    assert!(dump(&folder, "r.expand").unwrap().contains("(sign_extend:DI"));
    assert_eq!(dump(&folder, "r.select"), None);
}

#[test]
fn all_passes_dump_and_leave_the_code_alone() {
    let (_, plain, _) = compile(SOURCE, &["-O2"]);
    for option in ["-da", "-fdump-rtl-all"] {
        let (folder, assembly, _) = compile(SOURCE, &["-O2", option]);
        for pass in ["r.expand", "r.select", "r.allocate"] {
            assert!(dump(&folder, pass).unwrap().starts_with("(function \"add\""), "{pass}");
        }
        assert_eq!(assembly, plain);
    }
}

#[test]
fn an_unknown_dump_lists_the_passes() {
    let mut command = rucc();
    let output = command.args(["-fdump-rtl-nothing", "-S", "-o-", "-xc", "-"]).write_stdin(SOURCE).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr.contains("-fdump-rtl-nothing") && stderr.contains(" allocate "), "{stderr}");
}

#[test]
fn the_time_report_names_each_stage() {
    let (.., report) = compile(SOURCE, &["-O2", "-ftime-report"]);
    for stage in ["parse", "expand", "select", "allocate", "final", "TOTAL"] {
        assert!(report.lines().any(|line| line.split_whitespace().next() == Some(stage)), "{stage}");
    }
}

#[test]
fn the_modes_table_has_derived_facts() {
    let modes = table("--print-modes");
    let row = |name: &str| modes.iter().find(|row| row[0] == name).unwrap().join(" ");
    assert_eq!(row("SI"), "SI Int 4 32 4 - DI -");
    assert_eq!(row("XF"), "XF Float 16 80 16 - TF ieee_extended_intel");
    assert_eq!(row("V4SF"), "V4SF VectorFloat 16 128 16 SF V4DF -");
}

#[test]
fn the_capability_table_has_patterns_and_libcalls() {
    let rows = table("--print-capabilities");
    for word in ["addsi3", "__divti3"] {
        assert!(rows.iter().flatten().any(|cell| cell == word), "{word}");
    }
}

#[test]
fn threads_do_not_change_the_output() {
    let function =
        |n| format!("int f{n}(int *p, int n) {{ int s = 0; while (n--) s += p[n] * {n} + p[s & 7]; return s; }}\n");
    let source: String = (0..1500).map(function).collect();
    let assembly = |make_flags| {
        let mut command = rucc();
        command
            .env("MAKEFLAGS", make_flags)
            .args(["-O1", "-S", "-o-", "-xc", "-"])
            .write_stdin(&*source)
            .unwrap()
            .stdout
    };
    assert_eq!(assembly(""), assembly("-j2 --jobserver-auth=-2,-2"));
}

#[test]
fn line_tables_name_the_source_lines() {
    let (_, assembly, _) = compile(SOURCE, &["-g"]);
    assert!(assembly.contains("\t.file 1 \"unit.c\"\n") && assembly.contains("\t.loc 1 2 "));
}
