//! Division and remainder by constants, through shifts and multiplication.
//!
//! The method is that of Granlund and Montgomery, "Division by Invariant Integers using Multiplication".

use super::vectors::uniform_bits;
use crate::lowerer::Lowerer;
use rucc_modes::Mode;
use rucc_rtl::{Code, Facts, Function, Value};

/// How many low bits of an integer can be set, by its defining instruction alone.
pub fn significant_bits(function: &Function, value: Value) -> u32 {
    let width = function.mode(value).component().bits();
    let constant = || function.constant_bits(function.arg(value, 1));
    let bits = match function.code(value) {
        Code::ZeroExtend => Some(function.mode(function.arg(value, 0)).component().bits()),
        Code::And => constant().map(|mask| u128::BITS - mask.leading_zeros()),
        Code::Lshiftrt => constant().and_then(|count| width.checked_sub(count as u32)),
        _ => None,
    };
    bits.unwrap_or(width)
}

#[derive(Clone, Copy)]
struct Divisor {
    magnitude: u128,
    is_negative: bool,
    is_signed: bool,
}

impl Divisor {
    fn of(function: &Function, division: Value) -> Option<Self> {
        let bits = uniform_bits(function, function.arg(division, 1)).filter(|&bits| bits != 0)?;
        let (is_signed, signed) = (
            matches!(function.code(division), Code::Div | Code::Mod),
            function.mode(division).component().sign_extend(bits),
        );
        let magnitude = if is_signed { signed.unsigned_abs() } else { bits };
        Some(Self { magnitude, is_negative: is_signed && signed < 0, is_signed })
    }
}

pub fn has_cheap_divisor(function: &Function, division: Value) -> bool {
    Divisor::of(function, division).is_some_and(|divisor| {
        !function.options.for_size
            || divisor.magnitude.is_power_of_two()
            || function[division].facts.contains(Facts::EXACT)
    })
}

/// `x / d == x * multiplier >> (width + shift)`.
#[derive(Debug, PartialEq, Eq)]
struct Magic {
    /// Its low `width` bits.
    multiplier: u128,
    /// The multiplier has bit `width` set too.
    is_wide: bool,
    shift: u32,
}

impl Magic {
    /// For dividends of `precision` bits, and a divisor below `2^(width - 1)` that is no power of two.
    fn find(divisor: u128, mode: Mode, precision: u32) -> Self {
        // These are of 2^(width + shift) by the divisor, which never divides it.
        let (mut quotient, mut remainder) = (mode.mask() / divisor, mode.mask() % divisor + 1);
        let (mut shift, mut is_wide) = (0, false);
        while (divisor - remainder - 1).checked_shr(mode.bits() - precision + shift).is_some_and(|excess| excess != 0) {
            is_wide = quotient >> (mode.bits() - 1) != 0;
            let carry = u128::from(2 * remainder >= divisor);
            (quotient, remainder) = ((quotient << 1 | carry) & mode.mask(), 2 * remainder - carry * divisor);
            shift += 1;
        }
        Self { multiplier: quotient + 1, is_wide, shift }
    }
}

pub fn by_constant(lowerer: &mut Lowerer, division: Value) -> Option<Value> {
    let (insn, [dividend, constant]) = (lowerer[division], lowerer.operands_of(division));
    let mut divisor = Divisor::of(lowerer, division)?;
    if insn.mode.size() < 4 {
        let wide = lowerer.redo(division, Mode::SI, |lowerer, _, it| lowerer.resize(it, Mode::SI, divisor.is_signed));
        return Some(lowerer.resize(wide, insn.mode, false));
    }
    divisor.is_signed &= significant_bits(lowerer, dividend) == insn.mode.component().bits();
    let wants_remainder = matches!(insn.code, Code::Mod | Code::Umod);
    if wants_remainder && divisor.magnitude.is_power_of_two() {
        return Some(low_bits(lowerer, dividend, divisor));
    }
    if !wants_remainder && insn.facts.contains(Facts::EXACT) {
        return Some(exact_quotient(lowerer, dividend, divisor));
    }

    let key = (Code::Div.with_sign(divisor.is_signed), dividend, constant);
    let earlier = lowerer.quotients.get(&key).copied().filter(|&it| lowerer.block_of(it) == lowerer.block);
    let quotient = earlier.unwrap_or_else(|| match divisor.is_signed {
        true => signed_quotient(lowerer, dividend, divisor.magnitude),
        false => unsigned_quotient(lowerer, dividend, divisor.magnitude),
    });
    lowerer.quotients.insert(key, quotient);
    Some(if wants_remainder {
        let multiple = lowerer.binary_bits(Code::Mult, quotient, divisor.magnitude);
        lowerer.binary(Code::Minus, dividend, multiple)
    } else if divisor.is_negative {
        lowerer.unary(Code::Neg, quotient)
    } else {
        quotient
    })
}

fn shift_right(lowerer: &mut Lowerer, value: Value, count: u32, signed: bool) -> Value {
    if count == 0 { value } else { lowerer.binary_int(Code::Ashiftrt.with_sign(signed), value, count.into()) }
}

/// `2^bits - 1` if the dividend is negative, and else 0: adding it makes a shift round toward zero.
fn rounding_bias(lowerer: &mut Lowerer, dividend: Value, bits: u32) -> Value {
    let signs = if bits == 1 { dividend } else { lowerer.sign_mask(dividend) };
    let width = lowerer.mode(dividend).component().bits();
    shift_right(lowerer, signs, width - bits, false)
}

