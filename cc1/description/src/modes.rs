//! genmodes: compiles the modes files into the `Mode` enum and its tables.
//!
//! A file holds one directive a line, `NAME(argument, ...)`, and `#` starts a comment.

use crate::{Line, Result, Source};
use std::fmt::Write;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

const FORMATS: &[&str] = &["ieee_half", "ieee_single", "ieee_double", "ieee_extended_intel", "ieee_quad"];

#[derive(Clone, Debug)]
pub struct Mode {
    pub name: String,
    pub class: Class,
    pub precision: u32,
    /// The element of a complex or vector mode, or the mode that holds a partial integer.
    pub component: Option<String>,
    pub lanes: u32,
    size: u32,
    alignment: Option<u32>,
    format: Option<String>,
}

/// The modes, ordered by class and then from narrow to wide.
#[derive(Default)]
pub struct Modes(Vec<Mode>);

impl Modes {
    pub fn read(sources: &[Source]) -> Result<Self> {
        let mut modes = Self::default();
        for source in sources {
            for (index, text) in source.text.lines().enumerate() {
                let line = Line { file: source.name.clone(), number: index + 1 };
                let text = text.split('#').next().unwrap_or_default().trim();
                if !text.is_empty() {
                    modes.directive(text).map_err(|error| line.error(error))?;
                }
            }
        }
        let sizes: Vec<u32> = modes.0.iter().map(|mode| modes.size(mode)).collect();
        for (mode, size) in modes.0.iter_mut().zip(sizes) {
            mode.size = size;
        }
        modes.0.sort_by_key(|mode| (mode.class, mode.size, mode.precision, std::cmp::Reverse(mode.lanes)));
        Ok(modes)
    }

    pub fn get(&self, name: &str) -> Option<&Mode> {
        self.0.iter().find(|mode| mode.name == name)
    }

    /// In bytes. Follows the component, so that an adjustment reaches the modes made from it.
    pub fn size(&self, mode: &Mode) -> u32 {
        self.component(mode).map_or(mode.size, |component| component.size * mode.lanes)
    }

    fn component(&self, mode: &Mode) -> Option<&Mode> {
        self.get(mode.component.as_deref()?)
    }

    fn alignment(&self, mode: &Mode) -> u32 {
        mode.alignment.unwrap_or_else(|| match (mode.class, self.component(mode)) {
            (Class::ComplexInt | Class::ComplexFloat, Some(component)) => self.alignment(component),
            _ => 1 << self.size(mode).max(1).trailing_zeros(),
        })
    }

    /// The next mode of the class with more bits; for a vector, with as many lanes.
    fn wider(&self, mode: &Mode) -> Option<&Mode> {
        self.0
            .iter()
            .find(|next| next.class == mode.class && next.lanes == mode.lanes && next.precision > mode.precision)
    }

