//! What the preprocessor hands to cc1: tokens, their spellings and places, and its messages.

pub mod literal;
mod message;
mod names;
mod places;
mod stream;
mod token;

pub use message::{Message, Note, Severity};
pub use names::{Name, Names};
pub use places::{Expansion, FileId, Loc, MacroDirective, Origin, Place, Places, Segment, Spot};
pub use stream::{Item, Reader, Writer};
pub use token::{Token, TokenKind};
