//! The constant evaluator: one walk over an expression, for every kind of constant that C and gcc know.

mod arithmetic;
mod builtins;
mod identities;
pub mod math;
mod memory;

use crate::*;
use num_bigint::BigInt;
use rucc_modes::real::{Category, Status};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressBase {
    Decl(Decl),
    String(StringId),
    Label(Label),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constant {
    /// An integer or a pointer without a base, extended as its type's signedness says.
    Integer(i128),
    /// The bits of a real floating value.
    Float(u128),
    /// A complex number, a vector or a `_BitInt` past 128 bits, as the bytes of its object.
    Bytes(Vec<u8>),
    Address(AddressBase, i64),
    LabelDifference(Label, Label, i64),
}

/// A value, and what happened on the way to it.
pub struct Evaluation {
    pub value: Constant,
    /// A signed operation or a conversion from floating point left the range of its type.
    pub overflowed: bool,
    pub exceptions: Status,
}

/// Which objects an evaluation may read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Only `constexpr` objects, as in an integer constant expression.
    Constexpr,
    /// Also string literals and `const` objects.
    ReadOnly,
    /// The same, and as in gcc's static initializers, two symbols are taken to be two objects.
    Initializer,
}

/// The value of `expr`, if it has one at compile or link time and evaluating it has no effect.
pub fn evaluate(unit: &Unit, expr: Expr) -> Option<Constant> {
    Evaluator::new(unit, Reading::ReadOnly).value(expr)
}

/// Succeeds on every piece of a static variable's initializer.
pub fn evaluate_initializer(unit: &Unit, expr: Expr) -> Option<Constant> {
    Evaluator::new(unit, Reading::Initializer).value(expr)
}

/// Evaluates a node, which need not be in the unit yet.
pub fn evaluate_node(unit: &Unit, node: ExprData, reading: Reading) -> Option<Evaluation> {
    let mut evaluator = Evaluator::new(unit, reading);
    let value = evaluator.node(node)?;
    Some(Evaluation { value, overflowed: evaluator.overflowed, exceptions: evaluator.exceptions })
}

/// The low bits of `value` that the integer type holds, extended as its signedness says.
pub fn wrap(types: &Types, value: i128, ty: Type) -> i128 {
    wrap_to_width(value, types.precision(ty), types.is_signed(ty))
}

pub fn wrap_to_width(value: i128, bits: u32, signed: bool) -> i128 {
    let spare = 128 - bits.clamp(1, 128);
    if signed { value << spare >> spare } else { ((value as u128) << spare >> spare) as i128 }
}

impl Constant {
    /// The bytes of an object of type `ty` with this value, unless it involves an address.
    pub fn to_bytes(&self, types: &Types, ty: Type) -> Option<Vec<u8>> {
        let size = (types.size(ty)? as usize).min(16);
        match self {
            Self::Integer(value) => Some(value.to_le_bytes()[..size].to_vec()),
            Self::Float(bits) => Some(bits.to_le_bytes()[..size].to_vec()),
            Self::Bytes(bytes) => Some(bytes.clone()),
            Self::Address(..) | Self::LabelDifference(..) => None,
        }
    }

    pub fn from_bytes(types: &Types, bytes: &[u8], ty: Type) -> Self {
        if bytes.len() > 16 || types.is_complex(ty) || !types.is_scalar(ty) {
            return Self::Bytes(bytes.to_vec());
        }
        let mut padded = [0; 16];
        padded[..bytes.len()].copy_from_slice(bytes);
        match types.kind(ty) {
            TypeKind::Float(kind) => Self::Float(u128::from_le_bytes(padded) & kind.mode().mask()),
            _ => Self::Integer(wrap(types, i128::from_le_bytes(padded), ty)),
        }
    }

    /// The mathematical value of an integer of any width.
    pub fn to_big(&self, types: &Types, ty: Type) -> Option<BigInt> {
        match self {
            Self::Integer(value) if types.is_signed(ty) => Some((*value).into()),
            Self::Integer(value) => Some((*value as u128).into()),
            Self::Bytes(bytes) if types.is_signed(ty) => Some(BigInt::from_signed_bytes_le(bytes)),
            Self::Bytes(bytes) => Some(BigInt::from_bytes_le(num_bigint::Sign::Plus, bytes)),
            _ => None,
        }
    }

    /// Wraps `value` into an integer type of any width.
    pub fn from_big(types: &Types, value: &BigInt, ty: Type) -> Self {
        let modulus = BigInt::from(1) << types.precision(ty);
        let mut wrapped: BigInt = value & (&modulus - 1);
        if types.is_signed(ty) && wrapped.bit(u64::from(types.precision(ty) - 1)) {
            wrapped -= modulus;
        }
        let mut bytes = wrapped.to_signed_bytes_le();
        bytes.resize(types.size(ty).unwrap_or(4) as usize, if wrapped < BigInt::ZERO { 0xff } else { 0 });
        Self::from_bytes(types, &bytes, ty)
    }
}

/// How many reads of `const` objects one evaluation may make, which also ends a chain of them that is circular.
const READ_BUDGET: u32 = 256;

struct Evaluator<'a> {
    unit: &'a Unit,
    types: &'a Types,
    reading: Reading,
    reads_left: u32,
    overflowed: bool,
    exceptions: Status,
}

/// A value with its type.
type Typed = (Constant, Type);

impl<'a> Evaluator<'a> {
    fn new(unit: &'a Unit, reading: Reading) -> Self {
        Self { unit, types: &unit.types, reading, reads_left: READ_BUDGET, overflowed: false, exceptions: Status::OK }
    }

