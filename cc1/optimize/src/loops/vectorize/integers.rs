//! Does integer arithmetic in the narrowest lanes that give the right bits, undoing C's promotions.
//!
//! A sum or product can be done in as few bits as its user reads, and any operation in as few as its range needs.

use super::lanes::{Translator, UNPACK_SIGNED, UNPACK_UNSIGNED, int};
use super::recipe::{Node, Step};
use crate::edit::{constant_operand, is_word};
use rucc_modes::Mode;
use rucc_rtl::{Code, Value};

const SIZES: [u32; 4] = [1, 2, 4, 8];

/// In which senses the numbers in some lanes also fit in narrower ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fit {
    signed: bool,
    unsigned: bool,
}

impl Fit {
    const NEITHER: Self = Self { signed: false, unsigned: false };
    pub const SIGNED: Self = Self { signed: true, unsigned: false };
    const UNSIGNED: Self = Self { signed: false, unsigned: true };
}

/// The least and greatest number in a lane.
fn limits(signed: bool, size: u32) -> (i128, i128) {
    if signed { (-1 << (8 * size - 1), (1 << (8 * size - 1)) - 1) } else { (0, (1 << (8 * size)) - 1) }
}

/// The signed form of an operation, and whether that is the operation itself.
fn signed_form(code: Code) -> (Code, bool) {
    use Code::*;
    let signed = [Lt, Le, Gt, Ge, Smin, Smax, Ashiftrt].into_iter().find(|signed| signed.unsigned() == code);
    (signed.unwrap_or(code), signed.is_none())
}

impl Translator<'_, '_> {
    /// Whether `value`, read as signed or not, is the same number as its low `size` bytes read as `lane_is_signed` says.
    pub fn holds(&mut self, value: Value, signed: bool, lane_is_signed: bool, size: u32) -> bool {
        let (known, (low, high)) = (self.range(value), limits(lane_is_signed, size));
        let (min, max) =
            if signed { (known.min.into(), known.max.into()) } else { (known.umin.into(), known.umax.into()) };
        low <= min && high >= max
    }

    fn fit(&mut self, value: Value, size: u32) -> Fit {
        Fit { signed: self.holds(value, true, true, size), unsigned: self.holds(value, false, false, size) }
    }

    fn constant(&mut self, lane: Mode, number: i64) -> Option<Node> {
        let constant = self.function.int(lane, number);
        self.node(constant, lane)
    }

    fn shift(&mut self, code: Code, node: Node, count: i64) -> Option<Node> {
        let count = self.function.int(Mode::QI, count);
        self.recipe.add(Step::Shift(code, count), self.recipe.lane(node), &[node])
    }

    /// The low `size` bytes of an integer that varies.
    pub fn integer(&mut self, value: Value, size: u32) -> Option<Node> {
        use Code::*;
        let code = self.function.code(value);
        let node = match code {
            ZeroExtend | SignExtend => return self.extended(self.arg(value, 0), code == SignExtend, size),
            Truncate => return self.node(self.arg(value, 0), int(size)),
            Ashiftrt | Lshiftrt => return self.shift_right(value, size),
            Div => return self.quotient(value).and_then(|quotient| self.node(quotient, int(size))),
            Smin | Smax | Umin | Umax | Abs => {
                if let Some(saturated) = self.saturated(value, size) {
                    return Some(saturated);
                }
                let (node, signed) = self.on_exact_operands(value)?;
                let fit = self.fit(value, size);
                return self.resize(node, size, fit, signed && code != Abs);
            }
            Mem if size < self.size(value) => self.whole(value)?,
            Plus | Minus | Mult | And | Ior | Xor | Neg | Not | Ashift | IfThenElse => self.modular(value, size)?,
            Rotate | Rotatert => self.shifted(code, value, self.size(value))?,
            Udiv => self.short_quotient(value)?,
            Fix | Subreg => {
                let operand = self.whole(self.arg(value, 0))?;
                let step = if self.size(value) < self.size(self.arg(value, 0)) {
                    Step::Pack(VecPack)
                } else {
                    Step::Each(code)
                };
                self.recipe.add(step, self.function.mode(value), &[operand])?
            }
            _ => return None,
        };
        self.resize_value(node, value, size)
    }

