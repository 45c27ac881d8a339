//! Coverage, profiles and graphs, read by the system's gcov and gprof.

use std::fs;
use std::process::Stdio;

use crate::sandbox::{Sandbox, assert_contains, assert_lacks, run};

const COUNTED: &str = "#include <setjmp.h>
#include <stdlib.h>
static jmp_buf back;
static int classify(int n) {
    switch (n % 3) {
    case 0:
        return 1;
    default:
        break;
    }
    return n > 7 ? 2 : 3;
}
int main(void) {
    volatile int sum = 0;
    for (int n = 0; n < 10; n++)
        sum += classify(n);
    if (setjmp(back) < 1)
        longjmp(back, 1);
    if (sum == 0)
        abort();
    exit(0);
}
";

/// The count that gcov gives each of these lines of `a.c`.
fn counts<const N: usize>(sandbox: &Sandbox, lines: [usize; N]) -> [String; N] {
    let mut gcov = sandbox.command("gcov");
    gcov.args(["--stdout", "a.gcda"]);
    let report = run(gcov, "").success();
    assert_eq!(report.stderr, "");
    let rows: Vec<Vec<&str>> = report.stdout.lines().map(|row| row.split(':').map(str::trim).collect()).collect();
    lines.map(|line| rows.iter().find(|row| row[1] == line.to_string()).unwrap()[0].to_owned())
}

#[test]
fn gcov_counts_lines_at_every_level() {
    for level in ["-O0", "-O2"] {
        let sandbox = Sandbox::new();
        sandbox.write("a.c", COUNTED).succeeds(&format!("{level} -fchecking --coverage a.c -o a"));
        sandbox.execute("a").success();
        let expected = ["-", "10", "4", "6", "6", "11", "10", "1", "1", "#####", "1"];
        assert_eq!(counts(&sandbox, [3, 4, 7, 9, 11, 15, 16, 18, 19, 20, 21]), expected);
    }
}

#[test]
fn concurrent_runs_add_up() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", COUNTED).succeeds("--coverage -c a.c");
    sandbox.succeeds("a.o -lgcov -Wl,--gc-sections -o a");
    let runs: Vec<_> =
        (0..20).map(|_| sandbox.command(sandbox.path("a")).stdin(Stdio::null()).spawn().unwrap()).collect();
    assert!(runs.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(counts(&sandbox, [16]), ["200"]);
}

#[test]
fn threads_forks_and_execs_lose_no_counts() {
    let sandbox = Sandbox::new();
    let source = "#include <pthread.h>
        #include <sys/wait.h>
        #include <unistd.h>
        static void *work(void *total) {
            for (int i = 0; i < 100000; i++)
                ++*(volatile int *)total;
            return 0;
        }
        int main(void) {
            int totals[2];
            pthread_t other;
            pthread_create(&other, 0, work, totals);
            work(totals + 1);
            pthread_join(other, 0);
            if (fork() == 0) {
                work(totals);
                execlp(\"true\", \"true\", (char *)0);
            }
            wait(0);
        }";
    sandbox.write("a.c", source).succeeds("--coverage -pthread a.c -o a");
    sandbox.execute("a").success();
    assert_eq!(counts(&sandbox, [6]), ["300000"]);
}

const SKEWED: &str = "#include <stdio.h>
int main(int argc, char **argv) {
    for (int i = 0; i < 100; i++)
        if (i % 50 == argc) puts(\"one\"); else putchar('2');
}
";

#[test]
fn a_profile_gives_the_probabilities() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", SKEWED).succeeds("-O2 -fprofile-generate=counts a.c -o a");
    sandbox.execute("a").success();
    assert_eq!(sandbox.succeeds("-O2 -fprofile-use=counts -fdump-rtl-expand-graph a.c -o a").stderr, "");
    let graph = sandbox.read("a.c.000r.expand.dot");
    ["digraph {", "[label=\"2%\"]", "[label=\"98%\"]"].into_iter().for_each(|part| assert_contains(&graph, part));
}

#[test]
fn a_missing_stale_or_damaged_profile_is_named_and_harmless() {
    let sandbox = Sandbox::new();
    let builds_with = |complaint: &str| {
        let messages = sandbox.succeeds("-O2 -fprofile-use a.c -o a").stderr;
        assert_contains(&messages, &format!("a.gcda' {complaint}"));
        assert_contains(&sandbox.execute("a").success().stdout, "2one\n2");
    };
    sandbox.write("a.c", SKEWED);
    builds_with("cannot be read");
    sandbox.write("a.c", COUNTED).succeeds("-O2 -fprofile-generate a.c -o a");
    sandbox.execute("a").success();
    sandbox.write("a.c", SKEWED);
    builds_with("is out of date for 'main'");
    let whole = fs::read(sandbox.path("a.gcda")).unwrap();
    sandbox.write("a.gcda", &whole[..whole.len() - 12]);
    builds_with("is damaged");
    sandbox.succeeds("-O2 -fprofile-generate a.c -o a");
    assert_contains(&sandbox.execute("a").success().stderr, "replacing");
}

#[test]
fn gprof_counts_calls() {
    let sandbox = Sandbox::new();
    let source = "__attribute__((noipa)) double often(double x, int n) { return x + n; }
        __attribute__((noipa, no_instrument_function)) void unseen(void) {}
        int main(void) { double x = 0; unseen(); for (int i = 0; i < 1234; i++) x = often(x, 1); return x != 1234; }";
    sandbox.write("a.c", source).succeeds("-O2 -pg a.c -o a");
    sandbox.execute("a").success();
    let mut gprof = sandbox.command("gprof");
    gprof.args(["--brief", "--graph", "a"]);
    let report = run(gprof, "").success().stdout;
    assert!(report.lines().any(|line| line.contains("1234/1234") && line.contains("main")), "{report}");
    assert_lacks(&report, "unseen");
}
