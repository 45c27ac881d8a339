//! The builtins that are no library functions. `rucc_builtins::Builtin` says what their arguments are.

use crate::function::Expander;
use crate::objects::{Object, Operand, Shape, int_mode};
use rucc_builtins::{BitCount, Builtin, FloatTest, QuietComparison};
use rucc_modes::Mode;
use rucc_rtl::{Code, FunctionFlags, Insn, SlotData, Value};
use rucc_tree::{Expr, Type};

/// The offset in an 80-bit float of the half-word that holds its sign.
const EXTENDED_SIGN_OFFSET: u64 = 8;

impl Expander<'_, '_> {
    pub fn builtin(&mut self, builtin: Builtin, args: &[Expr], ty: Type) -> Operand {
        use Builtin::*;
        match builtin {
            Library(_) | Fortified(_) => unreachable!("a library function is called"),
            AtomicLoad
            | AtomicStore
            | AtomicExchange
            | AtomicCompareExchange
            | CompareAndSwap { .. }
            | AtomicUpdate { .. }
            | ThreadFence
            | SignalFence => return self.atomic_builtin(builtin, args, ty),
            Overflow(op) => return self.overflow_builtin(op, args, ty),
            ConstantP => {
                let truth = self.constant_p(args[0]);
                return self.truth_value(truth, ty);
            }
            ObjectSize { is_dynamic } => {
                let kind = self.literal(args[1]).unwrap_or(0) as u32;
                return Operand::Scalar(self.object_size(args[0], kind, is_dynamic));
            }
            AssociationBarrier => {
                let operand = self.typed(args[0]);
                if !self.has(rucc_options::Flag::AssociativeMath) {
                    return operand.value;
                }
                let copy = self.copy_of(operand);
                return self.read(Object { is_volatile: true, ..copy }, ty);
            }
            ClearPadding => self.clear_padding(args[0]),
            CallWithStaticChain => {
                let chain = self.scalar(args[1]);
                return self.call(args[0], None, Some(chain));
            }
            Shuffle => return self.shuffle(&args[..args.len() - 1], args[args.len() - 1], ty),
            ConvertVector => {
                let operand = self.typed(args[0]);
                return self.convert_vector(operand, ty);
            }
            Target(index) => return self.target_builtin(index, args, ty),
            VaStart => self.va_start(args[0]),
            VaCopy => self.va_copy(args[0], args[1]),
            Unreachable => self.stop(Code::Unreachable),
            Trap => self.stop(Code::Trap),
            UnwindInit => self.clobber_all_registers(),
            _ => {
                let values: Vec<Value> = args.iter().map(|&arg| self.scalar(arg)).collect();
                return self.builtin_on_scalars(builtin, &values, ty);
            }
        }
        Operand::Void
    }

    fn target_builtin(&mut self, index: u16, args: &[Expr], ty: Type) -> Operand {
        let builtin = &rucc_intrinsics::BUILTINS[usize::from(index)];
        if let Some(error) = builtin.isa_error(self.rtl.options.isa) {
            self.error(error);
            return self.unspecified(ty);
        }
        let values: Vec<Value> = args.iter().map(|&arg| self.scalar(arg)).collect();
        let (code, mode) = (if builtin.is_volatile { Code::UnspecVolatile } else { Code::Unspec }, self.types.mode(ty));
        let value = self.rtl.emit_with_results(code, index.into(), &values, &[mode])[0];
        if mode == Mode::VOID { Operand::Void } else { Operand::Scalar(value) }
    }

    fn builtin_on_scalars(&mut self, builtin: Builtin, values: &[Value], ty: Type) -> Operand {
        use Builtin::*;
        let constant =
            |index: usize| values.get(index).and_then(|&value| self.rtl.int_value(value)).unwrap_or(0) as u32;
        let constants = [0, 1, 2].map(constant);
        Operand::Scalar(match builtin {
            Expect | AssumeAligned => values[0],
            Alloca => self.allocate_until_return(values[0], constants[1]),
            FrameAddress => self.frame_address(constants[0]),
            ReturnAddress => self.return_address(constants[0]),
            CallFrameAddress => self.incoming_arguments().base,
            ThreadPointer => self.rtl.emit(Insn::new(Code::ThreadPointer, Mode::POINTER, &[])),
            Setjmp => self.receiver(values[0]),
            ApplyArgs => self.apply_args(),
            Apply => self.apply_function(values[0], values[1], values[2]),
            CountBits(count) => self.count_bits(count, values[0]),
            ByteSwap => self.rtl.unary(Code::Bswap, values[0]),
            Abs | Fabs => self.scalar_unary(Code::Abs, values[0], ty),
            Copysign => self.rtl.binary(Code::Copysign, values[0], values[1]),
            TestFloat(test) => self.test_float(test, values[0]),
            CompareQuietly(comparison) => self.compare_quietly(comparison, values[0], values[1]),
            VaArgPackLength if let Some(pack) = &self.incoming.pack => self.rtl.int(Mode::SI, pack.len() as i64),
            VaArgPack | VaArgPackLength => {
                self.error(format!(
                    "invalid use of '__builtin_va_arg_pack{} ()'",
                    if builtin == VaArgPack { "" } else { "_len" }
                ));
                return self.unspecified(ty);
            }
            _ => {
                match builtin {
                    Longjmp => self.nonlocal_jump(values[0]),
                    Return => self.return_applied(values[0]),
                    _ => drop(self.rtl.emit(
                        Insn::new(Code::Prefetch, Mode::VOID, &values[..1]).with_aux(constants[2] + 4 * constants[1]),
                    )),
                }
                return Operand::Void;
            }
        })
    }

