//! The unit's symbols, and the worklist that defines those that are needed.

use crate::function::expand_function;
use crate::nested::Frames;
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rucc_builtins::{BUILTIN_PREFIX, Builtin};
use rucc_options::{Flag, OptLevel, Options};
use rucc_rtl::{
    Binding, Code, Datum, DatumValue, Definition, Function, Globals, Module, Symbol, SymbolData, SymbolFlags,
    SymbolKind,
};
use rucc_tokens::{Loc, Message, Names, Severity};
use rucc_tree::{
    Decl, DeclData, DeclFlags, DeclKind, ExprKind, FunctionBody, Label, Linkage, Stmt, StmtKind, StringId, Type, Unit,
};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::collections::VecDeque;

/// What a symbol's definition will be made from, if it proves to be needed.
pub(crate) enum Source {
    Decl(Decl),
    Data(Vec<Datum>),
    /// A copy of a function that uses `__builtin_va_arg_pack`, with further parameters of these types.
    Specialization(Decl, Vec<Type>),
}

/// What the expansions of all the unit's functions share.
pub(crate) struct Context<'a> {
    pub unit: &'a Unit,
    pub names: &'a Names,
    pub options: &'a Options,
    pub globals: Globals,
    pub frames: Frames,
    pub reserved: rucc_rtl::RegSet,
    messages: &'a mut Vec<Message>,
    by_decl: SecondaryMap<Decl, PackedOption<Symbol>>,
    /// The declaration that stands for each assembler name: its definition, or else the first object so named.
    by_name: FxHashMap<&'a [u8], Decl>,
    strings: FxHashMap<&'a [u8], Symbol>,
    labels: FxHashMap<Label, Symbol>,
    /// Where `__builtin_va_arg_pack` and its length are used, once that has been asked.
    pack_uses: OnceCell<Vec<Loc>>,
    size_questions: OnceCell<u8>,
    /// For each symbol, until it is needed.
    sources: Vec<Option<Source>>,
    worklist: VecDeque<(Symbol, Source)>,
    /// Each with its body, whose number gives the order of the source.
    functions: Vec<(Stmt, Function)>,
}

pub(crate) fn body_of(data: &DeclData) -> Option<&FunctionBody> {
    match &data.kind {
        DeclKind::Function(body) => body.as_deref(),
        _ => None,
    }
}

/// Whether this unit's object file can hold the definition.
pub(crate) fn is_defined_here(data: &DeclData) -> bool {
    matches!(data.kind, DeclKind::Static(_) | DeclKind::Function(_))
        && data.flags.contains(DeclFlags::DEFINED)
        && !data.flags.intersects(DeclFlags::INLINE_ONLY | DeclFlags::WEAKREF | DeclFlags::REGISTER)
}

impl<'a> Context<'a> {
    pub fn new(unit: &'a Unit, names: &'a Names, options: &'a Options, messages: &'a mut Vec<Message>) -> Self {
        Self {
            unit,
            names,
            options,
            globals: Globals { options: options.clone(), ..Globals::default() },
            frames: Frames::default(),
            reserved: rucc_rtl::RegSet::EMPTY,
            messages,
            by_decl: SecondaryMap::new(),
            by_name: FxHashMap::default(),
            strings: FxHashMap::default(),
            labels: FxHashMap::default(),
            pack_uses: OnceCell::new(),
            size_questions: OnceCell::new(),
            sources: Vec::new(),
            worklist: VecDeque::new(),
            functions: Vec::new(),
        }
    }

    pub fn build_module(mut self) -> Module {
        let unit = self.unit;
        self.reserved = self.reserve_registers();
        let defined: Vec<Decl> =
            unit.globals.iter().copied().filter(|&decl| is_defined_here(&unit.decls[decl])).collect();
        for &decl in &defined {
            self.register_definition(decl);
        }
        for decl in defined {
            if self.is_root(&unit.decls[decl]) {
                let symbol = self.symbol(decl);
                self.need(symbol);
            }
        }
        while let Some((symbol, source)) = self.worklist.pop_front() {
            self.define(symbol, source);
        }
        self.globals.top_level_asm = unit.top_level_asm.iter().map(|&text| self.unit.text(text).to_vec()).collect();
        if self.options.debug_level > 0 {
            let entity = |decl: Decl| rucc_rtl::debug::Entity::from_u32(decl.as_u32());
            self.globals.entities =
                self.by_decl.iter().filter_map(|(decl, it)| Some((entity(decl), it.expand()?))).collect();
        }
        self.functions.sort_by_key(|(body, _)| body.as_u32());
        Module { globals: self.globals, functions: self.functions.into_iter().map(|(_, function)| function).collect() }
    }

