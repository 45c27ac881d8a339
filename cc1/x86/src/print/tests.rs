use super::*;
use crate::md::{Forms, PATTERNS, Source};
use rucc_abi::{RBX, RSI, RSP};
use rucc_rtl::{Address, Base, Constraint, Flow, Symbol};
use rucc_tokens::Loc;
use std::io::Write;
use std::process::{Command, Stdio};

/// An operand that the pattern allows: memory if `wants_memory` and it can be. Registers differ by `number`.
fn sample(source: Source, constraint: &Constraint, number: usize, wants_memory: bool) -> Operand {
    let address = Address { index: Some(RSI.into()), scale: 4, ..Address::at(Base::Reg(RBX.into()), 16) };
    let forms = if let Source::Input(forms) = source { forms } else { Forms::empty() };
    match constraint.regs.without(RSP).iter().take(number + 1).last() {
        _ if forms.intersects(Forms::CONDITION | Forms::CARRY) => Operand::Condition(Condition::BELOW.0),
        _ if forms == Forms::ADDRESS => Operand::Addr(address),
        _ if forms == Forms::SYMBOL => {
            Operand::Addr(Address { anchor: Anchor::Symbol(Symbol::from_u32(0)), ..Address::default() })
        }
        Some(reg) if !(wants_memory && constraint.allows_memory) => Operand::Reg(reg.into()),
        _ if forms.intersects(Forms::IMMEDIATE | Forms::CONSTANT | Forms::COUNT) => Operand::Imm(1),
        _ => Operand::Mem(address),
    }
}

/// Prints the pattern with registers, and then with each operand in turn in memory.
fn print_samples(function: &mut Function, globals: &Globals, pattern: u16, out: &mut Vec<u8>) {
    let (constraints, sources) = (&PATTERNS[usize::from(pattern)].shape.constraints, Info::of(pattern).sources);
    for in_memory in (0..=constraints.len()).filter(|&index| constraints.iter().all(|it| it.tied != Some(index as u8)))
    {
        let mut operands: Vec<_> = (0..sources.len())
            .map(|it| sample(sources[it], &constraints[it], sources.len() - 1 - it, it == in_memory))
            .collect();
        for (index, constraint) in constraints.iter().enumerate() {
            if let Some(tied) = constraint.tied {
                operands[usize::from(tied)] = operands[index];
            }
        }
        let insn = function.machine(pattern, &operands);
        let insn = function.create(Block::ENTRY, insn, Loc::UNKNOWN);
        Printer { function, globals, number: insn.as_u32(), out }.insn(insn, None);
    }
}

#[test]
fn the_assembler_accepts_every_template() {
    let mut module = rucc_rtl::text::read(r#"(function "f" (block b0 (return)))"#, Default::default()).unwrap();
    let (function, mut text) = (&mut module.functions[0], Vec::new());
    function.patterns = &PATTERNS;
    for isa in [Isa::BASELINE, Isa::all()] {
        function.options.isa = isa;
        for (pattern, data) in (0..).zip(&PATTERNS) {
            let is_vex = pattern > 0 && Info::of(pattern - 1).has_vex_form;
            let needs_avx = is_vex || data.shape.constraints.iter().any(|constraint| constraint.mode.size() > 16);
            let applies = if isa == Isa::BASELINE { !needs_avx } else { !Info::of(pattern).has_vex_form };
            if applies && data.shape.flow != Flow::Branch && ![id::CALL, id::SIBCALL].contains(&pattern) {
                print_samples(function, &module.globals, pattern, &mut text);
            }
        }
    }
    let mut command = Command::new("as");
    let mut assembler = command.args(["--fatal-warnings", "-o", "/dev/null"]).stdin(Stdio::piped()).spawn().unwrap();
    assembler.stdin.take().unwrap().write_all(&text).unwrap();
    assert!(assembler.wait().unwrap().success());
}

#[test]
fn odd_symbol_names_are_quoted() {
    for (name, expected) in [("a.b$c", "a.b$c"), ("é", "é"), ("1st", r#""1st""#), ("a \"b\"", r#""a \"b\"""#)] {
        let mut out = Vec::new();
        write_symbol_name(&mut out, name.as_bytes());
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
