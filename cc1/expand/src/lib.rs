//! Expands the typed tree into generic RTL.
//!
//! Only what is needed is expanded: the definitions that the unit exports, and all that their live code and data
//! refer to. Every variable gets a slot and is read and written by plain loads and stores, for the optimizer to
//! promote. The calling conventions are applied here, so later stages see only scalars and their places.

mod aliasing;
mod arithmetic;
mod asm;
mod atomics;
mod bit_fields;
mod builtins;
mod calls;
mod classify;
mod complex;
mod conditions;
mod constraints;
mod convert;
mod data;
mod debug;
mod expr;
mod flow;
mod function;
mod initializers;
mod library;
mod linkage;
mod nested;
mod object_sizes;
mod objects;
mod overflow;
mod padding;
mod registers;
mod scopes;
mod slot_sharing;
mod stmt;
mod switch;
mod symbols;
mod varargs;
mod vectors;
mod wide;

use rucc_options::Options;
use rucc_rtl::Module;
use rucc_tokens::{Message, Names};
use rucc_tree::Unit;

/// Expands what the unit exports and all that this refers to. The module is sound only if no message is an error.
pub fn expand(unit: &Unit, names: &Names, options: &Options, messages: &mut Vec<Message>) -> Module {
    symbols::Context::new(unit, names, options, messages).build_module()
}
