//! Builds vectors from scalars. The instructions that this applies care only for the size of a vector, not its mode.

use super::Selector;
use crate::md::{id, intrinsic::*};
use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::{Code, Insn, Value};

/// A value for each lane, or none where any will do.
type Lanes<'a> = &'a [Option<Value>];

fn half_of(mode: Mode) -> Mode {
    Mode::vector_of(mode.component(), mode.lanes() / 2).expect("a vector of 32 bytes has a half")
}

impl Selector<'_> {
    /// Applies an instruction whose last input is an immediate.
    pub(super) fn apply_with(&mut self, pattern: u16, inputs: &[Value], immediate: usize) -> Value {
        let immediate = self.function.int(Mode::SI, immediate as i64);
        self.apply(pattern, &[inputs, &[immediate]].concat())
    }

    /// An expansion must end in the value that it made last.
    pub(super) fn made_last(&mut self, vector: Value, size: u32) -> Value {
        if self.code(vector) != Code::Machine || self.state(vector).uses > 0 {
            return self.apply(if size == 16 { id::MOVEV4SF } else { id::MOVEV8SF }, &[vector]);
        }
        while self.todo.pop_if(|unused| *unused != vector).is_some() {}
        vector
    }

    /// The low half of a vector of 32 bytes, or the high one.
    pub(super) fn half(&mut self, vector: Value, index: usize) -> Value {
        match (self.function.constant_bytes(vector), index) {
            (Some(bytes), _) => self.function.constant_from_bytes(Mode::V2DI, &bytes[16 * index..]),
            (None, 0) => self.apply(MM256_CASTSI256_SI128, &[vector]),
            (None, _) => self.apply_with(MM256_EXTRACTF128_SI256, &[vector], 1),
        }
    }

    pub(super) fn join_halves(&mut self, [low, high]: [Value; 2]) -> Value {
        match self.is_filled_with(high, 0) {
            true => self.apply(MM256_ZEXTSI128_SI256, &[low]),
            false => self.apply(MM256_SET_M128I, &[high, low]),
        }
    }

    /// Expands a `vec_select` from a vector of 32 bytes.
    pub fn lane_of_half(&mut self, root: Value) -> Value {
        let (vector, index) = (self.arg(root, 0), self.aux(root));
        let mode = half_of(self.mode(vector));
        let half = self.half(vector, (index / mode.lanes()) as usize);
        let half = self.derive(Code::Subreg, mode, &[half]);
        self.insert(Insn::new(Code::VecSelect, mode.component(), &[half]).with_aux(index % mode.lanes()), &[half])
    }

    /// Expands a `vec_set` together with those that lead up to it.
    pub fn changed_lanes(&mut self, root: Value) -> Value {
        let mode = self.mode(root);
        let (mut lanes, mut base) = (vec![None; mode.lanes() as usize], root);
        while base == root || self.foldable_code(base) == Some(Code::VecSet) {
            let [vector, lane] = self.args(base);
            lanes[self.aux(base) as usize].get_or_insert(lane);
            if base != root {
                let uses = &mut self.state_mut(lane).uses;
                *uses = uses.saturating_sub(1);
            }
            base = vector;
        }
        if let Some(result) = self.as_permutation(base, &lanes) {
            return self.made_last(result, mode.size());
        }
        if let Some(bytes) = self.function.constant_bytes(base) {
            for (lane, bytes) in lanes.iter_mut().zip(bytes.chunks(mode.component().size() as usize)) {
                lane.get_or_insert_with(|| self.function.constant_from_bytes(mode.component(), bytes));
            }
        }
        let result = match self.code(base) == Code::Undefined || lanes.iter().all(Option::is_some) {
            true => self.construct(mode, &lanes),
            false => self.set_lanes(base, mode, &lanes),
        };
        self.made_last(result, mode.size())
    }

    /// Permutes, if the lanes that replace those of `base` and the ones that stay all come from two vectors like it.
    fn as_permutation(&mut self, base: Value, lanes: Lanes) -> Option<Value> {
        let (mode, mut inputs, mut indices) = (self.mode(base), Vec::new(), Vec::new());
        for (at, lane) in lanes.iter().enumerate() {
            let (input, index) = match *lane {
                None => (base, at),
                Some(lane) if self.code(lane) == Code::VecSelect => (self.arg(lane, 0), self.aux(lane) as usize),
                Some(_) => return None,
            };
            if !inputs.contains(&input) {
                inputs.push(Some(input).filter(|&input| inputs.len() < 2 && self.mode(input) == mode)?);
            }
            indices.push(index + if input == inputs[0] { 0 } else { lanes.len() });
        }
        Some(self.permute([inputs[0], inputs[inputs.len() - 1]], indices.into_iter(), mode))
    }

    pub fn duplicate(&mut self, mode: Mode, scalar: Value) -> Value {
        let (size, vector) = (mode.component().size() as usize, self.in_first_lane(scalar));
        if mode.size() == 32 && !self.isa.contains(Isa::AVX2) {
            let half = self.broadcast(vector, size, 16);
            return self.join_halves([half, half]);
        }
        self.broadcast(vector, size, mode.size() as usize)
    }

    fn construct(&mut self, mode: Mode, lanes: Lanes) -> Value {
        let lane_mode = mode.component();
        let variables: Vec<_> =
            lanes.iter().map(|lane| lane.filter(|&lane| !self.function.is_constant(lane))).collect();
        let constants = self.constant_lanes(mode, lanes);
        let Some(&first) = variables.iter().flatten().next() else { return constants };
        if lanes[1..].iter().any(Option::is_some) && lanes.iter().flatten().all(|&lane| lane == first) {
            return self.duplicate(mode, first);
        }
        if mode.size() == 32 {
            let (low, high) = lanes.split_at(lanes.len() / 2);
            let halves = [low, high].map(|lanes| self.construct(half_of(mode), lanes));
            return self.join_halves(halves);
        }
        let (count, has_only_zeros) = (variables.iter().flatten().count(), self.is_filled_with(constants, 0));
        let can_insert = self.isa.contains(Isa::SSE4_1) || lane_mode == Mode::HI;
        match variables[0] {
            Some(first) if lanes[1..].iter().all(Option::is_none) => self.in_first_lane(first),
            Some(first) if has_only_zeros && (count == 1 || can_insert && lane_mode.is_int()) => {
                let start = self.alone_in_first_lane(first);
                self.set_lanes(start, mode, &[&[None], &variables[1..]].concat())
            }
            _ if can_insert && (lane_mode.is_int() || count == 1) => self.set_lanes(constants, mode, &variables),
            _ => self.interleave(lanes, lane_mode.size() as usize),
        }
    }

    /// The vector of those lanes that are constant, with zeros for the others.
    fn constant_lanes(&mut self, mode: Mode, lanes: Lanes) -> Value {
        let size = mode.component().size() as usize;
        let bytes_of =
            |lane: &Option<Value>| lane.and_then(|lane| self.function.constant_bytes(lane)).unwrap_or_default();
        let bytes: Vec<u8> = lanes.iter().flat_map(|lane| bytes_of(lane).into_iter().take(size)).collect();
        self.function.constant_from_bytes(mode, &bytes)
    }

    /// A vector that starts with these lanes, each of `size` bytes.
    fn interleave(&mut self, lanes: Lanes, size: usize) -> Value {
        if let [lane] = *lanes {
            return match lane {
                Some(lane) => self.in_first_lane(lane),
                None => self.function.undefined(Mode::V2DI),
            };
        }
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let halves = [low, high].map(|lanes| self.interleave(lanes, size));
        self.apply(super::shuffles::unpack(size * low.len(), false)[0], &halves)
    }

    fn in_first_lane(&mut self, scalar: Value) -> Value {
        match self.mode(scalar) {
            Mode::SF => self.apply(id::VEC_FROMSF, &[scalar]),
            Mode::DF => self.apply(id::VEC_FROMDF, &[scalar]),
            _ => self.alone_in_first_lane(scalar),
        }
    }

    /// With zeros in the other lanes.
    fn alone_in_first_lane(&mut self, scalar: Value) -> Value {
        match self.mode(scalar) {
            Mode::SI => self.apply(id::VEC_FROMSI, &[scalar]),
            Mode::DI => self.apply(id::VEC_FROMDI, &[scalar]),
            Mode::SF => {
                let inputs = [self.function.constant(Mode::V4SF, 0), self.in_first_lane(scalar)];
                self.apply(MM_MOVE_SS, &inputs)
            }
            Mode::DF => {
                let vector = self.in_first_lane(scalar);
                self.apply(MM_MOVE_EPI64, &[vector])
            }
            _ => {
                let word = self.derive(Code::ZeroExtend, Mode::SI, &[scalar]);
                self.alone_in_first_lane(word)
            }
        }
    }

    fn set_lanes(&mut self, mut vector: Value, mode: Mode, lanes: Lanes) -> Value {
        for (half_index, lanes) in lanes.chunks(16 / mode.component().size() as usize).enumerate() {
            if lanes.iter().all(Option::is_none) {
                continue;
            }
            let mut half = if mode.size() == 32 { self.half(vector, half_index) } else { vector };
            for (index, lane) in lanes.iter().enumerate() {
                half = lane.map_or(half, |lane| self.set_lane(half, lane, index));
            }
            vector = if mode.size() == 32 {
                self.apply_with(MM256_INSERTF128_SI256, &[vector, half], half_index)
            } else {
                half
            };
        }
        vector
    }

    /// In a vector of 16 bytes.
    fn set_lane(&mut self, vector: Value, lane: Value, index: usize) -> Value {
        let (mode, has_insertions) = (self.mode(lane), self.isa.contains(Isa::SSE4_1));
        match mode {
            Mode::HI => self.apply_with(id::INSERTV8HI, &[vector, lane], index),
            Mode::QI if has_insertions => self.apply_with(id::INSERTV16QI, &[vector, lane], index),
            Mode::SI if has_insertions => self.apply_with(id::INSERTV4SI, &[vector, lane], index),
            Mode::DI if has_insertions => self.apply_with(id::INSERTV2DI, &[vector, lane], index),
            Mode::SF if has_insertions => {
                let lane = self.in_first_lane(lane);
                self.apply_with(MM_INSERT_PS, &[vector, lane], index << 4)
            }
            _ => {
                let (size, lane) = (mode.size() as usize, self.in_first_lane(lane));
                let lane = if index == 0 { lane } else { self.broadcast(lane, size, 16) };
                self.blend([vector, lane], &(0..16).map(|byte| byte / size == index).collect::<Vec<_>>())
            }
        }
    }
}
