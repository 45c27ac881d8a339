//! Prints operands, plainly or as a modifier letter asks.

use super::Printer;
use crate::condition::Condition;
use crate::md::relocation;
use crate::rewrite::operands::displaced;
use rucc_abi::register_name;
use rucc_options::Isa;
use rucc_rtl::{Address, Anchor, Base, HardReg, Operand, Reg, Value};

pub fn hard(reg: Reg) -> HardReg {
    reg.hard().expect("only allocated RTL is printed")
}

impl Printer<'_> {
    /// A register is named at `size` bytes.
    #[inline]
    pub(super) fn operand(&mut self, operand: Operand, size: u32) {
        match operand {
            Operand::Reg(reg) => self.register(reg, size),
            Operand::Imm(int) => {
                self.text("$");
                self.int(int);
            }
            Operand::Mem(address) | Operand::Addr(address) => self.address(&address),
            Operand::Condition(number) => self.text(Condition(number).suffix()),
        }
    }

    pub(super) fn modified(&mut self, operand: Operand, size: u32, modifier: u8) {
        match (modifier, operand) {
            (b'b', _) => self.operand(operand, 1),
            (b'w', _) => self.operand(operand, 2),
            (b'k', _) => self.operand(operand, 4),
            (b'q', _) => self.operand(operand, 8),
            (b'x', _) => self.operand(operand, 16),
            (b't', _) => self.operand(operand, 32),
            (b'H', _) => self.operand(displaced(operand, 8), size),
            (b'c', Operand::Imm(int)) => self.int(int),
            (b'c' | b'A', Operand::Addr(address)) => self.displacement(&address),
            (b'A', _) => {
                self.text("*");
                self.operand(operand, 8);
            }
            (b'N', Operand::Condition(number)) => self.text(Condition(number).reversed().suffix()),
            (b'L', Operand::Imm(pad)) => self.landing_label(Value::from_u32(pad as u32)),
            (b'd', _) if self.function.options.isa.contains(Isa::AVX) => {
                self.operand(operand, size);
                self.text(",");
            }
            (b'd', _) => {}
            _ => self.operand(operand, size),
        }
    }

    #[inline]
    fn register(&mut self, reg: Reg, size: u32) {
        self.text("%");
        self.text(register_name(hard(reg), size));
    }

    fn address(&mut self, address: &Address) {
        let is_in_thread = address.relocation == relocation::THREAD;
        if is_in_thread {
            self.text("%fs:");
        }
        let has_base = matches!(address.base, Base::Reg(_));
        if address.anchor != Anchor::None || address.offset != 0 || !has_base {
            self.displacement(address);
        }
        if !has_base && address.index.is_none() {
            debug_assert_eq!(address.base, Base::None);
            if address.anchor != Anchor::None && !is_in_thread {
                self.text("(%rip)");
            }
            return;
        }
        self.text("(");
        if let Base::Reg(base) = address.base {
            self.register(base, 8);
        }
        if let Some(index) = address.index {
            self.text(",");
            self.register(index, 8);
            if address.scale > 1 {
                self.out.extend([b',', b'0' + address.scale]);
            }
        }
        self.text(")");
    }

    pub(super) fn displacement(&mut self, address: &Address) {
        if address.anchor == Anchor::None {
            return self.int(address.offset);
        }
        self.anchor(address.anchor);
        match address.relocation {
            relocation::PLT => self.text("@PLT"),
            relocation::GOT => self.text("@GOTPCREL"),
            relocation::THREAD => self.text("@tpoff"),
            _ => {}
        }
        if address.offset > 0 {
            self.text("+");
        }
        if address.offset != 0 {
            self.int(address.offset);
        }
    }
}
