//! Vector operations that have no pattern: by other vector operations where that is cheap, and else lane by lane.

use crate::capabilities::Capabilities;
use crate::lowerer::Lowerer;
use crate::operation::{Operation, integer_twin, takes_count};
use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::{Access, Code, Function, Insn, Properties, Value};
use smallvec::SmallVec;

type Lanes = SmallVec<[Value; 16]>;

impl Lowerer<'_> {
    pub fn lanes(&mut self, vector: Value) -> Lanes {
        let mode = self.mode(vector);
        let (lane, indices) = (mode.component(), 0..mode.lanes());
        if let Some(bytes) = self.constant_bytes(vector) {
            return indices
                .map(|index| self.constant_from_bytes(lane, &bytes[(index * lane.size()) as usize..]))
                .collect();
        }
        if self.code(vector) == Code::VecDuplicate {
            return indices.map(|_| self.arg(vector, 0)).collect();
        }
        if mode.lanes() <= 4 {
            return indices
                .map(|index| self.emit(Insn::new(Code::VecSelect, lane, &[vector]).with_aux(index)))
                .collect();
        }
        self.spill(vector, 0);
        indices.map(|index| self.reload(lane, index * lane.size())).collect()
    }

    pub fn vector(&mut self, mode: Mode, lanes: &[Value]) -> Value {
        let start = self.undefined(mode);
        let set = |vector, (index, &lane)| self.emit(Insn::new(Code::VecSet, mode, &[vector, lane]).with_aux(index));
        (0..).zip(lanes).fold(start, set)
    }

    fn scratch_at(&mut self, offset: u32) -> (Value, Access) {
        let scratch = self.scratch();
        (self.offset(scratch, offset.into()), Access::aligned(offset | 16))
    }

    fn spill(&mut self, value: Value, offset: u32) {
        let (address, access) = self.scratch_at(offset);
        self.store(address, value, access);
    }

    fn reload(&mut self, mode: Mode, offset: u32) -> Value {
        let (address, access) = self.scratch_at(offset);
        self.load(mode, address, access)
    }
}

/// The vector of the same size with lanes of `lane`.
fn with_lane(mode: Mode, lane: Mode) -> Mode {
    Mode::vector_of(lane, mode.size() / lane.size()).expect("each size of vector has every kind of lane")
}

pub fn is_lanewise(row: Operation, _: &Capabilities) -> bool {
    let is_bitwise = matches!(row.code, Code::Not | Code::And | Code::Ior | Code::Xor);
    row.mode.is_vector() && (row.mode.component().is_int() || !is_bitwise)
}

pub fn has_halves(row: Operation, table: &Capabilities) -> bool {
    let has_wide_integers = row.mode.size() == 32 && row.mode.component().is_int();
    has_wide_integers && row.operand_mode.size() != 16 && !table.isa.contains(Isa::AVX2) && table.isa.contains(Isa::AVX)
}

/// AVX computes with integers only in vectors of 16 bytes.
pub fn by_halves(lowerer: &mut Lowerer, operation: Value) -> Option<Value> {
    let half_of = |mode: Mode| Mode::vector_of(mode.component(), mode.lanes() / 2);
    let mode = lowerer.mode(operation);
    let half_mode = half_of(mode)?;
    let [low, high] = [Code::VecExtractLo, Code::VecExtractHi].map(|extraction| {
        lowerer.redo(operation, half_mode, |lowerer, _, whole| {
            half_of(lowerer.mode(whole)).map_or(whole, |half| lowerer.convert(extraction, half, whole))
        })
    });
    Some(lowerer.intrinsic("_mm256_set_m128i", &[high, low], mode))
}

pub fn lane_by_lane(lowerer: &mut Lowerer, operation: Value) -> Option<Value> {
    let (code, mode) = (lowerer.code(operation), lowerer.mode(operation));
    let operands: SmallVec<[Value; 3]> = lowerer.args(operation).collect();
    let operands: Vec<Option<Lanes>> =
        operands.into_iter().map(|operand| lowerer.mode(operand).is_vector().then(|| lowerer.lanes(operand))).collect();
    let is_test = code.is(Properties::COMPARISON);
    let mut results = Lanes::new();
    for lane in 0..mode.lanes() as usize {
        let scalar_mode = if is_test { Mode::BI } else { mode.component() };
        let result = lowerer.redo(operation, scalar_mode, |lowerer, index, scalar| match &operands[index] {
            Some(lanes) if index == 1 && takes_count(code) => lowerer.resize(lanes[lane], Mode::QI, false),
            Some(lanes) => lanes[lane],
            None => scalar,
        });
        results.push(if is_test { lowerer.resize(result, mode.component(), true) } else { result });
    }
    Some(lowerer.vector(mode, &results))
}

