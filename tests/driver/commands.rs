//! Which option reaches which tool, as `-###` shows it, and which command lines are rejected.

use crate::sandbox::{Sandbox, assert_contains, assert_lacks};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["src/a.c", "b.c", "c.S", "d.s", "e.i", "f.h", "g.o", "h.cpp"] {
        sandbox.write(name, "");
    }
    sandbox
}

/// The commands, without the banner and the directory of rucc's tools.
fn commands(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let shown = sandbox.succeeds(&format!("-### {arguments}")).stderr;
    let lines = shown.lines().filter(|line| line.starts_with(' '));
    lines
        .map(|line| line.split_once("/rucc-").filter(|_| !line.starts_with(" ld")).map_or(line, |it| it.1).into())
        .collect()
}

#[test]
fn each_option_goes_to_its_stage() {
    assert_eq!(
        commands(&sandbox(), "-O2 -DA=1 -U B -Iinc -isystem sys -Wall -pthread -Wa,--x,--y -P -lm -c src/a.c -o out.o"),
        [
            "cpp src/a.c --tokens -D_REENTRANT -D=A=1 -U=B -I=inc --isystem=sys -- -O2 -Wall |",
            "cc1 --dump-base=out.c -- -O2 -Wall |",
            "as -o out.o -I inc -- --x --y",
        ]
    );
}

#[test]
fn the_suffix_or_x_chooses_the_stages() {
    let sandbox = sandbox();
    assert_eq!(commands(&sandbox, "-g -c c.S"), ["cpp c.S --assembly -- -g |", "as -o c.o --debug --"]);
    assert_eq!(commands(&sandbox, "-c -x assembler b.c -x none d.s"), ["as -o b.o b.c --", "as -o d.o d.s --"]);
    assert_eq!(
        commands(&sandbox, "-DX -S e.i"),
        ["cpp e.i --tokens --preprocessed -- |", "cc1 -o e.s --dump-base=e.i --"]
    );
    assert_eq!(commands(&sandbox, "-c -E -P -dM -"), ["cpp - --no-line-markers --dump=M --"]);
    assert_eq!(commands(&sandbox, "f.h")[1..], ["cc1 -o f.h.gch --dump-base=a-f.h -- -fsyntax-only"]);
    assert_eq!(commands(&sandbox, "-fsyntax-only b.c")[1..], ["cc1 -o /dev/null --dump-base=b.c -- -fsyntax-only"]);
}

#[test]
fn dependency_files_and_targets_are_named_as_by_gcc() {
    let sandbox = sandbox();
    for (arguments, expected) in [
        ("-MD -c", "--deps=all --deps-file=a.d"),
        ("-MD", "--deps=all --deps-file=a.d"),
        ("-MMD -MP -c -o obj/x.o", "--deps=user --deps-phony --deps-file=obj/x.d --deps-quoted-target=obj/x.o"),
        ("-MT t -MD -MF f -c -o x.o", "--deps=all --deps-target=t --deps-file=f"),
        ("-MD -E -o x.i", "--deps=all --deps-file=x.d"),
        ("-Wp,-MMD,w.d,-MP -c -o x.o", "--deps=user --deps-phony --deps-file=w.d"),
        ("-MM -MG", "--deps=user --deps-only --deps-missing"),
    ] {
        assert_contains(&commands(&sandbox, &format!("src/a.c {arguments}"))[0], &format!(" {expected} --"));
    }
}

#[test]
fn wp_options_follow_the_others() {
    let cpp = &commands(&sandbox(), "-Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 -Xpreprocessor -DX -DY -E b.c")[0];
    assert_eq!(cpp, "cpp b.c -D=Y -U=_FORTIFY_SOURCE -D=_FORTIFY_SOURCE=3 -D=X --");
}

#[test]
fn saved_temporaries_are_named_after_the_output() {
    let sandbox = sandbox();
    let linked = commands(&sandbox, "-save-temps b.c -o out/prog");
    assert_eq!(linked[0], "cpp -o out/prog-b.i b.c --");
    assert_eq!(linked[3], "as -o out/prog-b.o out/prog-b.s --");
    assert_eq!(commands(&sandbox, "--save-temps=cwd -c b.c -o out/x.o")[3], "as -o out/x.o x.s --");
}

