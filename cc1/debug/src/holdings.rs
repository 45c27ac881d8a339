//! Follows values through the registers and spill slots of the final code.
//!
//! A holder has a value only if it does on every path. Whatever an instruction writes loses its value, and gets a new
//! one only if the instruction still has the operands that its effect was recorded with.

use cranelift_entity::{EntityRef, SecondaryMap};
use rucc_rtl::debug::{DebugInfo, Effect};
use rucc_rtl::{Address, Base, Block, Code, Function, HardReg, Operand, Reg, Role, Value};
use std::collections::BTreeSet;

const MAX_HOLDINGS: usize = 64;
/// Wider values may lose their upper halves to `vzeroupper`.
const MAX_SIZE: u32 = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Reg(HardReg),
    /// At this offset from the canonical frame address.
    Frame(i32),
}

/// The holder has so many low bytes of the pseudo.
#[derive(Clone, Copy, PartialEq)]
pub struct Holding {
    pub holder: Holder,
    pub pseudo: Reg,
    pub size: u32,
}

/// Oldest first.
pub type Holdings = Vec<Holding>;

pub struct Tracker<'a> {
    function: &'a Function,
    info: &'a DebugInfo,
    is_wanted: SecondaryMap<Reg, bool>,
    /// For each instruction that has effects, the index of its first.
    first_effects: SecondaryMap<Value, u32>,
    at_start: SecondaryMap<Block, Option<Holdings>>,
}

impl<'a> Tracker<'a> {
    /// Follows the wanted pseudos, from what is held `on_entry`.
    pub fn new(
        function: &'a Function,
        info: &'a DebugInfo,
        is_wanted: SecondaryMap<Reg, bool>,
        on_entry: Holdings,
    ) -> Self {
        let mut first_effects = SecondaryMap::with_default(info.effects.len() as u32);
        for (index, &(insn, _)) in info.effects.iter().enumerate().rev() {
            first_effects[insn] = index as u32;
        }
        let mut tracker = Self { function, info, is_wanted, first_effects, at_start: SecondaryMap::new() };
        let mut arrivals = SecondaryMap::<Block, Holdings>::new();
        for &(block, pseudo, place) in info.arrivals.iter().filter(|arrival| tracker.is_wanted[arrival.1]) {
            let size = function.pseudo_mode(pseudo).size();
            arrivals[block].extend(tracker.recorded_holder(place).map(|holder| Holding { holder, pseudo, size }));
        }
        for &block in &info.shared_blocks {
            arrivals[block].clear();
            for insn in function[block].all_insns() {
                if let [(_, Effect::Defines { .. }), ..] = tracker.effects(insn) {
                    tracker.first_effects[insn] = info.effects.len() as u32;
                }
            }
        }
        tracker.solve(on_entry, &arrivals);
        tracker
    }

    fn solve(&mut self, on_entry: Holdings, arrivals: &SecondaryMap<Block, Holdings>) {
        let (function, order) = (self.function, self.function.reverse_postorder());
        let mut positions = vec![0; function.blocks.len()];
        order.iter().enumerate().for_each(|(position, block)| positions[block.index()] = position);
        self.at_start[Block::ENTRY] = Some(on_entry);
        let (mut pending, mut position) = (BTreeSet::from([0]), 0);
        while let Some(&next) = pending.range(position..).next().or(pending.first()) {
            pending.remove(&next);
            position = next;
            let mut holdings = self.at_start(order[next]).to_vec();
            for insn in function[order[next]].all_insns() {
                self.run(insn, &mut holdings);
            }
            for successor in function[order[next]].succ_blocks() {
                let phis = &arrivals[successor];
                let has_changed = match &mut self.at_start[successor] {
                    Some(known) => {
                        let count = known.len();
                        known.retain(|holding| phis.contains(holding) || holdings.contains(holding));
                        known.len() != count
                    }
                    unknown => {
                        let mut first = holdings.clone();
                        phis.iter().for_each(|&phi| define(&mut first, phi));
                        *unknown = Some(first);
                        true
                    }
                };
                pending.extend(has_changed.then_some(positions[successor.index()]));
            }
        }
    }

