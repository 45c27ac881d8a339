//! The builtin functions: names, family, naming, prototype, facts and meaning.
//!
//! In a prototype, `T` is the type that the name's suffix selects, and `any*` matches every pointer, such as `FILE *`.

use super::{Facts, Family::*, Meaning, Meaning::*, Naming, Naming::*, Rewrite, Rewrite::*, Row};
use crate::{AtomicOp, BitCount::*, Builtin, Builtin::*, FloatTest, FloatTest::*, Library, Library::*};
use crate::{OverflowOp::*, QuietComparison::*};
use rucc_options::Standard;

const C89: Naming = Iso(Standard::C89);
const C99: Naming = Iso(Standard::C99);
const C11: Naming = Iso(Standard::C11);
const C23: Naming = Iso(Standard::C23);

const CALLS_BACK: Facts = Facts::empty();
const PLAIN: Facts = Facts::NOTHROW.union(Facts::LEAF);
const CONST: Facts = PLAIN.union(Facts::CONST);
const PURE: Facts = PLAIN.union(Facts::PURE);
const MATH: Facts = PLAIN.union(Facts::SETS_ERRNO);
const MALLOC: Facts = PLAIN.union(Facts::MALLOC);
const NORETURN: Facts = PLAIN.union(Facts::NORETURN);
const EXITS: Facts = Facts::NOTHROW.union(Facts::NORETURN);
const FAILS: Facts = NORETURN.union(Facts::COLD);

const OTHER: Meaning = library(Other);

const fn library(function: Library) -> Meaning {
    Is(Builtin::Library(function))
}

const fn fortified(function: Library) -> Meaning {
    Is(Fortified(function))
}

const fn atomic(op: AtomicOp, yields_old_value: bool) -> Meaning {
    Is(AtomicUpdate { op, yields_old_value })
}

const fn sync(op: AtomicOp, yields_old_value: bool) -> Meaning {
    Rewritten(SyncUpdate { op, yields_old_value })
}

const fn lock_free(is_always: bool) -> Meaning {
    Rewritten(LockFree { is_always })
}

macro_rules! rows {
    ($($($name:literal)+ => $family:ident $naming:ident $prototype:literal $facts:ident $meaning:expr;)*) => {
        pub(super) static ROWS: &[Row] = &[$($(Row {
            name: $name,
            family: $family,
            naming: $naming,
            prototype: $prototype,
            facts: $facts,
            meaning: $meaning,
        },)+)*];
    };
}

