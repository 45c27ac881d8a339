//! The project in `tests/project`, built by each build system with `CC=rucc`.

use crate::sandbox::{RUCC, Sandbox, assert_contains, assert_lacks, run};

pub const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/project");

/// Runs a build tool, which must succeed without a complaint.
pub fn build(sandbox: &Sandbox, tool: &str, arguments: &[&str]) -> String {
    let mut command = sandbox.command(tool);
    command.args(arguments).env("CC", RUCC).env_remove("CFLAGS");
    let run = run(command, "").success();
    assert_eq!(run.stderr, "");
    run.stdout
}

pub fn make(sandbox: &Sandbox, arguments: &[&str]) -> String {
    build(sandbox, "make", &[&["-j2", "-f", &format!("{PROJECT}/Makefile")], arguments].concat())
}

#[track_caller]
pub fn assert_counts_words(sandbox: &Sandbox, program: &str) {
    let mut command = sandbox.command(sandbox.path(program));
    command.arg("3");
    assert_eq!(run(command, "The cat and the dog; THE end and\nno more.").success().stdout, "3 the\n2 and\n1 cat\n");
}

#[test]
fn make_builds_static_and_shared() {
    for level in ["CFLAGS=-O0", "CFLAGS=-O2 -g"] {
        let sandbox = Sandbox::new();
        make(&sandbox, &[level]);
        assert_counts_words(&sandbox, "wordcount");
        assert_counts_words(&sandbox, "wordcount-shared");
    }
}

#[test]
fn make_rebuilds_only_the_files_that_include_a_changed_header() {
    let sandbox = Sandbox::new();
    make(&sandbox, &[]);
    assert_lacks(&make(&sandbox, &[]), " -c ");
    let rebuilt = make(&sandbox, &["-W", &format!("{PROJECT}/include/table.h")]);
    assert_contains(&rebuilt, "-o table.o");
    assert_lacks(&rebuilt, "-o words.o");
}

#[test]
fn cmake_probes_and_builds() {
    let sandbox = Sandbox::new();
    build(&sandbox, "cmake", &["-S", PROJECT, "-B", ".", "-DCMAKE_BUILD_TYPE=RelWithDebInfo"]);
    build(&sandbox, "cmake", &["--build", "."]);
    assert_counts_words(&sandbox, "wordcount");
}

#[test]
fn meson_probes_and_builds() {
    let sandbox = Sandbox::new();
    build(&sandbox, "meson", &["setup", ".", PROJECT]);
    build(&sandbox, "ninja", &[]);
    assert_counts_words(&sandbox, "wordcount");
}

#[test]
fn the_cc_crate_probes_and_builds() {
    let sandbox = Sandbox::new();
    let mut library = cc::Build::new();
    let target = "x86_64-unknown-linux-gnu";
    library.compiler(RUCC).host(target).target(target).opt_level(2).debug(true).cargo_metadata(false);
    library.out_dir(sandbox.path("")).include(format!("{PROJECT}/include"));
    assert!(library.get_compiler().is_like_gnu());
    assert!(library.is_flag_supported("-fwrapv").unwrap() && !library.is_flag_supported("-fmade-up").unwrap());
    library.files(["main", "table", "words"].map(|name| format!("{PROJECT}/src/{name}.c"))).compile("wordcount");
    sandbox.succeeds("libwordcount.a -o wordcount");
    assert_counts_words(&sandbox, "wordcount");
}
