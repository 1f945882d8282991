/*
 * The baseline of the link tests: a gain-corrected Euclidean max-log demapper
 * behind a second-order phase loop. It stands in front of the library, lets that
 * find the frames and the coarse carrier offset, and writes its own soft bits over
 * the library's. So the very same programs run on it, and get the same frames.
 *
 * Each frame's pilots refine the gain and the noise variance, and steer the
 * loop. So do decisions, if asked. The tests try many settings and keep the best:
 *
 *   EUCLID_PILOT_GAIN     share of the pilots' phase error corrected in each frame
 *   EUCLID_DECISION_GAIN  share of a decision's phase error corrected at each symbol
 */
#define _GNU_SOURCE
#include <complex.h>
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <marginrx.h>

enum {
    MAX_BITS = 8,
    PILOTS = 64,          /* which the framer reports as one span */
    MAX_SPANS = 1024,
    MAX_FRAMERS = 256,
    INT8_SCALE = 16,      /* as in liquid/receiver.c */
    COARSE_FRAMES = 20,   /* the coarse carrier offset is the library's, as it stands after these */
    AVERAGED_FRAMES = 32, /* memory of the gain and the noise variance */
    PULL_IN_FRAMES = 28,  /* while the host's synchronisers settle, pilots alone steer, at full gain */
    NARROWING_FRAMES = 4  /* after that, their gain halves in this many frames, on its way to the setting */
};

struct euclid {
    marginrx_framer framer;
    marginrx_receiver rx;
    float *stream; /* every sample so far */
    size_t floats;
    float complex points[1 << MAX_BITS];
    uint16_t pilots[PILOTS];
    int codewords, bits;
    double pilot_gain, decision_gain;
    double phase, coarse, frequency, gain, variance;
    double frames, since_pilots;
};

static struct euclid all[MAX_FRAMERS];
static int made;

/* The library's own function of this name. */
#define LIBRARY(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

static float energy(float complex z) { return crealf(z) * crealf(z) + cimagf(z) * cimagf(z); }

/* Takes the carrier off a sample, and moves the loop on by a symbol. */
static float complex derotate(struct euclid *e, const float *sample)
{
    float phase = (float)e->phase;
    e->phase = remainder(e->phase + e->coarse + e->frequency, 2 * M_PI);
    e->since_pilots++;
    return CMPLXF(sample[0], sample[1]) * CMPLXF(cosf(phase), -sinf(phase));
}

/* Corrects a critically damped loop that last heard of its error this many symbols ago. */
static void steer(struct euclid *e, double error, double gain, double symbols)
{
    e->phase += gain * error;
    e->frequency += pow(1 - sqrt(1 - gain), 2) * error / symbols;
}

static void observe(struct euclid *e, const float *samples)
{
    marginrx_health health;
    if (e->frames < COARSE_FRAMES && marginrx_get_health(e->rx, &health, sizeof health) == 0)
        e->coarse = health.frequency, e->frequency = 0;
    double complex fit = 0;
    double sent_energy = 0, received_energy = 0;
    for (size_t i = 0; i < PILOTS; i++) {
        float complex y = derotate(e, samples + 2 * i), x = e->points[e->pilots[i]];
        fit += y * conjf(x);
        sent_energy += energy(x);
        received_energy += energy(y);
    }
    double gain = cabs(fit) / sent_energy, weight = 1 / fmin(++e->frames, AVERAGED_FRAMES);
    e->gain += weight * (gain - e->gain);
    e->variance += weight * ((received_energy - gain * gain * sent_energy) / (PILOTS - 1) - e->variance);
    double opening = NARROWING_FRAMES / (NARROWING_FRAMES + fmax(0, e->frames - PULL_IN_FRAMES));
    steer(e, carg(fit), fmax(e->pilot_gain, opening), e->since_pilots);
    /* Pilots cannot see whole turns between frames, so take the fewest. */
    e->frequency = e->frames == 1 ? 0 : remainder(e->frequency, 2 * M_PI / e->since_pilots);
    e->since_pilots = 0;
}

