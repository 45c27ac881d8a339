//! Atomic operations that have no pattern, and changes of mode through memory.

use crate::lowerer::Lowerer;
use crate::operation::{Operation, integer_twin};
use rucc_modes::Mode;
use rucc_rtl::{Access, AtomicOp, Code, Function, Insn, Order, Value};

pub fn is_atomic(function: &Function, access: Value) -> bool {
    function[access].facts.order() != Order::NotAtomic
}

pub fn is_not_atomic(function: &Function, access: Value) -> bool {
    !is_atomic(function, access)
}

pub fn subreg(lowerer: &mut Lowerer, subreg: Value) -> Option<Value> {
    let (mode, [operand], scratch) = (lowerer.mode(subreg), lowerer.operands_of(subreg), lowerer.scratch());
    lowerer.store(scratch, operand, Access::aligned(16));
    Some(lowerer.load(mode, scratch, Access::aligned(16)))
}

/// An atomic operation on a float, as one on its bits.
pub fn as_integer(lowerer: &mut Lowerer, atomic: Value) -> Option<Value> {
    let (mut insn, mode) = (lowerer[atomic], Operation::of(lowerer, atomic).mode);
    if insn.code == Code::AtomicFetch && AtomicOp::ALL[insn.aux() as usize] != AtomicOp::Exchange {
        return swap_loop(lowerer, atomic);
    }
    let has_value = insn.code != Code::Store;
    if has_value {
        insn.mode = integer_twin(mode);
    }
    let operands: Vec<Value> = lowerer.args(atomic).skip(1).collect();
    let operands: Vec<Value> = operands.into_iter().map(|it| lowerer.reinterpret(it, integer_twin(mode))).collect();
    let bits = lowerer.emit(insn);
    lowerer.args_mut(bits)[1..].copy_from_slice(&operands);
    has_value.then(|| lowerer.reinterpret(bits, mode))
}

/// Computes the new value from the one last seen, until `compare_and_swap` finds that still there.
pub fn swap_loop(lowerer: &mut Lowerer, fetch: Value) -> Option<Value> {
    let (insn, [address, operand]) = (lowerer[fetch], lowerer.operands_of(fetch));
    let bits_mode: Mode = integer_twin(insn.mode);
    let guess = lowerer.load(bits_mode, address, Access::aligned(bits_mode.size()));
    let (done, retry) = (lowerer.split_here(), lowerer.new_block());
    lowerer.jump(retry);

    lowerer.block = retry;
    let expected = lowerer.new_phi(retry, bits_mode, &[guess]);
    let old = lowerer.reinterpret(expected, insn.mode);
    let new = match AtomicOp::ALL[insn.aux() as usize] {
        AtomicOp::Exchange => operand,
        AtomicOp::Add => lowerer.binary(Code::Plus, old, operand),
        AtomicOp::And => lowerer.binary(Code::And, old, operand),
        AtomicOp::Ior => lowerer.binary(Code::Ior, old, operand),
        AtomicOp::Xor => lowerer.binary(Code::Xor, old, operand),
        AtomicOp::Nand => {
            let both = lowerer.binary(Code::And, old, operand);
            lowerer.unary(Code::Not, both)
        }
    };
    let new = lowerer.reinterpret(new, bits_mode);
    let seen =
        lowerer.emit(Insn::new(Code::CompareAndSwap, bits_mode, &[address, expected, new]).with_facts(insn.facts));
    let has_failed = lowerer.compare(Code::Ne, seen, expected);
    lowerer.branch(has_failed, retry, done, Some(0.1));
    lowerer.push_phi_arg(expected, seen);
    lowerer.block = done;
    Some(old)
}
