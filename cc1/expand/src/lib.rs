//! Expands the typed tree into generic RTL.

use rucc_options::Options;
use rucc_rtl::Module;
use rucc_tokens::{Message, Names};
use rucc_tree::Unit;

/// Expands what the unit exports and all that this refers to. The module is sound only if no message is an error.
pub fn expand(_unit: &Unit, _names: &Names, _options: &Options, _messages: &mut Vec<Message>) -> Module {
    unimplemented!()
}
