#include "check.h"

struct __attribute__((packed)) spread { char before; unsigned low : 3; long middle : 63; __int128 high : 125; char after; };
struct __attribute__((scalar_storage_order("big-endian"))) header { unsigned version : 4, length : 12; short ports[2]; };
static struct header fixed = {4, 0x123, {0x5678, 1}};

int main(void) {
    struct spread s = {1, 7, -2, (__int128)1 << 120, 2};
    CHECK((s.low += 2) == 1 && s.middle-- == -2 && s.middle == -3);
    CHECK(s.before == 1 && s.high >> 120 == 1 && s.after == 2);
    struct header local = {.version = 4, .ports = {0x5678, 1}};
    local.length = fixed.length;
    CHECK(!__builtin_memcmp((void *)&fixed, "\x41\x23\x56\x78\0\1", 6));
    CHECK(!__builtin_memcmp((void *)&local, "\x41\x23\x56\x78\0\1", 6));
    CHECK(local.ports[0] == 0x5678);
}
