#ifndef WORDS_H
#define WORDS_H

#include <stdbool.h>
#include <stdio.h>

/* Reads the next run of letters in lower case, cut to fit. Returns false at the end of the input. */
bool read_word(FILE *input, char *word, size_t capacity);

#endif
