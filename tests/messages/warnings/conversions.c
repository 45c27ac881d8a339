// flags: -Wconversion -Wcast-qual -Wwrite-strings
void convert(long wide, int i, unsigned char byte, double real, const char *text)
{
    i = wide; // warning: may change value
    i = wide & 0xffff;
    byte = byte + 1;
    unsigned u = i; // warning: may change the sign
    u = byte;
    i = real; // warning: may change value
    real = i;
    char *writable = (char *)text; // warning: discards 'const'
    writable = "literal"; // warning: discards 'const'
    const void *kept = (const void *)text;
}
