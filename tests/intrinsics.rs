//! Runs every repeatable intrinsic on seeded random inputs, and compares the results with the system compiler's.

use assert_cmd::Command;
use rucc_intrinsics_generator::{Constant, Description, Intrinsic, Operand};
use std::fmt::Write;
use std::path::Path;

const HARNESS: &str = include_str!("intrinsics/harness.h");

#[test]
fn intrinsics_agree_with_the_system_compiler() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("intrinsics.c");
    std::fs::write(&source, program()).unwrap();
    let expected = results(Path::new("cc"), &[], &source);
    assert!(expected.lines().count() > 400, "{expected}");
    let vex: &[&str] = if is_x86_feature_detected!("avx2") { &["-O2", "-mavx2"] } else { &["-O1"] };
    for options in [&["-O0"], &["-O2"], vex] {
        let actual = results(Path::new(env!("CARGO_BIN_EXE_rucc")), &[options, &["-fchecking"]].concat(), &source);
        let wrong: Vec<_> = actual.lines().zip(expected.lines()).filter(|(ours, theirs)| ours != theirs).collect();
        assert!(wrong.is_empty() && actual.len() == expected.len(), "with {options:?}: {wrong:#?}");
    }
}

/// A line for each intrinsic that this processor has.
fn results(compiler: &Path, options: &[&str], source: &Path) -> String {
    let program = source.with_extension("");
    Command::new(compiler).args(options).arg(source).arg("-o").arg(&program).assert().success();
    String::from_utf8(Command::new(program).assert().success().get_output().stdout.clone()).unwrap()
}

fn program() -> String {
    let (mut functions, mut calls) = (String::new(), String::new());
    let mut random = fastrand::Rng::with_seed(1);
    for intrinsic in Description::of_x86().unwrap().intrinsics.iter().filter(|it| it.is_repeatable) {
        let (name, isa) = (&intrinsic.name, intrinsic.home.isa.as_deref().unwrap_or("sse2"));
        _ = writeln!(
            functions,
            "__attribute__((target(\"{isa}\"))) void test{name}(void) {{\n{}}}",
            body(intrinsic, &mut random)
        );
        let kinds: String = intrinsic.params.iter().map(|param| kind(intrinsic, param)).collect();
        let feature = if isa == "crc32" { "sse4.2" } else { isa };
        _ = writeln!(calls, "if (__builtin_cpu_supports(\"{feature}\")) run(\"{name}\", test{name}, \"{kinds}\");");
    }
    format!("{HARNESS}{functions}int main(void) {{\n{calls}}}\n")
}

/// The letter that tells the harness how to fill an argument.
fn kind(intrinsic: &Intrinsic, param: &Operand) -> char {
    match (param.name.as_str(), &param.ty.base.mode) {
        ("nonzero", _) => 'n',
        ("index", _) if intrinsic.name.contains("i32gather") => '4',
        ("index", _) => '8',
        (_, mode) if mode.ends_with("SF") => 'f',
        (_, mode) if mode.ends_with("DF") => 'd',
        _ => 'i',
    }
}

fn body(intrinsic: &Intrinsic, random: &mut fastrand::Rng) -> String {
    let call = |immediate: &str| {
        let argument = |(index, param): (usize, &Operand)| match param.constant {
            Some(_) if !immediate.is_empty() => immediate.into(),
            _ if param.ty.is_pointer => format!("({})input[{index}]", param.ty.c_name()),
            _ => format!("*({} *)input[{index}]", param.ty.c_name()),
        };
        let arguments: Vec<String> = intrinsic.params.iter().enumerate().map(argument).collect();
        let call = format!("{}({})", intrinsic.name, arguments.join(", "));
        if intrinsic.result.ty.is_void() {
            format!("{call};\n")
        } else {
            format!("RECORD({}, {call});\n", intrinsic.result.ty.c_name())
        }
    };
    let immediates = match intrinsic.constant() {
        None => return call(""),
        Some(Constant::Scale) => vec![1, 4, 8],
        Some(Constant::Count) => vec![0, 64, random.u16(1..16), random.u16(16..64)],
        Some(Constant::Below(limit)) => vec![0, limit - 1, random.u16(..limit.min(16)), random.u16(..limit)],
    };
    let variable = if intrinsic.constant() == Some(Constant::Count) { call("") } else { String::new() };
    immediates.iter().map(|immediate| call(&immediate.to_string())).collect::<String>() + &variable
}
