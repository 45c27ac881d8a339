//! Prints instructions from their templates, in AT&T syntax.

use rucc_rtl::{Anchor, Block, Function, Globals, Value};

pub struct Printer<'a> {
    pub function: &'a Function,
    pub globals: &'a Globals,
    /// Keeps this function's local labels apart from those of the others.
    pub number: u32,
    pub out: &'a mut Vec<u8>,
}

impl Printer<'_> {
    /// Prints the lines of a `machine` instruction or a `jump`, whose addresses no longer refer to the frame.
    /// `next` is the block that follows in the output, to which a terminator needs no jump.
    pub fn insn(&mut self, _insn: Value, _next: Option<Block>) {
        unimplemented!()
    }

    pub fn block_label(&mut self, _block: Block) {
        unimplemented!()
    }

    /// The label that a `landing_pad` defines, given the instruction that a `CallData` names.
    pub fn landing_label(&mut self, _pad: Value) {
        unimplemented!()
    }

    /// The name of a symbol, or the label of a constant or jump table. A table's entries are 32-bit offsets from it.
    pub fn anchor(&mut self, _anchor: Anchor) {
        unimplemented!()
    }
}

/// Writes a symbol's name, in quotes if the assembler needs them.
pub fn write_symbol_name(_out: &mut Vec<u8>, _name: &[u8]) {
    unimplemented!()
}
