//! What is known of an instruction's result, given what is known of its operands.

use super::known::{Known, is_tracked};
use rucc_options::Flag;
use rucc_rtl::{Behavior, Binding, Code, Definition, Facts, Function, Globals, Properties, SymbolKind, Value};

/// No object lies above this.
const HIGHEST_ADDRESS: i128 = 1 << 62;

/// Of a constant or a fixed address.
#[inline]
pub fn of_floating(function: &Function, globals: &Globals, value: Value) -> Known {
    if let Some(number) = function.int_value(value) {
        return Known::exactly(function.mode(value), number);
    }
    let any = Known::any(function.mode(value));
    let align = match (function.slot_value(value), function.symbol_value(value).map(|symbol| &globals.symbols[symbol]))
    {
        (Some(slot), _) => function.slots[slot].align,
        (_, Some(symbol)) => match (&symbol.definition, symbol.binding, symbol.kind) {
            (Definition::WeakRef(_), ..) | (Definition::External, Binding::Weak, _) => return any,
            (Definition::Data(_), _, SymbolKind::Object) => symbol.align,
            _ if !function.options.has(Flag::DeleteNullPointerChecks) => return any,
            _ => 1,
        },
        _ => return any,
    };
    any.within(1, HIGHEST_ADDRESS).with_bits(u64::from(align.max(1)) - 1, 0).tightened().unwrap_or(any)
}

/// Of an instruction other than a phi.
#[inline]
pub fn of_insn(function: &Function, globals: &Globals, value: Value, known: impl Fn(Value) -> Known) -> Known {
    let (insn, any) = (function[value], Known::any(function.mode(value)));
    let operand = |index| known(function.arg(value, index));
    if !is_tracked(insn.mode) {
        return any;
    }
    let result = match insn.code {
        Code::Call if function.call_behavior(value, globals).contains(Behavior::RETURNS_NONNULL) => {
            Known { umin: 1, ..any }
        }
        code if !code.is(Properties::PURE)
            || function.args(value).next().is_none_or(|arg| !is_tracked(function.mode(arg))) =>
        {
            return any;
        }
        Code::IfThenElse => match operand(0).constant() {
            Some(condition) => operand(if condition != 0 { 1 } else { 2 }),
            None => operand(1).join(operand(2)),
        },
        code if code.is(Properties::COMPARISON) => {
            return operand(0).compare(code, operand(1)).map_or(any, |holds| Known::exactly(insn.mode, holds.into()));
        }
        code if function.raw_args(value).len() == 1 => unary(code, insn.facts, any, operand(0)),
        code => {
            let mut result = binary(code, insn.facts, any, operand(0), operand(1));
            if insn.facts.contains(Facts::IN_BOUNDS)
                && operand(0).umin > 0
                && function.options.has(Flag::DeleteNullPointerChecks)
            {
                result.umin = result.umin.max(1);
            }
            result
        }
    };
    if result == any { any } else { result.tightened().unwrap_or(any) }
}

fn unary(code: Code, facts: Facts, any: Known, x: Known) -> Known {
    let (min, max, width) = (i128::from(x.min), i128::from(x.max), i128::from(x.width()));
    match code {
        Code::Neg => arithmetic(Code::Minus, facts, any, any.within(0, 0).with_bits(!0, 0), x),
        Code::Not => any.within(!max, !min).within(!i128::from(x.umax), !i128::from(x.umin)).with_bits(x.ones, x.zeros),
        Code::Abs if facts.contains(Facts::NO_OVERFLOW) => any.within(min.max(0), max.max(-min).min(any.max.into())),
        Code::Abs => any.within(min.max(0), max.max(-min)),
        Code::ZeroExtend => any.within(x.umin.into(), x.umax.into()).with_bits(!x.possible(), x.ones),
        Code::SignExtend => {
            Known { umin: x.umin, ..any }.within(min, max).with_bits(x.signed(x.zeros) as u64, x.signed(x.ones) as u64)
        }
        Code::Truncate => any.within(min, max).within(x.umin.into(), x.umax.into()).with_bits(x.zeros, x.ones),
        // Programs count on the instructions that give the width for zero.
        Code::Clz | Code::Ctz if x.umin > 0 => any.within(0, width - 1),
        Code::Popcount | Code::Ffs => any.within((x.umin > 0).into(), width),
        Code::Clrsb => any.within(0, width - 1),
        Code::Parity => any.within(0, 1),
        _ => any,
    }
}

