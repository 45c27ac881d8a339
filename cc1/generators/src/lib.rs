//! The compilers of the machine description and the simplification rules, which build scripts run.

pub mod decision;
pub mod iterators;
pub mod md;
pub mod rules;

pub use rucc_description::*;
