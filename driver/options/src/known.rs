//! The names of gcc 12's options that rucc does not act on: those it may ignore, and those it must refuse.

/// Names separated by spaces. One that ends in `=` takes any value, and one that ends in `*` any suffix.
#[derive(Clone, Copy)]
pub struct Names(pub &'static str);

impl Names {
    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split(' ')
    }

    pub fn contains(self, name: &str) -> bool {
        self.iter().any(|known| match known.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix),
            None if known.ends_with('=') => name.starts_with(known),
            None => name == known,
        })
    }
}

/// `-f` options that tune gcc's passes, debug records or message layout, and leave a program's meaning alone.
#[rustfmt::skip]
pub const TUNING_FLAGS: Names = Names("\
    abi-version= aggressive-loop-optimizations align-jumps align-jumps= align-labels align-labels= allocation-dce \
    allow-parameterless-variadic-functions allow-store-data-races argument-alias argument-noalias \
    argument-noalias-anything argument-noalias-global auto-inc-dec bit-tests bounds-check branch-count-reg \
    branch-target-load-optimize branch-target-load-optimize2 btr-bb-exclusive caller-saves canonical-system-headers \
    check-data-deps check-new code-hoisting combine-stack-adjustments conserve-stack cprop-registers \
    cse-follow-jumps cse-skip-blocks cx-fortran-rules dce debug-types-section defer-pop delayed-branch \
    delete-dead-exceptions devirtualize devirtualize-at-ltrans devirtualize-speculatively diagnostics-column-unit= \
    diagnostics-escape-format= diagnostics-minimum-margin-width= diagnostics-path-format= diagnostics-plain-output \
    diagnostics-show-caret diagnostics-show-cwe diagnostics-show-labels diagnostics-show-line-numbers \
    diagnostics-show-location= diagnostics-show-option diagnostics-show-path-depths diagnostics-urls= disable-ipa-* \
    disable-rtl-* disable-tree-* dse dwarf2-cfi-asm early-inlining eliminate-dwarf2-dups \
    eliminate-unused-debug-symbols eliminate-unused-debug-types emit-class-debug-always emit-struct-debug-baseonly \
    emit-struct-debug-detailed= emit-struct-debug-reduced enable-ipa-* enable-rtl-* enable-tree-* excess-precision= \
    extended-identifiers fat-lto-objects finite-loops float-store force-addr \
    forward-propagate fp-contract= fp-int-builtin-inexact function-cse gcse gcse-after-reload gcse-las gcse-lm \
    gcse-sm gnu-unique graphite graphite-identity guess-branch-probability hoist-adjacent-loads ident if-conversion2 \
    indirect-inlining inline-atomics inline-functions inline-functions-called-once inline-limit= \
    inline-small-functions ipa-bit-cp ipa-cp-alignment ipa-cp-clone ipa-icf ipa-icf-functions ipa-icf-variables \
    ipa-matrix-reorg ipa-modref ipa-profile ipa-pta ipa-ra ipa-reference ipa-reference-addressable ipa-sra \
    ipa-stack-alignment ipa-strict-aliasing ipa-struct-reorg ipa-vrp ira-algorithm= ira-hoist-pressure \
    ira-loop-pressure ira-region= ira-share-save-slots ira-share-spill-slots ira-verbose= \
    isolate-erroneous-paths-attribute isolate-erroneous-paths-dereference keep-gc-roots-live keep-static-consts \
    large-source-files lifetime-dse lifetime-dse= limit-function-alignment live-range-shrinkage loop-block \
    loop-flatten loop-interchange loop-nest-optimize loop-optimize loop-parallelize-all loop-strip-mine \
    loop-unroll-and-jam lra-remat lto lto-compression-level= lto-odr-type-merging lto-partition= lto= \
    max-include-depth= merge-all-constants merge-constants merge-debug-strings message-length= modulo-sched \
    modulo-sched-allow-regmoves openmp-simd optimize-register-move optimize-strlen partial-inlining \
    pch-deps pch-preprocess peephole permitted-flt-eval-methods= predictive-commoning \
    prefetch-loop-arrays printf-return-value random-seed random-seed= record-gcc-switches ree reg-struct-return \
    regmove rename-registers reorder-blocks-algorithm= reorder-blocks-and-partition reorder-functions report-bug \
    rerun-cse-after-loop rerun-loop-opt reschedule-modulo-scheduled-loops sched-critical-path-heuristic \
    sched-dep-count-heuristic sched-group-heuristic sched-interblock sched-last-insn-heuristic sched-pressure \
    sched-rank-heuristic sched-spec sched-spec-insn-heuristic sched-spec-load sched-spec-load-dangerous \
    sched-stalled-insns sched-stalled-insns-dep sched-stalled-insns-dep= sched-stalled-insns= sched-verbose= \
    sched2-use-superblocks sched2-use-traces schedule-fusion schedule-insns schedule-insns2 section-anchors see \
    sel-sched-pipelining sel-sched-pipelining-outer-loops sel-sched-reschedule-pipelined selective-scheduling \
    selective-scheduling2 show-column shrink-wrap-separate simd-cost-model= split-ivs-in-unroller split-loops \
    split-paths split-wide-types split-wide-types-early ssa-backprop ssa-phiopt stdarg-opt \
    strength-reduce strict-volatile-bitfields sync-libcalls tabstop= time-report-details \
    toplevel-reorder tracer track-macro-expansion track-macro-expansion= trampolines tree-bit-ccp \
    tree-builtin-call-dce tree-coalesce-inlined-vars tree-coalesce-vars tree-copy-prop tree-copyrename tree-cselim \
    tree-dominator-opts tree-forwprop tree-loop-distribution tree-loop-if-convert \
    tree-loop-if-convert-stores tree-loop-ivcanon tree-loop-linear tree-loop-optimize \
    tree-lrs tree-parallelize-loops= tree-partial-pre tree-phiprop tree-pta tree-reassoc \
    tree-salias tree-slp-vectorize tree-slsr tree-store-ccp tree-store-copy-prop \
    tree-tail-merge tree-ter tree-vect-loop-version tree-vectorizer-verbose= \
    unconstrained-commons unit-at-a-time unroll-all-loops unroll-completely-grow-size unsafe-loop-optimizations \
    unswitch-loops use-linker-plugin var-tracking var-tracking-assignments var-tracking-assignments-toggle \
    var-tracking-uninit variable-expansion-in-unroller vect-cost-model vect-cost-model= verbose-asm \
    profile-correction profile-reorder-functions profile-reproducible= profile-values \
    version-loops-for-strides vpt web whole-program working-directory zee");

