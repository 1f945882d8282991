/* Tests marginrx.h as an installed library, with nothing but C99 and threads. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <marginrx.h>

#include "check.h"

enum { COUNT = 1000, FLOATS = 2 * COUNT, BITS = 4, THREADS = 4 };

static const marginrx_config qam16 = {.codebook = "qam16"};
static const float qpsk_points[4][2] = {{-1, -1}, {-1, 1}, {1, -1}, {1, 1}};
static uint16_t sent[COUNT], symbols[COUNT];
static float points[FLOATS], samples[FLOATS], noise[FLOATS], soft[BITS * COUNT];
static int8_t soft8[BITS * COUNT];

static marginrx_receiver create(void)
{
    marginrx_receiver rx;
    CHECK(marginrx_create(&rx, &qam16, sizeof qam16, NULL, 0) == MARGINRX_OK);
    return rx;
}

/* The channel triples the signal and turns it by 90 degrees, so an untrained receiver is always wrong. */
static void make_link(void)
{
    float codebook[2 * 16];
    marginrx_receiver rx = create();
    CHECK(marginrx_get_codebook(rx, codebook, 2 * 16) == 16);
    marginrx_destroy(rx);
    srand(1);
    for (int i = 0; i < FLOATS; i++)
        noise[i] = (float)(rand() % 1001 - 500) / 2000;
    for (int i = 0; i < COUNT; i++) {
        sent[i] = (uint16_t)(rand() % 16);
        memcpy(&points[2 * i], &codebook[2 * sent[i]], 2 * sizeof(float));
        samples[2 * i] = -3 * points[2 * i + 1] + noise[2 * i];
        samples[2 * i + 1] = 3 * points[2 * i] + noise[2 * i + 1];
    }
}

static int decodes(marginrx_receiver rx, const float *from)
{
    uint16_t got[COUNT];
    return marginrx_decode(rx, got, COUNT, from, FLOATS) == COUNT && memcmp(got, sent, sizeof sent) == 0;
}

/* Whether every soft bit, as a float and as an int8, has this sign for a sent 1 and the other for a 0. */
static int signs_are(int sign)
{
    for (int i = 0; i < BITS * COUNT; i++) {
        int want = sent[i / BITS] >> (BITS - 1 - i % BITS) & 1 ? sign : -sign;
        if (soft[i] * want <= 0 || soft8[i] * want <= 0)
            return 0;
    }
    return 1;
}

static void test_learning(void)
{
    marginrx_receiver rx = create();
    CHECK(!decodes(rx, samples));
    CHECK(marginrx_train(rx, samples, FLOATS, sent, COUNT) == 0 && decodes(rx, samples));
    CHECK(marginrx_align(rx, points, 64, sent, 32) == 0 && decodes(rx, points));
    CHECK(marginrx_align_points(rx, samples, 64, points, 64) == 0 && decodes(rx, samples));
    CHECK(marginrx_reset(rx) == 0 && !decodes(rx, samples));
    CHECK(marginrx_observe(rx, samples, FLOATS, sent, COUNT) == 0 && decodes(rx, samples));
    CHECK(marginrx_observe_noise(rx, noise, FLOATS) == 0 && decodes(rx, samples));
    CHECK(marginrx_train_noise(rx, noise, FLOATS) == 0 && decodes(rx, points));
    CHECK(marginrx_train_points(rx, samples, FLOATS, points, FLOATS) == 0 && decodes(rx, samples));
    marginrx_reset(rx);
    CHECK(marginrx_observe_points(rx, samples, FLOATS, points, FLOATS) == 0 && decodes(rx, samples));
    CHECK(marginrx_set_frozen(rx, 1) == 0 && marginrx_train(rx, points, FLOATS, sent, COUNT) == MARGINRX_ERR_FROZEN);
    marginrx_destroy(rx);
}

static void test_outputs(void)
{
    static float weights[COUNT];
    marginrx_receiver rx = create();
    marginrx_train(rx, samples, FLOATS, sent, COUNT);
    CHECK(marginrx_soft(rx, soft, BITS * COUNT, samples, FLOATS) == COUNT);
    CHECK(marginrx_soft_int8(rx, soft8, BITS * COUNT, samples, FLOATS) == COUNT && signs_are(1));
    CHECK(marginrx_soft_weighted(rx, soft, BITS * COUNT, samples, FLOATS, weights, COUNT) == COUNT && soft[7] == 0);
    CHECK(marginrx_set_soft_format(rx, 1, 16) == 0);
    CHECK(marginrx_set_memory(rx, 5000) == 0 && marginrx_set_phase_loop(rx, 0) == 0);
    CHECK(marginrx_track_soft(rx, soft, BITS * COUNT, samples, FLOATS) == COUNT);
    CHECK(marginrx_track_soft_int8(rx, soft8, BITS * COUNT, samples, FLOATS) == COUNT && signs_are(-1));
    CHECK(marginrx_track(rx, symbols, COUNT, samples, FLOATS) == COUNT && memcmp(symbols, sent, sizeof sent) == 0);

    marginrx_health health;
    CHECK(marginrx_get_health(rx, &health, sizeof health) == 0);
    CHECK(health.locked && health.mer > 21 && health.mer < 26); /* the SNR is 23.3 dB */
    CHECK(health.symbols >= 3 * COUNT && health.skipped == 0 && health.pilot_error_rate < 0.01);
    marginrx_destroy(rx);
}

