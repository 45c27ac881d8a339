//! Writes the Rust that builds a rule's result.

use super::{Rule, fact, read_head};
use crate::Result;
use crate::codes::{Code, Codes};
use crate::modes::Modes;
use crate::reader::{Kind, Node};
use std::fmt::Write;

pub fn compile(rule: &Rule, names: &[&str], modes: &Modes, codes: &Codes) -> Result<String> {
    if let (Some("value"), Ok([_, rust])) = (rule.result.head(), rule.result.list()) {
        let statements = format!("if let Some(result) = {{ {} }} {{ return Some(result); }}", rust.text()?);
        return Ok(statements);
    }
    let mut writer = Writer { names, modes, codes, statements: String::new(), temporaries: 0 };
    let result = writer.value(&rule.result, "mode")?;
    _ = write!(writer.statements, "return Some({result});");
    Ok(writer.statements)
}

struct Writer<'a> {
    names: &'a [&'a str],
    modes: &'a Modes,
    codes: &'a Codes,
    statements: String,
    temporaries: usize,
}

/// The Rust for a node that is an integer.
fn integer(node: &Node) -> Option<&str> {
    match &node.kind {
        Kind::Rust(rust) => Some(rust),
        Kind::Word(word) if word.parse::<i64>().is_ok() => Some(word),
        _ => None,
    }
}

impl Writer<'_> {
    fn temporary(&mut self, rust: &str) -> String {
        self.temporaries += 1;
        _ = write!(self.statements, "let made_{} = {rust};", self.temporaries);
        format!("made_{}", self.temporaries)
    }

    /// Returns the name of a Rust variable. `mode` is Rust for the mode that the node's place calls for.
    fn value(&mut self, node: &Node, mode: &str) -> Result<String> {
        if let Some(number) = integer(node) {
            return Ok(
                self.temporary(&format!("{{ let (number, mode) = ({{ {number} }}, {mode}); s.int(mode, number) }}"))
            );
        }
        match &node.kind {
            Kind::Word(name) if self.names.contains(&name.as_str()) => Ok(name.clone()),
            Kind::Word(name) => Err(node.line.error(format!("the pattern does not name `{name}`"))),
            _ => self.operation(node, mode),
        }
    }

    fn operation(&mut self, node: &Node, expected: &str) -> Result<String> {
        let (head, operands, computed_facts) = match node.list()? {
            [head, operands @ .., Node { kind: Kind::Vector(facts), .. }] => (head, operands, &facts[..]),
            [head, operands @ ..] => (head, operands, &[][..]),
            [] => return Err(node.line.error("expected an operation")),
        };
        let mut facts: Vec<&str> = computed_facts.iter().map(Node::text).collect::<Result<_>>()?;
        let (code, qualifiers) = match &head.kind {
            Kind::Rust(_) => (None, Vec::new()),
            _ => read_head(head, operands.len(), self.codes).map(|(code, qualifiers)| (Some(code), qualifiers))?,
        };
        let mut mode = expected.to_string();
        for qualifier in &qualifiers {
            match (fact(qualifier), qualifier.strip_prefix("of_")) {
                (Some(fact), _) => facts.push(fact),
                (_, Some(name)) => mode = format!("s.mode({name})"),
                _ if self.modes.get(qualifier).is_some() => mode = format!("Mode::{qualifier}"),
                _ => return Err(node.line.error(format!("unknown qualifier `{qualifier}`"))),
            }
        }
        let args = self.operands(code, operands, &mode)?.join(", ");
        let variant = code.map_or_else(|| head.text().map(Into::into), |code| Ok(format!("Code::{}", code.variant)))?;
        let facts = if facts.is_empty() { "Facts::empty()".into() } else { facts.join(" | ") };
        Ok(self.temporary(&if code.is_some_and(|code| code.is("CONVERSION")) {
            format!("{{ let mode = {mode}; s.convert({variant}, mode, {args}) }}")
        } else {
            format!("{{ let (code, facts) = ({variant}, {facts}); s.build(code, &[{args}], facts) }}")
        }))
    }

    /// An integer takes the mode of the operand beside it.
    fn operands(&mut self, code: Option<&Code>, operands: &[Node], mode: &str) -> Result<Vec<String>> {
        let own_mode = |index: usize| match (code.map(|code| code.name.as_str()), index) {
            (Some("ashift" | "ashiftrt" | "lshiftrt" | "rotate" | "rotatert"), 1) => Some("Mode::QI"),
            (Some("if_then_else"), 0) => Some("Mode::BI"),
            _ => None,
        };
        let (mut args, mut shared_mode) = (vec![String::new(); operands.len()], mode.to_string());
        let (integers, others): (Vec<_>, Vec<_>) =
            operands.iter().enumerate().partition(|(_, node)| integer(node).is_some());
        for (index, operand) in others.into_iter().chain(integers) {
            args[index] = self.value(operand, own_mode(index).unwrap_or(&shared_mode))?;
            if own_mode(index).is_none() {
                shared_mode = format!("s.mode({})", args[index]);
            }
        }
        Ok(args)
    }
}
