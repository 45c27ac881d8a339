//! Where the variables that have left memory are, from one instruction to the next.

use crate::annotate::Position;
use crate::holdings::{Holder, Holding, Holdings, Tracker};
use cranelift_entity::{EntityRef, SecondaryMap};
use rucc_rtl::debug::{Binding, Bindings, DebugInfo, Variable};
use rucc_rtl::{Binding as Linkage, Block, Code, Definition, Facts, Function, Globals, Reg, Symbol, SymbolKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::ops::Range;

/// What a part of a variable equals, but for an addend.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    Contents(Holder),
    Bits(u128),
    Address(Symbol),
    /// The canonical frame address.
    FrameAddress,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Part {
    pub offset: u16,
    pub size: u16,
    pub basis: Basis,
    pub addend: i64,
}

/// In the order of their offsets.
pub type Parts = SmallVec<[Part; 1]>;
pub type LocationList = Vec<(Range<Position>, Parts)>;

/// One way to find a binding's value.
#[derive(Clone, Copy)]
enum Lead {
    Pseudo(Reg),
    Fixed(Basis),
}

/// A binding, with the ways to find it and their addends, best first.
type Search = (Binding, SmallVec<[(Lead, i64); 2]>);

pub struct Locator<'a> {
    leads: Leads<'a>,
    tracker: Tracker<'a>,
    holdings: Holdings,
    /// For the latest list of bindings, sorted by variable and offset.
    searches: (Bindings, Vec<Search>),
    /// What the open ranges say, in the same order, and what is to replace that.
    shown: Vec<(Variable, Part)>,
    found: Vec<(Variable, Part)>,
    starts: FxHashMap<Variable, Position>,
    lists: FxHashMap<Variable, LocationList>,
}

struct Leads<'a> {
    function: &'a Function,
    info: &'a DebugInfo,
    globals: &'a Globals,
}

impl Leads<'_> {
    /// A parameter that nothing uses gets a pseudo here. Only unseen callers are sure to pass it.
    fn pseudo(&self, value: Value) -> Option<Reg> {
        self.info.pseudos[value].expand().or_else(|| {
            let is_exported = self.globals.symbols[self.function.symbol].binding != Linkage::Local;
            let is_passed = is_exported && self.function.code(value) == Code::Param;
            let index = is_passed.then(|| self.info.parameters.iter().position(|&(param, _)| param == value))??;
            Some(Reg::new(self.function.reg_count() + index))
        })
    }

    fn of(&self, binding: Binding) -> impl Iterator<Item = (Lead, i64)> {
        self.function.restatements(binding).filter_map(|it| {
            let zero = Some((Lead::Fixed(Basis::Bits(0)), 0));
            let (lead, addend) = it.value.expand().map_or(zero, |value| self.lead(value))?;
            Some((lead, addend + i64::from(it.addend)))
        })
    }

    fn lead(&self, value: Value) -> Option<(Lead, i64)> {
        let function = self.function;
        let (basis, addend) = if let Some(bits) = function.constant_bits(value) {
            (Basis::Bits(bits), 0)
        } else if let Some(symbol) = function.symbol_value(value) {
            // To name another unit's symbol could make the link fail.
            let data = &self.globals.symbols[symbol];
            let is_here = matches!(data.definition, Definition::Code | Definition::Data(_));
            (is_here && data.kind != SymbolKind::Label).then_some((Basis::Address(symbol), 0))?
        } else if let Some(slot) = function.slot_value(value) {
            (Basis::FrameAddress, self.info.slot_offsets[slot]?)
        } else if let Some(offset) = self.stack_argument(value) {
            (Basis::Contents(Holder::Frame(offset)), 0)
        } else {
            return Some((Lead::Pseudo(self.pseudo(value)?), 0));
        };
        Some((Lead::Fixed(basis), addend.into()))
    }

    /// The offset of the stack argument that `value` loads, if that never changes.
    fn stack_argument(&self, value: Value) -> Option<i32> {
        let function = self.function;
        let is_invariant = function.code(value) == Code::Mem && function[value].facts.contains(Facts::INVARIANT);
        let address = is_invariant.then(|| function.arg(value, 0))?;
        let (base, offset) = match function.code(address) {
            Code::Plus => (function.arg(address, 0), function.int_value(function.arg(address, 1))?),
            _ => (address, 0),
        };
        (function.code(base) == Code::IncomingArgs).then_some(offset as i32)
    }

    fn wanted_pseudos(&self) -> SecondaryMap<Reg, bool> {
        let insns = self.function.live_blocks().flat_map(|block| self.function[block].all_insns());
        let lists = insns.map(|insn| self.info.point(self.function.loc_of(insn)).bindings);
        let lists: FxHashSet<Bindings> = lists.chain([self.info.entry_bindings]).collect();
        let (mut is_seen, mut is_wanted) = (SecondaryMap::new(), SecondaryMap::new());
        for &binding in lists.into_iter().flat_map(|list| self.info.bindings(list)) {
            if binding.size > 0 && binding.value.expand().is_some_and(|it| !std::mem::replace(&mut is_seen[it], true)) {
                for (lead, _) in self.of(binding) {
                    if let Lead::Pseudo(pseudo) = lead {
                        is_wanted[pseudo] = true;
                    }
                }
            }
        }
        is_wanted
    }

    fn on_entry(&self) -> Holdings {
        let holding = |&(param, reg): &(Value, _)| {
            let pseudo = self.pseudo(param).filter(|_| self.function.code(param) == Code::Param)?;
            let is_passed = self.function.signature.params.iter().any(|it| it.place == rucc_rtl::Place::Reg(reg));
            is_passed.then_some(Holding { holder: Holder::Reg(reg), pseudo, size: self.function.mode(param).size() })
        };
        self.info.parameters.iter().filter_map(holding).filter(|holding| holding.size <= 16).collect()
    }
}