    pub fn at_start(&self, block: Block) -> &[Holding] {
        self.at_start[block].as_deref().unwrap_or_default()
    }

    fn effects(&self, insn: Value) -> &'a [(Value, Effect)] {
        let rest = &self.info.effects[self.first_effects[insn] as usize..];
        &rest[..rest.iter().take_while(|effect| effect.0 == insn).count()]
    }

    /// Of an operand as allocation left it.
    fn recorded_holder(&self, operand: Operand) -> Option<Holder> {
        match operand {
            Operand::Mem(Address { base: Base::Slot(slot), .. }) => self.info.slot_offsets[slot].map(Holder::Frame),
            _ => self.holder(operand),
        }
    }

    fn holder(&self, operand: Operand) -> Option<Holder> {
        match (operand, self.info.frame_base?) {
            (Operand::Reg(reg), _) => reg.hard().map(Holder::Reg),
            (Operand::Mem(address), (base, offset))
                if address.base == Base::Reg(base.into()) && address.index.is_none() =>
            {
                Some(Holder::Frame(offset.wrapping_add(address.offset)))
            }
            _ => None,
        }
    }

    /// The holders that a machine instruction's operands may write.
    fn written(&self, insn: Value) -> impl Iterator<Item = Holder> {
        let function = self.function;
        let operands = function.operands(insn).iter().zip(&*function.shape(insn).constraints).enumerate();
        let is_store =
            move |operand: Operand| matches!(operand, Operand::Mem(_)) && !rucc_x86::only_compares(function, insn);
        operands
            .filter(move |&(index, (&operand, constraint))| {
                constraint.role != Role::Use || index == 0 && is_store(operand)
            })
            .filter_map(|(_, (&operand, _))| self.holder(operand))
    }

    /// Drops what does not last through the instruction.
    pub fn destroy(&self, insn: Value, holdings: &mut Holdings) {
        if self.function.code(insn) != Code::Machine {
            return;
        }
        let clobbers = self.function.shape(insn).clobbers;
        if !clobbers.is_empty() {
            holdings.retain(|holding| !matches!(holding.holder, Holder::Reg(reg) if clobbers.contains(reg)));
        }
        for written in self.written(insn) {
            holdings.retain(|holding| match (holding.holder, written) {
                (Holder::Frame(start), Holder::Frame(offset)) => offset.wrapping_sub(start) as u32 >= holding.size,
                (holder, _) => holder != written,
            });
        }
    }

    pub fn run(&self, insn: Value, holdings: &mut Holdings) {
        if self.function.code(insn) != Code::Machine {
            return;
        }
        if let [(_, Effect::Copies { to, from, size })] = *self.effects(insn) {
            let recorded = [to, from].map(|operand| self.recorded_holder(operand));
            if let [Some(to), Some(from)] = recorded
                && self.function.operands(insn).iter().map(|&operand| self.holder(operand)).eq(recorded)
            {
                let source = holdings.iter().copied().find(|holding| holding.holder == from);
                self.destroy(insn, holdings);
                let copy = source.map(|source| Holding { holder: to, size: source.size.min(size), ..source });
                return copy.into_iter().for_each(|copy| add(holdings, copy));
            }
        }
        self.destroy(insn, holdings);
        for &(_, effect) in self.effects(insn) {
            if let Effect::Defines { pseudo, place, size } = effect
                && let Some(holder) = self.recorded_holder(place).filter(|_| self.is_wanted[pseudo])
                && self.written(insn).any(|written| written == holder)
            {
                define(holdings, Holding { holder, pseudo, size });
            }
        }
    }
}

fn define(holdings: &mut Holdings, new: Holding) {
    holdings.retain(|old| old.pseudo != new.pseudo);
    add(holdings, new);
}

fn add(holdings: &mut Holdings, new: Holding) {
    holdings.retain(|old| old.holder != new.holder);
    if holdings.len() < MAX_HOLDINGS && new.size <= MAX_SIZE {
        holdings.push(new);
    }
}