/* Every other symbol is 30 dB down in a fade, which the host has equalised. */
static void test_weights(void)
{
    static float weights[COUNT], faded[FLOATS];
    for (int i = 0; i < FLOATS; i++) {
        weights[i / 2] = i / 2 % 2 ? 1e-3f : 1;
        faded[i] = samples[i] + (i / 2 % 2 ? 30.6f * noise[i] : 0);
    }
    marginrx_receiver rx = create();
    CHECK(marginrx_observe_weighted(rx, faded, FLOATS, sent, COUNT, weights, COUNT) == 0 && decodes(rx, samples));
    marginrx_reset(rx);
    CHECK(marginrx_observe_points_weighted(rx, faded, FLOATS, points, FLOATS, weights, COUNT) == 0 && decodes(rx, samples));
    CHECK(marginrx_track_weighted(rx, symbols, COUNT, faded, FLOATS, weights, COUNT) == COUNT);
    CHECK(marginrx_track_soft_weighted(rx, soft, BITS * COUNT, faded, FLOATS, weights, COUNT) == COUNT);
    CHECK(marginrx_track_soft_int8_weighted(rx, soft8, BITS * COUNT, faded, FLOATS, weights, COUNT) == COUNT);
    int wrong = 0;
    for (int i = 0; i < BITS * COUNT; i++) {
        int symbol = i / BITS, sign = sent[symbol] >> (BITS - 1 - i % BITS) & 1 ? 1 : -1;
        if (symbol % 2)
            wrong += soft[i] * soft[i] > 9 || abs(soft8[i]) > 24;
        else
            wrong += symbols[symbol] != sent[symbol] || soft[i] * sign < 1 || soft8[i] * sign < 8;
    }
    CHECK(wrong == 0);
    marginrx_health health;
    CHECK(marginrx_get_health(rx, &health, sizeof health) == 0 && health.locked && health.mer > 21 && health.mer < 26);
    CHECK(marginrx_observe_weighted(rx, faded, FLOATS, sent, COUNT, NULL, 0) == MARGINRX_ERR_LENGTH);
    CHECK(marginrx_observe_weighted(rx, faded, FLOATS, sent, COUNT, NULL, COUNT) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_track_weighted(rx, symbols, COUNT, faded, FLOATS, weights, COUNT - 1) == MARGINRX_ERR_LENGTH);
    CHECK(marginrx_track_weighted(rx, symbols, COUNT - 1, faded, FLOATS, weights, COUNT) == MARGINRX_ERR_SHORT_BUFFER);
    marginrx_destroy(rx);
}

static void test_saving(void)
{
    marginrx_info info;
    marginrx_receiver rx = create(), copy;
    marginrx_train(rx, samples, FLOATS, sent, COUNT);
    CHECK(marginrx_get_info(rx, &info, sizeof info) == 0);
    CHECK(info.codewords == 16 && info.code_dim == 2 && info.bits == BITS && info.dim == 2 && info.trained);

    char *saved = malloc(info.max_saved_size), why[200];
    CHECK(marginrx_save(rx, saved, info.max_saved_size - 1, 1) == MARGINRX_ERR_SHORT_BUFFER);
    ptrdiff_t last = 0;
    for (int with_state = 0; with_state <= 1; with_state++) {
        ptrdiff_t size = marginrx_save(rx, saved, info.max_saved_size, with_state);
        CHECK(size > last);
        CHECK(marginrx_load(&copy, saved, (size_t)size, why, sizeof why) == 0 && !*why && decodes(copy, samples));
        marginrx_destroy(copy);
        CHECK(marginrx_load(&copy, saved, (size_t)size - 1, why, sizeof why) == MARGINRX_ERR_CORRUPT && *why && !copy);
        last = size;
    }
    CHECK(marginrx_load(&copy, NULL, 10, NULL, 0) == MARGINRX_ERR_POINTER);
    free(saved);
    marginrx_destroy(rx);
}

/* QPSK under another, 3 dB stronger and turned. The 16 sums are far apart, but no straight line parts them. */
static void make_neighbour(float *received, uint16_t *wanted)
{
    for (int i = 0; i < COUNT; i++) {
        const float *own = qpsk_points[wanted[i] = sent[i] % 4], *other = qpsk_points[sent[i] / 4];
        received[2 * i] = own[0] + 1.36f * other[0] - 0.37f * other[1] + noise[2 * i] / 2;
        received[2 * i + 1] = own[1] + 0.37f * other[0] + 1.36f * other[1] + noise[2 * i + 1] / 2;
    }
}

