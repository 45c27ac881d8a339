//! Register allocation: from selected RTL to allocated RTL.

use rucc_rtl::Function;

pub fn allocate(_function: &mut Function) {
    unimplemented!()
}

/// Checks, independently of how it was made, that `allocated` computes what `selected` does.
pub fn check(_selected: &Function, _allocated: &Function) -> Result<(), String> {
    unimplemented!()
}
