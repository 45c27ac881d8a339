//! The calls of library functions that gcc folds at every level, and even in constant expressions.

use crate::prelude::*;
use rucc_builtins::{BUILTIN_PREFIX, Builtin, BuiltinFunction, Library};
use rucc_modes::Mode;
use rucc_tree::constant::{evaluate, math};

impl Parser<'_> {
    pub(crate) fn folded_library_call(&mut self, decl: Decl, arguments: &[Expr], ty: Type, loc: Loc) -> Option<Expr> {
        let Builtin::Library(function) = self.unit.decls[decl].builtin? else { return None };
        let text =
            |argument: Expr| self.unit.strings[self.string_literal_of(argument)?].split(|&byte| byte == 0).next();
        let value = match (function, arguments) {
            (Library::Strlen, &[string]) => text(string)?.len() as i128,
            (Library::Strcmp, &[left, right]) => text(left)?.cmp(text(right)?) as i128,
            _ => return self.folded_math_call(decl, arguments, ty, loc),
        };
        Some(self.integer(value, ty, loc))
    }

    fn folded_math_call(&mut self, decl: Decl, arguments: &[Expr], ty: Type, loc: Loc) -> Option<Expr> {
        let (types, quad) = (self.types(), Mode::TF.format());
        let DeclData { name, flags, ty: declared, .. } = self.unit.decls[decl];
        let is_prototyped = types.prototype(declared)?.params.is_some();
        if !is_prototyped || !types.is_float(self.type_of(*arguments.first()?)) || flags.contains(DeclFlags::DEFINED) {
            return None;
        }
        let real = |&argument: &Expr| {
            let is_known = self.is_literal(argument) || self.context.needs_constant;
            match is_known.then(|| evaluate(&self.unit, argument))?? {
                Constant::Float(bits) => Some((bits, types.mode(self.type_of(argument)).format())),
                Constant::Integer(value) => Some((quad.convert_integer(value as u128, true).bits, quad)),
                _ => None,
            }
        };
        let reals: Vec<_> = arguments.iter().map(real).collect::<Option<_>>()?;
        let name = self.reader.names.bytes(name?);
        let prefixed = [BUILTIN_PREFIX, name.strip_prefix(BUILTIN_PREFIX).unwrap_or(name)].concat();
        let function = BuiltinFunction::named(&prefixed, self.options)?.row.name;
        let result = math::evaluate(function, &reals, if types.is_float(ty) { types.mode(ty).format() } else { quad })?;
        let value = if types.is_float(ty) {
            self.may_fold_despite(result.status).then_some(Constant::Float(result.bits))?
        } else {
            let whole = quad.to_integer(result.bits, types.precision(ty), true);
            whole.status.is_empty().then_some(Constant::Integer(whole.bits as i128))?
        };
        let value = self.literal(&value, ty, loc);
        // Only a call by a `__builtin_` name, whose declaration no scope shows, passes for a constant expression.
        let is_hidden = self.builtins.hidden.get(&self.unit.decls[decl].name?) == Some(&decl);
        Some(self.with_traits(value, if is_hidden { Traits::NOT_INTEGER_CONSTANT } else { Traits::VARIABLE }))
    }
}
