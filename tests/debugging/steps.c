volatile int sink;

static int magnitude(int n)
{
    if (n < 0)
        return -n;
    return n;
}

int main(void)
{
    int total = 0;
    for (int i = -1; i < 1; i++) {
        if (i) {
            total += magnitude(i);
        } else {
            total++;
        }
    }
    while (total) {
        if (--total)
            continue;
        sink = total;
    }
    return 0;
}
