//! Records, for `-g`, where the variables and parameters start out.

use crate::function::Expander;
use rucc_rtl::debug::{DebugInfo, Entity, Home, Variable};
use rucc_rtl::{Block, Code, FunctionFlags, Place};
use rucc_tokens::Loc;
use rucc_tree::{Decl, DeclFlags, Stmt, StmtKind, Type};

impl Expander<'_, '_> {
    pub fn open_debug_info(&mut self) {
        if self.cx.options.debug_level > 0
            && let StmtKind::Block { end, .. } = self.unit.stmts[self.body.body].kind
        {
            self.rtl.debug = Some(Box::new(DebugInfo::new(Entity::from_u32(self.decl.as_u32()), end)));
        }
    }

    /// Of the variables that a block declares.
    pub fn note_homes(&mut self, items: &[Stmt], end: Loc) {
        if self.cx.options.debug_level < 2 {
            return;
        }
        for &item in items {
            if let StmtKind::Declare(decl) = self.unit.stmts[item].kind
                && self.unit.decls[decl].name.is_some()
            {
                self.note_home(decl, end);
            }
        }
    }

    /// Adds the parameters and the lengths of arrays, and what depends on the final alignment of slots.
    pub fn close_debug_info(&mut self) {
        if self.cx.options.debug_level < 2 {
            return;
        }
        let is_length = |&decl: &Decl| {
            let data = &self.unit.decls[decl];
            data.flags.contains(DeclFlags::ARTIFICIAL) && data.ty == Type::SIZE
        };
        let mut lengths: Vec<Decl> = self.locals.keys().copied().filter(is_length).collect();
        lengths.sort_unstable();
        for decl in self.body.params.iter().map(|param| param.decl).chain(lengths) {
            self.note_home(decl, Loc(u32::MAX));
        }
        let places = self.rtl[Block::ENTRY].insns.iter().zip(&self.rtl.signature.params);
        let in_registers = places
            .filter_map(|(&param, part)| if let Place::Reg(reg) = part.place { Some((param, reg)) } else { None });
        let parameters = in_registers.collect();
        let function = &mut *self.rtl.function;
        let Some(info) = &mut function.debug else { return };
        info.parameters = parameters;
        let stack_align = if function.flags.contains(FunctionFlags::REALIGNS_STACK) { 8 } else { 16 };
        for home in &mut info.homes {
            let align = home.slot.map(|slot| function.slots[slot].align);
            home.realignment = align.filter(|&align| align > stack_align).unwrap_or(1);
        }
    }

    fn note_home(&mut self, decl: Decl, scope_end: Loc) {
        let Some(object) = self.locals.get(&decl) else { return };
        let (slot, base) = (self.rtl.slot_value(object.base), self.rtl[object.base]);
        let start = match base.code {
            Code::SlotRef => 0,
            Code::Param if let Place::Memory { offset, .. } = self.rtl.signature.params[base.aux() as usize].place => {
                offset
            }
            _ => return,
        };
        let variable = Variable { inlining: None.into(), entity: Entity::from_u32(decl.as_u32()) };
        let home = Home { variable, slot, offset: object.offset + i64::from(start), realignment: 1, scope_end };
        if let Some(info) = &mut self.rtl.debug {
            info.homes.push(home);
        }
    }
}
