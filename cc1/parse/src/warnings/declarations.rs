//! Declarations that hide others or leave something out.

use crate::prelude::*;

/// The first thing of each kind that an initializer leaves out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Omissions {
    pub braces: Option<Loc>,
    /// With the record and the field's name.
    pub field: Option<(Loc, Type, Option<Name>)>,
}

/// The index, the length and the place of each parameter that is written as an array of constant length.
pub(crate) type ArrayBounds = Vec<(usize, u64, Loc)>;

impl Parser<'_> {
    /// Compares a function's declaration with its first one that gave lengths.
    pub(crate) fn check_array_parameters(&mut self, function: Decl, bounds: &ArrayBounds) {
        if bounds.is_empty() || !self.warns(Warning::ArrayParameter) {
            return;
        }
        for (index, earlier, _) in self.array_bounds.entry(function).or_insert_with(|| bounds.clone()).clone() {
            if let Some(&(_, length, loc)) = bounds.iter().find(|bound| bound.0 == index && bound.1 != earlier) {
                warning!(
                    self,
                    [ArrayParameter],
                    loc,
                    "argument {} has length {length}, but was declared with {earlier}",
                    index + 1
                );
            }
        }
    }
    pub(crate) fn warn_of_omissions(&mut self, omissions: Omissions) {
        if let Some(loc) = omissions.braces {
            warning!(self, [MissingBraces], loc, "missing braces around initializer");
        }
        if let Some((loc, record, name)) = omissions.field {
            warning!(
                self,
                [MissingFieldInitializers],
                loc,
                "missing initializer for field '{}' of {}",
                self.text_or_anonymous(name),
                self.quoted(record)
            );
        }
    }

    /// Before a parameter or another name without linkage enters its scope.
    #[inline]
    pub(crate) fn check_shadowing(&mut self, name: Name, ty: Type, loc: Loc) {
        if !self.warns(Warning::Shadow) || self.scopes.decl_here(name).is_some() {
            return;
        }
        let Some((hidden, _)) = self.scopes.decl(name) else { return };
        let DeclData { flags, function, ty: hidden_type, loc: hidden_loc, .. } = self.unit.decls[hidden];
        let is_callable = self.types().is_function(self.types().pointee(ty).unwrap_or(ty));
        if self.types().is_function(hidden_type) && !is_callable || self.reader.places.in_system_header(hidden_loc) {
            return;
        }
        let what = match function {
            _ if flags.contains(DeclFlags::PARAMETER) => "a parameter",
            Some(_) => "a previous local",
            None => "a global declaration",
        };
        let text = format!("declaration of '{}' shadows {what}", self.text(name));
        self.report_conflict(Severity::Warning(Some(Warning::Shadow)), loc, text, hidden);
    }

    pub(crate) fn check_function_declarator(&mut self, result: Type, is_prototype: bool, loc: Loc) {
        if (result.is_const() || result.is_volatile()) && !self.types().is_void(result) {
            warning!(self, [IgnoredQualifiers], loc, "type qualifiers ignored on function return type");
        }
        // A definition is checked on its own, since an earlier prototype excuses it.
        if !is_prototype && !self.at(TokenKind::LeftBrace) && !self.starts_specifiers(self.token) {
            warning!(self, [StrictPrototypes], loc, "function declaration isn't a prototype");
        }
    }

    pub(crate) fn check_old_style_definition(&mut self, earlier: Type, loc: Loc) {
        if self.is_since(Standard::C23) && self.options.warnings.requested(Warning::OldStyleDefinition).is_none() {
            violation!(self, loc, "C23 has no old-style function definitions");
        }
        warning!(self, [OldStyleDefinition], loc, "old-style function definition");
        if self.types().prototype(earlier).is_none_or(|earlier| earlier.params.is_none()) {
            warning!(self, [StrictPrototypes], loc, "function declaration isn't a prototype");
        }
    }

    /// Before a declaration with linkage is merged with any earlier ones.
    pub(crate) fn check_linked_declaration(&mut self, name: Name, ty: Type, is_plain_definition: bool, loc: Loc) {
        if !self.at_file_scope() {
            warning!(self, [NestedExterns], loc, "nested extern declaration of '{}'", self.text(name));
        }
        if !is_plain_definition || !self.types().is_function(ty) {
            return;
        }
        if self.is_hosted_main(name) {
            return self.check_main(ty, loc);
        }
        let earlier = self.scopes.linked(name).and_then(|earlier| self.types().prototype(self.unit.decls[earlier].ty));
        if earlier.is_none_or(|earlier| earlier.params.is_none()) && self.warns(Warning::MissingPrototypes) {
            warning!(self, [MissingPrototypes], loc, "no previous prototype for '{}'", self.text(name));
        } else if earlier.is_none() {
            warning!(self, [MissingDeclarations], loc, "no previous declaration for '{}'", self.text(name));
        }
    }

    /// `earlier` is declared again without being defined.
    pub(crate) fn check_redundant_declaration(&mut self, earlier: Decl, loc: Loc) {
        if self.warns(Warning::RedundantDecls) && !self.unit.decls[earlier].flags.contains(DeclFlags::IMPLICIT) {
            let text = format!("redundant redeclaration of '{}'", self.name_of(earlier));
            self.report_conflict(Severity::Warning(Some(Warning::RedundantDecls)), loc, text, earlier);
        }
    }

    fn check_main(&mut self, ty: Type, loc: Loc) {
        let types = self.types();
        let Some(main) = types.prototype(ty).filter(|_| self.warns(Warning::Main)) else { return };
        let is_int = |ty| types.compatible_unqualified(ty, Type::INT);
        let is_list = |ty| {
            types
                .pointee(ty)
                .and_then(|text| types.pointee(text))
                .is_some_and(|character| types.canonical(character) == self.plain_char)
        };
        let problem = match main.params.as_deref().unwrap_or_default() {
            _ if !is_int(main.result) => "return type of 'main' is not 'int'",
            [count, ..] if !is_int(*count) => "first argument of 'main' should be 'int'",
            [_] | [_, _, _, _, ..] => "'main' takes only zero or two arguments",
            [_, lists @ ..] if !lists.iter().copied().all(is_list) => "later arguments of 'main' should be 'char **'",
            _ => return,
        };
        violation!(self, [Main], loc, "{problem}");
    }
}
