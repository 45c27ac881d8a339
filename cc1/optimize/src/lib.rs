//! The optimizer of generic RTL. Each function pass is a module with a `run`; `unit` works across functions.

pub mod alias;
mod bytes;
pub mod cleanup;
pub mod cost;
pub mod dead_code;
pub mod duplicate;
pub mod edit;
pub mod scalars;
pub mod ssa;
pub mod unit;
