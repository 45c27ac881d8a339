// asm: bswap
// not-asm: movzb
unsigned load_big(const unsigned char *p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }

// not-asm: bswap
// not-asm: movzb
unsigned load_little(const unsigned char *p) { return (unsigned)p[3] << 24 | p[2] << 16 | p[1] << 8 | p[0]; }

// asm: movzb
unsigned load_volatile(const volatile unsigned char *p) { return p[1] << 8 | p[0]; }

// asm: bswap
unsigned swap(unsigned x) { return x >> 24 | (x >> 8 & 0xff00) | (x << 8 & 0xff0000) | x << 24; }

// asm: bswap
// not-asm: movb
void store_big(unsigned char *p, unsigned x) { p[0] = x >> 24; p[1] = x >> 16; p[2] = x >> 8; p[3] = x; }

// asm: $67305985
void store_constants(char *p) { p[0] = 1; p[1] = 2; p[2] = 3; p[3] = 4; }

// asm: ro
unsigned rotate(unsigned x, int n) { return x << (n & 31) | x >> (-n & 31); }
