//! `__builtin_add_overflow` and its kin, whose operands and result may all differ in type.

use crate::function::Expander;
use crate::objects::{Object, Operand, Typed};
use rucc_builtins::OverflowOp;
use rucc_modes::Mode;
use rucc_rtl::{Code, Value};
use rucc_tree::{Expr, Type};

/// The values of an integer type.
#[derive(Clone, Copy)]
struct Range {
    bits: u32,
    is_signed: bool,
}

impl Range {
    fn signed_bits(self) -> u32 {
        self.bits + u32::from(!self.is_signed)
    }

    fn contains(self, other: Self) -> bool {
        if self.is_signed { other.signed_bits() <= self.bits } else { !other.is_signed && other.bits <= self.bits }
    }
}

#[derive(Clone, Copy)]
struct Term {
    value: Value,
    range: Range,
}

fn code_for(op: OverflowOp) -> Code {
    match op {
        OverflowOp::Add => Code::Plus,
        OverflowOp::Subtract => Code::Minus,
        OverflowOp::Multiply => Code::Mult,
    }
}

impl Expander<'_, '_> {
    fn range_of(&self, ty: Type) -> Range {
        Range { bits: self.types.precision(ty), is_signed: self.types.is_signed(ty) }
    }

    fn term(&mut self, Typed { value, ty }: Typed) -> Term {
        let (value, range) = (value.scalar(), self.range_of(ty));
        match self.rtl.int_value(value) {
            Some(constant @ 0..) => {
                Term { value, range: Range { bits: 64 - constant.leading_zeros(), is_signed: false } }
            }
            _ => Term { value, range },
        }
    }

    fn in_mode(&mut self, terms: [Term; 2], mode: Mode) -> [Value; 2] {
        terms.map(|term| self.rtl.resize(term.value, mode, term.range.is_signed))
    }

    pub fn overflow_builtin(&mut self, op: OverflowOp, args: &[Expr], ty: Type) -> Operand {
        let (operands, pointer) = ([self.typed(args[0]), self.typed(args[1])], self.scalar(args[2]));
        let target = self.inner_type(self.type_of(args[2]));
        if [operands[0].ty, operands[1].ty, target].into_iter().any(|ty| self.is_wide(ty)) {
            self.error("overflow builtins take at most 128 bits");
            return self.unspecified(ty);
        }
        let (terms, range, mode) =
            (operands.map(|operand| self.term(operand)), self.range_of(target), self.types.mode(target));
        let (result, overflows) = if range.bits == mode.bits() && terms.iter().all(|term| range.contains(term.range)) {
            self.overflow_in_type(op, terms, mode, range.is_signed)
        } else {
            self.overflow_in_general(op, terms, range)
        };
        if self.rtl.int_value(pointer) != Some(0) {
            let result = self.rtl.resize(result, mode, range.is_signed);
            let object =
                Object { path: self.pointee_path(target), ..Object::untyped(pointer, self.types.align(target)) };
            self.write(object, target, Operand::Scalar(result));
        }
        self.truth_value(overflows, ty)
    }

    fn overflow_in_type(&mut self, op: OverflowOp, terms: [Term; 2], mode: Mode, is_signed: bool) -> (Value, Value) {
        let [left, right] = self.in_mode(terms, mode);
        let result = self.rtl.binary(code_for(op), left, right);
        let overflows = match (op, is_signed) {
            (OverflowOp::Add, true) => self.rtl.compare(Code::PlusOverflow, left, right),
            (OverflowOp::Add, false) => self.rtl.compare(Code::Ltu, result, left),
            (OverflowOp::Subtract, true) => self.rtl.compare(Code::MinusOverflow, left, right),
            (OverflowOp::Subtract, false) => self.rtl.compare(Code::Ltu, left, right),
            (OverflowOp::Multiply, _) => self.rtl.compare(Code::MultOverflow.with_sign(is_signed), left, right),
        };
        (result, overflows)
    }

    /// Computes the exact result in a wider mode, or with a further word, and asks whether it is in range.
    fn overflow_in_general(&mut self, op: OverflowOp, terms: [Term; 2], range: Range) -> (Value, Value) {
        let [left_bits, right_bits] = terms.map(|term| term.range.signed_bits());
        let exact_bits =
            if op == OverflowOp::Multiply { left_bits + right_bits } else { left_bits.max(right_bits) + 1 };
        let needed = exact_bits.max(range.signed_bits());
        let mode = if needed <= 64 { Mode::DI } else { Mode::TI };
        let [left, right] = self.in_mode(terms, mode);
        let low = self.rtl.binary(code_for(op), left, right);
        let result = self.extract(low, 0, range.bits, range.is_signed);
        let differs = self.rtl.compare(Code::Ne, result, low);
        if needed <= 128 {
            return (result, differs);
        }
        let operands = [0, 1].map(|side| {
            let value = [left, right][side];
            (value, self.sign_word(value, terms[side].range.is_signed))
        });
        let (high, expected) = (self.high_word(op, operands, low), self.sign_word(low, range.is_signed));
        let high_differs = self.rtl.compare(Code::Ne, high, expected);
        (result, self.rtl.binary(Code::Ior, differs, high_differs))
    }

    /// The DI that extends a TI.
    fn sign_word(&mut self, value: Value, is_signed: bool) -> Value {
        let high = self.halves(value)[1];
        self.extension_of(high, is_signed)
    }

    /// The DI above the `low` 128 bits of the exact result, or one that is neither 0 nor -1 if there is more than that.
    fn high_word(&mut self, op: OverflowOp, operands: [(Value, Value); 2], low: Value) -> Value {
        let [(left, left_sign), (right, right_sign)] = operands;
        if op != OverflowOp::Multiply {
            let (lesser, greater) = if op == OverflowOp::Add { (low, left) } else { (left, right) };
            let carry = self.rtl.compare(Code::Ltu, lesser, greater);
            let (carry, high) =
                (self.rtl.resize(carry, Mode::DI, false), self.rtl.binary(code_for(op), left_sign, right_sign));
            return self.rtl.binary(code_for(op), high, carry);
        }
        let [left, right] = operands.map(|(value, sign)| {
            let sign = self.rtl.resize(sign, Mode::TI, true);
            let flipped = self.rtl.binary(Code::Xor, value, sign);
            self.rtl.binary(Code::Minus, flipped, sign)
        });
        let (is_too_large, is_zero) =
            (self.rtl.compare(Code::UmultOverflow, left, right), self.rtl.compare_int(Code::Eq, low, 0));
        let (sign, zero, one) = (self.rtl.binary(Code::Xor, left_sign, right_sign), self.long(0), self.long(1));
        let sign = self.rtl.select(is_zero, zero, sign);
        self.rtl.select(is_too_large, one, sign)
    }
}
