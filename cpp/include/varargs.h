#error "rucc does not implement <varargs.h>; use <stdarg.h>"
