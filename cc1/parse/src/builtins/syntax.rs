//! The builtins that take types or other things that no function could.

use crate::attributes::Attribute;
use crate::prelude::*;
use rucc_builtins::Builtin;

impl Parser<'_> {
    pub(crate) fn builtin_with_syntax(&mut self, keyword: Keyword) -> Syntax<Expr> {
        let parse = match keyword {
            Keyword::ChooseExpr => Self::choose_expression,
            Keyword::TypesCompatible => Self::types_compatible,
            Keyword::Offsetof => Self::offset_of,
            Keyword::VaArg => Self::variable_argument,
            Keyword::HasAttribute => Self::has_attribute,
            Keyword::ConvertVector => Self::convert_vector,
            _ => return self.expected("expression"),
        };
        let loc = self.advance().loc;
        Ok(self.parenthesized_or_skipped(|parser| parse(parser, loc))?.unwrap_or_else(|| self.error_node(loc)))
    }

    fn before_comma<T>(&mut self, parse: impl FnOnce(&mut Self) -> Syntax<T>) -> Syntax<T> {
        let item = parse(self)?;
        self.expect(TokenKind::Comma).map(|_| item)
    }

    fn choose_expression(&mut self, loc: Loc) -> Syntax<Expr> {
        let test = self.before_comma(Self::constant_expression)?;
        let is_true = self.integer_constant(test, "first argument to '__builtin_choose_expr'").map(|value| value != 0);
        let first =
            self.skipped_if(is_true != Some(true), |parser| parser.before_comma(Self::assignment_expression))?;
        let second = self.skipped_if(is_true != Some(false), Self::assignment_expression)?;
        Ok(is_true.map_or_else(|| self.error_node(loc), |is_true| if is_true { first } else { second }))
    }

    fn types_compatible(&mut self, loc: Loc) -> Syntax<Expr> {
        let ((left, _), (right, _)) = (self.before_comma(Self::type_name)?, self.type_name()?);
        Ok(self.integer(self.types().compatible_unqualified(left, right).into(), Type::INT, loc))
    }

    fn offset_of(&mut self, loc: Loc) -> Syntax<Expr> {
        let (ty, effects) = self.before_comma(Self::type_name)?;
        let pointer = self.unit.types.pointer_to(ty);
        let null = self.integer(0, pointer, loc);
        let (record, name) = (self.dereference(null, loc), self.identifier()?.name);
        let (mut place, mut index_traits) = (self.member(record, name, loc), Traits::empty());
        loop {
            if self.eat(TokenKind::Dot) {
                let name = self.identifier()?.name;
                place = self.member(place, name, loc);
            } else if self.types().is_array(self.type_of(place)) && self.eat(TokenKind::Arrow) {
                let (record, name) = (self.dereference(place, loc), self.identifier()?.name);
                place = self.member(record, name, loc);
            } else if self.eat(TokenKind::LeftBracket) {
                let index = self.expression()?;
                self.expect(TokenKind::RightBracket)?;
                index_traits |= self.traits_of_value(index);
                if self.types().is_pointer(self.type_of(place)) {
                    place = invalid!(self, loc, "cannot apply 'offsetof' to a non constant address");
                }
                place = self.subscript(place, index, loc);
            } else {
                break;
            }
        }
        if self.is_bit_field(place) {
            return Ok(invalid!(self, loc, "attempt to take address of bit-field"));
        }
        let address = self.address_of(place, loc);
        let offset = self.convert(address, Type::SIZE);
        Ok(match self.folded_integer(offset) {
            Some(offset) => {
                let offset = self.integer(offset, Type::SIZE, loc);
                self.with_traits(offset, index_traits)
            }
            None => self.after(effects, offset),
        })
    }

    fn variable_argument(&mut self, loc: Loc) -> Syntax<Expr> {
        let list = self.before_comma(Self::assignment_expression)?;
        let (list, (ty, effects)) = (self.rvalue(list), self.type_name()?);
        let Some(list) = self.va_list_address(list).filter(|_| !self.types().is_error(ty)) else {
            return Ok(self.error_node(loc));
        };
        if !self.types().is_complete(ty) || self.types().is_function(ty) {
            return Ok(invalid!(
                self,
                loc,
                "second argument to 'va_arg' has incomplete or function type {}",
                self.quoted(ty)
            ));
        }
        let passed = self.types().promoted_argument(ty);
        if !self.types().promotes_to_itself(ty) {
            warning!(self, loc, "{} is promoted to {} when passed through '...'", self.quoted(ty), self.quoted(passed));
        }
        let value = self.node(ExprKind::VaArg(list), passed, loc);
        let value = self.convert(value, ty);
        Ok(self.after(effects, value))
    }

    fn has_attribute(&mut self, loc: Loc) -> Syntax<Expr> {
        let (ty, given) = if self.starts_type_name(self.token) {
            let (ty, _) = self.type_name()?;
            (ty, self.attributes_given_to_type(ty))
        } else {
            let operand = self.unevaluated(Self::assignment_expression)?;
            (self.type_of(operand), self.attributes_given_to(operand))
        };
        self.expect(TokenKind::Comma)?;
        let token = if self.at(TokenKind::Identifier) { self.advance() } else { self.expected("identifier")? };
        let Some(attribute) = Attribute::named(self.reader.names.bytes(token.name)) else {
            return Ok(invalid!(self, token.loc, "unknown attribute '{}'", self.text(token.name)));
        };
        let wanted = self.with_arguments(token, attribute, false)?;
        let size = self.integer_argument(&wanted, 0);
        let measures = |actual: Option<u64>| size.is_none_or(|size| Some(size) == actual.map(i128::from));
        let types = self.types();
        let is_in_type = match attribute {
            Attribute::MayAlias => types.may_alias(ty),
            Attribute::VectorSize => types.is_vector(ty) && measures(types.size(ty)),
            Attribute::Aligned => types.has_explicit_alignment(ty) && measures(Some(types.align(ty).into())),
            _ => false,
        };
        let answer = is_in_type || given.iter().any(|given| self.answers_to(given, &wanted));
        Ok(self.integer(answer.into(), Type::BOOL, loc))
    }

    fn convert_vector(&mut self, loc: Loc) -> Syntax<Expr> {
        let value = self.before_comma(Self::assignment_expression)?;
        let (value, (ty, _)) = (self.rvalue(value), self.type_name()?);
        Ok(match (self.types().lanes(self.type_of(value)), self.types().lanes(ty)) {
            _ if self.is_erroneous(value) || self.types().is_error(ty) => self.error_node(loc),
            (Some((_, from)), Some((_, to))) if from == to => {
                self.pure_builtin(Builtin::ConvertVector, &[value], ty.unqualified(), loc)
            }
            _ => {
                invalid!(self, loc, "'__builtin_convertvector' needs two vector types with the same number of elements")
            }
        })
    }
}