/* Counts the wrong symbols, and the soft bits of the wrong sign. */
static int qpsk_errors(marginrx_receiver rx, const float *received, const uint16_t *wanted)
{
    int errors = 0;
    CHECK(marginrx_decode(rx, symbols, COUNT, received, FLOATS) == COUNT);
    CHECK(marginrx_soft(rx, soft, 2 * COUNT, received, FLOATS) == COUNT);
    for (int i = 0; i < COUNT; i++)
        errors += (symbols[i] != wanted[i]) + (2 * (soft[2 * i] > 0) + (soft[2 * i + 1] > 0) != wanted[i]);
    return errors;
}

static marginrx_info info_of(marginrx_receiver rx)
{
    marginrx_info info;
    memset(&info, 'x', sizeof info);
    CHECK(marginrx_get_info(rx, &info, sizeof info) == 0);
    return info;
}

static void test_mixture(void)
{
    static float received[FLOATS];
    static uint16_t wanted[COUNT];
    make_neighbour(received, wanted);
    marginrx_config config = {.points = qpsk_points[0], .codewords = 4};
    marginrx_receiver rx, copy;
    CHECK(marginrx_create(&rx, &config, sizeof config, NULL, 0) == 0);
    marginrx_info info = info_of(rx);
    CHECK(info.components == 1 && strcmp(info.noise, "single") == 0);
    CHECK(marginrx_train(rx, received, FLOATS, wanted, COUNT) == 0 && qpsk_errors(rx, received, wanted) == 0);
    info = info_of(rx);
    CHECK(info.components >= 4 && (strcmp(info.noise, "neighbour") == 0 || strcmp(info.noise, "clusters") == 0));

    char *saved = malloc(info.max_saved_size);
    for (int with_state = 0; with_state <= 1; with_state++) {
        ptrdiff_t size = marginrx_save(rx, saved, info.max_saved_size, with_state);
        CHECK(marginrx_load(&copy, saved, (size_t)size, NULL, 0) == 0 && qpsk_errors(copy, received, wanted) == 0);
        CHECK(info_of(copy).components == info.components);
        marginrx_destroy(copy);
    }
    free(saved);
    marginrx_destroy(rx);

    config.components = 1;
    CHECK(marginrx_create(&rx, &config, sizeof config, NULL, 0) == 0);
    CHECK(marginrx_train(rx, received, FLOATS, wanted, COUNT) == 0 && qpsk_errors(rx, received, wanted) > COUNT / 4);
    info = info_of(rx);
    CHECK(info.components == 1 && strcmp(info.noise, "single") == 0);
    marginrx_destroy(rx);
}

enum { BEFORE = 32, AFTER = 96, PILOTS = 500, PAYLOAD = COUNT - BEFORE - PILOTS - AFTER };

/* QPSK through taps of 0.407, 0.815j and -0.407, which put a null in its band. */
static void make_echoes(float *received, uint16_t *wanted)
{
    for (int i = 0; i < COUNT; i++) {
        const float *early = qpsk_points[sent[(i + 1) % COUNT] % 4], *late = qpsk_points[sent[(i + COUNT - 1) % COUNT] % 4];
        const float *own = qpsk_points[wanted[i] = sent[i] % 4];
        received[2 * i] = 0.407f * (early[0] - late[0]) - 0.815f * own[1] + noise[2 * i] / 2;
        received[2 * i + 1] = 0.407f * (early[1] - late[1]) + 0.815f * own[0] + noise[2 * i + 1] / 2;
    }
}

/* Whether the payload that follows the pilots comes out right, in calls of `step` symbols. */
static int equalizes(marginrx_receiver rx, const float *received, const uint16_t *wanted, int step)
{
    for (int at = 0; at < PAYLOAD; at += step)
        if (marginrx_decode(rx, symbols + at, step, received + 2 * (PILOTS + at), 2 * (BEFORE + step + AFTER)) != step)
            return 0;
    return memcmp(symbols, wanted + BEFORE + PILOTS, PAYLOAD * sizeof *symbols) == 0;
}

/* A false pilot predicts the wrong echoes, and misleads the next symbol unless a gap parts them. */
static int errors_after_false_pilots(marginrx_receiver rx, const float *received, const uint16_t *wanted, int gap)
{
    const size_t one = 2 * (BEFORE + 1 + AFTER);
    int errors = 0;
    marginrx_set_frozen(rx, 1);
    for (int at = PILOTS; at < PILOTS + PAYLOAD; at += 2) {
        const uint16_t false_pilot = wanted[BEFORE + at] ^ 3;
        marginrx_observe(rx, received + 2 * at, one, &false_pilot, 1);
        if (gap)
            marginrx_gap(rx);
        errors += marginrx_decode(rx, symbols, 1, received + 2 * (at + 1), one) != 1 || *symbols != wanted[BEFORE + at + 1];
    }
    return errors;
}

