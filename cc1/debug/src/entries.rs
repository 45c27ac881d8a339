//! The entries for the unit, its functions, their inlined calls and blocks, and its variables.

use crate::annotate::{Description, Position, RegionData};
use crate::scopes::body_of;
use crate::sections::{Dwarf, Target};
use crate::types::TypeKey;
use crate::{DebugWriter, Source, expressions, file_number};
use gimli::constants::*;
use gimli::write::{Address, AttributeValue, Expression, Range, RangeList, UnitEntryId};
use rucc_options::{Options, Standard};
use rucc_rtl::debug::{Entity, Inlining, Variable};
use rucc_rtl::{Definition, Symbol};
use rucc_tokens::{FileId, Loc, Name};
use rucc_tree::{Decl, DeclFlags, DeclKind, ExprKind, Linkage, Record, Type, TypeKind, Unit};
use rustc_hash::FxHashMap;

/// A function's number, and one of its inlined calls.
type FrameKey = (u32, Option<Inlining>);

pub struct Describer<'a> {
    writer: &'a DebugWriter<'a>,
    pub source: Source<'a>,
    pub unit: &'a Unit,
    pub options: &'a Options,
    pub dwarf: Dwarf,
    /// The function, or inlined call, whose variables are being described.
    pub frame: Option<(&'a Description, Option<Inlining>)>,
    pub types: FxHashMap<(TypeKey, Option<FrameKey>), UnitEntryId>,
    pub unfinished_records: Vec<(UnitEntryId, Record)>,
    symbols: FxHashMap<Entity, Symbol>,
    /// What the inlined calls of a function share: its own entry, and those of its parameters.
    origins: FxHashMap<Decl, UnitEntryId>,
    /// The variables that hold the lengths of arrays in optimized code.
    lengths: FxHashMap<(u32, Variable), UnitEntryId>,
    /// The entry that the current variable goes in.
    owner: UnitEntryId,
}

pub fn describe_unit<'a>(writer: &'a DebugWriter<'a>, functions: &'a [Description]) -> Dwarf {
    let options = &writer.globals.options;
    let dwarf = Dwarf::new(options.dwarf_version);
    let mut describer = Describer {
        writer,
        source: writer.source,
        unit: writer.source.unit,
        options,
        owner: dwarf.root(),
        dwarf,
        frame: None,
        types: FxHashMap::default(),
        unfinished_records: Vec::new(),
        symbols: writer.globals.entities.iter().copied().collect(),
        origins: FxHashMap::default(),
        lengths: FxHashMap::default(),
    };
    describer.header(functions);
    describer.globals();
    if describer.has_details() {
        describer.types_of_expressions();
    }
    for function in functions {
        describer.function(function);
    }
    describer.frame = None;
    describer.finish_records();
    describer.dwarf
}

fn entity(decl: Decl) -> Entity {
    Entity::from_u32(decl.as_u32())
}

impl<'a> Describer<'a> {
    /// `-g1` leaves out types and local variables.
    fn has_details(&self) -> bool {
        self.options.debug_level > 1
    }

