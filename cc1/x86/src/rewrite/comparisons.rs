//! Drops a comparison when an earlier instruction has already set the flags that are read, and keeps each branch next
//! to its comparison, so that the processor can fuse the two.

use super::operands::{is_memory, mentions};
use super::{condition_read, flags_effect};
use crate::md::{Flags, id};
use cranelift_entity::SecondaryMap;
use rucc_rtl::{Block, Function, Operand, Role, Value};

/// Moves the comparison for a block's branch below the copies that the allocator put between them.
pub fn join_branch(function: &mut Function, block: Block) {
    let data = &function[block];
    let touches_flags =
        |&insn: &Value| flags_effect(function, insn) != Flags::Kept || condition_read(function, insn).is_some();
    let last = condition_read(function, data.terminator).and_then(|_| data.insns.iter().rposition(touches_flags));
    let Some(start) = last.filter(|&last| flags_effect(function, data.insns[last]) == Flags::Compared) else { return };
    let comparison = data.insns[start];
    let reads_memory = function.operands(comparison).iter().any(|&operand| is_memory(operand));
    let may_pass = |&&insn: &&Value| match function.operands(insn).first() {
        Some(&target @ Operand::Reg(_)) => !function.operands(comparison).iter().any(|&read| mentions(read, target)),
        _ => !reads_memory,
    };
    let distance = data.insns[start + 1..].iter().take_while(may_pass).count();
    function[block].insns[start..=start + distance].rotate_left(1);
}

/// The flags that a branch read carry on into each successor that has no other way in.
pub fn drop_redundant(function: &mut Function) {
    let mut setters = SecondaryMap::<Block, Option<Value>>::new();
    for block in function.reverse_postorder() {
        let inherited = if let [edge] = function[block].preds[..] { setters[edge.block] } else { None };
        let last = drop_in_block(function, block, inherited);
        setters[block] = last.filter(|_| condition_read(function, function[block].terminator).is_some());
    }
}

/// `setter` is the instruction that set the flags, while the registers that they describe are unchanged.
fn drop_in_block(function: &mut Function, block: Block, mut setter: Option<Value>) -> Option<Value> {
    let mut insns = std::mem::take(&mut function[block].insns);
    let mut kept = 0;
    for index in 0..insns.len() {
        let insn = insns[index];
        let effect = flags_effect(function, insn);
        let after = insns[index + 1..].iter().copied().chain([function[block].terminator]);
        if effect == Flags::Compared && setter.is_some_and(|setter| makes_redundant(function, setter, insn, after)) {
            continue;
        }
        setter = match effect {
            Flags::Kept => setter.filter(|&setter| !changes_subject(function, insn, setter)),
            Flags::Clobbered => None,
            Flags::Compared | Flags::OfResult(_) => Some(insn),
        };
        insns[kept] = insn;
        kept += 1;
    }
    insns.truncate(kept);
    function[block].insns = insns;
    setter
}

/// The operands that the flags describe.
fn subject(function: &Function, setter: Value) -> &[Operand] {
    let operands = function.operands(setter);
    if flags_effect(function, setter) == Flags::Compared { operands } else { &operands[..1] }
}

fn changes_subject(function: &Function, insn: Value, setter: Value) -> bool {
    let (shape, subject) = (function.shape(insn), subject(function, setter));
    let mut operands = function.operands(insn).iter().zip(shape.constraints.iter());
    !shape.clobbers.is_empty()
        || operands.any(|(operand, constraint)| constraint.role != Role::Use && subject.contains(operand))
}

fn makes_redundant(function: &Function, setter: Value, comparison: Value, after: impl Iterator<Item = Value>) -> bool {
    let (operands, pattern) = (function.operands(comparison), function[comparison].pattern());
    let mode = |insn| function.shape(insn).constraints[0].mode;
    let Flags::OfResult(flags) = flags_effect(function, setter) else {
        let reads_memory = operands.iter().any(|operand| operand.address().is_some_and(|it| !is_constant(it.anchor)));
        return pattern == function[setter].pattern() && operands == function.operands(setter) && !reads_memory;
    };
    let result = function.operands(setter)[0];
    [id::TESTBI, id::TESTQI, id::TESTHI, id::TESTSI, id::TESTDI].contains(&pattern)
        && operands == [result, result]
        && mode(comparison) == mode(setter)
        && readers_accept(function, after, flags)
}

fn is_constant(anchor: rucc_rtl::Anchor) -> bool {
    matches!(anchor, rucc_rtl::Anchor::Constant(_))
}

/// Each comparison has one reader, which comes before anything else sets the flags.
fn readers_accept(function: &Function, mut after: impl Iterator<Item = Value>, flags: rucc_modes::Mode) -> bool {
    after.find_map(|insn| condition_read(function, insn)).is_some_and(|condition| condition.is_valid_in(flags))
}
