//! Checks an allocation by following every value through the allocated code's copies. It shares no code with the
//! allocators.
//!
//! The state says which values each register and slot holds, and how many of their bytes. At a join it is what all the
//! edges agree on, so it only shrinks, and a use that it fails to explain is an error at once.

use cranelift_entity::EntityRef;
use rucc_abi::GENERAL;
use rucc_modes::Mode;
use rucc_rtl::{Address, Base, Block, Code, Constraint, Function, HardReg, Operand, Reg, RegSet, Role, Slot, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeSet;
use std::rc::Rc;

/// A value of the selected function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Name {
    Pseudo(Reg),
    Immediate(i64),
    /// The first of the rematerializable instructions that are alike.
    Result(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Holder {
    Reg(HardReg),
    Slot(Slot),
    /// A constant holds itself, and any phi that is known to equal it.
    Constant(Name),
}

/// A value, and how many of its low bytes are meant.
type Fact = (Name, u32);
type Facts = SmallVec<[Fact; 2]>;
type State = FxHashMap<Holder, Facts>;
type Outcome<T = ()> = Result<T, String>;

const WHOLE: u32 = u32::MAX;

struct Checker<'a> {
    selected: &'a Function,
    allocated: &'a Function,
    /// What each defined pseudo stands for, looking through copies.
    meanings: FxHashMap<Reg, Fact>,
    constants: FxHashMap<(u16, &'a [Operand]), Value>,
    allocatable: RegSet,
}

/// Checks, independently of how it was made, that `allocated` computes what `selected` does.
pub fn check(selected: &Function, allocated: &Function) -> Outcome {
    let checker = Checker::new(selected, allocated);
    let order = allocated.reverse_postorder();
    let mut positions = vec![0; allocated.blocks.len()];
    for (position, &block) in order.iter().enumerate() {
        positions[block.index()] = position;
        checker.check_instruction_order(block)?;
    }
    let mut states: Vec<Option<Rc<State>>> = vec![None; order.len()];
    states[0] = Some(Rc::default());
    let (mut pending, mut position) = (BTreeSet::from([0]), 0);
    while let Some(&next) = pending.range(position..).next().or(pending.first()) {
        position = next;
        pending.remove(&position);
        let block = order[position];
        // The state of a block with one predecessor is always replaced whole, so it need not be kept.
        let is_join = allocated[block].preds.len() > 1;
        let state = if is_join { states[position].clone() } else { states[position].take() };
        let mut state = state.expect("a pending block has a state");
        for insn in allocated[block].all_insns() {
            checker.run(insn, &mut state).map_err(|problem| format!("{block}, {insn}: {problem}"))?;
        }
        for (successor, next) in allocated[block].succ_blocks().enumerate() {
            if meet(&mut states[positions[next.index()]], checker.across_edge(block, successor, &state)) {
                pending.insert(positions[next.index()]);
            }
        }
    }
    Ok(())
}

/// Returns whether `known` changed.
fn meet(known: &mut Option<Rc<State>>, incoming: Rc<State>) -> bool {
    let Some(known) = known else {
        *known = Some(incoming);
        return true;
    };
    let mut changed = false;
    Rc::make_mut(known).retain(|&holder, facts| {
        let (others, before) = (contents(&incoming, holder), facts.clone());
        facts.retain(|(name, bytes)| {
            let other = others.iter().find(|other| other.0 == *name);
            other.inspect(|other| *bytes = other.1.min(*bytes)).is_some()
        });
        changed |= *facts != before;
        !facts.is_empty()
    });
    changed
}

fn contents(state: &State, holder: Holder) -> Facts {
    match (state.get(&holder), holder) {
        (Some(facts), _) => facts.clone(),
        (None, Holder::Constant(name)) => smallvec![(name, WHOLE)],
        (None, _) => Facts::new(),
    }
}

fn holds(facts: &[Fact], (name, bytes): Fact) -> bool {
    facts.iter().any(|fact| fact.0 == name && fact.1 >= bytes)
}

fn ensure(condition: bool, problem: &str) -> Outcome {
    if condition { Ok(()) } else { Err(problem.to_owned()) }
}

impl<'a> Checker<'a> {
    fn new(selected: &'a Function, allocated: &'a Function) -> Self {
        let (meanings, constants) = Default::default();
        let mut checker =
            Self { selected, allocated, meanings, constants, allocatable: rucc_abi::allocatable(selected) };
        for insn in selected.reverse_postorder().into_iter().flat_map(|block| selected[block].all_insns()) {
            checker.name_results(insn);
        }
        checker
    }

    fn name_results(&mut self, insn: Value) {
        let (function, code) = (self.selected, self.selected.code(insn));
        if !matches!(code, Code::Machine | Code::Copy | Code::Phi) {
            return;
        }
        let operands = function.operands(insn);
        for (index, &operand) in operands.iter().enumerate() {
            let is_result =
                if code == Code::Machine { self.constraint(insn, index).role != Role::Use } else { index == 0 };
            let (Operand::Reg(pseudo), true) = (operand, is_result && is_pseudo(operand)) else { continue };
            let size = function.pseudo_mode(pseudo).size();
            let meaning = if self.is_renaming(insn) {
                self.meaning(operands[1], size.min(function.mode(insn).size()))
            } else if function[insn].is_rematerializable() {
                let first = *self.constants.entry((function[insn].pattern(), &operands[1..])).or_insert(insn);
                Some((Name::Result(first), size))
            } else {
                Some((Name::Pseudo(pseudo), size))
            };
            self.meanings.extend(meaning.map(|meaning| (pseudo, meaning)));
        }
    }

    /// Whether it is a copy that only gives another name to a value.
    fn is_renaming(&self, insn: Value) -> bool {
        self.selected.code(insn) == Code::Copy
            && self.selected.operands(insn).iter().all(|&it| is_pseudo(it) || matches!(it, Operand::Imm(_)))
    }

    /// What reading `size` bytes of a selected operand must find; `None` if it is undefined.
    fn meaning(&self, operand: Operand, size: u32) -> Option<Fact> {
        match operand {
            Operand::Imm(value) => Some((Name::Immediate(value), size)),
            Operand::Reg(pseudo) => self.meanings.get(&pseudo).map(|&(name, bytes)| (name, bytes.min(size))),
            _ => None,
        }
    }

    fn constraint(&self, insn: Value, index: usize) -> Constraint {
        if self.selected.code(insn) == Code::Machine {
            return self.selected.shape(insn).constraints[index];
        }
        let role = if index == 0 { Role::Def } else { Role::Use };
        Constraint { role, mode: self.selected.mode(insn), regs: self.allocatable, tied: None, allows_memory: true }
    }

    fn is_original(&self, insn: Value) -> bool {
        insn.index() < self.selected.value_count()
    }

    /// Only copies and constants may come and go, and each edge must lead where it did.
    fn check_instruction_order(&self, block: Block) -> Outcome {
        let is_new = |block: Block| block.index() >= self.selected.blocks.len();
        if is_new(block) {
            return Ok(());
        }
        let (before, after) = (&self.selected[block], &self.allocated[block]);
        let must_stay = |&insn: &Value| !self.selected[insn].is_rematerializable() && !self.is_renaming(insn);
        let kept = after.all_insns().filter(|&insn| self.is_original(insn)).filter(must_stay);
        let expected = before.insns.iter().copied().chain([before.terminator]).filter(must_stay);
        let target = |next: Block| if is_new(next) { self.allocated[next].succs[0].block } else { next };
        let is_same = kept.eq(expected) && after.succ_blocks().map(target).eq(before.succ_blocks());
        ensure(is_same, &format!("{block} has other instructions or successors than it had"))
    }

    fn across_edge(&self, block: Block, successor: usize, state: &Rc<State>) -> Rc<State> {
        let edge = self.selected.blocks.get(block).map(|data| data.succs[successor]);
        let Some(edge) = edge.filter(|edge| !self.selected[edge.block].phis.is_empty()) else { return state.clone() };
        let mut after = State::clone(state);
        let mut results = FxHashSet::default();
        let mut receivers: FxHashMap<Name, Vec<(Name, u32)>> = FxHashMap::default();
        let mut undefined = Vec::new();
        for &phi in &self.selected[edge.block].phis {
            let operands = self.selected.operands(phi);
            let Some((result, size)) = self.meaning(operands[0], WHOLE) else { continue };
            results.insert(result);
            let Some((input, bytes)) = self.meaning(operands[1 + edge.index as usize], size) else {
                undefined.push((result, WHOLE));
                continue;
            };
            receivers.entry(input).or_default().push((result, bytes));
            if !matches!(input, Name::Pseudo(_)) {
                after.entry(Holder::Constant(input)).or_insert(smallvec![(input, WHOLE)]);
            }
        }
        if !undefined.is_empty() {
            let slots = self.allocated.slots.keys().skip(self.selected.slots.len()).map(Holder::Slot);
            for holder in self.allocatable.iter().map(Holder::Reg).chain(slots) {
                after.entry(holder).or_default();
            }
        }
        for facts in after.values_mut() {
            let inputs = facts.iter().filter_map(|fact| Some((receivers.get(&fact.0)?, fact.1)));
            let received = inputs.flat_map(|(phis, bytes)| phis.iter().filter(move |phi| bytes >= phi.1));
            let received: Facts = received.map(|phi| (phi.0, WHOLE)).chain(undefined.iter().copied()).collect();
            facts.retain(|fact| !results.contains(&fact.0));
            facts.extend(received);
        }
        Rc::new(after)
    }

    fn run(&self, insn: Value, state: &mut Rc<State>) -> Outcome {
        let function = self.allocated;
        match function.code(insn) {
            Code::Jump | Code::Unreachable => Ok(()),
            Code::Phi => Err("a phi remains".to_owned()),
            _ if self.is_original(insn) => self.run_original(insn, Rc::make_mut(state)),
            Code::Copy => self.run_copy(function.mode(insn), function.operands(insn), Rc::make_mut(state)),
            _ => {
                let operands = function.operands(insn);
                let original = self.constants.get(&(function[insn].pattern(), &operands[1..]));
                let original = *original.ok_or("it is new, and repeats no rematerializable instruction")?;
                let holder = self.holder_within(operands[0], self.constraint(original, 0))?;
                let facts = contents(state, Holder::Constant(Name::Result(original)));
                Rc::make_mut(state).insert(holder, facts);
                Ok(())
            }
        }
    }

    fn run_copy(&self, mode: Mode, operands: &[Operand], state: &mut State) -> Outcome {
        let (to, from) = (self.holder(operands[0], mode)?, self.holder(operands[1], mode)?);
        ensure(mode == Mode::XF || !matches!((to, from), (Holder::Slot(_), Holder::Slot(_))), "it joins two slots")?;
        let facts = contents(state, from).into_iter().map(|(name, bytes)| (name, bytes.min(mode.size()))).collect();
        state.insert(to, facts);
        Ok(())
    }

    fn holder(&self, operand: Operand, mode: Mode) -> Outcome<Holder> {
        let holder = match operand {
            Operand::Reg(reg) => reg.hard().filter(|&reg| self.allocatable.contains(reg)).map(Holder::Reg),
            Operand::Imm(value) => Some(Holder::Constant(Name::Immediate(value))),
            Operand::Mem(Address { base: Base::Slot(slot), .. }) if slot.index() >= self.selected.slots.len() => {
                (self.allocated.slots[slot].size >= mode.size().into()).then_some(Holder::Slot(slot))
            }
            _ => None,
        };
        holder.ok_or_else(|| format!("{operand:?} is no place for {mode}"))
    }

    fn holder_within(&self, operand: Operand, constraint: Constraint) -> Outcome<Holder> {
        let holder = self.holder(operand, constraint.mode)?;
        let is_allowed = match holder {
            Holder::Reg(reg) => constraint.regs.contains(reg),
            Holder::Slot(_) => constraint.allows_memory || constraint.regs.is_empty() || constraint.mode == Mode::XF,
            Holder::Constant(_) => false,
        };
        ensure(is_allowed, "an operand breaks its constraint").map(|()| holder)
    }

    fn run_original(&self, insn: Value, state: &mut State) -> Outcome {
        let (before, after) = (self.selected.operands(insn), self.allocated.operands(insn));
        let shape = (self.selected.code(insn) == Code::Machine).then(|| self.selected.shape(insn));
        self.check_uses(insn, before, state).or_else(|problem| {
            let (first, second) = shape.and_then(|shape| shape.commutative).ok_or(problem)?;
            let mut exchanged = before.to_vec();
            exchanged.swap(first.into(), second.into());
            self.check_uses(insn, &exchanged, state)
        })?;
        self.check_sharing(insn)?;
        for reg in shape.map_or(RegSet::EMPTY, |shape| shape.clobbers).iter() {
            state.remove(&Holder::Reg(reg));
        }
        for (index, &operand) in before.iter().enumerate().filter(|(_, operand)| is_pseudo(**operand)) {
            let constraint = self.constraint(insn, index);
            if constraint.role != Role::Use {
                let holder = self.holder_within(after[index], constraint)?;
                let bytes = if matches!(holder, Holder::Slot(_)) { constraint.mode.size() } else { WHOLE };
                state.insert(holder, self.meaning(operand, WHOLE).map(|(name, _)| (name, bytes)).into_iter().collect());
            }
        }
        Ok(())
    }

    fn check_uses(&self, insn: Value, before: &[Operand], state: &State) -> Outcome {
        for (index, (&old, &new)) in before.iter().zip(self.allocated.operands(insn)).enumerate() {
            let constraint = self.constraint(insn, index);
            match (old, new) {
                _ if is_pseudo(old) && constraint.role != Role::Use => {}
                _ if is_pseudo(old) => self.check_use(old, new, constraint, state)?,
                (Operand::Mem(_), Operand::Mem(_)) | (Operand::Addr(_), Operand::Addr(_)) => {
                    let (regs, mode) = (GENERAL, Mode::POINTER);
                    let constraint = Constraint { role: Role::Use, mode, regs, tied: None, allows_memory: false };
                    for (old, new) in old.registers().zip(new.registers()) {
                        if old.hard().is_none() {
                            self.check_use(Operand::Reg(old), Operand::Reg(new), constraint, state)?;
                        }
                    }
                }
                _ => ensure(old == new, "an operand that is no pseudo has changed")?,
            }
        }
        Ok(())
    }

    fn check_use(&self, old: Operand, new: Operand, constraint: Constraint, state: &State) -> Outcome {
        let Some(wanted) = self.meaning(old, constraint.mode.size()) else { return Ok(()) };
        if let (Name::Result(load), Operand::Mem(_)) = (wanted.0, new)
            && constraint.allows_memory
            && self.selected.operands(load).get(1) == Some(&new)
        {
            return Ok(());
        }
        let holder = self.holder_within(new, constraint)?;
        let facts = contents(state, holder);
        if holds(&facts, wanted) { Ok(()) } else { Err(format!("{holder:?} holds {facts:?}, not {wanted:?}")) }
    }

    /// Checks which operands share a place, and how many are in memory.
    fn check_sharing(&self, insn: Value) -> Outcome {
        let (before, after) = (self.selected.operands(insn), self.allocated.operands(insn));
        let is_result = |index: usize| is_pseudo(before[index]) && self.constraint(insn, index).role != Role::Use;
        let (mut in_memory, mut is_folded) = (0, false);
        for (index, &operand) in after.iter().enumerate() {
            let Constraint { role, tied, regs, .. } = self.constraint(insn, index);
            let tied = tied.map(usize::from).filter(|&input| is_result(index) && is_pseudo(before[input]));
            if matches!(operand, Operand::Mem(_)) && tied.is_none() {
                in_memory += 1;
                is_folded |= is_pseudo(before[index]) && !regs.is_empty();
            }
            if !is_result(index) {
                continue;
            }
            ensure(tied.is_none_or(|input| after[input] == operand), "a tied pair is apart")?;
            for other in (0..after.len()).filter(|&other| other != index && Some(other) != tied) {
                let overlaps =
                    after[other] == operand || after[other].registers().any(|it| Operand::Reg(it) == operand);
                ensure(!overlaps || !is_result(other) && role == Role::Def, "a result overlaps another operand")?;
            }
        }
        if self.selected.code(insn) == Code::Machine && self.selected.shape(insn).clobbers_early {
            let clobbers = self.selected.shape(insn).clobbers;
            let mut regs = after.iter().flat_map(|&operand| operand.registers()).filter_map(Reg::hard);
            ensure(!regs.any(|reg| clobbers.contains(reg)), "an operand is in a register that is clobbered early")?;
        }
        let is_asm = self.selected.special(insn).is_some_and(|special| special.asm.is_some());
        ensure(is_asm || !is_folded || in_memory == 1, "a slot is used beside other memory")
    }
}

fn is_pseudo(operand: Operand) -> bool {
    matches!(operand, Operand::Reg(reg) if reg.hard().is_none())
}
