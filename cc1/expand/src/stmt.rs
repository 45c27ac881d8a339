//! Statements and labels.

use crate::flow::RARELY;
use crate::function::Expander;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Block, Code, Insn};
use rucc_tokens::Loc;
use rucc_tree::{Expr, Label, Stmt, StmtKind};

/// Where `break` or `continue` goes, and how many guards are in scope there.
#[derive(Clone, Copy)]
pub(crate) struct Exit {
    pub block: Block,
    pub guards: usize,
}

impl Expander<'_, '_> {
    pub fn stmt(&mut self, stmt: Stmt) {
        let data = &self.unit.stmts[stmt];
        self.rtl.loc = data.loc;
        if matches!(data.kind, StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue) {
            self.mark_line();
        }
        match data.kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expr) => drop(self.expr(expr)),
            StmtKind::Block { .. } => self.scope(stmt, |_| ()),
            StmtKind::Declare(decl) => self.declare(decl),
            StmtKind::If(condition, then, otherwise) => self.if_statement(condition, then, otherwise),
            StmtKind::Loop { condition, step, body, tests_first, unroll } => {
                let head = self.rtl.new_block();
                self.rtl[head].unroll = unroll;
                self.loop_statement(head, condition, step, body, tests_first);
            }
            StmtKind::Switch(ref switch) => self.switch(switch),
            StmtKind::Label(label) => self.place_label(label),
            StmtKind::Goto(label) => self.goto(label),
            StmtKind::ComputedGoto(target) => self.computed_goto(target),
            StmtKind::Break => self.take_exit(self.break_exit),
            StmtKind::Continue => self.take_exit(self.continue_exit),
            StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Asm(ref asm) => self.asm(asm),
        }
        // The jump that may follow belongs to none of the statements within.
        if matches!(data.kind, StmtKind::Block { .. } | StmtKind::If(..) | StmtKind::Loop { .. } | StmtKind::Switch(_))
        {
            self.rtl.loc = Loc::UNKNOWN;
        }
    }

    /// Expands a block, and `last` before its variables go out of scope.
    pub fn scope<T>(&mut self, block: Stmt, last: impl FnOnce(&mut Self) -> T) -> T {
        let (outer_guards, outer_scope) = (self.guards.len(), self.shared_slots.open_scope());
        let end = if let StmtKind::Block { items, end } = self.unit.stmts[block].kind {
            let items = items.as_slice(&self.unit.stmt_lists);
            items.iter().for_each(|&item| self.stmt(item));
            self.note_homes(items, end);
            end
        } else {
            self.stmt(block);
            self.rtl.loc
        };
        let result = last(self);
        self.rtl.loc = end;
        self.leave_scopes(outer_guards);
        self.guards.truncate(outer_guards);
        self.shared_slots.close_scope(outer_scope);
        result
    }

    fn if_statement(&mut self, condition: Expr, then: Stmt, otherwise: Option<Stmt>) {
        let [if_true, if_false] = self.new_blocks();
        self.branch_on(condition, if_true, if_false, None);
        self.enter(if_true);
        self.stmt(then);
        let Some(otherwise) = otherwise else { return self.fall_into(if_false) };
        let after = self.rtl.new_block();
        self.jump(after);
        self.enter(if_false);
        self.stmt(otherwise);
        self.fall_into(after);
    }

    fn loop_statement(
        &mut self,
        head: Block,
        condition: Option<Expr>,
        step: Option<Expr>,
        body: Stmt,
        tests_first: bool,
    ) {
        let [next, after] = self.new_blocks();
        // `do ... while (0)` is no loop.
        if tests_first || condition.and_then(|condition| self.literal(condition)) != Some(0) {
            self.start(head);
        }
        if let Some(condition) = condition.filter(|_| tests_first) {
            let first = self.rtl.new_block();
            self.branch_on(condition, first, after, None);
            self.enter(first);
        }
        let outer = (self.break_exit, self.continue_exit);
        (self.break_exit, self.continue_exit) = (Some(self.exit_to(after)), Some(self.exit_to(next)));
        self.stmt(body);
        (self.break_exit, self.continue_exit) = outer;
        self.fall_into(next);
        if let Some(step) = step {
            self.expr(step);
        }
        match condition.filter(|_| !tests_first) {
            Some(condition) if self.literal(condition) == Some(0) => {}
            Some(condition) => self.branch_on(condition, head, after, None),
            None => self.jump(head),
        }
        self.fall_into(after);
    }

    pub fn exit_to(&self, block: Block) -> Exit {
        Exit { block, guards: self.guards.len() }
    }

    fn take_exit(&mut self, exit: Option<Exit>) {
        let exit = exit.expect("the parser refuses a stray break or continue");
        self.leave_scopes(exit.guards);
        self.jump(exit.block);
    }

    pub fn label_block(&mut self, label: Label) -> Block {
        *self.labels.entry(label).or_insert_with(|| self.rtl.new_block())
    }

    /// Labels with no code between them share a block.
    fn place_label(&mut self, label: Label) {
        let (current, data) = (self.rtl.block, &self.unit.labels[label]);
        let is_plain = !data.is_address_taken && !data.is_cold;
        if is_plain
            && self.labelled == Some(current)
            && self.rtl[current].insns.iter().all(|&insn| self.rtl.code(insn) == Code::Line)
        {
            self.labels.entry(label).or_insert(current);
        }
        let block = self.label_block(label);
        if block != current {
            self.start(block);
        }
        self.labelled = Some(block);
        self.mark_line();
    }

    fn mark_line(&mut self) {
        if self.cx.options.has(Flag::TestCoverage) {
            self.rtl.emit(Insn::new(Code::Line, Mode::VOID, &[]));
        }
    }

    pub fn goto(&mut self, label: Label) {
        let data = &self.unit.labels[label];
        if data.function != self.decl {
            return self.nonlocal_goto(label);
        }
        let mut around_label = std::iter::successors(data.guard, |&guard| self.unit.decls[guard].outer_guard);
        let shared = around_label.find_map(|decl| self.guards.iter().rposition(|guard| guard.variable == decl));
        self.leave_scopes(shared.map_or(0, |index| index + 1));
        let block = self.label_block(label);
        self.jump(block);
    }

    fn computed_goto(&mut self, target: Expr) {
        let address = self.scalar(target);
        if self.is_dead() {
            return;
        }
        let (block, phi) = *self.dispatch.get_or_insert_with(|| {
            let block = self.rtl.new_block();
            (block, self.rtl.new_phi(block, Mode::POINTER, &[]))
        });
        self.jump(block);
        self.rtl.push_phi_arg(phi, address);
    }

    /// Gives the labels whose address is taken their symbols, and the dispatch block its successors.
    pub fn finish_labels(&mut self) {
        let mut landings = Vec::new();
        for &label in &self.body.labels {
            let data = &self.unit.labels[label];
            if data.is_cold {
                let block = self.label_block(label);
                self.mark_cold(block);
            }
            if !data.is_address_taken {
                continue;
            }
            let (symbol, mut block) = (self.cx.label(label), self.label_block(label));
            if self.dispatch.is_some() {
                let landing = self.rtl.new_block();
                (self.rtl.block, self.rtl.loc) = (landing, data.loc);
                self.jump(std::mem::replace(&mut block, landing));
                landings.push(landing);
            }
            self.rtl[block].label = Some(symbol);
            self.rtl.labels.push(symbol);
        }
        // With no label to go to, the dispatch block is left ending in `unreachable`.
        if let Some((block, target)) = self.dispatch.filter(|_| !landings.is_empty()) {
            self.rtl.block = block;
            self.end(Insn::new(Code::IndirectJump, Mode::VOID, &[target]), &landings);
        }
    }

    /// Makes the branches that lead straight to `block` unlikely to.
    fn mark_cold(&mut self, block: Block) {
        for mut edge in self.rtl[block].preds.clone() {
            if let ([_], &[earlier]) = (&self.rtl[edge.block].succs[..], &self.rtl[edge.block].preds[..]) {
                edge = earlier;
            }
            if self.rtl.code(self.rtl[edge.block].terminator) == Code::Branch {
                let edges = &mut self.rtl[edge.block].succs;
                edges[edge.index as usize].probability = Some(RARELY);
                edges[1 - edge.index as usize].probability = Some(1.0 - RARELY);
            }
        }
    }
}
