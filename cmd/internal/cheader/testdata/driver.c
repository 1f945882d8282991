/* Decodes the floats on standard input with model.h, and writes symbols, then soft bits. */
#include <stdio.h>

#include "model.h"

enum { MAX_VECTORS = 1 << 13 };

int main(void)
{
    static float samples[MAX_VECTORS * MODEL_DIM];
    static uint16_t symbols[MAX_VECTORS];
    size_t vectors = fread(samples, MODEL_DIM * sizeof *samples, MAX_VECTORS, stdin);
    fwrite(symbols, sizeof *symbols, model_decode(symbols, samples, vectors), stdout);
#ifdef MODEL_BITS
    static float soft[MAX_VECTORS * MODEL_BITS];
    fwrite(soft, MODEL_BITS * sizeof *soft, model_soft(soft, samples, vectors), stdout);
#endif
    return (int)model_decode(NULL, NULL, MODEL_BEFORE + MODEL_AFTER); /* too few for a symbol */
}
