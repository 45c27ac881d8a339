//! Function calls (C17 6.5.2.2).

use super::Destination;
use crate::prelude::*;
use cranelift_entity::EntityList;

impl Parser<'_> {
    /// The variable or function that a callee names.
    pub(crate) fn callee_decl(&self, callee: Expr) -> Option<Decl> {
        match self.expr_kind(callee) {
            ExprKind::Name(decl) => Some(decl),
            ExprKind::AddressOf(function) => self.callee_decl(function),
            _ => None,
        }
    }

    pub(crate) fn call(&mut self, callee: Expr, arguments: &mut [Expr], loc: Loc) -> Expr {
        let decl = self.callee_decl(callee);
        if let Some(value) = decl.and_then(|decl| self.declared_builtin_call(decl, arguments, loc)) {
            return value;
        }
        let name = decl.and_then(|decl| self.unit.decls[decl].name);
        let pointer = self.rvalue(callee);
        let function = self.types().pointee(self.type_of(pointer));
        let Some(result) = function.and_then(|function| Some(self.types().prototype(function)?.result.unqualified()))
        else {
            return match name {
                _ if self.is_erroneous(pointer) => pointer,
                Some(name) => {
                    invalid!(self, loc, "called object '{}' is not a function or function pointer", self.text(name))
                }
                None => invalid!(self, loc, "called object is not a function or function pointer"),
            };
        };
        if !function.is_some_and(|function| self.convert_arguments(function, arguments, name, loc)) {
            return self.error_node(loc);
        }
        if !self.types().is_complete(result) && !self.types().is_void(result) {
            return invalid!(self, loc, "invalid use of undefined type {}", self.quoted(result));
        }
        let written_result =
            function.and_then(|function| self.types().prototype(function)).map(|prototype| prototype.result);
        if self.types().is_void(result) && written_result != Some(result) {
            violation!(self, loc, "function with qualified void return type called");
        }
        if let Some(value) = decl.and_then(|decl| self.folded_library_call(decl, arguments, result, loc)) {
            return self.with_traits(value, Traits::CALL_RESULT);
        }
        self.check_call(callee, arguments, loc);
        let list = self.list_of(arguments);
        self.node(ExprKind::Call(pointer, list), result, loc)
    }

    pub(crate) fn list_of(&mut self, exprs: &[Expr]) -> EntityList<Expr> {
        EntityList::from_slice(exprs, &mut self.unit.expr_lists)
    }

    /// Converts the arguments for a function of type `function`, and tells whether all is well.
    pub(crate) fn convert_arguments(
        &mut self,
        function: Type,
        arguments: &mut [Expr],
        name: Option<Name>,
        loc: Loc,
    ) -> bool {
        let TypeKind::Function(prototype) = self.kind_of(function) else { return false };
        let PrototypeData { params, is_variadic, .. } = &self.unit.types.prototypes[prototype];
        if let Some(count) = params.as_ref().map(|params| params.len())
            && (arguments.len() < count || arguments.len() > count && !is_variadic)
        {
            let (given, callee) =
                (arguments.len(), name.map(|name| format!(" '{}'", self.text(name))).unwrap_or_default());
            let (amount, least) =
                (if given < count { "few" } else { "many" }, if *is_variadic { "at least " } else { "" });
            let text = format!("too {amount} arguments to function{callee}; expected {least}{count}, have {given}");
            let mut message = Message::new(Severity::Error, loc, text);
            if let Some((decl, _)) = name.and_then(|name| self.scopes.decl(name)) {
                message = message.with_note(self.unit.decls[decl].loc, "declared here");
            }
            self.report(message);
            return false;
        }
        for (index, argument) in arguments.iter_mut().enumerate() {
            let param =
                self.unit.types.prototypes[prototype].params.as_ref().and_then(|params| params.get(index).copied());
            let loc = self.loc_of(*argument);
            *argument = match param {
                Some(ty) if !self.types().is_complete(ty) => {
                    invalid!(self, loc, "type of formal parameter {} is incomplete", index + 1)
                }
                Some(ty) => {
                    self.convert_as_assigned(*argument, ty.unqualified(), Destination::Argument(index, name), loc)
                }
                None => self.promote_argument(*argument),
            };
        }
        !arguments.iter().any(|&argument| self.is_erroneous(argument))
    }

    pub(crate) fn report_argument_count(&mut self, has_too_few: bool, name: Option<Name>, loc: Loc) {
        let name = name.map(|name| format!(" '{}'", self.text(name))).unwrap_or_default();
        error!(self, loc, "too {} arguments to function{name}", if has_too_few { "few" } else { "many" });
    }
}
