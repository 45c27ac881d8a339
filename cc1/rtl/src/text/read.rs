//! Reads generic RTL, so that a pass can be tested alone. Inline assembly and data have no text form.

use crate::*;
use bitflags::Flags;
use rucc_description::reader::{self, Node};
use rucc_description::{Error, Result, Source};
use rucc_modes::Mode;
use rucc_options::Options;
use rucc_tokens::Loc;
use rustc_hash::FxHashMap;
use std::str::FromStr;

/// Reads `symbol` declarations and functions as `print` writes them.
pub fn read(text: &str, options: Options) -> std::result::Result<Module, String> {
    let mut module = Module { globals: Globals { options, ..Globals::default() }, functions: Vec::new() };
    let read_all = |module: &mut Module| -> Result<()> {
        for node in reader::read(&Source::new("rtl", text))? {
            let form = Clause::of(&node)?;
            match form.head {
                "symbol" => _ = declare(&form, &mut module.globals)?,
                "function" => module.functions.push(Reader::function(&form, &mut module.globals)?),
                _ => return Err(form.error("expected a symbol or a function")),
            }
        }
        Ok(())
    };
    read_all(&mut module).map_err(|error| error.to_string())?;
    Ok(module)
}

/// `(head item ... :key value ...)`.
struct Clause<'a> {
    node: &'a Node,
    head: &'a str,
    items: Vec<&'a Node>,
    keyed: FxHashMap<&'a str, &'a Node>,
}

impl<'a> Clause<'a> {
    fn of(node: &'a Node) -> Result<Self> {
        let mut rest = node.list()?.iter();
        let head = word(rest.next().unwrap_or(node))?;
        let mut clause = Self { node, head, items: Vec::new(), keyed: FxHashMap::default() };
        while let Some(item) = rest.next() {
            match word(item).ok().and_then(|word| word.strip_prefix(':')) {
                Some(key) => _ = clause.keyed.insert(key, rest.next().ok_or(item.line.error("expected a value"))?),
                None => clause.items.push(item),
            }
        }
        Ok(clause)
    }

    fn error(&self, text: &str) -> Error {
        self.node.line.error(text)
    }

    fn item(&self, index: usize) -> Result<&'a Node> {
        self.items.get(index).copied().ok_or(self.error("too few operands"))
    }

    fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        self.keyed.get(key).map(|node| number(node)).transpose()
    }

    fn vector(&self, key: &str) -> Result<&'a [Node]> {
        self.keyed.get(key).map_or(Ok(&[]), |node| node.vector())
    }

    fn has(&self, name: &str) -> bool {
        self.items.iter().any(|item| word(item).is_ok_and(|word| word == name))
    }

    fn flags<F: Flags>(&self) -> F {
        self.items.iter().filter_map(|item| flag(item)).fold(F::empty(), F::union)
    }

    fn code_and_mode(&self) -> Result<(Code, Mode)> {
        let (code, mode) = self.head.split_once(':').unwrap_or((self.head, "VOID"));
        Code::named(code).zip(Mode::named(mode)).ok_or(self.error("unknown operation or mode"))
    }

    fn signature(&self) -> Result<Signature> {
        let parts = |key| self.vector(key)?.iter().enumerate().map(part).collect::<Result<Vec<_>>>();
        Ok(Signature { params: parts("params")?.into(), results: parts("results")?.into(), ..Signature::default() })
    }
}

fn word(node: &Node) -> Result<&str> {
    node.text().or(node.word())
}

fn number<T: FromStr>(node: &Node) -> Result<T> {
    word(node)?.parse().map_err(|_| node.line.error("expected a number"))
}

fn flag<F: Flags>(node: &Node) -> Option<F> {
    F::from_name(&node.word().ok()?.to_uppercase())
}

fn numbered_part((index, mode): (usize, Mode)) -> Part {
    Part { mode, place: Place::Reg(HardReg(index as u8)), is_unaliased: false }
}

fn part((index, node): (usize, &Node)) -> Result<Part> {
    let text = word(node)?;
    let mut fields = text.trim_end_matches('!').split(['@', '+']);
    let bad = || node.line.error("malformed part of a signature");
    let default = numbered_part((index, fields.next().and_then(Mode::named).ok_or_else(bad)?));
    let kind = fields.next();
    let numbers = fields.map(|field| field.parse().map_err(|_| bad())).collect::<Result<Vec<u32>>>()?;
    let place = match (kind, &numbers[..]) {
        (None, _) => default.place,
        (Some("stack"), &[offset]) => Place::Stack(offset),
        (Some("memory"), &[offset, size, align]) => Place::Memory { offset, size, align },
        (Some(reg), _) => Place::Reg(HardReg(reg.parse().map_err(|_| bad())?)),
    };
    Ok(Part { place, is_unaliased: text.ends_with('!'), ..default })
}

