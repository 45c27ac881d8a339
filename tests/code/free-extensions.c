// not-asm: movl %e
unsigned long widened_sum(unsigned *value, unsigned addend) { return *value * 100u; }

// asm: movzbl (%rdi),%eax
// not-asm: %al
unsigned long byte_load(unsigned char *byte) { return *byte; }

// asm: movswq (%rdi),%rax
long signed_load(short *half) { return *half; }

// not-asm: and
unsigned masked_count(unsigned value, unsigned count) { return value << (count & 31); }
