//! `_BitInt` past 128 bits: little-endian 64-bit limbs in memory, and loops over them.
//!
//! Every value is a temporary whose top limb is fully extended. Division goes a bit at a time.

use crate::arithmetic::code_for;
use crate::function::Expander;
use crate::objects::{Object, Operand, Shape, Typed};
use rucc_modes::Mode;
use rucc_rtl::{Block, Code, SlotData, Value};
use rucc_tree::{BinaryOp, Type, TypeKind, UnaryOp};

/// binary128, which holds every other floating format's values.
const QUAD_FRACTION_BITS: u32 = 112;
const QUAD_EXPONENT_BITS: u32 = 15;
const QUAD_BIAS: i64 = 16383;

#[derive(Clone, Copy)]
struct Limbs {
    object: Object,
    count: u64,
    is_signed: bool,
}

impl Limbs {
    fn top(self) -> Object {
        self.object.part(8 * (self.count - 1))
    }
}

impl Expander<'_, '_> {
    pub fn is_wide(&self, ty: Type) -> bool {
        matches!(self.types.kind(ty), TypeKind::BitInt { bits: 129.., .. })
    }

    pub fn limb_count(&self, ty: Type) -> u64 {
        self.fixed_size(ty) / 8
    }

    fn limbs(&self, object: Object, ty: Type) -> Limbs {
        Limbs { object, count: self.limb_count(ty), is_signed: self.types.is_signed(ty) }
    }

    fn limb(&mut self, number: Limbs, index: Value) -> Value {
        let limb = self.element(number.object, index, 8);
        self.load(limb, Mode::DI)
    }

    fn set_limb(&mut self, number: Limbs, index: Value, value: Value) {
        let limb = self.element(number.object, index, 8);
        self.store(limb, value);
    }

    /// The limbs that lie above this one, if it is the top one.
    pub fn extension_of(&mut self, limb: Value, is_signed: bool) -> Value {
        if is_signed { self.rtl.binary_int(Code::Ashiftrt, limb, 63) } else { self.long(0) }
    }

    fn extension(&mut self, number: Limbs) -> Value {
        let top = self.load(number.top(), Mode::DI);
        self.extension_of(top, number.is_signed)
    }

    /// The limb at any index, or `outside` where there is none.
    fn limb_or(&mut self, number: Limbs, index: Value, outside: Value) -> Value {
        let is_inside = self.rtl.compare_int(Code::Ltu, index, number.count as i64);
        self.either(is_inside, None, |this| this.limb(number, index), |_| outside)
    }

    /// A variable to carry a value around a loop.
    fn cell(&mut self, initial: i64) -> Object {
        let (cell, initial) = (self.slot(SlotData::of(Mode::DI)), self.long(initial));
        self.store(cell, initial);
        cell
    }

    /// A new unsigned number, with the limbs that `limb` gives from the lowest up.
    fn build_limbs(&mut self, count: u64, mut limb: impl FnMut(&mut Self, Value) -> Value) -> Limbs {
        let result = Limbs {
            object: self.slot(SlotData { size: 8 * count, align: 8, has_array: false }),
            count,
            is_signed: false,
        };
        self.repeat(count, |this, index| {
            let value = limb(this, index);
            this.set_limb(result, index, value);
        });
        result
    }

    fn resized(&mut self, number: Limbs, count: u64) -> Limbs {
        let extension = self.extension(number);
        self.build_limbs(count, |this, index| this.limb_or(number, index, extension))
    }

    /// Wraps a new number into the range of its type.
    fn settle(&mut self, number: Limbs, ty: Type) -> Object {
        let number = self.limbs(number.object, ty);
        let top = self.load(number.top(), Mode::DI);
        let top = self.extract(top, 0, (self.types.precision(ty) - 1) % 64 + 1, number.is_signed);
        self.store(number.top(), top);
        number.object
    }

    pub fn read_wide(&mut self, object: Object, ty: Type) -> Object {
        let copy = self.copy_of(Typed { value: Operand::Memory(object), ty });
        self.settle(self.limbs(copy, ty), ty)
    }

    fn limbs_of_scalar(&mut self, value: Value, is_signed: bool, count: u64) -> Limbs {
        let (value, object) = (self.rtl.resize(value, Mode::TI, is_signed), self.slot(SlotData::of(Mode::TI)));
        self.store(object, value);
        self.resized(Limbs { object, count: 2, is_signed }, count)
    }

