// flags: -fno-tree-vectorize
struct record { long key, low, high; };
void visit(struct record *);
int counter;

// The test is at the bottom, and the counter is as wide as an address.
// not-asm: jmp
// not-asm: movslq %e
unsigned hash(const unsigned *words, int n) {
    unsigned hash = 0;
    for (int i = 0; i < n; i++) hash = hash * 5 + words[i];
    return hash;
}

// asm: addq $24,
void visit_all(struct record *records, int n) {
    for (int i = 0; i < n; i++) visit(&records[i]);
}

// not-asm: imul
double column_sum(const double *matrix, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += matrix[i * n];
    return sum;
}

// A counter that may wrap around stays narrow.
// loop-asm: movzbl %
int sum_around(const int *table, unsigned char index, int n) {
    int sum = 0;
    while (n--) sum += table[index++];
    return sum;
}

// not-loop-asm: (%rsi)
void add_invariant(long *values, const int *amount, int n) {
    for (int i = 0; i < n; i++) values[i] = (int)values[i] + *amount;
}

// loop-asm: (%rsi)
void add_aliased(long *values, const long *amount, int n) {
    for (int i = 0; i < n; i++) values[i] = values[i] * 3 ^ *amount;
}

// not-loop-asm: counter
void count_promoted(const long *values) {
    for (; *values; values++) counter++;
}

// loop-asm: counter
void count_aliased(const int *values) {
    for (; *values; values++) counter++;
}

// loop-asm: mulss
// not-loop-asm: -4(
void running_product(float *values, int n) {
    for (int i = 1; i < n; i++) values[i] *= values[i - 1];
}

// not-loop-asm: div
void add_quotient(int *values, int top, int bottom, int n) {
    for (int i = 0; i < n; i++) values[i] += top / bottom;
}

// The division may never be reached.
// loop-asm: div
void add_quotient_to_some(int *values, int top, int bottom, int n) {
    for (int i = 0; i < n; i++)
        if (values[i]) values[i] += top / bottom;
}
