//! Puts a copy of one function's body in place of a call in another.

use crate::edit::{Values, push_edge_args};
use cranelift_entity::{EntityRef, SecondaryMap};
use rucc_modes::Mode;
use rucc_rtl::{
    Asm, Block, Builder, Code, Facts, Function, Insn, Part, Place, Properties, Signature, Slot, SlotData, Switch,
    Symbol, Value,
};

/// Whether a call with this signature passes all that `callee` takes, and takes only what it gives.
pub fn signatures_agree(call: &Signature, callee: &Function) -> bool {
    let begins_with = |all: &[Part], start: &[Part]| {
        all.len() >= start.len() && all.iter().zip(start).all(|(a, b)| (a.mode, a.place) == (b.mode, b.place))
    };
    begins_with(&call.params, &callee.signature.params) && begins_with(&callee.signature.results, &call.results)
}

/// The value in `to` of a constant or a global address of `from`.
pub fn import_floating(to: &mut Function, from: &Function, value: Value) -> Value {
    match (from.code(value), from.constant_bytes(value)) {
        (Code::ConstBits, Some(bytes)) => to.constant_from_bytes(from.mode(value), &bytes),
        (Code::LibraryRef, _) => to.library_ref(from.library_names[from[value].aux() as usize]),
        _ => to.floating(from[value]),
    }
}

/// Inlines the call at `position` in `block`. The instructions before it stay where they are. `labels` are new
/// symbols, one for each of the callee's.
pub fn splice(caller: &mut Function, block: Block, position: usize, callee: &Function, labels: &[Symbol]) {
    caller.labels.extend(labels);
    let call = caller[block].insns[position];
    let rest = caller.split_block(block, position + 1);
    caller[block].insns.pop();
    let mut out = Builder::new(caller, block, callee.loc);
    out.loc = out.loc_of(call);
    let arguments = pass_arguments(&mut out, call, callee);
    let allocates =
        callee.live_blocks().flat_map(|block| &callee[block].insns).any(|&insn| callee.code(insn) == Code::Alloca);
    let saved_stack = allocates.then(|| out.emit(Insn::new(Code::StackSave, Mode::POINTER, &[])));

    let mut body = Body {
        landing_pad: caller.call_data(call).landing_pad,
        caller,
        callee,
        labels,
        values: vec![None; callee.value_count()],
        blocks: SecondaryMap::with_default(Block::ENTRY),
    };
    body.copy(&arguments);
    body.caller.note_inlining(call, callee, &body.values, &arguments);
    let (entry, loc) = (body.blocks[Block::ENTRY], body.caller.loc_of(call));
    body.caller.terminate(block, Insn::new(Code::Jump, Mode::VOID, &[]), &[entry], loc);
    body.connect_returns(call, rest);
    if let Some(saved) = saved_stack {
        let restore = caller.create(rest, Insn::new(Code::StackRestore, Mode::VOID, &[saved]), loc);
        caller[rest].insns.insert(0, restore);
    }
}

/// The values of the callee's parameters. Aggregates get their own copies.
fn pass_arguments(out: &mut Builder, call: Value, callee: &Function) -> Values {
    let mut arguments: Values = out.args(call).skip(1).collect();
    for (argument, part) in arguments.iter_mut().zip(&callee.signature.params) {
        if let Place::Memory { size, align, .. } = part.place {
            let slot = out.slots.push(SlotData { size: size.into(), align, has_array: false });
            let operands = [out.slot_ref(slot), *argument, out.int(Mode::POINTER, size.into())];
            out.emit(Insn::new(Code::BlockCopy, Mode::VOID, &operands));
            *argument = operands[0];
        }
    }
    arguments
}

struct Body<'a> {
    caller: &'a mut Function,
    callee: &'a Function,
    labels: &'a [Symbol],
    landing_pad: Option<Value>,
    /// The caller's counterparts of the callee's values and blocks.
    values: Vec<Option<Value>>,
    blocks: SecondaryMap<Block, Block>,
}

