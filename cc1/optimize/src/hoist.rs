//! Moves what both arms of a branch begin by computing to before the branch.

use crate::edit::{branch_condition, only_pred};
use rucc_rtl::{Block, Code, Function, Globals, Properties, Value};

/// How far into each arm to look.
const MAX_POSITION: usize = 16;

pub fn run(function: &mut Function, _globals: &Globals) {
    let mut changed = false;
    for head in function.postorder() {
        if branch_condition(function, head).is_some() {
            let arms = [0, 1].map(|index| function[head].succs[index].block);
            if arms.iter().all(|&arm| only_pred(function, arm).is_some()) {
                changed |= hoist(function, head, arms);
            }
        }
    }
    if changed {
        function.sweep();
    }
}

fn hoist(function: &mut Function, head: Block, [first, second]: [Block; 2]) -> bool {
    let mut changed = false;
    let twins: smallvec::SmallVec<[Value; MAX_POSITION]> = movable(function, second).collect();
    for insn in movable(function, first).collect::<smallvec::SmallVec<[Value; MAX_POSITION]>>() {
        let is_twin = |&other: &Value| {
            let [one, two] =
                [insn, other].map(|value| (function.code(value), function.mode(value), function[value].facts));
            let has_same_aux = function.raw_args(insn).len() == 3 || function[insn].aux() == function[other].aux();
            one == two && has_same_aux && function.args(insn).eq(function.args(other))
        };
        // Equal operands lie in neither arm.
        if let Some(twin) = twins.iter().copied().find(is_twin) {
            function[first].insns.retain(|&other| other != insn);
            function.append(head, insn);
            function.replace(twin, insn);
            changed = true;
        }
    }
    changed
}

/// The computations and loads that come before anything that they could not pass.
fn movable(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    let is_passive = |&insn: &Value| match function.code(insn) {
        Code::Mem => function[insn].facts.is_plain(),
        code => code.is(Properties::PURE) || code == Code::Alias,
    };
    let insns = function[block].insns.iter().copied().take(MAX_POSITION).take_while(is_passive);
    insns.filter(|&insn| function.code(insn) != Code::Alias)
}
