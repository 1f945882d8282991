/* Tests the OFDM calls of marginrx.h, as an installed library. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <marginrx.h>

#include "check.h"

enum { FFT = 32, CARRIERS = 24, ROWS = 60, TRAINING = 2, CELLS = ROWS * CARRIERS, LOUD = 5 };
enum { KNOWN = TRAINING * CARRIERS, FLOATS = 2 * FFT * ROWS };

static const float complex qpsk[] = {-1 - I, -1 + I, 1 - I, 1 + I};
static const float turn = 0.02f; /* radians a row */
static const marginrx_codebook others[] = {{.codebook = "qam64"}, {.codebook = "qam64"}};
static int bins[CARRIERS];
static const marginrx_ofdm_config config = {
    .first = {.points = (const float *)qpsk, .codewords = 4},
    .others = others, .other_count = 2, .bins = bins, .carriers = CARRIERS, .fft = FFT, .shifted = 1,
};
static float complex rows[ROWS][FFT], known[CELLS];
static uint16_t sent[CELLS], symbols[CELLS];
static float soft[2 * CELLS];
static int8_t soft8[2 * CELLS];
#define LINK (float *)rows, FLOATS, (float *)known, 2 * CELLS

static float complex gain(int row, int k) { return (3 + 0.05f * bins[k]) * cexpf(I * (0.2f * bins[k] + turn * row)); }

static float uniform(void) { return (float)(rand() % 2001 - 1000) / 1000; }

/* The bins fall, so that their order is not the row's. One carrier has 100 times the others' noise. */
static void make_link(void)
{
    for (int k = 0; k < CARRIERS; k++)
        bins[k] = CARRIERS / 2 - k - (k >= CARRIERS / 2);
    for (int i = 0; i < CELLS; i++) {
        int row = i / CARRIERS, k = i % CARRIERS;
        sent[i] = (uint16_t)(rand() % 4);
        known[i] = i < KNOWN ? qpsk[sent[i]] : NAN;
        rows[row][FFT / 2 + bins[k]] = gain(row, k) * qpsk[sent[i]] + (k == LOUD ? 1 : 0.1f) * (uniform() + I * uniform());
    }
}

static marginrx_ofdm create(marginrx_ofdm_config with)
{
    marginrx_ofdm rx;
    CHECK(marginrx_ofdm_create(&rx, &with, sizeof with, NULL, 0) == MARGINRX_OK);
    return rx;
}

static int decodes(marginrx_ofdm rx, int first)
{
    return marginrx_ofdm_track(rx, symbols, CELLS - first, LINK) == CELLS - first &&
           memcmp(symbols, sent + first, (CELLS - first) * sizeof *sent) == 0;
}

/* Whether both kinds of soft bit have this sign for a sent 1, and the int8 ones this scale. */
static int soft_bits_are(marginrx_ofdm rx, int sign, float scale)
{
    CHECK(marginrx_ofdm_reset(rx) == 0 && marginrx_ofdm_track_soft(rx, soft, 2 * CELLS, LINK) == CELLS);
    CHECK(marginrx_ofdm_reset(rx) == 0 && marginrx_ofdm_track_soft_int8(rx, soft8, 2 * CELLS, LINK) == CELLS);
    for (int i = 0; i < 2 * CELLS; i++)
        if (soft[i] * (sent[i / 2] >> (1 - i % 2) & 1 ? sign : -sign) <= 0 || fabsf(soft8[i] - scale * soft[i]) > 0.51f)
            return 0;
    return 1;
}

