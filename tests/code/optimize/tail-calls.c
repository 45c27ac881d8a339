int other(int), wide(long, long, long, long, long, long, long), takes(int *);

// asm: jmp other
int sibling(int x) { return other(x + 1); }

// asm: call other
int uses_the_result(int x) { return other(x) + 1; }

// asm: call takes
int passes_a_local(int x) { return takes(&x); }

// asm: call wide
int needs_more_stack(long x) { return wide(x, x, x, x, x, x, x); }

// asm: jmp wide
int reuses_its_stack(long a, long b, long c, long d, long e, long f, long g) { return wide(g, b, c, d, e, f, a); }

// not-asm: call
unsigned factorial(unsigned n) { return n ? n * factorial(n - 1) : 1; }
