volatile int sink;
static void increase(int *number) { ++*number; }
__attribute__((noipa)) void report(int value) {
    sink = value;
}

static inline void inner(int square, char why) {
    report(square + 1);
    sink = square;
}

static inline void outer(int side) {
    int area = side * side, next = area;
    increase(&next);
    inner(area, 'a');
    sink = side;
}

__attribute__((noipa)) void start(int size) {
    outer(size + 2);
    sink = size;
}

int main(void) {
    start(5);
    return 0;
}
