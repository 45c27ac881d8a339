# Prints the commonest words of standard input. Builds in the current directory.
top := $(dir $(lastword $(MAKEFILE_LIST)))
vpath %.c $(top)src

CFLAGS ?= -O2
override CFLAGS += -std=c11 -Wall -Wextra -Werror -fPIC
CPPFLAGS += -I$(top)include -MMD -MP
library := table.o words.o

all: wordcount wordcount-shared

wordcount: main.o libwords.a
	$(CC) $(LDFLAGS) -o $@ $^

wordcount-shared: main.o libwords.so
	$(CC) $(LDFLAGS) -o $@ $< -L. -lwords '-Wl,-rpath,$$ORIGIN'

libwords.a: $(library)
	$(AR) rcs $@ $^

libwords.so: $(library)
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$@ -o $@ $^

clean:
	$(RM) wordcount wordcount-shared libwords.* *.o *.d

.PHONY: all clean
-include $(wildcard *.d)
