// flags: -std=c11 -pedantic-errors
struct pair { int a, b; };
struct pair groups = { 1, 2, { 3 } }; // error: excess elements
char twice[4] = { "ab", "cd" }; // error: excess elements
char wrapped[] = ("ab"); // error: parenthesized string
_Atomic char atomic[] = "ab"; // error: cannot initialize
struct pair misspelled = { .c = 1 }; // error: no member named 'c'

void rows(int n)
{
    int grid[][n] = { { 1 } }; // error: variable-sized object
}
char endless[] = { [0x7ffffffffffffffe] = 1, 2 }; // error: too large
