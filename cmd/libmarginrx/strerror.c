/* marginrx_strerror is all C, so that the child of a fork can say why its calls fail. */
#include "binding.h"

static const char *const messages[] = {
    [-MARGINRX_OK] = "success",
    [-MARGINRX_ERR_HANDLE] = "the handle is null, destroyed or unknown",
    [-MARGINRX_ERR_POINTER] = "a pointer is null or misaligned",
    [-MARGINRX_ERR_SIZE] = "a length is impossible, or is not the size of the struct",
    [-MARGINRX_ERR_SHORT_BUFFER] = "the output buffer is too short",
    [-MARGINRX_ERR_PARTIAL_VECTOR] = "the samples end inside a vector",
    [-MARGINRX_ERR_LENGTH] = "the samples and their pilots or weights differ in number",
    [-MARGINRX_ERR_SYMBOL] = "a sent symbol is outside the codebook",
    [-MARGINRX_ERR_NOT_FINITE] = "a sent point is not finite",
    [-MARGINRX_ERR_TOO_FEW_PILOTS] = "too few usable pilots, or too few different ones",
    [-MARGINRX_ERR_NO_SIGNAL] = "the samples do not depend on the pilots",
    [-MARGINRX_ERR_UNTRAINED] = "the receiver has learned no model yet",
    [-MARGINRX_ERR_NOT_BINARY] = "soft bits need a codebook whose size is a power of two",
    [-MARGINRX_ERR_NOT_IQ] = "a complex gain needs vectors of I,Q pairs",
    [-MARGINRX_ERR_UNSUPPORTED] = "this receiver cannot learn from such input: noise alone needs the auto "
                                  "or additive learner, the codebook's dimension and no window, and points "
                                  "that are not codewords need auto",
    [-MARGINRX_ERR_DIVERGED] = "the learner diverged",
    [-MARGINRX_ERR_FROZEN] = "the receiver is frozen",
    [-MARGINRX_ERR_SETTING] = "invalid setting",
    [-MARGINRX_ERR_LIMIT] = "over the limit",
    [-MARGINRX_ERR_CORRUPT] = "not an intact marginrx model",
    [-MARGINRX_ERR_VERSION] = "the model's format is newer than this release",
    [-MARGINRX_ERR_INTERNAL] = "internal error",
    [-MARGINRX_ERR_FORKED] = "marginrx cannot be used in the child of a fork: exec first",
};

const char *marginrx_strerror(int status)
{
    const int count = sizeof messages / sizeof *messages;
    return status > 0 || status <= -count || !messages[-status] ? "unknown status" : messages[-status];
}
