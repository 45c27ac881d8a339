//! The bodies of structures and unions (C17 6.7.2.1).

use super::declarators::{Declarator, Naming};
use super::derivation::LARGEST_OBJECT;
use super::specifiers::{Position, Specifiers, TagUse};
use crate::attributes::{self, Attribute, AttributeList, Bearer};
use crate::prelude::*;
use rucc_tree::layout::{Member, Rules, lay_out};

#[derive(Default)]
struct Body {
    members: Vec<Member>,
    effects: Option<Expr>,
}

impl Parser<'_> {
    /// From the opening brace. `effects` gains the evaluation of the members' array lengths.
    pub(super) fn record_body(
        &mut self,
        record: Record,
        attributes: &mut AttributeList,
        effects: &mut Option<Expr>,
        loc: Loc,
    ) -> Syntax<()> {
        self.advance();
        let (mut body, start) = (Body::default(), self.depth());
        self.catch_up();
        while !matches!(self.token.kind, TokenKind::RightBrace | TokenKind::Eof) {
            if self.at(TokenKind::Semicolon) {
                pedantic!(self, self.token.loc, "extra semicolon in struct or union specified");
                self.advance();
            } else if self.member_declaration(&mut body).is_err() {
                self.skip_statement(start);
            }
            self.catch_up();
        }
        self.expect(TokenKind::RightBrace)?;
        self.gnu_attributes(attributes)?;
        *effects = self.sequence(*effects, body.effects);
        self.complete_record(record, body.members, attributes, loc);
        Ok(())
    }

    fn member_declaration(&mut self, body: &mut Body) -> Syntax<()> {
        if self.eat_keyword(Keyword::Extension) {
            return self.nested(|parser| {
                parser.within(|context| context.is_extension = true, |parser| parser.member_declaration(body))
            });
        }
        if self.keyword() == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let mut attributes = AttributeList::new();
        self.standard_attributes(&mut attributes)?;
        let mut specifiers = self.specifiers(Position::Member, attributes)?;
        if specifiers.is_empty {
            return self.expected("specifier-qualifier-list");
        }
        body.effects = self.sequence(body.effects, specifiers.effects.take());
        if matches!(self.token.kind, TokenKind::Semicolon | TokenKind::RightBrace) {
            self.anonymous_member(&specifiers, body);
        } else {
            self.comma_separated(|parser| parser.member_declarator(&specifiers, body))?;
        }
        if self.at(TokenKind::RightBrace) {
            violation!(self, self.token.loc, "no semicolon at end of struct or union");
        } else if !self.eat(TokenKind::Semicolon) {
            return self.expected("':', ',', ';', '}' or '__attribute__'");
        }
        Ok(())
    }

    fn anonymous_member(&mut self, specifiers: &Specifiers, body: &mut Body) {
        let loc = self.token.loc;
        let is_anonymous = self.types().record(specifiers.ty).is_some_and(|record| {
            record.tag.is_none() && specifiers.tag == TagUse::Definition || self.options.has(Flag::MsExtensions)
        });
        if is_anonymous {
            pedantic!(self, before C11, loc, "{} doesn't support unnamed structs/unions", self.older_standard());
            self.add_member(specifiers, Declarator { loc, ..Declarator::default() }, None, body);
        } else if specifiers.is_implicit_int {
            pedantic!(self, loc, "ISO C forbids member declarations with no members");
        } else if specifiers.ty != Type::ERROR {
            violation!(self, loc, "declaration does not declare anything");
        }
    }

    fn member_declarator(&mut self, specifiers: &Specifiers, body: &mut Body) -> Syntax<()> {
        let mut declarator = Declarator { loc: self.token.loc, ..Declarator::default() };
        self.gnu_attributes(&mut declarator.attributes)?;
        if !self.at(TokenKind::Colon) {
            self.declarator(Naming::Required, &mut declarator)?;
        }
        let width = if self.eat(TokenKind::Colon) { Some(self.constant_expression()?) } else { None };
        self.gnu_attributes(&mut declarator.attributes)?;
        self.add_member(specifiers, declarator, width, body);
        Ok(())
    }

    fn add_member(
        &mut self,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        width: Option<Expr>,
        body: &mut Body,
    ) {
        let derived = self.derive(specifiers, &mut declarator, Position::Member);
        self.check_no_identifier_list(&declarator, 0);
        body.effects = self.sequence(body.effects, derived.effects);
        let Declarator { name, loc, ref attributes, .. } = declarator;
        let mut member = Member {
            name,
            ty: self.member_type(derived.ty, name, loc),
            width: None,
            align: self.requested_alignment(attributes).max(specifiers.align),
            is_packed: attributes::has(attributes, Attribute::Packed),
            loc,
        };
        for item in attributes
            .iter()
            .filter(|item| item.is_standard && !matches!(item.attribute, Attribute::Unused | Attribute::Deprecated))
        {
            self.ignore_attribute(item);
        }
        self.history.add(Bearer::Member(loc), attributes);
        match width {
            Some(width) => self.make_bit_field(&mut member, width, specifiers),
            None => self.check_alignas(specifiers, member.ty, name, loc),
        }
        body.members.push(member);
    }

    fn member_type(&mut self, ty: Type, name: Option<Name>, loc: Loc) -> Type {
        let problem = match self.kind_of(ty) {
            TypeKind::Function(_) => "declared as a function",
            TypeKind::Void => "declared void",
            TypeKind::Array(_, ArrayLength::Unknown) if !self.types().is_variably_modified(ty) => {
                pedantic!(self, before C99, loc, "ISO C90 does not support flexible array members");
                return ty;
            }
            _ if self.types().is_variably_modified(ty) && self.at_file_scope() => "is variably modified at file scope",
            _ if self.types().is_variably_modified(ty) => {
                pedantic!(self, loc, "a member of a structure or union cannot have a variably modified type");
                return ty;
            }
            _ if !self.types().is_complete(ty) => "has incomplete type",
            _ => return ty,
        };
        error!(self, loc, "field '{}' {problem}", self.text_or_anonymous(name));
        Type::ERROR
    }

    fn make_bit_field(&mut self, member: &mut Member, width: Expr, specifiers: &Specifiers) {
        let Member { name, ty, loc, .. } = *member;
        let named = |parser: &Self| format!("bit-field '{}'", parser.text_or_anonymous(name));
        let width = self.integer_constant_at(width, loc, |parser| format!("{} width", named(parser)));
        match width {
            _ if ty == Type::ERROR => {}
            _ if !self.types().is_integer(ty) => error!(self, loc, "{} has invalid type", named(self)),
            _ if ty.is_atomic() => error!(self, loc, "{} has atomic type", named(self)),
            _ if specifiers.has_alignas => error!(self, loc, "alignment specified for {}", named(self)),
            None => {}
            Some(..0) => error!(self, loc, "negative width in {}", named(self)),
            Some(0) if name.is_some() => error!(self, loc, "zero width for {}", named(self)),
            Some(width) if width > self.types().precision(ty).into() => {
                error!(self, loc, "width of {} exceeds its type", named(self))
            }
            Some(width) => member.width = Some(width as u32),
        }
        if !matches!(self.types().canonical(ty), Type::INT | Type::UNSIGNED | Type::BOOL | Type::ERROR)
            && member.width.is_some()
        {
            pedantic!(self, before C99, loc, "type of {} is a GCC extension", named(self));
        }
        let rank = match self.kind_of(ty) {
            TypeKind::Integer { rank, .. } => rank,
            TypeKind::Char { .. } => rucc_tree::IntegerRank::Char,
            _ => return,
        };
        if !self.options.has(Flag::SignedBitfields) && !specifiers.is_explicitly_signed {
            member.ty = self.unit.types.qualified(Type::integer(rank, false), ty.qualifiers());
        }
    }

    fn complete_record(&mut self, record: Record, mut members: Vec<Member>, attributes: &AttributeList, loc: Loc) {
        let RecordData { tag, is_union, .. } = self.unit.types.records[record];
        self.check_members(&mut members, is_union, loc);
        let rules = Rules {
            is_union,
            is_packed: attributes::has(attributes, Attribute::Packed),
            is_microsoft: attributes::has(attributes, Attribute::MsStruct)
                || self.options.microsoft_layout && !attributes::has(attributes, Attribute::GccStruct),
            max_align: self.pragmas.pack,
            min_align: self.requested_alignment(attributes),
        };
        if attributes::has(attributes, Attribute::Mode) {
            error!(self, loc, "attribute 'mode' applied to inappropriate type");
        }
        let is_byte_swapped = self.requests_big_endian(attributes).unwrap_or(self.pragmas.is_big_endian);
        let types = self.types();
        let innermost = |ty| types.record(types.innermost_element(ty));
        let any = |test: &dyn Fn(Type) -> bool| members.iter().any(|member| test(member.ty));
        let mut data = RecordData {
            tag,
            loc,
            is_byte_swapped,
            may_alias: attributes::has(attributes, Attribute::MayAlias),
            has_const_member: any(&|ty| ty.is_const() || innermost(ty).is_some_and(|record| record.has_const_member)),
            is_flexible: any(&|ty| {
                types.is_unsized_array(ty) || is_union && types.record(ty).is_some_and(|record| record.is_flexible)
            }),
            is_variably_modified: any(&|ty| types.is_variably_modified(ty)),
            depth: members.iter().map(|member| types.depth(member.ty)).max().unwrap_or(0).saturating_add(1),
            ..lay_out(types, &members, rules)
        };
        if any(&|ty| types.has_variable_size(ty)) {
            data.variable_layout = Some(Box::new(self.variable_layout(&data, &members, rules)));
        }
        if data.size > LARGEST_OBJECT {
            error!(self, loc, "type is too large");
            data.size = data.align.into();
        }
        if data.depth > crate::NESTING_LIMIT {
            self.too_deep(loc);
        }
        self.unit.types.records[record] = data;
        (0..members.len()).for_each(|index| self.index_member(record, index as u32, record, index));
        if attributes::has(attributes, Attribute::TransparentUnion) {
            self.make_transparent(record, loc);
        }
    }

    fn check_members(&mut self, members: &mut [Member], is_union: bool, loc: Loc) {
        let (count, mut has_named) = (members.len(), false);
        for (index, member) in members.iter_mut().enumerate() {
            if self.types().is_unsized_array(member.ty) && (is_union || index + 1 < count || !has_named) {
                let place = match () {
                    _ if is_union => "in union",
                    _ if index + 1 < count => "not at end of struct",
                    _ => "in a struct with no named members",
                };
                error!(self, member.loc, "flexible array member {place}");
                member.ty = Type::ERROR;
            }
            if !is_union && self.types().record(member.ty).is_some_and(|record| record.is_flexible) {
                pedantic!(self, member.loc, "invalid use of structure with flexible array member");
            }
            has_named |= member.name.is_some() || self.types().record(member.ty).is_some();
        }
        if !has_named {
            pedantic!(
                self,
                loc,
                "{} has no {}members",
                if is_union { "union" } else { "struct" },
                if count > 0 { "named " } else { "" }
            );
        }
    }

    /// Makes the names in a field of `owner` lead to field `entry` of `record`, which is or contains it.
    fn index_member(&mut self, record: Record, entry: u32, owner: Record, index: usize) {
        let field = self.unit.types.records[owner].fields[index];
        match (field.name, self.kind_of(field.ty)) {
            (Some(name), _) if *self.members.entry((record, name)).or_insert(entry) != entry => {
                error!(self, field.loc, "duplicate member '{}'", self.text(name));
            }
            (None, TypeKind::Record(inner)) => {
                (0..self.unit.types.records[inner].fields.len())
                    .for_each(|index| self.index_member(record, entry, inner, index));
            }
            _ => {}
        }
    }

    /// Each run of members with constant sizes is laid out as a record of its own, after what comes before it.
    fn variable_layout(&mut self, record: &RecordData, members: &[Member], rules: Rules) -> VariableLayout {
        let loc = record.loc;
        let mut offsets = Vec::new();
        let (mut end, mut ends) = (self.size_constant(0, loc), Vec::new());
        let is_bit_field = |member: &Member| member.width.is_some();
        for run in members.chunk_by(|left, right| !record.is_union && is_bit_field(left) && is_bit_field(right)) {
            let laid_out = lay_out(self.types(), run, Rules { min_align: None, ..rules });
            let start = if record.is_union { self.size_constant(0, loc) } else { self.rounded_up(end, laid_out.align) };
            let mut used = 0;
            for field in &laid_out.fields {
                let offset = self.size_constant(field.offset, loc);
                offsets.push(self.folded(ExprKind::Binary(BinaryOp::Add, start, offset), Type::SIZE, loc));
                used = field.offset
                    + field.bits.map_or(0, |bits| u64::from((u32::from(bits.shift) + bits.width).div_ceil(8)));
            }
            let is_sized = !is_bit_field(&run[0]) && self.types().is_complete(run[0].ty);
            let extent = if is_sized { self.size_of(run[0].ty, loc) } else { self.size_constant(used, loc) };
            end = self.folded(ExprKind::Binary(BinaryOp::Add, start, extent), Type::SIZE, loc);
            ends.push(end);
        }
        let size = if record.is_union { self.largest(&ends) } else { end };
        VariableLayout { size: self.rounded_up(size, record.align), offsets }
    }

    fn rounded_up(&mut self, size: Expr, align: u32) -> Expr {
        let loc = self.loc_of(size);
        let (slack, mask) =
            (self.size_constant(u64::from(align - 1), loc), self.size_constant(!u64::from(align - 1), loc));
        let raised = self.folded(ExprKind::Binary(BinaryOp::Add, size, slack), Type::SIZE, loc);
        self.folded(ExprKind::Binary(BinaryOp::And, raised, mask), Type::SIZE, loc)
    }

    /// Each step evaluates its operands twice, so there must be few steps from any of `sizes` to the result.
    fn largest(&mut self, sizes: &[Expr]) -> Expr {
        let (left, right) = match sizes.split_at(sizes.len() / 2) {
            ([], only) => return only[0],
            (left, right) => (self.largest(left), self.largest(right)),
        };
        let loc = self.loc_of(left);
        let is_less = self.folded(ExprKind::Binary(BinaryOp::Less, left, right), Type::INT, loc);
        self.folded(ExprKind::Conditional(is_less, right, left), Type::SIZE, loc)
    }
}
