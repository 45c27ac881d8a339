//! Which symbols refer to which: the order to visit functions in, and what nothing uses, writes or exposes.

use crate::alias::Aliases;
use cranelift_entity::SecondaryMap;
use rucc_options::{Flag, OptLevel};
use rucc_rtl::{
    Binding, Code, DatumValue, Definition, Function, FunctionFlags, Module, Symbol, SymbolData, SymbolFlags, SymbolKind,
};

/// Unwritten data that is all zeros stays in `.bss` if it is larger than this.
const MAX_READ_ONLY_ZEROS: u64 = 64;

/// Calls `visit` for each operand that is a symbol's address, saying whether it is what a call calls.
pub fn for_each_reference(function: &Function, mut visit: impl FnMut(Symbol, bool)) {
    for insn in function.live_blocks().flat_map(|block| function[block].all_insns()) {
        if function.code(insn) == Code::TlsRef {
            visit(Symbol::from_u32(function[insn].aux()), false);
        }
        for (index, arg) in function.args(insn).enumerate() {
            if let Some(symbol) = function.symbol_value(arg) {
                visit(symbol, index == 0 && function.code(insn) == Code::Call);
            }
        }
    }
}

/// Calls `visit` for each symbol that a definition other than code refers to.
pub fn for_each_data_reference(symbol: &SymbolData, mut visit: impl FnMut(Symbol)) {
    match &symbol.definition {
        Definition::Alias(target) | Definition::WeakRef(target) | Definition::Indirect(target) => visit(*target),
        Definition::Data(data) => data.iter().for_each(|datum| match datum.value {
            DatumValue::Bytes(_) => {}
            DatumValue::Address(target, _) => visit(target),
            DatumValue::Difference { left, right, .. } => [left, right].into_iter().for_each(&mut visit),
        }),
        Definition::External | Definition::Code | Definition::Common => {}
    }
}

/// Whether something outside the unit's code and data may use the symbol.
pub fn is_root(symbol: &SymbolData) -> bool {
    let runs_by_itself =
        symbol.extras.as_ref().is_some_and(|extras| extras.constructor.or(extras.destructor).is_some());
    let is_exported = symbol.binding != Binding::Local && symbol.kind != SymbolKind::Label;
    !matches!(symbol.definition, Definition::External)
        && (is_exported || runs_by_itself || symbol.flags.intersects(SymbolFlags::KEEP | SymbolFlags::RETAIN))
}

/// The index in `module.functions` of each symbol's body.
pub fn bodies(module: &Module) -> SecondaryMap<Symbol, Option<usize>> {
    let mut bodies = SecondaryMap::new();
    for (index, function) in module.functions.iter().enumerate() {
        bodies[function.symbol] = Some(index);
    }
    bodies
}

/// Indices into `module.functions`, each after the functions that it refers to, cycles aside.
pub fn bottom_up_order(module: &Module) -> Vec<usize> {
    callees_first(module, (0..module.functions.len()).collect(), |_, _| true)
}

/// Brings forward in `initial` the functions that an earlier one refers to, where that reference `matters`.
pub fn callees_first(module: &Module, initial: Vec<usize>, matters: impl Fn(&Function, bool) -> bool) -> Vec<usize> {
    let bodies = bodies(module);
    let mut is_seen = vec![false; module.functions.len()];
    let mut order = Vec::with_capacity(is_seen.len());
    // An entry that is marked has had its callees pushed.
    let mut stack: Vec<(usize, bool)> = initial.into_iter().rev().map(|index| (index, false)).collect();
    while let Some((index, is_expanded)) = stack.pop() {
        if is_expanded {
            order.push(index);
        } else if !std::mem::replace(&mut is_seen[index], true) {
            stack.push((index, true));
            for_each_reference(&module.functions[index], |symbol, is_called| {
                let is_due = |&callee: &usize| !is_seen[callee] && matters(&module.functions[callee], is_called);
                stack.extend(bodies[symbol].filter(is_due).map(|callee| (callee, false)));
            });
        }
    }
    order
}

/// Drops the local functions and data that nothing reaches, and marks the data that is never written or exposed.
pub fn remove_unreferenced(module: &mut Module) {
    let is_reached = reached_symbols(module);
    module.functions.retain(|function| is_reached[function.symbol]);
    for (symbol, data) in module.globals.symbols.iter_mut() {
        if !is_reached[symbol] && data.kind != SymbolKind::Label {
            data.definition = Definition::External;
        }
    }
    if module.globals.options.function.level > OptLevel::O0 {
        mark_private_data(module);
    }
}

