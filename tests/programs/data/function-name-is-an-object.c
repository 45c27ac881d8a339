#include "check.h"
#include <string.h>

int main(void) {
    static const char *const kept = __func__;
    const char *volatile literal = "main";
    CHECK(kept == __func__ && kept != literal && sizeof __func__ == 5 && !strcmp(__FUNCTION__, literal));
    CHECK(!strcmp(__builtin_FUNCTION(), "main"));
}
