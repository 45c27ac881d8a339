//! The hard registers, and which of them a function may use.

use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Function, FunctionFlags, HardReg, RegSet};

// The general registers have the numbers of their encodings.
pub const RAX: HardReg = HardReg(0);
pub const RCX: HardReg = HardReg(1);
pub const RDX: HardReg = HardReg(2);
pub const RBX: HardReg = HardReg(3);
pub const RSP: HardReg = HardReg(4);
pub const RBP: HardReg = HardReg(5);
pub const RSI: HardReg = HardReg(6);
pub const RDI: HardReg = HardReg(7);
pub const R8: HardReg = HardReg(8);
pub const R9: HardReg = HardReg(9);
pub const R10: HardReg = HardReg(10);
pub const R11: HardReg = HardReg(11);
pub const R12: HardReg = HardReg(12);
pub const R13: HardReg = HardReg(13);
pub const R14: HardReg = HardReg(14);
pub const R15: HardReg = HardReg(15);

pub const fn xmm(number: u8) -> HardReg {
    HardReg(16 + number)
}

/// The top of the x87 stack and the one below. They hold results and asm operands, and are never allocated.
pub const ST0: HardReg = HardReg(32);
pub const ST1: HardReg = HardReg(33);

pub const STATIC_CHAIN: HardReg = R10;

pub const GENERAL: RegSet = RegSet(0xffff).without(RSP);
pub const VECTOR: RegSet = RegSet(0xffff << 16);

/// The registers that can hold `mode`. XF lives in memory alone.
#[inline]
pub fn registers_for(mode: Mode) -> RegSet {
    match mode {
        Mode::XF => RegSet::EMPTY,
        _ if mode.is_int() => GENERAL,
        _ => VECTOR,
    }
}

/// After lowering.
pub fn has_frame_pointer(function: &Function) -> bool {
    let frame = &function.frame;
    let is_needed = frame.is_dynamic
        || frame.exposes_frame_pointer
        || frame.outgoing_align > 16
        || function.flags.contains(FunctionFlags::REALIGNS_STACK);
    is_needed || !function.options.has(Flag::OmitFramePointer)
}

pub fn allocatable(function: &Function) -> RegSet {
    let all = GENERAL.union(VECTOR).difference(function.reserved);
    if has_frame_pointer(function) { all.without(RBP) } else { all }
}

/// The registers that the function must save before it changes them.
pub fn callee_saved(function: &Function) -> RegSet {
    GENERAL.union(VECTOR).difference(function.signature.clobbers).difference(function.reserved)
}

/// The register's number in unwind and debug information (psABI, figure 3.36).
pub fn dwarf_number(reg: HardReg) -> u8 {
    match reg {
        RCX => 2,
        RDX => 1,
        RSP => 7,
        RBP => 6,
        RSI => 4,
        RDI => 5,
        HardReg(number @ ..16) => number,
        HardReg(number) => number + 1,
    }
}

/// The name, without `%`, of the part of `reg` that holds `size` bytes.
pub fn register_name(reg: HardReg, size: u32) -> &'static str {
    macro_rules! numbered {
        ($prefix:literal, $suffix:literal, $($named:literal)*; $($number:literal)*) => {
            [$($named,)* $(concat!($prefix, $number, $suffix)),*]
        };
    }
    static NAMES: [[&str; 16]; 6] = [
        numbered!("r", "b", "al" "cl" "dl" "bl" "spl" "bpl" "sil" "dil"; 8 9 10 11 12 13 14 15),
        numbered!("r", "w", "ax" "cx" "dx" "bx" "sp" "bp" "si" "di"; 8 9 10 11 12 13 14 15),
        numbered!("r", "d", "eax" "ecx" "edx" "ebx" "esp" "ebp" "esi" "edi"; 8 9 10 11 12 13 14 15),
        numbered!("r", "", "rax" "rcx" "rdx" "rbx" "rsp" "rbp" "rsi" "rdi"; 8 9 10 11 12 13 14 15),
        numbered!("xmm", "", ; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15),
        numbered!("ymm", "", ; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15),
    ];
    let number = usize::from(reg.0);
    match reg {
        ST0 => "st",
        ST1 => "st(1)",
        _ if number < 16 => NAMES[size.clamp(1, 8).ilog2() as usize][number],
        _ => NAMES[if size > 16 { 5 } else { 4 }][number - 16],
    }
}

/// The register that an asm clobber or a register variable names, at any width.
pub fn register_named(name: &str) -> Option<HardReg> {
    let name = name.strip_prefix(['%', '#']).unwrap_or(name);
    if let Ok(number) = name.parse() {
        return numbered_by_gcc(number);
    }
    let high_byte = ["ah", "ch", "dh", "bh"].iter().position(|&high| high == name).map(|number| HardReg(number as u8));
    let is_named = |reg: &HardReg| [1, 2, 4, 8, 32].into_iter().any(|size| register_name(*reg, size) == name);
    high_byte.or_else(|| (0..=ST1.0).map(HardReg).find(is_named))
}

/// An `asm` may name a register by its number within gcc.
fn numbered_by_gcc(number: u8) -> Option<HardReg> {
    match number {
        0..=9 => Some([RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, ST0, ST1][usize::from(number)]),
        20..=27 => Some(xmm(number - 20)),
        36..=43 => Some(HardReg(R8.0 + number - 36)),
        44..=51 => Some(xmm(number - 36)),
        _ => None,
    }
}
