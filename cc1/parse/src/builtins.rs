//! Builtin types and functions: which names and declarations stand for them.

mod atomics;
mod calls;
mod floats;
mod folding;
mod prototypes;
mod syntax;
mod vectors;

use crate::prelude::*;
use rucc_builtins::{BUILTIN_PREFIX, Builtin, BuiltinFunction, Facts, Library, Meaning, Naming};
use rucc_tree::layout::{Member, Rules, lay_out};

pub(crate) struct Builtins {
    /// The element of the array that `va_list` is.
    va_record: Type,
    /// The functions and variables that builtins use, by their symbols. No scope shows them.
    hidden: FxHashMap<Name, Decl>,
    /// The user's declarations of builtins that are operations, such as `abs`.
    operations: FxHashMap<Decl, BuiltinFunction>,
    prototypes: FxHashMap<(&'static str, Type), Type>,
}

impl Default for Builtins {
    fn default() -> Self {
        Self {
            va_record: Type::ERROR,
            hidden: FxHashMap::default(),
            operations: FxHashMap::default(),
            prototypes: FxHashMap::default(),
        }
    }
}

fn library_meaning(function: BuiltinFunction) -> Option<Builtin> {
    match function.row.meaning {
        Meaning::Is(builtin @ (Builtin::Library(_) | Builtin::Fortified(_))) => Some(builtin),
        _ => None,
    }
}

impl Parser<'_> {
    pub(crate) fn declare_builtin_types(&mut self) {
        self.builtins.va_record = self.va_record();
        let va_list = self.unit.types.array_of(self.builtins.va_record, ArrayLength::Fixed(1));
        let ms_va_list = self.unit.types.pointer_to(self.plain_char);
        for (name, ty) in [
            ("__builtin_va_list", va_list),
            ("__builtin_sysv_va_list", va_list),
            ("__builtin_ms_va_list", ms_va_list),
            ("__int128_t", Type::INT128),
            ("__uint128_t", Type::UNSIGNED_INT128),
            ("__float80", Type::LONG_DOUBLE),
            ("__float128", Type::FLOAT128),
        ] {
            let name = self.reader.names.intern(name.as_bytes());
            self.declare_unlinked(DeclData::new(DeclKind::Typedef, Some(name), ty, Loc::UNKNOWN));
        }
    }

    /// psABI 3.5.7.
    fn va_record(&mut self) -> Type {
        let fields = [
            ("gp_offset", Type::UNSIGNED),
            ("fp_offset", Type::UNSIGNED),
            ("overflow_arg_area", Type::VOID_POINTER),
            ("reg_save_area", Type::VOID_POINTER),
        ];
        let members = fields.map(|(name, ty)| Member {
            name: Some(self.reader.names.intern(name.as_bytes())),
            ty,
            width: None,
            align: None,
            is_packed: false,
            loc: Loc::UNKNOWN,
        });
        let tag = Some(self.reader.names.intern(b"__va_list_tag"));
        let data = RecordData { tag, ..lay_out(self.types(), &members, Rules::default()) };
        let record = self.unit.types.records.push(data);
        self.members
            .extend(members.iter().zip(0..).filter_map(|(member, index)| Some(((record, member.name?), index))));
        self.unit.types.intern(TypeKind::Record(record))
    }

    fn builtin_named(&self, name: Name) -> Option<BuiltinFunction> {
        BuiltinFunction::named(self.reader.names.bytes(name), self.options)
    }

    /// Marks a function that may be a builtin. System headers declare thousands, so theirs wait for a first use.
    pub(crate) fn recognize_library_function(&mut self, decl: Decl, name: Name) {
        if self.reader.places.in_system_header(self.unit.decls[decl].loc) || self.builtin_named(name).is_some() {
            self.unit.decls[decl].flags |= DeclFlags::BUILTIN;
        }
    }

    /// Gives a marked function the meaning of its builtin, if its type agrees.
    pub(crate) fn confirm_builtin(&mut self, decl: Decl) {
        let DeclData { name: Some(name), ty, flags, loc, linkage, .. } = self.unit.decls[decl] else { return };
        if !flags.contains(DeclFlags::REFERENCED) && self.reader.places.in_system_header(loc) {
            return;
        }
        self.unit.decls[decl].builtin = None;
        self.builtins.operations.remove(&decl);
        let Some(function) = self.builtin_named(name).filter(|_| linkage == Linkage::External) else { return };
        if let Some(expected) = self.builtin_type(function).filter(|&expected| !self.passes_alike(ty, expected)) {
            self.unit.decls[decl].flags -= DeclFlags::BUILTIN;
            return warning!(
                self,
                [BuiltinDeclarationMismatch],
                loc,
                "conflicting types for built-in function '{}'; expected {}",
                self.text(name),
                self.quoted(expected)
            );
        }
        self.give_meaning(decl, function);
        if let Some(symbol) = self.reader.names.bytes(name).strip_prefix(BUILTIN_PREFIX).map(<[u8]>::to_vec) {
            let symbol = self.add_string(&symbol);
            self.unit.decls[decl].attributes_mut().asm_name.get_or_insert(symbol);
        }
    }

