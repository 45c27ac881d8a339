void counted(int, int); // error: prototype declaration
void counted(a) int a; {} // error: number of arguments

void atomic(int); // error: prototype declaration
void atomic(a)
    _Atomic int a; // error: argument 'a' doesn't match
{}

void asserted(a)
    int a;
    _Static_assert(1, ""); // error: expected declaration specifiers
{}

void declared_void();
declared_void() {} // warning: defaults to 'int' // warning: conflicting types
