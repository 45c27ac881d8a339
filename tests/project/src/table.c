#include "table.h"

#include <stdlib.h>
#include <string.h>

void table_count(struct table *table, const char *word) {
    for (size_t i = 0; i < table->length; i++) {
        if (strcmp(table->entries[i].word, word) == 0) {
            table->entries[i].count++;
            return;
        }
    }
    if (table->length == table->capacity) {
        table->capacity = table->capacity ? 2 * table->capacity : 4;
        table->entries = realloc(table->entries, table->capacity * sizeof *table->entries);
        if (!table->entries)
            abort();
    }
    struct entry *entry = &table->entries[table->length++];
    *entry = (struct entry){.count = 1};
    strncat(entry->word, word, WORD_CAPACITY - 1);
}

static int compare(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return strcmp(a->word, b->word);
}

void table_sort(struct table *table) {
    if (table->length > 0)
        qsort(table->entries, table->length, sizeof *table->entries, compare);
}
