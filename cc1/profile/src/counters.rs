//! Adds the counters, and the record by which the runtime (`driver/runtime/profile.c`) finds them.

use crate::graph::Site;
use crate::{Subject, data};
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::*;
use rucc_tokens::Loc;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const COUNTER_SIZE: u64 = 8;
/// The section that gathers the records. Its name, and the runtime's symbol, change with their layout.
const SECTION: &[u8] = b"rucc_profile_1";
const RUNTIME: &[u8] = b"__rucc_profile_flush_1";
const EXEC_FUNCTIONS: [&[u8]; 6] = [b"execl", b"execle", b"execlp", b"execv", b"execve", b"execvp"];

pub fn insert(module: &mut Module, subjects: &[Subject], data_path: &Path, stamp: u32) {
    let globals = &mut module.globals;
    let count: usize = subjects.iter().map(|subject| subject.graph.counted_arcs().count()).sum();
    let counters = add_object(globals, ".L.profile.counters", Vec::new(), count as u64 * COUNTER_SIZE);
    let flush = globals.symbols.push(SymbolData { name: RUNTIME.into(), ..SymbolData::default() });
    add_record(globals, data_path, data::blank(subjects, stamp), [counters, flush]);
    let mut offsets = (0..).step_by(COUNTER_SIZE as usize);
    for subject in subjects {
        let function = &mut module.functions[subject.index];
        let mut sites: Vec<_> = subject
            .graph
            .counted_arcs()
            .zip(&mut offsets)
            .map(|(arc, offset)| (place_for(function, arc.site), offset))
            .collect();
        sites.sort_unstable();
        for sites in sites.chunk_by(|first, second| first.0.0 == second.0.0) {
            increment_within(function, sites, counters, globals.options.has(Flag::ProfileAtomically));
        }
        flush_before_exec(function, globals, flush);
    }
}

fn add_object(globals: &mut Globals, name: &str, values: Vec<DatumValue>, size: u64) -> Symbol {
    let data = values.into_iter().zip((0..).step_by(8)).map(|(value, offset)| Datum { offset, value });
    globals.symbols.push(SymbolData {
        name: name.as_bytes().into(),
        kind: SymbolKind::Object,
        binding: Binding::Local,
        definition: Definition::Data(data.collect()),
        flags: SymbolFlags::BINDS_LOCALLY | SymbolFlags::FINAL | SymbolFlags::KEEP,
        size: Some(size),
        align: 8,
        ..SymbolData::default()
    })
}

/// The runtime's `struct unit`.
fn add_record(globals: &mut Globals, data_path: &Path, blank: Vec<u8>, [counters, flush]: [Symbol; 2]) {
    let blank_size = DatumValue::Bytes(blank.len().to_le_bytes().into());
    let [path, blank] =
        [(".L.profile.path", [data_path.as_os_str().as_bytes(), &[0]].concat()), (".L.profile.blank", blank)].map(
            |(name, bytes)| {
                let size = bytes.len() as u64;
                add_object(globals, name, vec![DatumValue::Bytes(bytes)], size)
            },
        );
    let mut fields = Vec::from([flush, path, counters, blank].map(|symbol| DatumValue::Address(symbol, 0)));
    fields.push(blank_size);
    let size = 8 * fields.len() as u64;
    let record = add_object(globals, ".L.profile", fields, size);
    globals.symbols[record].flags |= SymbolFlags::RETAIN;
    globals.symbols[record].extras =
        Some(Box::new(SymbolExtras { section: Some(SECTION.into()), ..SymbolExtras::default() }));
}

/// The block and position for a counter.
fn place_for(function: &mut Function, site: Site) -> (Block, usize) {
    match site {
        Site::Before(block, position) => (block, position),
        Site::Edge(block, _) if function.code(function[block].terminator) == Code::Jump => {
            (block, function[block].insns.len())
        }
        Site::Edge(block, index) => match function[block].succs[index].block {
            next if function[next].preds.len() == 1 => (next, function.insertion_point(next, 0)),
            _ => (function.split_edge(block, index), 0),
        },
        Site::Fake => unreachable!("a fake arc is in the spanning tree"),
    }
}

/// `sites` are in one block, in order, each with its counter's offset.
fn increment_within(function: &mut Function, sites: &[((Block, usize), i64)], counters: Symbol, is_atomic: bool) {
    let block = sites[0].0.0;
    let (insns, mut done) = (std::mem::take(&mut function[block].insns), 0);
    let mut builder = Builder::new(function, block, Loc::UNKNOWN);
    for &((_, position), offset) in sites {
        builder[block].insns.extend(&insns[std::mem::replace(&mut done, position)..position]);
        let (start, one, access) =
            (builder.symbol_ref(counters), builder.int(Mode::DI, 1), Access::aligned(COUNTER_SIZE as u32));
        let address = builder.offset(start, offset);
        if is_atomic {
            let add = Insn::new(Code::AtomicFetch, Mode::DI, &[address, one]).with_aux(AtomicOp::Add as u32);
            builder.emit(add.with_facts(access.facts.with_order(Order::Relaxed)));
        } else {
            let count = builder.load(Mode::DI, address, access);
            let count = builder.binary(Code::Plus, count, one);
            builder.store(address, count, access);
        }
    }
    builder[block].insns.extend(&insns[done..]);
}

/// A process that becomes another program runs no destructors.
fn flush_before_exec(function: &mut Function, globals: &Globals, flush: Symbol) {
    for block in function.block_ids() {
        for insn in std::mem::take(&mut function[block].insns) {
            let callee = (function.code(insn) == Code::Call).then(|| function.direct_callee(insn)).flatten();
            if callee.is_some_and(|callee| EXEC_FUNCTIONS.contains(&&*globals.symbols[callee].name)) {
                let (address, loc) = (function.symbol_ref(flush), function.loc_of(insn));
                crate::mcount::call_without_arguments(&mut Builder::new(function, block, loc), address);
            }
            function[block].insns.push(insn);
        }
    }
}