static void test_outputs(void)
{
    marginrx_ofdm_config with = config;
    with.payload_only = with.soft_invert = 1, with.int8_scale = 2;
    marginrx_ofdm rx = create(with);
    CHECK(decodes(rx, KNOWN));
    CHECK(marginrx_ofdm_set_payload_only(rx, 0) == 0 && marginrx_ofdm_start_burst(rx) == 0 && decodes(rx, 0));
    CHECK(soft_bits_are(rx, -1, 2));
    CHECK(marginrx_ofdm_set_soft_format(rx, 0, 3) == 0 && soft_bits_are(rx, 1, 3));
    CHECK(marginrx_ofdm_set_soft_format(rx, 0, -1) == MARGINRX_ERR_SETTING);
    marginrx_ofdm_destroy(rx);
}

static void test_looking_inside(void)
{
    marginrx_ofdm rx = create(config);
    marginrx_ofdm_health health;
    marginrx_ofdm_info info;
    marginrx_carrier carriers[CARRIERS];
    CHECK(decodes(rx, 0) && marginrx_ofdm_get_health(rx, &health, sizeof health) == 0);
    CHECK(health.locked && health.rows == ROWS && health.pilots == KNOWN && health.skipped == 0);
    CHECK(fabs(health.frequency - turn) < turn / 4 && fabs(health.clock) < 1e-3 && health.mer > 22 && health.mer < 32);
    CHECK(marginrx_ofdm_get_carriers(rx, carriers, CARRIERS - 1) == MARGINRX_ERR_SHORT_BUFFER);
    CHECK(marginrx_ofdm_get_carriers(rx, carriers, CARRIERS) == CARRIERS);
    for (int k = 0; k < CARRIERS; k++) {
        CHECK(cabs(carriers[k].gain[0] + I * carriers[k].gain[1] - gain(ROWS - 1, k)) < 0.2);
        CHECK((carriers[k].noise > 0.2) == (k == LOUD));
    }

    CHECK(marginrx_ofdm_set_frozen(rx, 1) == 0 && marginrx_ofdm_start_burst(rx) == MARGINRX_ERR_FROZEN);
    CHECK(marginrx_ofdm_set_frozen(rx, 0) == 0 && marginrx_ofdm_start_burst(rx) == 0);
    CHECK(marginrx_ofdm_get_carriers(rx, carriers, CARRIERS) == CARRIERS);
    CHECK(carriers[0].gain[0] == 0 && carriers[LOUD].noise > 0.2);

    CHECK(marginrx_ofdm_use_codebook(rx, 1) == 0 && marginrx_ofdm_use_codebook(rx, 3) == MARGINRX_ERR_SETTING);
    CHECK(marginrx_ofdm_get_info(rx, &info, sizeof info) == 0 && info.carriers == CARRIERS && info.width == FFT);
    CHECK(info.codewords == 64 && info.bits == 6 && info.codebook == 1 && info.codebooks == 3);
    marginrx_ofdm_destroy(rx);
}

static void test_saving(void)
{
    marginrx_ofdm rx = create(config), copy;
    marginrx_receiver plain;
    marginrx_ofdm_info info;
    float again[2 * CARRIERS];
    CHECK(decodes(rx, 0) && marginrx_ofdm_get_info(rx, &info, sizeof info) == 0);
    char *saved = malloc(info.max_saved_size);
    CHECK(marginrx_ofdm_save(rx, saved, info.max_saved_size - 1) == MARGINRX_ERR_SHORT_BUFFER);
    ptrdiff_t size = marginrx_ofdm_save(rx, saved, info.max_saved_size);
    CHECK(size > 0 && marginrx_load(&plain, saved, size, NULL, 0) < 0);
    CHECK(marginrx_ofdm_load(&copy, saved, size - 1, NULL, 0) == MARGINRX_ERR_CORRUPT && copy == 0);
    CHECK(marginrx_ofdm_load(&copy, saved, size, NULL, 0) == 0);
    CHECK(marginrx_ofdm_track_soft(rx, soft, 2 * CARRIERS, (float *)rows[ROWS - 1], 2 * FFT, NULL, 0) == CARRIERS);
    CHECK(marginrx_ofdm_track_soft(copy, again, 2 * CARRIERS, (float *)rows[ROWS - 1], 2 * FFT, NULL, 0) == CARRIERS);
    CHECK(soft[0] != 0 && memcmp(soft, again, sizeof again) == 0);
    free(saved);
    marginrx_ofdm_destroy(copy);
    marginrx_ofdm_destroy(rx);
}

