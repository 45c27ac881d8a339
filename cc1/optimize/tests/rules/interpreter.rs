//! Runs functions of pure scalar operations and forward branches.

use rucc_modes::{
    Mode,
    real::{Category, Status},
};
use rucc_options::Flags;
use rucc_rtl::{Block, Code, Facts, Function, Insn, Value, fold};

/// What the function returns, with all NaNs alike. `None` if it is undefined: for a `strict` run, if any operation on
/// the way is, and otherwise if the result depends on one that is.
pub fn run(function: &Function, inputs: &[u128], strict: bool) -> Option<u128> {
    let mut values = vec![None; function.value_count()];
    let get = |values: &[Option<u128>], value: Value| function.constant_bits(value).or(values[value.as_u32() as usize]);
    let mut block = Block::ENTRY;
    loop {
        for &insn in &function[block].insns {
            let operands: Option<Vec<u128>> = function.args(insn).map(|arg| get(&values, arg)).collect();
            let result = match function.code(insn) {
                Code::Param => Some(inputs[function[insn].aux() as usize]),
                _ => operands
                    .and_then(|operands| operate(function[insn], function.mode(function.arg(insn, 0)), operands)),
            };
            values[insn.as_u32() as usize] = if strict { Some(result?) } else { result };
        }
        let terminator = function[block].terminator;
        let operand = function.args(terminator).next().map(|arg| (function.mode(arg), get(&values, arg)));
        block = match (function.code(terminator), operand) {
            (Code::Return, Some((mode, bits))) => {
                return bits.map(|bits| if is_nan(mode, bits) { u128::MAX } else { bits });
            }
            (Code::Branch, Some((_, bits))) => function[block].succs[usize::from(bits? == 0)].block,
            _ => function[block].succs[0].block,
        };
    }
}

fn is_nan(mode: Mode, bits: u128) -> bool {
    mode.is_float() && mode.format().category(bits) == Category::NaN
}

fn operate(insn: Insn, from: Mode, mut operands: Vec<u128>) -> Option<u128> {
    operands.resize(3, 0);
    let evaluate =
        |code, mode, left, right| fold::evaluate(code, mode, from, [left, right, operands[2]], Flags::default());
    let (left, right) = (operands[0], operands[1]);
    let (result, sign) = (evaluate(insn.code, insn.mode, left, right)?, from.mask() ^ from.mask() >> 1);
    let overflows = |test| evaluate(test, Mode::BI, left, right) == Some(1);
    let is_undefined = match insn.code {
        Code::Ashift | Code::Ashiftrt | Code::Lshiftrt if right >= from.bits().into() => true,
        Code::Div | Code::Mod if from.is_int() && left == sign && right == from.mask() => true,
        // The sign of a NaN is not kept.
        Code::Copysign => is_nan(from, right),
        Code::Subreg => is_nan(from, left) || is_nan(insn.mode, left) || left > insn.mode.mask(),
        Code::Fix => from.format().to_integer(left, insn.mode.bits(), true).status.contains(Status::INVALID_OP),
        code if insn.facts.contains(Facts::NO_OVERFLOW) => match code {
            Code::Plus => overflows(Code::PlusOverflow),
            Code::Minus => overflows(Code::MinusOverflow),
            Code::Mult => overflows(Code::MultOverflow),
            Code::Ashift => evaluate(Code::Ashiftrt, from, result, right) != Some(left),
            _ => left == sign,
        },
        code if insn.facts.contains(Facts::EXACT) => {
            let inverse = if matches!(code, Code::Div | Code::Udiv) { Code::Mult } else { Code::Ashift };
            evaluate(inverse, from, result, right) != Some(left)
        }
        _ => false,
    };
    (!is_undefined).then_some(result)
}
