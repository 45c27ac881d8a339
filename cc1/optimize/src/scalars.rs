//! Scalar replacement: turns the slots whose address goes nowhere into SSA values.
//!
//! `survey` finds those slots and how they are accessed, and `layout` cuts each into pieces that are one variable each.
//! Here every access becomes reads and writes of pieces, and the reads that cross blocks get their phis.

mod layout;
mod resumes;
mod survey;

use crate::bindings::{self, Change, Part};
use crate::dead_code::UNUSED_SLOT;
use crate::edit::{Values, access_size, block_size};
use crate::ssa::SsaBuilder;
use crate::{bytes, cleanup};
use cranelift_entity::SecondaryMap;
use layout::{Layouts, Piece};
use rucc_modes::Mode;
use rucc_rtl::debug::Binding;
use rucc_rtl::{Access, Block, Builder, Code, Dominators, Function, FunctionFlags, Globals, Insn, Value};
use rucc_tokens::Loc;
use smallvec::SmallVec;
use survey::{Spot, Survey};

pub fn run(function: &mut Function, globals: &Globals) {
    if function.slots.values().all(|slot| slot.size == 0) {
        return;
    }
    let order = function.reverse_postorder();
    let mut survey = Survey::new(function, &order);
    if function.flags.contains(FunctionFlags::RESUMES) {
        resumes::pin_live_slots(function, globals, &mut survey, &order);
    }
    let layouts = Layouts::new(function, &survey, &order);
    if layouts.pieces.is_empty() {
        return;
    }
    let mut promoter = Promoter::new(&survey, &layouts, source_parts(function, &layouts));
    for block in order {
        promoter.rewrite_block(function, block);
    }
    promoter.connect_blocks(function);
    for (_, data) in function.slots.iter_mut().filter(|&(slot, _)| layouts.has(slot)) {
        *data = UNUSED_SLOT;
    }
    cleanup::tidy(function);
}

/// For `-g`: what each piece is of the source's variables. It is empty if none is anything.
fn source_parts(function: &Function, layouts: &Layouts) -> Vec<Option<Part>> {
    let Some(info) = function
        .debug
        .as_ref()
        .filter(|info| info.homes.iter().any(|home| home.slot.is_some_and(|slot| layouts.has(slot))))
    else {
        return Vec::new();
    };
    let mut parts = vec![None; layouts.pieces.len()];
    for home in info.homes.iter().filter(|home| home.offset == 0) {
        let Some(slot) = home.slot else { continue };
        for (index, piece) in layouts.within(Spot { slot, offset: 0 }, u16::MAX.into()) {
            let (offset, size) = (piece.offset as u16, piece.mode.size() as u16);
            let binding = Binding { variable: home.variable, offset, size, value: None.into(), addend: 0 };
            parts[index] = Some((binding, home.scope_end));
        }
    }
    parts
}

/// An index into `Layouts::pieces`.
type Variable = usize;

#[derive(Clone, Copy)]
struct Current {
    block: Block,
    value: Value,
    is_written: bool,
}

struct Promoter<'a> {
    survey: &'a Survey,
    layouts: &'a Layouts,
    /// What each variable holds, in the block that last touched it.
    current: Vec<Option<Current>>,
    written: Vec<Variable>,
    /// Values at the ends of blocks.
    definitions: Vec<(Variable, Block, Value)>,
    /// Placeholders for values at the starts of blocks.
    reads: Vec<(Variable, Value)>,
    parts: Vec<Option<Part>>,
    changes: SecondaryMap<Block, Vec<Change>>,
}

impl<'a> Promoter<'a> {
    fn new(survey: &'a Survey, layouts: &'a Layouts, parts: Vec<Option<Part>>) -> Self {
        let current = vec![None; layouts.pieces.len()];
        Self {
            survey,
            layouts,
            current,
            written: Vec::new(),
            definitions: Vec::new(),
            reads: Vec::new(),
            parts,
            changes: SecondaryMap::new(),
        }
    }

    fn spot(&self, function: &Function, address: Value) -> Option<Spot> {
        self.survey.spot(function, address).filter(|spot| self.layouts.has(spot.slot))
    }

    fn rewrite_block(&mut self, function: &mut Function, block: Block) {
        for insn in std::mem::take(&mut function[block].insns) {
            let loc = function.loc_of(insn);
            if !self.rewrite(&mut Builder::new(function, block, loc), insn) {
                function[block].insns.push(insn);
            }
        }
        for variable in self.written.drain(..) {
            self.definitions.extend(self.current[variable].map(|current| (variable, block, current.value)));
        }
    }

    /// Returns whether the instruction is gone.
    fn rewrite(&mut self, out: &mut Builder, insn: Value) -> bool {
        let code = out.code(insn);
        if !matches!(code, Code::Mem | Code::Store | Code::Plus | Code::BlockCopy | Code::BlockSet) {
            return false;
        }
        // The survey saw the operands as they were, before any load became an alias.
        let first = out.raw_args(insn)[0];
        match (code, self.spot(out, first)) {
            (Code::BlockCopy, destination) => return self.rewrite_copy(out, insn, destination),
            (_, None) => return false,
            (Code::Mem, Some(spot)) => {
                let value = self.read(out, spot, out.mode(insn));
                out.replace(insn, value);
            }
            (Code::Store, Some(spot)) => self.write(out, spot, out.arg(insn, 1)),
            (Code::BlockSet, Some(spot)) => {
                for (variable, piece) in self.layouts.within(spot, block_size(out, insn).unwrap_or(0)) {
                    let value = bytes::repeat(out, out.arg(insn, 1), piece.mode);
                    self.set(out, variable, value);
                }
            }
            _ => {}
        }
        true
    }

