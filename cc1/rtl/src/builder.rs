//! Appends generic instructions to a block.

use crate::{Access, Block, CallData, Code, Facts, Function, Insn, Value};
use rucc_intrinsics::TargetBuiltin;
use rucc_modes::Mode;
use rucc_tokens::Loc;
use smallvec::SmallVec;
use std::cmp::Ordering;
use std::ops::{Deref, DerefMut};

pub struct Builder<'f> {
    pub function: &'f mut Function,
    pub block: Block,
    pub loc: Loc,
}

impl Deref for Builder<'_> {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        self.function
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Function {
        self.function
    }
}

impl<'f> Builder<'f> {
    pub fn new(function: &'f mut Function, block: Block, loc: Loc) -> Self {
        Self { function, block, loc }
    }

    #[inline]
    pub fn emit(&mut self, insn: Insn) -> Value {
        self.function.push(self.block, insn, self.loc)
    }

    pub fn unary(&mut self, code: Code, operand: Value) -> Value {
        self.convert(code, self.mode(operand), operand)
    }

    pub fn convert(&mut self, code: Code, mode: Mode, operand: Value) -> Value {
        self.emit(Insn::new(code, mode, &[operand]))
    }

    pub fn binary(&mut self, code: Code, left: Value, right: Value) -> Value {
        self.binary_with(code, left, right, Facts::empty())
    }

    pub fn binary_with(&mut self, code: Code, left: Value, right: Value, facts: Facts) -> Value {
        self.emit(Insn::new(code, self.mode(left), &[left, right]).with_facts(facts))
    }

    /// With a constant on the right: a QI count for a shift or rotation, else an integer of the left's mode.
    pub fn binary_int(&mut self, code: Code, left: Value, right: i64) -> Value {
        let is_count = matches!(code, Code::Ashift | Code::Ashiftrt | Code::Lshiftrt | Code::Rotate | Code::Rotatert);
        let mode = if is_count { Mode::QI } else { self.mode(left) };
        let right = self.constant(mode, right as u128);
        self.binary(code, left, right)
    }

    /// A comparison or overflow test of scalars.
    pub fn compare(&mut self, code: Code, left: Value, right: Value) -> Value {
        self.emit(Insn::new(code, Mode::BI, &[left, right]))
    }

    pub fn compare_int(&mut self, code: Code, left: Value, right: i64) -> Value {
        let right = self.function.int(self.function.mode(left), right);
        self.compare(code, left, right)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Insn::new(Code::IfThenElse, self.mode(if_true), &[condition, if_true, if_false]))
    }

    /// Extends or truncates an integer to `mode`.
    pub fn resize(&mut self, value: Value, mode: Mode, signed: bool) -> Value {
        let from = self.mode(value);
        match (mode.bits().cmp(&from.bits()), self.constant_bits(value)) {
            (Ordering::Equal, _) => value,
            (_, Some(bits)) => self.constant(mode, if signed { from.sign_extend(bits) as u128 } else { bits }),
            (Ordering::Less, None) => self.convert(Code::Truncate, mode, value),
            (Ordering::Greater, None) => self.convert(Code::SignExtend.with_sign(signed), mode, value),
        }
    }

    /// The same bytes in a mode of the same size.
    pub fn reinterpret(&mut self, value: Value, mode: Mode) -> Value {
        if self.mode(value) == mode { value } else { self.convert(Code::Subreg, mode, value) }
    }

    /// An address within the same object.
    pub fn offset(&mut self, address: Value, offset: i64) -> Value {
        if offset == 0 {
            return address;
        }
        let offset = self.int(Mode::POINTER, offset);
        self.binary_with(Code::Plus, address, offset, Facts::IN_BOUNDS)
    }

    pub fn load(&mut self, mode: Mode, address: Value, access: Access) -> Value {
        self.emit(Insn::new(Code::Mem, mode, &[address]).with_access(access))
    }

    pub fn store(&mut self, address: Value, value: Value, access: Access) -> Value {
        self.emit(Insn::new(Code::Store, Mode::VOID, &[address, value]).with_access(access))
    }

    /// Returns a value for each result of the signature.
    pub fn call(&mut self, callee: Value, arguments: &[Value], data: CallData) -> SmallVec<[Value; 2]> {
        let modes: SmallVec<[Mode; 2]> = data.signature.results.iter().map(|part| part.mode).collect();
        let operands: SmallVec<[Value; 8]> = std::iter::once(callee).chain(arguments.iter().copied()).collect();
        let call = self.calls.push(data);
        self.emit_with_results(Code::Call, call.as_u32(), &operands, &modes)
    }

    /// The `unspec` for an intrinsic that is one instruction. Of its vectors' modes, only the sizes matter.
    pub fn intrinsic(&mut self, name: &str, operands: &[Value], mode: Mode) -> Value {
        let index = TargetBuiltin::find(name.as_bytes()).unwrap_or_else(|| panic!("no instruction is called {name}"));
        self.emit_with_results(Code::Unspec, index.into(), operands, &[mode])[0]
    }

    /// Emits a `call` or `asm`, and the `result` instructions that follow it.
    pub fn emit_with_results(
        &mut self,
        code: Code,
        aux: u32,
        operands: &[Value],
        modes: &[Mode],
    ) -> SmallVec<[Value; 2]> {
        let insn = self.variadic(code, modes.first().copied().unwrap_or(Mode::VOID), operands).with_aux(aux);
        let first = self.emit(insn);
        let mut result = |(index, &mode)| match index {
            0 => first,
            _ => self.emit(Insn::new(Code::Result, mode, &[first]).with_aux(index as u32)),
        };
        modes.iter().enumerate().map(&mut result).collect()
    }

    pub fn end(&mut self, insn: Insn, successors: &[Block]) {
        self.function.terminate(self.block, insn, successors, self.loc);
    }

    pub fn jump(&mut self, target: Block) {
        self.end(Insn::new(Code::Jump, Mode::VOID, &[]), &[target]);
    }

    /// `probability` is that of the condition holding, where known.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block, probability: Option<f32>) {
        self.end(Insn::new(Code::Branch, Mode::VOID, &[condition]), &[if_true, if_false]);
        let edges = &mut self.function[self.block].succs;
        edges[0].probability = probability;
        edges[1].probability = probability.map(|probability| 1.0 - probability);
    }
}