    fn header(&mut self, functions: &[Description]) {
        let root = self.dwarf.root();
        let language = match self.options.standard {
            Standard::C89 | Standard::C94 => DW_LANG_C89,
            standard if standard == Standard::C99 || self.options.dwarf_version < 5 => DW_LANG_C99,
            _ => DW_LANG_C11,
        };
        self.dwarf.set_text(root, DW_AT_producer, concat!("rucc ", env!("CARGO_PKG_VERSION")).as_bytes());
        self.dwarf.set(root, DW_AT_language, AttributeValue::Language(language));
        self.dwarf.set_text(root, DW_AT_name, &self.writer.file_name(FileId::MAIN));
        self.dwarf.set_text(root, DW_AT_comp_dir, &self.writer.directory);
        if self.options.debug_level > 2 {
            let name = if self.options.dwarf_version < 5 { DW_AT_GNU_macros } else { DW_AT_macros };
            self.dwarf.set(root, name, AttributeValue::DebugMacroRef(gimli::DebugMacroOffset(0)));
        }
        if !functions.is_empty() {
            self.dwarf.set(root, DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
            self.set_range_list(root, functions.iter().map(|function| &function.code));
        }
    }

    fn globals(&mut self) {
        for &decl in &self.unit.globals {
            let data = &self.unit.decls[decl];
            let is_defined = data.flags.contains(DeclFlags::DEFINED);
            let is_wanted = match self.has_details() {
                true => self.symbols.contains_key(&entity(decl)),
                false => is_defined && data.linkage == Linkage::External,
            };
            if is_wanted && data.name.is_some() && matches!(data.kind, DeclKind::Static(_)) {
                let entry = self.variable(DW_TAG_variable, decl);
                self.dwarf.set_flag(entry, DW_AT_external, data.linkage == Linkage::External);
                self.dwarf.set_flag(entry, DW_AT_declaration, !is_defined);
            }
        }
    }

    /// The types that the code names in casts, or by their constants, so that the user can do the same.
    fn types_of_expressions(&mut self) {
        let (unit, mut latest) = (self.unit, Type::VOID);
        for expr in unit.exprs.values().filter(|expr| matches!(expr.kind, ExprKind::Convert(_))) {
            if std::mem::replace(&mut latest, expr.ty) != expr.ty
                && unit.types.is_pointer(expr.ty)
                && !self.source.places.expands_in_system_header(expr.loc)
            {
                self.type_entry(expr.ty);
            }
        }
        let is_used = |&constant: &Decl| unit.decls[constant].flags.contains(DeclFlags::REFERENCED);
        for (id, _) in unit.types.enums.iter().filter(|(_, data)| data.enumerators.iter().any(is_used)) {
            if let Some(ty) = unit.types.interned(TypeKind::Enum(id)) {
                self.type_entry(ty);
            }
        }
    }

    pub fn set_declaration(&mut self, entry: UnitEntryId, name: Option<Name>, loc: Loc) {
        if let Some(name) = name {
            self.dwarf.set_text(entry, DW_AT_name, self.source.names.bytes(name));
        }
        let place = self.source.places.expansion_place(loc);
        if place.line != 0 {
            self.dwarf.set_number(entry, DW_AT_decl_file, file_number(place.file));
            self.dwarf.set_number(entry, DW_AT_decl_line, place.line);
        }
    }

    fn set_ranges(&mut self, entry: UnitEntryId, ranges: &[std::ops::Range<Position>]) {
        let [only] = ranges else { return self.set_range_list(entry, ranges.iter()) };
        for (name, position) in [(DW_AT_low_pc, only.start), (DW_AT_high_pc, only.end)] {
            let address = self.dwarf.address(Target::Code(position));
            self.dwarf.set(entry, name, AttributeValue::Address(address));
        }
    }

    fn set_range_list<'r>(&mut self, entry: UnitEntryId, ranges: impl Iterator<Item = &'r std::ops::Range<Position>>) {
        let mut address = |position| self.dwarf.address(Target::Code(position));
        let list =
            ranges.map(|range| Range::StartEnd { begin: address(range.start), end: address(range.end) }).collect();
        let list = self.dwarf.gimli.unit.ranges.add(RangeList(list));
        self.dwarf.set(entry, DW_AT_ranges, AttributeValue::RangeListRef(list));
    }

    fn function(&mut self, function: &'a Description) {
        let mut entries = Vec::with_capacity(function.regions.len());
        for region in function.regions.values() {
            let parent = region.parent.map(|parent| entries[parent.as_u32() as usize]);
            let entry = match (parent, region.scope) {
                (None, _) => self.subprogram(region.function),
                (Some(parent), None) => self.inlined_call(parent, region),
                (Some(parent), Some(_)) => self.dwarf.add(parent, DW_TAG_lexical_block),
            };
            entries.push(entry);
            self.set_ranges(entry, &region.ranges);
            (self.owner, self.frame) = (entry, Some((function, region.inlining)));
            if parent.is_none() {
                let mut frame_base = Expression::new();
                frame_base.op(DW_OP_call_frame_cfa);
                self.dwarf.set(entry, DW_AT_frame_base, AttributeValue::Exprloc(frame_base));
                self.parameters(region.function, |this, param| _ = this.variable(DW_TAG_formal_parameter, param));
            } else if region.scope.is_none() {
                self.parameters(region.function, Self::inlined_parameter);
            }
            for &variable in self.writer.scopes.variables(region.function, region.scope) {
                self.variable(DW_TAG_variable, variable);
            }
        }
    }

    fn subprogram(&mut self, function: Decl) -> UnitEntryId {
        let (entry, data) = (self.dwarf.add(self.dwarf.root(), DW_TAG_subprogram), &self.unit.decls[function]);
        self.frame = None;
        self.set_declaration(entry, data.name, data.loc);
        self.dwarf.set_flag(entry, DW_AT_external, data.linkage == Linkage::External);
        if let Some(prototype) = self.unit.types.prototype(data.ty).filter(|_| self.has_details()) {
            self.dwarf.set_flag(entry, DW_AT_prototyped, prototype.params.is_some());
            self.set_type(entry, prototype.result);
        }
        entry
    }

