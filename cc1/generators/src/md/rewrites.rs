//! Compiles splits and peepholes, which match allocated instructions by name and replace them with others.

use super::description::{Description, Rewrite};
use super::listed;
use super::pattern::reference;
use crate::Result;
use crate::decision::{self, Case, Step};
use crate::reader::{Kind, Node};
use std::collections::BTreeMap;

/// A function that tries `rewrites` on the instructions that end a window, and returns how many it replaces.
pub fn to_rust(name: &str, rewrites: &[Rewrite], description: &Description) -> Result<String> {
    let cases = rewrites.iter().map(|rewrite| case(rewrite, description)).collect::<Result<Vec<_>>>()?;
    let tree = decision::to_rust(&cases);
    Ok(format!("pub fn {name}(w: &Window, out: &mut Replacement) -> Option<usize> {{\n{tree} None }}\n"))
}

fn case(rewrite: &Rewrite, description: &Description) -> Result<Case> {
    let mut steps = Vec::new();
    let mut values = BTreeMap::new();
    for (distance, node) in rewrite.sequence.iter().rev().enumerate() {
        let (name, args) = instruction(node, description)?;
        steps.push(Step::Switch(format!("w.name({distance})"), name));
        for (index, arg) in args.iter().enumerate() {
            let value = format!("w.operand({distance}, {index})");
            match reference(arg) {
                Some(number) if values.contains_key(&number) => {
                    steps.push(Step::Test(format!("{value} == {}", values[&number])));
                }
                Some(number) => _ = values.insert(number, value),
                None => steps.push(Step::Test(format!("{value} == {}", operand(arg, &values)?))),
            }
        }
    }
    steps.push(Step::Bind(values.iter().map(|(number, value)| format!("let op{number} = {value}; ")).collect()));
    steps.extend(rewrite.conditions.iter().cloned().map(Step::Test));
    let mut action = String::new();
    for node in &rewrite.replacement {
        let (_, args) = instruction(node, description)?;
        let id = description.insn(node.head().unwrap_or_default().trim_start_matches('@'), &node.line)?.constant();
        let args = listed(args.iter().map(|arg| operand(arg, &values)).collect::<Result<Vec<_>>>()?);
        action += &format!("out.push(id::{id}, &[{args}]); ");
    }
    match rewrite.sequence.len() {
        0 => Err(rewrite.line.error("there is nothing to match")),
        count => Ok(Case { steps, action: format!("{action}return Some({count});") }),
    }
}

/// Reads `(@name operands...)` or `(copy:MODE destination source)`, and gives the Rust pattern for its `Name`.
fn instruction<'n>(node: &'n Node, description: &Description) -> Result<(String, &'n [Node])> {
    let (head, args) = node.list()?.split_first().ok_or_else(|| node.line.error("empty list"))?;
    let (name, count) = match description.name_and_mode(head)? {
        ("copy", Some(mode)) => (format!("Name::Copy(Mode::{mode})"), 2),
        (name, _) => {
            let insn = description.insn(name.trim_start_matches('@'), &node.line)?;
            (format!("Name::Insn(id::{})", insn.constant()), insn.pattern.operands.len())
        }
    };
    match args.len() == count {
        true => Ok((name, args)),
        false => Err(node.line.error(format!("`{}` has {count} operands, not {}", head.word()?, args.len()))),
    }
}

fn operand(node: &Node, values: &BTreeMap<usize, String>) -> Result<String> {
    match (reference(node), &node.kind) {
        (Some(number), _) if values.contains_key(&number) => Ok(format!("op{number}")),
        (Some(number), _) => Err(node.line.error(format!("operand {number} has no value here"))),
        (None, Kind::Rust(code)) => Ok(code.clone()),
        (None, Kind::Word(word)) if word.parse::<i64>().is_ok() => Ok(format!("Operand::Imm({word})")),
        _ => Err(node.line.error("expected `%N`, a number or Rust code")),
    }
}