/// `-f` options that change meaning or ask for an output, and are not implemented. Their `-fno-` forms are the default.
#[rustfmt::skip]
pub const UNSUPPORTED_FLAGS: Names = Names("\
    analyzer* auto-profile* call-saved-* call-used-* callgraph-info* compare-debug* \
    cond-mismatch debug-cpp diagnostics-generate-patch diagnostics-parseable-fixits \
    directives-only dump-* exec-charset= fixed-* gimple gnu-tm harden-compares harden-conditional-branches \
    inhibit-size-directive input-charset= instrument-functions-exclude-* keep-static-functions leading-underscore \
    live-patching* lto-report* mem-report* non-call-exceptions offload* openacc* openmp opt-info* \
    patchable-function-entry= pcc-struct-return plan9-extensions plugin* profile* sanitize* save-optimization-record \
    split-stack stack-check stack-check= stack-limit* stack-usage \
    wide-exec-charset= zero-call-used-regs=");

/// Values of the options above that ask for what rucc does anyway.
#[rustfmt::skip]
pub const DEFAULT_FLAGS: Names = Names("\
    exec-charset=utf-8 exec-charset=UTF-8 input-charset=utf-8 input-charset=UTF-8 \
    patchable-function-entry=0 stack-check=no \
    zero-call-used-regs=skip");

/// `-f` options of C++ alone.
#[rustfmt::skip]
pub const CXX_FLAGS: Names = Names("\
    access-control aligned-new* char8_t concepts constexpr-* coroutines elide-constructors enforce-eh-specs \
    extern-tls-init fold-simple-inlines gnu-keywords implicit-inline-templates implicit-templates nothrow-opt \
    operator-names permissive rtti sized-deallocation strict-enums template-* threadsafe-statics use-cxa-atexit \
    visibility-inlines-hidden weak");

