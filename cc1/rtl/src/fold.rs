//! The constant folder: operations on constants, and loads from read-only data.
//!
//! As in gcc, a floating operation is left for run time if the program could notice the exception that it raises
//! (`-ftrapping-math`) or the direction that it rounds in (`-frounding-math`).

use crate::{Code, DatumValue, Definition, Function, Globals, Properties, Symbol, SymbolFlags, Value};
use rucc_modes::Mode;
use rucc_modes::real::{Category, Rounded, Status};
use rucc_options::{Flag, Flags};
use std::cmp::Ordering;

/// The value of a pure instruction whose operands are all constants.
pub fn instruction(function: &mut Function, value: Value) -> Option<Value> {
    let (insn, flags) = (function[value], function.options.flags);
    let (mut operands, mut modes) = ([[0; 32]; 3], [Mode::VOID; 3]);
    if !insn.code.is(Properties::PURE) || insn.code.is(Properties::VECTORIZER) || function.raw_args(value).is_empty() {
        return None;
    }
    for (index, arg) in function.args(value).enumerate() {
        (operands[index], modes[index]) = (function.constant_bytes(arg)?, function.mode(arg));
    }
    let lane = |operand: usize, index: usize| {
        let size = modes[operand].component().size() as usize;
        let mut bits = [0; 16];
        bits[..size]
            .copy_from_slice(&operands[operand][if modes[operand].is_vector() { index * size } else { 0 }..][..size]);
        u128::from_le_bytes(bits)
    };
    if insn.code == Code::Subreg {
        return Some(function.constant_from_bytes(insn.mode, &operands[0]));
    }
    let (mode, lanes, chosen) = (insn.mode.component(), insn.mode.lanes() as usize, insn.aux() as usize);
    let mut bytes = [0; 32];
    for (index, result) in bytes.chunks_mut(mode.size() as usize).take(lanes).enumerate() {
        let bits = match insn.code {
            Code::VecDuplicate => lane(0, 0),
            Code::VecSelect => lane(0, chosen),
            Code::VecSet => lane(usize::from(index == chosen), index),
            Code::VecPerm => lane(lane(2, index) as usize / lanes % 2, lane(2, index) as usize % lanes),
            code => evaluate(code, mode, modes[0].component(), [0, 1, 2].map(|operand| lane(operand, index)), flags)?,
        };
        result.copy_from_slice(&bits.to_le_bytes()[..result.len()]);
    }
    Some(function.constant_from_bytes(insn.mode, &bytes))
}

/// One operation on scalars, given as zero-extended bits. `from` is the mode of the first operand. A comparison that
/// holds gives all the bits of `mode`.
pub fn evaluate(code: Code, mode: Mode, from: Mode, operands: [u128; 3], flags: Flags) -> Option<u128> {
    let [left, right, third] = operands;
    let bits = match code {
        Code::IfThenElse => Some(if left != 0 { right } else { third }),
        Code::Subreg => Some(left),
        _ if code.is(Properties::COMPARISON) => Some(if compare(code, from, left, right) { u128::MAX } else { 0 }),
        _ if from.is_float() || mode.is_float() => floating(code, mode, from, operands, flags),
        _ if code.is(Properties::OVERFLOW) => Some(overflows(code, from, left, right).into()),
        _ => integer(code, from, left, right),
    };
    bits.map(|bits| bits & mode.mask())
}

fn compare(code: Code, mode: Mode, left: u128, right: u128) -> bool {
    use Code::*;
    let order = match code {
        _ if mode.is_float() => mode.format().compare(left, right),
        Ltu | Leu | Gtu | Geu => Some(left.cmp(&right)),
        _ => Some(mode.sign_extend(left).cmp(&mode.sign_extend(right))),
    };
    match order {
        Some(Ordering::Less) => matches!(code, Ne | Lt | Le | Ltu | Leu | Ordered | Ltgt | Unlt | Unle),
        Some(Ordering::Equal) => matches!(code, Eq | Le | Ge | Leu | Geu | Ordered | Uneq | Unle | Unge),
        Some(Ordering::Greater) => matches!(code, Ne | Gt | Ge | Gtu | Geu | Ordered | Ltgt | Ungt | Unge),
        None => matches!(code, Ne | Unordered | Uneq | Unlt | Unle | Ungt | Unge),
    }
}

