//! Inline assembly: picks one alternative of the constraints, and moves operands to and from the modes of their
//! registers. Flag outputs and `asm goto` become further text and ordinary outputs.

use crate::constraints::{Choice, Constraint, X87, push_text, read_constraint, read_template};
use crate::function::Expander;
use crate::objects::{Lvalue, Object, Operand, Shape, Typed};
use rucc_abi::{GENERAL, RAX, RBP, RBX, RCX, RDX, RSP, ST0, ST1, VECTOR, register_named};
use rucc_modes::Mode;
use rucc_rtl::{
    AsmData, AsmOperand, AsmOperandKind, AsmPiece, Code, FunctionFlags, HardReg, Immediates, RegSet, SlotData, Value,
};
use rucc_tree::constant::{AddressBase, Constant, evaluate};
use rucc_tree::{Asm, Expr, ExprKind, Type};
use smallvec::SmallVec;

type Outcome<T> = Result<T, String>;

const IMPOSSIBLE: &str = "impossible constraint in 'asm'";

/// An asm as it is put together.
struct Draft {
    data: AsmData,
    values: Vec<Value>,
}

impl Draft {
    fn new(is_volatile: bool) -> Self {
        let data = AsmData {
            template: Vec::new(),
            operands: Vec::new(),
            clobbers: RegSet::EMPTY,
            is_volatile,
            touches_memory: false,
        };
        Self { data, values: Vec::new() }
    }

    /// Gives the operand's index.
    fn add(&mut self, kind: AsmOperandKind, mode: Mode, value: Option<Value>) -> u16 {
        self.data.touches_memory |= matches!(kind, AsmOperandKind::Memory);
        self.data.operands.push(AsmOperand { kind, mode });
        self.values.extend(value);
        self.data.operands.len() as u16 - 1
    }

    fn output(&mut self, regs: RegSet, mode: Mode) -> u16 {
        self.add(AsmOperandKind::Output { regs, is_early: false }, mode, None)
    }

    fn input(&mut self, regs: RegSet, mode: Mode, value: Value) -> u16 {
        let kind = AsmOperandKind::Input { regs, immediates: Immediates::None, may_be_memory: false };
        self.add(kind, mode, Some(value))
    }

    fn text(&mut self, text: &str) {
        push_text(&mut self.data.template, text.as_bytes());
    }

    fn operand(&mut self, index: u16) {
        self.data.template.push(AsmPiece::Operand(index, None));
    }
}

/// The label of the stub for an `asm goto`'s label with this number, from 1. Number 0 is the end of the stubs.
fn push_stub_label(pieces: &mut Vec<AsmPiece>, number: usize) {
    push_text(pieces, format!(".Lstub{number}_").as_bytes());
    pieces.push(AsmPiece::Unique);
}

fn push_register(pieces: &mut Vec<AsmPiece>, reg: HardReg, size: u32, modifier: Option<u8>) {
    let width = b"bwkqxt".iter().position(|&letter| Some(letter) == modifier);
    push_text(pieces, format!("%{}", rucc_abi::register_name(reg, width.map_or(size, |width| 1 << width))).as_bytes());
}

/// The registers for the halves of a 16-byte operand. The template can name only the low one, except under `A`.
fn pair_registers(regs: RegSet) -> [RegSet; 2] {
    if regs == RegSet::of(&[RAX, RDX]) { [RAX, RDX].map(|reg| RegSet::of(&[reg])) } else { [regs; 2] }
}

/// Where an operand of the source ended up.
#[derive(Clone, Copy)]
enum Placed {
    /// An index into the draft's operands.
    Operand(u16),
    /// A variable in a register that is never allocated, with its size.
    Fixed(HardReg, u32),
}

/// An output in registers, to be stored after the asm.
struct PendingOutput {
    target: Lvalue,
    ty: Type,
    is_pair: bool,
    is_flag: bool,
}

