/*
 * A liquid-dsp receiver with marginrx in place of modemcf_demodulate_soft:
 *
 *   AGC -> matched filter and timing -> coarse carrier -> frame detector -> marginrx -> FEC
 *
 * It reads the samples of transmitter.c, and writes the bytes of each frame it finds.
 * make_demapper and demap hold all that concerns marginrx.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <marginrx.h>

#include "frame.h"

enum {
    TIMING_PHASES = 32,
    CARRIER_FRAMES = 24, /* the coarse carrier offset is the mean of this many frames' estimates */
    BLOCK = 1024         /* samples read at once */
};

#define AGC_BANDWIDTH 1e-4f
#define TIMING_BANDWIDTH 3e-4f
#define DETECTOR_THRESHOLD 0.5f
#define CARRIER_RANGE 0.05f /* radians a symbol */
#define SOFT_SCALE 16.0f    /* liquid-dsp's soft bit is a byte: 16 times the LLR, centred */

struct receiver {
    struct frame_format format;
    detector_cccf detector;
    windowcf recent;
    nco_crcf carrier;
    marginrx_receiver demapper;
    fec code;
    float complex frame[FRAME];
    unsigned filled; /* symbols in frame; 0 while searching */
    unsigned long frames;
};

static void check(ptrdiff_t status)
{
    if (status < 0) {
        fprintf(stderr, "marginrx: %s\n", marginrx_strerror((int)status));
        exit(1);
    }
}

static marginrx_receiver make_demapper(const struct frame_format *format)
{
    marginrx_config config = {
        .points = (const float *)format->points,
        .codewords = 1 << format->bits,
        .int8_scale = SOFT_SCALE,
    };
    marginrx_receiver demapper;
    check(marginrx_create(&demapper, &config, sizeof config, NULL, 0));
    return demapper;
}

/* Learns from the frame's pilots, then turns its payload into liquid-dsp's soft bits. */
static void demap(struct receiver *r, unsigned char *soft)
{
    int8_t llr[PAYLOAD * MAX_BITS];
    check(marginrx_observe(r->demapper, (const float *)r->frame, 2 * PILOTS, r->format.pilots, PILOTS));
    check(marginrx_track_soft_int8(r->demapper, llr, sizeof llr, (const float *)(r->frame + PILOTS), 2 * PAYLOAD));
    for (unsigned i = 0; i < PAYLOAD * r->format.bits; i++)
        soft[i] = (unsigned char)(llr[i] + 128);
}

static void finish_frame(struct receiver *r)
{
    unsigned char soft[PAYLOAD * MAX_BITS], message[PAYLOAD];
    demap(r, soft);
    fec_decode_soft(r->code, r->format.message_bytes, soft, message);
    unscramble_data(message, r->format.message_bytes);
    fwrite(message, 1, r->format.message_bytes, stdout);
    r->filled = 0;
}

/* Starts a frame with the recent symbols. The detector fires one symbol after the last pilot. */
static void start_frame(struct receiver *r, float carrier_offset)
{
    float complex *recent;
    windowcf_read(r->recent, &recent);
    memcpy(r->frame, recent, (PILOTS + 1) * sizeof *recent);
    r->filled = PILOTS + 1;
    if (++r->frames <= CARRIER_FRAMES)
        nco_crcf_adjust_frequency(r->carrier, carrier_offset / (float)r->frames);
}

static void push_symbol(struct receiver *r, float complex symbol)
{
    nco_crcf_mix_down(r->carrier, symbol, &symbol);
    nco_crcf_step(r->carrier);
    if (r->filled > 0) {
        r->frame[r->filled++] = symbol;
        if (r->filled == FRAME)
            finish_frame(r);
        return;
    }
    float timing_offset, carrier_offset, gain;
    windowcf_push(r->recent, symbol);
    if (detector_cccf_correlate(r->detector, symbol, &timing_offset, &carrier_offset, &gain))
        start_frame(r, carrier_offset);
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
        for (unsigned i = 0; i < count; i++)
            push_symbol(r, symbols[i]);
    }
    symsync_crcf_destroy(timing);
    agc_crcf_destroy(agc);
}

int main(int argc, char **argv)
{
    struct receiver r = {.format = frame_format_from(argc, argv, "<samples.cf32 >bytes")};
    float complex preamble[PILOTS];
    for (int i = 0; i < PILOTS; i++)
        preamble[i] = r.format.points[r.format.pilots[i]];
    r.detector = detector_cccf_create(preamble, PILOTS, DETECTOR_THRESHOLD, CARRIER_RANGE);
    r.recent = windowcf_create(PILOTS + 1);
    r.carrier = nco_crcf_create(LIQUID_VCO);
    r.demapper = make_demapper(&r.format);
    r.code = fec_create(CODE, NULL);

    run(&r);

    marginrx_health health;
    check(marginrx_get_health(r.demapper, &health, sizeof health));
    fprintf(stderr, "%lu frames, MER %.1f dB, %s\n", r.frames, health.mer, health.locked ? "locked" : "not locked");

    fec_destroy(r.code);
    marginrx_destroy(r.demapper);
    nco_crcf_destroy(r.carrier);
    windowcf_destroy(r.recent);
    detector_cccf_destroy(r.detector);
    if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout)) {
        perror(argv[0]);
        return 1;
    }
    return 0;
}
