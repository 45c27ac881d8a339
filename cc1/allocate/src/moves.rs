//! Turns a set of moves that happen at once into a sequence of `copy` instructions.
//!
//! A cycle is broken through a free register, or else through a slot. A move from memory to memory goes through a
//! free register, or else borrows one.

use rucc_abi::{GENERAL, registers_for};
use rucc_modes::Mode;
use rucc_rtl::{Address, Base, Block, Code, Function, HardReg, Operand, RegSet, Slot, SlotData, Value};
use rucc_tokens::Loc;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    Reg(HardReg),
    Slot(Slot),
}

impl Place {
    pub fn operand(self) -> Operand {
        match self {
            Self::Reg(reg) => Operand::Reg(reg.into()),
            Self::Slot(slot) => Operand::Mem(Address::at(Base::Slot(slot), 0)),
        }
    }

    pub fn reg(self) -> Option<HardReg> {
        match self {
            Self::Reg(reg) => Some(reg),
            Self::Slot(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Place(Place),
    Immediate(i64),
    /// The result of this rematerializable instruction.
    Repeat(Value),
}

impl Source {
    pub fn place(self) -> Option<Place> {
        match self {
            Self::Place(place) => Some(place),
            _ => None,
        }
    }

    pub fn reg(self) -> Option<HardReg> {
        self.place()?.reg()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub to: Place,
    pub from: Source,
    pub mode: Mode,
}

impl Move {
    pub fn between(to: Place, from: Place, mode: Mode) -> Self {
        Self { to, from: Source::Place(from), mode }
    }

    /// Moves at least the `needed` part of a value whose own mode is `whole`.
    pub fn of_low_part(to: Place, from: Source, whole: Mode, needed: Mode) -> Self {
        Self { to, from, mode: if whole.size() < needed.size() { whole } else { needed } }
    }

    pub fn is_idle(&self) -> bool {
        self.from == Source::Place(self.to)
    }
}

/// A half-precision value is moved as four bytes.
pub fn spill_slot(mode: Mode) -> SlotData {
    SlotData::of(if mode == Mode::HF { Mode::SF } else { mode })
}

/// What a slot that is set aside for the moves themselves holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Cycle,
    BorrowedRegister,
}

/// Appends moves to the end of a block.
pub struct Mover {
    pub block: Block,
    pub loc: Loc,
    scratch: RegSet,
    allocatable: RegSet,
    spare_slots: Vec<(Purpose, Mode, Slot)>,
}

/// Which registers hold something that matters, as the moves go on.
struct Holdings {
    kept: RegSet,
    readers: [u32; 64],
}

impl Holdings {
    fn free_among(&self, regs: RegSet) -> Option<HardReg> {
        regs.difference(self.kept).iter().find(|reg| self.readers[usize::from(reg.0)] == 0)
    }

    fn count_reader(&mut self, source: Source, change: i32) {
        if let Some(reg) = source.reg() {
            self.readers[usize::from(reg.0)] = self.readers[usize::from(reg.0)].wrapping_add_signed(change);
        }
    }
}

impl Mover {
    pub fn new(scratch: RegSet, allocatable: RegSet) -> Self {
        Self { block: Block::ENTRY, loc: Loc::UNKNOWN, scratch, allocatable, spare_slots: Vec::new() }
    }

    /// Emits and clears `moves`, no two of which write one place unless they are equal. `live` has every register
    /// whose value is needed after them.
    #[inline]
    pub fn emit(&mut self, function: &mut Function, moves: &mut Vec<Move>, live: RegSet) {
        match moves[..] {
            [] => return,
            [only] if only.is_idle() => {}
            [only] if is_direct(function, only) => self.emit_direct(function, only),
            _ => self.emit_several(function, moves, live),
        }
        moves.clear();
    }

    fn emit_several(&mut self, function: &mut Function, moves: &mut Vec<Move>, live: RegSet) {
        let mut holdings = Holdings { kept: live, readers: [0; 64] };
        moves.retain(|it| !it.is_idle());
        moves.sort_unstable_by_key(|it| (it.to, std::cmp::Reverse(it.mode.size())));
        moves.dedup_by_key(|it| it.to);
        let writer_of_source = |it: &Move| moves.binary_search_by_key(&it.from.place()?, |it| it.to).ok();
        let mut overwriters: SmallVec<[Option<usize>; 16]> = moves.iter().map(writer_of_source).collect();
        let mut blockers: SmallVec<[u32; 16]> = SmallVec::from_elem(0, moves.len());
        for (it, overwriter) in moves.iter().zip(&overwriters) {
            holdings.count_reader(it.from, 1);
            holdings.kept = it.to.reg().map_or(holdings.kept, |reg| holdings.kept.without(reg));
            overwriter.iter().for_each(|&index| blockers[index] += 1);
        }
        // Stores come off the stack first, while the registers that are yet to be loaded can serve them.
        let mut ready: SmallVec<[usize; 16]> = (0..moves.len()).filter(|&index| blockers[index] == 0).collect();
        let mut unfinished = 0..moves.len();
        loop {
            let index = if let Some(index) = ready.pop() {
                self.emit_one(function, moves[index], &holdings);
                holdings.count_reader(moves[index].from, -1);
                holdings.kept = moves[index].to.reg().map_or(holdings.kept, |reg| holdings.kept.with(reg));
                index
            } else if let Some(index) = unfinished.find(|&index| overwriters[index].is_some()) {
                self.set_source_aside(function, &mut moves[index], &mut holdings);
                index
            } else {
                return;
            };
            if let Some(overwriter) = overwriters[index].take() {
                blockers[overwriter] -= 1;
                ready.extend((blockers[overwriter] == 0).then_some(overwriter));
            }
        }
    }

    /// Breaks the cycle that `member` is in.
    fn set_source_aside(&mut self, function: &mut Function, member: &mut Move, holdings: &mut Holdings) {
        let spare = match holdings.free_among(registers_for(member.mode).intersection(self.scratch)) {
            Some(reg) => Place::Reg(reg),
            None => Place::Slot(self.spare_slot(function, Purpose::Cycle, member.mode)),
        };
        self.emit_one(function, Move { to: spare, ..*member }, holdings);
        holdings.count_reader(member.from, -1);
        member.from = Source::Place(spare);
        holdings.count_reader(member.from, 1);
    }

    fn emit_one(&mut self, function: &mut Function, it: Move, holdings: &Holdings) {
        if is_direct(function, it) {
            return self.emit_direct(function, it);
        }
        let class = match it.from {
            Source::Repeat(insn) => function.shape(insn).constraints[0].regs,
            _ => registers_for(it.mode),
        };
        let free = holdings.free_among(class.intersection(self.scratch));
        let reg = free.or(class.intersection(self.allocatable).first()).expect("a class has registers");
        let between = Place::Reg(reg);
        let saved = free.is_none().then(|| {
            let whole = if GENERAL.contains(reg) { Mode::DI } else { widest_vector(function) };
            (Place::Slot(self.spare_slot(function, Purpose::BorrowedRegister, whole)), whole)
        });
        saved.inspect(|&(slot, mode)| self.emit_direct(function, Move::between(slot, between, mode)));
        self.emit_direct(function, Move { to: between, ..it });
        self.emit_direct(function, Move::between(it.to, between, it.mode));
        saved.inspect(|&(slot, mode)| self.emit_direct(function, Move::between(between, slot, mode)));
    }

    fn emit_direct(&self, function: &mut Function, Move { to, from, mode }: Move) {
        let insn = match from {
            Source::Place(from) => function.with_operands(Code::Copy, mode, &[to.operand(), from.operand()]),
            Source::Immediate(value) => {
                let mode = if fits(value, mode) { mode } else { Mode::DI };
                function.with_operands(Code::Copy, mode, &[to.operand(), Operand::Imm(value)])
            }
            Source::Repeat(original) => function.duplicate_machine(function[original]),
        };
        let insn = function.push(self.block, insn, self.loc);
        if let Source::Repeat(_) = from {
            function.operands_mut(insn)[0] = to.operand();
        }
    }

    fn spare_slot(&mut self, function: &mut Function, purpose: Purpose, mode: Mode) -> Slot {
        let known = self.spare_slots.iter().find(|it| it.0 == purpose && it.1 == mode).map(|it| it.2);
        known.unwrap_or_else(|| {
            let slot = function.slots.push(spill_slot(mode));
            self.spare_slots.push((purpose, mode, slot));
            slot
        })
    }
}

/// Whether one instruction can make the move.
fn is_direct(function: &Function, it: Move) -> bool {
    match (it.to, it.from) {
        (Place::Reg(reg), Source::Repeat(insn)) => function.shape(insn).constraints[0].regs.contains(reg),
        (Place::Reg(_), _) | (_, Source::Place(Place::Reg(_))) => true,
        (_, Source::Repeat(_)) => false,
        (_, Source::Immediate(value)) if it.mode.is_int() => fits(value, it.mode),
        _ => it.mode == Mode::XF,
    }
}

/// Whether an immediate can be written in `mode`, which may be the low part of its own.
fn fits(value: i64, mode: Mode) -> bool {
    mode.size() >= 8 || (-1 << (8 * mode.size() - 1)..1 << (8 * mode.size())).contains(&value)
}

/// A mode that covers whatever the function keeps in a vector register.
fn widest_vector(function: &Function) -> Mode {
    if function.options.isa.contains(rucc_options::Isa::AVX) { Mode::V8SF } else { Mode::V4SF }
}
