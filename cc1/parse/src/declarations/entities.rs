//! Declares one typedef, variable or function, and takes its initializer.

use super::declarators::{Declarator, Derivation};
use super::specifiers::{Position, Specifiers};
use crate::attributes::{self, Attribute};
use crate::initializers::Duration;
use crate::keywords::Storage;
use crate::prelude::*;

/// One declarator's declaration, ready to enter its scope.
pub(super) struct Declaration<'a> {
    pub specifiers: &'a Specifiers,
    pub declarator: &'a Declarator,
    pub name: Name,
    pub ty: Type,
    /// It has an initializer or a body.
    pub is_definition: bool,
}

impl Parser<'_> {
    pub(super) fn init_declarator(&mut self, specifiers: &Specifiers, mut declarator: Declarator) -> Syntax<()> {
        let asm_name =
            if self.eat_keyword(Keyword::Asm) { Some(self.parenthesized(Self::narrow_string)?) } else { None };
        self.gnu_attributes(&mut declarator.attributes)?;
        let (Some(name), loc) = (declarator.name, declarator.loc) else { return Ok(()) };
        let is_definition = self.eat(TokenKind::Assign);
        let mut value = None;
        let mut ty = if specifiers.is_inferred && is_definition {
            self.inferred_type(specifiers, &mut declarator, &mut value)?
        } else {
            let derived = self.derive(specifiers, &mut declarator, Position::Declaration);
            self.push_effects(derived.effects);
            derived.ty
        };
        self.check_no_identifier_list(&declarator, 0);
        if specifiers.is_constexpr {
            ty = self.constexpr_type(ty, is_definition, loc);
        }
        ty = self.check_variable_modification(ty, specifiers, name, loc);
        let declaration = Declaration { specifiers, declarator: &declarator, name, ty, is_definition };
        let decl = match specifiers.storage {
            Some(Storage::Typedef) => self.declare_typedef(&declaration),
            _ if self.types().is_function(ty) => {
                self.declare_function(&Declaration { is_definition: false, ..declaration })
            }
            _ => self.declare_variable(&declaration),
        };
        if let Some(asm_name) = asm_name {
            self.set_asm_name(decl, asm_name, loc);
        }
        if self.types().is_variably_modified(ty) && self.scopes.kind() == ScopeKind::Block {
            self.function().jumps.enter_barrier(Some(decl), loc);
        }
        let outcome = if is_definition { self.initialize(decl, name, value) } else { Ok(()) };
        self.finish_variable(decl, is_definition);
        outcome
    }

    /// Reads the initializer, to `value`, for the type that it gives.
    fn inferred_type(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
        value: &mut Option<Expr>,
    ) -> Syntax<Type> {
        if !declarator.derivations.is_empty() {
            error!(self, declarator.loc, "'__auto_type' or 'auto' requires a plain identifier as declarator");
        }
        let initializer = self.assignment_expression()?;
        if self.is_bit_field(initializer) {
            error!(self, declarator.loc, "'__auto_type' used with a bit-field initializer");
        }
        let mut initializer = self.rvalue(initializer);
        let ty = self.type_of(initializer);
        if self.types().is_variably_modified(ty) && !self.functions.is_empty() {
            let (local, assignment) = self.saved(initializer);
            self.push_effects(Some(assignment));
            initializer = self.value_of(local, declarator.loc);
        }
        *value = Some(initializer);
        declarator.attributes.extend_from_slice(&specifiers.attributes);
        Ok(self.qualify(ty, specifiers.ty.qualifiers(), declarator.loc))
    }

    pub(super) fn constexpr_type(&mut self, ty: Type, has_initializer: bool, loc: Loc) -> Type {
        if !has_initializer {
            error!(self, loc, "'constexpr' requires an initialized data declaration");
        } else if ty.qualifiers().intersects(!Qualifiers::CONST) || self.types().is_variably_modified(ty) {
            error!(self, loc, "invalid type {} for a 'constexpr' object", self.quoted(ty));
        }
        if self.types().is_function(ty) { ty } else { self.unit.types.qualified(ty, Qualifiers::CONST) }
    }

    fn check_variable_modification(&mut self, ty: Type, specifiers: &Specifiers, name: Name, loc: Loc) -> Type {
        if !self.types().is_variably_modified(ty) {
            return ty;
        }
        match specifiers.storage {
            _ if self.at_file_scope() => error!(self, loc, "variably modified '{}' at file scope", self.text(name)),
            Some(Storage::Typedef | Storage::Auto) => return ty,
            _ if self.types().is_function(ty) => error!(self, loc, "non-nested function with variably modified type"),
            Some(Storage::Extern) => error!(self, loc, "object with variably modified type must have no linkage"),
            Some(Storage::Static) if self.types().has_variable_size(ty) => {
                error!(self, loc, "storage size of '{}' isn't constant", self.text(name))
            }
            _ => return ty,
        }
        Type::ERROR
    }

    pub(super) fn check_alignas(&mut self, specifiers: &Specifiers, ty: Type, name: Option<Name>, loc: Loc) {
        if specifiers.align.is_some_and(|align| align < self.minimum_alignment(ty)) {
            error!(self, loc, "'_Alignas' specifiers cannot reduce alignment of '{}'", self.text_or_anonymous(name));
        }
    }

    fn declare_typedef(&mut self, declaration: &Declaration) -> Decl {
        let &Declaration { specifiers, declarator, name, .. } = declaration;
        let loc = declarator.loc;
        self.check_no_function_specifiers(specifiers, loc, |parser| format!("typedef '{}'", parser.text(name)));
        if specifiers.has_alignas {
            error!(self, loc, "alignment specified for typedef '{}'", self.text(name));
        }
        let mut ty = self.apply_variant_attributes(declaration.ty, &declarator.attributes);
        let earlier =
            self.scopes.decl_here(name).filter(|&earlier| matches!(self.unit.decls[earlier].kind, DeclKind::Typedef));
        if let Some(earlier) = earlier {
            self.check_typedef_redefinition(earlier, ty, loc);
            self.scopes.bind(name, Entity::Undeclared);
            let earlier = self.unit.decls[earlier].ty;
            if self.types().has_explicit_alignment(earlier) && self.types().align(earlier) > self.types().align(ty) {
                ty = self.unit.types.aligned(ty, self.types().align(earlier));
            }
        }
        let decl = self.declare_unlinked(DeclData::new(DeclKind::Typedef, Some(name), ty, loc));
        self.unit.decls[decl].flags.set(DeclFlags::EXPLICITLY_SIGNED, specifiers.is_explicitly_signed);
        let named = self.unit.types.named_by(ty, decl);
        self.scopes.bind(name, Entity::Decl(decl, named));
        self.apply_attributes(decl, &declarator.attributes);
        decl
    }

    fn declare_variable(&mut self, declaration: &Declaration) -> Decl {
        let &Declaration { specifiers, declarator, name, is_definition, .. } = declaration;
        let (loc, at_file_scope) = (declarator.loc, self.at_file_scope());
        let ty = self.check_variable(declaration);
        let is_static = specifiers.storage == Some(Storage::Static) || specifiers.is_constexpr && at_file_scope;
        let decl = if at_file_scope || specifiers.storage == Some(Storage::Extern) {
            let linkage = match specifiers.storage {
                _ if is_static => Linkage::Internal,
                Some(Storage::Extern) => self.inherited_linkage(name),
                _ => Linkage::External,
            };
            self.declare_linked(&Declaration { ty, ..*declaration }, linkage)
        } else {
            let kind =
                if is_static || specifiers.is_thread_local { DeclKind::Static(None) } else { DeclKind::Local(None) };
            self.declare_unlinked(DeclData::new(kind, Some(name), ty, loc))
        };
        let is_global_register = at_file_scope && specifiers.storage == Some(Storage::Register);
        let is_defined = is_definition || specifiers.storage != Some(Storage::Extern) && !is_global_register;
        let mut flags = DeclFlags::empty();
        flags.set(DeclFlags::DEFINED, is_defined);
        flags.set(DeclFlags::THREAD_LOCAL, specifiers.is_thread_local);
        flags.set(DeclFlags::CONSTEXPR, specifiers.is_constexpr);
        flags.set(DeclFlags::REGISTER, specifiers.storage == Some(Storage::Register));
        self.unit.decls[decl].flags |= flags;
        self.apply_attributes(decl, &declarator.attributes);
        if let Some(align) = specifiers.align {
            self.raise_alignment(decl, align);
        }
        if is_static && !at_file_scope && !ty.is_const() {
            self.note_inline_fault(decl, loc, "declared");
        }
        decl
    }

    fn check_variable(&mut self, declaration: &Declaration) -> Type {
        let &Declaration { specifiers, declarator, name, ty, is_definition } = declaration;
        let (loc, at_file_scope) = (declarator.loc, self.at_file_scope());
        self.check_no_function_specifiers(specifiers, loc, |parser| format!("variable '{}'", parser.text(name)));
        self.check_alignas(specifiers, ty, Some(name), loc);
        match specifiers.storage {
            Some(Storage::Auto) if at_file_scope => {
                error!(self, loc, "file-scope declaration of '{}' specifies 'auto'", self.text(name))
            }
            Some(Storage::Register) if specifiers.has_alignas => {
                error!(self, loc, "alignment specified for 'register' object '{}'", self.text(name))
            }
            Some(Storage::Register) if at_file_scope => {
                pedantic!(self, loc, "file-scope declaration of '{}' specifies 'register'", self.text(name))
            }
            Some(Storage::Extern) if is_definition && !at_file_scope => {
                error!(self, loc, "'{}' has both 'extern' and initializer", self.text(name))
            }
            Some(Storage::Extern) if is_definition && !ty.is_const() => {
                warning!(self, loc, "'{}' initialized and declared 'extern'", self.text(name))
            }
            None if specifiers.is_thread_local && !at_file_scope => {
                error!(self, loc, "function-scope '{}' implicitly auto and declared '_Thread_local'", self.text(name));
            }
            _ => {}
        }
        let may_be_void = specifiers.storage == Some(Storage::Extern) || at_file_scope && specifiers.storage.is_none();
        if self.types().is_void(ty) && !may_be_void {
            error!(self, loc, "variable or field '{}' declared void", self.text(name));
            return Type::ERROR;
        }
        if at_file_scope
            && specifiers.storage == Some(Storage::Static)
            && !is_definition
            && self.is_strict()
            && self.types().is_unsized_array(ty)
        {
            error!(self, loc, "array size missing in '{}'", self.text(name));
        }
        ty
    }

    pub(super) fn declare_function(&mut self, declaration: &Declaration) -> Decl {
        let &Declaration { specifiers, declarator, name, ty, is_definition } = declaration;
        let (loc, at_file_scope) = (declarator.loc, self.at_file_scope());
        let is_nested = !at_file_scope && (is_definition || specifiers.storage == Some(Storage::Auto));
        let is_invalid = match specifiers.storage {
            Some(Storage::Register | Storage::Typedef) => true,
            Some(Storage::Auto) => at_file_scope && !is_definition,
            Some(Storage::Static) => !at_file_scope,
            Some(Storage::Extern) => is_nested,
            None => false,
        };
        if is_invalid || specifiers.is_thread_local {
            error!(self, loc, "invalid storage class for function '{}'", self.text(name));
        } else if specifiers.storage == Some(Storage::Auto) {
            pedantic!(self, loc, "invalid storage class for function '{}'", self.text(name));
        }
        if specifiers.has_alignas {
            error!(self, loc, "alignment specified for function '{}'", self.text(name));
        }
        if (specifiers.is_inline || specifiers.is_noreturn) && self.is_hosted_main(name) {
            violation!(self, loc, "'main' declared '{}'", if specifiers.is_inline { "inline" } else { "_Noreturn" });
        }

        let decl = match specifiers.storage {
            _ if is_nested => self.declare_nested_function(declaration),
            Some(Storage::Static) if at_file_scope => self.declare_linked(declaration, Linkage::Internal),
            _ => self.declare_linked(declaration, self.inherited_linkage(name)),
        };
        if let Some(Derivation::Function(list)) = declarator.derivations.first() {
            self.check_array_parameters(decl, &list.bounds);
        }
        let is_extern = specifiers.storage == Some(Storage::Extern);
        let has_gnu_semantics =
            self.has_gnu_inline_semantics(decl) || attributes::has(&declarator.attributes, Attribute::GnuInline);
        let needs_definition = match has_gnu_semantics {
            true => specifiers.is_inline && !is_extern || is_definition && !specifiers.is_inline,
            false => at_file_scope && (is_extern || !specifiers.is_inline),
        };
        let flags = &mut self.unit.decls[decl].flags;
        if has_gnu_semantics && !flags.contains(DeclFlags::GNU_INLINE) {
            *flags = (*flags - DeclFlags::NEEDS_DEFINITION) | DeclFlags::GNU_INLINE;
        }
        for (flag, is_set) in [
            (DeclFlags::NEEDS_DEFINITION, needs_definition),
            (DeclFlags::DECLARED_INLINE, specifiers.is_inline),
            (DeclFlags::NORETURN, specifiers.is_noreturn),
        ] {
            flags.set(flag, is_set || flags.contains(flag));
        }
        self.apply_attributes(decl, &declarator.attributes);
        if self.unit.decls[decl].ty == Type::ERROR {
            self.unit.decls[decl].ty = ty;
        }
        decl
    }

    pub(super) fn has_gnu_inline_semantics(&self, function: Decl) -> bool {
        self.unit.decls[function].flags.contains(DeclFlags::GNU_INLINE)
            || self.options.has(Flag::Gnu89Inline)
            || !self.is_since(Standard::C99)
    }

    pub(crate) fn is_hosted_main(&self, name: Name) -> bool {
        self.reader.names.bytes(name) == b"main" && !self.options.has(Flag::Freestanding)
    }

    fn declare_nested_function(&mut self, declaration: &Declaration) -> Decl {
        let &Declaration { declarator, name, ty, .. } = declaration;
        let forward = self.scopes.decl_here(name).filter(|&earlier| {
            let earlier = &self.unit.decls[earlier];
            matches!(earlier.kind, DeclKind::Function(None))
                && earlier.linkage == Linkage::None
                && self.types().compatible(earlier.ty, ty)
        });
        let Some(decl) = forward else {
            let decl = self.declare_unlinked(DeclData::new(DeclKind::Function(None), Some(name), ty, declarator.loc));
            if let Some(parent) = self.functions.last_mut() {
                parent.nested_functions.push(decl);
            }
            return decl;
        };
        self.unit.decls[decl].ty = self.unit.types.composite(ty, self.unit.decls[decl].ty);
        decl
    }

    fn set_asm_name(&mut self, decl: Decl, asm_name: StringId, loc: Loc) {
        let data = &self.unit.decls[decl];
        let earlier = data.attributes.as_ref().and_then(|attributes| attributes.asm_name);
        if matches!(data.kind, DeclKind::Local(_)) && !data.flags.contains(DeclFlags::REGISTER) {
            warning!(self, loc, "ignoring 'asm' specifier for non-static local variable '{}'", self.name_of(decl));
        } else if earlier.is_some_and(|earlier| self.unit.text(earlier) != self.unit.text(asm_name)) {
            warning!(self, [Pragmas], loc, "'asm' declaration ignored due to conflict with previous rename");
        } else {
            self.unit.decls[decl].attributes_mut().asm_name = Some(asm_name);
        }
    }

    /// Reads the initializer, unless `value` already holds it.
    fn initialize(&mut self, decl: Decl, name: Name, value: Option<Expr>) -> Syntax<()> {
        let DeclData { mut ty, loc, flags, .. } = self.unit.decls[decl];
        let is_empty = self.at(TokenKind::LeftBrace) && self.peek(1).kind == TokenKind::RightBrace;
        let problem = match self.unit.decls[decl].kind {
            DeclKind::Typedef => Some("typedef '{}' is initialized"),
            DeclKind::Function(_) => Some("function '{}' is initialized like a variable"),
            _ if self.has_variable_elements(ty) && !(is_empty && self.is_since(Standard::C23)) => {
                Some("variable-sized object '{}' may not be initialized")
            }
            _ if !self.types().is_complete(ty) && !self.types().is_array(ty) => {
                Some("variable '{}' has initializer but incomplete type")
            }
            _ => None,
        };
        if let Some(problem) = problem {
            error!(self, loc, "{}", problem.replace("{}", &self.text(name)));
            ty = Type::ERROR;
        }
        let duration = Duration::of(&self.unit.decls[decl].kind, flags);
        let (initializer, completed) = self.initializer(ty, duration, value)?;
        let data = &mut self.unit.decls[decl];
        if let DeclKind::Local(slot) | DeclKind::Static(slot) = &mut data.kind {
            *slot = Some(initializer);
            data.ty = completed;
            data.flags |= DeclFlags::INITIALIZED;
            self.scopes.bind(name, Entity::Decl(decl, completed));
        }
        Ok(())
    }

    /// Whether the size varies, or would once an initializer had given the array its length.
    pub(super) fn has_variable_elements(&self, ty: Type) -> bool {
        let types = self.types();
        types.has_variable_size(ty) || types.element(ty).is_some_and(|element| types.has_variable_size(element))
    }

    /// Checks that a variable's storage can be made, and adds its definition to the open block.
    fn finish_variable(&mut self, decl: Decl, is_initialized: bool) {
        let data = &self.unit.decls[decl];
        let DeclData { ty, loc, linkage, flags, .. } = *data;
        let has_register = data.attributes.as_ref().is_some_and(|attributes| attributes.asm_name.is_some());
        if flags.contains(DeclFlags::REGISTER) && linkage != Linkage::None && (!has_register || is_initialized) {
            return error!(
                self,
                loc,
                "global register variable '{}' needs a register name and no initializer",
                self.name_of(decl)
            );
        }
        if linkage != Linkage::None
            || !matches!(data.kind, DeclKind::Local(_) | DeclKind::Static(_))
            || self.functions.is_empty()
        {
            return;
        }
        let has_cleanup = data.attributes.as_ref().is_some_and(|attributes| attributes.cleanup.is_some());
        if !self.types().is_complete(ty) {
            if self.types().is_array(ty) {
                error!(self, loc, "array size missing in '{}'", self.name_of(decl));
            } else {
                error!(self, loc, "storage size of '{}' isn't known", self.name_of(decl));
            }
            self.unit.decls[decl].ty = Type::ERROR;
            self.unit.decls[decl].name.inspect(|&name| self.scopes.bind(name, Entity::Decl(decl, Type::ERROR)));
        }
        if has_cleanup || self.types().has_variable_size(ty) {
            self.unit.decls[decl].outer_guard = self.function().jumps.enter_guard(decl);
        }
        if !is_initialized {
            self.note_uninitialized(decl);
        }
        self.push_statement(StmtKind::Declare(decl), loc);
    }
}
