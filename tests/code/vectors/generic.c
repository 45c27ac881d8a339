typedef short Shorts __attribute__((vector_size(16)));
typedef int Ints __attribute__((vector_size(16)));
typedef int WideInts __attribute__((vector_size(32)));
typedef short FewShorts __attribute__((vector_size(8)));

// asm: pshufd $27
Ints reverses(Ints a) { return __builtin_shuffle(a, (Ints){3, 2, 1, 0}); }

// asm: punpckhwd
Shorts interleaves(Shorts a, Shorts b) { return __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15); }

// asm: palignr $6
__attribute__((target("ssse3"))) Shorts slides(Shorts a, Shorts b) {
    return __builtin_shufflevector(a, b, 3, 4, 5, 6, 7, 8, 9, 10);
}

// asm: pshufb
__attribute__((target("ssse3"))) Ints looks_up(Ints table, Ints indices) { return __builtin_shuffle(table, indices); }

// asm: paddd
// not-asm: addl
void adds_by_halves(WideInts *a, const WideInts *b) { *a += *b; }

// asm: paddw
FewShorts adds_in_the_low_lanes(FewShorts a, FewShorts b) { return a + b; }

// asm: vpmovsxwd
__attribute__((target("avx2"))) WideInts widens(Shorts a) { return __builtin_convertvector(a, WideInts); }

// asm: pshufd $177
Ints lists_lanes(Ints a) { return (Ints){a[1], a[0], a[3], a[2]}; }

// asm: pmulhw
Shorts divides(Shorts a) { return a / 10; }
