void effect(void);
__attribute__((cold)) void complain(void);

// loop-asm: addl
// not-loop-asm: ud2
int traps_lie_outside_the_loop(const int *values, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
        if (values[i] < 0) __builtin_trap();
        sum += values[i];
    }
    return sum;
}

// asm: .p2align
void hot_loops_are_aligned(int count) {
    while (count--) effect();
}

// not-asm: .p2align
void cold_loops_are_not(int count, int fails) {
    if (fails) {
        complain();
        while (count--) effect();
    }
}

// asm: .p2align
void loops_with_two_entries_are_hot(int resumes, int count) {
    if (resumes) goto middle;
    do {
        effect();
        effect();
    middle:
        effect();
    } while (--count);
}

// loop-asm: subq $1,
// not-loop-asm: test
void counter_sets_the_flags(unsigned long count) {
    do effect();
    while (count--);
}
