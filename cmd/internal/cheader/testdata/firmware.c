/* Makes a compiler emit the functions of model.h, and nothing else. */
#include "model.h"

size_t (*decode)(uint16_t *, const float *, size_t) = model_decode;
#ifdef MODEL_BITS
size_t (*soft)(float *, const float *, size_t) = model_soft;
#endif
