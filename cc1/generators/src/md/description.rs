//! Reads the definitions of a machine description, with their iterators expanded.

use super::pattern::Pattern;
use crate::codes::Codes;
use crate::iterators::{Expansion, Iterators};
use crate::modes::Modes;
use crate::reader::{self, Kind, Node};
use crate::{Line, Result, Source};

/// The ways in which a value can become an operand, and whether any value can take each.
const FORMS: &[(&str, bool)] = &[
    ("register", true),
    ("location", true),
    ("address", true),
    ("count", true),
    ("condition", true),
    ("carry", false),
    ("immediate", false),
    ("constant", false),
    ("memory", false),
    ("symbol", false),
    ("implicit", false),
];

const FLOWS: &[&str] = &["Call", "Branch", "Indirect", "Leave", "Stop"];

#[derive(Clone, Default)]
pub struct Predicate {
    pub name: String,
    pub forms: Vec<String>,
    /// The variants of `Code` that it is limited to, if any.
    pub codes: Vec<String>,
    pub condition: Option<String>,
}

impl Predicate {
    pub fn has_universal_form(&self) -> bool {
        self.forms.is_empty() || self.forms.iter().any(|form| FORMS.contains(&(form.as_str(), true)))
    }

    pub fn accepts_anything(&self) -> bool {
        self.has_universal_form() && self.codes.is_empty() && self.condition.is_none()
    }

    pub fn is_constant(&self) -> bool {
        matches!(&self.forms[..], [form] if form == "immediate" || form == "constant")
    }
}

/// What the first character of a name says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// It does one operation on any operands, and is listed in the capability table.
    Standard,
    /// `*`: it is matched, but promises nothing.
    Special,
    /// `@`: it is never matched, only used by name.
    Unmatched,
}

pub enum Body {
    Template(String),
    Replacement(Vec<Node>),
}

/// A `define_insn` or a `define_expand`.
pub struct Definition {
    pub name: String,
    pub naming: Naming,
    pub line: Line,
    pub pattern: Pattern,
    pub conditions: Vec<String>,
    pub body: Body,
    pub cost: i32,
    pub flow: String,
    pub is_rematerializable: bool,
    /// Of an instruction: its place in the tables. Its VEX form, if it has one, comes next.
    pub id: usize,
}

impl Definition {
    pub fn template(&self) -> Option<&str> {
        if let Body::Template(template) = &self.body { Some(template) } else { None }
    }

    /// The Rust constant that holds an instruction's id.
    pub fn constant(&self) -> String {
        self.name.to_uppercase()
    }
}

/// A `define_split` or a `define_peephole2`.
pub struct Rewrite {
    pub line: Line,
    pub sequence: Vec<Node>,
    pub conditions: Vec<String>,
    pub replacement: Vec<Node>,
}

pub struct Description<'a> {
    pub modes: &'a Modes,
    pub codes: &'a Codes,
    pub predicates: Vec<Predicate>,
    /// Constraint letters, and their registers as Rust expressions.
    pub register_classes: Vec<(char, String)>,
    pub definitions: Vec<Definition>,
    pub splits: Vec<Rewrite>,
    pub peepholes: Vec<Rewrite>,
    insn_count: usize,
}

impl<'a> Description<'a> {
    pub fn read(sources: &[Source], modes: &'a Modes, codes: &'a Codes) -> Result<Self> {
        let mut description = Self {
            modes,
            codes,
            predicates: Vec::new(),
            register_classes: Vec::new(),
            definitions: Vec::new(),
            splits: Vec::new(),
            peepholes: Vec::new(),
            insn_count: 0,
        };
        let mut iterators = Iterators::new(modes, codes);
        for source in sources {
            for node in reader::read(source)? {
                iterators.expand(&node)?.into_iter().try_for_each(|copy| description.add(copy))?;
            }
        }
        Ok(description)
    }

    pub fn insns(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(|definition| definition.template().is_some())
    }

    pub fn insn(&self, name: &str, line: &Line) -> Result<&Definition> {
        self.insns().find(|insn| insn.name == name).ok_or_else(|| line.error(format!("unknown instruction `{name}`")))
    }

