//! Warnings about valid code that is probably a mistake.
//!
//! The parser calls a `check_` method where it has the facts, and each begins by asking whether its warning is on. A
//! check that is in doubt stays silent, since a warning that gcc does not give would break a `-Werror` build.

mod calls;
mod conversions;
mod declarations;
mod flow;
mod formats;
mod operators;
mod ranges;
mod statements;
mod unused;

pub(crate) use declarations::{ArrayBounds, Omissions};

use crate::prelude::*;
use rustc_hash::FxHashSet;

/// What the warnings remember about the function being parsed.
#[derive(Default)]
pub(crate) struct FunctionWatch {
    /// Some code so far may be skipped or repeated.
    has_branched: bool,
    /// Until then, the variables declared without a value.
    uninitialized: FxHashSet<Decl>,
    /// The statements that stand for a fall-through comment or attribute.
    fallthroughs: FxHashSet<Stmt>,
    /// The last two `sizeof` expressions, each with its operand.
    measurements: [Option<(Expr, Expr)>; 2],
}

impl Parser<'_> {
    #[inline]
    fn warns(&self, warning: Warning) -> bool {
        self.diagnostics.is_on(warning)
    }

    fn is_from_macro(&self, loc: Loc) -> bool {
        self.reader.places.is_from_macro(loc)
    }

    fn unconverted(&self, mut expr: Expr) -> Expr {
        while let ExprKind::Convert(inner) = self.expr_kind(expr) {
            expr = inner;
        }
        expr
    }

    /// The variable that `place` is, or is a member or an element of.
    fn whole_variable(&self, mut place: Expr) -> Option<Decl> {
        loop {
            place = match self.expr_kind(place) {
                ExprKind::Name(decl) => return Some(decl),
                ExprKind::Member(whole, _) => whole,
                ExprKind::Deref(pointer) => self.pointed_place(pointer)?,
                _ => return None,
            }
        }
    }

    /// The place that `pointer` is the address of, give or take an offset.
    fn pointed_place(&self, mut pointer: Expr) -> Option<Expr> {
        loop {
            pointer = match self.expr_kind(pointer) {
                ExprKind::AddressOf(place) => return Some(place),
                ExprKind::Binary(BinaryOp::PointerAdd, base, _) => base,
                _ => return None,
            }
        }
    }
}
