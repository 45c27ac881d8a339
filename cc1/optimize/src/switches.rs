//! Makes a `switch` of a chain of comparisons that one bit test can decide, and a table of a `switch` that only
//! chooses constants.

use crate::cleanup;
use crate::edit::{
    Values, branch_condition, comparison, edge_args, edges_agree, is_word, live_phis, only_pred, push_edge_args,
    successor_for,
};
use crate::unit::add_constant;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{
    Access, Block, Builder, Case, Code, Facts, Function, Globals, Insn, Module, Successor, Switch, SymbolFlags, Value,
};

/// The fewest cases that are worth either change.
const MIN_CASES: usize = 3;
/// The most table entries for each case.
const SPARSENESS: u64 = 8;
const MAX_TABLE_LENGTH: u64 = 1024;
const MAX_TABLES: usize = 3;

pub fn gather_comparisons(function: &mut Function, _globals: &Globals) {
    let mut changed = false;
    for head in function.reverse_postorder() {
        changed |= !function[head].is_removed() && gather(function, head).is_some();
    }
    if changed {
        cleanup::tidy(function);
    }
}

/// A branch on whether a value is a constant.
struct Test {
    value: Value,
    number: i64,
    if_equal: Successor,
    otherwise: Successor,
}

fn test(function: &Function, block: Block) -> Option<Test> {
    let (code @ (Code::Eq | Code::Ne), value, right) = comparison(function, branch_condition(function, block)?)? else {
        return None;
    };
    let [if_equal, otherwise] = [Code::Ne, Code::Eq].map(|first| function[block].succs[usize::from(code == first)]);
    is_word(function.mode(value)).then_some(Test { value, number: function.int_value(right)?, if_equal, otherwise })
}

fn gather(function: &mut Function, head: Block) -> Option<()> {
    let Test { value, number, if_equal, mut otherwise } = test(function, head)?;
    let (mut numbers, mut chain) = (vec![number], Vec::new());
    while let block = otherwise.block
        && let Some(next) = test(function, block)
        && only_pred(function, block).is_some()
        && function[block].phis.is_empty()
        && function[block].insns.iter().all(|&insn| Some(insn) == branch_condition(function, block))
        && next.value == value
        && edges_agree(function, if_equal, next.if_equal)
        && numbers.iter().all(|number| (1..64).contains(&number.abs_diff(next.number)))
    {
        numbers.push(next.number);
        chain.push(block);
        otherwise = next.otherwise;
    }
    numbers.sort_unstable();
    let runs = numbers.chunk_by(|first, second| first + 1 == *second);
    let cases: Vec<Case> = runs.map(|run| Case { low: run[0], high: run[run.len() - 1], successor: 1 }).collect();
    if numbers.len() < MIN_CASES || cases.len() == 1 {
        return None;
    }
    let exits = [otherwise, if_equal].map(|edge| (edge.block, edge_args(function, edge).collect::<Values>()));
    let switch = Insn::new(Code::Switch, Mode::VOID, &[value]).with_aux(function.switches.push(cases).as_u32());
    function.terminate(head, switch, &[], function.loc_of(function[head].terminator));
    for (target, args) in exits {
        function.add_edge(head, target);
        push_edge_args(function, target, &args);
    }
    for block in chain {
        std::mem::take(&mut function[block].insns).into_iter().for_each(|insn| function.append(head, insn));
        function.remove_block(block);
    }
    Some(())
}

pub fn make_tables(module: &mut Module) {
    for function in module.functions.iter_mut().filter(|function| function.options.has(Flag::TreeSwitchConversion)) {
        let mut changed = false;
        for block in function.block_ids() {
            let is_switch = !function[block].is_removed() && function.code(function[block].terminator) == Code::Switch;
            changed |= is_switch && make_table(function, &mut module.globals, block).is_some();
        }
        if changed {
            cleanup::tidy(function);
        }
    }
}