fn symbol_named(node: &Node, globals: &mut Globals) -> Result<Symbol> {
    let name = word(node)?.as_bytes();
    let known = globals.symbols.iter().find(|(_, data)| *data.name == *name).map(|(symbol, _)| symbol);
    Ok(known.unwrap_or_else(|| globals.symbols.push(SymbolData { name: name.into(), ..SymbolData::default() })))
}

fn declare(clause: &Clause, globals: &mut Globals) -> Result<Symbol> {
    let symbol = symbol_named(clause.item(0)?, globals)?;
    let data = &mut globals.symbols[symbol];
    data.flags |= clause.flags();
    data.behavior |= clause.flags();
    data.size = clause.number("size")?;
    if clause.has("object") {
        data.kind = SymbolKind::Object;
    }
    if clause.has("local") {
        data.binding = Binding::Local;
        data.flags |= SymbolFlags::BINDS_LOCALLY | SymbolFlags::FINAL;
    } else if clause.has("weak") {
        data.binding = Binding::Weak;
    }
    Ok(symbol)
}

struct Reader<'a> {
    function: Function,
    globals: &'a mut Globals,
    blocks: FxHashMap<&'a str, Block>,
    values: FxHashMap<&'a str, Value>,
}

impl<'a> Reader<'a> {
    fn function(clause: &Clause<'a>, globals: &'a mut Globals) -> Result<Function> {
        let symbol = declare(clause, globals)?;
        globals.symbols[symbol].definition = Definition::Code;
        globals.symbols[symbol].flags |= SymbolFlags::BINDS_LOCALLY | SymbolFlags::FINAL;
        let mut function = Function::new(symbol, clause.signature()?, globals.options.function, Loc::UNKNOWN);
        function.flags = clause.flags();
        let mut reader = Self { function, globals, blocks: FxHashMap::default(), values: FxHashMap::default() };

        // Blocks, edges and values come first, as operands may refer ahead.
        let mut bodies = Vec::new();
        for part in clause.items.iter().filter_map(|item| Clause::of(item).ok()) {
            if part.head == "slot" {
                let (size, align) = (part.number("size")?.unwrap_or(8), part.number("align")?.unwrap_or(8));
                reader.function.slots.push(SlotData { size, align, has_array: false });
            } else {
                bodies.push((reader.block(&part)?, part));
            }
        }
        let mut insns = Vec::new();
        for (block, body) in bodies {
            for node in &body.items[1..] {
                insns.push(reader.place(block, Clause::of(node)?)?);
            }
        }
        for (value, clause) in insns {
            reader.function[value] = reader.insn(value, &clause)?;
        }
        Ok(reader.function)
    }

    fn block(&mut self, clause: &Clause<'a>) -> Result<Block> {
        let block = if self.blocks.is_empty() { Block::ENTRY } else { self.function.new_block() };
        self.blocks.insert(word(clause.item(0)?)?, block);
        self.function[block].frequency = clause.number("frequency")?.unwrap_or(1.0);
        if let Some(label) = clause.keyed.get("label") {
            let label = symbol_named(label, self.globals)?;
            self.globals.symbols[label].kind = SymbolKind::Label;
            self.function[block].label = Some(label);
            self.function.labels.push(label);
        }
        Ok(block)
    }

    fn block_named(&self, node: &Node) -> Result<Block> {
        self.blocks.get(word(node)?).copied().ok_or(node.line.error("unknown block"))
    }

    /// Gives an instruction its place and name, but not yet its operands.
    fn place(&mut self, block: Block, outer: Clause<'a>) -> Result<(Value, Clause<'a>)> {
        let (name, clause) = match outer.head {
            "set" => (Some(word(outer.item(0)?)?), Clause::of(outer.item(1)?)?),
            _ => (None, outer),
        };
        let (code, mode) = clause.code_and_mode()?;
        let value = if code.is(Properties::TERMINATOR) {
            for target in clause.vector("to")? {
                self.function.add_edge(block, self.block_named(target)?);
            }
            self.function[block].terminator
        } else if code == Code::Phi {
            self.function.new_phi(block, mode, &[])
        } else {
            self.function.push(block, Insn::new(Code::Deleted, mode, &[]), Loc::UNKNOWN)
        };
        self.values.extend(name.map(|name| (name, value)));
        Ok((value, clause))
    }

