use rucc_generators::{Source, codes::Codes, md, modes::Modes, write_output};

const FILES: [&str; 10] =
    ["common", "moves", "integer", "compare", "float", "x87", "vector", "atomic", "control", "peephole"];

fn main() {
    let modes = Modes::read(&["../modes/machine-modes.def", "../modes/x86-modes.def"].map(Source::load));
    let codes = Codes::read(&Source::load("../rtl/codes.def"));
    let sources = FILES.map(|name| Source::load(&format!("md/{name}.md")));
    write_output("md.rs", modes.and_then(|modes| md::compile(&sources, &modes, &codes)));
}
