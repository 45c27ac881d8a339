// flags: -mms-bitfields -fsso-struct=big-endian -funsigned-bitfields -fsingle-precision-constant
// flags: -ftrivial-auto-var-init=pattern -w
#include "check.h"

struct microsoft { char a : 1; int b : 1; };
struct __attribute__((gcc_struct)) plain { char a : 1; int b : 1; };
union order { short value; char bytes[2]; };

int main(void) {
    unsigned unset;
    CHECK(unset == 0xfefefefe && sizeof 0.5 == sizeof(float));
    CHECK(sizeof(struct microsoft) == 8 && sizeof(struct plain) == 4);
    volatile struct plain plain = {1, 1};
    volatile union order order = {0x102};
    CHECK(plain.a == 1 && order.bytes[0] == 1);
}
