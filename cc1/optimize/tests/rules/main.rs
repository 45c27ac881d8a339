//! Checks the simplifier against evaluation: each rule's pattern is filled in at random, under a random condition, and
//! must give the same before and after value numbering.

mod instances;
mod interpreter;

use instances::Instance;
use rucc_generators::{Source, codes::Codes, modes::Modes, rules};
use rucc_optimize::numbering;
use rucc_options::Options;
use rucc_rtl::{Function, Globals, SymbolData, text, verify::verify};

include!("../../rules/files.rs");

/// `RUCC_INSTANCES` asks for a longer search.
const INSTANCES_PER_RULE: u64 = 60;
const INPUTS_PER_INSTANCE: usize = 24;

fn read_rules() -> Vec<rules::Rule> {
    let load = |path: &str| Source::new(path, &std::fs::read_to_string(path).unwrap());
    let codes = Codes::read(&load("../rtl/codes.def"));
    let modes = Modes::read(&["../modes/machine-modes.def", "../modes/x86-modes.def"].map(load)).unwrap();
    rules::read(&RULE_FILES.map(load), &modes, &codes).unwrap()
}

/// Returns how many inputs had a defined result.
fn compare(
    before: &Function,
    after: &Function,
    globals: &Globals,
    random: &mut fastrand::Rng,
) -> Result<usize, String> {
    verify(after, globals)?;
    let mut compared = 0;
    for _ in 0..INPUTS_PER_INSTANCE {
        let inputs: Vec<u128> = before.signature.params.iter().map(|part| instances::bits(random, part.mode)).collect();
        let Some(expected) = interpreter::run(before, &inputs, true) else { continue };
        let found = interpreter::run(after, &inputs, false);
        if found != Some(expected) {
            return Err(format!("{inputs:x?} gives {found:x?} instead of {expected:x}"));
        }
        compared += 1;
    }
    Ok(compared)
}

#[test]
fn simplifying_keeps_values() {
    let mut globals = Globals { options: Options::parse(&["-O2"]).unwrap(), ..Globals::default() };
    let symbol = globals.symbols.push(SymbolData::default());
    let count = std::env::var("RUCC_INSTANCES").map_or(INSTANCES_PER_RULE, |count| count.parse().unwrap());
    let mut faults = Vec::new();
    for rule in read_rules().iter().filter(|rule| !rule.pattern.code.name.starts_with("vec_")) {
        let (place, mut compared) = (format!("{}:{}", rule.line.file, rule.line.number), 0);
        for seed in 0..count {
            let mut random = fastrand::Rng::with_seed(seed << 16 | rule.line.number as u64);
            let Some(before) = Instance::of(&rule.pattern, symbol, &globals, &mut random) else { continue };
            let mut after = before.clone();
            [numbering::run_early, numbering::run_final][seed as usize % 2](&mut after, &globals);
            match compare(&before, &after, &globals, &mut random) {
                Ok(inputs) => compared += inputs,
                Err(fault) => {
                    let [before, after] = [&before, &after].map(|function| text::print(function, &globals));
                    faults.push(format!("{place}: {fault}\n{before}{after}"));
                    break;
                }
            }
        }
        faults.extend((compared == 0).then(|| format!("{place}: never evaluated")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