    fn value(&mut self, expr: Expr) -> Option<Constant> {
        self.node(self.unit.exprs[expr])
    }

    fn typed(&mut self, expr: Expr) -> Option<Typed> {
        Some((self.value(expr)?, self.unit.exprs[expr].ty))
    }

    fn integer(&mut self, expr: Expr) -> Option<i128> {
        if let Constant::Integer(value) = self.value(expr)? { Some(value) } else { None }
    }

    fn is_true(&mut self, expr: Expr) -> Option<bool> {
        let value = self.typed(expr)?;
        self.truth(&value)
    }

    fn node(&mut self, node: ExprData) -> Option<Constant> {
        let ty = node.ty;
        let flag = |truth: bool| Constant::Integer(truth.into());
        Some(match node.kind {
            ExprKind::Integer(value) if self.types.is_signed(ty) => Constant::Integer(value.into()),
            ExprKind::Integer(value) => Constant::Integer((value as u64).into()),
            ExprKind::Bytes(bytes) => Constant::from_bytes(self.types, &self.unit.strings[bytes], ty),
            ExprKind::Name(_) | ExprKind::Deref(_) | ExprKind::Member(..) | ExprKind::CompoundLiteral(_) => {
                self.read(node)?
            }
            ExprKind::Real(whole) => self.component(whole, 0)?,
            ExprKind::Imaginary(whole) => self.component(whole, 1)?,
            ExprKind::Lane(vector, index) => {
                let index = self.integer(index)?.try_into().ok()?;
                self.component(vector, index)?
            }
            ExprKind::AddressOf(place) => self.address(self.unit.exprs[place])?,
            ExprKind::LabelAddress(label) => Constant::Address(AddressBase::Label(label), 0),
            ExprKind::Convert(operand) => {
                let operand = self.typed(operand)?;
                self.convert(operand, ty)?
            }
            ExprKind::Splat(lane) => {
                let lanes = vec![self.value(lane)?; self.types.lanes(ty)?.1 as usize];
                self.join(&lanes, ty)?
            }
            ExprKind::MakeComplex(real, imaginary) => {
                let parts = [self.value(real)?, self.value(imaginary)?];
                self.join(&parts, ty)?
            }
            ExprKind::Unary(UnaryOp::Not, operand) => flag(!self.is_true(operand)?),
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand)?;
                self.unary(op, operand, ty)?
            }
            ExprKind::Binary(op, left, right) => {
                match self.typed(left).and_then(|left| Some((left, self.typed(right)?))) {
                    Some((left, right)) => self.binary(op, left, right, ty)?,
                    None => self.despite_unknown_operand(node)?,
                }
            }
            ExprKind::AndAlso(left, right) | ExprKind::OrElse(left, right) => match self.is_true(left) {
                Some(truth) if truth == matches!(node.kind, ExprKind::OrElse(..)) => flag(truth),
                Some(_) => flag(self.is_true(right)?),
                None => self.despite_unknown_operand(node)?,
            },

            ExprKind::Conditional(condition, then, otherwise) => {
                let chosen = if self.is_true(condition)? { then } else { otherwise };
                self.value(chosen)?
            }
            ExprKind::Builtin(builtin, arguments) => {
                self.builtin(builtin, arguments.as_slice(&self.unit.expr_lists), ty)?
            }
            _ => return None,
        })
    }

    fn truth(&self, (value, ty): &Typed) -> Option<bool> {
        match value {
            Constant::Integer(value) => Some(*value != 0),
            Constant::Float(bits) => Some(self.types.mode(*ty).format().category(*bits) != Category::Zero),
            Constant::Bytes(_) if self.types.is_complex(*ty) => {
                self.split(value, *ty).iter().try_fold(false, |any, part| Some(any | self.truth(part)?))
            }
            Constant::Bytes(bytes) => Some(bytes.iter().any(|&byte| byte != 0)),
            Constant::Address(AddressBase::Decl(decl), _) if self.unit.decls[*decl].flags.contains(DeclFlags::WEAK) => {
                None
            }
            Constant::Address(..) => Some(true),
            Constant::LabelDifference(..) => None,
        }
    }

    /// The parts of a complex number or the lanes of a vector. Any other value is its own only part.
    fn split(&self, value: &Constant, ty: Type) -> Vec<Typed> {
        let component = self.types.component(ty);
        match (value, self.types.size(component)) {
            (Constant::Bytes(bytes), Some(size @ 1..)) => {
                let part = |bytes| (Constant::from_bytes(self.types, bytes, component), component);
                bytes.chunks(size as usize).map(part).collect()
            }
            _ => vec![(value.clone(), ty)],
        }
    }

    fn join(&self, parts: &[Constant], ty: Type) -> Option<Constant> {
        let component = self.types.component(ty);
        let parts: Option<Vec<_>> = parts.iter().map(|part| part.to_bytes(self.types, component)).collect();
        Some(Constant::Bytes(parts?.concat()))
    }

    fn component(&mut self, whole: Expr, index: usize) -> Option<Constant> {
        let (value, ty) = self.typed(whole)?;
        Some(self.split(&value, ty).into_iter().nth(index)?.0)
    }
}

/// Whether a comparison holds between operands that are ordered so, or are unordered.
fn holds(op: BinaryOp, order: Option<Ordering>) -> bool {
    order.map_or(op == BinaryOp::NotEqual, |order| match op {
        BinaryOp::Equal => order.is_eq(),
        BinaryOp::NotEqual => order.is_ne(),
        BinaryOp::Less => order.is_lt(),
        BinaryOp::LessEqual => order.is_le(),
        BinaryOp::Greater => order.is_gt(),
        _ => order.is_ge(),
    })
}