    fn parameters(&mut self, function: Decl, mut describe: impl FnMut(&mut Self, Decl)) {
        let Some(body) = body_of(self.unit, function).filter(|_| self.has_details()) else { return };
        body.params.iter().for_each(|param| describe(self, param.decl));
        if self.unit.types.prototype(self.unit.decls[function].ty).is_some_and(|prototype| prototype.is_variadic) {
            self.dwarf.add(self.owner, DW_TAG_unspecified_parameters);
        }
    }

    fn origin(&mut self, function: Decl) -> UnitEntryId {
        if let Some(&known) = self.origins.get(&function) {
            return known;
        }
        let entry = self.subprogram(function);
        self.dwarf.set(entry, DW_AT_inline, AttributeValue::Inline(DW_INL_inlined));
        self.origins.insert(function, entry);
        self.owner = entry;
        self.parameters(function, |this, param| {
            let entry = this.variable(DW_TAG_formal_parameter, param);
            this.origins.insert(param, entry);
        });
        entry
    }

    fn inlined_call(&mut self, parent: UnitEntryId, region: &RegionData) -> UnitEntryId {
        let (origin, entry) = (self.origin(region.function), self.dwarf.add(parent, DW_TAG_inlined_subroutine));
        let call = self.source.places.expansion_place(region.call);
        self.dwarf.set(entry, DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
        self.dwarf.set_number(entry, DW_AT_call_file, file_number(call.file));
        self.dwarf.set_number(entry, DW_AT_call_line, call.line);
        self.dwarf.set_number(entry, DW_AT_call_column, call.column);
        entry
    }

    fn inlined_parameter(&mut self, param: Decl) {
        let entry = self.dwarf.add(self.owner, DW_TAG_formal_parameter);
        self.dwarf.set(entry, DW_AT_abstract_origin, AttributeValue::UnitRef(self.origins[&param]));
        self.set_location(entry, param);
    }

    fn variable(&mut self, tag: DwTag, decl: Decl) -> UnitEntryId {
        let (entry, data) = (self.dwarf.add(self.owner, tag), &self.unit.decls[decl]);
        self.set_declaration(entry, data.name, data.loc);
        if self.has_details() {
            self.set_type(entry, data.ty);
        }
        self.set_location(entry, decl);
        entry
    }

    fn set_location(&mut self, entry: UnitEntryId, decl: Decl) {
        if let Some(location) = self.location(decl) {
            self.dwarf.set(entry, DW_AT_location, location);
        }
    }

    fn location(&mut self, decl: Decl) -> Option<AttributeValue> {
        let data = &self.unit.decls[decl];
        if let DeclKind::Static(_) = data.kind {
            let symbol = *self.symbols.get(&entity(decl))?;
            let data = &self.writer.globals.symbols[symbol];
            let is_here = matches!(data.definition, Definition::Data(_) | Definition::Common | Definition::Alias(_));
            return is_here.then(|| self.dwarf.static_location(symbol, data.tls_model.is_some()));
        }
        let (function, variable) = self.in_current_frame(decl)?;
        let size = self.unit.types.size(data.ty);
        match function.in_memory.get(&variable) {
            Some(&place) => Some(AttributeValue::Exprloc(expressions::in_frame(place, size.is_none()))),
            None => Some(self.dwarf.location_list(function.lists.get(&variable)?, size)),
        }
    }

    fn in_current_frame(&self, decl: Decl) -> Option<(&'a Description, Variable)> {
        self.frame.map(|(function, inlining)| (function, Variable { inlining: inlining.into(), entity: entity(decl) }))
    }

    /// The count of an array whose length the hidden variable `decl` holds.
    pub fn length(&mut self, decl: Decl) -> Option<AttributeValue> {
        let (function, variable) = self.in_current_frame(decl)?;
        if let Some(&place) = function.in_memory.get(&variable) {
            return Some(AttributeValue::Exprloc(expressions::in_frame(place, true)));
        }
        let known = self.lengths.get(&(function.number, variable)).copied();
        let entry = known.unwrap_or_else(|| {
            let entry = self.variable(DW_TAG_variable, decl);
            self.dwarf.set_flag(entry, DW_AT_artificial, true);
            entry
        });
        self.lengths.insert((function.number, variable), entry);
        Some(AttributeValue::UnitRef(entry))
    }
}
