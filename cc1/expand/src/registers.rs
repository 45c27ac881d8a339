//! Variables that are a hard register: global register variables, and any that names the stack pointer.
//!
//! The allocator leaves their registers alone, and each access is a volatile asm.

use crate::function::Expander;
use crate::objects::{Lvalue, Shape};
use crate::symbols::Context;
use rucc_abi::{GENERAL, RBP, RSP, VECTOR, register_named};
use rucc_rtl::{HardReg, RegSet};
use rucc_tree::{Decl, DeclData, DeclFlags, Linkage, Unit};

/// The name of the register that a variable was declared to be in.
pub(crate) fn declared_register(unit: &Unit, data: &DeclData) -> Option<String> {
    let name = data.flags.contains(DeclFlags::REGISTER).then(|| data.attributes.as_ref()?.asm_name)??;
    Some(String::from_utf8_lossy(unit.text(name)).into_owned())
}

impl Context<'_> {
    /// Checks the global register variables, and gives their registers.
    pub fn reserve_registers(&mut self) -> RegSet {
        let (unit, mut reserved) = (self.unit, RegSet::EMPTY);
        for data in unit.globals.iter().map(|&decl| &unit.decls[decl]) {
            let Some(name) = declared_register(unit, data) else { continue };
            let mode = unit.types.mode(data.ty);
            let suitable = match mode.size() {
                1..=8 if mode.is_int() => GENERAL.with(RSP),
                4..=16 if mode.is_float() || mode.is_vector() => VECTOR.intersection(rucc_abi::registers_for(mode)),
                _ => RegSet::EMPTY,
            };
            match register_named(&name) {
                Some(reg) if suitable.contains(reg) => reserved = reserved.with(reg),
                Some(_) => self.error(data.loc, format!("register '{name}' is not suitable for the variable's type")),
                None => self.error(data.loc, format!("invalid register name '{name}'")),
            }
        }
        reserved
    }
}

impl Expander<'_, '_> {
    /// The register, if the variable is one.
    pub fn fixed_register(&self, decl: Decl) -> Option<HardReg> {
        let data = &self.unit.decls[decl];
        let reg = register_named(&declared_register(self.unit, data)?)?;
        let is_fixed = data.linkage != Linkage::None || reg == RSP || self.rtl.reserved.contains(reg);
        (is_fixed && matches!(self.shape(data.ty), Shape::Scalar(_))).then_some(reg)
    }

    pub fn named_lvalue(&mut self, decl: Decl) -> Option<Lvalue> {
        let reg = self.fixed_register(decl)?;
        if reg == RBP && !self.has(rucc_options::Flag::OmitFramePointer) {
            self.error("frame pointer required, but reserved");
        }
        Some(Lvalue::Register(reg))
    }
}
