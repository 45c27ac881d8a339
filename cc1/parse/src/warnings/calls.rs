//! Arguments that the callee's attributes, or the C library, rule out.

use super::formats::{Dialect, FormatUse};
use crate::attributes::{Attribute, Attributed};
use crate::prelude::*;
use rucc_builtins::{BUILTIN_PREFIX, Builtin, BuiltinFunction, Library, Meaning};

impl Parser<'_> {
    /// The arguments have been converted.
    #[inline]
    pub(crate) fn check_call(&mut self, callee: Expr, arguments: &[Expr], loc: Loc) {
        if self.warns(Warning::Format) || self.warns(Warning::Nonnull) {
            self.check_by_attributes(callee, arguments, loc);
        }
        if self.warns(Warning::MemsetTransposedArgs) || self.warns(Warning::SizeofPointerMemaccess) {
            self.check_memory_size(callee, arguments, loc);
        }
    }

    /// The arguments have not been converted yet.
    pub(crate) fn check_absolute_value(&mut self, function: BuiltinFunction, name: Name, arguments: &[Expr], loc: Loc) {
        let (Meaning::Is(builtin @ (Builtin::Abs | Builtin::Fabs)), &[argument]) = (function.row.meaning, arguments)
        else {
            return;
        };
        let (types, ty) = (self.types(), self.type_of(argument));
        let is_unsigned =
            matches!(types.kind(ty), TypeKind::Integer { signed: false, .. }) && !self.is_bit_field(argument);
        let is_unsuited =
            if builtin == Builtin::Abs { types.is_float(ty) || is_unsigned } else { types.is_integer(ty) };
        if is_unsuited && self.is_evaluated() {
            warning!(
                self,
                [AbsoluteValue],
                loc,
                "'{}' does not suit an argument of type {}",
                self.text(name),
                self.quoted(ty)
            );
        }
    }

    fn check_by_attributes(&mut self, callee: Expr, arguments: &[Expr], loc: Loc) {
        let attributes = self.attributes_given_to(callee);
        let format = attributes.iter().find_map(|item| self.declared_format(item));
        if let Some(format) = format.or_else(|| self.library_format(callee)).filter(|_| self.warns(Warning::Format)) {
            self.check_format(format, arguments);
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let is_null =
                self.types().is_pointer(self.type_of(argument)) && self.literal_truth(argument) == Some(false);
            let forbids_null = |item: &Attributed| {
                let listed = self.arguments_of(item);
                item.attribute == Attribute::NonNull
                    && (listed.is_empty() || listed.iter().any(|&it| self.position(it) == Some(index)))
            };
            if is_null && self.is_evaluated() && attributes.iter().any(forbids_null) {
                warning!(self, [Nonnull], loc, "argument {} null where non-null expected", index + 1);
            }
        }
        if let Some(item) = attributes.iter().find(|item| item.attribute == Attribute::Sentinel) {
            let from_end = self.integer_argument(item, 0).unwrap_or(0);
            let sentinel = usize::try_from(from_end).ok().and_then(|from_end| arguments.iter().nth_back(from_end));
            if sentinel
                .is_some_and(|&it| self.types().is_arithmetic(self.type_of(it)) || self.string_literal_of(it).is_some())
            {
                warning!(self, [Format], loc, "missing sentinel in function call");
            }
        }
    }

    /// The index that an attribute's argument, which counts from 1, stands for.
    pub(super) fn position(&self, argument: Expr) -> Option<usize> {
        usize::try_from(self.folded_integer(argument)?).ok()?.checked_sub(1)
    }

    fn declared_format(&self, item: &Attributed) -> Option<FormatUse> {
        let dialect = match (item.attribute, self.attribute_name(item.word?)) {
            (Attribute::Format, b"printf" | b"gnu_printf") => Dialect::Printf,
            (Attribute::Format, b"scanf" | b"gnu_scanf") => Dialect::Scanf,
            _ => return None,
        };
        let &[format, first] = self.arguments_of(item) else { return None };
        Some(FormatUse { dialect, format: self.position(format)?, first_value: self.position(first) })
    }

    fn library_format(&self, callee: Expr) -> Option<FormatUse> {
        let data = &self.unit.decls[self.callee_decl(callee)?];
        let prototype = self.types().prototype(data.ty).filter(|_| data.builtin.is_some())?;
        let name = self.reader.names.bytes(data.name?);
        let name = name.strip_prefix(BUILTIN_PREFIX).unwrap_or(name);
        let dialect = match name.strip_suffix(b"_chk").unwrap_or(name) {
            name if name.ends_with(b"printf") => Dialect::Printf,
            name if name.ends_with(b"scanf") => Dialect::Scanf,
            _ => return None,
        };
        let count = prototype.params.as_ref()?.len();
        let format = count.checked_sub(if prototype.is_variadic { 1 } else { 2 })?;
        Some(FormatUse { dialect, format, first_value: prototype.is_variadic.then_some(count) })
    }

    fn check_memory_size(&mut self, callee: Expr, arguments: &[Expr], loc: Loc) {
        let builtin = self.callee_decl(callee).and_then(|decl| self.unit.decls[decl].builtin);
        let (
            Some(Builtin::Library(function @ (Library::Memset | Library::Memcpy | Library::Memmove | Library::Memcmp))),
            &[first, second, size],
        ) = (builtin, arguments)
        else {
            return;
        };
        let written = self.loc_of(size);
        if function == Library::Memset
            && self.integer_value(size) == Some(0)
            && self.integer_value(second) != Some(0)
            && !self.is_from_macro(written)
            && self.measured_by(size).is_none()
        {
            warning!(
                self,
                [MemsetTransposedArgs],
                loc,
                "'memset' used with constant zero length; are its arguments transposed?"
            );
        }
        let variable =
            |expr| if let ExprKind::Name(decl) = self.expr_kind(self.unconverted(expr)) { Some(decl) } else { None };
        if let Some(measured) = self.measured_by(size).and_then(variable)
            && self.types().is_pointer(self.unit.decls[measured].ty)
            && [first, second].into_iter().any(|pointer| variable(pointer) == Some(measured))
        {
            warning!(
                self,
                [SizeofPointerMemaccess],
                written,
                "the size is that of the pointer '{}', not of what it points to",
                self.name_of(measured)
            );
        }
    }
}
