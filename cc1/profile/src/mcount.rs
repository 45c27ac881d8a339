//! `-pg`: each function calls the C library's `mcount`, which finds the caller's caller through the frame pointer.

use rucc_options::Flag;
use rucc_rtl::{Block, Builder, CallData, Function, FunctionFlags, Globals, Value};

pub fn call_without_arguments(builder: &mut Builder, address: Value) {
    builder.call(address, &[], CallData { signature: rucc_abi::scalar_signature(&[], None), ..CallData::default() });
}

pub fn call_mcount(function: &mut Function, _: &Globals) {
    if !function.options.has(Flag::Profile) || function.flags.intersects(FunctionFlags::NO_HOOKS | FunctionFlags::NAKED)
    {
        return;
    }
    function.options.flags.set(Flag::OmitFramePointer, false);
    let start = function.insertion_point(Block::ENTRY, 0);
    let rest = function[Block::ENTRY].insns.split_off(start);
    let (address, loc) = (function.library_ref("mcount"), function.loc);
    call_without_arguments(&mut Builder::new(function, Block::ENTRY, loc), address);
    function[Block::ENTRY].insns.extend(rest);
}
