//! Where control can get to in a finished function: its end without a `return`, or a `case` from the one before.

use crate::prelude::*;
use rucc_builtins::Builtin;
use rucc_tree::constant::evaluate;

/// One walk over a body, in the order of its text.
struct Flow<'p, 'a> {
    parser: &'p Parser<'a>,
    is_reachable: bool,
    /// The last statement since the last label, if falling from it into a `case` looks like an accident.
    last: Option<Loc>,
    /// Control has fallen from this statement into a `case`, which matters unless a jump comes next.
    fallen: Option<Loc>,
    accidents: Vec<Loc>,
    is_switch_reachable: bool,
    /// A reachable `break` or `continue` leaves the innermost statement that takes it.
    has_break: bool,
    has_continue: bool,
}

impl Parser<'_> {
    /// Marks the place of a fall-through attribute, or of a comment that says the same.
    pub(crate) fn allow_falling_through(&mut self, is_comment: bool) {
        let strictness = self.options.warnings.strictness(Warning::ImplicitFallthrough);
        if self.warns(Warning::ImplicitFallthrough) && !(is_comment && strictness == Some(5)) {
            let marker = self.push_statement(StmtKind::Empty, self.token.loc);
            self.function().watch.fallthroughs.insert(marker);
        }
    }

    /// The closing brace has just been passed.
    pub(crate) fn check_function_body(&mut self, body: Stmt) {
        if !self.warns(Warning::ReturnType) && !self.warns(Warning::ImplicitFallthrough)
            || self.diagnostics.has_errors() && !self.options.warnings.all_errors
        {
            return;
        }
        let mut flow = Flow {
            parser: self,
            is_reachable: true,
            last: None,
            fallen: None,
            accidents: Vec::new(),
            is_switch_reachable: false,
            has_break: false,
            has_continue: false,
        };
        flow.statement(body);
        let Flow { is_reachable, accidents, .. } = flow;
        // The lowest levels accept comments that the preprocessor does not mark.
        if !matches!(self.options.warnings.strictness(Warning::ImplicitFallthrough), Some(1 | 2)) {
            for loc in accidents {
                warning!(self, [ImplicitFallthrough], loc, "this statement may fall through");
            }
        }
        let (decl, result) = (self.function().decl, self.function().result);
        let DeclData { name, flags, .. } = self.unit.decls[decl];
        // gcc looks only at the inline functions that it compiles.
        let is_excused = flags.intersects(DeclFlags::NAKED | DeclFlags::NORETURN | DeclFlags::DECLARED_INLINE)
            || name.is_some_and(|name| self.is_hosted_main(name) && self.is_since(Standard::C99));
        if is_reachable && !is_excused && !self.types().is_void(result) && !self.types().is_error(result) {
            warning!(self, [ReturnType], self.cursor.previous, "control reaches end of non-void function");
        }
    }
}

