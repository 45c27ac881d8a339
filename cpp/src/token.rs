//! The preprocessor's own tokens, and the names that it knows in advance.

use rucc_tokens::{Name, Names, Origin, Spot, TokenKind};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u8 {
        /// White space comes before the token.
        const SPACE = 1;
        const LINE_START = 2;
        const AFTER_FALLTHROUGH_COMMENT = 4;
        /// The name was met during its own macro's expansion, and is never expanded.
        const NO_EXPAND = 8;
        /// A comment that is kept for the text output. Its kind is `Stray`.
        const COMMENT = 16;
        /// On an `Eof`: not an end of input, but the place where the named macro's expansion ends.
        const END_OF_MACRO = 32;
        /// The preprocessor made the spelling, so it is not what stands at the token's place.
        const MADE = 64;
    }
}

impl Flags {
    /// What a macro's name hands on to the first token that follows from it.
    pub const LEADING: Self = Self::SPACE.union(Self::LINE_START).union(Self::AFTER_FALLTHROUGH_COMMENT);
}

/// The kind `Eof` ends a file, a directive or a macro argument.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub flags: Flags,
    pub column: u16,
    pub name: Name,
    pub unit_line: u32,
    pub origin: Origin,
}

const _: () = assert!(size_of::<Token>() == 16);

impl Token {
    #[inline]
    pub fn is(self, kind: TokenKind) -> bool {
        self.kind == kind
    }

    #[inline]
    pub fn has(self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// The token's place, with no length.
    #[inline]
    pub fn spot(self) -> Spot {
        Spot { unit_line: self.unit_line, column: self.column, length: 0, origin: self.origin }
    }

    /// Another token in the same place.
    #[inline]
    pub fn replaced(self, kind: TokenKind, name: Name) -> Self {
        Self { kind, name, flags: self.flags & Flags::LEADING | Flags::MADE, ..self }
    }

    /// A punctuator or an `Eof` in the same place.
    #[inline]
    pub fn replaced_by(self, kind: TokenKind) -> Self {
        Self { kind, name: name_of(kind), flags: Flags::empty(), ..self }
    }
}

/// The name of a punctuator's usual spelling.
#[inline]
pub fn name_of(kind: TokenKind) -> Name {
    Name::nth(kind as u32)
}

/// The spellings of `tokens`, with one space wherever there was white space between them.
pub fn spell(tokens: &[Token], names: &Names) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        if token.has(Flags::SPACE) && !text.is_empty() {
            text.push(b' ');
        }
        text.extend_from_slice(names.bytes(token.name));
    }
    text
}

macro_rules! words {
    ($($word:ident $spelling:literal)*) => {
        /// The identifiers that the preprocessor looks for.
        pub mod word {
            use rucc_tokens::{Name, TokenKind};

            #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "the variants number the constants")]
            enum Index { $($word),* }
            $(pub const $word: Name = Name::nth(TokenKind::ALL.len() as u32 + Index::$word as u32);)*
        }

        const WORDS: &[&str] = &[$($spelling),*];
    };
}

words! {
    VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__" PRAGMA_OPERATOR "_Pragma" DEFINED "defined" TRUE "true" FALSE "false"
    DEFINE "define" UNDEF "undef" INCLUDE "include" INCLUDE_NEXT "include_next" IMPORT "import" EMBED "embed"
    IF "if" IFDEF "ifdef" IFNDEF "ifndef" ELIF "elif" ELIFDEF "elifdef" ELIFNDEF "elifndef" ELSE "else" ENDIF "endif"
    LINE "line" ERROR "error" WARNING "warning" PRAGMA "pragma" IDENT "ident" SCCS "sccs"
    ASSERT "assert" UNASSERT "unassert"
}

/// A table that holds the punctuators and the words under the numbers that `name_of` and `word` give them.
pub fn initial_names() -> Names {
    const USUAL_NAME_COUNT: usize = 3500;
    let mut names = Names::with_capacity(USUAL_NAME_COUNT);
    for kind in TokenKind::ALL {
        names.add_unique(kind.spelling().as_bytes());
    }
    for word in WORDS {
        names.intern(word.as_bytes());
    }
    names
}
