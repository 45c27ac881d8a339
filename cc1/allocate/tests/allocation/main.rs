//! The allocators against the checker, and the checker against spoiled allocations.

mod machine;
mod random;

use rucc_allocate::{allocate, check};
use rucc_options::OptLevel;
use rucc_rtl::{Block, Code, Function, Operand, RegSet, Special};
use rucc_tokens::Loc;

const SEEDS: u64 = 300;

fn allocated(selected: &Function) -> Function {
    let mut function = selected.clone();
    allocate(&mut function);
    function
}

fn check_random_functions(level: OptLevel) {
    for seed in 0..SEEDS {
        let selected = random::function(seed, level);
        assert_eq!(check(&selected, &allocated(&selected)), Ok(()), "seed {seed}");
    }
}

#[test]
fn unoptimized_allocations_are_right() {
    check_random_functions(OptLevel::O0);
}

#[test]
fn optimized_allocations_are_right() {
    check_random_functions(OptLevel::O2);
}

#[test]
fn the_checker_notices_a_wrong_copy() {
    let (mut tried, mut found) = (0, 0);
    for seed in 0..40 {
        let selected = random::function(seed, OptLevel::O0);
        let mut function = allocated(&selected);
        // The copy that loads a register of the return.
        let last = Block::from_u32(selected.blocks.len() as u32 - 1);
        let Some(&copy) = function[last].insns.last().filter(|&&insn| function.code(insn) == Code::Copy) else {
            continue;
        };
        if function.operands(function[last].terminator).contains(&function.operands(copy)[0]) {
            function.operands_mut(copy)[1] = Operand::Imm(12345);
            tried += 1;
            found += usize::from(check(&selected, &function).is_err());
        }
    }
    assert!(tried > 10 && found == tried, "{found} of {tried}");
}

#[test]
fn impossible_constraints_are_an_error() {
    for level in [OptLevel::O0, OptLevel::O2] {
        let mut function = machine::new_function(level);
        let result = machine::operand(rucc_rtl::Role::Def, rucc_modes::Mode::DI, RegSet(0b11));
        let operands = [(); 3].map(|()| Operand::Reg(function.new_pseudo(result.mode)));
        let special = Special { shape: machine::shape(&[result; 3]), call: None, asm: None };
        let insn = function.special_machine(0, &operands, special);
        function.push(Block::ENTRY, insn, Loc::UNKNOWN);
        assert!(allocated(&function).messages[0].text.contains("impossible constraints"));
    }
}
