//! Floating values: the constants and fixed addresses of a function, each made once.

use crate::{Block, Code, Function, Insn, Properties, Slot, Symbol, Value};
use rucc_modes::Mode;
use rucc_tokens::Loc;
use rustc_hash::FxHashMap;

/// The bytes of the widest mode.
type Bytes = [u8; 32];

#[derive(Clone, Default)]
pub(crate) struct Constants {
    interned: FxHashMap<Insn, Value>,
    bytes: Vec<Bytes>,
    byte_indices: FxHashMap<Bytes, u32>,
}

impl Function {
    /// The value of an instruction with a floating code.
    pub fn floating(&mut self, insn: Insn) -> Value {
        debug_assert!(insn.code.is(Properties::FLOATING));
        if let Some(&value) = self.constants.interned.get(&insn) {
            return value;
        }
        let value = self.create(Block::ENTRY, insn, Loc::UNKNOWN);
        self.constants.interned.insert(insn, value);
        value
    }

    /// An integer of any integer mode, wrapped to fit; for TI it is sign-extended.
    pub fn int(&mut self, mode: Mode, value: i64) -> Value {
        debug_assert!(mode.is_int());
        let value = match mode {
            Mode::TI => return self.constant_from_bytes(mode, &i128::from(value).to_le_bytes()),
            Mode::BI => value & 1,
            _ => mode.sign_extend(value as u128) as i64,
        };
        self.floating(Insn::from_words(Code::ConstInt, mode, [value as u32, (value >> 32) as u32, 0]))
    }

    /// The scalar with these bits, or the vector with them in every lane.
    pub fn constant(&mut self, mode: Mode, bits: u128) -> Value {
        let mut bytes = Bytes::default();
        let lane_size = mode.component().size() as usize;
        for lane in bytes.chunks_mut(lane_size).take(mode.lanes() as usize) {
            lane.copy_from_slice(&(bits & mode.component().mask()).to_le_bytes()[..lane_size]);
        }
        self.constant_from_bytes(mode, &bytes)
    }

    /// The constant that a load in `mode` from the start of `bytes` gives.
    pub fn constant_from_bytes(&mut self, mode: Mode, bytes: &[u8]) -> Value {
        let size = mode.bits().div_ceil(8) as usize;
        let mut padded = Bytes::default();
        padded[..size].copy_from_slice(&bytes[..size]);
        if mode.is_int() && size <= 8 {
            return self.int(mode, low_bits(&padded) as i64);
        }
        let Constants { bytes, byte_indices, .. } = &mut self.constants;
        let index = *byte_indices.entry(padded).or_insert_with(|| {
            bytes.push(padded);
            bytes.len() as u32 - 1
        });
        self.floating(Insn::new(Code::ConstBits, mode, &[]).with_aux(index))
    }

    pub fn undefined(&mut self, mode: Mode) -> Value {
        self.floating(Insn::new(Code::Undefined, mode, &[]))
    }

    pub fn symbol_ref(&mut self, symbol: Symbol) -> Value {
        self.fixed_address(Code::SymbolRef, symbol.as_u32())
    }

    pub fn slot_ref(&mut self, slot: Slot) -> Value {
        self.fixed_address(Code::SlotRef, slot.as_u32())
    }

    pub fn library_ref(&mut self, name: &'static str) -> Value {
        let index = self.library_names.iter().position(|&known| known == name).unwrap_or_else(|| {
            self.library_names.push(name);
            self.library_names.len() - 1
        });
        self.fixed_address(Code::LibraryRef, index as u32)
    }

    /// One of the floating addresses, such as `incoming_args`.
    pub fn fixed_address(&mut self, code: Code, aux: u32) -> Value {
        self.floating(Insn::new(code, Mode::POINTER, &[]).with_aux(aux))
    }

    /// A `const_int`, sign-extended from its mode, except that a true BI is 1.
    #[inline]
    pub fn int_value(&self, value: Value) -> Option<i64> {
        let insn = &self[value];
        (insn.code == Code::ConstInt).then(|| (u64::from(insn.word(1)) << 32 | u64::from(insn.word(0))) as i64)
    }

    /// The bits of any scalar constant, zero-extended.
    #[inline]
    pub fn constant_bits(&self, value: Value) -> Option<u128> {
        let insn = &self[value];
        match insn.code {
            Code::ConstInt => self.int_value(value).map(|int| int as u128 & insn.mode.mask()),
            Code::ConstBits if !insn.mode.is_vector() => Some(low_bits(&self.constants.bytes[insn.aux() as usize])),
            _ => None,
        }
    }

    /// The bytes of any constant as it lies in memory, and zeros after them.
    pub fn constant_bytes(&self, value: Value) -> Option<Bytes> {
        if self.code(value) == Code::ConstBits {
            return Some(self.constants.bytes[self[value].aux() as usize]);
        }
        let mut bytes = Bytes::default();
        bytes[..16].copy_from_slice(&self.constant_bits(value)?.to_le_bytes());
        Some(bytes)
    }

    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self.code(value), Code::ConstInt | Code::ConstBits)
    }

    #[inline]
    pub fn symbol_value(&self, value: Value) -> Option<Symbol> {
        (self.code(value) == Code::SymbolRef).then(|| Symbol::from_u32(self[value].aux()))
    }

    #[inline]
    pub fn slot_value(&self, value: Value) -> Option<Slot> {
        (self.code(value) == Code::SlotRef).then(|| Slot::from_u32(self[value].aux()))
    }
}

fn low_bits(bytes: &Bytes) -> u128 {
    u128::from_le_bytes(std::array::from_fn(|index| bytes[index]))
}