static marginrx_receiver copy_of(marginrx_receiver rx, int with_state)
{
    marginrx_receiver copy;
    size_t room = info_of(rx).max_saved_size;
    char *saved = malloc(room);
    CHECK(marginrx_load(&copy, saved, (size_t)marginrx_save(rx, saved, room, with_state), NULL, 0) == 0);
    free(saved);
    return copy;
}

static void test_equalizer(void)
{
    static float received[FLOATS];
    static uint16_t wanted[COUNT];
    const size_t pilot_floats = 2 * (BEFORE + PILOTS + AFTER);
    make_echoes(received, wanted);
    marginrx_config config = {.points = qpsk_points[0], .codewords = 4, .equalizer = "mlse", .states = 4};
    marginrx_receiver rx;
    CHECK(marginrx_create(&rx, &config, sizeof config, NULL, 0) == 0);
    marginrx_info info = info_of(rx);
    CHECK(info.before == BEFORE && info.after == AFTER && strcmp(info.equalizer, "none") == 0 && info.taps == 0);
    CHECK(marginrx_decode(rx, symbols, COUNT, received, FLOATS) == MARGINRX_ERR_UNTRAINED);
    CHECK(marginrx_observe(rx, received, pilot_floats, wanted + BEFORE, PILOTS) == 0);
    CHECK(marginrx_align(rx, received, pilot_floats, wanted + BEFORE, PILOTS) == MARGINRX_ERR_UNSUPPORTED);

    marginrx_receiver resumed = copy_of(rx, 1), broken = copy_of(rx, 1), whole = copy_of(rx, 1);
    CHECK(equalizes(rx, received, wanted, PAYLOAD) && equalizes(resumed, received, wanted, 1));
    info = info_of(rx);
    CHECK(strcmp(info.equalizer, "mlse") == 0 && info.taps > 0 && info.feedback >= 2 && info.states == 4);

    CHECK(4 * errors_after_false_pilots(broken, received, wanted, 1) < errors_after_false_pilots(whole, received, wanted, 0));

    marginrx_receiver model = copy_of(rx, 0);
    CHECK(info_of(model).after == AFTER && info_of(model).taps == info.taps && info_of(model).states == 4);
    CHECK(marginrx_decode(model, symbols, COUNT, received, FLOATS) == PILOTS + PAYLOAD);
    CHECK(memcmp(symbols + PILOTS, wanted + BEFORE + PILOTS, PAYLOAD * sizeof *symbols) == 0);
    const marginrx_receiver all[] = {rx, resumed, broken, whole, model};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        marginrx_destroy(all[i]);

    config.before = 3, config.after = 5;
    CHECK(marginrx_create(&rx, &config, sizeof config, NULL, 0) == 0 && info_of(rx).before == 3 && info_of(rx).after == 5 + 64);
    marginrx_destroy(rx);
}

/* A program compiled against the first release, whose structs have other data after them. */
static void test_first_release(void)
{
    struct {
        struct {
            const char *codebook;
            const float *points;
            int codewords, code_dim, dim, before, after, real, memory, no_phase_loop, soft_invert;
            float int8_scale;
            uint64_t seed;
        } config;
        int after_config[4];
        struct {
            size_t max_saved_size;
            int codewords, code_dim, bits, dim, before, after, trained;
        } info;
        int after_info;
        struct {
            double mer, pilot_error_rate, frequency;
            uint64_t symbols, pilots, skipped, clipped, restarts;
            int locked;
        } health;
        int after_health;
    } old = {.config = {.codebook = "qam16"}, .after_config = {-1, -1, -1, -1}, .after_info = -1, .after_health = -1};
    marginrx_receiver rx;
    CHECK(marginrx_create(&rx, (const marginrx_config *)&old.config, sizeof old.config, NULL, 0) == 0);
    CHECK(marginrx_train(rx, samples, FLOATS, sent, COUNT) == 0 && decodes(rx, samples));
    CHECK(marginrx_get_info(rx, (marginrx_info *)&old.info, sizeof old.info) == 0);
    CHECK(old.info.codewords == 16 && old.info.trained == 1 && old.after_info == -1);
    CHECK(marginrx_get_health(rx, (marginrx_health *)&old.health, sizeof old.health) == 0);
    CHECK(old.health.locked == 1 && old.after_health == -1);

    marginrx_info info = info_of(rx);
    CHECK(!*info.equalizer && info.after == 0 && marginrx_gap(rx) == 0 && decodes(rx, samples));
    CHECK(marginrx_get_info(rx, &info, sizeof old.info + sizeof(int)) == MARGINRX_ERR_SIZE);
    CHECK(marginrx_get_info(rx, &info, sizeof info + sizeof(int)) == MARGINRX_ERR_SIZE);
    marginrx_destroy(rx);
}

