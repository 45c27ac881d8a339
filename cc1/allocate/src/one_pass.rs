//! Allocates in one pass over each block, for unoptimized code and as the allocator that never gives up.
//!
//! No register is kept from one block to the next, but for phis. A pseudo that other blocks use is stored as soon as it
//! is defined, in a slot of its own; any other is stored only when it loses its register. Nothing stays in a register
//! across a call, so a `setjmp` that returns again finds every value in memory.

use crate::edges::{self, EdgeMoves};
use crate::moves::{Move, Mover, Place, Source, spill_slot};
use crate::program::{Mention, Program, Step, StepKind, as_pseudo, class_of, phi_inputs, phi_result};
use cranelift_entity::EntityRef;
use rucc_abi::registers_for;
use rucc_modes::Mode;
use rucc_rtl::{Block, Function, FunctionFlags, HardReg, Operand, Reg, RegSet, Role, Slot, Value};
use smallvec::SmallVec;

/// How many of a block's phis arrive in registers.
const PHIS_IN_REGISTERS: usize = 6;
/// Operands with fewer registers than this to choose from choose before the others.
const NARROW_CHOICE: u32 = 8;

#[derive(Clone, Copy, Default)]
struct Pseudo {
    reg: Option<HardReg>,
    /// Once it has one, the value is there.
    slot: Option<Slot>,
    hint: Option<HardReg>,
    /// The last step that uses it; `u32::MAX` if another block does.
    last_use: u32,
}

impl Pseudo {
    fn is_global(&self) -> bool {
        self.last_use == u32::MAX
    }
}

/// The registers that an instruction's operands have taken so far.
#[derive(Clone, Copy)]
struct Taken {
    at_start: RegSet,
    at_end: RegSet,
}

struct Allocator<'a> {
    function: &'a mut Function,
    program: Program,
    pseudos: Vec<Pseudo>,
    holders: [Reg; 32],
    occupied: RegSet,
    free_slots: Vec<Slot>,
    mover: Mover,
    moves: Vec<Move>,
    edges: Vec<EdgeMoves>,
    step: u32,
}

/// Fails with the instruction whose constraints cannot be met.
pub fn allocate(function: &mut Function) -> Result<(), Value> {
    let program = Program::new(function, function.reverse_postorder());
    let mut allocator = Allocator {
        pseudos: survey(function, &program),
        mover: Mover::new(program.scratch(), program.allocatable),
        function,
        program,
        holders: [Reg::new(0); 32],
        occupied: RegSet::EMPTY,
        free_slots: Vec::new(),
        moves: Vec::new(),
        edges: Vec::new(),
        step: 0,
    };
    let order = std::mem::take(&mut allocator.program.order);
    let arrivals = allocator.place_phis(&order);
    for block in order {
        allocator.allocate_block(block, &arrivals)?;
    }
    edges::place(allocator.function, &mut allocator.mover, allocator.edges);
    Ok(())
}

/// Finds each pseudo's last use, and the fixed register that it is bound for.
fn survey(function: &Function, program: &Program) -> Vec<Pseudo> {
    let mut pseudos = vec![Pseudo::default(); function.reg_count()];
    for &block in program.order.iter().rev() {
        let steps = program.steps_of(block);
        let note_use = |pseudos: &mut [Pseudo], pseudo: Reg, step: u32| {
            let is_local = steps.contains(&program.definitions[pseudo.index()]);
            let last_use = &mut pseudos[pseudo.index()].last_use;
            *last_use = if is_local { step.max(*last_use) } else { u32::MAX };
        };
        for successor in 0..function[block].succs.len() {
            for input in phi_inputs(function, block, successor).filter_map(|(_, input)| as_pseudo(input)) {
                note_use(&mut pseudos, input, steps.end);
            }
        }
        for step in steps.clone().rev() {
            let mentions = program.mentions_of(step);
            for mention in mentions.iter().filter(|mention| mention.is_use()) {
                note_use(&mut pseudos, mention.pseudo, step);
                let result_hint = || pseudos[mentions[usize::from(mention.tie?)].pseudo.index()].hint;
                if let Some(hint) = mention.fixed().or_else(result_hint) {
                    pseudos[mention.pseudo.index()].hint = Some(hint);
                }
            }
        }
    }
    pseudos
}

