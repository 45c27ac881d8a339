//! Drops a comparison when an earlier instruction of its block has already set the flags that are read.

use super::{condition_read, flags_effect};
use crate::md::{Flags, id};
use rucc_rtl::{Block, Function, Operand, Role, Value};

pub fn drop_redundant(function: &mut Function, block: Block) {
    let mut insns = std::mem::take(&mut function[block].insns);
    // The instruction that set the flags, while the registers that they describe are unchanged.
    let mut setter = None;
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
