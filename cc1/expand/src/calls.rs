//! Calls, and the moves between values and the pieces that a convention passes.

use crate::classify::{Passing, Piece, Rules};
use crate::function::{Expander, prototype_of};
use crate::nested::is_nested;
use crate::objects::{Object, Operand, Shape, Typed, int_mode};
use crate::symbols::body_of;
use rucc_abi::{Convention, STATIC_CHAIN, scalar_signature};
use rucc_builtins::Builtin;
use rucc_modes::Mode;
use rucc_rtl::{Behavior, CallData, Code, Place, Value};
use rucc_tree::{Decl, DeclFlags, Expr, ExprKind, Type};
use smallvec::{SmallVec, smallvec};

/// The most bytes of arguments that one call may put on the stack.
const LARGEST_STACK_ARGUMENTS: u64 = 1 << 30;

/// What is called, and how.
pub(crate) struct Callee<'a> {
    pub address: Value,
    pub rules: Rules<'a>,
    pub result: Type,
    /// How many arguments are named, if there may be others.
    pub named_count: Option<usize>,
    pub static_chain: Option<Value>,
    pub behavior: Behavior,
}

/// The offsets and sizes of the loads that together read `size` bytes, for a size below 16.
fn power_of_two_parts(size: u8) -> impl Iterator<Item = (u8, Mode)> {
    let parts = [Mode::DI, Mode::SI, Mode::HI, Mode::QI].into_iter().filter(move |mode| size & mode.size() as u8 != 0);
    parts.map(move |mode| (size & !(2 * mode.size() as u8 - 1), mode))
}

