//! The greedy allocator, for optimized code.
//!
//! Pseudos are coalesced into webs, and each web starts as one interval. `assign` gives intervals registers in order of
//! their weight, and `split` cuts those that fit in none. A web is in memory wherever no interval of it has a register,
//! or is made anew if it is a constant. `stores` then places the stores, and `rewrite` all the other moves.

mod assign;
mod duplicates;
mod hoist;
mod intervals;
mod liveness;
mod min_cut;
mod occupancy;
mod regions;
mod rewrite;
mod sites;
mod split;
mod stores;
mod timeline;
mod webs;

use crate::program::{Mention, Program};
use regions::EarlyExits;
use rewrite::Traffic;
use rucc_abi::registers_for;
use rucc_rtl::{Function, FunctionFlags, Loops, Role};
use timeline::Timeline;
use webs::Webs;

/// What is known before any register is given out.
struct Problem<'a> {
    function: &'a Function,
    program: Program,
    timeline: Timeline,
    webs: Webs,
    loops: Loops,
    early_exits: EarlyExits,
}

/// Gives up, with the function unchanged, on exotic constraints and on too many values that are live for too long.
pub fn allocate(function: &mut Function) -> Option<()> {
    let loops = Loops::with_any_entries(function);
    let mut program = Program::new(function, loops.order.clone());
    if !(0..program.steps.len() as u32).all(|step| is_ordinary(function, &program, step)) {
        return None;
    }
    let timeline = Timeline::new(function, &program);
    let lives = liveness::compute(function, &mut program, &timeline)?;
    let webs = Webs::new(function, &program, &timeline, lives);
    let early_exits = EarlyExits::new(function, &program, &timeline);
    let problem = Problem { function, program, timeline, webs, loops, early_exits };
    let assignment = assign::assign(&problem)?;
    let traffic = Traffic::new(&problem, &assignment);
    let Problem { program, timeline, webs, early_exits, .. } = problem;
    rewrite::rewrite(function, (&program, &timeline, &webs, &early_exits), &assignment, traffic);
    if !function.flags.contains(FunctionFlags::RESUMES) {
        duplicates::drop_idle_copies(function);
    }
    Some(())
}

/// Whether each operand wants a register of its pseudo's class, and no two need the same one at once.
fn is_ordinary(function: &Function, program: &Program, step: u32) -> bool {
    let (mentions, step) = (program.mentions_of(step), &program.steps[step as usize]);
    let collide = |first: &Mention, second: &Mention| match (first.role, second.role) {
        (Role::Use, Role::Use) => first.pseudo != second.pseudo,
        (Role::Use, Role::Def) | (Role::Def, Role::Use) => false,
        (Role::Use, Role::EarlyDef) => first.tie.is_none(),
        (Role::EarlyDef, Role::Use) => second.tie.is_none(),
        _ => true,
    };
    mentions.iter().enumerate().all(|(index, mention)| {
        let is_contested = || {
            mentions[..index].iter().any(|other| other.regs == mention.regs && collide(mention, other))
                || step.clobbers_early && !step.clobbers.intersection(mention.regs).is_empty()
        };
        mention.regs.difference(registers_for(function.pseudo_mode(mention.pseudo))).is_empty()
            && !(mention.fixed().is_some() && is_contested())
    })
}
