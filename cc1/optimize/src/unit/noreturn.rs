//! Finds the functions that never return, before inlining and through any recursion.
//!
//! Each is taken not to return until a way to its `return` is found. A search that meets a call waits for the callee.

use super::behavior::may_infer;
use super::references::bodies;
use cranelift_entity::SecondaryMap;
use rucc_rtl::{Behavior, Block, Code, Module};

/// A function's index, and a position in one of its blocks.
type Point = (usize, Block, usize);

pub fn infer_noreturn(module: &mut Module) {
    let (bodies, globals) = (bodies(module), &module.globals);
    let mut may_return: Vec<bool> = module.functions.iter().map(|function| !may_infer(function, globals)).collect();
    let mut is_reached = vec![SecondaryMap::<Block, bool>::new(); may_return.len()];
    let mut waiting = vec![Vec::<Point>::new(); may_return.len()];
    let mut pending: Vec<Point> = (0..may_return.len()).map(|index| (index, Block::ENTRY, 0)).collect();
    'search: while let Some((index, block, start)) = pending.pop() {
        if may_return[index] {
            continue;
        }
        let function = &module.functions[index];
        for (position, &insn) in function[block].insns.iter().enumerate().skip(start) {
            if function.code(insn) != Code::Call {
                continue;
            }
            if function.call_behavior(insn, globals).contains(Behavior::NORETURN) {
                continue 'search;
            }
            if let Some(callee) =
                function.direct_callee(insn).and_then(|symbol| bodies[symbol]).filter(|&callee| !may_return[callee])
            {
                waiting[callee].push((index, block, position + 1));
                continue 'search;
            }
        }
        if function.code(function[block].terminator) == Code::Return {
            may_return[index] = true;
            pending.append(&mut waiting[index]);
        }
        let unseen =
            function[block].succ_blocks().filter(|&next| !std::mem::replace(&mut is_reached[index][next], true));
        pending.extend(unseen.map(|next| (index, next, 0)));
    }
    for (function, _) in module.functions.iter().zip(may_return).filter(|&(_, may_return)| !may_return) {
        module.globals.symbols[function.symbol].behavior |= Behavior::NORETURN;
    }
}
