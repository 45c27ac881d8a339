//! Infers from a function's body what calling it does.

use crate::alias::{Aliases, has_memory_arguments};
use rucc_options::Flag;
use rucc_rtl::{Asm, Behavior, Block, Code, Function, FunctionFlags, Globals, Properties, SymbolFlags, Value};

/// Whether callers may rely on what the body does.
pub fn may_infer(function: &Function, globals: &Globals) -> bool {
    let hides_behavior = FunctionFlags::OPAQUE | FunctionFlags::NAKED | FunctionFlags::RESUMES;
    globals.symbols[function.symbol].flags.contains(SymbolFlags::FINAL)
        && function.options.has(Flag::IpaPureConst)
        && !function.flags.intersects(hides_behavior)
}

pub fn infer(function: &Function, globals: &Globals) -> Behavior {
    let order = function.reverse_postorder();
    let returns = |&block: &Block| function.code(function[block].terminator) == Code::Return;
    if !order.iter().any(returns) {
        return Behavior::NORETURN;
    }
    let insns = || order.iter().flat_map(|&block| function[block].all_insns());
    if insns().any(|insn| has_outside_effect(function, globals, insn)) {
        return Behavior::empty();
    }
    let aliases = Aliases::new(function, globals, &order);
    let is_own = |root: Option<Value>| root.is_some_and(|root| function.code(root) == Code::SlotRef);
    if insns().filter_map(|insn| aliases.written(function, insn)).any(|location| !is_own(location.root())) {
        return Behavior::empty();
    }
    let may_not_return = |insn| match function.code(insn) {
        Code::Call => function.has_effects(insn, globals),
        code => code == Code::Trap,
    };
    if insns().any(may_not_return) || has_cycle(function, &order) {
        return Behavior::WRITES_NOTHING;
    }
    let reads_outside = |insn| {
        let location = match function.code(insn) {
            Code::Mem => aliases.accessed(function, insn),
            Code::BlockCopy => aliases.block(function, insn, 1),
            Code::Call => {
                return !function.call_behavior(insn, globals).contains(Behavior::CONST)
                    || has_memory_arguments(function, insn);
            }
            code => return code == Code::TlsRef,
        };
        !is_own(location.root()) && !location.is_read_only()
    };
    if insns().any(reads_outside) { Behavior::PURE } else { Behavior::CONST }
}

/// Whether it does something other than plain accesses, whose locations decide.
fn has_outside_effect(function: &Function, globals: &Globals, insn: Value) -> bool {
    match function.code(insn) {
        Code::Mem | Code::Store | Code::BlockCopy | Code::BlockSet => !function[insn].facts.is_plain(),
        Code::Call => {
            let harmless = Behavior::CONST | Behavior::PURE | Behavior::WRITES_NOTHING;
            !function.call_behavior(insn, globals).intersects(harmless)
        }
        Code::Asm => {
            let asm = &function.asms[Asm::from_u32(function[insn].aux())];
            asm.is_volatile || asm.touches_memory
        }
        Code::FrameAddress => true,
        code => code.is(Properties::WRITES | Properties::EFFECT),
    }
}

fn has_cycle(function: &Function, order: &[Block]) -> bool {
    let mut is_passed = cranelift_entity::SecondaryMap::<_, bool>::new();
    order.iter().any(|&block| {
        is_passed[block] = true;
        function[block].succ_blocks().any(|next| is_passed[next])
    })
}
