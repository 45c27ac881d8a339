//! For `-g3`: the macro directives, within the files that hold them (DWARF 5, 6.3). gimli does not write these.

use crate::file_number;
use gimli::constants::*;
use rucc_emit::put;
use rucc_emit::text::Quoted;
use rucc_tokens::{FileId, MacroDirective, Places};

/// The header has the offset of the line table.
const HAS_LINE_OFFSET: u8 = 2;

/// Version 4 is the GNU extension that became version 5.
pub fn write_macros(places: &Places, version: u8, out: &mut Vec<u8>) {
    put!(out, "\t.section .debug_macro,\"\",@progbits\n.L.debug_macro:\n\t.short ", version.max(4), "\n");
    put!(out, "\t.byte ", HAS_LINE_OFFSET, "\n\t.long .L.debug_line\n");
    start_file(0, FileId::MAIN, out);
    let line = |unit_line| places.segment(unit_line).line(unit_line);
    // The unit lines of the `#include`s that are open.
    let mut open = Vec::new();
    let mut directives = places.macro_directives.iter().peekable();
    for (index, segment) in places.segments().iter().enumerate() {
        while open.pop_if(|&mut included_at| included_at > segment.included_at).is_some() {
            put!(out, "\t.byte ", DW_MACRO_end_file.0, "\n");
        }
        if open.last().copied().unwrap_or(0) < segment.included_at {
            open.push(segment.included_at);
            start_file(line(segment.included_at), segment.file, out);
        }
        let end = places.segments().get(index + 1).map_or(u32::MAX, |next| next.first_unit_line);
        while let Some(MacroDirective { unit_line, defines, text }) = directives.next_if(|it| it.unit_line < end) {
            let kind = if *defines { DW_MACRO_define } else { DW_MACRO_undef };
            let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
            put!(out, "\t.uleb128 ", kind.0, ",", segment.line(*unit_line), "\n\t.string ", Quoted(text), "\n");
        }
    }
    for _ in 0..=open.len() {
        put!(out, "\t.byte ", DW_MACRO_end_file.0, "\n");
    }
    put!(out, "\t.byte 0\n");
}

fn start_file(included_at: u32, file: FileId, out: &mut Vec<u8>) {
    put!(out, "\t.uleb128 ", DW_MACRO_start_file.0, ",", included_at, ",", file_number(file), "\n");
}