fn overflows(code: Code, mode: Mode, left: u128, right: u128) -> bool {
    let (signed_left, signed_right) = (mode.sign_extend(left), mode.sign_extend(right));
    let exact = match code {
        Code::PlusOverflow => signed_left.checked_add(signed_right),
        Code::MinusOverflow => signed_left.checked_sub(signed_right),
        Code::MultOverflow => signed_left.checked_mul(signed_right),
        _ => return left.checked_mul(right).is_none_or(|product| product > mode.mask()),
    };
    exact.is_none_or(|exact| mode.sign_extend(exact as u128) != exact)
}

fn integer(code: Code, mode: Mode, left: u128, right: u128) -> Option<u128> {
    let (width, signed_left, signed_right) = (mode.bits(), mode.sign_extend(left), mode.sign_extend(right));
    let (count, spare) = (u32::try_from(right).unwrap_or(u32::MAX), 128 - width);
    let rotated = |count: u32| left << count | left.unbounded_shr(width - count);
    Some(match code {
        Code::Div | Code::Udiv | Code::Mod | Code::Umod if right == 0 => return None,
        Code::Plus => left.wrapping_add(right),
        Code::Minus => left.wrapping_sub(right),
        Code::Mult => left.wrapping_mul(right),
        Code::Div => signed_left.wrapping_div(signed_right) as u128,
        Code::Mod => signed_left.wrapping_rem(signed_right) as u128,
        Code::Udiv => left / right,
        Code::Umod => left % right,
        Code::SmulHighpart if width <= 64 => ((signed_left * signed_right) >> width) as u128,
        Code::UmulHighpart if width <= 64 => (left * right) >> width,
        Code::Neg => left.wrapping_neg(),
        Code::Abs => signed_left.unsigned_abs(),
        Code::Smin => signed_left.min(signed_right) as u128,
        Code::Smax => signed_left.max(signed_right) as u128,
        Code::Umin => left.min(right),
        Code::Umax => left.max(right),
        Code::Not => !left,
        Code::And => left & right,
        Code::Ior => left | right,
        Code::Xor => left ^ right,
        Code::Ashift => left.unbounded_shl(count),
        Code::Ashiftrt => signed_left.unbounded_shr(count) as u128,
        Code::Lshiftrt => left.unbounded_shr(count),
        Code::Rotate => rotated(count % width),
        Code::Rotatert => rotated(count.wrapping_neg() % width),
        Code::Clz => (left.leading_zeros() - spare).into(),
        Code::Ctz => left.trailing_zeros().min(width).into(),
        Code::Clrsb => ((signed_left ^ signed_left >> 127).leading_zeros() - spare - 1).into(),
        Code::Ffs => {
            if left == 0 {
                0
            } else {
                (left.trailing_zeros() + 1).into()
            }
        }
        Code::Popcount => left.count_ones().into(),
        Code::Parity => (left.count_ones() & 1).into(),
        Code::Bswap => left.swap_bytes() >> spare,
        Code::ZeroExtend | Code::Truncate => left,
        Code::SignExtend => signed_left as u128,
        _ => return None,
    })
}

