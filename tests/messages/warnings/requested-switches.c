// flags: -Wswitch-enum -Wswitch-default
enum side { LEFT, RIGHT };

void pick(enum side side, int number)
{
    switch (side) { case LEFT: default: break; } // warning: 'RIGHT' not handled
    switch (side) { case LEFT: case RIGHT: default: break; }
    switch (number) { case 1: break; } // warning: missing default
}
