// flags: -Wsign-compare
unsigned width(int kind, unsigned given, int signed_width) {
    if (kind < 0)
        return kind ? signed_width : given; // warning: changes signedness
    return given ? given
                 : kind == 1 ? 1 : kind == 2 ? 2 : kind == 3 ? 3 : kind == 4 ? 4 : kind == 5 ? 5 : kind == 6 ? 6
                 : kind == 7 ? 7 : kind == 8 ? 8 : kind == 9 ? 9 : kind == 10 ? 10 : kind == 11 ? 11 : 0;
}
