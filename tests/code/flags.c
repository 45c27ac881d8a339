void effect(void);

// asm: testb $4,
void bit_of_constant_mask(unsigned bits) { if (bits & 4) effect(); }

// asm: btq %rsi,%rdi
void bit_by_number(unsigned long bits, unsigned long number) { if (bits >> number & 1) effect(); }

// not-asm: test
// not-asm: cmp
void flags_of_difference(int *count, int amount) { if ((*count -= amount) == 0) effect(); }

// asm: cmov
// not-asm: j
long larger(long first, long second) { return first > second ? first : second; }

// asm: adcq
// not-asm: cmp
// not-asm: set
unsigned __int128 wide_sum(unsigned __int128 first, unsigned __int128 second) { return first + second; }

// asm: xorl %eax,%eax
int zero(void) { return 0; }

// asm: addq $-1,(%rdi)
// not-asm: mov
void count_in_memory(long *count) { if (--*count == 0) effect(); }

// not-asm: addq $-1,(%rdi)
long count_that_is_also_needed(long *count) {
    long left = --*count;
    if (left == 0) effect();
    return left;
}

// not-asm: test
void flags_of_shift(unsigned bits, unsigned *rest) { if ((*rest = bits >> 3) == 0) effect(); }

// asm: test
void shift_that_may_leave_the_flags(unsigned bits, int count, unsigned *rest) { if ((*rest = bits >> count) == 0) effect(); }

// asm: setbe
// not-asm: xorb
int not_above(double first, double second) { return !(first > second); }

// asm: sbbl
// not-asm: set
int mask_if_below(unsigned first, unsigned second) { return first < second ? -1 : 0; }
