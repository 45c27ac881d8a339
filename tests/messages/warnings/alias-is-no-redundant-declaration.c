// flags: -Wredundant-decls
int twice(void);
int twice(void); // warning: redundant redeclaration
int target(void) { return 0; }
int other_name(void);
int other_name(void) __attribute__((alias("target")));
