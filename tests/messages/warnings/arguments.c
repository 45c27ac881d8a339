// flags: -Wall -Wextra
#include <math.h>
#include <stdlib.h>
struct packet { int size; char bytes[4]; };
int steps[3] = { [0] = 1, [1] = 2,
                 [0] = 3 }; // warning: overwritten
void fill(int row[4]), copy(int row[4]);
void fill(int row[8]); // warning: was declared with 4
void copy(int row[4]);

double magnitudes(int i, double real, struct packet *packet)
{
    i = i++; // warning: may be undefined
    steps[0] = i++;
    if (packet->bytes) // warning: always evaluate as 'true'
        i = -1 << i; // warning: negative value
    real += abs(real); // warning: does not suit
    real += fabs(i); // warning: does not suit
    return abs(i) + fabs(real);
}
