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

// Unrolling the inner loop lets the outer one be vectorized.
// asm: mulps
void transform(float *restrict out, const float *vector, const float *matrix) {
    for (int column = 0; column < 4; column++) {
        float sum = 0;
        for (int row = 0; row < 4; row++) sum += vector[row] * matrix[4 * row + column];
        out[column] = sum;
    }
}
