//! TI values as pairs of DI. Halves that are known to be zero or copies of a sign cost nothing.

use crate::lowerer::Lowerer;
use rucc_modes::Mode;
use rucc_rtl::{Access, Code, Insn, Value};
use rustc_hash::FxHashMap;

/// The low half and the high one.
type Pair = [Value; 2];

#[derive(Default)]
pub struct Pairs {
    halves: FxHashMap<Value, Pair>,
    /// TI phis, and the phis of their halves, which await their operands.
    phis: Vec<(Value, Pair)>,
}

impl Lowerer<'_> {
    /// A TI value that stands for two halves. It is in no block, and all of its users get lowered.
    pub fn join(&mut self, low: Value, high: Value) -> Value {
        let (block, loc) = (self.block, self.loc);
        let pair = self.create(block, Insn::new(Code::Deleted, Mode::TI, &[]), loc);
        self.pairs.halves.insert(pair, [low, high]);
        pair
    }

    pub fn halves(&mut self, value: Value) -> Pair {
        let value = self.resolve(value);
        if let Some(halves) = self.pairs.halves.get(&value) {
            return halves.map(|half| self.resolve(half));
        }
        if let Some(bits) = self.constant_bits(value) {
            return [bits, bits >> 64].map(|bits| self.constant(Mode::DI, bits));
        }
        if self.code(value) == Code::Undefined {
            return [self.undefined(Mode::DI); 2];
        }
        // The running lowering has emitted it, so it will be split before these are.
        let high = self.binary_int(Code::Lshiftrt, value, 64);
        [value, high].map(|part| self.convert(Code::Truncate, Mode::DI, part))
    }

    /// Replaces the current block's TI phis.
    pub fn split_phis(&mut self) {
        let block = self.block;
        if self[block].phis.iter().all(|&phi| self.mode(phi) != Mode::TI) {
            return;
        }
        let placeholders = vec![self.undefined(Mode::DI); self[block].preds.len()];
        for phi in std::mem::take(&mut self[block].phis) {
            if self.mode(phi) == Mode::TI {
                let halves = [(); 2].map(|()| self.new_phi(block, Mode::DI, &placeholders));
                self.pairs.halves.insert(phi, halves);
                self.pairs.phis.push((phi, halves));
            } else {
                self[block].phis.push(phi);
            }
        }
    }

    /// Once every value is split. No block may have gained or lost a predecessor since its phis were split.
    pub fn complete_split_phis(&mut self) {
        for (phi, halves) in std::mem::take(&mut self.pairs.phis) {
            for index in 0..self.raw_args(phi).len() {
                let operands = self.halves(self.arg(phi, index));
                for (half, operand) in halves.into_iter().zip(operands) {
                    self.args_mut(half)[index] = operand;
                }
            }
        }
    }

    fn pair_operands<const N: usize>(&mut self, operation: Value) -> [Pair; N] {
        self.operands_of(operation).map(|operand| self.halves(operand))
    }

    fn is_zero(&self, value: Value) -> bool {
        self.int_value(value) == Some(0)
    }

    /// A DI operation, left out where a constant operand settles it.
    fn word(&mut self, code: Code, mut left: Value, mut right: Value) -> Value {
        if self.is_constant(left) && Insn::new(code, Mode::DI, &[left, right]).commutes() {
            (left, right) = (right, left);
        }
        match (code, self.int_value(right)) {
            (Code::Mult | Code::UmulHighpart | Code::And, Some(0)) | (Code::Ior, Some(-1)) => right,
            (_, Some(0)) | (Code::And, Some(-1)) | (Code::Mult, Some(1)) => left,
            (Code::Ashift | Code::Lshiftrt | Code::Ashiftrt, _) if self.is_zero(left) => left,
            _ => self.binary(code, left, right),
        }
    }

    fn shift_word(&mut self, code: Code, word: Value, count: i64) -> Value {
        let count = self.int(Mode::QI, count);
        self.word(code, word, count)
    }

    /// 1 if `left` is below `right`, as a DI.
    fn carry(&mut self, left: Value, right: Value) -> Value {
        if left == right || self.is_zero(right) {
            return self.int(Mode::DI, 0);
        }
        let is_below = self.compare(Code::Ltu, left, right);
        self.resize(is_below, Mode::DI, false)
    }

    fn is_sign_extended(&self, [low, high]: Pair) -> bool {
        match (self.int_value(low), self.int_value(high)) {
            (Some(low), Some(high)) => low >> 63 == high,
            _ => {
                self.code(high) == Code::Ashiftrt
                    && self.arg(high, 0) == low
                    && self.int_value(self.arg(high, 1)) == Some(63)
            }
        }
    }

    /// The whole product of two unsigned words, as a TI.
    fn wide_product(&mut self, left: Value, right: Value) -> Value {
        let (low, high) = (self.word(Code::Mult, left, right), self.word(Code::UmulHighpart, left, right));
        self.join(low, high)
    }
}

