//! Classifies preprocessing numbers (C17 6.4.4.1 and 6.4.4.2).

use super::{Complaint, Complaints};
use crate::Severity;
use rucc_options::{Options, Standard, Warning};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerLength {
    Plain,
    Long,
    LongLong,
    /// `wb`.
    BitPrecise,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatSuffix {
    None,
    Float,
    LongDouble,
    Float16,
    Float32,
    Float64,
    Float128,
    Float32x,
    Float64x,
    /// `w`.
    Float80,
    /// `q`.
    Quad,
    /// `df`, `dd` or `dl`.
    Decimal,
}

pub enum NumberKind {
    /// `value` is `None` past 128 bits; `digits` (no prefix, no separators) is filled only then.
    Integer { value: Option<u128>, digits: String, radix: u32, unsigned: bool, length: IntegerLength },
    /// `text` is decimal or `0x` hexadecimal, without suffix or separators.
    Float { text: String, suffix: FloatSuffix },
}

pub struct Number {
    pub kind: NumberKind,
    pub imaginary: bool,
}

/// The digits of a number and what follows them.
struct Parts<'a> {
    radix: u32,
    /// With any radix point and separators.
    mantissa: &'a [u8],
    rest: &'a [u8],
}

fn split(spelling: &[u8]) -> Parts<'_> {
    let (radix, prefix) = match spelling {
        [b'0', b'x' | b'X', next, ..] if next.is_ascii_hexdigit() || *next == b'.' => (16, 2),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 2),
        [b'0', _, ..] => (8, 0),
        _ => (10, 0),
    };
    let body = &spelling[prefix..];
    let belongs = |&byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b'\'') || radix == 16 && byte.is_ascii_hexdigit();
    let (mantissa, rest) = body.split_at(body.iter().take_while(|byte| belongs(byte)).count());
    Parts { radix, mantissa, rest }
}

fn without_separators(digits: &[u8]) -> String {
    digits.iter().filter(|&&byte| byte != b'\'').map(|&byte| char::from(byte)).collect()
}

/// Classifies a preprocessing number. `None` comes with an error among the complaints.
pub fn number(spelling: &[u8], options: &Options, complaints: &mut Vec<Complaint>) -> Option<Number> {
    let parts = split(spelling);
    let has_exponent = matches!((parts.radix, parts.rest), (16, [b'p' | b'P', ..]) | (..16, [b'e' | b'E', ..]));
    let result = if misplaces_separator(parts.mantissa) {
        Err("digit separator outside digit sequence".into())
    } else if has_exponent || parts.mantissa.contains(&b'.') {
        float(&parts, has_exponent, options, complaints)
    } else {
        integer(&parts, options, complaints)
    };
    let number = result.map_err(|text| complaints.error(text)).ok()?;
    if number.imaginary {
        complaints.pedantic("imaginary constants are a GCC extension");
    }
    Some(number)
}

fn misplaces_separator(digits: &[u8]) -> bool {
    let is_digit = |index: usize| digits.get(index).is_some_and(u8::is_ascii_hexdigit);
    (0..digits.len()).any(|index| digits[index] == b'\'' && !(is_digit(index.wrapping_sub(1)) && is_digit(index + 1)))
}

fn integer(parts: &Parts, options: &Options, complaints: &mut Vec<Complaint>) -> Result<Number, String> {
    let radix = parts.radix;
    let mut value = Some(0u128);
    for digit in parts.mantissa.iter().filter_map(|&byte| char::from(byte).to_digit(16)) {
        if digit >= radix {
            let base = if radix == 2 { "binary" } else { "octal" };
            return Err(format!("invalid digit \"{digit}\" in {base} constant"));
        }
        value = value.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit.into()));
    }
    let (unsigned, length, imaginary) = integer_suffix(parts.rest)
        .ok_or_else(|| format!("invalid suffix \"{}\" on integer constant", String::from_utf8_lossy(parts.rest)))?;
    if length == IntegerLength::LongLong && options.standard < Standard::C99 {
        let warning =
            if options.warnings.requested(Warning::LongLong).is_some() { Warning::LongLong } else { Warning::Pedantic };
        complaints.add(Severity::Required(Some(warning)), "use of C99 long long integer constant");
    }
    if options.standard < Standard::C23 {
        if radix == 2 {
            complaints.pedantic("binary constants are a C2X feature or GCC extension");
        }
        if length == IntegerLength::BitPrecise {
            complaints.pedantic("ISO C does not support literal 'wb' suffixes before C23");
        }
    }
    let digits = if value.is_none() { without_separators(parts.mantissa) } else { String::new() };
    Ok(Number { kind: NumberKind::Integer { value, digits, radix, unsigned, length }, imaginary })
}

