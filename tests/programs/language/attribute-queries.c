#include "check.h"

struct __attribute__((packed)) tight { char c; int i; };
struct __attribute__((copy((struct tight *)0))) alike { char c; int i; };
struct holder { int member __attribute__((aligned(32))); };
__attribute__((cold, nonnull(2), section(".text.other"))) void model(void *, void *);
__attribute__((copy(model))) void follower(void *, void *);
typedef int raised __attribute__((aligned(16)));
typedef int raised;

int main(void)
{
    CHECK(sizeof(struct alike) == 5 && _Alignof(raised) == 16);
    CHECK(__builtin_has_attribute(struct tight, packed) && !__builtin_has_attribute(struct holder, packed));
    CHECK(__builtin_has_attribute(((struct holder *)0)->member, aligned(32)));
    CHECK(!__builtin_has_attribute(((struct holder *)0)->member, aligned(8)));
    CHECK(__builtin_has_attribute(follower, cold) && !__builtin_has_attribute(follower, hot));
    CHECK(__builtin_has_attribute(follower, nonnull(2)) && !__builtin_has_attribute(follower, nonnull(1)));
    CHECK(__builtin_has_attribute(model, section(".text.other")));
}
