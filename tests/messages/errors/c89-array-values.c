/* // flags: -std=c89
*/
struct text { char letters[5]; } make(void);
char whole[sizeof(0, make().letters) == 5 ? 1 : -1];

char *decayed(void)
{
    make().letters;
    return make().letters; /* // error: non-lvalue array // */
}
