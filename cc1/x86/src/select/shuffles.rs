//! Finds the instructions for a `vec_perm` with constant indices.
//!
//! Every permutation is taken as one of bytes. It is tried against the single instructions, and otherwise split into
//! simpler permutations and blends.

use super::Selector;
use crate::md::{id, intrinsic::*};
use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::Value;

/// An instruction's forms for 16 bytes and for 32, where it treats both halves alike.
type Forms = [u16; 2];

/// For each byte of a result, the byte of the inputs that it takes. Those of the second input follow the first's.
#[derive(Clone, PartialEq, Eq)]
struct Order(Vec<usize>);

impl Order {
    fn of_lanes(lanes: impl Iterator<Item = usize>, size: usize) -> Self {
        Self(lanes.flat_map(|lane| lane * size..(lane + 1) * size).collect())
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    /// Applies `source` to each position and what it takes.
    fn map(&self, source: impl Fn(usize, usize) -> usize) -> Self {
        Self(self.0.iter().enumerate().map(|(at, &from)| source(at, from)).collect())
    }

    fn test(&self, test: impl Fn(usize, usize) -> bool) -> Vec<bool> {
        self.0.iter().enumerate().map(|(at, &from)| test(at, from)).collect()
    }

    /// The indices of lanes of `size` bytes, if it keeps those whole.
    fn lanes(&self, size: usize) -> Option<Vec<usize>> {
        let lanes: Vec<usize> = self.0.chunks(size).map(|lane| lane[0] / size).collect();
        (Self::of_lanes(lanes.iter().copied(), size) == *self).then_some(lanes)
    }

    fn is(&self, size: usize, source: impl Fn(usize) -> usize) -> bool {
        Self::of_lanes((0..self.len() / size).map(source), size) == *self
    }

    /// The order of 16 bytes that each half follows by itself, if there is one.
    fn in_each_half(&self) -> Option<Self> {
        let length = self.len();
        let half = Self(self.0[..16].iter().map(|from| from / length * 16 + from % 16).collect());
        let repeated = self.map(|at, _| half.0[at % 16] / 16 * length + at / 16 * 16 + half.0[at % 16] % 16);
        (repeated == *self).then_some(half)
    }
}

/// An immediate with a field of `width` bits for each index.
fn control(indices: &[usize], width: usize) -> usize {
    indices.iter().rev().fold(0, |bits, index| bits << width | (index % (1 << width)))
}

/// A bit for each lane of `size` bytes, if each is picked whole or not at all.
fn picked_lanes(picks: &[bool], size: usize) -> Option<usize> {
    let bits = picks.chunks(size).map(|lane| lane.iter().all(|&pick| pick == lane[0]).then_some(lane[0].into()));
    Some(control(&bits.collect::<Option<Vec<_>>>()?, 1))
}

/// The instruction that interleaves low or high lanes of `size` bytes.
pub fn unpack(size: usize, is_high: bool) -> Forms {
    const UNPACKS: [[Forms; 2]; 4] = [
        [[MM_UNPACKLO_EPI8, MM256_UNPACKLO_EPI8], [MM_UNPACKHI_EPI8, MM256_UNPACKHI_EPI8]],
        [[MM_UNPACKLO_EPI16, MM256_UNPACKLO_EPI16], [MM_UNPACKHI_EPI16, MM256_UNPACKHI_EPI16]],
        [[MM_UNPACKLO_EPI32, MM256_UNPACKLO_EPI32], [MM_UNPACKHI_EPI32, MM256_UNPACKHI_EPI32]],
        [[MM_UNPACKLO_EPI64, MM256_UNPACKLO_EPI64], [MM_UNPACKHI_EPI64, MM256_UNPACKHI_EPI64]],
    ];
    UNPACKS[size.ilog2() as usize][usize::from(is_high)]
}

/// The unpacking that does `order`, of 16 bytes, where the second input starts at byte `second`.
fn matching_unpack(order: &Order, second: usize) -> Option<Forms> {
    let mut choices = [1, 2, 4, 8].into_iter().flat_map(|size| [(size, false), (size, true)]);
    let found = choices
        .find(|&(size, is_high)| order.is(size, |at| (at % 2 * second + 8 * usize::from(is_high)) / size + at / 2));
    found.map(|(size, is_high)| unpack(size, is_high))
}

impl Selector<'_> {
    pub fn permutation(&mut self, root: Value) -> Value {
        let (mode, [first, second, indices]) = (self.mode(root), self.args(root));
        let (count, step) = (mode.lanes() as usize, self.mode(indices).component().size() as usize);
        let indices = self.function.constant_bytes(indices).expect("lowering leaves only constant indices");
        let lanes = indices.iter().step_by(step).take(count).map(|&index| usize::from(index) % (2 * count));
        let result = self.permute([first, second], lanes, mode);
        self.made_last(result, mode.size())
    }

