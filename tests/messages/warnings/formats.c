// flags: -Wall -Wformat=2
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
void report(int level, const char *format, ...) __attribute__((format(printf, 2, 3)));

void print(int i, long l, size_t size, uint64_t wide, float real, char *text, short *small)
{
    printf("%d %lu %zu %" PRIx64 " %f %-*.*s %p %c %hhd %m %%", i, l, size, wide, real, i, i, text, text, i, i);
    printf("%d", l); // warning: expects argument of type 'int'
    printf("%lld", l); // warning: expects argument of type 'long long int'
    printf("%s", i); // warning: expects argument of type 'char *'
    report(1, "%d %d", i); // warning: expects a matching 'int'
    report(1, "%d", i, i); // warning: too many arguments
    report(1, ""); // warning: zero-length
    printf(text); // warning: no format arguments
    printf(text, i); // warning: argument types not checked
    sscanf(text, "%d %*d %f %9[^]x] %hd %ms", &i, &real, text, small, &text);
    sscanf(text, "%d", i); // warning: expects argument of type 'int *'
    sscanf(text, "%lf", &real); // warning: expects argument of type 'double *'
    size = strlen(NULL); // warning: null where non-null expected
}
