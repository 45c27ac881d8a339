//! Complex arithmetic, on pairs of scalars.

use crate::calls::Callee;
use crate::classify::Rules;
use crate::flow::RARELY;
use crate::function::Expander;
use crate::objects::{Operand, Typed};
use rucc_abi::Convention;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Behavior, Code, Value};
use rucc_tree::{BinaryOp, Type};

type Pair = [Value; 2];

fn helper_name(op: BinaryOp, part: Mode) -> &'static str {
    let (multiply, divide) = match part {
        Mode::HF => ("__mulhc3", "__divhc3"),
        Mode::SF => ("__mulsc3", "__divsc3"),
        Mode::DF => ("__muldc3", "__divdc3"),
        Mode::XF => ("__mulxc3", "__divxc3"),
        _ => ("__multc3", "__divtc3"),
    };
    if op == BinaryOp::Multiply { multiply } else { divide }
}

impl Expander<'_, '_> {
    fn pair(&mut self, operand: Operand) -> Pair {
        match operand {
            Operand::Complex(real, imaginary) => [real, imaginary],
            real => {
                let mode = self.rtl.mode(real.scalar());
                [real.scalar(), self.rtl.constant(mode, 0)]
            }
        }
    }

    /// `eq` or `ne`.
    pub fn complex_compare(&mut self, code: Code, left: Operand, right: Operand) -> Value {
        let (left, right) = (self.pair(left), self.pair(right));
        let [real, imaginary] = [0, 1].map(|part| self.rtl.compare(code, left[part], right[part]));
        self.rtl.binary(if code == Code::Eq { Code::And } else { Code::Ior }, real, imaginary)
    }

    /// A real operand has no imaginary part, rather than a zero one (C11 G.5).
    pub fn complex_binary(&mut self, op: BinaryOp, left: Operand, right: Operand, ty: Type) -> Operand {
        use {BinaryOp::*, Operand::*};
        let part = self.inner_type(ty);
        let mut on_parts = |left, right| self.scalar_binary(op, left, right, part);
        let [real, imaginary] = match (op, left, right) {
            (Add | Subtract, Complex(a, b), Complex(c, d)) => [on_parts(a, c), on_parts(b, d)],
            (Add | Subtract, Complex(a, b), Scalar(c)) | (Add, Scalar(c), Complex(a, b)) => [on_parts(a, c), b],
            (Subtract, Scalar(a), Complex(c, d)) => [on_parts(a, c), self.rtl.unary(Code::Neg, d)],
            (_, Complex(a, b), Scalar(c)) | (Multiply, Scalar(c), Complex(a, b)) => [on_parts(a, c), on_parts(b, c)],
            _ => {
                let (left, right) = (self.pair(left), self.pair(right));
                if op == Multiply {
                    self.complex_product(left, right, ty)
                } else {
                    self.complex_quotient(left, right, ty)
                }
            }
        };
        Complex(real, imaginary)
    }

    /// `a * b + c * d`, or the difference.
    fn sum_of_products(&mut self, code: Code, [a, b]: Pair, [c, d]: Pair) -> Value {
        let (first, second) = (self.rtl.binary(Code::Mult, a, b), self.rtl.binary(Code::Mult, c, d));
        self.rtl.binary(code, first, second)
    }

    /// libgcc recovers the infinities where the plain formula gives a NaN.
    fn complex_product(&mut self, left @ [a, b]: Pair, right @ [c, d]: Pair, ty: Type) -> Pair {
        let product =
            [self.sum_of_products(Code::Minus, [a, c], [b, d]), self.sum_of_products(Code::Plus, [a, d], [b, c])];
        let mode = self.rtl.mode(a);
        if !mode.is_float() || self.has(Flag::CxLimitedRange) || self.is_dead() {
            return product;
        }
        let has_nan = self.rtl.compare(Code::Unordered, product[0], product[1]);
        let [repair, after] = self.new_blocks();
        self.branch(has_nan, repair, after, Some(RARELY));
        self.enter(repair);
        let repaired = self.call_complex_helper(BinaryOp::Multiply, left, right, ty);
        self.fall_into(after);
        [0, 1].map(|part| self.rtl.new_phi(after, mode, &[product[part], repaired[part]]))
    }

    fn complex_quotient(&mut self, left @ [a, b]: Pair, right @ [c, d]: Pair, ty: Type) -> Pair {
        let mode = self.rtl.mode(a);
        let divide = self.signed_as(Code::Div, ty, mode);
        if !self.has(Flag::CxLimitedRange) {
            return match mode.is_float() {
                true => self.call_complex_helper(BinaryOp::Divide, left, right, ty),
                false => self.scaled_quotient(left, right, divide),
            };
        }
        let norm = self.sum_of_products(Code::Plus, [c, c], [d, d]);
        let numerators =
            [self.sum_of_products(Code::Plus, [a, c], [b, d]), self.sum_of_products(Code::Minus, [b, c], [a, d])];
        numerators.map(|numerator| self.rtl.binary(divide, numerator, norm))
    }

    /// Smith's method, which gcc uses for integers too, so that its rounding decides their quotients.
    fn scaled_quotient(&mut self, [a, b]: Pair, [c, d]: Pair, divide: Code) -> Pair {
        let is_signed = divide == Code::Div;
        let [size_c, size_d] = [c, d].map(|part| if is_signed { self.rtl.unary(Code::Abs, part) } else { part });
        let is_steep = self.rtl.compare(Code::Lt.with_sign(is_signed), size_c, size_d);
        let [small, large, x, y] =
            [(c, d), (d, c), (a, b), (b, a)].map(|(steep, flat)| self.rtl.select(is_steep, steep, flat));
        let ratio = self.rtl.binary(divide, small, large);
        let [divisor, real, imaginary] =
            [(small, Code::Plus, large), (x, Code::Plus, y), (y, Code::Minus, x)].map(|(scaled, code, other)| {
                let scaled = self.rtl.binary(Code::Mult, scaled, ratio);
                self.rtl.binary(code, scaled, other)
            });
        let negated = self.rtl.unary(Code::Neg, imaginary);
        [real, self.rtl.select(is_steep, imaginary, negated)].map(|part| self.rtl.binary(divide, part, divisor))
    }

    fn call_complex_helper(&mut self, op: BinaryOp, [a, b]: Pair, [c, d]: Pair, ty: Type) -> Pair {
        let part = self.inner_type(ty);
        let callee = Callee {
            address: self.rtl.library_ref(helper_name(op, self.types.mode(part))),
            rules: Rules { convention: Convention::SystemV, ..self.rules(self.prototype) },
            result: ty,
            named_count: None,
            static_chain: None,
            behavior: Behavior::NOTHROW,
        };
        let result =
            self.emit_call(&callee, &[a, b, c, d].map(|value| Typed { value: Operand::Scalar(value), ty: part }), None);
        self.pair(result)
    }
}
