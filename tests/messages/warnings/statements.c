// flags: -Wall -Wextra
enum colour { RED, GREEN, BLUE };
void work(void);

void shapes(int a, int b, enum colour colour)
{
    if (a); // warning: empty body
    if (a) // warning: ambiguous 'else'
        if (b) work(); else work();
    if (a) {
        if (b) work(); else work();
    }
    while (b--) // warning: does not guard
        work();
        work();
    if (a)
        work();
    work();
    switch (colour) { // warning: 'BLUE' not handled
    case RED: case GREEN: break;
    case 7: break; // warning: not in enumerated type
    }
    switch (colour) {
    case RED: default: break;
    }
}