impl<'a> Locator<'a> {
    pub fn new(function: &'a Function, info: &'a DebugInfo, globals: &'a Globals) -> Self {
        let leads = Leads { function, info, globals };
        Self {
            tracker: Tracker::new(function, info, leads.wanted_pseudos(), leads.on_entry()),
            leads,
            holdings: Holdings::new(),
            searches: Default::default(),
            shown: Vec::new(),
            found: Vec::new(),
            starts: FxHashMap::default(),
            lists: FxHashMap::default(),
        }
    }

    pub fn enter(&mut self, block: Block) {
        self.holdings.clear();
        self.holdings.extend_from_slice(self.tracker.at_start(block));
    }

    pub fn pass(&mut self, insn: Value) {
        self.tracker.run(insn, &mut self.holdings);
    }

    /// Finds the variables before an instruction. Returns whether any has moved.
    pub fn look(&mut self, bindings: Bindings) -> bool {
        if self.searches.0 != bindings {
            let (leads, searches) = (&self.leads, &mut self.searches.1);
            let known = leads.info.bindings(bindings).iter().filter(|binding| binding.size > 0);
            searches.clear();
            searches.extend(known.map(|&binding| (binding, leads.of(binding).collect())));
            searches.sort_unstable_by_key(|(binding, _)| (binding.variable, binding.offset));
            self.searches.0 = bindings;
        }
        find(&self.searches.1, &self.holdings, &mut self.found);
        self.found != self.shown
    }

    /// Likewise, for the time that the instruction takes.
    pub fn look_during(&mut self, insn: Value) -> bool {
        let mut lasting = self.holdings.clone();
        self.tracker.destroy(insn, &mut lasting);
        find(&self.searches.1, &lasting, &mut self.found);
        self.found != self.shown
    }

    /// Makes what has been found hold from `position` on.
    pub fn show(&mut self, position: Position) {
        let by_variable = |first: &(Variable, Part), second: &(Variable, Part)| first.0 == second.0;
        let mut found = self.found.chunk_by(by_variable).peekable();
        let mut opened = SmallVec::<[Variable; 8]>::new();
        for old in self.shown.chunk_by(by_variable) {
            let variable = old[0].0;
            opened.extend(std::iter::from_fn(|| found.next_if(|new| new[0].0 < variable)).map(|new| new[0].0));
            if found.next_if_eq(&old).is_none() {
                let parts = old.iter().map(|&(_, part)| part).collect();
                self.lists.entry(variable).or_default().push((self.starts[&variable]..position, parts));
            }
        }
        self.starts.extend(opened.into_iter().chain(found.map(|new| new[0].0)).map(|variable| (variable, position)));
        std::mem::swap(&mut self.shown, &mut self.found);
    }

    pub fn finish(mut self, end: Position) -> FxHashMap<Variable, LocationList> {
        self.found.clear();
        self.show(end);
        self.lists
    }
}

fn find(searches: &[Search], holdings: &[Holding], found: &mut Vec<(Variable, Part)>) {
    found.clear();
    for &(Binding { variable, offset, size, .. }, ref leads) in searches {
        let follow = |&(lead, addend): &(Lead, i64)| {
            let basis = match lead {
                Lead::Fixed(basis) => basis,
                Lead::Pseudo(pseudo) => {
                    Basis::Contents(holdings.iter().find(|it| it.pseudo == pseudo && it.size >= size.into())?.holder)
                }
            };
            Some((variable, Part { offset, size, basis, addend }))
        };
        found.extend(leads.iter().find_map(follow));
    }
}
