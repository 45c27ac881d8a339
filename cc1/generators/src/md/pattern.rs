//! Reads the vector of RTL in a definition: what it computes, its operands, and what it does to the flags.

use super::description::{Description, Predicate};
use crate::codes::Code;
use crate::reader::{Kind, Node};
use crate::{Line, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Input,
    /// The destination of the first or second `set`.
    Output(usize),
    Scratch,
}

#[derive(Clone)]
pub struct Operand {
    pub role: Role,
    pub mode: String,
    pub predicate: Predicate,
    pub constraint: String,
}

pub enum Expr {
    Operand(usize),
    Int(i64),
    Operation { code: Code, mode: Option<String>, args: Vec<Expr> },
}

impl Expr {
    pub fn operation_count(&self) -> i32 {
        match self {
            Self::Operation { args, .. } => 1 + args.iter().map(Self::operation_count).sum::<i32>(),
            _ => 0,
        }
    }
}

/// Something that the pattern does, by which it can be selected.
pub enum Root {
    /// An instruction of generic RTL, and which output takes its value.
    Insn { expr: Expr, output: usize },
    /// Sets the flags by comparing two operands or, given a code, by that operation on them.
    Flags { mode: String, code: Option<Code>, args: Vec<Expr> },
}

#[derive(Default)]
pub enum Flags {
    #[default]
    Kept,
    Clobbered,
    /// Set in this mode, as comparing operand 0 with zero would.
    OfResult(String),
}

#[derive(Default)]
pub struct Pattern {
    pub operands: Vec<Operand>,
    pub roots: Vec<Root>,
    pub flags: Flags,
    /// A `RegSet`, in Rust.
    pub clobbers: Option<String>,
}

impl Pattern {
    pub fn read(node: &Node, description: &Description) -> Result<Self> {
        let mut reader = Reader { description, operands: Vec::new(), outputs: 0, pattern: Self::default() };
        node.vector()?.iter().try_for_each(|element| reader.element(element))?;
        let missing = |number| node.line.error(format!("operand {number} is missing"));
        let operands = reader.operands.into_iter().enumerate().map(|(number, it)| it.ok_or_else(|| missing(number)));
        Ok(Self { operands: operands.collect::<Result<_>>()?, ..reader.pattern })
    }

    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        (0..self.operands.len()).filter(|&number| self.operands[number].role == Role::Input)
    }

    /// Whether an operand has the constraint `V`, which ties it to operand 0 only without AVX.
    pub fn has_vex_form(&self) -> bool {
        self.operands.iter().any(|operand| operand.constraint.contains('V'))
    }

    pub fn mode_of<'a>(&'a self, expr: &'a Expr) -> Option<&'a str> {
        match expr {
            Expr::Operand(number) => Some(&self.operands[*number].mode),
            Expr::Int(_) => None,
            Expr::Operation { mode, .. } => mode.as_deref(),
        }
    }
}

/// The number in `%1` or `(match_dup 1)`.
pub fn reference(node: &Node) -> Option<usize> {
    match &node.kind {
        Kind::Word(word) => word.strip_prefix('%')?.parse().ok(),
        Kind::List(parts) if node.head() == Some("match_dup") => parts.get(1)?.word().ok()?.parse().ok(),
        _ => None,
    }
}

/// The code called `name`, which must take `count` operands.
pub fn operation(description: &Description, name: &str, count: usize, line: &Line) -> Result<Code> {
    match description.codes.get(name) {
        None => Err(line.error(format!("unknown code `{name}`"))),
        Some(Code { arity: Some(arity), .. }) if *arity != count => {
            Err(line.error(format!("`{name}` takes {arity} operands, not {count}")))
        }
        Some(code) => Ok(code.clone()),
    }
}

struct Reader<'a> {
    description: &'a Description<'a>,
    /// `None` for a number that has not been defined yet.
    operands: Vec<Option<Operand>>,
    outputs: usize,
    pattern: Pattern,
}

/// The name, mode and arguments of `(name:MODE arguments...)`.
type Parts<'n> = (&'n str, Option<&'n str>, &'n [Node]);

