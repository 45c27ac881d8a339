//! Labels and `goto`, and the scopes that no jump may enter.

use super::switches::OpenSwitch;
use crate::attributes::{Attribute, AttributeList};
use crate::prelude::*;

/// The scope of a variably modified `decl`, or else a statement expression.
#[derive(Clone, Copy)]
struct Barrier {
    decl: Option<Decl>,
    start: Loc,
    /// `None` while it is open.
    end: Option<Loc>,
    outer: Option<u32>,
}

/// The innermost barrier and guarded variable at some point.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    pub(super) barrier: Option<u32>,
    guard: Option<Decl>,
}

/// What the jumps of one function need.
#[derive(Default)]
pub(crate) struct Jumps {
    position: Position,
    barriers: Vec<Barrier>,
    by_name: FxHashMap<Name, Label>,
    named: Vec<Label>,
    gotos: Vec<(Label, Loc)>,
    pub(super) switches: Vec<OpenSwitch>,
    pub(super) loops: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct LabelState {
    is_defined: bool,
    pub is_used: bool,
    barrier: Option<u32>,
}

impl Jumps {
    pub fn position(&self) -> Position {
        self.position
    }

    pub fn enter_barrier(&mut self, decl: Option<Decl>, start: Loc) {
        let outer = self.position.barrier.replace(self.barriers.len() as u32);
        self.barriers.push(Barrier { decl, start, end: None, outer });
    }

    /// Gives the guarded variable that was innermost.
    pub fn enter_guard(&mut self, decl: Decl) -> Option<Decl> {
        self.position.guard.replace(decl)
    }

    pub fn leave_to(&mut self, outer: Position, end: Loc) {
        while let Some(index) = self.position.barrier.filter(|&index| Some(index) != outer.barrier) {
            let barrier = &mut self.barriers[index as usize];
            (barrier.end, self.position.barrier) = (Some(end), barrier.outer);
        }
        self.position = outer;
    }

    /// How messages name a barrier.
    pub(super) fn describe(&self, barrier: u32) -> &'static str {
        match self.barriers[barrier as usize].decl {
            Some(_) => "scope of identifier with variably modified type",
            None => "statement expression",
        }
    }
}

