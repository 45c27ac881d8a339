//! Mode and code iterators and their attributes, which stand for one copy of a definition for each value.
//!
//! ```lisp
//! (define_mode_iterator WORD [SI (DI "condition")])
//! (define_mode_attr suffix [(SI "l") (DI "q")])
//! (define_code_iterator any_or [ior xor])
//! ```
//!
//! An iterator's name stands for its value on either side of a word's colon. `<attr>` and `<ITERATOR:attr>` are
//! replaced in words, strings and Rust blocks. `<mode>`, `<MODE>`, `<code>` and `<CODE>` are the value's own name, and
//! `<Code>` is its variant of RTL's `Code`. Angle brackets around anything else are left alone, except in a word.

use crate::codes::Codes;
use crate::modes::Modes;
use crate::reader::{Kind, Node};
use crate::{Line, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    Mode,
    Code,
}

/// An iterator, whose texts are conditions, or an attribute.
struct Table {
    name: String,
    domain: Domain,
    rows: Vec<Row>,
}

struct Row {
    key: String,
    text: String,
}

/// One copy of a definition.
pub struct Expansion {
    pub node: Node,
    /// Those of the chosen values that have one.
    pub conditions: Vec<String>,
}

pub struct Iterators<'a> {
    modes: &'a Modes,
    codes: &'a Codes,
    iterators: Vec<Table>,
    attributes: Vec<Table>,
}

/// An iterator and the value that it has in one copy.
type Choice<'a> = (&'a Table, &'a Row);

const BUILT_IN: [(&str, Domain); 5] = [
    ("mode", Domain::Mode),
    ("MODE", Domain::Mode),
    ("code", Domain::Code),
    ("CODE", Domain::Code),
    ("Code", Domain::Code),
];

impl<'a> Iterators<'a> {
    pub fn new(modes: &'a Modes, codes: &'a Codes) -> Self {
        Self { modes, codes, iterators: Vec::new(), attributes: Vec::new() }
    }

    /// Takes the next definition of a description. That of an iterator or attribute is recorded and gives nothing.
    /// Any other gives a copy for each combination of the values of the iterators that it uses.
    pub fn expand(&mut self, definition: &Node) -> Result<Vec<Expansion>> {
        match definition.head() {
            Some("define_mode_iterator") => self.iterators.push(self.table(definition, Domain::Mode)?),
            Some("define_code_iterator") => self.iterators.push(self.table(definition, Domain::Code)?),
            Some("define_mode_attr") => self.attributes.push(self.table(definition, Domain::Mode)?),
            Some("define_code_attr") => self.attributes.push(self.table(definition, Domain::Code)?),
            _ => return self.copies(definition),
        }
        Ok(Vec::new())
    }

    fn table(&self, definition: &Node, domain: Domain) -> Result<Table> {
        let [_, name, rows] = definition.list()? else {
            return Err(definition.line.error("expected a name and a vector of values"));
        };
        let name = name.word()?;
        let is_taken = self.iterators.iter().chain(&self.attributes).any(|table| table.name == name);
        if is_taken || self.modes.get(name).is_some() || self.codes.get(name).is_some() {
            return Err(definition.line.error(format!("`{name}` is already defined")));
        }
        let rows = rows.vector()?.iter().map(|row| self.row(row, domain)).collect::<Result<_>>()?;
        Ok(Table { name: name.into(), domain, rows })
    }

    fn row(&self, node: &Node, domain: Domain) -> Result<Row> {
        let (key, text) = match &node.kind {
            Kind::List(pair) if pair.len() == 2 => (pair[0].word()?, pair[1].text()?),
            _ => (node.word()?, ""),
        };
        match domain {
            Domain::Mode if self.modes.get(key).is_none() => Err(node.line.error(format!("unknown mode `{key}`"))),
            Domain::Code if self.codes.get(key).is_none() => Err(node.line.error(format!("unknown code `{key}`"))),
            _ => Ok(Row { key: key.into(), text: text.into() }),
        }
    }

