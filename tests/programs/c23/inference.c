// flags: -std=c2x
#include "check.h"

#define HAS_TYPE(value, type) _Generic(value, type: 1, default: 0)
static auto outer = 1.5f;

int main(void)
{
    const int fixed = 3;
    int list[4] = { 1, 2, 3, 4 };
    auto copy = fixed;
    auto first = list;
    const auto wide = 1L;
    auto int old_style = 2;
    typeof(fixed) same = 4;
    typeof_unqual(fixed) plain = same;
    typeof(list) other;
    typeof(int *) a = list, b = a + 1;
    CHECK(HAS_TYPE(&copy, int *) && HAS_TYPE(&first, int **) && HAS_TYPE(&wide, const long *));
    CHECK(HAS_TYPE(outer, float) && HAS_TYPE(&same, const int *) && HAS_TYPE(&plain, int *));
    CHECK(sizeof other == 16 && *b == old_style && first[3] == plain);
    typeof(copy++) unevaluated = copy;
    CHECK(unevaluated == 3);
}
