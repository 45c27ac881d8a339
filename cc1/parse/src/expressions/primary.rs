//! Primary expressions: names, parentheses, statement expressions and generic selections.

use super::Facts;
use crate::attributes::Bearer;
use crate::prelude::*;

struct Association {
    /// `None` for `default`.
    ty: Option<Type>,
    value: Expr,
}

impl Parser<'_> {
    pub(super) fn primary_expression(&mut self) -> Syntax<Expr> {
        if self.at(TokenKind::Embedded) {
            self.spell_out_embedded();
        }
        let loc = self.token.loc;
        match (self.token.kind, self.keyword()) {
            (TokenKind::Identifier, None) if self.typedef_named(self.token).is_none() => self.name_expression(),
            (TokenKind::Number, _) => Ok(self.number()),
            (TokenKind::Character, _) => Ok(self.character()),
            (TokenKind::String, _) => Ok(self.string_literal()),
            (TokenKind::LeftParen, _) => {
                let inside = self.parenthesized_or_skipped(|parser| {
                    parser.nested(if parser.at(TokenKind::LeftBrace) {
                        Self::statement_expression
                    } else {
                        Self::expression
                    })
                })?;
                let inside = inside.unwrap_or_else(|| self.error_node(loc));
                Ok(self.written_with(inside, TokenKind::Eof))
            }
            (_, Some(Keyword::Generic)) => self.nested(Self::generic_selection),
            (_, Some(keyword @ (Keyword::Boolean(_) | Keyword::Nullptr))) => {
                self.advance();
                let ty = if keyword == Keyword::Nullptr { Type::NULLPTR } else { Type::BOOL };
                Ok(self.integer((keyword == Keyword::Boolean(true)).into(), ty, loc))
            }
            (_, Some(Keyword::FunctionName { is_gnu })) => Ok(self.function_name(is_gnu)),
            (_, Some(keyword)) => self.nested(|parser| parser.builtin_with_syntax(keyword)),
            _ => self.expected("expression"),
        }
    }

    fn name_expression(&mut self) -> Syntax<Expr> {
        let Token { name, loc, .. } = self.advance();
        let entity = self.scopes.find(name, Space::Ordinary);
        if let Some(Entity::Decl(decl, ty)) = entity {
            return Ok(self.reference(decl, ty, loc));
        }
        if let Some(builtin) = self.undeclared_builtin(name, loc) {
            return builtin;
        }
        if self.at(TokenKind::LeftParen) {
            let (decl, ty) = self.declare_implicitly(name, loc);
            return Ok(self.reference(decl, ty, loc));
        }
        match self.functions.last_mut() {
            _ if entity.is_some() => {}
            Some(function) => {
                if function.undeclared.insert(name) {
                    let advice = self.advice_on_name(name, false);
                    error!(self, loc, "'{}' undeclared (first use in this function){advice}", self.text(name));
                }
            }
            None => {
                let advice = self.advice_on_name(name, false);
                error!(self, loc, "'{}' undeclared here (not in a function){advice}", self.text(name));
                self.scopes.bind(name, Entity::Undeclared);
            }
        }
        Ok(self.error_node(loc))
    }

    /// A use of `decl`, which has type `ty` in this scope.
    pub(crate) fn reference(&mut self, decl: Decl, mut ty: Type, loc: Loc) -> Expr {
        let is_first_use = !self.unit.decls[decl].flags.contains(DeclFlags::REFERENCED);
        self.note_use(decl, loc);
        let function = self.functions.last().map(|function| function.decl);
        let data = &mut self.unit.decls[decl];
        match data.kind {
            DeclKind::Enumerator(value) => {
                let ty = data.ty;
                return self.integer(value, ty, loc);
            }
            DeclKind::Local(_)
                if data.function != function && data.function.is_some() && self.scopes.kind() != ScopeKind::File =>
            {
                data.flags |= DeclFlags::CAPTURED;
            }
            _ if data.linkage == Linkage::Internal && !self.context.is_unevaluated => {
                self.note_inline_fault(decl, loc, "used")
            }
            _ => {}
        }
        let DeclData { flags, ty: merged, .. } = self.unit.decls[decl];
        if self.types().is_function(ty) {
            return self.node(ExprKind::Name(decl), ty, loc);
        }
        if self.types().is_error(merged) {
            ty = Type::ERROR;
        }
        let variable = self.place(ExprKind::Name(decl), ty, loc);
        self.note_mention(decl, variable, is_first_use);
        if flags.contains(DeclFlags::CONSTEXPR) { self.with_traits(variable, Traits::CONSTEXPR) } else { variable }
    }

    pub(crate) fn note_use(&mut self, decl: Decl, loc: Loc) {
        let flags = self.unit.decls[decl].flags;
        let evaluated = if self.context.is_unevaluated { DeclFlags::empty() } else { DeclFlags::EVALUATED };
        self.unit.decls[decl].flags |= DeclFlags::REFERENCED | evaluated;
        if flags.contains(DeclFlags::BUILTIN) && !flags.contains(DeclFlags::REFERENCED) {
            self.confirm_builtin(decl);
        }
        if flags.contains(DeclFlags::WITHDRAWN) {
            self.report_withdrawn(Bearer::Decl(decl), self.unit.decls[decl].name, loc);
        }
        if evaluated.is_empty() && self.unit.decls[decl].linkage == Linkage::Internal {
            self.unevaluated_uses.push(decl);
        }
    }

    fn function_name(&mut self, is_gnu: bool) -> Expr {
        let Token { name, loc, .. } = self.advance();
        if self.functions.is_empty() && !(is_gnu && self.context.is_extension) {
            violation!(self, loc, "'{}' is not defined outside of function scope", self.text(name));
        } else if is_gnu || !self.is_since(Standard::C99) {
            pedantic!(self, loc, "ISO C does not support '{}' predefined identifier", self.text(name));
        }
        self.name_of_function(loc)
    }

    /// The array that `__func__` stands for.
    pub(crate) fn name_of_function(&mut self, loc: Loc) -> Expr {
        let function = self.functions.last();
        if let Some(array) = function.and_then(|function| function.name_array) {
            return self.variable(array, loc);
        }
        let string = match function.and_then(|function| self.unit.decls[function.decl].name) {
            Some(name) => self.string_of_name(name),
            None => self.add_string(b""),
        };
        let (size, element) =
            (self.unit.strings[string].len() as u64, self.unit.types.qualified(self.plain_char, Qualifiers::CONST));
        let pieces = vec![Piece { offset: 0, value: PieceValue::Bytes(string, size), is_byte_swapped: false }];
        let initializer = self.unit.initializers.push(InitializerData { pieces, extra_size: 0 });
        let ty = self.unit.types.array_of(element, ArrayLength::Fixed(size));
        let array = self.artificial(DeclKind::Static(Some(initializer)), ty, loc);
        self.raise_alignment(array, 1);
        if let Some(function) = self.functions.last_mut() {
            function.name_array = Some(array);
        }
        self.variable(array, loc)
    }

    /// From the opening brace.
    fn statement_expression(&mut self) -> Syntax<Expr> {
        let loc = self.token.loc;
        if self.functions.is_empty() || self.scopes.kind() != ScopeKind::Block {
            error!(self, loc, "braced-group within expression allowed only inside a function");
            self.advance();
            self.skip_to_closing_brace(self.depth())?;
            return Ok(self.error_node(loc));
        }
        pedantic!(self, loc, "ISO C forbids braced-groups within expressions");
        let (body, depth) = self
            .measured(|parser| parser.within(|context| context.needs_constant = false, Self::statements_with_value));
        let (block, value) = body?;
        let ty = value.map_or(Type::VOID, |value| self.type_of(value));
        let is_bare = matches!(self.unit.stmts[block].kind, StmtKind::Block { items, .. } if items.is_empty());
        if let Some(value) = value.filter(|&value| is_bare && self.is_literal(value)) {
            return Ok(self.with_traits(value, Traits::VARIABLE));
        }
        let kind = ExprKind::Statements(block, value);
        let facts = Facts { depth: depth + 1, ..self.facts_for(kind, ty) };
        Ok(self.push_node(ExprData { kind, ty, loc }, facts))
    }

    fn generic_selection(&mut self) -> Syntax<Expr> {
        let loc = self.advance().loc;
        pedantic!(self, before C11, loc, "{} does not support '_Generic'", self.older_standard());
        let mut associations = Vec::new();
        let (controlling, controlling_loc) = self.parenthesized(|parser| {
            let loc = parser.token.loc;
            let operand = parser.unevaluated(Self::assignment_expression)?;
            let operand = if parser.is_bit_field(operand) { operand } else { parser.ignored(operand) };
            let controlling = parser.type_of(operand).unqualified();
            parser.expect(TokenKind::Comma)?;
            parser.comma_separated(|parser| parser.generic_association(controlling, &mut associations))?;
            Ok((controlling, loc))
        })?;
        let matching =
            associations.iter().find(|item| item.ty.is_some_and(|ty| self.types().compatible(ty, controlling)));
        Ok(match matching.or(associations.iter().find(|item| item.ty.is_none())) {
            _ if self.types().is_error(controlling) => self.error_node(loc),
            Some(chosen) => chosen.value,
            None => invalid!(
                self,
                controlling_loc,
                "'_Generic' selector of type {} is not compatible with any association",
                self.quoted(controlling)
            ),
        })
    }

    fn generic_association(&mut self, controlling: Type, earlier: &mut Vec<Association>) -> Syntax<()> {
        let loc = self.token.loc;
        let ty = if self.eat_keyword(Keyword::Default) { None } else { Some(self.type_name()?.0) };
        let types = self.types();
        let is_like = |ty: Type, other: Option<Type>| {
            other.is_some_and(|other| !types.is_error(other) && types.compatible(ty, other))
        };
        let problem = match ty {
            None => earlier.iter().any(|item| item.ty.is_none()).then_some("duplicate 'default' case in '_Generic'"),
            Some(ty) if types.is_error(ty) => None,
            Some(ty) if types.is_function(ty) => Some("'_Generic' association has function type"),
            Some(ty) if !types.is_complete(ty) => Some("'_Generic' association has incomplete type"),
            Some(ty) if types.is_variably_modified(ty) => Some("'_Generic' association has variable length type"),
            Some(ty) => {
                earlier.iter().any(|item| is_like(ty, item.ty)).then_some("'_Generic' specifies two compatible types")
            }
        };
        let is_skipped = match ty {
            Some(_) => !is_like(controlling, ty),
            None => earlier.iter().any(|item| is_like(controlling, item.ty)),
        };
        if let Some(problem) = problem {
            error!(self, loc, "{problem}");
        }
        self.expect(TokenKind::Colon)?;
        let value = self.skipped_if(is_skipped, Self::assignment_expression)?;
        earlier.push(Association { ty, value });
        Ok(())
    }
}
