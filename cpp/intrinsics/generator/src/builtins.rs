//! Writes the table of target builtins.

use crate::{Description, Intrinsic};

pub fn to_rust(description: &Description) -> String {
    let rows: String = description.builtins().into_iter().map(row).collect();
    format!("pub static BUILTINS: &[TargetBuiltin] = &[\n{rows}];\n")
}

fn row(intrinsic: &Intrinsic) -> String {
    let params: Vec<_> = intrinsic.params.iter().map(|param| param.ty.builtin_name()).collect();
    let prototype = format!("{}({})", intrinsic.result.ty.builtin_name(), params.join(", "));
    let isa = intrinsic.home.isa.as_ref().map_or("empty()".into(), |isa| isa.to_uppercase().replace('.', "_"));
    let immediate = intrinsic.constant().map_or("None".into(), |constant| format!("Some(Immediate::{constant:?})"));
    format!(
        "TargetBuiltin {{ name: {:?}, prototype: {prototype:?}, isa: Isa::{isa}, is_volatile: {}, \
         commutes: {}, immediate: {immediate} }},\n",
        intrinsic.builtin_name(),
        intrinsic.is_volatile,
        intrinsic.params.iter().any(|param| param.mark == Some('%')),
    )
}
