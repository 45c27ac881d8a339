//! The project in `tests/make-project`, built with `CC=rucc make`.

use crate::sandbox::{RUCC, Sandbox, assert_contains, assert_lacks, run};

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/make-project");
const TEXT: &str = "The cat and the dog; THE end and\nno more.";
const COUNTS: &str = "3 the\n2 and\n1 cat\n";

fn make(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let mut make = sandbox.command("make");
    make.args(["-j2", "-f"]).arg(format!("{PROJECT}/Makefile")).args(arguments).env("CC", RUCC).env_remove("CFLAGS");
    let run = run(make, "").success();
    assert_eq!(run.stderr, "");
    run.stdout
}

#[test]
fn static_and_shared_builds_work() {
    for level in ["CFLAGS=-O0", "CFLAGS=-O2 -g"] {
        let sandbox = Sandbox::new();
        make(&sandbox, &[level]);
        for program in ["wordcount", "wordcount-shared"] {
            let mut command = sandbox.command(sandbox.path(program));
            command.arg("3");
            assert_eq!(run(command, TEXT).success().stdout, COUNTS, "{program} with {level}");
        }
    }
}

#[test]
fn a_changed_header_rebuilds_only_the_files_that_include_it() {
    let sandbox = Sandbox::new();
    make(&sandbox, &[]);
    assert_lacks(&make(&sandbox, &[]), " -c ");
    let rebuilt = make(&sandbox, &["-W", &format!("{PROJECT}/include/table.h")]);
    assert_contains(&rebuilt, "-o table.o");
    assert_lacks(&rebuilt, "-o words.o");
}
