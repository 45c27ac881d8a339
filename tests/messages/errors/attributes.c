extern int outside __attribute__((weakref("other"))); // error: must have static linkage
int number(void) __attribute__((returns_nonnull)); // error: not returning a pointer
enum __attribute__((mode(QI))) small { LARGE = 300 }; // error: mode too small
struct __attribute__((deprecated)) old { int a; };
struct parts { int kept, stale __attribute__((deprecated("use kept"))), gone __attribute__((unavailable)); };
struct old *holder; // warning: 'old' is deprecated

int use(struct parts *parts)
{
    int stale = parts->stale; // warning: 'stale' is deprecated: use kept
    return parts->kept + stale + parts->gone; // error: 'gone' is unavailable
}
