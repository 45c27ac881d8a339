//! The operations that libgcc, libatomic or the C library does, and how each is called.

use crate::capabilities::Guard;
use crate::lowerer::Lowerer;
use crate::operation::Operation;
use rucc_modes::Mode;
use rucc_rtl::{Access, Behavior, Builder, CallData, Code, Facts, Function, Order, Properties, Value};
use smallvec::SmallVec;

pub struct Libcall {
    pub name: &'static str,
    pub operation: Operation,
    pub guard: Option<Guard>,
}

macro_rules! libcalls {
    (@guard) => { None };
    (@guard $guard:ident) => { Some($guard) };
    ($($code:ident: $($mode:ident $operand_mode:ident $name:literal $(if $guard:ident)?),*;)*) => {
        &[$($(Libcall {
            name: $name,
            operation: Operation::new(Code::$code, Mode::$mode, Mode::$operand_mode),
            guard: libcalls!(@guard $($guard)?),
        },)*)*]
    };
}

pub static LIBCALLS: &[Libcall] = libcalls! {
    Plus: TF TF "__addtf3";
    Minus: TF TF "__subtf3";
    Mult: TF TF "__multf3";
    Div: TI TI "__divti3", TF TF "__divtf3";
    Udiv: TI TI "__udivti3";
    Mod: TI TI "__modti3";
    Umod: TI TI "__umodti3";
    Sqrt: TF TF "sqrtf128";
    Fma: SF SF "fmaf", DF DF "fma", XF XF "fmal", TF TF "fmaf128";

    Eq: BI TF "__eqtf2";
    Ne: BI TF "__netf2";
    Lt: BI TF "__lttf2";
    Le: BI TF "__letf2";
    Gt: BI TF "__gttf2";
    Ge: BI TF "__getf2";
    Unordered: BI TF "__unordtf2";

    FloatExtend: SF HF "__extendhfsf2", DF HF "__extendhfdf2", XF HF "__extendhfxf2", TF HF "__extendhftf2",
        TF SF "__extendsftf2", TF DF "__extenddftf2", TF XF "__extendxftf2";
    FloatTruncate: HF SF "__truncsfhf2", HF DF "__truncdfhf2", HF XF "__truncxfhf2", HF TF "__trunctfhf2",
        SF TF "__trunctfsf2", DF TF "__trunctfdf2", XF TF "__trunctfxf2";
    Float: SF TI "__floattisf", DF TI "__floattidf", XF TI "__floattixf",
        TF SI "__floatsitf", TF DI "__floatditf", TF TI "__floattitf";
    UnsignedFloat: SF TI "__floatuntisf", DF TI "__floatuntidf", XF TI "__floatuntixf",
        TF SI "__floatunsitf", TF DI "__floatunditf", TF TI "__floatuntitf";
    Fix: TI SF "__fixsfti", TI DF "__fixdfti", TI XF "__fixxfti",
        SI TF "__fixtfsi", DI TF "__fixtfdi", TI TF "__fixtfti";
    UnsignedFix: TI SF "__fixunssfti", TI DF "__fixunsdfti", TI XF "__fixunsxfti",
        SI TF "__fixunstfsi", DI TF "__fixunstfdi", TI TF "__fixunstfti";

    Mem: TI TI "__atomic_load_16";
    Store: TI TI "__atomic_store_16";
    CompareAndSwap: TI TI "__atomic_compare_exchange_16";
    BlockCopy: VOID VOID "memmove" if may_overlap, VOID VOID "memcpy";
    BlockSet: VOID VOID "memset";
};

fn may_overlap(function: &Function, copy: Value) -> bool {
    function[copy].facts.contains(Facts::MAY_OVERLAP)
}

/// Calls a System V function of scalars, and gives the parts of its result. TI arguments come as two DI values.
pub fn call_library(
    builder: &mut Builder,
    name: &'static str,
    signature: rucc_rtl::Signature,
    arguments: &[Value],
    behavior: Behavior,
) -> SmallVec<[Value; 2]> {
    let callee = builder.library_ref(name);
    let behavior = behavior | Behavior::NOTHROW | Behavior::LEAF;
    builder.call(callee, arguments, CallData { signature, behavior, ..CallData::default() })
}

impl Lowerer<'_> {
    /// Does the operation `value` by calling `name`.
    pub fn libcall(&mut self, name: &'static str, value: Value) -> Option<Value> {
        let insn = self[value];
        let mut arguments: SmallVec<[Value; 5]> = self.args(value).collect();
        match insn.code {
            Code::BlockCopy => self.call_scalars(name, &arguments, None, Behavior::empty()),
            Code::BlockSet => {
                arguments[1] = self.resize(arguments[1], Mode::SI, false);
                self.call_scalars(name, &arguments, None, Behavior::empty())
            }
            Code::Mem | Code::Store => {
                arguments.push(self.memory_order(insn.facts.order()));
                self.call_scalars(name, &arguments, (insn.code == Code::Mem).then_some(insn.mode), Behavior::empty())
            }
            Code::CompareAndSwap => Some(self.call_compare_exchange(name, value)),
            // The result relates to zero as the operands do to each other, and NaNs make that relation fail.
            code if code.is(Properties::COMPARISON) => {
                let relation = self.call_scalars(name, &arguments, Some(Mode::SI), Behavior::CONST)?;
                Some(self.compare_int(if code == Code::Unordered { Code::Ne } else { code }, relation, 0))
            }
            _ => self.call_scalars(name, &arguments, Some(insn.mode), Behavior::CONST),
        }
    }

    fn call_scalars(
        &mut self,
        name: &'static str,
        arguments: &[Value],
        result: Option<Mode>,
        behavior: Behavior,
    ) -> Option<Value> {
        let modes: SmallVec<[Mode; 5]> = arguments.iter().map(|&argument| self.mode(argument)).collect();
        let mut parts: SmallVec<[Value; 6]> = SmallVec::new();
        for &argument in arguments {
            match self.mode(argument) {
                Mode::TI => parts.extend(self.halves(argument)),
                _ => parts.push(argument),
            }
        }
        match call_library(self, name, rucc_abi::scalar_signature(&modes, result), &parts, behavior)[..] {
            [low, high] => Some(self.join(low, high)),
            ref results => results.first().copied(),
        }
    }

    /// The library takes the expected value by address, and leaves the old one there.
    fn call_compare_exchange(&mut self, name: &'static str, swap: Value) -> Value {
        let ([address, expected, desired], old) = (self.operands_of(swap), self.scratch());
        self.store(old, expected, Access::aligned(16));
        let order = self.memory_order(Order::Sequential);
        self.call_scalars(name, &[address, old, desired, order, order], None, Behavior::empty());
        self.load(Mode::TI, old, Access::aligned(16))
    }

    /// The value of the `__ATOMIC_*` macro.
    fn memory_order(&mut self, order: Order) -> Value {
        let number = match order {
            Order::NotAtomic | Order::Relaxed => 0,
            Order::Acquire => 2,
            Order::Release => 3,
            Order::AcquireRelease => 4,
            Order::Sequential => 5,
        };
        self.int(Mode::SI, number)
    }
}