fn floating(code: Code, mode: Mode, from: Mode, [left, right, third]: [u128; 3], flags: Flags) -> Option<u128> {
    if let Code::Fix | Code::UnsignedFix = code {
        return Some(from.format().to_integer(left, mode.bits(), code == Code::Fix).bits);
    }
    if !mode.is_float() {
        return None;
    }
    let (format, sign) = (mode.format(), mode.format().sign_bit());
    let Rounded { bits, status } = match code {
        Code::Neg => return Some(left ^ sign),
        Code::Abs => return Some(left & !sign),
        Code::Copysign => return Some(left & !sign | right & sign),
        Code::Smin => return Some(if compare(Code::Lt, mode, left, right) { left } else { right }),
        Code::Smax => return Some(if compare(Code::Gt, mode, left, right) { left } else { right }),
        Code::Sqrt => return square_root(mode, left).filter(|_| !flags.has(Flag::RoundingMath)),
        Code::Plus => format.add(left, right),
        Code::Minus => format.subtract(left, right),
        Code::Mult => format.multiply(left, right),
        Code::Div => format.divide(left, right),
        Code::Fma => format.multiply_add(left, right, third),
        Code::FloatExtend | Code::FloatTruncate => from.format().convert(left, format),
        Code::Float => format.convert_integer(from.sign_extend(left) as u128, true),
        Code::UnsignedFloat => format.convert_integer(left, false),
        _ => return None,
    };
    // The sign of a sum that cancels depends on the rounding direction too.
    let cancels = matches!(code, Code::Plus | Code::Minus | Code::Fma) && format.category(bits) == Category::Zero;
    let is_rounded = status.contains(Status::INEXACT) || cancels;
    let traps = status.intersects(Status::INVALID_OP | Status::DIV_BY_ZERO | Status::OVERFLOW);
    (!(traps && flags.has(Flag::TrappingMath) || is_rounded && flags.has(Flag::RoundingMath))).then_some(bits)
}

fn square_root(mode: Mode, bits: u128) -> Option<u128> {
    match mode {
        Mode::SF => {
            Some(f32::from_bits(bits as u32)).filter(|&real| real >= 0.0).map(|real| real.sqrt().to_bits().into())
        }
        Mode::DF => {
            Some(f64::from_bits(bits as u64)).filter(|&real| real >= 0.0).map(|real| real.sqrt().to_bits().into())
        }
        _ => None,
    }
}

/// The part of some read-only data that begins at an offset.
#[derive(Clone, Copy)]
pub enum Contents<'g> {
    Bytes(&'g [u8]),
    Zeros(u64),
    Address(Symbol, i64),
}

/// `None` unless the symbol's contents are settled and hold `offset`.
pub fn contents(globals: &Globals, symbol: Symbol, offset: u64) -> Option<Contents<'_>> {
    let symbol = &globals.symbols[symbol];
    let Definition::Data(data) = &symbol.definition else { return None };
    let size = symbol
        .size
        .filter(|&size| offset < size && symbol.flags.contains(SymbolFlags::READ_ONLY | SymbolFlags::FINAL))?;
    let (before, after) = data.split_at(data.partition_point(|datum| datum.offset <= offset));
    match before.last().map(|datum| (&datum.value, offset - datum.offset)) {
        Some((DatumValue::Bytes(bytes), inside)) if inside < bytes.len() as u64 => {
            Some(Contents::Bytes(&bytes[inside as usize..]))
        }
        Some((&DatumValue::Address(target, addend), 0)) => Some(Contents::Address(target, addend)),
        Some((DatumValue::Address(..), inside)) if inside < Mode::POINTER.size().into() => None,
        Some((&DatumValue::Difference { size, .. }, inside)) if inside < size.into() => None,
        _ => Some(Contents::Zeros(after.first().map_or(size, |datum| datum.offset) - offset)),
    }
}

/// The bytes of read-only data from `offset` on, for as far as they are known.
pub fn known_bytes(globals: &Globals, symbol: Symbol, mut offset: u64) -> impl Iterator<Item = u8> {
    let runs = std::iter::from_fn(move || {
        let (bytes, zeros) = match contents(globals, symbol, offset)? {
            Contents::Bytes(bytes) => (bytes, 0),
            Contents::Zeros(count) => (&[][..], count),
            Contents::Address(..) => return None,
        };
        offset += bytes.len() as u64 + zeros;
        Some(bytes.iter().copied().chain(std::iter::repeat_n(0, zeros as usize)))
    });
    runs.flatten()
}

/// The number that a load from read-only data gives.
pub fn load(function: &mut Function, globals: &Globals, symbol: Symbol, offset: u64, mode: Mode) -> Option<Value> {
    let (mut bytes, mut known) = ([0; 32], known_bytes(globals, symbol, offset));
    for byte in &mut bytes[..mode.bits().div_ceil(8) as usize] {
        *byte = known.next()?;
    }
    Some(function.constant_from_bytes(mode, &bytes))
}