pub fn has_variable_indices(function: &Function, permutation: Value) -> bool {
    !function.is_constant(function.arg(permutation, 2))
}

/// The intrinsic that picks from one vector of this mode by variable indices, and the mode in which it does.
fn permuter(mode: Mode, table: &Capabilities) -> Option<(&'static str, Mode)> {
    match mode.size() {
        16 => table.isa.contains(Isa::SSSE3).then_some(("_mm_shuffle_epi8", Mode::V16QI)),
        _ => {
            (table.isa.contains(Isa::AVX2) && mode.lanes() <= 8).then_some(("_mm256_permutevar8x32_epi32", Mode::V8SI))
        }
    }
}

pub fn has_permuter(row: Operation, table: &Capabilities) -> bool {
    permuter(row.mode, table).is_some()
}

/// Turns each index into those of its lane's units, permutes both inputs by them, and picks from the two.
pub fn permute_units(lowerer: &mut Lowerer, permutation: Value) -> Option<Value> {
    let (mode, [first, second, indices]) = (lowerer.mode(permutation), lowerer.operands_of(permutation));
    let (builtin, unit) = permuter(mode, lowerer.capabilities)?;
    let (lanes, parts) = (mode.lanes(), unit.lanes() / mode.lanes());
    let table = |lowerer: &mut Lowerer, entry: &dyn Fn(u32) -> u32| {
        let size = unit.component().size() as usize;
        let bytes: Vec<u8> = (0..unit.lanes()).flat_map(|at| entry(at).to_le_bytes().into_iter().take(size)).collect();
        lowerer.constant_from_bytes(unit, &bytes)
    };
    let mut units = lowerer.binary_bits(Code::And, indices, (lanes - 1).into());
    if parts > 1 {
        let starts = lowerer.binary_int(Code::Ashift, units, parts.ilog2().into());
        let starts = lowerer.reinterpret(starts, unit);
        let (firsts, offsets) = (table(lowerer, &|at| at - at % parts), table(lowerer, &|at| at % parts));
        let spread = lowerer.emit(Insn::new(Code::VecPerm, unit, &[starts, starts, firsts]));
        units = lowerer.binary(Code::Plus, spread, offsets);
    }
    let mut permuted = |input| lowerer.intrinsic(builtin, &[input, units], mode);
    if first == second {
        return Some(permuted(first));
    }
    let [first, second] = [first, second].map(permuted);
    let (sides, zero) =
        (lowerer.binary_bits(Code::And, indices, lanes.into()), lowerer.constant(integer_twin(mode), 0));
    let takes_first = lowerer.test(Code::Eq, sides, zero);
    Some(lowerer.select(takes_first, first, second))
}

pub fn permute_in_memory(lowerer: &mut Lowerer, permutation: Value) -> Option<Value> {
    let (mode, [first, second, indices]) = (lowerer.mode(permutation), lowerer.operands_of(permutation));
    let (lane, mut lanes) = (mode.component(), lowerer.lanes(indices));
    lowerer.spill(first, 0);
    lowerer.spill(second, mode.size());
    for entry in &mut lanes {
        let index = lowerer.resize(*entry, Mode::DI, false);
        let index = lowerer.binary_int(Code::And, index, (2 * mode.lanes() - 1).into());
        let (scratch, offset) = (lowerer.scratch(), lowerer.binary_int(Code::Mult, index, lane.size().into()));
        let address = lowerer.binary(Code::Plus, scratch, offset);
        *entry = lowerer.load(lane, address, Access::aligned(lane.size()));
    }
    Some(lowerer.vector(mode, &lanes))
}

fn can_compare(mode: Mode, table: &Capabilities) -> bool {
    table.has_pattern(Operation::new(Code::Gt, integer_twin(mode), mode))
}

pub fn can_select(row: Operation, table: &Capabilities) -> bool {
    !row.mode.is_vector() || can_compare(row.mode, table)
}

pub fn blend(lowerer: &mut Lowerer, selection: Value) -> Option<Value> {
    let (mode, [mask, if_true, if_false]) = (lowerer.mode(selection), lowerer.operands_of(selection));
    let [if_true, if_false] = [if_true, if_false].map(|operand| lowerer.reinterpret(operand, integer_twin(mode)));
    let differences = lowerer.binary(Code::Xor, if_true, if_false);
    let taken = lowerer.binary(Code::And, differences, mask);
    let bits = lowerer.binary(Code::Xor, taken, if_false);
    Some(lowerer.reinterpret(bits, mode))
}

pub fn has_float_twin(row: Operation, table: &Capabilities) -> bool {
    row.mode.is_vector() && table.has_uniform(row.code, with_lane(row.mode, Mode::SF))
}

