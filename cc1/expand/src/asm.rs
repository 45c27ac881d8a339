//! Inline assembly: picks one alternative of the constraints, and fills in the template. Flag outputs and `asm goto`
//! become further text and ordinary outputs.

mod draft;
mod instructions;
mod operands;

use crate::constraints::{Choice, Constraint, push_text, read_constraint, read_template};
use crate::function::Expander;
use crate::objects::Typed;
use draft::{Draft, push_register};
use operands::Placed;
use rucc_abi::{GENERAL, RSP, register_named};
use rucc_modes::Mode;
use rucc_rtl::{AsmPiece, Code, Immediates, RegSet, Value};
use rucc_tree::constant::{Constant, evaluate};
use rucc_tree::{Asm, Expr, ExprKind};

type Outcome<T> = Result<T, String>;

/// The label of the stub for an `asm goto`'s label with this number, from 1. Number 0 is the end of the stubs.
fn push_stub_label(pieces: &mut Vec<AsmPiece>, number: usize) {
    push_text(pieces, format!(".Lstub{number}_").as_bytes());
    pieces.push(AsmPiece::Unique);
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
