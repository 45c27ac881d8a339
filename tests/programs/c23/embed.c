// flags: -std=c2x
#include "check.h"

static const unsigned char whole[] = {
#embed "embed.txt"
};
static const int widened[] = { -1,
#embed "embed.txt" limit(3) suffix(, -2)
};
static const char nothing[] = {
#embed "embed.txt" limit(0) if_empty(7)
};

int main(void)
{
    CHECK(sizeof whole == 11 && __builtin_memcmp(whole, "0123456789\n", 11) == 0);
    CHECK(sizeof widened == 20 && widened[1] == '0' && widened[3] == '2' && widened[4] == -2);
    CHECK(sizeof nothing == 1 && nothing[0] == 7);
#if __has_embed("embed.txt") != __STDC_EMBED_FOUND__ || __has_embed("absent.txt")
    return 1;
#endif
}
