//! Variables and values that are never used, and variables that are used before they are set.

use crate::prelude::*;

impl Parser<'_> {
    #[inline]
    fn counts_reads(&self) -> bool {
        self.warns(Warning::UnusedButSetVariable) || self.warns(Warning::UnusedButSetParameter)
    }

    pub(crate) fn note_uninitialized(&mut self, decl: Decl) {
        let DeclData { kind: DeclKind::Local(_), attributes: None, ty, .. } = self.unit.decls[decl] else { return };
        if self.warns(Warning::Uninitialized)
            && !self.function().watch.has_branched
            && self.types().is_scalar(ty)
            && ty.qualifiers().is_empty()
        {
            self.function().watch.uninitialized.insert(decl);
        }
    }

    /// What follows may run twice, or never, so nothing in it is surely read without a value.
    #[inline]
    pub(crate) fn note_branching(&mut self) {
        if let Some(function) = self.functions.last_mut() {
            function.watch.has_branched = true;
        }
    }

    /// `mention` names the variable `decl`.
    #[inline]
    pub(crate) fn note_mention(&mut self, decl: Decl, mention: Expr, is_first: bool) {
        if self.counts_reads() {
            self.reads[decl] += 1;
        }
        if is_first
            && self
                .functions
                .last()
                .is_some_and(|function| !function.watch.has_branched && function.watch.uninitialized.contains(&decl))
        {
            self.with_traits(mention, Traits::UNINITIALIZED);
        }
    }

    #[cold]
    pub(crate) fn warn_of_uninitialized(&mut self, mention: Expr) {
        self.without_traits(mention, Traits::UNINITIALIZED);
        let ExprData { kind: ExprKind::Name(decl), loc, .. } = self.unit.exprs[mention] else { return };
        if self.is_evaluated() && !self.is_from_macro(loc) {
            let text = format!("'{}' is used uninitialized", self.name_of(decl));
            let message = Message::new(Severity::Warning(Some(Warning::Uninitialized)), loc, text);
            self.report(message.with_note(self.unit.decls[decl].loc, "it is declared here without a value"));
        }
    }

    /// Checks an expression whose value is thrown away.
    pub(crate) fn check_discarded(&mut self, expr: Expr) {
        let ExprData { kind, ty, loc } = self.unit.exprs[expr];
        match kind {
            ExprKind::Assign(target, _) if self.counts_reads() => {
                self.whole_variable(target).into_iter().for_each(|decl| self.reads[decl] -= 1)
            }
            _ if self.types().is_void(ty) || self.types().is_error(ty) || !self.is_evaluated() => {}
            ExprKind::Call(callee, _) => {
                let must_be_used = |&decl: &Decl| self.unit.decls[decl].flags.contains(DeclFlags::NO_DISCARD);
                if let Some(decl) = self.callee_decl(callee).filter(must_be_used) {
                    warning!(
                        self,
                        [UnusedResult],
                        loc,
                        "ignoring return value of '{}', which is declared to be used",
                        self.name_of(decl)
                    );
                }
            }
            _ if !self.warns(Warning::UnusedValue) || self.has_traits(expr, Traits::CALL_RESULT) => {}
            ExprKind::Builtin(..) | ExprKind::Comma(..) => {}
            _ if self.effects_of(expr).is_none() => warning!(self, [UnusedValue], loc, "expression has no effect"),
            ExprKind::Deref(_) | ExprKind::Unary(..) | ExprKind::Binary(..) if !ty.is_volatile() => {
                warning!(self, [UnusedValue], loc, "value computed is not used")
            }
            _ => {}
        }
    }

    /// At the end of a block.
    pub(crate) fn warn_of_unused_locals(&mut self) {
        let warnings = [Warning::UnusedVariable, Warning::UnusedLocalTypedefs, Warning::UnusedParameter];
        if !warnings.into_iter().any(|warning| self.warns(warning)) && !self.counts_reads() {
            return;
        }
        for index in 0..self.scopes.current().len() {
            if let Entity::Decl(decl, _) = self.scopes.current()[index].entity {
                self.warn_if_unused(decl);
            }
        }
    }

    fn warn_if_unused(&mut self, decl: Decl) {
        let DeclData { ty, flags, loc, linkage, .. } = self.unit.decls[decl];
        if linkage != Linkage::None
            || flags.contains(DeclFlags::MAYBE_UNUSED)
            || self.types().is_error(ty)
            || self.type_is_maybe_unused(ty)
        {
            return;
        }
        let is_unread =
            flags.contains(DeclFlags::REFERENCED) && self.counts_reads() && self.reads.get(decl) == Some(&0);
        let is_unused = !flags.contains(DeclFlags::REFERENCED);
        match (&self.unit.decls[decl].kind, flags.contains(DeclFlags::PARAMETER)) {
            (DeclKind::Typedef, _) if is_unused => {
                warning!(
                    self,
                    [UnusedLocalTypedefs],
                    loc,
                    "typedef '{}' locally defined but not used",
                    self.name_of(decl)
                )
            }
            (_, true) if is_unused => {
                warning!(self, [UnusedParameter], loc, "unused parameter '{}'", self.name_of(decl))
            }
            (_, true) if is_unread => {
                warning!(self, [UnusedButSetParameter], loc, "parameter '{}' set but not used", self.name_of(decl))
            }
            (DeclKind::Local(_) | DeclKind::Static(_), _) if is_unused => {
                warning!(self, [UnusedVariable], loc, "unused variable '{}'", self.name_of(decl))
            }
            (DeclKind::Local(_) | DeclKind::Static(_), _) if is_unread => {
                warning!(self, [UnusedButSetVariable], loc, "variable '{}' set but not used", self.name_of(decl))
            }
            _ => {}
        }
    }

    fn type_is_maybe_unused(&self, ty: Type) -> bool {
        crate::attributes::has(&self.attributes_given_to_type(ty), crate::attributes::Attribute::Unused)
    }

    /// A constant in a header is there for whoever wants it.
    pub(crate) fn warn_of_unused_static(&mut self, decl: Decl) {
        let DeclData { ty, loc, .. } = self.unit.decls[decl];
        if !ty.is_const() {
            warning!(self, [UnusedVariable], loc, "'{}' defined but not used", self.name_of(decl));
        } else if self.reader.places.expansion_place(loc).file == rucc_tokens::FileId::MAIN {
            warning!(self, [UnusedConstVariable], loc, "'{}' defined but not used", self.name_of(decl));
        }
    }
}
