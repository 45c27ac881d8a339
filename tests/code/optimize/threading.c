void first(void), second(void), third(void);

// not-asm: $77
void known_on_each_edge(int a) {
    int state;
    if (a) { first(); state = 77; } else { second(); state = 3; }
    if (state == 77) third();
}

// asm: $77
void too_much_to_copy(int a, volatile int *p) {
    int state;
    if (a) { first(); state = 77; } else { second(); state = 3; }
    p[0] = p[1]; p[2] = p[3]; p[4] = p[5]; p[6] = p[7]; p[8] = p[9]; p[10] = p[11];
    if (state == 77) third();
}
