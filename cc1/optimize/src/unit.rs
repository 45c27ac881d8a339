//! The passes that look across the functions of a translation unit.

mod arguments;
mod behavior;
mod inline;
mod references;
mod splice;

pub use arguments::propagate_arguments;
pub use inline::Inliner;
pub use references::{bottom_up_order, remove_unreferenced};
