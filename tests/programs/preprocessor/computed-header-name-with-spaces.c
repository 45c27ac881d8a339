/* The space before a macro's name is no part of the header's name. */
#include "check.h"
#define FOLDER sys/
#define FILE_NAME types.h
#define HEADER < FOLDER FILE_NAME >
#include HEADER

int main(void) { CHECK(sizeof(ssize_t) == 8); }
