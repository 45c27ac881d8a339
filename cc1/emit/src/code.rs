//! Writes one function: its blocks and unwind directives, then its constants and tables.

use crate::data::write_bytes;
use crate::layout::repeated_successor;
use crate::sections::Section;
use crate::text::{Align, put};
use crate::unit::{PERSONALITY_POINTER, UnitWriter, write_binding};
use crate::unwind::{Note, Unwinder};
use crate::{flow, operands};
use cranelift_entity::EntityRef;
use rucc_options::Flag;
use rucc_rtl::*;
use rucc_x86::{Printer, names_next_block};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

const FUNCTION_ALIGN: u32 = 16;
/// A loop's first block is aligned if it runs this often for each call, and is mostly reached by jumping back.
const MIN_ALIGNED_FREQUENCY: f32 = 2.0;
const MIN_JUMPED_SHARE: f32 = 0.7;

/// A function's assembly, and with `-g` what is where in it.
pub struct Listing {
    pub text: Vec<u8>,
    pub code: Range<usize>,
    pub marks: Vec<Mark>,
}

pub enum Mark {
    Block(Block),
    /// No-ops that align the next block.
    Padding,
    /// With its lines, if it has any.
    Insn(Value, Range<usize>),
}

pub struct FunctionWriter<'a> {
    unit: &'a UnitWriter<'a>,
    function: &'a Function,
    printer: Printer<'a>,
    unwinder: Option<Unwinder>,
    marks: Vec<Mark>,
    /// By size.
    constants: BTreeSet<(u32, Value)>,
    /// With the block that jumps by each.
    tables: BTreeMap<JumpTable, Block>,
    /// The landing pad of each call that has one.
    call_sites: Vec<Value>,
}

impl<'a> FunctionWriter<'a> {
    pub fn new(unit: &'a UnitWriter<'a>, function: &'a Function, number: u32, out: &'a mut Vec<u8>) -> Self {
        let has_cfi = unit.unwinds_at_run_time() || unit.globals.options.debug_level > 0;
        Self {
            unit,
            function,
            printer: Printer { function, globals: unit.globals, number, out },
            unwinder: has_cfi.then(|| Unwinder::new(function)),
            marks: Vec::new(),
            constants: BTreeSet::new(),
            tables: BTreeMap::new(),
            call_sites: Vec::new(),
        }
    }

    /// Returns the parts of a `Listing` besides the text.
    pub fn write(mut self) -> (Range<usize>, Vec<Mark>) {
        let (function, globals) = (self.function, self.unit.globals);
        let symbol = &globals.symbols[function.symbol];
        let out = &mut *self.printer.out;
        Section::of_code(symbol, &globals.options).select(out);
        let is_aligned = function.options.has(Flag::AlignFunctions) && !symbol.behavior.contains(Behavior::COLD);
        put!(out, Align(symbol.align.max(if is_aligned && !function.options.for_size { FUNCTION_ALIGN } else { 1 })));
        write_binding(out, symbol);
        put!(out, "\t.type ", symbol, ",@function\n", symbol, ":\n");
        let placed: FxHashSet<Symbol> = function.layout.iter().filter_map(|&block| function[block].label).collect();
        for &label in function.labels.iter().filter(|label| !placed.contains(label)) {
            put!(out, &globals.symbols[label], ":\n");
        }
        if self.unwinder.is_some() {
            put!(out, "\t.cfi_startproc\n");
        }
        let start = self.printer.out.len();
        self.blocks();
        let code = start..self.printer.out.len();
        let (out, number) = (&mut *self.printer.out, self.printer.number);
        if !self.call_sites.is_empty() {
            // Indirect and plain 32-bit pc-relative encodings.
            put!(out, "\t.cfi_personality 0x9b,", PERSONALITY_POINTER, "\n\t.cfi_lsda 0x1b,.L.sites.", number, "\n");
        }
        if self.unwinder.is_some() {
            put!(out, "\t.cfi_endproc\n");
        }
        put!(out, "\t.size ", symbol, ",.-", symbol, "\n");
        self.constants();
        self.jump_tables();
        self.call_site_table();
        (code, self.marks)
    }

    fn blocks(&mut self) {
        let function = self.function;
        let mut is_written = vec![false; function.blocks.len()];
        for (position, &block) in function.layout.iter().enumerate() {
            let previous = position.checked_sub(1).map(|position| function.layout[position]);
            if self.starts_hot_loop(block, &is_written) {
                self.marks.extend(function.debug.is_some().then_some(Mark::Padding));
                put!(self.printer.out, "\t.p2align 4,,10\n\t.p2align 3\n");
            }
            is_written[block.index()] = true;
            if let Some(unwinder) = &mut self.unwinder {
                unwinder.enter(block, self.printer.out);
            }
            self.labels(block, previous);
            self.body(block, function.layout.get(position + 1).copied());
        }
    }

    fn starts_hot_loop(&self, block: Block, is_written: &[bool]) -> bool {
        let (function, data) = (self.function, &self.function[block]);
        let backward = data.preds.iter().filter(|edge| !is_written[edge.block.index()]);
        let jumped = backward.map(|edge| function.edge_frequency(edge.block, edge.index as usize));
        function.options.has(Flag::AlignLoops)
            && !function.options.for_size
            && data.frequency >= MIN_ALIGNED_FREQUENCY
            && jumped.sum::<f32>() >= MIN_JUMPED_SHARE * data.frequency
    }

