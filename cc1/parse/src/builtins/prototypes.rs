//! Makes types from the prototypes in the table of builtins.

use crate::prelude::*;
use rucc_builtins::{BuiltinFunction, Family};

impl Parser<'_> {
    /// `None` for a builtin that takes arguments of many types.
    pub(super) fn builtin_type(&mut self, BuiltinFunction { row, suffix }: BuiltinFunction) -> Option<Type> {
        let mut float = |kind| self.unit.types.intern(TypeKind::Float(kind));
        let chosen = match (row.family, suffix) {
            _ if row.prototype.is_empty() => return None,
            (Family::Integers, "") => Type::INT,
            (Family::Integers, "ll") => Type::LONG_LONG,
            (Family::Integers, _) => Type::LONG,
            (_, "f") => Type::FLOAT,
            (_, "l") => Type::LONG_DOUBLE,
            (_, "f16") => float(FloatKind::Float16),
            (_, "f32") => float(FloatKind::Float32),
            (_, "f64") => float(FloatKind::Float64),
            (_, "f32x") => float(FloatKind::Float32x),
            (_, "f64x") => float(FloatKind::Float64x),
            (_, "f128" | "q") => Type::FLOAT128,
            _ => Type::DOUBLE,
        };
        Some(self.prototype_from_text(row.prototype, chosen))
    }

    /// `chosen` is the type that `T` stands for.
    pub(super) fn prototype_from_text(&mut self, text: &'static str, chosen: Type) -> Type {
        if let Some(&ty) = self.builtins.prototypes.get(&(text, chosen)) {
            return ty;
        }
        let (result, params) = text.trim_end_matches(')').split_once('(').expect("a prototype has parentheses");
        let named = params.split(", ").filter(|param| !matches!(*param, "" | "..."));
        let prototype = PrototypeData {
            result: self.type_from_text(result, chosen),
            params: Some(named.map(|param| self.type_from_text(param, chosen)).collect()),
            is_variadic: params.ends_with("..."),
            is_ms_abi: false,
        };
        let ty = self.unit.types.function(prototype);
        *self.builtins.prototypes.entry((text, chosen)).or_insert(ty)
    }

    fn type_from_text(&mut self, text: &str, chosen: Type) -> Type {
        if let Some(target) = text.strip_suffix('*') {
            let target = self.type_from_text(target, chosen);
            return self.unit.types.pointer_to(target);
        }
        for (word, qualifier) in [("const ", Qualifiers::CONST), ("volatile ", Qualifiers::VOLATILE)] {
            if let Some(rest) = text.strip_prefix(word) {
                let ty = self.type_from_text(rest, chosen);
                return self.unit.types.qualified(ty, qualifier);
            }
        }
        if let Some((lanes, element)) = text.strip_prefix("vector").and_then(|rest| rest.split_once(' ')) {
            let (element, lanes) = (self.type_from_text(element, chosen), lanes.parse().expect("a count of lanes"));
            return self.unit.types.intern(TypeKind::Vector { element, lanes });
        }
        match text {
            "T" => chosen,
            "complex T" => self.complex_of(chosen),
            "unsigned T" if let TypeKind::Integer { rank, .. } = self.kind_of(chosen) => Type::integer(rank, false),
            "void" | "any" => Type::VOID,
            "function" => self.unit.types.function(PrototypeData::unspecified(Type::VOID)),
            "bool" => Type::BOOL,
            "char" => self.plain_char,
            "unsigned char" => Type::UNSIGNED_CHAR,
            "short" => Type::SHORT,
            "unsigned short" => Type::UNSIGNED_SHORT,
            "int" => Type::INT,
            "unsigned" => Type::UNSIGNED,
            "long" => Type::LONG,
            "size_t" => Type::SIZE,
            "long long" => Type::LONG_LONG,
            "unsigned long long" => Type::UNSIGNED_LONG_LONG,
            "unsigned __int128" => Type::UNSIGNED_INT128,
            "float" => Type::FLOAT,
            "double" => Type::DOUBLE,
            "long double" => Type::LONG_DOUBLE,
            "va_list" => self.unit.types.pointer_to(self.builtins.va_record),
            _ => unreachable!("the table of builtins names an unknown type, {text}"),
        }
    }

    /// Whether a function declared with type `declared` takes and gives what one of type `expected` does.
    pub(super) fn passes_alike(&self, declared: Type, expected: Type) -> bool {
        let types = self.types();
        let (Some(declared), Some(expected)) = (types.prototype(declared), types.prototype(expected)) else {
            return false;
        };
        let alike = |(&left, &right): (&Type, &Type)| {
            types.mode(left) == types.mode(right) && types.is_pointer(left) == types.is_pointer(right)
        };
        let params_agree = match (&declared.params, &expected.params) {
            (Some(left), Some(right)) => {
                left.len() == right.len()
                    && declared.is_variadic == expected.is_variadic
                    && left.iter().zip(right).all(alike)
            }
            _ => true,
        };
        params_agree && alike((&declared.result, &expected.result)) && !declared.is_ms_abi
    }
}
