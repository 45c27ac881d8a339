//! Goes through a function's assembly, marks its lines, and labels the places where a scope or a location changes.

use crate::locations::{LocationList, Locator};
use crate::scopes::{Scope, body_of};
use crate::{DebugWriter, file_number};
use cranelift_entity::PrimaryMap;
use rucc_emit::text::Text;
use rucc_emit::{Listing, Mark, put};
use rucc_rtl::debug::{Bindings, DebugInfo, Inlining, Point, Variable};
use rucc_rtl::{Code, Flow, Function, Value, id};
use rucc_tokens::{Loc, Place};
use rucc_tree::Decl;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// An address in a function: one of its labels, or the byte after that, which is inside an instruction.
#[derive(Clone, Copy, PartialEq)]
pub struct Position {
    pub function: u32,
    label: u32,
    pub is_inside: bool,
}

impl Text for Position {
    fn append_to(self, out: &mut Vec<u8>) {
        put!(out, ".Ld", self.function, "_", self.label, if self.is_inside { "+1" } else { "" });
    }
}

id!(Region, "region");

/// The code of the function, of an inlined call, or of a block of either.
pub struct RegionData {
    pub function: Decl,
    pub inlining: Option<Inlining>,
    pub scope: Option<Scope>,
    pub call: Loc,
    pub parent: Option<Region>,
    pub ranges: Vec<Range<Position>>,
    depth: u32,
}

/// A variable's memory: an offset from the canonical frame address, rounded up, and then a further offset.
#[derive(Clone, Copy)]
pub struct FramePlace {
    pub start: i32,
    pub realignment: u32,
    pub offset: i64,
}

pub struct Description {
    pub number: u32,
    pub code: Range<Position>,
    /// The function's own comes first, and each before those within it.
    pub regions: PrimaryMap<Region, RegionData>,
    pub in_memory: FxHashMap<Variable, FramePlace>,
    pub lists: FxHashMap<Variable, LocationList>,
}

struct Annotator<'a> {
    writer: &'a DebugWriter<'a>,
    function: &'a Function,
    info: &'a DebugInfo,
    out: Vec<u8>,
    /// The latest label, and whether no instruction has followed it.
    label: Position,
    is_at_label: bool,
    /// The opening brace, whose line the prologue has.
    body: Loc,
    is_in_prologue: bool,
    line: Option<Place>,
    /// What follows a call starts a row, so that stepping out of the callee stops in this line.
    is_after_call: bool,
    regions: PrimaryMap<Region, RegionData>,
    region_ids: FxHashMap<(Option<Inlining>, Option<Scope>), Region>,
    region: Region,
    locator: Option<Box<Locator<'a>>>,
}

pub fn annotate(
    writer: &DebugWriter,
    function: &Function,
    info: &DebugInfo,
    number: u32,
    listing: &Listing,
) -> (Vec<u8>, Description) {
    let (unit, decl) = (writer.source.unit, Decl::from_u32(info.entity.as_u32()));
    let start = Position { function: number, label: 0, is_inside: false };
    let mut annotator = Annotator {
        writer,
        function,
        info,
        out: Vec::with_capacity(listing.text.len() * 3 / 2),
        label: start,
        is_at_label: true,
        body: body_of(unit, decl).map_or(function.loc, |body| unit.stmts[body.body].loc),
        is_in_prologue: true,
        line: None,
        is_after_call: false,
        regions: PrimaryMap::new(),
        region_ids: FxHashMap::default(),
        region: Region(0),
        locator: info.has_bindings().then(|| Box::new(Locator::new(function, info, writer.globals))),
    };
    annotator.region_of(None, None);
    let end = annotator.copy(listing);
    let Annotator { out, mut regions, locator, .. } = annotator;
    regions[Region(0)].ranges.push(start..end);
    let lists = locator.map(|locator| locator.finish(end)).unwrap_or_default();
    (out, Description { number, code: start..end, regions, in_memory: frame_places(info), lists })
}

fn frame_places(info: &DebugInfo) -> FxHashMap<Variable, FramePlace> {
    let placed = info.homes.iter().filter_map(|home| {
        let start = home.slot.map_or(Some(0), |slot| info.slot_offsets[slot])?;
        Some((home.variable, FramePlace { start, realignment: home.realignment, offset: home.offset }))
    });
    placed.collect()
}