impl Reader<'_> {
    fn parts<'n>(&self, node: &'n Node) -> Result<Parts<'n>> {
        let (head, args) = node.list()?.split_first().ok_or_else(|| node.line.error("empty list"))?;
        let (name, mode) = self.description.name_and_mode(head)?;
        Ok((name, mode, args))
    }

    fn element(&mut self, node: &Node) -> Result<()> {
        match self.parts(node)? {
            ("set", None, [destination, source]) => return self.set(destination, source),
            ("clobber", None, [Node { kind: Kind::Rust(registers), .. }]) => {
                self.pattern.clobbers = Some(registers.clone());
            }
            ("clobber", None, [what]) => match self.parts(what)? {
                ("reg", Some("CC"), _) => self.pattern.flags = Flags::Clobbered,
                ("match_scratch", ..) => _ = self.operand(what, Role::Scratch)?,
                _ => return Err(what.line.error("expected the flags or a scratch operand")),
            },
            _ => self.add_root(node, 0)?,
        }
        Ok(())
    }

    fn set(&mut self, destination: &Node, source: &Node) -> Result<()> {
        match self.parts(destination)? {
            ("reg", Some(mode), _) if self.pattern.roots.is_empty() => {
                let (name, _, args) = self.parts(source)?;
                let code = (name != "compare").then(|| operation(self.description, name, 2, &source.line));
                let root = Root::Flags { mode: mode.into(), code: code.transpose()?, args: self.exprs(args)? };
                self.pattern.roots.push(root);
            }
            ("reg", Some(mode), _) => self.pattern.flags = Flags::OfResult(mode.into()),
            ("mem", Some(mode), [address]) => {
                let code = operation(self.description, "store", 2, &destination.line)?;
                let args = vec![self.expr(address)?, self.expr(source)?];
                let expr = Expr::Operation { code, mode: Some(mode.into()), args };
                self.pattern.roots.push(Root::Insn { expr, output: 0 });
            }
            ("match_operand", ..) if self.outputs < 2 => {
                self.operand(destination, Role::Output(self.outputs))?;
                self.outputs += 1;
                self.add_root(source, self.outputs - 1)?;
            }
            _ => return Err(destination.line.error("only memory, the flags and two operands can be set")),
        }
        Ok(())
    }

    fn add_root(&mut self, node: &Node, output: usize) -> Result<()> {
        if node.head() == Some("unspec") {
            return self.exprs(&node.list()?[1..]).map(drop);
        }
        let expr = self.expr(node)?;
        if !matches!(self.pattern.roots.first(), Some(Root::Flags { .. })) {
            self.pattern.roots.push(Root::Insn { expr, output });
        }
        Ok(())
    }

    fn exprs(&mut self, nodes: &[Node]) -> Result<Vec<Expr>> {
        nodes.iter().map(|node| self.expr(node)).collect()
    }

    fn expr(&mut self, node: &Node) -> Result<Expr> {
        if let Some(number) = reference(node) {
            self.place(number);
            return Ok(Expr::Operand(number));
        }
        if let Kind::Word(word) = &node.kind {
            return word.parse().map(Expr::Int).map_err(|_| node.line.error(format!("unexpected `{word}`")));
        }
        match self.parts(node)? {
            ("match_operand", ..) => self.operand(node, Role::Input).map(Expr::Operand),
            (name, mode, args) => {
                let code = operation(self.description, name, args.len(), &node.line)?;
                Ok(Expr::Operation { code, mode: mode.map(Into::into), args: self.exprs(args)? })
            }
        }
    }

    /// Reads `(match_operand:MODE number "predicate" "constraint")`. A scratch has no predicate.
    fn operand(&mut self, node: &Node, role: Role) -> Result<usize> {
        let line = &node.line;
        let (_, Some(mode), [number, texts @ ..]) = self.parts(node)? else {
            return Err(line.error("an operand needs a mode and a number"));
        };
        let number = number.word()?.parse().ok().filter(|&number| number < 10);
        let number = number.ok_or_else(|| line.error("an operand's number is one digit"))?;
        let mut texts = texts.iter().map(Node::text);
        let predicate = match (role != Role::Scratch).then(|| texts.next()).flatten().transpose()? {
            None => Predicate::default(),
            Some(name) => (self.description.predicates.iter().find(|known| known.name == name).cloned())
                .ok_or_else(|| line.error(format!("unknown predicate `{name}`")))?,
        };
        let constraint = texts.next().transpose()?.unwrap_or_default().into();
        match self.place(number).replace(Operand { role, mode: mode.into(), predicate, constraint }) {
            None => Ok(number),
            Some(_) => Err(line.error(format!("operand {number} is defined twice"))),
        }
    }

    fn place(&mut self, number: usize) -> &mut Option<Operand> {
        self.operands.resize(self.operands.len().max(number + 1), None);
        &mut self.operands[number]
    }
}
