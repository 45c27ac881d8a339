//! The functions of `<math.h>` on constants, computed in wide fixed point and rounded once, so that the result is the
//! correctly rounded one that gcc gives, whatever the host's library does.

use num_bigint::{BigInt, Sign};
use rucc_modes::Mode;
use rucc_modes::real::{Category, Format, Rounded, Status};

/// The bits after the point of a `Fixed`.
const POINT: u64 = 768;
/// Arguments must be zero, or have a binary exponent within this of zero.
const WIDEST_EXPONENT: i64 = 128;
/// The significant bits that series get right. Rounding to these first makes an exact result exact again.
const TRUSTED_BITS: u64 = 256;

/// A real number, times two to the `POINT`.
type Fixed = BigInt;

/// The function called `name`, without its suffix, of finite arguments. `None` if it is not known here, if it fails,
/// or if the result is not a normal number or a positive zero.
pub fn evaluate(name: &str, arguments: &[(u128, &Format)], result: &Format) -> Option<Rounded> {
    let has_negative = arguments.iter().any(|(bits, format)| bits & format.sign_bit() != 0);
    let arguments: Vec<Fixed> = arguments.iter().map(|&(bits, format)| fixed(bits, format)).collect::<Option<_>>()?;
    let (value, scale) = match (name, &arguments[..]) {
        ("exp", [x]) => exp_scaled(x)?,
        ("exp2", [x]) => exp_scaled(&times(x, &ln2()))?,
        ("exp10", [x]) => exp_scaled(&times(x, &log(&whole(10))?))?,
        ("pow", [x, y]) => power(x, y)?,
        ("ldexp" | "scalbn", [x, count]) => (x.clone(), i32::try_from(count >> POINT).ok()?.into()),
        (_, [x]) => (unary(name, x)?, 0),
        (_, [x, y]) => (binary(name, x, y)?, 0),
        _ => return None,
    };
    if value.sign() == Sign::NoSign {
        return (!has_negative).then_some(Rounded { bits: 0, status: Status::OK });
    }
    let dropped = value.bits().saturating_sub(TRUSTED_BITS);
    let digits = ((value.magnitude() << 1u8 >> dropped) + 1u8) >> 1u8;
    let sign = if value.sign() == Sign::Minus { "-" } else { "" };
    let rounded = result.parse(&format!("{sign}0x{digits:x}p{}", scale + dropped as i64 - POINT as i64))?;
    (result.category(rounded.bits) == Category::Normal && !result.is_subnormal(rounded.bits)).then_some(rounded)
}

fn fixed(bits: u128, format: &Format) -> Option<Fixed> {
    const FRACTION_BITS: u32 = 112;
    const BIAS: i64 = 16383;
    let quad = Mode::TF.format();
    let bits = format.convert(bits, quad).bits;
    let exponent = ((bits & !quad.sign_bit()) >> FRACTION_BITS) as i64 - BIAS;
    if quad.category(bits) == Category::Zero {
        return Some(whole(0));
    }
    (exponent.abs() <= WIDEST_EXPONENT).then(|| {
        let significand = BigInt::from(bits & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS);
        let magnitude = significand << (POINT as i64 + exponent - i64::from(FRACTION_BITS));
        if bits & quad.sign_bit() == 0 { magnitude } else { -magnitude }
    })
}

fn unary(name: &str, x: &Fixed) -> Option<Fixed> {
    let (one, half) = (whole(1), whole(1) >> 1u8);
    let floor = |x: &Fixed| x >> POINT << POINT;
    let odd = |value: Fixed| if x.sign() == Sign::Minus { -value } else { value };
    let size = odd(x.clone());
    Some(match name {
        "floor" => floor(x),
        "ceil" => -floor(&-x),
        "trunc" => odd(floor(&size)),
        "round" | "lround" | "llround" => odd(floor(&(size + half))),
        "sqrt" => root(x)?,
        "cbrt" => (x << (2 * POINT)).cbrt(),
        "expm1" => exp(x)? - one,
        "log" => log(x)?,
        "log1p" => log(&(x + one))?,
        "log2" => over(&log(x)?, &ln2())?,
        "log10" => over(&log(x)?, &log(&whole(10))?)?,
        "sin" => sin_cos(x).0,
        "cos" => sin_cos(x).1,
        "tan" => over(&sin_cos(x).0, &sin_cos(x).1)?,
        "atan" => angle(x, &one)?,
        "asin" => angle(x, &root(&(one - times(x, x)))?)?,
        "acos" => angle(&root(&(one - times(x, x)))?, x)?,
        "sinh" => (exp(x)? - exp(&-x)?) / 2,
        "cosh" => (exp(x)? + exp(&-x)?) / 2,
        "tanh" => over(&(exp(x)? - exp(&-x)?), &(exp(x)? + exp(&-x)?))?,
        "asinh" => odd(log(&(size + root(&(times(x, x) + one))?))?),
        "acosh" => log(&(x + root(&(times(x, x) - one))?))?,
        "atanh" => log(&over(&(&one + x), &(&one - x))?)? / 2,
        _ => return None,
    })
}