    fn labels(&mut self, block: Block, previous: Option<Block>) {
        let (function, data) = (self.function, &self.function[block]);
        if let Some(label) = data.label {
            put!(self.printer.out, &self.unit.globals.symbols[label], ":\n");
        }
        let is_fallen_into = match data.preds[..] {
            [] => true,
            [edge] => Some(edge.block) == previous && !names_next_block(function, edge.block),
            _ => false,
        };
        if !is_fallen_into {
            self.printer.block_label(block);
            put!(self.printer.out, ":\n");
        }
    }

    fn body(&mut self, block: Block, next: Option<Block>) {
        let data = &self.function[block];
        self.marks.extend(self.function.debug.is_some().then_some(Mark::Block(block)));
        for &insn in &data.insns {
            self.insn(insn, None);
        }
        match repeated_successor(self.function, block) {
            Some(repeated) if Some(repeated) != next => self.body(repeated, next),
            _ => self.insn(data.terminator, next),
        }
    }

    fn insn(&mut self, insn: Value, next: Option<Block>) {
        let function = self.function;
        match function.code(insn) {
            Code::Unreachable => return,
            Code::Unwind => {
                if let (Some(unwinder), Some(note)) = (&mut self.unwinder, Note::of(function[insn])) {
                    unwinder.apply(note, self.printer.out);
                }
                return;
            }
            _ => {}
        }
        for address in operands(function, insn).iter().filter_map(Operand::address) {
            match address.anchor {
                Anchor::Symbol(symbol) => self.unit.note_reference(symbol),
                Anchor::Constant(value) => _ = self.constants.insert((function.mode(value).size(), value)),
                Anchor::Table(table) if flow(function, insn) == Some(Flow::Indirect) => {
                    self.tables.insert(table, function.block_of(insn));
                }
                _ => {}
            }
        }
        let call = (flow(function, insn) == Some(Flow::Call)).then(|| function.special(insn)?.call).flatten();
        let Some(pad) = call.and_then(|call| function.calls[call].landing_pad) else {
            return self.print(insn, next);
        };
        let (number, site) = (self.printer.number, self.call_sites.len());
        self.call_sites.push(pad);
        put!(self.printer.out, ".L.call.", number, ".", site, ":\n");
        self.print(insn, next);
        put!(self.printer.out, ".L.back.", number, ".", site, ":\n");
    }

    fn print(&mut self, insn: Value, next: Option<Block>) {
        let start = self.printer.out.len();
        self.printer.insn(insn, next);
        if self.function.debug.is_some() {
            self.marks.push(Mark::Insn(insn, start..self.printer.out.len()));
        }
    }

    fn constants(&mut self) {
        let mut section_size = 0;
        for &(size, value) in &self.constants {
            if std::mem::replace(&mut section_size, size) != size {
                put!(self.printer.out, "\t.section .rodata.cst", size, ",\"aM\",@progbits,", size, "\n", Align(size));
            }
            self.printer.anchor(Anchor::Constant(value));
            put!(self.printer.out, ":\n");
            write_bytes(self.printer.out, &self.function.constant_bytes(value).unwrap_or_default()[..size as usize]);
        }
    }

    fn select_beside_code(&mut self, section: &'static str) {
        let globals = self.unit.globals;
        Section::beside_code(section, &globals.symbols[self.function.symbol], &globals.options)
            .select(self.printer.out);
    }

    fn jump_tables(&mut self) {
        for (table, block) in std::mem::take(&mut self.tables) {
            self.select_beside_code(".rodata");
            put!(self.printer.out, Align(4));
            self.printer.anchor(Anchor::Table(table));
            put!(self.printer.out, ":\n");
            for &successor in &self.function.jump_tables[table] {
                put!(self.printer.out, "\t.long ");
                self.printer.block_label(self.function[block].succs[successor as usize].block);
                put!(self.printer.out, "-");
                self.printer.anchor(Anchor::Table(table));
                put!(self.printer.out, "\n");
            }
        }
    }

    /// The table in which libgcc's personality routine finds the landing pad of a call.
    fn call_site_table(&mut self) {
        if self.call_sites.is_empty() {
            return;
        }
        self.unit.has_landing_pads.store(true, Relaxed);
        self.select_beside_code(".gcc_except_table");
        let (symbol, number) = (&self.unit.globals.symbols[self.function.symbol], self.printer.number);
        // No landing pad base, no types, and call sites in ULEB128.
        put!(self.printer.out, ".L.sites.", number, ":\n\t.byte 0xff,0xff,1\n\t.uleb128 2f-1f\n1:\n");
        for (site, &pad) in self.call_sites.iter().enumerate() {
            put!(self.printer.out, "\t.uleb128 .L.call.", number, ".", site, "-", symbol);
            put!(self.printer.out, ",.L.back.", number, ".", site, "-.L.call.", number, ".", site, ",");
            self.printer.landing_label(pad);
            put!(self.printer.out, "-", symbol, ",0\n");
        }
        put!(self.printer.out, "2:\n");
    }
}
