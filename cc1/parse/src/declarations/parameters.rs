//! Parameter lists (C17 6.7.6.3).

use super::declarators::{Declarator, Naming};
use super::specifiers::{Position, Specifiers};
use crate::attributes::AttributeList;
use crate::keywords::Storage;
use crate::prelude::*;
use crate::scopes::Binding;

#[derive(Default)]
pub(super) struct ParameterList {
    pub is_prototype: bool,
    pub is_variadic: bool,
    pub decls: SmallVec<[Decl; 8]>,
    /// The identifier list of an old-style definition.
    pub names: Vec<Token>,
    /// The tags and enumerators declared among the parameters.
    pub other_bindings: Vec<Binding>,
    /// Evaluates the parameters' array lengths.
    pub effects: Option<Expr>,
    pub star_bound: Option<Loc>,
    pub bounds: crate::warnings::ArrayBounds,
    /// How many declarations the unit had before the list.
    pub first_decl: usize,
    pub first_expr: usize,
}

impl Parser<'_> {
    /// From after the opening parenthesis and `attributes`, to after the closing one.
    pub(super) fn parameter_list(
        &mut self,
        mut attributes: AttributeList,
        may_list_names: bool,
    ) -> Syntax<Box<ParameterList>> {
        let mut list = Box::new(ParameterList {
            first_decl: self.unit.decls.len(),
            first_expr: self.unit.exprs.len(),
            ..ParameterList::default()
        });
        self.gnu_attributes(&mut attributes)?;
        let is_name = self.at_identifier() && self.typedef_named(self.token).is_none();
        if self.at(TokenKind::RightParen) {
            list.is_prototype = self.is_since(Standard::C23);
        } else if may_list_names && is_name && matches!(self.peek(1).kind, TokenKind::Comma | TokenKind::RightParen) {
            self.comma_separated(|parser| match parser.typedef_named(parser.token) {
                Some(_) => parser.expected("')'"),
                None => parser.identifier().map(|name| list.names.push(name)),
            })?;
        } else {
            list.is_prototype = true;
            self.scoped(ScopeKind::Prototype, |parser| {
                parser.parameter_declarations(&mut list, attributes)?;
                parser.keep_other_bindings(&mut list);
                Ok(())
            })?;
            self.check_void_parameters(&mut list);
        }
        self.expect(TokenKind::RightParen)?;
        Ok(list)
    }

    fn parameter_declarations(&mut self, list: &mut ParameterList, mut attributes: AttributeList) -> Syntax<()> {
        loop {
            if self.at(TokenKind::Ellipsis) {
                if list.decls.is_empty() && !self.is_since(Standard::C23) {
                    error!(self, self.token.loc, "ISO C requires a named argument before '...'");
                }
                list.is_variadic = self.eat(TokenKind::Ellipsis);
                return Ok(());
            }
            self.parameter_declaration(list, std::mem::take(&mut attributes))?;
            let kind = self.token.kind;
            match kind {
                TokenKind::RightParen => return Ok(()),
                TokenKind::Comma => {}
                TokenKind::Semicolon if self.peek(1).kind != TokenKind::Eof => {
                    pedantic!(self, self.token.loc, "ISO C forbids forward parameter declarations");
                    for decl in list.decls.drain(..) {
                        self.unit.decls[decl].flags |= DeclFlags::IMPLICIT;
                    }
                }
                _ => return self.expected("';', ',' or ')'"),
            }
            self.advance();
        }
    }

    fn parameter_declaration(&mut self, list: &mut ParameterList, mut attributes: AttributeList) -> Syntax<()> {
        let has_attributes = !attributes.is_empty();
        self.standard_attributes(&mut attributes)?;
        let mut specifiers = self.specifiers(Position::Parameter, attributes)?;
        if specifiers.is_empty && !has_attributes {
            if !self.at_identifier() || self.scopes.decl(self.token.name).is_some() {
                return self.expected("declaration specifiers or '...'");
            }
            let token = self.advance();
            (specifiers.ty, specifiers.is_implicit_int) = (self.unknown_type_name(token), false);
        }
        let mut declarator = Declarator::default();
        self.declarator(Naming::Optional, &mut declarator)?;
        self.gnu_attributes(&mut declarator.attributes)?;
        if declarator.name.is_none() {
            declarator.loc = specifiers.loc;
        }
        let decl = self.declare_parameter(&specifiers, &mut declarator, list);
        list.decls.push(decl);
        Ok(())
    }

    pub(super) fn declare_parameter(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
        list: &mut ParameterList,
    ) -> Decl {
        let derived = self.derive(specifiers, declarator, Position::Parameter);
        let Declarator { name, loc, .. } = *declarator;
        self.check_parameter_specifiers(specifiers, name, loc);
        self.check_no_identifier_list(declarator, 0);
        list.effects = self.sequence(list.effects, derived.effects);
        list.star_bound = list.star_bound.or(derived.has_star_bound.then_some(loc));
        let ty = match self.kind_of(derived.ty) {
            TypeKind::Array(element, _) => {
                let pointer = self.unit.types.pointer_to(element);
                self.unit.types.qualified(pointer, derived.array_qualifiers)
            }
            TypeKind::Function(_) => self.unit.types.pointer_to(derived.ty),
            _ => derived.ty,
        };
        let earlier = name.and_then(|name| self.scopes.decl_here(name));
        let decl = match earlier {
            Some(forward) if self.unit.decls[forward].flags.contains(DeclFlags::IMPLICIT | DeclFlags::PARAMETER) => {
                forward
            }
            _ => {
                if let Some(earlier) = earlier {
                    self.report_conflict(
                        Severity::Error,
                        loc,
                        format!("redefinition of parameter '{}'", self.name_of(earlier)),
                        earlier,
                    );
                }
                self.unit.decls.push(DeclData::new(DeclKind::Local(None), name, ty, loc))
            }
        };
        let flags = &mut self.unit.decls[decl].flags;
        *flags = DeclFlags::PARAMETER;
        flags.set(DeclFlags::DECLARED_AS_ARRAY, self.unit.types.is_array(derived.ty));
        flags.set(DeclFlags::REGISTER, specifiers.storage == Some(Storage::Register));
        self.apply_attributes(decl, &declarator.attributes);
        if let TypeKind::Array(_, ArrayLength::Fixed(bound)) = self.kind_of(derived.ty) {
            list.bounds.push((list.decls.len(), bound, loc));
        }
        if let Some(name) = name {
            self.scopes.bind(name, Entity::Decl(decl, ty));
        }
        decl
    }

    fn check_parameter_specifiers(&mut self, specifiers: &Specifiers, name: Option<Name>, loc: Loc) {
        let subject = |parser: &Self| {
            name.map_or("unnamed parameter".to_owned(), |name| format!("parameter '{}'", parser.text(name)))
        };
        if specifiers.storage.is_some_and(|storage| storage != Storage::Register)
            || specifiers.is_thread_local
            || specifiers.is_constexpr
        {
            error!(self, loc, "storage class specified for {}", subject(self));
        }
        if specifiers.has_alignas {
            error!(self, loc, "alignment specified for {}", subject(self));
        }
        self.check_no_function_specifiers(specifiers, loc, subject);
    }

    pub(super) fn check_no_function_specifiers(
        &mut self,
        specifiers: &Specifiers,
        loc: Loc,
        subject: impl Fn(&Self) -> String,
    ) {
        for (is_given, word) in [(specifiers.is_inline, "inline"), (specifiers.is_noreturn, "_Noreturn")] {
            if is_given {
                violation!(self, loc, "{} declared '{word}'", subject(self));
            }
        }
    }

    /// Only a definition's own list may be of bare names; `allowed` is 1 there.
    pub(super) fn check_no_identifier_list(&mut self, declarator: &Declarator, allowed: usize) {
        for derivation in declarator.derivations.iter().skip(allowed) {
            if matches!(derivation, super::declarators::Derivation::Function(list) if !list.names.is_empty()) {
                violation!(self, declarator.loc, "parameter names (without types) in function declaration");
            }
        }
    }

    fn keep_other_bindings(&mut self, list: &mut ParameterList) {
        let is_other = |binding: &&Binding| match binding.entity {
            Entity::Decl(decl, _) => !list.decls.contains(&decl),
            _ => true,
        };
        if self.scopes.current().len()
            <= list.decls.iter().filter(|&&decl| self.unit.decls[decl].name.is_some()).count()
        {
            return;
        }
        list.other_bindings = self.scopes.current().iter().filter(is_other).copied().collect();
        for binding in &list.other_bindings {
            match binding.entity {
                Entity::Tag(ty) => warning!(
                    self,
                    self.cursor.previous,
                    "{} declared inside parameter list will not be visible outside of this definition or declaration",
                    self.quoted(ty)
                ),
                Entity::Decl(decl, _)
                    if self.unit.decls[decl].flags.contains(DeclFlags::PARAMETER | DeclFlags::IMPLICIT) =>
                {
                    error!(
                        self,
                        self.unit.decls[decl].loc,
                        "parameter '{}' has just a forward declaration",
                        self.name_of(decl)
                    );
                }
                _ => {}
            }
        }
    }

    /// Turns `(void)` into an empty list, and reports any other unnamed `void`.
    fn check_void_parameters(&mut self, list: &mut ParameterList) {
        let is_unnamed_void =
            |decl: &&Decl| self.unit.decls[**decl].name.is_none() && self.types().is_void(self.unit.decls[**decl].ty);
        let Some(&void) = list.decls.iter().find(is_unnamed_void) else { return };
        let DeclData { ty, flags, loc, .. } = self.unit.decls[void];
        if list.decls.len() > 1 || list.is_variadic {
            error!(self, loc, "'void' must be the only parameter");
            self.unit.decls[void].ty = Type::ERROR;
            return;
        }
        if !ty.qualifiers().is_empty() || flags.contains(DeclFlags::REGISTER) {
            error!(self, loc, "'void' as only parameter may not be qualified");
        }
        list.decls.clear();
    }
}
