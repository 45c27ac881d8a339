//! Statements (C17 6.8). Each is added to the list of the open block, so a label is an item of its own.

mod asm;
mod jumps;
mod switches;

pub(crate) use jumps::{Jumps, LabelState};

use crate::attributes::{Attribute, AttributeList};
use crate::expressions::Destination;
use crate::prelude::*;
use cranelift_entity::EntityList;

impl Parser<'_> {
    fn add_statement(&mut self, kind: StmtKind, loc: Loc) -> Stmt {
        self.unit.stmts.push(StmtData { kind, loc })
    }

    pub(crate) fn push_statement(&mut self, kind: StmtKind, loc: Loc) -> Stmt {
        let statement = self.add_statement(kind, loc);
        self.items.push(statement);
        statement
    }

    /// Closes a block around the items from index `first` on.
    pub(crate) fn block_from(&mut self, first: usize, loc: Loc) -> Stmt {
        let items = EntityList::from_slice(&self.items[first..], &mut self.unit.stmt_lists);
        self.items.truncate(first);
        self.add_statement(StmtKind::Block { items, end: self.cursor.previous }, loc)
    }

    /// From after the opening brace to past the closing one.
    pub(crate) fn block_items(&mut self) -> Syntax<()> {
        let (opening, start, mut follows_statement) = (self.cursor.previous, self.depth(), false);
        while self.keyword() == Some(Keyword::Label) {
            if self.local_labels().is_err() {
                self.skip_statement(start);
            }
        }
        self.catch_up();
        while !self.eat(TokenKind::RightBrace) {
            if self.at(TokenKind::Eof) {
                return self.unclosed_block(opening);
            }
            if self.block_item(&mut follows_statement).is_err() {
                self.skip_statement(start);
            }
            self.catch_up();
        }
        Ok(())
    }

    fn block_item(&mut self, follows_statement: &mut bool) -> Syntax<()> {
        let mut attributes = AttributeList::new();
        let is_labelled = self.labels(&mut attributes)?;
        let loc = self.token.loc;
        if is_labelled && self.at(TokenKind::RightBrace) {
            pedantic!(self, before C23, self.cursor.previous, "label at end of compound statement");
            return Ok(());
        }
        if !self.at_declaration() {
            *follows_statement = true;
            return self.unlabelled_statement(&attributes);
        }
        if self.keyword() == Some(Keyword::Attribute) {
            self.gnu_attributes(&mut attributes)?;
            if self.at(TokenKind::Semicolon) {
                return self.unlabelled_statement(&attributes);
            }
        }
        if is_labelled {
            pedantic!(self, before C23, loc, "a label can only be part of a statement and a declaration is not a statement");
        }
        if std::mem::take(follows_statement) {
            if self.is_strict()
                && !self.is_since(Standard::C99)
                && self.options.warnings.requested(Warning::DeclarationAfterStatement) != Some(false)
            {
                violation!(self, loc, "ISO C90 forbids mixed declarations and code");
            } else {
                warning!(self, [DeclarationAfterStatement], loc, "ISO C90 forbids mixed declarations and code");
            }
        }
        self.declaration(attributes)
    }

    /// Reads any labels, and tells whether there were some. `attributes` gets those of what follows them.
    fn labels(&mut self, attributes: &mut AttributeList) -> Syntax<bool> {
        let mut is_labelled = false;
        loop {
            self.standard_attributes(attributes)?;
            if self.token.after_fallthrough_comment {
                self.allow_falling_through(true);
            }
            match self.keyword() {
                Some(Keyword::Case | Keyword::Default) => self.case_label()?,
                None if self.at(TokenKind::Identifier) && self.peek(1).kind == TokenKind::Colon => {
                    self.named_label(attributes)?
                }
                _ => return Ok(is_labelled),
            }
            attributes.clear();
            self.catch_up();
            is_labelled = true;
        }
    }

    /// A statement within another.
    fn substatement(&mut self) -> Syntax<Stmt> {
        self.catch_up();
        self.nested(|parser| {
            parser.implicit_block(|parser| {
                let mut attributes = AttributeList::new();
                parser.labels(&mut attributes)?;
                parser.gnu_attributes(&mut attributes)?;
                parser.unlabelled_statement(&attributes)
            })
        })
    }

    /// One statement for all that `parse` adds. Since C99 it has a scope of its own.
    fn implicit_block(&mut self, parse: impl FnOnce(&mut Self) -> Syntax<()>) -> Syntax<Stmt> {
        let (first, loc) = (self.items.len(), self.token.loc);
        if self.is_since(Standard::C99) {
            self.scoped(ScopeKind::Block, parse)?
        } else {
            parse(self)?
        }
        Ok(match self.items[first..] {
            [only] => {
                self.items.truncate(first);
                only
            }
            _ => self.block_from(first, loc),
        })
    }

    fn unlabelled_statement(&mut self, attributes: &AttributeList) -> Syntax<()> {
        for item in attributes {
            if item.attribute != Attribute::Fallthrough || !self.at(TokenKind::Semicolon) {
                self.ignore_attribute(item);
            } else if self.function().jumps.switches.is_empty() {
                error!(self, item.loc, "invalid use of attribute 'fallthrough'");
            } else {
                self.allow_falling_through(false);
            }
        }
        let loc = self.token.loc;
        let parse: fn(&mut Self) -> Syntax<()> = match self.keyword() {
            Some(Keyword::If) => Self::if_statement,
            Some(Keyword::Switch) => Self::switch_statement,
            Some(Keyword::While | Keyword::Do | Keyword::For) => Self::loop_statement,
            None if self.at(TokenKind::LeftBrace) => {
                let block = self.nested(Self::compound_statement)?;
                self.items.push(block);
                return Ok(());
            }
            _ => {
                self.simple_statement(loc)?;
                return self.expect(TokenKind::Semicolon).map(drop);
            }
        };
        let statement = self.implicit_block(parse)?;
        self.items.push(statement);
        Ok(())
    }

    /// A statement that a semicolon ends, up to that.
    fn simple_statement(&mut self, loc: Loc) -> Syntax<()> {
        let kind = match self.keyword() {
            None if self.at(TokenKind::Semicolon) => return Ok(()),
            Some(Keyword::Goto) => self.goto_statement()?,
            Some(keyword @ (Keyword::Break | Keyword::Continue)) => self.exit_statement(keyword == Keyword::Break),
            Some(Keyword::Return) => self.return_statement()?,
            Some(Keyword::Asm) => self.asm_statement()?,
            Some(Keyword::Else) => {
                error!(self, loc, "'else' without a previous 'if'");
                return Err(Abandoned);
            }
            _ => {
                let value = self.expression()?;
                let may_be_result =
                    self.peek(1).kind == TokenKind::RightBrace && self.peek(2).kind == TokenKind::RightParen;
                let value = if may_be_result { self.any_value(value) } else { self.discarded(value) };
                let statement = self.push_statement(StmtKind::Expr(value), loc);
                self.function().last_expression_statement = Some(statement);
                return Ok(());
            }
        };
        self.note_branching();
        self.push_statement(kind, loc);
        Ok(())
    }

    fn compound_statement(&mut self) -> Syntax<Stmt> {
        let (first, loc) = (self.items.len(), self.advance().loc);
        self.scoped(ScopeKind::Block, Self::block_items)?;
        Ok(self.block_from(first, loc))
    }

    /// The braces of a statement expression: the block, and the last statement's value.
    pub(crate) fn statements_with_value(&mut self) -> Syntax<(Stmt, Option<Expr>)> {
        let (first, loc) = (self.items.len(), self.advance().loc);
        self.scoped(ScopeKind::Block, |parser| {
            parser.function().jumps.enter_barrier(None, loc);
            parser.block_items()
        })?;
        let last = self.items[first..].last().copied();
        let value = match last
            .filter(|_| last == self.function().last_expression_statement)
            .map(|last| &self.unit.stmts[last].kind)
        {
            Some(&StmtKind::Expr(value)) => self.items.pop().map(|_| value),
            _ => None,
        };
        Ok((self.block_from(first, loc), value))
    }

    fn parenthesized_expression(&mut self) -> Syntax<Expr> {
        let loc = self.token.loc;
        Ok(self.parenthesized_or_skipped(Self::expression)?.unwrap_or_else(|| self.error_node(loc)))
    }

    fn parenthesized_condition(&mut self) -> Syntax<Expr> {
        let condition = self.parenthesized_expression()?;
        Ok(self.condition(condition))
    }

    fn if_statement(&mut self) -> Syntax<()> {
        let loc = self.advance().loc;
        let condition = self.parenthesized_condition()?;
        let (truth, first) = (self.literal_truth(condition), self.token);
        let then = self.skipped_if(truth == Some(false), Self::recovered_substatement);
        let mut otherwise = None;
        if self.eat_keyword(Keyword::Else) {
            self.check_empty_body(self.token, "else");
            otherwise = Some(self.skipped_if(truth == Some(true), Self::substatement)?);
        } else {
            self.check_empty_body(first, "if");
            self.check_dangling_else(first, then, loc);
            self.check_indentation("if", loc, first);
        }
        self.push_statement(StmtKind::If(condition, then, otherwise), loc);
        Ok(())
    }

    /// A statement that more of the enclosing one may follow.
    fn recovered_substatement(&mut self) -> Stmt {
        let start = self.depth();
        self.substatement().unwrap_or_else(|Abandoned| {
            self.skip_statement(start);
            self.add_statement(StmtKind::Empty, self.cursor.previous)
        })
    }

    fn loop_statement(&mut self) -> Syntax<()> {
        let (keyword, unroll, loc) = (self.keyword(), self.pragmas.unroll.take(), self.advance().loc);
        self.note_branching();
        let (mut condition, step) = match keyword {
            Some(Keyword::While) => (Some(self.parenthesized_condition()?), None),
            Some(Keyword::For) => self.parenthesized_or_skipped(Self::for_clauses)?.unwrap_or_default(),
            _ => (None, None),
        };
        self.function().jumps.loops += 1;
        let first = self.token;
        let body = self.recovered_substatement();
        if keyword != Some(Keyword::Do) {
            self.check_indentation(if keyword == Some(Keyword::For) { "for" } else { "while" }, loc, first);
        }
        self.function().jumps.loops -= 1;

        let tests_first = keyword != Some(Keyword::Do);
        if !tests_first {
            if !self.eat_keyword(Keyword::While) {
                return self.expected("'while'");
            }
            condition = Some(self.parenthesized_condition()?);
            self.expect(TokenKind::Semicolon)?;
        }
        self.push_statement(StmtKind::Loop { condition, step, body, tests_first, unroll }, loc);
        Ok(())
    }

    /// Adds the first clause to the block, and gives the condition and the step.
    fn for_clauses(&mut self) -> Syntax<(Option<Expr>, Option<Expr>)> {
        let loc = self.token.loc;
        if self.at_declaration() || self.at_standard_attributes() {
            self.declaration(AttributeList::new())?;
            self.check_loop_declarations(loc);
        } else if let Some(first) = self.optional_expression(TokenKind::Semicolon, Self::discarded)? {
            self.push_statement(StmtKind::Expr(first), loc);
            self.expect(TokenKind::Semicolon)?;
        } else {
            self.advance();
        }
        let condition = self.optional_expression(TokenKind::Semicolon, Self::condition)?;
        self.expect(TokenKind::Semicolon)?;
        Ok((condition, self.optional_expression(TokenKind::RightParen, Self::discarded)?))
    }

    fn optional_expression(&mut self, end: TokenKind, finish: fn(&mut Self, Expr) -> Expr) -> Syntax<Option<Expr>> {
        if self.at(end) { Ok(None) } else { self.expression().map(|value| Some(finish(self, value))) }
    }

    fn check_loop_declarations(&mut self, loc: Loc) {
        if !self.is_since(Standard::C99) {
            return error!(self, loc, "'for' loop initial declarations are only allowed in C99 or C11 mode");
        }
        if self.is_since(Standard::C23) {
            return;
        }
        for index in 0..self.scopes.current().len() {
            let binding = self.scopes.current()[index];
            let is_allowed = match binding.entity {
                Entity::Decl(decl, _) => {
                    matches!(self.unit.decls[decl].kind, DeclKind::Local(_))
                        || self.unit.decls[decl].flags.contains(DeclFlags::IMPLICIT)
                }
                entity => !matches!(entity, Entity::Tag(_)),
            };
            if !is_allowed {
                error!(
                    self,
                    loc,
                    "'{}' declared in 'for' loop initial declaration is not an automatic variable",
                    self.text(binding.name)
                );
            }
        }
    }

    fn exit_statement(&mut self, is_break: bool) -> StmtKind {
        let loc = self.advance().loc;
        let jumps = &self.function().jumps;
        match (is_break, jumps.loops > 0, !jumps.switches.is_empty()) {
            (true, false, false) => error!(self, loc, "break statement not within loop or switch"),
            (false, false, _) => error!(self, loc, "continue statement not within a loop"),
            _ => {}
        }
        if is_break { StmtKind::Break } else { StmtKind::Continue }
    }

    /// Unlike the rest of `-Wreturn-type`, this is on by default.
    fn report_mismatched_return(&mut self, loc: Loc, text: &str) {
        let option = self.options.warnings.requested(Warning::ReturnType).map(|_| Warning::ReturnType);
        report!(self, Severity::Required(option), loc, "{text}");
    }

    fn return_statement(&mut self) -> Syntax<StmtKind> {
        let (loc, result) = (self.advance().loc, self.function().result);
        let (value_loc, function) = (self.token.loc, self.function().decl);
        if self.unit.decls[function].flags.contains(DeclFlags::NORETURN) {
            warning!(self, loc, "function declared 'noreturn' has a 'return' statement");
        }
        let Some(value) = self.optional_expression(TokenKind::Semicolon, Self::rvalue)? else {
            if !self.types().is_void(result) && !self.types().is_error(result) && self.is_since(Standard::C99) {
                self.report_mismatched_return(loc, "'return' with no value, in function returning non-void");
            } else if !self.types().is_void(result) && !self.types().is_error(result) {
                warning!(self, [ReturnType], loc, "'return' with no value, in function returning non-void");
            }
            return Ok(StmtKind::Return(None));
        };
        if !self.types().is_void(result) {
            let value = self.convert_as_assigned(value, result, Destination::Return, value_loc);
            self.check_returned_address(value, value_loc);
            return Ok(StmtKind::Return(Some(value)));
        }
        match self.kind_of(self.type_of(value)) {
            TypeKind::Error => {}
            TypeKind::Void => {
                pedantic!(self, value_loc, "ISO C forbids 'return' with expression, in function returning void")
            }
            _ => self.report_mismatched_return(value_loc, "'return' with a value, in function returning void"),
        }
        Ok(StmtKind::Return(Some(self.convert(value, result))))
    }
}
