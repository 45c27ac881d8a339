//! Locations, as DWARF's expressions. The frame base is the canonical frame address.

use crate::annotate::FramePlace;
use crate::holdings::Holder;
use crate::locations::{Basis, LocationList, Part};
use crate::sections::{Dwarf, Target};
use gimli::Register;
use gimli::constants::*;
use gimli::write::{AttributeValue, Expression, Location};
use rucc_rtl::{HardReg, Symbol};

fn register(reg: HardReg) -> Register {
    Register(rucc_abi::dwarf_number(reg).into())
}

fn add(expression: &mut Expression, addend: i64) {
    if addend != 0 {
        expression.op_consts(addend);
        expression.op(DW_OP_plus);
    }
}

/// `is_indirect` if the place holds the variable's address.
pub fn in_frame(FramePlace { start, realignment, offset }: FramePlace, is_indirect: bool) -> Expression {
    let (mut expression, align) = (Expression::new(), i64::from(realignment));
    if align == 1 {
        expression.op_fbreg(i64::from(start) + offset);
    } else {
        expression.op_fbreg(i64::from(start) + align - 1);
        expression.op_consts(-align);
        expression.op(DW_OP_and);
        add(&mut expression, offset);
    }
    if is_indirect {
        expression.op_deref();
    }
    expression
}

impl Dwarf {
    pub fn static_location(&mut self, symbol: Symbol, is_thread_local: bool) -> AttributeValue {
        let mut expression = Expression::new();
        expression.op_addr(self.address(if is_thread_local {
            Target::ThreadLocal(symbol)
        } else {
            Target::Symbol(symbol)
        }));
        if is_thread_local {
            expression.op(DW_OP_GNU_push_tls_address);
        }
        AttributeValue::Exprloc(expression)
    }

    /// For a variable of `size` bytes; or, without one, for a variable whose address is what the list locates.
    pub fn location_list(&mut self, list: &LocationList, size: Option<u64>) -> AttributeValue {
        let mut locations = Vec::with_capacity(list.len());
        for (range, parts) in list {
            let mut data = Expression::new();
            match (&parts[..], size) {
                ([address], None) => self.push_value(&mut data, address),
                ([whole], Some(size)) if whole.offset == 0 && u64::from(whole.size) >= size => {
                    self.locate(&mut data, whole)
                }
                _ => self.assemble(&mut data, parts, size.unwrap_or(0)),
            }
            let [begin, end] = [range.start, range.end].map(|position| self.address(Target::Code(position)));
            locations.push(Location::StartEnd { begin, end, data });
        }
        AttributeValue::LocationListRef(self.gimli.unit.locations.add(gimli::write::LocationList(locations)))
    }

    fn assemble(&mut self, expression: &mut Expression, parts: &[Part], size: u64) {
        let mut covered = 0;
        for part in parts.iter().filter(|part| u64::from(part.offset) + u64::from(part.size) <= size) {
            if u64::from(part.offset) > covered {
                expression.op_piece(u64::from(part.offset) - covered);
            }
            self.locate(expression, part);
            expression.op_piece(part.size.into());
            covered = u64::from(part.offset) + u64::from(part.size);
        }
        if covered < size {
            expression.op_piece(size - covered);
        }
    }

    fn locate(&mut self, expression: &mut Expression, part: &Part) {
        match (part.basis, part.addend) {
            (Basis::Contents(Holder::Reg(reg)), 0) => expression.op_reg(register(reg)),
            (Basis::Contents(Holder::Frame(offset)), 0) => expression.op_fbreg(offset.into()),
            (Basis::Bits(bits), _) if part.size > 8 => {
                expression.op_implicit_value(bits.to_le_bytes()[..usize::from(part.size.min(16))].into());
            }
            _ => {
                self.push_value(expression, part);
                expression.op(DW_OP_stack_value);
            }
        }
    }

    /// Of a part of at most 8 bytes. What the bits above it hold is left open.
    fn push_value(&mut self, expression: &mut Expression, &Part { basis, addend, size, .. }: &Part) {
        match basis {
            Basis::Contents(Holder::Reg(reg)) => expression.op_breg(register(reg), addend),
            Basis::Contents(Holder::Frame(offset)) => {
                expression.op_fbreg(offset.into());
                expression.op_deref_size(size.min(8) as u8);
                add(expression, addend);
            }
            Basis::Bits(bits) => expression.op_consts((bits as i64).wrapping_add(addend)),
            Basis::Address(symbol) => {
                expression.op_addr(self.address(Target::Symbol(symbol)));
                add(expression, addend);
            }
            Basis::FrameAddress => expression.op_fbreg(addend),
        }
    }
}
