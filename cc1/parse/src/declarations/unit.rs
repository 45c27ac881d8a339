//! The translation unit, and what can only be settled at its end.

use crate::attributes::AttributeList;
use crate::prelude::*;

impl Parser<'_> {
    pub(crate) fn translation_unit(&mut self) {
        if self.at(TokenKind::Eof) && !self.has_pending_pragma() {
            pedantic!(self, self.token.loc, "ISO C forbids an empty translation unit");
        }
        let start = self.depth();
        self.catch_up();
        while !self.at(TokenKind::Eof) {
            if self.at(TokenKind::Semicolon) {
                pedantic!(self, self.token.loc, "ISO C does not allow extra ';' outside of a function");
                self.advance();
            } else if self.declaration(AttributeList::new()).is_err() {
                self.skip_statement(start);
            }
            self.catch_up();
        }
        self.apply_symbol_pragmas();
        self.rename_library_functions();
        for (function, loc, text) in std::mem::take(&mut self.inline_faults) {
            if self.is_inline_only(function) {
                violation!(self, loc, "{text}");
            }
        }
        self.check_aliases();
        for index in 0..self.unit.globals.len() {
            let decl = self.unit.globals[index];
            match self.unit.decls[decl].kind {
                DeclKind::Static(_) => self.finish_global_variable(decl),
                DeclKind::Function(_) => self.finish_global_function(decl),
                _ => {}
            }
        }
    }

    fn is_unused_static(&self, decl: Decl) -> bool {
        let DeclData { flags, linkage, .. } = self.unit.decls[decl];
        linkage == Linkage::Internal
            && !flags.intersects(DeclFlags::REFERENCED | DeclFlags::MAYBE_UNUSED | DeclFlags::KEEP | DeclFlags::WEAKREF)
    }

    /// Completes a tentative definition (C17 6.9.2).
    fn finish_global_variable(&mut self, decl: Decl) {
        let DeclData { ty, flags, linkage, loc, .. } = self.unit.decls[decl];
        if self.is_unused_static(decl) && !ty.is_volatile() {
            self.warn_of_unused_static(decl);
        }
        let attributes = self.unit.decls[decl].attributes.as_deref();
        let is_tentative = flags.contains(DeclFlags::DEFINED)
            && !flags.contains(DeclFlags::INITIALIZED)
            && attributes.is_none_or(|facts| facts.alias.is_none());
        let is_common = is_tentative
            && linkage == Linkage::External
            && (flags.contains(DeclFlags::COMMON) || self.options.has(Flag::Common))
            && !flags.intersects(DeclFlags::NO_COMMON | DeclFlags::THREAD_LOCAL | DeclFlags::WEAK)
            && attributes.is_none_or(|facts| facts.section.is_none());
        self.unit.decls[decl].flags.set(DeclFlags::COMMON, is_common);
        if is_tentative && !self.types().is_complete(ty) && !self.diagnostics.must_stop() {
            let Some(element) = self.types().element(ty) else {
                return error!(self, loc, "storage size of '{}' isn't known", self.name_of(decl));
            };
            warning!(self, loc, "array '{}' assumed to have one element", self.name_of(decl));
            self.unit.decls[decl].ty = self.unit.types.array_of(element, ArrayLength::Fixed(1));
        }
    }

    fn finish_global_function(&mut self, decl: Decl) {
        let DeclData { flags, linkage, loc, .. } = self.unit.decls[decl];
        let is_defined = flags.contains(DeclFlags::DEFINED);
        if matches!(self.unit.decls[decl].kind, DeclKind::Function(Some(_))) && self.is_inline_only(decl) {
            self.unit.decls[decl].flags |= DeclFlags::INLINE_ONLY;
        }
        match linkage {
            Linkage::Internal if !is_defined && !flags.contains(DeclFlags::WEAKREF) => {
                if flags.contains(DeclFlags::EVALUATED) {
                    violation!(self, loc, "'{}' used but never defined", self.name_of(decl));
                } else if !flags.contains(DeclFlags::MAYBE_UNUSED) {
                    warning!(
                        self,
                        [UnusedFunction],
                        loc,
                        "'{}' declared 'static' but never defined",
                        self.name_of(decl)
                    );
                }
                self.unit.decls[decl].linkage = Linkage::External;
            }
            Linkage::Internal if self.is_unused_static(decl) && !flags.contains(DeclFlags::DECLARED_INLINE) => {
                warning!(self, [UnusedFunction], loc, "'{}' defined but not used", self.name_of(decl));
            }
            Linkage::External
                if !is_defined
                    && flags.contains(DeclFlags::DECLARED_INLINE)
                    && !self.has_gnu_inline_semantics(decl) =>
            {
                violation!(self, loc, "inline function '{}' declared but never defined", self.name_of(decl));
            }
            _ => {}
        }
    }

    /// An alias uses its target, which this unit must define unless the alias is a weak reference.
    fn check_aliases(&mut self) {
        let alias_of = |&decl: &Decl| Some((decl, self.unit.decls[decl].attributes.as_ref()?.alias?));
        let aliases: Vec<_> = self.unit.globals.iter().filter_map(alias_of).collect();
        if aliases.is_empty() {
            return;
        }
        let symbol_of = |&decl: &Decl| {
            let data = &self.unit.decls[decl];
            let asm_name = data.attributes.as_ref().and_then(|attributes| attributes.asm_name);
            let symbol = asm_name.map_or(self.reader.names.bytes(data.name?), |name| self.unit.text(name));
            data.flags.contains(DeclFlags::DEFINED).then(|| (symbol.to_vec(), decl))
        };
        let defined: FxHashMap<_, _> = self.unit.globals.iter().filter_map(symbol_of).collect();
        for (alias, symbol) in aliases {
            let DeclData { flags, loc, .. } = self.unit.decls[alias];
            match defined.get(self.unit.text(symbol)) {
                Some(&target) => self.unit.decls[target].flags |= DeclFlags::REFERENCED,
                None if flags.contains(DeclFlags::WEAKREF) => {}
                None => error!(
                    self,
                    loc,
                    "'{}' aliased to undefined symbol '{}'",
                    self.name_of(alias),
                    self.unit.text(symbol).escape_ascii()
                ),
            }
        }
    }
}
