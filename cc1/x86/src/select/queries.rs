//! What the decision trees, and the conditions in the machine description, ask about values.

use super::Selector;
use super::registers::Extension;
use rucc_modes::Mode;
use rucc_options::{Isa, Position, TlsModel};
use rucc_rtl::{AtomicOp, Binding, Code, Definition, Order, Properties, Symbol, SymbolData, SymbolFlags, Value};

impl Selector<'_> {
    #[inline]
    pub fn code(&self, value: Value) -> Code {
        self.function.code(value)
    }

    #[inline]
    pub fn mode(&self, value: Value) -> Mode {
        self.function.mode(value)
    }

    #[inline]
    pub fn aux(&self, value: Value) -> u32 {
        self.function[value].aux()
    }

    #[inline]
    pub fn arg(&self, value: Value, index: usize) -> Value {
        self.function.arg(value, index)
    }

    #[inline]
    pub fn args<const N: usize>(&self, value: Value) -> [Value; N] {
        let args = self.function.raw_args(value);
        std::array::from_fn(|index| self.function.resolve(args[index]))
    }

    /// The operands of a commutative operation, with a constant or else a load second.
    #[inline]
    pub fn ordered_args<const N: usize>(&self, value: Value) -> [Value; N] {
        let rank = |arg| if self.function.is_constant(arg) { 2 } else { u8::from(self.is_foldable_load(arg)) };
        let mut args = self.args(value);
        if rank(args[0]) > rank(args[1]) {
            args.swap(0, 1);
        }
        args
    }

    #[inline]
    pub fn int(&self, value: Value) -> Option<i64> {
        self.function.int_value(value)
    }

    /// Of a value that is known to be a `const_int`; 0 for any other.
    #[inline]
    pub fn number(&self, value: Value) -> i64 {
        self.int(value).unwrap_or(0)
    }

    pub fn is_filled_with(&self, constant: Value, byte: u8) -> bool {
        let size = self.mode(constant).size() as usize;
        self.function.constant_bytes(constant).is_some_and(|bytes| bytes[..size].iter().all(|&each| each == byte))
    }

    /// The value's code, if its user may compute it as part of its own pattern.
    #[inline]
    pub fn foldable_code(&self, value: Value) -> Option<Code> {
        let code = self.code(value);
        let is_foldable = match code {
            Code::Mem => self.is_foldable_load(value),
            _ => self.has_one_user(value) && self.is_local(value),
        };
        is_foldable.then_some(code)
    }

    #[inline]
    pub(super) fn has_one_user(&self, value: Value) -> bool {
        let state = self.state(value);
        state.uses == 1 && state.reg.is_none()
    }

    #[inline]
    pub(super) fn is_local(&self, value: Value) -> bool {
        self.function.block_of(value) == self.block
    }

    /// Looks through a change of a vector's mode that nothing else uses.
    #[inline]
    pub(super) fn without_cast(&self, value: Value) -> Value {
        let is_cast = self.code(value) == Code::Subreg && self.mode(value).is_vector() && self.has_one_user(value);
        if is_cast && self.mode(self.arg(value, 0)).is_vector() { self.arg(value, 0) } else { value }
    }

    #[inline]
    pub(super) fn is_foldable_load(&self, value: Value) -> bool {
        let value = self.without_cast(value);
        let insn = &self.function[value];
        insn.code == Code::Mem
            && self.folds_loads
            && self.has_one_user(value)
            && self.state(value).epoch == self.state(self.root).epoch
            && insn.facts.is_plain()
            && (self.code(self.root) != Code::Store || self.is_plain(self.root))
            // Without AVX, only moves can have a vector operand that is not aligned.
            && (insn.mode.size() < 16 || insn.mode == Mode::XF || insn.facts.align() >= 16 || self.isa.contains(Isa::AVX))
    }

    pub fn is_plain(&self, access: Value) -> bool {
        self.function[access].facts.is_plain()
    }

    pub fn order(&self, access: Value) -> Order {
        self.function[access].facts.order()
    }

    pub fn atomic_op(&self, fetch: Value) -> AtomicOp {
        AtomicOp::ALL[self.aux(fetch) as usize]
    }

    pub fn is_sign_extended(&self, load: Value) -> bool {
        self.state(load).extension == Extension::Sign
    }

    pub fn is_for_speed(&self) -> bool {
        self.optimizes && !self.function.options.for_size
    }

    /// Whether an instruction that overwrites one of two operands should take the first.
    pub fn is_better_overwritten(&self, first: Value, second: Value) -> bool {
        let merit = |value| match self.code(value) {
            code if code.is(Properties::FLOATING) => 2,
            _ if self.is_foldable_load(value) => 0,
            _ if self.state(value).reg.is_some() => 1,
            Code::Phi => 4,
            _ if self.is_local(value) => 3,
            _ => 1,
        };
        merit(first) > merit(second)
    }

    pub(super) fn symbol(&self, reference: Value) -> &SymbolData {
        &self.globals.symbols[Symbol::from_u32(self.aux(reference))]
    }

    pub fn tls_model(&self, reference: Value) -> TlsModel {
        self.symbol(reference).tls_model.unwrap_or(TlsModel::GlobalDynamic)
    }

    pub fn is_position_fixed(&self) -> bool {
        self.globals.options.position == Position::Fixed
    }

    /// Whether the address of a `symbol_ref` or `library_ref` is known at link time, with no need of the GOT.
    pub fn is_direct(&self, reference: Value) -> bool {
        if self.is_position_fixed() || self.code(reference) == Code::LibraryRef {
            return self.is_position_fixed();
        }
        let symbol = self.symbol(reference);
        match symbol.definition {
            Definition::Indirect(_) | Definition::WeakRef(_) => false,
            Definition::External if symbol.binding == Binding::Weak => false,
            _ => symbol.flags.contains(SymbolFlags::BINDS_LOCALLY),
        }
    }
}

/// The factor of `number` that `lea` can multiply by, if one more `lea` or a shift does the rest; else 1.
pub fn lea_factor(number: i64) -> i64 {
    let is_simple = |rest: i64| rest > 1 && (rest.count_ones() == 1 || matches!(rest, 3 | 5 | 9));
    [9, 5, 3].into_iter().find(|factor| number % factor == 0 && is_simple(number / factor)).unwrap_or(1)
}

pub fn odd_part(number: i64) -> i64 {
    number >> number.trailing_zeros()
}