    /// `node` has the low bits of `value`, and if they are fewer than `size` bytes, enough to determine the rest.
    fn resize_value(&mut self, node: Node, value: Value, size: u32) -> Option<Node> {
        let (fit, signed) = (self.fit(value, size), !self.fit(value, self.recipe.lane(node).size()).unsigned);
        self.resize(node, size, fit, signed)
    }

    /// Narrows lanes whose numbers have this `fit` in the new size, or widens them as `signed` says.
    pub fn resize(&mut self, mut node: Node, size: u32, fit: Fit, signed: bool) -> Option<Node> {
        while self.recipe.lane(node).size() < size {
            node = self.widen(node, signed)?;
        }
        self.narrow(node, size, fit)
    }

    fn widen(&mut self, node: Node, signed: bool) -> Option<Node> {
        let (lane, step) = (self.recipe.lane(node), if signed { UNPACK_SIGNED } else { UNPACK_UNSIGNED });
        self.recipe.add(step, lane.wider()?, &[node]).or_else(|| {
            let zero = self.constant(lane, 0)?;
            let high = if signed { self.recipe.each(Code::Gt, &[zero, node])? } else { zero };
            self.join(node, high)
        })
    }

    /// Lanes twice as wide, from their halves.
    fn join(&mut self, low: Node, high: Node) -> Option<Node> {
        let lane = self.recipe.lane(low);
        let joined = self.recipe.add(Step::Interleave, lane, &[low, high])?;
        self.recipe.reinterpret(joined, lane.wider()?)
    }

    /// Below 4 bytes, packing saturates, so the numbers are first made to fit.
    fn narrow(&mut self, mut node: Node, size: u32, mut fit: Fit) -> Option<Node> {
        while self.recipe.lane(node).size() > size {
            let lane = self.recipe.lane(node);
            let half = int(lane.size() / 2);
            if lane == Mode::SI
                && size == 2
                && !fit.signed
                && self.recipe.cost_of(Code::VecPackUsat, half, lane).is_none()
            {
                let high = self.shift(Code::Ashift, node, 16)?;
                (node, fit) = (self.shift(Code::Ashiftrt, high, 16)?, Fit::SIGNED);
            } else if lane != Mode::DI && fit == Fit::NEITHER {
                let mask = self.constant(lane, int(size).mask() as i64)?;
                (node, fit) = (self.recipe.each(Code::And, &[node, mask])?, Fit::UNSIGNED);
            }
            let code = match lane {
                Mode::DI => Code::VecPack,
                _ if fit.signed || half.size() > size => Code::VecPackSsat,
                _ => Code::VecPackUsat,
            };
            node = self.recipe.add(Step::Pack(code), half, &[node])?;
        }
        Some(node)
    }

    fn extended(&mut self, operand: Value, signed: bool, size: u32) -> Option<Node> {
        if self.function.mode(operand) == Mode::BI {
            let mask = self.node(operand, int(size))?;
            return if signed { Some(mask) } else { self.recipe.each(Code::Neg, &[mask]) };
        }
        let node = self.node(operand, int(size.min(self.size(operand))))?;
        let may_be_negative = signed && self.range(operand).min < 0;
        self.resize(node, size, Fit::NEITHER, may_be_negative)
    }

    /// An operation whose low bits depend only on the low bits of its operands.
    fn modular(&mut self, value: Value, size: u32) -> Option<Node> {
        let (code, own) = (self.function.code(value), self.size(value));
        let enough = SIZES.into_iter().find(|&it| it == size || self.fit(value, it) != Fit::NEITHER)?;
        let working = enough.max(self.source_size(value));
        match (code, constant_operand(self.function, value, Code::Ashift)) {
            (Code::Ashift, count) => {
                let has_room = |&it: &u32| it >= working && count.is_some_and(|count| count < i64::from(8 * it));
                self.shifted(code, value, SIZES.into_iter().find(has_room).unwrap_or(own).min(own))
            }
            (Code::Mult, _) => {
                self.widening_product(value, working).or_else(|| self.same_operation(value, int(working)))
            }
            _ => self.same_operation(value, int(working)),
        }
    }