pub fn access(lowerer: &mut Lowerer, access: Value) -> Option<Value> {
    let (insn, [low]) = (lowerer[access], lowerer.operands_of(access));
    let addresses = [low, lowerer.offset(low, 8)];
    let half_access = Access { facts: insn.facts.with_align(insn.facts.align().min(8)), ..insn.access() };
    if insn.code == Code::Mem {
        let [low, high] = addresses.map(|address| lowerer.load(Mode::DI, address, half_access));
        return Some(lowerer.join(low, high));
    }
    let value = lowerer.arg(access, 1);
    for (address, half) in addresses.into_iter().zip(lowerer.halves(value)) {
        lowerer.store(address, half, half_access);
    }
    None
}

/// In the shapes that the selector knows as `adc` and `sbb`.
pub fn add(lowerer: &mut Lowerer, sum: Value) -> Option<Value> {
    let (code, [left, right]) = (lowerer.code(sum), lowerer.pair_operands(sum));
    let high = lowerer.word(code, left[1], right[1]);
    let low = lowerer.word(code, left[0], right[0]);
    let carry = if code == Code::Plus { lowerer.carry(low, left[0]) } else { lowerer.carry(left[0], right[0]) };
    let high = lowerer.word(code, high, carry);
    Some(lowerer.join(low, high))
}

pub fn multiply(lowerer: &mut Lowerer, product: Value) -> Option<Value> {
    let [left, right] = lowerer.pair_operands(product);
    let low = lowerer.word(Code::Mult, left[0], right[0]);
    if lowerer.is_sign_extended(left) && lowerer.is_sign_extended(right) {
        let high = lowerer.binary(Code::SmulHighpart, left[0], right[0]);
        return Some(lowerer.join(low, high));
    }
    let mut high = lowerer.word(Code::UmulHighpart, left[0], right[0]);
    for (first, second) in [(left[0], right[1]), (left[1], right[0])] {
        let cross = lowerer.word(Code::Mult, first, second);
        high = lowerer.word(Code::Plus, high, cross);
    }
    Some(lowerer.join(low, high))
}

/// Long multiplication. A product of two words has room for two more words to be added.
pub fn highpart(lowerer: &mut Lowerer, highpart: Value) -> Option<Value> {
    let ([left, right], zero) = (lowerer.pair_operands(highpart), lowerer.int(Mode::DI, 0));
    let multiply_add = |lowerer: &mut Lowerer, first, second, addend| {
        let (product, addend) = (lowerer.wide_product(first, second), lowerer.join(addend, zero));
        let sum = lowerer.binary(Code::Plus, product, addend);
        lowerer.halves(sum)
    };
    let lowest = lowerer.word(Code::UmulHighpart, left[0], right[0]);
    let first = multiply_add(lowerer, left[1], right[0], lowest);
    let second = multiply_add(lowerer, left[0], right[1], first[0]);
    let [low, high] = multiply_add(lowerer, left[1], right[1], first[1]);
    let (top, carried) = (lowerer.join(low, high), lowerer.join(second[1], zero));
    Some(lowerer.binary(Code::Plus, top, carried))
}

pub fn each_half(lowerer: &mut Lowerer, operation: Value) -> Option<Value> {
    let [low, high] = [0, 1].map(|half| match lowerer.code(operation) {
        Code::Not | Code::IfThenElse => lowerer.redo(operation, Mode::DI, |lowerer, _, operand| {
            if lowerer.mode(operand) == Mode::TI { lowerer.halves(operand)[half] } else { operand }
        }),
        code => {
            let [left, right] = lowerer.pair_operands(operation);
            lowerer.word(code, left[half], right[half])
        }
    });
    Some(lowerer.join(low, high))
}

