// flags: -Wall -Wextra -O2
#define IS_SET(p) ((p) != 0)
int function(void), table[4];
__attribute__((weak)) int optional(void);

int grouping(int a, int b, int c)
{
    if (a = b) c++; // warning: assignment used as truth value
    if ((a = c)) c++;
    c += a && b || c; // warning: around '&&'
    c += (a && b) || c;
    c += a & b == c; // warning: around '=='
    c += a << b + 1; // warning: around '+'
    c += a < b < c; // warning: mathematical meaning
    c += !a == b; // warning: logical not
    c += !a == !b;
    c += a == a; // warning: self-comparison
    return a | (b & c) | c;
}

int addresses(const char *text, char letter)
{
    if (function) letter++; // warning: always evaluate as 'true'
    if (optional || IS_SET(table)) letter++;
    if (text == "yes") letter++; // warning: string literal
    return table[letter]; // warning: has type 'char'
}

int *bounds(void)
{
    table[4] = 1; // warning: outside array bounds
    return &table[4];
}

int *escape(void)
{
    int local[2] = { 1, 2 };
    return local + 1; // warning: address of local variable
}

unsigned long sizes(int list[8], long *pointer)
{
    unsigned long sum = sizeof list; // warning: array function parameter
    sum += sizeof pointer / sizeof *pointer; // warning: size of a pointer
    __builtin_memset(pointer, 0, sizeof pointer); // warning: size is that of the pointer
    __builtin_memset(pointer, 8, 0); // warning: transposed
    __builtin_memset(pointer, 0, sizeof *pointer);
    return sum + sizeof table / sizeof *table;
}
