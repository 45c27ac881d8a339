use rucc_description::write_output;
use rucc_intrinsics_generator::{Description, builtins, headers};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    write_output("tables.rs", Description::of_x86().map(|all| headers::to_rust(&all) + &builtins::to_rust(&all)));
}