    fn insn(&mut self, value: Value, clause: &Clause) -> Result<Insn> {
        let (code, mode) = clause.code_and_mode()?;
        let operands = if code == Code::Phi {
            self.phi_operands(value, clause)?
        } else {
            let is_operand = |node: &&&Node| flag::<Facts>(node).is_none() && flag::<Behavior>(node).is_none();
            clause.items.iter().filter(is_operand).map(|node| self.operand(node)).collect::<Result<_>>()?
        };
        let insn = match code.arity() {
            None => self.function.variadic(code, mode, &operands),
            Some(count) if count == operands.len() => Insn::new(code, mode, &operands),
            Some(_) => return Err(clause.error("wrong number of operands")),
        };
        let order = clause.keyed.get("order").map(|node| word(node)).transpose()?;
        let order = Order::ALL.into_iter().find(|known| order == Some(&format!("{known:?}")));
        let facts = clause.flags::<Facts>().with_align(clause.number("align")?.unwrap_or(1));
        let insn = insn.with_facts(facts.with_order(order.unwrap_or(Order::NotAtomic)));
        Ok(self.aux(insn, &operands, clause)?.map_or(insn, |aux| insn.with_aux(aux)))
    }

    fn aux(&mut self, insn: Insn, operands: &[Value], clause: &Clause) -> Result<Option<u32>> {
        Ok(Some(match insn.code {
            Code::Call | Code::Sibcall => {
                let mut signature = clause.signature()?;
                if !clause.keyed.contains_key("params") {
                    let modes = operands.iter().skip(1).map(|&operand| self.function.mode(operand));
                    signature.params = modes.enumerate().map(numbered_part).collect();
                    signature.results.extend((insn.mode != Mode::VOID).then(|| numbered_part((0, insn.mode))));
                }
                self.function
                    .calls
                    .push(CallData { signature, behavior: clause.flags(), ..CallData::default() })
                    .as_u32()
            }
            Code::Switch => {
                let case = |node: &Node| match node.vector()? {
                    [low, high, to] => Ok(Case { low: number(low)?, high: number(high)?, successor: number(to)? }),
                    _ => Err(clause.error("a case is `[low high successor]`")),
                };
                self.function.switches.push(clause.vector("cases")?.iter().map(case).collect::<Result<_>>()?).as_u32()
            }
            Code::TableJump => {
                let entries = clause.vector("table")?.iter().map(number).collect::<Result<_>>()?;
                self.function.jump_tables.push(entries).as_u32()
            }
            Code::TlsRef => symbol_named(clause.keyed.get("symbol").unwrap_or(&clause.node), self.globals)?.as_u32(),
            _ => return clause.number("aux"),
        }))
    }

    fn phi_operands(&mut self, phi: Value, clause: &Clause) -> Result<Vec<Value>> {
        let mut by_block = FxHashMap::default();
        for item in &clause.items {
            let [block, operand] = item.vector()? else { return Err(clause.error("expected `[block operand]`")) };
            by_block.insert(self.block_named(block)?, self.operand(operand)?);
        }
        let preds = self.function[self.function.block_of(phi)].pred_blocks();
        preds.map(|pred| by_block.get(&pred).copied().ok_or(clause.error("a predecessor has no operand"))).collect()
    }

    fn operand(&mut self, node: &Node) -> Result<Value> {
        if let Ok(name) = word(node) {
            return self.values.get(name).copied().ok_or(node.line.error(format!("unknown value `{name}`")));
        }
        let clause = Clause::of(node)?;
        let function = &mut self.function;
        Ok(match clause.code_and_mode()? {
            (Code::ConstInt, mode) => function.int(mode, number(clause.item(0)?)?),
            (Code::ConstBits, mode) => {
                let digits = format!("{:0>64}", word(clause.item(0)?)?.trim_start_matches("0x"));
                let byte = |index: usize| u8::from_str_radix(digits.get(62 - 2 * index..64 - 2 * index)?, 16).ok();
                let bytes = (0..32).map(byte).collect::<Option<Vec<u8>>>().ok_or(clause.error("bad digits"))?;
                function.constant_from_bytes(mode, &bytes)
            }
            (Code::SymbolRef, _) => function.symbol_ref(symbol_named(clause.item(0)?, self.globals)?),
            (Code::LibraryRef, _) => function.library_ref(word(clause.item(0)?)?.to_owned().leak()),
            (Code::SlotRef, _) => function.slot_ref(Slot::from_u32(number(clause.item(0)?)?)),
            (code, mode) if code.is(Properties::FLOATING) => function.floating(Insn::new(code, mode, &[])),
            _ => return Err(clause.error("an operand is a value's name or a constant")),
        })
    }
}