    /// Expands the `truncate` of a vector of 32 bytes.
    pub fn truncation(&mut self, root: Value) -> Value {
        let (mode, vector) = (self.mode(root), self.arg(root, 0));
        let halves = [0, 1].map(|index| self.half(vector, index));
        let result = self.permute(halves, (0..mode.lanes() as usize).map(|at| 2 * at), mode);
        self.made_last(result, mode.size())
    }

    pub(super) fn permute(&mut self, inputs: [Value; 2], indices: impl Iterator<Item = usize>, mode: Mode) -> Value {
        self.shuffle(inputs, &Order::of_lanes(indices, mode.component().size() as usize))
    }

    /// Repeats the first `size` bytes of a vector of 16, over `length` bytes.
    pub(super) fn broadcast(&mut self, vector: Value, size: usize, length: usize) -> Value {
        const BROADCASTS: [Forms; 4] = [
            [MM_BROADCASTB_EPI8, MM256_BROADCASTB_EPI8],
            [MM_BROADCASTW_EPI16, MM256_BROADCASTW_EPI16],
            [MM_BROADCASTD_EPI32, MM256_BROADCASTD_EPI32],
            [MM_BROADCASTQ_EPI64, MM256_BROADCASTQ_EPI64],
        ];
        match size {
            _ if self.isa.contains(Isa::AVX2) => self.apply(BROADCASTS[size.ilog2() as usize][length / 32], &[vector]),
            1 | 2 => {
                let doubled = self.apply(unpack(size, false)[0], &[vector, vector]);
                self.broadcast(doubled, 2 * size, length)
            }
            _ => self.apply_with(MM_SHUFFLE_EPI32, &[vector], if size == 4 { 0 } else { 0x44 }),
        }
    }

    /// Takes the picked bytes from the second input, and the others from the first.
    pub(super) fn blend(&mut self, [first, second]: [Value; 2], picks: &[bool]) -> Value {
        let (form, has_blends) = (picks.len() / 32, self.isa.contains(Isa::SSE4_1));
        match (picked_lanes(picks, 4), picked_lanes(picks, 2)) {
            _ if !picks.contains(&true) => first,
            _ if !picks.contains(&false) => second,
            (Some(bits), _) if has_blends => {
                self.apply_with([MM_BLEND_PS, MM256_BLEND_PS][form], &[first, second], bits)
            }
            (_, Some(bits)) if has_blends && form == 0 => self.apply_with(MM_BLEND_EPI16, &[first, second], bits),
            (Some(0b0001), _) => self.apply(MM_MOVE_SS, &[first, second]),
            (Some(0b1110), _) => self.apply(MM_MOVE_SS, &[second, first]),
            (Some(0b0011), _) => self.apply(MM_MOVE_SD, &[first, second]),
            (Some(0b1100), _) => self.apply(MM_MOVE_SD, &[second, first]),
            _ => {
                let mask = self.byte_vector(picks.iter().map(|&pick| if pick { 0xff } else { 0 }));
                let differences = self.apply([id::XORV2DI3, id::XORV4DI3][form], &[second, first]);
                let taken = self.apply([id::ANDV2DI3, id::ANDV4DI3][form], &[differences, mask]);
                self.apply([id::XORV2DI3, id::XORV4DI3][form], &[taken, first])
            }
        }
    }

    fn byte_vector(&mut self, bytes: impl Iterator<Item = usize>) -> Value {
        let bytes: Vec<u8> = bytes.map(|byte| byte as u8).collect();
        self.function.constant_from_bytes(if bytes.len() == 16 { Mode::V16QI } else { Mode::V32QI }, &bytes)
    }

    fn shuffle(&mut self, [first, second]: [Value; 2], order: &Order) -> Value {
        let length = order.len();
        let (in_place, picks) = (order.map(|_, from| from % length), order.test(|_, from| from >= length));
        if first == second || picks.iter().all(|&pick| pick == picks[0]) {
            return self.shuffle_one(if picks[0] { second } else { first }, &in_place);
        }
        if picks[0] {
            return self.shuffle([second, first], &order.map(|_, from| from ^ length));
        }
        if let Some(result) = self.shuffle_two_directly([first, second], order) {
            return result;
        }
        if length == 32 && !self.isa.contains(Isa::AVX2) {
            return self.shuffle_by_halves([first, second], order);
        }
        // Each input need only bring its own bytes into place, and may leave the rest.
        let parts = [(first, false), (second, true)].map(|(input, side)| {
            let own = in_place.map(|at, from| if picks[at] == side { from } else { at });
            self.shuffle_one(input, &own)
        });
        self.blend(parts, &picks)
    }