    /// As in gcc, no pointer or aggregate becomes a constant later, and nothing does without optimization.
    fn constant_p(&mut self, operand: Expr) -> Value {
        let ty = self.type_of(operand);
        if !self.is_optimizing() || !self.types.is_real(ty) || !matches!(self.shape(ty), Shape::Scalar(_)) {
            return self.rtl.int(Mode::BI, 0);
        }
        let value = self.scalar(operand);
        self.rtl.convert(Code::ConstantP, Mode::BI, value)
    }

    pub fn frame_address(&mut self, level: u32) -> Value {
        if !self.rtl.flags.contains(FunctionFlags::ALWAYS_INLINE) {
            self.rtl.flags |= FunctionFlags::NEVER_INLINE;
        }
        let own = self.rtl.emit(Insn::new(Code::FrameAddress, Mode::POINTER, &[]));
        if level == 0 {
            return own;
        }
        let cursor = self.slot(SlotData::of(Mode::POINTER));
        self.store(cursor, own);
        self.repeat(level.into(), |this, _| {
            let frame = this.load(cursor, Mode::POINTER);
            let outer = this.load(Object::untyped(frame, 8), Mode::POINTER);
            this.store(cursor, outer);
        });
        self.load(cursor, Mode::POINTER)
    }

    pub fn return_address(&mut self, level: u32) -> Value {
        let frame = self.frame_address(level);
        self.load(Object::untyped(frame, 8).part(8), Mode::POINTER)
    }

    fn count_bits(&mut self, count: BitCount, value: Value) -> Value {
        let code = match count {
            BitCount::LeadingZeros => Code::Clz,
            BitCount::TrailingZeros => Code::Ctz,
            BitCount::RedundantSigns => Code::Clrsb,
            BitCount::FirstSet => Code::Ffs,
            BitCount::Ones => Code::Popcount,
            BitCount::Parity => Code::Parity,
        };
        let result = self.rtl.unary(code, value);
        self.rtl.resize(result, Mode::SI, false)
    }

    fn compare_quietly(&mut self, comparison: QuietComparison, left: Value, right: Value) -> Value {
        let (opposite, is_negated) = match comparison {
            QuietComparison::Greater => (Code::Unle, true),
            QuietComparison::GreaterEqual => (Code::Unlt, true),
            QuietComparison::Less => (Code::Unge, true),
            QuietComparison::LessEqual => (Code::Ungt, true),
            QuietComparison::LessGreater => (Code::Uneq, true),
            QuietComparison::Unordered => (Code::Unordered, false),
        };
        let truth = self.rtl.compare(opposite, left, right);
        let truth = if is_negated { self.rtl.unary(Code::Not, truth) } else { truth };
        self.rtl.resize(truth, Mode::SI, false)
    }

    /// Gives an `int`.
    fn test_float(&mut self, test: FloatTest, value: Value) -> Value {
        let mode = self.rtl.mode(value);
        let format = mode.format();
        let size_against = |this: &mut Self, comparison, bound: u128| {
            let (size, bound) = (this.rtl.unary(Code::Abs, value), this.rtl.constant(mode, bound));
            this.compare_quietly(comparison, size, bound)
        };
        match test {
            FloatTest::Nan => self.compare_quietly(QuietComparison::Unordered, value, value),
            FloatTest::Infinite => size_against(self, QuietComparison::GreaterEqual, format.infinity()),
            FloatTest::Finite => size_against(self, QuietComparison::Less, format.infinity()),
            FloatTest::Normal => {
                // The 80-bit format stores its leading one.
                let least_exponent = 1 << (format.digits() - 1);
                let least = if mode == Mode::XF { 3 * least_exponent } else { least_exponent };
                let (is_large, is_finite) = (
                    size_against(self, QuietComparison::GreaterEqual, least),
                    self.test_float(FloatTest::Finite, value),
                );
                self.rtl.binary(Code::And, is_large, is_finite)
            }
            FloatTest::InfiniteSign => {
                let [is_infinite, is_negative] =
                    [FloatTest::Infinite, FloatTest::SignBit].map(|test| self.test_float(test, value));
                let (is_negative, negated) =
                    (self.rtl.compare_int(Code::Ne, is_negative, 0), self.rtl.unary(Code::Neg, is_infinite));
                self.rtl.select(is_negative, negated, is_infinite)
            }
            FloatTest::SignBit => {
                let bits = if mode == Mode::XF {
                    let copy = self.slot(SlotData::of(mode));
                    self.store(copy, value);
                    self.load(copy.part(EXTENDED_SIGN_OFFSET), Mode::HI)
                } else {
                    self.rtl.reinterpret(value, int_mode(mode))
                };
                let is_negative = self.rtl.compare_int(Code::Lt, bits, 0);
                self.rtl.resize(is_negative, Mode::SI, false)
            }
        }
    }
}