/// `-m` options that only tune code, or that restate the default.
#[rustfmt::skip]
pub const TUNING_MACHINE_OPTIONS: Names = Names("\
    128bit-long-double 64 80387 abi=sysv address-mode=long align-data= align-double align-functions= align-jumps= \
    align-loops= asm=att branch-cost= cmodel=small cpu= direct-extern-access fp-ret-in-387 fpmath=sse \
    function-return=keep fxsr glibc hard-float harden-sls=none ieee-fp indirect-branch=keep large-data-threshold= \
    long-double-80 memcpy-strategy= memset-strategy= move-max= no-fxsr no-mmx no-sahf \
    no-stackrealign pc80 prefer-vector-width= preferred-stack-boundary=4 recip= sahf stack-protector-guard=tls \
    store-max= stringop-strategy= tls-dialect= tls-direct-seg-refs tune-ctrl=");

/// `-m` options that only tune code, whichever way they are set.
#[rustfmt::skip]
pub const TUNING_MACHINE_SWITCHES: Names = Names("\
    8bit-idiv accumulate-outgoing-args align-stringops avx256-split-unaligned-load avx256-split-unaligned-store \
    call-ms2sysv-xlogues dispatch-scheduler fancy-math-387 fused-madd inline-all-stringops \
    inline-stringops-dynamically omit-leaf-frame-pointer prefer-avx128 push-args recip relax-cmpxchg-loop stv \
    vzeroupper");

/// Instruction set extensions that are not implemented. Their `-mno-` forms are accepted.
#[rustfmt::skip]
pub const UNSUPPORTED_EXTENSIONS: Names = Names("\
    3dnow 3dnowa amx-bf16 amx-int8 amx-tile avxvnni cldemote clflushopt clwb clzero enqcmd fma4 fsgsbase gfni hle \
    hreset kl lwp mmx movdir64b movdiri mwait mwaitx pconfig pku prefetchwt1 prfchw ptwrite rdpid rtm serialize sgx \
    shstk sse4a tbm tsxldtrk uintr vaes vpclmulqdq waitpkg wbnoinvd widekl xop xsavec xsaveopt xsaves avx512*");

/// Other `-m` options that change meaning and are not implemented.
#[rustfmt::skip]
pub const UNSUPPORTED_MACHINE_OPTIONS: Names = Names("\
    16 32 96bit-long-double abi= address-mode= android asm= bionic cet-switch cld cmodel= fentry* force-drap \
    force-indirect-call fpmath= function-return= general-regs-only harden-sls= iamcu incoming-stack-boundary= \
    indirect-branch* long-double-128 long-double-64 manual-endbr musl no-80387 no-direct-extern-access \
    no-fp-ret-in-387 no-ieee-fp no-sse no-sse2 no-tls-direct-seg-refs nop-mcount pc32 pc64 preferred-stack-boundary= \
    record-mcount regparm= rtd skip-rax-setup soft-float sse2avx sseregparm stack-arg-probe stack-protector-guard* \
    stackrealign uclibc veclibabi= x32");

/// `-g` options that only choose among the details of debug records.
#[rustfmt::skip]
pub const DEBUG_DETAILS: Names = Names("\
    as-loc-support as-locview-support column-info describe-dies dwarf32 gnu-pubnames inline-points pubnames \
    record-gcc-switches statement-frontiers strict-dwarf variable-location-views z z=");