#define REFUSED(change, status, words)                                                                        \
    do {                                                                                                      \
        marginrx_ofdm_config c = config;                                                                      \
        change;                                                                                               \
        CHECK(marginrx_ofdm_create(&rx, &c, sizeof c, why, sizeof why) == status && !rx && strstr(why, words)); \
    } while (0)

static void test_bad_settings(void)
{
    marginrx_ofdm rx;
    char why[200];
    static const int twice[] = {3, 3};
    REFUSED(c.bins = NULL, MARGINRX_ERR_POINTER, "bins");
    REFUSED(c.carriers = 0, MARGINRX_ERR_SETTING, "no carriers");
    REFUSED(c.carriers = (size_t)-1, MARGINRX_ERR_LIMIT, "carriers");
    REFUSED((c.bins = twice, c.carriers = 2), MARGINRX_ERR_SETTING, "twice");
    REFUSED(c.fft = 8, MARGINRX_ERR_SETTING, "outside");
    REFUSED(c.first.codewords = 3, MARGINRX_ERR_SETTING, "power of two");
    REFUSED(c.other_count = 8, MARGINRX_ERR_LIMIT, "other codebooks");
    CHECK(marginrx_ofdm_create(&rx, &config, sizeof config - 4, NULL, 0) == MARGINRX_ERR_SIZE);
}

static void test_bad_calls(void)
{
    marginrx_ofdm rx = create(config);
    marginrx_ofdm_health health;
    CHECK(marginrx_ofdm_track(rx, symbols, CELLS - 1, LINK) == MARGINRX_ERR_SHORT_BUFFER);
    CHECK(marginrx_ofdm_track(rx, NULL, CELLS, LINK) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_ofdm_track(rx, symbols, CELLS, (float *)rows, FLOATS, NULL, 2 * CELLS) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_ofdm_track(rx, symbols, CELLS, (float *)rows, FLOATS - 2, NULL, 0) == MARGINRX_ERR_PARTIAL_VECTOR);
    CHECK(marginrx_ofdm_track(rx, symbols, CELLS, LINK - 2) == MARGINRX_ERR_LENGTH);
    CHECK(marginrx_ofdm_get_health(rx, &health, sizeof health - 1) == MARGINRX_ERR_SIZE);
    CHECK(marginrx_ofdm_get_health(rx, &health, sizeof health) == 0 && health.rows == 0);

    marginrx_config qam16 = {.codebook = "qam16"};
    marginrx_framer_config frames = {0};
    marginrx_receiver plain;
    marginrx_framer f;
    CHECK(marginrx_create(&plain, &qam16, sizeof qam16, NULL, 0) == 0);
    CHECK(marginrx_ofdm_reset(plain) == MARGINRX_ERR_HANDLE && marginrx_ofdm_destroy(plain) == MARGINRX_ERR_HANDLE);
    CHECK(marginrx_reset(rx) == MARGINRX_ERR_HANDLE && marginrx_destroy(rx) == MARGINRX_ERR_HANDLE);
    CHECK(marginrx_framer_create(&f, rx, &frames, sizeof frames, NULL, 0) == MARGINRX_ERR_HANDLE);
    CHECK(marginrx_destroy(plain) == 0 && marginrx_ofdm_destroy(rx) == 0);
    CHECK(marginrx_ofdm_reset(rx) == MARGINRX_ERR_HANDLE && marginrx_ofdm_destroy(rx) == MARGINRX_ERR_HANDLE);
}

int main(void)
{
    make_link();
    test_outputs();
    test_looking_inside();
    test_saving();
    test_bad_settings();
    test_bad_calls();
    return report();
}