    fn directive(&mut self, text: &str) -> std::result::Result<(), String> {
        let (name, arguments) = (text.strip_suffix(')').and_then(|text| text.split_once('(')))
            .ok_or("expected `DIRECTIVE(argument, ...)`")?;
        let arguments: Vec<&str> = arguments.split(',').map(str::trim).collect();
        match (name.trim(), &arguments[..]) {
            ("RANDOM_MODE", [name]) => self.add(scalar(name, Class::Random, 0, 0))?,
            ("CC_MODE", [name]) => self.add(scalar(name, Class::Cc, 32, 4))?,
            ("INT_MODE", [name, size]) => self.add(scalar(name, Class::Int, number(size)? * 8, number(size)?))?,
            ("FRACTIONAL_INT_MODE", [name, bits, size]) => {
                self.add(scalar(name, Class::Int, number(bits)?, number(size)?))?;
            }
            ("PARTIAL_INT_MODE", [whole, bits, name]) => {
                let whole = self.find(whole, &[Class::Int])?.clone();
                self.add(Mode {
                    precision: number(bits)?,
                    ..compound(name.to_string(), Class::PartialInt, &whole, 1)
                })?;
            }
            ("FLOAT_MODE", [name, size, format]) => self.add_float(name, number(size)? * 8, size, format)?,
            ("FRACTIONAL_FLOAT_MODE", [name, bits, size, format]) => {
                self.add_float(name, number(bits)?, size, format)?
            }
            ("COMPLEX_MODES", [class]) => {
                for component in self.whole_modes(class)? {
                    let (name, class) = match component.class {
                        Class::Int => (format!("C{}", component.name), Class::ComplexInt),
                        _ => (component.name.replace('F', "C"), Class::ComplexFloat),
                    };
                    self.add(compound(name, class, &component, 2))?;
                }
            }
            ("VECTOR_MODES", [class, width]) => {
                let width = number(width)?;
                for element in self.whole_modes(class)? {
                    if element.precision == element.size * 8 && width % element.size == 0 && width > element.size {
                        self.add_vector(&element, width / element.size)?;
                    }
                }
            }
            ("VECTOR_MODE", [class, element, lanes]) => {
                let element = self.find(element, &[scalar_class(class)?])?.clone();
                self.add_vector(&element, number(lanes)?)?;
            }
            ("ADJUST_BYTESIZE", [name, size]) => self.find(name, &[Class::Int, Class::Float])?.size = number(size)?,
            ("ADJUST_ALIGNMENT", [name, alignment]) => self.find(name, &[])?.alignment = Some(number(alignment)?),
            ("ADJUST_FLOAT_FORMAT", [name, format]) => {
                self.find(name, &[Class::Float])?.format = Some(float_format(format)?);
            }
            (name, _) => return Err(format!("no directive `{name}` takes {} arguments", arguments.len())),
        }
        Ok(())
    }

    fn add(&mut self, mode: Mode) -> std::result::Result<(), String> {
        if self.get(&mode.name).is_some() {
            return Err(format!("mode `{}` is defined twice", mode.name));
        }
        self.0.push(mode);
        Ok(())
    }

    fn add_float(&mut self, name: &str, bits: u32, size: &str, format: &str) -> std::result::Result<(), String> {
        self.add(Mode { format: Some(float_format(format)?), ..scalar(name, Class::Float, bits, number(size)?) })
    }

    fn add_vector(&mut self, element: &Mode, lanes: u32) -> std::result::Result<(), String> {
        let class = if element.class == Class::Int { Class::VectorInt } else { Class::VectorFloat };
        self.add(compound(format!("V{lanes}{}", element.name), class, element, lanes))
    }

    /// The mode called `name`, which must be of one of `classes` unless that is empty.
    fn find(&mut self, name: &str, classes: &[Class]) -> std::result::Result<&mut Mode, String> {
        let mode = self.0.iter_mut().find(|mode| mode.name == name).ok_or(format!("unknown mode `{name}`"))?;
        if classes.is_empty() || classes.contains(&mode.class) {
            Ok(mode)
        } else {
            Err(format!("mode `{name}` is of class {:?}, not {:?}", mode.class, classes[0]))
        }
    }

    /// The modes of a scalar class that fill at least a byte.
    fn whole_modes(&self, class: &str) -> std::result::Result<Vec<Mode>, String> {
        let class = scalar_class(class)?;
        Ok(self.0.iter().filter(|mode| mode.class == class && mode.precision >= 8).cloned().collect())
    }

    pub fn to_rust(&self) -> String {
        let list = |each: &dyn Fn(&Mode) -> String| self.0.iter().map(|mode| each(mode) + ",").collect::<String>();
        let mut out = String::from("#[allow(clippy::upper_case_acronyms)]\n");
        out += "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]\n";
        _ = writeln!(out, "pub enum Mode {{ {} }}", list(&|mode| mode.name.clone()));
        let all = list(&|mode| format!("Mode::{}", mode.name));
        _ = writeln!(out, "impl Mode {{ pub const ALL: [Mode; {}] = [{all}]; }}", self.0.len());
        _ = writeln!(out, "static INFO: [Info; {}] = [{}];", self.0.len(), list(&|mode| self.row(mode)));
        out
    }

