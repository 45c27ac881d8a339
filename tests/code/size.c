// flags: -Os
void effect(void);

// asm: incl (%rdi)
void increment(int *count) { ++*count; }

// asm: addl $2,(%rdi)
void add_two(int *count) { *count += 2; }

// not-asm: %rsp
int aligns_by_pushing(void) {
    effect();
    return 1;
}
