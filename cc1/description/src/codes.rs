//! Reads the table of RTL operations, against which descriptions are checked.

use crate::Source;

#[derive(Clone, Debug)]
pub struct Code {
    /// The variant of RTL's `Code` enum.
    pub variant: String,
    pub name: String,
    /// `None` if it takes any number of operands.
    pub arity: Option<usize>,
    properties: Vec<String>,
}

impl Code {
    pub fn is(&self, property: &str) -> bool {
        self.properties.iter().any(|own| own == property)
    }
}

pub struct Codes(Vec<Code>);

impl Codes {
    /// The Rust compiler reads the same file, and reports any malformed row.
    pub fn read(source: &Source) -> Self {
        let row = |line: &str| {
            let mut words = line.strip_suffix("];")?.split([' ', '"', '[']).filter(|word| !word.is_empty());
            let (variant, name) = (words.next()?.into(), words.next()?.into());
            Some(Code { variant, name, arity: words.next()?.parse().ok(), properties: words.map(Into::into).collect() })
        };
        Self(source.text.lines().filter_map(row).collect())
    }

    pub fn get(&self, name: &str) -> Option<&Code> {
        self.0.iter().find(|code| code.name == name)
    }
}
