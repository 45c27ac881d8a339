//! Statements.

use crate::{Decl, Expr, StringId};
use cranelift_entity::{EntityList, entity_impl};
use rucc_tokens::{Loc, Name};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stmt(u32);
entity_impl!(Stmt, "stmt");

/// A named label, or the place of a `case` or `default`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label(u32);
entity_impl!(Label, "label");

#[derive(Clone, Copy)]
pub struct LabelData {
    pub name: Option<Name>,
    /// The function that it is in. A `goto` from another is non-local.
    pub function: Decl,
    /// The innermost guarded variable in scope at the label; see `DeclData::outer_guard`.
    pub guard: Option<Decl>,
    pub is_address_taken: bool,
    pub is_nonlocal_target: bool,
    pub is_cold: bool,
    pub loc: Loc,
}

pub struct StmtData {
    pub kind: StmtKind,
    pub loc: Loc,
}

/// Conditions are any scalar, compared with zero.
pub enum StmtKind {
    Empty,
    Expr(Expr),
    /// A scope. `end` is its closing brace.
    Block {
        items: EntityList<Stmt>,
        end: Loc,
    },
    /// Where a block-scope variable or nested function is defined: allocates and initializes it.
    Declare(Decl),
    If(Expr, Stmt, Option<Stmt>),
    /// `while`, `do` and `for`. A `for` statement's first clause stands before it, in a block around both.
    Loop {
        condition: Option<Expr>,
        step: Option<Expr>,
        body: Stmt,
        tests_first: bool,
        unroll: Option<u16>,
    },
    Switch(Box<Switch>),
    /// The position of a label. The statement that it labels is the next one in the block.
    Label(Label),
    Goto(Label),
    ComputedGoto(Expr),
    Break,
    Continue,
    /// The value has the function's result type, even when that is `void`.
    Return(Option<Expr>),
    Asm(Box<Asm>),
}

pub struct Switch {
    /// Promoted.
    pub value: Expr,
    /// Sorted in the order of the value's type, and disjoint.
    pub cases: Vec<Case>,
    pub default: Option<Label>,
    pub body: Stmt,
}

/// Bounds are converted to the switch's type, and extended as its signedness says.
pub struct Case {
    pub low: i128,
    pub high: i128,
    pub label: Label,
}

pub struct Asm {
    pub template: StringId,
    /// It has no colon, so `%` is an ordinary character.
    pub is_basic: bool,
    pub is_volatile: bool,
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<StringId>,
    pub labels: Vec<Label>,
}

pub struct AsmOperand {
    pub name: Option<Name>,
    pub constraint: StringId,
    /// An input is left an lvalue where it is one, so that it can be a memory operand.
    pub value: Expr,
}