/// Whether the suffix says unsigned, its length, and whether it says imaginary.
fn integer_suffix(mut suffix: &[u8]) -> Option<(bool, IntegerLength, bool)> {
    let (mut unsigned, mut length, mut imaginary) = (false, IntegerLength::Plain, false);
    loop {
        suffix = match (suffix, length) {
            ([], _) => return Some((unsigned, length, imaginary)),
            ([b'u' | b'U', rest @ ..], _) if !unsigned => {
                unsigned = true;
                rest
            }
            ([b'i' | b'I' | b'j' | b'J', rest @ ..], _) if !imaginary => {
                imaginary = true;
                rest
            }
            ([b'l', b'l', rest @ ..] | [b'L', b'L', rest @ ..], IntegerLength::Plain) => {
                length = IntegerLength::LongLong;
                rest
            }
            ([b'l' | b'L', rest @ ..], IntegerLength::Plain) => {
                length = IntegerLength::Long;
                rest
            }
            ([b'w', b'b', rest @ ..] | [b'W', b'B', rest @ ..], IntegerLength::Plain) => {
                length = IntegerLength::BitPrecise;
                rest
            }
            _ => return None,
        };
    }
}

fn float(
    parts: &Parts,
    has_exponent: bool,
    options: &Options,
    complaints: &mut Vec<Complaint>,
) -> Result<Number, String> {
    let is_hexadecimal = parts.radix == 16;
    if parts.mantissa.iter().filter(|&&byte| byte == b'.').count() > 1 {
        return Err("too many decimal points in number".into());
    } else if parts.radix == 2 {
        return Err("invalid prefix \"0b\" for floating constant".into());
    } else if parts.mantissa == b"." {
        return Err("no digits in hexadecimal floating constant".into());
    } else if is_hexadecimal && !has_exponent {
        return Err("hexadecimal floating constants require an exponent".into());
    }
    let (exponent, suffix) = parts.rest.split_at(if has_exponent { exponent_length(parts.rest)? } else { 0 });
    let (suffix, imaginary) = float_suffix(suffix)
        .ok_or_else(|| format!("invalid suffix \"{}\" on floating constant", String::from_utf8_lossy(suffix)))?;
    if is_hexadecimal && options.standard < Standard::C99 {
        complaints.pedantic("use of C99 hexadecimal floating constant");
    }
    if !matches!(suffix, FloatSuffix::None | FloatSuffix::Float | FloatSuffix::LongDouble | FloatSuffix::Decimal) {
        complaints.pedantic("non-standard suffix on floating constant");
    }
    let prefix = if is_hexadecimal { "0x" } else { "" };
    let text = [prefix, &without_separators(parts.mantissa), &without_separators(exponent)].concat();
    Ok(Number { kind: NumberKind::Float { text, suffix }, imaginary })
}

fn exponent_length(text: &[u8]) -> Result<usize, String> {
    let start = if matches!(text.get(1), Some(b'+' | b'-')) { 2 } else { 1 };
    let count = text[start..].iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b'\'').count();
    match &text[start..start + count] {
        [] => Err("exponent has no digits".into()),
        digits if misplaces_separator(digits) => Err("digit separator outside digit sequence".into()),
        _ => Ok(start + count),
    }
}

/// The type that the suffix asks for, and whether it says imaginary.
fn float_suffix(suffix: &[u8]) -> Option<(FloatSuffix, bool)> {
    let (suffix, imaginary) = match suffix {
        [b'i' | b'I' | b'j' | b'J', rest @ ..] | [rest @ .., b'i' | b'I' | b'j' | b'J'] => (rest, true),
        _ => (suffix, false),
    };
    let suffix = match suffix {
        [] | [b'd' | b'D'] => FloatSuffix::None,
        [b'l' | b'L'] => FloatSuffix::LongDouble,
        [b'w' | b'W'] => FloatSuffix::Float80,
        [b'q' | b'Q'] => FloatSuffix::Quad,
        [b'd', b'f' | b'd' | b'l'] | [b'D', b'F' | b'D' | b'L'] => FloatSuffix::Decimal,
        [b'f' | b'F', width @ ..] => match width {
            b"" => FloatSuffix::Float,
            b"16" => FloatSuffix::Float16,
            b"32" => FloatSuffix::Float32,
            b"64" => FloatSuffix::Float64,
            b"128" => FloatSuffix::Float128,
            b"32x" => FloatSuffix::Float32x,
            b"64x" => FloatSuffix::Float64x,
            _ => return None,
        },
        _ => return None,
    };
    Some((suffix, imaginary))
}
