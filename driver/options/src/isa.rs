//! The instruction set extensions: their names, macros and dependencies, and the processors that have them.

use crate::known::Names;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Isa: u64 {
        const SSE = 1 << 0;
        const SSE2 = 1 << 1;
        const SSE3 = 1 << 2;
        const SSSE3 = 1 << 3;
        const SSE4_1 = 1 << 4;
        const SSE4_2 = 1 << 5;
        const AVX = 1 << 6;
        const AVX2 = 1 << 7;
        const FMA = 1 << 8;
        const F16C = 1 << 9;
        const BMI = 1 << 10;
        const BMI2 = 1 << 11;
        const LZCNT = 1 << 12;
        const POPCNT = 1 << 13;
        const ADX = 1 << 14;
        const AES = 1 << 15;
        const PCLMUL = 1 << 16;
        const SHA = 1 << 17;
        const RDRND = 1 << 18;
        const RDSEED = 1 << 19;
        const MOVBE = 1 << 20;
        const CX16 = 1 << 21;
        const CRC32 = 1 << 22;
        const XSAVE = 1 << 23;
        /// The 128 bytes below the stack pointer are safe from signals; off with `-mno-red-zone`.
        const RED_ZONE = 1 << 63;
    }
}

struct Extension {
    isa: Isa,
    name: &'static str,
    predefined_macro: &'static str,
    /// Turned on with it; turning this off turns it off.
    needs: Isa,
    on_this_machine: fn() -> bool,
}

macro_rules! extensions {
    ($($isa:ident $name:literal $predefined_macro:literal [$($needs:ident)?] $detected:tt;)*) => {
        /// An extension comes after the one that it needs.
        const EXTENSIONS: &[Extension] = &[$(Extension {
            isa: Isa::$isa,
            name: $name,
            predefined_macro: $predefined_macro,
            needs: Isa::empty()$(.union(Isa::$needs))?,
            on_this_machine: || is_x86_feature_detected!($detected),
        }),*];
    };
}

extensions! {
    SSE "sse" "__SSE__" [] "sse";
    SSE2 "sse2" "__SSE2__" [SSE] "sse2";
    SSE3 "sse3" "__SSE3__" [SSE2] "sse3";
    SSSE3 "ssse3" "__SSSE3__" [SSE3] "ssse3";
    SSE4_1 "sse4.1" "__SSE4_1__" [SSSE3] "sse4.1";
    SSE4_2 "sse4.2" "__SSE4_2__" [SSE4_1] "sse4.2";
    AVX "avx" "__AVX__" [SSE4_2] "avx";
    AVX2 "avx2" "__AVX2__" [AVX] "avx2";
    FMA "fma" "__FMA__" [AVX] "fma";
    F16C "f16c" "__F16C__" [AVX] "f16c";
    BMI "bmi" "__BMI__" [] "bmi1";
    BMI2 "bmi2" "__BMI2__" [] "bmi2";
    LZCNT "lzcnt" "__LZCNT__" [] "lzcnt";
    POPCNT "popcnt" "__POPCNT__" [] "popcnt";
    ADX "adx" "__ADX__" [] "adx";
    AES "aes" "__AES__" [SSE2] "aes";
    PCLMUL "pclmul" "__PCLMUL__" [SSE2] "pclmulqdq";
    SHA "sha" "__SHA__" [SSE2] "sha";
    RDRND "rdrnd" "__RDRND__" [] "rdrand";
    RDSEED "rdseed" "__RDSEED__" [] "rdseed";
    MOVBE "movbe" "__MOVBE__" [] "movbe";
    CX16 "cx16" "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16" [] "cmpxchg16b";
    CRC32 "crc32" "__CRC32__" [] "sse4.2";
    XSAVE "xsave" "__XSAVE__" [] "xsave";
}

