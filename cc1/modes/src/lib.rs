//! Machine modes: the sizes and kinds of values, generated from the two `.def` files beside this crate.

pub mod real;

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Random,
    Cc,
    Int,
    PartialInt,
    Float,
    ComplexInt,
    ComplexFloat,
    VectorInt,
    VectorFloat,
}

struct Info {
    name: &'static str,
    class: Class,
    size: u8,
    precision: u16,
    alignment: u8,
    lanes: u8,
    component: Mode,
    wider: Option<Mode>,
    format: Option<&'static real::Format>,
}

include!(concat!(env!("OUT_DIR"), "/modes.rs"));

impl Mode {
    /// The mode of addresses.
    pub const POINTER: Mode = Mode::DI;

    #[inline]
    const fn info(self) -> &'static Info {
        &INFO[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.info().name
    }

    pub fn named(name: &str) -> Option<Mode> {
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }

    #[inline]
    pub const fn class(self) -> Class {
        self.info().class
    }

    /// In bytes.
    #[inline]
    pub const fn size(self) -> u32 {
        self.info().size as u32
    }

    /// The bits that hold the value.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.info().precision as u32
    }

    #[inline]
    pub const fn alignment(self) -> u32 {
        self.info().alignment as u32
    }

    /// How many components it has; 1 for a scalar.
    #[inline]
    pub const fn lanes(self) -> u32 {
        self.info().lanes as u32
    }

    /// The element of a vector or complex mode; a scalar is its own.
    #[inline]
    pub const fn component(self) -> Mode {
        self.info().component
    }

    pub const fn wider(self) -> Option<Mode> {
        self.info().wider
    }

    /// The format of a scalar floating mode.
    pub fn format(self) -> &'static real::Format {
        self.info().format.unwrap_or_else(|| panic!("{self} is not a floating mode"))
    }

    #[inline]
    pub fn is_int(self) -> bool {
        self.class() == Class::Int
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self.class() == Class::Float
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self.class(), Class::VectorInt | Class::VectorFloat)
    }

    pub fn is_complex(self) -> bool {
        matches!(self.class(), Class::ComplexInt | Class::ComplexFloat)
    }

    /// The integer mode that fills `size` bytes.
    pub fn int_of_size(size: u64) -> Option<Mode> {
        std::iter::successors(Some(Mode::QI), |mode| mode.wider()).find(|mode| u64::from(mode.size()) == size)
    }

    pub fn vector_of(element: Mode, lanes: u32) -> Option<Mode> {
        Self::ALL.into_iter().find(|mode| mode.is_vector() && mode.component() == element && mode.lanes() == lanes)
    }

    pub fn complex_of(part: Mode) -> Option<Mode> {
        Self::ALL.into_iter().find(|mode| mode.is_complex() && mode.component() == part)
    }

    /// The bits of an integer mode's value, set.
    #[inline]
    pub fn mask(self) -> u128 {
        u128::MAX >> (128 - self.bits())
    }

    /// The low bits of `value` that an integer mode holds, read as a signed number.
    #[inline]
    pub fn sign_extend(self, value: u128) -> i128 {
        let spare = 128 - self.bits();
        (value << spare) as i128 >> spare
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

/// The text of `--print-modes`.
pub fn describe_all() -> String {
    let mut text = String::from("mode   class        size precision alignment component wider  format\n");
    for mode in Mode::ALL {
        let Info { size, precision, alignment, component, .. } = mode.info();
        let class = format!("{:?}", mode.class());
        let component = if *component == mode { "-" } else { component.name() };
        let wider = mode.wider().map_or("-", Mode::name);
        let format = mode.info().format.map_or("-", |format| format.name);
        text += &format!("{mode:6} {class:12} {size:4} {precision:9} {alignment:9} {component:9} {wider:6} {format}\n");
    }
    text
}