    /// Applies `code` to the operands of a shift or rotation, in lanes of `size` bytes.
    fn shifted(&mut self, code: Code, shift: Value, size: u32) -> Option<Node> {
        let (node, count) = (self.node(self.arg(shift, 0), int(size))?, self.arg(shift, 1));
        if self.is_invariant(count) {
            return self.recipe.add(Step::Shift(code, count), int(size), &[node]);
        }
        let counts = match self.function.code(count) {
            Code::Truncate if self.size(self.arg(count, 0)) >= size => {
                let operands = [self.node(self.arg(count, 0), int(size))?, self.constant(int(size), 0xff)?];
                self.recipe.each(Code::And, &operands)?
            }
            _ => self.extended(count, false, size)?,
        };
        self.recipe.each(code, &[node, counts])
    }

    fn shift_right(&mut self, shift: Value, size: u32) -> Option<Node> {
        let (code, operand) = (self.function.code(shift), self.arg(shift, 0));
        let Some(count) = self.function.int_value(self.arg(shift, 1)) else {
            let node = self.shifted(code, shift, self.size(shift))?;
            return self.resize_value(node, shift, size);
        };
        if let Some(mean) = self.mean(operand).filter(|_| count == 1) {
            return self.resize_value(mean, shift, size);
        }
        let (source, own) = (self.source_size(operand), self.size(shift));
        for working in
            SIZES.into_iter().filter(|&it| (source..=own).contains(&it) && (0..i64::from(8 * it)).contains(&count))
        {
            for (exact, signed) in [(Code::Lshiftrt, false), (Code::Ashiftrt, true)] {
                if self.holds(operand, code == Code::Ashiftrt, signed, working)
                    && self.recipe.shift_cost(exact, int(working)).is_some()
                {
                    let (node, fit) = (self.shifted(exact, shift, working)?, self.fit(shift, size));
                    return self.resize(node, size, fit, signed);
                }
            }
            let spare_bits = i64::from(8 * working) - i64::from(8 * size) - count;
            if spare_bits >= 0 {
                let node = self.shifted(Code::Lshiftrt, shift, working)?;
                return self.narrow(node, size, if spare_bits == 0 { Fit::UNSIGNED } else { Fit::NEITHER });
            }
        }
        None
    }

    /// Half of `a + b + 1`, where both are unsigned and narrower than the sum.
    fn mean(&mut self, sum: Value) -> Option<Node> {
        let is_sum = |this: &Self, value| this.function.code(value) == Code::Plus && !this.is_invariant(value);
        let mut terms = vec![sum];
        while let Some(index) = terms.iter().position(|&term| is_sum(self, term)).filter(|_| terms.len() < 3) {
            let inner = terms.swap_remove(index);
            terms.extend([self.arg(inner, 0), self.arg(inner, 1)]);
        }
        terms.swap_remove(terms.iter().position(|&term| self.function.int_value(term) == Some(1))?);
        let (&[first, second], size) = (&terms[..], self.source_size(sum)) else { return None };
        (size < self.size(sum) && self.fit(first, size).unsigned && self.fit(second, size).unsigned).then_some(())?;
        let operands = [self.node(first, int(size))?, self.node(second, int(size))?];
        self.recipe.each(Code::Uavg, &operands)
    }

    /// A comparison, minimum, maximum or absolute value, and whether its lanes were read as signed.
    pub fn on_exact_operands(&mut self, insn: Value) -> Option<(Node, bool)> {
        let (code, signed) = signed_form(self.function.code(insn));
        let operands = [self.arg(insn, 0), self.arg(insn, usize::from(code != Code::Abs))];
        let (source, own) = (self.source_size(operands[0]).max(self.source_size(operands[1])), self.size(operands[0]));
        let (size, lane_is_signed) =
            SIZES.into_iter().filter(|size| (source..=own).contains(size)).find_map(|size| {
                let choices =
                    [true, false].into_iter().filter(|&it| it || code != Code::Abs).filter_map(|lane_is_signed| {
                        let is_right =
                            operands.iter().all(|&operand| self.holds(operand, signed, lane_is_signed, size));
                        let cost = self.recipe.cost_of(code.with_sign(lane_is_signed), int(size), int(size));
                        Some((cost.filter(|_| is_right)?, lane_is_signed))
                    });
                Some((size, choices.min()?.1))
            })?;
        let nodes = [self.node(operands[0], int(size))?, self.node(operands[1], int(size))?];
        if !lane_is_signed && matches!(code, Code::Lt | Code::Le | Code::Gt | Code::Ge) {
            // Flipping the top bits makes it a signed comparison, and folds into constants.
            let top_bit = self.constant(int(size), limits(true, size).0 as i64)?;
            let [left, right] = nodes.map(|node| self.recipe.each(Code::Xor, &[node, top_bit]));
            return Some((self.recipe.each(code, &[left?, right?])?, true));
        }
        let count = if code == Code::Abs { 1 } else { 2 };
        Some((self.recipe.each(code.with_sign(lane_is_signed), &nodes[..count])?, lane_is_signed))
    }

