//! The `.gcno` file: each function's flow graph, and the source lines of its nodes.

use crate::Subject;
use crate::graph::{EXIT, Graph, Run, Site};
use crate::records::{NOTES_MAGIC, Writer, tag};
use rucc_rtl::{Block, Code, Function, Module, Value};
use rucc_tokens::{Loc, Place, Places};
use std::os::unix::ffi::OsStrExt;

const ON_TREE: u32 = 1;
const FAKE: u32 = 2;
const FALLS_THROUGH: u32 = 4;

pub fn write(module: &Module, subjects: &[Subject], places: &Places, stamp: u32) -> Vec<u8> {
    let mut file = Writer::new(NOTES_MAGIC, stamp);
    file.string(std::env::current_dir().unwrap_or_default().as_os_str().as_bytes());
    // gcov may mark the lines that have blocks which never ran.
    file.words([1]);
    for Subject { index, ident, graph } in subjects {
        let function = &module.functions[*index];
        let start = places.expansion_place(function.loc);
        let lines: Vec<Vec<Place>> = graph
            .nodes
            .iter()
            .map(|run| run.as_ref().map_or_else(Vec::new, |run| lines_of(function, run, places)))
            .collect();
        let end = lines
            .iter()
            .flatten()
            .filter(|place| place.file == start.file)
            .map(|place| place.line)
            .fold(start.line, u32::max);
        file.record(tag::FUNCTION, |file| {
            file.words([*ident, *ident, graph.checksum()]);
            file.string(&module.globals.symbols[function.symbol].name);
            file.words([0]);
            file.string(places.file_name(start.file));
            file.words([start.line, start.column, end, 1]);
        });
        write_arcs(&mut file, function, graph);
        for (node, lines) in lines.iter().enumerate().filter(|(_, lines)| !lines.is_empty()) {
            file.record(tag::LINES, |file| {
                file.words([node as u32]);
                for lines in lines.chunk_by(|first, second| first.file == second.file) {
                    file.words([0]);
                    file.string(places.file_name(lines[0].file));
                    file.words(lines.iter().map(|place| place.line));
                }
                file.words([0, 0]);
            });
        }
    }
    file.0
}

fn write_arcs(file: &mut Writer, function: &Function, graph: &Graph) {
    file.record(tag::BLOCKS, |file| file.words([graph.nodes.len() as u32]));
    for arcs in graph.arcs.chunk_by(|first, second| first.from == second.from) {
        file.record(tag::ARCS, |file| {
            file.words([arcs[0].from as u32]);
            for arc in arcs {
                let kind = match arc.site {
                    Site::Fake if arc.to == EXIT && graph.nodes[arc.from].is_none() => 0,
                    Site::Fake => FAKE,
                    Site::Edge(block, _) if function[block].succs.len() > 1 && arc.to != arc.from + 1 => 0,
                    _ => FALLS_THROUGH,
                };
                file.words([arc.to as u32, kind | if arc.is_counted { 0 } else { ON_TREE }]);
            }
        });
    }
}

/// A jump counts only within a line, where gcov would else see control leave and come back. One that the source asks
/// for comes after a `line` mark.
fn lines_of(function: &Function, run: &Run, places: &Places) -> Vec<Place> {
    let data = &function[run.block];
    let insns = run.positions.clone().map(|position| data.insns.get(position).copied().unwrap_or(data.terminator));
    let line_of = |insn| {
        Some(function.loc_of(insn)).filter(|&loc| loc != Loc::UNKNOWN).map(|loc| places.expansion_place(loc).line)
    };
    let is_shown = |&insn: &Value| match function.code(insn) {
        Code::Jump => function[data.succs[0].block].all_insns().find_map(line_of) == line_of(insn),
        code => code != Code::Unreachable,
    };
    let locs = insns.filter(is_shown).map(|insn| function.loc_of(insn));
    let entry = (run.block == Block::ENTRY && run.positions.start == 0).then_some(function.loc);
    let mut lines: Vec<Place> = entry
        .into_iter()
        .chain(locs)
        .filter(|&loc| loc != Loc::UNKNOWN)
        .map(|loc| places.expansion_place(loc))
        .filter(|place| place.line > 0)
        .collect();
    lines.sort_by_key(|place| (place.file.as_u32(), place.line));
    lines.dedup_by_key(|place| (place.file, place.line));
    lines
}

pub fn remove_line_marks(function: &mut Function) {
    for block in function.block_ids() {
        let mut insns = std::mem::take(&mut function[block].insns);
        insns.retain(|&insn| function.code(insn) != Code::Line);
        function[block].insns = insns;
    }
}
