//! The keywords. They are interned first, so a name's number indexes the table.

use crate::prelude::*;
use rucc_options::Options;
use rucc_tokens::Names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

/// A keyword that is part of the name of a basic type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TypeWord {
    Void,
    Bool,
    Char,
    Int,
    Int128,
    Float(FloatKind),
    Short,
    Long,
    Signed,
    Unsigned,
    Complex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Storage(Storage),
    ThreadLocal { is_gnu: bool },
    Constexpr,
    Inline,
    Noreturn,
    Qualifier(Qualifiers),
    Word(TypeWord),
    BitInt,
    UnsupportedType,
    Struct,
    Union,
    Enum,
    Typeof { keeps_qualifiers: bool },
    AutoType,
    Alignas,
    Attribute,
    StaticAssert,
    Extension,
    Asm,
    Label,
    If,
    Else,
    While,
    Do,
    For,
    Switch,
    Case,
    Default,
    Goto,
    Break,
    Continue,
    Return,
    Sizeof,
    Alignof { is_gnu: bool },
    Generic,
    Real,
    Imaginary,
    Boolean(bool),
    Nullptr,
    FunctionName { is_gnu: bool },
    ChooseExpr,
    TypesCompatible,
    Offsetof,
    VaArg,
    HasAttribute,
    ConvertVector,
}

#[derive(Clone, Copy)]
enum Reserved {
    Always,
    Since(Standard),
    /// In the GNU dialects without `-fno-asm`, and perhaps from a standard on.
    Gnu(Option<Standard>),
}

