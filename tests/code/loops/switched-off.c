// flags: -fno-tree-ch -fno-move-loop-invariants -fno-tree-scev-cprop -fno-peel-loops -fno-tree-vectorize -fno-ivopts -fno-reorder-blocks
int counter;

// loop-asm: counter
// asm: jmp
void count(const long *values) {
    for (; *values; values++) counter++;
}

// not-asm: memset
// not-asm: xmm
// asm: cmp
void clear(int *values) {
    for (int i = 0; i < 4; i++) values[i] = 0;
}
