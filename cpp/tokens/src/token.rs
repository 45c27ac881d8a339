use crate::{Loc, Name};

macro_rules! token_kinds {
    ($($(#[$doc:meta])* $kind:ident $spelling:literal,)*) => {
        /// Digraphs have the kind of the punctuator that they stand for. Keywords are identifiers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum TokenKind { $($(#[$doc])* $kind),* }

        impl TokenKind {
            /// Every kind, at the index of its number.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The spelling of a punctuator; empty for the other kinds.
            pub fn spelling(self) -> &'static str {
                const SPELLINGS: &[&str] = &[$($spelling),*];
                SPELLINGS[self as usize]
            }
        }
    };
}

token_kinds! {
    Eof "",
    Identifier "",
    /// A preprocessing number.
    Number "",
    Character "",
    String "",
    /// Starts a `#pragma` or `_Pragma` for cc1. Its tokens follow, then `PragmaEnd`.
    Pragma "",
    PragmaEnd "",
    /// The bytes of an `#embed`, as the spelling: at least three comma-separated `int` values stand here.
    Embedded "",
    /// A character that begins no token of C.
    Stray "",
    LeftParen "(",
    RightParen ")",
    LeftBracket "[",
    RightBracket "]",
    LeftBrace "{",
    RightBrace "}",
    Dot ".",
    Arrow "->",
    Ellipsis "...",
    Comma ",",
    Semicolon ";",
    Colon ":",
    ColonColon "::",
    Question "?",
    Tilde "~",
    Bang "!",
    Plus "+",
    Minus "-",
    Star "*",
    Slash "/",
    Percent "%",
    Amp "&",
    Pipe "|",
    Caret "^",
    ShiftLeft "<<",
    ShiftRight ">>",
    PlusPlus "++",
    MinusMinus "--",
    AmpAmp "&&",
    PipePipe "||",
    Less "<",
    Greater ">",
    LessEqual "<=",
    GreaterEqual ">=",
    EqualEqual "==",
    BangEqual "!=",
    Assign "=",
    PlusAssign "+=",
    MinusAssign "-=",
    StarAssign "*=",
    SlashAssign "/=",
    PercentAssign "%=",
    AmpAssign "&=",
    PipeAssign "|=",
    CaretAssign "^=",
    ShiftLeftAssign "<<=",
    ShiftRightAssign ">>=",
    Hash "#",
    HashHash "##",
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    /// A comment that says "fall through" comes just before this token.
    pub after_fallthrough_comment: bool,
    /// The spelling, with prefixes and quotes. Identifiers are UTF-8, with universal character names decoded.
    pub name: Name,
    pub loc: Loc,
}
