#include <stddef.h>

typedef struct file FILE;

#define stdout ((FILE *)1)
#define stderr ((FILE *)2)

size_t fwrite(const void *items, size_t size, size_t count, FILE *file);
int fputs(const char *text, FILE *file);
