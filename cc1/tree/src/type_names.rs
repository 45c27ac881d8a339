//! Spells types as gcc does in its messages.

use crate::*;
use rucc_tokens::{Name, Names};

/// Past this many bytes a spelling is cut short, since typedefs can make it exponentially long.
const LONGEST_SPELLING: usize = 2000;

#[derive(Clone, Copy)]
pub struct TypeNames<'a> {
    unit: &'a Unit,
    names: &'a Names,
    keeps_typedefs: bool,
}

impl<'a> TypeNames<'a> {
    pub fn new(unit: &'a Unit, names: &'a Names) -> Self {
        Self { unit, names, keeps_typedefs: true }
    }

    pub fn without_typedefs(self) -> Self {
        Self { keeps_typedefs: false, ..self }
    }

    /// `'size_t' {aka 'long unsigned int'}`.
    pub fn quoted(self, ty: Type) -> String {
        let (written, resolved) = (self.spell(ty), self.without_typedefs().spell(ty));
        if written == resolved || resolved.contains("<anonymous>") {
            format!("'{written}'")
        } else {
            format!("'{written}' {{aka '{resolved}'}}")
        }
    }

    pub fn spell(self, ty: Type) -> String {
        self.declaration(ty, "")
    }

    /// A declaration of `name` with this type.
    pub fn declaration(self, ty: Type, name: &str) -> String {
        self.wrap_declarator(ty, name.to_owned(), &mut LONGEST_SPELLING.clone())
    }

    fn wrap_declarator(self, ty: Type, mut declarator: String, budget: &mut usize) -> String {
        let Some(left) = budget.checked_sub(4) else { return "...".to_owned() };
        *budget = left;
        let typedef = self.typedef_name(ty);
        let kind = self.unit.types.kind(ty);
        if typedef.is_none()
            && matches!(kind, TypeKind::Array(..) | TypeKind::Function(_))
            && declarator.starts_with('*')
        {
            declarator = format!("({declarator})");
        }
        let (specifier, qualifiers) = match (typedef, kind) {
            (Some((name, implied)), _) => (self.names.text(name).into_owned(), ty.qualifiers() - implied),
            (_, TypeKind::Pointer(target)) => {
                let qualifiers = spell_qualifiers(ty.qualifiers());
                let gap = if qualifiers.is_empty() { "" } else { " " };
                return self.wrap_declarator(
                    target,
                    format!("*{gap}{qualifiers}{declarator}").trim_end().to_owned(),
                    budget,
                );
            }
            (_, TypeKind::Array(element, length)) => {
                let length = match length {
                    ArrayLength::Unknown => String::new(),
                    ArrayLength::Fixed(length) => length.to_string(),
                    ArrayLength::Variable(_) | ArrayLength::Unspecified => "*".to_owned(),
                };
                return self.wrap_declarator(element, format!("{declarator}[{length}]"), budget);
            }
            (_, TypeKind::Function(prototype)) => {
                let prototype = &self.unit.types.prototypes[prototype];
                let declarator = format!("{declarator}({})", self.parameters(prototype, budget));
                return self.wrap_declarator(prototype.result, declarator, budget);
            }
            _ => (self.specifier(kind), ty.qualifiers()),
        };
        let is_suffix = declarator.is_empty() || declarator.starts_with(['[', '(']) && !declarator.starts_with("(*");
        format!("{}{specifier}{}{declarator}", spell_qualifiers(qualifiers), if is_suffix { "" } else { " " })
    }

    /// The typedef that stands for `ty`, and the qualifiers that it brings along.
    fn typedef_name(self, ty: Type) -> Option<(Name, Qualifiers)> {
        let decl = &self.unit.decls[self.unit.types.typedef(ty).filter(|_| self.keeps_typedefs)?];
        ty.qualifiers().contains(decl.ty.qualifiers()).then_some((decl.name?, decl.ty.qualifiers()))
    }

    fn parameters(self, prototype: &PrototypeData, budget: &mut usize) -> String {
        let Some(params) = &prototype.params else { return String::new() };
        let mut spellings: Vec<_> =
            params.iter().map(|&param| self.wrap_declarator(param, String::new(), budget)).collect();
        if prototype.is_variadic {
            spellings.push("...".to_owned());
        }
        if spellings.is_empty() { "void".to_owned() } else { spellings.join(", ") }
    }

    fn specifier(self, kind: TypeKind) -> String {
        let tagged = |keyword, tag: Option<Name>| {
            format!("{keyword} {}", tag.map_or("<anonymous>".into(), |tag| self.names.text(tag)))
        };
        let word = match kind {
            TypeKind::Void => "void",
            TypeKind::Bool => "_Bool",
            TypeKind::Char { .. } => "char",
            TypeKind::Nullptr => "nullptr_t",
            TypeKind::Integer { rank, signed } => {
                let [plain, unsigned] = match rank {
                    IntegerRank::Char => ["signed char", "unsigned char"],
                    IntegerRank::Short => ["short int", "short unsigned int"],
                    IntegerRank::Int => ["int", "unsigned int"],
                    IntegerRank::Long => ["long int", "long unsigned int"],
                    IntegerRank::LongLong => ["long long int", "long long unsigned int"],
                    IntegerRank::Int128 => ["__int128", "__int128 unsigned"],
                };
                if signed { plain } else { unsigned }
            }
            TypeKind::Float(FloatKind::Float) => "float",
            TypeKind::Float(FloatKind::Double) => "double",
            TypeKind::Float(FloatKind::LongDouble) => "long double",
            TypeKind::Float(kind) => return format!("_{kind:?}"),
            TypeKind::BitInt { bits, signed } => {
                return format!("{}_BitInt({bits})", if signed { "" } else { "unsigned " });
            }
            TypeKind::Complex(part) => return format!("complex {}", self.spell(part)),
            TypeKind::Vector { element, lanes } => return format!("__vector({lanes}) {}", self.spell(element)),
            TypeKind::Enum(id) => return tagged("enum", self.unit.types.enums[id].tag),
            TypeKind::Record(id) => {
                let record = &self.unit.types.records[id];
                return tagged(if record.is_union { "union" } else { "struct" }, record.tag);
            }
            TypeKind::Error | TypeKind::Pointer(_) | TypeKind::Array(..) | TypeKind::Function(_) => "<type-error>",
        };
        word.to_owned()
    }
}

/// Each qualifier, followed by a space.
pub fn spell_qualifiers(qualifiers: Qualifiers) -> String {
    let words = [
        (Qualifiers::ATOMIC, "_Atomic "),
        (Qualifiers::CONST, "const "),
        (Qualifiers::VOLATILE, "volatile "),
        (Qualifiers::RESTRICT, "restrict "),
    ];
    words.into_iter().filter(|&(qualifier, _)| qualifiers.contains(qualifier)).map(|(_, word)| word).collect()
}
