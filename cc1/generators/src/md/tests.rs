use super::compile;
use crate::Source;
use crate::codes::Codes;
use crate::modes::Modes;

/// On one line, so that the text under test starts at line 2.
const PRELUDE: &str = r#"(define_register_constraint "r" {GENERAL}) (define_predicate "reg" [register]) (define_predicate "imm" [immediate]) (define_mode_iterator WORD [SI (DI "is_64_bit")]) (define_mode_attr sfx [(SI "l") (DI "q")])"#;

const ADD: &str = r#"(define_insn "add<mode>3"
    [(set (match_operand:WORD 0 "reg" "=r") (plus:WORD (match_operand:WORD 1 "reg" "%0") (match_operand:WORD 2 "reg" "rm")))]
    "" "add<sfx> %2,%0")"#;

fn generate(text: &str) -> Result<String, String> {
    let modes = Modes::read(&[Source::new("modes.def", include_str!("../../../modes/machine-modes.def"))]).unwrap();
    let codes = Codes::read(&Source::new("codes.def", include_str!("../../../rtl/codes.def")));
    compile(&[Source::new("test.md", &format!("{PRELUDE}\n{text}"))], &modes, &codes).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_generates(text: &str, expected: &[&str]) {
    let rust = generate(text).unwrap();
    let mut rest = rust.as_str();
    for part in expected {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("`{part}` is missing or out of order in:\n{rust}")).1;
    }
}

#[test]
fn iterators_give_a_pattern_and_a_capability_for_each_mode() {
    assert_generates(
        ADD,
        &[
            "ADDSI3: u16 = 0",
            "ADDDI3: u16 = 1",
            r#""addl %2,%0""#,
            r#""addq %2,%0""#,
            "code: Code::Plus, mode: Mode::SI, operand_mode: Mode::SI, cost: 1, is_enabled: |isa| true",
            "mode: Mode::DI, operand_mode: Mode::DI, cost: 1, is_enabled: |isa| is_64_bit",
        ],
    );
}

#[test]
fn constraints_reach_the_allocator() {
    let expected =
        ["role: Role::Def", "tied: Some(1), allows_memory: false", "allows_memory: true", "commutative: Some((1, 2))"];
    assert_generates(ADD, &expected);
}

#[test]
fn an_attribute_can_name_its_iterator_and_stand_for_a_mode() {
    let text = r#"(define_mode_iterator LONG [SI DI]) (define_mode_attr SHORT [(SI "HI") (DI "SI")])
        (define_code_iterator any_extend [sign_extend zero_extend])
        (define_insn "<code><mode>2"
          [(set (match_operand:LONG 0 "reg" "=r") (any_extend:LONG (match_operand:<LONG:SHORT> 1 "reg" "r")))] "" "<CODE>")"#;
    let rows =
        ["SignExtend, mode: Mode::SI, operand_mode: Mode::HI", "ZeroExtend, mode: Mode::DI, operand_mode: Mode::SI"];
    assert_generates(text, &[r#""SIGN_EXTEND""#, rows[0], rows[1]]);
}

#[test]
fn a_larger_pattern_is_tried_first_and_in_both_orders() {
    let text = format!(
        r#"{ADD} (define_insn "*add_negated"
          [(set (match_operand:SI 0 "reg" "=r") (plus:SI (match_operand:SI 1 "reg" "0") (neg:SI (match_operand:SI 2 "reg" "r"))))]
          "" "subl %2,%0")"#
    );
    let calls =
        ["ADD_NEGATED, outputs, &[root_0, root_1_0", "ADD_NEGATED, outputs, &[root_1, root_0_0", "ADDSI3, outputs"];
    assert_generates(&text, &calls);
}

#[test]
fn a_split_and_a_peephole_name_their_instructions() {
    let text = format!(
        "{ADD} (define_split [(copy:SI %0 %0)] \"\" []) (define_peephole2 [(@addsi3 %0 %0 %1) (@addsi3 %0 %0 0)] \"\" [(@addsi3 %0 %0 %1)])"
    );
    let expected =
        ["fn split", "Name::Copy(Mode::SI)", "return Some(1)", "fn peephole", "Operand::Imm(0)", "return Some(2)"];
    assert_generates(&text, &expected);
}

#[test]
fn mistakes_name_their_line() {
    let neg = |name: &str, operand: &str, template: &str| {
        format!(r#"(define_insn "{name}" [(set (match_operand:SI 0 "reg" "=r") (neg:SI {operand}))] "" "{template}")"#)
    };
    let reg = r#"(match_operand:SI 1 "reg" "r")"#;
    for (text, expected) in [
        (neg("a", r#"(match_operand:ZI 1 "reg" "r")"#, ""), "2: error: unknown mode `ZI`"),
        (neg("a", r#"(match_operand:SI 1 "odd" "r")"#, ""), "2: error: unknown predicate `odd`"),
        (neg("a", r#"(match_operand:SI 2 "reg" "r")"#, ""), "2: error: operand 1 is missing"),
        (
            neg("a", r#"(match_operand:SI 1 "reg" "z")"#, ""),
            "2: error: operand 1 of `a` has the unknown constraint `z`",
        ),
        (neg("a", &format!("{reg} %1"), ""), "2: error: `neg` takes 1 operands, not 2"),
        (neg("a", reg, "neg %2"), "2: error: a `%` in the template of `a` names no operand"),
        (neg("a<sfx>", reg, ""), "2: error: `<sfx>` has no value here"),
        (neg("a", reg, "") + "\n" + &neg("a", reg, ""), "3: error: `a` is defined twice"),
        (neg("a", reg, "") + "\n" + &neg("*b", r#"(match_operand:SI 1 "imm")"#, ""), "3: error: `b` can never match"),
        (
            neg("a", r#"(match_operand:SI 1 "imm")"#, ""),
            "2: error: `a` is a standard name, so it must do one operation on any operands",
        ),
        ("(define_split [(@none)] \"\" [])".into(), "2: error: unknown instruction `none`"),
        ("(define_mode_iterator WORD [SI])".into(), "2: error: `WORD` is already defined"),
        (
            "(define_expand \"a\" [(set (match_operand:SI 0) (neg:SI (match_operand:SI 1)))] \"\"\n[(not:SI %2)])"
                .into(),
            "3: error: operand 2 has no value here",
        ),
    ] {
        assert_eq!(generate(&text).err(), Some(format!("test.md:{expected}")));
    }
}
