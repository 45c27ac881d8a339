void use(void *, void *);

// not-asm: ,%rdi
// not-asm: ,%rsi
void arguments_stay_for_the_first_call(int *first, int *second) {
    use(first, second);
    while (*first < *second) use(0, 0);
}

// asm: ,%rdi
void arguments_return_for_the_second_call(int *first, int *second) {
    use(first, second);
    use(first, second);
}

// not-asm: push
int stack_arguments_stay_in_memory(int a, int b, int c, int d, int e, int f, int seventh, int eighth) {
    use(0, 0);
    return seventh + eighth;
}

// not-asm: movq %rax,%r
// not-asm: movq %rdx,%r
void products_join_the_sum(unsigned __int128 *total, const unsigned long *factors) {
    *total += (unsigned __int128)factors[0] * factors[1];
}

int _setjmp(void *);

// loop-asm: imull
// not-loop-asm: (%rsp)
unsigned loop_after_setjmp(void *place, const unsigned char *const *text) {
    if (_setjmp(place)) __builtin_trap();
    unsigned hash = 0;
    for (const unsigned char *at = *text; *at; at++) hash = hash * 1000003 + *at;
    return hash;
}

// not-asm: movq %rdi,
unsigned long constant_takes_the_result(unsigned long key, unsigned long *copy) {
    *copy = key * 0x9e3779b97f4a7c15;
    return key >> 7 & *copy ? 1 : 2;
}