/* One compiled against the second release, which left the padding at its config's end unset. */
static void test_second_release(void)
{
    struct config {
        const char *codebook;
        const float *points;
        int first_ints[9];
        float int8_scale;
        uint64_t seed;
        int components, states;
        const char *equalizer;
    };
    struct info {
        size_t max_saved_size;
        int codewords, first_ints[7];
        char names[32];
        int taps, feedback, states;
    };
    struct {
        struct config config;
        int after_config[8];
        struct info info;
        int after_info;
    } old;
    memset(&old, 0xff, sizeof old);
    memset(&old.config, 0, offsetof(struct config, equalizer) + sizeof old.config.equalizer);
    old.config.codebook = "qam16";
    marginrx_receiver rx;
    CHECK(marginrx_create(&rx, (const marginrx_config *)&old.config, sizeof old.config, NULL, 0) == 0);
    CHECK(marginrx_get_info(rx, (marginrx_info *)&old.info, sizeof old.info) == 0);
    CHECK(old.info.codewords == 16 && old.after_info == -1 && info_of(rx).codebooks == 1 && !info_of(rx).blind);
    marginrx_destroy(rx);
}

/* The link's 16-QAM is this receiver's third codebook. */
static void test_codebooks(void)
{
    const marginrx_codebook others[] = {{.points = qpsk_points[0], .codewords = 4}, {.codebook = "qam16"}};
    const marginrx_config config = {.codebook = "psk8", .others = others, .other_count = 2};
    marginrx_receiver rx;
    CHECK(marginrx_create(&rx, &config, sizeof config, NULL, 0) == 0);
    CHECK(info_of(rx).codebooks == 3 && info_of(rx).codebook == 0 && info_of(rx).bits == 3);
    CHECK(marginrx_use_codebook(rx, 1) == 0 && marginrx_get_codebook(rx, soft, 8) == 4 && soft[0] == -1);
    CHECK(marginrx_observe_points(rx, samples, FLOATS, points, FLOATS) == 0 && !decodes(rx, samples));
    CHECK(marginrx_use_codebook(rx, 2) == 0 && decodes(rx, samples));
    CHECK(marginrx_use_codebook(rx, 3) == MARGINRX_ERR_SETTING && marginrx_use_codebook(rx, -1) == MARGINRX_ERR_SETTING);
    CHECK(info_of(rx).codebook == 2 && info_of(rx).codewords == 16 && info_of(rx).bits == BITS);
    marginrx_destroy(rx);
}

static void test_carrier(void)
{
    static float turning[FLOATS]; /* by a quarter of a turn at each symbol */
    for (int i = 0; i < FLOATS; i += 2) {
        float re = samples[i], im = samples[i + 1];
        for (int turns = i / 2 % 4; turns > 0; turns--) {
            float was = re;
            re = -im, im = was;
        }
        turning[i] = re, turning[i + 1] = im;
    }
    marginrx_receiver rx = create();
    CHECK(marginrx_set_frequency(rx, 1.5707963) == 0 && marginrx_observe(rx, turning, 400, sent, 200) == 0);
    CHECK(marginrx_skip(rx, 3) == 0 && marginrx_skip(rx, -1) < 0);
    CHECK(marginrx_track(rx, symbols, COUNT, turning + 406, 200) == 100 && memcmp(symbols, sent + 203, 200) == 0);
    CHECK(marginrx_start_burst(rx) == 0 && marginrx_observe(rx, turning, 16, sent, 8) == 0);
    CHECK(marginrx_track(rx, symbols, COUNT, turning + 16, 200) == 100 && memcmp(symbols, sent + 8, 200) == 0);
    marginrx_destroy(rx);
}

/* The link's samples are one frame, with 40 pilots. */
enum { FRAME_PILOTS = 40, FRAME_PAYLOAD = COUNT - FRAME_PILOTS };

