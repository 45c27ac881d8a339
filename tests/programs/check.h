/* Ends the program, naming the line, unless the condition holds. */
#define CHECK(...) \
    ((__VA_ARGS__) ? (void)0 : (__builtin_printf("line %d: %s\n", __LINE__, #__VA_ARGS__), __builtin_exit(1)))
