/* Turns bytes into the complex float32 samples that receiver.c takes. Zeros fill the last frame. */
#include <stdio.h>
#include <string.h>

#include "frame.h"

static void send(firinterp_crcf pulse, float complex point)
{
    float complex samples[SAMPLES_PER_SYMBOL];
    firinterp_crcf_execute(pulse, point, samples);
    fwrite(samples, sizeof *samples, SAMPLES_PER_SYMBOL, stdout);
}

int main(int argc, char **argv)
{
    struct frame_format format = frame_format_from(argc, argv, "<bytes >samples.cf32");
    fec code = fec_create(CODE, NULL);
    firinterp_crcf pulse =
        firinterp_crcf_create_prototype(LIQUID_FIRFILT_RRC, SAMPLES_PER_SYMBOL, FILTER_DELAY, EXCESS_BANDWIDTH, 0);

    unsigned char message[PAYLOAD], coded[PAYLOAD], symbols[PAYLOAD];
    for (size_t got; (got = fread(message, 1, format.message_bytes, stdin)) > 0;) {
        unsigned count;
        memset(message + got, 0, format.message_bytes - got);
        scramble_data(message, format.message_bytes);
        fec_encode(code, format.message_bytes, message, coded);
        liquid_repack_bytes(coded, 8, PAYLOAD * format.bits / 8, symbols, format.bits, PAYLOAD, &count);
        for (int i = 0; i < PILOTS; i++)
            send(pulse, format.points[format.pilots[i]]);
        for (int i = 0; i < PAYLOAD; i++)
            send(pulse, format.points[symbols[i]]);
    }
    for (int i = 0; i < 4 * FILTER_DELAY; i++) /* flushes this filter and the receiver's */
        send(pulse, 0);

    firinterp_crcf_destroy(pulse);
    fec_destroy(code);
    if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout)) {
        perror(argv[0]);
        return 1;
    }
    return 0;
}
