//! Folds what depends on objects: their contents, their sizes, and calls of the C library.

use super::{Simplifier, Stage};
use crate::alias::{library_function, object_size};
use crate::bytes;
use crate::edit::{Values, block_size, split_offset};
use rucc_builtins::{Builtin, Library};
use rucc_modes::Mode;
use rucc_modes::real::Round;
use rucc_options::Flag;
use rucc_rtl::fold::{self, Contents};
use rucc_rtl::{Access, Code, Definition, Facts, Insn, SymbolFlags, Value};

/// Longer constant strings are left to the library.
const MAX_STRING: usize = 4096;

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

    /// The result of a call of the C library, and the instructions, not yet in any list, that do its work.
    pub fn fold_call(&mut self, call: Value) -> Option<(Value, Values)> {
        let callee = &self.globals.symbols[self.direct_callee(call)?];
        let builtin = callee.builtin.filter(|_| matches!(callee.definition, Definition::External))?;
        let (args, mode): (Values, _) = (self.args(call).skip(1).collect(), self.mode(call));
        let are_pointers = args.iter().take(1).all(|&arg| self.mode(arg) == Mode::POINTER);
        match builtin {
            _ if mode == Mode::VOID || self.call_data(call).signature.results.len() != 1 => None,
            Builtin::Library(function) if mode.is_float() => {
                self.fold_math(function, mode, &args).map(|result| (result, Values::new()))
            }
            Builtin::Library(function) if are_pointers => match self.fold_search(function, mode, &args) {
                Some(result) => Some((result, Values::new())),
                None => self.fold_copy(function, mode, &args),
            },
            Builtin::Fortified(function) if are_pointers => {
                let (&room, args) = args.split_last()?;
                let size = *args.get(2).filter(|&&size| self.mode(size) == self.mode(room))?;
                self.holds(Code::Leu, size, room).then(|| self.fold_copy(function, mode, args)).flatten()
            }
            _ => None,
        }
    }

    fn fold_copy(&mut self, function: Library, mode: Mode, args: &[Value]) -> Option<(Value, Values)> {
        let modes: Vec<Mode> = args.iter().map(|&arg| self.mode(arg)).collect();
        let (code, source, size) = match (function, &modes[..]) {
            _ if mode != Mode::POINTER => return None,
            (Library::Memcpy | Library::Memmove, [_, Mode::DI, Mode::DI]) => (Code::BlockCopy, args[1], args[2]),
            (Library::Memset, [_, Mode::SI, Mode::DI]) => {
                (Code::BlockSet, self.convert(Code::Truncate, Mode::QI, args[1]), args[2])
            }
            (Library::Strcpy, [_, Mode::DI]) if !self.options.for_size => {
                let size = self.string_at(args[1])?.len() as i64;
                (Code::BlockCopy, args[1], self.int(Mode::POINTER, size))
            }
            _ => return None,
        };
        let facts = if function == Library::Memmove { Facts::MAY_OVERLAP } else { Facts::empty() };
        let insn = Insn::new(code, Mode::VOID, &[args[0], source, size]).with_facts(facts);
        Some((args[0], self.detached(|out| _ = out.emit(insn))))
    }

    /// Up to `limit` bytes of read-only data.
    fn bytes_at(&self, address: Value, limit: usize) -> Option<impl Iterator<Item = u8>> {
        let (base, offset) = split_offset(self, address);
        Some(
            fold::known_bytes(self.globals, self.symbol_value(base)?, u64::try_from(offset).ok()?)
                .take(limit.min(MAX_STRING)),
        )
    }

    /// A constant string, with its terminator.
    fn string_at(&self, address: Value) -> Option<Vec<u8>> {
        let length = self.bytes_at(address, MAX_STRING)?.position(|byte| byte == 0)?;
        Some(self.bytes_at(address, length + 1)?.collect())
    }

    fn fold_search(&mut self, function: Library, mode: Mode, args: &[Value]) -> Option<Value> {
        let number = |index: usize| self.int_value(*args.get(index)?).map(|number| number as usize);
        let memory = |address: Value, size: usize| {
            Some(self.bytes_at(address, size)?.collect::<Vec<_>>()).filter(|bytes| bytes.len() == size)
        };
        let string = |address: Value, limit: usize| {
            self.string_at(address).map(|bytes| bytes[..limit.min(bytes.len())].to_vec())
        };
        let position = |bytes: Vec<u8>, wanted: usize| bytes.iter().position(|&byte| byte == wanted as u8);
        let found = match (function, args) {
            (Library::Strlen, &[text]) => {
                return self.string_at(text).map(|bytes| self.int(mode, bytes.len() as i64 - 1));
            }
            (Library::Memcmp | Library::Strcmp | Library::Strncmp, &[left, right, ..]) => {
                let limit = if function == Library::Strcmp { Some(usize::MAX) } else { number(2) };
                let order = match limit {
                    _ if left == right || limit == Some(0) => std::cmp::Ordering::Equal,
                    _ if function == Library::Memcmp => memory(left, limit?)?.cmp(&memory(right, limit?)?),
                    _ => string(left, limit?)?.cmp(&string(right, limit?)?),
                };
                return Some(self.int(mode, order as i64));
            }
            (Library::Strchr, &[text, _]) => position(self.string_at(text)?, number(1)?),
            (Library::Memchr, &[text, _, _]) => position(memory(text, number(2)?)?, number(1)?),
            (Library::Strrchr, &[text, _]) => {
                let wanted = number(1)? as u8;
                self.string_at(text)?.iter().rposition(|&byte| byte == wanted)
            }
            _ => return None,
        };
        (mode == Mode::POINTER).then(|| match found {
            Some(position) => self.emitting(|out| out.offset(args[0], position as i64)),
            None => self.int(mode, 0),
        })
    }

    fn fold_math(&mut self, function: Library, mode: Mode, args: &[Value]) -> Option<Value> {
        if args.iter().any(|&arg| self.mode(arg) != mode) {
            return None;
        }
        let direction = match (function, args) {
            (Library::Floor, [_]) => Round::TowardNegative,
            (Library::Ceil, [_]) => Round::TowardPositive,
            (Library::Trunc, [_]) => Round::TowardZero,
            (Library::Round, [_]) => Round::NearestTiesToAway,
            (Library::RoundEven, [_]) => Round::NearestTiesToEven,
            (Library::Rint | Library::NearbyInt, [_]) if !self.has(Flag::RoundingMath) => Round::NearestTiesToEven,
            (Library::Sqrt, &[operand]) => {
                let operands = [self.constant_bits(operand)?, 0, 0];
                return fold::evaluate(Code::Sqrt, mode, mode, operands, self.options.flags)
                    .map(|root| self.constant(mode, root));
            }
            (Library::Pow, &[base, exponent]) => {
                return match self.real(exponent)? {
                    1.0 => Some(base),
                    2.0 => Some(self.build(Code::Mult, &[base, base], Facts::empty())),
                    _ => None,
                };
            }
            (Library::Fmin | Library::Fmax, &[left, right]) => {
                let is_less = self.real(left)?.total_cmp(&self.real(right)?).is_lt();
                return Some(if is_less == (function == Library::Fmin) { left } else { right });
            }
            _ => return None,
        };
        let rounded = mode.format().round_to_integral(self.constant_bits(args[0])?, direction);
        Some(self.constant(mode, rounded.bits))
    }
}
