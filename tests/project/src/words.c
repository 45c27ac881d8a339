#include "words.h"

#include <ctype.h>

bool read_word(FILE *input, char *word, size_t capacity) {
    size_t length = 0;
    for (int c; (c = getc(input)) != EOF;) {
        if (isalpha(c)) {
            if (length + 1 < capacity)
                word[length++] = (char)tolower(c);
        } else if (length > 0) {
            break;
        }
    }
    word[length] = '\0';
    return length > 0;
}
