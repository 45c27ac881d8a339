use rucc_generators::{Source, codes::Codes, modes::Modes, rules, write_output};

include!("rules/files.rs");

fn main() {
    let codes = Codes::read(&Source::load("../rtl/codes.def"));
    let modes = Modes::read(&["../modes/machine-modes.def", "../modes/x86-modes.def"].map(Source::load));
    let sources = RULE_FILES.map(Source::load);
    write_output("rules.rs", modes.and_then(|modes| rules::compile(&sources, &modes, &codes)));
}
