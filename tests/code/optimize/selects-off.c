// flags: -fno-if-conversion

// not-asm: cmov
int maximum(int a, int b) { if (a < b) a = b; return a; }
