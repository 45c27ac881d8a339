// flags: -Werror=unused-parameter
int check(int a) // error: unused parameter
{
    return 1 / 0; // warning: division by zero
}
