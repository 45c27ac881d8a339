// A comment `//= COMMAND => TEXT` says what gdb shows when it has stopped at the line above.
#include <stdarg.h>
#include <stdbool.h>

enum colour { RED = -1, GREEN, BLUE = 7 };
enum { LIMIT = 99 };
typedef struct node {
    struct node *next;
    const char *name;
    unsigned flag : 1;
    int : 3;
    signed small : 5;
    enum colour colour;
    union {
        int whole;
        unsigned char bytes[4];
    };
} Node;
typedef int Quad __attribute__((vector_size(16)));
struct pair { int first; double second; };
struct large { long words[5]; };
struct __attribute__((scalar_storage_order("big-endian"))) wire { short port; };
struct opaque;

Node root = {0, "root", 1, -3, BLUE, {.whole = 0x01020304}};
static const volatile short table[2][3] = {{1, 2, 3}, {4, 5, 6}};
_Thread_local int per_thread = 17;
struct wire wire = {80};
struct opaque *handle;
volatile int sink;

static int twice(int n) { return 2 * n; }

static void scalars(void) {
    bool truth = true;
    char letter = 'q';
    unsigned long long big = 18446744073709551615u;
    __int128 huge = (__int128)1 << 100;
    float half = 0.5f;
    long double quarter = 0.25L;
    _Complex double turn = __builtin_complex(1.0, 2.0);
    Quad quad = {1, 2, 3, 4};
    int (*action)(int) = twice;
    _Alignas(128) int aligned = 5;
    sink = action(LIMIT) + table[sink & 1][1] + per_thread;
    //= print truth => true
    //= print letter => 113 'q'
    //= print big => 18446744073709551615
    //= print huge => 1267650600228229401496703205376
    //= print half + quarter => 0.75
    //= print turn => 1 + 2i
    //= print quad => {1, 2, 3, 4}
    //= whatis action => int (*)(int)
    //= print action(4) => 8
    //= print aligned => 5
    //= print (int)LIMIT => 99
    //= print table => {{1, 2, 3}, {4, 5, 6}}
    //= whatis table => const volatile short [2][3]
    //= print per_thread => 17
    //= print root.small => -3
    //= print root.flag => 1
    //= print root.colour => BLUE
    //= print root.bytes[0] + 0 => 4
    //= print *root.name@4 => "root"
    //= whatis root.next => struct node *
    //= print sizeof(Node) => 32
    //= print wire.port => 80
    //= whatis handle => struct opaque *
}

static void scopes(int depth) {
    static int calls = 40;
    int shadowed = 1;
    calls++;
    for (int i = 0; i < 1; i++) {
        int shadowed = 2;
        sink = shadowed + i;
        //= print shadowed => 2
        //= print i => 0
    }
    sink = ({
        long inner = depth + shadowed;
        sink = inner;
        //= print inner => 4
        calls;
    });
    sink = shadowed;
    //= print shadowed => 1
    //= print calls => 41
}

static void arrays(int rows, int columns, int (*given)[columns]) {
    int grid[rows][columns];
    for (int i = 0; i < rows * columns; i++)
        grid[i / columns][i % columns] = i;
    sink = grid[1][1] + given[0][0];
    //= print grid => {{0, 1, 2}, {3, 4, 5}}
    //= print sizeof grid => 24
    //= print *given => {7, 8, 9}
}

static void arguments(struct pair pair, struct large large, long a, long b, long c, long d, long e, char last, ...) {
    sink = pair.first + large.words[4] + a + b + c + d + e + last;
    //= print pair => {first = 1, second = 2.5}
    //= print large => {words = {1, 2, 3, 4, 5}}
    //= print last => 122 'z'
    //= whatis arguments => void (struct pair, struct large, long, long, long, long, long, char, ...)
}

static void nesting(int captured) {
    void inner(int own) {
        sink = own + captured;
        //= print own => 3
    }
    inner(3);
    sink = captured;
    //= print captured => 6
}

int main(void) {
    int given[2][3] = {{7, 8, 9}, {10, 11, 12}};
    scalars();
    scopes(3);
    arrays(2, 3, given);
    arguments((struct pair){1, 2.5}, (struct large){{1, 2, 3, 4, 5}}, 1, 2, 3, 4, 5, 'z');
    nesting(6);
}
