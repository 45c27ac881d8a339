//! Gives values their pseudo registers, and phis their operands.
//!
//! A truncation shares its operand's register. So does an extension whose operand's definition fills the register
//! in the right way anyhow: the pseudo then becomes DI, so that the allocator keeps all of it.

use super::Selector;
use rucc_modes::Mode;
use rucc_rtl::{Block, Code, Operand, Properties, Reg, Value};
use smallvec::SmallVec;

/// How many definitions may be looked at to prove that a phi's upper bits are zero.
const MAX_ZERO_PROOF: usize = 24;

/// What users rely on a register to hold above its value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Extension {
    #[default]
    None,
    Zero,
    Sign,
}

type Proof = SmallVec<[Value; MAX_ZERO_PROOF]>;

impl Selector<'_> {
    pub(super) fn register(&mut self, value: Value) -> Reg {
        if let Some(reg) = self.state(value).reg {
            return reg;
        }
        let (code, mode) = (self.code(value), self.mode(value));
        if code.is(Properties::FLOATING) {
            return self.constant(value);
        }
        if code.is(Properties::CONVERSION) && self.is_free_conversion(value) {
            return self.register(self.arg(value, 0));
        }
        let reg = self.function.new_pseudo(mode);
        self.state_mut(value).reg = Some(reg);
        reg
    }

    /// For `-g`: records the register of each value that has one, or shares its operand's.
    pub(super) fn note_pseudos(&mut self) {
        let Some(mut info) = self.function.debug.take_if(|info| info.has_bindings()) else { return };
        for value in (0..self.states.len() as u32).map(Value::from_u32) {
            let shared = |extension| Some(self.state(self.arg(value, 0))).filter(|it| it.extension == extension)?.reg;
            let reg = self.state(value).reg.or_else(|| match self.code(value) {
                Code::ZeroExtend => shared(Extension::Zero),
                Code::SignExtend => shared(Extension::Sign),
                _ => None,
            });
            info.pseudos[value] = reg.into();
        }
        self.function.debug = Some(info);
    }

    fn is_free_conversion(&mut self, value: Value) -> bool {
        let source = self.arg(value, 0);
        let (to, from) = (self.mode(value), self.mode(source));
        match self.code(value) {
            Code::Truncate => !to.is_vector(),
            Code::Subreg => [to, from].iter().all(|&mode| rucc_abi::registers_for(mode) == rucc_abi::VECTOR),
            Code::VecExtractLo => true,
            Code::VecSelect => to.is_float() && self.aux(value) == 0,
            Code::ZeroExtend if from.is_int() => self.claim_zero_extension(source),
            Code::SignExtend if from.is_int() && self.code(source) == Code::Mem => self.claim(source, Extension::Sign),
            _ => false,
        }
    }

    /// Makes the whole of the value's register matter, unless another extension has claimed it.
    fn claim(&mut self, value: Value, extension: Extension) -> bool {
        if self.state(value).extension == Extension::None {
            self.state_mut(value).extension = extension;
            let reg = self.register(value);
            self.function.set_pseudo_mode(reg, Mode::DI);
        }
        self.state(value).extension == extension
    }

    fn claim_zero_extension(&mut self, value: Value) -> bool {
        let mut proof = Proof::new();
        self.clears_upper_bits(value, &mut proof) && proof.into_iter().all(|part| self.claim(part, Extension::Zero))
    }

    /// Adds to `proof` the definitions that the answer rests on.
    fn clears_upper_bits(&self, value: Value, proof: &mut Proof) -> bool {
        use Code::*;
        match self.state(value).extension {
            Extension::None if proof.contains(&value) => return true,
            Extension::None if proof.len() < MAX_ZERO_PROOF && self.mode(value) != Mode::BI => proof.push(value),
            extension => return extension == Extension::Zero,
        }
        match self.code(value) {
            Mem | ZeroExtend => true,
            Phi => {
                self.function.args(value).all(|arg| self.is_phi_immediate(arg) || self.clears_upper_bits(arg, proof))
            }
            SignExtend if self.code(self.arg(value, 0)) == Mem => false,
            // Writing 32 bits of a register clears the others.
            Plus | Minus | Mult | Div | Udiv | Mod | Umod | SmulHighpart | UmulHighpart | Neg | Abs | Smin | Smax
            | Umin | Umax | Not | And | Ior | Xor | Ashift | Ashiftrt | Lshiftrt | Rotate | Rotatert | Clz | Ctz
            | Popcount | Bswap | IfThenElse | SignExtend | Fix | VecSelect => self.mode(value) == Mode::SI,
            _ => false,
        }
    }

    fn is_phi_immediate(&self, value: Value) -> bool {
        self.code(value) == Code::ConstInt || self.code(value) == Code::Undefined && self.mode(value).is_int()
    }

    /// Asks for the registers that the block's successors take from it. A phi is wanted once a user has asked for it,
    /// but one at a loop's header may have users still to come.
    pub(super) fn request_phi_operands(&mut self) {
        for position in 0..self.function[self.block].succs.len() {
            let edge = self.function[self.block].succs[position];
            for index in 0..self.function[edge.block].phis.len() {
                let phi = self.function[edge.block].phis[index];
                if !self.is_selected[edge.block.as_u32() as usize] || self.state(phi).reg.is_some() {
                    let arg = self.arg(phi, edge.index as usize);
                    if !self.is_phi_immediate(arg) {
                        let reg = self.register_at_end(arg);
                        self.phi_registers.insert((phi, edge.index), reg);
                    }
                }
            }
        }
    }

    pub(super) fn finish_phis(&mut self, block: Block) {
        let mut phis = std::mem::take(&mut self.function[block].phis);
        phis.retain(|&phi| self.state(phi).reg.is_some());
        for &phi in &phis {
            let result = self.register(phi);
            let mode = self.function.pseudo_mode(result);
            let mask = if mode == self.mode(phi) { -1 } else { self.mode(phi).mask() as i64 };
            let operand = |(index, arg): (usize, Value)| match self.phi_registers.get(&(phi, index as u32)) {
                Some(&reg) => Operand::Reg(reg),
                None => Operand::Imm(self.number(arg) & mask),
            };
            let sources = self.function.args(phi).enumerate().map(operand);
            let operands: SmallVec<[Operand; 4]> = [Operand::Reg(result)].into_iter().chain(sources).collect();
            self.function[phi] = self.function.with_operands(Code::Phi, mode, &operands);
        }
        self.function[block].phis = phis;
    }
}
