//! Moves an asm's operands to and from memory and the modes of their registers.

use super::Outcome;
use super::draft::Draft;
use crate::constraints::{Choice, X87};
use crate::function::Expander;
use crate::objects::{Lvalue, Object, Operand, Shape, Typed};
use rucc_abi::{GENERAL, RAX, RDX, ST0, ST1, VECTOR};
use rucc_modes::Mode;
use rucc_rtl::{AsmOperand, AsmOperandKind, HardReg, Immediates, RegSet, SlotData, Value};
use rucc_tree::constant::{AddressBase, Constant, evaluate};
use rucc_tree::{Expr, ExprKind, Type};

const IMPOSSIBLE: &str = "impossible constraint in 'asm'";

/// The registers for the halves of a 16-byte operand. The template can name only the low one, except under `A`.
fn pair_registers(regs: RegSet) -> [RegSet; 2] {
    if regs == RegSet::of(&[RAX, RDX]) { [RAX, RDX].map(|reg| RegSet::of(&[reg])) } else { [regs; 2] }
}

/// Where an operand of the source ended up.
#[derive(Clone, Copy)]
pub(super) enum Placed {
    /// An index into the draft's operands.
    Operand(u16),
    /// A variable in a register that is never allocated, with its size.
    Fixed(HardReg, u32),
}

/// An output in registers, to be stored after the asm.
pub(super) struct PendingOutput {
    target: Lvalue,
    ty: Type,
    is_pair: bool,
    is_flag: bool,
}

impl Expander<'_, '_> {
    /// Those of `regs` that suit a value of the type best, and the mode that it has in them.
    pub(super) fn register_class(&self, regs: RegSet, ty: Type) -> Option<(RegSet, Mode)> {
        let (own, size) =
            (if let Shape::Scalar(mode) = self.shape(ty) { mode } else { Mode::BLK }, self.types.size(ty)?);
        let general = Mode::int_of_size(size).filter(|_| size <= 8 || regs.intersection(GENERAL).len() > 1);
        let vector = match size {
            _ if own != Mode::XF && (own.is_float() || own.is_vector()) => Some(own),
            4 => Some(Mode::SF),
            8 => Some(Mode::DF),
            16 if own != Mode::XF => Some(Mode::V2DI),
            _ => None,
        };
        let x87 = matches!(own, Mode::SF | Mode::DF | Mode::XF).then_some(Mode::XF);
        let mut classes = [(GENERAL, general), (VECTOR, vector), (X87, x87)];
        if own.is_float() || own.is_vector() {
            classes.rotate_left(1);
        }
        classes
            .into_iter()
            .find_map(|(class, mode)| Some((regs.intersection(class), mode?)).filter(|found| !found.0.is_empty()))
    }

    /// Likewise, but memory is better than a pair of registers.
    fn class_for(&self, choice: Choice, ty: Type) -> Option<(RegSet, Mode)> {
        self.register_class(choice.regs, ty).filter(|&(_, mode)| mode != Mode::TI || !choice.allows_memory)
    }

    fn memory_mode(&self, ty: Type) -> Mode {
        match self.types.mode(ty) {
            Mode::BLK | Mode::VOID => Mode::int_of_size(self.fixed_size(ty)).unwrap_or(Mode::BLK),
            mode => mode,
        }
    }

    fn place_memory(&mut self, draft: &mut Draft, object: Object, ty: Type) -> Placed {
        let address = self.address(object);
        Placed::Operand(draft.add(AsmOperandKind::Memory, self.memory_mode(ty), Some(address)))
    }

