//! Generic vectors.
//!
//! Those without a usable mode live in memory, and are worked on in parts: as many lanes as a register holds, or in
//! the low lanes of a register if they are fewer, or lane by lane where the target has no such vectors.

mod conversions;
mod shuffles;

use crate::arithmetic::code_for;
use crate::function::Expander;
use crate::objects::{Object, Operand, Shape, Typed};
use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::{Code, Insn, Value};
use rucc_tree::{BinaryOp, Expr, ExprKind, Piece, PieceValue, Type};

/// The size of the smallest vector mode.
const SMALLEST: u32 = 16;
/// A vector of more bytes is initialized as an array is.
const LARGEST_LISTED: u64 = 128;

/// The mode in which `count` lanes are worked on. A single lane is a scalar.
fn part_mode(lane: Mode, count: u32) -> Option<Mode> {
    if count == 1 { Some(lane) } else { Mode::vector_of(lane, count.max(SMALLEST / lane.size())) }
}

/// The vector mode whose first lane holds a part of less than `SMALLEST` bytes. Floats need no general register.
fn carrier(size: u32) -> Mode {
    match size {
        8 => Mode::V2DF,
        4 => Mode::V4SF,
        _ => Mode::V8HI,
    }
}

impl Expander<'_, '_> {
    fn lane_count(&self, ty: Type) -> u32 {
        self.types.lanes(ty).map_or(1, |(_, lanes)| lanes)
    }

    fn lane_mode(&self, ty: Type) -> Mode {
        self.types.mode(self.inner_type(ty))
    }

    /// How many lanes of `ty` to take at a time, where they take `lane` as their widest mode.
    fn part_lanes(&self, ty: Type, lane: Mode) -> u32 {
        let has_wide = self.rtl.options.isa.contains(if lane.is_float() { Isa::AVX } else { Isa::AVX2 });
        let count = self.lane_count(ty).min(if has_wide { 2 * SMALLEST } else { SMALLEST } / lane.size());
        if part_mode(lane, count).is_some() { count } else { 1 }
    }

    /// The part of `count` lanes at a DI index. Floating lanes above it repeat it, so as to raise no other exception.
    fn load_part(&mut self, vector: Object, lane: Mode, count: u32, index: Value) -> Value {
        let (mode, size) = (part_mode(lane, count).unwrap_or(lane), count * lane.size());
        let part = self.element(vector, index, size.into());
        if size == mode.size() {
            return self.load(part, mode);
        }
        let (bits, zeros) = (self.load(part, carrier(size).component()), self.rtl.constant(carrier(size), 0));
        let carried = match lane.is_float() {
            true => self.rtl.convert(Code::VecDuplicate, carrier(size), bits),
            false => self.rtl.emit(Insn::new(Code::VecSet, carrier(size), &[zeros, bits])),
        };
        self.rtl.reinterpret(carried, mode)
    }

    /// The vector whose parts of `count` lanes `part` gives, from their DI indices.
    fn build_vector(&mut self, ty: Type, count: u32, mut part: impl FnMut(&mut Self, Value) -> Value) -> Operand {
        let result = self.temporary(ty);
        self.repeat((self.lane_count(ty) / count).into(), |this, index| {
            let value = part(this, index);
            this.store_part(result, count, index, value);
        });
        self.read(result, ty.unqualified())
    }

    fn store_part(&mut self, vector: Object, count: u32, index: Value, mut value: Value) {
        let mode = self.rtl.mode(value);
        let size = count * mode.component().size();
        if size < mode.size() {
            let carried = self.rtl.reinterpret(value, carrier(size));
            value = self.rtl.convert(Code::VecSelect, carrier(size).component(), carried);
        }
        let place = self.element(vector, index, size.into());
        self.store(place, value);
    }

    /// The index, if it is constant and the vector is likely to be in a register rather than in memory.
    pub fn register_lane(&self, vector: Expr, index: Expr) -> Option<u32> {
        let (index, data) = (self.literal(index)?, self.unit.exprs[vector]);
        let is_in_register = match data.kind {
            ExprKind::Name(decl) => matches!(self.unit.decls[decl].kind, rucc_tree::DeclKind::Local(_)),
            kind => !kind.designates_object(),
        };
        let is_plain =
            !data.ty.is_volatile() && !data.ty.is_atomic() && matches!(self.shape(data.ty), Shape::Scalar(_));
        u32::try_from(index).ok().filter(|&index| is_in_register && is_plain && index < self.lane_count(data.ty))
    }

    pub fn read_lane(&mut self, vector: Expr, lane: u32) -> Operand {
        let vector = self.scalar(vector);
        Operand::Scalar(
            self.rtl.emit(Insn::new(Code::VecSelect, self.rtl.mode(vector).component(), &[vector]).with_aux(lane)),
        )
    }

