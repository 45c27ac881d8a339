//! The binary stream from the preprocessor to cc1.
//!
//! The stream is a series of chunks, each a 32-bit length and whole records, little-endian. A record starts with a
//! byte that is a `TokenKind` or one of the tags below.
//!
//! A token is 8 bytes: kind, flags, column and the number of its spelling. The unit line and the origin follow only if
//! they differ from the previous token's. A spelling is numbered in order of first use, when its length stands in
//! place of the number and its bytes follow. Files, segments and expansions precede the first record that needs them.

mod reader;
mod writer;

pub use reader::{Item, Reader};
pub use writer::Writer;

mod tag {
    pub const FILE: u8 = 0x80;
    pub const SEGMENT: u8 = 0x81;
    pub const EXPANSION: u8 = 0x82;
    pub const MESSAGE: u8 = 0x83;
    pub const END: u8 = 0x84;
    pub const MACRO_DIRECTIVE: u8 = 0x85;
}

mod flag {
    pub const FALLTHROUGH: u8 = 1;
    pub const MOVED: u8 = 2;
    pub const NEW_SPELLING: u8 = 4;
}

mod severity {
    pub const FATAL: u8 = 0;
    pub const ERROR: u8 = 1;
    pub const REQUIRED: u8 = 2;
    pub const WARNING: u8 = 3;
    pub const NOTE: u8 = 4;
}
