int first // error: expected ';'
int second;
struct point { int x, y; }
int third; // error: expected ';', identifier or '('

int sum(struct point p)
{
    int a = 1 + ; // error: expected expression
    if (p.x +) // error: expected expression
        return missing; // error: undeclared
    else
        return missing + first + second + third;
}

void labels(void)
{
    __label__ gone;
    auto int inner(void); // error: declared but never defined
    goto gone; // error: used but not defined
}
