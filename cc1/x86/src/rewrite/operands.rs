//! What the splits and peepholes of the machine description do with operands.

use rucc_rtl::{Address, Base, Operand, Reg};

pub fn is_register(operand: Operand) -> bool {
    matches!(operand, Operand::Reg(_))
}

pub fn is_memory(operand: Operand) -> bool {
    matches!(operand, Operand::Mem(_))
}

pub fn int(operand: Operand) -> Option<i64> {
    if let Operand::Imm(int) = operand { Some(int) } else { None }
}

fn register(operand: Operand) -> Option<Reg> {
    if let Operand::Reg(reg) = operand { Some(reg) } else { None }
}

/// Whether `operand` is the register `target`, or an address that uses it.
pub fn mentions(operand: Operand, target: Operand) -> bool {
    operand.registers().any(|reg| Operand::Reg(reg) == target)
}

/// The low or high 32 bits of an immediate.
pub fn half(operand: Operand, index: u32) -> Operand {
    Operand::Imm(((int(operand).unwrap_or(0) >> (32 * index)) as i32).into())
}

pub fn negated(operand: Operand) -> Operand {
    Operand::Imm(-int(operand).unwrap_or(0))
}

pub fn displaced(operand: Operand, amount: i32) -> Operand {
    operand.address().map_or(operand, |address| Operand::Mem(Address { offset: address.offset + amount, ..*address }))
}

/// The address that adds a register or an immediate to a register.
pub fn sum(base: Operand, addend: Operand) -> Operand {
    let start = Address::at(register(base).map_or(Base::None, Base::Reg), int(addend).unwrap_or(0) as i32);
    Operand::Addr(Address { index: register(addend), scale: 1, ..start })
}

/// The address that shifts a register left by an immediate.
pub fn shifted(index: Operand, count: Operand) -> Operand {
    Operand::Addr(Address { index: register(index), scale: 1 << int(count).unwrap_or(0), ..Address::default() })
}
