//! What is known of one integer: some of its bits, and a signed and an unsigned range.

use rucc_modes::Mode;
use rucc_rtl::Code;

/// Describes BI to DI. For any other mode it is `any`, and says nothing. A true BI is 1 unsigned and -1 signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    pub zeros: u64,
    pub ones: u64,
    pub min: i64,
    pub max: i64,
    pub umin: u64,
    pub umax: u64,
    /// The bits of the mode.
    pub mask: u64,
}

#[inline]
pub fn is_tracked(mode: Mode) -> bool {
    matches!(mode, Mode::BI | Mode::QI | Mode::HI | Mode::SI | Mode::DI)
}

impl Known {
    #[inline]
    pub fn any(mode: Mode) -> Self {
        Self::any_within(if is_tracked(mode) { u64::MAX >> (64 - mode.bits()) } else { u64::MAX })
    }

    #[inline]
    fn any_within(mask: u64) -> Self {
        let max = (mask >> 1) as i64;
        Self { zeros: 0, ones: 0, min: !max, max, umin: 0, umax: mask, mask }
    }

    /// Nothing, in the same mode.
    #[inline]
    pub fn forgotten(self) -> Self {
        Self::any_within(self.mask)
    }

    #[inline]
    pub fn exactly(mode: Mode, value: i64) -> Self {
        let any = Self::any(mode);
        let (bits, signed) = (value as u64 & any.mask, any.signed(value as u64));
        Self { zeros: !bits & any.mask, ones: bits, min: signed, max: signed, umin: bits, umax: bits, mask: any.mask }
    }

    #[inline]
    pub fn constant(self) -> Option<i64> {
        (self.umin == self.umax).then_some(self.min)
    }

    #[inline]
    pub fn width(self) -> u32 {
        self.mask.trailing_ones()
    }

    /// The bits that may be set.
    #[inline]
    pub fn possible(self) -> u64 {
        !self.zeros & self.mask
    }

    #[inline]
    pub fn signed(self, bits: u64) -> i64 {
        let spare = self.mask.leading_zeros();
        (bits << spare) as i64 >> spare
    }

    pub fn fits_signed(self, bits: u32) -> bool {
        [self.min, self.max].iter().all(|bound| matches!(bound >> (bits - 1), 0 | -1))
    }

    /// Adds that it is one of `low..=high`, wrapped to the mode. Only `tightened` draws the consequences.
    #[inline]
    pub fn within(mut self, low: i128, high: i128) -> Self {
        if high.checked_sub(low).is_none_or(|span| span < 0 || span > self.mask.into()) {
            return self;
        }
        let (low, high) = (low as u64 & self.mask, high as u64 & self.mask);
        if low <= high {
            (self.umin, self.umax) = (self.umin.max(low), self.umax.min(high));
        }
        if self.signed(low) <= self.signed(high) {
            (self.min, self.max) = (self.min.max(self.signed(low)), self.max.min(self.signed(high)));
        }
        self
    }

    /// Adds known bits; see `within`.
    #[inline]
    pub fn with_bits(self, zeros: u64, ones: u64) -> Self {
        Self { zeros: self.zeros | zeros & self.mask, ones: self.ones | ones & self.mask, ..self }
    }

    /// Lets the bits and the two ranges narrow one another. `None` if no value is left.
    pub fn tightened(mut self) -> Option<Self> {
        let sign = self.mask ^ self.mask >> 1;
        (self.umin, self.umax) = (self.umin.max(self.ones), self.umax.min(self.possible()));
        self.min = self.min.max(self.signed(self.ones | sign & !self.zeros));
        self.max = self.max.min(self.signed(self.possible() & !(sign & !self.ones)));
        if self.max >= 0 && self.umin > self.max as u64 {
            self.max = -1;
        }
        if self.min < 0 && self.umax < self.min as u64 & self.mask {
            self.min = 0;
        }
        if (self.min < 0) == (self.max < 0) {
            (self.umin, self.umax) =
                (self.umin.max(self.min as u64 & self.mask), self.umax.min(self.max as u64 & self.mask));
        }
        if (self.umin ^ self.umax) & sign == 0 {
            (self.min, self.max) = (self.min.max(self.signed(self.umin)), self.max.min(self.signed(self.umax)));
        }
        let shared = !u64::MAX.unbounded_shr((self.umin ^ self.umax).leading_zeros());
        self = self.with_bits(!self.umin & shared, self.umin & shared);
        (self.min <= self.max && self.umin <= self.umax && self.zeros & self.ones == 0).then_some(self)
    }

