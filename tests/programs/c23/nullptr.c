// flags: -std=c2x
#include "check.h"
#include <stdarg.h>
#include <stddef.h>

static int count_until_null(...)
{
    va_list list;
    va_start(list);
    int count = 0;
    while (va_arg(list, char *))
        count++;
    va_end(list);
    return count;
}

static nullptr_t pass(nullptr_t null) { return null; }

int main(void)
{
    int *pointer = nullptr, (*function)(void) = pass(nullptr);
    bool truth = nullptr;
    CHECK(!pointer && function == nullptr && !truth && sizeof nullptr == 8 && nullptr == 0);
    CHECK(_Generic(nullptr, nullptr_t: 1, void *: 0) && _Generic(truth ? pointer : nullptr, int *: 1));
    CHECK(count_until_null("a", "b", nullptr) == 2);
}
