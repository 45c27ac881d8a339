struct shape { int width, height; };
int counter;
unsinged total; // error: did you mean 'unsigned'?
uint32_t mask; // error: '#include <stdint.h>'

int area(struct shape *shape)
{
    conuter++; // error: did you mean 'counter'?
    void *none = NULL; // error: '#include <stddef.h>'
    aera(shape); // warning: did you mean 'area'?
    return shape->heigth; // error: did you mean 'height'?
}
