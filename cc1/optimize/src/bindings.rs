//! Keeps up, for `-g`, which value each variable of the source has at each instruction. It never changes the code.

use crate::ssa::SsaBuilder;
use cranelift_entity::{EntityRef, SecondaryMap};
use rucc_rtl::debug::{Binding, Bindings, DebugInfo, Point, Variable};
use rucc_rtl::{Block, Dominators, Function, Properties, Value};
use rucc_tokens::Loc;
use rustc_hash::FxHashMap;

/// How far up the dominator tree to look for the copy of a value that reaches a block.
const MAX_CLIMB: usize = 64;

/// Part of a variable, as a binding without a value, and where its scope ends.
pub type Part = (Binding, Loc);

/// An assignment to a part, before the instruction at `position`; or its new value where paths meet, if it has one.
#[derive(Clone, Copy)]
pub struct Change {
    pub part: usize,
    pub position: usize,
    pub value: Option<Value>,
    pub loc: Loc,
}

/// Adds to each instruction's point the variables that are leaving memory. A block's changes are in order.
pub fn establish(
    function: &mut Function,
    dominators: &Dominators,
    parts: &[Option<Part>],
    changes: &SecondaryMap<Block, Vec<Change>>,
) {
    let Some(mut info) = function.debug.take() else { return };
    let is_first = !info.has_points();
    let scope_ends: FxHashMap<_, _> = parts.iter().flatten().map(|&(part, end)| (part.variable, end)).collect();
    let (mut at_exit, mut list) = (SecondaryMap::<Block, Bindings>::new(), Vec::new());
    // The latest pair of lists, new and old, and the two together.
    let mut joined = <([Bindings; 2], Bindings)>::default();
    for &block in &dominators.order {
        let mut bindings = dominators.parent(block).map_or_else(Bindings::default, |parent| at_exit[parent]);
        let mut changes = changes[block].iter().peekable();
        for position in 0..=function[block].insns.len() {
            while let Some(first) = changes.peek().copied().filter(|change| change.position == position) {
                let point = info.point(first.loc);
                let is_in_scope = |it: &&Binding| may_be_in_scope(&info, it.variable, scope_ends[&it.variable], point);
                list.clear();
                list.extend(info.bindings(bindings).iter().filter(is_in_scope));
                while let Some(change) = changes.next_if(|it| (it.position, it.loc) == (position, first.loc)) {
                    let Some((part, _)) = parts[change.part] else { continue };
                    list.retain(|it: &Binding| (it.variable, it.offset) != (part.variable, part.offset));
                    list.extend(change.value.map(|value| Binding { value: value.into(), ..part }));
                }
                if list != info.bindings(bindings) {
                    bindings = info.add_bindings(&list);
                }
                if first.loc == function.loc && is_first {
                    info.entry_bindings = bindings;
                }
            }
            let insn = function[block].insns.get(position).copied().unwrap_or(function[block].terminator);
            let point = info.point(function.loc_of(insn));
            if joined.0 != [bindings, point.bindings] {
                joined = ([bindings, point.bindings], info.join_bindings(bindings, point.bindings));
            }
            function.set_loc_of(insn, info.add_point(Point { bindings: joined.1, ..point }));
        }
        at_exit[block] = bindings;
    }
    function.debug = Some(info);
}

fn may_be_in_scope(info: &DebugInfo, variable: Variable, scope_end: Loc, point: Point) -> bool {
    let mut calls = std::iter::successors(point.inlining.expand(), |&inner| info.inlinings[inner].parent);
    if variable.inlining == point.inlining {
        return point.loc <= scope_end;
    }
    point.loc == Loc::UNKNOWN || variable.inlining.expand().is_none_or(|own| calls.any(|call| call == own))
}

/// Which copy of a duplicated value reaches each block. The original stands for them all.
#[derive(Default)]
pub struct Copies {
    /// By original and block: the latest copy or phi there, or `None` where several meet without a phi.
    latest: FxHashMap<(Value, Block), Option<Value>>,
}

impl Copies {
    /// `builder` has been given the `assignments` of `original`, and has made all the phis that it will.
    pub fn add(
        &mut self,
        builder: &mut SsaBuilder,
        original: Value,
        assignments: impl Iterator<Item = (Block, Value)>,
    ) {
        self.latest.extend(builder.merges().map(|(block, phi)| ((original, block), phi)));
        self.latest.extend(assignments.map(|(block, value)| ((original, block), Some(value))));
    }

    fn reaching(&mut self, dominators: &Dominators, original: Value, block: Block) -> Option<Value> {
        let mut above = std::iter::successors(Some(block), |&block| dominators.parent(block)).take(MAX_CLIMB);
        let found = above.find_map(|block| self.latest.get(&(original, block)).copied()).flatten();
        self.latest.insert((original, block), found);
        found
    }

    /// Binds each variable to the copy that reaches the instruction.
    pub fn rebind(
        mut self,
        function: &mut Function,
        dominators: &Dominators,
        original_of: impl Fn(Value) -> Option<Value>,
    ) {
        let Some(mut info) = function.debug.take() else { return };
        let mut exists = vec![false; function.value_count()];
        for insn in dominators.order.iter().flat_map(|&block| function[block].all_insns()) {
            exists[insn.index()] = true;
        }
        let mut list = Vec::new();
        for &block in &dominators.order {
            let mut latest = (Bindings::default(), Bindings::default());
            for position in 0..=function[block].insns.len() {
                let insn = function[block].insns.get(position).copied().unwrap_or(function[block].terminator);
                let point = info.point(function.loc_of(insn));
                if point.bindings != latest.0 {
                    let stands = |value: Value| exists[value.index()] || function.code(value).is(Properties::FLOATING);
                    let rebound = |&binding: &Binding| {
                        let is_final =
                            |it: &Binding| it.value.expand().is_none_or(|it| stands(it) || original_of(it).is_some());
                        let Some(standing) = function.restatements(binding).find(is_final) else {
                            return Some(binding);
                        };
                        let Some(original) = standing.value.expand().and_then(&original_of) else {
                            return Some(binding);
                        };
                        Some(Binding { value: self.reaching(dominators, original, block)?.into(), ..standing })
                    };
                    list.clear();
                    list.extend(info.bindings(point.bindings).iter().filter_map(rebound));
                    let is_same = list == info.bindings(point.bindings);
                    latest = (point.bindings, if is_same { point.bindings } else { info.add_bindings(&list) });
                }
                if latest.0 != latest.1 {
                    function.set_loc_of(insn, info.add_point(Point { bindings: latest.1, ..point }));
                }
            }
        }
        function.debug = Some(info);
    }
}
