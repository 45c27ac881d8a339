//! Chooses the section of each function and object, as gcc does.

use crate::text::{Quoted, put};
use rucc_options::{Flag, Options, Position};
use rucc_rtl::{Behavior, Datum, DatumValue, Definition, Globals, SymbolData, SymbolFlags};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

#[derive(PartialEq)]
pub struct Section<'a> {
    name: Cow<'a, [u8]>,
    flags: &'static str,
    /// Left out, the assembler goes by the name.
    kind: Option<&'static str>,
    is_retained: bool,
}

impl<'a> Section<'a> {
    pub fn new(name: impl Into<Cow<'a, [u8]>>, flags: &'static str, kind: Option<&'static str>) -> Self {
        Self { name: name.into(), flags, kind, is_retained: false }
    }

    pub fn of_code(symbol: &'a SymbolData, options: &Options) -> Self {
        let name = if symbol.behavior.contains(Behavior::COLD) { ".text.unlikely" } else { ".text" };
        Self::of_symbol(symbol, name, "ax", options.has(Flag::FunctionSections))
    }

    /// For a function's jump tables or exception table, which the linker drops along with it.
    pub fn beside_code(name: &'static str, symbol: &SymbolData, options: &Options) -> Self {
        Self::new(own_name(name, symbol, options.has(Flag::FunctionSections)), "a", None)
    }

    /// `writable` names the user's sections that hold something writable.
    pub fn of_data(symbol: &'a SymbolData, data: &[Datum], options: &Options, writable: &FxHashSet<&[u8]>) -> Self {
        let is_zero = data
            .iter()
            .all(|datum| matches!(&datum.value, DatumValue::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0)));
        let is_bss = is_zero && (data.is_empty() || options.has(Flag::ZeroInitializedInBss));
        let (name, flags) = match (symbol.tls_model, symbol.flags.contains(SymbolFlags::READ_ONLY)) {
            (Some(_), _) => (if is_bss { ".tbss" } else { ".tdata" }, "awT"),
            _ if let Some(name) = user_section(symbol) => ("", if writable.contains(name) { "aw" } else { "a" }),
            (None, false) => (if is_bss { ".bss" } else { ".data" }, "aw"),
            (None, true) if is_relocated(data, options) => (".data.rel.ro", "aw"),
            (None, true) if is_mergeable_string(symbol, data) => {
                return Self::new(b".rodata.str1.1", "aMS", Some("@progbits,1"));
            }
            (None, true) => (".rodata", "a"),
        };
        Self::of_symbol(symbol, name, flags, options.has(Flag::DataSections))
    }

    fn of_symbol(symbol: &'a SymbolData, name: &'static str, flags: &'static str, is_apart: bool) -> Self {
        let is_retained = symbol.flags.contains(SymbolFlags::RETAIN);
        let name = user_section(symbol).map_or_else(|| own_name(name, symbol, is_apart || is_retained), Cow::from);
        Self { name, flags, kind: None, is_retained }
    }

    pub fn select(&self, out: &mut Vec<u8>) {
        if let Ok(name @ (".text" | ".data" | ".bss")) = str::from_utf8(&self.name) {
            return put!(out, "\t", name, "\n");
        }
        put!(out, "\t.section ", Quoted(&self.name), ",\"", self.flags, if self.is_retained { "R\"" } else { "\"" });
        if let Some(kind) = self.kind {
            put!(out, ",", kind);
        }
        put!(out, "\n");
    }
}

fn own_name(name: &'static str, symbol: &SymbolData, is_apart: bool) -> Cow<'static, [u8]> {
    if is_apart { [name.as_bytes(), b".", &symbol.name].concat().into() } else { name.as_bytes().into() }
}

fn user_section(symbol: &SymbolData) -> Option<&[u8]> {
    symbol.extras.as_ref()?.section.as_deref()
}

pub fn writable_user_sections(globals: &Globals) -> FxHashSet<&[u8]> {
    let is_writable = |symbol: &&SymbolData| match &symbol.definition {
        Definition::Data(data) => {
            !symbol.flags.contains(SymbolFlags::READ_ONLY) || is_relocated(data, &globals.options)
        }
        _ => false,
    };
    globals
        .symbols
        .values()
        .filter(|symbol| user_section(symbol).is_some())
        .filter(is_writable)
        .filter_map(user_section)
        .collect()
}

/// Whether the dynamic linker must write into it.
fn is_relocated(data: &[Datum], options: &Options) -> bool {
    options.position != Position::Fixed && data.iter().any(|datum| matches!(datum.value, DatumValue::Address(..)))
}

fn is_mergeable_string(symbol: &SymbolData, data: &[Datum]) -> bool {
    let bytes = match data {
        [] => &[][..],
        [Datum { offset: 0, value: DatumValue::Bytes(bytes) }] => bytes,
        _ => return false,
    };
    let length = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    symbol.flags.contains(SymbolFlags::MERGEABLE) && symbol.align <= 1 && symbol.size == Some(length as u64 + 1)
}
