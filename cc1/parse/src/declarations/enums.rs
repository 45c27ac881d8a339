//! Enumerations (C23 6.7.3.3).

use crate::attributes::{self, Attribute, AttributeList};
use crate::prelude::*;
use rucc_tree::constant::wrap;

impl Parser<'_> {
    /// `: type` after `enum tag`. Any other colon begins a bit-field's width or a generic association's value.
    pub(super) fn fixed_underlying_type(&mut self) -> Syntax<Option<Type>> {
        let next = if self.at(TokenKind::Colon) { self.peek(1) } else { return Ok(None) };
        if !self.starts_type_name(next) {
            return Ok(None);
        }
        let loc = self.advance().loc;
        pedantic!(self, before C23, loc, "ISO C does not support specifying 'enum' underlying types before C23");
        let ty = self.specifiers(super::Position::TypeName, AttributeList::new())?.ty;
        if !matches!(self.kind_of(ty), TypeKind::Bool | TypeKind::Char { .. } | TypeKind::Integer { .. }) {
            error!(self, loc, "invalid 'enum' underlying type");
            return Ok(Some(Type::INT));
        }
        Ok(Some(self.types().canonical(ty)))
    }

    pub(super) fn declare_fixed_enum(&mut self, tag: Name, fixed: Type, loc: Loc) -> Syntax<Type> {
        if !self.at(TokenKind::Semicolon) {
            return self.expected("'{' or ';'");
        }
        let ty = self.tag_here(Keyword::Enum, tag, loc).unwrap_or_else(|| self.declare_tag(Keyword::Enum, tag, loc));
        self.fix_underlying_type(ty, Some(fixed), loc);
        Ok(ty)
    }

    fn enum_data(&mut self, ty: Type) -> &mut EnumData {
        let TypeKind::Enum(id) = self.kind_of(ty) else { unreachable!("an enum's tag names an enumerated type") };
        &mut self.unit.types.enums[id]
    }

    fn fix_underlying_type(&mut self, ty: Type, fixed: Option<Type>, loc: Loc) {
        let data = self.enum_data(ty);
        if data.underlying.is_some() && (data.underlying != fixed || !data.is_fixed) {
            return error!(self, loc, "'enum' underlying type incompatible with previous declaration");
        }
        (data.underlying, data.is_fixed) = (fixed, fixed.is_some());
    }

    /// `repeated` is the earlier definition of the same enumeration.
    pub(super) fn enum_body(
        &mut self,
        ty: Type,
        fixed: Option<Type>,
        repeated: Option<Type>,
        attributes: &mut AttributeList,
        loc: Loc,
    ) -> Syntax<()> {
        self.fix_underlying_type(ty, fixed, loc);
        self.advance();
        if self.at(TokenKind::RightBrace) {
            error!(self, self.token.loc, "empty enum is invalid");
        }
        let mut previous = None;
        let mut outcome = Ok(());
        while !self.at(TokenKind::RightBrace) && outcome.is_ok() {
            outcome = self.enumerator(ty, repeated, &mut previous).and_then(|()| self.enumerator_separator());
        }
        outcome = outcome.and_then(|()| {
            self.advance();
            self.gnu_attributes(attributes)
        });
        self.enum_data(ty).loc = loc;
        if fixed.is_none() {
            self.choose_underlying_type(ty, attributes, loc);
        }
        outcome
    }

    fn enumerator_separator(&mut self) -> Syntax<()> {
        if !self.at(TokenKind::RightBrace) {
            let comma = if self.at(TokenKind::Comma) { self.advance() } else { self.expected("',' or '}'")? };
            if self.at(TokenKind::RightBrace) {
                pedantic!(self, before C99, comma.loc, "comma at end of enumerator list");
            }
        }
        Ok(())
    }

    fn fits(&self, value: i128, ty: Type) -> bool {
        wrap(self.types(), value, ty) == value
    }

    fn enumerator(&mut self, ty: Type, repeated: Option<Type>, previous: &mut Option<(i128, Type)>) -> Syntax<()> {
        let Token { name, loc, .. } = self.identifier()?;
        let mut attributes = AttributeList::new();
        self.attributes(&mut attributes)?;
        let mut given = None;
        if self.eat(TokenKind::Assign) {
            let (start, value) = (self.token.loc, self.constant_expression()?);
            let start = self.outside_system_macros(start);
            given = self
                .integer_constant_at(value, start, |parser| format!("enumerator value for '{}'", parser.text(name)))
                .map(|number| (number, self.type_of(value)));
        }
        let (value, value_type) = given.unwrap_or_else(|| self.successor(*previous, loc));
        let value_type = if self.enum_data(ty).is_fixed {
            if !self.fits(value, ty) {
                error!(self, loc, "enumerator value outside the range of underlying type");
            }
            ty
        } else if self.fits(value, Type::INT) {
            Type::INT
        } else {
            pedantic!(self, before C23, loc, "ISO C restricts enumerator values to range of 'int'");
            self.types().promoted(value_type)
        };
        let value = wrap(self.types(), value, value_type);
        *previous = Some((value, value_type));
        let same = self.scopes.decl_here(name).filter(|&earlier| {
            repeated.is_some()
                && matches!(self.unit.decls[earlier].kind, DeclKind::Enumerator(earlier) if earlier == value)
        });
        let decl = same.unwrap_or_else(|| {
            self.declare_unlinked(DeclData::new(DeclKind::Enumerator(value), Some(name), value_type, loc))
        });
        self.apply_attributes(decl, &attributes);
        self.enum_data(ty).enumerators.push(decl);
        Ok(())
    }

    fn successor(&mut self, previous: Option<(i128, Type)>, loc: Loc) -> (i128, Type) {
        let Some((value, ty)) = previous else { return (0, Type::INT) };
        let next = value.wrapping_add(1);
        let wider = Type::integer(IntegerRank::Long, self.types().is_signed(ty));
        if self.fits(next, ty) || matches!(self.kind_of(ty), TypeKind::Enum(_)) {
            return (next, ty);
        }
        if !self.is_since(Standard::C23) || !self.fits(next, wider) {
            error!(self, loc, "overflow in enumeration values");
            return (0, Type::INT);
        }
        (next, wider)
    }

    fn choose_underlying_type(&mut self, ty: Type, attributes: &AttributeList, loc: Loc) {
        use IntegerRank::*;
        let enumerators = self.enum_data(ty).enumerators.clone();
        let value_of = |parser: &Self, decl: Decl| {
            if let DeclKind::Enumerator(value) = parser.unit.decls[decl].kind { value } else { 0 }
        };
        let (least, most) = enumerators
            .iter()
            .map(|&decl| value_of(self, decl))
            .fold((0, 0), |(least, most), value| (value.min(least), value.max(most)));
        let is_packed = self.options.has(Flag::ShortEnums) || attributes::has(attributes, Attribute::Packed);
        let ranks = [Char, Short, Int, Long].into_iter().filter(|&rank| is_packed || rank >= Int);
        let underlying =
            ranks.map(|rank| Type::integer(rank, least < 0)).find(|&ty| self.fits(least, ty) && self.fits(most, ty));
        if underlying.is_none() {
            violation!(self, loc, "enumeration values exceed range of largest integer");
        }
        let underlying = self.apply_type_attributes(underlying.unwrap_or(Type::LONG_LONG), attributes);
        let underlying =
            if self.types().is_integer(underlying) { self.types().canonical(underlying) } else { Type::INT };
        if attributes::has(attributes, Attribute::Mode)
            && !(self.fits(least, underlying) && self.fits(most, underlying))
        {
            error!(self, loc, "specified mode too small for enumerated values");
        }
        self.enum_data(ty).underlying = Some(underlying);
        let all_change = self.is_since(Standard::C23) && !(self.fits(least, Type::INT) && self.fits(most, Type::INT));
        for decl in enumerators {
            if all_change || self.unit.decls[decl].ty != Type::INT {
                let value = wrap(self.types(), value_of(self, decl), ty);
                (self.unit.decls[decl].kind, self.unit.decls[decl].ty) = (DeclKind::Enumerator(value), ty);
            }
        }
    }
}