impl Expander<'_, '_> {
    pub fn asm(&mut self, asm: &Asm) {
        if !asm.is_basic {
            return self.extended_asm(asm).unwrap_or_else(|text| self.error(text));
        }
        let mut draft = Draft::new(true);
        draft.data.touches_memory = true;
        push_text(&mut draft.data.template, self.unit.text(asm.template));
        self.emit_asm(draft);
    }

    fn emit_asm(&mut self, Draft { data, values }: Draft) -> SmallVec<[Value; 2]> {
        let outputs = data.operands.iter().filter(|operand| matches!(operand.kind, AsmOperandKind::Output { .. }));
        let modes: Vec<Mode> = outputs.map(|output| output.mode).collect();
        let id = self.rtl.asms.push(data);
        self.rtl.emit_with_results(Code::Asm, id.as_u32(), &values, &modes)
    }

    pub fn read_register(&mut self, reg: HardReg, mode: Mode, is_volatile: bool) -> Value {
        let mut draft = Draft::new(is_volatile);
        let output = draft.output(rucc_abi::registers_for(mode), mode);
        draft.text(if mode.is_int() { "mov " } else { "movaps " });
        push_register(&mut draft.data.template, reg, mode.size(), None);
        draft.text(",");
        draft.operand(output);
        self.emit_asm(draft)[0]
    }

    pub fn write_register(&mut self, reg: HardReg, value: Value) {
        let (mut draft, mode) = (Draft::new(true), self.rtl.mode(value));
        let input = draft.input(rucc_abi::registers_for(mode), mode, value);
        draft.text(if mode.is_int() { "mov " } else { "movaps " });
        draft.operand(input);
        draft.text(",");
        push_register(&mut draft.data.template, reg, mode.size(), None);
        self.emit_asm(draft);
    }

    /// An instruction whose one operand is memory.
    pub fn instruction_on(&mut self, mnemonic: &str, object: Object) {
        let mut draft = Draft::new(true);
        let memory = draft.add(AsmOperandKind::Memory, Mode::BLK, Some(self.address(object)));
        draft.text(mnemonic);
        draft.operand(memory);
        self.emit_asm(draft);
    }

    /// `__builtin_unwind_init`.
    pub fn clobber_all_registers(&mut self) {
        let mut draft = Draft::new(true);
        draft.data.clobbers = GENERAL.without(RBP);
        self.emit_asm(draft);
        self.frame_address(0);
        self.rtl.flags |= FunctionFlags::NEVER_INLINE;
    }

    /// `cmpxchg16b`, which gives the old value.
    pub fn compare_and_swap_pair(&mut self, address: Value, expected: Value, desired: Value) -> Value {
        let mut draft = Draft::new(true);
        let (expected, desired) = (self.halves(expected), self.halves(desired));
        let outputs = [RAX, RDX].map(|reg| draft.output(RegSet::of(&[reg]), Mode::DI));
        for (half, reg) in [RBX, RCX].into_iter().enumerate() {
            draft.add(AsmOperandKind::Tied(outputs[half]), Mode::DI, Some(expected[half]));
            draft.input(RegSet::of(&[reg]), Mode::DI, desired[half]);
        }
        let memory = draft.add(AsmOperandKind::Memory, Mode::TI, Some(address));
        draft.text("lock cmpxchg16b ");
        draft.operand(memory);
        let results = self.emit_asm(draft);
        self.join_halves([results[0], results[1]])
    }

