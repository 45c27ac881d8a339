// flags: -Wall -Werror -Wno-error=unused-variable -Wno-parentheses
int check(int a, int b)
{
    int unused; // warning: unused variable
    if (a = b)
        return 1 / 0; // error: division by zero
    return 0;
}