#[test]
fn response_files_nest_and_keep_quoted_spaces() {
    let sandbox = sandbox();
    sandbox.write("outer", "'-DA=two words'\r\n@inner").write("inner", "-E b.c").write("loop", "@loop");
    assert_eq!(commands(&sandbox, "@outer"), ["cpp b.c '-D=A=two words' --"]);
    assert_contains(&sandbox.fails("@loop"), "response file '@loop' includes itself");
}

#[test]
fn the_linker_gets_its_inputs_in_order() {
    let sandbox = sandbox();
    let ld =
        &commands(&sandbox, "-l x -Wl,--a,b g.o -Xlinker c,d -ly -Lmine -znow -u sym -rdynamic -pthread -T script")[0];
    assert_contains(ld, " -lx --a b g.o c,d -ly -lgcc ");
    assert_contains(ld, " -pie -export-dynamic -z now -u sym ");
    assert_contains(ld, "crtbeginS.o -Lmine -L/");
    assert_contains(ld, " -lpthread -lc ");
    assert!(ld.ends_with("/crtn.o -T script"), "{ld}");
}

#[test]
fn start_files_and_libraries_can_be_left_out() {
    let sandbox = sandbox();
    for (option, start_files, libc) in [
        ("-nostdlib", false, false),
        ("-r", false, false),
        ("-nostartfiles", false, true),
        ("-nodefaultlibs", true, false),
        ("-nolibc", true, false),
    ] {
        let ld = &commands(&sandbox, &format!("g.o {option}"))[0];
        assert_eq!((ld.contains("crti.o"), ld.contains(" -lc ")), (start_files, libc), "{ld}");
    }
}

#[test]
fn only_executables_flush_denormals_under_fast_math() {
    let sandbox = sandbox();
    assert_contains(&commands(&sandbox, "-Ofast g.o")[0], "crtfastmath.o");
    assert_lacks(&commands(&sandbox, "-Ofast -shared g.o")[0], "crtfastmath.o");
}

#[test]
fn bad_command_lines_get_one_line_that_names_the_fault() {
    let sandbox = sandbox();
    for (arguments, message) in [
        ("", "no input files"),
        ("-c absent.c", "absent.c: No such file or directory"),
        ("-c b.c -o", "missing argument to '-o'"),
        ("-c b.c d.s -o x.o", "cannot specify '-o'"),
        ("-c -", "'-E' or '-x' is required"),
        ("-x c++ b.c", "language 'c++' is not recognized"),
        ("-c h.cpp", "'h.cpp' is not C"),
        ("-c b.c -MP", "need one of '-M'"),
        ("-c b.c -o ./b.c", "input file './b.c' is the same as output file"),
        ("g.o -o g.o", "is the same as output file"),
        ("-S -x c d.s", "input file 'd.s' is the same as output file"),
        ("-MD -MF b.c -c b.c", "is the same as output file"),
        ("-c d.s -o absent/d.o", "cannot write 'absent/d.o'"),
        ("--sysroot=src g.o", "cannot find 'Scrt1.o'; it is in the C library's development package"),
        ("-shraed b.c", "'-shraed'; did you mean '-shared'?"),
        ("-Wshadwo b.c", "'-Wshadwo'; did you mean '-Wshadow'?"),
        ("-qversion", "unrecognized command-line option '-qversion'"),
        ("-Werror -fno-rtti -c b.c", "'-fno-rtti' is valid for C++/ObjC++ but not for C"),
    ] {
        let stderr = sandbox.fails(arguments);
        assert!(stderr.starts_with("rucc: error: ") && stderr.lines().count() == 1, "{arguments}: {stderr}");
        assert_contains(&stderr, message);
    }
}

#[test]
fn options_that_would_change_the_result_are_refused_by_name() {
    let sandbox = sandbox();
    for option in ["-fopenmp", "-fsanitize=address", "-m32", "-specs=x", "-mavx512f", "-fauto-profile"] {
        assert_contains(&sandbox.fails(&format!("{option} -c b.c")), &format!("'{option}' is not supported"));
    }
}

#[test]
fn an_input_that_no_stage_reads_is_reported() {
    assert_contains(&sandbox().succeeds("-c g.o").stderr, "g.o: linker input file unused");
}
