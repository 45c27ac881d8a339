//! Declaration specifiers (C17 6.7.1 to 6.7.5).

use crate::attributes::AttributeList;
use crate::keywords::{Storage, TypeWord};
use crate::prelude::*;

/// The widest `_BitInt`, which `BITINT_MAXWIDTH` reports.
pub(crate) const WIDEST_BIT_INT: i128 = 65535;

/// What the specifiers and the declarator are part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Position {
    Declaration,
    Parameter,
    Member,
    TypeName,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TagUse {
    None,
    /// Of a tag that was visible.
    Reference,
    FirstReference,
    Definition,
}

pub(crate) struct Specifiers {
    pub ty: Type,
    pub storage: Option<Storage>,
    pub is_thread_local: bool,
    pub is_constexpr: bool,
    pub is_inline: bool,
    pub is_noreturn: bool,
    pub is_implicit_int: bool,
    /// `__auto_type`, or C23's `auto`.
    pub is_inferred: bool,
    /// It says `signed`, which matters for a bit-field.
    pub is_explicitly_signed: bool,
    pub is_empty: bool,
    pub has_only_attributes: bool,
    pub has_alignas: bool,
    pub align: Option<u32>,
    pub tag: TagUse,
    pub attributes: AttributeList,
    /// Evaluates the array lengths within `typeof` and record definitions.
    pub effects: Option<Expr>,
    pub loc: Loc,
}

#[derive(Clone, Copy, PartialEq)]
enum Base {
    Word(TypeWord),
    BitInt(u32),
    Whole(Type),
}

/// The type specifiers so far.
#[derive(Clone, Copy, Default, PartialEq)]
struct TypeWords {
    base: Option<Base>,
    longs: u8,
    is_short: bool,
    is_signed: Option<bool>,
    is_complex: bool,
}

