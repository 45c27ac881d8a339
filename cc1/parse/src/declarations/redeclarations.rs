//! Enters a name in its scope, and merges the declarations of one entity (C17 6.2.2, 6.7).

use super::entities::Declaration;
use crate::attributes::{self, Attribute};
use crate::keywords::Storage;
use crate::prelude::*;

impl Parser<'_> {
    /// Declares something without linkage, which nothing else in the scope may share a name with.
    pub(crate) fn declare_unlinked(&mut self, mut data: DeclData) -> Decl {
        let DeclData { name, ty, loc, .. } = data;
        if let Some(earlier) = name.and_then(|name| self.scopes.decl_here(name)) {
            let earlier_data = &self.unit.decls[earlier];
            let is_variable = |kind: &DeclKind| matches!(kind, DeclKind::Local(_) | DeclKind::Static(_));
            let problem = match (&earlier_data.kind, &data.kind) {
                _ if earlier_data.ty == Type::ERROR || ty == Type::ERROR || earlier_data.loc == Loc::UNKNOWN => None,
                (DeclKind::Enumerator(_), DeclKind::Enumerator(_)) => Some("redeclaration of enumerator '{}'"),
                (DeclKind::Function(_), DeclKind::Function(_)) => Some("redefinition of '{}'"),
                (old, new)
                    if !is_variable(old) || !is_variable(new) || earlier_data.flags.contains(DeclFlags::PARAMETER) =>
                {
                    Some("'{}' redeclared as different kind of symbol")
                }
                _ if !self.types().compatible(earlier_data.ty, ty) => Some("conflicting types for '{}'"),
                _ if earlier_data.linkage != Linkage::None => {
                    Some("declaration of '{}' with no linkage follows extern declaration")
                }
                _ if earlier_data.flags.contains(DeclFlags::INITIALIZED) => Some("redefinition of '{}'"),
                _ => Some("redeclaration of '{}' with no linkage"),
            };
            self.report_redeclaration(problem, earlier, loc);
        }
        if let Some(name) = name.filter(|_| !data.flags.contains(DeclFlags::PARAMETER)) {
            self.check_shadowing(name, ty, loc);
        }
        data.function = self.functions.last().map(|function| function.decl);
        let decl = self.unit.decls.push(data);
        if self.at_file_scope() && loc != Loc::UNKNOWN {
            self.unit.globals.push(decl);
        }
        if let Some(name) = name {
            self.scopes.bind(name, Entity::Decl(decl, ty));
        }
        decl
    }

    /// `{}` in the problem stands for the name.
    fn report_redeclaration(&mut self, problem: Option<&str>, earlier: Decl, loc: Loc) {
        if let Some(problem) = problem {
            self.report_conflict(Severity::Error, loc, problem.replace("{}", &self.name_of(earlier)), earlier);
        }
    }

    pub(super) fn check_typedef_redefinition(&mut self, earlier: Decl, ty: Type, loc: Loc) {
        let DeclData { ty: earlier_type, loc: earlier_loc, .. } = self.unit.decls[earlier];
        let problem = match () {
            _ if earlier_loc == Loc::UNKNOWN || earlier_type == Type::ERROR || ty == Type::ERROR => return,
            _ if !self.types().compatible(earlier_type, ty) => "conflicting types for '{}'",
            _ if self.types().is_variably_modified(ty) || self.types().is_variably_modified(earlier_type) => {
                "redefinition of typedef '{}' with variably modified type"
            }
            _ if !self.types().same(earlier_type, ty) => "redefinition of typedef '{}' with different type",
            _ if self.reader.places.in_system_header(earlier_loc) => return,
            _ => return pedantic!(self, before C11, loc, "redefinition of typedef '{}'", self.name_of(earlier)),
        };
        self.report_redeclaration(Some(problem), earlier, loc);
    }

    /// The linkage that `extern` gives.
    pub(super) fn inherited_linkage(&self, name: Name) -> Linkage {
        match self.scopes.decl(name) {
            Some((visible, _)) if self.unit.decls[visible].linkage == Linkage::Internal => Linkage::Internal,
            _ => Linkage::External,
        }
    }

    /// A new entity with external linkage, which no scope shows yet.
    pub(crate) fn add_external(&mut self, name: Name, ty: Type, loc: Loc) -> Decl {
        let kind = if self.types().is_function(ty) { DeclKind::Function(None) } else { DeclKind::Static(None) };
        let decl =
            self.unit.decls.push(DeclData { linkage: Linkage::External, ..DeclData::new(kind, Some(name), ty, loc) });
        self.unit.globals.push(decl);
        decl
    }

    pub(super) fn declare_linked(&mut self, declaration: &Declaration, linkage: Linkage) -> Decl {
        let (name, loc) = (declaration.name, declaration.declarator.loc);
        if let Some(earlier) =
            self.scopes.decl_here(name).filter(|&earlier| self.unit.decls[earlier].linkage == Linkage::None)
        {
            let problem = match self.unit.decls[earlier].kind {
                _ if self.unit.decls[earlier].loc == Loc::UNKNOWN || self.unit.decls[earlier].ty == Type::ERROR => None,
                DeclKind::Local(_) | DeclKind::Static(_) if !self.types().is_function(declaration.ty) => {
                    Some("extern declaration of '{}' follows declaration with no linkage")
                }
                _ => Some("'{}' redeclared as different kind of symbol"),
            };
            self.report_redeclaration(problem, earlier, loc);
        }
        let mut ty = declaration.ty;
        let is_exported =
            declaration.is_definition && linkage == Linkage::External && !declaration.specifiers.is_inline;
        self.check_linked_declaration(name, ty, is_exported, loc);
        let decl = match self.scopes.linked(name) {
            Some(earlier) if self.merge(earlier, declaration, linkage) => {
                if let Some((_, visible)) = self
                    .scopes
                    .decl(name)
                    .filter(|&(visible, ty)| visible == earlier && self.types().compatible(ty, declaration.ty))
                {
                    ty = self.unit.types.composite(ty, visible);
                }
                earlier
            }
            _ => self.first_linked_declaration(name, ty, linkage, loc),
        };
        if self.unit.decls[decl].flags.contains(DeclFlags::BUILTIN) {
            self.confirm_builtin(decl);
        }
        if let (Some(&visibility), Linkage::External) = (self.pragmas.visibility.last(), linkage) {
            self.unit.decls[decl].attributes_mut().visibility.get_or_insert(visibility);
        }
        self.scopes.bind(name, Entity::Decl(decl, ty));
        decl
    }

    pub(crate) fn first_linked_declaration(&mut self, name: Name, ty: Type, linkage: Linkage, loc: Loc) -> Decl {
        let decl = self.add_external(name, ty, loc);
        self.unit.decls[decl].linkage = linkage;
        self.scopes.link(name, decl);
        if linkage == Linkage::External {
            if self.is_weak_by_pragma(name) {
                self.unit.decls[decl].flags |= DeclFlags::WEAK;
            }
            if self.types().is_function(ty) {
                self.recognize_library_function(decl, name);
            }
        }
        decl
    }

    /// Adds a declaration to an entity. If they conflict, reports it and gives `false`.
    fn merge(&mut self, decl: Decl, declaration: &Declaration, linkage: Linkage) -> bool {
        let (ty, loc) = (declaration.ty, declaration.declarator.loc);
        if ty == Type::ERROR || self.unit.decls[decl].ty == Type::ERROR {
            return false;
        }
        if self.unit.decls[decl].flags.contains(DeclFlags::IMPLICIT) && self.types().is_function(ty) {
            self.reconcile_with_implicit_declaration(decl, ty, loc);
        }
        let problem =
            self.type_conflict(decl, declaration).or_else(|| self.storage_conflict(decl, declaration, linkage));
        if problem.is_some() {
            self.report_redeclaration(problem, decl, loc);
            return false;
        }
        if !declaration.is_definition
            && !attributes::has(&declaration.declarator.attributes, Attribute::Alias)
            && (self.types().is_function(ty) || declaration.specifiers.storage == Some(Storage::Extern))
        {
            self.check_redundant_declaration(decl, loc);
        }
        let earlier_type = self.unit.decls[decl].ty;
        let merged = if self.types().compatible(earlier_type, ty) {
            self.unit.types.composite(ty, earlier_type)
        } else {
            earlier_type
        };
        let data = &mut self.unit.decls[decl];
        data.ty = merged;
        if linkage == Linkage::Internal {
            data.linkage = linkage;
        }
        if declaration.is_definition || !data.flags.contains(DeclFlags::DEFINED) {
            data.loc = loc;
        }
        data.flags -= DeclFlags::IMPLICIT;
        true
    }

    /// gcc lets a function that was only called turn out to return `void`, or to be unlike the builtin of its name.
    fn reconcile_with_implicit_declaration(&mut self, decl: Decl, ty: Type, loc: Loc) {
        let Some(prototype) =
            self.types().prototype(ty).filter(|_| !self.types().compatible(self.unit.decls[decl].ty, ty))
        else {
            return;
        };
        if self.unit.decls[decl].flags.contains(DeclFlags::BUILTIN) {
            self.unit.decls[decl].ty = ty;
        } else if self.types().is_void(prototype.result) {
            self.report_conflict(
                Severity::Required(None),
                loc,
                format!("conflicting types for '{}'", self.name_of(decl)),
                decl,
            );
            self.unit.decls[decl].ty = ty;
        }
    }

    fn type_conflict(&self, decl: Decl, declaration: &Declaration) -> Option<&'static str> {
        let (types, earlier, ty) = (self.types(), &self.unit.decls[decl], declaration.ty);
        if types.is_function(earlier.ty) != types.is_function(ty) {
            return Some("'{}' redeclared as different kind of symbol");
        }
        if let (Some(old), Some(new)) = (types.prototype(earlier.ty), types.prototype(ty)) {
            // An old-style definition's parameters are compared with the prototype once they have been declared.
            if declaration.is_definition && new.params.is_none() {
                return (!types.compatible(old.result, new.result)).then_some("conflicting types for '{}'");
            }
            if let (DeclKind::Function(Some(body)), None, Some(params)) = (&earlier.kind, &old.params, &new.params) {
                let agrees = |(old, &new): (&Parameter, &Type)| {
                    self.unit.decls[old.decl].ty.is_atomic() == new.is_atomic()
                        && types.compatible_unqualified(old.passed_as, new)
                };
                if body.params.len() != params.len() || !body.params.iter().zip(params).all(agrees) {
                    return Some("prototype for '{}' does not match its old-style definition");
                }
            }
        }
        match types.compatible_unqualified(earlier.ty, ty) {
            true if earlier.ty.qualifiers() == ty.qualifiers() => None,
            true => Some("conflicting type qualifiers for '{}'"),
            false => Some("conflicting types for '{}'"),
        }
    }

    fn storage_conflict(&mut self, decl: Decl, declaration: &Declaration, linkage: Linkage) -> Option<&'static str> {
        let specifiers = declaration.specifiers;
        let DeclData { flags, linkage: earlier_linkage, .. } = self.unit.decls[decl];
        let is_function = self.types().is_function(declaration.ty);
        let was_defined = flags.contains(if is_function { DeclFlags::DEFINED } else { DeclFlags::INITIALIZED });
        let is_extern_inline = specifiers.is_inline && specifiers.storage == Some(Storage::Extern);
        // GNU C's `extern inline` gives way to a real definition.
        let gives_way = flags.contains(DeclFlags::GNU_INLINE | DeclFlags::DECLARED_INLINE)
            && !flags.contains(DeclFlags::NEEDS_DEFINITION)
            && earlier_linkage == Linkage::External
            && !is_extern_inline;
        Some(match (earlier_linkage, linkage) {
            _ if was_defined && declaration.is_definition && !gives_way => "redefinition of '{}'",
            _ if flags.contains(DeclFlags::CONSTEXPR) || specifiers.is_constexpr => {
                "redeclaration of 'constexpr' object '{}'"
            }
            (Linkage::External, Linkage::Internal) if !gives_way => {
                "static declaration of '{}' follows non-static declaration"
            }
            (Linkage::Internal, Linkage::External) if self.at_file_scope() => {
                "non-static declaration of '{}' follows static declaration"
            }
            (Linkage::Internal, Linkage::External) if !is_function => {
                "variable '{}' previously declared 'static' redeclared 'extern'"
            }
            _ if is_function || flags.contains(DeclFlags::THREAD_LOCAL) == specifiers.is_thread_local => return None,
            _ if specifiers.is_thread_local => "thread-local declaration of '{}' follows non-thread-local declaration",
            _ => "non-thread-local declaration of '{}' follows thread-local declaration",
        })
    }

    /// Declares a function that is called without a declaration in scope.
    pub(crate) fn declare_implicitly(&mut self, name: Name, loc: Loc) -> (Decl, Type) {
        let earlier = self.scopes.linked(name);
        if !earlier.is_some_and(|earlier| self.unit.decls[earlier].flags.contains(DeclFlags::IMPLICIT)) {
            self.report_removed_feature(Warning::ImplicitFunctionDeclaration, loc, |parser| {
                format!(
                    "implicit declaration of function '{}'{}",
                    parser.text(name),
                    parser.advice_on_name(name, false)
                )
            });
        }
        let implicit_type = self.implicit_type(name, loc);
        let decl = earlier.unwrap_or_else(|| {
            let decl = self.first_linked_declaration(name, implicit_type, Linkage::External, loc);
            self.unit.decls[decl].flags |= DeclFlags::IMPLICIT;
            decl
        });
        let mut ty = self.unit.decls[decl].ty;
        if !self.types().compatible(ty, implicit_type) && !self.unit.decls[decl].flags.contains(DeclFlags::BUILTIN) {
            self.report_redeclaration(Some("incompatible implicit declaration of function '{}'"), decl, loc);
            ty = Type::ERROR;
        }
        self.scopes.bind(name, Entity::Decl(decl, ty));
        (decl, ty)
    }
}