    fn give_meaning(&mut self, decl: Decl, function: BuiltinFunction) {
        let facts = function.row.facts;
        let is_const = facts.contains(Facts::CONST)
            || facts.contains(Facts::SETS_ERRNO) && !self.function_options().has(Flag::MathErrno);
        let data = &mut self.unit.decls[decl];
        data.builtin = library_meaning(function);
        if data.builtin.is_none() {
            self.builtins.operations.insert(decl, function);
        }
        for (holds, flag) in [
            (is_const, DeclFlags::CONST),
            (facts.contains(Facts::PURE), DeclFlags::PURE),
            (facts.contains(Facts::NORETURN), DeclFlags::NORETURN),
            (facts.contains(Facts::MALLOC), DeclFlags::MALLOC),
            (facts.contains(Facts::NOTHROW), DeclFlags::NOTHROW),
            (facts.contains(Facts::LEAF), DeclFlags::LEAF),
            (facts.contains(Facts::COLD), DeclFlags::COLD),
        ] {
            // A definition in this unit may do otherwise.
            if holds && !data.flags.contains(DeclFlags::DEFINED) {
                data.flags |= flag;
            }
        }
        let size_arguments = match data.builtin {
            Some(Builtin::Library(Library::Malloc)) => (0, None),
            Some(Builtin::Library(Library::Calloc)) => (0, Some(1)),
            Some(Builtin::Library(Library::Realloc | Library::AlignedAlloc)) => (1, None),
            _ => return,
        };
        data.attributes_mut().alloc_size = Some(size_arguments);
    }

    /// The type that a call gives to a function without a declaration.
    pub(crate) fn implicit_type(&mut self, name: Name, loc: Loc) -> Type {
        let plain = self.unit.types.function(PrototypeData::unspecified(Type::INT));
        match self.builtin_named(name).and_then(|function| self.builtin_type(function)) {
            Some(ty) if !self.types().compatible(ty, plain) => {
                warning!(
                    self,
                    [BuiltinDeclarationMismatch],
                    loc,
                    "incompatible implicit declaration of built-in function '{}'",
                    self.text(name)
                );
                ty
            }
            _ => plain,
        }
    }

    /// A use of a builtin that needs no declaration, with its arguments if it is no function. `None` for other names.
    pub(crate) fn undeclared_builtin(&mut self, name: Name, loc: Loc) -> Option<Syntax<Expr>> {
        let function = self.builtin_named(name)?;
        if function.row.naming != Naming::Exact && !self.reader.names.bytes(name).starts_with(BUILTIN_PREFIX) {
            return None;
        }
        let is_library = library_meaning(function).is_some();
        if !is_library && self.at(TokenKind::LeftParen) {
            return Some(self.arguments().map(|mut arguments| self.builtin_call(function, name, &mut arguments, loc)));
        }
        Some(Ok(
            match self.library_function(function, loc).filter(|_| function.row.naming != Naming::Prefixed || is_library)
            {
                Some(callee) => callee,
                None => invalid!(self, loc, "built-in function '{}' must be directly called", self.text(name)),
            },
        ))
    }

    /// The function of the C library that has the builtin's name.
    fn library_function(&mut self, function: BuiltinFunction, loc: Loc) -> Option<Expr> {
        let ty = self.builtin_type(function)?;
        let suffix = if function.suffix == "q" { "f128" } else { function.suffix };
        let decl = self.hidden_declaration(&[function.row.name, suffix].concat(), ty, loc);
        if library_meaning(function).is_some() {
            self.give_meaning(decl, function);
        }
        Some(self.reference(decl, ty, loc))
    }

    fn hidden_declaration(&mut self, symbol: &str, ty: Type, loc: Loc) -> Decl {
        let name = self.reader.names.intern(symbol.as_bytes());
        if let Some(&decl) = self.builtins.hidden.get(&name) {
            return decl;
        }
        let decl = self.add_external(name, ty, loc);
        *self.builtins.hidden.entry(name).or_insert(decl)
    }

    /// Calls a function of a run-time library.
    fn call_runtime(&mut self, symbol: &str, prototype: &'static str, arguments: &mut [Expr], loc: Loc) -> Expr {
        let ty = self.prototype_from_text(prototype, Type::ERROR);
        let decl = self.hidden_declaration(symbol, ty, loc);
        let callee = self.reference(decl, ty, loc);
        self.call(callee, arguments, loc)
    }

    /// `__builtin_memcpy` calls whatever symbol the unit's own declaration of `memcpy` names.
    pub(crate) fn rename_library_functions(&mut self) {
        for (&name, &decl) in &self.builtins.hidden {
            let declared = self.scopes.linked(name).map(|declared| &self.unit.decls[declared]);
            if let Some(symbol) = declared
                .filter(|data| data.linkage == Linkage::External)
                .and_then(|data| data.attributes.as_ref()?.asm_name)
            {
                self.unit.decls[decl].attributes_mut().asm_name = Some(symbol);
            }
        }
    }

    /// The operation that a call of `decl` is, if it is one.
    pub(crate) fn declared_builtin_call(&mut self, decl: Decl, arguments: &mut [Expr], loc: Loc) -> Option<Expr> {
        let DeclData { name, flags, .. } = self.unit.decls[decl];
        if !flags.contains(DeclFlags::BUILTIN)
            || flags.contains(DeclFlags::DEFINED) && !flags.contains(DeclFlags::DECLARED_INLINE)
        {
            return None;
        }
        let function = *self.builtins.operations.get(&decl)?;
        let is_suited = match self.builtin_type(function).and_then(|ty| self.types().prototype(ty)?.params.as_deref()) {
            Some(params) => {
                let is_like = |(&param, &argument): (&Type, &Expr)| {
                    self.types().is_arithmetic(param) == self.types().is_arithmetic(self.type_of(argument))
                };
                params.len() == arguments.len() && params.iter().zip(&*arguments).all(is_like)
            }
            None => {
                function.row.naming == Naming::Exact
                    || matches!(*arguments, [only] if self.types().is_float(self.type_of(only)))
            }
        };
        is_suited.then_some(name?).map(|name| self.builtin_call(function, name, arguments, loc))
    }
}