    pub fn widen(&mut self, value: Value, is_signed: bool, ty: Type) -> Object {
        let number = self.limbs_of_scalar(value, is_signed, self.limb_count(ty));
        self.settle(number, ty)
    }

    /// A DI that is zero only if the number is.
    pub fn wide_union(&mut self, object: Object, ty: Type) -> Value {
        let number = self.limbs(object, ty);
        self.fold_limbs(number.count, |this, index, bits| {
            let limb = this.limb(number, index);
            this.rtl.binary(Code::Ior, bits, limb)
        })
    }

    /// Passes a DI, at first zero, through `step` for each index.
    fn fold_limbs(&mut self, count: u64, mut step: impl FnMut(&mut Self, Value, Value) -> Value) -> Value {
        let cell = self.cell(0);
        self.repeat(count, |this, index| {
            let so_far = this.load(cell, Mode::DI);
            let next = step(this, index, so_far);
            this.store(cell, next);
        });
        self.load(cell, Mode::DI)
    }

    pub fn wide_compare(&mut self, code: Code, left: Object, right: Object, ty: Type) -> Value {
        self.compare_limbs(code, self.limbs(left, ty), self.limbs(right, ty))
    }

    /// The highest limb that differs decides, as unsigned unless it is the top one.
    fn compare_limbs(&mut self, code: Code, left: Limbs, right: Limbs) -> Value {
        let order = |this: &mut Self, less: Code, first, second, lower| {
            let [minus_one, one] = [-1, 1].map(|sign| this.long(sign));
            let (is_less, is_equal) =
                (this.rtl.compare(less, first, second), this.rtl.compare(Code::Eq, first, second));
            let sign = this.rtl.select(is_less, minus_one, one);
            this.rtl.select(is_equal, lower, sign)
        };
        let lower = self.fold_limbs(left.count - 1, |this, index, lower| {
            let [first, second] = [left, right].map(|number| this.limb(number, index));
            order(this, Code::Ltu, first, second, lower)
        });
        let [first, second] = [left, right].map(|number| self.load(number.top(), Mode::DI));
        let sign = order(self, Code::Lt.with_sign(left.is_signed), first, second, lower);
        self.rtl.compare_int(code, sign, 0)
    }

    /// Splits a TI sum: the high half goes to `carry`, and the low one is given.
    fn sum_with_carry(&mut self, sum: Value, carry: Object) -> Value {
        let carried = self.load(carry, Mode::DI);
        let carried = self.rtl.resize(carried, Mode::TI, false);
        let sum = self.rtl.binary(Code::Plus, sum, carried);
        let [low, high] = self.halves(sum);
        self.store(carry, high);
        low
    }

    /// `left + right` when the DI `mask` is 0, and `left - right` when it is -1. A missing `left` is zero.
    fn add_limbs(&mut self, left: Option<Limbs>, right: Limbs, mask: Value) -> Limbs {
        let (carry, first_carry) = (self.cell(0), self.rtl.unary(Code::Neg, mask));
        self.store(carry, first_carry);
        self.build_limbs(right.count, |this, index| {
            let limb = this.limb(right, index);
            let limb = this.rtl.binary(Code::Xor, limb, mask);
            let mut sum = this.rtl.resize(limb, Mode::TI, false);
            if let Some(left) = left {
                let limb = this.limb(left, index);
                let limb = this.rtl.resize(limb, Mode::TI, false);
                sum = this.rtl.binary(Code::Plus, sum, limb);
            }
            this.sum_with_carry(sum, carry)
        })
    }

    /// The absolute value, and -1 if the number is negative or else 0.
    fn magnitude(&mut self, number: Limbs) -> (Limbs, Value) {
        let sign = self.extension(number);
        (self.add_limbs(None, number, sign), sign)
    }

    fn multiply_limbs(&mut self, left: Limbs, right: Limbs) -> Limbs {
        let (product, count) = (self.build_limbs(left.count, |this, _| this.long(0)), self.long(left.count as i64));
        self.count_up(count, |this, row| {
            let (carry, columns) = (this.cell(0), this.rtl.binary(Code::Minus, count, row));
            this.count_up(columns, |this, column| {
                let place = this.rtl.binary(Code::Plus, row, column);
                let [first, second, old] = [(left, row), (right, column), (product, place)].map(|(number, index)| {
                    let limb = this.limb(number, index);
                    this.rtl.resize(limb, Mode::TI, false)
                });
                let partial = this.rtl.binary(Code::Mult, first, second);
                let sum = this.rtl.binary(Code::Plus, partial, old);
                let low = this.sum_with_carry(sum, carry);
                this.set_limb(product, place, low);
            });
        });
        product
    }