    /// Initializes a vector from a list of its lanes, in registers. Returns whether it is such a vector and list.
    pub fn initialize_vector(&mut self, object: Object, ty: Type, pieces: &[Piece]) -> bool {
        if !self.types.is_vector(ty) || !(SMALLEST.into()..=LARGEST_LISTED).contains(&self.fixed_size(ty)) {
            return false;
        }
        let (lane, is_whole) = (self.lane_mode(ty), matches!(self.shape(ty), Shape::Scalar(_)));
        let count = if is_whole { self.lane_count(ty) } else { self.part_lanes(ty, lane) };
        let lane_of = |piece: &Piece| match piece.value {
            PieceValue::Expr(value) if self.types.mode(self.type_of(value)) == lane => {
                Some((piece.offset as usize / lane.size() as usize, value))
            }
            _ => None,
        };
        let (Some(listed), Some(mode)) =
            (pieces.iter().map(lane_of).collect::<Option<Vec<_>>>(), Mode::vector_of(lane, count))
        else {
            return false;
        };
        let mut lanes = vec![self.rtl.constant(lane, 0); self.lane_count(ty) as usize];
        listed.into_iter().for_each(|(index, value)| lanes[index] = self.scalar(value));
        for (index, lanes) in (0..).zip(lanes.chunks(count as usize)) {
            let part = self.vector_of_lanes(mode, lanes);
            self.store(object.qualified_as(ty).part(index * u64::from(mode.size())), part);
        }
        true
    }

    fn vector_of_lanes(&mut self, mode: Mode, lanes: &[Value]) -> Value {
        let bytes_of = |&lane| {
            self.rtl.constant_bytes(lane).unwrap_or_default().into_iter().take(mode.component().size() as usize)
        };
        let bytes: Vec<u8> = lanes.iter().flat_map(bytes_of).collect();
        let mut vector = self.rtl.constant_from_bytes(mode, &bytes);
        for (index, &lane) in (0..).zip(lanes) {
            if !self.rtl.is_constant(lane) {
                vector = self.rtl.emit(Insn::new(Code::VecSet, mode, &[vector, lane]).with_aux(index));
            }
        }
        vector
    }

    pub fn splat(&mut self, element: Value, ty: Type) -> Operand {
        let repeated = |this: &mut Self, mode: Mode| match this.rtl.constant_bits(element) {
            Some(bits) => this.rtl.constant(mode, bits),
            None if mode.is_vector() => this.rtl.convert(Code::VecDuplicate, mode, element),
            None => element,
        };
        if let Shape::Scalar(mode) = self.shape(ty) {
            return Operand::Scalar(repeated(self, mode));
        }
        let lane = self.lane_mode(ty);
        let count = self.part_lanes(ty, lane);
        let part = repeated(self, part_mode(lane, count).unwrap_or(lane));
        self.build_vector(ty, count, |_, _| part)
    }

    /// For a vector without a usable mode.
    pub fn vector_unary(&mut self, code: Code, vector: Object, ty: Type) -> Operand {
        let lane = self.lane_mode(ty);
        let count = self.part_lanes(ty, lane);
        self.build_vector(ty, count, |this, index| {
            let part = this.load_part(vector, lane, count, index);
            this.rtl.unary(code, part)
        })
    }

    pub fn vector_binary(&mut self, op: BinaryOp, left: Typed, right: Typed, ty: Type) -> Operand {
        let (lane, result_lane) = (self.lane_mode(left.ty), self.lane_mode(ty));
        let code = self.signed_as(code_for(op), left.ty, lane);
        let shift_count = (!self.types.is_vector(right.ty)).then(|| self.shift_count(right, Mode::QI));
        if let (Operand::Scalar(first), Shape::Scalar(mode)) = (left.value, self.shape(ty)) {
            let second = shift_count.unwrap_or_else(|| right.value.scalar());
            return Operand::Scalar(self.rtl.emit(Insn::new(code, mode, &[first, second])));
        }
        let divides_integers = lane.is_int() && matches!(op, BinaryOp::Divide | BinaryOp::Remainder);
        let count = if divides_integers { 1 } else { self.part_lanes(left.ty, lane) };
        let (firsts, seconds) = (self.in_memory(left), self.in_memory(right));
        self.build_vector(ty, count, |this, index| {
            let first = this.load_part(firsts, lane, count, index);
            let second = shift_count.unwrap_or_else(|| this.load_part(seconds, lane, count, index));
            match part_mode(result_lane, count) {
                Some(mode) if count > 1 => this.rtl.emit(Insn::new(code, mode, &[first, second])),
                _ if op.is_comparison() => {
                    let truth = this.rtl.compare(code, first, second);
                    let one = this.truth_value(truth, this.inner_type(ty)).scalar();
                    this.rtl.unary(Code::Neg, one)
                }
                _ => {
                    let second = if op.is_shift() { this.rtl.resize(second, Mode::QI, false) } else { second };
                    this.rtl.binary(code, first, second)
                }
            }
        })
    }
}
