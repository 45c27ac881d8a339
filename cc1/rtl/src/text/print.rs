//! Prints a function in any form.

use crate::*;
use bitflags::Flags;
use rucc_modes::Mode;
use std::fmt::{self, Display, Formatter};

pub fn print(function: &Function, globals: &Globals) -> String {
    Text { function, globals }.to_string()
}

pub(super) fn block_text(function: &Function, globals: &Globals, block: Block) -> String {
    fmt::from_fn(|out| Text { function, globals }.block(out, block)).to_string()
}

struct Text<'a> {
    function: &'a Function,
    globals: &'a Globals,
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let function = self.function;
        write!(out, "(function {:?}", self.globals.symbols[function.symbol].text())?;
        flags(out, function.flags)?;
        signature(out, &function.signature)?;
        for (slot, data) in &function.slots {
            write!(out, "\n  (slot {} :size {} :align {})", slot.as_u32(), data.size, data.align)?;
        }
        let blocks = if function.layout.is_empty() { &function.reverse_postorder() } else { &function.layout };
        for &block in blocks {
            self.block(out, block)?;
        }
        writeln!(out, ")")
    }
}

impl Text<'_> {
    fn block(&self, out: &mut Formatter<'_>, block: Block) -> fmt::Result {
        let data = &self.function[block];
        write!(out, "\n  (block {block}")?;
        if let Some(label) = data.label {
            write!(out, " :label {:?}", self.globals.symbols[label].text())?;
        }
        if data.frequency != 1.0 {
            write!(out, " :frequency {:.3}", data.frequency)?;
        }
        for insn in data.all_insns() {
            let is_set = self.function.form == Form::Generic && self.function.mode(insn) != Mode::VOID;
            write!(out, "\n    (")?;
            if is_set {
                write!(out, "set {insn} (")?;
            }
            self.insn(out, insn)?;
            if insn == data.terminator && !data.succs.is_empty() {
                list(out, "to", data.succ_blocks())?;
            }
            out.write_str(if is_set { "))" } else { ")" })?;
        }
        write!(out, ")")
    }

    fn insn(&self, out: &mut Formatter<'_>, value: Value) -> fmt::Result {
        let (function, insn) = (self.function, self.function[value]);
        if insn.code == Code::Machine {
            out.write_str(function.patterns[usize::from(insn.pattern())].name)?;
        } else {
            head(out, insn)?;
        }
        if function.form != Form::Generic && matches!(insn.code, Code::Machine | Code::Copy | Code::Phi) {
            return function.operands(value).iter().try_for_each(|&operand| self.operand(out, operand));
        }
        for (index, arg) in function.args(value).enumerate() {
            let arg = fmt::from_fn(|out| self.value(out, arg));
            match function[function.block_of(value)].preds.get(index) {
                Some(pred) if insn.code == Code::Phi => write!(out, " [{} {arg}]", pred.block)?,
                _ => write!(out, " {arg}")?,
            }
        }
        self.details(out, value)
    }

    fn details(&self, out: &mut Formatter<'_>, value: Value) -> fmt::Result {
        let (function, insn) = (self.function, self.function[value]);
        flags(out, insn.facts)?;
        if insn.facts.align() > 1 {
            write!(out, " :align {}", insn.facts.align())?;
        }
        if insn.facts.order() != Order::NotAtomic {
            write!(out, " :order {:?}", insn.facts.order())?;
        }
        match insn.code {
            Code::Call | Code::Sibcall => {
                flags(out, function.call_data(value).behavior)?;
                signature(out, &function.call_data(value).signature)
            }
            Code::Switch => {
                let cases = function.switches[Switch::from_u32(insn.aux())].iter();
                list(out, "cases", cases.map(|case| format!("[{} {} {}]", case.low, case.high, case.successor)))
            }
            Code::TableJump => list(out, "table", function.jump_tables[JumpTable::from_u32(insn.aux())].iter()),
            Code::TlsRef => write!(out, " :symbol {:?}", self.globals.symbols[Symbol::from_u32(insn.aux())].text()),
            Code::Phi => Ok(()),
            code if code.arity() == Some(3) || (insn.aux() == 0 && code != Code::Param) => Ok(()),
            _ => write!(out, " :aux {}", insn.aux()),
        }
    }

    fn value(&self, out: &mut Formatter<'_>, value: Value) -> fmt::Result {
        let (function, insn) = (self.function, self.function[value]);
        let (name, mode) = (insn.code.name(), insn.mode);
        if let Some(int) = function.int_value(value) {
            return write!(out, "({name}:{mode} {int})");
        }
        if let Some(bytes) = function.constant_bytes(value) {
            write!(out, "({name}:{mode} 0x")?;
            bytes[..mode.size() as usize].iter().rev().try_for_each(|byte| write!(out, "{byte:02x}"))?;
            return write!(out, ")");
        }
        match insn.code {
            Code::SymbolRef => self.anchor(out, Anchor::Symbol(Symbol::from_u32(insn.aux()))),
            Code::LibraryRef => self.anchor(out, Anchor::Library(insn.aux())),
            Code::SlotRef => write!(out, "({name} {})", insn.aux()),
            code if code.is(Properties::FLOATING) => write!(out, "({name}:{mode})"),
            _ => write!(out, "{value}"),
        }
    }

    fn anchor(&self, out: &mut Formatter<'_>, anchor: Anchor) -> fmt::Result {
        match anchor {
            Anchor::None => Ok(()),
            Anchor::Symbol(symbol) => write!(out, "(symbol_ref {:?})", self.globals.symbols[symbol].text()),
            Anchor::Library(index) => write!(out, "(library_ref {:?})", self.function.library_names[index as usize]),
            Anchor::Constant(value) => self.value(out, value),
            Anchor::Table(table) => write!(out, "{table}"),
        }
    }

    fn operand(&self, out: &mut Formatter<'_>, operand: Operand) -> fmt::Result {
        let (kind, address) = match operand {
            Operand::Reg(reg) if reg.hard().is_some() => return write!(out, " {reg}"),
            Operand::Reg(reg) => return write!(out, " {reg}:{}", self.function.pseudo_mode(reg)),
            Operand::Imm(int) => return write!(out, " {int}"),
            Operand::Condition(condition) => return write!(out, " (condition {condition})"),
            Operand::Mem(address) => ("mem", address),
            Operand::Addr(address) => ("address", address),
        };
        write!(out, " ({kind}")?;
        if address.anchor != Anchor::None {
            write!(out, " {}", fmt::from_fn(|out| self.anchor(out, address.anchor)))?;
        }
        match address.base {
            Base::None => {}
            Base::Reg(reg) => write!(out, " {reg}")?,
            Base::Slot(slot) => write!(out, " {slot}")?,
            area => write!(out, " {}", format!("{area:?}").to_lowercase())?,
        }
        if let Some(index) = address.index {
            write!(out, " {index}*{}", address.scale)?;
        }
        if address.offset != 0 {
            write!(out, " {:+}", address.offset)?;
        }
        if address.relocation != 0 {
            write!(out, " :relocation {}", address.relocation)?;
        }
        write!(out, ")")
    }
}

