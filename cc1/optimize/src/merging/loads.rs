//! Turns shifts and sums of bytes into one load or one byte swap.

use super::{Byte, Run, bytes_of};
use crate::bytes;
use crate::edit::{is_word, split_offset};
use cranelift_entity::SecondaryMap;
use rucc_modes::Mode;
use rucc_rtl::{Access, Builder, Code, Function, Globals, Properties, Value};
use smallvec::SmallVec;

pub fn run(function: &mut Function, _globals: &Globals) {
    // Loads of one epoch see the same memory.
    let (mut epochs, mut epoch) = (SecondaryMap::<Value, u32>::new(), 0);
    let mut changed = false;
    for block in function.block_ids() {
        epoch += 1;
        for insn in std::mem::take(&mut function[block].insns) {
            let data = function[insn];
            if data.code == Code::Mem && data.facts.is_plain() {
                epochs[insn] = epoch;
            } else if data.code == Code::Mem || data.code.is(Properties::WRITES) {
                epoch += 1;
            } else if matches!(data.code, Code::Ior | Code::Xor | Code::Plus) && is_word(data.mode) {
                let mut out = Builder::new(function, block, rucc_tokens::Loc::UNKNOWN);
                out.loc = out.loc_of(insn);
                if let Some((piece, merged)) = merge(&mut out, insn, |load| epochs[load] == epoch) {
                    epochs[piece] = if function.code(piece) == Code::Mem { epoch } else { 0 };
                    function.replace(insn, merged);
                    changed = true;
                    continue;
                }
            }
            function[block].insns.push(insn);
        }
    }
    if changed {
        function.sweep();
    }
}

/// Returns the new load, or else the swapped piece, and the value for `sum`.
fn merge(out: &mut Builder, sum: Value, is_current: impl Fn(Value) -> bool) -> Option<(Value, Value)> {
    let is_shifted = |arg| matches!(out.code(arg), Code::Ashift | Code::Lshiftrt | Code::And | Code::Ior | Code::Xor);
    if !out.args(sum).any(is_shifted) {
        return None;
    }
    let all = bytes_of(out, sum);
    let first = all.iter().position(Option::is_some)?;
    let used = &all[first..=all.iter().rposition(Option::is_some)?];
    let mode = Mode::int_of_size(used.len() as u64).filter(|_| used.len() > 1)?;
    let (piece, is_swapped) = match Run::within_value(used) {
        Some((_, Run { is_swapped: false, .. })) => return None,
        Some((source, run)) => {
            let piece = bytes::extract(out, source, run.start as u32, mode);
            (out.unary(Code::Bswap, piece), false)
        }
        None => {
            let (base, run) = run_in_memory(out, used, is_current)?;
            let address = out.offset(base, run.start);
            (out.load(mode, address, Access::aligned(1)), run.is_swapped)
        }
    };
    let ordered = if is_swapped { out.unary(Code::Bswap, piece) } else { piece };
    Some((piece, bytes::shifted(out, ordered, first as i32, out.mode(sum))))
}

fn run_in_memory(
    function: &Function,
    bytes: &[Option<Byte>],
    is_current: impl Fn(Value) -> bool,
) -> Option<(Value, Run)> {
    let (mut common, mut places) = (None, SmallVec::<[i64; 8]>::new());
    for &byte in bytes {
        let Byte { source, index } = byte.filter(|byte| is_current(byte.source))?;
        let (base, offset) = split_offset(function, function.arg(source, 0));
        if *common.get_or_insert(base) != base {
            return None;
        }
        places.push(offset.wrapping_add(index.into()));
    }
    common.zip(Run::of(&places))
}