impl Flow<'_, '_> {
    fn statement(&mut self, statement: Stmt) {
        let unit = &self.parser.unit;
        let StmtData { ref kind, loc } = unit.stmts[statement];
        match *kind {
            StmtKind::Block { items, .. } => {
                items.as_slice(&unit.stmt_lists).iter().for_each(|&item| self.statement(item))
            }
            StmtKind::Empty => {
                if self.parser.functions.last().is_some_and(|function| function.watch.fallthroughs.contains(&statement))
                {
                    (self.last, self.fallen) = (None, None);
                }
            }
            StmtKind::Declare(decl) if unit.decls[decl].initializer().is_none() => {}
            StmtKind::Declare(_) | StmtKind::Asm(_) => self.act(loc),
            StmtKind::Expr(value) => {
                if self.parser.effects_of(value).is_some() {
                    self.act(loc);
                    self.expression(value);
                }
            }
            StmtKind::Label(label) if unit.labels[label].name.is_some() => {
                self.is_reachable |= self.parser.label_states[label].is_used;
                (self.last, self.fallen) = (None, None);
            }
            StmtKind::Label(_) => {
                self.fallen = self.last.take().filter(|_| self.is_reachable).or(self.fallen);
                self.is_reachable |= self.is_switch_reachable;
            }
            StmtKind::If(condition, then, otherwise) => {
                self.act(loc);
                self.branch(
                    condition,
                    |flow| flow.statement(then),
                    |flow| otherwise.into_iter().for_each(|it| flow.statement(it)),
                );
                // gcc loses track of the statement within a compound condition.
                if matches!(self.parser.expr_kind(condition), ExprKind::AndAlso(..) | ExprKind::OrElse(..)) {
                    self.last = None;
                }
            }
            StmtKind::Loop { condition, body, tests_first, .. } => self.loop_statement(condition, body, tests_first),
            StmtKind::Switch(ref switch) => {
                self.act(loc);
                self.switch(switch);
            }
            StmtKind::Return(Some(_)) | StmtKind::ComputedGoto(_) => {
                self.act(loc);
                self.is_reachable = false;
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Goto(_) | StmtKind::Return(None) => {
                self.has_break |= self.is_reachable && matches!(kind, StmtKind::Break);
                self.has_continue |= self.is_reachable && matches!(kind, StmtKind::Continue);
                (self.is_reachable, self.fallen) = (false, None);
            }
        }
    }

    /// Passes a statement that does something.
    fn act(&mut self, loc: Loc) {
        self.accidents.extend(self.fallen.take());
        self.last = Some(loc);
    }

    fn truth(&self, condition: Expr) -> Option<bool> {
        match evaluate(&self.parser.unit, condition)? {
            Constant::Integer(value) => Some(value != 0),
            Constant::Address(..) => Some(true),
            _ => self.parser.literal_truth(condition),
        }
    }

    fn branch(&mut self, condition: Expr, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        self.expression(condition);
        let (was_reachable, last, truth) = (self.is_reachable, self.last, self.truth(condition));
        self.is_reachable &= truth != Some(false);
        then(self);
        let after_then = (self.is_reachable, self.last);
        (self.is_reachable, self.last) = (was_reachable && truth != Some(true), last);
        otherwise(self);
        if after_then.0 {
            self.last = if self.is_reachable { self.last.and(after_then.1).and(last) } else { after_then.1 };
            self.is_reachable = true;
        }
    }

    fn loop_statement(&mut self, condition: Option<Expr>, body: Stmt, tests_first: bool) {
        let outer = (std::mem::take(&mut self.has_break), std::mem::take(&mut self.has_continue));
        let truth = condition.map_or(Some(true), |condition| self.truth(condition));
        let tests_at_once = self.is_reachable && tests_first;
        // To gcc, such a loop begins with a jump.
        (self.last, self.fallen) =
            (self.last.filter(|_| truth.is_some()), self.fallen.filter(|_| !tests_first || truth == Some(true)));
        self.is_reachable &= !(tests_first && truth == Some(false));
        self.statement(body);
        let reaches_test = tests_at_once || self.is_reachable || self.has_continue;
        self.last = self.last.filter(|_| truth == Some(false) && !self.has_break && !self.has_continue);
        self.is_reachable = self.has_break || reaches_test && truth != Some(true);
        (self.has_break, self.has_continue) = outer;
    }

    fn switch(&mut self, switch: &Switch) {
        let (outer, was_reachable) = ((self.has_break, self.is_switch_reachable), self.is_reachable);
        let range = self.parser.range_of(switch.value);
        let covered: i128 = switch
            .cases
            .iter()
            .map(|case| (case.high.min(range.high).saturating_sub(case.low.max(range.low)) + 1).max(0))
            .sum();
        (self.has_break, self.is_switch_reachable, self.is_reachable) = (false, was_reachable, false);
        self.statement(switch.body);
        // With a constant, gcc knows which case runs.
        self.is_reachable = (self.is_reachable || self.has_break) && range.low != range.high
            || was_reachable && switch.default.is_none() && covered <= range.high - range.low;
        (self.last, self.fallen) = (None, None);
        (self.has_break, self.is_switch_reachable) = outer;
    }

    /// Finds the calls that do not return.
    fn expression(&mut self, expr: Expr) {
        let parser = self.parser;
        let kind = parser.expr_kind(expr);
        match kind {
            _ if !parser.has_traits(expr, Traits::EFFECTS) => {}
            ExprKind::Conditional(test, first, second) => {
                self.branch(test, |flow| flow.expression(first), |flow| flow.expression(second))
            }
            ExprKind::AndAlso(test, other) => self.branch(test, |flow| flow.expression(other), |_| {}),
            ExprKind::OrElse(test, other) => self.branch(test, |_| {}, |flow| flow.expression(other)),
            ExprKind::Statements(block, value) => {
                self.statement(block);
                value.into_iter().for_each(|value| self.expression(value));
            }
            ExprKind::Builtin(Builtin::Unreachable | Builtin::Trap | Builtin::Longjmp | Builtin::Return, _) => {
                self.is_reachable = false
            }
            ExprKind::Call(callee, _) if self.never_returns(callee) => self.is_reachable = false,
            _ => kind.for_each_operand(&parser.unit.expr_lists, |operand| self.expression(operand)),
        }
    }

    fn never_returns(&self, callee: Expr) -> bool {
        let parser = self.parser;
        parser.callee_decl(callee).is_some_and(|decl| parser.unit.decls[decl].flags.contains(DeclFlags::NORETURN))
            || crate::attributes::has(&parser.attributes_given_to(callee), crate::attributes::Attribute::NoReturn)
    }
}
