//! What `-g` records about a function, in side tables that no pass consults.
//!
//! Every pass keeps an instruction's `Loc`, so the rest rides on that: a `Loc` may stand for a `Point`, which adds the
//! inlined call that the instruction came from, and the values that the source's variables have there. Those are not
//! uses. A variable whose value has since been removed, or is nowhere to be found, is simply unknown.
//!
//! So a pass need only speak up if it makes a value stand for something else: see `Function::forget_bindings`.

mod inlining;

use crate::{Block, Code, Function, HardReg, Operand, Reg, Slot, Value, id};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rucc_tokens::Loc;

/// The most bindings at one point; the oldest give way.
const MAX_BINDINGS: usize = 48;
/// How many operations a variable's value may be away from one that still exists.
const MAX_DERIVATION: usize = 4;
/// Marks a `Loc` as the number of a point.
const POINT: u32 = 1 << 31;

id! {
    /// A function or variable of the source, by the front end's number.
    Entity, "entity"
}

id!(Inlining, "inlining");

#[derive(Clone, Copy)]
pub struct InliningData {
    pub callee: Entity,
    /// The place of the call in the source, and the inlined call that it is part of in turn.
    pub call: Loc,
    pub parent: Option<Inlining>,
}

/// A variable of the function itself, or of one inlined call.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable {
    pub inlining: PackedOption<Inlining>,
    pub entity: Entity,
}

/// The memory that a variable starts out in. Scalar replacement may empty the slot.
#[derive(Clone, Copy)]
pub struct Home {
    pub variable: Variable,
    /// `None` for the stack arguments.
    pub slot: Option<Slot>,
    pub offset: i64,
    /// The slot's, if lowering is to round its address up; otherwise 1.
    pub realignment: u32,
    pub scope_end: Loc,
}

/// Some bytes of a variable equal a value, if any, plus an addend.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Binding {
    pub variable: Variable,
    pub offset: u16,
    /// 0 once it has been forgotten.
    pub size: u16,
    pub value: PackedOption<Value>,
    pub addend: i32,
}

/// A list in the pool of bindings.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Bindings {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Point {
    pub loc: Loc,
    pub inlining: PackedOption<Inlining>,
    /// Before the instruction, for its own inlined call and those around it.
    pub bindings: Bindings,
}

/// What an allocated instruction does for the values that variables are bound to.
#[derive(Clone, Copy)]
pub enum Effect {
    Defines { pseudo: Reg, place: Operand, size: u32 },
    Copies { to: Operand, from: Operand, size: u32 },
}

#[derive(Clone)]
pub struct DebugInfo {
    pub entity: Entity,
    /// The closing brace.
    pub end: Loc,
    pub inlinings: PrimaryMap<Inlining, InliningData>,
    pub homes: Vec<Home>,
    /// The parameters that arrive in registers.
    pub parameters: Vec<(Value, HardReg)>,
    /// Those that hold during the prologue.
    pub entry_bindings: Bindings,
    /// From selection on: the register that holds each generic value.
    pub pseudos: SecondaryMap<Value, PackedOption<Reg>>,
    /// From allocation on: sorted by instruction.
    pub effects: Vec<(Value, Effect)>,
    /// From allocation on: where the result of each phi is as its block starts.
    pub arrivals: Vec<(Block, Reg, Operand)>,
    /// The blocks that cross-jumping has made stand for several, and whose results are therefore nobody's.
    pub shared_blocks: Vec<Block>,
    /// Once the frame is laid out: the offsets, from the canonical frame address, of the slots in use.
    pub slot_offsets: SecondaryMap<Slot, Option<i32>>,
    /// Likewise: the register by which slots are addressed, and its own offset.
    pub frame_base: Option<(HardReg, i32)>,
    points: Vec<Point>,
    pool: Vec<Binding>,
}

