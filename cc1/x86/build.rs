use rucc_generators::{Source, codes::Codes, md, modes::Modes, write_output};
use rucc_intrinsics_generator::{Description, patterns};

const FILES: [&str; 12] = [
    "common", "moves", "integer", "compare", "float", "x87", "vector", "regroup", "lanes", "atomic", "control",
    "peephole",
];

fn main() {
    let modes = Modes::read(&["../modes/machine-modes.def", "../modes/x86-modes.def"].map(Source::load));
    let codes = Codes::read(&Source::load("../rtl/codes.def"));
    let compiled = modes.and_then(|modes| {
        let intrinsics = patterns::derive(&Description::of_x86()?);
        let mut sources = Vec::from(FILES.map(|name| Source::load(&format!("md/{name}.md"))));
        sources.push(intrinsics.machine_description);
        Ok(md::compile(&sources, &modes, &codes)? + &intrinsics.tables)
    });
    write_output("md.rs", compiled);
}
