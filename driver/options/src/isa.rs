//! The instruction set extensions.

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

impl Isa {
    pub const BASELINE: Self = Self::SSE.union(Self::SSE2).union(Self::RED_ZONE);
}
