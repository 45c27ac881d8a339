// not-asm: jl .
// not-asm: jne
int final_value(int n) {
    int total = 0;
    for (int i = 0; i < n; i++) total += 3;
    return total;
}

// asm: memset
void clear(long *values, int n) {
    for (int i = 0; i < n; i++) values[i] = -1;
}

// not-asm: memset
void fill_ones(long *values, int n) {
    for (int i = 0; i < n; i++) values[i] = 1;
}

// asm: memcpy
void copy(int *restrict to, const int *from, int n) {
    for (int i = 0; i < n; i++) to[i] = from[i];
}

// not-asm: mem
void copy_overlapping(int *to, const int *from, int n) {
    for (int i = 0; i < n; i++) to[i] = from[i];
}

// asm: memmove
void remove_first(int *values, int n) {
    for (int i = 1; i < n; i++) values[i - 1] = values[i];
}

// asm: strlen
const char *end_of(const char *text) {
    while (*text) text++;
    return text;
}

// not-asm: strlen
const short *end_of_wide(const short *text) {
    while (*text) text++;
    return text;
}

// not-asm: memset@
void *memset(void *start, int byte, unsigned long size) {
    for (char *at = start; size--;) *at++ = byte;
    return start;
}
