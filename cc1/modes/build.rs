use rucc_description::{Source, modes::Modes, write_output};

fn main() {
    let sources = ["machine-modes.def", "x86-modes.def"].map(Source::load);
    write_output("modes.rs", Modes::read(&sources).map(|modes| modes.to_rust()));
}
