//! The tables of builtin functions and attributes, from which `__has_builtin` and `__has_attribute` answer too.

mod attributes;
mod functions;
mod operations;

pub use attributes::*;
pub use functions::*;
pub use operations::*;