    pub(super) fn place_output(
        &mut self,
        draft: &mut Draft,
        choice: Choice,
        is_flag: bool,
        target: Lvalue,
        ty: Type,
    ) -> Outcome<(Placed, Option<PendingOutput>)> {
        if let (Lvalue::Register(reg), false) = (target, is_flag) {
            return Ok((Placed::Fixed(reg, self.fixed_size(ty) as u32), None));
        }
        let class = if is_flag { Some((GENERAL, Mode::QI)) } else { self.class_for(choice, ty) };
        // One more register may go to the frame pointer.
        let is_crowded =
            |regs: RegSet| regs.difference(draft.data.clobbers).len() as usize <= draft.data.operands.len() + 1;
        let can_spill = choice.allows_memory && matches!(target, Lvalue::Object(_));
        let Some((regs, mode)) = class.filter(|&(regs, _)| !(can_spill && is_crowded(regs))) else {
            return match target {
                Lvalue::Object(object) if choice.allows_memory => Ok((self.place_memory(draft, object, ty), None)),
                _ => Err(IMPOSSIBLE.into()),
            };
        };
        let mut add = |regs, mode| draft.add(AsmOperandKind::Output { regs, is_early: choice.is_early }, mode, None);
        let index = match mode {
            Mode::TI => pair_registers(regs).map(|regs| add(regs, Mode::DI))[0],
            _ if regs == X87 => return Err("output constraint must specify a single x87 register".into()),
            _ => add(regs, mode),
        };
        Ok((Placed::Operand(index), Some(PendingOutput { target, ty, is_pair: mode == Mode::TI, is_flag })))
    }

    pub(super) fn place_input(
        &mut self,
        draft: &mut Draft,
        choice: Choice,
        expr: Expr,
        outputs: &[Placed],
        exprs: &[Expr],
    ) -> Outcome<Placed> {
        let ty = self.type_of(expr);
        if let ExprKind::Name(decl) = self.unit.exprs[expr].kind
            && let Some(reg) = self.fixed_register(decl)
            && choice.regs.only() == Some(reg)
        {
            return Ok(Placed::Fixed(reg, self.fixed_size(ty) as u32));
        }
        if let Some(tied) = choice.tied {
            let operand = self.asm_input(expr);
            let output = match outputs[tied] {
                Placed::Operand(output) => output,
                Placed::Fixed(reg, _) => {
                    self.write_register(reg, operand.value.scalar());
                    return Ok(outputs[tied]);
                }
            };
            if let AsmOperandKind::Output { .. } = draft.data.operands[usize::from(output)].kind {
                return self.tie(draft, output, operand).map(Placed::Operand);
            }
            let memory = draft.data.operands[..usize::from(output)]
                .iter()
                .filter(|earlier| matches!(earlier.kind, AsmOperandKind::Memory));
            let object = Object::untyped(draft.values[memory.count()], 1);
            let value = self.convert(operand, self.type_of(exprs[tied]));
            self.write(object, self.type_of(exprs[tied]), value);
            return Ok(outputs[tied]);
        }
        let is_address = self.types.is_array(ty) || self.types.is_function(ty);
        let value_type = if is_address { Type::LONG } else { ty };
        let class = self.class_for(choice, value_type);
        let may_be_immediate =
            choice.immediates != Immediates::None && matches!(self.shape(value_type), Shape::Scalar(_));
        if class.is_none() && choice.allows_memory && !(may_be_immediate && evaluate(self.unit, expr).is_some()) {
            if !self.unit.exprs[expr].kind.designates_object()
                && choice.regs.is_empty()
                && choice.immediates == Immediates::None
                && !self.types.is_arithmetic(ty)
            {
                return Err("memory input is not directly addressable".into());
            }
            let object = self.object(expr);
            return Ok(self.place_memory(draft, object, ty));
        }
        let (mut regs, mode) =
            class.or(may_be_immediate.then(|| (RegSet::EMPTY, self.types.mode(value_type)))).ok_or(IMPOSSIBLE)?;
        let operand = self.asm_input(expr);
        let value = self.in_register_mode(operand, mode);
        if mode == Mode::TI && !regs.is_empty() {
            let [low, high] = self.halves(value);
            let [low_regs, high_regs] = pair_registers(regs);
            draft.input(high_regs, Mode::DI, high);
            return Ok(Placed::Operand(draft.input(low_regs, Mode::DI, low)));
        }
        if regs == X87 {
            let takes_top = |operand: &AsmOperand| {
                operand.mode == Mode::XF
                    && matches!(operand.kind, AsmOperandKind::Input { .. } | AsmOperandKind::Tied(_))
            };
            regs = RegSet::of(&[if draft.data.operands.iter().any(takes_top) { ST1 } else { ST0 }]);
        }
        let kind = AsmOperandKind::Input { regs, immediates: choice.immediates, may_be_memory: choice.allows_memory };
        Ok(Placed::Operand(draft.add(kind, mode, Some(value))))
    }