pub fn shift(lowerer: &mut Lowerer, shift: Value) -> Option<Value> {
    let (code, [operand, count]) = (lowerer.code(shift), lowerer.operands_of(shift));
    // Bits move from the half `from` into the half `to`.
    let [low, high] = lowerer.halves(operand);
    let (from, to, forward, backward) = match code {
        Code::Ashift => (low, high, Code::Ashift, Code::Lshiftrt),
        _ => (high, low, Code::Lshiftrt, Code::Ashift),
    };
    let fill =
        |lowerer: &mut Lowerer| if code == Code::Ashiftrt { lowerer.sign_mask(high) } else { lowerer.int(Mode::DI, 0) };
    let (from, to) = match lowerer.int_value(count).map(|count| count & 127) {
        Some(0) => (from, to),
        Some(count @ 64..) => (fill(lowerer), lowerer.shift_word(code, from, count - 64)),
        Some(count) => {
            let (kept, moved) =
                (lowerer.shift_word(forward, to, count), lowerer.shift_word(backward, from, 64 - count));
            (lowerer.shift_word(code, from, count), lowerer.word(Code::Ior, kept, moved))
        }
        None => {
            let within = lowerer.binary_int(Code::And, count, 63);
            // Moving back by 64 - count takes two steps, as the count may be 0.
            let (moved, rest) = (lowerer.shift_word(backward, from, 1), lowerer.binary_int(Code::Xor, within, 63));
            let (kept, moved) = (lowerer.word(forward, to, within), lowerer.word(backward, moved, rest));
            let (near_from, near_to) = (lowerer.word(code, from, within), lowerer.word(Code::Ior, kept, moved));
            let (fill, whole_word) = (fill(lowerer), lowerer.binary_int(Code::And, count, 64));
            let is_far = lowerer.compare_int(Code::Ne, whole_word, 0);
            (lowerer.select(is_far, fill, near_from), lowerer.select(is_far, near_from, near_to))
        }
    };
    Some(if code == Code::Ashift { lowerer.join(from, to) } else { lowerer.join(to, from) })
}

pub fn compare(lowerer: &mut Lowerer, comparison: Value) -> Option<Value> {
    let (code, [left, right]) = (lowerer.code(comparison), lowerer.pair_operands(comparison));
    if left[1] == right[1] {
        return Some(lowerer.compare(code.unsigned(), left[0], right[0]));
    }
    if matches!(code, Code::Eq | Code::Ne) {
        let [low, high] = [0, 1].map(|half| lowerer.word(Code::Xor, left[half], right[half]));
        let difference = lowerer.word(Code::Ior, low, high);
        return Some(lowerer.compare_int(code, difference, 0));
    }
    let by_high = lowerer.compare(code, left[1], right[1]);
    if let (Code::Lt | Code::Ge | Code::Ltu | Code::Geu, Some(0))
    | (Code::Le | Code::Gt | Code::Leu | Code::Gtu, Some(-1)) = (code, lowerer.int_value(right[0]))
    {
        return Some(by_high);
    }
    let (by_low, is_tie) =
        (lowerer.compare(code.unsigned(), left[0], right[0]), lowerer.compare(Code::Eq, left[1], right[1]));
    Some(lowerer.select(is_tie, by_low, by_high))
}

pub fn bits(lowerer: &mut Lowerer, operation: Value) -> Option<Value> {
    let (code, [halves]) = (lowerer.code(operation), lowerer.pair_operands(operation));
    let results = halves.map(|half| lowerer.unary(code, half));
    let count = match code {
        Code::Bswap => return Some(lowerer.join(results[1], results[0])),
        Code::Popcount => lowerer.binary(Code::Plus, results[0], results[1]),
        _ => {
            let first = usize::from(code == Code::Clz);
            let beyond = lowerer.binary_int(Code::Plus, results[1 - first], 64);
            let is_empty = lowerer.compare_int(Code::Eq, halves[first], 0);
            lowerer.select(is_empty, beyond, results[first])
        }
    };
    Some(lowerer.resize(count, Mode::TI, false))
}

pub fn resize(lowerer: &mut Lowerer, conversion: Value) -> Option<Value> {
    let (insn, [operand]) = (lowerer[conversion], lowerer.operands_of(conversion));
    if insn.code == Code::Truncate {
        let [low, _] = lowerer.halves(operand);
        return Some(lowerer.resize(low, insn.mode, false));
    }
    let signed = insn.code == Code::SignExtend;
    let low = lowerer.resize(operand, Mode::DI, signed);
    let high = if signed { lowerer.sign_mask(low) } else { lowerer.int(Mode::DI, 0) };
    Some(lowerer.join(low, high))
}

/// To or from a mode that lives in a vector register.
pub fn subreg(lowerer: &mut Lowerer, subreg: Value) -> Option<Value> {
    let (mode, [operand]) = (lowerer.mode(subreg), lowerer.operands_of(subreg));
    if mode == Mode::TI {
        let vector = lowerer.reinterpret(operand, Mode::V2DI);
        let lanes = lowerer.lanes(vector);
        return Some(lowerer.join(lanes[0], lanes[1]));
    }
    let halves = lowerer.halves(operand);
    let vector = lowerer.vector(Mode::V2DI, &halves);
    Some(lowerer.reinterpret(vector, mode))
}
