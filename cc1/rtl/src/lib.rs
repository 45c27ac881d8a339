//! RTL: functions in SSA form over machine modes, in one container for the generic, selected and allocated forms.

mod alias_sets;
mod asm;
mod builder;
mod calls;
mod cfg;
mod code;
mod constants;
pub mod debug;
mod dominators;
pub mod fold;
pub mod frequency;
mod function;
mod insn;
mod loops;
mod machine;
mod module;
mod operands;
mod registers;
mod search;
pub mod text;
pub mod verify;

pub use alias_sets::*;
pub use asm::*;
pub use builder::Builder;
pub use calls::*;
pub use cfg::*;
pub use code::*;
pub use dominators::Dominators;
pub use function::*;
pub use insn::*;
pub use loops::*;
pub use machine::*;
pub use module::*;
pub use registers::*;

/// Declares a 32-bit id for a dense table, printed with `$prefix`.
#[macro_export]
macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    };
}
