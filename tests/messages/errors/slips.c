struct point { int x; } origin;
int scale(int value, int by);
int ended(void);
{ return 1; } // error: expected identifier or '('
<<<<<<< ours // error: conflict marker
int ours;

int slips(void)
{
    int row[2];
    row = { 1, 2 }; // error: can only initialize a declaration
    scale(1); // error: expected 2, have 1
    return origin->x + 1”; // error: did you mean to use '.'? // error: only straight quotes
    return 0; // error: at end of input