    fn extended_asm(&mut self, asm: &Asm) -> Outcome<()> {
        let (unit, output_count) = (self.unit, asm.outputs.len());
        let operands: Vec<_> = asm.outputs.iter().chain(&asm.inputs).collect();
        let mut names: Vec<_> =
            operands.iter().map(|operand| operand.name.map(|name| self.cx.names.bytes(name))).collect();
        let read = |(index, operand): (usize, &&rucc_tree::AsmOperand)| {
            let is_output = index < output_count;
            read_constraint(
                unit.text(operand.constraint),
                is_output,
                if is_output { &[] } else { &names[..output_count] },
            )
        };
        let constraints: Vec<Constraint> = operands.iter().enumerate().map(read).collect::<Outcome<_>>()?;
        let exprs: Vec<Expr> = operands.iter().map(|operand| operand.value).collect();
        let choices = self.choose_alternative(&constraints, &exprs)?;

        let mut draft = Draft::new(asm.is_volatile || asm.outputs.is_empty() || !asm.labels.is_empty());
        self.read_clobbers(asm, &mut draft)?;
        let (mut placed, mut pending, mut rereads) = (Vec::new(), Vec::new(), Vec::new());
        for index in 0..output_count {
            let (expr, constraint, ty) = (exprs[index], &constraints[index], self.type_of(exprs[index]));
            let target = self.lvalue(expr);
            let (place, output) =
                self.place_output(&mut draft, choices[index], constraint.condition.is_some(), target, ty)?;
            placed.push(place);
            if constraint.is_also_input {
                rereads.push((index, output.is_some().then_some(target)));
            }
            pending.extend(output);
        }
        for index in output_count..exprs.len() {
            let place = self.place_input(&mut draft, choices[index], exprs[index], &placed[..output_count], &exprs)?;
            placed.push(place);
        }
        draft.data.is_volatile |= placed.iter().any(|place| matches!(place, Placed::Fixed(..)));
        // An output that is also read counts as a further input.
        for (index, target) in rereads {
            names.push(None);
            placed.push(placed[index]);
            if let (Some(target), Placed::Operand(output)) = (target, placed[index]) {
                let ty = self.type_of(exprs[index]);
                let value = self.read_lvalue(target, ty);
                self.tie(&mut draft, output, Typed { value, ty })?;
            }
        }

        names.extend(asm.labels.iter().map(|&label| unit.labels[label].name.map(|name| self.cx.names.bytes(name))));
        draft.data.template =
            read_template(unit.text(asm.template), &names, |pieces, index, modifier| match placed.get(index) {
                Some(&Placed::Operand(index)) => pieces.push(AsmPiece::Operand(index, modifier)),
                Some(&Placed::Fixed(reg, size)) => push_register(pieces, reg, size, modifier),
                None => push_stub_label(pieces, index - placed.len() + 1),
            })?;
        add_stubs(&mut draft, asm.labels.len());
        for (constraint, place) in constraints.iter().zip(&placed) {
            if let (Some(condition), &Placed::Operand(index)) = (constraint.condition, place) {
                draft.text(&format!("\n\tset{} ", condition.escape_ascii()));
                draft.operand(index);
            }
        }
        let mut results = self.emit_asm(draft).into_iter();
        for output in pending {
            self.store_output(&output, &mut results);
        }
        if let Some(taken) = results.next() {
            self.go_to_taken_label(asm, taken);
        }
        Ok(())
    }

    fn go_to_taken_label(&mut self, asm: &Asm, taken: Value) {
        for (&label, number) in asm.labels.iter().zip(1..) {
            let is_taken = self.rtl.compare_int(Code::Eq, taken, number);
            self.when(is_taken, None, |this| this.goto(label));
        }
    }

