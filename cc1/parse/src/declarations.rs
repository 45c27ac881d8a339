//! Declarations, at file scope and in blocks (C17 6.7, 6.9).

mod compound_literals;
mod declarators;
mod derivation;
mod entities;
mod enums;
mod functions;
mod parameters;
mod records;
mod redeclarations;
mod specifiers;
mod tags;
mod unit;

pub(crate) use compound_literals::AfterType;
pub(crate) use derivation::LARGEST_OBJECT;
pub(crate) use functions::FunctionState;
pub(crate) use specifiers::WIDEST_BIT_INT;

use crate::attributes::{Attribute, AttributeList};
use crate::keywords::Storage;
use crate::prelude::*;
use declarators::{Declarator, Naming};
use specifiers::{Position, Specifiers, TagUse};

impl Parser<'_> {
    pub(crate) fn starts_type_name(&self, token: Token) -> bool {
        self.keyword_of(token).map_or_else(|| self.typedef_named(token).is_some(), Keyword::starts_type)
    }

    pub(crate) fn starts_specifiers(&self, token: Token) -> bool {
        self.keyword_of(token).map_or_else(|| self.typedef_named(token).is_some(), Keyword::starts_specifiers)
    }

    /// An undeclared identifier that can only have been meant as a type.
    fn at_unknown_type_name(&mut self) -> bool {
        self.at_identifier() && self.scopes.find(self.token.name, Space::Ordinary).is_none() && {
            let next = self.peek(1);
            self.is_identifier(next) || next.kind == TokenKind::Star
        }
    }

    pub(crate) fn at_declaration(&mut self) -> bool {
        if self.keyword() == Some(Keyword::Extension) {
            let mut distance = 1;
            while matches!(self.peek(distance), Token { kind: TokenKind::Identifier, name, .. } if name == self.token.name)
            {
                distance += 1;
            }
            let next = self.peek(distance);
            let is_assertion = self.keyword_of(next) == Some(Keyword::StaticAssert);
            return self.starts_specifiers(next) || next.kind == TokenKind::LeftBracket || is_assertion;
        }
        self.starts_specifiers(self.token)
            || self.keyword() == Some(Keyword::StaticAssert)
            || self.at_unknown_type_name()
    }

    /// `attributes` are those that came before it.
    pub(crate) fn declaration(&mut self, mut attributes: AttributeList) -> Syntax<()> {
        if self.eat_keyword(Keyword::Extension) {
            return self.nested(|parser| {
                parser.within(|context| context.is_extension = true, |parser| parser.declaration(attributes))
            });
        }
        match self.keyword() {
            Some(Keyword::StaticAssert) => return self.static_assertion(),
            Some(Keyword::Asm) if self.at_file_scope() => return self.top_level_asm(),
            _ => self.standard_attributes(&mut attributes)?,
        }
        let specifiers = self.specifiers(Position::Declaration, attributes)?;
        if self.at(TokenKind::Semicolon) {
            self.empty_declaration(&specifiers);
            self.advance();
            return Ok(());
        }
        if specifiers.tag == TagUse::Definition && self.keyword().is_some_and(Keyword::starts_specifiers) {
            _ = self.expected::<()>("';', identifier or '('");
            return Ok(());
        }
        self.init_declarators(specifiers)
    }

    fn init_declarators(&mut self, mut specifiers: Specifiers) -> Syntax<()> {
        let mut is_first = true;
        loop {
            let mut declarator = Declarator::default();
            self.gnu_attributes(&mut declarator.attributes)?;
            self.declarator(Naming::Required, &mut declarator)?;
            let ends_declarator =
                matches!(self.token.kind, TokenKind::Assign | TokenKind::Comma | TokenKind::Semicolon)
                    || matches!(self.keyword(), Some(Keyword::Asm | Keyword::Attribute));
            if !ends_declarator {
                if is_first && declarator.is_function() && (self.at(TokenKind::LeftBrace) || self.at_declaration()) {
                    return self.nested(|parser| parser.function_definition(&specifiers, declarator));
                }
                if !self.starts_specifiers(self.token) {
                    return self.expected("'=', ',', ';', 'asm' or '__attribute__'");
                }
            }
            if is_first && specifiers.is_empty {
                violation!(self, specifiers.loc, "data definition has no type or storage class");
            }
            self.init_declarator(&specifiers, declarator)?;
            specifiers.effects = None;
            is_first = false;
            match self.token.kind {
                TokenKind::Semicolon => break,
                TokenKind::Comma if specifiers.is_inferred => {
                    error!(self, self.token.loc, "'__auto_type' or 'auto' may only be used with a single declarator")
                }
                TokenKind::Comma => {}
                // The next declaration has begun, and need not be skipped.
                _ if self.starts_specifiers(self.token) => {
                    _ = self.expect(TokenKind::Semicolon);
                    return Ok(());
                }
                _ => return self.expected("',' or ';'"),
            }
            self.advance();
        }
        self.advance();
        Ok(())
    }

    fn empty_declaration(&mut self, specifiers: &Specifiers) {
        let loc = specifiers.loc;
        self.push_effects(specifiers.effects);
        if specifiers.has_only_attributes {
            for item in specifiers
                .attributes
                .iter()
                .filter(|item| item.attribute != Attribute::Fallthrough || self.functions.is_empty())
                .collect::<Vec<_>>()
            {
                self.ignore_attribute(item);
            }
            return;
        }
        let is_decorated =
            specifiers.storage.is_some() || !specifiers.ty.qualifiers().is_empty() || specifiers.has_alignas;
        match specifiers.tag {
            _ if specifiers.ty == Type::ERROR => {}
            _ if specifiers.is_inline => error!(self, loc, "'inline' in empty declaration"),
            _ if specifiers.is_noreturn => error!(self, loc, "'_Noreturn' in empty declaration"),
            _ if specifiers.is_constexpr => error!(self, loc, "'constexpr' in empty declaration"),
            _ if self.at_file_scope() && matches!(specifiers.storage, Some(Storage::Auto | Storage::Register)) => {
                error!(self, loc, "'auto' or 'register' in file-scope empty declaration");
            }
            TagUse::None if specifiers.is_implicit_int => violation!(self, loc, "empty declaration"),
            TagUse::None if specifiers.is_inferred => error!(self, loc, "'__auto_type' in empty declaration"),
            TagUse::None => violation!(self, loc, "useless type name in empty declaration"),
            TagUse::Reference if is_decorated => {
                violation!(self, loc, "empty declaration with a storage class or qualifier does not redeclare tag")
            }
            TagUse::Reference => self.redeclare_tag(specifiers.ty, loc),
            _ if self.types().record(specifiers.ty).is_some_and(|record| record.tag.is_none()) => {
                violation!(self, loc, "unnamed struct/union that defines no instances");
            }
            _ if specifiers.storage.is_some() => {
                warning!(self, loc, "useless storage class specifier in empty declaration")
            }
            _ if is_decorated => warning!(self, loc, "useless type qualifier in empty declaration"),
            _ => {}
        }
        if let Some(item) =
            specifiers.attributes.iter().find(|item| item.is_standard).filter(|_| specifiers.tag != TagUse::None)
        {
            error!(self, item.loc, "attributes in a declaration without a declarator");
        }
    }

    /// Adds the evaluation of array lengths to the open block.
    pub(crate) fn push_effects(&mut self, effects: Option<Expr>) {
        if let Some(effects) = effects.filter(|_| !self.functions.is_empty()) {
            self.push_statement(StmtKind::Expr(effects), self.loc_of(effects));
        }
    }

    fn static_assertion(&mut self) -> Syntax<()> {
        let loc = self.advance().loc;
        pedantic!(self, before C11, loc, "{} does not support '_Static_assert'", self.older_standard());
        let (condition, message) = self.parenthesized(|parser| {
            let condition = parser.constant_expression()?;
            if !parser.eat(TokenKind::Comma) {
                pedantic!(parser, before C23, loc, "ISO C11 does not support omitting the string in '_Static_assert'");
                return Ok((condition, None));
            }
            let message = if parser.at(TokenKind::String) {
                parser.string_literal()
            } else {
                parser.expected("string literal")?
            };
            Ok((condition, parser.string_literal_of(message)))
        })?;
        if self.integer_constant(condition, "expression in static assertion") == Some(0) {
            let text = message
                .map(|message| format!(": \"{}\"", String::from_utf8_lossy(self.unit.text(message)).replace('\0', "")));
            error!(self, loc, "static assertion failed{}", text.unwrap_or_default());
        }
        self.expect(TokenKind::Semicolon).map(drop)
    }

    fn top_level_asm(&mut self) -> Syntax<()> {
        self.advance();
        let text = self.parenthesized(Self::narrow_string)?;
        self.unit.top_level_asm.push(text);
        self.expect(TokenKind::Semicolon).map(drop)
    }

    /// A type name, and the expression that evaluates its array lengths.
    pub(crate) fn type_name(&mut self) -> Syntax<(Type, Option<Expr>)> {
        let specifiers = self.specifiers(Position::TypeName, AttributeList::new())?;
        if specifiers.has_alignas {
            error!(self, specifiers.loc, "alignment specified for type name");
        }
        self.abstract_declarator(&specifiers)
    }

    fn abstract_declarator(&mut self, specifiers: &Specifiers) -> Syntax<(Type, Option<Expr>)> {
        if specifiers.is_empty {
            return self.expected("specifier-qualifier-list");
        }
        let mut declarator = Declarator::default();
        self.declarator(Naming::Forbidden, &mut declarator)?;
        let derived = self.derive(specifiers, &mut declarator, Position::TypeName);
        Ok((self.apply_variant_attributes(derived.ty, &declarator.attributes), derived.effects))
    }
}