    pub fn error(&mut self, loc: Loc, text: impl Into<String>) {
        self.messages.push(Message::new(Severity::Error, loc, text));
    }

    fn register_definition(&mut self, decl: Decl) {
        let data = &self.unit.decls[decl];
        let Some(name) = self.linked_name(data) else { return };
        if *self.by_name.entry(name).or_insert(decl) != decl {
            self.error(data.loc, format!("symbol '{}' is already defined", String::from_utf8_lossy(name)));
        }
    }

    fn is_root(&self, data: &DeclData) -> bool {
        let runs_unseen = data.attributes.as_ref().is_some_and(|attributes| {
            attributes.constructor.or(attributes.destructor).is_some() || !attributes.symbol_versions.is_empty()
        });
        let is_reported = self.options.has(Flag::TestCoverage) && !data.flags.contains(DeclFlags::DECLARED_INLINE);
        data.linkage == Linkage::External || runs_unseen || is_reported || self.is_kept(data)
    }

    pub fn is_kept(&self, data: &DeclData) -> bool {
        let is_plain_inline = data.flags
            & (DeclFlags::DECLARED_INLINE | DeclFlags::ALWAYS_INLINE | DeclFlags::INLINE_ONLY)
            == DeclFlags::DECLARED_INLINE;
        // As in gcc, an unused variable, such as a version string, stays in an unoptimized object.
        let is_file_variable = data.linkage == Linkage::Internal && matches!(data.kind, DeclKind::Static(_));
        data.flags.contains(DeclFlags::KEEP)
            || is_file_variable && self.options.function.level == OptLevel::O0
            || is_plain_inline && self.options.has(Flag::KeepInlineFunctions)
    }

