//! Gives a local function the constants that all its callers pass.

use super::references::{bodies, bottom_up_order, for_each_data_reference, for_each_reference, is_root};
use super::splice::{import_floating, signatures_agree};
use cranelift_entity::SecondaryMap;
use rucc_rtl::{Block, Code, Function, FunctionFlags, Module, Place, Symbol, Value};

/// A call: the index of the function that makes it, and the instruction.
type Site = (usize, Value);

pub fn propagate_arguments(module: &mut Module) {
    let (sites, is_open) = (call_sites(module), open_symbols(module));
    for index in bottom_up_order(module).into_iter().rev() {
        let callee = &module.functions[index];
        let agrees =
            |&(caller, call): &Site| signatures_agree(&module.functions[caller].call_data(call).signature, callee);
        if is_open[callee.symbol] || callee.flags.contains(FunctionFlags::OPAQUE) || !sites[index].iter().all(agrees) {
            continue;
        }
        let params: Vec<_> =
            callee[Block::ENTRY].insns.iter().copied().filter(|&insn| callee.code(insn) == Code::Param).collect();
        let mut changed = false;
        for param in params {
            if let Some((caller, argument)) = common_constant(&module.functions, index, param, &sites[index])
                && let Ok([caller, callee]) = module.functions.get_disjoint_mut([caller, index])
            {
                let constant = import_floating(callee, caller, argument);
                callee.replace(param, constant);
                changed = true;
            }
        }
        if changed {
            module.functions[index].sweep();
        }
    }
}

fn call_sites(module: &Module) -> Vec<Vec<Site>> {
    let bodies = bodies(module);
    let mut sites = vec![Vec::new(); module.functions.len()];
    for (index, function) in module.functions.iter().enumerate() {
        for &insn in function.live_blocks().flat_map(|block| &function[block].insns) {
            if function.code(insn) == Code::Call
                && let Some(callee) = function.direct_callee(insn).and_then(|symbol| bodies[symbol])
            {
                sites[callee].push((index, insn));
            }
        }
    }
    sites
}

/// The symbols that unseen calls may reach.
fn open_symbols(module: &Module) -> SecondaryMap<Symbol, bool> {
    let mut is_open = SecondaryMap::new();
    for (symbol, data) in &module.globals.symbols {
        is_open[symbol] |= is_root(data);
        for_each_data_reference(data, |target| is_open[target] = true);
    }
    for function in &module.functions {
        for_each_reference(function, |target, is_called| is_open[target] |= !is_called);
    }
    is_open
}

/// A caller, and the constant that it and every other passes for `param`.
fn common_constant(functions: &[Function], callee: usize, param: Value, sites: &[Site]) -> Option<Site> {
    let position = functions[callee][param].aux() as usize;
    if matches!(functions[callee].signature.params[position].place, Place::Memory { .. }) {
        return None;
    }
    let arguments = sites.iter().map(|&(caller, call)| (caller, functions[caller].arg(call, position + 1)));
    let mut arguments = arguments.filter(|&site| site != (callee, param));
    let meaning = |(caller, argument): Site| {
        (functions[caller].constant_bytes(argument), functions[caller].symbol_value(argument))
    };
    let first = arguments.next().filter(|&first| meaning(first) != (None, None))?;
    arguments.all(|other| meaning(other) == meaning(first)).then_some(first)
}
