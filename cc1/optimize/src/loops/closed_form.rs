//! Removes counted loops of one block whose whole effect can be had at once: final values by arithmetic, and stores
//! by `block_set` and `block_copy`. A loop that runs to the end of a string is counted by `strlen`.

use super::evolution::{Evolution, Evolutions};
use super::linear::{Extension, Linear, emit_multiple};
use super::nest::{Nest, Shape};
use super::trips::{ExitTest, edge_relation};
use crate::alias::Aliases;
use crate::cleanup;
use crate::edit::{Values, access_mode, access_size};
use cranelift_entity::EntityRef;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Behavior, Builder, CallData, Code, Facts, Function, Globals, Insn, Properties, Value};
use std::cell::OnceCell;

/// The most stores in a loop that becomes block operations.
const MAX_STORES: usize = 4;

/// Consecutive elements, one in each iteration.
struct Run {
    access: Value,
    start: Linear,
    /// The size of an element, negative when going down.
    step: i64,
}

enum Source {
    Byte(Value),
    Run(Run),
}

enum Ending {
    Count(ExitTest),
    /// At the first zero byte from this address on.
    Null(Linear),
}

pub fn run(function: &mut Function, globals: &Globals) {
    let Some(nest) = Nest::new(function) else { return };
    let (used_outside, aliases) = (OnceCell::new(), OnceCell::new());
    let mut changed = false;
    // Earlier loops go first, so that later ones never name their inner values.
    for shape in nest.shapes(function).iter().rev() {
        let Some(stores) = plain_stores(function, globals, shape) else { continue };
        let Some(mut evolutions) = Evolutions::new(function, shape) else { continue };
        let Some(ending) = Ending::find(function, globals, &mut evolutions, &stores) else { continue };
        let transfers = stores.into_iter().map(|store| transfer(function, &mut evolutions, store));
        let Some(transfers) = transfers.collect::<Option<Vec<_>>>() else { continue };
        let aliases = || aliases.get_or_init(|| Aliases::new(function, globals, &nest.loops.order));
        if !is_move(&transfers) && !are_independent(function, &transfers, aliases) {
            continue;
        }
        let used_outside = used_outside.get_or_init(|| nest.used_outside(function));
        let results: Values = function[shape.header].all_insns().filter(|it| used_outside[it.index()]).collect();
        let results = results.into_iter().map(|it| Some((it, evolutions.of(function, it, Extension::Any)?)));
        if let Some(results) = results.collect::<Option<Vec<_>>>() {
            replace_loop(function, shape, &ending, &transfers, &results);
            changed = true;
        }
    }
    if changed {
        cleanup::tidy(function);
    }
}

impl Ending {
    fn find(function: &mut Function, globals: &Globals, evolutions: &mut Evolutions, stores: &[Value]) -> Option<Self> {
        if let Some(test) = ExitTest::find(function, evolutions) {
            return test.is_countable(function).then_some(Self::Count(test));
        }
        let header = evolutions.shape.header;
        let stay = function[header].succ_blocks().position(|next| next == header)?;
        let (Code::Ne, byte, zero) = edge_relation(function, header, stay)? else { return None };
        let is_load = function.code(byte) == Code::Mem && function.block_of(byte) == header;
        (is_load && function.int_value(zero) == Some(0) && stores.is_empty() && may_call_library(function, globals))
            .then_some(())?;
        run_of(function, evolutions, byte).filter(|run| run.step == 1).map(|run| Self::Null(run.start))
    }
}

fn emit_length(builder: &mut Builder, text: &Linear) -> Value {
    let (text, callee) = (text.emit(builder, Mode::POINTER), builder.library_ref("strlen"));
    let signature = rucc_abi::scalar_signature(&[Mode::POINTER], Some(Mode::DI));
    builder.call(callee, &[text], CallData { signature, behavior: Behavior::PURE, ..CallData::default() })[0]
}

/// The stores of a loop that has no other effects, if they may become block operations.
fn plain_stores(function: &Function, globals: &Globals, shape: &Shape) -> Option<Values> {
    let [block] = *shape.blocks() else { return None };
    let effects = function[block].insns.iter().copied().filter(|&insn| !function.code(insn).is(Properties::PURE));
    let is_plain = |insn| matches!(function.code(insn), Code::Mem | Code::Store) && function[insn].facts.is_plain();
    let stores: Values = effects.clone().filter(|&insn| function.code(insn) == Code::Store).collect();
    let is_allowed = stores.is_empty() || stores.len() <= MAX_STORES && may_call_library(function, globals);
    (is_allowed && effects.into_iter().all(is_plain)).then_some(stores)
}

