#include <stddef.h>

int atexit(void (*call)(void));
void exit(int status);
char *getenv(const char *name);