fn reached_symbols(module: &Module) -> SecondaryMap<Symbol, bool> {
    let (symbols, options) = (&module.globals.symbols, &module.globals.options);
    let mut bodies = bodies(module);
    let is_kept = |symbol: Symbol| {
        let data = &symbols[symbol];
        let inline = FunctionFlags::DECLARED_INLINE | FunctionFlags::ALWAYS_INLINE;
        if matches!(data.definition, Definition::External) || data.kind == SymbolKind::Label {
            false
        } else if bodies[symbol].is_some_and(|index| module.functions[index].flags.intersects(inline)) {
            options.has(Flag::KeepInlineFunctions)
        } else {
            options.function.level == OptLevel::O0 && !data.flags.contains(SymbolFlags::MERGEABLE)
        }
    };
    let mut pending: Vec<Symbol> =
        symbols.keys().filter(|&symbol| is_root(&symbols[symbol]) || is_kept(symbol)).collect();
    let mut owners = SecondaryMap::<Symbol, Option<Symbol>>::new();
    for function in &module.functions {
        function.labels.iter().for_each(|&label| owners[label] = Some(function.symbol));
    }
    let mut is_reached = SecondaryMap::new();
    while let Some(symbol) = pending.pop() {
        if !std::mem::replace(&mut is_reached[symbol], true) {
            pending.extend(owners[symbol]);
            for_each_data_reference(&symbols[symbol], |target| pending.push(target));
            if let Some(index) = bodies[symbol].take() {
                for_each_reference(&module.functions[index], |target, _| pending.push(target));
            }
        }
    }
    is_reached
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    #[default]
    Read,
    Written,
    Exposed,
}

fn mark_private_data(module: &mut Module) {
    let mut uses = SecondaryMap::<Symbol, Use>::new();
    for (symbol, data) in &module.globals.symbols {
        for_each_data_reference(data, |target| uses[target] = Use::Exposed);
        let has_section = data.extras.as_ref().is_some_and(|extras| extras.section.is_some());
        let is_plain_data = matches!(data.definition, Definition::Data(_)) && data.tls_model.is_none() && !has_section;
        if is_root(data) || !is_plain_data || data.flags.contains(SymbolFlags::READ_ONLY) {
            uses[symbol] = Use::Exposed;
        }
    }
    for function in &module.functions {
        note_uses(function, module, &mut uses);
    }
    for (symbol, data) in module.globals.symbols.iter_mut().filter(|&(symbol, _)| uses[symbol] < Use::Exposed) {
        data.flags |= SymbolFlags::UNEXPOSED;
        let is_zero = matches!(&data.definition, Definition::Data(data) if data.is_empty());
        if uses[symbol] == Use::Read && (!is_zero || data.size.is_some_and(|size| size <= MAX_READ_ONLY_ZEROS)) {
            data.flags |= SymbolFlags::READ_ONLY;
        }
    }
}

fn note_uses(function: &Function, module: &Module, uses: &mut SecondaryMap<Symbol, Use>) {
    let insns = || function.live_blocks().flat_map(|block| function[block].all_insns());
    let is_open = |arg| function.symbol_value(arg).is_some_and(|symbol| uses[symbol] < Use::Exposed);
    let mut roots: Vec<_> = insns().flat_map(|insn| function.args(insn)).filter(|&arg| is_open(arg)).collect();
    if roots.is_empty() {
        return;
    }
    let aliases = Aliases::new(function, &module.globals, &function.reverse_postorder());
    let mut note = |root, how: Use| {
        if let Some(symbol) = function.symbol_value(root) {
            uses[symbol] = uses[symbol].max(how);
        }
    };
    roots.retain(|&root| aliases.escapes(root));
    roots.into_iter().for_each(|root| note(root, Use::Exposed));
    for insn in insns() {
        let is_volatile_load = function.code(insn) == Code::Mem && !function[insn].facts.is_plain();
        let changed =
            aliases.written(function, insn).or_else(|| is_volatile_load.then(|| aliases.accessed(function, insn)));
        if let Some(root) = changed.and_then(|location| location.root()) {
            note(root, Use::Written);
        }
    }
}
