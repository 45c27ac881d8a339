//! The unary and binary operators, on scalars here and by delegation on everything else.

use crate::flow::RARELY;
use crate::function::Expander;
use crate::objects::{Operand, Typed};
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Code, Facts, Insn, Value};
use rucc_tree::{BinaryOp, Type, TypeKind, UnaryOp};

/// The code for an operator on signed or floating operands.
pub(crate) fn code_for(op: BinaryOp) -> Code {
    match op {
        BinaryOp::Add | BinaryOp::PointerAdd => Code::Plus,
        BinaryOp::Subtract | BinaryOp::PointerSubtract | BinaryOp::PointerDifference => Code::Minus,
        BinaryOp::Multiply => Code::Mult,
        BinaryOp::Divide => Code::Div,
        BinaryOp::Remainder => Code::Mod,
        BinaryOp::And => Code::And,
        BinaryOp::Or => Code::Ior,
        BinaryOp::Xor => Code::Xor,
        BinaryOp::ShiftLeft => Code::Ashift,
        BinaryOp::ShiftRight => Code::Ashiftrt,
        BinaryOp::Equal => Code::Eq,
        BinaryOp::NotEqual => Code::Ne,
        BinaryOp::Less => Code::Lt,
        BinaryOp::LessEqual => Code::Le,
        BinaryOp::Greater => Code::Gt,
        BinaryOp::GreaterEqual => Code::Ge,
    }
}

impl Expander<'_, '_> {
    /// Brings a `_BitInt` back into its range. Any other value stays as it is.
    pub fn wrap(&mut self, value: Value, ty: Type) -> Value {
        match self.types.kind(ty) {
            TypeKind::BitInt { bits, signed } => self.extract(value, 0, bits, signed),
            _ => value,
        }
    }

    /// The form of `code` for operands of type `ty` and mode `mode`.
    pub fn signed_as(&self, code: Code, ty: Type, mode: Mode) -> Code {
        code.with_sign(mode.component().is_float() || self.types.is_signed(ty))
    }

    pub fn unary(&mut self, op: UnaryOp, operand: Typed, ty: Type) -> Operand {
        let code = if op == UnaryOp::Negate { Code::Neg } else { Code::Not };
        match operand.value {
            _ if op == UnaryOp::Not => {
                let truth = self.test(Code::Eq, operand);
                self.truth_value(truth, ty)
            }
            Operand::Complex(real, imaginary) => {
                let real = if op == UnaryOp::Negate { self.rtl.unary(Code::Neg, real) } else { real };
                Operand::Complex(real, self.rtl.unary(Code::Neg, imaginary))
            }
            Operand::Memory(object) if self.is_wide(ty) => Operand::Memory(self.wide_unary(op, object, ty)),
            Operand::Memory(object) => self.vector_unary(code, object, ty),
            value => Operand::Scalar(self.scalar_unary(code, value.scalar(), ty)),
        }
    }

    /// `neg`, `not` or `abs`.
    pub fn scalar_unary(&mut self, code: Code, value: Value, ty: Type) -> Value {
        let mode = self.rtl.mode(value);
        let mut facts = Facts::empty();
        if code != Code::Not && self.can_overflow(ty, mode) {
            if self.has(Flag::Trapv) {
                let zero = self.rtl.int(mode, 0);
                self.abort_on_overflow(Code::MinusOverflow, zero, value);
            }
            facts = Facts::NO_OVERFLOW;
        }
        let result = self.rtl.emit(Insn::new(code, mode, &[value]).with_facts(facts));
        self.wrap(result, ty)
    }

    /// Whether the program promises that results of the type fit its mode.
    fn can_overflow(&self, ty: Type, mode: Mode) -> bool {
        mode.is_int() && self.types.is_signed(ty) && !self.has(Flag::Wrapv)
    }

    fn abort_on_overflow(&mut self, test: Code, left: Value, right: Value) {
        let overflows = self.rtl.compare(test, left, right);
        self.when(overflows, Some(RARELY), |this| {
            this.call_library("abort", &[], None);
            this.stop(Code::Unreachable);
        });
    }

