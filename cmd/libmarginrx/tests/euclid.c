/*
 * The baseline of the link tests: a gain-corrected Euclidean max-log demapper
 * behind a second-order phase loop. It has the part of marginrx.h that the
 * receivers use, so the very same programs run on it in place of the library.
 *
 * Each frame's pilots refine the gain and the noise variance, and steer the
 * loop. So do decisions, if asked. The tests try many settings and keep the best:
 *
 *   EUCLID_PILOT_GAIN     share of the pilots' phase error corrected in each frame
 *   EUCLID_DECISION_GAIN  share of a decision's phase error corrected at each symbol
 */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <marginrx.h>

enum {
    MAX_BITS = 8,
    MAX_PILOTS = 256,
    AVERAGED_FRAMES = 32, /* memory of the gain and the noise variance */
    PULL_IN_FRAMES = 28,  /* while the host's synchronisers settle, pilots alone steer, at full gain */
    NARROWING_FRAMES = 4  /* after that, their gain halves in this many frames, on its way to the setting */
};

struct euclid {
    float complex points[1 << MAX_BITS];
    int codewords, bits;
    float int8_scale;
    double pilot_gain, decision_gain;
    double phase, frequency, gain, variance;
    double frames, since_pilots;
};

static struct euclid *of(marginrx_receiver rx) { return (struct euclid *)(uintptr_t)rx; }

static float energy(float complex z) { return crealf(z) * crealf(z) + cimagf(z) * cimagf(z); }

/* Takes the carrier off a sample, and moves the loop on by a symbol. */
static float complex derotate(struct euclid *e, const float *sample)
{
    float phase = (float)e->phase;
    e->phase = remainder(e->phase + e->frequency, 2 * M_PI);
    e->since_pilots++;
    return CMPLXF(sample[0], sample[1]) * CMPLXF(cosf(phase), -sinf(phase));
}

/* Corrects a critically damped loop that last heard of its error this many symbols ago. */
static void steer(struct euclid *e, double error, double gain, double symbols)
{
    e->phase += gain * error;
    e->frequency += pow(1 - sqrt(1 - gain), 2) * error / symbols;
}

int marginrx_observe(marginrx_receiver rx, const float *samples, size_t floats, const uint16_t *sent, size_t pilots)
{
    struct euclid *e = of(rx);
    if (floats != 2 * pilots || pilots > MAX_PILOTS)
        return MARGINRX_ERR_LENGTH;
    double complex fit = 0;
    double sent_energy = 0, received_energy = 0;
    for (size_t i = 0; i < pilots; i++) {
        float complex y = derotate(e, samples + 2 * i), x = e->points[sent[i]];
        fit += y * conjf(x);
        sent_energy += energy(x);
        received_energy += energy(y);
    }
    double gain = cabs(fit) / sent_energy, weight = 1 / fmin(++e->frames, AVERAGED_FRAMES);
    e->gain += weight * (gain - e->gain);
    e->variance += weight * ((received_energy - gain * gain * sent_energy) / (double)(pilots - 1) - e->variance);
    double opening = NARROWING_FRAMES / (NARROWING_FRAMES + fmax(0, e->frames - PULL_IN_FRAMES));
    steer(e, carg(fit), fmax(e->pilot_gain, opening), e->since_pilots);
    /* Pilots cannot see whole turns between frames, so take the fewest. */
    e->frequency = e->frames == 1 ? 0 : remainder(e->frequency, 2 * M_PI / e->since_pilots);
    e->since_pilots = 0;
    return MARGINRX_OK;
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

ptrdiff_t marginrx_track_soft(marginrx_receiver rx, float *dst, size_t dst_len, const float *samples, size_t floats)
{
    struct euclid *e = of(rx);
    if (dst_len < floats / 2 * e->bits)
        return MARGINRX_ERR_SHORT_BUFFER;
    for (size_t i = 0; i < floats / 2; i++)
        demap(e, dst + i * e->bits, samples + 2 * i);
    return (ptrdiff_t)floats / 2;
}

ptrdiff_t marginrx_track_soft_int8(marginrx_receiver rx, int8_t *dst, size_t dst_len, const float *samples,
                                   size_t floats)
{
    struct euclid *e = of(rx);
    if (dst_len < floats / 2 * e->bits)
        return MARGINRX_ERR_SHORT_BUFFER;
    for (size_t i = 0; i < floats / 2; i++) {
        float llr[MAX_BITS];
        demap(e, llr, samples + 2 * i);
        for (int bit = 0; bit < e->bits; bit++)
            *dst++ = (int8_t)lrintf(fmaxf(-127, fminf(127, e->int8_scale * llr[bit])));
    }
    return (ptrdiff_t)floats / 2;
}

int marginrx_create(marginrx_receiver *rx, const marginrx_config *config, size_t config_size, char *why,
                    size_t why_size)
{
    (void)config_size, (void)why, (void)why_size;
    const char *pilot_gain = getenv("EUCLID_PILOT_GAIN"), *decision_gain = getenv("EUCLID_DECISION_GAIN");
    if (!pilot_gain || !decision_gain || !config->points || config->codewords > 1 << MAX_BITS)
        return MARGINRX_ERR_SETTING;
    struct euclid *e = malloc(sizeof *e);
    if (!e)
        return MARGINRX_ERR_LIMIT;
    *e = (struct euclid){
        .codewords = config->codewords,
        .bits = ilogb(config->codewords),
        .int8_scale = config->int8_scale,
        .pilot_gain = atof(pilot_gain),
        .decision_gain = atof(decision_gain),
    };
    memcpy(e->points, config->points, e->codewords * sizeof *e->points);
    *rx = (uintptr_t)e;
    return MARGINRX_OK;
}

int marginrx_destroy(marginrx_receiver rx)
{
    free(of(rx));
    return MARGINRX_OK;
}

int marginrx_set_soft_format(marginrx_receiver rx, int invert, float int8_scale)
{
    of(rx)->int8_scale = int8_scale;
    return invert ? MARGINRX_ERR_UNSUPPORTED : MARGINRX_OK;
}

int marginrx_get_info(marginrx_receiver rx, marginrx_info *info, size_t size)
{
    *info = (marginrx_info){.codewords = of(rx)->codewords, .code_dim = 2, .bits = of(rx)->bits, .dim = 2};
    return size == sizeof *info ? MARGINRX_OK : MARGINRX_ERR_SIZE;
}

int marginrx_get_health(marginrx_receiver rx, marginrx_health *health, size_t size)
{
    *health = (marginrx_health){.mer = 10 * log10(of(rx)->gain * of(rx)->gain / of(rx)->variance), .locked = 1};
    return size == sizeof *health ? MARGINRX_OK : MARGINRX_ERR_SIZE;
}

ptrdiff_t marginrx_get_codebook(marginrx_receiver rx, float *dst, size_t dst_len)
{
    if (dst_len < 2 * (size_t)of(rx)->codewords)
        return MARGINRX_ERR_SHORT_BUFFER;
    memcpy(dst, of(rx)->points, of(rx)->codewords * sizeof(float complex));
    return of(rx)->codewords;
}

const char *marginrx_strerror(int status) { return status ? "the baseline refused a call" : "success"; }