    /// Both descriptions hold.
    pub fn meet(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        let (umin, umax) = (self.umin.max(other.umin), self.umax.min(other.umax));
        Self { min, max, umin, umax, ..self.with_bits(other.zeros, other.ones) }.tightened()
    }

    /// One of the descriptions holds.
    pub fn join(self, other: Self) -> Self {
        Self {
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            umin: self.umin.min(other.umin),
            umax: self.umax.max(other.umax),
            mask: self.mask,
        }
    }

    /// Gives up each part that has grown since `before`, so that a loop soon settles.
    pub fn widened(self, before: Self) -> Self {
        let any = self.forgotten();
        let lost = (self.zeros ^ before.zeros) | (self.ones ^ before.ones);
        let kept = !lost & lost.wrapping_sub(1);
        let widened = Self {
            zeros: self.zeros & kept,
            ones: self.ones & kept,
            min: if self.min == before.min { self.min } else { any.min },
            max: if self.max == before.max { self.max } else { any.max },
            umin: if self.umin == before.umin { self.umin } else { any.umin },
            umax: if self.umax == before.umax { self.umax } else { any.umax },
            mask: self.mask,
        };
        widened.tightened().unwrap_or(any)
    }

    /// The exact bounds of a signed `plus`, `minus` or `mult`.
    #[inline]
    pub fn signed_bounds(self, code: Code, other: Self) -> (i128, i128) {
        let [low, high, other_low, other_high] = [self.min, self.max, other.min, other.max].map(i128::from);
        match code {
            Code::Plus => (low + other_low, high + other_high),
            Code::Minus => (low - other_high, high - other_low),
            _ => {
                let [a, b, c, d] = [low * other_low, low * other_high, high * other_low, high * other_high];
                (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))
            }
        }
    }

    /// Whether a signed `plus`, `minus` or `mult` cannot overflow.
    pub fn stays_in_range(self, code: Code, other: Self) -> bool {
        let ((low, high), any) = (self.signed_bounds(code, other), self.forgotten());
        low >= any.min.into() && high <= any.max.into()
    }

    /// The result of an integer comparison, if that is certain.
    pub fn compare(self, code: Code, other: Self) -> Option<bool> {
        let decide = |always: bool, never: bool| if always { Some(true) } else { never.then_some(false) };
        match code {
            Code::Lt => decide(self.max < other.min, self.min >= other.max),
            Code::Ltu => decide(self.umax < other.umin, self.umin >= other.umax),
            Code::Gt | Code::Gtu => other.compare(code.swapped(), self),
            Code::Eq => {
                let bits_differ = self.ones & other.zeros | self.zeros & other.ones != 0;
                let is_apart =
                    self.max < other.min || other.max < self.min || self.umax < other.umin || other.umax < self.umin;
                decide(self.constant().is_some() && self.constant() == other.constant(), bits_differ || is_apart)
            }
            Code::Ne | Code::Le | Code::Ge | Code::Leu | Code::Geu => {
                self.compare(code.reversed(false), other).map(|holds| !holds)
            }
            _ => None,
        }
    }

    /// What it is given that an integer comparison with `other` holds. `None` if that cannot be.
    pub fn assuming(mut self, code: Code, other: Self) -> Option<Self> {
        match code {
            Code::Eq => return self.meet(other),
            Code::Ne if other.constant().is_some() => {
                self.min = self.min.checked_add((self.min == other.min).into())?;
                self.max = self.max.checked_sub((self.max == other.min).into())?;
                self.umin = self.umin.checked_add((self.umin == other.umin).into())?;
                self.umax = self.umax.checked_sub((self.umax == other.umin).into())?;
            }
            Code::Lt | Code::Le => self.max = self.max.min(other.max.checked_sub((code == Code::Lt).into())?),
            Code::Gt | Code::Ge => self.min = self.min.max(other.min.checked_add((code == Code::Gt).into())?),
            Code::Ltu | Code::Leu => self.umax = self.umax.min(other.umax.checked_sub((code == Code::Ltu).into())?),
            Code::Gtu | Code::Geu => self.umin = self.umin.max(other.umin.checked_add((code == Code::Gtu).into())?),
            _ => {}
        }
        self.tightened()
    }
}
