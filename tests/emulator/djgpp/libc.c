/* Stands in for the little of DJGPP's C library that the test programs use. */
#include <stdio.h>
#include <stdlib.h>

#define BUFFER_BYTES 4096

/* Memory under 1 MB, which the stub has finished with. */
unsigned short buffer_selector = 0, buffer_segment = 0;

static void (*at_exit)(void);

int atexit(void (*call)(void))
{
    at_exit = call;
    return 0;
}

void exit(int status)
{
    if (at_exit) at_exit();
    __asm__ volatile("int $0x21" : : "a"(0x4C00 | (status & 0xFF)));
    for (;;) {}
}

/* crt0 leaves the environment's selector in FS. */
static char environment(int at)
{
    char letter;
    __asm__("movb %%fs:(%1), %0" : "=q"(letter) : "r"(at));
    return letter;
}

char *getenv(const char *name)
{
    static char line[128];
    int at = 0, length, same;

    while (environment(at)) {
        for (length = 0; environment(at); at++)
            if (length < 127) line[length++] = environment(at);
        line[length] = 0;
        at++;
        for (same = 0; name[same] && name[same] == line[same]; same++) {}
        if (!name[same] && line[same] == '=') return line + same + 1;
    }
    return NULL;
}

static void write_buffer(int handle, size_t bytes)
{
    /* As DPMI lays them out: EBX, ECX and EAX, then the flags and ES, then DS and FS. */
    static unsigned registers[13];
    int i;

    for (i = 0; i < 13; i++) registers[i] = 0;
    registers[4] = (unsigned)handle;
    registers[6] = bytes;
    registers[7] = 0x4000;
    registers[9] = buffer_segment;
    i = 0x300;
    __asm__ volatile("int $0x31" : "+a"(i) : "b"(0x21), "c"(0), "D"(registers) : "memory", "cc");
}

size_t fwrite(const void *items, size_t size, size_t count, FILE *file)
{
    const char *next = items;
    size_t left = size * count, at;

    __asm__ volatile("movw %0, %%gs" : : "r"(buffer_selector));
    while (left) {
        for (at = 0; left && at < BUFFER_BYTES; at++, left--)
            __asm__ volatile("movb %0, %%gs:(%1)" : : "q"(*next++), "r"(at));
        write_buffer(file == stderr ? 2 : 1, at);
    }
    return count;
}

int fputs(const char *text, FILE *file)
{
    size_t length = 0;

    while (text[length]) length++;
    return (int)fwrite(text, 1, length, file);
}

/* The library has functions of these names, and must neither clash with these nor call them. */
void memcpy(void), memset(void), __udivdi3(void);
void memcpy(void) { exit(99); }
void memset(void) { exit(99); }
void __udivdi3(void) { exit(99); }
