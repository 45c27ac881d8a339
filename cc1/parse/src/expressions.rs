//! Expressions (C17 6.5): how their nodes are made and folded. The modules below parse and check them.

mod assignment;
mod calls;
mod conditional;
mod constants;
mod conversions;
mod grammar;
mod literals;
mod operators;
mod places;
mod pointers;
mod primary;
mod sizes;

pub(crate) use assignment::Destination;

use crate::NESTING_LIMIT;
use crate::prelude::*;
use rucc_modes::real::Status;
use rucc_tree::constant::evaluate_node;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Traits: u16 {
        const LVALUE = 1;
        /// A floating constant as written, which an integer constant expression may cast.
        const FLOAT_LITERAL = 1 << 1;
        /// A null pointer constant cast to `void *`.
        const NULL_POINTER = 1 << 2;
        /// A `constexpr` object, or a member of one.
        const CONSTEXPR = 1 << 3;
        /// The answer of `__builtin_constant_p`.
        const CONSTANT_TEST = 1 << 4;

        /// The first mention of a variable that has no value yet.
        const UNINITIALIZED = 1 << 11;
        /// What a call has been folded or rewritten into.
        const CALL_RESULT = 1 << 12;
        // An expression takes the rest over from its operands.
        const EFFECTS = 1 << 5;
        /// It has an operand that no integer constant expression may have.
        const NOT_INTEGER_CONSTANT = 1 << 6;
        /// It has an operand that gcc allows in no constant expression, even unevaluated. A variable is not one.
        const NOT_CONSTANT = 1 << 7;
        /// It evaluates a comma, or an operation without a defined result.
        const NOT_CONSTANT_IF_EVALUATED = 1 << 8;
        const OVERFLOWED = 1 << 9;
        /// It has an assignment or a call that the source spells out.
        const MODIFIES = 1 << 10;

        const VARIABLE = Self::NOT_INTEGER_CONSTANT.bits() | Self::NOT_CONSTANT.bits();
        const OF_EVALUATION = Self::EFFECTS.bits() | Self::MODIFIES.bits()
            | Self::NOT_CONSTANT_IF_EVALUATED.bits() | Self::OVERFLOWED.bits();
        const INHERITED = Self::VARIABLE.bits() | Self::OF_EVALUATION.bits();
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Facts {
    traits: Traits,
    depth: u16,
    /// The operator that it is written with, unless that is within parentheses; else `Eof`.
    operator: TokenKind,
}

impl Parser<'_> {
    #[inline]
    pub(crate) fn type_of(&self, expr: Expr) -> Type {
        self.unit.exprs[expr].ty
    }

    pub(crate) fn loc_of(&self, expr: Expr) -> Loc {
        self.unit.exprs[expr].loc
    }

    #[inline]
    pub(crate) fn expr_kind(&self, expr: Expr) -> ExprKind {
        self.unit.exprs[expr].kind
    }

    #[inline]
    pub(crate) fn is_erroneous(&self, expr: Expr) -> bool {
        self.types().is_error(self.type_of(expr))
    }

    pub(crate) fn has_traits(&self, expr: Expr, any: Traits) -> bool {
        self.facts[expr].traits.intersects(any)
    }

    pub(crate) fn with_traits(&mut self, expr: Expr, traits: Traits) -> Expr {
        self.facts[expr].traits |= traits;
        expr
    }

    pub(crate) fn without_traits(&mut self, expr: Expr, traits: Traits) -> Expr {
        self.facts[expr].traits -= traits;
        expr
    }

    pub(crate) fn written_operator(&self, expr: Expr) -> TokenKind {
        self.facts[expr].operator
    }

    fn written_with(&mut self, expr: Expr, operator: TokenKind) -> Expr {
        self.facts[expr].operator = operator;
        expr
    }

    /// What using the value of `operand` passes on to the whole.
    pub(crate) fn traits_of_value(&self, operand: Expr) -> Traits {
        let ExprData { kind, ty, .. } = self.unit.exprs[operand];
        let traits = self.facts[operand].traits & Traits::INHERITED;
        match kind.designates_object() {
            true if ty.is_volatile() => traits | Traits::VARIABLE | Traits::EFFECTS,
            true if matches!(kind, ExprKind::CompoundLiteral(_)) => traits | Traits::VARIABLE,
            true => traits | Traits::NOT_INTEGER_CONSTANT,
            false => traits,
        }
    }

    /// The facts that follow from the operands.
    fn facts_for(&self, kind: ExprKind, ty: Type) -> Facts {
        use ExprKind::*;
        let mut facts = Facts { traits: Traits::empty(), depth: 0, operator: TokenKind::Eof };
        let reads_operands = !matches!(kind, AddressOf(_) | Member(..) | Real(_) | Imaginary(_));
        kind.for_each_operand(&self.unit.expr_lists, |operand| {
            let Facts { traits, depth, .. } = self.facts[operand];
            facts.traits |= if reads_operands { self.traits_of_value(operand) } else { traits & Traits::INHERITED };
            facts.depth = facts.depth.max(depth + 1);
        });
        if matches!(kind, Assign(..) | Update { .. } | Call(..) | VaArg(_) | Statements(..)) {
            facts.traits |= Traits::EFFECTS | Traits::MODIFIES | Traits::VARIABLE;
        }
        if !self.types().is_integer(ty) {
            facts.traits |= Traits::NOT_INTEGER_CONSTANT;
        }
        facts
    }

    fn push_node(&mut self, data: ExprData, facts: Facts) -> Expr {
        if facts.depth > NESTING_LIMIT {
            self.too_deep(data.loc);
            return self.error_node(data.loc);
        }
        self.deepest = self.deepest.max(facts.depth);
        self.facts.push(facts);
        self.unit.exprs.push(data)
    }

    pub(crate) fn node(&mut self, kind: ExprKind, ty: Type, loc: Loc) -> Expr {
        self.push_node(ExprData { kind, ty, loc }, self.facts_for(kind, ty))
    }

    pub(crate) fn place(&mut self, kind: ExprKind, ty: Type, loc: Loc) -> Expr {
        let place = self.node(kind, ty, loc);
        self.with_traits(place, Traits::LVALUE)
    }

    pub(crate) fn error_node(&mut self, loc: Loc) -> Expr {
        self.node(ExprKind::Error, Type::ERROR, loc)
    }

    /// Parses with `parse` the statements inside an expression, and gives the depth that they reach.
    fn measured<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> (T, u16) {
        let outer = std::mem::take(&mut self.deepest);
        let result = parse(self);
        let inner = self.deepest;
        self.deepest = outer.max(inner);
        (result, inner)
    }

    pub(crate) fn is_literal(&self, expr: Expr) -> bool {
        matches!(self.expr_kind(expr), ExprKind::Integer(_) | ExprKind::Bytes(_))
    }

    /// A node, or its value if the operands that it evaluates are literals.
    pub(crate) fn folded(&mut self, kind: ExprKind, ty: Type, loc: Loc) -> Expr {
        let mut facts = self.facts_for(kind, ty);
        let mut data = ExprData { kind, ty, loc };
        let mut is_foldable = true;
        match self.chosen_operand(kind) {
            Some((test, chosen, skipped)) => {
                is_foldable = chosen.is_none_or(|chosen| self.is_literal(chosen));
                let mut traits =
                    self.traits_of_value(test) | chosen.map_or(Traits::empty(), |chosen| self.traits_of_value(chosen));
                if self.has_traits(test, Traits::CONSTANT_TEST) && is_foldable {
                    traits -= Traits::VARIABLE;
                } else if let Some(skipped) = skipped.filter(|_| !self.has_traits(test, Traits::CONSTANT_TEST)) {
                    traits |= self.traits_of_value(skipped) - Traits::OF_EVALUATION;
                }
                facts.traits =
                    traits | if self.types().is_integer(ty) { Traits::empty() } else { Traits::NOT_INTEGER_CONSTANT };
            }
            None => kind.for_each_operand(&self.unit.expr_lists, |operand| is_foldable &= self.is_literal(operand)),
        }
        if is_foldable
            && let Some(evaluation) = evaluate_node(&self.unit, data, Reading::Constexpr)
            && self.may_fold_despite(evaluation.exceptions)
            && let Some(literal) = self.literal_kind(&evaluation.value, ty)
        {
            if evaluation.overflowed {
                self.report_overflow(data, facts.traits);
                facts.traits |= Traits::OVERFLOWED;
            }
            (data.kind, facts.depth) = (literal, 0);
        }
        self.push_node(data, facts)
    }

    /// For `&&`, `||` and `?:` with a literal test: the test, the operand that is evaluated, and the one that is not.
    fn chosen_operand(&self, kind: ExprKind) -> Option<(Expr, Option<Expr>, Option<Expr>)> {
        let (test, if_true, if_false) = match kind {
            ExprKind::AndAlso(test, other) => (test, Some(other), None),
            ExprKind::OrElse(test, other) => (test, None, Some(other)),
            ExprKind::Conditional(test, first, second) => (test, Some(first), Some(second)),
            _ => return None,
        };
        Some(if self.literal_truth(test)? { (test, if_true, if_false) } else { (test, if_false, if_true) })
    }

    pub(crate) fn literal_truth(&self, expr: Expr) -> Option<bool> {
        match self.expr_kind(expr) {
            ExprKind::Integer(value) => Some(value != 0),
            ExprKind::Bytes(_) => {
                let test = ExprData { kind: ExprKind::Convert(expr), ty: Type::BOOL, loc: Loc::UNKNOWN };
                Some(evaluate_node(&self.unit, test, Reading::Constexpr)?.value == Constant::Integer(1))
            }
            _ => None,
        }
    }

    /// An operation that raises a floating-point exception, or depends on the rounding mode, is left to run.
    pub(crate) fn may_fold_despite(&self, exceptions: Status) -> bool {
        let options = self.function_options();
        let traps = exceptions.intersects(Status::INVALID_OP | Status::DIV_BY_ZERO | Status::OVERFLOW);
        let rounds = exceptions.contains(Status::INEXACT);
        self.context.needs_constant
            || !(traps && options.has(Flag::TrappingMath) || rounds && options.has(Flag::RoundingMath))
    }

    fn report_overflow(&mut self, data: ExprData, inherited: Traits) {
        if self.is_evaluated() && !inherited.contains(Traits::OVERFLOWED) && !matches!(data.kind, ExprKind::Convert(_))
        {
            warning!(self, [Overflow], data.loc, "integer overflow in expression of type {}", self.quoted(data.ty));
        }
    }

    pub(crate) fn is_evaluated(&self) -> bool {
        !self.context.is_unevaluated && !self.context.is_skipped
    }

    pub(crate) fn function_options(&self) -> &rucc_options::FunctionOptions {
        self.functions.last().map_or(&self.pragmas.options, |function| &function.options)
    }

    fn literal_kind(&mut self, value: &Constant, ty: Type) -> Option<ExprKind> {
        match *value {
            Constant::Integer(value) if self.types().is_signed(ty) && i64::try_from(value).is_ok() => {
                Some(ExprKind::Integer(value as i64))
            }
            Constant::Integer(value) if !self.types().is_signed(ty) && u64::try_from(value).is_ok() => {
                Some(ExprKind::Integer(value as i64))
            }
            _ => Some(ExprKind::Bytes(self.unit.strings.push(value.to_bytes(&self.unit.types, ty)?.into()))),
        }
    }

    /// `value` involves no address.
    pub(crate) fn literal(&mut self, value: &Constant, ty: Type, loc: Loc) -> Expr {
        let kind = self.literal_kind(value, ty).unwrap_or(ExprKind::Error);
        self.node(kind, ty, loc)
    }

    pub(crate) fn integer(&mut self, value: i128, ty: Type, loc: Loc) -> Expr {
        self.literal(&Constant::Integer(value), ty, loc)
    }

    pub(crate) fn size_constant(&mut self, size: u64, loc: Loc) -> Expr {
        self.integer(size.into(), Type::SIZE, loc)
    }

    /// An unnamed variable.
    pub(crate) fn artificial(&mut self, kind: DeclKind, ty: Type, loc: Loc) -> Decl {
        let function = self.functions.last().map(|function| function.decl);
        let flags = DeclFlags::ARTIFICIAL | DeclFlags::DEFINED;
        self.unit.decls.push(DeclData { function, flags, ..DeclData::new(kind, None, ty, loc) })
    }

    pub(crate) fn variable(&mut self, decl: Decl, loc: Loc) -> Expr {
        self.place(ExprKind::Name(decl), self.unit.decls[decl].ty, loc)
    }

    /// A new local, and the expression that gives it `value`.
    pub(crate) fn saved(&mut self, value: Expr) -> (Decl, Expr) {
        let ExprData { ty, loc, .. } = self.unit.exprs[value];
        let local = self.artificial(DeclKind::Local(None), ty, loc);
        let target = self.variable(local, loc);
        let assignment = self.node(ExprKind::Assign(target, value), ty, loc);
        (local, self.without_traits(assignment, Traits::MODIFIES - self.facts[value].traits))
    }

    pub(crate) fn value_of(&mut self, decl: Decl, loc: Loc) -> Expr {
        self.node(ExprKind::Name(decl), self.unit.decls[decl].ty, loc)
    }

    /// An expression for `value` that may be used many times, after the effects that come with it.
    pub(crate) fn stabilized(&mut self, value: Expr) -> (Expr, Option<Expr>) {
        if self.is_literal(value) || self.functions.is_empty() || self.context.needs_constant {
            return (value, None);
        }
        let (local, assignment) = self.saved(value);
        (self.value_of(local, self.loc_of(value)), Some(assignment))
    }

    pub(crate) fn after(&mut self, effects: Option<Expr>, value: Expr) -> Expr {
        let ExprData { ty, loc, .. } = self.unit.exprs[value];
        effects.map_or(value, |effects| self.node(ExprKind::Comma(effects, value), ty, loc))
    }

    pub(crate) fn sequence(&mut self, first: Option<Expr>, second: Option<Expr>) -> Option<Expr> {
        second.map(|second| self.after(first, second)).or(first)
    }

    /// `expr`, if evaluating it does anything.
    pub(crate) fn effects_of(&self, expr: Expr) -> Option<Expr> {
        self.traits_of_value(expr).contains(Traits::EFFECTS).then_some(expr)
    }

    pub(crate) fn complex_of(&mut self, part: Type) -> Type {
        if self.types().is_error(part) {
            Type::ERROR
        } else {
            self.unit.types.intern(TypeKind::Complex(self.types().canonical(part)))
        }
    }
}
