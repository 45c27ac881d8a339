// flags: -std=c2x
int variable;
constexpr int unset; // error: requires an initialized
constexpr int varying = variable; // error: not an integer constant expression // error: not constant
constexpr unsigned char narrow = 256; // warning: changes value // error: not representable
enum fixed : unsigned char { LAST = 255, PAST }; // error: outside the range
_BitInt(1) lonely; // error: at least 2
int number = nullptr; // error: incompatible types
struct twice { int a; };
struct twice { long a; }; // error: redefinition
void none();

void call(void)
{
    none(1); // error: too many arguments
}
int old(a) int a; { return a; } // warning: no old-style function definitions