    /// Shifts left by a DI count, or right by a negative one.
    fn shift_limbs(&mut self, number: Limbs, count: Value) -> Limbs {
        let (whole, bits) = (self.rtl.binary_int(Code::Ashiftrt, count, 6), self.rtl.binary_int(Code::And, count, 63));
        let (bits, extension, zero) = (self.rtl.resize(bits, Mode::QI, false), self.extension(number), self.long(0));
        let is_right = self.rtl.compare_int(Code::Lt, count, 0);
        let fill = self.rtl.select(is_right, extension, zero);
        self.build_limbs(number.count, |this, index| {
            let high = this.rtl.binary(Code::Minus, index, whole);
            let low = this.rtl.binary_int(Code::Plus, high, -1);
            let pair = [low, high].map(|index| this.limb_or(number, index, fill));
            let pair = this.join_halves(pair);
            let shifted = this.rtl.binary(Code::Ashift, pair, bits);
            this.halves(shifted)[1]
        })
    }

    fn overwrite(&mut self, target: Limbs, source: Limbs) {
        let size = self.long(8 * target.count as i64);
        self.copy(target.object, source.object, size, rucc_rtl::Facts::empty());
    }

    /// The quotient and remainder of unsigned numbers. The dividend's bits move up into the remainder one at a time,
    /// and the quotient's take their place.
    fn divide_limbs(&mut self, dividend: Limbs, divisor: Limbs) -> [Limbs; 2] {
        let count = dividend.count;
        let (both, divisor) = (self.resized(dividend, 2 * count + 1), self.resized(divisor, count + 1));
        let remainder = Limbs { object: both.object.part(8 * count), count: count + 1, is_signed: false };
        let [steps, one, minus_one] = [64 * count as i64, 1, -1].map(|value| self.long(value));
        self.count_up(steps, |this, _| {
            let doubled = this.shift_limbs(both, one);
            this.overwrite(both, doubled);
            let goes_in = this.compare_limbs(Code::Ge, remainder, divisor);
            this.when(goes_in, None, |this| {
                let rest = this.add_limbs(Some(remainder), divisor, minus_one);
                this.overwrite(remainder, rest);
                let lowest = this.load(both.object, Mode::DI);
                let lowest = this.rtl.binary(Code::Ior, lowest, one);
                this.store(both.object, lowest);
            });
        });
        [Limbs { count, ..both }, Limbs { count, ..remainder }]
    }

    pub fn wide_unary(&mut self, op: UnaryOp, object: Object, ty: Type) -> Object {
        let (number, minus_one) = (self.limbs(object, ty), self.long(-1));
        let result = match op {
            UnaryOp::Negate => self.add_limbs(None, number, minus_one),
            _ => self.build_limbs(number.count, |this, index| {
                let limb = this.limb(number, index);
                this.rtl.unary(Code::Not, limb)
            }),
        };
        self.settle(result, ty)
    }

    pub fn wide_binary(&mut self, op: BinaryOp, left: Object, right: Typed, ty: Type) -> Object {
        let left = self.limbs(left, ty);
        if op.is_shift() {
            let count = self.shift_count(right, Mode::DI);
            let count = if op == BinaryOp::ShiftLeft { count } else { self.rtl.unary(Code::Neg, count) };
            let result = self.shift_limbs(left, count);
            return self.settle(result, ty);
        }
        let right = Limbs { object: self.in_memory(right), ..left };
        let result = match op {
            BinaryOp::Add | BinaryOp::Subtract => {
                let mask = self.long(-i64::from(op == BinaryOp::Subtract));
                self.add_limbs(Some(left), right, mask)
            }
            BinaryOp::Multiply => self.multiply_limbs(left, right),
            BinaryOp::Divide | BinaryOp::Remainder => {
                let [(dividend, left_sign), (divisor, right_sign)] = [left, right].map(|number| self.magnitude(number));
                let [quotient, remainder] = self.divide_limbs(dividend, divisor);
                let quotient_sign = self.rtl.binary(Code::Xor, left_sign, right_sign);
                let (size, sign) =
                    if op == BinaryOp::Divide { (quotient, quotient_sign) } else { (remainder, left_sign) };
                self.add_limbs(None, size, sign)
            }
            _ => self.build_limbs(left.count, |this, index| {
                let [first, second] = [left, right].map(|number| this.limb(number, index));
                this.rtl.binary(code_for(op), first, second)
            }),
        };
        self.settle(result, ty)
    }

