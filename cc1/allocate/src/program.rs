//! A selected function as both allocators read it: numbered steps, each with the pseudos that it mentions.

use crate::moves::{Place, Source};
use cranelift_entity::EntityRef;
use rucc_abi::{GENERAL, VECTOR, registers_for};
use rucc_modes::Mode;
use rucc_rtl::{Base, Block, Code, Constraint, Flow, Function, HardReg, Operand, Reg, RegSet, Role, Shape, Value};
use std::ops::Range;

/// Where in an operand a pseudo is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Whole,
    Base,
    Index,
}

/// One appearance of a pseudo in an instruction. The two of a tied pair have the same `regs` and `allows_memory`.
#[derive(Clone, Copy)]
pub struct Mention {
    pub pseudo: Reg,
    /// Those that the constraint allows and the function may use.
    pub regs: RegSet,
    pub role: Role,
    pub mode: Mode,
    pub allows_memory: bool,
    /// The index, among the step's mentions, of the other half of a tied pair.
    pub tie: Option<u8>,
    pub operand: u8,
    pub part: Part,
}

impl Mention {
    pub fn is_use(&self) -> bool {
        self.role == Role::Use
    }

    pub fn is_memory_only(&self) -> bool {
        self.regs.is_empty() && self.allows_memory
    }

    pub fn fixed(&self) -> Option<HardReg> {
        self.regs.only()
    }

    /// Puts the place that was chosen for it into its instruction.
    pub fn rewrite(&self, function: &mut Function, insn: Value, place: Place) {
        self.set(function, insn, place.operand());
    }

