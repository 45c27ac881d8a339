//! Exact arithmetic on floating values, held as the bits of their format and rounded to nearest.

use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, StatusAnd};
use std::cmp::Ordering;

pub use rustc_apfloat::{Category, Round, Status};

#[derive(Clone, Copy)]
enum Layout {
    Half,
    Single,
    Double,
    Extended,
    Quad,
}

pub struct Format {
    pub name: &'static str,
    layout: Layout,
}

pub(crate) static IEEE_HALF: Format = Format { name: "ieee_half", layout: Layout::Half };
pub(crate) static IEEE_SINGLE: Format = Format { name: "ieee_single", layout: Layout::Single };
pub(crate) static IEEE_DOUBLE: Format = Format { name: "ieee_double", layout: Layout::Double };
pub(crate) static IEEE_EXTENDED_INTEL: Format = Format { name: "ieee_extended_intel", layout: Layout::Extended };
pub(crate) static IEEE_QUAD: Format = Format { name: "ieee_quad", layout: Layout::Quad };

/// Evaluates `$body` with `$float` naming the arithmetic of `$format`.
macro_rules! with_float {
    ($format:expr, $float:ident => $body:expr) => {
        with_float!($format, $float => $body; Half: Half, Single: Single, Double: Double, Extended: X87DoubleExtended, Quad: Quad)
    };
    ($format:expr, $float:ident => $body:expr; $($layout:ident: $arithmetic:ty),*) => {
        match $format.layout {
            $(Layout::$layout => {
                type $float = $arithmetic;
                $body
            })*
        }
    };
}

/// A result, and the exceptions that computing it raises.
#[derive(Clone, Copy, Debug)]
pub struct Rounded {
    pub bits: u128,
    pub status: Status,
}

impl<F: Float> From<StatusAnd<F>> for Rounded {
    fn from(result: StatusAnd<F>) -> Self {
        Self { bits: result.value.to_bits(), status: result.status }
    }
}

impl Format {
    /// The bits of the significand, with the leading one.
    pub fn digits(&self) -> u32 {
        with_float!(self, F => F::PRECISION as u32)
    }

    pub fn sign_bit(&self) -> u128 {
        with_float!(self, F => 1 << (F::BITS - 1))
    }

    pub fn infinity(&self) -> u128 {
        with_float!(self, F => F::INFINITY.to_bits())
    }

    pub fn nan(&self, payload: u128, signaling: bool) -> u128 {
        with_float!(self, F => if signaling { F::snan(Some(payload)) } else { F::qnan(Some(payload)) }.to_bits())
    }

    pub fn category(&self, bits: u128) -> Category {
        with_float!(self, F => F::from_bits(bits).category())
    }

    pub fn is_subnormal(&self, bits: u128) -> bool {
        with_float!(self, F => F::from_bits(bits).is_denormal())
    }

    /// Reads decimal or `0x` hexadecimal text.
    pub fn parse(&self, text: &str) -> Option<Rounded> {
        with_float!(self, F => F::from_str_r(text, Round::NearestTiesToEven).ok().map(Rounded::from))
    }

    pub fn text(&self, bits: u128) -> String {
        with_float!(self, F => F::from_bits(bits).to_string())
    }

    pub fn add(&self, left: u128, right: u128) -> Rounded {
        with_float!(self, F => (F::from_bits(left) + F::from_bits(right)).into())
    }

    pub fn subtract(&self, left: u128, right: u128) -> Rounded {
        with_float!(self, F => (F::from_bits(left) - F::from_bits(right)).into())
    }

    pub fn multiply(&self, left: u128, right: u128) -> Rounded {
        with_float!(self, F => (F::from_bits(left) * F::from_bits(right)).into())
    }

    pub fn divide(&self, left: u128, right: u128) -> Rounded {
        with_float!(self, F => (F::from_bits(left) / F::from_bits(right)).into())
    }

    pub fn multiply_add(&self, left: u128, right: u128, addend: u128) -> Rounded {
        with_float!(self, F => F::from_bits(left).mul_add(F::from_bits(right), F::from_bits(addend)).into())
    }

    pub fn round_to_integral(&self, bits: u128, direction: Round) -> Rounded {
        with_float!(self, F => F::from_bits(bits).round_to_integral(direction).into())
    }

    /// `None` if either is a NaN.
    pub fn compare(&self, left: u128, right: u128) -> Option<Ordering> {
        with_float!(self, F => F::from_bits(left).partial_cmp(&F::from_bits(right)))
    }

    pub fn convert(&self, bits: u128, to: &Format) -> Rounded {
        with_float!(self, F => with_float!(to, T => FloatConvert::<T>::convert(F::from_bits(bits), &mut false).into()))
    }

    /// `value` is read as two's complement if `signed`.
    pub fn convert_integer(&self, value: u128, signed: bool) -> Rounded {
        with_float!(self, F => if signed { F::from_i128(value as i128) } else { F::from_u128(value) }.into())
    }

    /// Truncates to an integer of `width` bits, extended to 128. Out of range it saturates, and is invalid.
    pub fn to_integer(&self, bits: u128, width: u32, signed: bool) -> Rounded {
        let StatusAnd { status, value } = with_float!(self, F => {
            let value = F::from_bits(bits);
            if signed { value.to_i128(width as usize).map(|value| value as u128) } else { value.to_u128(width as usize) }
        });
        Rounded { bits: value, status }
    }
}
