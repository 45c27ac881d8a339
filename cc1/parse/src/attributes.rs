//! The syntax of attributes, in both spellings.

mod history;
mod of_declarations;
mod of_types;

use crate::prelude::*;
use cranelift_entity::EntityList;
pub(crate) use history::{Bearer, History};
pub(crate) use rucc_builtins::Attribute;
use rucc_builtins::bare_attribute_name;

/// An attribute as written, with the right count of arguments.
#[derive(Clone, Copy)]
pub(crate) struct Attributed {
    pub attribute: Attribute,
    /// One of the standard's own.
    pub is_standard: bool,
    pub name: Name,
    pub loc: Loc,
    /// The first argument, where that is a word rather than an expression.
    pub word: Option<Name>,
    arguments: EntityList<Expr>,
}

pub(crate) type AttributeList = SmallVec<[Attributed; 4]>;

pub(crate) fn has(list: &[Attributed], attribute: Attribute) -> bool {
    list.iter().any(|item| item.attribute == attribute)
}

impl Parser<'_> {
    pub(crate) fn at_standard_attributes(&mut self) -> bool {
        self.at(TokenKind::LeftBracket) && self.peek(1).kind == TokenKind::LeftBracket
    }

    pub(crate) fn attributes(&mut self, list: &mut AttributeList) -> Syntax<()> {
        self.standard_attributes(list)?;
        self.gnu_attributes(list)
    }

    pub(crate) fn gnu_attributes(&mut self, list: &mut AttributeList) -> Syntax<()> {
        while self.eat_keyword(Keyword::Attribute) {
            self.parenthesized(|parser| {
                parser.parenthesized(|parser| parser.comma_separated(|parser| parser.gnu_attribute(list)))
            })?;
        }
        Ok(())
    }

    pub(crate) fn gnu_attribute(&mut self, list: &mut AttributeList) -> Syntax<()> {
        if self.at(TokenKind::Identifier) {
            let token = self.advance();
            let attribute = Attribute::named(self.reader.names.bytes(token.name));
            self.add_attribute(list, token, attribute, false)?;
        }
        Ok(())
    }

    pub(crate) fn standard_attributes(&mut self, list: &mut AttributeList) -> Syntax<()> {
        while self.at_standard_attributes() {
            pedantic!(self, before C23, self.token.loc, "ISO C does not support '[[]]' attributes before C2X");
            self.advance();
            self.advance();
            self.comma_separated(|parser| parser.standard_attribute(list))?;
            self.expect(TokenKind::RightBracket)?;
            self.expect(TokenKind::RightBracket)?;
        }
        Ok(())
    }

    fn standard_attribute(&mut self, list: &mut AttributeList) -> Syntax<()> {
        if !self.at(TokenKind::Identifier) {
            return Ok(());
        }
        let mut token = self.advance();
        let is_scoped = self.eat(TokenKind::ColonColon);
        let attribute = if is_scoped {
            let is_gnu = self.attribute_name(token.name) == b"gnu";
            token = if self.at(TokenKind::Identifier) { self.advance() } else { self.expected("identifier")? };
            Attribute::named(self.reader.names.bytes(token.name)).filter(|_| is_gnu)
        } else {
            Attribute::standard(self.reader.names.bytes(token.name)).map(|(attribute, _)| attribute)
        };
        if attribute.is_some() && self.at(TokenKind::LeftParen) && self.peek(1).kind == TokenKind::RightParen {
            error!(self, self.token.loc, "parentheses must be omitted if attribute argument list is empty");
        }
        self.add_attribute(list, token, attribute, !is_scoped)
    }

    /// Standard attributes that belong to a type. Only gcc's own mean anything there.
    pub(crate) fn attributes_of_type(&mut self, list: &mut AttributeList) -> Syntax<()> {
        if self.at_standard_attributes() {
            let mut found = AttributeList::new();
            self.standard_attributes(&mut found)?;
            for item in found {
                if item.is_standard { self.ignore_attribute(&item) } else { list.push(item) }
            }
        }
        Ok(())
    }

    fn add_attribute(
        &mut self,
        list: &mut AttributeList,
        token: Token,
        attribute: Option<Attribute>,
        is_standard: bool,
    ) -> Syntax<()> {
        let Token { name, loc, .. } = token;
        let Some(attribute) = attribute.filter(|&attribute| attribute != Attribute::Unsupported) else {
            match attribute {
                Some(_) => error!(self, loc, "the '{}' attribute is not supported", self.attribute_text(name)),
                None => {
                    warning!(self, [Attributes], loc, "'{}' attribute directive ignored", self.attribute_text(name))
                }
            }
            if self.eat(TokenKind::LeftParen) {
                self.skip_balanced_tokens()?;
            }
            return Ok(());
        };
        let item = self.with_arguments(token, attribute, is_standard)?;
        let count = usize::from(item.word.is_some()) + self.arguments_of(&item).len();
        let is_reasoned = is_standard && attribute == Attribute::WarnUnusedResult && count == 1;
        if !attribute.arity().contains(&count) && !is_reasoned {
            error!(self, loc, "wrong number of arguments specified for '{}' attribute", self.attribute_text(name));
        } else if attribute == Attribute::Copy {
            list.extend(self.copied_attributes(&item));
        } else {
            list.push(item);
        }
        Ok(())
    }

    /// Reads any arguments after the attribute's name.
    pub(crate) fn with_arguments(
        &mut self,
        token: Token,
        attribute: Attribute,
        is_standard: bool,
    ) -> Syntax<Attributed> {
        let Token { name, loc, .. } = token;
        let mut item = Attributed { attribute, is_standard, name, loc, word: None, arguments: EntityList::new() };
        if self.eat(TokenKind::LeftParen) && !self.eat(TokenKind::RightParen) {
            self.comma_separated(|parser| parser.attribute_argument(&mut item))?;
            self.expect(TokenKind::RightParen)?;
        }
        Ok(item)
    }

    fn attribute_argument(&mut self, item: &mut Attributed) -> Syntax<()> {
        let takes_word =
            matches!(item.attribute, Attribute::Mode | Attribute::Format | Attribute::Access | Attribute::Cleanup);
        if takes_word && item.word.is_none() && item.arguments.is_empty() && self.at(TokenKind::Identifier) {
            item.word = Some(self.advance().name);
        } else if item.is_standard && !self.at(TokenKind::String) {
            return self.expected("string literal");
        } else {
            let argument = self.within(|context| context.is_unevaluated = true, Self::assignment_expression)?;
            item.arguments.push(argument, &mut self.unit.expr_lists);
        }
        Ok(())
    }

    /// Skips past the parenthesis that closes the one just passed.
    fn skip_balanced_tokens(&mut self) -> Syntax<()> {
        let mut open = 1;
        while open > 0 {
            match self.token.kind {
                TokenKind::Eof => return self.expected("')'"),
                TokenKind::LeftParen => open += 1,
                TokenKind::RightParen => open -= 1,
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }

    pub(crate) fn attribute_name(&self, name: Name) -> &[u8] {
        bare_attribute_name(self.reader.names.bytes(name))
    }

    fn attribute_text(&self, name: Name) -> String {
        String::from_utf8_lossy(self.attribute_name(name)).into_owned()
    }

    /// Reports an attribute in a place where it means nothing.
    pub(crate) fn ignore_attribute(&mut self, item: &Attributed) {
        let severity = if item.is_standard { Severity::Required } else { Severity::Warning };
        report!(
            self,
            severity(Some(Warning::Attributes)),
            item.loc,
            "'{}' attribute ignored",
            self.attribute_text(item.name)
        );
    }

    pub(crate) fn arguments_of(&self, item: &Attributed) -> &[Expr] {
        item.arguments.as_slice(&self.unit.expr_lists)
    }

    pub(crate) fn integer_argument(&mut self, item: &Attributed, index: usize) -> Option<i128> {
        let argument = *self.arguments_of(item).get(index)?;
        let argument = self.rvalue(argument);
        self.folded_integer(argument)
    }

    /// `None` if the argument is absent, or after an error.
    fn string_argument(&mut self, item: &Attributed, index: usize) -> Option<StringId> {
        let string = self.string_literal_of(*self.arguments_of(item).get(index)?);
        if string.is_none() {
            error!(self, item.loc, "'{}' attribute argument is not a string", self.attribute_text(item.name));
        }
        string
    }
}
