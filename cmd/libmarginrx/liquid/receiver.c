/*
 * A liquid-dsp receiver with marginrx in place of its frame detector, carrier loop and demodulator:
 *
 *   AGC -> matched filter and timing -> marginrx -> FEC
 *
 * It reads the samples of transmitter.c, and writes the bytes of each frame it finds.
 * make_demapper and demap hold all that concerns marginrx.
 */
#include <stdio.h>
#include <stdlib.h>

#include <marginrx.h>

#include "frame.h"

enum {
    TIMING_PHASES = 32,
    BLOCK = 1024 /* samples read at once */
};

#define AGC_BANDWIDTH 1e-4f
#define TIMING_BANDWIDTH 3e-4f
#define SOFT_SCALE 16.0f /* liquid-dsp's soft bit is a byte: 16 times the LLR, centred */

struct receiver {
    struct frame_format format;
    marginrx_receiver demapper;
    marginrx_framer framer;
    fec code;
    int8_t llr[PAYLOAD * MAX_BITS];
    size_t filled; /* soft bits in llr */
    unsigned long frames;
};

static size_t check(ptrdiff_t result)
{
    if (result < 0) {
        fprintf(stderr, "marginrx: %s\n", marginrx_strerror((int)result));
        exit(1);
    }
    return (size_t)result;
}

static void make_demapper(struct receiver *r)
{
    marginrx_config config = {
        .points = (const float *)r->format.points,
        .codewords = 1 << r->format.bits,
        .int8_scale = SOFT_SCALE,
    };
    marginrx_framer_config frames = {
        .length = FRAME,
        .pilots = r->format.pilots,
        .pilot_count = PILOTS,
        .sync = MARGINRX_SYNC_SEARCH,
    };
    check(marginrx_create(&r->demapper, &config, sizeof config, NULL, 0));
    check(marginrx_framer_create(&r->framer, r->demapper, &frames, sizeof frames, NULL, 0));
}

static void finish_frame(struct receiver *r)
{
    unsigned char soft[PAYLOAD * MAX_BITS], message[PAYLOAD];
    for (size_t i = 0; i < r->filled; i++)
        soft[i] = (unsigned char)(r->llr[i] + 128);
    fec_decode_soft(r->code, r->format.message_bytes, soft, message);
    unscramble_data(message, r->format.message_bytes);
    fwrite(message, 1, r->format.message_bytes, stdout);
    r->filled = 0;
    r->frames++;
}

/* Every frame gives its whole payload, even after lost samples, so counting soft bits keeps in step. */
static void demap(struct receiver *r, const float complex *symbols, size_t count)
{
    const size_t frame_bits = PAYLOAD * r->format.bits;
    marginrx_progress progress;
    do {
        r->filled += check(marginrx_framer_soft_int8(r->framer, r->llr + r->filled, frame_bits - r->filled,
                                                     (const float *)symbols, 2 * count, &progress, sizeof progress));
        if (r->filled == frame_bits)
            finish_frame(r);
        symbols += progress.taken / 2;
        count -= progress.taken / 2;
    } while (progress.more);
}

static void run(struct receiver *r)
{
    agc_crcf agc = agc_crcf_create();
    agc_crcf_set_bandwidth(agc, AGC_BANDWIDTH);
    symsync_crcf timing = symsync_crcf_create_rnyquist(LIQUID_FIRFILT_RRC, SAMPLES_PER_SYMBOL, FILTER_DELAY,
                                                       EXCESS_BANDWIDTH, TIMING_PHASES);
    symsync_crcf_set_lf_bw(timing, TIMING_BANDWIDTH);

    float complex samples[BLOCK], symbols[BLOCK];
    for (unsigned got, count; (got = (unsigned)fread(samples, sizeof *samples, BLOCK, stdin)) > 0;) {
        agc_crcf_execute_block(agc, samples, got, samples);
        symsync_crcf_execute(timing, samples, got, symbols, &count);
        demap(r, symbols, count);
    }
    check(marginrx_framer_flush(r->framer));
    demap(r, symbols, 0);
    symsync_crcf_destroy(timing);
    agc_crcf_destroy(agc);
}

int main(int argc, char **argv)
{
    struct receiver r = {.format = frame_format_from(argc, argv, "<samples.cf32 >bytes")};
    make_demapper(&r);
    r.code = fec_create(CODE, NULL);

    run(&r);

    marginrx_health health;
    check(marginrx_get_health(r.demapper, &health, sizeof health));
    fprintf(stderr, "%lu frames, MER %.1f dB, %s\n", r.frames, health.mer, health.locked ? "locked" : "not locked");

    fec_destroy(r.code);
    marginrx_framer_destroy(r.framer);
    marginrx_destroy(r.demapper);
    if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout)) {
        perror(argv[0]);
        return 1;
    }
    return 0;
}
