//! The attributes that each declaration, tagged type and member was given, for the checks that ask about them later.

use super::{Attribute, AttributeList, Attributed};
use crate::prelude::*;

/// Each redeclaration adds its attributes again, and looking through them all at each call would be quadratic.
const MOST_REMEMBERED: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Bearer {
    Decl(Decl),
    /// A canonical type.
    Type(Type),
    /// By the place of its declaration.
    Member(Loc),
}

#[derive(Default)]
pub(crate) struct History {
    /// Each with the index of its bearer's previous one.
    items: Vec<(Attributed, Option<u32>)>,
    latest: FxHashMap<Bearer, Option<u32>>,
    /// Some tagged type or member is deprecated or unavailable.
    has_withdrawn_part: bool,
}

impl History {
    pub fn add(&mut self, bearer: Bearer, list: &[Attributed]) {
        if list.is_empty() {
            return;
        }
        let latest = self.latest.entry(bearer).or_default();
        for &item in list {
            self.items.push((item, latest.replace(self.items.len() as u32)));
            self.has_withdrawn_part |= item.withdraws() && !matches!(bearer, Bearer::Decl(_));
        }
    }

    /// The latest first.
    pub fn of(&self, bearer: Bearer) -> impl Iterator<Item = &Attributed> {
        let item = |index: Option<u32>| self.items.get(index? as usize);
        std::iter::successors(item(self.latest.get(&bearer).copied().flatten()), move |(_, earlier)| item(*earlier))
            .map(|(item, _)| item)
            .take(MOST_REMEMBERED)
    }
}

impl Attributed {
    fn withdraws(&self) -> bool {
        matches!(self.attribute, Attribute::Deprecated | Attribute::Unavailable)
    }
}

impl Parser<'_> {
    /// The attributes of a type: those of its typedef and of its definition.
    pub(crate) fn attributes_given_to_type(&self, ty: Type) -> AttributeList {
        let typedef = self.types().typedef(ty).map(Bearer::Decl);
        let bearers = typedef.into_iter().chain([Bearer::Type(self.types().canonical(ty))]);
        bearers.flat_map(|bearer| self.history.of(bearer)).copied().collect()
    }

    /// The attributes of what an expression names, and of its type.
    pub(crate) fn attributes_given_to(&self, expr: Expr) -> AttributeList {
        let bearer = match (self.expr_kind(expr), self.field_of(expr)) {
            (ExprKind::Name(decl), _) => Some(Bearer::Decl(decl)),
            (_, Some(field)) => Some(Bearer::Member(field.loc)),
            (ExprKind::AddressOf(inner) | ExprKind::Deref(inner), _) if self.is_callable(inner) => {
                return self.attributes_given_to(inner);
            }
            _ => None,
        };
        let mut list: AttributeList = bearer.into_iter().flat_map(|bearer| self.history.of(bearer)).copied().collect();
        list.extend(self.attributes_given_to_type(self.type_of(expr)));
        list
    }

    fn is_callable(&self, expr: Expr) -> bool {
        let ty = self.type_of(expr);
        self.types().is_function(self.types().pointee(ty).unwrap_or(ty))
    }

    /// What `copy` stands for: the attributes of its argument that do not concern linkage, visibility or inlining.
    pub(super) fn copied_attributes(&self, copy: &Attributed) -> AttributeList {
        use Attribute::*;
        let mut source = self.arguments_of(copy)[0];
        if let ExprKind::AddressOf(inner) = self.expr_kind(source) {
            source = inner;
        }
        let mut list = self.attributes_given_to(source);
        if let Some(target) = self.types().pointee(self.type_of(source)) {
            list.extend(self.attributes_given_to_type(target));
        }
        list.retain(|item| {
            let is_of_symbol = matches!(item.attribute, Alias | Ifunc | Visibility | Weak | WeakRef | Symver);
            let is_of_inlining = matches!(item.attribute, AlwaysInline | GnuInline | NoInline | NoIpa);
            !(is_of_symbol || is_of_inlining || item.withdraws() || matches!(item.attribute, VectorSize | Mode))
        });
        list.into_iter().rev().map(|item| Attributed { loc: copy.loc, ..item }).collect()
    }

    /// Whether `given` is the attribute `wanted`, with its arguments if it has any.
    pub(crate) fn answers_to(&self, given: &Attributed, wanted: &Attributed) -> bool {
        let text = |argument| self.string_literal_of(argument).map(|string| self.unit.text(string));
        let is_same = |(&left, &right): (&Expr, &Expr)| {
            (self.folded_integer(left), text(left)) == (self.folded_integer(right), text(right))
        };
        let word = |item: &Attributed| item.word.map(|word| self.attribute_name(word));
        let (arguments, asked) = (self.arguments_of(given), self.arguments_of(wanted));
        let is_bare = wanted.word.is_none() && asked.is_empty();
        let agrees = match given.attribute {
            Attribute::NonNull => {
                arguments.is_empty() || asked.iter().all(|asked| arguments.iter().any(|given| is_same((given, asked))))
            }
            _ => {
                word(given) == word(wanted)
                    && arguments.len() == asked.len()
                    && arguments.iter().zip(asked).all(is_same)
            }
        };
        self.attribute_name(given.name) == self.attribute_name(wanted.name) && (is_bare || agrees)
    }

    /// Reports the use of a member or a tagged type that is deprecated or unavailable.
    #[inline]
    pub(crate) fn note_use_of_part(&mut self, bearer: Bearer, name: Option<Name>, loc: Loc) {
        if self.history.has_withdrawn_part {
            self.report_withdrawn(bearer, name, loc);
        }
    }

    pub(crate) fn report_withdrawn(&mut self, bearer: Bearer, name: Option<Name>, loc: Loc) {
        let withdrawals = self.history.of(bearer).filter(|item| item.withdraws());
        let Some(item) = withdrawals.min_by_key(|item| item.attribute == Attribute::Deprecated) else { return };
        let severity = match item.attribute {
            Attribute::Unavailable => Severity::Error,
            _ => Severity::Warning(Some(Warning::DeprecatedDeclarations)),
        };
        let reason = self.arguments_of(item).first().and_then(|&text| self.string_literal_of(text));
        let reason =
            reason.map(|text| format!(": {}", String::from_utf8_lossy(self.unit.text(text)))).unwrap_or_default();
        let text = format!("'{}' is {}{reason}", self.text_or_anonymous(name), self.attribute_text(item.name));
        let declared = match bearer {
            Bearer::Decl(decl) => self.unit.decls[decl].loc,
            Bearer::Member(declared) => declared,
            Bearer::Type(_) => item.loc,
        };
        self.report(Message::new(severity, loc, text).with_note(declared, "declared here"));
    }
}