    /// For an order that starts in the first input.
    fn shuffle_two_directly(&mut self, inputs: [Value; 2], order: &Order) -> Option<Value> {
        let (form, [first, second]) = (order.len() / 32, inputs);
        if let Some(halves) = order.lanes(16) {
            return Some(self.apply_with(MM256_PERMUTE2F128_SI256, &inputs, control(&halves, 4)));
        }
        if form == 1 && !self.isa.contains(Isa::AVX2) {
            return None;
        }
        let Some(half) = order.in_each_half() else { return self.shuffle_around_halves(inputs, order) };
        if let Some(forms) = matching_unpack(&half, 16) {
            return Some(self.apply(forms[form], &inputs));
        }
        if let Some(dwords @ [0..4, 0..4, 4..8, 4..8]) = half.lanes(4).as_deref() {
            return Some(self.apply_with([MM_SHUFFLE_PS, MM256_SHUFFLE_PS][form], &inputs, control(dwords, 2)));
        }
        let start = half.0[0];
        if half.is(1, |at| start + at) {
            return Some(self.bytes_from(inputs, start, form));
        }
        let size = [1, 2].into_iter().find(|&size| start <= size && half.is(size, |at| 2 * at + start / size))?;
        let narrowed = [first, second].map(|input| self.extend_in_place(input, size, start > 0, form));
        let packs = if size == 1 { [MM_PACKS_EPI16, MM256_PACKS_EPI16] } else { [MM_PACKS_EPI32, MM256_PACKS_EPI32] };
        Some(self.apply(packs[form], &narrowed))
    }

    /// The 16 bytes of the two inputs from `start` on.
    fn bytes_from(&mut self, [first, second]: [Value; 2], start: usize, form: usize) -> Value {
        if self.isa.contains(Isa::SSSE3) {
            return self.apply_with([MM_ALIGNR_EPI8, MM256_ALIGNR_EPI8][form], &[second, first], start);
        }
        let low = self.apply_with(MM_SRLI_SI128, &[first], start);
        let high = self.apply_with(MM_SLLI_SI128, &[second], 16 - start);
        self.apply(id::IORV2DI3, &[low, high])
    }

    /// Fills each pair of lanes of `size` bytes with its even or odd one, extended by its sign.
    fn extend_in_place(&mut self, vector: Value, size: usize, is_odd: bool, form: usize) -> Value {
        let [left, right] = match size {
            1 => [[MM_SLLI_EPI16, MM256_SLLI_EPI16], [MM_SRAI_EPI16, MM256_SRAI_EPI16]],
            _ => [[MM_SLLI_EPI32, MM256_SLLI_EPI32], [MM_SRAI_EPI32, MM256_SRAI_EPI32]],
        };
        let odd = if is_odd { vector } else { self.apply_with(left[form], &[vector], 8 * size) };
        self.apply_with(right[form], &[odd], 8 * size)
    }

    /// Interleaving and packing whole vectors of 32 bytes differ from doing so in each half only by an exchange of the
    /// middle quarters: before, or after.
    fn shuffle_around_halves(&mut self, inputs: [Value; 2], order: &Order) -> Option<Value> {
        let exchange = Order::of_lanes([0, 2, 1, 3].into_iter(), 8);
        let rest = order.map(|_, from| from / 32 * 32 + exchange.0[from % 32]);
        if rest.in_each_half().is_some() {
            let inputs = inputs.map(|input| self.shuffle_one(input, &exchange));
            return Some(self.shuffle(inputs, &rest));
        }
        let rest = exchange.map(|_, from| order.0[from]);
        rest.in_each_half()?;
        let result = self.shuffle(inputs, &rest);
        Some(self.shuffle_one(result, &exchange))
    }

    /// AVX moves few things in vectors of 32 bytes.
    fn shuffle_by_halves(&mut self, inputs: [Value; 2], order: &Order) -> Value {
        let sources = inputs.map(|input| [0, 1].map(|index| self.half(input, index)));
        let halves = [0, 16].map(|start| {
            let part = Order(order.0[start..start + 16].to_vec());
            let mut used: Vec<usize> = part.0.iter().map(|from| from / 16).collect();
            used.sort_unstable();
            used.dedup();
            if let [first] | [first, _] = used[..] {
                let pair = [first, used[used.len() - 1]].map(|half| sources[half / 2][half % 2]);
                return self.shuffle(pair, &part.map(|_, from| from % 16 + if from / 16 == first { 0 } else { 16 }));
            }
            let sides = sources.map(|halves| self.shuffle(halves, &part.map(|_, from| from % 32)));
            self.blend(sides, &part.test(|_, from| from >= 32))
        });
        self.join_halves(halves)
    }

