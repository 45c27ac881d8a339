//! Finds words that are put together, or stored, a few bytes at a time, and moves them whole, swapped if need be.

pub mod loads;
pub mod stores;

use crate::edit::is_word;
use rucc_rtl::{Code, Function, Value};

/// How many operations are looked through for one value.
const TRACE_BUDGET: u32 = 40;

/// Byte `index` of `source`, from the least significant.
#[derive(Clone, Copy, PartialEq)]
struct Byte {
    source: Value,
    index: u8,
}

/// Where each byte of a word comes from; `None` is zero.
type Bytes = [Option<Byte>; 8];

fn bytes_of(function: &Function, value: Value) -> Bytes {
    trace(function, value, &mut { TRACE_BUDGET })
}

fn trace(function: &Function, value: Value, budget: &mut u32) -> Bytes {
    let mut bytes = trace_operation(function, value, budget)
        .unwrap_or_else(|| std::array::from_fn(|index| Some(Byte { source: value, index: index as u8 })));
    bytes[function.mode(value).size() as usize..].fill(None);
    bytes
}

fn trace_operation(function: &Function, value: Value, budget: &mut u32) -> Option<Bytes> {
    *budget = budget.checked_sub(1)?;
    let (code, size) = (function.code(value), function.mode(value).size() as usize);
    let first = function.args(value).next().filter(|&first| is_word(function.mode(first)))?;
    let constant = function.args(value).nth(1).and_then(|second| function.int_value(second));
    let count = constant.filter(|bits| bits % 8 == 0).map(|bits| (bits / 8) as usize).filter(|&count| count < size);
    let mut bytes;
    match (code, constant, count) {
        (Code::ZeroExtend | Code::Truncate, ..) => bytes = trace(function, first, budget),
        (Code::Bswap, ..) => {
            bytes = trace(function, first, budget);
            bytes[..size].reverse();
        }
        (Code::Ashift | Code::Rotate, _, Some(count)) => {
            bytes = trace(function, first, budget);
            bytes[..size].rotate_right(count);
            bytes[..if code == Code::Ashift { count } else { 0 }].fill(None);
        }
        (Code::Lshiftrt | Code::Ashiftrt, _, Some(count)) => {
            bytes = trace(function, first, budget);
            bytes[..size].rotate_left(count);
            for (index, byte) in bytes.iter_mut().enumerate().skip(size - count) {
                *byte = (code == Code::Ashiftrt).then_some(Byte { source: value, index: index as u8 });
            }
        }
        (Code::And, Some(mask), _) if mask.to_le_bytes().iter().all(|byte| matches!(byte, 0 | 0xff)) => {
            bytes = trace(function, first, budget);
            bytes.iter_mut().zip(mask.to_le_bytes()).filter(|(_, mask)| *mask == 0).for_each(|(byte, _)| *byte = None);
        }
        (Code::Ior | Code::Xor | Code::Plus, None, _) => {
            bytes = trace(function, first, budget);
            for (byte, other) in bytes.iter_mut().zip(trace(function, function.arg(value, 1), budget)) {
                if byte.is_some() && other.is_some() {
                    return None;
                }
                *byte = byte.or(other);
            }
        }
        _ => return None,
    }
    Some(bytes)
}

/// Bytes that lie side by side in their source.
struct Run {
    start: i64,
    is_swapped: bool,
}

impl Run {
    /// From the place in the source of each of at least two bytes.
    fn of(places: &[i64]) -> Option<Self> {
        let step = places[1].wrapping_sub(places[0]);
        let is_run = matches!(step, 1 | -1) && places.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step);
        is_run.then(|| Self { start: places[if step == 1 { 0 } else { places.len() - 1 }], is_swapped: step == -1 })
    }

    /// The run that these bytes are within one value, and that value.
    fn within_value(bytes: &[Option<Byte>]) -> Option<(Value, Self)> {
        let source = bytes[0]?.source;
        let place = |byte: &Option<Byte>| byte.filter(|byte| byte.source == source).map(|byte| byte.index.into());
        let places: smallvec::SmallVec<[i64; 8]> = bytes.iter().map(place).collect::<Option<_>>()?;
        Some((source, Self::of(&places)?))
    }
}