impl DebugInfo {
    pub fn new(entity: Entity, end: Loc) -> Self {
        Self {
            entity,
            end,
            inlinings: PrimaryMap::new(),
            homes: Vec::new(),
            parameters: Vec::new(),
            entry_bindings: Bindings::default(),
            pseudos: SecondaryMap::new(),
            effects: Vec::new(),
            arrivals: Vec::new(),
            shared_blocks: Vec::new(),
            slot_offsets: SecondaryMap::new(),
            frame_base: None,
            points: Vec::new(),
            pool: Vec::new(),
        }
    }

    pub fn has_points(&self) -> bool {
        !self.points.is_empty()
    }

    pub fn point(&self, loc: Loc) -> Point {
        let numbered = loc.0.checked_sub(POINT).and_then(|index| self.points.get(index as usize));
        numbered.copied().unwrap_or(Point { loc, ..Point::default() })
    }

    pub fn add_point(&mut self, point: Point) -> Loc {
        if point.loc == Loc::UNKNOWN {
            return Loc::UNKNOWN;
        }
        if self.points.last() != Some(&point) {
            self.points.push(point);
        }
        Loc(POINT + self.points.len() as u32 - 1)
    }

    pub fn bindings(&self, list: Bindings) -> &[Binding] {
        &self.pool[list.start as usize..list.end as usize]
    }

    pub fn has_bindings(&self) -> bool {
        !self.pool.is_empty()
    }

    pub fn join_bindings(&mut self, first: Bindings, second: Bindings) -> Bindings {
        match [first, second].map(|list| self.bindings(list)) {
            [_, []] => first,
            [[], _] => second,
            both => self.add_bindings(&both.concat()),
        }
    }

    pub fn add_bindings(&mut self, bindings: &[Binding]) -> Bindings {
        let start = self.pool.len() as u32;
        self.pool.extend_from_slice(&bindings[bindings.len().saturating_sub(MAX_BINDINGS)..]);
        Bindings { start, end: self.pool.len() as u32 }
    }
}

impl Function {
    /// The place in the source that one of its `Loc`s stands for.
    pub fn source_loc(&self, loc: Loc) -> Loc {
        self.debug.as_ref().map_or(loc, |info| info.point(loc).loc)
    }

    /// `binding` with its value resolved, and then restated in terms of ever earlier values.
    pub fn restatements(&self, binding: Binding) -> impl Iterator<Item = Binding> {
        let resolved = |it: Binding| Binding { value: it.value.map(|value| self.resolve(value)).into(), ..it };
        let earlier = move |&it: &Binding| {
            let value = it.value.expand().filter(|&value| self.mode(value).is_int() && it.size <= 8)?;
            let (value, addend) = match self.code(value) {
                Code::ConstInt => (None, self.int_value(value)?),
                Code::Plus => (Some(self.arg(value, 0)), self.int_value(self.arg(value, 1))?),
                Code::Truncate => (Some(self.arg(value, 0)), 0),
                _ => return None,
            };
            Some(Binding { value: value.into(), addend: it.addend.checked_add(addend.try_into().ok()?)?, ..it })
        };
        std::iter::successors(Some(resolved(binding)), earlier).take(MAX_DERIVATION + 1)
    }

    /// Makes unknown the variables that depend on values which are about to lose their meaning.
    pub fn forget_bindings(&mut self, is_lost: impl Fn(&Function, Value) -> bool) {
        let Some(mut info) = self.debug.take() else { return };
        for binding in &mut info.pool {
            if self.restatements(*binding).filter_map(|it| it.value.expand()).any(|value| is_lost(self, value)) {
                *binding = Binding { value: None.into(), size: 0, ..*binding };
            }
        }
        self.debug = Some(info);
    }

    /// Makes every variable unknown in an allocated block that is about to serve for another too.
    pub fn forget_bindings_in(&mut self, block: Block) {
        let Some(mut info) = self.debug.take() else { return };
        for insn in self[block].all_insns().collect::<Vec<_>>() {
            let point = Point { bindings: Bindings::default(), ..info.point(self.loc_of(insn)) };
            self.set_loc_of(insn, info.add_point(point));
        }
        info.shared_blocks.push(block);
        self.debug = Some(info);
    }
}
