//! Parses and checks a translation unit in one pass.
//!
//! A syntax error unwinds as `Abandoned` to the nearest statement, declaration or parenthesis, which skips ahead. Any
//! other mistake is reported and yields the error type, which silences every check that meets it.

#[macro_use]
mod report;

mod advice;
mod attributes;
mod builtins;
mod cursor;
mod declarations;
mod expressions;
mod initializers;
mod keywords;
mod pragmas;
mod scopes;
mod statements;
mod warnings;

/// What nearly every module of the parser uses.
mod prelude {
    pub(crate) use crate::Parser;
    pub(crate) use crate::cursor::{Abandoned, Syntax};
    pub(crate) use crate::expressions::Traits;
    pub(crate) use crate::keywords::Keyword;
    pub(crate) use crate::scopes::{Entity, ScopeKind, Space};
    pub(crate) use rucc_options::{Flag, Standard, Warning};
    pub(crate) use rucc_tokens::{Loc, Message, Name, Severity, Token, TokenKind};
    pub(crate) use rucc_tree::constant::{Constant, Reading};
    pub(crate) use rucc_tree::*;
    pub(crate) use rustc_hash::FxHashMap;
    pub(crate) use smallvec::SmallVec;
}

use cranelift_entity::{PrimaryMap, SecondaryMap};
use prelude::*;
use rucc_diagnostics::Diagnostics;
use rucc_options::Options;
use rucc_tokens::{Names, Places, Reader};
use std::io::Read;

/// How deep constructs may nest, and how deep an expression's tree may be. Every stage recurses over the tree.
pub const NESTING_LIMIT: u16 = 20_000;

pub struct Parsed {
    pub unit: Unit,
    pub names: Names,
    pub places: Places,
}

/// Reads the preprocessor's stream. The unit is fit to expand only if `diagnostics` has no errors afterwards.
pub fn parse(stream: Box<dyn Read + Send>, options: &Options, diagnostics: &mut Diagnostics) -> Parsed {
    let mut parser = Parser::new(stream, options, diagnostics);
    parser.translation_unit();
    Parsed { unit: parser.unit, names: parser.reader.names, places: parser.reader.places }
}

/// The circumstances of the construct being parsed. Each is restored when the construct that changed it ends.
#[derive(Clone, Copy, Default)]
struct Context {
    nesting: u16,
    /// Within `__extension__`.
    is_extension: bool,
    /// Within `sizeof`, `typeof` and the like.
    is_unevaluated: bool,
    /// Within an operand that a constant condition skips.
    is_skipped: bool,
    needs_constant: bool,
    /// Within the operand of `&`.
    is_addressed: bool,
}

struct Parser<'a> {
    options: &'a Options,
    diagnostics: &'a mut Diagnostics,
    /// `-Wpedantic` is on.
    is_pedantic: bool,
    reader: Reader,
    token: Token,
    cursor: cursor::Cursor,
    keywords: Vec<Option<Keyword>>,
    context: Context,
    unit: Unit,
    /// What the checks know about each expression, beyond the tree.
    facts: PrimaryMap<Expr, expressions::Facts>,
    /// The greatest depth of an expression since the innermost statement expression began.
    deepest: u16,
    /// The numbers read so far that drew no complaint.
    numbers: FxHashMap<Name, (ExprKind, Type)>,
    /// How many messages have been reported.
    report_count: usize,
    scopes: scopes::Scopes,
    label_states: SecondaryMap<Label, statements::LabelState>,
    /// The field of a record that has a name, or that is the anonymous member with it.
    members: FxHashMap<(Record, Name), u32>,
    /// The tagged types whose bodies are being parsed.
    open_definitions: Vec<Type>,
    /// For each tag, one of each set of compatible records that have it.
    distinct_records: FxHashMap<Name, Vec<Record>>,
    /// The functions being defined, innermost last.
    functions: Vec<declarations::FunctionState>,
    /// The statements of the blocks that are still open.
    items: Vec<Stmt>,
    /// What a C99 inline definition may not do, to report if the function turns out to be one.
    inline_faults: Vec<(Decl, Loc, String)>,
    /// The uses of static functions within the open operands of `sizeof`, which a variable size makes real.
    unevaluated_uses: Vec<Decl>,
    /// For each variable, how many of its mentions may read it. Kept only for the warnings that ask.
    reads: SecondaryMap<Decl, i32>,
    array_bounds: FxHashMap<Decl, warnings::ArrayBounds>,
    history: attributes::History,
    pragmas: pragmas::Pragmas,
    builtins: builtins::Builtins,
    plain_char: Type,
}

impl<'a> Parser<'a> {
    fn new(stream: Box<dyn Read + Send>, options: &'a Options, diagnostics: &'a mut Diagnostics) -> Self {
        let mut names = Names::default();
        let keywords = keywords::intern_keywords(&mut names, options);
        let mut unit = Unit::default();
        let plain_char = unit.types.intern(TypeKind::Char { signed: !options.has(Flag::UnsignedChar) });
        let token = Token {
            kind: TokenKind::Semicolon,
            after_fallthrough_comment: false,
            name: names.intern(b";"),
            loc: Loc::UNKNOWN,
        };
        let mut parser = Self {
            options,
            is_pedantic: diagnostics.is_on(Warning::Pedantic),
            diagnostics,
            reader: Reader::new(stream, names),
            token,
            cursor: cursor::Cursor::default(),
            keywords,
            context: Context::default(),
            unit,
            facts: PrimaryMap::new(),
            deepest: 0,
            numbers: FxHashMap::default(),
            report_count: 0,
            scopes: scopes::Scopes::default(),
            label_states: SecondaryMap::new(),
            members: FxHashMap::default(),
            open_definitions: Vec::new(),
            distinct_records: FxHashMap::default(),
            functions: Vec::new(),
            items: Vec::new(),
            inline_faults: Vec::new(),
            unevaluated_uses: Vec::new(),
            reads: SecondaryMap::new(),
            array_bounds: FxHashMap::default(),
            history: attributes::History::default(),
            pragmas: pragmas::Pragmas::new(options),
            builtins: builtins::Builtins::default(),
            plain_char,
        };
        parser.declare_builtin_types();
        parser.advance();
        parser
    }

    /// Runs `parse` in a changed context.
    fn within<T>(&mut self, change: impl FnOnce(&mut Context), parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context;
        change(&mut self.context);
        let result = parse(self);
        self.context = outer;
        result
    }

    /// Every recursion of the grammar passes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Syntax<T>) -> Syntax<T> {
        if self.context.nesting == NESTING_LIMIT {
            self.too_deep(self.token.loc);
            return Err(Abandoned);
        }
        self.within(|context| context.nesting += 1, parse)
    }

    fn too_deep(&mut self, loc: Loc) {
        self.report(Message::new(
            Severity::Fatal,
            loc,
            format!("nesting is deeper than the limit of {NESTING_LIMIT} levels"),
        ));
    }

    fn is_since(&self, standard: Standard) -> bool {
        self.options.standard >= standard
    }

    fn types(&self) -> &Types {
        &self.unit.types
    }

    fn kind_of(&self, ty: Type) -> TypeKind {
        self.unit.types.kind(ty)
    }
}
