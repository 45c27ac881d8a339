//! Assembling and linking for real, from assembly sources.

use std::os::unix::fs::{FileTypeExt, symlink};

use object::{Object, ObjectKind};

use crate::sandbox::{Sandbox, assert_contains, run};

fn function(name: &str, body: &str) -> String {
    format!(".globl {name}\n.type {name}, @function\n{name}: {body}\n.section .note.GNU-stack, \"\", @progbits\n")
}

/// `main.s` returns what `answer.s` does: 42.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("main.s", function("main", "jmp answer@PLT"))
        .write("answer.s", function("answer", "movl $42, %eax; ret"));
    sandbox
}

#[test]
fn every_kind_of_executable_runs() {
    let sandbox = sandbox();
    for (option, kind, is_dynamic) in [
        ("", ObjectKind::Dynamic, true),
        ("-no-pie", ObjectKind::Executable, true),
        ("-static", ObjectKind::Executable, false),
        ("-static-pie", ObjectKind::Dynamic, false),
        ("-static-libgcc -pthread -s -fuse-ld=bfd -flto", ObjectKind::Dynamic, true),
    ] {
        assert_eq!(sandbox.succeeds(&format!("main.s answer.s {option}")).stderr, "");
        assert_eq!(sandbox.execute("a.out").code, Some(42), "{option}");
        let bytes = std::fs::read(sandbox.path("a.out")).unwrap();
        let file = object::File::parse(&*bytes).unwrap();
        assert_eq!((file.kind(), file.section_by_name(".interp").is_some()), (kind, is_dynamic), "{option}");
    }
    assert_eq!(sandbox.files(), ["a.out", "answer.s", "main.s"]);
}

#[test]
fn a_shared_library_is_found_through_library_path() {
    let sandbox = sandbox();
    sandbox.write("lib/keep", "").succeeds("-shared answer.s -o lib/libanswer.so");
    assert_contains(&sandbox.fails("main.s -lanswer"), "ld returned 1 exit status");
    let mut driver = sandbox.driver("main.s -lanswer -Wl,-rpath,$ORIGIN/lib");
    driver.env("LIBRARY_PATH", "absent:lib");
    run(driver, "").success();
    assert_eq!(sandbox.execute("a.out").code, Some(42));
}

#[test]
fn a_partial_link_can_be_linked_again() {
    let sandbox = sandbox();
    sandbox.succeeds("-r main.s answer.s -o both.o");
    sandbox.succeeds("both.o -o program");
    assert_eq!(sandbox.execute("program").code, Some(42));
}

#[test]
fn a_program_without_the_c_library_starts_at_its_own_entry() {
    let sandbox = Sandbox::new();
    let source = function("begin", "movl $60, %eax; movl $7, %edi; syscall");
    run(sandbox.driver("-nostdlib -static -e begin -x assembler -"), &source).success();
    assert_eq!(sandbox.execute("a.out").code, Some(7));
}

#[test]
fn a_link_may_be_longer_than_a_command_line() {
    let sandbox = sandbox();
    let padding = format!("-L{} ", "long/".repeat(40)).repeat(12_000);
    sandbox.write("arguments", format!("main.s answer.s -nostdlib -e main {padding}")).succeeds("@arguments");
    assert_eq!(sandbox.files(), ["a.out", "answer.s", "arguments", "main.s"]);
}

#[test]
fn the_assembler_searches_include_directories() {
    let sandbox = sandbox();
    sandbox.write("inc/value.inc", ".set VALUE, 9\n");
    sandbox
        .write("answer.s", format!(".include \"value.inc\"\n{}", function("answer", "movl $VALUE + MORE, %eax; ret")));
    sandbox.succeeds("-Iinc -Wa,--defsym,MORE=2 main.s answer.s");
    assert_eq!(sandbox.execute("a.out").code, Some(11));
}

#[test]
fn devices_and_links_are_written_through() {
    let sandbox = sandbox();
    symlink("/dev/null", sandbox.path("device.o")).unwrap();
    symlink("real.o", sandbox.path("link.o")).unwrap();
    sandbox.succeeds("-c answer.s -o device.o");
    sandbox.succeeds("-c answer.s -o link.o");
    assert!(sandbox.path("device.o").metadata().unwrap().file_type().is_char_device());
    assert!(sandbox.path("link.o").is_symlink() && sandbox.path("real.o").metadata().unwrap().len() > 0);
    assert_eq!(sandbox.files(), ["answer.s", "device.o", "link.o", "main.s", "real.o"]);
}

#[test]
fn missing_binutils_are_named() {
    let sandbox = sandbox();
    sandbox.succeeds("-c main.s answer.s");
    for (arguments, tool) in [("-c main.s", "'as'"), ("main.o answer.o", "'ld'")] {
        let mut driver = sandbox.driver(arguments);
        driver.env("PATH", sandbox.path(""));
        let run = run(driver, "");
        assert_eq!((run.code, run.stderr.lines().count()), (Some(1), 1), "{}", run.stderr);
        assert_contains(&run.stderr, tool);
        assert_contains(&run.stderr, "binutils");
    }
}
