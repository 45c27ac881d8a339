//! Integer operations by means of others in the same mode, or in a wider one.

use crate::lowerer::Lowerer;
use rucc_modes::Mode;
use rucc_rtl::{Code, Value};

/// What `constant_p` gives when optimization has found out nothing.
pub fn unknown(lowerer: &mut Lowerer, _: Value) -> Option<Value> {
    Some(lowerer.int(Mode::BI, 0))
}

/// A QI or HI operation in SI, which holds any product of two.
pub fn widen(lowerer: &mut Lowerer, operation: Value) -> Option<Value> {
    let (code, [first]) = (lowerer.code(operation), lowerer.operands_of(operation));
    let (mode, signed) = (lowerer.mode(first), matches!(code, Code::MultOverflow | Code::SmulHighpart));
    let wide = lowerer.resize(first, Mode::SI, signed);
    let product = |lowerer: &mut Lowerer| {
        let [_, second] = lowerer.operands_of(operation);
        let second = lowerer.resize(second, Mode::SI, signed);
        lowerer.binary(Code::Mult, wide, second)
    };
    let result = match code {
        Code::Ctz | Code::Popcount => lowerer.unary(code, wide),
        Code::Clz => {
            let zeros = lowerer.unary(code, wide);
            lowerer.binary_int(Code::Plus, zeros, i64::from(mode.bits()) - 32)
        }
        Code::SmulHighpart | Code::UmulHighpart => {
            let product = product(lowerer);
            lowerer.binary_int(Code::Lshiftrt, product, mode.bits().into())
        }
        _ => {
            let product = product(lowerer);
            let wrapped = lowerer.resize(product, mode, signed);
            let wrapped = lowerer.resize(wrapped, Mode::SI, signed);
            return Some(lowerer.compare(Code::Ne, wrapped, product));
        }
    };
    Some(lowerer.resize(result, mode, false))
}

pub fn negate(lowerer: &mut Lowerer, negation: Value) -> Option<Value> {
    let (mode, [operand]) = (lowerer.mode(negation), lowerer.operands_of(negation));
    let zero = lowerer.constant(mode, 0);
    Some(lowerer.binary(Code::Minus, zero, operand))
}

pub fn absolute(lowerer: &mut Lowerer, absolute: Value) -> Option<Value> {
    let (mode, [operand]) = (lowerer.mode(absolute), lowerer.operands_of(absolute));
    let signs = if mode.is_vector() {
        let zero = lowerer.constant(mode, 0);
        lowerer.test(Code::Gt, zero, operand)
    } else {
        lowerer.sign_mask(operand)
    };
    let flipped = lowerer.binary(Code::Xor, operand, signs);
    Some(lowerer.binary(Code::Minus, flipped, signs))
}

/// Serves floats too.
pub fn extremum(lowerer: &mut Lowerer, extremum: Value) -> Option<Value> {
    let [left, right] = lowerer.operands_of(extremum);
    let relation = match lowerer.code(extremum) {
        Code::Smin => Code::Lt,
        Code::Smax => Code::Gt,
        Code::Umin => Code::Ltu,
        _ => Code::Gtu,
    };
    let is_left = lowerer.test(relation, left, right);
    Some(lowerer.select(is_left, left, right))
}

pub fn rotate(lowerer: &mut Lowerer, rotation: Value) -> Option<Value> {
    let [operand, count] = lowerer.operands_of(rotation);
    let mask = i64::from(lowerer.mode(operand).component().bits() - 1);
    let mut counts = match lowerer.int_value(count) {
        Some(count) => [count, -count].map(|count| lowerer.int(Mode::QI, count & mask)),
        None => [count, lowerer.unary(Code::Neg, count)].map(|count| lowerer.binary_int(Code::And, count, mask)),
    };
    if lowerer.code(rotation) == Code::Rotatert {
        counts.reverse();
    }
    let high = lowerer.binary(Code::Ashift, operand, counts[0]);
    let low = lowerer.binary(Code::Lshiftrt, operand, counts[1]);
    Some(lowerer.binary(Code::Ior, high, low))
}

/// Reading a negative factor as unsigned adds the other factor to the high part.
pub fn signed_highpart(lowerer: &mut Lowerer, highpart: Value) -> Option<Value> {
    let [left, right] = lowerer.operands_of(highpart);
    let mut high = lowerer.binary(Code::UmulHighpart, left, right);
    for (factor, other) in [(left, right), (right, left)] {
        let signs = lowerer.sign_mask(factor);
        let excess = lowerer.binary(Code::And, signs, other);
        high = lowerer.binary(Code::Minus, high, excess);
    }
    Some(high)
}