impl TypeWords {
    fn with(mut self, base: Base) -> Result<Self, &'static str> {
        const CONFLICT: &str = "two or more data types in declaration specifiers";
        match base {
            Base::Word(TypeWord::Long) if self.longs == 2 => return Err("'long long long' is too long"),
            Base::Word(TypeWord::Long) => self.longs += 1,
            Base::Word(TypeWord::Short) if self.is_short => return Err("duplicate 'short'"),
            Base::Word(TypeWord::Short) => self.is_short = true,
            Base::Word(TypeWord::Complex) if self.is_complex => return Err("duplicate '_Complex'"),
            Base::Word(TypeWord::Complex) => self.is_complex = true,
            Base::Word(word @ (TypeWord::Signed | TypeWord::Unsigned)) => {
                match (self.is_signed, word == TypeWord::Signed) {
                    (None, is_signed) => self.is_signed = Some(is_signed),
                    (Some(true), true) => return Err("duplicate 'signed'"),
                    (Some(false), false) => return Err("duplicate 'unsigned'"),
                    _ => return Err("both 'signed' and 'unsigned' in declaration specifiers"),
                }
            }
            _ if self.base.is_some() => return Err(CONFLICT),
            _ => self.base = Some(base),
        }
        let (is_sized, has_sign) = (self.longs > 0 || self.is_short, self.is_signed.is_some());
        let is_valid = match self.base {
            _ if self.longs > 0 && self.is_short => return Err("both 'long' and 'short' in declaration specifiers"),
            None | Some(Base::Word(TypeWord::Int)) => true,
            Some(Base::Word(TypeWord::Char | TypeWord::Int128)) => !is_sized,
            Some(Base::BitInt(_)) => !is_sized && !self.is_complex,
            Some(Base::Word(TypeWord::Float(FloatKind::Double))) => self.longs < 2 && !self.is_short && !has_sign,
            Some(Base::Word(TypeWord::Float(_))) => !is_sized && !has_sign,
            Some(_) => !is_sized && !has_sign && !self.is_complex,
        };
        if is_valid { Ok(self) } else { Err(CONFLICT) }
    }

    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Parser<'_> {
    pub(crate) fn specifiers(&mut self, position: Position, attributes: AttributeList) -> Syntax<Specifiers> {
        let mut specifiers = Specifiers {
            ty: Type::INT,
            storage: None,
            is_thread_local: false,
            is_constexpr: false,
            is_inline: false,
            is_noreturn: false,
            is_implicit_int: false,
            is_inferred: false,
            is_explicitly_signed: false,
            is_empty: true,
            has_only_attributes: true,
            has_alignas: false,
            align: None,
            tag: TagUse::None,
            attributes,
            effects: None,
            loc: self.token.loc,
        };
        let (mut words, mut qualifiers, mut has_auto) = (TypeWords::default(), Qualifiers::empty(), false);
        while self.at(TokenKind::Identifier) {
            let (loc, keyword) = (self.token.loc, self.keyword());
            match keyword {
                Some(Keyword::Attribute) => self.gnu_attributes(&mut specifiers.attributes)?,
                Some(Keyword::Qualifier(qualifier)) if !self.at_atomic_specifier() => {
                    self.add_qualifier(&mut qualifiers, qualifier)
                }
                Some(Keyword::Alignas) => self.alignment_specifier(&mut specifiers)?,
                Some(keyword) if !keyword.starts_type() => {
                    if !keyword.starts_specifiers() || matches!(position, Position::Member | Position::TypeName) {
                        break;
                    }
                    if !(words.is_empty() && qualifiers.is_empty()) && keyword != Keyword::Noreturn {
                        warning!(
                            self,
                            [OldStyleDeclaration],
                            loc,
                            "'{}' is not at beginning of declaration",
                            self.text(self.token.name)
                        );
                    }
                    if keyword == Keyword::Storage(Storage::Auto) && self.is_since(Standard::C23) && !has_auto {
                        has_auto = true;
                    } else {
                        self.add_storage_or_function_specifier(&mut specifiers, keyword);
                    }
                    self.advance();
                }
                // A definition followed by a type has lost its semicolon.
                Some(_) if specifiers.tag == TagUse::Definition && position == Position::Declaration => break,
                None if !words.is_empty()
                    || self.typedef_named(self.token).is_none() && !self.at_unknown_type(position) =>
                {
                    break;
                }
                _ => {
                    let base = self.type_specifier(&mut specifiers)?;
                    self.add_type_specifier(&mut words, base, loc);
                }
            }
            specifiers.is_empty = false;
            specifiers.has_only_attributes &= keyword == Some(Keyword::Attribute);
        }
        if !specifiers.is_empty {
            self.attributes_of_type(&mut specifiers.attributes)?;
        }
        if has_auto && words.is_empty() {
            specifiers.is_inferred = true;
        } else if has_auto {
            self.add_storage_or_function_specifier(&mut specifiers, Keyword::Storage(Storage::Auto));
        }
        specifiers.is_implicit_int = words.is_empty() && !has_auto;
        specifiers.is_explicitly_signed |= words.is_signed == Some(true);
        let ty = self.specified_type(words, specifiers.loc);
        if ty.qualifiers().intersects(qualifiers) {
            pedantic!(self, before C99, specifiers.loc, "duplicate '{}'", spell_qualifiers(ty.qualifiers() & qualifiers).trim_end());
        }
        specifiers.ty = if specifiers.is_inferred {
            self.unit.types.qualified(Type::VOID, qualifiers)
        } else {
            self.qualify(ty, qualifiers, specifiers.loc)
        };
        Ok(specifiers)
    }

    fn at_unknown_type(&mut self, position: Position) -> bool {
        position == Position::TypeName && self.scopes.decl(self.token.name).is_none() || self.at_unknown_type_name()
    }

    fn at_atomic_specifier(&mut self) -> bool {
        self.keyword() == Some(Keyword::Qualifier(Qualifiers::ATOMIC)) && self.peek(1).kind == TokenKind::LeftParen
    }

    /// Passes the current token, which is that qualifier.
    pub(super) fn add_qualifier(&mut self, qualifiers: &mut Qualifiers, qualifier: Qualifiers) {
        let Token { name, loc, .. } = self.advance();
        if qualifiers.contains(qualifier) {
            pedantic!(self, before C99, loc, "duplicate '{}'", self.text(name));
        }
        if qualifier == Qualifiers::ATOMIC {
            pedantic!(self, before C11, loc, "{} does not support the '_Atomic' qualifier", self.older_standard());
        }
        *qualifiers |= qualifier;
    }

    /// Adds the qualifiers that `ty` may take, and reports the others.
    pub(super) fn qualify(&mut self, ty: Type, mut qualifiers: Qualifiers, loc: Loc) -> Type {
        if qualifiers.is_empty() || ty == Type::ERROR {
            return ty;
        }
        if qualifiers.contains(Qualifiers::RESTRICT) {
            let innermost = self.types().innermost_element(ty);
            if self.types().pointee(innermost).is_none_or(|target| self.types().is_function(target)) {
                error!(self, loc, "invalid use of 'restrict'");
                qualifiers -= Qualifiers::RESTRICT;
            }
        }
        match self.kind_of(ty) {
            TypeKind::Array(..) if qualifiers.contains(Qualifiers::ATOMIC) => {
                error!(self, loc, "'_Atomic'-qualified array type")
            }
            TypeKind::Function(_) if qualifiers.contains(Qualifiers::ATOMIC) => {
                error!(self, loc, "'_Atomic'-qualified function type")
            }
            TypeKind::Function(_) if !qualifiers.is_empty() => {
                pedantic!(self, loc, "ISO C forbids qualified function types")
            }
            _ => return self.unit.types.qualified(ty, qualifiers),
        }
        ty
    }

    fn add_storage_or_function_specifier(&mut self, specifiers: &mut Specifiers, keyword: Keyword) {
        let Token { name, loc, .. } = self.token;
        let is_repeated = match keyword {
            Keyword::Inline => return specifiers.is_inline = true,
            Keyword::Noreturn => {
                pedantic!(self, before C11, loc, "{} does not support '_Noreturn'", self.older_standard());
                return specifiers.is_noreturn = true;
            }
            Keyword::Constexpr => std::mem::replace(&mut specifiers.is_constexpr, true),
            Keyword::ThreadLocal { is_gnu: true } => {
                if let Keyword::Storage(Storage::Extern | Storage::Static) = self.peek_keyword().unwrap_or(keyword) {
                    error!(self, loc, "'__thread' before 'extern' or 'static'");
                }
                std::mem::replace(&mut specifiers.is_thread_local, true)
            }
            Keyword::Storage(storage) if specifiers.storage.is_some_and(|earlier| earlier != storage) => {
                return error!(self, loc, "multiple storage classes in declaration specifiers");
            }
            Keyword::Storage(storage) => specifiers.storage.replace(storage).is_some(),
            _ => {
                pedantic!(self, before C11, loc, "{} does not support '_Thread_local'", self.older_standard());
                std::mem::replace(&mut specifiers.is_thread_local, true)
            }
        };
        if is_repeated {
            error!(self, loc, "duplicate '{}'", self.text(name));
        } else if specifiers.is_thread_local
            && matches!(specifiers.storage, Some(Storage::Auto | Storage::Register | Storage::Typedef))
        {
            error!(self, loc, "'_Thread_local' used with 'auto', 'register' or 'typedef'");
            specifiers.is_thread_local = false;
        } else if specifiers.is_constexpr
            && (specifiers.is_thread_local || matches!(specifiers.storage, Some(Storage::Extern | Storage::Typedef)))
        {
            error!(self, loc, "'constexpr' used with 'extern', 'typedef' or 'thread_local'");
            specifiers.is_constexpr = false;
        }
    }

    fn peek_keyword(&mut self) -> Option<Keyword> {
        let next = self.peek(1);
        self.keyword_of(next)
    }

    fn alignment_specifier(&mut self, specifiers: &mut Specifiers) -> Syntax<()> {
        let loc = self.advance().loc;
        pedantic!(self, before C11, loc, "{} does not support '_Alignas'", self.older_standard());
        let align = self.parenthesized(|parser| {
            if !parser.starts_type_name(parser.token) {
                return parser.constant_expression();
            }
            let (ty, _) = parser.nested(Self::type_name)?;
            Ok(parser.alignment_of_type(ty, false, loc))
        })?;
        if self.folded_integer(align).is_some() {
            self.integer_constant(align, "requested alignment");
        }
        specifiers.has_alignas = true;
        specifiers.align = specifiers.align.max(self.alignment_value(align));
        Ok(())
    }

    fn type_specifier(&mut self, specifiers: &mut Specifiers) -> Syntax<Base> {
        let token = self.advance();
        let ty = match self.keyword_of(token) {
            Some(Keyword::Word(word)) => return Ok(Base::Word(word)),
            Some(Keyword::BitInt) => return self.bit_int_width(token.loc),
            Some(keyword @ (Keyword::Struct | Keyword::Union | Keyword::Enum)) => {
                self.nested(|parser| parser.tag_specifier(keyword, specifiers))?
            }
            Some(Keyword::Typeof { keeps_qualifiers }) => {
                let ty = self.nested(|parser| parser.parenthesized(|parser| parser.typeof_operand(specifiers)))?;
                if keeps_qualifiers { ty } else { self.unit.types.requalified(ty, Qualifiers::empty()) }
            }
            Some(Keyword::Qualifier(_)) => self.atomic_specifier(specifiers, token.loc)?,
            Some(Keyword::AutoType) => {
                specifiers.is_inferred = true;
                Type::INT
            }
            Some(_) => {
                error!(self, token.loc, "'{}' is not supported", self.text(token.name));
                Type::ERROR
            }
            None => match self.typedef_named(token) {
                Some((decl, ty)) => {
                    self.note_use(decl, token.loc);
                    specifiers.is_explicitly_signed =
                        self.unit.decls[decl].flags.contains(DeclFlags::EXPLICITLY_SIGNED);
                    ty
                }
                None => self.unknown_type_name(token),
            },
        };
        Ok(Base::Whole(ty))
    }

    pub(super) fn unknown_type_name(&mut self, token: Token) -> Type {
        let advice = match self.scopes.find(token.name, Space::Tag) {
            Some(Entity::Tag(ty)) => format!("; did you mean {}?", self.quoted(ty)),
            _ => self.advice_on_name(token.name, true),
        };
        error!(self, token.loc, "unknown type name '{}'{advice}", self.text(token.name));
        Type::ERROR
    }

    fn add_type_specifier(&mut self, words: &mut TypeWords, base: Base, loc: Loc) {
        match words.with(base) {
            Ok(more) => *words = more,
            Err(_) if words.base == Some(Base::Whole(Type::ERROR)) => return,
            Err(problem) => return error!(self, loc, "{problem}"),
        }
        match base {
            Base::Word(TypeWord::Long)
                if words.longs == 2 && self.options.warnings.requested(Warning::LongLong) != Some(false) =>
            {
                pedantic!(self, before C99, loc, "ISO C90 does not support 'long long'")
            }
            Base::Word(TypeWord::Bool) => pedantic!(self, before C99, loc, "ISO C90 does not support boolean types"),
            Base::Word(TypeWord::Complex) => pedantic!(self, before C99, loc, "ISO C90 does not support complex types"),
            Base::Word(TypeWord::Int128) => pedantic!(self, loc, "ISO C does not support '__int128' types"),
            Base::Word(TypeWord::Float(FloatKind::Float | FloatKind::Double)) => {}
            Base::Word(TypeWord::Float(kind)) => {
                pedantic!(self, before C23, loc, "ISO C does not support the '_{kind:?}' type")
            }
            _ => {}
        }
    }

    fn bit_int_width(&mut self, loc: Loc) -> Syntax<Base> {
        pedantic!(self, before C23, loc, "ISO C does not support '_BitInt' before C23");
        let width = self.parenthesized(Self::constant_expression)?;
        match self.integer_constant(width, "'_BitInt' argument") {
            Some(width @ 1..=WIDEST_BIT_INT) => return Ok(Base::BitInt(width as u32)),
            Some(width) => error!(self, loc, "'_BitInt' argument '{width}' is not from 1 to {WIDEST_BIT_INT}"),
            None => {}
        }
        Ok(Base::BitInt(32))
    }

    fn typeof_operand(&mut self, specifiers: &mut Specifiers) -> Syntax<Type> {
        let (ty, effects) = if self.starts_type_name(self.token) {
            self.type_name()?
        } else {
            let operand = self.unevaluated(Self::expression)?;
            if self.is_bit_field(operand) {
                error!(self, self.loc_of(operand), "'typeof' applied to a bit-field");
            }
            (self.type_of(operand), self.evaluation_for_type(operand))
        };
        specifiers.effects = self.sequence(specifiers.effects, effects);
        Ok(ty)
    }

    fn atomic_specifier(&mut self, specifiers: &mut Specifiers, loc: Loc) -> Syntax<Type> {
        pedantic!(self, before C11, loc, "{} does not support the '_Atomic' qualifier", self.older_standard());
        let (ty, effects) = self.nested(|parser| parser.parenthesized(Self::type_name))?;
        specifiers.effects = self.sequence(specifiers.effects, effects);
        if !ty.qualifiers().is_empty() && !self.types().is_array(ty) {
            error!(self, loc, "'_Atomic' applied to a qualified type");
        }
        Ok(self.qualify(ty, Qualifiers::ATOMIC, loc))
    }

    fn specified_type(&mut self, words: TypeWords, loc: Loc) -> Type {
        let signed = words.is_signed.unwrap_or(true);
        let real = match words.base {
            Some(Base::Whole(ty)) => ty,
            Some(Base::BitInt(1)) if signed => {
                error!(self, loc, "'signed _BitInt' argument must be at least 2");
                Type::ERROR
            }
            Some(Base::BitInt(bits)) => self.unit.types.intern(TypeKind::BitInt { bits, signed }),
            Some(Base::Word(TypeWord::Void)) => Type::VOID,
            Some(Base::Word(TypeWord::Bool)) => Type::BOOL,
            Some(Base::Word(TypeWord::Char)) if words.is_signed.is_none() => self.plain_char,
            Some(Base::Word(TypeWord::Char)) => Type::integer(IntegerRank::Char, signed),
            Some(Base::Word(TypeWord::Int128)) => Type::integer(IntegerRank::Int128, signed),
            Some(Base::Word(TypeWord::Float(_))) if words.longs == 1 => Type::LONG_DOUBLE,
            Some(Base::Word(TypeWord::Float(kind))) => self.unit.types.intern(TypeKind::Float(kind)),
            None if words == (TypeWords { is_complex: true, ..TypeWords::default() }) => {
                pedantic!(self, loc, "ISO C does not support plain 'complex' meaning 'double complex'");
                Type::DOUBLE
            }
            _ if words.is_short => Type::integer(IntegerRank::Short, signed),
            _ => Type::integer(
                [IntegerRank::Int, IntegerRank::Long, IntegerRank::LongLong][usize::from(words.longs)],
                signed,
            ),
        };
        if words.is_complex && self.types().is_integer(real) {
            pedantic!(self, loc, "ISO C does not support complex integer types");
        }
        if words.is_complex { self.complex_of(real) } else { real }
    }
}