impl Body<'_> {
    fn copy(&mut self, arguments: &[Value]) {
        let callee = self.callee;
        for block in callee.live_blocks() {
            self.blocks[block] = self.caller.new_block();
        }
        for block in callee.live_blocks() {
            self.copy_block(block, arguments);
        }
        for block in callee.live_blocks() {
            for insn in callee[block].all_insns().filter(|&insn| callee.code(insn) != Code::Param) {
                let copy = self.value(insn);
                for (index, arg) in callee.args(insn).enumerate() {
                    let arg = self.value(arg);
                    self.caller.args_mut(copy)[index] = arg;
                }
            }
        }
    }

    /// The operands of the copies are still the callee's.
    fn copy_block(&mut self, block: Block, arguments: &[Value]) {
        let (callee, copy) = (self.callee, self.blocks[block]);
        for &phi in &callee[block].phis {
            self.values[phi.index()] = Some(self.caller.new_phi(copy, callee.mode(phi), callee.raw_args(phi)));
        }
        for &insn in &callee[block].insns {
            self.values[insn.index()] = Some(if callee.code(insn) == Code::Param {
                arguments[callee[insn].aux() as usize]
            } else {
                let imported = self.import(insn);
                self.caller.push(copy, imported, callee.loc_of(insn))
            });
        }
        let terminator = callee[block].terminator;
        let imported = self.import(terminator);
        self.caller.terminate(copy, imported, &[], callee.loc_of(terminator));
        self.caller[copy].label = callee[block].label.and_then(|label| self.label(label));
        let data = &mut self.caller[copy];
        self.values[terminator.index()] = Some(data.terminator);
        (data.preds, data.succs) = (callee[block].preds.clone(), callee[block].succs.clone());
        data.preds.iter_mut().for_each(|edge| edge.block = self.blocks[edge.block]);
        data.succs.iter_mut().for_each(|edge| edge.block = self.blocks[edge.block]);
        data.unroll = callee[block].unroll;
    }

    fn import(&mut self, value: Value) -> Insn {
        let (callee, caller, insn) = (self.callee, &mut *self.caller, self.callee[value]);
        let aux = match insn.code {
            Code::Call => {
                let mut data = callee.call_data(value).clone();
                data.landing_pad = self.landing_pad;
                caller.calls.push(data).as_u32()
            }
            Code::Asm => caller.asms.push(callee.asms[Asm::from_u32(insn.aux())].clone()).as_u32(),
            Code::Switch => caller.switches.push(callee.switches[Switch::from_u32(insn.aux())].clone()).as_u32(),
            // What the callee cannot change, its caller may.
            Code::Mem => return insn.with_facts(insn.facts - Facts::INVARIANT),
            _ => insn.aux(),
        };
        let copy = if insn.code.arity().is_none() {
            caller.variadic(insn.code, insn.mode, callee.raw_args(value))
        } else {
            insn
        };
        copy.with_aux(aux).with_facts(insn.facts)
    }

    fn label(&self, own: Symbol) -> Option<Symbol> {
        self.callee.labels.iter().position(|&label| label == own).map(|index| self.labels[index])
    }

    fn value(&mut self, value: Value) -> Value {
        if let Some(label) = self.callee.symbol_value(value).and_then(|symbol| self.label(symbol)) {
            return self.caller.symbol_ref(label);
        }
        *self.values[value.index()].get_or_insert_with(|| {
            debug_assert!(self.callee.code(value).is(Properties::FLOATING));
            let own_slot =
                self.callee.slot_value(value).map(|slot| -> Slot { self.caller.slots.push(self.callee.slots[slot]) });
            match own_slot {
                Some(slot) => self.caller.slot_ref(slot),
                None => import_floating(self.caller, self.callee, value),
            }
        })
    }

    /// Makes each return a jump to `rest`, whose phis take the place of the call's results.
    fn connect_returns(&mut self, call: Value, rest: Block) {
        let caller = &mut *self.caller;
        let modes: Vec<Mode> = caller.call_data(call).signature.results.iter().map(|part| part.mode).collect();
        let phis: Values = modes.into_iter().map(|mode| caller.new_phi(rest, mode, &[])).collect();
        for block in self.callee.live_blocks().map(|block| self.blocks[block]) {
            let terminator = caller[block].terminator;
            if caller.code(terminator) == Code::Return {
                let results: Values = caller.args(terminator).collect();
                caller.terminate(block, Insn::new(Code::Jump, Mode::VOID, &[]), &[rest], caller.loc_of(terminator));
                push_edge_args(caller, rest, &results);
            }
        }
        let later_results = caller[rest].insns.iter().copied().take_while(|&insn| caller.code(insn) == Code::Result);
        for result in later_results.collect::<Values>() {
            caller.replace(result, phis[caller[result].aux() as usize]);
        }
        match phis.first() {
            Some(&first) if caller.mode(call) != Mode::VOID => caller.replace(call, first),
            _ => caller.delete(call),
        }
    }
}
