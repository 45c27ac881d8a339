// Each line that calls `see` is a stop, at which no variable may show a value that it does not have there.
volatile long sink;
struct span { int low, high; };
int numbers[24];

__attribute__((noipa)) void see(long value) {
    sink = value;
}

static int clamp(int value, struct span span) {
    see(value);
    if (value < span.low)
        value = span.low;
    else if (value > span.high)
        value = span.high;
    see(span.high);
    return value;
}

__attribute__((noipa)) long loops(int count, int step) {
    long total = 0;
    for (int i = 0; i < count; i++) {
        int next = i + 1;
        see(next);
        total += numbers[i] * step;
        see(total);
    }
    for (int k = 0; k < 3; k++) {
        int previous = step;
        step = step * 3 + k;
        see(previous);
    }
    int cleared = 0;
    for (; cleared < count; cleared++)
        numbers[cleared] = 0;
    see(total);
    return total;
}

__attribute__((noipa)) int branches(int key, char letter, double scale) {
    int kind = 0, unused = 7;
    if (key > 2) {
        kind = 1;
        unused = key;
        see(1);
    }
    scale *= 2;
    if (kind) {
        letter++;
        see(letter);
    } else {
        see(scale);
    }
    struct span span = {key, key + 3};
    key = clamp(key * key, span);
    see(key);
    return key + letter;
}

__attribute__((noipa)) int recursion(int left, int depth) {
    see(left);
    return left == 0 ? 0 : recursion(left - 1, depth + 1);
}

__attribute__((noipa)) long pressure(long a, long b, long c, long d, long e, long f, long g, long h) {
    for (int round = 0; round < 3; round++) {
        long old = a;
        a += b, b ^= c, c += d, d ^= e, e += f, f ^= g, g += h, h ^= old;
        see(a);
    }
    see(h);
    return a + b + c + d + e + f + g + h;
}

int main(void) {
    for (int i = 0; i < 24; i++)
        numbers[i] = i * i;
    sink = loops(5, 2);
    for (int key = 0; key < 5; key++)
        sink = branches(key, 'a', 1.5);
    sink = recursion(3, 10);
    sink = pressure(1, 2, 3, 4, 5, 6, 7, 8);
}