    fn rewrite_copy(&mut self, out: &mut Builder, copy: Value, destination: Option<Spot>) -> bool {
        let source = self.spot(out, out.raw_args(copy)[1]);
        let Some(guide) = destination.or(source) else { return false };
        let pieces: SmallVec<[_; 8]> = self.layouts.within(guide, block_size(out, copy).unwrap_or(0)).collect();
        let distance = |piece: Piece| piece.offset - guide.offset;
        let mut values = Values::new();
        for &(_, piece) in &pieces {
            values.push(match source {
                Some(source) => self.read(out, source.advanced(distance(piece)), piece.mode),
                None => {
                    let address = out.offset(out.arg(copy, 1), distance(piece).into());
                    out.load(piece.mode, address, Access::aligned(1))
                }
            });
        }
        for (&(variable, piece), value) in pieces.iter().zip(values) {
            if destination.is_some() {
                self.set(out, variable, value);
            } else {
                let address = out.offset(out.arg(copy, 0), distance(piece).into());
                out.store(address, value, Access::aligned(1));
            }
        }
        true
    }

    fn read(&mut self, out: &mut Builder, spot: Spot, mode: Mode) -> Value {
        let mut combined = None;
        for (variable, piece) in self.layouts.within(spot, access_size(mode)) {
            let value = self.get(out, variable);
            if piece.offset <= spot.offset && piece.end() >= spot.offset + access_size(mode) as i32 {
                return bytes::extract(out, value, (spot.offset - piece.offset) as u32, mode);
            }
            let part = bytes::shifted(out, value, piece.offset - spot.offset, bytes::int_mode(mode));
            combined = Some(combined.map_or(part, |low| out.binary(Code::Ior, low, part)));
        }
        let combined = combined.expect("the pieces cover every access");
        out.reinterpret(combined, mode)
    }

    fn write(&mut self, out: &mut Builder, spot: Spot, value: Value) {
        let size = access_size(out.mode(value));
        for (variable, piece) in self.layouts.within(spot, size) {
            let new = if access_size(piece.mode) > size {
                let vector = self.get(out, variable);
                bytes::insert_lane(out, vector, (spot.offset - piece.offset) as u32, value)
            } else {
                bytes::extract(out, value, (piece.offset - spot.offset) as u32, piece.mode)
            };
            self.set(out, variable, new);
        }
    }

    fn get(&mut self, out: &mut Builder, variable: Variable) -> Value {
        let (block, loc) = (out.block, out.loc);
        if let Some(current) = self.current[variable].filter(|current| current.block == block) {
            return current.value;
        }
        let value = out.create(block, Insn::new(Code::Deleted, self.layouts.pieces[variable].mode, &[]), loc);
        self.reads.push((variable, value));
        self.current[variable] = Some(Current { block, value, is_written: false });
        value
    }

    fn is_tracked(&self, variable: Variable) -> bool {
        self.parts.get(variable).is_some_and(Option::is_some)
    }

    fn set(&mut self, out: &Builder, variable: Variable, value: Value) {
        let block = out.block;
        if self.is_tracked(variable) {
            let position = out[block].insns.len();
            self.changes[block].push(Change { part: variable, position, value: Some(value), loc: out.loc });
        }
        let previous = self.current[variable].replace(Current { block, value, is_written: true });
        if !previous.is_some_and(|previous| previous.block == block && previous.is_written) {
            self.written.push(variable);
        }
    }

    fn connect_blocks(mut self, function: &mut Function) {
        if self.reads.is_empty() && self.parts.is_empty() {
            return;
        }
        self.reads.sort_unstable();
        self.definitions.sort_unstable();
        let dominators = Dominators::new(function);
        let mut builder = SsaBuilder::new(function, &dominators);
        let (mut reads, mut merges) = (self.reads.chunk_by(|first, second| first.0 == second.0).peekable(), Vec::new());
        for variable in 0..self.layouts.pieces.len() {
            let reads = reads.next_if(|reads| reads[0].0 == variable).unwrap_or_default();
            if reads.is_empty() && !self.is_tracked(variable) {
                continue;
            }
            let from_first = &self.definitions[self.definitions.partition_point(|entry| entry.0 < variable)..];
            let definitions = from_first.iter().take_while(|entry| entry.0 == variable);
            builder.define(self.layouts.pieces[variable].mode, definitions.map(|&(_, block, value)| (block, value)));
            for &(_, placeholder) in reads {
                let value = builder.at_entry(function, function.block_of(placeholder));
                function.replace(placeholder, value);
            }
            if self.is_tracked(variable) {
                let change = |value| Change { part: variable, position: 0, value, loc: Loc::UNKNOWN };
                merges.extend(builder.merges().map(|(block, phi)| (block, change(phi))));
            }
        }
        if !self.parts.is_empty() {
            merges.sort_by_key(|&(block, _)| block);
            for merges in merges.chunk_by(|first, second| first.0 == second.0) {
                self.changes[merges[0].0].splice(..0, merges.iter().map(|&(_, change)| change));
            }
            bindings::establish(function, &dominators, &self.parts, &self.changes);
        }
    }
}
