#ifndef NULL
#define NULL ((void *)0)
typedef unsigned size_t;
#endif