    /// To or from a wide integer, and a real type other than `_Bool`.
    pub fn convert_wide(&mut self, operand: Typed, to: Type) -> Operand {
        let result = match (operand.value, self.shape(to)) {
            (Operand::Memory(object), Shape::Scalar(mode)) if mode.is_float() => {
                return Operand::Scalar(self.limbs_to_float(self.limbs(object, operand.ty), mode));
            }
            (Operand::Memory(object), Shape::Scalar(mode)) => {
                let low = self.load(object, mode);
                return Operand::Scalar(self.wrap(low, to));
            }
            (Operand::Memory(object), _) => self.resized(self.limbs(object, operand.ty), self.limb_count(to)),
            (value, _) if self.types.is_float(operand.ty) => self.float_to_limbs(value.scalar(), self.limb_count(to)),
            (value, _) => self.limbs_of_scalar(value.scalar(), self.types.is_signed(operand.ty), self.limb_count(to)),
        };
        Operand::Memory(self.settle(result, to))
    }

    /// Converts the top 128 bits, with a sticky bit for the rest, and then doubles as often as bits were dropped.
    fn limbs_to_float(&mut self, number: Limbs, mode: Mode) -> Value {
        let (size, sign) = self.magnitude(number);
        let dropped = self.fold_limbs(size.count - 2, |this, index, lower| {
            let limb = this.limb(Limbs { object: size.object.part(16), ..size }, index);
            let (is_zero, zeros) = (this.rtl.compare_int(Code::Eq, limb, 0), this.rtl.unary(Code::Clz, limb));
            let start = this.rtl.binary_int(Code::Mult, index, 64);
            let end = this.rtl.binary_int(Code::Plus, start, 64);
            let length = this.rtl.binary(Code::Minus, end, zeros);
            this.rtl.select(is_zero, lower, length)
        });
        let down = self.rtl.unary(Code::Neg, dropped);
        let top = self.shift_limbs(size, down);
        let restored = self.shift_limbs(top, dropped);
        let is_inexact = self.compare_limbs(Code::Ne, restored, size);
        let (bits, sticky) = (self.load(top.object, Mode::TI), self.rtl.resize(is_inexact, Mode::TI, false));
        let bits = self.rtl.binary(Code::Ior, bits, sticky);
        let (result, value) = (self.slot(SlotData::of(mode)), self.rtl.convert(Code::UnsignedFloat, mode, bits));
        self.store(result, value);
        let has_dropped = self.rtl.compare_int(Code::Ne, dropped, 0);
        self.when(has_dropped, None, |this| {
            this.count_up(dropped, |this, _| {
                let value = this.load(result, mode);
                let doubled = this.rtl.binary(Code::Plus, value, value);
                this.store(result, doubled);
            });
        });
        let (value, is_negative) = (self.load(result, mode), self.rtl.compare_int(Code::Ne, sign, 0));
        self.either(is_negative, None, |this| this.rtl.unary(Code::Neg, value), |_| value)
    }

    fn float_to_limbs(&mut self, value: Value, count: u64) -> Limbs {
        let quad = self.resize_float(value, Mode::TF);
        let bits = self.rtl.reinterpret(quad, Mode::TI);
        let high = self.halves(bits)[1];
        let exponent = self.extract(high, QUAD_FRACTION_BITS - 64, QUAD_EXPONENT_BITS, false);
        let (fraction, one) =
            (self.extract(bits, 0, QUAD_FRACTION_BITS, false), self.rtl.constant(Mode::TI, 1 << QUAD_FRACTION_BITS));
        let significand = self.rtl.binary(Code::Ior, fraction, one);
        let number = self.limbs_of_scalar(significand, false, count);
        let shift = self.rtl.binary_int(Code::Minus, exponent, QUAD_BIAS + i64::from(QUAD_FRACTION_BITS));
        let (size, sign) = (self.shift_limbs(number, shift), self.extension_of(high, true));
        self.add_limbs(None, size, sign)
    }

    /// The value as a TI. One that no TI holds goes to `default`, as no case can have it.
    pub fn wide_switch_value(&mut self, object: Object, ty: Type, default: Block) -> Value {
        let number = self.limbs(object, ty);
        let extended = self.resized(Limbs { count: 2, ..number }, number.count);
        let (fits, next) = (self.compare_limbs(Code::Eq, number, extended), self.rtl.new_block());
        self.branch(fits, next, default, None);
        self.enter(next);
        self.load(object, Mode::TI)
    }
}