    fn copies(&self, definition: &Node) -> Result<Vec<Expansion>> {
        let mut combinations: Vec<Vec<Choice>> = vec![Vec::new()];
        for iterator in self.iterators.iter().filter(|iterator| mentions(definition, &iterator.name)) {
            combinations = (combinations.iter())
                .flat_map(|chosen| iterator.rows.iter().map(move |row| [chosen, &[(iterator, row)][..]].concat()))
                .collect();
        }
        let copy = |chosen: &Vec<Choice>| {
            let conditions = chosen.iter().map(|(_, row)| row.text.clone()).filter(|text| !text.is_empty()).collect();
            Ok(Expansion { node: self.substitute(definition, chosen)?, conditions })
        };
        combinations.iter().map(copy).collect()
    }

    fn substitute(&self, node: &Node, chosen: &[Choice]) -> Result<Node> {
        let all = |nodes: &[Node]| nodes.iter().map(|node| self.substitute(node, chosen)).collect::<Result<_>>();
        let kind = match &node.kind {
            Kind::Word(word) => Kind::Word(self.substitute_word(word, chosen, &node.line)?),
            Kind::Text(text) => Kind::Text(self.substitute_text(text, chosen, &node.line)?),
            Kind::Rust(code) => Kind::Rust(self.substitute_text(code, chosen, &node.line)?),
            Kind::List(nodes) => Kind::List(all(nodes)?),
            Kind::Vector(nodes) => Kind::Vector(all(nodes)?),
        };
        Ok(Node { kind, line: node.line.clone() })
    }

    fn substitute_word(&self, word: &str, chosen: &[Choice], line: &Line) -> Result<String> {
        let word = self.substitute_text(word, chosen, line)?;
        if word.contains('<') && word.contains('>') {
            return Err(line.error(format!("unknown attribute in `{word}`")));
        }
        let value = |part| {
            chosen.iter().find(|(iterator, _)| iterator.name.as_str() == part).map_or(part, |(_, row)| row.key.as_str())
        };
        Ok(word.split(':').map(value).collect::<Vec<_>>().join(":"))
    }

    fn substitute_text(&self, text: &str, chosen: &[Choice], line: &Line) -> Result<String> {
        let mut pieces = text.split('<');
        let mut out = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            let (reference, rest) = piece.split_once('>').unwrap_or_default();
            match self.attribute(reference, chosen).map_err(|text| line.error(text))? {
                Some(value) => out.extend([value.as_str(), rest]),
                None => out.extend(["<", piece]),
            }
        }
        Ok(out)
    }

    /// `None` if `reference` names no attribute.
    fn attribute(&self, reference: &str, chosen: &[Choice]) -> std::result::Result<Option<String>, String> {
        let (owner, name) = reference.split_once(':').map_or((None, reference), |(owner, name)| (Some(owner), name));
        let table = self.attributes.iter().find(|table| table.name == name);
        let built_in = BUILT_IN.iter().find(|(known, _)| *known == name).map(|&(_, domain)| domain);
        let Some(domain) = table.map(|table| table.domain).or(built_in) else { return Ok(None) };
        let value = |key: &str| match (table, name) {
            (Some(table), _) => table.rows.iter().find(|row| row.key == key).map(|row| row.text.clone()),
            (None, "mode" | "code") => Some(key.to_lowercase()),
            (None, "Code") => self.codes.get(key).map(|code| code.variant.clone()),
            (None, _) => Some(key.to_uppercase()),
        };
        let mut values = (chosen.iter())
            .filter(|(iterator, _)| iterator.domain == domain && owner.is_none_or(|owner| owner == iterator.name))
            .filter_map(|(_, row)| value(&row.key));
        match (values.next(), values.next()) {
            (Some(value), None) => Ok(Some(value)),
            (None, _) => Err(format!("`<{reference}>` has no value here")),
            _ => Err(format!("`<{reference}>` is ambiguous; name its iterator")),
        }
    }
}

fn mentions(node: &Node, iterator: &str) -> bool {
    let owns_attribute = |text: &str| text.contains(&format!("<{iterator}:"));
    match &node.kind {
        Kind::Word(word) => word.split(':').any(|part| part == iterator) || owns_attribute(word),
        Kind::Text(text) | Kind::Rust(text) => owns_attribute(text),
        Kind::List(nodes) | Kind::Vector(nodes) => nodes.iter().any(|node| mentions(node, iterator)),
    }
}
