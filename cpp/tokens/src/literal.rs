//! The values of numbers, character constants and string literals, for `#if` and for cc1 alike.

use crate::Severity;
use rucc_options::Options;

/// Something to report about a literal, at its token.
pub struct Complaint {
    pub severity: Severity,
    pub text: String,
}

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

/// Classifies a preprocessing number. `None` comes with an error among the complaints.
pub fn number(_spelling: &[u8], _options: &Options, _complaints: &mut Vec<Complaint>) -> Option<Number> {
    unimplemented!()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

impl Encoding {
    /// What the prefix of a character constant or string literal says.
    pub fn of(_spelling: &[u8]) -> Self {
        unimplemented!()
    }

    pub fn unit_size(self, _options: &Options) -> usize {
        unimplemented!()
    }
}

/// The value of a character constant, extended as its type is.
pub fn character(_spelling: &[u8], _options: &Options, _complaints: &mut Vec<Complaint>) -> i64 {
    unimplemented!()
}

/// Appends a string literal's code units in `encoding`, little-endian and without a terminator.
pub fn append_string(
    _spelling: &[u8],
    _encoding: Encoding,
    _options: &Options,
    _units: &mut Vec<u8>,
    _complaints: &mut Vec<Complaint>,
) {
    unimplemented!()
}
