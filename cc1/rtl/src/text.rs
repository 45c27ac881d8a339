//! RTL as text, in GCC's parenthesised notation.

use crate::{Function, Globals, Module};

pub fn print(_function: &Function, _globals: &Globals) -> String {
    unimplemented!()
}

/// Reads generic functions as `print` writes them.
pub fn read(_text: &str, _options: rucc_options::Options) -> Result<Module, String> {
    unimplemented!()
}
