//! Prints instructions from their templates, in AT&T syntax.

mod asm;
mod operand;
#[cfg(test)]
mod tests;

pub use asm::ASM_MODIFIERS;

use crate::condition::Condition;
use crate::md::{Info, id};
use rucc_options::{Flag, Isa};
use rucc_rtl::{Anchor, Block, Code, Function, Globals, Operand, Value};

pub struct Printer<'a> {
    pub function: &'a Function,
    pub globals: &'a Globals,
    /// Keeps this function's local labels apart from those of the others.
    pub number: u32,
    pub out: &'a mut Vec<u8>,
}

/// Whether printing the block's terminator may name a successor even when that comes next.
pub fn names_next_block(function: &Function, block: Block) -> bool {
    let terminator = function[block].terminator;
    function.code(terminator) != Code::Jump
        && branch_condition(function, terminator)
            .is_none_or(|condition| condition.positive() == Condition::ORDERED_EQUAL)
}

fn branch_condition(function: &Function, insn: Value) -> Option<Condition> {
    let is_branch = function.code(insn) == Code::Machine && function[insn].pattern() == id::BRANCH;
    is_branch.then(|| Condition::among(function.operands(insn))).flatten()
}

impl Printer<'_> {
    /// Prints the lines of a `machine` instruction or a `jump`, whose addresses no longer refer to the frame.
    /// `next` is the block that follows in the output, to which a terminator needs no jump.
    pub fn insn(&mut self, insn: Value, next: Option<Block>) {
        let function = self.function;
        let successor = |index: usize| function[function.block_of(insn)].succs[index].block;
        if function.code(insn) == Code::Jump {
            return self.jump(successor(0), next);
        }
        debug_assert_eq!(function.code(insn), Code::Machine);
        match (function[insn].pattern(), branch_condition(function, insn)) {
            (_, Some(condition)) => self.branch(insn, condition, [successor(0), successor(1)], next),
            (id::ASM, _) => self.asm(insn),
            _ => self.template(insn, function.operands(insn), None),
        }
    }

    fn jump(&mut self, target: Block, next: Option<Block>) {
        if Some(target) != next {
            self.text("\tjmp ");
            self.block_label(target);
            self.text("\n");
        }
    }

    fn branch(
        &mut self,
        insn: Value,
        mut condition: Condition,
        [mut taken, mut other]: [Block; 2],
        next: Option<Block>,
    ) {
        let succs = &self.function[self.function.block_of(insn)].succs;
        // Where neither successor comes next, the likelier one gets the conditional jump.
        if Some(taken) == next || Some(other) != next && succs[1].probability > succs[0].probability {
            (condition, taken, other) = (condition.reversed(), other, taken);
        }
        let mut jump_if = |test: Condition, target| self.template(insn, &[Operand::Condition(test.0)], Some(target));
        if condition.positive() == Condition::ORDERED_EQUAL {
            let wants_equal = condition == Condition::ORDERED_EQUAL;
            jump_if(Condition::PARITY, if wants_equal { other } else { taken });
            condition = Condition::EQUAL.reversed_if(!wants_equal);
        }
        jump_if(condition, taken);
        self.jump(other, next);
    }

    /// `docs/machine-description.md` lists the `%` sequences.
    fn template(&mut self, insn: Value, operands: &[Operand], target: Option<Block>) {
        let options = &self.function.options;
        let (has_avx, is_protected) = (options.isa.contains(Isa::AVX), options.has(Flag::CfProtection));
        let constraints = &self.function.shape(insn).constraints;
        let mut rest = Info::of(self.function[insn].pattern()).template.as_bytes();
        self.text("\t");
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                (b';', _) => {
                    self.end_line();
                    self.text("\t");
                    after
                }
                (b'%', [letter @ (b'%' | b'v' | b'!' | b'E' | b'l'), after @ ..]) => {
                    match (letter, target) {
                        (b'%', _) => self.text("%"),
                        (b'v', _) if has_avx => self.text("v"),
                        (b'!', _) if is_protected => self.text("notrack "),
                        (b'E', _) if is_protected => self.text("endbr64"),
                        (b'l', Some(target)) => self.block_label(target),
                        _ => {}
                    }
                    after
                }
                (b'%', [digit @ b'0'..=b'9', after @ ..]) => {
                    let number = usize::from(digit - b'0');
                    self.operand(operands[number], constraints[number].mode.size());
                    after
                }
                (b'%', [modifier, digit, after @ ..]) => {
                    let number = usize::from(digit - b'0');
                    self.modified(operands[number], constraints[number].mode.size(), *modifier);
                    after
                }
                _ => {
                    self.out.push(*first);
                    after
                }
            };
        }
        self.end_line();
    }

    /// Leaves out a line that turned out empty.
    fn end_line(&mut self) {
        if self.out.pop_if(|last| *last == b'\t').is_none() {
            self.text("\n");
        }
    }

    #[inline]
    fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    #[inline]
    fn int(&mut self, int: impl itoa::Integer) {
        self.text(itoa::Buffer::new().format(int));
    }

    fn local_label(&mut self, kind: &str, index: u32) {
        self.text(".L");
        self.int(self.number);
        self.text(kind);
        self.int(index);
    }

    pub fn block_label(&mut self, block: Block) {
        self.local_label("_", block.as_u32());
    }

    /// The label that a `landing_pad` defines, given the instruction that a `CallData` names.
    pub fn landing_label(&mut self, pad: Value) {
        self.local_label("p", pad.as_u32());
    }

    /// The name of a symbol, or the label of a constant or jump table. A table's entries are 32-bit offsets from it.
    pub fn anchor(&mut self, anchor: Anchor) {
        match anchor {
            Anchor::None => {}
            Anchor::Symbol(symbol) => write_symbol_name(self.out, &self.globals.symbols[symbol].name),
            Anchor::Library(index) => self.text(self.function.library_names[index as usize]),
            Anchor::Constant(value) => self.local_label("c", value.as_u32()),
            Anchor::Table(table) => self.local_label("t", table.as_u32()),
        }
    }
}

/// Writes a symbol's name, in quotes if the assembler needs them.
pub fn write_symbol_name(out: &mut Vec<u8>, name: &[u8]) {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$@".contains(byte) || !byte.is_ascii();
    if name.iter().all(is_plain) && !name.first().is_none_or(|first| first.is_ascii_digit() || *first == b'$') {
        return out.extend_from_slice(name);
    }
    out.push(b'"');
    for &byte in name {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}