fn make_table(function: &mut Function, globals: &mut Globals, block: Block) -> Option<()> {
    let switch = function[block].terminator;
    let cases = &function.switches[Switch::from_u32(function[switch].aux())];
    let (low, high) = (cases.first()?.low, cases.last()?.high);
    let join = function[block].succs[cases[0].successor as usize].block;
    let phis: Values = live_phis(function, join).collect();
    let is_dense = high.abs_diff(low) < MAX_TABLE_LENGTH.min(SPARSENESS * cases.len() as u64);
    if cases.len() < MIN_CASES || !is_dense || phis.len() > MAX_TABLES {
        return None;
    }
    let edges = (low..=high).map(|number| function[block].succs[successor_for(function, switch, number)]);
    let indices: Vec<usize> =
        edges.map(|edge| (edge.block == join).then_some(edge.index as usize)).collect::<Option<_>>()?;
    let columns =
        phis.iter().map(|&phi| Column::new(function, indices.iter().map(|&index| function.arg(phi, index)).collect()));
    let columns: Vec<Column> = columns.collect::<Option<_>>()?;
    if columns.iter().all(|column| matches!(column, Column::Same(_))) {
        return None;
    }
    let default = function[block].succs[0];
    let (default_args, operand): (Values, _) = (edge_args(function, default).collect(), function.arg(switch, 0));
    let (lookup, loc) = (function.new_block(), function.loc_of(switch));
    let mut out = Builder::new(function, block, loc);
    let position = out.binary_int(Code::Minus, operand, low);
    let is_inside = out.compare_int(Code::Leu, position, high.wrapping_sub(low));
    out.branch(is_inside, lookup, default.block, None);
    push_edge_args(&mut out, default.block, &default_args);
    out.block = lookup;
    let position = out.resize(position, Mode::POINTER, false);
    let values: Values = columns.into_iter().map(|column| column.look_up(&mut out, globals, position)).collect();
    out.jump(join);
    push_edge_args(function, join, &values);
    Some(())
}

/// What one phi gets for each value of the operand.
enum Column {
    Same(Value),
    Numbers(Mode, Vec<i64>),
}

impl Column {
    fn new(function: &Function, values: Vec<Value>) -> Option<Self> {
        if values.iter().all(|&value| value == values[0]) {
            return Some(Self::Same(values[0]));
        }
        let mode = Some(function.mode(values[0])).filter(|&mode| is_word(mode))?;
        Some(Self::Numbers(mode, values.into_iter().map(|value| function.int_value(value)).collect::<Option<_>>()?))
    }

    fn look_up(self, out: &mut Builder, globals: &mut Globals, position: Value) -> Value {
        let (mode, numbers) = match self {
            Self::Same(value) => return value,
            Self::Numbers(mode, numbers) => (mode, numbers),
        };
        let step = numbers[1].wrapping_sub(numbers[0]);
        if numbers.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step) {
            let position = out.resize(position, mode, false);
            let scaled = out.binary_int(Code::Mult, position, step);
            return out.binary_int(Code::Plus, scaled, numbers[0]);
        }
        let holds_all =
            |narrow: &Mode| numbers.iter().all(|&number| narrow.sign_extend(number as u128) == number.into());
        let entry = [Mode::QI, Mode::HI, Mode::SI].into_iter().find(holds_all).unwrap_or(mode);
        let bytes: Vec<u8> =
            numbers.iter().flat_map(|number| number.to_le_bytes().into_iter().take(entry.size() as usize)).collect();
        let symbol = add_constant(globals, bytes, entry.size(), SymbolFlags::empty());
        let (table, offset) = (out.symbol_ref(symbol), out.binary_int(Code::Mult, position, entry.size().into()));
        let address = out.binary_with(Code::Plus, table, offset, Facts::IN_BOUNDS);
        let loaded = out.load(entry, address, Access::aligned(entry.size()));
        out.resize(loaded, mode, true)
    }
}
