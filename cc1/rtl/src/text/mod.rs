//! RTL as text, in GCC's parenthesised notation.
//!
//! ```text
//! (symbol "limit" object local read_only :size 4)
//! (function "f" :params [SI@7] :results [SI@0]
//!   (slot 0 :size 4 :align 4)
//!   (block b0
//!     (set v1 (param:SI :aux 0))
//!     (set v2 (plus:SI v1 (const_int:SI 1) no_overflow))
//!     (store (slot_ref 0) v2 :align 4)
//!     (set v3 (lt:BI v2 (const_int:SI 0)))
//!     (branch v3 :to [b1 b2]))
//!   (block b1
//!     (set v4 (call:SI (symbol_ref "g") v2))
//!     (jump :to [b2]))
//!   (block b2
//!     (set v5 (phi:SI [b0 v2] [b1 v4]))
//!     (return v5)))
//! ```
//!
//! A part of a signature is `MODE@register`, `MODE@stack+OFFSET` or `MODE@memory+OFFSET+SIZE+ALIGN`, and `!` after it
//! marks it unaliased. The reader gives a bare mode the next register number, a call without `:params` the signature
//! that its operands imply, and an undeclared symbol no properties.

mod graph;
mod print;
mod read;

pub use graph::graph;
pub use print::print;
pub use read::read;
