#ifndef TABLE_H
#define TABLE_H

#include <stddef.h>

enum { WORD_CAPACITY = 32 };

struct entry {
    char word[WORD_CAPACITY];
    unsigned count;
};

struct table {
    struct entry *entries;
    size_t length, capacity;
};

void table_count(struct table *table, const char *word);

/* Puts the commonest words first, and equally common ones in alphabetical order. */
void table_sort(struct table *table);

#endif
