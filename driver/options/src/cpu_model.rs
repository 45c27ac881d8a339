//! Where libgcc keeps what it has found out about the processor.

use crate::known::Names;

/// The features that libgcc's `__cpu_indicator_init` detects, in the order of their bits.
#[rustfmt::skip]
const CPU_FEATURES: Names = Names("\
    cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f bmi bmi2 aes pclmul \
    avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi avx512ifma avx5124vnniw avx5124fmaps \
    avx512vpopcntdq avx512vbmi2 gfni vpclmulqdq avx512vnni avx512bitalg avx512bf16 avx512vp2intersect 3dnow 3dnowp \
    adx abm cldemote clflushopt clwb clzero cmpxchg16b cmpxchg8b enqcmd f16c fsgsbase fxsave hle ibt lahf_lm lm lwp \
    lzcnt movbe movdir64b movdiri mwaitx osxsave pconfig pku prefetchwt1 prfchw ptwrite rdpid rdrnd rdseed rtm \
    serialize sgx sha shstk tbm tsxldtrk vaes waitpkg wbnoinvd xsave xsavec xsaveopt xsaves amx-tile amx-int8 \
    amx-bf16 uintr hreset kl aeskle widekl avxvnni avx512fp16 x86-64 x86-64-v2 x86-64-v3 x86-64-v4");

/// The vendors, types and subtypes, which the first three words of `__cpu_model` number from 1.
#[rustfmt::skip]
const CPU_MODELS: [Names; 3] = [
    Names("intel amd"),
    Names("\
        bonnell core2 corei7 amdfam10h amdfam15h silvermont knl btver1 btver2 amdfam17h knm goldmont goldmont-plus \
        tremont amdfam19h"),
    Names("\
        nehalem westmere sandybridge barcelona shanghai istanbul bdver1 bdver2 bdver3 bdver4 znver1 ivybridge haswell \
        broadwell skylake skylake-avx512 cannonlake icelake-client icelake-server znver2 cascadelake tigerlake \
        cooperlake sapphirerapids alderlake znver3 rocketlake"),
];

/// `__builtin_cpu_is` asks whether the 32-bit word at `__cpu_model + offset` is `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CpuModel {
    pub offset: u32,
    pub value: u32,
}

impl CpuModel {
    pub fn named(name: &str) -> Option<CpuModel> {
        let name = match name {
            "atom" => "bonnell",
            "slm" => "silvermont",
            _ => name,
        };
        let find = |(word, names): (u32, &Names)| {
            Some(CpuModel { offset: 4 * word, value: names.iter().position(|known| known == name)? as u32 + 1 })
        };
        (0..).zip(&CPU_MODELS).find_map(find)
    }
}

/// Where `__builtin_cpu_supports` finds its answer: the bits `mask` of the 32-bit word at `symbol + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CpuFeature {
    pub symbol: &'static str,
    pub offset: u32,
    pub mask: u32,
}

impl CpuFeature {
    pub fn named(name: &str) -> Option<CpuFeature> {
        let bit = CPU_FEATURES.iter().position(|feature| feature == name)? as u32;
        let (symbol, offset) = match bit / 32 {
            // The first word follows the vendor, the type and the subtype.
            0 => ("__cpu_model", 12),
            word => ("__cpu_features2", 4 * (word - 1)),
        };
        Some(CpuFeature { symbol, offset, mask: 1 << (bit % 32) })
    }
}
