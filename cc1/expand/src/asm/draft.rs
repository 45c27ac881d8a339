//! Puts an asm together, a piece of text or an operand at a time.

use crate::constraints::push_text;
use crate::function::Expander;
use rucc_modes::Mode;
use rucc_rtl::{AsmData, AsmOperand, AsmOperandKind, AsmPiece, Code, HardReg, Immediates, RegSet, Value};
use smallvec::SmallVec;

/// An asm as it is put together.
pub(super) struct Draft {
    pub data: AsmData,
    pub values: Vec<Value>,
}

impl Draft {
    pub(super) fn new(is_volatile: bool) -> Self {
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
    pub(super) fn add(&mut self, kind: AsmOperandKind, mode: Mode, value: Option<Value>) -> u16 {
        self.data.touches_memory |= matches!(kind, AsmOperandKind::Memory);
        self.data.operands.push(AsmOperand { kind, mode });
        self.values.extend(value);
        self.data.operands.len() as u16 - 1
    }

    pub(super) fn output(&mut self, regs: RegSet, mode: Mode) -> u16 {
        self.add(AsmOperandKind::Output { regs, is_early: false }, mode, None)
    }

    pub(super) fn input(&mut self, regs: RegSet, mode: Mode, value: Value) -> u16 {
        let kind = AsmOperandKind::Input { regs, immediates: Immediates::None, may_be_memory: false };
        self.add(kind, mode, Some(value))
    }

    pub(super) fn text(&mut self, text: &str) {
        push_text(&mut self.data.template, text.as_bytes());
    }

    pub(super) fn operand(&mut self, index: u16) {
        self.data.template.push(AsmPiece::Operand(index, None));
    }
}

pub(super) fn push_register(pieces: &mut Vec<AsmPiece>, reg: HardReg, size: u32, modifier: Option<u8>) {
    let width = b"bwkqxt".iter().position(|&letter| Some(letter) == modifier);
    push_text(pieces, format!("%{}", rucc_abi::register_name(reg, width.map_or(size, |width| 1 << width))).as_bytes());
}

impl Expander<'_, '_> {
    pub(super) fn emit_asm(&mut self, Draft { data, values }: Draft) -> SmallVec<[Value; 2]> {
        let outputs = data.operands.iter().filter(|operand| matches!(operand.kind, AsmOperandKind::Output { .. }));
        let modes: Vec<Mode> = outputs.map(|output| output.mode).collect();
        let id = self.rtl.asms.push(data);
        self.rtl.emit_with_results(Code::Asm, id.as_u32(), &values, &modes)
    }
}