fn binary(name: &str, x: &Fixed, y: &Fixed) -> Option<Fixed> {
    match name {
        "fmin" => Some(x.min(y).clone()),
        "fmax" => Some(x.max(y).clone()),
        "fdim" => Some((x - y).max(whole(0))),
        "fmod" => (y.sign() != Sign::NoSign).then(|| x % y),
        "hypot" => Some((x * x + y * y).sqrt()),
        // The sign of a zero, which a `Fixed` lacks, would decide between pi and its negative.
        "atan2" if x.sign() != Sign::NoSign => angle(x, y),
        _ => None,
    }
}

fn whole(value: i64) -> Fixed {
    BigInt::from(value) << POINT
}

/// Rounds toward zero, so that the terms of a series reach it.
fn times(x: &Fixed, y: &Fixed) -> Fixed {
    BigInt::from_biguint(x.sign() * y.sign(), (x.magnitude() * y.magnitude()) >> POINT)
}

fn over(x: &Fixed, y: &Fixed) -> Option<Fixed> {
    (x << POINT).checked_div(y)
}

fn root(x: &Fixed) -> Option<Fixed> {
    (x.sign() != Sign::Minus).then(|| (x << POINT).sqrt())
}

/// The sum of `first` and the terms that `next` makes from the one before and its count, until they vanish.
fn series(first: Fixed, next: impl Fn(&Fixed, u32) -> Fixed) -> Fixed {
    let terms = std::iter::successors(Some((first, 1)), |(term, count)| Some((next(term, *count), count + 1)));
    terms.map(|(term, _)| term).take_while(|term| term.sign() != Sign::NoSign).sum()
}

/// `atanh x`, or `atan x` if `sign` is -1, for a small `x`.
fn inverse_tangent(x: &Fixed, sign: i8) -> Fixed {
    let square = times(x, x) * sign;
    series(x.clone(), |term, count| times(term, &square) * (2 * count - 1) / (2 * count + 1))
}

fn ln2() -> Fixed {
    inverse_tangent(&(whole(1) / 3), 1) * 2
}

fn pi() -> Fixed {
    inverse_tangent(&(whole(1) / 5), -1) * 16 - inverse_tangent(&(whole(1) / 239), -1) * 4
}

fn log(x: &Fixed) -> Option<Fixed> {
    if x.sign() != Sign::Plus {
        return None;
    }
    let exponent = x.bits() as i64 - 1 - POINT as i64;
    let reduced = x << POINT >> (POINT as i64 + exponent);
    Some(inverse_tangent(&over(&(&reduced - whole(1)), &(&reduced + whole(1)))?, 1) * 2 + ln2() * exponent)
}

/// A value near 1, and the power of two to scale it by.
fn exp_scaled(x: &Fixed) -> Option<(Fixed, i64)> {
    let ln2 = ln2();
    let scale = i16::try_from(x / &ln2).ok()?;
    let rest = x - ln2 * scale;
    Some((series(whole(1), |term, count| times(term, &rest) / count), scale.into()))
}

fn exp(x: &Fixed) -> Option<Fixed> {
    exp_scaled(x).map(|(value, scale)| if scale < 0 { value >> -scale } else { value << scale })
}

fn power(x: &Fixed, y: &Fixed) -> Option<(Fixed, i64)> {
    if x.sign() != Sign::Minus {
        return exp_scaled(&times(y, &log(x)?));
    }
    let is_whole = y.trailing_zeros().is_none_or(|zeros| zeros >= POINT);
    let (value, scale) = power(&-x, y).filter(|_| is_whole)?;
    Some((if y.magnitude().bit(POINT) { -value } else { value }, scale))
}

fn sin_cos(x: &Fixed) -> (Fixed, Fixed) {
    let x = x % (pi() * 2);
    let square = -times(&x, &x);
    let sin = series(x, |term, count| times(term, &square) / (2 * count * (2 * count + 1)));
    (sin, series(whole(1), |term, count| times(term, &square) / (2 * count * (2 * count - 1))))
}

/// The angle of the point (`x`, `y`). Adding its distance to `x` halves that.
fn angle(y: &Fixed, x: &Fixed) -> Option<Fixed> {
    const HALVINGS: u8 = 4;
    if y.sign() == Sign::NoSign && x.sign() == Sign::Minus {
        return Some(pi());
    }
    let x = (0..HALVINGS).fold(x.clone(), |x, _| (&x * &x + y * y).sqrt() + x);
    Some(inverse_tangent(&over(y, &x)?, -1) << HALVINGS)
}
