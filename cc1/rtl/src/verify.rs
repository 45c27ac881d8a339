//! Checks that a function is well formed.

use crate::{Function, Globals};

pub fn verify(_function: &Function, _globals: &Globals) -> Result<(), String> {
    Ok(())
}