fn binary(code: Code, facts: Facts, any: Known, x: Known, y: Known) -> Known {
    let unsigned = |low: u64, high: u64| any.within(low.into(), high.into());
    let signed = |low: i64, high: i64| any.within(low.into(), high.into());
    match code {
        Code::Plus | Code::Minus | Code::Mult => arithmetic(code, facts, any, x, y),
        Code::And => unsigned(0, x.umax.min(y.umax)).with_bits(x.zeros | y.zeros, x.ones & y.ones),
        Code::Ior => unsigned(x.umin.max(y.umin), any.umax).with_bits(x.zeros & y.zeros, x.ones | y.ones),
        Code::Xor => any.with_bits(x.zeros & y.zeros | x.ones & y.ones, x.zeros & y.ones | x.ones & y.zeros),
        Code::Ashift | Code::Ashiftrt | Code::Lshiftrt if y.umin < any.width().into() => {
            shift(code, facts, any, x, y.umin as u32, y.umax.min(u64::from(any.width()) - 1) as u32)
        }
        Code::Udiv if y.umax > 0 => unsigned(x.umin / y.umax, x.umax / y.umin.max(1)),
        Code::Umod if x.umax < y.umin => x,
        Code::Umod if y.umax > 0 && x.constant().is_some() && y.constant().is_some() => {
            unsigned(x.umin % y.umin, x.umin % y.umin)
        }
        Code::Umod if y.umax > 0 => unsigned(0, x.umax.min(y.umax - 1)),
        Code::Div if y.min > 0 => signed((x.min / y.min).min(x.min / y.max), (x.max / y.min).max(x.max / y.max)),
        Code::Mod if y.min >= 0 && y.max > 0 => signed(x.min.clamp(1 - y.max, 0), x.max.clamp(0, y.max - 1)),
        Code::Mod => signed(x.min.min(0), x.max.max(0)),
        Code::Smin => Known { max: x.max.min(y.max), ..x.join(y) },
        Code::Smax => Known { min: x.min.max(y.min), ..x.join(y) },
        Code::Umin => Known { umax: x.umax.min(y.umax), ..x.join(y) },
        Code::Umax => Known { umin: x.umin.max(y.umin), ..x.join(y) },
        _ => any,
    }
}

fn with_signed_bounds(any: Known, facts: Facts, (low, high): (i128, i128)) -> Known {
    if facts.contains(Facts::NO_OVERFLOW) {
        any.within(low.max(any.min.into()), high.min(any.max.into()))
    } else {
        any.within(low, high)
    }
}

fn arithmetic(code: Code, facts: Facts, any: Known, x: Known, y: Known) -> Known {
    let result = with_signed_bounds(any, facts, x.signed_bounds(code, y));
    let [low, high, other_low, other_high] = [x.umin, x.umax, y.umin, y.umax].map(i128::from);
    // The low bits that are known in both operands are known in the result.
    let settled = (x.zeros | x.ones) & (y.zeros | y.ones);
    let settled = settled & !settled.wrapping_add(1);
    let with_low = |result: Known, bits: u64| result.with_bits(!bits & settled, bits & settled);
    match code {
        Code::Plus if x.possible() & y.possible() == 0 => {
            result.within(low + other_low, high + other_high).with_bits(x.zeros & y.zeros, x.ones | y.ones)
        }
        Code::Plus => with_low(result.within(low + other_low, high + other_high), x.ones.wrapping_add(y.ones)),
        Code::Minus => with_low(result.within(low - other_high, high - other_low), x.ones.wrapping_sub(y.ones)),
        _ => {
            let trailing_zeros = !u64::MAX.unbounded_shl(x.zeros.trailing_ones() + y.zeros.trailing_ones());
            let result = high.checked_mul(other_high).map_or(result, |high| result.within(low * other_low, high));
            with_low(result.with_bits(trailing_zeros, 0), x.ones.wrapping_mul(y.ones))
        }
    }
}

/// The count is from `least` to `most`.
fn shift(code: Code, facts: Facts, any: Known, x: Known, least: u32, most: u32) -> Known {
    let (min, max) = (i128::from(x.min), i128::from(x.max));
    let (result, zeros, ones) = match code {
        Code::Ashift => {
            let bounds = ((min << least).min(min << most), (max << least).max(max << most));
            let result =
                with_signed_bounds(any, facts, bounds).within(i128::from(x.umin) << least, i128::from(x.umax) << most);
            (result.with_bits(!(!0 << (least + x.zeros.trailing_ones()).min(63)), 0), x.zeros << least, x.ones << least)
        }
        Code::Lshiftrt => {
            (any.within((x.umin >> most).into(), (x.umax >> least).into()), x.zeros >> least, x.ones >> least)
        }
        _ => {
            let result = any.within((min >> least).min(min >> most), (max >> least).max(max >> most));
            (result, (x.signed(x.zeros) >> least) as u64, (x.signed(x.ones) >> least) as u64)
        }
    };
    if least == most { result.with_bits(zeros, ones) } else { result }
}