/// Processors, and the extensions that they have among those above. The rest, such as AVX-512, go unused.
const PROCESSORS: &[(Names, &str)] = &[
    (Names("x86-64 k8 opteron athlon64 athlon-fx"), "sse2"),
    (Names("x86-64-v2 nehalem corei7"), "sse4.2 cx16"),
    (Names("x86-64-v3 x86-64-v4"), "avx2 fma f16c bmi bmi2 lzcnt movbe cx16"),
    (Names("k8-sse3 opteron-sse3 athlon64-sse3 eden-x2"), "sse3"),
    (Names("nano nano-1000 nano-2000"), "ssse3"),
    (Names("nano-3000 nano-x2 nano-x4 eden-x4"), "sse4.1"),
    (Names("nocona"), "sse3 cx16"),
    (Names("core2"), "ssse3 cx16"),
    (Names("westmere"), "sse4.2 cx16 pclmul"),
    (Names("sandybridge corei7-avx"), "avx cx16 pclmul"),
    (Names("ivybridge core-avx-i"), "f16c cx16 pclmul rdrnd"),
    (Names("haswell core-avx2"), "avx2 fma f16c bmi bmi2 lzcnt movbe cx16 pclmul rdrnd"),
    (Names("broadwell knl knm"), "avx2 fma f16c bmi bmi2 lzcnt movbe cx16 pclmul rdrnd rdseed adx"),
    (
        Names("skylake skylake-avx512 cascadelake cooperlake"),
        "avx2 fma f16c bmi bmi2 lzcnt movbe cx16 pclmul rdrnd rdseed adx aes",
    ),
    (
        Names(
            "cannonlake icelake-client icelake-server rocketlake tigerlake sapphirerapids alderlake znver1 znver2 znver3",
        ),
        "avx2 fma f16c bmi bmi2 lzcnt movbe cx16 pclmul rdrnd rdseed adx aes sha",
    ),
    (Names("bonnell atom"), "ssse3 cx16 movbe"),
    (Names("silvermont slm"), "sse4.2 cx16 movbe pclmul rdrnd"),
    (Names("goldmont goldmont-plus tremont"), "sse4.2 cx16 movbe pclmul rdrnd rdseed aes sha xsave"),
    (Names("amdfam10 barcelona"), "sse3 cx16 abm"),
    (Names("btver1"), "ssse3 cx16 abm xsave"),
    (Names("btver2"), "f16c cx16 abm aes pclmul bmi movbe"),
    (Names("bdver1"), "avx cx16 abm aes pclmul"),
    (Names("bdver2 bdver3"), "fma f16c cx16 abm aes pclmul bmi"),
    (Names("bdver4"), "avx2 fma f16c cx16 abm aes pclmul bmi bmi2 movbe rdrnd"),
];

impl Isa {
    pub const BASELINE: Self = Self::SSE.union(Self::SSE2).union(Self::RED_ZONE);

    /// The macros that announce these extensions, each to be defined as 1.
    pub fn macro_names(self) -> impl Iterator<Item = &'static str> {
        self.extensions().map(|extension| extension.predefined_macro)
    }

    /// The names of these extensions, as in `-m<name>`.
    pub fn option_names(self) -> impl Iterator<Item = &'static str> {
        self.extensions().map(|extension| extension.name)
    }

    /// The name of the latest extension in `wanted` that these lack, other than one that merely comes with another.
    pub fn lacking(self, wanted: Isa) -> Option<&'static str> {
        let missing = wanted - self;
        (missing - missing.companions()).option_names().last()
    }

    fn extensions(self) -> impl Iterator<Item = &'static Extension> {
        EXTENSIONS.iter().filter(move |extension| self.contains(extension.isa))
    }

    /// What `-m<name>` (or `-mno-<name>`, if not `on`) names, without what follows from that.
    pub(crate) fn named(name: &str, on: bool) -> Option<Isa> {
        match name {
            "sse4" => Some(if on { Isa::SSE4_2 } else { Isa::SSE4_1 }),
            "abm" => Some(Isa::LZCNT | Isa::POPCNT),
            "red-zone" => Some(Isa::RED_ZONE),
            _ => EXTENSIONS.iter().find(|extension| extension.name == name).map(|extension| extension.isa),
        }
    }

    /// These extensions, and all that they need.
    pub(crate) fn with_needs(self) -> Isa {
        EXTENSIONS.iter().rev().fold(self, |isa, each| if isa.contains(each.isa) { isa | each.needs } else { isa })
    }

    /// These extensions, and all that need them.
    pub(crate) fn with_dependents(self) -> Isa {
        EXTENSIONS.iter().fold(self, |isa, each| if isa.intersects(each.needs) { isa | each.isa } else { isa })
    }

    /// The extensions that come with these, but can be turned off by themselves.
    pub(crate) fn companions(self) -> Isa {
        let mut companions = Isa::empty();
        companions.set(Isa::POPCNT | Isa::CRC32, self.contains(Isa::SSE4_2));
        companions.set(Isa::XSAVE, self.contains(Isa::AVX));
        companions
    }

    /// What `-march=<name>` turns on.
    pub(crate) fn of_processor(name: &str) -> Option<Isa> {
        let named: Isa = if name == "native" {
            EXTENSIONS.iter().filter(|each| (each.on_this_machine)()).map(|each| each.isa).collect()
        } else {
            let (_, extensions) = PROCESSORS.iter().find(|(names, _)| names.contains(name))?;
            extensions.split(' ').filter_map(|extension| Isa::named(extension, true)).collect()
        };
        let isa = named.with_needs();
        Some(isa | isa.companions() | Isa::BASELINE)
    }

    pub(crate) fn processor_names() -> impl Iterator<Item = &'static str> {
        PROCESSORS.iter().flat_map(|(names, _)| names.iter()).chain(["native"])
    }
}
