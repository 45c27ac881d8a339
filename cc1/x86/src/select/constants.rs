//! Decides where the constants that need a register are loaded: before a hot loop, or else close to their users.
//! They are rematerializable, so the allocator can undo either choice.

use super::Selector;
use cranelift_entity::EntityRef;
use rucc_rtl::{Block, Code, Dominators, Function, Loops, Reg, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many times less often a block must run for a constant to move there.
const MIN_GAIN: f32 = 1.5;
/// How many constants the users in one stretch of a block may share.
const MAX_RECENT: usize = 8;

/// A constant that was loaded for a later instruction of this block, with no call between.
struct Recent {
    value: Value,
    reg: Reg,
    load: Value,
    user: Value,
}

#[derive(Default)]
pub struct Constants {
    /// For each block, where its cheap and its other constants go, if elsewhere. Empty without loops.
    homes: Vec<[Option<Block>; 2]>,
    hoisted: FxHashMap<(Value, Block), Reg>,
    /// The loads that go at the end of each block.
    loads: FxHashMap<Block, SmallVec<[Value; 4]>>,
    recent: Vec<Recent>,
}

impl Constants {
    pub fn new(function: &Function, postorder: &[Block], optimizes: bool) -> Self {
        let homes = if optimizes && has_cycle(function, postorder) { homes(function) } else { Vec::new() };
        Self { homes, ..Self::default() }
    }

    pub fn forget_recent(&mut self) {
        self.recent.clear();
    }

    pub fn take_hoisted(&mut self, block: Block) -> SmallVec<[Value; 4]> {
        self.loads.remove(&block).unwrap_or_default()
    }

    pub fn home(&self, block: Block, is_cheap: bool) -> Option<Block> {
        self.homes.get(block.index())?[usize::from(!is_cheap)]
    }
}

fn has_cycle(function: &Function, postorder: &[Block]) -> bool {
    let mut is_seen = vec![false; function.blocks.len()];
    postorder.iter().any(|&block| {
        let goes_back = function[block].succ_blocks().any(|next| !is_seen[next.index()]);
        is_seen[block.index()] = true;
        goes_back
    })
}

/// A constant leaves the loops around its user for as long as their calls, which compete for the registers, are rarer
/// than the user. A cheap one leaves only an innermost loop.
fn homes(function: &Function) -> Vec<[Option<Block>; 2]> {
    let dominators = Dominators::new(function);
    let loops = Loops::new(function, &dominators);
    let around = |block| std::iter::successors(loops.innermost(block), |&inner| loops.loops[inner].parent);
    let mut calls = vec![0.0; loops.loops.len()];
    for &block in &loops.order {
        if function[block].insns.iter().any(|&insn| function.code(insn) == Code::Call) {
            around(block).for_each(|id| calls[id.index()] += function[block].frequency);
        }
    }
    let mut homes = vec![[None; 2]; function.blocks.len()];
    for &block in &loops.order {
        let mut frequency = function[block].frequency;
        for id in around(block).take_while(|id| calls[id.index()] < function[block].frequency) {
            let before = dominators.parent(loops.loops[id].header);
            if let Some(before) = before.filter(|&before| function[before].frequency * MIN_GAIN < frequency) {
                frequency = function[before].frequency;
                let [cheap, other] = &mut homes[block.index()];
                (*cheap, *other) = (cheap.or(loops.loops[id].is_innermost.then_some(before)), Some(before));
            }
        }
    }
    homes
}

impl Selector<'_> {
    pub(super) fn constant(&mut self, value: Value) -> Reg {
        self.constant_register(value, self.is_cheap(value), |this| this.load_constant(value))
    }

    fn is_cheap(&self, value: Value) -> bool {
        match self.code(value) {
            Code::ConstInt => self.number(value) >> 32 == 0 || i32::try_from(self.number(value)).is_ok(),
            Code::SymbolRef | Code::LibraryRef | Code::ConstBits => false,
            _ => true,
        }
    }

    /// For a user that wants a particular register, into which the constant may as well be loaded.
    pub(super) fn register_here(&mut self, value: Value) -> Reg {
        if self.code(value).is(rucc_rtl::Properties::FLOATING) {
            self.load_constant(value)
        } else {
            self.register(value)
        }
    }

    /// For a successor's phi.
    pub(super) fn register_at_end(&mut self, value: Value) -> Reg {
        let reg = self.register_here(value);
        self.constants.recent.clear();
        if !self.pending.is_empty() {
            self.constants.loads.entry(self.block).or_default().extend(self.pending.drain(..));
        }
        reg
    }

    fn load_constant(&mut self, value: Value) -> Reg {
        let reg = self.function.new_pseudo(self.mode(value));
        self.select(value, [Some(reg), None]);
        reg
    }

    /// `load` pushes the one instruction that loads the constant known as `key`.
    pub(super) fn constant_register(&mut self, key: Value, is_cheap: bool, load: impl FnOnce(&mut Self) -> Reg) -> Reg {
        if let Some(home) = self.constants.home(self.block, is_cheap) {
            return self.constants.hoisted.get(&(key, home)).copied().unwrap_or_else(|| self.hoist(key, home, load));
        }
        if is_cheap || !self.optimizes {
            return load(self);
        }
        let Some(index) = self.constants.recent.iter().position(|recent| recent.value == key) else {
            let reg = load(self);
            if self.constants.recent.len() == MAX_RECENT {
                self.constants.recent.remove(0);
            }
            let load = self.pending[self.pending.len() - 1];
            self.constants.recent.push(Recent { value: key, reg, load, user: self.root });
            return reg;
        };
        let mut recent = self.constants.recent.remove(index);
        if recent.user != self.root {
            self.push_insn(self.function[recent.load]);
            self.function.delete(recent.load);
            (recent.load, recent.user) = (self.pending[self.pending.len() - 1], self.root);
        }
        let reg = recent.reg;
        self.constants.recent.push(recent);
        reg
    }

    fn hoist(&mut self, key: Value, home: Block, load: impl FnOnce(&mut Self) -> Reg) -> Reg {
        let reg = load(self);
        let insn = self.pending.pop().map(|local| self.function[local]);
        let hoisted = insn.map(|insn| self.function.create(home, insn, rucc_tokens::Loc::UNKNOWN));
        self.constants.loads.entry(home).or_default().extend(hoisted);
        self.constants.hoisted.insert((key, home), reg);
        reg
    }
}