    /// A value clamped to just what `size` bytes hold, which packing does by itself.
    fn saturated(&mut self, value: Value, size: u32) -> Option<Node> {
        let (mut inner, mut low, mut high) = (value, None, None);
        loop {
            let bound = [Code::Smax, Code::Smin, Code::Umin].map(|code| constant_operand(self.function, inner, code));
            match bound {
                [Some(bound), ..] if low.is_none() => low = Some(bound),
                [_, Some(bound), _] if high.is_none() => high = Some(bound),
                [.., Some(bound)] if high.is_none() && self.range(self.arg(inner, 0)).min >= 0 => high = Some(bound),
                _ => break,
            }
            inner = self.arg(inner, 0);
        }
        let (known, source) = (self.range(inner), self.source_size(inner));
        let clamps_to = |(least, greatest): (i128, i128)| {
            low.map_or(i128::from(known.min) >= least, |low| i128::from(low) == least)
                && high.map_or(i128::from(known.max) <= greatest, |high| i128::from(high) == greatest)
        };
        let signed = [true, false].into_iter().find(|&signed| inner != value && clamps_to(limits(signed, size)))?;
        let sizes =
            [2, 4].into_iter().filter(|&it| it > size && it >= source && it <= self.function.mode(value).size());
        let working = sizes.into_iter().find(|&it| known.fits_signed(8 * it))?;
        // `narrow` has another way to do this, which does not saturate.
        (signed || size == 1 || self.recipe.cost_of(Code::VecPackUsat, Mode::HI, Mode::SI).is_some()).then_some(())?;
        let node = self.node(inner, int(working))?;
        self.narrow(node, size, if signed { Fit::SIGNED } else { Fit::UNSIGNED })
    }

    /// The operands of a product, if both fit in `size` bytes in this sense.
    fn factors(&mut self, product: Value, signed: bool, size: u32) -> Option<[Value; 2]> {
        let factors =
            (self.function.code(product) == Code::Mult).then(|| [self.arg(product, 0), self.arg(product, 1)])?;
        factors.iter().all(|&factor| self.holds(factor, signed, signed, size)).then_some(factors)
    }

    fn widening_product(&mut self, product: Value, size: u32) -> Option<Node> {
        [true, false].into_iter().find_map(|signed| {
            let [left, right] = self.factors(product, signed, (size / 2).max(1))?;
            if size == 8 {
                let [left, right] = [self.node(left, Mode::DI)?, self.node(right, Mode::DI)?];
                let operands = [self.recipe.reinterpret(left, Mode::SI)?, self.recipe.reinterpret(right, Mode::SI)?];
                return self.recipe.add(
                    Step::Each(if signed { Code::VecSmultEven } else { Code::VecUmultEven }),
                    Mode::DI,
                    &operands,
                );
            }
            (size == 4 && self.source_size(product) < size).then_some(())?;
            let operands = [self.node(left, Mode::HI)?, self.node(right, Mode::HI)?];
            let [low, high] =
                [Code::Mult, Code::SmulHighpart.with_sign(signed)].map(|code| self.recipe.each(code, &operands));
            self.join(low?, high?)
        })
    }

