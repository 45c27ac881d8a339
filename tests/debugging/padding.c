// `x` leaves its register for `result` just before the no-ops that align the loop.
__attribute__((noipa)) double power(double x, int count) {
    double result = 1;
    do
        result *= x;
    while (--count);
    return result;
}

int main(void) {
    return power(1.5, 2) != 2.25;
}
