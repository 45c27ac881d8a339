/* Fails unless `endbr64` stands at a function, at a label whose address is taken, and after a call that returns twice. */
#include <string.h>

static const void *return_address;

static int is_marked(const void *code) { return memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0; }

__attribute__((noipa, returns_twice)) static void resumable(void) { return_address = __builtin_return_address(0); }

int main(void) {
    void *volatile target = &&there;
    resumable();
    goto *target;
there:
    return !(is_marked(is_marked) && is_marked(target) && is_marked(return_address));
}
