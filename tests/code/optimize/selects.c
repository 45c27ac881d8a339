// asm: cmov
// not-asm: j
int maximum(int a, int b) { if (a < b) a = b; return a; }

// not-asm: j
int absolute(int a) { if (a < 0) a = -a; return a; }

// asm: set
// not-asm: j
int flag(long a, long b) { if (a == b) return 1; return 0; }

// asm: minsd
double least(double a, double b) { return a < b ? a : b; }

// not-asm: cmov
int may_fault(int *p) { return p ? *p : 0; }

// not-asm: cmov
int may_trap(int a, int b) { return b ? a / b : 0; }

// not-asm: cmov
int predictable(int a, int b, int c) { if (__builtin_expect(a == 7, 0)) b = (b + c) ^ (c >> 2); return b; }

// not-asm: j
int is_digit(int c) { if (c >= '0' && c <= '9') return 5; return 12; }

// not-asm: j
void stores_either(int *p, int c, int a, int b) { if (c) *p = a; else *p = b; }

// not-asm: cmov
void stores_or_not(int *p, int c, int a) { if (c) *p = a; }

struct node { struct node *left, *right; int key; };

// not-asm: j
struct node *descends(struct node *n, int key) { return key < n->key ? n->left : n->right; }
