// flags: -Wall -Wextra
static const int constant = 1; // warning: defined but not used
static void helper(void) {} // warning: defined but not used
int set(int *);

int values(int used, int *pointer, int spare, // warning: unused parameter 'spare'
           int written, // warning: set but not used
           int excused __attribute__((unused)))
{
    typedef int local; // warning: locally defined but not used
    int stored, measured, cast; // warning: 'stored' set but not used
    stored = 1;
    written = 1;
    cast = 1;
    (void)cast;
    used == 1; // warning: has no effect
    *pointer++; // warning: computed is not used
    used ? set(pointer) : 0;
    return sizeof measured;
}

int uninitialized(int n)
{
    int first, passed, later, total;
    n += first; // warning: 'first' is used uninitialized
    set(&passed);
    total = passed;
    for (int i = 0; i < n; i++) {
        if (i > 0)
            total += later;
        later = i;
    }
    return total;
}

int only_typed(void)
{
    short sample;
    return _Generic(sample, short: 1);
}
