// flags: -Wall -Wextra -Wfloat-equal
enum fruit { APPLE } fruit;
enum tool { HAMMER } tool;

int compare(int i, unsigned u, unsigned char byte, long wide, double real)
{
    int sum = i < u; // warning: different signedness
    sum += byte < u || (i & 7) < u || wide < u || u < 10 || i == 3u;
    sum += u >= 0; // warning: always true
    sum += sum ? i : u; // warning: changes signedness
    sum += sum ? 1 : u;
    sum += fruit == tool; // warning: comparison between
    fruit = tool; // warning: implicit conversion
    return sum + (real == 1.5); // warning: floating-point
}

int magnitudes(long wide, unsigned long limit)
{
    return (wide < 0 ? -wide : wide) < limit;
}
