// flags: -std=c2x
#include "check.h"

enum byte : unsigned char;
enum byte : unsigned char { LOW, HIGH = 255 };
enum flag : bool { OFF, ON };
enum wide : long { FAR = 1L << 40, NEXT };
struct packet { enum byte kind; enum flag flag : 1; };

int main(void)
{
    volatile enum byte byte = HIGH;
    byte++;
    CHECK(sizeof byte == 1 && byte == LOW && sizeof HIGH == 1 && sizeof(struct packet) == 2);
    CHECK(NEXT == (1L << 40) + 1 && _Generic(FAR, long: 1, default: 0) && _Generic(HIGH + 0, int: 1));
    struct packet packet = { HIGH, ON };
    CHECK(packet.kind == 255 && packet.flag == ON);
}
