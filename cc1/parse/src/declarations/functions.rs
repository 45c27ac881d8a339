//! Function definitions (C17 6.9.1).

use super::declarators::{Declarator, Derivation, Naming};
use super::entities::Declaration;
use super::parameters::ParameterList;
use super::specifiers::{Position, Specifiers};
use crate::attributes::AttributeList;
use crate::prelude::*;
use crate::statements::Jumps;
use cranelift_entity::EntityRef;
use rucc_options::{FunctionOptions, StackProtector};

/// A function whose body is being parsed.
pub(crate) struct FunctionState {
    pub decl: Decl,
    pub result: Type,
    pub options: FunctionOptions,
    pub last_parameter: Option<Decl>,
    pub jumps: Jumps,
    /// The array that `__func__` stands for.
    pub name_array: Option<Decl>,
    pub last_expression_statement: Option<Stmt>,
    /// The undeclared names that have been reported.
    pub undeclared: rustc_hash::FxHashSet<Name>,
    pub(super) nested_functions: Vec<Decl>,
    /// Where the function was declared before this definition.
    earlier_loc: Loc,
    pub watch: crate::warnings::FunctionWatch,
    /// The first of the unit's declarations that no nested function has had in scope.
    first_uncaptured: usize,
}

impl Parser<'_> {
    /// The function being defined.
    pub(crate) fn function(&mut self) -> &mut FunctionState {
        self.functions.last_mut().expect("statements are only parsed within a function")
    }

    pub(super) fn function_definition(&mut self, specifiers: &Specifiers, mut declarator: Declarator) -> Syntax<()> {
        let derived = self.derive(specifiers, &mut declarator, Position::Declaration);
        self.check_no_identifier_list(&declarator, 1);
        let (Some(name), Derivation::Function(mut list)) = (declarator.name, declarator.derivations.remove(0)) else {
            return Err(Abandoned);
        };
        let (loc, is_nested) = (declarator.loc, !self.at_file_scope());
        if is_nested {
            pedantic!(self, loc, "ISO C forbids nested functions");
            self.push_effects(derived.effects);
            self.capture_array_lengths(list.first_decl);
        } else if self.types().is_variably_modified(derived.ty) {
            error!(self, loc, "variably modified '{}' at file scope", self.text(name));
        }
        let earlier = self.scopes.linked(name).filter(|_| !is_nested).map(|earlier| &self.unit.decls[earlier]);
        let (earlier_type, earlier_loc) = earlier.map_or((Type::ERROR, loc), |earlier| (earlier.ty, earlier.loc));
        let mut ty = self.check_result_type(derived.ty, loc);
        let was_void = self.types().prototype(earlier_type).is_some_and(|earlier| self.types().is_void(earlier.result));
        if specifiers.is_implicit_int
            && was_void
            && let Some(prototype) = self.types().prototype(ty).filter(|prototype| prototype.result == Type::INT)
        {
            ty = self.unit.types.function(PrototypeData { result: Type::VOID, ..prototype.clone() });
            violation!(self, loc, "conflicting types for '{}'", self.text(name));
        }
        if !list.is_prototype {
            self.check_old_style_definition(earlier_type, loc);
        }
        let decl =
            self.declare_function(&Declaration { specifiers, declarator: &declarator, name, ty, is_definition: true });
        self.unit.decls[decl].flags |= DeclFlags::DEFINED;
        if list.is_prototype {
            self.check_array_parameters(decl, &list.bounds);
        }
        if is_nested {
            self.push_statement(StmtKind::Declare(decl), loc);
        }
        self.begin_function(decl, ty, list.first_decl, earlier_loc);

        let is_extension = self.context.is_extension;
        let outcome = self.within(
            |context| *context = crate::Context { nesting: context.nesting, is_extension, ..Default::default() },
            |parser| parser.scoped(ScopeKind::Block, |parser| parser.parameters_and_body(decl, &mut list)),
        );
        self.end_function(outcome)
    }

    fn check_result_type(&mut self, ty: Type, loc: Loc) -> Type {
        let prototype = self.types().prototype(ty).cloned();
        let prototype = prototype.unwrap_or(PrototypeData::unspecified(Type::ERROR));
        if self.types().is_void(prototype.result) && !prototype.result.qualifiers().is_empty() {
            violation!(self, loc, "function definition has qualified void return type");
        }
        if self.types().is_void(prototype.result) || self.types().is_complete(prototype.result) && ty != Type::ERROR {
            return ty;
        }
        if ty != Type::ERROR {
            error!(self, loc, "return type is an incomplete type");
        }
        self.unit.types.function(PrototypeData { result: Type::ERROR, ..prototype })
    }

    /// A nested function may use any type of its parent, and so any array length that was saved for one.
    fn capture_array_lengths(&mut self, end: usize) {
        let start = std::mem::replace(&mut self.function().first_uncaptured, end);
        let parent = Some(self.function().decl);
        for index in start..end {
            let data = &mut self.unit.decls[Decl::new(index)];
            if data.function == parent && data.flags.contains(DeclFlags::ARTIFICIAL) && data.ty == Type::SIZE {
                data.flags |= DeclFlags::CAPTURED;
            }
        }
    }

    fn begin_function(&mut self, decl: Decl, ty: Type, first_decl: usize, earlier_loc: Loc) {
        let data = &self.unit.decls[decl];
        let mut options =
            data.attributes.as_ref().and_then(|attributes| attributes.options).unwrap_or(self.pragmas.options);
        if data.flags.contains(DeclFlags::NO_STACK_PROTECTOR) {
            options.stack_protector = StackProtector::None;
        } else if data.flags.contains(DeclFlags::STACK_PROTECT) && options.stack_protector != StackProtector::None {
            options.stack_protector = StackProtector::All;
        }
        self.functions.push(FunctionState {
            decl,
            result: self.types().prototype(ty).map_or(Type::ERROR, |prototype| prototype.result.unqualified()),
            options,
            last_parameter: None,
            jumps: Jumps::default(),
            name_array: None,
            last_expression_statement: None,
            undeclared: Default::default(),
            nested_functions: Vec::new(),
            first_uncaptured: first_decl,
            earlier_loc,
            watch: Default::default(),
        });
        self.diagnostics.set_function(Some(self.name_of(decl)));
    }

    fn end_function(&mut self, outcome: Syntax<(Vec<Parameter>, Stmt)>) -> Syntax<()> {
        let labels = self.finish_labels();
        if let Ok((_, body)) = outcome {
            self.check_function_body(body);
        }
        let FunctionState { decl, options, nested_functions, .. } = self.functions.pop().ok_or(Abandoned)?;
        for &nested in &nested_functions {
            let DeclData { flags, loc, .. } = self.unit.decls[nested];
            if !flags.contains(DeclFlags::DEFINED) {
                error!(self, loc, "nested function '{}' declared but never defined", self.name_of(nested));
            }
        }
        self.diagnostics.set_function(self.functions.last().map(|function| self.name_of(function.decl)));
        let (params, body) = outcome?;
        self.unit.decls[decl].kind =
            DeclKind::Function(Some(Box::new(FunctionBody { params, body, options, nested_functions, labels })));
        Ok(())
    }

    fn parameters_and_body(&mut self, function: Decl, list: &mut ParameterList) -> Syntax<(Vec<Parameter>, Stmt)> {
        let params = if list.is_prototype {
            self.prototype_parameters(list)?
        } else {
            self.old_style_parameters(function, list)?
        };
        for index in list.first_decl..self.unit.decls.len() {
            let data = &mut self.unit.decls[Decl::new(index)];
            if matches!(data.kind, DeclKind::Local(_)) {
                data.function = Some(function);
            }
        }
        // The array lengths were read before it was known that they belong to a nested function.
        for index in list.first_expr..self.unit.exprs.len() {
            if let ExprKind::Name(decl) = self.unit.exprs[Expr::new(index)].kind
                && let data = &mut self.unit.decls[decl]
                && matches!(data.kind, DeclKind::Local(_))
                && data.function != Some(function)
            {
                data.flags |= DeclFlags::CAPTURED;
            }
        }
        if let Some(loc) = list.star_bound {
            error!(self, loc, "'[*]' not allowed in other than function prototype scope");
        }
        params.iter().for_each(|param| self.check_defined_parameter(param.decl));
        self.function().last_parameter = params.last().map(|param| param.decl);
        let (loc, first_item) = (self.expect(TokenKind::LeftBrace)?.loc, self.items.len());
        self.push_effects(list.effects);
        let end = self.block_items();
        let is_main = self.unit.decls[function].name.is_some_and(|name| self.is_hosted_main(name));
        let result = self.function().result;
        if is_main && self.is_since(Standard::C99) && self.types().canonical(result) == Type::INT {
            let zero = self.integer(0, Type::INT, self.cursor.previous);
            self.push_statement(StmtKind::Return(Some(zero)), self.cursor.previous);
        }
        let body = self.block_from(first_item, loc);
        end.map(|()| (params, body))
    }

    fn check_defined_parameter(&mut self, decl: Decl) {
        let DeclData { name, ty, loc, .. } = self.unit.decls[decl];
        if !self.types().is_complete(ty) {
            error!(self, loc, "parameter '{}' has incomplete type", self.name_of(decl));
            self.unit.decls[decl].ty = Type::ERROR;
        }
        match name {
            Some(name) => {
                self.check_shadowing(name, ty, loc);
                self.scopes.bind(name, Entity::Decl(decl, self.unit.decls[decl].ty));
            }
            None => {
                pedantic!(self, before C23, loc, "ISO C does not support omitting parameter names in function definitions before C2X")
            }
        }
    }

    fn prototype_parameters(&mut self, list: &ParameterList) -> Syntax<Vec<Parameter>> {
        if !self.at(TokenKind::LeftBrace) {
            return self.expected("'{' or ';'");
        }
        list.other_bindings.iter().for_each(|binding| self.scopes.bind(binding.name, binding.entity));
        Ok(list
            .decls
            .iter()
            .map(|&decl| Parameter { decl, passed_as: self.unit.decls[decl].ty.unqualified() })
            .collect())
    }

    fn old_style_parameters(&mut self, function: Decl, list: &mut ParameterList) -> Syntax<Vec<Parameter>> {
        let start = self.depth();
        while self.at_declaration() {
            if self.old_style_declaration(list).is_err() {
                if self.at(TokenKind::LeftBrace) {
                    break;
                }
                self.skip_statement(start);
            }
        }
        let mut params: Vec<Parameter> = Vec::new();
        for &Token { name, loc, .. } in &list.names {
            let declared =
                self.scopes.decl_here(name).filter(|&decl| self.unit.decls[decl].flags.contains(DeclFlags::PARAMETER));
            let decl = declared.unwrap_or_else(|| {
                self.report_implicit_int(loc, |parser| format!("type of '{}' defaults to 'int'", parser.text(name)));
                self.declare_unlinked(DeclData {
                    flags: DeclFlags::PARAMETER,
                    ..DeclData::new(DeclKind::Local(None), Some(name), Type::INT, loc)
                })
            });
            if self.unit.decls[decl].flags.contains(DeclFlags::OLD_STYLE) {
                error!(self, loc, "multiple parameters named '{}'", self.text(name));
            }
            self.unit.decls[decl].flags |= DeclFlags::OLD_STYLE;
            params.push(Parameter { decl, passed_as: self.types().promoted_argument(self.unit.decls[decl].ty) });
        }
        for &decl in &list.decls {
            if !self.unit.decls[decl].flags.contains(DeclFlags::OLD_STYLE) {
                error!(
                    self,
                    self.unit.decls[decl].loc,
                    "declaration for parameter '{}' but no such parameter",
                    self.name_of(decl)
                );
            }
        }
        self.match_earlier_prototype(function, &mut params);
        Ok(params)
    }

    fn old_style_declaration(&mut self, list: &mut ParameterList) -> Syntax<()> {
        let specifiers = self.specifiers(Position::Parameter, AttributeList::new())?;
        if specifiers.is_empty {
            return self.expected("declaration specifiers");
        } else if self.at(TokenKind::Semicolon) {
            self.empty_declaration(&specifiers);
        } else {
            self.comma_separated(|parser| parser.old_style_declarator(&specifiers, list))?;
        }
        self.expect(TokenKind::Semicolon).map(drop)
    }

    fn old_style_declarator(&mut self, specifiers: &Specifiers, list: &mut ParameterList) -> Syntax<()> {
        let mut declarator = Declarator::default();
        self.declarator(Naming::Required, &mut declarator)?;
        self.gnu_attributes(&mut declarator.attributes)?;
        let decl = self.declare_parameter(specifiers, &mut declarator, list);
        list.decls.push(decl);
        if self.eat(TokenKind::Assign) {
            error!(self, declarator.loc, "parameter '{}' is initialized", self.name_of(decl));
            self.initializer(Type::ERROR, crate::initializers::Duration::Automatic, None)?;
        }
        Ok(())
    }

    /// In GNU C, a prototype overrides the promotions of an old-style definition that follows it.
    fn match_earlier_prototype(&mut self, function: Decl, params: &mut [Parameter]) {
        let DeclData { ty, loc, .. } = self.unit.decls[function];
        let Some(expected) = self.types().prototype(ty).and_then(|prototype| prototype.params.clone()) else { return };
        if expected.len() != params.len() {
            return self.report_prototype_mismatch(Severity::Error, loc, "number of arguments".to_owned());
        }
        for (param, expected) in params.iter_mut().zip(expected) {
            let DeclData { ty, loc, .. } = self.unit.decls[param.decl];
            let agrees =
                |given| ty.is_atomic() == expected.is_atomic() && self.types().compatible_unqualified(given, expected);
            match (agrees(param.passed_as), agrees(ty)) {
                (true, _) => {}
                (false, true) => {
                    param.passed_as = expected;
                    if self.is_strict() {
                        let subject = format!("promoted argument '{}'", self.name_of(param.decl));
                        self.report_prototype_mismatch(Severity::Required(Some(Warning::Pedantic)), loc, subject);
                    }
                }
                _ => self.report_prototype_mismatch(
                    Severity::Error,
                    loc,
                    format!("argument '{}'", self.name_of(param.decl)),
                ),
            }
        }
    }

    /// gcc gives both places the same severity.
    fn report_prototype_mismatch(&mut self, severity: Severity, loc: Loc, subject: String) {
        report!(self, severity, loc, "{subject} doesn't match prototype");
        let earlier = self.function().earlier_loc;
        report!(self, severity, earlier, "prototype declaration");
    }

    /// Remembers that the function uses or declares a static `decl`, which an inline definition may not (C17 6.7.4).
    pub(crate) fn note_inline_fault(&mut self, decl: Decl, loc: Loc, verb: &str) {
        let Some(function) = self.functions.last().map(|function| function.decl) else { return };
        if self.is_inline_only(function) && !self.has_gnu_inline_semantics(function) {
            let text = format!(
                "'{}' is static but {verb} in inline function '{}' which is not static",
                self.name_of(decl),
                self.name_of(function)
            );
            self.inline_faults.push((function, loc, text));
        }
    }

    /// As far as the declarations so far say.
    pub(crate) fn is_inline_only(&self, function: Decl) -> bool {
        let DeclData { flags, linkage, .. } = self.unit.decls[function];
        linkage == Linkage::External
            && flags.contains(DeclFlags::DECLARED_INLINE)
            && !flags.contains(DeclFlags::NEEDS_DEFINITION)
    }
}
