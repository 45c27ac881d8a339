//! Turns the values that a pattern matched into the operands of its instruction.

use super::address::Purpose;
use super::registers::Extension;
use super::{Outputs, Selector};
use crate::md::{Forms, Info, PATTERNS, Source};
use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::{Address, Anchor, Base, Block, Code, Facts, Operand, SlotData, Value};
use smallvec::SmallVec;

impl Selector<'_> {
    /// Adds an instruction, after any that its operands need.
    pub fn emit(&mut self, mut pattern: u16, outputs: Outputs, inputs: &[Value]) {
        pattern += u16::from(Info::of(pattern).has_vex_form && self.isa.contains(Isa::AVX));
        let (info, constraints) = (Info::of(pattern), &PATTERNS[usize::from(pattern)].shape.constraints);
        let mut operands = SmallVec::<[Operand; 5]>::new();
        let (mut inputs, mut test) = (inputs.iter().copied(), None);
        for (&source, constraint) in info.sources.iter().zip(constraints.iter()) {
            let mut new_pseudo = || self.function.new_pseudo(constraint.mode);
            let operand = match source {
                Source::Output(number) => Operand::Reg(outputs[number].unwrap_or_else(new_pseudo)),
                Source::Scratch => Operand::Reg(new_pseudo()),
                Source::ScratchMemory => self.scratch_memory(),
                Source::Input(mut forms) => {
                    let value = inputs.next().expect("the generator gives each input a value");
                    if forms.intersects(Forms::CONDITION | Forms::CARRY) {
                        test = Some((operands.len(), value, forms));
                        forms = Forms::IMPLICIT;
                    }
                    if constraint.mode != Mode::XF && operands.iter().any(|operand| matches!(operand, Operand::Mem(_)))
                    {
                        forms.remove(Forms::MEMORY);
                    }
                    self.operand(value, forms, constraints[0].mode)
                }
            };
            operands.push(operand);
        }
        // The comparison comes last, so that nothing but the instruction follows it.
        if let Some((index, value, forms)) = test {
            let condition = if forms == Forms::CARRY { self.carry(value) } else { self.condition(value) };
            operands[index] = Operand::Condition(condition.0);
        }
        let insn = self.function.machine(pattern, &operands);
        let is_constant = info.is_rematerializable && operands[1..].iter().all(|operand| self.is_unchanging(operand));
        self.push_insn(if is_constant { insn.rematerializable() } else { insn });
    }

    /// `width` is the mode that a count applies to.
    fn operand(&mut self, value: Value, forms: Forms, width: Mode) -> Operand {
        match forms {
            Forms::LOCATION => Operand::Mem(self.address(value, Purpose::Access)),
            Forms::ADDRESS => Operand::Addr(self.address(value, Purpose::Arithmetic)),
            Forms::SYMBOL => Operand::Addr(Address { anchor: self.anchor(value), ..Address::default() }),
            Forms::COUNT => self.count(value, width),
            Forms::CONSTANT => Operand::Imm(self.number(value)),
            Forms::IMPLICIT => Operand::Imm(0),
            _ => match self.immediate(value).filter(|_| forms.contains(Forms::IMMEDIATE)) {
                Some(int) => Operand::Imm(int),
                None if forms.contains(Forms::MEMORY) && self.is_memory(value, forms) => {
                    Operand::Mem(self.memory(value))
                }
                None => Operand::Reg(self.register(value)),
            },
        }
    }

    /// For the forms that not every value can take.
    #[inline]
    pub fn takes_form(&self, value: Value, forms: Forms) -> bool {
        forms.intersects(Forms::SYMBOL | Forms::IMPLICIT)
            || forms.contains(Forms::IMMEDIATE) && self.immediate(value).is_some()
            || forms.contains(Forms::CONSTANT) && self.int(value).is_some()
            || forms.contains(Forms::MEMORY) && self.is_memory(value, forms)
            || forms.contains(Forms::CARRY) && self.is_carry(value)
    }

    #[inline]
    fn immediate(&self, value: Value) -> Option<i64> {
        let int = match (self.code(value), self.mode(value)) {
            (Code::ConstInt, _) => self.int(value),
            (Code::ConstBits, Mode::SF) => self.function.constant_bits(value).map(|bits| (bits as i32).into()),
            (Code::ConstBits, Mode::DF) => self.function.constant_bits(value).map(|bits| bits as i64),
            _ => None,
        };
        int.filter(|&int| i32::try_from(int).is_ok())
    }

    #[inline]
    fn is_memory(&self, value: Value, forms: Forms) -> bool {
        if self.code(value) != Code::ConstBits {
            return self.is_foldable_load(value);
        }
        // Clearing a register is cheaper than reading a zero.
        let is_zero = self.mode(value) != Mode::XF && self.is_filled_with(value, 0);
        // A vector loop is short of loads rather than of registers.
        let is_hoisted = self.mode(value).is_vector() && self.constants.home(self.block, false).is_some();
        !(forms.contains(Forms::REGISTER) && (is_zero || is_hoisted))
    }

    pub(super) fn memory(&mut self, value: Value) -> Address {
        let value = self.without_cast(value);
        match self.code(value) {
            Code::Mem => self.address(self.arg(value, 0), Purpose::Access),
            _ => Address { anchor: Anchor::Constant(value), ..Address::default() },
        }
    }

    /// Leaves out whatever changes only the bits of a count that the instruction ignores.
    fn count(&mut self, mut value: Value, width: Mode) -> Operand {
        let mask = i64::from(width.bits().max(32) - 1);
        loop {
            value = match self.code(value) {
                Code::ConstInt => return Operand::Imm(self.number(value) & mask),
                _ if self.state(value).reg.is_some() => break,
                Code::Truncate | Code::ZeroExtend | Code::SignExtend if self.mode(self.arg(value, 0)) != Mode::BI => {
                    self.arg(value, 0)
                }
                Code::And if self.number(self.arg(value, 1)) & mask == mask => self.arg(value, 0),
                _ => break,
            };
            if self.code(value) == Code::ConstInt {
                break;
            }
        }
        Operand::Reg(self.register(value))
    }

    fn scratch_memory(&mut self) -> Operand {
        let slot = *self.scratch_slot.get_or_insert_with(|| self.function.slots.push(SlotData::of(Mode::TI)));
        Operand::Mem(Address::at(Base::Slot(slot), 0))
    }

    /// Whether an input gives the same value anywhere in the function.
    fn is_unchanging(&self, operand: &Operand) -> bool {
        let root = &self.function[self.root];
        // A narrow integer's register differs from the memory once widened. The entry block knows all such claims.
        let is_exact = self.block == Block::ENTRY && self.state(self.root).extension == Extension::None;
        let is_invariant_load = root.code == Code::Mem
            && root.facts.contains(Facts::INVARIANT)
            && root.facts.is_plain()
            && (is_exact || root.mode == Mode::DI || !root.mode.is_int());
        operand.registers().next().is_none()
            && match operand {
                Operand::Mem(address) => matches!(address.anchor, Anchor::Constant(_)) || is_invariant_load,
                _ => true,
            }
    }
}
