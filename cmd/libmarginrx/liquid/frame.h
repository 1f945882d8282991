/* The link that transmitter.c and receiver.c share: frames back to back, each pilots and then payload. */
#ifndef FRAME_H
#define FRAME_H

#include <complex.h>
#include <stdint.h>

#include <liquid/liquid.h>

enum {
    PILOTS = 64,
    PAYLOAD = 960, /* symbols */
    FRAME = PILOTS + PAYLOAD,
    MAX_BITS = 8,  /* of a symbol */
    SAMPLES_PER_SYMBOL = 4,
    FILTER_DELAY = 7 /* symbols */
};

#define EXCESS_BANDWIDTH 0.35f
#define CODE LIQUID_FEC_HAMMING128 /* rate 2/3, with a soft decoder in every build of liquid-dsp */

struct frame_format {
    unsigned bits;                       /* of a symbol */
    unsigned message_bytes;              /* in a frame, before coding */
    float complex points[1 << MAX_BITS]; /* the constellation, in symbol order */
    uint16_t pilots[PILOTS];
};

/* Describes frames in the modulation that the command line names, or exits with the usage. */
struct frame_format frame_format_from(int argc, char **argv, const char *redirections);

#endif
