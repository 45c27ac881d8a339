void work(int);

static int small(int x) { return x * 3 + 1; }
__attribute__((noinline)) static int barred(int x) { return x * 5; }
static void large(int x) { work(x); work(x + 1); work(x + 2); work(x + 3); work(x + 4); work(x + 5); work(x + 6); work(x + 7); work(x + 8); work(x + 9); work(x + 10); work(x + 11); work(x + 12); work(x + 13); work(x + 14); work(x + 15); }

// not-asm: small
int calls_small(int x) { return small(x) + small(x + 2); }

// asm: barred
int calls_barred(int x) { return barred(x); }

// asm: large
void calls_large(int x) { large(x); large(x * 7); }

// not-asm: barred
void drops_a_pure_call(int x) { barred(x); }

static void fails(int depth);
__attribute__((noinline)) static void reports(int depth) { work(depth); fails(depth - 1); }
__attribute__((noinline)) static void fails(int depth) { if (depth) reports(depth); __builtin_abort(); }

// not-asm: work
void knows_what_never_returns(int x) { reports(x); work(1); }
