// The vector loop replaces the scalar one.
// asm: addpd
// not-asm: addsd
void whole(double *values) {
    for (int i = 0; i < 64; i++) values[i] += 1;
}

// asm: paddb
void large_gain(char *values, int n) {
    for (int i = 0; i < n; i++) values[i] += 3;
}

// not-asm: addpd
void small_gain(double *values, int n) {
    for (int i = 0; i < n; i++) values[i] += 1;
}
