//! Makes a type from specifiers and a declarator, and checks each step.

use super::declarators::{Bound, Declarator, Derivation};
use super::parameters::ParameterList;
use super::specifiers::{Position, Specifiers};
use crate::NESTING_LIMIT;
use crate::prelude::*;

pub(crate) const LARGEST_OBJECT: u64 = i64::MAX as u64;

pub(super) struct Derived {
    pub ty: Type,
    /// Evaluates the array lengths.
    pub effects: Option<Expr>,
    /// For a parameter declared as an array, what stands in the brackets.
    pub array_qualifiers: Qualifiers,
    pub has_star_bound: bool,
}

/// What is being declared, for messages.
#[derive(Clone, Copy)]
struct Subject {
    name: Option<Name>,
    loc: Loc,
    position: Position,
}

impl Parser<'_> {
    /// Also adds the specifiers' attributes to the declarator's.
    pub(super) fn derive(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
        position: Position,
    ) -> Derived {
        let subject = Subject { name: declarator.name, loc: declarator.loc, position };
        if specifiers.is_implicit_int {
            self.report_implicit_int(declarator.loc, |parser| match subject.name {
                Some(name) if declarator.is_function() && parser.at(TokenKind::LeftBrace) => {
                    format!("return type of '{}' defaults to 'int'", parser.text(name))
                }
                Some(name) => format!("type defaults to 'int' in declaration of '{}'", parser.text(name)),
                None => "type defaults to 'int' in type name".to_owned(),
            });
        }
        let mut derived = Derived {
            ty: specifiers.ty,
            effects: specifiers.effects,
            array_qualifiers: Qualifiers::empty(),
            has_star_bound: false,
        };
        if specifiers.is_inferred {
            error!(self, specifiers.loc, "'__auto_type' or 'auto' requires an initialized data declaration");
            derived.ty = Type::ERROR;
        }
        for (index, derivation) in declarator.derivations.iter().enumerate().rev() {
            derived.ty = match *derivation {
                Derivation::Pointer { qualifiers, align, loc } => {
                    let pointer = self.unit.types.pointer_to(derived.ty);
                    let pointer = align.map_or(pointer, |align| self.unit.types.aligned(pointer, align));
                    self.qualify(pointer, qualifiers, loc)
                }
                Derivation::Array { bound, qualifiers, is_static, loc } => {
                    if index == 0 && position == Position::Parameter {
                        derived.array_qualifiers = qualifiers;
                    } else if is_static || !qualifiers.is_empty() {
                        error!(self, subject.loc, "static or type qualifiers in non-parameter array declarator");
                    }
                    self.array_type(&mut derived, bound, subject, loc)
                }
                Derivation::Function(ref parameters) => self.function_type(derived.ty, parameters, subject),
            };
            if self.types().depth(derived.ty) > NESTING_LIMIT {
                self.too_deep(subject.loc);
                derived.ty = Type::ERROR;
            }
        }
        if !specifiers.attributes.is_empty() {
            declarator.attributes.insert_from_slice(0, &specifiers.attributes);
        }
        derived.ty = self.apply_type_attributes(derived.ty, &declarator.attributes);
        derived
    }

    /// A use of something that C99 removed, which C89 lets pass unless the warning is asked for.
    pub(crate) fn report_removed_feature(&mut self, warning: Warning, loc: Loc, text: impl FnOnce(&Self) -> String) {
        if self.is_since(Standard::C99) {
            report!(self, Severity::Required(Some(warning)), loc, "{}", text(self));
        } else if self.options.warnings.requested(warning) == Some(true) {
            report!(self, Severity::Warning(Some(warning)), loc, "{}", text(self));
        }
    }

    pub(super) fn report_implicit_int(&mut self, loc: Loc, text: impl FnOnce(&Self) -> String) {
        self.report_removed_feature(Warning::ImplicitInt, loc, text);
    }

    fn describe(&self, subject: Subject) -> String {
        subject.name.map_or_else(|| "type name".to_owned(), |name| format!("'{}'", self.text(name)))
    }

    fn describe_array(&self, subject: Subject) -> String {
        subject.name.map_or_else(|| "unnamed array".to_owned(), |name| format!("array '{}'", self.text(name)))
    }

    fn array_type(&mut self, derived: &mut Derived, bound: Bound, subject: Subject, bracket: Loc) -> Type {
        let (element, loc) = (derived.ty, subject.loc);
        let length = match bound {
            Bound::Absent => ArrayLength::Unknown,
            Bound::Star if self.scopes.kind() == ScopeKind::Prototype => {
                derived.has_star_bound = true;
                ArrayLength::Unspecified
            }
            Bound::Star => {
                error!(self, bracket, "'[*]' not allowed in other than function prototype scope");
                return Type::ERROR;
            }
            Bound::Given(length) if self.is_erroneous(length) => return Type::ERROR,
            Bound::Given(length) => self.array_length(length, subject, &mut derived.effects),
        };
        let size = self.types().size(element);
        match self.kind_of(element) {
            TypeKind::Void => error!(self, loc, "declaration of {} as array of voids", self.describe(subject)),
            TypeKind::Function(_) => {
                error!(self, loc, "declaration of {} as array of functions", self.describe(subject))
            }
            _ if !self.types().is_complete(element) => {
                error!(self, loc, "array type has incomplete element type {}", self.quoted(element))
            }
            _ if size.is_some_and(|size| size % u64::from(self.types().align(element)) != 0) => {
                error!(self, loc, "alignment of array elements is greater than element size");
            }
            _ => {
                if self.types().record(element).is_some_and(|record| record.is_flexible) {
                    pedantic!(self, loc, "invalid use of structure with flexible array member");
                }
                let array = self.unit.types.array_of(element, length);
                if self.types().size(array).is_none_or(|size| size <= LARGEST_OBJECT) {
                    return array;
                }
                error!(
                    self,
                    loc,
                    "size of {} exceeds maximum object size '{LARGEST_OBJECT}'",
                    self.describe_array(subject)
                );
            }
        }
        Type::ERROR
    }

    fn array_length(&mut self, length: Expr, subject: Subject, effects: &mut Option<Expr>) -> ArrayLength {
        let loc = subject.loc;
        if !self.types().is_integer(self.type_of(length)) {
            error!(self, loc, "size of {} has non-integer type", self.describe_array(subject));
            return ArrayLength::Fixed(1);
        }
        let is_proper = self.is_integer_constant_expression(length);
        let must_be_constant =
            self.at_file_scope() || subject.position == Position::Member && self.functions.is_empty();
        match self.folded_integer(length) {
            Some(..0) => error!(self, loc, "size of {} is negative", self.describe_array(subject)),
            Some(count) if count > LARGEST_OBJECT.into() => {
                error!(self, loc, "size of {} is too large", self.describe_array(subject))
            }
            Some(count) => {
                if !is_proper && must_be_constant {
                    violation!(self, loc, "variably modified {} at file scope", self.describe(subject));
                }
                if count == 0 {
                    pedantic!(self, loc, "ISO C forbids zero-size {}", self.describe_array(subject));
                }
                if is_proper {
                    self.check_no_overflow(length);
                }
                if is_proper || must_be_constant {
                    return ArrayLength::Fixed(count as u64);
                }
                return self.variable_length(length, subject, effects);
            }
            None => return self.variable_length(length, subject, effects),
        }
        ArrayLength::Fixed(1)
    }

    fn variable_length(&mut self, length: Expr, subject: Subject, effects: &mut Option<Expr>) -> ArrayLength {
        if !self.is_since(Standard::C99)
            && self.is_strict()
            && self.options.warnings.requested(Warning::Vla) != Some(false)
        {
            violation!(self, subject.loc, "ISO C90 forbids variable length {}", self.describe_array(subject));
        } else if !self.context.is_extension {
            warning!(self, [Vla], subject.loc, "variable length {} is used", self.describe_array(subject));
        }
        let length = self.convert(length, Type::SIZE);
        let (local, assignment) = self.saved(length);
        *effects = self.sequence(*effects, Some(assignment));
        ArrayLength::Variable(local)
    }

    fn function_type(&mut self, mut result: Type, parameters: &ParameterList, subject: Subject) -> Type {
        let wrong_kind = match self.kind_of(result) {
            TypeKind::Function(_) => Some("a function"),
            TypeKind::Array(..) => Some("an array"),
            _ => None,
        };
        if let Some(kind) = wrong_kind {
            error!(self, subject.loc, "{} declared as function returning {kind}", self.describe(subject));
            result = Type::ERROR;
        }
        self.check_function_declarator(result, parameters.is_prototype, subject.loc);
        if self.is_since(Standard::C11) {
            result = result.only_atomic();
        }
        let unqualified = |&decl: &Decl| self.unit.decls[decl].ty.only_atomic();
        let params = parameters.is_prototype.then(|| parameters.decls.iter().map(unqualified).collect());
        self.unit.types.function(PrototypeData {
            result,
            params,
            is_variadic: parameters.is_variadic,
            is_ms_abi: false,
        })
    }
}