/// AVX has the bitwise operations for floats alone.
pub fn as_floats(lowerer: &mut Lowerer, operation: Value) -> Option<Value> {
    let mode = lowerer.mode(operation);
    let twin = with_lane(mode, Mode::SF);
    let result = lowerer.redo(operation, twin, |lowerer, _, operand| lowerer.reinterpret(operand, twin));
    Some(lowerer.reinterpret(result, mode))
}

/// The bits of a scalar constant, or those that every lane of a constant vector has.
pub fn uniform_bits(function: &Function, constant: Value) -> Option<u128> {
    let mode = function.mode(constant);
    let (bytes, size, lane_size) =
        (function.constant_bytes(constant)?, mode.size() as usize, mode.component().size() as usize);
    let bits = bytes[..lane_size].iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
    (bytes[..size - lane_size] == bytes[lane_size..size]).then_some(bits)
}

pub fn has_uniform_count(function: &Function, shift: Value) -> bool {
    let count = function.arg(shift, 1);
    function.code(count) == Code::VecDuplicate || uniform_bits(function, count).is_some()
}

pub fn has_power_of_two(function: &Function, product: Value) -> bool {
    uniform_bits(function, function.arg(product, 1)).is_some_and(u128::is_power_of_two)
}

pub fn multiply_by_shift(lowerer: &mut Lowerer, product: Value) -> Option<Value> {
    let [operand, factor] = lowerer.operands_of(product);
    let count = uniform_bits(lowerer, factor)?.ilog2();
    Some(lowerer.binary_int(Code::Ashift, operand, count.into()))
}

pub fn shift_by_scalar(lowerer: &mut Lowerer, shift: Value) -> Option<Value> {
    let (code, [operand, counts]) = (lowerer.code(shift), lowerer.operands_of(shift));
    let count = lowerer.lanes(counts)[0];
    let count = lowerer.resize(count, Mode::QI, false);
    Some(lowerer.binary(code, operand, count))
}

fn has_byte_lanes(row: Operation) -> bool {
    row.mode.is_vector() && row.mode.component() == Mode::QI
}

pub fn can_shift_bytes(row: Operation, table: &Capabilities) -> bool {
    has_byte_lanes(row)
        && table.has_pattern(Operation { mode: with_lane(row.mode, Mode::HI), ..row })
        && row.operand_mode == Mode::QI
}

/// Shifts pairs of bytes, and clears the bits that crossed over.
pub fn shift_bytes(lowerer: &mut Lowerer, shift: Value) -> Option<Value> {
    let (Insn { code, mode, .. }, [bytes, count]) = (lowerer[shift], lowerer.operands_of(shift));
    let logical = code.unsigned();
    let in_each_lane = |lowerer: &mut Lowerer, byte: u128| match lowerer.int_value(count) {
        Some(count) => {
            lowerer.constant(mode, if code == Code::Ashift { byte << (count & 7) } else { byte >> (count & 7) })
        }
        None => {
            let byte = lowerer.constant(Mode::QI, byte);
            let shifted = lowerer.binary(logical, byte, count);
            lowerer.convert(Code::VecDuplicate, mode, shifted)
        }
    };
    let words = lowerer.reinterpret(bytes, with_lane(mode, Mode::HI));
    let shifted = lowerer.binary(logical, words, count);
    let (shifted, kept) = (lowerer.reinterpret(shifted, mode), in_each_lane(lowerer, 0xff));
    let result = lowerer.binary(Code::And, shifted, kept);
    if code != Code::Ashiftrt {
        return Some(result);
    }
    let sign = in_each_lane(lowerer, 0x80);
    let flipped = lowerer.binary(Code::Xor, result, sign);
    Some(lowerer.binary(Code::Minus, flipped, sign))
}

pub fn can_multiply_bytes(row: Operation, table: &Capabilities) -> bool {
    has_byte_lanes(row) && table.has_uniform(Code::Mult, with_lane(row.mode, Mode::HI))
}

/// Multiplies the even bytes and the odd ones as words.
pub fn multiply_bytes(lowerer: &mut Lowerer, product: Value) -> Option<Value> {
    let mode = lowerer.mode(product);
    let [left, right] =
        lowerer.operands_of(product).map(|factor| lowerer.reinterpret(factor, with_lane(mode, Mode::HI)));
    let even = lowerer.binary(Code::Mult, left, right);
    let even = lowerer.binary_bits(Code::And, even, 0x00ff);
    let (left, right) = (lowerer.binary_int(Code::Lshiftrt, left, 8), lowerer.binary_bits(Code::And, right, 0xff00));
    let odd = lowerer.binary(Code::Mult, left, right);
    let words = lowerer.binary(Code::Ior, even, odd);
    Some(lowerer.reinterpret(words, mode))
}
