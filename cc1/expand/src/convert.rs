//! Conversions between types.

use crate::function::Expander;
use crate::objects::{Operand, Shape, Typed};
use rucc_modes::Mode;
use rucc_rtl::{Code, Value};
use rucc_tree::{Type, TypeKind};

impl Expander<'_, '_> {
    pub fn convert(&mut self, operand: Typed, to: Type) -> Operand {
        let (from, kind) = (operand.ty, self.types.kind(to));
        match (operand.value, self.shape(to)) {
            (_, Shape::Void) => Operand::Void,
            (value, _) if self.types.kind(from) == kind => value,
            _ if kind == TypeKind::Bool => {
                let truth = self.test(Code::Ne, operand);
                self.truth_value(truth, to)
            }
            _ if self.types.is_vector(from) || self.types.is_vector(to) => self.reinterpret(operand, to),
            (Operand::Complex(real, imaginary), Shape::Complex(_)) => {
                let (from, to) = (self.inner_type(from), self.inner_type(to));
                Operand::Complex(self.convert_scalar(real, from, to), self.convert_scalar(imaginary, from, to))
            }
            (Operand::Complex(real, _), _) => {
                self.convert(Typed { value: Operand::Scalar(real), ty: self.inner_type(from) }, to)
            }
            (_, Shape::Complex(mode)) => {
                let real = self.convert(operand, self.inner_type(to)).scalar();
                Operand::Complex(real, self.rtl.constant(mode, 0))
            }
            (Operand::Scalar(value), Shape::Scalar(_)) => Operand::Scalar(self.convert_scalar(value, from, to)),
            _ if self.is_wide(from) || self.is_wide(to) => self.convert_wide(operand, to),
            (value, _) => value,
        }
    }

    /// The same bytes as another type.
    pub fn reinterpret(&mut self, operand: Typed, to: Type) -> Operand {
        if let (Operand::Scalar(value), Shape::Scalar(mode)) = (operand.value, self.shape(to)) {
            return Operand::Scalar(self.rtl.reinterpret(value, mode));
        }
        let object = self.in_memory(operand);
        self.read(crate::objects::Object { path: rucc_rtl::AliasSet::ANY, ..object }, to.unqualified())
    }

    /// Between integers, pointers and real floating types, but not to `_Bool`.
    pub fn convert_scalar(&mut self, value: Value, from: Type, to: Type) -> Value {
        let (source, target) = (self.rtl.mode(value), self.types.mode(to));
        let result = match (source.is_float(), target.is_float()) {
            (false, false) => {
                // gcc extends a pointer as if it were signed.
                let is_signed = self.types.is_signed(from) || matches!(self.types.kind(from), TypeKind::Pointer(_));
                self.rtl.resize(value, target, is_signed)
            }
            (false, true) if source.size() < 4 => {
                let value = self.rtl.resize(value, Mode::SI, self.types.is_signed(from));
                self.rtl.convert(Code::Float, target, value)
            }
            (false, true) => self.rtl.convert(Code::Float.with_sign(self.types.is_signed(from)), target, value),
            (true, false) if target.size() < 4 => {
                let value = self.rtl.convert(Code::Fix, Mode::SI, value);
                self.rtl.resize(value, target, true)
            }
            (true, false) => self.rtl.convert(Code::Fix.with_sign(self.types.is_signed(to)), target, value),
            (true, true) => self.resize_float(value, target),
        };
        self.wrap(result, to)
    }

    pub fn resize_float(&mut self, value: Value, mode: Mode) -> Value {
        match self.rtl.mode(value) {
            from if from == mode => value,
            from if from.bits() < mode.bits() => self.rtl.convert(Code::FloatExtend, mode, value),
            _ => self.rtl.convert(Code::FloatTruncate, mode, value),
        }
    }
}
