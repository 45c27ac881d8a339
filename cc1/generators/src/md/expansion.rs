//! Compiles the replacement of a `define_expand`, which builds other RTL for the selector to go on with.

use super::description::{Definition, Description};
use super::listed;
use super::pattern::{operation, reference};
use crate::Result;
use crate::reader::{Kind, Node};
use std::fmt::Write;

/// Statements that leave the value of the last expression in `op0`. Those before it are `(set %N expression)`.
pub fn to_rust(definition: &Definition, replacement: &[Node], description: &Description) -> Result<String> {
    let mut builder = Builder { description, known: definition.pattern.inputs().collect(), code: String::new() };
    let (last, steps) = replacement.split_last().ok_or_else(|| definition.line.error("the replacement is empty"))?;
    for step in steps {
        let (Some("set"), [_, destination, source]) = (step.head(), step.list()?) else {
            return Err(step.line.error("expected `(set %N expression)`"));
        };
        builder.assign(reference(destination).ok_or_else(|| step.line.error("expected `%N`"))?, source)?;
    }
    if reference(last).is_some() {
        return Err(last.line.error("a replacement must end in an operation"));
    }
    builder.assign(0, last)?;
    Ok(builder.code)
}

struct Builder<'a> {
    description: &'a Description<'a>,
    /// The operands that have a value so far.
    known: Vec<usize>,
    code: String,
}

impl Builder<'_> {
    fn assign(&mut self, number: usize, source: &Node) -> Result<()> {
        let value = self.value(source)?;
        _ = write!(self.code, "let op{number} = {value}; ");
        self.known.push(number);
        Ok(())
    }

    fn value(&self, node: &Node) -> Result<String> {
        let line = &node.line;
        match reference(node) {
            Some(number) if self.known.contains(&number) => return Ok(format!("op{number}")),
            Some(number) => return Err(line.error(format!("operand {number} has no value here"))),
            None if let Kind::Rust(code) = &node.kind => return Ok(format!("{{ {code} }}")),
            None => {}
        }
        let (head, args) = node.list()?.split_first().ok_or_else(|| line.error("empty list"))?;
        let with_args = |call: String| {
            let args = listed(args.iter().map(|arg| self.value(arg)).collect::<Result<Vec<_>>>()?);
            Ok(format!("{{ let args = [{args}]; {call} }}"))
        };
        match (self.description.name_and_mode(head)?, args) {
            (("const", Some(mode)), [Node { kind: Kind::Word(bits) | Kind::Rust(bits), .. }]) => {
                Ok(format!("{{ let bits = i128::from({bits}); s.function.constant(Mode::{mode}, bits as u128) }}"))
            }
            ((name, None), _) if name.starts_with('@') => {
                let insn = self.description.insn(&name[1..], line)?;
                match insn.pattern.inputs().count() {
                    count if count == args.len() => with_args(format!("s.apply(id::{}, &args)", insn.constant())),
                    count => Err(line.error(format!("`{name}` takes {count} inputs, not {}", args.len()))),
                }
            }
            ((name, Some(mode)), _) => {
                let code = operation(self.description, name, args.len(), line)?.variant;
                with_args(format!("s.derive(Code::{code}, Mode::{mode}, &args)"))
            }
            ((name, None), _) => Err(line.error(format!("`{name}` needs a mode"))),
        }
    }
}
