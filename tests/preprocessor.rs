//! `rucc-cpp` from end to end: its text, its messages, its search for headers and its make rules.

use assert_cmd::Command;
use std::process::Output;

/// A directory of source files, in which the preprocessor runs on `main.c`.
struct Project(tempfile::TempDir);

impl Project {
    fn new<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = directory.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self(directory)
    }

    fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rucc-cpp"));
        command.current_dir(&self.0).env("SOURCE_DATE_EPOCH", "86400").env_remove("CPATH");
        command.arg("main.c").args(arguments.split_whitespace()).output().unwrap()
    }

    /// The output of a run that has nothing to report.
    fn output(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        assert!(output.status.success());
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// The text, with each run of white space as one space.
    fn words(&self, arguments: &str) -> String {
        self.output(&format!("--no-line-markers {arguments}")).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn messages(&self, arguments: &str) -> String {
        String::from_utf8_lossy(&self.run(arguments).stderr).into_owned()
    }
}

fn source(text: impl AsRef<[u8]>) -> Project {
    Project::new(&[("main.c", text)])
}

#[track_caller]
fn expands(text: &str, expected: &str) {
    assert_eq!(source(text).words(""), expected);
}

#[track_caller]
fn fails(text: &str, expected: &str) {
    let output = source(text).run("");
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(messages.contains(expected), "{messages}");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_macro_is_not_expanded_within_itself() {
    expands("#define a a b\n#define b a\na b", "a a a b");
    expands("#define f(x) x g\n#define g(x) f(x)\nf(1)(2)(3)", "1 2 g(3)");
    expands("#define id(x) x\n#define self id(self\nself)", "self");
    expands("#define f(x) [x]\nf f\n(1) f", "f [1] f");
}

#[test]
fn stringifies_and_pastes() {
    expands("#define s(x) #x\ns( a  +\n\"\\n\" '\"' )", r#""a + \"\\n\" '\"'""#);
    expands("#define s(x) #x\n#define t(x) s(x)\n#define e\n#define gap e e\nt(|gap|) t(a e+b)", r#""| |" "a +b""#);
    expands("#define j(a,b,c) a##b##c\nj(1,,3) j(,,) j(<,<,=) j(L,,'x')", "13 <<= L'x'");
    expands("#define one 1\n#define j(a,b) a##b a\nj(one,2)", "one2 1");
    fails("#define j(a,b) a##b\nj(+,-)", "pasting \"+\" and \"-\" does not give a valid preprocessing token");
}

#[test]
fn takes_variable_arguments() {
    expands("#define p(f, ...) g(f, ## __VA_ARGS__)\np(1) p(1,) p(1, 2, 3)", "g(1) g(1,) g(1, 2, 3)");
    expands("#define p(rest...) <rest>\np(a, b)", "<a, b>");
    expands("#define e\n#define o(a, ...) a __VA_OPT__(+ (__VA_ARGS__));\no(1) o(1, e) o(1, 2)", "1 ; 1 ; 1 + (2);");
    expands("#define o(...) x##__VA_OPT__(y z)##w #__VA_OPT__(a b)\no() o(1)", r#"xw "" xy zw "a b""#);
}

#[test]
fn keeps_apart_tokens_that_would_merge() {
    expands("#define e\n#define m -\n#define id(x) x\n-m +e+ id(a)b id(/)* .__LINE__", "- - + + a b / * . 4");
}

#[test]
fn evaluates_conditions() {
    let truths =
        ["-1 > 0u", "-7 / 2 == -3", "1 << 63 >> 63 || 1", "0 ? 1 / 0 : 'a' == 97", "(1 ? -1 : 0u) > 0", "!nothing"];
    for condition in truths {
        let text = source(format!("#if {condition}\nyes\n#else\nno\n#endif")).words("-- -w");
        assert_eq!(text, "yes", "{condition}");
    }
    expands("#define D defined(D)\n#if 0\n#elifndef D\n#elif D\nyes\n#elif 1/0\n#endif", "yes");
    expands(
        "#if __has_attribute(packed) && __has_builtin(__builtin_expect) && !__has_include(<no.h>)\nyes\n#endif",
        "yes",
    );
    fails("#if 1 / 0\n#endif", "main.c:1:7: error: division by zero in #if");
    fails("#ifdef A\n", "main.c:1: error: unterminated #ifdef");
}

#[test]
fn skips_only_real_directives() {
    expands(
        "#if 0\n/*\n#endif\n*/ don't /*\n\"/*\" \\\n#endif\n#if 1\n#else\n#endif\n /**/ %: else\n__LINE__\n#endif",
        "11",
    );
}

#[test]
fn splices_lines_anywhere() {
    expands("#de\\\nfine a\\\nb <\\\n<\\\n= \"x\\\ny\" /\\\n* *\\\n/ 1e\\\n+3\nab __LINE__", "<<= \"xy\" 1e+3 10");
    expands("// one \\\ntwo\nthree", "three");
}

#[test]
fn reads_files_as_people_save_them() {
    assert_eq!(source(b"\xef\xbb\xbf#define A \\\r\n 1\r\n/* \xe9 */ A\r__LINE__").words(""), "1 4");
    expands("#define caf\\u00e9 1\ncafé", "1");
}

#[test]
fn follows_the_dialect() {
    expands("R\"x(a\\\n\")x\" __LINE__", "R\"x(a\\ \")x\" 2");
    assert_eq!(source("??=define A ??< ??>\nA linux").words("-- -std=c99"), "{ } linux");
    assert_eq!(source("#if 1'000 == 1000 && true\n__STDC_VERSION__\n#endif").words("-- -std=c2x"), "202311L");
    assert_eq!(source("# a comment\n#define R(x) $x#1\nmov R(2)").words("--assembly"), "# a comment mov $2#1");
}

#[test]
fn computes_dynamic_macros() {
    expands("#line 0\n__LINE__\n__LINE__", "0 1");
    expands("__COUNTER__ __COUNTER__ __DATE__ __TIME__", r#"0 1 "Jan 2 1970" "00:00:00""#);
    expands("#line 70 \"a/b\\\\c\"\n__LINE__ __FILE__ __FILE_NAME__ __BASE_FILE__", r#"70 "a/b\\c" "b\\c" "main.c""#);
}

#[test]
fn applies_the_command_line_in_order() {
    assert_eq!(source("A B C(1) __OPTIMIZE__").words("-DA -UA -UB -DB=2 -DC(x)=[x] -- -O2"), "A 2 [1] 1");
    let project = Project::new(&[("main.c", "M"), ("m.h", "#define M 1\nhidden"), ("i.h", "shown")]);
    assert_eq!(project.words("--include i.h --imacros m.h"), "shown 1");
    assert!(source("#define F(a, ...) #a x##a\n").output("--dump M").contains("#define F(a,...) #a x ##a\n"));
}

#[test]
fn searches_in_order() {
    let project = Project::new(&[
        ("main.c", "#include \"h.h\"\n#define H <h.h>\n#include H\n"),
        ("quoted/h.h", "quoted"),
        ("first/h.h", "first __INCLUDE_LEVEL__\n#include_next <h.h>"),
        ("second/h.h", "second\n#include \"beside.h\""),
        ("second/beside.h", "beside"),
    ]);
    assert_eq!(project.words("-Isecond --isystem second -Ifirst --iquote quoted"), "quoted first 1 second beside");
    fails("#include \"no.h\"\n", "main.c:1:10: fatal error: no.h: No such file or directory");
}

#[test]
fn includes_again_unless_guarded() {
    let includes = "#include \"guard.h\"\n#include \"tail.h\"\n#include \"else.h\"\n#include \"once.h\"\n";
    let project = Project::new(&[
        ("main.c", format!("{includes}{includes}#undef G\n#include \"guard.h\"\n#include \"./once.h\"").as_str()),
        ("guard.h", "#if !defined(G)\n#define G\nguard\n#endif"),
        ("tail.h", "#ifndef T\n#define T\n#endif\ntail"),
        ("else.h", "#ifndef E\n#define E\n#else\nelse\n#endif"),
        ("once.h", "#pragma once\nonce"),
    ]);
    assert_eq!(project.words(""), "guard tail once tail else guard");
}

#[test]
fn built_in_headers_work_with_and_without_the_library() {
    let project = source("#include <limits.h>\n#include <stdint.h>\n#if INT_MAX == INT32_MAX\nPATH_MAX\n#endif");
    assert!(project.words("").ends_with(" 4096"));
    assert!(project.words("--nostdinc --isystem /rucc-builtin/include").ends_with(" PATH_MAX"));
    assert_eq!(source("#define __need_NULL\n#include <stddef.h>\nNULL").words(""), "((void *)0)");
}

#[test]
fn embeds_resources() {
    let project = |text| Project::new(&[("main.c", text), ("data", "AB\r\n"), ("empty", "")]);
    assert_eq!(project("#embed \"data\"").words(""), "65,66,13,10");
    assert_eq!(project("#embed \"data\" limit(1+1) prefix(<) __suffix__(>)").words(""), "<65,66>");
    assert_eq!(project("#embed \"empty\" prefix(<) if_empty(none)").words(""), "none");
    let query =
        "#if __has_embed(\"empty\") == 2 && __has_embed(\"data\") == 1 && !__has_embed(\"data\" x::y)\nyes\n#endif";
    assert_eq!(project(query).words(""), "yes");
}

#[test]
fn handles_pragmas() {
    expands("#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1");
    expands("#define N 4\n#define P(x) _Pragma(#x)\na P(pack(N, \"s\")) b", "a #pragma pack(N, \"s\") b");
    let target =
        source("#pragma GCC push_options\n#pragma GCC target(\"avx\")\n__AVX__\n#pragma GCC pop_options\n__AVX__");
    assert!(target.words("").ends_with(" 1 #pragma GCC pop_options __AVX__"));
    fails("#pragma GCC poison bad\nbad", "attempt to use poisoned \"bad\"");
}

#[test]
fn marks_lines_and_reads_the_marks_back() {
    let project = Project::new(&[("main.c", "#include <h.h>\n\n  a\n\n\n\n\n\n\n\n\nb"), ("system/h.h", "h")]);
    let text = project.output("--nostdinc --isystem system");
    let expected = "# 1 \"main.c\"\n# 1 \"system/h.h\" 1 3 4\nh\n# 2 \"main.c\" 2\n\n  a\n# 12 \"main.c\"\nb\n";
    assert_eq!(text, format!("# 0 \"main.c\"\n# 0 \"<built-in>\"\n# 0 \"<command-line>\"\n{expected}"));
    assert!(source(text).output("--preprocessed").ends_with(expected));
    assert_eq!(source("a /* b */ // c").words("--keep-comments --nostdinc"), "a /* b */ // c");
}

#[test]
fn writes_make_rules() {
    let project =
        Project::new(&[("main.c", "#include <stddef.h>\n#include <errno.h>\n#include \"a $#.h\""), ("a $#.h", "")]);
    assert_eq!(project.output("--deps user --deps-only --deps-phony"), "main.o: main.c a\\ $$\\#.h\na\\ $$\\#.h:\n");
    let rule = project.output("--deps all --deps-only --deps-target $(a) --deps-quoted-target $b");
    assert!(rule.starts_with("$(a) $$b: main.c ") && rule.contains("errno.h") && !rule.contains("stddef"), "{rule}");
    assert_eq!(
        source("#include \"made.h\"").output("--deps user --deps-only --deps-missing"),
        "main.o: main.c made.h\n"
    );
}

#[test]
fn shows_where_a_message_comes_from() {
    let project = Project::new(&[("main.c", "#include \"h.h\""), ("h.h", "#define BAD\t1.25\n#if BAD\n#endif")]);
    let expected = "\
In file included from main.c:1:
h.h:1:17: error: floating constant in preprocessor expression
    1 | #define BAD     1.25
      |                 ^~~~
h.h:2:5: note: in expansion of macro 'BAD'
    2 | #if BAD
      |     ^~~
";
    assert_eq!(project.messages(""), expected);
}

#[test]
fn options_and_pragmas_settle_warnings() {
    let pragma = "#pragma GCC diagnostic";
    let project =
        source(format!("{pragma} push\n{pragma} ignored \"-Wundef\"\n#if A\n#endif\n{pragma} pop\n#if B\n#endif"));
    assert_eq!(project.messages(""), "");
    assert_eq!(project.messages("-- -Wundef -w"), "");
    assert!(project.messages("-- -Wundef").starts_with("main.c:6:5: warning: \"B\" is not defined"));
    assert!(project.messages("-- -Wundef -Werror").contains("evaluates to 0 [-Werror=undef]"));
    assert!(source("#ident \"x\"").messages("-- -pedantic-errors").contains("error: #ident is a GCC extension"));
    assert_eq!(source("#error\n#error\n#error").messages("-- -fmax-errors=2").matches("error:").count(), 2);
    let system = Project::new(&[("main.c", "#include <h.h>"), ("h.h", "#if A\n#endif junk")]);
    assert_eq!(system.messages("--isystem . -- -Wundef"), "");
}

#[test]
fn refuses_absurd_nesting() {
    fails("#include \"main.c\"", "#include nested depth 200");
    for depth in [1001, 100_000] {
        fails(&format!("#define F(x) x\n{}1{}", "F(".repeat(depth), ")".repeat(depth)), "nested too deeply");
        fails(&format!("#if {}1\n#endif", "(".repeat(depth)), "nested more than 1000 deep");
        fails(&"__has_builtin(".repeat(depth), "nested too deeply");
    }
}

#[test]
fn leaves_no_output_file_after_an_error() {
    let project = source("a\n#error stop");
    assert_eq!(project.run("-o out.i").status.code(), Some(1));
    assert!(!project.0.path().join("out.i").exists());
}