    fn read_clobbers(&mut self, asm: &Asm, draft: &mut Draft) -> Outcome<()> {
        for &clobber in &asm.clobbers {
            let name = String::from_utf8_lossy(self.unit.text(clobber));
            let bare = name.trim_start_matches(['%', '#']);
            let is_never_allocated = |prefix| {
                bare.strip_prefix(prefix).is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()))
            };
            match register_named(&name.replacen("zmm", "xmm", 1)) {
                Some(RSP) => {}
                Some(reg) => draft.data.clobbers = draft.data.clobbers.with(reg),
                None if bare == "memory" => draft.data.touches_memory = true,
                None if matches!(bare, "" | "cc" | "flags" | "fpsr" | "fpcr" | "dirflag") => {}
                None if ["st(", "mm", "k", "xmm", "ymm", "zmm"].into_iter().any(is_never_allocated) => {}
                None => return Err(format!("unknown register name '{name}' in 'asm'")),
            }
        }
        Ok(())
    }

    /// The first alternative that every operand can plainly meet, or else the first.
    fn choose_alternative(&self, constraints: &[Constraint], exprs: &[Expr]) -> Outcome<Vec<Choice>> {
        let count = constraints.iter().map(|constraint| constraint.alternatives.len()).max().unwrap_or(1);
        if constraints.iter().any(|constraint| constraint.condition.is_none() && constraint.alternatives.len() != count)
        {
            return Err("operand constraints for 'asm' differ in number of alternatives".into());
        }
        let alternative = |index: usize| {
            constraints
                .iter()
                .zip(exprs)
                .map(move |(constraint, &expr)| (constraint.alternatives[index % constraint.alternatives.len()], expr))
        };
        let is_met = |(choice, expr): (Choice, Expr)| {
            let fits = match (choice.immediates, evaluate(self.unit, expr)) {
                (Immediates::Range(low, high), Some(Constant::Integer(value))) => {
                    (low.into()..=high.into()).contains(&value)
                }
                (immediates, constant) => immediates == Immediates::Any && constant.is_some(),
            };
            fits || choice.allows_memory
                || choice.tied.is_some()
                || self.register_class(choice.regs, self.type_of(expr)).is_some()
        };
        let chosen = (0..count).find(|&index| count > 1 && alternative(index).all(is_met)).unwrap_or(0);
        alternative(chosen).map(|(choice, expr)| self.pin_to_variable(choice, expr)).collect()
    }

    /// A register variable is in its own register, if the constraint allows any.
    fn pin_to_variable(&self, choice: Choice, expr: Expr) -> Outcome<Choice> {
        let ExprKind::Name(decl) = self.unit.exprs[expr].kind else { return Ok(choice) };
        let Some(name) = crate::registers::declared_register(self.unit, &self.unit.decls[decl]) else {
            return Ok(choice);
        };
        let reg = register_named(&name).ok_or_else(|| format!("invalid register name '{name}'"))?;
        let is_allowed = choice.regs.contains(reg) || reg == RSP && choice.regs == GENERAL;
        let pinned = Choice { regs: RegSet::of(&[reg]), immediates: Immediates::None, allows_memory: false, ..choice };
        Ok(if is_allowed { pinned } else { choice })
    }

    /// Those of `regs` that suit a value of the type best, and the mode that it has in them.
    fn register_class(&self, regs: RegSet, ty: Type) -> Option<(RegSet, Mode)> {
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

    fn place_output(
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
        let Some((regs, mode)) = class else {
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

    fn place_input(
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

    fn tie(&mut self, draft: &mut Draft, output: u16, operand: Typed) -> Outcome<u16> {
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

    fn store_output(&mut self, output: &PendingOutput, results: &mut impl Iterator<Item = Value>) {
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

/// Adds the last output of an `asm goto`, and the stubs that set it to the number of the label taken, or to 0.
fn add_stubs(draft: &mut Draft, label_count: usize) {
    if label_count == 0 {
        return;
    }
    let taken = draft.output(GENERAL, Mode::SI);
    for number in 0..=label_count {
        if number > 0 {
            draft.text("\n\tjmp ");
            push_stub_label(&mut draft.data.template, 0);
            draft.text("\n");
            push_stub_label(&mut draft.data.template, number);
            draft.text(":");
        }
        draft.text(&format!("\n\tmovl ${number}, "));
        draft.operand(taken);
    }
    draft.text("\n");
    push_stub_label(&mut draft.data.template, 0);
    draft.text(":");
}
