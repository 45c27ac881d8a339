//! Generic vectors. Those with a usable mode take vector operations; the others live in memory and go lane by lane.

use crate::arithmetic::code_for;
use crate::function::Expander;
use crate::objects::{Object, Operand, Shape, Typed};
use rucc_modes::Mode;
use rucc_rtl::{Code, Insn, Value};
use rucc_tree::{BinaryOp, Expr, ExprKind, Type};

impl Expander<'_, '_> {
    fn lane_count(&self, ty: Type) -> u64 {
        self.types.lanes(ty).map_or(1, |(_, lanes)| lanes.into())
    }

    fn lane_mode(&self, ty: Type) -> Mode {
        self.types.mode(self.inner_type(ty))
    }

    /// Loads the lane at a DI index.
    pub fn lane(&mut self, vector: Object, ty: Type, index: Value) -> Value {
        let mode = self.lane_mode(ty);
        let lane = self.element(vector, index, mode.size().into());
        self.load(lane, mode)
    }

    /// The vector whose lanes `lane` gives, from their DI indices.
    pub fn build_vector(&mut self, ty: Type, mut lane: impl FnMut(&mut Self, Value) -> Value) -> Operand {
        let (result, stride) = (self.temporary(ty), self.lane_mode(ty).size().into());
        self.repeat(self.lane_count(ty), |this, index| {
            let (value, place) = (lane(this, index), this.element(result, index, stride));
            this.store(place, value);
        });
        self.read(result, ty.unqualified())
    }

    /// The index, if it is constant and the vector is likely to be in a register rather than in memory.
    pub fn register_lane(&self, vector: Expr, index: Expr) -> Option<u32> {
        let (index, data) = (self.literal(index)?, self.unit.exprs[vector]);
        let is_in_register = match data.kind {
            ExprKind::Name(decl) => matches!(self.unit.decls[decl].kind, rucc_tree::DeclKind::Local(_)),
            kind => !crate::expr::designates_object(kind),
        };
        let is_plain =
            !data.ty.is_volatile() && !data.ty.is_atomic() && matches!(self.shape(data.ty), Shape::Scalar(_));
        (is_in_register && is_plain && (index as u64) < self.lane_count(data.ty)).then_some(index as u32)
    }

    pub fn read_lane(&mut self, vector: Expr, lane: u32) -> Operand {
        let vector = self.scalar(vector);
        Operand::Scalar(
            self.rtl.emit(Insn::new(Code::VecSelect, self.rtl.mode(vector).component(), &[vector]).with_aux(lane)),
        )
    }

    pub fn splat(&mut self, element: Value, ty: Type) -> Operand {
        match (self.shape(ty), self.rtl.constant_bits(element)) {
            (Shape::Scalar(mode), Some(bits)) => Operand::Scalar(self.rtl.constant(mode, bits)),
            (Shape::Scalar(mode), None) => Operand::Scalar(self.rtl.convert(Code::VecDuplicate, mode, element)),
            _ => self.build_vector(ty, |_, _| element),
        }
    }

    pub fn vector_binary(&mut self, op: BinaryOp, left: Typed, right: Typed, ty: Type) -> Operand {
        let code = self.signed_as(code_for(op), left.ty, self.lane_mode(left.ty));
        let count = (!self.types.is_vector(right.ty)).then(|| self.shift_count(right, Mode::QI));
        if let (Operand::Scalar(first), Shape::Scalar(mode)) = (left.value, self.shape(ty)) {
            let second = count.unwrap_or_else(|| right.value.scalar());
            return Operand::Scalar(self.rtl.emit(Insn::new(code, mode, &[first, second])));
        }
        let (firsts, seconds) = (self.in_memory(left), self.in_memory(right));
        self.build_vector(ty, |this, index| {
            let first = this.lane(firsts, left.ty, index);
            let mut second = count.unwrap_or_else(|| this.lane(seconds, right.ty, index));
            if op.is_comparison() {
                let truth = this.rtl.compare(code, first, second);
                let one = this.truth_value(truth, this.inner_type(ty)).scalar();
                return this.rtl.unary(Code::Neg, one);
            }
            if op.is_shift() {
                second = this.rtl.resize(second, Mode::QI, false);
            }
            this.rtl.binary(code, first, second)
        })
    }

    /// `__builtin_convertvector`.
    pub fn convert_vector(&mut self, operand: Typed, to: Type) -> Operand {
        let (from_lane, to_lane) = (self.inner_type(operand.ty), self.inner_type(to));
        if let (Operand::Scalar(value), Shape::Scalar(mode)) = (operand.value, self.shape(to)) {
            let from = self.rtl.mode(value);
            let code = match (from.component(), mode.component()) {
                _ if from == mode => return operand.value,
                (Mode::SI, Mode::SF) if self.types.is_signed(from_lane) => Some(Code::Float),
                (Mode::SF, Mode::SI) if self.types.is_signed(to_lane) => Some(Code::Fix),
                _ => None,
            };
            if let Some(code) = code {
                return Operand::Scalar(self.rtl.convert(code, mode, value));
            }
        }
        let source = self.in_memory(operand);
        self.build_vector(to, |this, index| {
            let lane = this.lane(source, operand.ty, index);
            this.convert_scalar(lane, from_lane, to_lane)
        })
    }

    /// Picks lanes from one vector or two.
    pub fn shuffle(&mut self, inputs: &[Typed], selector: Typed, ty: Type) -> Operand {
        let (shape, last) = (self.shape(ty), inputs[inputs.len() - 1]);
        if let (Shape::Scalar(mode), Operand::Scalar(indices)) = (shape, selector.value)
            && inputs.iter().all(|input| self.shape(input.ty) == shape)
            && self.rtl.mode(indices).size() == mode.size()
        {
            let operands = [inputs[0].value.scalar(), last.value.scalar(), indices];
            return Operand::Scalar(self.rtl.emit(Insn::new(Code::VecPerm, mode, &operands)));
        }
        let (size, lanes) = inputs
            .iter()
            .fold((0, 0), |(size, lanes), input| (size + self.fixed_size(input.ty), lanes + self.lane_count(input.ty)));
        let all = self.slot(rucc_rtl::SlotData { size, align: 16, has_array: false });
        for (input, offset) in inputs.iter().zip([0, self.fixed_size(inputs[0].ty)]) {
            self.write(all.part(offset), input.ty.unqualified(), input.value);
        }
        let indices = self.in_memory(selector);
        self.build_vector(ty, |this, position| {
            let index = this.lane(indices, selector.ty, position);
            let index = this.rtl.resize(index, Mode::DI, false);
            let index = this.rtl.binary_int(Code::Umod, index, lanes as i64);
            this.lane(all, ty, index)
        })
    }
}