/// The library's own functions must not become calls to themselves.
fn may_call_library(function: &Function, globals: &Globals) -> bool {
    let (options, name) = (&function.options, &*globals.symbols[function.symbol].name);
    let is_named =
        |callee: &str| name == callee.as_bytes() || globals.options.disabled_builtins.iter().any(|it| it == callee);
    options.has(Flag::TreeLoopDistributePatterns)
        && options.has(Flag::Builtin)
        && !options.has(Flag::Freestanding)
        && !["memset", "memcpy", "memmove", "strlen"].into_iter().any(is_named)
}

fn run_of(function: &mut Function, evolutions: &mut Evolutions, access: Value) -> Option<Run> {
    let Evolution { start, step } = evolutions.of(function, function.arg(access, 0), Extension::Any)?;
    let step = step.as_constant().filter(|step| step.unsigned_abs() == access_size(access_mode(function, access)))?;
    Some(Run { access, start, step })
}

fn transfer(function: &mut Function, evolutions: &mut Evolutions, store: Value) -> Option<(Run, Source)> {
    let (destination, value) = (run_of(function, evolutions, store)?, function.arg(store, 1));
    let source = if evolutions.shape.defines(function, value) {
        let load = Some(value).filter(|&value| function.code(value) == Code::Mem)?;
        Source::Run(run_of(function, evolutions, load).filter(|source| source.step == destination.step)?)
    } else if function.mode(value) == Mode::QI {
        Source::Byte(value)
    } else {
        let bytes = function.constant_bytes(value)?;
        let is_uniform = bytes[..destination.step.unsigned_abs() as usize].iter().all(|&byte| byte == bytes[0]);
        Source::Byte(is_uniform.then(|| function.int(Mode::QI, bytes[0].into()))?)
    };
    Some((destination, source))
}

/// Whether there is one copy, within an array, and it reads each element before it overwrites that.
fn is_move(transfers: &[(Run, Source)]) -> bool {
    let [(destination, Source::Run(source))] = transfers else { return false };
    source.start.plus(&destination.start, -1).as_constant().is_some_and(|lead| lead.signum() == source.step.signum())
}

/// Whether no store touches an object that another of the accesses does.
fn are_independent<'a>(
    function: &Function,
    transfers: &[(Run, Source)],
    aliases: impl Fn() -> &'a Aliases<'a>,
) -> bool {
    let object = |run: &Run| aliases().swept(function, run.access);
    let sources =
        transfers.iter().filter_map(|(_, source)| if let Source::Run(run) = source { Some(run) } else { None });
    let accesses = transfers.iter().map(|(destination, _)| destination).chain(sources);
    transfers.iter().all(|(written, _)| {
        let mut others = accesses.clone().filter(|other| other.access != written.access);
        others.all(|other| !aliases().may_overlap(&object(written), &object(other)))
    })
}

fn emit_lowest_address(builder: &mut Builder, run: &Run, repeats: Value) -> Value {
    let evolution = Evolution { start: run.start.clone(), step: Linear::constant(run.step) };
    if run.step > 0 {
        run.start.emit(builder, Mode::POINTER)
    } else {
        evolution.emit_at(builder, repeats, Mode::POINTER)
    }
}

fn replace_loop(
    function: &mut Function,
    shape: &Shape,
    ending: &Ending,
    transfers: &[(Run, Source)],
    results: &[(Value, Evolution)],
) {
    let repeats = match ending {
        Ending::Count(test) => test.emit_repeats(function, shape),
        Ending::Null(text) => emit_length(&mut shape.before(function), text),
    };
    let builder = &mut shape.before(function);
    for (destination, source) in transfers {
        builder.loc = builder.loc_of(destination.access);
        let count = builder.binary_int(Code::Plus, repeats, 1);
        let size = emit_multiple(builder, count, destination.step.abs());
        let (code, source) = match source {
            Source::Byte(byte) => (Code::BlockSet, *byte),
            Source::Run(run) => (Code::BlockCopy, emit_lowest_address(builder, run, repeats)),
        };
        let destination = emit_lowest_address(builder, destination, repeats);
        let facts = if is_move(transfers) { Facts::MAY_OVERLAP } else { Facts::empty() };
        builder.emit(Insn::new(code, Mode::VOID, &[destination, source, size]).with_facts(facts));
    }
    for (value, evolution) in results {
        let mode = builder.mode(*value);
        let last = evolution.emit_at(builder, repeats, mode);
        builder.replace(*value, last);
    }
    let exit = usize::from(function[shape.header].succs[0].block == shape.header);
    function.keep_only_successor(shape.header, exit);
    function[shape.header].phis.clear();
    function[shape.header].insns.clear();
    function[shape.header].unroll = None;
}
