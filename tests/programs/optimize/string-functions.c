#include "check.h"
#include <stdio.h>
#include <string.h>

int main(void) {
    char text[16];
    CHECK(stpcpy(text, "ab") == text + 2 && strcat(text, "cd") == text && strncat(text, "efg", 2) == text);
    CHECK(strcmp(strncat(text, "!", 5), "abcdef!") == 0);
    CHECK(memcmp(strncpy(text, "x", 4), "x\0\0\0ef", 6) == 0 && memcmp(strncpy(text, "long", 2), "lo\0", 3) == 0);
    CHECK(sprintf(text, "%s", "100%") == 4 && sprintf(text + 4, "!") == 1 && strcmp(text, "100%!") == 0);
    const char *word = "banana";
    CHECK(strspn(word, "ab") == 2 && strcspn(word, "xyz") == 6 && strnlen(word, 4) == 4);
    CHECK(strpbrk(word, "nx") == word + 2 && !strpbrk(word, "x") && strstr(word, "nan") == word + 2 && !strstr(word, "ab"));
}
