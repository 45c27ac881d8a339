//! The `-fNAME` / `-fno-NAME` switches that the compiler acts on.

use crate::OptLevel;

/// When a flag is on without being asked for.
#[derive(Clone, Copy)]
enum Initially {
    Off,
    On,
    From(OptLevel),
}

macro_rules! flags {
    ($($flag:ident $name:literal $initially:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Flag { $($flag),* }

        const TABLE: &[(Flag, &str, Initially)] = {
            use {Initially::*, OptLevel::*};
            &[$((Flag::$flag, $name, $initially)),*]
        };
    };
}

flags! {
    // The language.
    Asm "asm" On;
    Builtin "builtin" On;
    Common "common" Off;
    CxLimitedRange "cx-limited-range" Off;
    DollarsInIdentifiers "dollars-in-identifiers" On;
    Exceptions "exceptions" Off;
    Freestanding "freestanding" Off;
    Gnu89Inline "gnu89-inline" Off;
    LaxVectorConversions "lax-vector-conversions" Off;
    MsExtensions "ms-extensions" Off;
    ShortEnums "short-enums" Off;
    ShortWchar "short-wchar" Off;
    SignedBitfields "signed-bitfields" On;
    SinglePrecisionConstant "single-precision-constant" Off;
    UnsignedChar "unsigned-char" Off;

    // What the optimizer may assume.
    AssociativeMath "associative-math" Off;
    DeleteNullPointerChecks "delete-null-pointer-checks" On;
    FiniteMathOnly "finite-math-only" Off;
    MathErrno "math-errno" On;
    ReciprocalMath "reciprocal-math" Off;
    RoundingMath "rounding-math" Off;
    SemanticInterposition "semantic-interposition" On;
    SignalingNans "signaling-nans" Off;
    SignedZeros "signed-zeros" On;
    StrictAliasing "strict-aliasing" From(O2);
    TrappingMath "trapping-math" On;
    Trapv "trapv" Off;
    Wrapv "wrapv" Off;
    WrapvPointer "wrapv-pointer" Off;

    // The code and its sections.
    AsynchronousUnwindTables "asynchronous-unwind-tables" On;
    CfProtection "cf-protection" Off;
    DataSections "data-sections" Off;
    FunctionSections "function-sections" Off;
    InstrumentFunctions "instrument-functions" Off;
    JumpTables "jump-tables" On;
    KeepInlineFunctions "keep-inline-functions" Off;
    OmitFramePointer "omit-frame-pointer" From(O1);
    Plt "plt" On;
    StackClashProtection "stack-clash-protection" Off;
    ZeroInitializedInBss "zero-initialized-in-bss" On;

    // Passes.
    AlignFunctions "align-functions" From(O2);
    AlignLoops "align-loops" From(O2);
    CompareElim "compare-elim" From(O1);
    Crossjumping "crossjumping" From(O2);
    ExpensiveOptimizations "expensive-optimizations" From(O2);
    IfConversion "if-conversion" From(O1);
    Inline "inline" From(O1);
    IpaCp "ipa-cp" From(O2);
    IpaPureConst "ipa-pure-const" From(O1);
    Ivopts "ivopts" From(O1);
    MoveLoopInvariants "move-loop-invariants" From(O1);
    MoveLoopStores "move-loop-stores" From(O1);
    OptimizeSiblingCalls "optimize-sibling-calls" From(O2);
    PeelLoops "peel-loops" From(O1);
    Peephole2 "peephole2" From(O1);
    ReorderBlocks "reorder-blocks" From(O1);
    ShrinkWrap "shrink-wrap" From(O1);
    StoreMerging "store-merging" From(O2);
    ThreadJumps "thread-jumps" From(O1);
    TreeCcp "tree-ccp" From(O1);
    TreeCh "tree-ch" From(O1);
    TreeDce "tree-dce" From(O1);
    TreeDse "tree-dse" From(O1);
    TreeFre "tree-fre" From(O1);
    TreeLoopDistributePatterns "tree-loop-distribute-patterns" From(O2);
    TreePre "tree-pre" From(O2);
    TreeScevCprop "tree-scev-cprop" From(O1);
    TreeSink "tree-sink" From(O1);
    TreeSra "tree-sra" From(O1);
    TreeSwitchConversion "tree-switch-conversion" From(O2);
    TreeVectorize "tree-vectorize" From(O2);
    TreeVrp "tree-vrp" From(O1);
    UnrollLoops "unroll-loops" Off;

    // Profiling.
    BranchProbabilities "branch-probabilities" Off;
    Profile "profile" Off;
    ProfileArcs "profile-arcs" Off;
    ProfileAtomically "profile-update=atomic" Off;
    ProfilePartialTraining "profile-partial-training" Off;
    TestCoverage "test-coverage" Off;

    // Seeing inside.
    Checking "checking" Off;
    DumpTranslationUnit "dump-translation-unit" Off;
    DumpTreeOriginal "dump-tree-original" Off;
    SyntaxOnly "syntax-only" Off;
    TimeReport "time-report" Off;
}

const _: () = assert!(TABLE.len() <= u128::BITS as usize);

impl Flag {
    /// The flag that `-f<name>` turns on.
    pub fn named(name: &str) -> Option<Flag> {
        TABLE.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        TABLE.iter().map(|row| row.1)
    }

    fn bit(self) -> u128 {
        1 << self as u32
    }
}

/// Two sets are equal when the same flags are on, however they came to be.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Flags {
    on: u128,
    /// The flags that were asked for by name, which no default overrides.
    chosen: u128,
}

impl PartialEq for Flags {
    fn eq(&self, other: &Self) -> bool {
        self.on == other.on
    }
}

impl Flags {
    pub fn defaults(level: OptLevel) -> Self {
        let mut flags = Self::default();
        for &(flag, _, initially) in TABLE {
            flags.set_default(flag, matches!(initially, Initially::On));
        }
        flags.follow_level(level);
        flags
    }

    pub fn has(self, flag: Flag) -> bool {
        self.on & flag.bit() != 0
    }

    pub fn set(&mut self, flag: Flag, on: bool) {
        self.chosen &= !flag.bit();
        self.set_default(flag, on);
        self.chosen |= flag.bit();
    }

    /// Changes `flag` unless it has been `set`.
    pub(crate) fn set_default(&mut self, flag: Flag, on: bool) {
        if self.chosen & flag.bit() == 0 {
            self.on = if on { self.on | flag.bit() } else { self.on & !flag.bit() };
        }
    }

    /// Gives the flags that depend on the `-O` level their defaults at `level`.
    pub(crate) fn follow_level(&mut self, level: OptLevel) {
        for &(flag, _, initially) in TABLE {
            if let Initially::From(lowest) = initially {
                self.set_default(flag, level >= lowest);
            }
        }
    }
}
