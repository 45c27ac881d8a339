//! The optimizer of generic RTL. Each function pass is a module with a `run`; `unit` works across functions.

pub mod alias;
mod available;
mod bytes;
pub mod cleanup;
mod conditions;
pub mod cost;
pub mod dead_code;
pub mod dead_stores;
pub mod duplicate;
pub mod edit;
pub mod hoist;
pub mod if_conversion;
pub mod knowledge;
pub mod loops;
pub mod merging;
pub mod numbering;
pub mod object_sizes;
pub mod partial_loads;
pub mod scalars;
pub mod shared_edges;
mod simplify;
pub mod sink;
pub mod ssa;
pub mod switches;
pub mod tail_calls;
pub mod threading;
pub mod unit;
