#include <stdlib.h>

#include "table.h"
#include "words.h"

int main(int argc, char **argv) {
    size_t limit = argc > 1 ? strtoul(argv[1], NULL, 10) : 10;
    struct table table = {0};
    char word[WORD_CAPACITY];
    while (read_word(stdin, word, sizeof word))
        table_count(&table, word);
    table_sort(&table);
    for (size_t i = 0; i < table.length && i < limit; i++)
        printf("%u %s\n", table.entries[i].count, table.entries[i].word);
    free(table.entries);
    return 0;
}
