//! The passes that look across the functions of a translation unit.

mod arguments;
mod behavior;
mod inline;
mod library_calls;
mod noreturn;
mod references;
mod splice;

pub use arguments::propagate_arguments;
pub use inline::Inliner;
pub use library_calls::simplify_library_calls;
pub use noreturn::infer_noreturn;
pub use references::remove_unreferenced;

use rucc_rtl::{Binding, Datum, DatumValue, Definition, Globals, Symbol, SymbolData, SymbolFlags, SymbolKind};

/// A new local symbol.
fn invent(globals: &mut Globals, data: SymbolData) -> Symbol {
    let name = format!(".Lo{}", globals.symbols.len()).into_bytes().into();
    let flags = data.flags | SymbolFlags::FINAL | SymbolFlags::BINDS_LOCALLY;
    globals.symbols.push(SymbolData { name, binding: Binding::Local, flags, ..data })
}

/// New read-only data.
pub(crate) fn add_constant(globals: &mut Globals, bytes: Vec<u8>, align: u32, flags: SymbolFlags) -> Symbol {
    let (size, flags) = (Some(bytes.len() as u64), flags | SymbolFlags::READ_ONLY);
    let definition = Definition::Data(vec![Datum { offset: 0, value: DatumValue::Bytes(bytes) }]);
    invent(globals, SymbolData { kind: SymbolKind::Object, flags, size, align, definition, ..SymbolData::default() })
}
