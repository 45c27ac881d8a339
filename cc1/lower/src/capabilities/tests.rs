use super::*;
use crate::operation::{has_rows, integer_twin, takes_count};
use rucc_options::Options;
use rucc_rtl::{Access, Block, Builder, Globals, Insn, Properties, SymbolData};
use rucc_tokens::Loc;

fn instruction_sets() -> [Isa; 4] {
    let avx = Isa::SSE3 | Isa::SSSE3 | Isa::SSE4_1 | Isa::SSE4_2 | Isa::POPCNT | Isa::AVX;
    [Isa::BASELINE, Isa::BASELINE | (avx - Isa::AVX), Isa::BASELINE | avx, Isa::all()]
}

/// The rows whose vectors have registers. The expander keeps other vectors in memory.
fn rows(table: &Capabilities) -> impl Iterator<Item = Operation> {
    let exists = |mode: Mode| !mode.is_vector() || table.has_uniform(Code::Mem, mode);
    Operation::all().filter(move |row| exists(row.mode) && exists(row.operand_mode))
}

#[test]
fn every_row_has_an_answer_for_any_operands() {
    for isa in instruction_sets() {
        let table = Capabilities::of(isa);
        let holes = rows(&table).filter(|&row| table.answers(row).all(|(_, guard)| guard.is_some()));
        assert_eq!(holes.map(|row| row.to_string()).collect::<Vec<_>>(), [""; 0], "under {isa:?}");
    }
}

#[test]
fn no_lowering_hides_a_pattern() {
    let table = Capabilities::of(Isa::all());
    for pattern in NAMED_PATTERNS {
        let hiding = table.lowerings(row_of(pattern), true).find(|lowering| lowering.guard.is_none());
        assert_eq!(hiding.map(|lowering| lowering.name), None, "{}", pattern.name);
    }
}

#[test]
fn every_lowering_and_libcall_can_be_reached() {
    let mut reached = Vec::new();
    for table in instruction_sets().map(Capabilities::of) {
        for row in rows(&table) {
            let last = table.answers(row).position(|(_, guard)| guard.is_none()).unwrap_or(0);
            reached.extend(table.answers(row).take(last + 1).map(|(answer, _)| answer));
        }
    }
    let is_reached = |lowering: &Lowering| {
        reached.iter().any(|answer| matches!(*answer, Answer::Lowering(it) if std::ptr::eq(it, lowering)))
    };
    let unreached = LOWERINGS.iter().filter(|lowering| !is_reached(lowering));
    assert_eq!(unreached.map(|it| format!("{} of {:?}", it.name, it.codes)).collect::<Vec<_>>(), [""; 0]);
    for libcall in LIBCALLS {
        let is_it = |answer: &Answer| matches!(*answer, Answer::Libcall(it) if it.name == libcall.name);
        assert!(reached.iter().any(is_it), "{}", libcall.name);
    }
}

fn operand_modes(Operation { code, mode, operand_mode }: Operation) -> Vec<Mode> {
    let arity = code.arity().unwrap();
    match code {
        Code::Mem | Code::Store | Code::AtomicFetch | Code::CompareAndSwap => [Mode::DI, mode, mode][..arity].to_vec(),
        Code::BlockCopy => vec![Mode::DI; 3],
        Code::BlockSet => vec![Mode::DI, Mode::QI, Mode::DI],
        Code::IfThenElse => vec![operand_mode, mode, mode],
        Code::VecSet => vec![mode, mode.component()],
        Code::VecPerm => vec![mode, mode, integer_twin(mode)],
        _ if takes_count(code) => vec![mode, operand_mode],
        _ => vec![operand_mode; arity],
    }
}

/// A function that loads operands, does the operation and stores the result.
fn exercise(row: Operation, isa: Isa, globals: &mut Globals) -> Function {
    let symbol = globals.symbols.push(SymbolData::default());
    let options = rucc_options::FunctionOptions { isa, ..Options::default().function };
    let mut function = Function::new(symbol, rucc_abi::scalar_signature(&[], None), options, Loc::UNKNOWN);
    let mut builder = Builder::new(&mut function, Block::ENTRY, Loc::UNKNOWN);
    let (address, access) = (builder.symbol_ref(symbol), Access::aligned(16));
    let load = |mode| match mode {
        Mode::BI => {
            let byte = builder.load(Mode::QI, address, access);
            builder.compare_int(Code::Ne, byte, 0)
        }
        _ => builder.load(mode, address, access),
    };
    let operands: Vec<_> = operand_modes(row).into_iter().map(load).collect();
    let mode = if row.code == Code::Store { Mode::VOID } else { row.mode };
    let result = builder.emit(Insn::new(row.code, mode, &operands));
    if !row.code.is(Properties::WRITES) {
        let result = if mode == Mode::BI { builder.resize(result, Mode::QI, false) } else { result };
        builder.store(address, result, access);
    }
    builder.end(Insn::new(Code::Trap, Mode::VOID, &[]), &[]);
    function
}

#[test]
fn every_row_lowers_to_valid_rtl_that_has_patterns() {
    let mut globals = Globals::default();
    for table in instruction_sets().map(Capabilities::of) {
        for row in rows(&table) {
            let mut function = exercise(row, table.isa, &mut globals);
            crate::lower(&mut function, &globals);
            assert_eq!(rucc_rtl::verify::verify(&function, &globals), Ok(()), "{row}");
            for value in function.live_blocks().flat_map(|block| function[block].all_insns()) {
                let is_selectable =
                    !has_rows(function.code(value)) || table.has_pattern(Operation::of(&function, value));
                assert!(is_selectable && function.mode(value) != Mode::TI, "{row} leaves {:?}", function[value]);
            }
        }
    }
}

#[test]
fn the_description_has_all_three_columns() {
    let text = describe_capabilities();
    let cells = |start: [&str; 3]| {
        let mut rows = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        rows.find(|cells| cells.starts_with(&start)).unwrap()[3..].to_vec()
    };
    assert_eq!(cells(["udiv", "TI", "TI"]), ["-", "by-constant?", "__udivti3"]);
    let popcount = cells(["popcount", "SI", "SI"]);
    assert!(popcount[0].ends_with('*') && popcount[1..] == ["bit-sums", "-"], "{popcount:?}");
}
