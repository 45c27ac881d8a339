//! A made-up machine with one instruction for each kind of constraint, and a way to write functions for it.

use rucc_abi::{GENERAL, R8, R9, R10, R11, RAX, RBX, RCX, RDI, RDX, RSI, VECTOR, xmm};
use rucc_modes::Mode::{self, DF, DI, SI, XF};
use rucc_options::{Flags, FunctionOptions, OptLevel};
use rucc_rtl::{Constraint, Flow, Form, Function, HardReg, Pattern, RegSet, Role, Shape, Signature, Symbol};
use rucc_tokens::Loc;
use std::sync::LazyLock;

pub const CALL_CLOBBERS: RegSet = RegSet::of(&[RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11]).union(VECTOR);

pub fn operand(role: Role, mode: Mode, regs: RegSet) -> Constraint {
    Constraint { role, mode, regs, tied: None, allows_memory: regs.is_empty() }
}

pub fn input(mode: Mode) -> Constraint {
    operand(Role::Use, mode, rucc_abi::registers_for(mode))
}

fn output(mode: Mode) -> Constraint {
    Constraint { role: Role::Def, ..input(mode) }
}

fn early(constraint: Constraint) -> Constraint {
    Constraint { role: Role::EarlyDef, ..constraint }
}

fn within(regs: &[HardReg], constraint: Constraint) -> Constraint {
    Constraint { regs: RegSet::of(regs), ..constraint }
}

fn tied(constraint: Constraint, to: u8) -> Constraint {
    Constraint { tied: Some(to), ..constraint }
}

fn or_memory(constraint: Constraint) -> Constraint {
    Constraint { allows_memory: true, ..constraint }
}

fn in_memory(constraint: Constraint) -> Constraint {
    or_memory(within(&[], constraint))
}

/// An operand with this constraint is an address.
pub fn address() -> Constraint {
    operand(Role::Use, Mode::BLK, RegSet::EMPTY)
}

pub fn shape(constraints: &[Constraint]) -> Shape {
    let constraints = constraints.to_vec().into();
    Shape { constraints, clobbers: RegSet::EMPTY, clobbers_early: false, commutative: None, flow: Flow::Next }
}

fn two_address(mode: Mode) -> Shape {
    shape(&[or_memory(tied(output(mode), 1)), or_memory(input(mode)), or_memory(input(mode))])
}

fn commutative(shape: Shape) -> Shape {
    Shape { commutative: Some((1, 2)), ..shape }
}

fn call(constraints: &[Constraint]) -> Shape {
    Shape { clobbers: CALL_CLOBBERS, flow: Flow::Call, ..shape(constraints) }
}

pub static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let (from, into) = (|reg| within(&[reg], input(DI)), |reg| within(&[reg], output(DI)));
    let low = [RAX, RBX, RCX, RDX];
    let clobbered = RegSet::of(&[RAX, RCX, RBX]);
    let patterns = [
        ("entry", shape(&[into(RDI), into(RSI), into(RDX), within(&[xmm(0)], output(DF)), output(XF)])),
        ("branch", Shape { flow: Flow::Branch, ..shape(&[or_memory(input(DI)), or_memory(input(DI))]) }),
        ("switch", Shape { flow: Flow::Indirect, ..shape(&[early(output(DI)), input(DI)]) }),
        ("return", Shape { flow: Flow::Leave, ..shape(&[from(RAX), from(RDX)]) }),
        ("constant", shape(&[output(DI), address()])),
        ("float_constant", shape(&[output(DF), address()])),
        ("add", commutative(two_address(DI))),
        ("narrow_add", commutative(two_address(SI))),
        ("float_add", commutative(two_address(DF))),
        ("subtract", two_address(DI)),
        ("add_memory", shape(&[tied(output(DI), 1), input(DI), address()])),
        ("three_address", shape(&[output(DI), input(DI), input(DI)])),
        ("load", shape(&[output(DI), address()])),
        ("narrow_load", shape(&[output(SI), address()])),
        ("store", shape(&[address(), or_memory(input(DI))])),
        ("extend", shape(&[or_memory(output(DI)), or_memory(input(SI))])),
        ("convert", shape(&[output(DF), or_memory(input(DI))])),
        ("high_byte", shape(&[within(&low, output(SI)), within(&low, input(SI))])),
        ("shift", shape(&[or_memory(tied(output(DI), 1)), or_memory(input(DI)), within(&[RCX], input(SI))])),
        ("divide", shape(&[tied(into(RAX), 2), early(into(RDX)), from(RAX), or_memory(input(DI))])),
        ("multiply", Shape { commutative: Some((2, 3)), ..shape(&[into(RAX), into(RDX), from(RAX), input(DI)]) }),
        ("early", shape(&[early(tied(output(DI), 2)), early(output(DI)), input(DI), or_memory(input(DI))])),
        ("clobber", Shape { clobbers: clobbered, ..shape(&[output(DI), input(DI)]) }),
        ("clobber_early", Shape { clobbers: clobbered, clobbers_early: true, ..shape(&[output(DI), input(DI)]) }),
        ("long_add", shape(&[output(XF), input(XF), input(XF)])),
        ("to_long", shape(&[output(XF), in_memory(input(DI))])),
        ("from_long", shape(&[in_memory(output(DF)), input(XF)])),
        ("call", call(&[into(RAX), from(RDI), from(RSI), from(RDX), from(RCX)])),
        ("short_call", call(&[into(RAX), from(RDI)])),
        ("indirect_call", call(&[or_memory(operand(Role::Use, DI, GENERAL)), from(RDI)])),
        ("float_call", call(&[within(&[xmm(0)], output(DF)), within(&[xmm(1)], input(DF))])),
    ];
    patterns.into_iter().map(|(name, shape)| Pattern { name, shape }).collect()
});

pub fn pattern(name: &str) -> u16 {
    PATTERNS.iter().position(|pattern| pattern.name == name).expect("the pattern exists") as u16
}

pub fn new_function(level: OptLevel) -> Function {
    let signature = Signature {
        params: [].into_iter().collect(),
        results: [].into_iter().collect(),
        stack_size: 0,
        stack_align: 0,
        clobbers: CALL_CLOBBERS,
    };
    let options = FunctionOptions { level, flags: Flags::defaults(level), ..FunctionOptions::default() };
    let mut function = Function::new(Symbol::from_u32(0), signature, options, Loc::UNKNOWN);
    (function.patterns, function.form) = (&PATTERNS, Form::Selected);
    function
}
