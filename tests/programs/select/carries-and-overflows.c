#include "check.h"

#define OPAQUE __attribute__((noipa))
typedef unsigned long word;

OPAQUE word end_around_sum(word a, word b) { word sum = a + b; return sum + (sum < a); }
OPAQUE word saturating_sum(word a, word b) { word sum = a + b; return sum < b ? -1 : sum; }
OPAQUE word saturating_difference(word a, word b) { word difference = a - b; return a >= b ? difference : 0; }
OPAQUE word borrow_mask(word a, word b) { return -(word)(a < b); }
OPAQUE word less_borrow(word a, word b, word c) { return c - (a > b); }
OPAQUE int checked_sum(int a, int b) { int sum; return __builtin_add_overflow(a, b, &sum) ? 0 : sum; }
OPAQUE int checked_negation(int a) { int result; return __builtin_sub_overflow(0, a, &result) ? 1 : result; }
OPAQUE word checked_product(word a, word b) { word product; return __builtin_mul_overflow(a, b, &product) ? 0 : product; }
OPAQUE long quotient_and_remainder(long a, long b) { return a / b * 1000 + a % b; }
OPAQUE int sign_of_wrapped_sum(unsigned a, unsigned b) { return (int)(a + b) > 0; }

int main(void) {
    CHECK(end_around_sum(-1, 5) == 5 && end_around_sum(1, 5) == 6);
    CHECK(saturating_sum(-2, 5) == -1ul && saturating_sum(2, 5) == 7);
    CHECK(saturating_difference(2, 5) == 0 && saturating_difference(5, 2) == 3);
    CHECK(borrow_mask(1, 2) == -1ul && borrow_mask(2, 2) == 0);
    CHECK(less_borrow(3, 2, 10) == 9 && less_borrow(2, 2, 10) == 10);
    CHECK(checked_sum(0x7fffffff, 1) == 0 && checked_sum(-5, 1) == -4);
    CHECK(checked_negation(-0x7fffffff - 1) == 1 && checked_negation(7) == -7);
    CHECK(checked_product(1ul << 32, 3ul << 32) == 0 && checked_product(1ul << 31, 1ul << 32) == 1ul << 63);
    CHECK(quotient_and_remainder(-47, 5) == -9002);
    CHECK(!sign_of_wrapped_sum(0x7fffffff, 1) && sign_of_wrapped_sum(0x80000000, 0x80000001));
    return 0;
}
