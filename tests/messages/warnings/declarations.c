// flags: -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition
// flags: -Wnested-externs -Wredundant-decls
struct pair { int a, b; };
struct pair partial = { 1 }; // warning: missing initializer for field 'b'
struct pair zero = { 0 }, named = { .a = 1 };
int grid[2][2] = { 1, 2, 3, 4 }; // warning: missing braces
int cleared[2][2] = { 0 };
int vague(); // warning: isn't a prototype
const int constant(void); // warning: qualifiers ignored
int extern late; // warning: not at beginning
int declared(int);
int declared(int); // warning: redundant
int surprise(void) { return 0; } // warning: no previous prototype

int declared(a) int a; // warning: old-style function definition
{
    extern int elsewhere; // warning: nested extern
    int zero = a + elsewhere; // warning: shadows a global
    int surprise = zero;
    return surprise;
}

long main(void) { return 0; } // warning: return type of 'main'
