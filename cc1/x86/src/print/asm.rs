//! Prints inline assembly.

use super::Printer;
use super::operand::hard;
use rucc_abi::register_name;
use rucc_modes::Mode;
use rucc_rtl::{AsmPiece, Operand, Value};

/// The letters that may come between `%` and an operand.
pub const ASM_MODIFIERS: &[u8] = b"abchklnpqtwxzAHPVX";

impl Printer<'_> {
    pub(super) fn asm(&mut self, insn: Value) {
        let function = self.function;
        let Some(data) = function.special(insn).and_then(|special| special.asm).map(|asm| &function.asms[asm]) else {
            return;
        };
        self.text("\t");
        for piece in &data.template {
            match *piece {
                AsmPiece::Text(ref text) => self.out.extend_from_slice(text),
                AsmPiece::Unique => self.text(&format!("{}{:07}", self.number + 1, insn.as_u32())),
                AsmPiece::Operand(index, modifier) => {
                    let index = usize::from(index);
                    self.asm_operand(
                        function.operands(insn)[index],
                        data.operands[index].mode,
                        modifier.unwrap_or(b'X'),
                    );
                }
            }
        }
        self.text("\n");
    }

    fn asm_operand(&mut self, operand: Operand, mode: Mode, modifier: u8) {
        match (modifier, operand) {
            (b'z', _) => self.text(["b", "w", "l", "q"][mode.size().clamp(1, 8).ilog2() as usize]),
            (_, Operand::Condition(depth)) => self.text(if depth == 0 { "%st" } else { "%st(1)" }),
            (b'h', Operand::Reg(reg)) => {
                let low = register_name(hard(reg), 1);
                self.text(&format!("%{}h", &low[..low.len() - 1]));
            }
            (b'V', Operand::Reg(reg)) => self.text(register_name(hard(reg), mode.size().max(8))),
            (b'a', Operand::Reg(_)) => {
                self.text("(");
                self.operand(operand, 8);
                self.text(")");
            }
            (b'a', Operand::Addr(_)) => self.operand(operand, 8),
            (b'n', Operand::Imm(int)) => self.int(int.wrapping_neg()),
            (b'a' | b'c' | b'l' | b'p' | b'P', Operand::Imm(_) | Operand::Addr(_)) => self.modified(operand, 8, b'c'),
            (b't', _) => self.operand(operand, 32),
            (_, Operand::Addr(address)) => {
                self.text("$");
                self.displacement(&address);
            }
            _ => self.modified(operand, mode.size(), modifier),
        }
    }
}
