//! The text form, the verifier and the CFG analyses.

use rucc_options::Options;
use rucc_rtl::{Block, Dominators, Function, Loops, Module, frequency, text, verify::verify};

const COUNTER: &str = r#"(function "f" :params [SI@7] :results [SI@0]
  (slot 0 :size 4 :align 4)
  (block b0
    (set v3 (param:SI :aux 0))
    (jump :to [b1]))
  (block b1
    (set v4 (phi:SI [b0 (const_int:SI 0)] [b1 v5]))
    (set v5 (plus:SI v4 (const_int:SI 1) no_overflow))
    (store (slot_ref 0) v5 :align 4)
    (set v7 (lt:BI v5 v3))
    (branch v7 :to [b1 b2]))
  (block b2
    (set v8 (call:SI (symbol_ref "g") v5 :params [SI@7] :results [SI@0]))
    (return v8)))
"#;

fn read(text: &str) -> Module {
    text::read(text, Options::default()).unwrap()
}

#[test]
fn text_survives_a_round_trip() {
    let Module { functions, globals } = read(COUNTER);
    assert_eq!(verify(&functions[0], &globals), Ok(()));
    assert_eq!(text::print(&functions[0], &globals), COUNTER);
}

#[test]
fn the_verifier_finds_faults() {
    for (right, wrong, complaint) in [
        ("(lt:BI v5 v3)", "(lt:BI v8 v3)", "does not dominate"),
        ("(const_int:SI 1)", "(const_int:DI 1)", "does not go with operands"),
        ("(jump :to [b1])", "(jump :to [b1 b2])", "do not suit the terminator"),
        ("(return v8)", "(return)", "does not go with operands"),
    ] {
        let Module { functions, globals } = read(&COUNTER.replace(right, wrong));
        assert!(verify(&functions[0], &globals).unwrap_err().contains(complaint), "{wrong}");
    }
}

#[test]
fn a_loop_runs_often_and_its_exit_once() {
    let Module { mut functions, globals } = read(COUNTER);
    frequency::predict(&mut functions[0], &globals);
    let frequencies: Vec<f32> = functions[0].blocks.values().map(|block| block.frequency.round()).collect();
    assert_eq!(frequencies, [1.0, 8.0, 1.0]);
}

fn random_cfg(seed: u64) -> Function {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut function = read(r#"(function "f" (block b0 (unreachable)))"#).functions.remove(0);
    let mut blocks = vec![Block::ENTRY];
    for _ in 0..random.usize(1..14) {
        let (from, block) = (blocks[random.usize(..blocks.len())], function.new_block());
        function.add_edge(from, block);
        blocks.push(block);
    }
    for _ in 0..random.usize(..12) {
        function.add_edge(blocks[random.usize(..blocks.len())], blocks[random.usize(1..blocks.len())]);
    }
    function
}

/// Whether a path leads from `from` to `to` without touching `avoided`.
fn has_path(function: &Function, from: Block, to: Block, avoided: Block) -> bool {
    let (mut seen, mut pending) = (vec![avoided], vec![from]);
    while let Some(block) = pending.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            pending.extend(function[block].succ_blocks());
        }
    }
    seen[1..].contains(&to)
}

#[test]
fn dominators_and_loops_agree_with_their_definitions() {
    for seed in 0..400 {
        let function = random_cfg(seed);
        let dominators = Dominators::new(&function);
        let loops = Loops::new(&function, &dominators);
        for header in function.block_ids() {
            let latches: Vec<_> =
                function[header].pred_blocks().filter(|&it| dominators.dominates(header, it)).collect();
            assert_eq!(loops.headed_by(header).is_some(), !latches.is_empty(), "seed {seed}");
            for block in function.block_ids() {
                let dominates = !has_path(&function, Block::ENTRY, block, header);
                assert_eq!(dominators.dominates(header, block), dominates, "seed {seed}");
                let Some(id) = loops.headed_by(header) else { continue };
                let is_inside = block == header || latches.iter().any(|&it| has_path(&function, block, it, header));
                assert_eq!(loops.blocks(id).contains(&block), is_inside, "seed {seed}");
            }
        }
    }
}

#[test]
fn every_cycle_is_in_a_loop_of_any_entries() {
    for seed in 0..400 {
        let function = random_cfg(seed);
        let (dominators, loops) = (Dominators::new(&function), Loops::with_any_entries(&function));
        let position = |block| loops.order.iter().position(|&it| it == block).unwrap();
        for from in function.block_ids() {
            assert!(dominators.parent(from).is_none_or(|parent| position(parent) < position(from)), "seed {seed}");
            for to in function[from].succ_blocks().filter(|&to| position(to) <= position(from)) {
                assert!(loops.headed_by(to).is_some_and(|id| loops.contains(id, from)), "seed {seed}");
            }
        }
    }
}
