void step(int);

// not-asm: j
long short_count(const long *values) {
    long total = 0;
    for (int i = 0; i < 3; i++) total = total * 5 + values[i];
    return total;
}

// asm: cmp
void calls(void) {
    for (int i = 0; i < 8; i++) step(i);
}

// asm: $7,
// not-asm: cmp
void asked(void) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) step(i);
}

// asm: cmp
long refused(const long *values) {
    long total = 0;
#pragma GCC unroll 1
    for (int i = 0; i < 3; i++) total = total * 5 + values[i];
    return total;
}

// loop-asm: 24(
__attribute__((optimize("unroll-loops"))) long by_option(const long *values) {
    long total = 0;
    for (int i = 0; i < 64; i++) total = total * 5 + values[i];
    return total;
}
