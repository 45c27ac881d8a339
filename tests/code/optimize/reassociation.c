typedef unsigned Words __attribute__((vector_size(16)));

// asm: paddd %xmm2,%xmm1
Words late_term_last(Words late, Words a, Words b) { return ((late << 3) + a) + b; }

// not-asm: paddd %xmm2,%xmm1
Words shared_sum_stays(Words late, Words a, Words b, Words *out) { return (*out = (late << 3) + a) + b; }

// not-asm: (%rdi),
void update_of_memory_stays(unsigned *p, unsigned a, unsigned b) { *p += a * a * a + b; }
