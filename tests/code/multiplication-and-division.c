// asm: leal (%rdi,%rdi,4),%eax
int times_five(int value) { return value * 5; }

// not-asm: imul
long times_45(long value) { return value * 45; }

// asm: imulq $1000,%rdi,%rax
long times_1000(long value) { return value * 1000; }

// asm: mulq
// not-asm: imul
unsigned __int128 widening(unsigned long first, unsigned long second) { return (unsigned __int128)first * second; }

// asm: popcntl
__attribute__((target("popcnt"))) int count_bits(unsigned bits) { return __builtin_popcount(bits); }

// asm: vaddsd %xmm
__attribute__((target("avx"))) double three_operands(double first, double second) { return first + second; }

// asm: mulq 8(%rdi)
unsigned __int128 widening_from_memory(const unsigned long *factors, unsigned long first) {
    return (unsigned __int128)first * factors[1];
}
