//! Each pass changes code that invites it, leaves alone code that forbids it, and obeys its `-fno-` switch.

use assert_cmd::Command;

const PRELUDE: &str = "int work(int); void note(int, int, int, int, int); extern int shared;\n";

fn assembly(source: &str, options: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rucc"));
    command.args(["-O2", "-fchecking", "-S", "-o", "-", "-x", "c", "-"]).args(options);
    String::from_utf8(command.write_stdin(format!("{PRELUDE}{source}")).unwrap().stdout).unwrap()
}

fn check(switch: &str, invited: &str, forbidden: &str, has_fired: impl Fn(&str) -> bool) {
    for (source, options, expected) in [(invited, &[][..], true), (invited, &[switch], false), (forbidden, &[], false)]
    {
        let text = assembly(source, options);
        assert_eq!(has_fired(&text), expected, "{source} {options:?}\n{text}");
    }
}

fn comes_before(text: &str, first: &str, second: &str) -> bool {
    text.find(first).unwrap() < text.find(second).unwrap()
}

#[test]
fn a_load_moves_to_the_edge_that_lacks_it() {
    let source = |kind| format!("int f({kind} int *p, int *q) {{ if (__builtin_expect(*p, 0)) *q = 1; return *p; }}");
    let loads_before_returning = |text: &str| text[..text.find("ret").unwrap()].matches("(%rdi)").count();
    check("-fno-tree-pre", &source(""), &source("volatile"), |text| loads_before_returning(text) == 1);
}

#[test]
fn what_both_arms_compute_is_hoisted() {
    let source =
        |first| format!("int f(int *p, int c) {{ if (c) return work(p[3]) + 1; {first} return work(p[3] + 2) * 3; }}");
    check("-fno-tree-pre", &source(""), &source("work(0);"), |text| text.matches("12(%r").count() == 1);
}

#[test]
fn a_load_sinks_to_its_use() {
    let source =
        |between| format!("int f(int *p, int *q, int c) {{ int x = p[3]; {between} return c ? work(x) : 0; }}");
    check("-fno-tree-sink", &source(""), &source("*q = 1;"), |text| comes_before(text, "\tj", "12(%r"));
}

#[test]
fn blocks_that_end_alike_share_their_end() {
    let source = |last| {
        let fail = |first, last| format!("{{ work({first}); note(1, 2, 3, 4, 5); __builtin_{last}(); }}");
        format!("void f(int a, int b) {{ if (a) {} if (b) {} }}", fail(7, "abort"), fail(8, last))
    };
    check("-fno-crossjumping", &source("abort"), &source("trap"), |text| text.matches("$3,").count() == 1);
}

#[test]
fn a_constant_that_every_caller_passes_reaches_the_callee() {
    let callee = "__attribute__((noinline)) static int g(int x, int y) { return work(x / y); }";
    let source = |second| format!("{callee} int f(int x) {{ return g(x, 8) + g(x + 1, {second}); }}");
    check("-fno-ipa-cp", &source(8), &source(9), |text| !text.contains("idiv"));
}

#[test]
fn an_overwritten_store_goes() {
    let source = |between| format!("void f(int *p) {{ *p = 111; {between} *p = 222; }}");
    check("-fno-tree-dse", &source(""), &source("work(0);"), |text| !text.contains("$111"));
}

#[test]
fn a_decided_branch_is_threaded() {
    let source =
        |other| format!("void f(int a) {{ int s = a ? (work(1), {other}) : (work(2), 3); if (s == 77) work(4); }}");
    check("-fno-thread-jumps", &source("77"), &source("shared"), |text| !text.contains("$77"));
}

#[test]
fn a_tail_call_jumps() {
    let source = |after| format!("int f(int x) {{ return work(x) {after}; }}");
    check("-fno-optimize-sibling-calls", &source(""), &source("+ 1"), |text| !text.contains("call"));
}
