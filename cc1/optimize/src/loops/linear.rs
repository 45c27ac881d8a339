//! Sums of multiples of values, in arithmetic modulo 2^64. A narrower user reads the low bits.

use rucc_modes::Mode;
use rucc_rtl::{Builder, Code, Value};
use smallvec::{SmallVec, smallvec};

/// How a value becomes 64 bits wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Extension {
    /// The added bits do not matter.
    Any,
    Sign,
    Zero,
}

impl Extension {
    pub fn of(signed: bool) -> Self {
        if signed { Self::Sign } else { Self::Zero }
    }

    /// The number that the low bits of `bits` stand for.
    pub fn apply(self, mode: Mode, bits: i64) -> i128 {
        if self == Self::Zero { (bits as u128 & mode.mask()) as i128 } else { mode.sign_extend(bits as u128) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub value: Value,
    extension: Extension,
    pub factor: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// Sorted, and with no factor of 0.
    pub terms: SmallVec<[Term; 2]>,
    pub constant: i64,
}

impl Linear {
    pub fn constant(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant }
    }

    pub fn of(value: Value, extension: Extension) -> Self {
        Self { terms: smallvec![Term { value, extension, factor: 1 }], constant: 0 }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.as_constant() == Some(0)
    }

    pub fn without_constant(&self) -> Self {
        Self { terms: self.terms.clone(), constant: 0 }
    }

    /// `self + other * factor`.
    pub fn plus(&self, other: &Self, factor: i64) -> Self {
        let mut terms = self.terms.clone();
        for term in &other.terms {
            let added = term.factor.wrapping_mul(factor);
            match terms.binary_search_by_key(&(term.value, term.extension), |it| (it.value, it.extension)) {
                Ok(index) => terms[index].factor = terms[index].factor.wrapping_add(added),
                Err(index) => terms.insert(index, Term { factor: added, ..*term }),
            }
        }
        terms.retain(|term| term.factor != 0);
        Self { terms, constant: self.constant.wrapping_add(other.constant.wrapping_mul(factor)) }
    }

    pub fn times(&self, factor: i64) -> Self {
        Self::default().plus(self, factor)
    }

    pub fn emit(&self, builder: &mut Builder, mode: Mode) -> Value {
        let mut terms = self.terms.clone();
        terms.sort_by_key(|term| (term.factor < 0, term.factor != 1));
        let mut sum = None;
        for Term { value, extension, factor } in terms {
            let value = builder.resize(value, mode, extension == Extension::Sign);
            let (code, factor) = match sum {
                Some(_) if factor < 0 => (Code::Minus, factor.wrapping_neg()),
                _ => (Code::Plus, factor),
            };
            let multiple = emit_multiple(builder, value, factor);
            sum = Some(sum.map_or(multiple, |sum| builder.binary(code, sum, multiple)));
        }
        match sum {
            None => builder.int(mode, self.constant),
            Some(sum) if self.constant == 0 => sum,
            Some(sum) => builder.binary_int(Code::Plus, sum, self.constant),
        }
    }
}

pub fn emit_multiple(builder: &mut Builder, value: Value, factor: i64) -> Value {
    let mode = builder.mode(value);
    match factor as u128 & mode.mask() {
        1 => value,
        bits if bits.is_power_of_two() => builder.binary_int(Code::Ashift, value, bits.ilog2().into()),
        _ => builder.binary_int(Code::Mult, value, factor),
    }
}
