// asm: addl %esi,(%rdi)
void add_in_place(int *total, int amount) { *total += amount; }

// asm: movq $7,(%rdi)
void store_immediate(long *target) { *target = 7; }

// asm: cmpl $9,(%rdi)
int compare_in_memory(int *value) { return *value == 9; }

// asm: mulsd (%rdi),%xmm0
double multiply_from_memory(double *factor, double value) { return value * *factor; }

// not-asm: addl (%rdi)
int load_stays_before_store(int *source, int *target, int value) {
    int old = *source;
    *target = 0;
    return value + old;
}

// not-asm: addl %esi,(%rdi)
void volatile_stays_apart(volatile int *total, int amount) { *total += amount; }
