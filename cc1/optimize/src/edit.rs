//! Small questions and edits that several passes share.

use rucc_modes::Mode;
use rucc_rtl::{Block, Code, Function, Predecessor, Properties, Successor, Switch, Value};
use smallvec::SmallVec;

pub type Values = SmallVec<[Value; 8]>;

/// How many sums `split_offset` looks through. Simplified code has at most one.
const OFFSET_DEPTH: usize = 4;

/// A value as another one plus a constant.
#[inline]
pub fn split_offset(function: &Function, value: Value) -> (Value, i64) {
    let (mut base, mut offset) = (function.resolve(value), 0i64);
    for _ in 0..OFFSET_DEPTH {
        let Some(addend) = constant_operand(function, base, Code::Plus) else { break };
        (base, offset) = (function.arg(base, 0), offset.wrapping_add(addend));
    }
    (base, offset)
}

/// The second operand of `value`, if that has this code and the operand is a `const_int`.
#[inline]
pub fn constant_operand(function: &Function, value: Value, code: Code) -> Option<i64> {
    if function.code(value) == code { function.int_value(function.arg(value, 1)) } else { None }
}

#[inline]
pub fn is_floating(function: &Function, value: Value) -> bool {
    function.code(value).is(Properties::FLOATING)
}

/// QI to DI: the integers whose constants are `const_int`s in two's complement.
#[inline]
pub fn is_word(mode: Mode) -> bool {
    matches!(mode, Mode::QI | Mode::HI | Mode::SI | Mode::DI)
}

/// The bytes that a load or store in `mode` touches; XF's padding is not among them.
#[inline]
pub fn access_size(mode: Mode) -> u64 {
    mode.bits().div_ceil(8).into()
}

/// The mode that a `mem` or `store` moves.
#[inline]
pub fn access_mode(function: &Function, access: Value) -> Mode {
    function.mode(if function.code(access) == Code::Store { function.arg(access, 1) } else { access })
}

/// The size of a `block_copy` or `block_set`, if it is constant.
pub fn block_size(function: &Function, insn: Value) -> Option<u64> {
    function.int_value(function.arg(insn, 2)).and_then(|size| u64::try_from(size).ok())
}

#[inline]
pub fn only_pred(function: &Function, block: Block) -> Option<Predecessor> {
    match function[block].preds[..] {
        [pred] => Some(pred),
        _ => None,
    }
}

/// Where `block` goes, if it ends in a `jump`.
#[inline]
pub fn jump_target(function: &Function, block: Block) -> Option<Successor> {
    (function.code(function[block].terminator) == Code::Jump).then(|| function[block].succs[0])
}

/// The condition of `block`, if it ends in a `branch`.
#[inline]
pub fn branch_condition(function: &Function, block: Block) -> Option<Value> {
    let terminator = function[block].terminator;
    (function.code(terminator) == Code::Branch).then(|| function.arg(terminator, 0))
}

/// The phis of `block` that have not been replaced or deleted.
pub fn live_phis(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    function[block].phis.iter().copied().filter(|&phi| function.code(phi) == Code::Phi)
}

/// What an edge gives to the phis of its target.
pub fn edge_args(function: &Function, edge: Successor) -> impl Iterator<Item = Value> {
    live_phis(function, edge.block).map(move |phi| function.arg(phi, edge.index as usize))
}

/// Whether two edges lead to the same block with the same values.
pub fn edges_agree(function: &Function, first: Successor, second: Successor) -> bool {
    first.block == second.block && edge_args(function, first).eq(edge_args(function, second))
}

/// Gives the phis of `block` their operands for its newest predecessor.
pub fn push_edge_args(function: &mut Function, block: Block, args: &[Value]) {
    let phis: Values = live_phis(function, block).collect();
    for (phi, &arg) in phis.into_iter().zip(args) {
        function.push_phi_arg(phi, arg);
    }
}

/// Points an edge at `target`, whose phis then get `args` from it.
pub fn redirect(function: &mut Function, edge: Predecessor, target: Block, args: &[Value]) {
    function.redirect_edge(edge.block, edge.index as usize, target);
    push_edge_args(function, target, args);
}

/// The successor that a `branch` or `switch` takes when its operand is `operand`.
pub fn successor_for(function: &Function, terminator: Value, operand: i64) -> usize {
    if function.code(terminator) == Code::Branch {
        return usize::from(operand == 0);
    }
    let cases = &function.switches[Switch::from_u32(function[terminator].aux())];
    let case = cases.get(cases.partition_point(|case| case.high < operand));
    case.filter(|case| case.low <= operand).map_or(0, |case| case.successor as usize)
}

/// A new phi, whose operands are `undefined` until the caller sets them.
pub fn blank_phi(function: &mut Function, block: Block, mode: Mode) -> Value {
    let operands = Values::from_elem(function.undefined(mode), function[block].preds.len());
    function.new_phi(block, mode, &operands)
}

/// A comparison's code and operands.
pub type Comparison = (Code, Value, Value);

pub fn comparison(function: &Function, condition: Value) -> Option<Comparison> {
    let code = function.code(condition);
    code.is(Properties::COMPARISON).then(|| (code, function.arg(condition, 0), function.arg(condition, 1)))
}
