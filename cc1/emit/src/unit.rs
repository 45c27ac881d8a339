//! The assembly file around the functions: source files, objects, and what the linker must know of each symbol.

use crate::code::{FunctionWriter, Listing};
use crate::data::write_object;
use crate::sections::{Section, writable_user_sections};
use crate::text::{Align, Quoted, put};
use cranelift_entity::EntityRef;
use rucc_options::{Flag, Visibility};
use rucc_rtl::{Binding, DatumValue, Definition, Function, Globals, Symbol, SymbolData, SymbolKind};
use rucc_tokens::{FileId, Places};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const DEFAULT_PRIORITY: u16 = u16::MAX;
/// A pointer to libgcc's personality routine for C, shared by every object that has one.
pub const PERSONALITY_POINTER: &str = "DW.ref.__gcc_personality_v0";

/// The file is the opening, any functions, and the closing. Functions may be written on several threads.
pub struct UnitWriter<'a> {
    pub(crate) globals: &'a Globals,
    places: &'a Places,
    is_referenced: Vec<AtomicBool>,
    pub(crate) has_landing_pads: AtomicBool,
}

impl<'a> UnitWriter<'a> {
    pub fn new(globals: &'a Globals, places: &'a Places) -> Self {
        let is_referenced = globals.symbols.keys().map(|_| AtomicBool::new(false)).collect();
        Self { globals, places, is_referenced, has_landing_pads: AtomicBool::new(false) }
    }

    pub fn opening(&self) -> Vec<u8> {
        let (mut text, options) = (Vec::new(), &self.globals.options);
        let out = &mut text;
        let name = self.places.file_name(FileId::MAIN);
        put!(out, "\t.file ", Quoted(name.rsplit(|&byte| byte == b'/').next().unwrap_or(name)), "\n");
        if options.debug_level > 0 && !self.unwinds_at_run_time() {
            put!(out, "\t.cfi_sections .debug_frame\n");
        }
        for asm in &self.globals.top_level_asm {
            out.extend([&asm[..], b"\n"].concat());
        }
        text
    }

    /// `number` must differ for each function.
    pub fn function(&self, function: &Function, number: u32) -> Listing {
        let mut text = Vec::with_capacity(8 * function.value_count());
        let (code, marks) = FunctionWriter::new(self, function, number, &mut text).write();
        Listing { text, code, marks }
    }

    pub fn closing(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.objects(&mut out);
        for (symbol, data) in &self.globals.symbols {
            self.declare(&mut out, symbol, data);
        }
        self.markers(&mut out);
        out
    }

    pub(crate) fn unwinds_at_run_time(&self) -> bool {
        self.globals.options.has(Flag::AsynchronousUnwindTables) || self.globals.options.has(Flag::Exceptions)
    }

    pub(crate) fn note_reference(&self, symbol: Symbol) {
        self.is_referenced[symbol.index()].store(true, Relaxed);
    }

    fn objects(&self, out: &mut Vec<u8>) {
        let (mut current, writable) = (None, writable_user_sections(self.globals));
        for symbol in self.globals.symbols.values() {
            let Definition::Data(data) = &symbol.definition else { continue };
            let section = Section::of_data(symbol, data, &self.globals.options, &writable);
            if current.as_ref() != Some(&section) {
                current.insert(section).select(out);
            }
            let size = symbol.size.unwrap_or(0);
            put!(out, Align(symbol.align));
            write_binding(out, symbol);
            if !symbol.name.starts_with(b".L") {
                put!(out, "\t.type ", symbol, ",@object\n\t.size ", symbol, ",", size, "\n");
            }
            put!(out, symbol, ":\n");
            write_object(out, data, size, self.globals);
            for datum in data {
                if let DatumValue::Address(target, _) = datum.value {
                    self.note_reference(target);
                }
            }
        }
    }

    /// Writes what remains to be said of a symbol once the functions and objects are out.
    fn declare(&self, out: &mut Vec<u8>, symbol: Symbol, data: &SymbolData) {
        let symbols = &self.globals.symbols;
        match data.definition {
            // Naming an unused symbol could make the link fail.
            Definition::External if !self.is_referenced[symbol.index()].load(Relaxed) => return,
            Definition::External if data.binding == Binding::Weak => write_binding(out, data),
            Definition::External => write_visibility(out, data),
            Definition::Common => {
                write_visibility(out, data);
                put!(out, "\t.comm ", data, ",", data.size.unwrap_or(0), ",", data.align.max(1), "\n");
            }
            Definition::WeakRef(target) => put!(out, "\t.weakref ", data, ",", &symbols[target], "\n"),
            Definition::Alias(target) | Definition::Indirect(target) => {
                write_binding(out, data);
                if matches!(data.definition, Definition::Indirect(_)) {
                    put!(out, "\t.type ", data, ",@gnu_indirect_function\n");
                }
                put!(out, "\t.set ", data, ",", &symbols[target], "\n");
            }
            Definition::Code | Definition::Data(_) => {}
        }
        let Some(extras) = &data.extras else { return };
        for version in &extras.versions {
            put!(out, "\t.symver ", data, ",", Quoted(version), "\n");
        }
        for (array, priority) in [(".init_array", extras.constructor), (".fini_array", extras.destructor)] {
            let is_here = data.kind == SymbolKind::Function && !matches!(data.definition, Definition::External);
            let Some(priority) = priority.filter(|_| is_here) else { continue };
            let name = if priority == DEFAULT_PRIORITY { array.into() } else { format!("{array}.{priority:05}") };
            Section::new(name.into_bytes(), "aw", None).select(out);
            put!(out, Align(8), "\t.quad ", data, "\n");
        }
    }

    /// The sections that speak of the object as a whole.
    fn markers(&self, out: &mut Vec<u8>) {
        if self.has_landing_pads.load(Relaxed) {
            let name = PERSONALITY_POINTER;
            put!(out, "\t.section .data.rel.local.", name, ",\"awG\",@progbits,", name, ",comdat\n", Align(8));
            put!(out, "\t.hidden ", name, "\n\t.weak ", name, "\n", name, ":\n\t.quad __gcc_personality_v0\n");
        }
        let protection = self.globals.options.cf_protection;
        if protection != 0 {
            // NT_GNU_PROPERTY_TYPE_0, holding GNU_PROPERTY_X86_FEATURE_1_AND.
            put!(out, "\t.section .note.gnu.property,\"a\"\n", Align(8), "\t.long 4,16,5\n\t.string \"GNU\"\n");
            put!(out, "\t.long 0xc0000002,4,", protection, ",0\n");
        }
        put!(out, "\t.ident \"rucc ", env!("CARGO_PKG_VERSION"), "\"\n");
        let stack = if self.globals.has_executable_stack { "x" } else { "" };
        Section::new(b".note.GNU-stack", stack, Some("@progbits")).select(out);
    }
}

pub fn write_binding(out: &mut Vec<u8>, symbol: &SymbolData) {
    match symbol.binding {
        Binding::Local => return,
        Binding::Global => put!(out, "\t.globl ", symbol, "\n"),
        Binding::Weak => put!(out, "\t.weak ", symbol, "\n"),
    }
    write_visibility(out, symbol);
}

fn write_visibility(out: &mut Vec<u8>, symbol: &SymbolData) {
    let directive = match symbol.visibility {
        None | Some(Visibility::Default) => return,
        Some(Visibility::Protected) => "\t.protected ",
        Some(Visibility::Hidden) => "\t.hidden ",
        Some(Visibility::Internal) => "\t.internal ",
    };
    put!(out, directive, symbol, "\n");
}