/// Every `-W` option of C. Those without a row in the table of warnings check nothing.
#[rustfmt::skip]
pub const WARNINGS: Names = Names("\
    analyzer-* NSObject-attribute abi abi= absolute-value address address-of-packed-member aggregate-return \
    aggressive-loop-optimizations all alloc-size-larger-than= alloc-zero alloca alloca-larger-than= arith-conversion \
    array-bounds array-bounds= array-compare array-parameter array-parameter= attribute-alias attribute-alias= \
    attribute-warning attributes attributes= bad-function-cast bidi-chars bidi-chars= bool-compare bool-operation \
    builtin-declaration-mismatch builtin-macro-redefined c++-compat c11-c2x-compat c90-c99-compat c99-c11-compat \
    cannot-profile cast-align cast-align=strict cast-function-type cast-qual char-subscripts chkp clobbered comment \
    comments conversion coverage-invalid-line-number coverage-mismatch cpp dangling-else dangling-pointer \
    dangling-pointer= date-time declaration-after-statement deprecated deprecated-declarations designated-init \
    disabled-optimization discarded-array-qualifiers discarded-qualifiers div-by-zero double-promotion \
    duplicate-decl-specifier duplicated-branches duplicated-cond empty-body endif-labels enum-compare \
    enum-conversion expansion-to-defined extra float-conversion float-equal format format-contains-nul format-diag \
    format-extra-args format-nonliteral format-overflow format-overflow= format-security format-signedness \
    format-truncation format-truncation= format-y2k format-zero-length format= frame-address frame-larger-than= \
    free-nonheap-object hsa if-not-aligned ignored-attributes ignored-qualifiers implicit implicit-fallthrough \
    implicit-fallthrough= implicit-function-declaration implicit-int incompatible-pointer-types infinite-recursion \
    init-self inline int-conversion int-in-bool-context int-to-pointer-cast invalid-memory-model invalid-pch \
    jump-misses-init larger-than= logical-not-parentheses logical-op long-long lto-type-mismatch main \
    maybe-uninitialized memset-elt-size memset-transposed-args misleading-indentation mismatched-dealloc \
    missing-attributes missing-braces missing-declarations missing-field-initializers missing-format-attribute \
    missing-include-dirs missing-noreturn missing-parameter-type missing-profile missing-prototypes multichar \
    multistatement-macros narrowing nested-externs nonnull nonnull-compare normalized normalized= null-dereference \
    odr old-style-declaration old-style-definition openacc-parallelism openmp-simd overflow overlength-strings \
    override-init override-init-side-effects packed packed-bitfield-compat packed-not-aligned padded parentheses \
    pedantic pointer-arith pointer-compare pointer-sign pointer-to-int-cast pragmas prio-ctor-dtor psabi \
    redundant-decls restrict return-local-addr return-type scalar-storage-order sequence-point shadow \
    shadow-compatible-local shadow-local shadow=compatible-local shadow=global shadow=local shift-count-negative \
    shift-count-overflow shift-negative-value shift-overflow shift-overflow= sign-compare sign-conversion \
    sizeof-array-argument sizeof-array-div sizeof-pointer-div sizeof-pointer-memaccess stack-protector stack-usage= \
    strict-aliasing strict-aliasing= strict-overflow strict-overflow= strict-prototypes string-compare \
    stringop-overflow stringop-overflow= stringop-overread stringop-truncation suggest-attribute=cold \
    suggest-attribute=const suggest-attribute=format suggest-attribute=malloc suggest-attribute=noreturn \
    suggest-attribute=pure suggest-final-methods suggest-final-types switch switch-bool switch-default switch-enum \
    switch-outside-range switch-unreachable sync-nand tautological-compare traditional traditional-conversion \
    trampolines trigraphs trivial-auto-var-init tsan type-limits undef uninitialized unknown-pragmas \
    unreachable-code unsafe-loop-optimizations unsuffixed-float-constants unused unused-but-set-parameter \
    unused-but-set-variable unused-const-variable unused-const-variable= unused-function unused-label \
    unused-local-typedefs unused-macros unused-parameter unused-result unused-value unused-variable use-after-free \
    use-after-free= varargs variadic-macros vector-operation-performance vla vla-larger-than= vla-parameter \
    volatile-register-var write-strings zero-length-bounds");

/// `-W` options of C++ alone.
#[rustfmt::skip]
pub const CXX_WARNINGS: Names = Names("\
    abi-tag aligned-new aligned-new= c++0x-compat c++11-compat c++11-extensions c++14-compat c++14-extensions \
    c++17-compat c++17-extensions c++1z-compat c++20-compat c++20-extensions c++23-extensions c++2a-compat \
    catch-value catch-value= class-conversion class-memaccess comma-subscript conditionally-supported \
    conversion-null ctad-maybe-unsupported ctor-dtor-privacy delete-incomplete delete-non-virtual-dtor \
    deprecated-copy deprecated-copy-dtor deprecated-enum-enum-conversion deprecated-enum-float-conversion effc++ \
    exceptions extra-semi inaccessible-base inherited-variadic-ctor init-list-lifetime interference-size \
    invalid-imported-macros invalid-offsetof literal-suffix mismatched-new-delete mismatched-tags missing-requires \
    missing-template-keyword multiple-inheritance namespaces noexcept noexcept-type non-template-friend \
    non-virtual-dtor old-style-cast overloaded-virtual pessimizing-move placement-new placement-new= pmf-conversions \
    range-loop-construct redundant-move redundant-tags register reorder sign-promo sized-deallocation \
    strict-null-sentinel subobject-linkage suggest-override synth templates terminate useless-cast vexing-parse \
    virtual-inheritance virtual-move-assign volatile zero-as-null-pointer-constant");
