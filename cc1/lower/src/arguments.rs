//! Turns stack arguments into stores and loads, leaving signatures with register parts alone.

use crate::frame::reserve_outgoing;
use crate::lowerer::Lowerer;
use rucc_modes::Mode;
use rucc_rtl::{Access, Block, Code, Facts, Insn, Part, Place, Signature, Value};
use smallvec::{SmallVec, smallvec};

fn is_in_register(part: &Part) -> bool {
    matches!(part.place, Place::Reg(_))
}

pub fn has_stack_parts(signature: &Signature) -> bool {
    !signature.params.iter().all(is_in_register)
}

impl Lowerer<'_> {
    pub fn load_stack_parameters(&mut self) {
        if !has_stack_parts(&self.signature) {
            return;
        }
        (self.block, self.loc) = (Block::ENTRY, self.function.loc);
        let parts = self.signature.params.clone();
        self.signature.params.retain(|part| is_in_register(part));
        let in_registers: SmallVec<[usize; 16]> = (0..parts.len()).filter(|&it| is_in_register(&parts[it])).collect();

        let insns = std::mem::take(&mut self[Block::ENTRY].insns);
        let (params, body) = insns.split_at(insns.partition_point(|&insn| self.code(insn) == Code::Param));
        let mut on_stack = Vec::new();
        for &param in params {
            let index = self[param].aux() as usize;
            match in_registers.binary_search(&index) {
                Ok(new_index) => {
                    self[param] = self[param].with_aux(new_index as u32);
                    self.append(Block::ENTRY, param);
                }
                Err(_) => on_stack.push((param, parts[index])),
            }
        }
        for (param, part) in on_stack {
            let value = self.incoming_argument(part);
            self.replace(param, value);
        }
        self[Block::ENTRY].insns.extend(body);
    }

    fn incoming_argument(&mut self, part: Part) -> Value {
        let (Place::Stack(offset) | Place::Memory { offset, .. }) = part.place else { unreachable!("on the stack") };
        let base = self.fixed_address(Code::IncomingArgs, 0);
        let address = self.offset(base, offset.into());
        if let Place::Memory { .. } = part.place {
            return address;
        }
        let mut access = Access::aligned(8);
        access.facts.set(Facts::INVARIANT, !self.has_sibcall);
        self.load(part.mode, address, access)
    }

    /// Emits the stores that go just before a `call` or `sibcall`, and takes those arguments from it. A large copy
    /// may become a call between the stores, which is safe as `memcpy` has no stack arguments of its own.
    pub fn store_stack_arguments(&mut self, call: Value) {
        if !has_stack_parts(&self.call_data(call).signature) {
            return;
        }
        let (insn, mut data) = (self[call], self.call_data(call).clone());
        self.loc = self.loc_of(call);
        let base = if insn.code == Code::Sibcall {
            assert!(data.signature.stack_size <= self.signature.stack_size, "a sibling call's arguments must fit");
            self.fixed_address(Code::IncomingArgs, 0)
        } else {
            reserve_outgoing(&mut self.frame, &data.signature);
            self.fixed_address(Code::OutgoingArgs, 0)
        };
        let mut operands: SmallVec<[Value; 8]> = smallvec![self.arg(call, 0)];
        for (index, part) in data.signature.params.iter().enumerate() {
            let argument = self.arg(call, index + 1);
            match part.place {
                Place::Reg(_) => operands.push(argument),
                Place::Stack(offset) => {
                    let address = self.offset(base, offset.into());
                    self.store(address, argument, Access::aligned(8));
                }
                Place::Memory { offset, size, .. } => {
                    assert!(insn.code == Code::Call, "a sibling call passes no aggregate in memory");
                    let (address, size) = (self.offset(base, offset.into()), self.int(Mode::DI, size.into()));
                    self.emit(Insn::new(Code::BlockCopy, Mode::VOID, &[address, argument, size]));
                }
            }
        }
        data.signature.params.retain(|part| is_in_register(part));
        let data = self.calls.push(data);
        self[call] = self.variadic(insn.code, insn.mode, &operands).with_aux(data.as_u32()).with_facts(insn.facts);
    }
}
