//! The syntax of declarators (C17 6.7.6).

use super::parameters::ParameterList;
use crate::attributes::{Attribute, AttributeList};
use crate::prelude::*;

/// Whether a declarator has a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Required,
    Optional,
    Forbidden,
}

#[derive(Clone, Copy)]
pub(super) enum Bound {
    Absent,
    Star,
    Given(Expr),
}

pub(super) enum Derivation {
    Pointer { qualifiers: Qualifiers, align: Option<u32>, loc: Loc },
    Array { bound: Bound, qualifiers: Qualifiers, is_static: bool, loc: Loc },
    Function(Box<ParameterList>),
}

#[derive(Default)]
pub(super) struct Declarator {
    pub name: Option<Name>,
    /// Of the name, or of where it would stand.
    pub loc: Loc,
    /// From the name outwards.
    pub derivations: SmallVec<[Derivation; 3]>,
    pub attributes: AttributeList,
}

impl Declarator {
    pub fn is_function(&self) -> bool {
        matches!(self.derivations.first(), Some(Derivation::Function(_)))
    }
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, naming: Naming, declarator: &mut Declarator) -> Syntax<()> {
        if !self.at(TokenKind::Star) {
            return self.direct_declarator(naming, declarator);
        }
        let loc = self.advance().loc;
        let mut attributes = AttributeList::new();
        self.attributes_of_type(&mut attributes)?;
        let qualifiers = self.qualifier_list(&mut attributes)?;
        let align = self.requested_alignment(&attributes);
        for item in attributes {
            match item.attribute {
                Attribute::Aligned => {}
                Attribute::Packed => self.ignore_attribute(&item),
                _ => declarator.attributes.push(item),
            }
        }
        self.nested(|parser| parser.declarator(naming, declarator))?;
        declarator.derivations.push(Derivation::Pointer { qualifiers, align, loc });
        Ok(())
    }

    fn qualifier_list(&mut self, attributes: &mut AttributeList) -> Syntax<Qualifiers> {
        let mut qualifiers = Qualifiers::empty();
        loop {
            match self.keyword() {
                Some(Keyword::Qualifier(qualifier)) => self.add_qualifier(&mut qualifiers, qualifier),
                Some(Keyword::Attribute) => self.gnu_attributes(attributes)?,
                _ => return Ok(qualifiers),
            }
        }
    }

    fn direct_declarator(&mut self, naming: Naming, declarator: &mut Declarator) -> Syntax<()> {
        declarator.loc = self.token.loc;
        if naming != Naming::Forbidden && self.at_identifier() {
            declarator.name = Some(self.advance().name);
            self.standard_attributes(&mut declarator.attributes)?;
        } else if self.eat(TokenKind::LeftParen) {
            let mut attributes = AttributeList::new();
            self.gnu_attributes(&mut attributes)?;
            let opens_parameters = matches!(self.token.kind, TokenKind::RightParen | TokenKind::Ellipsis)
                || self.starts_specifiers(self.token)
                || self.at_standard_attributes();
            if naming != Naming::Required && opens_parameters {
                self.function_suffix(declarator, attributes)?;
            } else {
                declarator.attributes.extend(attributes);
                self.nested(|parser| parser.declarator(naming, declarator))?;
                self.expect(TokenKind::RightParen)?;
            }
        } else if naming == Naming::Required {
            return self.expected("identifier or '('");
        }
        loop {
            if self.eat(TokenKind::LeftParen) {
                self.function_suffix(declarator, AttributeList::new())?;
            } else if self.at(TokenKind::LeftBracket) {
                self.array_suffix(declarator)?;
            } else {
                return Ok(());
            }
        }
    }

    /// The opening parenthesis has been passed, and `attributes` after it.
    fn function_suffix(&mut self, declarator: &mut Declarator, attributes: AttributeList) -> Syntax<()> {
        let may_list_names = declarator.name.is_some();
        let parameters = self.nested(|parser| parser.parameter_list(attributes, may_list_names))?;
        declarator.derivations.push(Derivation::Function(parameters));
        self.attributes_of_type(&mut declarator.attributes)
    }

    fn array_suffix(&mut self, declarator: &mut Declarator) -> Syntax<()> {
        let loc = self.advance().loc;
        let mut ignored = AttributeList::new();
        let mut qualifiers = self.qualifier_list(&mut ignored)?;
        let is_static = self.eat_keyword(Keyword::Storage(crate::keywords::Storage::Static));
        if is_static && qualifiers.is_empty() {
            qualifiers = self.qualifier_list(&mut ignored)?;
        }
        if is_static || !qualifiers.is_empty() {
            pedantic!(self, before C99, loc, "ISO C90 does not support 'static' or type qualifiers in parameter array declarators");
        }
        let bound = if !is_static && self.at(TokenKind::RightBracket) {
            Bound::Absent
        } else if !is_static && self.at(TokenKind::Star) && self.peek(1).kind == TokenKind::RightBracket {
            pedantic!(self, before C99, loc, "ISO C90 does not support '[*]' array declarators");
            self.advance();
            Bound::Star
        } else {
            let length = self.assignment_expression()?;
            Bound::Given(self.rvalue(length))
        };
        self.expect(TokenKind::RightBracket)?;
        declarator.derivations.push(Derivation::Array { bound, qualifiers, is_static, loc });
        self.attributes_of_type(&mut declarator.attributes)
    }
}