impl Parser<'_> {
    pub(super) fn new_label(&mut self, name: Option<Name>, loc: Loc) -> Label {
        let function = self.function().decl;
        let label = self.unit.labels.push(LabelData {
            name,
            function,
            guard: None,
            is_address_taken: false,
            is_nonlocal_target: false,
            is_cold: false,
            loc,
        });
        if name.is_some() {
            self.function().jumps.named.push(label);
        }
        label
    }

    /// `__label__ a, b;`
    pub(super) fn local_labels(&mut self) -> Syntax<()> {
        let loc = self.advance().loc;
        pedantic!(self, loc, "ISO C forbids label declarations");
        self.comma_separated(|parser| {
            let Token { name, loc, .. } = parser.identifier()?;
            if parser.scopes.find_here(name, Space::Label).is_some() {
                error!(parser, loc, "duplicate label declaration '{}'", parser.text(name));
            }
            let label = parser.new_label(Some(name), loc);
            parser.scopes.bind(name, Entity::Label(label));
            Ok(())
        })?;
        self.expect(TokenKind::Semicolon).map(drop)
    }

    fn function_label(&mut self, Token { name, loc, .. }: Token) -> Label {
        if let Some(&label) = self.function().jumps.by_name.get(&name) {
            return label;
        }
        let label = self.new_label(Some(name), loc);
        *self.function().jumps.by_name.entry(name).or_insert(label)
    }

    fn is_own_label(&self, label: Label) -> bool {
        self.functions.last().is_some_and(|function| function.decl == self.unit.labels[label].function)
    }

    fn label_named(&mut self, token: Token) -> Label {
        match self.scopes.find(token.name, Space::Label) {
            Some(Entity::Label(label)) => label,
            _ => self.function_label(token),
        }
    }

    pub(super) fn named_label(&mut self, attributes: &mut AttributeList) -> Syntax<()> {
        let token = self.advance();
        self.advance();
        let mut label = self.label_named(token);
        if !self.is_own_label(label) {
            label = self.function_label(token);
        }
        if self.label_states[label].is_defined {
            let message =
                Message::new(Severity::Error, token.loc, format!("duplicate label '{}'", self.text(token.name)));
            self.report(message.with_note(self.unit.labels[label].loc, "previous definition here"));
        } else {
            self.place_label(label, token.loc);
        }
        self.gnu_attributes(attributes)?;
        for item in attributes.iter() {
            match item.attribute {
                Attribute::Unused => self.label_states[label].is_used = true,
                Attribute::Cold => self.unit.labels[label].is_cold = true,
                Attribute::Fallthrough => self.allow_falling_through(false),
                Attribute::Hot => {}
                _ => self.ignore_attribute(item),
            }
        }
        Ok(())
    }

    pub(super) fn place_label(&mut self, label: Label, loc: Loc) {
        let Position { barrier, guard } = self.function().jumps.position;
        (self.unit.labels[label].guard, self.unit.labels[label].loc) = (guard, loc);
        self.label_states[label] = LabelState { is_defined: true, barrier, ..self.label_states[label] };
        self.note_branching();
        self.push_statement(StmtKind::Label(label), loc);
    }

    fn used_label(&mut self) -> Syntax<Label> {
        let token = self.identifier()?;
        let label = self.label_named(token);
        if !self.label_states[label].is_defined {
            self.unit.labels[label].loc = token.loc;
        }
        self.label_states[label].is_used = true;
        Ok(label)
    }

    /// Reads the name of a label that control may go to from here.
    pub(super) fn jump_target(&mut self) -> Syntax<Label> {
        let (loc, label) = (self.cursor.previous, self.used_label()?);
        if self.is_own_label(label) {
            self.function().jumps.gotos.push((label, loc));
        } else {
            self.unit.labels[label].is_nonlocal_target = true;
        }
        Ok(label)
    }

    pub(super) fn goto_statement(&mut self) -> Syntax<StmtKind> {
        let loc = self.advance().loc;
        if !self.eat(TokenKind::Star) {
            return self.jump_target().map(StmtKind::Goto);
        }
        pedantic!(self, loc, "ISO C forbids 'goto *expr;'");
        let target = self.expression()?;
        let target = self.rvalue(target);
        if !self.types().is_pointer(self.type_of(target))
            && !self.is_erroneous(target)
            && !self.is_null_pointer_constant(target)
        {
            error!(self, loc, "computed goto must be pointer type");
        }
        Ok(StmtKind::ComputedGoto(self.convert(target, Type::VOID_POINTER)))
    }

    /// `&&label`
    pub(crate) fn label_address(&mut self) -> Syntax<Expr> {
        let loc = self.advance().loc;
        if self.functions.is_empty() {
            let name = self.identifier()?.name;
            return Ok(invalid!(self, loc, "label '{}' referenced outside of any function", self.text(name)));
        }
        pedantic!(self, loc, "taking the address of a label is non-standard");
        let label = self.used_label()?;
        self.unit.labels[label].is_address_taken = true;
        Ok(self.node(ExprKind::LabelAddress(label), Type::VOID_POINTER, loc))
    }

    /// Checks the function's labels and jumps, and gives the named labels that it defines.
    pub(crate) fn finish_labels(&mut self) -> Vec<Label> {
        let mut jumps = std::mem::take(&mut self.function().jumps);
        for &(label, loc) in &jumps.gotos {
            let Some(index) = self.label_states[label].barrier else { continue };
            let Barrier { start, end, .. } = jumps.barriers[index as usize];
            if loc < start || end.is_some_and(|end| end < loc) {
                error!(self, loc, "jump into {}", jumps.describe(index));
            }
        }
        jumps.named.retain(|&label| {
            let (LabelData { name, loc, .. }, state) = (self.unit.labels[label], self.label_states[label]);
            match (state.is_defined, state.is_used) {
                (false, true) => error!(self, loc, "label '{}' used but not defined", self.text_or_anonymous(name)),
                (false, false) => warning!(
                    self,
                    [UnusedLabel],
                    loc,
                    "label '{}' declared but not defined",
                    self.text_or_anonymous(name)
                ),
                (true, false) => {
                    warning!(self, [UnusedLabel], loc, "label '{}' defined but not used", self.text_or_anonymous(name))
                }
                (true, true) => {}
            }
            state.is_defined
        });
        jumps.named
    }
}
