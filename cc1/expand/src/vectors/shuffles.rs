//! `__builtin_shuffle` and `__builtin_shufflevector`.

use super::part_mode;
use crate::function::Expander;
use crate::objects::{Object, Operand, Shape, Typed, int_mode};
use rucc_modes::Mode;
use rucc_rtl::{Code, Insn, SlotData, Value};
use rucc_tree::{Expr, ExprKind, Type};

/// Past this many lanes, a loop does the work.
const MAX_UNROLLED_LANES: u32 = 64;

impl Expander<'_, '_> {
    /// Picks lanes from one vector or two.
    pub fn shuffle(&mut self, inputs: &[Expr], selector: Expr, ty: Type) -> Operand {
        let inputs: Vec<Typed> = inputs.iter().map(|&input| self.typed(input)).collect();
        let (shape, last) = (self.shape(ty), inputs[inputs.len() - 1]);
        let lanes = inputs.iter().map(|input| self.lane_count(input.ty)).sum();
        if let Shape::Scalar(mode) = shape
            && inputs.iter().all(|input| self.shape(input.ty) == shape)
            && self.fixed_size(self.type_of(selector)) == u64::from(mode.size())
        {
            let operands = [inputs[0].value.scalar(), last.value.scalar(), self.scalar(selector)];
            return Operand::Scalar(self.rtl.emit(Insn::new(Code::VecPerm, mode, &operands)));
        }
        let lane = self.lane_mode(ty);
        let all = self.slot(SlotData { size: u64::from(lanes) * u64::from(lane.size()), align: 16, has_array: false });
        for (input, offset) in inputs.iter().zip([0, self.fixed_size(inputs[0].ty)]) {
            self.write(all.part(offset), input.ty.unqualified(), input.value);
        }
        if let Some(indices) = self.constant_indices(selector, lanes) {
            let shortest = inputs.iter().map(|input| self.part_lanes(input.ty, lane)).min();
            return self.shuffle_parts(all, shortest.unwrap_or(1), &indices, ty);
        }
        let selector = self.typed(selector);
        let (indices, index_mode) = (self.in_memory(selector), self.lane_mode(selector.ty));
        self.build_vector(ty, 1, |this, position| {
            let index = this.load_part(indices, index_mode, 1, position);
            let index = this.rtl.resize(index, Mode::DI, false);
            let index = this.rtl.binary_int(Code::Umod, index, lanes.into());
            this.load_part(all, lane, 1, index)
        })
    }

    /// Each is taken modulo `lanes`.
    fn constant_indices(&self, selector: Expr, lanes: u32) -> Option<Vec<u32>> {
        let (ExprKind::Bytes(bytes), ty) = (self.unit.exprs[selector].kind, self.type_of(selector)) else {
            return None;
        };
        let index = |bytes: &[u8]| {
            (bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)) % u128::from(lanes)) as u32
        };
        let indices = self.unit.strings[bytes].chunks(self.lane_mode(ty).size() as usize).map(index);
        (self.lane_count(ty) <= MAX_UNROLLED_LANES).then(|| indices.take(self.lane_count(ty) as usize).collect())
    }

    /// Permutes into each part of the result the parts of the inputs, of `input_count` lanes, that it takes from.
    fn shuffle_parts(&mut self, inputs: Object, input_count: u32, indices: &[u32], ty: Type) -> Operand {
        let (lane, result) = (self.lane_mode(ty), self.temporary(ty));
        let most = if input_count == 1 { 1 } else { super::SMALLEST / lane.size() };
        let (count, input_count) = (most.min(indices.len() as u32), most.min(input_count));
        let input_count = if count == 1 { 1 } else { input_count };
        let width = part_mode(lane, count).unwrap_or(lane).lanes();
        for (position, wanted) in (0..).zip(indices.chunks(count as usize)) {
            let mut sources: Vec<u32> = wanted.iter().map(|index| index / input_count).collect();
            sources.sort_unstable();
            sources.dedup();
            let mut part = None;
            for (step, &source) in sources.iter().enumerate() {
                let index = self.long(source.into());
                let next = self.load_part(inputs, lane, input_count, index);
                if count == 1 || step == 0 && sources.len() > 1 {
                    part = Some(next);
                    continue;
                }
                let order = (0..width).map(|at| match wanted.get(at as usize) {
                    Some(index) if index / input_count == source => width + index % input_count,
                    Some(index) if step == 1 => index % input_count,
                    _ => at,
                });
                part = Some(self.permute([part.unwrap_or(next), next], order));
            }
            let position = self.long(position);
            part.into_iter().for_each(|part| self.store_part(result, count, position, part));
        }
        self.read(result, ty.unqualified())
    }

    pub(super) fn permute(&mut self, [first, second]: [Value; 2], indices: impl Iterator<Item = u32>) -> Value {
        let mode = self.rtl.mode(first);
        let size = mode.component().size() as usize;
        let bytes: Vec<u8> = indices.flat_map(|index| u64::from(index).to_le_bytes().into_iter().take(size)).collect();
        let index_mode =
            Mode::vector_of(int_mode(mode.component()), mode.lanes()).expect("every vector has an integer twin");
        let indices = self.rtl.constant_from_bytes(index_mode, &bytes);
        self.rtl.emit(Insn::new(Code::VecPerm, mode, &[first, second, indices]))
    }
}
