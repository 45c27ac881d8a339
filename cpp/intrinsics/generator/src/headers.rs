//! Writes the headers.
//!
//! An instruction is a macro that names its builtin, which costs next to nothing to read or to call. An expression is
//! an inline function, or a macro if it must pass on a constant or is marked as one.

use crate::row::BUILTIN_PREFIX;
use crate::{Base, Body, Description, Header, Intrinsic, Operand};

/// The table of names and texts. Each text ends as the preprocessor's lexer needs.
pub fn to_rust(description: &Description) -> String {
    let row = |header: &Header| format!("({:?}, {:?}),\n", header.name, text(header, description) + "\n\0\0\0");
    let rows: String = description.headers.iter().map(row).collect();
    format!(
        "/// Each header's name, and its text with a newline and three zeros after it.\n\
             pub static HEADERS: &[(&str, &str)] = &[\n{rows}];\n"
    )
}

pub fn text(header: &Header, description: &Description) -> String {
    let guard = format!("_{}_INCLUDED", header.name.to_uppercase().replace('.', "_"));
    let own = description.intrinsics.iter().filter(|intrinsic| intrinsic.home.header == header.name);
    let definitions = own.filter(|intrinsic| !intrinsic.name.starts_with(BUILTIN_PREFIX)).map(definition);
    let (macros, functions): (Vec<_>, Vec<_>) = definitions.partition(|text| text.starts_with('#'));
    format!("#ifndef {guard}\n#define {guard}\n{}{}{}#endif", header.preamble, macros.concat(), functions.concat())
}

fn definition(intrinsic: &Intrinsic) -> String {
    match &intrinsic.body {
        Body::Instruction(_) => format!("#define {} {BUILTIN_PREFIX}{}\n", intrinsic.name, intrinsic.builtin_name()),
        Body::Expression(expression) if intrinsic.is_macro || intrinsic.constant().is_some() => {
            function_like_macro(intrinsic, expression)
        }
        Body::Expression(expression) => inline_function(intrinsic, expression),
    }
}

fn listed(params: &[Operand], each: impl Fn(&Operand) -> String) -> String {
    params.iter().map(each).collect::<Vec<_>>().join(", ")
}

fn function_like_macro(intrinsic: &Intrinsic, expression: &str) -> String {
    let params = listed(&intrinsic.params, |param| param.name.clone());
    let body = translate(intrinsic, expression, |name| format!("({name})"));
    format!("#define {}({params}) (({})({body}))\n", intrinsic.name, intrinsic.result.ty.c_name())
}

/// `extern` and `gnu_inline`, unlike `static`, let a program's own external inline functions call it.
fn inline_function(intrinsic: &Intrinsic, expression: &str) -> String {
    let Intrinsic { name, result, params, home, .. } = intrinsic;
    let target = home.isa.as_ref().map(|isa| format!(", __target__(\"{isa}\")")).unwrap_or_default();
    let params = match params.is_empty() {
        true => "void".into(),
        false => listed(params, |param| format!("{} __{}", param.ty.c_name(), param.name)),
    };
    let verb = if result.ty.is_void() { "" } else { "return " };
    let body = translate(intrinsic, expression, |name| format!("__{name}"));
    format!(
        "extern __inline__ __attribute__((__gnu_inline__, __always_inline__, __artificial__{target}))\n\
         {} {name}({params}) {{ {verb}{body}; }}\n",
        result.ty.c_name()
    )
}

/// Replaces the description's words for types, parameters and lists of lanes, outside strings.
fn translate(intrinsic: &Intrinsic, expression: &str, parameter: impl Fn(&str) -> String) -> String {
    let lanes = || 0..intrinsic.params.first().map_or(0, |first| intrinsic.width / 8 / first.ty.base.size);
    let word = |word: &str| match word {
        "rising" => lanes().map(|lane| parameter(&format!("e{lane}"))).collect::<Vec<_>>().join(", "),
        "repeated" => lanes().map(|_| parameter(&intrinsic.params[0].name)).collect::<Vec<_>>().join(", "),
        _ if intrinsic.params.iter().any(|param| param.name == word) => parameter(word),
        _ => Base::named(word, intrinsic.width).map_or_else(|| word.into(), |base| base.c_name),
    };
    let ends_word = |character: char| !character.is_alphanumeric() && character != '_';
    let code = |code: &str| -> String {
        let pieces =
            code.split_inclusive(ends_word).map(|piece| piece.split_at(piece.trim_end_matches(ends_word).len()));
        pieces.map(|(first, rest)| word(first) + rest).collect()
    };
    let parts =
        expression.split('"').enumerate().map(|(index, part)| if index % 2 == 0 { code(part) } else { part.into() });
    parts.collect::<Vec<_>>().join("\"")
}
