// asm: 8(%rdi,%rsi,4),%eax
// not-asm: lea
int scaled_index(int *array, long index) { return array[index + 2]; }

// asm: leaq 5(%rdi,%rsi,8),%rax
long three_parts(long base, long index) { return base + index * 8 + 5; }

struct row { long first, second, third; };

// asm: (%rsi,%rsi,2)
// asm: ,8),%rax
// not-asm: imul
long element_of_24_bytes(struct row *rows, long index) { return rows[index].second; }

static int table[64];

// asm: table+12(%rip)
void constant_element(int value) { table[3] = value; }

int *exposed(void) { return table; }

// asm: subq
// not-asm: neg
char *backwards(char *end, unsigned long length) { return end - length; }
