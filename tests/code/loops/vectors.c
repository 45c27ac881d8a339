// flags: -O3
typedef unsigned char u8;

// asm: paddb
// not-asm: punpck
void add_bytes(u8 *out, const u8 *a, const u8 *b, int n) {
    for (int i = 0; i < n; i++) out[i] = a[i] + b[i];
}

// asm: %ymm
// asm: vzeroupper
__attribute__((target("avx2"))) void scale(float *values, float factor, unsigned from, unsigned to) {
    for (unsigned i = from; i < to; i++) values[i] *= factor;
}

// asm: pavgb
void mean(u8 *out, const u8 *a, const u8 *b, int n) {
    for (int i = 0; i < n; i++) out[i] = (a[i] + b[i] + 1) >> 1;
}

// asm: packssdw
// not-asm: pcmpgtd
void clip(short *out, const int *in, int n) {
    for (int i = 0; i < n; i++) out[i] = in[i] < -32768 ? -32768 : in[i] > 32767 ? 32767 : in[i];
}

// asm: psadbw
int distance(const u8 *a, const u8 *b, int n) {
    int total = 0;
    for (int i = 0; i < n; i++) total += __builtin_abs(a[i] - b[i]);
    return total;
}

// asm: pmaddwd
int dot(const short *a, const short *b, int n) {
    int total = 0;
    for (int i = 0; i < n; i++) total += a[i] * b[i];
    return total;
}

// asm: cmpltps
void choose(int *out, const float *a, int n) {
    for (int i = 0; i < n; i++) out[i] = a[i] < 1 ? 7 : i;
}

// The order of a floating sum matters.
// not-asm: addps
float sum(const float *values, int n) {
    float total = 0;
    for (int i = 0; i < n; i++) total += values[i];
    return total;
}

// not-asm: xmm
void recurrence(int *values, int n) {
    for (int i = 2; i < n; i++) values[i] += values[i - 2];
}

// not-asm: xmm
void store_some(int *out, const int *a, int n) {
    for (int i = 0; i < n; i++)
        if (a[i]) out[i] = 1;
}

// not-asm: xmm
void volatile_elements(volatile int *values, int n) {
    for (int i = 0; i < n; i++) values[i] += 1;
}