impl Annotator<'_> {
    /// Returns the end of the code.
    fn copy(&mut self, Listing { text, code, marks }: &Listing) -> Position {
        self.out.extend_from_slice(&text[..code.start]);
        put!(&mut self.out, self.label, ":\n");
        self.mark_line(self.body, "");
        let (mut copied, mut point) = (code.start, None);
        for (index, mark) in marks.iter().enumerate() {
            match *mark {
                Mark::Padding => {
                    self.locate(point, None);
                    self.is_at_label = false;
                }
                Mark::Block(block) => {
                    point = self.first_point(&marks[index + 1..]);
                    self.locator.iter_mut().for_each(|locator| locator.enter(block));
                }
                Mark::Insn(insn, ref span) => {
                    point = self.point_of(insn).or(point);
                    if !span.is_empty() {
                        self.out.extend_from_slice(&text[copied..span.start]);
                        self.insn(insn, point, &text[span.clone()]);
                        copied = span.end;
                    }
                    self.locator.iter_mut().for_each(|locator| locator.pass(insn));
                }
            }
        }
        self.out.extend_from_slice(&text[copied..code.end]);
        self.move_to(Region(0));
        let end = self.here();
        self.out.extend_from_slice(&text[code.end..]);
        end
    }

    fn point_of(&self, insn: Value) -> Option<Point> {
        let point = self.info.point(self.function.loc_of(insn));
        if point.loc == self.function.loc && point.inlining.is_none() {
            return Some(Point { loc: self.body, bindings: self.info.entry_bindings, ..point });
        }
        (point.loc != Loc::UNKNOWN).then_some(point)
    }

    /// An instruction without a place counts with the one before it, or at the start of a block with the one after.
    fn first_point(&self, marks: &[Mark]) -> Option<Point> {
        let insns = marks.iter().map_while(|mark| if let Mark::Insn(insn, _) = *mark { Some(insn) } else { None });
        insns.into_iter().find_map(|insn| self.point_of(insn))
    }

    fn insn(&mut self, insn: Value, point: Option<Point>, text: &[u8]) {
        if let Some(Point { loc, inlining, .. }) = point {
            let ends_prologue = self.is_in_prologue && (loc > self.body || inlining.is_some());
            self.is_in_prologue &= !ends_prologue;
            if !self.is_in_prologue {
                self.mark_line(loc, if ends_prologue { " prologue_end" } else { "" });
            }
            let region = self.region_at(inlining.expand(), loc);
            self.move_to(region);
        }
        let is_call = self.function.code(insn) == Code::Machine && self.function.shape(insn).flow == Flow::Call;
        self.is_after_call = is_call && self.locator.is_none();
        // A debugger looks into a call for the caller's variables, and can stop between the lines of a template.
        let is_long = is_call || self.locator.is_some() && text[..text.len() - 1].contains(&b'\n');
        self.locate(point, is_long.then_some(insn));
        self.out.extend_from_slice(text);
        self.is_at_label = false;
    }

    /// Brings the variables' locations up to date, also for the time that the `long` instruction takes.
    fn locate(&mut self, point: Option<Point>, long: Option<Value>) {
        let Some(mut locator) = self.locator.take() else { return };
        if locator.look(point.map_or_else(Bindings::default, |point| point.bindings)) {
            locator.show(self.here());
        }
        if long.is_some_and(|insn| locator.look_during(insn)) {
            locator.show(Position { is_inside: true, ..self.here() });
        }
        self.locator = Some(locator);
    }

    fn mark_line(&mut self, loc: Loc, flags: &str) {
        let place = self.writer.source.places.expansion_place(loc);
        let is_same =
            |old: Place| (old.file, old.line) == (place.file, place.line) && (old == place || !self.is_after_call);
        if !flags.is_empty() || !self.line.is_some_and(is_same) {
            put!(&mut self.out, "\t.loc ", file_number(place.file), " ", place.line, " ", place.column, flags, "\n");
            self.line = Some(place);
        }
    }

    fn here(&mut self) -> Position {
        if !std::mem::replace(&mut self.is_at_label, true) {
            self.label.label += 1;
            put!(&mut self.out, self.label, ":\n");
        }
        self.label
    }

    fn function_of(&self, inlining: Option<Inlining>) -> Decl {
        Decl::from_u32(inlining.map_or(self.info.entity, |inlining| self.info.inlinings[inlining].callee).as_u32())
    }

    fn region_at(&mut self, inlining: Option<Inlining>, loc: Loc) -> Region {
        let (scope, current) = (self.writer.scopes.at(self.function_of(inlining), loc), &self.regions[self.region]);
        if (inlining, scope) == (current.inlining, current.scope) {
            self.region
        } else {
            self.region_of(inlining, scope)
        }
    }

    fn region_of(&mut self, inlining: Option<Inlining>, scope: Option<Scope>) -> Region {
        if let Some(&known) = self.region_ids.get(&(inlining, scope)) {
            return known;
        }
        let call = inlining.map(|inlining| self.info.inlinings[inlining]);
        let parent = match scope {
            Some(scope) => Some(self.region_of(inlining, self.writer.scopes.parent(scope))),
            None => call.map(|call| self.region_at(call.parent, call.call)),
        };
        let region = self.regions.push(RegionData {
            function: self.function_of(inlining),
            inlining,
            scope,
            call: call.map_or(Loc::UNKNOWN, |call| call.call),
            parent,
            ranges: Vec::new(),
            depth: parent.map_or(0, |parent| self.regions[parent].depth + 1),
        });
        self.region_ids.insert((inlining, scope), region);
        region
    }

    /// Ends the ranges of the regions that are left, and starts one in each that is entered.
    fn move_to(&mut self, target: Region) {
        let (mut left, mut entered) = (std::mem::replace(&mut self.region, target), target);
        while left != entered {
            let here = self.here();
            if self.regions[left].depth >= self.regions[entered].depth {
                let data = &mut self.regions[left];
                data.ranges.last_mut().into_iter().for_each(|range| range.end = here);
                left = data.parent.unwrap_or(left);
            } else {
                let data = &mut self.regions[entered];
                data.ranges.push(here..here);
                entered = data.parent.unwrap_or(entered);
            }
        }
    }
}
