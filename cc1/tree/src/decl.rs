//! Declarations. All the declarations of one entity share a `Decl`, which holds their merged facts.

use crate::{BitField, Expr, Label, Stmt, StringId, Type};
use cranelift_entity::entity_impl;
use rucc_builtins::Builtin;
use rucc_options::{FunctionOptions, TlsModel, Visibility};
use rucc_tokens::{Loc, Name};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Decl(u32);
entity_impl!(Decl, "decl");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    None,
    Internal,
    External,
}

pub enum DeclKind {
    /// An automatic variable, or a parameter.
    Local(Option<Initializer>),
    /// A variable of static or thread duration, at any scope.
    Static(Option<Initializer>),
    Function(Option<Box<FunctionBody>>),
    Typedef,
    Enumerator(i128),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct DeclFlags: u64 {
        /// The unit defines it, perhaps tentatively or as an alias.
        const DEFINED = 1 << 0;
        /// A tentative definition that `-fcommon` or the attribute makes a common symbol.
        const COMMON = 1 << 1;
        const THREAD_LOCAL = 1 << 2;
        const DECLARED_INLINE = 1 << 3;
        /// The body serves only for inlining: a C99 inline definition, or GNU `extern inline`.
        const INLINE_ONLY = 1 << 4;
        /// A local that a nested function names.
        const CAPTURED = 1 << 5;
        const REGISTER = 1 << 6;
        /// Made by the parser. Such a local may have no `Declare`, and then lives as long as its function's call.
        const ARTIFICIAL = 1 << 7;
        const WEAK = 1 << 8;
        /// `alias` names the target of a `weakref`.
        const WEAKREF = 1 << 9;
        /// `alias` names the resolver of an `ifunc`.
        const IFUNC = 1 << 10;
        /// The `used` attribute: emitted even if nothing refers to it.
        const KEEP = 1 << 11;
        const RETAIN = 1 << 12;
        const ALWAYS_INLINE = 1 << 13;
        const NOINLINE = 1 << 14;
        const NOIPA = 1 << 15;
        const FLATTEN = 1 << 16;
        const NORETURN = 1 << 17;
        const RETURNS_TWICE = 1 << 18;
        const CONST = 1 << 19;
        const PURE = 1 << 20;
        const MALLOC = 1 << 21;
        const NOTHROW = 1 << 22;
        const LEAF = 1 << 23;
        const COLD = 1 << 24;
        const HOT = 1 << 25;
        const RETURNS_NONNULL = 1 << 26;
        const NAKED = 1 << 27;
        const NO_INSTRUMENT = 1 << 28;
        const REALIGNS_STACK = 1 << 29;
        const NOPLT = 1 << 30;
        const CONSTEXPR = 1 << 31;
        const NO_PROFILE = 1 << 63;

        // What only the parser needs.
        const PARAMETER = 1 << 32;
        const REFERENCED = 1 << 33;
        const MAYBE_UNUSED = 1 << 34;
        /// Deprecated or unavailable.
        const WITHDRAWN = 1 << 35;
        /// A parameter that is written as an array.
        const DECLARED_AS_ARRAY = 1 << 36;
        const NO_DISCARD = 1 << 37;
        const GNU_INLINE = 1 << 38;
        /// A declaration rules out that the definition is only for inlining.
        const NEEDS_DEFINITION = 1 << 39;
        /// Only a call has declared it so far.
        const IMPLICIT = 1 << 40;
        const INITIALIZED = 1 << 41;
        const OLD_STYLE = 1 << 42;
        const BUILTIN = 1 << 43;
        const NO_COMMON = 1 << 44;
        const STACK_PROTECT = 1 << 45;
        const NO_STACK_PROTECTOR = 1 << 46;
        /// A typedef that says `signed`.
        const EXPLICITLY_SIGNED = 1 << 47;
        /// Referenced outside `sizeof` and the like.
        const EVALUATED = 1 << 48;
    }
}

pub struct DeclData {
    pub kind: DeclKind,
    pub name: Option<Name>,
    pub ty: Type,
    pub linkage: Linkage,
    pub flags: DeclFlags,
    /// The function in whose body or parameter list it is declared, unless it has linkage.
    pub function: Option<Decl>,
    /// A guarded variable has a cleanup or a variable length. This links each to the next one outwards.
    pub outer_guard: Option<Decl>,
    /// The library function that this declares, if the declaration is compatible and builtins are on.
    pub builtin: Option<Builtin>,
    pub attributes: Option<Box<Attributes>>,
    pub loc: Loc,
}

impl DeclData {
    pub fn new(kind: DeclKind, name: Option<Name>, ty: Type, loc: Loc) -> Self {
        let (linkage, flags) = (Linkage::None, DeclFlags::empty());
        Self { kind, name, ty, linkage, flags, function: None, outer_guard: None, builtin: None, attributes: None, loc }
    }

    pub fn initializer(&self) -> Option<Initializer> {
        match self.kind {
            DeclKind::Local(initializer) | DeclKind::Static(initializer) => initializer,
            _ => None,
        }
    }

    pub fn attributes_mut(&mut self) -> &mut Attributes {
        self.attributes.get_or_insert_default()
    }
}

/// The rarer facts about a declaration.
#[derive(Clone, Default)]
pub struct Attributes {
    /// From `asm("name")`: the symbol, or a register variable's register.
    pub asm_name: Option<StringId>,
    pub align: Option<u32>,
    pub section: Option<StringId>,
    pub alias: Option<StringId>,
    pub visibility: Option<Visibility>,
    pub tls_model: Option<TlsModel>,
    /// The priority, which is 65535 unless given.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    /// The call to make when the variable leaves its scope.
    pub cleanup: Option<Expr>,
    /// The arguments, from 0, whose product is the size of the result's object.
    pub alloc_size: Option<(u16, Option<u16>)>,
    /// What to report if a call survives optimization: the `error` and `warning` attributes.
    pub call_error: Option<StringId>,
    pub call_warning: Option<StringId>,
    pub symbol_versions: Vec<StringId>,

    /// What `target` and `optimize` make of a function's options.
    pub options: Option<FunctionOptions>,
}

pub struct FunctionBody {
    pub params: Vec<Parameter>,
    /// A block. It begins with the statements that evaluate the parameters' array lengths.
    pub body: Stmt,
    pub options: FunctionOptions,
    pub nested_functions: Vec<Decl>,
    /// Its named labels.
    pub labels: Vec<Label>,
}

pub struct Parameter {
    pub decl: Decl,
    /// Differs from the declared type in an old-style definition, where the argument arrives promoted.
    pub passed_as: Type,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Initializer(u32);
entity_impl!(Initializer, "initializer");

/// An initializer with braces and designators resolved. What no piece covers is zero.
pub struct InitializerData {
    /// In the order of evaluation; a later piece overwrites an earlier one where they overlap.
    pub pieces: Vec<Piece>,
    /// Bytes past the type's size, for the elements of a flexible array member.
    pub extra_size: u64,
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub offset: u64,
    pub value: PieceValue,
    /// It is a scalar of a record with reversed storage order.
    pub is_byte_swapped: bool,
}

#[derive(Clone, Copy)]
pub enum PieceValue {
    /// A value of the subobject's type: a scalar or a whole aggregate.
    Expr(Expr),
    BitField(Expr, BitField),
    /// The first bytes of a string: a string literal's, or a run of constant elements.
    Bytes(StringId, u64),
    /// Clears so many bytes, when braces initialize a subobject again.
    Zero(u64),
    /// A range designator: copies the `size` bytes at the offset into the `count` elements that follow.
    Repeat {
        size: u64,
        count: u64,
    },
}
