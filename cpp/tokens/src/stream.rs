//! The binary stream from the preprocessor to cc1.

use crate::{Message, Names, Places, Token};
use std::io::Read;

pub enum Item {
    Token(Token),
    Message(Box<Message>),
}

/// Decodes the stream as it arrives.
pub struct Reader {
    pub names: Names,
    pub places: Places,
}

impl Reader {
    /// `names` may already hold spellings, such as keywords, which keep their numbers.
    pub fn new(_input: Box<dyn Read + Send>, _names: Names) -> Self {
        unimplemented!()
    }

    /// Gives `Eof` for ever at the end. A stream that breaks off gives a fatal message first.
    pub fn next_item(&mut self) -> Item {
        unimplemented!()
    }
}