    fn shuffle_one(&mut self, input: Value, order: &Order) -> Value {
        let form = order.len() / 32;
        if order.is(1, |at| at) {
            return input;
        }
        if let Some(halves) = order.lanes(16) {
            return self.apply_with(MM256_PERMUTE2F128_SI256, &[input, input], control(&halves, 4));
        }
        let half = order.in_each_half();
        if let Some(dwords) = half.as_ref().and_then(|half| half.lanes(4)) {
            return self.apply_with([MM_SHUFFLE_EPI32, MM256_PERMUTE_PS][form], &[input], control(&dwords, 2));
        }
        if form == 1 && !self.isa.contains(Isa::AVX2) {
            return self.shuffle_by_halves([input, input], order);
        }
        if let Some(forms) = half.and_then(|half| matching_unpack(&half, 0)) {
            return self.apply(forms[form], &[input, input]);
        }
        match (order.lanes(8), order.lanes(4), order.lanes(2)) {
            (Some(quarters), ..) => self.apply_with(MM256_PERMUTE4X64_EPI64, &[input], control(&quarters, 2)),
            (_, Some(dwords), _) => {
                let indices = self.byte_vector(dwords.iter().flat_map(|&index| [index, 0, 0, 0]));
                self.apply(MM256_PERMUTEVAR8X32_EPI32, &[input, indices])
            }
            _ if self.isa.contains(Isa::SSSE3) => self.shuffle_in_parts(input, order, 16),
            _ if order.is(1, |at| (order.0[0] + at) % 16) => self.bytes_from([input, input], order.0[0], form),
            (.., Some(_)) => self.shuffle_in_parts(input, order, 8),
            _ => self.shuffle_bytes_as_words(input, order),
        }
    }

    /// With instructions that move things only within parts of `size` bytes: bytes in 16, or words in 8. What must
    /// change parts comes from a copy with the two exchanged.
    fn shuffle_in_parts(&mut self, input: Value, order: &Order, size: usize) -> Value {
        let crosses = order.test(|at, from| (at ^ from) & size != 0);
        let local = order.map(|_, from| from % size);
        let within_parts = |this: &mut Self, source| match local.lanes(2).filter(|_| size == 8) {
            Some(words) => {
                let steps = [MM_SHUFFLELO_EPI16, MM_SHUFFLEHI_EPI16].into_iter().zip(words.chunks(4));
                let steps = steps.filter(|(_, words)| !words.iter().copied().eq(0..4));
                steps.fold(source, |vector, (pattern, words)| this.apply_with(pattern, &[vector], control(words, 2)))
            }
            None => {
                let indices = this.byte_vector(local.0.iter().copied());
                this.apply([MM_SHUFFLE_EPI8, MM256_SHUFFLE_EPI8][order.len() / 32], &[source, indices])
            }
        };
        let staying = within_parts(self, input);
        if !crosses.contains(&true) {
            return staying;
        }
        let exchanged = self.shuffle_one(input, &order.map(|at, _| at ^ size));
        let crossing = within_parts(self, exchanged);
        self.blend([staying, crossing], &crosses)
    }

    /// SSE2 moves no single bytes. So the even bytes and the odd ones each come with their words, either from the
    /// input or from a copy with the bytes of each word exchanged.
    fn shuffle_bytes_as_words(&mut self, input: Value, order: &Order) -> Value {
        let shifted = [MM_SLLI_EPI16, MM_SRLI_EPI16].map(|pattern| self.apply_with(pattern, &[input], 8));
        let exchanged = self.apply(id::IORV2DI3, &shifted);
        let after_exchange = order.map(|_, from| from ^ 1);
        if after_exchange.lanes(2).is_some() {
            return self.shuffle_one(exchanged, &after_exchange);
        }
        let parities = [0, 1].map(|parity| {
            let words = Order::of_lanes(order.0.chunks(2).map(|word| word[parity] / 2), 2);
            let parts = [input, exchanged].map(|source| self.shuffle_one(source, &words));
            self.blend(parts, &order.test(|at, _| order.0[at / 2 * 2 + parity] % 2 != parity))
        });
        self.blend(parities, &order.test(|at, _| at % 2 == 1))
    }
}
