//! The one list of lowerings: ways to do an operation by means of others.

mod blocks;
pub mod division;
mod floats;
mod integers;
mod memory;
pub mod pairs;
mod vectors;

use crate::capabilities::{Capabilities, Guard};
use crate::lowerer::Lowerer;
use crate::operation::{Operation, has_floats, has_integers, is_integer};
use rucc_modes::Mode::{self, *};
use rucc_rtl::Code::{self, *};
use rucc_rtl::Value;

/// Emits the replacement for an instruction, and gives its value if it has one.
type Apply = fn(&mut Lowerer, Value) -> Option<Value>;
type Covers = fn(Operation, &Capabilities) -> bool;

pub struct Lowering {
    pub name: &'static str,
    pub codes: &'static [&'static [Code]],
    /// Which rows of those codes it answers.
    pub covers: Covers,
    pub guard: Option<Guard>,
    /// It is used even where there is a pattern.
    pub is_preferred: bool,
    /// About how many instructions it takes, if it works on whole vectors.
    pub vector_cost: Option<u32>,
    pub apply: Apply,
}

impl Lowering {
    const fn new(name: &'static str, codes: &'static [&'static [Code]], covers: Covers, apply: Apply) -> Self {
        Self { name, codes, covers, guard: None, is_preferred: false, vector_cost: None, apply }
    }

    const fn preferred(self) -> Self {
        Self { is_preferred: true, ..self }
    }

    const fn on_vectors(self, cost: u32) -> Self {
        Self { vector_cost: Some(cost), ..self }
    }

    const fn only_if(self, guard: Guard) -> Self {
        Self { guard: Some(guard), ..self }
    }
}

const BITWISE: &[Code] = &[Not, And, Ior, Xor];
const SHIFTS: &[Code] = &[Ashift, Ashiftrt, Lshiftrt];
const ROTATIONS: &[Code] = &[Rotate, Rotatert];
const DIVISIONS: &[Code] = &[Div, Udiv, Mod, Umod];
const HIGHPARTS: &[Code] = &[SmulHighpart, UmulHighpart];
const EXTREMA: &[Code] = &[Smin, Smax, Umin, Umax];
const BIT_COUNTS: &[Code] = &[Clz, Ctz, Clrsb, Ffs, Popcount, Parity];
const RELATIONS: &[Code] = &[Eq, Ne, Lt, Le, Gt, Ge];
const UNSIGNED_RELATIONS: &[Code] = &[Ltu, Leu, Gtu, Geu];
/// Those that libgcc has no function for.
const DERIVED_RELATIONS: &[Code] = &[Ordered, Uneq, Ltgt, Unlt, Unle, Ungt, Unge];
const RESIZES: &[Code] = &[ZeroExtend, SignExtend, Truncate];
const INTEGER_CONVERSIONS: &[Code] = &[Float, UnsignedFloat, Fix, UnsignedFix];
const ACCESSES: &[Code] = &[Mem, Store];
const ATOMICS: &[Code] = &[AtomicFetch, CompareAndSwap];
const LANEWISE: &[&[Code]] = &[
    &[Plus, Minus, Mult, Neg, Abs, Sqrt, Copysign, Fma, Bswap, Unordered, FloatExtend, FloatTruncate],
    BITWISE,
    SHIFTS,
    ROTATIONS,
    DIVISIONS,
    HIGHPARTS,
    EXTREMA,
    BIT_COUNTS,
    RELATIONS,
    UNSIGNED_RELATIONS,
    DERIVED_RELATIONS,
    RESIZES,
    INTEGER_CONVERSIONS,
];

/// A row's lowerings are tried in this order.
#[rustfmt::skip]
pub static LOWERINGS: &[Lowering] = &[
    Lowering::new("unknown", &[&[ConstantP]], always, integers::unknown).preferred(),
    Lowering::new("by-constant", &[DIVISIONS], |row, _| has_integers(row.mode), division::by_constant)
        .preferred().only_if(division::has_cheap_divisor),
    Lowering::new("shift", &[&[Mult]], |row, _| row.mode.is_vector() && has_integers(row.mode), vectors::multiply_by_shift)
        .preferred().only_if(vectors::has_power_of_two),

    Lowering::new("moves", &[&[BlockCopy]], always, blocks::copy).only_if(blocks::is_small),
    Lowering::new("stores", &[&[BlockSet]], always, blocks::set).only_if(blocks::is_small),

    Lowering::new("as-integer", &[ATOMICS], |row, _| row.mode.is_float(), memory::as_integer),
    Lowering::new("as-integer", &[ACCESSES], |row, _| matches!(row.mode, HF | XF | TF), memory::as_integer)
        .preferred().only_if(memory::is_atomic),
    Lowering::new("swap-loop", &[&[AtomicFetch]], integer, memory::swap_loop),

    Lowering::new("pair", &[ACCESSES], double_word, pairs::access).preferred().only_if(memory::is_not_atomic),
    Lowering::new("pair", &[&[Plus, Minus]], double_word, pairs::add).preferred(),
    Lowering::new("pair", &[&[Mult]], double_word, pairs::multiply).preferred(),
    Lowering::new("pair", &[&[UmulHighpart]], double_word, pairs::highpart).preferred(),
    Lowering::new("pair", &[BITWISE, &[IfThenElse]], double_word, pairs::each_half).preferred(),
    Lowering::new("pair", &[SHIFTS], double_word, pairs::shift).preferred(),
    Lowering::new("pair", &[RELATIONS, UNSIGNED_RELATIONS], double_word, pairs::compare).preferred(),
    Lowering::new("pair", &[&[Clz, Ctz, Popcount, Bswap]], double_word, pairs::bits).preferred(),
    Lowering::new("pair", &[RESIZES], double_word, pairs::resize).preferred(),
    Lowering::new("pair", &[&[Subreg]], |row, _| row.involves(TI) && !row.involves(XF), pairs::subreg).preferred(),
    Lowering::new("memory", &[&[Subreg]], always, memory::subreg),

    Lowering::new("widen", &[&[Clz, Ctz, Popcount, MultOverflow, UmultOverflow], HIGHPARTS], narrow, integers::widen),
    Lowering::new("identity", &[&[Bswap]], |row, _| row.mode == QI, |lowerer, swap| Some(lowerer.arg(swap, 0))),
    Lowering::new("from-zero", &[&[Neg]], |row, table| integers_by(Minus, row, table), integers::negate),
    Lowering::new("sign-mask", &[&[Abs]], |row, table| integers_by(Xor, row, table), integers::absolute),
    Lowering::new("select", &[EXTREMA], vectors::can_select, integers::extremum),
    Lowering::new("shifts", &[ROTATIONS], |row, table| integers_by(Ashift, row, table), integers::rotate).on_vectors(3),
    Lowering::new("unsigned", &[&[SmulHighpart]],
        |row, table| row.mode == TI || row.mode.is_vector() && table.has_uniform(UmulHighpart, row.mode), integers::signed_highpart),
    Lowering::new("signs", &[&[PlusOverflow, MinusOverflow]], always, integers::sum_overflow),
    Lowering::new("highpart", &[&[MultOverflow, UmultOverflow]], double_word, integers::product_overflow),
    Lowering::new("bit-sums", &[&[Popcount]], |row, _| matches!(row.mode, SI | DI), integers::popcount),
    Lowering::new("fold", &[&[Parity]], integer, integers::parity),
    Lowering::new("ctz", &[&[Ffs]], integer, integers::first_set),
    Lowering::new("clz", &[&[Clrsb]], integer, integers::redundant_signs),

    Lowering::new("sign-bit", &[&[Neg, Abs, Copysign]], |row, _| has_floats(row.mode), floats::sign),
    Lowering::new("promote", &[&[Plus, Minus, Mult, Div, Sqrt, Fma, Unordered], RELATIONS, DERIVED_RELATIONS],
        |row, _| row.working_mode() == HF, floats::promote),
    Lowering::new("promote", &[INTEGER_CONVERSIONS], |row, _| row.involves(HF), floats::promote),
    Lowering::new("derive", &[DERIVED_RELATIONS], |row, _| row.operand_mode == TF, floats::derive_relation),
    Lowering::new("signed", &[&[UnsignedFloat]], hardware_conversion, floats::from_unsigned),
    Lowering::new("signed", &[&[UnsignedFix]], hardware_conversion, floats::to_unsigned),

    Lowering::new("one-count", &[SHIFTS], |row, _| row.operand_mode.is_vector(), vectors::shift_by_scalar)
        .only_if(vectors::has_uniform_count),
    Lowering::new("word-shift", &[SHIFTS], vectors::can_shift_bytes, vectors::shift_bytes).on_vectors(2),
    Lowering::new("word-mult", &[&[Mult]], vectors::can_multiply_bytes, vectors::multiply_bytes).on_vectors(6),
    Lowering::new("as-floats", &[BITWISE], vectors::has_float_twin, vectors::as_floats),
    Lowering::new("mask", &[&[IfThenElse]], |row, _| row.operand_mode.is_vector(), vectors::blend),
    Lowering::new("halves", LANEWISE, vectors::has_halves, vectors::by_halves),
    Lowering::new("lanes", LANEWISE, vectors::is_lanewise, vectors::lane_by_lane),
    Lowering::new("units", &[&[VecPerm]], vectors::has_permuter, vectors::permute_units)
        .preferred().only_if(vectors::has_variable_indices),
    Lowering::new("memory", &[&[VecPerm]], always, vectors::permute_in_memory)
        .preferred().only_if(vectors::has_variable_indices),
];

fn always(_: Operation, _: &Capabilities) -> bool {
    true
}

fn integer(row: Operation, _: &Capabilities) -> bool {
    is_integer(row.mode)
}

fn narrow(row: Operation, _: &Capabilities) -> bool {
    matches!(row.working_mode(), QI | HI)
}

fn double_word(row: Operation, _: &Capabilities) -> bool {
    row.involves(TI)
}

/// Scalar integers, or vectors of them for which `code` has a pattern.
fn integers_by(code: Code, row: Operation, table: &Capabilities) -> bool {
    has_integers(row.mode) && (!row.mode.is_vector() || table.has_pattern(row.with_code(code)))
}

fn hardware_conversion(row: Operation, _: &Capabilities) -> bool {
    let is_native = |mode: Mode| matches!(mode, SI | DI | SF | DF | XF);
    is_native(row.mode) && is_native(row.operand_mode)
}
