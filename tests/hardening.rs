//! The options that distributions build with: each must stop the fault that it is for, or leave its mark.

use assert_cmd::Command;
use object::{Object, ObjectSection};
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Output;

const SIGABRT: i32 = 6;

fn compile(source: &str, options: &str, folder: &Path) -> PathBuf {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hardening").join(source);
    let output = folder.join("output");
    let mut rucc = Command::new(env!("CARGO_BIN_EXE_rucc"));
    rucc.args(["-w", "-fchecking"]).args(options.split(' ')).arg(source).arg("-o").arg(&output).assert().success();
    output
}

fn run(program: &Path, arguments: &[&str]) -> Output {
    Command::new(program).args(arguments).output().unwrap()
}

/// Checks that each way of filling a 16-byte buffer works with 15 characters, and is stopped with 40.
fn assert_stops(options: &str, ways: &[&str], message: &str) {
    let folder = tempfile::tempdir().unwrap();
    let program = compile("overflow.c", options, folder.path());
    for way in ways {
        assert!(run(&program, &[way, &"x".repeat(15)]).status.success(), "{options}: {way}");
        let output = run(&program, &[way, &"x".repeat(40)]);
        assert_eq!(output.status.signal(), Some(SIGABRT), "{options}: {way}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{options}: {way}");
    }
}

#[test]
fn the_stack_protector_stops_a_smashed_frame() {
    for level in ["-O0", "-O2"] {
        for (kind, ways) in [("", &["array"][..]), ("-strong", &["array", "scalar"]), ("-all", &["array", "scalar"])] {
            assert_stops(&format!("{level} -fstack-protector{kind}"), ways, "stack smashing");
        }
        assert_stops(&format!("{level} -fstack-protector-explicit"), &["marked"], "stack smashing");
    }
}

#[test]
fn fortified_functions_stop_at_the_end_of_the_object() {
    let fixed = ["array", "sprintf", "memcpy", "member", "heap"];
    assert_stops("-O2 -D_FORTIFY_SOURCE=2", &fixed, "buffer overflow");
    assert_stops("-O1 -D_FORTIFY_SOURCE=3", &[&fixed[..], &["sized-heap", "sized-array"]].concat(), "buffer overflow");
}

#[test]
fn large_frames_do_not_jump_the_guard_page() {
    let folder = tempfile::tempdir().unwrap();
    for way in ["fixed", "varying"] {
        for (options, is_caught) in
            [("-O2", false), ("-O0 -fstack-clash-protection", true), ("-O2 -fstack-clash-protection", true)]
        {
            let output = run(&compile("clash.c", options, folder.path()), &[way]);
            assert_eq!(output.stdout, if is_caught { &b"caught\n"[..] } else { b"jumped\n" }, "{options}: {way}");
        }
    }
}

#[test]
fn indirect_branches_land_on_marks() {
    let folder = tempfile::tempdir().unwrap();
    for level in ["-O0", "-O2"] {
        assert!(run(&compile("branches.c", &format!("{level} -fcf-protection"), folder.path()), &[]).status.success());
    }
    let bytes = fs::read(compile("branches.c", "-c -fcf-protection", folder.path())).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    // The last property says that branch tracking and the shadow stack both work.
    assert!(
        file.section_by_name(".note.gnu.property")
            .unwrap()
            .data()
            .unwrap()
            .windows(12)
            .any(|property| { property == [2, 0, 0, 0xc0, 4, 0, 0, 0, 3, 0, 0, 0] })
    );
}

#[test]
fn calls_avoid_the_plt_and_unused_sections_are_dropped() {
    let folder = tempfile::tempdir().unwrap();
    for (options, is_changed) in [("", false), (" -fno-plt -ffunction-sections -fdata-sections", true)] {
        let program = compile("overflow.c", &format!("-O2 -Wl,--gc-sections{options}"), folder.path());
        let bytes = fs::read(&program).unwrap();
        let file = object::File::parse(&*bytes).unwrap();
        assert_eq!(file.section_by_name(".rela.plt").is_none(), is_changed);
        assert_eq!(file.symbol_by_name("never_called").is_none(), is_changed);
        assert!(run(&program, &["memcpy", "fits"]).status.success());
    }
}