fn head(out: &mut Formatter<'_>, insn: Insn) -> fmt::Result {
    match insn.mode {
        Mode::VOID => out.write_str(insn.code.name()),
        mode => write!(out, "{}:{mode}", insn.code.name()),
    }
}

fn flags(out: &mut Formatter<'_>, flags: impl Flags) -> fmt::Result {
    flags.iter_names().try_for_each(|(name, _)| write!(out, " {}", name.to_lowercase()))
}

fn list(out: &mut Formatter<'_>, key: &str, items: impl Iterator<Item: Display>) -> fmt::Result {
    write!(out, " :{key} [{}]", items.map(|item| item.to_string()).collect::<Vec<_>>().join(" "))
}

fn signature(out: &mut Formatter<'_>, signature: &Signature) -> fmt::Result {
    let part = |part: &Part| {
        let place = match part.place {
            Place::Reg(reg) => reg.0.to_string(),
            Place::Stack(offset) => format!("stack+{offset}"),
            Place::Memory { offset, size, align } => format!("memory+{offset}+{size}+{align}"),
        };
        format!("{}@{place}{}", part.mode, if part.is_unaliased { "!" } else { "" })
    };
    list(out, "params", signature.params.iter().map(part))?;
    list(out, "results", signature.results.iter().map(part))
}

impl SymbolData {
    /// The name, for a message or a dump.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.name)
    }
}