    /// A signed division by a power of two, as scalar shifts.
    fn quotient(&mut self, division: Value) -> Option<Value> {
        let divisor =
            constant_operand(self.function, division, Code::Div).filter(|&it| it > 1 && it.count_ones() == 1)?;
        let (dividend, mode) = (self.arg(division, 0), self.function.mode(division));
        let mut with = |code, left, right_mode, right| {
            let right = self.function.int(right_mode, right);
            self.body.make(self.function, code, mode, &[left, right])
        };
        let sign = with(Code::Ashiftrt, dividend, Mode::QI, (mode.bits() - 1).into());
        let bias = with(Code::And, sign, mode, divisor - 1);
        let (sum, count) = (
            self.body.make(self.function, Code::Plus, mode, &[dividend, bias]),
            self.function.int(Mode::QI, divisor.ilog2().into()),
        );
        Some(self.body.make(self.function, Code::Ashiftrt, mode, &[sum, count]))
    }

    /// Divides 16 bits by a constant, if a 16-bit reciprocal is exact for the dividend's range.
    fn short_quotient(&mut self, division: Value) -> Option<Node> {
        let divisor = constant_operand(self.function, division, Code::Udiv).filter(|it| (2..1 << 16).contains(it))?;
        let dividend = self.arg(division, 0);
        let greatest = i64::from(u16::try_from(self.range(dividend).umax).ok().filter(|_| self.size(dividend) >= 2)?);
        let (count, reciprocal) = (0..16).map(|count| (count, ((1 << (16 + count)) + divisor - 1) / divisor)).find(
            |&(count, reciprocal)| {
                reciprocal < 1 << 16 && (reciprocal * divisor - (1 << (16 + count))) * greatest < 1 << (16 + count)
            },
        )?;
        let operands = [self.node(dividend, Mode::HI)?, self.constant(Mode::HI, reciprocal)?];
        let high = self.recipe.each(Code::UmulHighpart, &operands)?;
        self.shift(Code::Lshiftrt, high, count)
    }

    /// Lanes of the term's own mode that add up to the sum of its values, made from narrower ones without widening each.
    pub fn partial_sums(&mut self, term: Value) -> Option<Node> {
        let (lane, source) = (self.function.mode(term), self.source_size(term));
        let mut inner = term;
        while matches!(self.function.code(inner), Code::ZeroExtend | Code::SignExtend)
            && is_word(self.function.mode(self.arg(inner, 0)))
            && (self.function.code(inner) == Code::SignExtend || self.range(self.arg(inner, 0)).min >= 0)
        {
            inner = self.arg(inner, 0);
        }
        if self.is_invariant(inner) || source >= lane.size() {
            return None;
        }
        if source == 1 && self.fit(term, 1).unsigned {
            let operands = match self.distance_operands(inner) {
                Some([left, right]) => [self.node(left, Mode::QI)?, self.node(right, Mode::QI)?],
                None => [self.node(term, Mode::QI)?, self.constant(Mode::QI, 0)?],
            };
            let sums = self.recipe.add(Step::Each(Code::VecSad), Mode::DI, &operands)?;
            return self.recipe.reinterpret(sums, lane);
        }
        (source <= 2 && lane.size() >= 4).then_some(())?;
        let is_exact = lane == Mode::SI || self.range(term).fits_signed(31);
        let operands = match self.factors(inner, true, 2).filter(|_| is_exact && self.size(inner) >= 4) {
            Some([left, right]) => [self.node(left, Mode::HI)?, self.node(right, Mode::HI)?],
            None if self.fit(term, 2).signed => [self.node(term, Mode::HI)?, self.constant(Mode::HI, 1)?],
            None => return None,
        };
        let sums = self.recipe.add(Step::Each(Code::VecDot), Mode::SI, &operands)?;
        self.resize(sums, lane.size(), Fit::NEITHER, true)
    }

    /// `a` and `b` of `abs(a - b)`, if both are unsigned bytes in a wider mode.
    fn distance_operands(&mut self, value: Value) -> Option<[Value; 2]> {
        let difference =
            (self.function.code(value) == Code::Abs && self.size(value) > 1).then(|| self.arg(value, 0))?;
        let operands = (self.function.code(difference) == Code::Minus)
            .then(|| [self.arg(difference, 0), self.arg(difference, 1)])?;
        operands.iter().all(|&operand| self.fit(operand, 1).unsigned).then_some(operands)
    }
}
