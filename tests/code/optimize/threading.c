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
    for (int i = 0; i < a; i++) *p = i;
    if (state == 77) third();
}
