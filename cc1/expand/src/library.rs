//! The library functions whose calls become operations of RTL.

use crate::calls::Callee;
use crate::flow::RARELY;
use crate::function::Expander;
use crate::objects::{Object, Operand, Typed};
use crate::symbols::body_of;
use rucc_builtins::{Builtin, Library};
use rucc_modes::Mode;
use rucc_options::{Flag, Isa};
use rucc_rtl::{Code, Facts, Insn, Value};
use rucc_tree::Decl;
use smallvec::SmallVec;

impl Expander<'_, '_> {
    /// `None` if the call is to stay one.
    pub fn library_call(&mut self, decl: Decl, callee: &Callee, arguments: &[Typed]) -> Option<Operand> {
        use {Library::*, Mode::*};
        let data = &self.unit.decls[decl];
        let Builtin::Library(function) = data.builtin? else { return None };
        if body_of(data).is_some() || data.attributes.as_ref().is_some_and(|attributes| attributes.asm_name.is_some()) {
            return None;
        }
        let scalar = |argument: &Typed| if let Operand::Scalar(value) = argument.value { Some(value) } else { None };
        let values: SmallVec<[Value; 3]> = arguments.iter().map(scalar).collect::<Option<_>>()?;
        let modes: SmallVec<[Mode; 3]> = values.iter().map(|&value| self.rtl.mode(value)).collect();
        let bytes = |index: usize| Object::untyped(values[index], 1);
        let result = self.types.mode(callee.result);
        Some(Operand::Scalar(match (function, &modes[..], result) {
            (Memcpy | Memmove | Mempcpy, [DI, DI, DI], DI) => {
                self.copy(
                    bytes(0),
                    bytes(1),
                    values[2],
                    if function == Memmove { Facts::MAY_OVERLAP } else { Facts::empty() },
                );
                if function == Mempcpy { self.advance(values[0], values[2]) } else { values[0] }
            }
            (Memset, [DI, SI, DI], DI) => {
                let byte = self.rtl.resize(values[1], QI, false);
                self.fill(bytes(0), byte, values[2]);
                values[0]
            }
            (Bcopy, [DI, DI, DI], VOID) => {
                self.copy(bytes(1), bytes(0), values[2], Facts::MAY_OVERLAP);
                return Some(Operand::Void);
            }
            (Bzero, [DI, DI], VOID) => {
                self.clear(bytes(0), values[1]);
                return Some(Operand::Void);
            }
            (Sqrt, &[mode], SF | DF | XF) if mode == result => self.square_root(values[0], callee, arguments),
            (Fma, &[a, b, c], SF | DF) if [a, b, c] == [result; 3] && self.rtl.options.isa.contains(Isa::FMA) => {
                self.rtl.emit(Insn::new(Code::Fma, result, &values))
            }
            (Powi, [_, SI], SF) => self.call_library("__powisf2", &values, Some(result))?,
            (Powi, [_, SI], DF) => self.call_library("__powidf2", &values, Some(result))?,
            (Powi, [_, SI], XF) => self.call_library("__powixf2", &values, Some(result))?,
            (Powi, [_, SI], TF) => self.call_library("__powitf2", &values, Some(result))?,
            _ => return None,
        }))
    }

    /// A negative operand still goes to the library, which sets `errno`.
    fn square_root(&mut self, value: Value, callee: &Callee, arguments: &[Typed]) -> Value {
        let mode = self.rtl.mode(value);
        let is_positive = self.rtl.constant_bits(value).is_some_and(|bits| bits & mode.format().sign_bit() == 0);
        if is_positive || !self.has(Flag::MathErrno) {
            return self.rtl.unary(Code::Sqrt, value);
        }
        let zero = self.rtl.constant(mode, 0);
        let is_in_domain = self.rtl.compare(Code::Unge, value, zero);
        let inline = |this: &mut Self| this.rtl.unary(Code::Sqrt, value);
        self.either(is_in_domain, Some(1.0 - RARELY), inline, |this| this.emit_call(callee, arguments, None).scalar())
    }
}
