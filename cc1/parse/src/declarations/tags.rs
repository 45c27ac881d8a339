//! What `struct`, `union` and `enum` specifiers share: finding or declaring the tag (C17 6.7.2.3).

use super::specifiers::{Specifiers, TagUse};
use crate::attributes::{Attribute, AttributeList, Attributed, Bearer};
use crate::prelude::*;

impl Parser<'_> {
    /// From after the keyword.
    pub(super) fn tag_specifier(&mut self, keyword: Keyword, specifiers: &mut Specifiers) -> Syntax<Type> {
        let mut attributes = AttributeList::new();
        let has_standard_attributes = self.at_standard_attributes();
        self.attributes(&mut attributes)?;
        let loc = self.token.loc;
        let tag = self.at_identifier().then(|| self.advance().name);
        let fixed = if keyword == Keyword::Enum { self.fixed_underlying_type()? } else { None };
        if !self.at(TokenKind::LeftBrace) {
            let Some(tag) = tag else { return self.expected("'{'") };
            if has_standard_attributes && (keyword == Keyword::Enum || !self.at(TokenKind::Semicolon)) {
                return self.expected("'{' or ';'");
            }
            if let Some(fixed) = fixed {
                specifiers.tag = TagUse::FirstReference;
                return self.declare_fixed_enum(tag, fixed, loc);
            }
            return Ok(self.tag_reference(keyword, tag, loc, specifiers));
        }
        specifiers.tag = TagUse::Definition;
        let (ty, repeated) = self.tag_to_define(keyword, tag, loc);
        self.open_definitions.push(ty);
        let outcome = match self.kind_of(ty) {
            TypeKind::Record(record) => self.record_body(record, &mut attributes, &mut specifiers.effects, loc),
            _ => self.enum_body(ty, fixed, repeated, &mut attributes, loc),
        };
        self.open_definitions.pop();
        outcome?;
        self.check_tag_attributes(&attributes);
        self.history.add(Bearer::Type(ty), &attributes);
        Ok(match repeated {
            Some(earlier) => self.check_repeated_definition(earlier, ty, loc),
            None => {
                self.match_with_outer_definition(ty);
                ty
            }
        })
    }

    fn check_tag_attributes(&mut self, attributes: &[Attributed]) {
        use Attribute::*;
        for item in attributes {
            let is_layout = matches!(
                item.attribute,
                Aligned | Packed | Mode | MsStruct | GccStruct | ScalarStorageOrder | TransparentUnion
            );
            let is_remark = matches!(item.attribute, MayAlias | Unused | Deprecated | Unavailable | Visibility | Hint);
            if !(is_layout || is_remark || item.is_standard && item.attribute == WarnUnusedResult) {
                self.ignore_attribute(item);
            }
        }
    }

    /// The keyword, the tag and the place of a record or enumerated type.
    fn tag_facts(&self, ty: Type) -> (Keyword, Option<Name>, Loc) {
        match self.kind_of(ty) {
            TypeKind::Enum(id) => (Keyword::Enum, self.types().enums[id].tag, self.types().enums[id].loc),
            _ => self.types().record(ty).map_or((Keyword::Struct, None, Loc::UNKNOWN), |record| {
                (if record.is_union { Keyword::Union } else { Keyword::Struct }, record.tag, record.loc)
            }),
        }
    }

    fn new_tagged_type(&mut self, keyword: Keyword, tag: Option<Name>, loc: Loc) -> Type {
        let types = &mut self.unit.types;
        let kind = if keyword == Keyword::Enum {
            TypeKind::Enum(types.enums.push(EnumData {
                tag,
                underlying: None,
                is_fixed: false,
                enumerators: Vec::new(),
                loc,
            }))
        } else {
            TypeKind::Record(types.records.push(RecordData {
                tag,
                is_union: keyword == Keyword::Union,
                loc,
                ..RecordData::default()
            }))
        };
        types.intern(kind)
    }

    pub(super) fn declare_tag(&mut self, keyword: Keyword, tag: Name, loc: Loc) -> Type {
        let ty = self.new_tagged_type(keyword, Some(tag), loc);
        self.scopes.bind(tag, Entity::Tag(ty));
        ty
    }

    /// The tag that this scope has declared with that keyword. Reports one with another keyword.
    pub(super) fn tag_here(&mut self, keyword: Keyword, tag: Name, loc: Loc) -> Option<Type> {
        let Entity::Tag(ty) = self.scopes.find_here(tag, Space::Tag)? else { return None };
        if self.tag_facts(ty).0 != keyword {
            error!(self, loc, "'{}' defined as wrong kind of tag", self.text(tag));
            return None;
        }
        Some(ty)
    }

    fn tag_reference(&mut self, keyword: Keyword, tag: Name, loc: Loc, specifiers: &mut Specifiers) -> Type {
        let stands_alone =
            self.at(TokenKind::Semicolon) && specifiers.is_empty && self.scopes.find_here(tag, Space::Tag).is_none();
        specifiers.tag = TagUse::FirstReference;
        let ty = match self.scopes.find(tag, Space::Tag) {
            Some(Entity::Tag(ty)) if self.tag_facts(ty).0 == keyword => {
                specifiers.tag = TagUse::Reference;
                if !self.at(TokenKind::Semicolon) && !self.open_definitions.contains(&ty) {
                    self.note_use_of_part(Bearer::Type(ty), Some(tag), loc);
                }
                ty
            }
            Some(_) if !stands_alone => {
                error!(self, loc, "'{}' defined as wrong kind of tag", self.text(tag));
                return Type::ERROR;
            }
            _ => self.declare_tag(keyword, tag, loc),
        };
        if keyword == Keyword::Enum && !self.types().is_complete(ty) {
            pedantic!(self, loc, "ISO C forbids forward references to 'enum' types");
        }
        ty
    }

    /// `struct tag;` hides an outer tag.
    pub(super) fn redeclare_tag(&mut self, ty: Type, loc: Loc) {
        let (keyword, Some(tag), _) = self.tag_facts(ty) else { return };
        if keyword == Keyword::Enum {
            pedantic!(self, loc, "empty declaration of 'enum' type does not redeclare tag");
        } else if self.scopes.find_here(tag, Space::Tag).is_none() {
            self.declare_tag(keyword, tag, loc);
        }
    }

    /// The type that a body defines, and in C23 the earlier definition that it must repeat.
    fn tag_to_define(&mut self, keyword: Keyword, tag: Option<Name>, loc: Loc) -> (Type, Option<Type>) {
        let Some(tag) = tag else { return (self.new_tagged_type(keyword, None, loc), None) };
        let Some(ty) = self.tag_here(keyword, tag, loc) else { return (self.declare_tag(keyword, tag, loc), None) };
        let is_defined = match self.kind_of(ty) {
            TypeKind::Enum(id) => !self.types().enums[id].enumerators.is_empty(),
            _ => self.types().is_complete(ty),
        };
        if self.open_definitions.contains(&ty) {
            error!(self, loc, "nested redefinition of {}", self.quoted(ty));
        } else if !is_defined {
            return (ty, None);
        } else if self.is_since(Standard::C23) {
            return (self.new_tagged_type(keyword, Some(tag), loc), Some(ty));
        } else {
            self.report_redefined_tag(ty, loc);
        }
        (self.declare_tag(keyword, tag, loc), None)
    }

    fn report_redefined_tag(&mut self, ty: Type, loc: Loc) {
        let message = Message::new(Severity::Error, loc, format!("redefinition of {}", self.quoted(ty)));
        self.report(message.with_note(self.tag_facts(ty).2, "originally defined here"));
    }

    fn check_repeated_definition(&mut self, earlier: Type, repeated: Type, loc: Loc) -> Type {
        if !self.have_same_content(earlier, repeated) {
            self.report_redefined_tag(earlier, loc);
        }
        earlier
    }

    /// In C23, records with the same tag and members are compatible even when defined in different scopes.
    fn match_with_outer_definition(&mut self, ty: Type) {
        let (TypeKind::Record(record), Some(tag), true) =
            (self.kind_of(ty), self.tag_facts(ty).1, self.is_since(Standard::C23))
        else {
            return;
        };
        for earlier in self.distinct_records.get(&tag).cloned().unwrap_or_default() {
            // Members may refer to the record itself, so the two are taken as compatible while they are compared.
            self.unit.types.records[record].twin = Some(earlier);
            let earlier = self.unit.types.intern(TypeKind::Record(earlier));
            if self.have_same_content(earlier, ty) {
                return;
            }
        }
        self.unit.types.records[record].twin = None;
        self.distinct_records.entry(tag).or_default().push(record);
    }

    fn have_same_content(&self, left: Type, right: Type) -> bool {
        let types = self.types();
        match (types.kind(left), types.kind(right)) {
            (TypeKind::Record(left), TypeKind::Record(right)) => {
                let (left, right) = (&types.records[left], &types.records[right]);
                let same_field = |(left, right): (&Field, &Field)| {
                    let is_anonymous = types.record(left.ty).is_some_and(|record| record.tag.is_none());
                    (left.name, left.offset, left.bits) == (right.name, right.offset, right.bits)
                        && (types.compatible(left.ty, right.ty)
                            || is_anonymous && self.have_same_content(left.ty, right.ty))
                };
                (left.is_union, left.size, left.fields.len()) == (right.is_union, right.size, right.fields.len())
                    && left.fields.iter().zip(&right.fields).all(same_field)
            }
            (TypeKind::Enum(left), TypeKind::Enum(right)) => {
                let [left, right] = [left, right].map(|id| {
                    let mut enumerators = types.enums[id].enumerators.clone();
                    enumerators.sort();
                    (types.enums[id].underlying, enumerators)
                });
                left == right
            }
            _ => false,
        }
    }
}
