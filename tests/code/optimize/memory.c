void opaque(void);

// not-asm: (%rdi),
int forwards_past_another_type(int *p, float *q) { *p = 2; *q = 1; return *p + 3; }

// asm: (%rdi),
int reloads_after_the_same_type(int *p, int *q) { *p = 2; *q = 1; return *p; }

// not-asm: (%rdi),
int forwards_with_restrict(int *restrict p, int *restrict q) { *p = 2; *q = 1; return *p; }

// not-asm: $111
void drops_an_overwritten_store(int *p) { *p = 111; *p = 222; }

// asm: $111
void keeps_a_store_that_a_call_sees(int *p) { *p = 111; opaque(); *p = 222; }

// asm: $111
void keeps_a_volatile_store(volatile int *p) { *p = 111; *p = 222; }

// not-asm: $77
void unsigned_neighbors_differ(int *p, unsigned i) {
    p[4 * i + 1] = 77;
    int kept = p[4 * i + 2];
    p[4 * i + 1] = kept;
}
