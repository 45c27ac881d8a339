/* Runs a frame larger than its stack, which has a guard page and then usable memory below it. */
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096 };

static volatile int size = 20 * PAGE;

static void finish(const char *line) { _exit(write(1, line, 7) != 7); }
static void caught(int signal) { finish("caught\n"); }
__attribute__((noipa)) static void use(char *buffer) { finish("jumped\n"); }
static void fixed(void) { char buffer[20 * PAGE]; use(buffer); }
static void varying(void) { char buffer[size]; use(buffer); }

int main(int count, char **arguments) {
    static char handler_stack[16 * PAGE];
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = caught, .sa_flags = SA_ONSTACK}, 0);
    char *memory = mmap(0, 64 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + 55 * PAGE, PAGE, PROT_NONE);
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = memory + 56 * PAGE, .ss_size = 8 * PAGE};
    makecontext(&context, strcmp(arguments[1], "fixed") == 0 ? fixed : varying, 0);
    return setcontext(&context);
}
