//! The unit's entries as gimli holds them, and its sections as assembly.

use crate::annotate::{Description, Position};
use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, RelocateWriter, Relocation,
    RelocationTarget, Sections, UnitEntryId,
};
use gimli::{DwAt, DwTag, Encoding, Format, LineEncoding, LittleEndian, SectionId};
use rucc_emit::text::Addend;
use rucc_emit::{put, write_bytes};
use rucc_rtl::{Globals, Symbol};

/// A shorter string costs less in place than as an offset with its relocation.
const MIN_SHARED_LENGTH: usize = 8;

#[derive(Clone, Copy)]
pub enum Target {
    Code(Position),
    Symbol(Symbol),
    /// The offset of a thread-local object in its module's block.
    ThreadLocal(Symbol),
}

pub struct Dwarf {
    pub gimli: DwarfUnit,
    targets: Vec<Target>,
}

impl Dwarf {
    pub fn new(version: u8) -> Self {
        let encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: version.into() };
        let mut gimli = DwarfUnit::new(encoding);
        // The assembler makes the line table, but gimli refers to one only if it has written one itself.
        let name = || LineString::String(b".".to_vec());
        gimli.unit.line_program = LineProgram::new(encoding, LineEncoding::default(), name(), None, name(), None);
        gimli.unit.line_program.end_sequence(0);
        Self { gimli, targets: Vec::new() }
    }

    pub fn root(&self) -> UnitEntryId {
        self.gimli.unit.root()
    }

    pub fn add(&mut self, parent: UnitEntryId, tag: DwTag) -> UnitEntryId {
        self.gimli.unit.add(parent, tag)
    }

    pub fn set(&mut self, entry: UnitEntryId, name: DwAt, value: AttributeValue) {
        self.gimli.unit.get_mut(entry).set(name, value);
    }

    pub fn set_number(&mut self, entry: UnitEntryId, name: DwAt, number: impl Into<u64>) {
        self.set(entry, name, AttributeValue::Udata(number.into()));
    }

    pub fn set_flag(&mut self, entry: UnitEntryId, name: DwAt, holds: bool) {
        if holds {
            self.set(entry, name, AttributeValue::FlagPresent);
        }
    }

    pub fn set_text(&mut self, entry: UnitEntryId, name: DwAt, text: &[u8]) {
        let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
        let value = match text.len() {
            ..MIN_SHARED_LENGTH => AttributeValue::String(text.to_vec()),
            _ => AttributeValue::StringRef(self.gimli.strings.add(text)),
        };
        self.set(entry, name, value);
    }

    pub fn address(&mut self, target: Target) -> Address {
        self.targets.push(target);
        Address::Symbol { symbol: self.targets.len() - 1, addend: 0 }
    }

    pub fn write(mut self, globals: &Globals, out: &mut Vec<u8>) {
        let mut sections = Sections::new(Section { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
        let written = self.gimli.write(&mut sections).and_then(|()| {
            sections.for_each_mut(|id, section| {
                self.write_section(id, section, globals, out);
                Ok(())
            })
        });
        written.unwrap_or_else(|error| panic!("bad debug information: {error}"));
        // Freeing the entries one by one would only delay the exit.
        std::mem::forget(self);
    }

    fn write_section(&self, id: SectionId, section: &mut Section, globals: &Globals, out: &mut Vec<u8>) {
        let (bytes, mut written) = (section.bytes.slice(), 0);
        if bytes.is_empty() {
            return;
        }
        let flags = if id == SectionId::DebugStr { "\"MS\",@progbits,1" } else { "\"\",@progbits" };
        put!(out, "\t.section ", id.name(), ",", flags, "\n.L", id.name(), ":\n");
        if id == SectionId::DebugLine {
            return;
        }
        section.relocations.sort_by_key(|relocation| relocation.offset);
        for relocation in &section.relocations {
            write_bytes(out, &bytes[written..relocation.offset]);
            written = relocation.offset + usize::from(relocation.size);
            let (directive, addend) =
                (if relocation.size == 8 { "\t.quad " } else { "\t.long " }, Addend(relocation.addend));
            match relocation.target {
                // The linker follows a merged string only by its offset from the section's own symbol.
                RelocationTarget::Section(SectionId::DebugStr) => {
                    put!(out, directive, SectionId::DebugStr.name(), addend)
                }
                RelocationTarget::Section(target) => put!(out, directive, ".L", target.name(), addend),
                RelocationTarget::Symbol(index) => match self.targets[index] {
                    Target::Code(position) => put!(out, directive, position),
                    Target::Symbol(symbol) => put!(out, directive, &globals.symbols[symbol]),
                    // binutils reads only the 32-bit relocation.
                    Target::ThreadLocal(symbol) => put!(out, "\t.long ", &globals.symbols[symbol], "@dtpoff,0"),
                },
            }
            put!(out, "\n");
        }
        write_bytes(out, &bytes[written..]);
    }
}

#[derive(Clone)]
struct Section {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

/// The index by which elfutils finds the unit for an address (DWARF 5, 6.1.2). gimli does not write it.
pub fn write_address_ranges(functions: &[Description], out: &mut Vec<u8>) {
    put!(out, "\t.section .debug_aranges,\"\",@progbits\n\t.long ", 28 + 16 * functions.len(), "\n");
    put!(out, "\t.short 2\n\t.long .L.debug_info\n\t.byte 8,0,0,0,0,0\n");
    for Description { code, .. } in functions {
        put!(out, "\t.quad ", code.start, ",", code.end, "-", code.start, "\n");
    }
    put!(out, "\t.quad 0,0\n");
}
