//! What the linker and the optimizer may know about a declared symbol, decided as gcc decides it.

use crate::classify::{Passing, Rules};
use crate::symbols::{Context, body_of, is_defined_here};
use rucc_options::{Flag, Position, TlsModel, Visibility};
use rucc_rtl::{Behavior, Binding, SymbolData, SymbolExtras, SymbolFlags, SymbolKind};
use rucc_tree::{Attributes, Decl, DeclData, DeclFlags, DeclKind, Linkage, Qualifiers, Type, TypeKind, Types, Unit};

const BEHAVIORS: [(DeclFlags, Behavior); 9] = [
    (DeclFlags::CONST, Behavior::CONST),
    (DeclFlags::PURE, Behavior::PURE),
    (DeclFlags::NORETURN, Behavior::NORETURN),
    (DeclFlags::RETURNS_TWICE, Behavior::RETURNS_TWICE),
    (DeclFlags::MALLOC, Behavior::MALLOC),
    (DeclFlags::RETURNS_NONNULL, Behavior::RETURNS_NONNULL),
    (DeclFlags::NOTHROW, Behavior::NOTHROW),
    (DeclFlags::LEAF, Behavior::LEAF),
    (DeclFlags::COLD, Behavior::COLD),
];

/// The alignment that a variable has wherever it is defined.
pub(crate) fn declared_align(types: &Types, data: &DeclData) -> u32 {
    data.attributes.as_ref().and_then(|attributes| attributes.align).unwrap_or_else(|| types.align(data.ty))
}

/// The alignment to define a variable with: the psABI gives 16 to arrays of that size.
pub(crate) fn preferred_align(types: &Types, data: &DeclData) -> u32 {
    let is_placed = data.attributes.as_ref().is_some_and(|given| given.align.is_some() || given.section.is_some());
    let is_large_array = matches!(types.kind(data.ty), TypeKind::Array(..)) && types.size(data.ty) >= Some(16);
    declared_align(types, data).max(if is_large_array && !is_placed { 16 } else { 1 })
}

/// With the elements of a flexible array member.
pub(crate) fn variable_size(unit: &Unit, data: &DeclData) -> Option<u64> {
    let extra = match data.kind {
        DeclKind::Static(Some(initializer)) | DeclKind::Local(Some(initializer)) => {
            unit.initializers[initializer].extra_size
        }
        DeclKind::Static(None)
            if !is_defined_here(data) && unit.types.record(data.ty).is_some_and(|record| record.is_flexible) =>
        {
            return None;
        }
        _ => 0,
    };
    unit.types.size(data.ty).map(|size| size + extra)
}

fn is_read_only(types: &Types, ty: Type) -> bool {
    fn qualifiers(types: &Types, ty: Type) -> Qualifiers {
        match types.kind(ty) {
            TypeKind::Array(element, _) => ty.qualifiers() | qualifiers(types, element),
            _ => ty.qualifiers(),
        }
    }
    qualifiers(types, ty) & (Qualifiers::CONST | Qualifiers::VOLATILE | Qualifiers::ATOMIC) == Qualifiers::CONST
}

fn returns_twice(name: &[u8]) -> bool {
    let bare = name.strip_prefix(b"__").or(name.strip_prefix(b"_")).unwrap_or(name);
    matches!(bare, b"setjmp" | b"sigsetjmp") || matches!(name, b"savectx" | b"vfork" | b"getcontext")
}