static void test_framer(void)
{
    const marginrx_framer_config config = {
        .length = COUNT, .pilots = sent, .pilot_count = FRAME_PILOTS, .sync = MARGINRX_SYNC_SEARCH};
    static float stream[2 * 77 + 3 * FLOATS]; /* noise, and three frames */
    static uint16_t got[4 * COUNT];
    memcpy(stream, noise, 2 * 77 * sizeof *noise);
    for (int i = 0; i < 3; i++)
        memcpy(stream + 2 * 77 + i * FLOATS, samples, sizeof samples);

    marginrx_receiver rx = create();
    marginrx_framer f;
    marginrx_progress p;
    CHECK(marginrx_framer_create(&f, rx, &config, sizeof config, NULL, 0) == 0 && marginrx_framer_room(f, 10) >= 10);
    size_t taken = 0, written = 0, all = sizeof stream / sizeof *stream;
    for (int flushed = 0; flushed < 2; flushed++) {
        for (p.more = 1; p.more; taken += p.taken) {
            ptrdiff_t n = marginrx_framer_decode(f, got + written, 100, stream + taken, all - taken, &p, sizeof p);
            if (n < 0)
                break;
            written += (size_t)n;
        }
        CHECK(marginrx_framer_flush(f) == 0);
    }
    CHECK(taken == all && written == 3 * FRAME_PAYLOAD && p.frames == 3 && p.place == 77 + 3 * COUNT && !p.refused);
    for (int i = 0; i < 3; i++)
        CHECK(memcmp(got + i * FRAME_PAYLOAD, sent + FRAME_PILOTS, FRAME_PAYLOAD * sizeof *got) == 0);
    CHECK(marginrx_framer_destroy(f) == 0 && decodes(rx, samples));
    marginrx_destroy(rx);
}

static void test_steering_a_framer(void)
{
    const marginrx_section section = {.start = 100, .codebook = MARGINRX_ASK};
    const marginrx_framer_config config = {
        .points = points, .pilot_count = FRAME_PILOTS, .sections = &section, .section_count = 1,
        .sync = MARGINRX_SYNC_TRUSTED, .spans = 8};
    marginrx_receiver rx = create();
    marginrx_framer f;
    marginrx_progress p;
    marginrx_span spans[8];
    CHECK(marginrx_framer_create(&f, rx, &config, sizeof config, NULL, 0) == 0 && marginrx_framer_hint(f, 0, 0) == 0);
    CHECK(marginrx_framer_choose(f, 0, 0) == MARGINRX_ERR_SETTING);
    CHECK(marginrx_framer_soft(f, soft, BITS * COUNT, samples, FLOATS, &p, sizeof p) == BITS * 60 && p.asking && p.more);
    CHECK(marginrx_framer_get_spans(f, spans, 1) == MARGINRX_ERR_SHORT_BUFFER && marginrx_framer_get_spans(f, spans, 8) == 2);
    CHECK(spans[0].kind == MARGINRX_PILOT && spans[0].symbols == FRAME_PILOTS && spans[0].values == 0);
    CHECK(spans[1].kind == MARGINRX_PAYLOAD && spans[1].place == FRAME_PILOTS && spans[1].values == BITS * 60);

    size_t taken = p.taken;
    CHECK(marginrx_framer_choose(f, 0, 300) == 0 && marginrx_framer_pause(f, 250) == 0);
    CHECK(marginrx_framer_soft_int8(f, soft8, BITS * COUNT, samples + taken, FLOATS - taken, &p, sizeof p) == BITS * 150);
    CHECK(p.more && !p.asking && p.place == 250);
    taken += p.taken;
    CHECK(marginrx_framer_decode(f, symbols, COUNT, samples + taken, FLOATS - taken, &p, sizeof p) == 50 && !p.more);
    CHECK(memcmp(symbols, sent + 250, 50 * sizeof *sent) == 0);
    marginrx_framer_destroy(f);
    marginrx_destroy(rx);
}

static void test_framer_mistakes(void)
{
    char why[200];
    marginrx_framer_config config = {.length = 10, .pilot_count = 11};
    marginrx_receiver rx = create();
    marginrx_framer f = 1, other;
    marginrx_progress p;
    CHECK(marginrx_framer_create(&f, rx, &config, sizeof config, why, sizeof why) == MARGINRX_ERR_POINTER && !f);
    config.pilots = sent;
    CHECK(marginrx_framer_create(&f, rx, &config, sizeof config, why, sizeof why) == MARGINRX_ERR_SETTING && strstr(why, "11"));
    config.pilot_count = (size_t)-1;
    CHECK(marginrx_framer_create(&f, rx, &config, sizeof config, NULL, 0) == MARGINRX_ERR_LIMIT);
    config.pilot_count = 4;
    CHECK(marginrx_framer_create(&f, rx, &config, sizeof config - 1, NULL, 0) == MARGINRX_ERR_SIZE);
    CHECK(marginrx_framer_create(&f, 0, &config, sizeof config, NULL, 0) == MARGINRX_ERR_HANDLE);
    CHECK(marginrx_framer_create(&f, rx, &config, sizeof config, NULL, 0) == 0);

    CHECK(marginrx_framer_create(&other, f, &config, sizeof config, NULL, 0) == MARGINRX_ERR_HANDLE);
    CHECK(marginrx_reset(f) == MARGINRX_ERR_HANDLE && marginrx_destroy(f) == MARGINRX_ERR_HANDLE);
    CHECK(marginrx_framer_flush(rx) == MARGINRX_ERR_HANDLE && marginrx_framer_destroy(rx) == MARGINRX_ERR_HANDLE);
    CHECK(marginrx_framer_decode(f, symbols, COUNT, samples, FLOATS, NULL, sizeof p) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_framer_decode(f, symbols, COUNT, samples, FLOATS, &p, 1) == MARGINRX_ERR_SIZE);
    CHECK(marginrx_framer_decode(f, symbols, COUNT, samples, 3, &p, sizeof p) == MARGINRX_ERR_PARTIAL_VECTOR);
    CHECK(marginrx_framer_soft(f, soft, BITS - 1, samples, FLOATS, &p, sizeof p) == MARGINRX_ERR_SHORT_BUFFER);
    CHECK(marginrx_framer_hint(f, 0, 0) == MARGINRX_ERR_SETTING && marginrx_framer_room(f, (size_t)-1) == MARGINRX_ERR_SIZE);
    CHECK(marginrx_framer_decode(f, symbols, COUNT, samples, 20, &p, sizeof p) == 6 && p.place == 10);

    CHECK(marginrx_destroy(rx) == 0 && marginrx_framer_flush(f) == MARGINRX_ERR_HANDLE);
    CHECK(marginrx_framer_destroy(f) == 0 && marginrx_framer_destroy(f) == MARGINRX_ERR_HANDLE);
}

