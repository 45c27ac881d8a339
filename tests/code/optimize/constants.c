void gone(void);
void kept(void);

// not-asm: gone
int through_a_loop(int n) { int flag = 0; for (int i = 0; i < n; i++) if (flag) { gone(); flag = 1; } return flag; }

// not-asm: gone
void by_range(unsigned char c, int x) { if (c > 255) gone(); if (x > 10 && x < 5) gone(); }

// not-asm: gone
void by_bits(unsigned x) { if (((x << 3) | 1) & 6) gone(); }

// not-asm: gone
void signed_sum(int x) { if (x + 1 < x) gone(); }

// asm: kept
void unsigned_sum(unsigned x) { if (x + 1 < x) kept(); }

// asm: kept
void may_be_nan(double x) { if (x != x) kept(); }

static const int table[] = {3, 5, 7};

// asm: $7
// not-asm: table
int from_a_table(void) { return table[2]; }

// not-asm: gone
// not-asm: cmp
void assumes(int n) { if (n > 3) __builtin_unreachable(); if (n > 10) gone(); }

// not-asm: gone
void same_length(const char *s) { if (__builtin_strlen(s) != __builtin_strlen(s)) gone(); }

// asm: kept
void changed_length(char *s) { unsigned long n = __builtin_strlen(s); s[1] = 0; if (__builtin_strlen(s) != n) kept(); }
