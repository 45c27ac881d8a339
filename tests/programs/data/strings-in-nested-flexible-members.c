#include "check.h"

struct text { int length; char bytes[]; };
struct { int tag; struct text text; } tagged = {1, {9, "overflows"}};
int after = 7;

int main(void) { CHECK(__builtin_strcmp(tagged.text.bytes, "overflows") == 0 && after == 7); }
