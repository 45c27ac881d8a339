//! Conditions, as branches and as values.

use crate::function::Expander;
use crate::objects::{Operand, Shape, Typed};
use rucc_builtins::Builtin;
use rucc_modes::Mode;
use rucc_rtl::{Block, Code, Value};
use rucc_tree::constant::{AddressBase, Constant, evaluate};
use rucc_tree::{BinaryOp, DeclFlags, Expr, ExprKind, Type, TypeKind, UnaryOp};

/// How often `__builtin_expect` is taken to be right.
const EXPECTED: f32 = 0.9;

impl Expander<'_, '_> {
    /// Ends the current block by going to one block or the other. `chance` is that of the condition holding.
    pub fn branch_on(&mut self, condition: Expr, if_true: Block, if_false: Block, chance: Option<f32>) {
        let data = self.unit.exprs[condition];
        let outer_loc = std::mem::replace(&mut self.rtl.loc, data.loc);
        let inverse = chance.map(|chance| 1.0 - chance);
        match data.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => self.branch_on(operand, if_false, if_true, inverse),
            ExprKind::Binary(BinaryOp::Equal, operand, zero) if self.is_zero(zero) => {
                self.branch_on(operand, if_false, if_true, inverse);
            }
            ExprKind::Binary(BinaryOp::NotEqual, operand, zero) if self.is_zero(zero) => {
                self.branch_on(operand, if_true, if_false, chance);
            }
            ExprKind::Convert(operand) if self.keeps_truth(operand, data.ty) => {
                self.branch_on(operand, if_true, if_false, chance);
            }
            ExprKind::AndAlso(left, right) => {
                let next = self.rtl.new_block();
                self.branch_on(left, next, if_false, chance.map(f32::sqrt));
                self.enter(next);
                self.branch_on(right, if_true, if_false, chance.map(f32::sqrt));
            }
            ExprKind::OrElse(left, right) => {
                let (next, each) = (self.rtl.new_block(), inverse.map(|inverse| 1.0 - inverse.sqrt()));
                self.branch_on(left, if_true, next, each);
                self.enter(next);
                self.branch_on(right, if_true, if_false, each);
            }
            ExprKind::Conditional(test, first, second) => {
                let blocks @ [then, otherwise] = self.new_blocks();
                self.branch_on(test, then, otherwise, None);
                for (block, arm) in blocks.into_iter().zip([first, second]) {
                    self.enter(block);
                    self.branch_on(arm, if_true, if_false, chance);
                }
            }
            ExprKind::Comma(left, right) => {
                self.expr(left);
                self.branch_on(right, if_true, if_false, chance);
            }
            ExprKind::Builtin(Builtin::Expect, args) => {
                let args = args.as_slice(&self.unit.expr_lists);
                let chance =
                    self.expectation(args).map(|(expected, sure)| if expected != 0 { sure } else { 1.0 - sure });
                self.branch_on(args[0], if_true, if_false, chance);
            }
            _ => {
                let truth = self.simple_truth(condition);
                self.branch(truth, if_true, if_false, chance.or_else(|| self.expected_equality(condition)));
            }
        }
        self.rtl.loc = outer_loc;
    }

    /// Evaluates what `__builtin_expect` expects, and gives it with its probability if it is a constant.
    fn expectation(&mut self, args: &[Expr]) -> Option<(i64, f32)> {
        let expected = self.scalar(args[1]);
        Some((self.rtl.int_value(expected)?, self.confidence(args)))
    }

    fn confidence(&self, args: &[Expr]) -> f32 {
        args.get(2).and_then(|&given| self.literal(given)).map_or(EXPECTED, |given| given as f32 / 10_000.0)
    }

    /// The chance of `__builtin_expect(x, a) == b`, or of `!=`.
    fn expected_equality(&self, condition: Expr) -> Option<f32> {
        let ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), left, right) =
            self.unit.exprs[condition].kind
        else {
            return None;
        };
        let ExprKind::Builtin(Builtin::Expect, args) = self.unit.exprs[left].kind else { return None };
        let args = args.as_slice(&self.unit.expr_lists);
        let is_expected = (self.literal(args[1])? == self.literal(right)?) == (op == BinaryOp::Equal);
        Some(if is_expected { self.confidence(args) } else { 1.0 - self.confidence(args) })
    }

    pub fn literal(&self, expr: Expr) -> Option<i64> {
        match self.unit.exprs[expr].kind {
            ExprKind::Integer(value) => Some(value),
            _ => None,
        }
    }

    fn is_zero(&self, expr: Expr) -> bool {
        self.literal(expr) == Some(0)
    }

    /// Whether converting `operand` to `to` gives zero exactly when it is zero.
    fn keeps_truth(&self, operand: Expr, to: Type) -> bool {
        let from = self.type_of(operand);
        self.types.kind(to) == TypeKind::Bool
            || self.types.mode(from).is_int()
                && self.types.mode(to).is_int()
                && (self.types.precision(to) >= self.types.precision(from) || self.is_boolean(operand))
    }

    /// Whether an integer is plainly 0 or 1.
    fn is_boolean(&self, expr: Expr) -> bool {
        match self.unit.exprs[expr].kind {
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::AndAlso(..) | ExprKind::OrElse(..) => true,
            ExprKind::Binary(op, ..) => op.is_comparison() && self.types.mode(self.type_of(expr)).is_int(),
            ExprKind::Convert(operand) => self.is_boolean(operand),
            ExprKind::Builtin(Builtin::Expect, args) => self.is_boolean(args.as_slice(&self.unit.expr_lists)[0]),
            _ => false,
        }
    }

    fn constant_truth(&self, condition: Expr) -> Option<bool> {
        match evaluate(self.unit, condition)? {
            Constant::Integer(value) => Some(value != 0),
            Constant::Float(bits) => Some(bits & !self.types.mode(self.type_of(condition)).format().sign_bit() != 0),
            Constant::Address(AddressBase::Decl(decl), 0) => {
                (!self.unit.decls[decl].flags.intersects(DeclFlags::WEAK | DeclFlags::WEAKREF)).then_some(true)
            }
            Constant::Address(_, 0) => Some(true),
            _ => None,
        }
    }

    /// A condition as a BI, computed without looking into it for branches.
    fn simple_truth(&mut self, condition: Expr) -> Value {
        if let Some(truth) = self.constant_truth(condition) {
            return self.rtl.int(Mode::BI, truth.into());
        }
        match self.unit.exprs[condition].kind {
            ExprKind::Binary(op, left, right) if op.is_comparison() => {
                let (left, right) = (self.typed(left), self.typed(right));
                self.compare(op, left, right)
            }
            _ => {
                let value = self.typed(condition);
                self.test(Code::Ne, value)
            }
        }
    }

    /// Compares a scalar with zero, by `eq` or `ne`.
    pub fn test(&mut self, code: Code, operand: Typed) -> Value {
        match operand.value {
            Operand::Complex(real, imaginary) => {
                let [real, imaginary] = [real, imaginary].map(|part| self.test_value(code, part));
                self.rtl.binary(if code == Code::Ne { Code::Ior } else { Code::And }, real, imaginary)
            }
            Operand::Memory(object) => {
                let any_bits = self.wide_union(object, operand.ty);
                self.test_value(code, any_bits)
            }
            value => self.test_value(code, value.scalar()),
        }
    }

    fn test_value(&mut self, code: Code, value: Value) -> Value {
        let insn = self.rtl[value];
        if let Some(constant) = self.rtl.int_value(value) {
            return self.rtl.int(Mode::BI, ((constant != 0) == (code == Code::Ne)).into());
        }
        if insn.code == Code::ZeroExtend && code == Code::Ne && self.rtl.mode(self.rtl.arg(value, 0)) == Mode::BI {
            return self.rtl.arg(value, 0);
        }
        let zero = self.rtl.constant(insn.mode, 0);
        self.rtl.compare(code, value, zero)
    }

    /// The value of `&&` or `||`.
    pub fn logical_value(&mut self, left: Expr, right: Expr, is_or: bool, mode: Mode) -> Value {
        let ([undecided, decided], mut join) = (self.new_blocks(), self.new_join());
        let (if_true, if_false) = if is_or { (decided, undecided) } else { (undecided, decided) };
        self.branch_on(left, if_true, if_false, None);
        self.enter(undecided);
        let truth = self.simple_truth(right);
        let value = self.rtl.resize(truth, mode, false);
        self.arrive(&mut join, value);
        self.enter(decided);
        let value = self.rtl.int(mode, is_or.into());
        self.arrive(&mut join, value);
        self.merge(join, mode)
    }

    /// Expands each arm of `?:` with `arm`, which must end its block.
    pub fn choose(&mut self, test: Expr, arms: [Expr; 2], mut arm: impl FnMut(&mut Self, Expr)) {
        let blocks @ [then, otherwise] = self.new_blocks();
        self.branch_on(test, then, otherwise, None);
        for (block, expr) in blocks.into_iter().zip(arms) {
            self.enter(block);
            arm(self, expr);
        }
    }

    pub fn conditional(&mut self, whole: Expr, test: Expr, arms: [Expr; 2]) -> Operand {
        let ty = self.type_of(whole).unqualified();
        match self.shape(ty) {
            Shape::Scalar(mode) => {
                let mut join = self.new_join();
                self.choose(test, arms, |this, arm| {
                    let value = this.scalar(arm);
                    this.arrive(&mut join, value);
                });
                Operand::Scalar(self.merge(join, mode))
            }
            Shape::Void => {
                let after = self.rtl.new_block();
                self.choose(test, arms, |this, arm| {
                    this.expr(arm);
                    this.jump(after);
                });
                self.enter(after);
                Operand::Void
            }
            Shape::Complex(_) | Shape::Memory => {
                let result = self.temporary(ty);
                self.expr_into(whole, result);
                self.read(result, ty)
            }
        }
    }
}
