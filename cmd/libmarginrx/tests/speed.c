/*
 * The C side of BenchmarkThroughC. It loads a model and samples from the files
 * named, and then for each 'h' or 's' on standard input makes one pass of hard or
 * soft decisions, in blocks of 4096, and prints the nanoseconds that took.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <marginrx.h>

enum { BLOCK = 4096, SYMBOLS = 16 * BLOCK, MAX_BITS = 8, MAX_MODEL = 1 << 20 };

static size_t read_file(void *dst, size_t size, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(1);
    }
    size = fread(dst, 1, size, file);
    fclose(file);
    return size;
}

static long long nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char **argv)
{
    /* Aligned as Go's allocator aligns large buffers. */
    static _Alignas(4096) float samples[2 * SYMBOLS], soft[MAX_BITS * BLOCK];
    static _Alignas(4096) uint16_t symbols[BLOCK];
    static char model[MAX_MODEL];
    marginrx_receiver rx;
    if (argc != 3 || read_file(samples, sizeof samples, argv[2]) != sizeof samples ||
        marginrx_load(&rx, model, read_file(model, sizeof model, argv[1]), NULL, 0) != MARGINRX_OK)
        return 1;

    for (int work; (work = getchar()) != EOF;) {
        long long start = nanoseconds();
        for (const float *block = samples; block < samples + 2 * SYMBOLS; block += 2 * BLOCK) {
            ptrdiff_t done = work == 'h' ? marginrx_decode(rx, symbols, BLOCK, block, 2 * BLOCK)
                                         : marginrx_soft(rx, soft, MAX_BITS * BLOCK, block, 2 * BLOCK);
            if (done != BLOCK)
                return 1;
        }
        printf("%lld\n", nanoseconds() - start);
        fflush(stdout);
    }
    return 0;
}
