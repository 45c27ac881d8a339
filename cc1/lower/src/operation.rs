//! The rows of the capability table: each operation, in each of the modes that generic RTL allows it.

use rucc_modes::Mode;
use rucc_rtl::{Code, Function, Properties, Value};
use std::fmt;

/// The modes are those of `rucc_x86::NamedPattern`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub code: Code,
    pub mode: Mode,
    pub operand_mode: Mode,
}

impl Operation {
    pub const fn new(code: Code, mode: Mode, operand_mode: Mode) -> Self {
        Self { code, mode, operand_mode }
    }

    #[inline]
    pub fn of(function: &Function, value: Value) -> Self {
        let (code, mode) = (function.code(value), function.mode(value));
        let operand = |index: usize| function.mode(function.raw_args(value)[index]);
        match code {
            Code::Store => Self::new(code, operand(1), operand(1)),
            Code::ConstantP => Self::new(code, mode, mode),
            Code::IfThenElse => Self::new(code, mode, operand(0)),
            _ if takes_count(code) => Self::new(code, mode, operand(1)),
            _ if code.is(Properties::CONVERSION | Properties::COMPARISON | Properties::OVERFLOW) => {
                Self::new(code, mode, operand(0))
            }
            _ => Self::new(code, mode, mode),
        }
    }

    /// The mode that it computes in: that of the operands for a test, and else that of the result.
    pub fn working_mode(self) -> Mode {
        if self.code.is(Properties::COMPARISON | Properties::OVERFLOW) { self.operand_mode } else { self.mode }
    }

    pub fn involves(self, mode: Mode) -> bool {
        self.mode == mode || self.operand_mode == mode
    }

    pub fn with_code(self, code: Code) -> Self {
        Self { code, ..self }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let in_modes = |code| Mode::ALL.into_iter().flat_map(move |a| Mode::ALL.map(|b| Self::new(code, a, b)));
        Code::ALL.iter().copied().filter(|&code| has_rows(code)).flat_map(in_modes).filter(|it| it.is_valid())
    }

    fn is_valid(self) -> bool {
        use Code::*;
        let Self { code, mode, operand_mode } = self;
        let (lane, operand_lane) = (mode.component(), operand_mode.component());
        let is_uniform = mode == operand_mode;
        let is_test = match operand_mode.is_vector() {
            true => mode == integer_twin(operand_mode),
            false => mode == Mode::BI,
        };
        let converts = mode.lanes() == operand_mode.lanes() && is_value(mode) && is_value(operand_mode);
        match code {
            Plus | Minus | Mult | Div | Neg | Abs | Smin | Smax | Mem | Store => is_uniform && is_value(mode),
            Udiv | Mod | Umod | SmulHighpart | UmulHighpart | Umin | Umax => is_uniform && has_integers(mode),
            Sqrt | Copysign | Fma => is_uniform && has_floats(mode),
            Not | And | Ior | Xor => is_uniform && (mode.is_int() || mode.is_vector()),
            Ashift | Ashiftrt | Lshiftrt => {
                has_integers(mode) && (operand_mode == Mode::QI || is_uniform && mode.is_vector())
            }
            Rotate | Rotatert => has_integers(mode) && operand_mode == Mode::QI,
            Clz | Ctz | Clrsb | Ffs | Popcount | Parity | Bswap => is_uniform && has_integers(mode),
            Eq | Ne => is_test && (is_value(operand_mode) || operand_mode == Mode::BI),
            Lt | Le | Gt | Ge => is_test && is_value(operand_mode),
            Ltu | Leu | Gtu | Geu => is_test && has_integers(operand_mode),
            _ if code.is(Properties::COMPARISON) => is_test && has_floats(operand_mode),
            _ if code.is(Properties::OVERFLOW) => mode == Mode::BI && is_integer(operand_mode),
            IfThenElse if operand_mode == Mode::BI => is_value(mode) || mode == Mode::BI,
            IfThenElse => mode.is_vector() && operand_mode == integer_twin(mode),
            ZeroExtend | SignExtend if operand_mode == Mode::BI => is_integer(mode),
            ZeroExtend | SignExtend => converts && lane.is_int() && is_narrower(operand_lane, lane),
            Truncate => converts && lane.is_int() && is_narrower(lane, operand_lane),
            FloatExtend => converts && lane.is_float() && is_narrower(operand_lane, lane),
            FloatTruncate => converts && lane.is_float() && is_narrower(lane, operand_lane),
            Float | UnsignedFloat => converts && lane.is_float() && operand_lane.is_int() && operand_lane.size() >= 4,
            Fix | UnsignedFix => converts && operand_lane.is_float() && lane.is_int() && lane.size() >= 4,
            Subreg => !is_uniform && is_value(mode) && is_value(operand_mode) && mode.size() == operand_mode.size(),
            VecDuplicate => mode.is_vector() && operand_mode == lane,
            VecSelect => operand_mode.is_vector() && mode == operand_lane,
            VecSet | VecPerm => is_uniform && mode.is_vector(),
            AtomicFetch | CompareAndSwap => is_uniform && is_value(mode) && !mode.is_vector(),
            BlockCopy | BlockSet => is_uniform && mode == Mode::VOID,
            ConstantP => is_uniform && mode == Mode::BI,
            _ => unreachable!("{} has no rows", code.name()),
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{} of {}", self.code.name(), self.mode, self.operand_mode)
    }
}

/// Whether the table answers for `code`. Control flow, calls and the frame's operations have no modes to vary.
#[inline]
pub fn has_rows(code: Code) -> bool {
    use Code::*;
    match code {
        Mem | Store | AtomicFetch | CompareAndSwap | BlockCopy | BlockSet => true,
        TlsRef | ThreadPointer | FrameAddress | ObjectSize | Member => false,
        _ => code.is(Properties::PURE) && !code.is(Properties::VECTORIZER),
    }
}

/// Whether operand 1 is a count, with a mode of its own.
#[inline]
pub fn takes_count(code: Code) -> bool {
    matches!(code, Code::Ashift | Code::Ashiftrt | Code::Lshiftrt | Code::Rotate | Code::Rotatert)
}

/// The integer mode with the size and the lanes of `mode`.
pub fn integer_twin(mode: Mode) -> Mode {
    let lane = Mode::int_of_size(mode.component().size().into()).expect("every lane has an integer's size");
    if mode.is_vector() { Mode::vector_of(lane, mode.lanes()).expect("every vector has an integer twin") } else { lane }
}

/// A scalar integer other than BI.
pub fn is_integer(mode: Mode) -> bool {
    mode.is_int() && mode != Mode::BI
}

pub fn has_integers(mode: Mode) -> bool {
    is_value(mode) && mode.component().is_int()
}

pub fn has_floats(mode: Mode) -> bool {
    is_value(mode) && mode.component().is_float()
}

fn is_value(mode: Mode) -> bool {
    is_integer(mode) || mode.is_float() || mode.is_vector()
}

fn is_narrower(first: Mode, second: Mode) -> bool {
    first.class() == second.class() && first.bits() < second.bits()
}
