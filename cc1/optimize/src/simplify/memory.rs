//! Folds what depends on objects: their contents and their sizes.

use super::{Simplifier, Stage};
use crate::alias::{library_function, object_size};
use crate::bytes;
use crate::edit::{Values, block_size, split_offset};
use rucc_builtins::Library;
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

    /// Types 0 and 1 ask for an upper bound, 2 and 3 for a lower one, and the odd ones about the nearest member.
    pub(super) fn object_size(&mut self, insn: Value) -> Option<Value> {
        let ((base, offset), kind) = (split_offset(self, self.arg(insn, 0)), self[insn].aux());
        let size = object_size(self, self.globals, base).or_else(|| self.allocated_size(base)).filter(|_| kind != 3);
        let remaining = size.map(|size| u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset)) as i64);
        let unknown = (self.stage > Stage::Early).then_some(if kind < 2 { -1 } else { 0 });
        remaining.or(unknown).map(|size| self.int(Mode::POINTER, size))
    }

    fn allocated_size(&self, pointer: Value) -> Option<u64> {
        let factors = match self.code(pointer) {
            Code::Alloca => (0, None),
            Code::Call => match library_function(self, self.globals, pointer) {
                Some(Library::Malloc) => (1, None),
                Some(Library::Calloc) => (1, Some(2)),
                Some(Library::Realloc | Library::AlignedAlloc) => (2, None),
                _ => return None,
            },
            _ => return None,
        };
        let factor =
            |index: usize| self.int_value(self.args(pointer).nth(index)?).and_then(|factor| u64::try_from(factor).ok());
        factor(factors.0)?.checked_mul(factors.1.map_or(Some(1), factor)?)
    }

    /// What a load from read-only data gives.
    pub fn constant_at(&mut self, base: Value, offset: i64, mode: Mode) -> Option<Value> {
        let (symbol, offset) = (self.symbol_value(base)?, u64::try_from(offset).ok()?);
        match fold::contents(self.globals, symbol, offset)? {
            Contents::Address(target, addend) if mode == Mode::POINTER && !self.is_lowered() => {
                let address = self.symbol_ref(target);
                Some(self.emitting(|out| out.offset(address, addend)))
            }
            _ if self.is_lowered() && !crate::edit::is_word(mode) => None,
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
