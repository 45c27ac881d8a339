//! A translation unit in RTL: its symbols, data and functions.

use crate::debug::Entity;
use crate::{AliasSets, Behavior, Function, id};
use cranelift_entity::PrimaryMap;
use rucc_builtins::Builtin;
use rucc_options::{Options, TlsModel, Visibility};
use rucc_tokens::Loc;

pub struct Module {
    pub globals: Globals,
    /// In the order of output.
    pub functions: Vec<Function>,
}

/// All that functions share. It stays unchanged while they compile on threads.
#[derive(Default)]
pub struct Globals {
    pub options: Options,
    pub symbols: PrimaryMap<Symbol, SymbolData>,
    pub alias_sets: AliasSets,
    pub top_level_asm: Vec<Vec<u8>>,
    /// With `-g`: the symbols of the source's functions and variables.
    pub entities: Vec<(Entity, Symbol)>,
    /// Trampolines need it.
    pub has_executable_stack: bool,
    /// Some function may hold an `object_size` or a `member`.
    pub asks_object_sizes: bool,
}

id!(Symbol, "symbol");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SymbolKind {
    #[default]
    Function,
    Object,
    /// The address of a block; see `BlockData::label`.
    Label,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    Local,
    #[default]
    Global,
    /// If the unit does not define it, its address may be null.
    Weak,
}

#[derive(Debug, Default)]
pub enum Definition {
    /// In another unit. It may still have a function here, to be inlined and never output.
    #[default]
    External,
    /// One of the module's functions, or a label in one.
    Code,
    Data(Vec<Datum>),
    Common,
    Alias(Symbol),
    /// A local name for a symbol that need not exist.
    WeakRef(Symbol),
    /// Resolved at load time by calling this function.
    Indirect(Symbol),
}

/// Part of an object's contents. They are sorted and disjoint, and the rest is zero.
#[derive(Debug)]
pub struct Datum {
    pub offset: u64,
    pub value: DatumValue,
}

#[derive(Clone, Debug)]
pub enum DatumValue {
    Bytes(Vec<u8>),
    Address(Symbol, i64),
    Difference { left: Symbol, right: Symbol, addend: i64, size: u8 },
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct SymbolFlags: u16 {
        /// It ends up in the same executable or library as this unit, so it is addressed directly.
        const BINDS_LOCALLY = 1 << 0;
        /// The definition here, or the inline body, is what will be used: nothing can interpose on it.
        const FINAL = 1 << 1;
        const READ_ONLY = 1 << 2;
        /// A string literal or the like, whose address may be shared with an equal object.
        const MERGEABLE = 1 << 3;
        /// Output even if nothing refers to it; unseen code may use it.
        const KEEP = 1 << 4;
        /// The linker must keep its section.
        const RETAIN = 1 << 5;
        /// Called through the GOT rather than the PLT.
        const NO_PLT = 1 << 6;
        /// It is the target of an alias, or an alias, so other symbols may have its address.
        const ALIASED = 1 << 7;
        /// A local object whose address is only used to load and store, so no pointer leads to it.
        const UNEXPOSED = 1 << 8;
    }
}

#[derive(Debug, Default)]
pub struct SymbolData {
    /// As the assembler is to know it, unquoted. Those that the compiler invents begin with `.L` or hold a dot.
    pub name: Box<[u8]>,
    pub kind: SymbolKind,
    pub binding: Binding,
    pub definition: Definition,
    pub flags: SymbolFlags,
    /// `None` for the default.
    pub visibility: Option<Visibility>,
    /// The model to use, already the cheapest that is safe.
    pub tls_model: Option<TlsModel>,
    /// Of an object, where known.
    pub size: Option<u64>,
    /// 0 where nothing is known or asked for.
    pub align: u32,
    pub behavior: Behavior,
    pub builtin: Option<Builtin>,
    pub extras: Option<Box<SymbolExtras>>,
    pub loc: Loc,
}

#[derive(Debug, Default)]
pub struct SymbolExtras {
    pub section: Option<Box<[u8]>>,
    /// Priorities; 65535 is the default.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    /// The arguments whose product is the size of the object that it returns.
    pub alloc_size: Option<(u16, Option<u16>)>,
    /// What to report if a call to it survives optimization.
    pub call_error: Option<String>,
    pub call_warning: Option<String>,
    pub versions: Vec<Box<[u8]>>,
}
