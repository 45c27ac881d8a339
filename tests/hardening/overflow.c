/* Copies its second argument into a 16-byte buffer, in the way that the first one names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WAY(name) __attribute__((noipa)) static void name(const char *text)

static volatile int size = 16;

WAY(use) {}
WAY(array) { char buffer[16]; use(strcpy(buffer, text)); }
WAY(scalar) { __int128 buffer; use(strcpy((char *)&buffer, text)); }
__attribute__((stack_protect)) WAY(marked) { char buffer[16]; use(strcpy(buffer, text)); }
WAY(formatted) { char buffer[16]; sprintf(buffer, "%s%s", text, ""); use(buffer); }
WAY(counted) { char buffer[20]; use(memcpy(buffer + 4, text, strlen(text) + 1)); }
WAY(member) { struct { char name[16], rest[100]; } record; use(strcpy(record.name, text)); }
WAY(heap) { use(strcpy(malloc(16), text)); }
WAY(sized_heap) { use(strcpy(malloc(size), text)); }
WAY(sized_array) { char buffer[size]; use(strcpy(buffer, text)); }

void never_called(void) {}

int main(int count, char **arguments) {
    static const struct { const char *name; void (*copy)(const char *); } ways[] = {
        {"array", array}, {"scalar", scalar}, {"marked", marked}, {"sprintf", formatted}, {"memcpy", counted},
        {"member", member}, {"heap", heap}, {"sized-heap", sized_heap}, {"sized-array", sized_array},
    };
    for (int i = 0; i < sizeof ways / sizeof *ways; i++)
        if (strcmp(ways[i].name, arguments[1]) == 0) return ways[i].copy(arguments[2]), 0;
    return 1;
}