impl Allocator<'_> {
    /// Chooses where each phi arrives. The result is by register number, and empty if there are no phis.
    fn place_phis(&mut self, order: &[Block]) -> Vec<Option<Place>> {
        let mut arrivals = Vec::new();
        for &block in order {
            let mut free = self.program.scratch();
            for position in 0..self.function[block].phis.len() {
                let result = phi_result(self.function, self.function[block].phis[position]);
                let class = registers_for(self.function.pseudo_mode(result));
                let reg = free.intersection(class).first().filter(|_| position < PHIS_IN_REGISTERS);
                arrivals.resize(self.pseudos.len(), None);
                arrivals[result.index()] = Some(if let Some(reg) = reg {
                    free = free.without(reg);
                    Place::Reg(reg)
                } else {
                    self.pseudos[result.index()].last_use = u32::MAX;
                    Place::Slot(self.give_slot(result))
                });
            }
        }
        arrivals
    }

    fn allocate_block(&mut self, block: Block, arrivals: &[Option<Place>]) -> Result<(), Value> {
        let steps = self.program.steps_of(block);
        self.function[block].insns.clear();
        (self.mover.block, self.step) = (block, steps.start);
        self.mover.loc = self.function.loc_of(self.program.steps[steps.start as usize + 1].insn);
        for position in 0..self.function[block].phis.len() {
            let result = phi_result(self.function, self.function[block].phis[position]);
            if let Some(Place::Reg(reg)) = arrivals[result.index()] {
                self.define(result, reg);
            }
        }
        self.mover.emit(self.function, &mut self.moves, self.occupied);
        for index in steps.start + 1..steps.end {
            self.step = index;
            let step = self.program.steps[index as usize];
            if step.kind != StepKind::Constant {
                self.allocate_step(step, index + 1 == steps.end).ok_or(step.insn)?;
            }
        }
        for successor in 0..self.function[block].succs.len() {
            self.resolve_phis(block, successor, arrivals);
        }
        for reg in self.occupied.iter() {
            self.vacate(reg);
        }
        Ok(())
    }

    fn resolve_phis(&mut self, from: Block, successor: usize, arrivals: &[Option<Place>]) {
        let (mut moves, mut live) = (Vec::new(), RegSet::EMPTY);
        for (result, input) in phi_inputs(self.function, from, successor) {
            let (to, mode) = (arrivals[result.index()].expect("a phi has a place"), self.function.pseudo_mode(result));
            live = to.reg().map_or(live, |reg| live.with(reg));
            moves.extend(match input {
                Operand::Reg(pseudo) => self.fetch(to, pseudo, mode),
                Operand::Imm(value) => Some(Move { to, from: Source::Immediate(value), mode }),
                _ => unreachable!("a phi takes registers and immediates"),
            });
        }
        if !moves.is_empty() {
            self.edges.push(EdgeMoves { from, successor, moves, live });
        }
    }

    fn allocate_step(&mut self, step: Step, is_terminator: bool) -> Option<()> {
        self.commute_if_cheaper(step);
        let mentions: SmallVec<[Mention; 8]> = SmallVec::from_slice(&self.program.mentions[step.mention_range()]);
        let (places, taken) = self.choose_places(step, &mentions)?;
        self.mover.loc = self.function.loc_of(step.insn);
        self.move_into_place(step, &mentions, &places, taken);
        if step.is_emitted() {
            for (mention, &place) in mentions.iter().zip(&places) {
                mention.rewrite(self.function, step.insn, place);
            }
            if !is_terminator {
                self.function[self.mover.block].insns.push(step.insn);
            }
        }
        self.finish_step(&mentions, &places);
        Some(())
    }

    fn commute_if_cheaper(&mut self, step: Step) {
        let Some((tied, other)) = step.commutative else { return };
        let is_spent = |index: u8| {
            let pseudo = self.pseudos[self.program.mentions_of(self.step)[usize::from(index)].pseudo.index()];
            pseudo.reg.is_some() && pseudo.last_use == self.step
        };
        if !is_spent(tied) && is_spent(other) {
            self.program.commute(self.step);
        }
    }

    /// Gives every mention a place, the most constrained first.
    fn choose_places(&mut self, step: Step, mentions: &[Mention]) -> Option<(SmallVec<[Place; 8]>, Taken)> {
        let reserved = if step.clobbers_early { step.clobbers } else { RegSet::EMPTY };
        let mut taken = Taken { at_start: reserved, at_end: reserved };
        let is_asm = step.kind == StepKind::Asm;
        let rank = |mention: &Mention| {
            (mention.regs.len().min(NARROW_CHOICE), is_asm && mention.allows_memory, !mention.is_use())
        };
        let is_chosen_with_its_use = |mention: &Mention| mention.tie.is_some() && !mention.is_use();
        let mut order: SmallVec<[u8; 8]> =
            (0..mentions.len() as u8).filter(|&index| !is_chosen_with_its_use(&mentions[index as usize])).collect();
        order.sort_by_key(|&index| rank(&mentions[usize::from(index)]));
        let mut places: SmallVec<[Option<Place>; 8]> = SmallVec::from_elem(None, mentions.len());
        let mut may_fold = true;
        for index in order.into_iter().map(usize::from) {
            let mention = &mentions[index];
            let Pseudo { reg, slot, .. } = self.pseudos[mention.pseudo.index()];
            let is_plain_use = mention.is_use() && mention.tie.is_none();
            let place = if let Some(slot) = slot
                && is_plain_use
                && mention.allows_memory
                && (mention.regs.is_empty() || reg.is_none() && (may_fold || is_asm))
            {
                Place::Slot(slot)
            } else if let Some(reg) = self.choose_register(mentions, index, &places, &mut taken) {
                Place::Reg(reg)
            } else if !mention.allows_memory {
                return None;
            } else if is_plain_use {
                let size = spill_slot(self.function.pseudo_mode(mention.pseudo));
                Place::Slot(slot.unwrap_or_else(|| self.function.slots.push(size)))
            } else {
                Place::Slot(self.give_slot(mention.tie.map_or(mention, |def| &mentions[usize::from(def)]).pseudo))
            };
            may_fold &= place.reg().is_some();
            places[index] = Some(place);
            mention.tie.inspect(|&def| places[usize::from(def)] = Some(place));
        }
        Some((places.into_iter().flatten().collect(), taken))
    }

    fn choose_register(
        &self,
        mentions: &[Mention],
        index: usize,
        places: &[Option<Place>],
        taken: &mut Taken,
    ) -> Option<HardReg> {
        let result_of =
            |it: &Mention| if it.is_use() { it.tie.map(|def| mentions[usize::from(def)]) } else { Some(*it) };
        let is_early = |it: &Mention| result_of(it).is_some_and(|result| result.role == Role::EarlyDef);
        let (mention, result) = (&mentions[index], result_of(&mentions[index]));
        let is_read_early = mention.is_use() || is_early(mention);
        let mut allowed = mention.regs;
        if is_read_early {
            let may_share = |other: &Mention| other.pseudo == mention.pseudo && !is_early(other) && !is_early(mention);
            let shared = mentions.iter().zip(places).filter(|(other, _)| may_share(other));
            let shared = shared.filter_map(|(_, place)| place.and_then(Place::reg));
            allowed = allowed.difference(shared.fold(taken.at_start, RegSet::without));
        }
        if result.is_some() {
            allowed = allowed.difference(taken.at_end);
        }
        let Pseudo { reg: current, last_use, .. } = self.pseudos[mention.pseudo.index()];
        let stays = current.filter(|&reg| allowed.contains(reg) && (result.is_none() || last_use == self.step));
        let reg = stays.or_else(|| {
            let mut busy = self.occupied;
            if !is_read_early {
                let spent = mentions.iter().map(|it| self.pseudos[it.pseudo.index()]);
                busy = spent.filter(|it| it.last_use == self.step).filter_map(|it| it.reg).fold(busy, RegSet::without);
            }
            self.cheapest(allowed, busy, self.pseudos[result.unwrap_or(*mention).pseudo.index()].hint)
        })?;
        taken.at_start = if is_read_early { taken.at_start.with(reg) } else { taken.at_start };
        taken.at_end = if result.is_some() { taken.at_end.with(reg) } else { taken.at_end };
        Some(reg)
    }

    /// A free register, or else the one that is needed last. Those that must be saved are a last resort.
    fn cheapest(&self, allowed: RegSet, busy: RegSet, hint: Option<HardReg>) -> Option<HardReg> {
        let scratch = allowed.difference(self.program.callee_saved);
        let free = scratch.difference(busy);
        let last_use = |reg: &HardReg| self.pseudos[self.holders[usize::from(reg.0)].index()].last_use;
        let hint = hint.filter(|&hint| free.contains(hint));
        hint.or(free.first()).or_else(|| scratch.iter().max_by_key(last_use)).or(allowed.first())
    }

    /// Fetches the uses, and rescues the values whose registers the step destroys.
    fn move_into_place(&mut self, step: Step, mentions: &[Mention], places: &[Place], taken: Taken) {
        let is_call = step.kind == StepKind::Call;
        let mut destroyed = if is_call { self.occupied } else { step.clobbers.union(taken.at_end) };
        for (mention, &place) in mentions.iter().zip(places).filter(|(mention, _)| mention.is_use()) {
            let Pseudo { reg, slot, .. } = self.pseudos[mention.pseudo.index()];
            let is_there = match place {
                Place::Reg(chosen) => reg == Some(chosen),
                Place::Slot(chosen) => slot == Some(chosen),
            };
            if !is_there {
                destroyed = place.reg().map_or(destroyed, |reg| destroyed.with(reg));
                self.moves.extend(self.fetch(place, mention.pseudo, mention.mode));
            }
        }
        let mut refuges = self.program.scratch().difference(self.occupied.union(destroyed).union(taken.at_start));
        for reg in destroyed.intersection(self.occupied).iter() {
            let holder = self.vacate(reg);
            let (pseudo, mode) = (self.pseudos[holder.index()], self.function.pseudo_mode(holder));
            if pseudo.last_use == self.step || pseudo.slot.is_some() {
                continue;
            }
            let refuge = if let Some(refuge) = refuges.intersection(class_of(reg)).first().filter(|_| !is_call) {
                refuges = refuges.without(refuge);
                self.occupy(refuge, holder);
                Place::Reg(refuge)
            } else {
                Place::Slot(self.give_slot(holder))
            };
            self.moves.push(Move::between(refuge, Place::Reg(reg), mode));
        }
        self.mover.emit(self.function, &mut self.moves, self.occupied.union(taken.at_start));
    }

    /// The move that brings `pseudo` to `to`, unless it is undefined.
    fn fetch(&self, to: Place, pseudo: Reg, mode: Mode) -> Option<Move> {
        let Pseudo { reg, slot, .. } = self.pseudos[pseudo.index()];
        let from = reg.map(Place::Reg).or(slot.map(Place::Slot)).map(Source::Place);
        Some(Move::of_low_part(
            to,
            from.or(self.program.recipes[pseudo.index()])?,
            self.function.pseudo_mode(pseudo),
            mode,
        ))
    }

    fn finish_step(&mut self, mentions: &[Mention], places: &[Place]) {
        let shares_slots = !self.function.flags.contains(FunctionFlags::RESUMES);
        for mention in mentions.iter().filter(|mention| mention.is_use()) {
            let pseudo = &mut self.pseudos[mention.pseudo.index()];
            if pseudo.last_use == self.step {
                self.free_slots.extend(pseudo.slot.take().filter(|_| shares_slots));
                if let Some(reg) = pseudo.reg {
                    self.vacate(reg);
                }
            }
        }
        for (mention, place) in mentions.iter().zip(places).filter(|(mention, _)| !mention.is_use()) {
            if let Place::Reg(reg) = *place {
                self.define(mention.pseudo, reg);
            }
        }
        self.mover.emit(self.function, &mut self.moves, self.occupied);
    }

    fn define(&mut self, pseudo: Reg, reg: HardReg) {
        if self.pseudos[pseudo.index()].last_use > self.step {
            self.occupy(reg, pseudo);
        }
        if self.pseudos[pseudo.index()].is_global() {
            let slot = Place::Slot(self.give_slot(pseudo));
            self.moves.push(Move::between(slot, Place::Reg(reg), self.function.pseudo_mode(pseudo)));
        }
    }

    fn occupy(&mut self, reg: HardReg, pseudo: Reg) {
        self.holders[usize::from(reg.0)] = pseudo;
        self.pseudos[pseudo.index()].reg = Some(reg);
        self.occupied = self.occupied.with(reg);
    }

    fn vacate(&mut self, reg: HardReg) -> Reg {
        let holder = self.holders[usize::from(reg.0)];
        self.pseudos[holder.index()].reg = None;
        self.occupied = self.occupied.without(reg);
        holder
    }

    fn give_slot(&mut self, pseudo: Reg) -> Slot {
        /// How many of the latest freed slots are looked at.
        const SEARCH_LIMIT: usize = 8;
        let wanted = spill_slot(self.function.pseudo_mode(pseudo));
        let latest = (0..self.free_slots.len()).rev().take(SEARCH_LIMIT);
        let mut reusable = latest.filter(|&index| self.function.slots[self.free_slots[index]].size == wanted.size);
        let slot = match reusable.next().filter(|_| !self.pseudos[pseudo.index()].is_global()) {
            Some(index) => self.free_slots.swap_remove(index),
            None => self.function.slots.push(wanted),
        };
        self.pseudos[pseudo.index()].slot = Some(slot);
        slot
    }
}
