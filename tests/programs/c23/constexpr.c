// flags: -std=c2x
#include "check.h"

constexpr int count = 3 * 4;
constexpr double half = 0.5;
constexpr struct limits { int low, high; } limits = { -2, count };
constexpr int *nowhere = nullptr;
int table[count];
static double quarter = half * half;
enum { DOUBLED = count * 2 };
static_assert(count == 12);

int main(void)
{
    constexpr unsigned char local = 200;
    static int copy = local + limits.high;
    CHECK(sizeof table == 48 && quarter == 0.25 && DOUBLED == 24 && copy == 212 && !nowhere);
    CHECK(_Generic(&count, const int *: 1, default: 0) && *&limits.low == -2);
    switch (copy - 200) {
    case count: return 0;
    default: return 1;
    }
}
