//! What the builtins mean to the stages after the parser.

/// `Library` and `Fortified` mark the declaration of a function that can be called. Every other variant is the
/// operation of an `ExprKind::Builtin`, with the arguments given here. One variant serves all widths: the tree has
/// the types. A "constant" argument is an `Integer` node; an `order` is an `int` that need not be constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Library(Library),
    /// The `_chk` form of a function, which also takes the size of its destination.
    Fortified(Library),

    /// `(value, expected)`, both `long`, and perhaps a third: the probability, a constant in ten-thousandths.
    Expect,
    /// `()`.
    Unreachable,
    /// `()`.
    Trap,
    /// `(value)`, which the parser could not prove constant. It has no effects.
    ConstantP,
    /// `(pointer, constant kind from 0 to 3)`. The pointer has no effects.
    ObjectSize {
        is_dynamic: bool,
    },
    /// `(pointer, alignment)` or `(pointer, alignment, offset)`, both `size_t`. Gives the pointer.
    AssumeAligned,
    /// `(pointer, constant for writing, constant locality from 0 to 3)`.
    Prefetch,
    /// `(size, constant alignment in bytes)`.
    Alloca,

    /// `(list)`. A list is a pointer to the `va_list`'s record, or to the `char *` under the Microsoft ABI.
    VaStart,
    /// `(destination list, source list)`.
    VaCopy,
    /// `()`, as the last argument of a call: the variable arguments of the enclosing inline function.
    VaArgPack,
    /// `()`: how many those are.
    VaArgPackLength,

    /// `(pointer)`.
    ClearPadding,
    /// `(constant level)`.
    FrameAddress,
    /// `(constant level)`.
    ReturnAddress,
    /// `()`: the stack pointer before the call of this function.
    CallFrameAddress,
    /// `()`: makes the function save every callee-saved register.
    UnwindInit,
    /// `()`.
    ThreadPointer,
    /// `(buffer of five words)`.
    Setjmp,
    /// `(buffer)`: its `Setjmp` gives 1.
    Longjmp,
    /// `()`: a block that describes the incoming arguments.
    ApplyArgs,
    /// `(function, argument block, size of the stack arguments)`: a block with the result.
    Apply,
    /// `(result block)`.
    Return,
    /// `(call, pointer)`: the `Call`, with the pointer as its static chain.
    CallWithStaticChain,

    /// `(integer)`, giving `int`.
    CountBits(BitCount),
    /// `(unsigned integer)`.
    ByteSwap,
    /// `(signed integer)`.
    Abs,
    /// `(left, right, pointer to the result)`, giving `_Bool`. The three integer types may all differ. For the `_p`
    /// forms the pointer is the constant 0 and nothing is stored; it points to a `_BitInt` for a bit-field.
    Overflow(OverflowOp),

    /// `(value)`: the same value, across which no floating operation is regrouped.
    AssociationBarrier,
    /// `(real)`.
    Fabs,
    /// `(magnitude, sign)`, of one real type.
    Copysign,
    /// `(real)`, giving `int`.
    TestFloat(FloatTest),
    /// `(left, right)`, of one real type, giving `int`. A NaN raises no exception.
    CompareQuietly(QuietComparison),

    /// `(pointer, order)`. In all the atomic operations the pointer's target and the values are integers or
    /// pointers of one size: 1, 2, 4, 8 or 16 bytes.
    AtomicLoad,
    /// `(pointer, value, order)`.
    AtomicStore,
    /// `(pointer, value, order)`.
    AtomicExchange,
    /// `(pointer, pointer to the expected value, desired, weak, success order, failure order)`, giving `_Bool`.
    AtomicCompareExchange,
    /// `(pointer, expected, desired)`, sequentially consistent, giving the old value or `_Bool`.
    CompareAndSwap {
        yields_old_value: bool,
    },
    /// `(pointer, operand, order)`. The operand is not scaled for a pointer.
    AtomicUpdate {
        op: AtomicOp,
        yields_old_value: bool,
    },
    /// `(order)`.
    ThreadFence,
    /// `(order)`.
    SignalFence,

    /// `(vector, selector)` or `(vector, vector, selector)`. The selector is an integer vector with the result's
    /// count of lanes, each taken modulo the lanes of the inputs together. The two inputs have one element type, but
    /// may differ in length from each other and from the result if the selector is a `Bytes` constant.
    Shuffle,
    /// `(vector)`: converts each lane to the result's element type.
    ConvertVector,

    /// The instruction at this index of `rucc_intrinsics::BUILTINS`, with the arguments of its prototype.
    Target(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitCount {
    LeadingZeros,
    TrailingZeros,
    /// The bits after the sign bit that equal it.
    RedundantSigns,
    /// One more than the index of the lowest set bit, or 0.
    FirstSet,
    Ones,
    Parity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OverflowOp {
    Add,
    Subtract,
    Multiply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatTest {
    Nan,
    /// 1 for either infinity.
    Infinite,
    /// -1 for minus infinity and 1 for plus infinity.
    InfiniteSign,
    Finite,
    Normal,
    SignBit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QuietComparison {
    Greater,
    GreaterEqual,
    Less,
    LessEqual,
    LessGreater,
    Unordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Nand,
}

/// The library functions that some stage knows more about than their facts say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Library {
    Other,
    Memcpy,
    Mempcpy,
    Memmove,
    Memset,
    Memcmp,
    Memchr,
    Bcopy,
    Bzero,
    Strlen,
    Strcpy,
    Stpcpy,
    Strncpy,
    Stpncpy,
    Strcat,
    Strncat,
    Strcmp,
    Strncmp,
    Strchr,
    Strrchr,
    Strstr,
    Strnlen,
    Strpbrk,
    Strspn,
    Strcspn,
    Malloc,
    Calloc,
    Realloc,
    AlignedAlloc,
    Free,
    Printf,
    Fprintf,
    Sprintf,
    Snprintf,
    Vprintf,
    Vfprintf,
    Vsprintf,
    Vsnprintf,
    Fputs,
    Sqrt,
    Fma,
    Fmin,
    Fmax,
    Floor,
    Ceil,
    Trunc,
    Round,
    RoundEven,
    Rint,
    NearbyInt,
    /// `lrint` and `llrint`.
    RintToLong,
    Pow,
    Powi,
    Ldexp,
}
