//! Small block copies and fills as a few moves. The last move may overlap the one before it.

use crate::lowerer::Lowerer;
use rucc_modes::Mode;
use rucc_rtl::{Access, Code, Facts, Function, Value};
use smallvec::SmallVec;

const MAX_SIZE: u64 = 256;
/// A copy that may overlap holds all of its source in registers.
const MAX_OVERLAPPING_SIZE: u64 = 64;
const MAX_SIZE_FOR_SIZE: u64 = 32;

fn constant_size(function: &Function, operation: Value) -> Option<u64> {
    function.int_value(function.arg(operation, 2)).map(|size| size as u64)
}

pub fn is_small(function: &Function, operation: Value) -> bool {
    let limit = match function[operation].facts.contains(Facts::MAY_OVERLAP) {
        _ if function.options.for_size => MAX_SIZE_FOR_SIZE,
        true => MAX_OVERLAPPING_SIZE,
        false => MAX_SIZE,
    };
    constant_size(function, operation).is_some_and(|size| size <= limit)
}

/// The offset and the mode of each move, and how they access memory.
fn moves(lowerer: &Lowerer, operation: Value) -> (SmallVec<[(i64, Mode); 16]>, Access) {
    let size = constant_size(lowerer, operation).expect("a small size is constant");
    let widest = if lowerer.capabilities.has_uniform(Code::Mem, Mode::V2DI) { 16 } else { 8 };
    let (mut moves, mut done) = (SmallVec::new(), 0);
    while done < size {
        let width = (size - done).next_power_of_two().min(widest).min(1 << size.ilog2());
        let offset = done.min(size - width);
        moves.push((offset as i64, Mode::int_of_size(width).filter(|_| width < 16).unwrap_or(Mode::V2DI)));
        done = offset + width;
    }
    (moves, Access { facts: lowerer[operation].facts & Facts::VOLATILE, ..Access::aligned(1) })
}

pub fn copy(lowerer: &mut Lowerer, copy: Value) -> Option<Value> {
    let ([destination, source], (moves, access)) = (lowerer.operands_of(copy), moves(lowerer, copy));
    let loads_at_once = if lowerer[copy].facts.contains(Facts::MAY_OVERLAP) { usize::MAX } else { 2 };
    for group in moves.chunks(loads_at_once) {
        let mut values: SmallVec<[Value; 8]> = SmallVec::new();
        for &(offset, mode) in group {
            let address = lowerer.offset(source, offset);
            values.push(lowerer.load(mode, address, access));
        }
        for (&(offset, _), value) in group.iter().zip(values) {
            let address = lowerer.offset(destination, offset);
            lowerer.store(address, value, access);
        }
    }
    None
}

pub fn set(lowerer: &mut Lowerer, set: Value) -> Option<Value> {
    let ([destination, byte], (moves, access)) = (lowerer.operands_of(set), moves(lowerer, set));
    let ones = u128::MAX / 0xff;
    let word = match lowerer.constant_bits(byte) {
        Some(byte) => lowerer.constant(Mode::DI, byte * ones),
        None => {
            let byte = lowerer.resize(byte, Mode::DI, false);
            lowerer.binary_bits(Code::Mult, byte, ones)
        }
    };
    let mut vector = None;
    for (offset, mode) in moves {
        let value = match lowerer.constant_bits(word) {
            Some(bits) => lowerer.constant(mode, bits),
            None if mode.is_vector() => *vector.get_or_insert_with(|| lowerer.convert(Code::VecDuplicate, mode, word)),
            None => lowerer.resize(word, mode, false),
        };
        let address = lowerer.offset(destination, offset);
        lowerer.store(address, value, access);
    }
    None
}
