//! Floating operations that the hardware lacks: those of HF and TF, and unsigned conversions.

use crate::lowerer::Lowerer;
use crate::operation::{Operation, integer_twin};
use rucc_modes::Mode;
use rucc_rtl::{Code, Value};

/// That an unsigned value has its top bit set.
const TOP_BIT_PROBABILITY: Option<f32> = Some(0.1);

/// `neg`, `abs` and `copysign`, on the bits.
pub fn sign(lowerer: &mut Lowerer, operation: Value) -> Option<Value> {
    let mode = lowerer.mode(operation);
    let bits_mode = if mode == Mode::TF { Mode::V2DI } else { integer_twin(mode) };
    let sign_bit = mode.component().format().sign_bit();
    let masked = |lowerer: &mut Lowerer, code, index, mask: u128| {
        let mask = match mode {
            Mode::TF => lowerer.constant_from_bytes(bits_mode, &mask.to_le_bytes()),
            _ => lowerer.constant(bits_mode, mask),
        };
        let operand = lowerer.arg(operation, index);
        let bits = lowerer.reinterpret(operand, bits_mode);
        lowerer.binary(code, bits, mask)
    };
    let bits = match lowerer.code(operation) {
        Code::Neg => masked(lowerer, Code::Xor, 0, sign_bit),
        Code::Abs => masked(lowerer, Code::And, 0, !sign_bit),
        _ => {
            let (magnitude, sign) = (masked(lowerer, Code::And, 0, !sign_bit), masked(lowerer, Code::And, 1, sign_bit));
            lowerer.binary(Code::Ior, magnitude, sign)
        }
    };
    Some(lowerer.reinterpret(bits, mode))
}

/// An HF operation in a mode that is wide enough for rounding twice to do no harm.
pub fn promote(lowerer: &mut Lowerer, operation: Value) -> Option<Value> {
    let mode = lowerer.mode(operation);
    let wide = if lowerer.code(operation) == Code::Fma { Mode::DF } else { Mode::SF };
    let result = lowerer.redo(operation, if mode == Mode::HF { wide } else { mode }, |lowerer, _, operand| {
        if lowerer.mode(operand) == Mode::HF { lowerer.convert(Code::FloatExtend, wide, operand) } else { operand }
    });
    Some(if mode == Mode::HF { lowerer.convert(Code::FloatTruncate, mode, result) } else { result })
}

/// A comparison that allows for NaNs, from the six ordinary ones and `unordered`.
pub fn derive_relation(lowerer: &mut Lowerer, comparison: Value) -> Option<Value> {
    let (code, [left, right]) = (lowerer.code(comparison), lowerer.operands_of(comparison));
    let is_unordered = lowerer.compare(Code::Unordered, left, right);
    let relation = match code {
        Code::Ordered => return Some(lowerer.unary(Code::Not, is_unordered)),
        Code::Uneq => Code::Eq,
        Code::Ltgt => Code::Ne,
        _ => code.reversed(true).reversed(false),
    };
    // Comparing only ordered operands keeps a NaN from raising an exception.
    Some(lowerer.choose(is_unordered, Some(0.01), |lowerer, is_unordered| match is_unordered {
        true => lowerer.int(Mode::BI, (code != Code::Ltgt).into()),
        false => lowerer.compare(relation, left, right),
    }))
}

fn power_of_two(lowerer: &mut Lowerer, mode: Mode, exponent: u32) -> Value {
    lowerer.constant(mode, mode.format().convert_integer(1 << exponent, false).bits)
}

pub fn from_unsigned(lowerer: &mut Lowerer, conversion: Value) -> Option<Value> {
    let (Operation { mode, operand_mode, .. }, [integer]) =
        (Operation::of(lowerer, conversion), lowerer.operands_of(conversion));
    if operand_mode == Mode::SI || super::division::significant_bits(lowerer, integer) < 64 {
        let wide = lowerer.resize(integer, Mode::DI, false);
        return Some(lowerer.convert(Code::Float, mode, wide));
    }
    let is_large = lowerer.compare_int(Code::Lt, integer, 0);
    Some(lowerer.choose(is_large, TOP_BIT_PROBABILITY, |lowerer, is_large| {
        if !is_large {
            return lowerer.convert(Code::Float, mode, integer);
        }
        if mode == Mode::XF {
            let (negative, modulus) = (lowerer.convert(Code::Float, mode, integer), power_of_two(lowerer, mode, 64));
            return lowerer.binary(Code::Plus, negative, modulus);
        }
        // The bit that halving drops still counts in the rounding.
        let (half, odd) = (lowerer.binary_int(Code::Lshiftrt, integer, 1), lowerer.binary_int(Code::And, integer, 1));
        let half = lowerer.binary(Code::Ior, half, odd);
        let half = lowerer.convert(Code::Float, mode, half);
        lowerer.binary(Code::Plus, half, half)
    }))
}

pub fn to_unsigned(lowerer: &mut Lowerer, conversion: Value) -> Option<Value> {
    let (Operation { mode, operand_mode, .. }, [float]) =
        (Operation::of(lowerer, conversion), lowerer.operands_of(conversion));
    if mode == Mode::SI {
        let wide = lowerer.convert(Code::Fix, Mode::DI, float);
        return Some(lowerer.resize(wide, mode, false));
    }
    let top_bit = power_of_two(lowerer, operand_mode, 63);
    let is_large = lowerer.compare(Code::Ge, float, top_bit);
    Some(lowerer.choose(is_large, TOP_BIT_PROBABILITY, |lowerer, is_large| {
        if !is_large {
            return lowerer.convert(Code::Fix, mode, float);
        }
        let rest = lowerer.binary(Code::Minus, float, top_bit);
        let rest = lowerer.convert(Code::Fix, mode, rest);
        lowerer.binary_int(Code::Xor, rest, i64::MIN)
    }))
}
