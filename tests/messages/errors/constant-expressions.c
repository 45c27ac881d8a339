// flags: -std=c11 -pedantic-errors -fwrapv -Wno-div-by-zero
#include <stddef.h>
int table[4];
int *volatile pointer;
enum { SKIPPED = 0 ? 1 / 0 : 2 };
enum { WRAPPED = 2147483647 + 1 }; // warning: integer overflow // error: overflow in constant expression
enum {
    FOLDED =
        (int)(size_t)&((char *)0)[3] // error: not an integer constant expression
};
int variable_start = sizeof table + (long)pointer; // error: not constant
int from_null = NULL; // error: makes integer from pointer
static int measured(void); // error: used but never defined
static int only_typed(void);

int lengths(int n)
{
    static int (*fine)[n] = (int (*)[n])table;
    static int (*stepped)[n] = (int (*)[n++])table; // error: not constant
    return sizeof(char[measured()]) + sizeof only_typed() + (fine == stepped);
}
