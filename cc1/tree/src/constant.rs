//! The constant evaluator.

use crate::{Decl, Expr, Label, StringId, Unit};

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
    /// A complex number, vector, wide `_BitInt` or record, as the bytes of its object.
    Bytes(Vec<u8>),
    Address(AddressBase, i64),
    LabelDifference(Label, Label, i64),
}

/// The value of `expr`, if it has one at compile or link time and evaluating it has no effect.
/// Succeeds on every piece of a static variable's initializer.
pub fn evaluate(_unit: &Unit, _expr: Expr) -> Option<Constant> {
    unimplemented!()
}