    /// `ty` is the type of the result.
    pub fn binary(&mut self, op: BinaryOp, left: Typed, right: Typed, ty: Type) -> Operand {
        match (left.value, right.value) {
            _ if self.types.is_vector(ty) => self.vector_binary(op, left, right, ty),
            _ if op.is_comparison() => {
                let truth = self.compare(op, left, right);
                self.truth_value(truth, ty)
            }
            (Operand::Complex(..), _) | (_, Operand::Complex(..)) => {
                self.complex_binary(op, left.value, right.value, ty)
            }
            (Operand::Memory(object), _) => Operand::Memory(self.wide_binary(op, object, right, ty)),
            (Operand::Scalar(value), _) if op.is_shift() => {
                let count = self.shift_count(right, Mode::QI);
                Operand::Scalar(self.scalar_binary(op, value, count, ty))
            }
            (first, second) => {
                let (first, second) = (first.scalar(), second.scalar());
                Operand::Scalar(match op {
                    BinaryOp::PointerAdd | BinaryOp::PointerSubtract => self.move_pointer(op, first, second, left.ty),
                    BinaryOp::PointerDifference => self.pointer_difference(first, second, left.ty),
                    _ => self.scalar_binary(op, first, second, ty),
                })
            }
        }
    }

    pub fn shift_count(&mut self, count: Typed, mode: Mode) -> Value {
        let value = match count.value {
            Operand::Memory(limbs) => self.load(limbs, Mode::DI),
            value => value.scalar(),
        };
        self.rtl.resize(value, mode, false)
    }

    pub fn scalar_binary(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Value {
        let mode = self.rtl.mode(left);
        let code = self.signed_as(code_for(op), ty, mode);
        let overflow_test = match code {
            Code::Plus => Some(Code::PlusOverflow),
            Code::Minus => Some(Code::MinusOverflow),
            Code::Mult => Some(Code::MultOverflow),
            _ => None,
        };
        let mut facts = Facts::empty();
        if let Some(test) = overflow_test.filter(|_| self.can_overflow(ty, mode)) {
            if self.has(Flag::Trapv) {
                self.abort_on_overflow(test, left, right);
            }
            facts = Facts::NO_OVERFLOW;
        }
        let result = self.rtl.binary_with(code, left, right, facts);
        if overflow_test.is_some() || code == Code::Ashift { self.wrap(result, ty) } else { result }
    }

    /// The bytes by which `PointerAdd` or `PointerSubtract` moves a pointer of type `ty`.
    pub fn pointer_step(&mut self, op: BinaryOp, count: Value, ty: Type) -> Value {
        let stride = self.size_of(self.inner_type(ty));
        let bytes = self.scale(count, stride);
        match self.rtl.int_value(bytes) {
            _ if op == BinaryOp::PointerAdd => bytes,
            Some(bytes) => self.long(bytes.wrapping_neg()),
            None => self.rtl.unary(Code::Neg, bytes),
        }
    }

    fn move_pointer(&mut self, op: BinaryOp, pointer: Value, count: Value, ty: Type) -> Value {
        let bytes = self.pointer_step(op, count, ty);
        self.advance(pointer, bytes)
    }

    fn pointer_difference(&mut self, left: Value, right: Value, ty: Type) -> Value {
        let (bytes, stride) = (self.rtl.binary(Code::Minus, left, right), self.size_of(self.inner_type(ty)));
        match self.rtl.int_value(stride) {
            Some(0 | 1) => bytes,
            Some(stride) if stride.count_ones() == 1 => {
                let count = self.rtl.int(Mode::QI, stride.ilog2().into());
                self.rtl.binary_with(Code::Ashiftrt, bytes, count, Facts::EXACT)
            }
            _ => self.rtl.binary_with(Code::Div, bytes, stride, Facts::EXACT),
        }
    }

    /// A comparison of anything but vectors, as a BI.
    pub fn compare(&mut self, op: BinaryOp, left: Typed, right: Typed) -> Value {
        match (left.value, right.value) {
            (Operand::Scalar(first), Operand::Scalar(second)) => {
                let code = self.signed_as(code_for(op), left.ty, self.rtl.mode(first));
                self.rtl.compare(code, first, second)
            }
            (Operand::Memory(first), Operand::Memory(second)) => {
                self.wide_compare(code_for(op), first, second, left.ty)
            }
            (first, second) => self.complex_compare(code_for(op), first, second),
        }
    }
}