static int refuses(marginrx_config config, int status, const char *words)
{
    char why[400];
    marginrx_receiver rx = 1;
    return marginrx_create(&rx, &config, sizeof config, why, sizeof why) == status && !rx && strstr(why, words);
}

static void test_bad_settings(void)
{
    const float twice[] = {1, 2, 1, 2};
    CHECK(refuses((marginrx_config){0}, MARGINRX_ERR_SETTING, "either"));
    CHECK(refuses((marginrx_config){.codebook = "qam17"}, MARGINRX_ERR_SETTING, "qam17"));
    CHECK(refuses((marginrx_config){.points = twice, .codewords = 2}, MARGINRX_ERR_SETTING, "duplicate"));
    CHECK(refuses((marginrx_config){.points = twice, .codewords = -2}, MARGINRX_ERR_SIZE, "-2"));
    CHECK(refuses((marginrx_config){.points = twice, .codewords = 1 << 30}, MARGINRX_ERR_LIMIT, "4096"));
    CHECK(refuses((marginrx_config){.codebook = "qpsk", .other_count = 1}, MARGINRX_ERR_POINTER, "others"));
    CHECK(refuses((marginrx_config){.codebook = "qpsk", .other_count = 1ull << 32}, MARGINRX_ERR_LIMIT, "7"));
    CHECK(refuses((marginrx_config){.codebook = "qpsk", .before = 100}, MARGINRX_ERR_LIMIT, "64"));
    CHECK(refuses((marginrx_config){.codebook = "qpsk", .components = 17}, MARGINRX_ERR_LIMIT, "16"));
    CHECK(refuses((marginrx_config){.codebook = "qpsk", .components = -1}, MARGINRX_ERR_SETTING, "-1"));
    CHECK(refuses((marginrx_config){.codebook = "qpsk", .equalizer = "zf"}, MARGINRX_ERR_SETTING, "zf"));
    CHECK(refuses((marginrx_config){.codebook = "qpsk", .states = 4}, MARGINRX_ERR_SETTING, "need an equaliser"));
    CHECK(refuses((marginrx_config){.codebook = "qpsk", .equalizer = "mlse", .states = 257}, MARGINRX_ERR_LIMIT, "256"));

    marginrx_receiver rx;
    char cut[8] = "xxxxxxx";
    CHECK(marginrx_create(NULL, &qam16, sizeof qam16, NULL, 0) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_create(&rx, NULL, sizeof qam16, NULL, 100) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_create(&rx, &qam16, sizeof qam16 - 1, cut, 4) == MARGINRX_ERR_SIZE && strlen(cut) == 3 && cut[4] == 'x');
}