    /// An input's value, folded so that it can be an immediate even without optimization.
    fn asm_input(&mut self, expr: Expr) -> Typed {
        let ty = self.type_of(expr);
        if self.types.is_array(ty) || self.types.is_function(ty) {
            let object = self.object(expr);
            return Typed { value: Operand::Scalar(self.address(object)), ty: Type::LONG };
        }
        let value = match (evaluate(self.unit, expr), self.shape(ty)) {
            (Some(Constant::Integer(value)), Shape::Scalar(mode)) => self.rtl.constant(mode, value as u128),
            (Some(Constant::Address(AddressBase::Decl(decl), offset)), Shape::Scalar(Mode::POINTER)) => {
                let object = self.variable(decl).part(offset as u64);
                self.address(object)
            }
            _ => return self.typed(expr),
        };
        Typed { value: Operand::Scalar(value), ty }
    }

    pub(super) fn tie(&mut self, draft: &mut Draft, output: u16, operand: Typed) -> Outcome<u16> {
        let AsmOperandKind::Output { regs, .. } = draft.data.operands[usize::from(output)].kind else {
            return Err(IMPOSSIBLE.into());
        };
        if self.fixed_size(operand.ty) == 16 && !regs.intersection(GENERAL).is_empty() {
            let value = self.in_register_mode(operand, Mode::TI);
            let [low, high] = self.halves(value);
            draft.add(AsmOperandKind::Tied(output + 1), Mode::DI, Some(high));
            return Ok(draft.add(AsmOperandKind::Tied(output), Mode::DI, Some(low)));
        }
        let (_, mode) = self.register_class(regs, operand.ty).ok_or(IMPOSSIBLE)?;
        let value = self.in_register_mode(operand, mode);
        Ok(draft.add(AsmOperandKind::Tied(output), mode, Some(value)))
    }

    fn in_register_mode(&mut self, operand: Typed, mode: Mode) -> Value {
        match operand.value {
            Operand::Scalar(value) if mode == Mode::XF => self.resize_float(value, mode),
            Operand::Scalar(value) => self.rtl.reinterpret(value, mode),
            _ => {
                let object = self.in_memory(operand);
                self.load(object, mode)
            }
        }
    }

    pub(super) fn store_output(&mut self, output: &PendingOutput, results: &mut impl Iterator<Item = Value>) {
        let mut next = || results.next().expect("each output has a result");
        let result = if output.is_pair { self.join_halves([next(), next()]) } else { next() };
        let value = match self.shape(output.ty) {
            Shape::Scalar(mode) if output.is_flag => Operand::Scalar(self.rtl.resize(result, mode, false)),
            Shape::Scalar(mode) if self.rtl.mode(result) == Mode::XF => {
                Operand::Scalar(self.resize_float(result, mode))
            }
            Shape::Scalar(mode) => Operand::Scalar(self.rtl.reinterpret(result, mode)),
            _ => {
                let copy = self.slot(SlotData::of(self.rtl.mode(result)));
                self.store(copy, result);
                self.read(copy, output.ty.unqualified())
            }
        };
        self.write_lvalue(output.target, output.ty, value);
    }
}
