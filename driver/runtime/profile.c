/* Adds the counters of a program or shared library to its .gcda files. The driver compiles it into each. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)

enum { HEADER_WORDS = 4, SUMMARY_TAG = 0xa1000000, COUNTERS_TAG = 0x01a10000 };

/* What cc1 writes for each translation unit. */
struct unit {
    /* Only makes a link without this runtime fail. */
    void (*flush)(void);
    const char *path;
    uint64_t *counters;
    /* The file with all counts zero. */
    const uint32_t *blank;
    size_t size;
};

extern const struct unit __start_rucc_profile_1[] __attribute__((weak));
extern const struct unit __stop_rucc_profile_1[] __attribute__((weak));

#define FOR_EACH_UNIT(u) for (const struct unit *u = __start_rucc_profile_1; u != __stop_rucc_profile_1; u++)
/* A record is a tag, a length in bytes, and the contents. */
#define FOR_EACH_RECORD(at, u) for (size_t at = HEADER_WORDS; u->blank[at]; at += 2 + u->blank[at + 1] / 4)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static size_t counter_count(const struct unit *unit)
{
    size_t count = 0;
    FOR_EACH_RECORD(at, unit)
        if (unit->blank[at] == COUNTERS_TAG)
            count += unit->blank[at + 1] / 8;
    return count;
}

/* Whether the file differs from the blank one in its counts alone. */
static int is_same_unit(const struct unit *unit, const uint32_t *file)
{
    FOR_EACH_RECORD(at, unit) {
        int holds_counts = unit->blank[at] == COUNTERS_TAG || unit->blank[at] == SUMMARY_TAG;
        if (memcmp(file + at, unit->blank + at, 8 + (holds_counts ? 0 : unit->blank[at + 1])))
            return 0;
    }
    return !memcmp(file, unit->blank, 4 * HEADER_WORDS);
}

/* Moves the unit's counts into the file. */
static void add_counts(const struct unit *unit, uint32_t *file, uint64_t largest)
{
    uint64_t *counter = unit->counters;
    FOR_EACH_RECORD(at, unit) {
        uint32_t *contents = file + at + 2;
        if (file[at] == SUMMARY_TAG) {
            contents[0]++;
            contents[1] = largest + contents[1] > UINT32_MAX ? UINT32_MAX : largest + contents[1];
        } else if (file[at] == COUNTERS_TAG) {
            for (size_t word = 0; word < file[at + 1] / 4; word += 2) {
                uint64_t sum;
                memcpy(&sum, contents + word, sizeof sum);
                sum += __atomic_exchange_n(counter++, 0, __ATOMIC_RELAXED);
                memcpy(contents + word, &sum, sizeof sum);
            }
        }
    }
}

/* GCOV_PREFIX_STRIP drops leading directories, and GCOV_PREFIX goes in their place. */
static int relocate(char path[PATH_MAX], const char *original)
{
    const char *prefix = secure_getenv("GCOV_PREFIX"), *strip = secure_getenv("GCOV_PREFIX_STRIP");
    int stripped = strip ? atoi(strip) : 0;
    for (int level = 0; level < stripped && strchr(original + 1, '/'); level++)
        original = strchr(original + 1, '/');
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s%s", prefix ? prefix : stripped > 0 ? "." : "", original) < PATH_MAX;
}

static int open_locked(char *path)
{
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == ENOENT) {
        for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = 0;
            mkdir(path, 0777);
        }
        descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    }
    while (descriptor >= 0 && flock(descriptor, LOCK_EX) && errno == EINTR)
        continue;
    return descriptor;
}

static int update_file(const struct unit *unit, int descriptor, const char *path, uint64_t largest)
{
    uint32_t *file = malloc(unit->size + 1);
    ssize_t size = file ? pread(descriptor, file, unit->size + 1, 0) : -1;
    if (size >= 0) {
        if ((size_t)size != unit->size || !is_same_unit(unit, file)) {
            if (size > 0)
                dprintf(STDERR_FILENO, "profiling: replacing %s, which is damaged or from another build\n", path);
            memcpy(file, unit->blank, unit->size);
        }
        add_counts(unit, file, largest);
        errno = ENOSPC;
        size = pwrite(descriptor, file, unit->size, 0);
    }
    free(file);
    return (size_t)size == unit->size && !ftruncate(descriptor, size);
}

/* Priority 0 runs after the program's own destructors. */
__attribute__((destructor(0))) void __rucc_profile_flush_1(void)
{
    int saved_errno = errno;
    uint64_t largest = 0;
    pthread_mutex_lock(&lock);
    FOR_EACH_UNIT(unit)
        for (size_t index = counter_count(unit); index--;)
            largest = unit->counters[index] > largest ? unit->counters[index] : largest;
    FOR_EACH_UNIT(unit) {
        char path[PATH_MAX];
        int descriptor = relocate(path, unit->path) ? open_locked(path) : -1;
        if (descriptor < 0 || !update_file(unit, descriptor, path, largest))
            dprintf(STDERR_FILENO, "profiling: cannot update %s: %m\n", path);
        if (descriptor >= 0)
            close(descriptor);
    }
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

void __gcov_dump(void)
{
    __rucc_profile_flush_1();
}

void __gcov_reset(void)
{
    FOR_EACH_UNIT(unit)
        memset(unit->counters, 0, counter_count(unit) * sizeof *unit->counters);
}

/* The parent reports what ran before the fork. */
static void start_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    __gcov_reset();
}

__attribute__((constructor(0))) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_child);
}