static void demap(struct euclid *e, float *llr, const float *sample)
{
    float complex y = derotate(e, sample) / (float)e->gain;
    float nearest[MAX_BITS][2], least = INFINITY;
    int decision = 0;
    for (int bit = 0; bit < e->bits; bit++)
        nearest[bit][0] = nearest[bit][1] = INFINITY;
    for (int symbol = 0; symbol < e->codewords; symbol++) {
        float distance = energy(y - e->points[symbol]);
        if (distance < least)
            least = distance, decision = symbol;
        for (int bit = 0; bit < e->bits; bit++) {
            float *best = &nearest[bit][symbol >> (e->bits - 1 - bit) & 1];
            *best = distance < *best ? distance : *best;
        }
    }
    for (int bit = 0; bit < e->bits; bit++)
        llr[bit] = (nearest[bit][0] - nearest[bit][1]) * (float)(e->gain * e->gain / e->variance);
    if (e->frames > PULL_IN_FRAMES) /* the codebook has unit energy */
        steer(e, cimagf(y * conjf(e->points[decision])), e->decision_gain, 1);
}

/* Demaps what the library's last call handled, into whichever of the outputs is not NULL. */
static void redo(marginrx_framer f, float *soft, int8_t *soft8, const float *samples, size_t taken)
{
    struct euclid *e = all;
    while (e->framer != f)
        e++;
    if (!(e->stream = realloc(e->stream, (e->floats + taken + 1) * sizeof *samples)))
        abort();
    memcpy(e->stream + e->floats, samples, taken * sizeof *samples);
    e->floats += taken;

    marginrx_span spans[MAX_SPANS];
    for (marginrx_span *s = spans, *end = s + marginrx_framer_get_spans(f, spans, MAX_SPANS); s < end; s++) {
        if (s->kind == MARGINRX_PILOT && s->symbols == PILOTS)
            observe(e, e->stream + 2 * s->place);
        for (int64_t i = 0; s->kind == MARGINRX_PAYLOAD && i < s->symbols; i++) {
            float llr[MAX_BITS];
            demap(e, llr, e->stream + 2 * (s->place + i));
            for (int64_t bit = 0, at = s->output + i * e->bits; bit < e->bits; bit++, at++) {
                if (soft)
                    soft[at] = llr[bit];
                else
                    soft8[at] = (int8_t)lrintf(fmaxf(-127, fminf(127, INT8_SCALE * llr[bit])));
            }
        }
    }
}

ptrdiff_t marginrx_framer_soft(marginrx_framer f, float *dst, size_t dst_len, const float *samples, size_t floats,
                               marginrx_progress *progress, size_t size)
{
    ptrdiff_t written = LIBRARY(marginrx_framer_soft)(f, dst, dst_len, samples, floats, progress, size);
    if (written >= 0)
        redo(f, dst, NULL, samples, progress->taken);
    return written;
}

ptrdiff_t marginrx_framer_soft_int8(marginrx_framer f, int8_t *dst, size_t dst_len, const float *samples,
                                    size_t floats, marginrx_progress *progress, size_t size)
{
    ptrdiff_t written = LIBRARY(marginrx_framer_soft_int8)(f, dst, dst_len, samples, floats, progress, size);
    if (written >= 0)
        redo(f, NULL, dst, samples, progress->taken);
    return written;
}

int marginrx_framer_create(marginrx_framer *f, marginrx_receiver rx, const marginrx_framer_config *config,
                           size_t config_size, char *why, size_t why_size)
{
    const char *pilot_gain = getenv("EUCLID_PILOT_GAIN"), *decision_gain = getenv("EUCLID_DECISION_GAIN");
    if (!pilot_gain || !decision_gain || !config->pilots || config->pilot_count != PILOTS || made == MAX_FRAMERS)
        return MARGINRX_ERR_SETTING;
    struct euclid *e = &all[made++];
    e->codewords = (int)marginrx_get_codebook(rx, (float *)e->points, 2 << MAX_BITS);
    if (e->codewords < 0)
        return e->codewords;
    marginrx_framer_config with_spans = *config;
    with_spans.spans = MAX_SPANS;
    int status = LIBRARY(marginrx_framer_create)(f, rx, &with_spans, config_size, why, why_size);
    e->framer = *f, e->rx = rx, e->bits = ilogb(e->codewords);
    e->pilot_gain = atof(pilot_gain), e->decision_gain = atof(decision_gain);
    memcpy(e->pilots, config->pilots, sizeof e->pilots);
    return status;
}
