//! Takes values apart and puts them together as if they lay in memory.

use crate::edit::access_size;
use rucc_modes::Mode;
use rucc_rtl::{Builder, Code, Insn, Value};

/// The integer mode with the size of `mode`, which is at most 16 bytes.
pub fn int_mode(mode: Mode) -> Mode {
    Mode::int_of_size(mode.size().into()).unwrap_or_else(|| panic!("no integer is as large as {mode}"))
}

/// Whether `extract` can read `part` at `offset` within `whole`.
pub fn can_extract(whole: Mode, offset: u32, part: Mode) -> bool {
    let is_inside = u64::from(offset) + access_size(part) <= access_size(whole);
    if whole == part || !is_inside {
        return is_inside;
    }
    if [whole, part].iter().any(|mode| matches!(mode, Mode::XF | Mode::BI)) {
        return false;
    }
    !whole.is_vector() || whole.size() == part.size() || (part.size() <= 8 && offset.is_multiple_of(part.size()))
}

/// What a load of `mode` gives at `offset` within a stored `value`.
pub fn extract(out: &mut Builder, value: Value, offset: u32, mode: Mode) -> Value {
    let whole = out.mode(value);
    let part = if whole.size() == mode.size() {
        value
    } else if whole.is_vector() {
        let lanes = with_lanes_like(out, value, mode);
        out.emit(Insn::new(Code::VecSelect, out.mode(lanes).component(), &[lanes]).with_aux(offset / mode.size()))
    } else {
        shifted(out, value, -(offset as i32), int_mode(mode))
    };
    out.reinterpret(part, mode)
}

/// The integer of `mode` that holds the bytes of a scalar from `offset` on, which may be negative, and zeros elsewhere.
pub fn shifted(out: &mut Builder, value: Value, offset: i32, mode: Mode) -> Value {
    let mut bits = out.reinterpret(value, int_mode(out.mode(value)));
    if offset < 0 {
        bits = out.binary_int(Code::Lshiftrt, bits, (-8 * offset).into());
    }
    bits = out.resize(bits, mode, false);
    if offset > 0 { out.binary_int(Code::Ashift, bits, (8 * offset).into()) } else { bits }
}

/// `vector` after a store of the scalar `value` at an aligned `offset` within it.
pub fn insert_lane(out: &mut Builder, vector: Value, offset: u32, value: Value) -> Value {
    let (whole, part) = (out.mode(vector), out.mode(value));
    let lanes = with_lanes_like(out, vector, part);
    let lane = out.reinterpret(value, out.mode(lanes).component());
    let changed = out.emit(Insn::new(Code::VecSet, out.mode(lanes), &[lanes, lane]).with_aux(offset / part.size()));
    out.reinterpret(changed, whole)
}

fn with_lanes_like(out: &mut Builder, vector: Value, lane: Mode) -> Value {
    let count = out.mode(vector).size() / lane.size();
    let mode = Mode::vector_of(lane, count).or_else(|| Mode::vector_of(int_mode(lane), count));
    out.reinterpret(vector, mode.expect("every integer up to DI has vectors"))
}

/// The value of `mode` with the QI `byte` in each of its bytes. Unless that is constant, `mode` has at most 8 bytes.
pub fn repeat(out: &mut Builder, byte: Value, mode: Mode) -> Value {
    if let Some(byte) = out.int_value(byte) {
        return out.constant_from_bytes(mode, &[byte as u8; 32]);
    }
    let wide = out.resize(byte, int_mode(mode), false);
    let repeated = out.binary_int(Code::Mult, wide, 0x0101_0101_0101_0101);
    out.reinterpret(repeated, mode)
}
