//! Notes where register allocation puts each value, before later passes make that hard to tell.

use rucc_rtl::debug::Effect;
use rucc_rtl::{Base, Code, Function, Operand, Reg, Role, Value};

/// Runs `allocate`, and records which instructions define a pseudo or copy one, and with which operands.
pub fn track_allocation(function: &mut Function, allocate: fn(&mut Function)) {
    if !function.debug.as_ref().is_some_and(|info| info.has_bindings()) {
        return allocate(function);
    }
    let (results, first_spill) = (results(function), function.slots.len() as u32);
    allocate(function);
    let is_holder = |operand: Operand| match operand {
        Operand::Reg(reg) => reg.hard().is_some(),
        Operand::Mem(address) => matches!(address.base, Base::Slot(slot) if slot.as_u32() >= first_spill),
        _ => false,
    };
    let mut effects = Vec::new();
    for (insn, index, pseudo) in results {
        let (place, whole) = (function.operands(insn)[index], function.pseudo_mode(pseudo).size());
        let size =
            if let Operand::Mem(_) = place { function.shape(insn).constraints[index].mode.size() } else { whole };
        effects.extend(is_holder(place).then_some((insn, Effect::Defines { pseudo, place, size: size.min(whole) })));
    }
    for insn in insns(function, Code::Copy) {
        if let [to, from] = *function.operands(insn)
            && is_holder(to)
            && is_holder(from)
        {
            effects.push((insn, Effect::Copies { to, from, size: function.mode(insn).size() }));
        }
    }
    effects.sort_by_key(|&(insn, _)| insn);
    if let Some(info) = &mut function.debug {
        info.effects = effects;
    }
}

fn insns(function: &Function, code: Code) -> impl Iterator<Item = Value> {
    let all = function.live_blocks().flat_map(|block| &function[block].insns);
    all.copied().filter(move |&insn| function.code(insn) == code)
}

/// Each pseudo's instruction, and its index among the operands.
fn results(function: &Function) -> Vec<(Value, usize, Reg)> {
    let mut results = Vec::new();
    for insn in insns(function, Code::Machine) {
        let operands = function.operands(insn).iter().zip(&*function.shape(insn).constraints);
        for (index, (&operand, constraint)) in operands.enumerate() {
            if let Operand::Reg(reg) = operand
                && reg.hard().is_none()
                && constraint.role != Role::Use
            {
                results.push((insn, index, reg));
            }
        }
    }
    results
}