rows! {
    // Keywords.
    "choose_expr" "types_compatible_p" "offsetof" "va_arg" "has_attribute" => Single Prefixed "" PLAIN Syntax;
    "convertvector" => Single Prefixed "" PLAIN Syntax;

    // Facts about the program.
    "expect" => Single Prefixed "long(long, long)" PLAIN Is(Expect);
    "expect_with_probability" => Single Prefixed "long(long, long, double)" PLAIN Is(Expect);
    "unreachable" => Single Prefixed "void()" NORETURN Is(Unreachable);
    "trap" => Single Prefixed "void()" NORETURN Is(Trap);
    "constant_p" => Single Prefixed "" PLAIN Is(ConstantP);
    "object_size" => Single Prefixed "size_t(const void*, int)" PLAIN Is(ObjectSize { is_dynamic: false });
    "dynamic_object_size" => Single Prefixed "size_t(const void*, int)" PLAIN Is(ObjectSize { is_dynamic: true });
    "assume_aligned" => Single Prefixed "void*(const void*, size_t, ...)" PLAIN Is(AssumeAligned);
    "prefetch" => Single Prefixed "void(const void*, ...)" PLAIN Is(Prefetch);
    "classify_type" => Single Prefixed "" PLAIN Rewritten(ClassifyType);
    "LINE" => Single Prefixed "int()" PLAIN Rewritten(Line);
    "FILE" => Single Prefixed "const char*()" PLAIN Rewritten(File);
    "FUNCTION" => Single Prefixed "const char*()" PLAIN Rewritten(Function);
    "speculation_safe_value" => Single Prefixed "" PLAIN Rewritten(Identity);
    "assoc_barrier" => Single Prefixed "" PLAIN Is(AssociationBarrier);
    "clear_padding" => Single Prefixed "" PLAIN Is(ClearPadding);
    "__clear_cache" => Single Prefixed "void(void*, void*)" PLAIN Rewritten(Nothing);
    "cpu_init" => Single Prefixed "int()" PLAIN Rewritten(CpuInit);
    "cpu_is" => Single Prefixed "int(const char*)" PLAIN Rewritten(CpuIs);
    "cpu_supports" => Single Prefixed "int(const char*)" PLAIN Rewritten(CpuSupports);

    // The stack and calls.
    "alloca" => Single Gnu "void*(size_t)" PLAIN Is(Alloca);
    "alloca_with_align" => Single Prefixed "void*(size_t, size_t)" PLAIN Is(Alloca);
    "alloca_with_align_and_max" => Single Prefixed "void*(size_t, size_t, size_t)" PLAIN Is(Alloca);
    "va_start" "c23_va_start" "ms_va_start" "sysv_va_start" => Single Prefixed "" PLAIN Is(VaStart);
    "va_copy" "ms_va_copy" "sysv_va_copy" => Single Prefixed "" PLAIN Is(VaCopy);
    "va_end" "sysv_va_end" => Single Prefixed "void(va_list)" PLAIN Rewritten(Nothing);
    "ms_va_end" => Single Prefixed "void(char*)" PLAIN Rewritten(Nothing);
    "va_arg_pack" => Single Prefixed "int()" PLAIN Is(VaArgPack);
    "va_arg_pack_len" => Single Prefixed "int()" PLAIN Is(VaArgPackLength);
    "next_arg" => Single Prefixed "" PLAIN Rewritten(NextArg);
    "frame_address" => Single Prefixed "void*(unsigned)" PLAIN Is(FrameAddress);
    "return_address" => Single Prefixed "void*(unsigned)" PLAIN Is(ReturnAddress);
    "extract_return_addr" "frob_return_addr" => Single Prefixed "void*(void*)" PLAIN Rewritten(Identity);
    "dwarf_cfa" => Single Prefixed "void*()" PLAIN Is(CallFrameAddress);
    "unwind_init" => Single Prefixed "void()" PLAIN Is(UnwindInit);
    "thread_pointer" => Single Prefixed "void*()" PLAIN Is(ThreadPointer);
    "setjmp" => Single Prefixed "int(void*)" PLAIN Is(Setjmp);
    "longjmp" => Single Prefixed "void(void*, int)" NORETURN Is(Longjmp);
    "apply_args" => Single Prefixed "void*()" PLAIN Is(ApplyArgs);
    "apply" => Single Prefixed "void*(function*, void*, size_t)" PLAIN Is(Apply);
    "return" => Single Prefixed "void(void*)" NORETURN Is(Return);
    "call_with_static_chain" => Single Prefixed "" PLAIN Is(CallWithStaticChain);

    // Integers.
    "clz" => Integers Prefixed "int(unsigned T)" CONST Is(CountBits(LeadingZeros));
    "ctz" => Integers Prefixed "int(unsigned T)" CONST Is(CountBits(TrailingZeros));
    "popcount" => Integers Prefixed "int(unsigned T)" CONST Is(CountBits(Ones));
    "parity" => Integers Prefixed "int(unsigned T)" CONST Is(CountBits(Parity));
    "clrsb" => Integers Prefixed "int(T)" CONST Is(CountBits(RedundantSigns));
    "ffs" => Integers Gnu "int(T)" CONST Is(CountBits(FirstSet));
    "bswap16" => Single Prefixed "unsigned short(unsigned short)" CONST Is(ByteSwap);
    "bswap32" => Single Prefixed "unsigned(unsigned)" CONST Is(ByteSwap);
    "bswap64" => Single Prefixed "size_t(size_t)" CONST Is(ByteSwap);
    "bswap128" => Single Prefixed "unsigned __int128(unsigned __int128)" CONST Is(ByteSwap);
    "abs" => Single C89 "int(int)" CONST Is(Abs);
    "labs" => Single C89 "long(long)" CONST Is(Abs);
    "llabs" => Single C99 "long long(long long)" CONST Is(Abs);
    "imaxabs" => Single C99 "long(long)" CONST Is(Abs);
    "add_overflow" => Single Prefixed "" PLAIN Is(Overflow(Add));
    "add_overflow_p" => Single Prefixed "" PLAIN Rewritten(OverflowPredicate(Add));
    "sadd_overflow" => Single Prefixed "bool(int, int, int*)" PLAIN Is(Overflow(Add));
    "saddl_overflow" => Single Prefixed "bool(long, long, long*)" PLAIN Is(Overflow(Add));
    "saddll_overflow" => Single Prefixed "bool(long long, long long, long long*)" PLAIN Is(Overflow(Add));
    "uadd_overflow" => Single Prefixed "bool(unsigned, unsigned, unsigned*)" PLAIN Is(Overflow(Add));
    "uaddl_overflow" => Single Prefixed "bool(size_t, size_t, size_t*)" PLAIN Is(Overflow(Add));
    "uaddll_overflow" => Single Prefixed "bool(unsigned long long, unsigned long long, unsigned long long*)" PLAIN Is(Overflow(Add));
    "sub_overflow" => Single Prefixed "" PLAIN Is(Overflow(Subtract));
    "sub_overflow_p" => Single Prefixed "" PLAIN Rewritten(OverflowPredicate(Subtract));
    "ssub_overflow" => Single Prefixed "bool(int, int, int*)" PLAIN Is(Overflow(Subtract));
    "ssubl_overflow" => Single Prefixed "bool(long, long, long*)" PLAIN Is(Overflow(Subtract));
    "ssubll_overflow" => Single Prefixed "bool(long long, long long, long long*)" PLAIN Is(Overflow(Subtract));
    "usub_overflow" => Single Prefixed "bool(unsigned, unsigned, unsigned*)" PLAIN Is(Overflow(Subtract));
    "usubl_overflow" => Single Prefixed "bool(size_t, size_t, size_t*)" PLAIN Is(Overflow(Subtract));
    "usubll_overflow" => Single Prefixed "bool(unsigned long long, unsigned long long, unsigned long long*)" PLAIN Is(Overflow(Subtract));
    "mul_overflow" => Single Prefixed "" PLAIN Is(Overflow(Multiply));
    "mul_overflow_p" => Single Prefixed "" PLAIN Rewritten(OverflowPredicate(Multiply));
    "smul_overflow" => Single Prefixed "bool(int, int, int*)" PLAIN Is(Overflow(Multiply));
    "smull_overflow" => Single Prefixed "bool(long, long, long*)" PLAIN Is(Overflow(Multiply));
    "smulll_overflow" => Single Prefixed "bool(long long, long long, long long*)" PLAIN Is(Overflow(Multiply));
    "umul_overflow" => Single Prefixed "bool(unsigned, unsigned, unsigned*)" PLAIN Is(Overflow(Multiply));
    "umull_overflow" => Single Prefixed "bool(size_t, size_t, size_t*)" PLAIN Is(Overflow(Multiply));
    "umulll_overflow" => Single Prefixed "bool(unsigned long long, unsigned long long, unsigned long long*)" PLAIN Is(Overflow(Multiply));

    // Floating values.
    "inf" "huge_val" => Reals Prefixed "T()" CONST Rewritten(Infinity);
    "nan" => Reals C99 "T(const char*)" PURE Rewritten(Rewrite::Nan { is_signaling: false });
    "nans" => Reals Prefixed "T(const char*)" PURE Rewritten(Rewrite::Nan { is_signaling: true });
    "fabs" => Reals C89 "T(T)" CONST Is(Fabs);
    "copysign" => Reals C99 "T(T, T)" CONST Is(Copysign);
    "isnan" => Single C99 "" CONST Is(TestFloat(FloatTest::Nan));
    "isnanf" => Single Gnu "int(float)" CONST Is(TestFloat(FloatTest::Nan));
    "isnanl" => Single Gnu "int(long double)" CONST Is(TestFloat(FloatTest::Nan));
    "isinf" => Single C99 "" CONST Is(TestFloat(Infinite));
    "isinff" => Single Gnu "int(float)" CONST Is(TestFloat(Infinite));
    "isinfl" => Single Gnu "int(long double)" CONST Is(TestFloat(Infinite));
    "signbit" => Single Gnu "" CONST Is(TestFloat(SignBit));
    "signbitf" => Single Gnu "int(float)" CONST Is(TestFloat(SignBit));
    "signbitl" => Single Gnu "int(long double)" CONST Is(TestFloat(SignBit));
    "finite" => Reals Gnu "int(T)" CONST Is(TestFloat(Finite));
    "isinf_sign" => Single Prefixed "" PLAIN Is(TestFloat(InfiniteSign));
    "isfinite" => Single Prefixed "" PLAIN Is(TestFloat(Finite));
    "isnormal" => Single Prefixed "" PLAIN Is(TestFloat(Normal));
    "fpclassify" => Single Prefixed "" PLAIN Rewritten(FloatClass);
    "isgreater" => Single Prefixed "" PLAIN Is(CompareQuietly(Greater));
    "isgreaterequal" => Single Prefixed "" PLAIN Is(CompareQuietly(GreaterEqual));
    "isless" => Single Prefixed "" PLAIN Is(CompareQuietly(Less));
    "islessequal" => Single Prefixed "" PLAIN Is(CompareQuietly(LessEqual));
    "islessgreater" => Single Prefixed "" PLAIN Is(CompareQuietly(LessGreater));
    "isunordered" => Single Prefixed "" PLAIN Is(CompareQuietly(Unordered));
    "creal" => Reals C99 "T(complex T)" CONST Rewritten(RealPart);
    "cimag" => Reals C99 "T(complex T)" CONST Rewritten(ImaginaryPart);
    "ifloor" => Reals Prefixed "int(T)" CONST Rewritten(RoundedBy("floor"));
    "lfloor" => Reals Prefixed "long(T)" CONST Rewritten(RoundedBy("floor"));
    "llfloor" => Reals Prefixed "long long(T)" CONST Rewritten(RoundedBy("floor"));
    "iceil" => Reals Prefixed "int(T)" CONST Rewritten(RoundedBy("ceil"));
    "lceil" => Reals Prefixed "long(T)" CONST Rewritten(RoundedBy("ceil"));
    "llceil" => Reals Prefixed "long long(T)" CONST Rewritten(RoundedBy("ceil"));
    "irint" => Reals Prefixed "int(T)" CONST Rewritten(RoundedBy("lrint"));
    "iround" => Reals Prefixed "int(T)" CONST Rewritten(RoundedBy("lround"));
    "conj" => Reals C99 "complex T(complex T)" CONST Rewritten(Conjugate);
    "complex" => Single Prefixed "" PLAIN Rewritten(Complex);
    "tgmath" => Single Prefixed "" PLAIN Rewritten(TypeGeneric);

    // Vectors.
    "shuffle" => Single Prefixed "" PLAIN Is(Shuffle);
    "shufflevector" => Single Prefixed "" PLAIN Rewritten(ShuffleVector);

    // Atomic operations.
    "__atomic_load_n" => Single Exact "" PLAIN Is(AtomicLoad);
    "__atomic_load" => Sizes Exact "" PLAIN Rewritten(AtomicByAddress(AtomicLoad));
    "__atomic_store_n" => Single Exact "" PLAIN Is(AtomicStore);
    "__atomic_store" => Sizes Exact "" PLAIN Rewritten(AtomicByAddress(AtomicStore));
    "__atomic_exchange_n" => Single Exact "" PLAIN Is(AtomicExchange);
    "__atomic_exchange" => Sizes Exact "" PLAIN Rewritten(AtomicByAddress(AtomicExchange));
    "__atomic_compare_exchange_n" => Single Exact "" PLAIN Is(AtomicCompareExchange);
    "__atomic_compare_exchange" => Sizes Exact "" PLAIN Rewritten(AtomicByAddress(AtomicCompareExchange));
    "__atomic_fetch_add" => Sizes Exact "" PLAIN atomic(AtomicOp::Add, true);
    "__atomic_add_fetch" => Sizes Exact "" PLAIN atomic(AtomicOp::Add, false);
    "__sync_fetch_and_add" => Sizes Exact "" PLAIN sync(AtomicOp::Add, true);
    "__sync_add_and_fetch" => Sizes Exact "" PLAIN sync(AtomicOp::Add, false);
    "__atomic_fetch_sub" => Sizes Exact "" PLAIN atomic(AtomicOp::Subtract, true);
    "__atomic_sub_fetch" => Sizes Exact "" PLAIN atomic(AtomicOp::Subtract, false);
    "__sync_fetch_and_sub" => Sizes Exact "" PLAIN sync(AtomicOp::Subtract, true);
    "__sync_sub_and_fetch" => Sizes Exact "" PLAIN sync(AtomicOp::Subtract, false);
    "__atomic_fetch_and" => Sizes Exact "" PLAIN atomic(AtomicOp::And, true);
    "__atomic_and_fetch" => Sizes Exact "" PLAIN atomic(AtomicOp::And, false);
    "__sync_fetch_and_and" => Sizes Exact "" PLAIN sync(AtomicOp::And, true);
    "__sync_and_and_fetch" => Sizes Exact "" PLAIN sync(AtomicOp::And, false);
    "__atomic_fetch_or" => Sizes Exact "" PLAIN atomic(AtomicOp::Or, true);
    "__atomic_or_fetch" => Sizes Exact "" PLAIN atomic(AtomicOp::Or, false);
    "__sync_fetch_and_or" => Sizes Exact "" PLAIN sync(AtomicOp::Or, true);
    "__sync_or_and_fetch" => Sizes Exact "" PLAIN sync(AtomicOp::Or, false);
    "__atomic_fetch_xor" => Sizes Exact "" PLAIN atomic(AtomicOp::Xor, true);
    "__atomic_xor_fetch" => Sizes Exact "" PLAIN atomic(AtomicOp::Xor, false);
    "__sync_fetch_and_xor" => Sizes Exact "" PLAIN sync(AtomicOp::Xor, true);
    "__sync_xor_and_fetch" => Sizes Exact "" PLAIN sync(AtomicOp::Xor, false);
    "__atomic_fetch_nand" => Sizes Exact "" PLAIN atomic(AtomicOp::Nand, true);
    "__atomic_nand_fetch" => Sizes Exact "" PLAIN atomic(AtomicOp::Nand, false);
    "__sync_fetch_and_nand" => Sizes Exact "" PLAIN sync(AtomicOp::Nand, true);
    "__sync_nand_and_fetch" => Sizes Exact "" PLAIN sync(AtomicOp::Nand, false);
    "__atomic_test_and_set" => Single Exact "bool(const volatile void*, int)" PLAIN Rewritten(AtomicTestAndSet);
    "__atomic_clear" => Single Exact "void(const volatile void*, int)" PLAIN Rewritten(AtomicClear);
    "__atomic_thread_fence" => Single Exact "void(int)" PLAIN Is(ThreadFence);
    "__atomic_signal_fence" => Single Exact "void(int)" PLAIN Is(SignalFence);
    "__atomic_always_lock_free" => Single Exact "bool(size_t, const volatile void*)" PLAIN lock_free(true);
    "__atomic_is_lock_free" => Single Exact "bool(size_t, const volatile void*)" PLAIN lock_free(false);
    "__sync_val_compare_and_swap" => Sizes Exact "" PLAIN Is(CompareAndSwap { yields_old_value: true });
    "__sync_bool_compare_and_swap" => Sizes Exact "" PLAIN Is(CompareAndSwap { yields_old_value: false });
    "__sync_lock_test_and_set" => Sizes Exact "" PLAIN Rewritten(SyncLock);
    "__sync_lock_release" => Sizes Exact "" PLAIN Rewritten(SyncUnlock);
    "__sync_synchronize" => Single Exact "void()" PLAIN Rewritten(SyncFence);

    // <string.h> and <strings.h>.
    "memcpy" => Single C89 "void*(void*, const void*, size_t)" PLAIN library(Memcpy);
    "__memcpy_chk" => Single Gnu "void*(void*, const void*, size_t, size_t)" PLAIN fortified(Memcpy);
    "memmove" => Single C89 "void*(void*, const void*, size_t)" PLAIN library(Memmove);
    "__memmove_chk" => Single Gnu "void*(void*, const void*, size_t, size_t)" PLAIN fortified(Memmove);
    "mempcpy" => Single Gnu "void*(void*, const void*, size_t)" PLAIN library(Mempcpy);
    "__mempcpy_chk" => Single Gnu "void*(void*, const void*, size_t, size_t)" PLAIN fortified(Mempcpy);
    "memset" => Single C89 "void*(void*, int, size_t)" PLAIN library(Memset);
    "__memset_chk" => Single Gnu "void*(void*, int, size_t, size_t)" PLAIN fortified(Memset);
    "strcpy" => Single C89 "char*(char*, const char*)" PLAIN library(Strcpy);
    "__strcpy_chk" => Single Gnu "char*(char*, const char*, size_t)" PLAIN fortified(Strcpy);
    "stpcpy" => Single Gnu "char*(char*, const char*)" PLAIN library(Stpcpy);
    "__stpcpy_chk" => Single Gnu "char*(char*, const char*, size_t)" PLAIN fortified(Stpcpy);
    "strcat" => Single C89 "char*(char*, const char*)" PLAIN library(Strcat);
    "__strcat_chk" => Single Gnu "char*(char*, const char*, size_t)" PLAIN fortified(Strcat);
    "strncpy" => Single C89 "char*(char*, const char*, size_t)" PLAIN library(Strncpy);
    "__strncpy_chk" => Single Gnu "char*(char*, const char*, size_t, size_t)" PLAIN fortified(Strncpy);
    "stpncpy" => Single Gnu "char*(char*, const char*, size_t)" PLAIN library(Stpncpy);
    "__stpncpy_chk" => Single Gnu "char*(char*, const char*, size_t, size_t)" PLAIN fortified(Stpncpy);
    "strncat" => Single C89 "char*(char*, const char*, size_t)" PLAIN library(Strncat);
    "__strncat_chk" => Single Gnu "char*(char*, const char*, size_t, size_t)" PLAIN fortified(Strncat);
    "memcmp" => Single C89 "int(const void*, const void*, size_t)" PURE library(Memcmp);
    "bcmp" => Single Gnu "int(const void*, const void*, size_t)" PURE library(Memcmp);
    "memchr" => Single C89 "void*(const void*, int, size_t)" PURE library(Memchr);
    "bcopy" => Single Gnu "void(const void*, void*, size_t)" PLAIN library(Bcopy);
    "bzero" => Single Gnu "void(void*, size_t)" PLAIN library(Bzero);
    "strlen" => Single C89 "size_t(const char*)" PURE library(Strlen);
    "strnlen" => Single Gnu "size_t(const char*, size_t)" PURE library(Strnlen);
    "strcmp" => Single C89 "int(const char*, const char*)" PURE library(Strcmp);
    "strncmp" => Single C89 "int(const char*, const char*, size_t)" PURE library(Strncmp);
    "strcasecmp" => Single Gnu "int(const char*, const char*)" PURE OTHER;
    "strncasecmp" => Single Gnu "int(const char*, const char*, size_t)" PURE OTHER;
    "strchr" => Single C89 "char*(const char*, int)" PURE library(Strchr);
    "index" => Single Gnu "char*(const char*, int)" PURE library(Strchr);
    "strrchr" => Single C89 "char*(const char*, int)" PURE library(Strrchr);
    "rindex" => Single Gnu "char*(const char*, int)" PURE library(Strrchr);
    "strstr" => Single C89 "char*(const char*, const char*)" PURE library(Strstr);
    "strpbrk" => Single C89 "char*(const char*, const char*)" PURE library(Strpbrk);
    "strspn" => Single C89 "size_t(const char*, const char*)" PURE library(Strspn);
    "strcspn" => Single C89 "size_t(const char*, const char*)" PURE library(Strcspn);
    "strdup" => Single C23 "char*(const char*)" MALLOC OTHER;
    "strndup" => Single C23 "char*(const char*, size_t)" MALLOC OTHER;

    // <stdlib.h> and <unistd.h>.
    "malloc" => Single C89 "void*(size_t)" MALLOC library(Malloc);
    "calloc" => Single C89 "void*(size_t, size_t)" MALLOC library(Calloc);
    "realloc" => Single C89 "void*(void*, size_t)" PLAIN library(Realloc);
    "aligned_alloc" => Single C11 "void*(size_t, size_t)" MALLOC library(AlignedAlloc);
    "free" => Single C89 "void(void*)" PLAIN library(Free);
    "posix_memalign" => Single Gnu "int(void**, size_t, size_t)" PLAIN OTHER;
    "abort" => Single C89 "void()" FAILS OTHER;
    "exit" => Single C89 "void(int)" EXITS OTHER;
    "_Exit" => Single C99 "void(int)" NORETURN OTHER;
    "_exit" => Single Gnu "void(int)" NORETURN OTHER;
    "fork" => Single Gnu "int()" CALLS_BACK OTHER;
    "execv" "execvp" => Single Gnu "int(const char*, any*)" PLAIN OTHER;
    "execve" => Single Gnu "int(const char*, any*, any*)" PLAIN OTHER;
    "strftime" => Single C89 "size_t(char*, size_t, const char*, const any*)" CALLS_BACK OTHER;
    "execl" "execlp" "execle" => Single Gnu "int(const char*, const char*, ...)" PLAIN OTHER;

    // <stdio.h>.
    "printf" => Single C89 "int(const char*, ...)" CALLS_BACK library(Printf);
    "__printf_chk" => Single Gnu "int(int, const char*, ...)" CALLS_BACK fortified(Printf);
    "vprintf" => Single C89 "int(const char*, va_list)" CALLS_BACK library(Vprintf);
    "__vprintf_chk" => Single Gnu "int(int, const char*, va_list)" CALLS_BACK fortified(Vprintf);
    "fprintf" => Single C89 "int(any*, const char*, ...)" CALLS_BACK library(Fprintf);
    "__fprintf_chk" => Single Gnu "int(any*, int, const char*, ...)" CALLS_BACK fortified(Fprintf);
    "vfprintf" => Single C89 "int(any*, const char*, va_list)" CALLS_BACK library(Vfprintf);
    "__vfprintf_chk" => Single Gnu "int(any*, int, const char*, va_list)" CALLS_BACK fortified(Vfprintf);
    "sprintf" => Single C89 "int(char*, const char*, ...)" CALLS_BACK library(Sprintf);
    "__sprintf_chk" => Single Gnu "int(char*, int, size_t, const char*, ...)" CALLS_BACK fortified(Sprintf);
    "vsprintf" => Single C89 "int(char*, const char*, va_list)" CALLS_BACK library(Vsprintf);
    "__vsprintf_chk" => Single Gnu "int(char*, int, size_t, const char*, va_list)" CALLS_BACK fortified(Vsprintf);
    "snprintf" => Single C99 "int(char*, size_t, const char*, ...)" CALLS_BACK library(Snprintf);
    "__snprintf_chk" => Single Gnu "int(char*, size_t, int, size_t, const char*, ...)" CALLS_BACK fortified(Snprintf);
    "vsnprintf" => Single C99 "int(char*, size_t, const char*, va_list)" CALLS_BACK library(Vsnprintf);
    "__vsnprintf_chk" => Single Gnu "int(char*, size_t, int, size_t, const char*, va_list)" CALLS_BACK fortified(Vsnprintf);
    "printf_unlocked" => Single Gnu "int(const char*, ...)" CALLS_BACK OTHER;
    "fprintf_unlocked" => Single Gnu "int(any*, const char*, ...)" CALLS_BACK OTHER;
    "scanf" => Single C89 "int(const char*, ...)" CALLS_BACK OTHER;
    "fscanf" => Single C89 "int(any*, const char*, ...)" CALLS_BACK OTHER;
    "sscanf" => Single C89 "int(const char*, const char*, ...)" CALLS_BACK OTHER;
    "vscanf" => Single C99 "int(const char*, va_list)" CALLS_BACK OTHER;
    "vfscanf" => Single C99 "int(any*, const char*, va_list)" CALLS_BACK OTHER;
    "vsscanf" => Single C99 "int(const char*, const char*, va_list)" CALLS_BACK OTHER;
    "putchar" => Single C89 "int(int)" CALLS_BACK OTHER;
    "putchar_unlocked" => Single Gnu "int(int)" CALLS_BACK OTHER;
    "puts" => Single C89 "int(const char*)" CALLS_BACK OTHER;
    "puts_unlocked" => Single Gnu "int(const char*)" CALLS_BACK OTHER;
    "putc" "fputc" => Single C89 "int(int, any*)" CALLS_BACK OTHER;
    "putc_unlocked" "fputc_unlocked" => Single Gnu "int(int, any*)" CALLS_BACK OTHER;
    "fputs" => Single C89 "int(const char*, any*)" CALLS_BACK library(Fputs);
    "fputs_unlocked" => Single Gnu "int(const char*, any*)" CALLS_BACK OTHER;
    "fwrite" => Single C89 "size_t(const void*, size_t, size_t, any*)" CALLS_BACK OTHER;
    "fwrite_unlocked" => Single Gnu "size_t(const void*, size_t, size_t, any*)" CALLS_BACK OTHER;

    // <ctype.h>, <wctype.h> and <fenv.h>.
    "isalnum" "isalpha" "iscntrl" "isdigit" "isgraph" "islower" "isprint" "ispunct" => Single C89 "int(int)" PURE OTHER;
    "isspace" "isupper" "isxdigit" "tolower" "toupper" => Single C89 "int(int)" PURE OTHER;
    "isblank" => Single C99 "int(int)" PURE OTHER;
    "isascii" "toascii" => Single Gnu "int(int)" CONST OTHER;
    "iswalnum" "iswalpha" "iswcntrl" "iswdigit" "iswgraph" "iswlower" => Single C99 "int(unsigned)" PURE OTHER;
    "iswprint" "iswpunct" "iswspace" "iswupper" "iswxdigit" "iswblank" => Single C99 "int(unsigned)" PURE OTHER;
    "towlower" "towupper" => Single C99 "unsigned(unsigned)" PURE OTHER;
    "feclearexcept" "feraiseexcept" "fetestexcept" "fesetround" => Single C99 "int(int)" PLAIN OTHER;
    "fegetenv" "feholdexcept" => Single C99 "int(any*)" PLAIN OTHER;
    "fesetenv" "feupdateenv" => Single C99 "int(const any*)" PLAIN OTHER;
    "fegetexceptflag" => Single C99 "int(any*, int)" PLAIN OTHER;
    "fesetexceptflag" => Single C99 "int(const any*, int)" PLAIN OTHER;
    "fegetround" => Single C99 "int()" PURE OTHER;

    // <math.h> and <complex.h>.
    "sqrt" => Reals C89 "T(T)" MATH library(Sqrt);
    "pow" => Reals C89 "T(T, T)" MATH library(Pow);
    "powi" => Reals Prefixed "T(T, int)" CONST library(Powi);
    "fma" => Reals C99 "T(T, T, T)" CONST library(Fma);
    "fmin" => Reals C99 "T(T, T)" CONST library(Fmin);
    "fmax" => Reals C99 "T(T, T)" CONST library(Fmax);
    "floor" => Reals C89 "T(T)" CONST library(Floor);
    "ceil" => Reals C89 "T(T)" CONST library(Ceil);
    "trunc" => Reals C99 "T(T)" CONST library(Trunc);
    "round" => Reals C99 "T(T)" CONST library(Round);
    "roundeven" => Reals C23 "T(T)" CONST library(RoundEven);
    "rint" => Reals C99 "T(T)" CONST library(Rint);
    "nearbyint" => Reals C99 "T(T)" CONST library(NearbyInt);
    "lrint" => Reals C99 "long(T)" MATH library(RintToLong);
    "llrint" => Reals C99 "long long(T)" MATH library(RintToLong);
    "lround" => Reals C99 "long(T)" MATH OTHER;
    "llround" => Reals C99 "long long(T)" MATH OTHER;
    "ilogb" => Reals C99 "int(T)" MATH OTHER;
    "ldexp" => Reals C89 "T(T, int)" MATH library(Ldexp);
    "scalbn" => Reals C99 "T(T, int)" MATH library(Ldexp);
    "scalbln" => Reals C99 "T(T, long)" MATH OTHER;
    "sin" "cos" "atan" "tanh" => Reals C89 "T(T)" CONST OTHER;
    "acos" "asin" "cosh" "exp" "log" "log10" "sinh" "tan" => Reals C89 "T(T)" MATH OTHER;
    "atan2" "fmod" => Reals C89 "T(T, T)" MATH OTHER;
    "asinh" "cbrt" "erf" => Reals C99 "T(T)" CONST OTHER;
    "acosh" "atanh" "erfc" "exp2" "expm1" "log1p" "log2" "logb" "tgamma" => Reals C99 "T(T)" MATH OTHER;
    "fdim" "hypot" "nextafter" "remainder" => Reals C99 "T(T, T)" MATH OTHER;
    "nexttoward" => Reals C99 "T(T, long double)" MATH OTHER;
    "exp10" => Reals C23 "T(T)" MATH OTHER;
    "pow10" "significand" "j0" "j1" "y0" "y1" => Reals Gnu "T(T)" MATH OTHER;
    "drem" "scalb" => Reals Gnu "T(T, T)" MATH OTHER;
    "jn" "yn" => Reals Gnu "T(int, T)" MATH OTHER;
    "lgamma" => Reals C99 "T(T)" PLAIN OTHER;
    "lgamma_r" "gamma_r" => Single Gnu "double(double, int*)" PLAIN OTHER;
    "lgammaf_r" "gammaf_r" => Single Gnu "float(float, int*)" PLAIN OTHER;
    "lgammal_r" "gammal_r" => Single Gnu "long double(long double, int*)" PLAIN OTHER;
    "gamma" => Reals Gnu "T(T)" PLAIN OTHER;
    "frexp" => Reals C89 "T(T, int*)" PLAIN OTHER;
    "modf" => Reals C89 "T(T, T*)" PLAIN OTHER;
    "remquo" => Reals C99 "T(T, T, int*)" PLAIN OTHER;
    "sincos" => Reals Gnu "void(T, T*, T*)" PLAIN OTHER;
    "cabs" "carg" => Reals C99 "T(complex T)" MATH OTHER;
    "cacos" "cacosh" "casin" "casinh" "catan" "catanh" "ccos" "ccosh" => Reals C99 "complex T(complex T)" MATH OTHER;
    "cexp" "clog" "cproj" "csin" "csinh" "csqrt" "ctan" "ctanh" => Reals C99 "complex T(complex T)" MATH OTHER;
    "clog10" => Reals Gnu "complex T(complex T)" MATH OTHER;
    "cpow" => Reals C99 "complex T(complex T, complex T)" MATH OTHER;
}
