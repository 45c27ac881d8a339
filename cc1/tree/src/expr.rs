//! Expressions. Operands have been converted to the types that their operation works in.

use crate::{Decl, Label, Stmt, Type};
use cranelift_entity::{EntityList, ListPool, entity_impl};
use rucc_builtins::Builtin;
use rucc_tokens::Loc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Expr(u32);
entity_impl!(Expr, "expr");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StringId(u32);
entity_impl!(StringId, "string");

#[derive(Clone, Copy, Debug)]
pub struct ExprData {
    pub kind: ExprKind,
    pub ty: Type,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    /// `~`, which conjugates a complex number.
    Complement,
    /// `!`, on any scalar.
    Not,
}

/// Both operands have the result's type, except: a shift's count is any integer (or a vector, beside a vector);
/// a comparison gives `int` (or a vector of 0 and -1); and one operand of complex `+ - * /` may be real.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// The pointer on the left, plus or minus the `long` count of elements on the right.
    PointerAdd,
    PointerSubtract,
    /// The elements between two pointers.
    PointerDifference,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Error,
    /// An integer, pointer or `_Bool` constant: the low 64 bits, extended as the type's signedness says.
    Integer(i64),
    /// Any other arithmetic constant, as the bytes of its object in `Unit::strings`.
    Bytes(StringId),

    // Things in memory. Used as an operand of anything but `AddressOf`, `Member`, `Real`, `Imaginary`, `Lane`, an
    // asm operand or the target of an assignment, each is read.
    /// A variable or function.
    Name(Decl),
    String(StringId),
    /// `a[i]` is `Deref(PointerAdd(a, i))`, and `p->m` is `Member(Deref(p), m)`.
    Deref(Expr),
    /// A field of the operand's record, by index. Anonymous members take one step each. The record may be an rvalue.
    Member(Expr, u32),
    /// An unnamed variable. An automatic one is initialized each time that this is evaluated.
    CompoundLiteral(Decl),
    Real(Expr),
    Imaginary(Expr),
    /// A vector's element, by a `long` index.
    Lane(Expr, Expr),

    /// `&x`, and the decay of an array or function. The operand may be an array inside an rvalue record.
    AddressOf(Expr),
    LabelAddress(Label),
    /// To the expression's type: between scalars, to `void`, between a vector and the same bytes otherwise typed.
    Convert(Expr),
    /// A vector with the scalar, of the element's type, in every lane.
    Splat(Expr),
    /// A complex number from its two parts.
    MakeComplex(Expr, Expr),
    Unary(UnaryOp, Expr),
    Binary(BinaryOp, Expr, Expr),
    /// `&&` and `||`, on any scalars.
    AndAlso(Expr, Expr),
    OrElse(Expr, Expr),
    Conditional(Expr, Expr, Expr),
    Comma(Expr, Expr),
    /// The value has the target's type.
    Assign(Expr, Expr),
    /// `op=`, `++` and `--`: stores `Convert(op(Convert(target), operand))`, with `op` giving type `work`.
    /// The target is evaluated once, and atomically if it is atomic.
    Update {
        op: BinaryOp,
        target: Expr,
        operand: Expr,
        work: Type,
        yields_old_value: bool,
    },
    /// The callee is a pointer to a function. Arguments are converted or promoted.
    Call(Expr, EntityList<Expr>),
    /// A builtin that is no library function. Its row in the table says what the arguments are.
    Builtin(Builtin, EntityList<Expr>),
    /// The operand points to the `va_list`'s record.
    VaArg(Expr),
    /// The size in bytes of a variable-length type, from the lengths already evaluated.
    VariableSize(Type),
    /// `({ ... })`: a block, and then the value, which is evaluated within that block's scope.
    Statements(Stmt, Option<Expr>),
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add | Self::PointerAdd => "+",
            Self::Subtract | Self::PointerSubtract | Self::PointerDifference => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
        }
    }
}

impl ExprKind {
    pub fn designates_object(self) -> bool {
        use ExprKind::*;
        matches!(
            self,
            Name(_) | String(_) | Deref(_) | Member(..) | CompoundLiteral(_) | Real(_) | Imaginary(_) | Lane(..)
        )
    }

    /// Visits the direct operands, but not what statements and initializers hold.
    #[inline]
    pub fn for_each_operand(self, lists: &ListPool<Expr>, mut visit: impl FnMut(Expr)) {
        use ExprKind::*;
        match self {
            Error | Integer(_) | Bytes(_) | Name(_) | String(_) | CompoundLiteral(_) | LabelAddress(_) => {}
            VariableSize(_) | Statements(_, None) => {}
            Deref(only) | Member(only, _) | Real(only) | Imaginary(only) | AddressOf(only) | Convert(only) => {
                visit(only)
            }
            Splat(only) | Unary(_, only) | VaArg(only) | Statements(_, Some(only)) => visit(only),
            Lane(left, right)
            | MakeComplex(left, right)
            | Binary(_, left, right)
            | AndAlso(left, right)
            | OrElse(left, right)
            | Comma(left, right)
            | Assign(left, right)
            | Update { target: left, operand: right, .. } => {
                visit(left);
                visit(right);
            }
            Conditional(condition, then, otherwise) => [condition, then, otherwise].into_iter().for_each(visit),
            Call(callee, arguments) => {
                visit(callee);
                arguments.as_slice(lists).iter().copied().for_each(visit);
            }
            Builtin(_, arguments) => arguments.as_slice(lists).iter().copied().for_each(visit),
        }
    }
}
