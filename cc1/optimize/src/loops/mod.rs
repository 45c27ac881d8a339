//! Loop optimizations. Each pass starts from a `Nest`, and leaves functions without loops after one walk of the CFG.

pub mod closed_form;
mod evolution;
pub mod headers;
pub mod induction;
pub mod invariants;
mod linear;
mod nest;
mod promotion;
mod recurrences;
mod trips;
pub mod unroll;
pub mod vectorize;
