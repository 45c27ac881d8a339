// flags: -Wall -Werror -w
int check(void) { int unused; return 1 / 0; }