const KEYWORDS: &[(&[&str], Keyword, Reserved)] = {
    use {Keyword::*, Reserved::*, Standard::*};
    &[
        (&["typedef"], Storage(self::Storage::Typedef), Always),
        (&["extern"], Storage(self::Storage::Extern), Always),
        (&["static"], Storage(self::Storage::Static), Always),
        (&["auto"], Storage(self::Storage::Auto), Always),
        (&["register"], Storage(self::Storage::Register), Always),
        (&["_Thread_local"], ThreadLocal { is_gnu: false }, Always),
        (&["thread_local"], ThreadLocal { is_gnu: false }, Since(C23)),
        (&["__thread"], ThreadLocal { is_gnu: true }, Always),
        (&["constexpr"], Constexpr, Since(C23)),
        (&["inline"], Inline, Gnu(Some(C99))),
        (&["__inline", "__inline__"], Inline, Always),
        (&["_Noreturn"], Noreturn, Always),
        (&["const", "__const", "__const__"], Qualifier(Qualifiers::CONST), Always),
        (&["volatile", "__volatile", "__volatile__"], Qualifier(Qualifiers::VOLATILE), Always),
        (&["restrict"], Qualifier(Qualifiers::RESTRICT), Since(C99)),
        (&["__restrict", "__restrict__"], Qualifier(Qualifiers::RESTRICT), Always),
        (&["_Atomic"], Qualifier(Qualifiers::ATOMIC), Always),
        (&["void"], Word(TypeWord::Void), Always),
        (&["_Bool"], Word(TypeWord::Bool), Always),
        (&["bool"], Word(TypeWord::Bool), Since(C23)),
        (&["char"], Word(TypeWord::Char), Always),
        (&["int"], Word(TypeWord::Int), Always),
        (&["__int128", "__int128__"], Word(TypeWord::Int128), Always),
        (&["float"], Word(TypeWord::Float(FloatKind::Float)), Always),
        (&["double"], Word(TypeWord::Float(FloatKind::Double)), Always),
        (&["_Float16"], Word(TypeWord::Float(FloatKind::Float16)), Always),
        (&["_Float32"], Word(TypeWord::Float(FloatKind::Float32)), Always),
        (&["_Float64"], Word(TypeWord::Float(FloatKind::Float64)), Always),
        (&["_Float128"], Word(TypeWord::Float(FloatKind::Float128)), Always),
        (&["_Float32x"], Word(TypeWord::Float(FloatKind::Float32x)), Always),
        (&["_Float64x"], Word(TypeWord::Float(FloatKind::Float64x)), Always),
        (&["short"], Word(TypeWord::Short), Always),
        (&["long"], Word(TypeWord::Long), Always),
        (&["signed", "__signed", "__signed__"], Word(TypeWord::Signed), Always),
        (&["unsigned"], Word(TypeWord::Unsigned), Always),
        (&["_Complex", "__complex", "__complex__"], Word(TypeWord::Complex), Always),
        (&["_BitInt"], BitInt, Always),
        (&["_Decimal32", "_Decimal64", "_Decimal128", "_Float128x", "_Imaginary"], UnsupportedType, Always),
        (&["struct"], Struct, Always),
        (&["union"], Union, Always),
        (&["enum"], Enum, Always),
        (&["typeof"], Typeof { keeps_qualifiers: true }, Gnu(Some(C23))),
        (&["__typeof", "__typeof__"], Typeof { keeps_qualifiers: true }, Always),
        (&["typeof_unqual"], Typeof { keeps_qualifiers: false }, Since(C23)),
        (&["__typeof_unqual", "__typeof_unqual__"], Typeof { keeps_qualifiers: false }, Always),
        (&["__auto_type"], AutoType, Always),
        (&["_Alignas"], Alignas, Always),
        (&["alignas"], Alignas, Since(C23)),
        (&["__attribute", "__attribute__"], Attribute, Always),
        (&["_Static_assert"], StaticAssert, Always),
        (&["static_assert"], StaticAssert, Since(C23)),
        (&["__extension__"], Extension, Always),
        (&["asm"], Asm, Gnu(None)),
        (&["__asm", "__asm__"], Asm, Always),
        (&["__label__"], Label, Always),
        (&["if"], If, Always),
        (&["else"], Else, Always),
        (&["while"], While, Always),
        (&["do"], Do, Always),
        (&["for"], For, Always),
        (&["switch"], Switch, Always),
        (&["case"], Case, Always),
        (&["default"], Default, Always),
        (&["goto"], Goto, Always),
        (&["break"], Break, Always),
        (&["continue"], Continue, Always),
        (&["return"], Return, Always),
        (&["sizeof"], Sizeof, Always),
        (&["_Alignof"], Alignof { is_gnu: false }, Always),
        (&["alignof"], Alignof { is_gnu: false }, Since(C23)),
        (&["__alignof", "__alignof__"], Alignof { is_gnu: true }, Always),
        (&["_Generic"], Generic, Always),
        (&["__real", "__real__"], Real, Always),
        (&["__imag", "__imag__"], Imaginary, Always),
        (&["false"], Boolean(false), Since(C23)),
        (&["true"], Boolean(true), Since(C23)),
        (&["nullptr"], Nullptr, Since(C23)),
        (&["__func__"], FunctionName { is_gnu: false }, Always),
        (&["__FUNCTION__", "__PRETTY_FUNCTION__"], FunctionName { is_gnu: true }, Always),
        (&["__builtin_choose_expr"], ChooseExpr, Always),
        (&["__builtin_types_compatible_p"], TypesCompatible, Always),
        (&["__builtin_offsetof"], Offsetof, Always),
        (&["__builtin_va_arg"], VaArg, Always),
        (&["__builtin_has_attribute"], HasAttribute, Always),
        (&["__builtin_convertvector"], ConvertVector, Always),
    ]
};

/// The keyword that each of the first names is.
pub(crate) fn intern_keywords(names: &mut Names, options: &Options) -> Vec<Option<Keyword>> {
    let mut table = Vec::new();
    for &(spellings, keyword, reserved) in KEYWORDS {
        let is_reserved = match reserved {
            Reserved::Always => true,
            Reserved::Since(standard) => options.standard >= standard,
            Reserved::Gnu(since) => {
                options.gnu && options.has(Flag::Asm) || since.is_some_and(|standard| options.standard >= standard)
            }
        };
        for spelling in spellings.iter().filter(|_| is_reserved) {
            table.resize(names.intern(spelling.as_bytes()).as_u32() as usize, None);
            table.push(Some(keyword));
        }
    }
    table
}

impl Keyword {
    /// Whether it can begin a type name.
    pub(crate) fn starts_type(self) -> bool {
        use Keyword::*;
        matches!(
            self,
            Qualifier(_)
                | Word(_)
                | BitInt
                | UnsupportedType
                | Struct
                | Union
                | Enum
                | Typeof { .. }
                | AutoType
                | Attribute
                | Alignas
        )
    }

    pub(crate) fn starts_specifiers(self) -> bool {
        use Keyword::*;
        self.starts_type() || matches!(self, Storage(_) | ThreadLocal { .. } | Constexpr | Inline | Noreturn)
    }
}
