//! Compiles simplification rules into matchers.
//!
//! ```lisp
//! (simplify (plus (plus x #a) #b) (plus x {a.wrapping_add(b)}))
//! (simplify (ashiftrt x n) {s.is_nonnegative(x)} (lshiftrt x n))
//! ```
//!
//! A rule is a pattern, an optional condition in Rust, and a result. The first rule that fits applies.
//!
//! In a pattern, a name stands for any value (the same one if repeated), `#name` for a `const_int` as an `i64`, and a
//! number for that integer. Commutative operations are tried both ways round. An operation matches QI to DI, which for
//! a comparison is the mode of its operands, unless one of these follows it after a colon: a mode, `int` (BI and TI
//! too), `float` (scalars) or `any`. It may also take `nsw`, `exact` and `in_bounds` for those facts, `once` for having
//! no other use, `ordered` to be tried only as written, and `@name` to name its value.
//!
//! In a result, a number or a Rust block is an integer, in the mode that its place calls for. `(value {...})` is Rust
//! for an `Option<Value>`, and with `None` the next rule is tried. An operation takes the facts above, or a last operand
//! `[{...}]` that computes them. Its code may be a Rust block. A conversion gives the mode that its place calls for,
//! unless it names a mode or `of_NAME`.
//!
//! Rust code sees the simplifier `s`, the instruction `root`, and its `mode`.

mod matcher;
mod results;

use crate::codes::{Code, Codes};
use crate::iterators::Iterators;
use crate::modes::Modes;
use crate::reader::{self, Kind, Node};
use crate::{Line, Result, Source};

pub struct Rule {
    pub pattern: Operation,
    pub line: Line,
    condition: Option<String>,
    result: Node,
}

#[derive(Clone)]
pub enum Pattern {
    Any(String),
    Constant(String),
    Literal(i64),
    Operation(Operation),
}

#[derive(Clone)]
pub struct Operation {
    pub code: Code,
    /// What follows its name, without the colons.
    pub qualifiers: Vec<String>,
    pub operands: Vec<Pattern>,
}

/// Reads rule files in order, with their iterators expanded.
pub fn read(sources: &[Source], modes: &Modes, codes: &Codes) -> Result<Vec<Rule>> {
    let (mut iterators, mut rules) = (Iterators::new(modes, codes), Vec::new());
    for source in sources {
        for definition in reader::read(source)? {
            for expansion in iterators.expand(&definition)? {
                rules.push(read_rule(&expansion.node, codes)?);
            }
        }
    }
    Ok(rules)
}

/// The source of `fn apply_rules(s: &mut Simplifier, root: Value) -> Option<Value>`.
pub fn compile(sources: &[Source], modes: &Modes, codes: &Codes) -> Result<String> {
    matcher::to_rust(&read(sources, modes, codes)?, modes, codes)
}

fn read_rule(node: &Node, codes: &Codes) -> Result<Rule> {
    let (pattern, condition, result) = match (node.head(), node.list()?) {
        (Some("simplify"), [_, pattern, result]) => (pattern, None, result),
        (Some("simplify"), [_, pattern, condition, result]) => (pattern, Some(condition.text()?.into()), result),
        _ => return Err(node.line.error("expected (simplify PATTERN [CONDITION] RESULT)")),
    };
    Ok(Rule { pattern: read_operation(pattern, codes)?, line: node.line.clone(), condition, result: result.clone() })
}

fn read_pattern(node: &Node, codes: &Codes) -> Result<Pattern> {
    let Kind::Word(word) = &node.kind else { return read_operation(node, codes).map(Pattern::Operation) };
    Ok(match (word.parse(), word.strip_prefix('#')) {
        (Ok(number), _) => Pattern::Literal(number),
        (_, Some(name)) => Pattern::Constant(name.into()),
        _ => Pattern::Any(word.clone()),
    })
}

fn read_operation(node: &Node, codes: &Codes) -> Result<Operation> {
    let [head, operands @ ..] = node.list()? else { return Err(node.line.error("expected an operation")) };
    let (code, qualifiers) = read_head(head, operands.len(), codes)?;
    let operands = operands.iter().map(|operand| read_pattern(operand, codes)).collect::<Result<_>>()?;
    Ok(Operation { code: code.clone(), qualifiers, operands })
}

fn read_head<'c>(head: &Node, operand_count: usize, codes: &'c Codes) -> Result<(&'c Code, Vec<String>)> {
    let mut parts = head.word()?.split(':');
    let name = parts.next().unwrap_or_default();
    let code = codes.get(name).ok_or_else(|| head.line.error(format!("unknown operation `{name}`")))?;
    if code.arity != Some(operand_count) {
        return Err(head.line.error(format!("`{name}` does not take {operand_count} operands")));
    }
    Ok((code, parts.map(Into::into).collect()))
}

/// The Rust for a qualifier that names a fact.
fn fact(qualifier: &str) -> Option<&'static str> {
    match qualifier {
        "nsw" => Some("Facts::NO_OVERFLOW"),
        "exact" => Some("Facts::EXACT"),
        "in_bounds" => Some("Facts::IN_BOUNDS"),
        _ => None,
    }
}
