//! The answers that build systems parse.

use std::os::unix::fs::symlink;
use std::path::Path;

use crate::sandbox::{RUCC, Sandbox, assert_contains, run};

#[test]
fn fixed_answers_are_gccs() {
    let sandbox = Sandbox::new();
    for (query, answer) in [
        ("-dumpmachine", "x86_64-linux-gnu\n"),
        ("--print-multiarch", "x86_64-linux-gnu\n"),
        ("-dumpversion", "12\n"),
        ("-dumpfullversion -dumpversion", "12.2.0\n"),
        ("-O1 -pthread -Wl,-z,now -print-multi-os-directory", "../lib\n"),
        ("-print-sysroot", ""),
        ("--sysroot /some/root -print-sysroot", "/some/root\n"),
        ("-print-prog-name=ld", "ld\n"),
        ("-fuse-ld=gold -print-prog-name=ld", "ld.gold\n"),
        ("-print-file-name=no-such-file", "no-such-file\n"),
    ] {
        assert_eq!(sandbox.succeeds(query).stdout, answer, "{query}");
    }
}

#[test]
fn banners_name_rucc_and_the_gcc_that_it_matches() {
    let sandbox = Sandbox::new();
    let version = sandbox.succeeds("--version").stdout;
    let first_line = version.lines().next().unwrap();
    assert!(first_line.starts_with("rucc ") && first_line.ends_with(" 12.2.0"), "{first_line}");
    assert_contains(&version, "Free Software Foundation");

    let verbose = sandbox.succeeds("-v").stderr;
    let with_version: Vec<_> = verbose.lines().filter(|line| line.contains(" version ")).collect();
    assert!(matches!(with_version[..], [line] if line.starts_with("gcc version 12.2.0 ")), "{verbose}");
    assert_contains(&sandbox.succeeds("-v --help").stdout, "-fwrapv");
}

#[test]
fn library_files_are_found_in_the_listed_directories() {
    let sandbox = Sandbox::new();
    let listing = sandbox.succeeds("--print-search-dirs").stdout;
    let directories = listing.lines().find_map(|line| line.strip_prefix("libraries: =")).unwrap();
    for query in ["-print-libgcc-file-name", "-print-file-name=crti.o"] {
        let answer = sandbox.succeeds(query).stdout;
        let file = Path::new(answer.trim_end());
        assert!(file.is_file(), "{answer}");
        assert!(directories.split(':').any(|directory| file.parent() == Some(Path::new(directory))), "{listing}");
    }
}

#[test]
fn the_linker_runs_without_input_files() {
    assert_contains(&Sandbox::new().succeeds("-Wl,--version").stdout, "GNU");
}

#[test]
fn the_tools_are_found_through_a_symbolic_link() {
    let sandbox = Sandbox::new();
    symlink(RUCC, sandbox.write("empty.s", "").path("cc")).unwrap();
    let mut cc = sandbox.command(sandbox.path("cc"));
    cc.args(["-c", "empty.s"]);
    run(cc, "").success();
    assert_eq!(sandbox.files(), ["cc", "empty.o", "empty.s"]);
}
