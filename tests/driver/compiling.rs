//! C sources through every real stage.

use crate::sandbox::{Sandbox, assert_contains, assert_lacks, run};

const MAIN: &str = "int answer(void);\nint main(void) { return answer(); }\n";
const ANSWER: &str = "#define ANSWER 42\nint answer(void) { return ANSWER; }\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.c", MAIN).write("answer.c", ANSWER);
    sandbox
}

#[test]
fn each_stage_takes_the_output_of_the_one_before() {
    let sandbox = sandbox();
    for step in ["-E answer.c -o answer.i", "-S answer.i", "-c answer.s", "main.c answer.o"] {
        assert_eq!(sandbox.succeeds(step).stderr, "", "{step}");
    }
    assert_eq!(sandbox.execute("a.out").code, Some(42));
}

#[test]
fn standard_input_and_output_can_be_used() {
    let sandbox = sandbox();
    let assembly = run(sandbox.driver("-x c -S - -o -"), ANSWER).success().stdout;
    run(sandbox.driver("main.c -x assembler - -o program"), &assembly).success();
    assert_eq!(sandbox.execute("program").code, Some(42));
    assert_eq!(run(sandbox.driver("-DV=1 -UV -DV=2 -E -P -P -"), "V\n").success().stdout.trim(), "2");
}

#[test]
fn assembly_is_preprocessed() {
    let sandbox = sandbox();
    sandbox.write("answer.S", ".globl answer\nanswer: movl $(VALUE), %eax\nret\n");
    sandbox.succeeds("-DVALUE=5 -Wa,--noexecstack main.c answer.S");
    assert_eq!(sandbox.execute("a.out").code, Some(5));
}

#[test]
fn save_temps_keeps_every_stage() {
    let sandbox = sandbox();
    sandbox.succeeds("-save-temps -c answer.c");
    assert_eq!(sandbox.files(), ["answer.c", "answer.i", "answer.o", "answer.s", "main.c"]);
    assert_contains(&sandbox.read("answer.i"), "return 42");
}

#[test]
fn a_mistake_is_reported_once_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    for (source, message) in [
        ("#include \"absent.h\"\n", "absent.h"),
        ("#error stop here\n", "stop here"),
        ("int f(void) { return 1 +; }\n", "bad.c:1:25: error: "),
    ] {
        sandbox.write("bad.c", source);
        for arguments in ["bad.c", "-c bad.c", "-S bad.c", "-fsyntax-only bad.c"] {
            let stderr = sandbox.fails(arguments);
            assert_contains(&stderr, message);
            assert_eq!(stderr.matches("error: ").count(), 1, "{stderr}");
        }
    }
    assert_eq!(sandbox.files(), ["bad.c"]);
}

#[test]
fn dependencies_name_the_object_and_the_headers() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.c", "#include <stdio.h>\n#include \"a.h\"\n").write("src/a.h", "int a;\n");
    assert_eq!(sandbox.succeeds("-MM src/a.c").stdout, "a.o: src/a.c src/a.h\n");
    sandbox.succeeds("-MMD -c src/a.c -o src/b.o");
    assert_eq!(sandbox.read("src/b.d"), "src/b.o: src/a.c src/a.h\n");
    sandbox.succeeds("-Wp,-MD,all.d -c src/a.c");
    assert_contains(&sandbox.read("all.d"), "/stdio.h");
}

#[test]
fn the_built_in_headers_can_be_asked_for_by_name() {
    let sandbox = Sandbox::new();
    let directory = sandbox.write("a.c", "#include <stddef.h>\n").succeeds("-print-file-name=include").stdout;
    assert_contains(&sandbox.succeeds(&format!("-nostdinc -isystem {directory} -E a.c")).stdout, "size_t");
}

#[test]
fn machine_options_define_their_macros() {
    let sandbox = Sandbox::new();
    let macros = sandbox.succeeds("-march=x86-64-v3 -mno-avx2 -pthread -dM -E -").stdout;
    assert_contains(&macros, "#define __FMA__ 1\n");
    assert_contains(&macros, "#define _REENTRANT 1\n");
    assert_lacks(&macros, "__AVX2__");
}

#[test]
fn verbose_output_has_the_search_list_and_the_link() {
    let stderr = sandbox().succeeds("-v main.c answer.c").stderr;
    for part in
        ["#include <...> search starts here:\n", "\n /usr/include\n", "End of search list.\n", "\n ld -o a.out "]
    {
        assert_contains(&stderr, part);
    }
}

#[test]
fn the_compiler_prints_its_tables() {
    let sandbox = Sandbox::new();
    assert_contains(&sandbox.succeeds("--print-modes").stdout, "V4SI");
    assert_contains(&sandbox.succeeds("--print-capabilities").stdout, "popcount");
}
