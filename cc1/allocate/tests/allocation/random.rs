//! Random functions in SSA form for the made-up machine.

use crate::machine::{PATTERNS, new_function, pattern};
use cranelift_entity::EntityRef;
use fastrand::Rng;
use rucc_abi::registers_for;
use rucc_modes::Mode;
use rucc_options::OptLevel;
use rucc_rtl::{Address, Base, Block, Code, Dominators, Function, Insn, Operand, Reg, Role};
use rucc_tokens::Loc;

const MODES: [Mode; 7] = [Mode::DI, Mode::DI, Mode::DI, Mode::DI, Mode::SI, Mode::DF, Mode::XF];

struct Generator {
    function: Function,
    random: Rng,
    available: Vec<Reg>,
    /// How far back operands are taken from, which sets the register pressure.
    reach: usize,
}

pub fn function(seed: u64, level: OptLevel) -> Function {
    let mut random = Rng::with_seed(seed);
    let reach = [2, 6, 20, 60][random.usize(..4)];
    let mut generator = Generator { function: new_function(level), random, available: Vec::new(), reach };
    generator.make_edges();
    generator.fill_blocks();
    generator.function
}

impl Generator {
    fn make_edges(&mut self) {
        let count = self.random.usize(1..14);
        for _ in 1..count {
            self.function.new_block();
        }
        for index in 0..count - 1 {
            self.function.add_edge(Block::new(index), Block::new(index + 1));
            for _ in 0..[0, 1, 1, 4][self.random.usize(..4)] {
                self.function.add_edge(Block::new(index), Block::new(self.random.usize(1..count)));
            }
            self.function[Block::new(index + 1)].frequency = [0.0, 0.01, 1.0, 8.0, 100.0][self.random.usize(..5)];
        }
    }

    fn fill_blocks(&mut self) {
        let dominators = Dominators::new(&self.function);
        let mut at_end = vec![Vec::new(); self.function.blocks.len()];
        for &block in &dominators.order {
            self.available = dominators.parent(block).map_or_else(Vec::new, |parent| at_end[parent.index()].clone());
            if block == Block::ENTRY {
                let entry = self.instruction(pattern("entry"));
                self.function.push(block, entry, Loc::UNKNOWN);
            } else {
                self.add_phis(block);
            }
            for _ in 0..self.random.usize(..=self.reach.min(25)) {
                let insn = self.any_instruction();
                self.function.push(block, insn, Loc::UNKNOWN);
            }
            at_end[block.index()] = self.available.clone();
            let terminator = self.function[block].terminator;
            self.function[terminator] = match self.function[block].succs.len() {
                0 => self.instruction(pattern("return")),
                1 => Insn::new(Code::Jump, Mode::VOID, &[]),
                2 => self.instruction(pattern("branch")),
                _ => self.instruction(pattern("switch")),
            };
        }
        for block in self.function.block_ids() {
            for (index, pred) in self.function[block].preds.clone().into_iter().enumerate() {
                self.available.clone_from(&at_end[pred.block.index()]);
                for phi in self.function[block].phis.clone() {
                    self.function.operands_mut(phi)[1 + index] = self.source(self.function.mode(phi));
                }
            }
        }
    }

    fn add_phis(&mut self, block: Block) {
        for _ in 0..self.random.usize(..=self.reach / 2) {
            let mode = MODES[self.random.usize(..MODES.len())];
            let result = self.function.new_pseudo(mode);
            let operands = vec![Operand::Reg(result); 1 + self.function[block].preds.len()];
            let insn = self.function.with_operands(Code::Phi, mode, &operands);
            let phi = self.function.create(block, insn, Loc::UNKNOWN);
            self.function[block].phis.push(phi);
            self.available.push(result);
        }
    }

    fn any_instruction(&mut self) -> Insn {
        if self.random.u8(..10) > 0 {
            let last = if self.random.bool() { pattern("call") } else { PATTERNS.len() as u16 };
            let chosen = self.random.u16(pattern("constant")..last);
            return self.instruction(chosen);
        }
        let mode = MODES[self.random.usize(..MODES.len())];
        let (source, result) = (self.source(mode), self.function.new_pseudo(mode));
        self.available.push(result);
        self.function.with_operands(Code::Copy, mode, &[Operand::Reg(result), source])
    }

    fn instruction(&mut self, pattern: u16) -> Insn {
        let is_constant = PATTERNS[usize::from(pattern)].name.ends_with("constant");
        let (mut operands, mut results) = (Vec::new(), Vec::new());
        for constraint in PATTERNS[usize::from(pattern)].shape.constraints.iter() {
            operands.push(match (constraint.role, constraint.mode) {
                (_, Mode::BLK) if is_constant => Operand::Mem(Address::at(Base::Incoming, self.random.i32(0..4))),
                (_, Mode::BLK) => {
                    let index = self.random.bool().then(|| self.value(Mode::DI));
                    Operand::Mem(Address { index, ..Address::at(Base::Reg(self.value(Mode::DI)), 0) })
                }
                (Role::Use, mode) => Operand::Reg(self.value(mode)),
                (_, mode) => {
                    let is_widened = mode == Mode::SI && self.random.bool();
                    results.push(self.function.new_pseudo(if is_widened { Mode::DI } else { mode }));
                    Operand::Reg(results[results.len() - 1])
                }
            });
        }
        self.available.extend(results);
        let insn = self.function.machine(pattern, &operands);
        if is_constant { insn.rematerializable() } else { insn }
    }

    fn source(&mut self, mode: Mode) -> Operand {
        if mode.is_int() && self.random.u8(..6) == 0 {
            return Operand::Imm([0, 1, if mode == Mode::DI { 1 << 40 } else { -1 }][self.random.usize(..3)]);
        }
        Operand::Reg(self.value(mode))
    }

    /// A recent value at least as wide as `mode`.
    fn value(&mut self, mode: Mode) -> Reg {
        let fits = |&reg: &Reg| {
            let own = self.function.pseudo_mode(reg);
            registers_for(own) == registers_for(mode) && own.size() >= mode.size()
        };
        let recent: Vec<Reg> = self.available.iter().copied().rev().filter(fits).take(self.reach).collect();
        recent[self.random.usize(..recent.len())]
    }
}