/// The remainder by a power of two.
fn low_bits(lowerer: &mut Lowerer, dividend: Value, divisor: Divisor) -> Value {
    if !divisor.is_signed || divisor.magnitude == 1 {
        return lowerer.binary_bits(Code::And, dividend, divisor.magnitude - 1);
    }
    let bias = rounding_bias(lowerer, dividend, divisor.magnitude.ilog2());
    let biased = lowerer.binary(Code::Plus, dividend, bias);
    let low = lowerer.binary_bits(Code::And, biased, divisor.magnitude - 1);
    lowerer.binary(Code::Minus, low, bias)
}

/// Multiplies by the inverse of the divisor's odd part, modulo the width.
fn exact_quotient(lowerer: &mut Lowerer, dividend: Value, divisor: Divisor) -> Value {
    let twos = divisor.magnitude.trailing_zeros();
    let shifted = shift_right(lowerer, dividend, twos, divisor.is_signed);
    let odd = if divisor.is_negative { (divisor.magnitude >> twos).wrapping_neg() } else { divisor.magnitude >> twos };
    // An odd number is its own inverse in 3 bits, and each of Newton's steps doubles that.
    let inverse = (0..6).fold(odd, |inverse, _| inverse.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(inverse))));
    if odd == 1 { shifted } else { lowerer.binary_bits(Code::Mult, shifted, inverse) }
}

fn unsigned_quotient(lowerer: &mut Lowerer, mut dividend: Value, divisor: u128) -> Value {
    let (whole, mode) = (lowerer.mode(dividend), lowerer.mode(dividend).component());
    if divisor.is_power_of_two() {
        return shift_right(lowerer, dividend, divisor.ilog2(), false);
    }
    if divisor >> (mode.bits() - 1) != 0 {
        let divisor = lowerer.constant(whole, divisor);
        let is_one = lowerer.test(Code::Geu, dividend, divisor);
        return if whole.is_vector() { lowerer.unary(Code::Neg, is_one) } else { lowerer.resize(is_one, mode, false) };
    }
    let mut magic = Magic::find(divisor, mode, significant_bits(lowerer, dividend));
    if whole == Mode::SI {
        let wide = lowerer.resize(dividend, Mode::DI, false);
        let quotient = if magic.is_wide {
            lowerer.binary_bits(Code::UmulHighpart, wide, (1 << 32 | magic.multiplier) << (32 - magic.shift))
        } else {
            let product = lowerer.binary_bits(Code::Mult, wide, magic.multiplier);
            shift_right(lowerer, product, 32 + magic.shift, false)
        };
        return lowerer.resize(quotient, mode, false);
    }
    let twos = divisor.trailing_zeros();
    if magic.is_wide && twos > 0 {
        dividend = shift_right(lowerer, dividend, twos, false);
        magic = Magic::find(divisor >> twos, mode, mode.bits() - twos);
    }
    let high = lowerer.binary_bits(Code::UmulHighpart, dividend, magic.multiplier);
    if !magic.is_wide {
        return shift_right(lowerer, high, magic.shift, false);
    }
    // The average of the two, without overflow.
    let difference = lowerer.binary(Code::Minus, dividend, high);
    let half = shift_right(lowerer, difference, 1, false);
    let average = lowerer.binary(Code::Plus, half, high);
    shift_right(lowerer, average, magic.shift - 1, false)
}

fn signed_quotient(lowerer: &mut Lowerer, dividend: Value, divisor: u128) -> Value {
    let (whole, mode) = (lowerer.mode(dividend), lowerer.mode(dividend).component());
    if divisor == 1 {
        return dividend;
    }
    if divisor.is_power_of_two() {
        let bias = rounding_bias(lowerer, dividend, divisor.ilog2());
        let biased = lowerer.binary(Code::Plus, dividend, bias);
        return shift_right(lowerer, biased, divisor.ilog2(), true);
    }
    let magic = Magic::find(divisor, mode, mode.bits() - 1);
    let floor = if whole == Mode::SI {
        let wide = lowerer.resize(dividend, Mode::DI, true);
        let product = lowerer.binary_bits(Code::Mult, wide, magic.multiplier);
        let floor = shift_right(lowerer, product, 32 + magic.shift, true);
        lowerer.resize(floor, mode, true)
    } else {
        let mut high = lowerer.binary_bits(Code::SmulHighpart, dividend, magic.multiplier);
        if mode.sign_extend(magic.multiplier) < 0 {
            high = lowerer.binary(Code::Plus, high, dividend);
        }
        shift_right(lowerer, high, magic.shift, true)
    };
    let signs = lowerer.sign_mask(dividend);
    lowerer.binary(Code::Minus, floor, signs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_multiplier_is_exact() {
        for divisor in (3..128).filter(|divisor: &u128| !divisor.is_power_of_two()) {
            for precision in 0..=8 {
                let Magic { multiplier, is_wide, shift } = Magic::find(divisor, Mode::QI, precision);
                for dividend in 0..1 << precision {
                    let product = dividend * (u128::from(is_wide) << 8 | multiplier);
                    assert_eq!(product >> (8 + shift), dividend / divisor, "{dividend} / {divisor}");
                }
            }
        }
    }
}
