void levels(int a)
{
    a /= 0; // warning: division by zero
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdiv-by-zero"
    a /= 0;
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wdiv-by-zero"
    a /= 0; // error: division by zero
#pragma GCC diagnostic pop
    a /= 0;
#pragma GCC diagnostic pop
    a /= 0; // warning: division by zero
}

_Pragma("GCC diagnostic warning \"-Wshadow\"")
int hide(int outer) { { int outer = 0; return outer; } } // warning: shadows a parameter
