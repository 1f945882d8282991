/* Counting the checks of a test program. */
#include <stdio.h>

static int passed, failed;
#define CHECK(condition) \
    ((condition) ? (void)passed++ : (void)(failed++, printf("%s:%d: %s\n", __FILE__, __LINE__, #condition)))

/* Returns the program's exit status. */
static int report(void)
{
    printf("%d passed, %d failed\n", passed, failed);
    return failed != 0;
}
