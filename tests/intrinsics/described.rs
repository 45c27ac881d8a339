//! Every repeatable intrinsic, with a few values of its immediate.

use crate::Program;
use rucc_intrinsics_generator::{Constant, Description, Intrinsic, Operand};

#[test]
fn agree_with_the_system_compiler() {
    let (mut program, mut random) = (Program::default(), fastrand::Rng::with_seed(1));
    for intrinsic in Description::of_x86().unwrap().intrinsics.iter().filter(|it| it.is_repeatable) {
        let kinds: String = intrinsic.params.iter().map(|param| kind(intrinsic, param)).collect();
        program.add(
            &intrinsic.name,
            intrinsic.home.isa.as_deref().unwrap_or("sse2"),
            &kinds,
            &body(intrinsic, &mut random),
        );
    }
    program.compare(&[&["-O0"], &["-O2"], &["-O2", "-march=native"]]);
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
        } else if intrinsic.result.ty.c_name() == "int" {
            format!("if (!{call}) record(input, 1);\nrecord(input, 2);\nRECORD(int, {call});\n")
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
