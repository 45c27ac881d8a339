//! Folds what depends on objects: their contents, and whether they are constant.

use super::{Simplifier, Stage};
use crate::bytes;
use crate::edit::{Values, block_size};
use rucc_modes::Mode;
use rucc_rtl::fold::{self, Contents};
use rucc_rtl::{Access, Code, SymbolFlags, Value};

impl Simplifier<'_> {
    pub(super) fn constant_p(&mut self, insn: Value) -> Option<Value> {
        let operand = self.arg(insn, 0);
        let is_literal = |symbol| self.globals.symbols[symbol].flags.contains(SymbolFlags::MERGEABLE);
        let is_constant = self.is_constant(operand) || self.symbol_value(operand).is_some_and(is_literal);
        (is_constant || self.stage > Stage::Early).then(|| self.int(Mode::BI, is_constant.into()))
    }

    /// What a load from read-only data gives.
    pub fn constant_at(&mut self, base: Value, offset: i64, mode: Mode) -> Option<Value> {
        let (symbol, offset) = (self.symbol_value(base)?, u64::try_from(offset).ok()?);
        match fold::contents(self.globals, symbol, offset)? {
            Contents::Address(target, addend) if mode == Mode::POINTER => {
                let address = self.symbol_ref(target);
                Some(self.emitting(|out| out.offset(address, addend)))
            }

            _ => fold::load(self.out.function, self.globals, symbol, offset, mode),
        }
    }

    /// The load and store, not yet in any list, that do a small `block_copy` or `block_set`.
    pub fn scalarize_block(&mut self, insn: Value) -> Option<Values> {
        let size = block_size(self, insn).filter(|_| self[insn].facts.is_plain())?;
        if size == 0 || self.arg(insn, 0) == self.arg(insn, 1) {
            return Some(Values::new());
        }
        let mode = Mode::int_of_size(size).filter(|_| size <= 8)?;
        let (destination, source, access) = (self.arg(insn, 0), self.arg(insn, 1), Access::aligned(1));
        let copies = self.code(insn) == Code::BlockCopy;
        Some(self.detached(|out| {
            let value = if copies { out.load(mode, source, access) } else { bytes::repeat(out, source, mode) };
            out.store(destination, value, access);
        }))
    }
}