impl Context<'_> {
    pub fn describe(&self, decl: Decl) -> SymbolData {
        let (data, types) = (&self.unit.decls[decl], &self.unit.types);
        let attributes = data.attributes.as_deref();
        let binding = match data.linkage {
            _ if data.flags.intersects(DeclFlags::WEAK | DeclFlags::WEAKREF) => Binding::Weak,
            Linkage::External => Binding::Global,
            _ if matches!(data.kind, DeclKind::Function(None)) && !is_defined_here(data) => Binding::Global,
            _ => Binding::Local,
        };
        let visibility = attributes
            .and_then(|attributes| attributes.visibility)
            .or(is_defined_here(data).then_some(self.options.visibility))
            .filter(|&visibility| visibility != Visibility::Default && binding != Binding::Local);
        let mut symbol = SymbolData {
            name: self.linked_name(data).map_or_else(|| self.invented_name(data), Box::from),
            binding,
            visibility,
            // A wrapper, such as a fortified one, must be inlined rather than folded.
            builtin: data.builtin.filter(|_| body_of(data).is_none() || !data.flags.contains(DeclFlags::ALWAYS_INLINE)),
            extras: attributes.map(|attributes| Box::new(self.extras(data, attributes))),
            loc: data.loc,
            ..SymbolData::default()
        };
        if let DeclKind::Function(_) = data.kind {
            symbol.behavior = self.behavior(data);
            symbol.align = attributes.and_then(|attributes| attributes.align).unwrap_or(0);
        } else {
            let is_laid_out_here = is_defined_here(data) && attributes.is_none_or(|given| given.alias.is_none());
            symbol.kind = SymbolKind::Object;
            symbol.size = variable_size(self.unit, data);
            symbol.align = if is_laid_out_here { preferred_align(types, data) } else { declared_align(types, data) };
        }
        symbol.flags = self.flags(data, &symbol);
        symbol.tls_model = data.flags.contains(DeclFlags::THREAD_LOCAL).then(|| self.tls_model(data, &symbol));
        symbol
    }

    fn flags(&self, data: &DeclData, symbol: &SymbolData) -> SymbolFlags {
        let is_object = symbol.kind == SymbolKind::Object;
        let is_alias = data.attributes.as_ref().is_some_and(|attributes| attributes.alias.is_some());
        let avoids_plt = !is_object && (data.flags.contains(DeclFlags::NOPLT) || !self.options.has(Flag::Plt));
        let is_read_only = is_object && is_read_only(&self.unit.types, data.ty);
        let binds_locally = self.binds_locally(data, symbol, avoids_plt);
        let is_replaceable =
            symbol.binding == Binding::Weak || data.flags.intersects(DeclFlags::COMMON | DeclFlags::IFUNC);
        // A replacement for an inline function or a constant must be equal to it.
        let is_trusted = binds_locally
            || is_read_only
            || symbol.visibility.is_some()
            || data.flags.contains(DeclFlags::DECLARED_INLINE)
            || !self.options.has(Flag::SemanticInterposition);
        let has_definition = is_defined_here(data) || body_of(data).is_some();

        let mut flags = SymbolFlags::empty();
        flags.set(SymbolFlags::BINDS_LOCALLY, binds_locally);
        flags.set(SymbolFlags::FINAL, has_definition && is_trusted && !is_replaceable);
        flags.set(SymbolFlags::READ_ONLY, is_read_only);
        flags.set(SymbolFlags::KEEP, self.is_kept(data) && is_defined_here(data));
        flags.set(SymbolFlags::RETAIN, data.flags.contains(DeclFlags::RETAIN));
        flags.set(SymbolFlags::NO_PLT, avoids_plt && !binds_locally);
        flags.set(SymbolFlags::ALIASED, is_alias);
        flags
    }

    fn binds_locally(&self, data: &DeclData, symbol: &SymbolData, avoids_plt: bool) -> bool {
        let (is_defined, is_object) = (is_defined_here(data), symbol.kind == SymbolKind::Object);
        if data.flags.contains(DeclFlags::IFUNC) || symbol.binding == Binding::Weak && !is_defined {
            return false;
        }
        match (symbol.visibility, self.options.position) {
            _ if symbol.binding == Binding::Local => true,
            (Some(Visibility::Hidden | Visibility::Internal), _) => true,
            // An executable may hold the copy of a library's protected variable that everyone uses.
            (visibility, Position::Pic) => visibility.is_some() && is_defined && !is_object,
            _ if is_defined => true,
            // The linker copies a library's variable into the executable.
            _ if is_object => !data.flags.contains(DeclFlags::THREAD_LOCAL),
            (_, position) => position == Position::Fixed && !avoids_plt,
        }
    }

    fn tls_model(&self, data: &DeclData, symbol: &SymbolData) -> TlsModel {
        let safe = match (self.options.position, symbol.flags.contains(SymbolFlags::BINDS_LOCALLY)) {
            (Position::Pic, false) => TlsModel::GlobalDynamic,
            (Position::Pic, true) => TlsModel::LocalDynamic,
            (_, false) => TlsModel::InitialExec,
            (_, true) => TlsModel::LocalExec,
        };
        safe.max(data.attributes.as_ref().and_then(|attributes| attributes.tls_model).unwrap_or(self.options.tls_model))
    }

    /// Whether each argument is one operand of the call, so that the two are numbered alike.
    fn takes_only_words(&self, function: Type) -> bool {
        let types = &self.unit.types;
        let is_word = |&ty: &Type| types.mode(ty).is_int() && types.mode(ty) != rucc_modes::Mode::TI;
        types.prototype(function).is_some_and(|prototype| prototype.params.iter().flatten().all(is_word))
    }

    fn extras(&self, data: &DeclData, attributes: &Attributes) -> SymbolExtras {
        let message = |text| String::from_utf8_lossy(self.unit.text(text)).into_owned();
        SymbolExtras {
            section: attributes.section.map(|name| self.unit.text(name).into()),
            constructor: attributes.constructor,
            destructor: attributes.destructor,
            alloc_size: attributes.alloc_size.filter(|_| self.takes_only_words(data.ty)),
            call_error: attributes.call_error.map(message),
            call_warning: attributes.call_warning.map(message),
            versions: attributes.symbol_versions.iter().map(|&version| self.unit.text(version).into()).collect(),
        }
    }

    /// What a call does in RTL, where arguments and results in memory are reads and writes like any other.
    pub fn behavior(&self, data: &DeclData) -> Behavior {
        let declared = BEHAVIORS.into_iter().filter(|&(flag, _)| data.flags.contains(flag));
        let mut behavior: Behavior = declared.map(|(_, behavior)| behavior).collect();
        if data.linkage == Linkage::External && data.name.is_some_and(|name| returns_twice(self.names.bytes(name))) {
            behavior |= Behavior::RETURNS_TWICE;
        }
        if body_of(data).is_some() {
            behavior -= Behavior::LEAF;
        }
        let types = &self.unit.types;
        let (TypeKind::Function(prototype), true) =
            (types.kind(data.ty), behavior.intersects(Behavior::CONST | Behavior::PURE))
        else {
            return behavior;
        };
        let prototype = &types.prototypes[prototype];
        let rules = Rules::of(types, prototype, rucc_options::Isa::BASELINE);
        let is_scalar = |&ty: &Type| types.mode(ty).is_int() || types.mode(ty).is_float() && !prototype.is_ms_abi;
        let takes_only_scalars = !prototype.is_variadic
            && data.linkage != Linkage::None
            && prototype.params.as_ref().is_some_and(|params| params.iter().all(is_scalar));
        if behavior.intersects(Behavior::NORETURN | Behavior::RETURNS_TWICE)
            || !matches!(rules.result(prototype.result), Passing::Pieces(_))
        {
            behavior - Behavior::CONST - Behavior::PURE
        } else if takes_only_scalars {
            behavior
        } else {
            (behavior - Behavior::CONST) | Behavior::PURE
        }
    }
}