/// A sum overflows when its sign differs from those of both terms; a difference is one of the terms of a sum.
pub fn sum_overflow(lowerer: &mut Lowerer, test: Value) -> Option<Value> {
    let [left, right] = lowerer.operands_of(test);
    let (sum, terms) = match lowerer.code(test) {
        Code::PlusOverflow => (lowerer.binary(Code::Plus, left, right), [left, right]),
        _ => (left, [lowerer.binary(Code::Minus, left, right), right]),
    };
    let [first, second] = terms.map(|term| lowerer.binary(Code::Xor, sum, term));
    let both = lowerer.binary(Code::And, first, second);
    Some(lowerer.compare_int(Code::Lt, both, 0))
}

pub fn product_overflow(lowerer: &mut Lowerer, test: Value) -> Option<Value> {
    let [left, right] = lowerer.operands_of(test);
    if lowerer.code(test) == Code::UmultOverflow {
        let high = lowerer.binary(Code::UmulHighpart, left, right);
        return Some(lowerer.compare_int(Code::Ne, high, 0));
    }
    let (low, high) = (lowerer.binary(Code::Mult, left, right), lowerer.binary(Code::SmulHighpart, left, right));
    let signs = lowerer.sign_mask(low);
    Some(lowerer.compare(Code::Ne, high, signs))
}

/// Sums the bits in pairs, then in nibbles, then in bytes, and gathers those in the top byte.
pub fn popcount(lowerer: &mut Lowerer, popcount: Value) -> Option<Value> {
    let [bits] = lowerer.operands_of(popcount);
    let field = |lowerer: &mut Lowerer, value, shift, byte: u128| {
        let shifted = if shift == 0 { value } else { lowerer.binary_int(Code::Lshiftrt, value, shift) };
        lowerer.binary_bits(Code::And, shifted, u128::MAX / 0xff * byte)
    };
    let odd = field(lowerer, bits, 1, 0x55);
    let pairs = lowerer.binary(Code::Minus, bits, odd);
    let [low, high] = [0, 2].map(|shift| field(lowerer, pairs, shift, 0x33));
    let nibbles = lowerer.binary(Code::Plus, low, high);
    let high = lowerer.binary_int(Code::Lshiftrt, nibbles, 4);
    let sums = lowerer.binary(Code::Plus, nibbles, high);
    let bytes = field(lowerer, sums, 0, 0x0f);
    let totals = lowerer.binary_bits(Code::Mult, bytes, u128::MAX / 0xff);
    let top_byte = lowerer.mode(bits).bits() - 8;
    Some(lowerer.binary_int(Code::Lshiftrt, totals, top_byte.into()))
}

pub fn parity(lowerer: &mut Lowerer, parity: Value) -> Option<Value> {
    let (mode, [mut bits]) = (lowerer.mode(parity), lowerer.operands_of(parity));
    if lowerer.capabilities.has_uniform(Code::Popcount, Mode::SI) {
        bits = lowerer.unary(Code::Popcount, bits);
    } else {
        for power in (0..mode.bits().ilog2()).rev() {
            let high = lowerer.binary_int(Code::Lshiftrt, bits, 1 << power);
            bits = lowerer.binary(Code::Xor, bits, high);
        }
    }
    Some(lowerer.binary_int(Code::And, bits, 1))
}

pub fn first_set(lowerer: &mut Lowerer, ffs: Value) -> Option<Value> {
    let [bits] = lowerer.operands_of(ffs);
    let zeros = lowerer.unary(Code::Ctz, bits);
    let position = lowerer.binary_int(Code::Plus, zeros, 1);
    let is_zero = lowerer.compare_int(Code::Eq, bits, 0);
    Some(lowerer.select(is_zero, bits, position))
}

/// `clz((x ^ signs) << 1 | 1)`.
pub fn redundant_signs(lowerer: &mut Lowerer, clrsb: Value) -> Option<Value> {
    let [bits] = lowerer.operands_of(clrsb);
    let signs = lowerer.sign_mask(bits);
    let magnitude = lowerer.binary(Code::Xor, bits, signs);
    let shifted = lowerer.binary_int(Code::Ashift, magnitude, 1);
    let nonzero = lowerer.binary_int(Code::Ior, shifted, 1);
    Some(lowerer.unary(Code::Clz, nonzero))
}