impl<'a> Expander<'a, '_> {
    /// The function that a call names.
    fn named_callee(&self, pointer: Expr) -> Option<Decl> {
        let ExprKind::AddressOf(function) = self.unit.exprs[pointer].kind else { return None };
        match self.unit.exprs[function].kind {
            ExprKind::Name(decl) => Some(decl),
            ExprKind::Deref(pointer) => self.named_callee(pointer),
            _ => None,
        }
    }

    /// A result in memory goes to `destination`, if one is given.
    pub fn call(&mut self, call: Expr, destination: Option<Object>, static_chain: Option<Value>) -> Operand {
        let ExprKind::Call(pointer, args) = self.unit.exprs[call].kind else { return self.expr(call) };
        let prototype = prototype_of(self.types, self.inner_type(self.type_of(pointer)));
        let decl = self.named_callee(pointer);
        let address = decl.is_none().then(|| self.scalar(pointer));
        let arguments = self.arguments(args.as_slice(&self.unit.expr_lists));
        let named_count = match &prototype.params {
            Some(params) => prototype.is_variadic.then_some(params.len()),
            None => Some(arguments.len()),
        };
        let mut callee = Callee {
            address: address.unwrap_or_else(|| self.long(0)),
            rules: self.rules(prototype),
            result: prototype.result,
            named_count,
            static_chain,
            behavior: Behavior::empty(),
        };
        if let Some(decl) = decl {
            self.name_callee(&mut callee, decl, &arguments);
            if let Some(value) = self.library_call(decl, &callee, &arguments) {
                return value;
            }
        }
        self.emit_call(&callee, &arguments, destination)
    }

    /// Evaluates them from right to left, as gcc does.
    fn arguments(&mut self, args: &[Expr]) -> SmallVec<[Typed; 6]> {
        let mut arguments = SmallVec::<[Typed; 6]>::new();
        for &arg in args.iter().rev() {
            match (self.unit.exprs[arg].kind, &self.incoming.pack) {
                (ExprKind::Builtin(Builtin::VaArgPack, _), Some(pack)) => arguments.extend(pack.iter().rev().copied()),
                _ => arguments.push(self.typed(arg)),
            }
        }
        arguments.reverse();
        arguments
    }

    fn name_callee(&mut self, callee: &mut Callee, decl: Decl, arguments: &[Typed]) {
        let data = &self.unit.decls[decl];
        let is_inlined = self.is_optimizing() || data.flags.contains(DeclFlags::ALWAYS_INLINE);
        let symbol = match body_of(data) {
            Some(body)
                if callee.named_count.is_some()
                    && is_inlined
                    && decl != self.decl
                    && self.cx.uses_argument_pack(body) =>
            {
                callee.named_count = None;
                self.cx.specialization(decl, arguments.iter().skip(body.params.len()).map(|extra| extra.ty).collect())
            }
            _ => self.cx.symbol(decl),
        };
        callee.address = self.rtl.symbol_ref(symbol);
        callee.behavior = self.cx.globals.symbols[symbol].behavior;
        if let Some(parent) = data.function.filter(|_| is_nested(data)) {
            callee.static_chain = Some(self.frame_of(parent));
        }
    }

    pub fn emit_call(&mut self, callee: &Callee, arguments: &[Typed], destination: Option<Object>) -> Operand {
        let rules = callee.rules;
        let (mut assigner, result) = rules.assign_result(callee.result);
        let mut values = SmallVec::<[Value; 8]>::new();
        let hidden =
            matches!(result, Passing::Memory).then(|| destination.unwrap_or_else(|| self.temporary(callee.result)));
        values.extend(hidden.map(|object| self.address(object)));
        if arguments.iter().map(|argument| self.fixed_size(argument.ty)).fold(0, u64::saturating_add)
            > LARGEST_STACK_ARGUMENTS
        {
            self.error("passing too large argument on stack");
            return self.unspecified(callee.result);
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let is_named = callee.named_count.is_none_or(|count| index < count);
            let position = usize::from(assigner.general_count);
            let passing = rules.assign(&mut assigner, argument.ty, is_named);
            values.extend(self.pass(argument, &passing));
            // Microsoft's variadic callees look for floating arguments in the general registers.
            if let (Convention::Microsoft, false, Some(&last)) = (rules.convention, is_named, values.last())
                && self.rtl.mode(last).is_float()
                && let Some(&reg) = rules.convention.general_arguments().get(position)
            {
                let mode = int_mode(self.rtl.mode(last));
                assigner.placed(mode, Place::Reg(reg));
                values.push(self.rtl.reinterpret(last, mode));
            }
        }
        if let Some(chain) = callee.static_chain {
            assigner.placed(Mode::POINTER, Place::Reg(STATIC_CHAIN));
            values.push(chain);
        }
        let data = CallData {
            vector_count: callee
                .named_count
                .filter(|_| rules.convention == Convention::SystemV)
                .map(|_| assigner.vector_count),
            signature: assigner.signature,
            behavior: Behavior::empty(),
            landing_pad: self.landing_pad().filter(|_| !callee.behavior.contains(Behavior::NOTHROW)),
        };
        let results = self.rtl.call(callee.address, &values, data);
        if callee.behavior.contains(Behavior::RETURNS_TWICE) {
            self.mark_resuming();
        }
        if callee.behavior.contains(Behavior::NORETURN) {
            self.stop(Code::Unreachable);
        }
        match hidden {
            Some(object) => self.read(object, callee.result.unqualified()),
            None => self.receive(callee.result, &result, &results, destination),
        }
    }

    /// Calls a function of libgcc or the C library that takes and returns scalars.
    pub fn call_library(&mut self, name: &'static str, arguments: &[Value], result: Option<Mode>) -> Option<Value> {
        let modes: SmallVec<[Mode; 6]> = arguments.iter().map(|&argument| self.rtl.mode(argument)).collect();
        let mut values = SmallVec::<[Value; 8]>::new();
        for (&argument, &mode) in arguments.iter().zip(&modes) {
            if mode == Mode::TI { values.extend(self.halves(argument)) } else { values.push(argument) }
        }
        let (address, signature) = (self.rtl.library_ref(name), scalar_signature(&modes, result));
        match self.rtl.call(address, &values, CallData { signature, ..CallData::default() })[..] {
            [low, high] => Some(self.join_halves([low, high])),
            ref results => results.first().copied(),
        }
    }

    /// Some value of a type, to go on with after an error.
    pub fn unspecified(&mut self, ty: Type) -> Operand {
        let object = self.temporary(ty);
        self.read(object, ty.unqualified())
    }

    /// The scalars that stand for an argument or result.
    pub fn pass(&mut self, operand: Typed, passing: &Passing) -> SmallVec<[Value; 2]> {
        let pieces = match passing {
            Passing::Pieces(pieces) => &pieces[..],
            Passing::Memory | Passing::Reference => {
                let is_shared = matches!(passing, Passing::Memory);
                let object = if is_shared { self.in_memory(operand) } else { self.copy_of(operand) };
                return smallvec![self.address(object)];
            }
        };
        match (operand.value, pieces) {
            (_, []) => SmallVec::new(),
            (Operand::Scalar(value), [piece]) if piece.mode.is_int() && self.rtl.mode(value).is_int() => {
                smallvec![self.rtl.resize(value, piece.mode, self.types.is_signed(operand.ty))]
            }
            (Operand::Scalar(value), [piece]) => smallvec![self.rtl.reinterpret(value, piece.mode)],
            (Operand::Scalar(value), _) => self.halves(value).into(),
            _ => {
                let object = self.in_memory(operand);
                pieces.iter().map(|&piece| self.load_piece(object, piece)).collect()
            }
        }
    }

    /// The inverse of `pass`. Pieces are put together in `destination`, if one is given.
    pub fn receive(&mut self, ty: Type, passing: &Passing, values: &[Value], destination: Option<Object>) -> Operand {
        let ty = ty.unqualified();
        let Passing::Pieces(pieces) = passing else {
            return self.read(Object::untyped(values[0], self.types.align(self.types.canonical(ty))), ty);
        };
        let value = match (self.shape(ty), values) {
            (Shape::Void, _) => return Operand::Void,
            (Shape::Scalar(mode), &[value]) if mode.size() < 4 && mode.is_int() => self.rtl.resize(value, mode, false),
            (Shape::Scalar(mode), &[value]) => self.rtl.reinterpret(value, mode),
            (Shape::Scalar(_), &[low, high]) => self.join_halves([low, high]),
            _ => {
                let object = destination.unwrap_or_else(|| self.temporary(ty));
                for (&piece, &value) in pieces.iter().zip(values) {
                    self.store_piece(object, piece, value);
                }
                return self.read(object, ty);
            }
        };
        Operand::Scalar(self.wrap(value, ty))
    }

    fn load_piece(&mut self, whole: Object, piece: Piece) -> Value {
        let object = whole.part(piece.offset.into());
        if u32::from(piece.size) == piece.mode.size() {
            return self.load(object, piece.mode);
        }
        let mut bits = None;
        for (offset, mode) in power_of_two_parts(piece.size) {
            let part = self.load(object.part(offset.into()), mode);
            let part = self.rtl.resize(part, int_mode(piece.mode), false);
            let part = self.shift_by(Code::Ashift, part, 8 * u32::from(offset));
            bits = Some(bits.map_or(part, |lower| self.rtl.binary(Code::Ior, lower, part)));
        }
        self.rtl.reinterpret(bits.expect("a piece is not empty"), piece.mode)
    }

    pub fn store_piece(&mut self, whole: Object, piece: Piece, value: Value) {
        let object = whole.part(piece.offset.into());
        if u32::from(piece.size) == piece.mode.size() {
            return self.store(object, value);
        }
        let bits = self.rtl.reinterpret(value, int_mode(piece.mode));
        for (offset, mode) in power_of_two_parts(piece.size) {
            let part = self.shift_by(Code::Lshiftrt, bits, 8 * u32::from(offset));
            let part = self.rtl.resize(part, mode, false);
            self.store(object.part(offset.into()), part);
        }
    }
}