    /// The assembler's name for it, unless the compiler is to invent one.
    pub fn linked_name(&self, data: &DeclData) -> Option<&'a [u8]> {
        if let Some(name) = data.attributes.as_ref().and_then(|attributes| attributes.asm_name) {
            let name = self.unit.text(name);
            return Some(name.strip_prefix(b"*").unwrap_or(name));
        }
        let name = self.names.bytes(data.name.filter(|_| data.linkage != Linkage::None)?);
        Some(name.strip_prefix(BUILTIN_PREFIX).filter(|_| data.builtin.is_some()).unwrap_or(name))
    }

    /// A local name that no other symbol has.
    pub fn invented_name(&self, data: &DeclData) -> Box<[u8]> {
        let stem = data.name.map_or(&b"literal"[..], |name| self.names.bytes(name));
        [stem, format!(".{}", self.sources.len()).as_bytes()].concat().into()
    }

    pub fn add_symbol(&mut self, data: SymbolData, source: Option<Source>) -> Symbol {
        self.sources.push(source);
        self.globals.symbols.push(data)
    }

    /// The symbol of a function or static variable.
    pub fn symbol(&mut self, decl: Decl) -> Symbol {
        if let Some(symbol) = self.by_decl[decl].expand() {
            return symbol;
        }
        let symbol = match self.representative(decl) {
            other if other != decl => self.symbol(other),
            _ => self.add_symbol(self.describe(decl), Some(Source::Decl(decl))),
        };
        self.by_decl[decl] = symbol.into();
        symbol
    }

    /// The declaration whose symbol `decl` shares. An inline body keeps its own, as it often calls the real function
    /// under another name; so does an undefined function, whose attributes differ between its names.
    fn representative(&mut self, decl: Decl) -> Decl {
        let data = &self.unit.decls[decl];
        let name = match data.attributes.as_ref().and_then(|attributes| attributes.alias) {
            Some(target) if data.flags.contains(DeclFlags::WEAKREF) => {
                return self.definition_named(self.unit.text(target)).unwrap_or(decl);
            }
            _ => self.linked_name(data),
        };
        match (name, &data.kind) {
            (Some(name), DeclKind::Static(_)) => *self.by_name.entry(name).or_insert(decl),
            (Some(name), DeclKind::Function(None)) => self.definition_named(name).unwrap_or(decl),
            _ => decl,
        }
    }

    fn definition_named(&self, name: &[u8]) -> Option<Decl> {
        self.by_name.get(name).copied().filter(|&decl| is_defined_here(&self.unit.decls[decl]))
    }

    /// Equal strings share one symbol.
    pub fn string(&mut self, string: StringId) -> Symbol {
        let bytes = &*self.unit.strings[string];
        if let Some(&symbol) = self.strings.get(bytes) {
            return symbol;
        }
        let contents = vec![Datum { offset: 0, value: DatumValue::Bytes(bytes.to_vec()) }];
        // The widest element that it could have, to judge by its terminator.
        let could_be = |width: &usize| bytes.len().is_multiple_of(*width) && bytes.ends_with(&[0; 4][..*width]);
        let align = [4, 2].into_iter().find(could_be).unwrap_or(1);
        let symbol = self.read_only_data(contents, bytes.len() as u64, align as u32);
        self.strings.insert(bytes, symbol);
        symbol
    }

    pub fn read_only_data(&mut self, contents: Vec<Datum>, size: u64, align: u32) -> Symbol {
        let mut data = SymbolData { size: Some(size), align, ..self.anonymous(SymbolKind::Object) };
        data.flags |= SymbolFlags::READ_ONLY | SymbolFlags::MERGEABLE;
        self.add_symbol(data, Some(Source::Data(contents)))
    }

    pub fn label(&mut self, label: Label) -> Symbol {
        if let Some(&symbol) = self.labels.get(&label) {
            return symbol;
        }
        let symbol =
            self.add_symbol(SymbolData { definition: Definition::Code, ..self.anonymous(SymbolKind::Label) }, None);
        self.labels.insert(label, symbol);
        symbol
    }

    fn anonymous(&self, kind: SymbolKind) -> SymbolData {
        SymbolData {
            name: format!(".Ls{}", self.sources.len()).into_bytes().into(),
            kind,
            binding: Binding::Local,
            flags: SymbolFlags::BINDS_LOCALLY | SymbolFlags::FINAL,
            ..SymbolData::default()
        }
    }

    pub fn uses_argument_pack(&self, body: &FunctionBody) -> bool {
        let is_use = |kind| matches!(kind, ExprKind::Builtin(Builtin::VaArgPack | Builtin::VaArgPackLength, _));
        let find = || self.unit.exprs.values().filter(|expr| is_use(expr.kind)).map(|expr| expr.loc).collect();
        let block = &self.unit.stmts[body.body];
        let StmtKind::Block { end, .. } = block.kind else { return false };
        self.pack_uses.get_or_init(find).iter().any(|loc| (block.loc.0..=end.0).contains(&loc.0))
    }

    /// A bit for each type of `__builtin_object_size` that the unit has.
    pub fn size_questions(&self) -> u8 {
        let unit = self.unit;
        let bit = |expr: &rucc_tree::ExprData| {
            let ExprKind::Builtin(Builtin::ObjectSize { .. }, args) = expr.kind else { return 0 };
            let ExprKind::Integer(kind) = unit.exprs[args.as_slice(&unit.expr_lists)[1]].kind else { return 0 };
            1 << kind
        };
        *self.size_questions.get_or_init(|| unit.exprs.values().fold(0, |bits, expr| bits | bit(expr)))
    }

    /// A private copy of `decl` that takes its variable arguments as parameters of these types.
    pub fn specialization(&mut self, decl: Decl, extra_params: Vec<Type>) -> Symbol {
        let data = &self.unit.decls[decl];
        let symbol = SymbolData {
            name: self.invented_name(data),
            behavior: self.behavior(data),
            loc: data.loc,
            ..self.anonymous(SymbolKind::Function)
        };
        self.add_symbol(symbol, Some(Source::Specialization(decl, extra_params)))
    }

    pub fn need(&mut self, symbol: Symbol) {
        if let Some(source) = self.sources[symbol.as_u32() as usize].take() {
            self.worklist.push_back((symbol, source));
        }
    }

    fn define(&mut self, symbol: Symbol, source: Source) {
        self.globals.symbols[symbol].definition = match source {
            Source::Decl(decl) => self.define_decl(symbol, decl),
            Source::Data(contents) => self.define_data(contents),
            Source::Specialization(decl, extra_params) => {
                self.define_function(symbol, decl, Some(&extra_params));
                Definition::Code
            }
        };
    }

    fn define_decl(&mut self, symbol: Symbol, decl: Decl) -> Definition {
        let data = &self.unit.decls[decl];
        if let Some(target) = data.attributes.as_ref().and_then(|attributes| attributes.alias) {
            return self.define_alias(symbol, data, self.unit.text(target));
        }
        match &data.kind {
            DeclKind::Function(Some(body)) if data.flags.contains(DeclFlags::INLINE_ONLY) => {
                let may_inline = body.options.level > OptLevel::O0 || data.flags.contains(DeclFlags::ALWAYS_INLINE);
                if may_inline && !self.uses_argument_pack(body) {
                    self.define_function(symbol, decl, None);
                }
                Definition::External
            }
            DeclKind::Function(Some(_)) => {
                self.define_function(symbol, decl, None);
                Definition::Code
            }
            DeclKind::Static(_) if data.flags.contains(DeclFlags::COMMON) => Definition::Common,
            DeclKind::Static(initializer) if is_defined_here(data) => {
                let contents = initializer.map_or(Some(Vec::new()), |initializer| self.constant_contents(initializer));
                if contents.is_none() {
                    self.error(data.loc, "initializer element is not computable at load time");
                }
                self.define_data(contents.unwrap_or_default())
            }
            _ => Definition::External,
        }
    }

    fn define_alias(&mut self, symbol: Symbol, data: &DeclData, name: &[u8]) -> Definition {
        if data.flags.contains(DeclFlags::WEAKREF) {
            let kind = self.globals.symbols[symbol].kind;
            let target = SymbolData { name: name.into(), kind, loc: data.loc, ..SymbolData::default() };
            return Definition::WeakRef(self.add_symbol(target, None));
        }
        let Some(target) = self.definition_named(name) else {
            let alias = data.name.map(|name| self.names.text(name)).unwrap_or_default();
            self.error(data.loc, format!("'{alias}' aliased to undefined symbol '{}'", String::from_utf8_lossy(name)));
            return Definition::External;
        };
        let target = self.symbol(target);
        self.need(target);
        if data.flags.contains(DeclFlags::IFUNC) {
            return Definition::Indirect(target);
        }
        let mut last = target;
        while let (true, Definition::Alias(next)) = (last != symbol, &self.globals.symbols[last].definition) {
            last = *next;
        }
        if last == symbol {
            self.error(data.loc, format!("'{}' is part of alias cycle", String::from_utf8_lossy(name)));
            return Definition::External;
        }
        self.globals.symbols[target].flags |= SymbolFlags::ALIASED;
        Definition::Alias(target)
    }

    fn define_data(&mut self, contents: Vec<Datum>) -> Definition {
        for datum in &contents {
            if let DatumValue::Address(symbol, _) = datum.value {
                self.need(symbol);
            }
        }
        Definition::Data(contents)
    }

    fn define_function(&mut self, symbol: Symbol, decl: Decl, extra_params: Option<&[Type]>) {
        let Some(body) = body_of(&self.unit.decls[decl]) else { return };
        let function = expand_function(self, symbol, decl, body, extra_params);
        for insn in function.live_blocks().flat_map(|block| function[block].all_insns()) {
            if function.code(insn) == Code::TlsRef {
                self.need(Symbol::from_u32(function[insn].aux()));
            }
            for symbol in function.raw_args(insn).iter().filter_map(|&arg| function.symbol_value(arg)) {
                self.need(symbol);
            }
        }
        self.functions.push((body.body, function));
    }
}
