//! Compound literals (C23 6.5.3.6), and the type in parentheses that a cast shares with them.

use super::specifiers::{Position, Specifiers};
use crate::attributes::AttributeList;
use crate::initializers::Duration;
use crate::keywords::Storage;
use crate::prelude::*;

pub(crate) enum AfterType {
    Literal(Expr),
    /// With the expression that evaluates its array lengths.
    Type(Type, Option<Expr>),
}

impl Parser<'_> {
    pub(crate) fn at_parenthesized_type(&mut self) -> bool {
        self.at(TokenKind::LeftParen) && {
            let next = self.peek(1);
            self.starts_type_name(next) || self.is_since(Standard::C23) && self.starts_specifiers(next)
        }
    }

    /// `( type-name )`, and the braces if they follow.
    pub(crate) fn parenthesized_type(&mut self) -> Syntax<AfterType> {
        let loc = self.advance().loc;
        let position = if self.is_since(Standard::C23) { Position::Parameter } else { Position::TypeName };
        let specifiers = self.specifiers(position, AttributeList::new())?;
        let (ty, effects) = self.abstract_declarator(&specifiers)?;
        self.expect(TokenKind::RightParen)?;
        if self.at(TokenKind::LeftBrace) {
            return self.compound_literal(&specifiers, ty, effects, loc).map(AfterType::Literal);
        }
        if specifiers.has_alignas {
            error!(self, loc, "alignment specified for type name");
        } else if specifiers.storage.is_some() || specifiers.is_constexpr || specifiers.is_thread_local {
            error!(self, loc, "storage class specified for type name");
        }
        Ok(AfterType::Type(ty, effects))
    }

    fn compound_literal(
        &mut self,
        specifiers: &Specifiers,
        mut ty: Type,
        effects: Option<Expr>,
        loc: Loc,
    ) -> Syntax<Expr> {
        pedantic!(self, before C99, loc, "ISO C90 forbids compound literals");
        if self.has_variable_elements(ty) {
            error!(self, loc, "compound literal has variable size");
            ty = Type::ERROR;
        } else if self.types().is_function(ty) || !self.types().is_complete(ty) && !self.types().is_array(ty) {
            error!(self, loc, "compound literal has invalid type {}", self.quoted(ty));
            ty = Type::ERROR;
        }
        if matches!(specifiers.storage, Some(Storage::Auto | Storage::Extern | Storage::Typedef)) {
            error!(self, loc, "invalid storage class for a compound literal");
        }
        self.check_alignas(specifiers, ty, None, loc);
        let mut flags = DeclFlags::empty();
        flags.set(DeclFlags::CONSTEXPR, specifiers.is_constexpr);
        flags.set(DeclFlags::THREAD_LOCAL, specifiers.is_thread_local);
        flags.set(DeclFlags::REGISTER, specifiers.storage == Some(Storage::Register));
        if specifiers.is_constexpr {
            ty = self.constexpr_type(ty, true, loc);
        }
        let is_static =
            self.at_file_scope() || specifiers.storage == Some(Storage::Static) || specifiers.is_thread_local;
        let kind = if is_static { DeclKind::Static } else { DeclKind::Local };
        let (initializer, ty) = self.initializer(ty, Duration::of(&kind(None), flags), None)?;
        let decl = self.artificial(kind(Some(initializer)), ty, loc);
        self.unit.decls[decl].flags |= flags;
        if let Some(align) = specifiers.align {
            self.raise_alignment(decl, align);
        }
        let literal = self.place(ExprKind::CompoundLiteral(decl), ty, loc);
        for index in 0..self.unit.initializers[initializer].pieces.len() {
            if let PieceValue::Expr(value) | PieceValue::BitField(value, _) =
                self.unit.initializers[initializer].pieces[index].value
            {
                self.with_traits(literal, self.traits_of_value(value) & (Traits::EFFECTS | Traits::MODIFIES));
            }
        }
        Ok(match effects.filter(|_| !is_static) {
            None => literal,
            Some(effects) => {
                let address = self.address_of(literal, loc);
                let address = self.after(Some(effects), address);
                self.place(ExprKind::Deref(address), ty, loc)
            }
        })
    }
}