    pub fn set(&self, function: &mut Function, insn: Value, new: Operand) {
        match (&mut function.operands_mut(insn)[usize::from(self.operand)], self.part, new) {
            (operand, Part::Whole, _) => *operand = new,
            (Operand::Mem(at) | Operand::Addr(at), Part::Base, Operand::Reg(reg)) => at.base = Base::Reg(reg),
            (Operand::Mem(at) | Operand::Addr(at), Part::Index, Operand::Reg(reg)) => at.index = Some(reg),
            _ => unreachable!("an address is made of registers"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StepKind {
    /// The start of a block, where its phis are defined. It mentions nothing.
    Entry,
    /// An instruction that stays.
    Plain,
    Call,
    Asm,
    /// A copy between pseudos: a tied pair, of which only the move into place remains.
    Copy,
    /// The definition of a pseudo that has a recipe. It is dropped, and the recipe followed where needed.
    Constant,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub insn: Value,
    pub kind: StepKind,
    pub clobbers: RegSet,
    pub clobbers_early: bool,
    /// The indices of two mentions whose pseudos may be exchanged; the first is tied.
    pub commutative: Option<(u8, u8)>,
    first_mention: u32,
    mention_count: u8,
}

impl Step {
    pub fn mention_range(&self) -> Range<usize> {
        self.first_mention as usize..self.first_mention as usize + usize::from(self.mention_count)
    }

    pub fn is_emitted(&self) -> bool {
        matches!(self.kind, StepKind::Plain | StepKind::Call | StepKind::Asm)
    }
}

pub const UNDEFINED: u32 = u32::MAX;

pub struct Program {
    /// Each block comes after its dominators.
    pub order: Vec<Block>,
    pub steps: Vec<Step>,
    pub mentions: Vec<Mention>,
    /// By register number: the step that defines the pseudo, or `UNDEFINED`.
    pub definitions: Vec<u32>,
    /// By register number: how to make the pseudo from nothing.
    pub recipes: Vec<Option<Source>>,
    pub allocatable: RegSet,
    pub callee_saved: RegSet,
    block_steps: Vec<Range<u32>>,
}

impl Program {
    pub fn new(function: &Function, order: Vec<Block>) -> Self {
        let step_count = order.iter().map(|&block| function[block].insns.len() + 2).sum();
        let mut program = Self {
            order: Vec::new(),
            steps: Vec::with_capacity(step_count),
            mentions: Vec::with_capacity(2 * step_count),
            definitions: vec![UNDEFINED; function.reg_count()],
            recipes: vec![None; function.reg_count()],
            allocatable: rucc_abi::allocatable(function),
            callee_saved: rucc_abi::callee_saved(function),
            block_steps: vec![0..0; function.blocks.len()],
        };
        for &block in &order {
            let (data, first) = (&function[block], program.steps.len() as u32);
            for &phi in &data.phis {
                program.definitions[phi_result(function, phi).index()] = first;
            }
            program.steps.push(program.empty_step(data.terminator, StepKind::Entry));
            for &insn in data.insns.iter().chain([&data.terminator]) {
                program.add_step(function, insn);
            }
            program.block_steps[block.index()] = first..program.steps.len() as u32;
        }
        program.order = order;
        program
    }

    /// From the block's entry to its terminator.
    #[inline]
    pub fn steps_of(&self, block: Block) -> Range<u32> {
        self.block_steps[block.index()].clone()
    }

    #[inline]
    pub fn mentions_of(&self, step: u32) -> &[Mention] {
        &self.mentions[self.steps[step as usize].mention_range()]
    }

    /// The registers that can be changed without being saved.
    pub fn scratch(&self) -> RegSet {
        self.allocatable.difference(self.callee_saved)
    }

    /// Exchanges the pseudos of a step's commutative pair.
    pub fn commute(&mut self, step: u32) {
        let step = self.steps[step as usize];
        if let Some((first, second)) = step.commutative {
            let (mentions, first, second) = (&mut self.mentions[step.mention_range()], first as usize, second as usize);
            (mentions[first].pseudo, mentions[second].pseudo) = (mentions[second].pseudo, mentions[first].pseudo);
        }
    }

    fn empty_step(&self, insn: Value, kind: StepKind) -> Step {
        let first_mention = self.mentions.len() as u32;
        let clobbers = RegSet::EMPTY;
        Step { insn, kind, clobbers, clobbers_early: false, commutative: None, first_mention, mention_count: 0 }
    }

    fn add_step(&mut self, function: &Function, insn: Value) {
        let mut step = self.empty_step(insn, StepKind::Plain);
        match function.code(insn) {
            Code::Machine => self.read_machine(function, &mut step),
            Code::Copy => self.read_copy(function, &mut step),
            _ => {}
        }
        for mention in self.mentions[step.mention_range()].iter().filter(|mention| !mention.is_use()) {
            self.definitions[mention.pseudo.index()] = self.steps.len() as u32;
        }
        self.steps.push(step);
    }

    fn read_machine(&mut self, function: &Function, step: &mut Step) {
        let shape = function.shape(step.insn);
        (step.clobbers, step.clobbers_early) = (shape.clobbers.intersection(self.allocatable), shape.clobbers_early);
        if function.special(step.insn).is_some_and(|special| special.asm.is_some()) {
            step.kind = StepKind::Asm;
        } else if shape.flow == Flow::Call {
            step.kind = StepKind::Call;
        }
        self.read_operands(function, step, &shape.constraints);
        step.commutative = commutative_pair(shape, &self.mentions[step.mention_range()]);
        if function[step.insn].is_rematerializable()
            && let [result] = self.mentions[step.mention_range()]
            && !result.regs.is_empty()
            && result.regs == registers_for(function.pseudo_mode(result.pseudo)).intersection(self.allocatable)
        {
            step.kind = StepKind::Constant;
            self.recipes[result.pseudo.index()] = Some(Source::Repeat(step.insn));
        }
    }

    fn read_copy(&mut self, function: &Function, step: &mut Step) {
        let (mode, operands) = (function.mode(step.insn), function.operands(step.insn));
        let class = |operand| as_pseudo(operand).map(|pseudo| registers_for(function.pseudo_mode(pseudo)));
        let (to, from) = (class(operands[0]), class(operands[1]));
        if to.is_some() && to == from {
            step.kind = StepKind::Copy;
        } else if let (Some(pseudo), Operand::Imm(value)) = (as_pseudo(operands[0]), operands[1])
            && mode != Mode::XF
        {
            step.kind = StepKind::Constant;
            self.recipes[pseudo.index()] = Some(Source::Immediate(value));
        }
        let constraint = |role, regs: Option<RegSet>, tied| Constraint {
            role,
            mode,
            regs: regs.unwrap_or_default(),
            tied,
            allows_memory: true,
        };
        let tied = (step.kind == StepKind::Copy).then_some(1);
        self.read_operands(function, step, &[constraint(Role::Def, to, tied), constraint(Role::Use, from, None)]);
    }

    fn read_operands(&mut self, function: &Function, step: &mut Step, constraints: &[Constraint]) {
        let (mut has_memory, mut has_tie) = (false, false);
        for (index, (operand, constraint)) in function.operands(step.insn).iter().zip(constraints).enumerate() {
            match *operand {
                Operand::Reg(pseudo) if pseudo.hard().is_none() => {
                    has_tie |= constraint.tied.is_some();
                    has_memory |= constraint.regs.is_empty();
                    self.add_whole(function.pseudo_mode(pseudo), pseudo, index as u8, constraint);
                }
                Operand::Mem(address) | Operand::Addr(address) => {
                    has_memory |= matches!(operand, Operand::Mem(_));
                    if let Base::Reg(base) = address.base {
                        self.add_address_part(base, index as u8, Part::Base);
                    }
                    if let Some(scaled) = address.index {
                        self.add_address_part(scaled, index as u8, Part::Index);
                    }
                }
                _ => {}
            }
        }
        let mentions = &mut self.mentions[step.first_mention as usize..];
        step.mention_count = mentions.len() as u8;
        if has_memory && step.kind != StepKind::Asm {
            mentions.iter_mut().for_each(|mention| mention.allows_memory &= mention.regs.is_empty());
        }
        if has_tie {
            join_ties(function, mentions, constraints);
        }
    }

    fn add_whole(&mut self, pseudo_mode: Mode, pseudo: Reg, operand: u8, constraint: &Constraint) {
        let Constraint { role, mode, regs, allows_memory, .. } = *constraint;
        let (usable, class) = (regs.intersection(self.allocatable), registers_for(pseudo_mode));
        let is_memory_only = regs.is_empty() || class.is_empty();
        let fills = role == Role::Use || mode.size() >= pseudo_mode.size();
        let allows_memory = is_memory_only || allows_memory && fills && usable.only().is_none();
        let natural = usable.intersection(class);
        let regs = if natural.is_empty() && !is_memory_only { usable } else { natural };
        self.mentions.push(Mention { pseudo, regs, role, mode, allows_memory, tie: None, operand, part: Part::Whole });
    }

    fn add_address_part(&mut self, pseudo: Reg, operand: u8, part: Part) {
        if pseudo.hard().is_none() {
            let (regs, role, mode) = (GENERAL.intersection(self.allocatable), Role::Use, Mode::POINTER);
            self.mentions.push(Mention { pseudo, regs, role, mode, allows_memory: false, tie: None, operand, part });
        }
    }
}

fn mention_of_operand(mentions: &[Mention], operand: u8) -> Option<usize> {
    mentions.iter().position(|mention| mention.operand == operand && mention.part == Part::Whole)
}

fn join_ties(function: &Function, mentions: &mut [Mention], constraints: &[Constraint]) {
    for def in 0..mentions.len() {
        let tied = constraints[usize::from(mentions[def].operand)].tied.filter(|_| !mentions[def].is_use());
        let Some(input) = tied.and_then(|operand| mention_of_operand(mentions, operand)) else { continue };
        let common = mentions[def].regs.intersection(mentions[input].regs);
        // The two can be of different classes, and then the definition's holds.
        let regs = if common.is_empty() { mentions[def].regs } else { common };
        let allows_memory = mentions[def].allows_memory && (mentions[input].allows_memory || regs.is_empty());
        // An operation on a byte or a half keeps the rest of its register, which may be part of the result.
        let whole = function.pseudo_mode(mentions[def].pseudo);
        if mentions[input].mode.size() < whole.size().min(4) {
            mentions[input].mode = whole;
        }
        for (half, other) in [(def, input), (input, def)] {
            mentions[half] = Mention { regs, allows_memory, tie: Some(other as u8), ..mentions[half] };
        }
    }
}

fn commutative_pair(shape: &Shape, mentions: &[Mention]) -> Option<(u8, u8)> {
    let (first, second) = shape.commutative?;
    let (first, second) = (mention_of_operand(mentions, first)?, mention_of_operand(mentions, second)?);
    let is_destroyed = |index: usize| mentions[index].tie.is_some() || mentions[index].fixed().is_some();
    match (is_destroyed(first), is_destroyed(second)) {
        (true, false) => Some((first as u8, second as u8)),
        (false, true) => Some((second as u8, first as u8)),
        _ => None,
    }
}

#[inline]
pub fn as_pseudo(operand: Operand) -> Option<Reg> {
    match operand {
        Operand::Reg(reg) if reg.hard().is_none() => Some(reg),
        _ => None,
    }
}

pub fn phi_result(function: &Function, phi: Value) -> Reg {
    as_pseudo(function.operands(phi)[0]).expect("a phi defines a pseudo")
}

/// The result of each phi that an edge leads to, and the operand that it takes from the edge.
pub fn phi_inputs(function: &Function, from: Block, successor: usize) -> impl Iterator<Item = (Reg, Operand)> {
    let edge = function[from].succs[successor];
    let input = move |&phi: &Value| (phi_result(function, phi), function.operands(phi)[1 + edge.index as usize]);
    function[edge.block].phis.iter().map(input)
}

/// The registers of the same kind as `reg`.
pub fn class_of(reg: HardReg) -> RegSet {
    if GENERAL.contains(reg) { GENERAL } else { VECTOR }
}