static void test_bad_buffers(void)
{
    const uint16_t outside[] = {16};
    const float *misaligned = (const float *)((uintptr_t)samples + 1);
    marginrx_health health;
    marginrx_receiver rx = create();
    marginrx_train(rx, samples, FLOATS, sent, COUNT);
    symbols[0] = 999;
    CHECK(marginrx_decode(rx, NULL, 0, NULL, 0) == 0);
    CHECK(marginrx_decode(rx, NULL, COUNT, samples, FLOATS) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_decode(rx, symbols, COUNT, NULL, FLOATS) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_decode(rx, symbols, COUNT, misaligned, 2) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_decode(rx, symbols, (size_t)-1, samples, FLOATS) == MARGINRX_ERR_SIZE);
    CHECK(marginrx_decode(rx, symbols, COUNT, samples, (size_t)-2) == MARGINRX_ERR_SIZE);
    CHECK(marginrx_decode(rx, symbols, COUNT - 1, samples, FLOATS) == MARGINRX_ERR_SHORT_BUFFER);
    CHECK(marginrx_decode(rx, symbols, COUNT, samples, 3) == MARGINRX_ERR_PARTIAL_VECTOR);
    CHECK(marginrx_soft_weighted(rx, soft, BITS, samples, 2, NULL, 1) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_train(rx, samples, FLOATS, NULL, COUNT) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_train(rx, samples, FLOATS, sent, COUNT - 1) == MARGINRX_ERR_LENGTH);
    CHECK(marginrx_train(rx, NULL, 0, NULL, 0) == MARGINRX_ERR_TOO_FEW_PILOTS);
    CHECK(marginrx_train_noise(rx, NULL, 2) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_observe(rx, samples, 2, outside, 1) == MARGINRX_ERR_SYMBOL);
    CHECK(marginrx_set_memory(rx, -1) == MARGINRX_ERR_SETTING);
    CHECK(marginrx_get_health(rx, NULL, sizeof health) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_get_health(rx, &health, sizeof health - 1) == MARGINRX_ERR_SIZE);
    CHECK(marginrx_get_info(rx, NULL, 0) == MARGINRX_ERR_POINTER);
    CHECK(marginrx_get_codebook(rx, soft, 31) == MARGINRX_ERR_SHORT_BUFFER);
    CHECK(marginrx_save(rx, NULL, 1 << 20, 1) == MARGINRX_ERR_POINTER);
    CHECK(symbols[0] == 999 && decodes(rx, samples));
    marginrx_destroy(rx);
}

static void test_bad_handles(void)
{
    marginrx_receiver stale = create();
    CHECK(marginrx_destroy(stale) == 0);
    marginrx_receiver newer = create();
    const marginrx_receiver bad[] = {0, 1, stale, newer + 1, (marginrx_receiver)-1};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        CHECK(marginrx_decode(bad[i], symbols, COUNT, samples, FLOATS) == MARGINRX_ERR_HANDLE);
        CHECK(marginrx_observe(bad[i], samples, FLOATS, sent, COUNT) == MARGINRX_ERR_HANDLE);
        CHECK(marginrx_gap(bad[i]) == MARGINRX_ERR_HANDLE);
        CHECK(marginrx_reset(bad[i]) == MARGINRX_ERR_HANDLE);
        CHECK(marginrx_destroy(bad[i]) == MARGINRX_ERR_HANDLE);
    }
    CHECK(marginrx_destroy(newer) == 0);
}

static void test_messages(void)
{
    const char *unknown = marginrx_strerror(1);
    CHECK(marginrx_strerror(MARGINRX_ERR_INTERNAL - 1) == unknown && marginrx_strerror(-2147483647 - 1) == unknown);
    for (int status = MARGINRX_OK; status >= MARGINRX_ERR_INTERNAL; status--)
        CHECK(strcmp(marginrx_strerror(status), unknown) && strcmp(marginrx_strerror(status), marginrx_strerror(status - 1)));
    CHECK(marginrx_strerror(MARGINRX_ERR_FORKED) != unknown && marginrx_strerror(MARGINRX_ERR_FORKED - 1) == unknown);
    CHECK(strstr(marginrx_version(), "linux/"));
}

/* Learns and decodes until the receiver is gone. Returns NULL if every call before that was right. */
static void *use_until_destroyed(void *shared)
{
    marginrx_receiver rx = *(marginrx_receiver *)shared;
    while (marginrx_observe(rx, samples, FLOATS, sent, COUNT) == 0 && decodes(rx, samples))
        continue;
    return marginrx_set_frozen(rx, 0) == MARGINRX_ERR_HANDLE ? NULL : shared;
}

static void test_threads(void)
{
    pthread_t threads[THREADS];
    marginrx_health health = {0};
    marginrx_receiver rx = create();
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, use_until_destroyed, &rx) == 0);
    for (long polls = 0; health.pilots < 10 * THREADS * COUNT && polls < 10000000; polls++)
        marginrx_get_health(rx, &health, sizeof health);
    CHECK(marginrx_destroy(rx) == 0);
    for (int i = 0; i < THREADS; i++) {
        void *wrong;
        CHECK(pthread_join(threads[i], &wrong) == 0 && !wrong);
    }
}

int main(void)
{
    make_link();
    test_learning();
    test_outputs();
    test_weights();
    test_saving();
    test_mixture();
    test_equalizer();
    test_first_release();
    test_second_release();
    test_codebooks();
    test_carrier();
    test_framer();
    test_steering_a_framer();
    test_framer_mistakes();
    test_bad_settings();
    test_bad_buffers();
    test_bad_handles();
    test_messages();
    test_threads();
    return report();
}