    /// Splits a word such as `plus:SI`.
    pub fn name_and_mode<'n>(&self, node: &'n Node) -> Result<(&'n str, Option<&'n str>)> {
        match node.word()?.split_once(':') {
            Some((_, mode)) if self.modes.get(mode).is_none() => Err(node.line.error(format!("unknown mode `{mode}`"))),
            Some((name, mode)) => Ok((name, Some(mode))),
            None => Ok((node.word()?, None)),
        }
    }

    fn add(&mut self, Expansion { node, conditions }: Expansion) -> Result<()> {
        let line = &node.line;
        let with = |own: &Node| Ok(conditions.iter().cloned().chain(condition(own)?).collect::<Vec<_>>());
        let rewrite = |sequence: &[Node], condition, replacement: &Node| {
            let (sequence, replacement) = (sequence.to_vec(), replacement.vector()?.to_vec());
            Ok(Rewrite { line: line.clone(), sequence, conditions: with(condition)?, replacement })
        };
        match (node.head().unwrap_or_default(), node.list()?) {
            ("define_predicate", [_, name, forms, rest @ ..]) if rest.len() <= 1 => {
                self.predicates.push(self.predicate(name, forms, rest.first())?);
            }
            ("define_register_constraint", [_, letter, registers]) => {
                let letter = letter.text()?.parse().map_err(|_| line.error("a constraint is one letter"))?;
                self.register_classes.push((letter, registers.text()?.into()));
            }
            ("define_insn", [_, name, pattern, condition, template, attributes @ ..]) => {
                self.define(name, pattern, with(condition)?, Body::Template(template.text()?.into()), attributes)?;
            }
            ("define_expand", [_, name, pattern, condition, replacement, attributes @ ..]) => {
                let body = Body::Replacement(replacement.vector()?.to_vec());
                self.define(name, pattern, with(condition)?, body, attributes)?;
            }
            ("define_insn_and_split", [_, name, pattern, condition, template, when, replacement, attributes @ ..]) => {
                let body = Body::Template(template.text()?.into());
                let insn = self.define(name, pattern, with(condition)?, body, attributes)?;
                let itself = self_reference(insn);
                self.splits.push(rewrite(&[itself], when, replacement)?);
            }
            ("define_split", [_, sequence, condition, replacement]) if sequence.vector()?.len() == 1 => {
                self.splits.push(rewrite(sequence.vector()?, condition, replacement)?);
            }
            ("define_peephole2", [_, sequence, condition, replacement]) => {
                self.peepholes.push(rewrite(sequence.vector()?, condition, replacement)?);
            }
            (head, _) => return Err(line.error(format!("unknown or malformed definition `{head}`"))),
        }
        Ok(())
    }

    fn predicate(&self, name: &Node, words: &Node, test: Option<&Node>) -> Result<Predicate> {
        let mut predicate = Predicate { name: name.text()?.into(), ..Predicate::default() };
        predicate.condition = test.map(condition).transpose()?.flatten();
        for node in words.vector()? {
            let word = node.word()?;
            match self.codes.get(word) {
                Some(code) => predicate.codes.push(code.variant.clone()),
                None if FORMS.iter().any(|(form, _)| *form == word) => predicate.forms.push(word.into()),
                None => return Err(node.line.error(format!("`{word}` is neither a form nor a code"))),
            }
        }
        Ok(predicate)
    }

    fn define(
        &mut self,
        name: &Node,
        pattern: &Node,
        conditions: Vec<String>,
        body: Body,
        attributes: &[Node],
    ) -> Result<&Definition> {
        let (line, name) = (name.line.clone(), name.text()?);
        let (naming, name) = match name.split_at_checked(1) {
            Some(("*", rest)) => (Naming::Special, rest),
            Some(("@", rest)) => (Naming::Unmatched, rest),
            _ => (Naming::Standard, name),
        };
        if self.definitions.iter().any(|other| other.name == name) {
            return Err(line.error(format!("`{name}` is defined twice")));
        }
        let mut definition = Definition {
            name: name.into(),
            naming,
            line,
            pattern: Pattern::read(pattern, self)?,
            conditions,
            body,
            cost: 1,
            flow: "Next".into(),
            is_rematerializable: false,
            id: self.insn_count,
        };
        attributes.iter().try_for_each(|attribute| set_attribute(&mut definition, attribute))?;
        if definition.template().is_some() {
            self.insn_count += 1 + usize::from(definition.pattern.has_vex_form());
        }
        Ok(self.definitions.push_mut(definition))
    }
}

fn condition(node: &Node) -> Result<Option<String>> {
    Ok(Some(node.text()?.trim().to_string()).filter(|text| !text.is_empty()))
}

fn set_attribute(definition: &mut Definition, attribute: &Node) -> Result<()> {
    let words = attribute.list()?.iter().map(Node::word).collect::<Result<Vec<_>>>()?;
    match words[..] {
        ["cost", cost] => definition.cost = cost.parse().map_err(|_| attribute.line.error("a cost is a number"))?,
        ["flow", flow] if FLOWS.contains(&flow) => definition.flow = flow.into(),
        ["rematerializable"] => definition.is_rematerializable = true,
        _ => return Err(attribute.line.error(format!("unknown attribute `{}`", words.join(" ")))),
    }
    Ok(())
}

/// `(@name %0 %1 ...)`
fn self_reference(insn: &Definition) -> Node {
    let node = |kind| Node { kind, line: insn.line.clone() };
    let operands = (0..insn.pattern.operands.len()).map(|number| format!("%{number}"));
    let words = [format!("@{}", insn.name)].into_iter().chain(operands);
    node(Kind::List(words.map(|word| node(Kind::Word(word))).collect()))
}
