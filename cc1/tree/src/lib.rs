//! The typed tree of a translation unit, with every conversion explicit.

mod compatibility;
pub mod constant;
mod decl;
mod dump;
mod expr;
pub mod layout;
mod stmt;
mod type_names;
mod type_table;
mod types;

pub use decl::*;
pub use dump::{dump_original, dump_translation_unit};
pub use expr::*;
pub use stmt::*;
pub use type_names::{TypeNames, spell_qualifiers};
pub use type_table::Types;
pub use types::*;

use cranelift_entity::PrimaryMap;

#[derive(Default)]
pub struct Unit {
    pub types: Types,
    pub exprs: PrimaryMap<Expr, ExprData>,
    pub stmts: PrimaryMap<Stmt, StmtData>,
    pub decls: PrimaryMap<Decl, DeclData>,
    pub labels: PrimaryMap<Label, LabelData>,
    pub initializers: PrimaryMap<Initializer, InitializerData>,
    /// Each string's code units, little-endian, with the terminator.
    pub strings: PrimaryMap<StringId, Box<[u8]>>,
    pub expr_lists: cranelift_entity::ListPool<Expr>,
    pub stmt_lists: cranelift_entity::ListPool<Stmt>,
    /// Everything with linkage or at file scope, once each, in the order of first declaration.
    pub globals: Vec<Decl>,
    pub top_level_asm: Vec<StringId>,
}

impl Unit {
    /// A narrow string's bytes without the terminator.
    pub fn text(&self, string: StringId) -> &[u8] {
        self.strings[string].strip_suffix(&[0]).unwrap_or(&self.strings[string])
    }
}
