//! Reads the row of one intrinsic:
//!
//! ```text
//! [unrepeatable] [volatile] result name(parameter, ...[; scratch, ...]) : instruction
//! [unrepeatable] [macro] result name(parameter, ...) = C expression
//! ```

use crate::{Home, Parsed, Type};
use rucc_description::Line;

pub const BUILTIN_PREFIX: &str = "__builtin_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Below(u16),
    Scale,
    Count,
}

/// A result, parameter or scratch operand.
#[derive(Clone, Debug)]
pub struct Operand {
    pub ty: Type,
    pub name: String,
    /// One of `+%=!&`, from before the name.
    pub mark: Option<char>,
    /// The constraint letter after `@`.
    pub register: Option<char>,
    pub constant: Option<Constant>,
}

#[derive(Clone, Debug)]
pub enum Scratch {
    Register(Operand),
    /// A word of memory.
    Slot,
    AllVectors,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// A mnemonic, or a template of the machine description.
    Instruction(String),
    Expression(String),
}

#[derive(Clone, Debug)]
pub struct Intrinsic {
    pub name: String,
    pub line: Line,
    pub home: Home,
    /// Of its vectors, in bits.
    pub width: usize,
    pub result: Operand,
    pub params: Vec<Operand>,
    pub(crate) scratches: Vec<Scratch>,
    pub body: Body,
    pub is_volatile: bool,
    /// Its expression names each parameter once, and need not be a function.
    pub is_macro: bool,
    /// It can run on any arguments, and then does the same each time.
    pub is_repeatable: bool,
}

impl Intrinsic {
    pub(crate) fn read(text: &str, homes: &[Home; 2], line: &Line) -> Parsed<Self> {
        const SHAPE: &str = "expected `result name(parameters)`, and then `:` or `=`";
        let (head, rest) = text.split_once('(').ok_or(SHAPE)?;
        let (operands, body) = rest.split_once(')').ok_or(SHAPE)?;
        let body = match body.trim().split_at_checked(1) {
            Some((":", instruction)) => Body::Instruction(instruction.trim().into()),
            Some(("=", expression)) => Body::Expression(expression.trim().into()),
            _ => return Err(SHAPE.into()),
        };
        let [ref qualifiers @ .., result, name] = head.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(SHAPE.into());
        };
        if let Some(unknown) = qualifiers.iter().find(|word| !["macro", "unrepeatable", "volatile"].contains(word)) {
            return Err(format!("unknown qualifier `{unknown}`"));
        }
        let is_wide = name.starts_with("_mm256_") || (name.starts_with(BUILTIN_PREFIX) && name.ends_with("256"));
        let width = if is_wide { 256 } else { 128 };
        let (params, scratches) = operands.split_once(';').unwrap_or((operands, ""));
        let params = items(params).map(|text| read_params(text, width)).collect::<Parsed<Vec<_>>>()?.concat();
        if params.iter().rev().skip(1).any(|param| param.constant.is_some()) {
            return Err("only the last parameter can be a constant".into());
        }
        let result = read_result(result, width)?;
        let has_effects = result.ty.is_void() || params.iter().any(|param| param.ty.is_pointer);
        Ok(Self {
            name: name.into(),
            line: line.clone(),
            home: homes[usize::from(is_wide)].clone(),
            width,
            result,
            params,
            scratches: items(scratches).map(|text| read_scratch(text, width)).collect::<Parsed<_>>()?,
            body,
            is_volatile: has_effects || qualifiers.contains(&"volatile"),
            is_macro: qualifiers.contains(&"macro"),
            is_repeatable: !qualifiers.contains(&"unrepeatable"),
        })
    }

    /// What its last parameter must be.
    pub fn constant(&self) -> Option<Constant> {
        self.params.last()?.constant
    }

    /// Without `__builtin_`.
    pub(crate) fn builtin_name(&self) -> &str {
        self.name.strip_prefix(BUILTIN_PREFIX).unwrap_or(&self.name)
    }
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn without_register(text: &str) -> (&str, Option<char>) {
    text.split_once('@').map_or((text, None), |(text, letter)| (text, letter.chars().next()))
}

/// `[&]type[@register]`
fn read_result(text: &str, width: usize) -> Parsed<Operand> {
    let (text, register) = without_register(text);
    let (ty, mark) = (Type::read(text.trim_start_matches('&'), width)?, text.starts_with('&').then_some('&'));
    Ok(Operand { ty, name: String::new(), mark, register, constant: None })
}

/// `type [mark]name[@register][<range]`
fn read_operand(text: &str, width: usize) -> Parsed<Operand> {
    let (text, range) = text.split_once('<').map_or((text, None), |(text, range)| (text, Some(range)));
    let (text, register) = without_register(text);
    let name_start = text.rfind([' ', '*']).ok_or(format!("`{text}` needs a type and a name"))? + 1;
    let (ty, name) = text.split_at(name_start);
    let mark = name.chars().next().filter(|&mark| "+%=!".contains(mark));
    let name = name[usize::from(mark.is_some())..].into();
    Ok(Operand {
        ty: Type::read(ty.trim(), width)?,
        name,
        mark,
        register,
        constant: range.map(read_range).transpose()?,
    })
}

fn read_range(text: &str) -> Parsed<Constant> {
    match (text, text.parse()) {
        ("scale", _) => Ok(Constant::Scale),
        ("count", _) => Ok(Constant::Count),
        (_, Ok(limit @ 1..=256)) => Ok(Constant::Below(limit)),
        _ => Err(format!("`{text}` is not `scale`, `count` or a limit up to 256")),
    }
}

/// The names `rising` and `falling` stand for a parameter for each lane, from the lowest or from the highest.
fn read_params(text: &str, width: usize) -> Parsed<Vec<Operand>> {
    let operand = read_operand(text, width)?;
    let lanes =
        (0..width / 8 / operand.ty.base.size).map(|lane| Operand { name: format!("e{lane}"), ..operand.clone() });
    Ok(match operand.name.as_str() {
        "rising" => lanes.collect(),
        "falling" => lanes.rev().collect(),
        _ => vec![operand.clone()],
    })
}

fn read_scratch(text: &str, width: usize) -> Parsed<Scratch> {
    Ok(match text.split(' ').next() {
        Some("slot") => Scratch::Slot,
        Some("vectors") => Scratch::AllVectors,
        _ => Scratch::Register(read_operand(text, width)?),
    })
}