    fn row(&self, mode: &Mode) -> String {
        let optional = |text: Option<String>| text.map_or("None".into(), |text| format!("Some({text})"));
        let Mode { name, class, precision, lanes, .. } = mode;
        let (size, alignment) = (self.size(mode), self.alignment(mode));
        let component = mode.component.as_ref().unwrap_or(name);
        let wider = optional(self.wider(mode).map(|wider| format!("Mode::{}", wider.name)));
        let format = optional(mode.format.as_ref().map(|format| format!("&real::{}", format.to_uppercase())));
        format!(
            "\nInfo {{ name: {name:?}, class: Class::{class:?}, size: {size}, precision: {precision}, \
             alignment: {alignment}, lanes: {lanes}, component: Mode::{component}, wider: {wider}, format: {format} }}"
        )
    }
}

fn scalar(name: &str, class: Class, precision: u32, size: u32) -> Mode {
    Mode { name: name.into(), class, precision, component: None, lanes: 1, size, alignment: None, format: None }
}

fn compound(name: String, class: Class, component: &Mode, lanes: u32) -> Mode {
    Mode { component: Some(component.name.clone()), lanes, ..scalar(&name, class, component.precision * lanes, 0) }
}

fn number(text: &str) -> std::result::Result<u32, String> {
    text.parse().ok().filter(|number| (1..=4096).contains(number)).ok_or(format!("`{text}` is not a size"))
}

fn scalar_class(text: &str) -> std::result::Result<Class, String> {
    match text {
        "INT" => Ok(Class::Int),
        "FLOAT" => Ok(Class::Float),
        _ => Err(format!("class `{text}` is neither INT nor FLOAT")),
    }
}

fn float_format(text: &str) -> std::result::Result<String, String> {
    if FORMATS.contains(&text) { Ok(text.into()) } else { Err(format!("unknown float format `{text}`")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE: &str = "INT_MODE(QI, 1)\nINT_MODE(SI, 4)\nFRACTIONAL_FLOAT_MODE(XF, 80, 12, ieee_extended_intel)\n";

    fn read(extra: &str) -> Result<Modes> {
        Modes::read(&[Source::new("base.def", BASE), Source::new("extra.def", extra)])
    }

    #[test]
    fn derives_sizes_components_and_wider_modes() {
        let modes = read("COMPLEX_MODES(FLOAT)\nVECTOR_MODES(INT, 16)\nVECTOR_MODE(INT, QI, 4)").unwrap();
        let mode = |name| modes.get(name).unwrap();
        assert_eq!((modes.size(mode("V4SI")), mode("V4SI").precision), (16, 128));
        assert_eq!(mode("V16QI").component.as_deref(), Some("QI"));
        assert_eq!(modes.wider(mode("QI")).unwrap().name, "SI");
        assert_eq!(modes.wider(mode("V4QI")).unwrap().name, "V4SI");
        assert_eq!((modes.size(mode("XC")), modes.alignment(mode("XC"))), (24, 4));
    }

    #[test]
    fn adjustments_reach_derived_modes() {
        let modes = read("COMPLEX_MODES(FLOAT)\nADJUST_BYTESIZE(XF, 16)\nADJUST_ALIGNMENT(XF, 16)").unwrap();
        let complex = modes.get("XC").unwrap();
        assert_eq!((modes.size(complex), modes.alignment(complex)), (32, 16));
    }

    #[test]
    fn partial_integers_have_their_own_precision() {
        let modes = read("PARTIAL_INT_MODE(SI, 24, PSI)").unwrap();
        let partial = modes.get("PSI").unwrap();
        assert_eq!((partial.class, partial.precision, modes.size(partial)), (Class::PartialInt, 24, 4));
    }

    #[test]
    fn mistakes_name_their_line() {
        for (text, expected) in [
            ("\nINT_MODE(SI, 4)", "extra.def:2: error: mode `SI` is defined twice"),
            ("ADJUST_ALIGNMENT(ZI, 4)", "extra.def:1: error: unknown mode `ZI`"),
            ("VECTOR_MODE(FLOAT, SI, 4)", "extra.def:1: error: mode `SI` is of class Int, not Float"),
            ("ADJUST_FLOAT_FORMAT(XF, vax)", "extra.def:1: error: unknown float format `vax`"),
            ("INT_MODE(HI)", "extra.def:1: error: no directive `INT_MODE` takes 1 arguments"),
        ] {
            assert_eq!(read(text).err().unwrap().to_string(), expected);
        }
    }
}
