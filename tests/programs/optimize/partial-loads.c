#include "check.h"
#define OPAQUE __attribute__((noipa))

struct stack { int top, limit; struct stack *next; };

OPAQUE void grow(struct stack *s) { s->limit *= 2; s->top += 100; }
OPAQUE int push(struct stack *s) { if (s->top == s->limit) grow(s); return ++s->top; }

OPAQUE int last_top(struct stack *s) {
    if (s->top < 0) return -1;
    while (s->next && s->top) s = s->next;
    return s->top;
}

OPAQUE int counts(int *total, int *other, int n) {
    for (int i = 0; i < n; i++) { *total += i; if (i == 2) *other = 50; }
    return *total;
}

int main(void) {
    struct stack s = {0, 1}, t = {7, 0, &s};
    CHECK(push(&s) == 1);
    CHECK(push(&s) == 102);
    CHECK(last_top(&t) == 102);
    int total = 0;
    CHECK(counts(&total, &total, 5) == 57);
}
