#include "check.h"

#define INLINE static inline __attribute__((always_inline))
INLINE unsigned long most(void *p) { return __builtin_object_size(p, 0); }
INLINE unsigned long in_member(void *p) { return __builtin_object_size(p, 1); }
INLINE unsigned long least(void *p) { return __builtin_object_size(p, 2); }
INLINE unsigned long exact(void *p) { return __builtin_dynamic_object_size(p, 0); }

struct record { char name[8]; int number; char tail[4]; };
__attribute__((noipa, alloc_size(2))) static void *take(int tag, int size) { return __builtin_malloc(size + tag); }
volatile int five = 5;

int main(void) {
#ifdef __OPTIMIZE__
    struct record record, *unknown = take(99, five);
    char small[4], large[40];
    int n = five;
    CHECK(most(record.name + 2) == 14 && in_member(record.name + 2) == 6);
    CHECK(in_member(unknown->name) == 8 && in_member(unknown->tail) == -1ul);
    CHECK(__builtin_object_size(((struct record *)large)->tail, 1) == 28);
    char *either = five ? small + 1 : large;
    CHECK(most(either) == 40 && least(either) == 3 && exact(either) == 3);
    CHECK(most(take(0, 12)) == 12 && most(take(0, n)) == -1ul && exact(take(0, n)) == 5);
    char varying[n], *heap = __builtin_calloc(n, 3);
    CHECK(exact(varying + 1) == 4 && exact(heap + n) == 10 && exact(five ? heap : varying) == 15);
#endif
}
