void yes(void);

// asm: bt
void is_blank(int c) { if (c == ' ' || c == '\t' || c == '\n' || c == '\r') yes(); }

// not-asm: jmp *
int days(int month) {
    switch (month) {
    case 1: return 31; case 2: return 28; case 3: return 31; case 4: return 30; case 5: return 31; case 7: return 31;
    default: return -1;
    }
}

// asm: jmp *
int acts(int month) {
    switch (month) {
    case 1: return 31; case 2: yes(); case 3: return 31; case 4: return 30; case 5: return 33; case 7: return 35;
    default: return -1;
    }
}
