//! Stages that fail, crash, are interrupted or run side by side, played by shell scripts.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;

use crate::sandbox::{Sandbox, assert_contains, run};

const READ_SOURCE: &str = r#"exec cat "$1""#;
const COPY: &str = r#"exec cat > "$output""#;
const PASS: &str = "exec cat";
/// Complains if its input ends, as a real stage does about half a file.
const EXPECT_MORE: &str = r#"while read -r line; do echo "$line" > "$output"; done; echo truncated >&2; exit 1"#;

fn sandbox(cpp: &str, cc1: &str, assembler: &str) -> Sandbox {
    let sandbox = Sandbox::with_mocks(cpp, cc1, assembler);
    sandbox.write("a.c", "source\n");
    sandbox
}

#[test]
fn the_stages_are_joined_by_pipes() {
    let sandbox = sandbox(READ_SOURCE, "tr a-z A-Z", COPY);
    sandbox.succeeds("-c a.c");
    assert_eq!(sandbox.read("a.o"), "SOURCE\n");
    assert_eq!(sandbox.files(), ["a.c", "a.o"]);
}

#[test]
fn a_failed_stage_silences_the_next_and_keeps_the_old_output() {
    let sandbox = sandbox(READ_SOURCE, "echo half; echo the cause >&2; exit 1", EXPECT_MORE);
    sandbox.write("a.o", "good");
    assert_eq!(sandbox.fails("-c a.c"), "the cause\n");
    assert_eq!(sandbox.read("a.o"), "good");
    assert_eq!(sandbox.fails("a.c"), "the cause\n");
    assert_eq!(sandbox.files(), ["a.c", "a.o"]);
}

#[test]
fn a_failed_stage_gives_the_one_before_no_broken_pipe() {
    let sandbox = sandbox("trap '' PIPE; exec yes", "echo the cause >&2; exit 1", COPY);
    assert_eq!(sandbox.fails("-c a.c"), "the cause\n");
    assert_eq!(sandbox.files(), ["a.c"]);
}

#[test]
fn a_crash_is_named_and_is_an_internal_error() {
    let sandbox = sandbox(READ_SOURCE, "ulimit -c 0; echo half; kill -SEGV $$", EXPECT_MORE);
    let run = run(sandbox.driver("-c a.c"), "");
    assert_eq!((run.code, run.stderr.as_str()), (Some(4), "rucc: error: rucc-cc1 was killed by signal 11 (SIGSEGV)\n"));
    assert_eq!(sandbox.files(), ["a.c"]);
}

#[test]
fn a_missing_tool_is_named() {
    let sandbox = sandbox(READ_SOURCE, PASS, COPY);
    std::fs::remove_file(sandbox.path("../bin/rucc-cc1")).unwrap();
    assert_contains(&sandbox.fails("-c a.c"), "rucc-cc1': No such file or directory");
    assert_eq!(sandbox.files(), ["a.c"]);
}

#[test]
fn an_interrupted_driver_leaves_no_file_and_no_child() {
    for arguments in ["-c a.c", "a.c"] {
        let sandbox = sandbox(READ_SOURCE, PASS, r#"echo half > "$output"; echo $$; exec sleep 120"#);
        let mut driver = sandbox.driver(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let assembler = BufReader::new(driver.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let mut kill = sandbox.command("sh");
        kill.args(["-c", &format!("kill -TERM {}", driver.id())]);
        run(kill, "").success();
        assert_eq!(driver.wait().unwrap().signal(), Some(15));
        assert!(!Path::new("/proc").join(assembler).exists());
        assert_eq!(sandbox.files(), ["a.c"]);
    }
}

#[test]
fn later_sources_are_compiled_after_a_failure() {
    let sandbox = sandbox(READ_SOURCE, "grep source", COPY);
    sandbox.write("bad.c", "").fails("-c bad.c absent.c a.c");
    assert_eq!(sandbox.files(), ["a.c", "a.o", "bad.c"]);
}

/// Runs `make -j2` beside `a.c` and `b.c`, and gives the messages.
fn make(sandbox: &Sandbox, makefile: &str) -> String {
    let mut make = sandbox.write("b.c", "").write("Makefile", makefile).command("make");
    make.arg("-j2");
    run(make, "").success().stderr
}

#[test]
fn sources_compile_together_and_report_in_order() {
    // `a.c` cannot finish until `b.c` has.
    let sandbox = sandbox(r#"[ "$1" = a.c ] && until [ -e b.o ]; do sleep 0.01; done; echo "$1" >&2"#, PASS, COPY);
    assert_eq!(make(&sandbox, "all:\n\t+@../bin/rucc -c a.c b.c\n"), "a.c\nb.c\n");
}

#[test]
fn sources_wait_for_a_token_of_the_jobserver() {
    // The other recipe holds the only token until the end, so `b.c` may start only once `a.o` exists.
    let sandbox = sandbox(r#"[ "$1" = a.c ] && sleep 0.1 || [ -e a.o ]"#, PASS, COPY);
    let other = "other:\n\t@until [ -e done ]; do sleep 0.01; done\n";
    make(&sandbox, &format!("all: other ours\n{other}ours:\n\t+@../bin/rucc -c a.c b.c; touch done\n"));
    assert_eq!(sandbox.files(), ["Makefile", "a.c", "a.o", "b.c", "b.o", "done"]);
}
