/*
 * marginrx: a demapper that learns the channel.
 *
 * It sits between a receiver's synchronisers and its error correction. Give it
 * the samples of known pilots to learn from, and it turns the other samples
 * into symbols or soft bits, which are log-likelihood ratios (LLRs):
 *
 *     marginrx_config config = {.codebook = "qam16"};
 *     marginrx_receiver rx;
 *     marginrx_create(&rx, &config, sizeof config, NULL, 0);
 *     for (each frame) {
 *         marginrx_observe(rx, pilot_samples, 2 * 64, pilots, 64);
 *         marginrx_track_soft(rx, llr, 4 * 960, payload_samples, 2 * 960);
 *     }
 *     marginrx_destroy(rx);
 *
 * Or let a framer, further down, find the frames in a stream and do that. OFDM has a
 * receiver of its own, at the end of this file.
 *
 * Build with `pkg-config --cflags --libs marginrx`.
 *
 * Samples. One vector of `dim` floats for each symbol. A complex sample is two
 * floats, I then Q, so a `float complex *` may be cast; several antennas go side
 * by side in one vector. With a window, n vectors give n - before - after
 * symbols, and symbol i belongs to vector i + before. To stream, advance by the
 * count returned, so that each call overlaps the last by before + after vectors.
 *
 * Equalisers. With one, the window is longer than was asked for: read it from
 * marginrx_get_info. All calls that take samples then continue one stream, decode
 * and soft too, so give each symbol to one call, once, and in order.
 *
 * Buffers. Each pointer is followed by its length in elements of its own type.
 * It may be NULL if that length is 0. The library keeps no pointer. An output
 * must not overlap an input.
 *
 * Structs. Each is passed with its sizeof, and grows only at its end. The size of
 * an earlier release is accepted: settings that it lacks are 0, and nothing is
 * written beyond it.
 *
 * Errors. Every failure is a negative marginrx_status. It writes no samples,
 * symbols or bits, and leaves the receiver as it was.
 *
 * Memory. Only the create and load calls and marginrx_get_codebook allocate.
 *
 * Threads. Any thread may call. Calls on one receiver and its framers take turns;
 * calls on different receivers run in parallel.
 *
 * The Go runtime inside starts a few threads when the library is loaded. So the
 * library cannot be unloaded, called from a signal handler, or opened under musl.
 *
 * Forks. In the child of a fork() or daemon(), every call gives MARGINRX_ERR_FORKED,
 * even if the parent made none; marginrx_strerror and marginrx_version still answer.
 * The parent is not affected. A daemon execs itself once it has detached.
 *
 * Signals. The library's threads block them, so sigwait and signalfd work, but not
 * for SIGCHLD, SIGURG, SIGPROF, SIGSTKFLT, SIGRTMIN itself or faults, which Go
 * unblocks there and in every thread that calls. Install handlers with SA_ONSTACK.
 */
#ifndef MARGINRX_H
#define MARGINRX_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A receiver's handle. 0 is never valid, and no value is ever given out twice. */
typedef uint64_t marginrx_receiver;

enum marginrx_status {
    MARGINRX_OK = 0,
    MARGINRX_ERR_HANDLE = -1,          /* the handle is 0, destroyed or made up */
    MARGINRX_ERR_POINTER = -2,         /* a pointer is NULL or misaligned */
    MARGINRX_ERR_SIZE = -3,            /* a length is impossible, or is not the struct's size */
    MARGINRX_ERR_SHORT_BUFFER = -4,    /* the output is too short */
    MARGINRX_ERR_PARTIAL_VECTOR = -5,  /* the samples end inside a vector */
    MARGINRX_ERR_LENGTH = -6,          /* samples and pilots, or weights, differ in number */
    MARGINRX_ERR_SYMBOL = -7,          /* a pilot is outside the codebook */
    MARGINRX_ERR_NOT_FINITE = -8,      /* a NaN or infinity where none may be */
    MARGINRX_ERR_TOO_FEW_PILOTS = -9,  /* too few to learn from */
    MARGINRX_ERR_NO_SIGNAL = -10,      /* the pilots do not match the samples */
    MARGINRX_ERR_UNTRAINED = -11,      /* there is no model yet */
    MARGINRX_ERR_NOT_BINARY = -12,     /* soft bits need a power-of-two codebook */
    MARGINRX_ERR_NOT_IQ = -13,         /* the call needs vectors of I,Q pairs */
    MARGINRX_ERR_UNSUPPORTED = -14,    /* this learner or shape cannot do that */
    MARGINRX_ERR_DIVERGED = -15,       /* the learner's steps blew up */
    MARGINRX_ERR_FROZEN = -16,         /* learning is frozen */
    MARGINRX_ERR_SETTING = -17,        /* a bad setting or codebook, or a call that does not apply */
    MARGINRX_ERR_LIMIT = -18,          /* larger than the library allows */
    MARGINRX_ERR_CORRUPT = -19,        /* not a saved model, or a damaged one */
    MARGINRX_ERR_VERSION = -20,        /* saved by a newer release */
    MARGINRX_ERR_INTERNAL = -21,       /* a bug in marginrx; destroy the receiver */
    /* -22 stays unknown: programs may take it for the end of the statuses above. */
    MARGINRX_ERR_FORKED = -23          /* called in the child of a fork(), before exec */
};

/* Describes a status. The string is static, and never NULL. */
const char *marginrx_strerror(int status);

/* Says which build this is. The string is static. */
const char *marginrx_version(void);

/* ---- Making and ending a receiver ---- */

/* A further codebook, given as marginrx_config gives the first. This struct never grows. */
typedef struct marginrx_codebook {
    const char *codebook;
    const float *points;
    int codewords, code_dim;
} marginrx_codebook;

/* Give either `codebook` or `points`. Zero is a good default for everything else. */
typedef struct marginrx_config {
    const char *codebook; /* a standard one: "qpsk", "qam16-liquid", "apsk16-dvbs2-3/4", ... */
    const float *points;  /* or your own, codeword after codeword, in symbol order */
    int codewords;        /* how many `points` holds: 2 to 4096 */
    int code_dim;         /* floats in each of them: up to 32; 0 means 2 */
    int dim;              /* floats in a received vector; 0 means as in a codeword */
    int before, after;    /* neighbours to decode from as well; 64 floats in all, or 256 equaliser taps */
    int real;             /* nonzero if vectors are not I,Q pairs */
    int memory;           /* how many symbols learned from are remembered */
    int no_phase_loop;    /* nonzero to leave carrier phase wholly to the host */
    int soft_invert;      /* nonzero to make a positive soft bit mean 0 */
    float int8_scale;     /* int8 counts for one unit of LLR; 0 means 8 */
    uint64_t seed;        /* of the learner's random draws */
    int components;       /* of the noise, at most: up to 16; 1 is the nearest-neighbour rule */
    int states;           /* of an equaliser's trellis, at most: up to 256, which 0 means */
    const char *equalizer; /* "auto", "linear", "dfe" or "mlse"; NULL, "" or "none" for none */
    uint64_t other_count; /* how many `others` holds: up to 7 */
    const marginrx_codebook *others; /* further codebooks on the same link, in the same units; not with an equaliser */
    int blind;            /* nonzero to let the track calls acquire with no pilots */
} marginrx_config;

/*
 * Makes a receiver with the default learner. On failure *rx is 0, and `why`, if
 * not NULL, gets a message that names the bad value, cut to fit and terminated.
 * config_size is sizeof(marginrx_config).
 *
 * Where one Gaussian does not describe the noise, the learner fits a mixture of
 * them, which every decoding call uses and marginrx_save keeps. Vectors of over 2
 * floats get at most 4 components. Those of over 16, and windows, get no mixture.
 *
 * An equaliser takes codewords of 1 or 2 floats, and chooses its taps from the
 * pilots. `before` and `after` bound its filter, and 0, 0 means 32, 32, or as much
 * as 256 taps allow. Its decisions wait for 64 more vectors, which marginrx_info
 * counts in `after`. "linear", "dfe" and "mlse" decode only after 24 to 32 pilots,
 * and give MARGINRX_ERR_UNTRAINED until then.
 */
int marginrx_create(marginrx_receiver *rx, const marginrx_config *config, size_t config_size,
                    char *why, size_t why_size);

/* As marginrx_create, from what marginrx_save or `marginrx train` wrote, with any learner. */
int marginrx_load(marginrx_receiver *rx, const void *data, size_t size, char *why, size_t why_size);

/*
 * Writes the model, and returns its size in bytes. With `with_state` it adds
 * what the learner needs to resume exactly. `size` must be at least
 * marginrx_info's max_saved_size.
 */
ptrdiff_t marginrx_save(marginrx_receiver rx, void *dst, size_t size, int with_state);

/* Forgets everything learned, and keeps the settings. */
int marginrx_reset(marginrx_receiver rx);

/*
 * Says that the next symbol does not follow the last, so that an equaliser forgets
 * the symbols before it. A call whose overlap differs from the end of the last
 * call's samples implies a gap. Without an equaliser this does nothing.
 */
int marginrx_gap(marginrx_receiver rx);

/*
 * Says that the next symbols come through a channel of their own. The receiver forgets
 * the channel, and keeps what belongs to the radio: frequency, noise and amplifier.
 */
int marginrx_start_burst(marginrx_receiver rx);

/* Moves the carrier's phase on over symbols that no call is given. */
int marginrx_skip(marginrx_receiver rx, int symbols);

/* Frees the receiver, once any call in progress on it has ended. */
int marginrx_destroy(marginrx_receiver rx);

/* ---- Learning ----
 *
 * `sent` holds the pilots' symbols. The _points forms take the sent points
 * instead, code_dim floats each in the codebook's units, for pilots that are not
 * codewords. The _noise forms take samples in which nothing was sent. With a
 * window, samples hold before + after more vectors than there are pilots. An
 * equaliser learns from observed pilots in blocks of 32, and from the rest at the
 * next call of another kind.
 */

/* Fits afresh to a block of pilots. */
int marginrx_train(marginrx_receiver rx, const float *samples, size_t floats,
                   const uint16_t *sent, size_t pilots);
int marginrx_train_points(marginrx_receiver rx, const float *samples, size_t floats,
                          const float *points, size_t point_floats);
int marginrx_train_noise(marginrx_receiver rx, const float *samples, size_t floats);

/* Learns on, with bounded work for each pilot. Works from cold, and after a jump in phase or gain. */
int marginrx_observe(marginrx_receiver rx, const float *samples, size_t floats,
                     const uint16_t *sent, size_t pilots);
int marginrx_observe_points(marginrx_receiver rx, const float *samples, size_t floats,
                            const float *points, size_t point_floats);
int marginrx_observe_noise(marginrx_receiver rx, const float *samples, size_t floats);

/* Refits phase and gain to a short preamble, and keeps the rest. Unsupported with an equaliser. */
int marginrx_align(marginrx_receiver rx, const float *samples, size_t floats,
                   const uint16_t *sent, size_t pilots);
int marginrx_align_points(marginrx_receiver rx, const float *samples, size_t floats,
                          const float *points, size_t point_floats);

/* ---- Decoding ----
 *
 * Each returns the number of symbols decoded. A soft bit is ln P(1)/P(0), and
 * each symbol has `bits` of them, most significant first. A vector with a NaN or
 * infinity gives symbol 0 and zero soft bits.
 */

/* These never learn. */
ptrdiff_t marginrx_decode(marginrx_receiver rx, uint16_t *dst, size_t dst_len,
                          const float *samples, size_t floats);
ptrdiff_t marginrx_soft(marginrx_receiver rx, float *dst, size_t dst_len,
                        const float *samples, size_t floats);
ptrdiff_t marginrx_soft_int8(marginrx_receiver rx, int8_t *dst, size_t dst_len,
                             const float *samples, size_t floats);
/* Scales each symbol's soft bits by its weight, for hosts that equalise fading subcarriers. */
ptrdiff_t marginrx_soft_weighted(marginrx_receiver rx, float *dst, size_t dst_len,
                                 const float *samples, size_t floats,
                                 const float *weights, size_t symbols);

/* These also follow the carrier's phase, and learn from their own decisions. */
ptrdiff_t marginrx_track(marginrx_receiver rx, uint16_t *dst, size_t dst_len,
                         const float *samples, size_t floats);
ptrdiff_t marginrx_track_soft(marginrx_receiver rx, float *dst, size_t dst_len,
                              const float *samples, size_t floats);
ptrdiff_t marginrx_track_soft_int8(marginrx_receiver rx, int8_t *dst, size_t dst_len,
                                   const float *samples, size_t floats);

/* ---- Learning with a weight for each symbol ----
 *
 * These are for a host that equalises for itself, and so leaves each symbol another noise.
 * A weight is the symbol's power gain over the mean of all (CSI), as marginrx_soft_weighted
 * takes it. The noise, the MER and a saved model are then those at a weight of 1. A symbol
 * whose weight is not positive and finite teaches nothing, and has zero soft bits.
 * They are unsupported with an equaliser, and with any learner but the default.
 */
int marginrx_observe_weighted(marginrx_receiver rx, const float *samples, size_t floats,
                              const uint16_t *sent, size_t pilots, const float *weights, size_t symbols);
int marginrx_observe_points_weighted(marginrx_receiver rx, const float *samples, size_t floats,
                                     const float *points, size_t point_floats, const float *weights, size_t symbols);
ptrdiff_t marginrx_track_weighted(marginrx_receiver rx, uint16_t *dst, size_t dst_len,
                                  const float *samples, size_t floats, const float *weights, size_t symbols);
ptrdiff_t marginrx_track_soft_weighted(marginrx_receiver rx, float *dst, size_t dst_len,
                                       const float *samples, size_t floats, const float *weights, size_t symbols);
ptrdiff_t marginrx_track_soft_int8_weighted(marginrx_receiver rx, int8_t *dst, size_t dst_len,
                                            const float *samples, size_t floats, const float *weights, size_t symbols);

/* ---- Settings that may change at any time; see marginrx_config ---- */

/* While frozen, observe and track do not learn, and train and align fail. */
int marginrx_set_frozen(marginrx_receiver rx, int frozen);
int marginrx_set_memory(marginrx_receiver rx, int symbols);
int marginrx_set_phase_loop(marginrx_receiver rx, int on);
int marginrx_set_soft_format(marginrx_receiver rx, int invert, float int8_scale);

/* Sets the carrier frequency offset (CFO), from -pi to pi radians a symbol. The PLL goes on from there. */
int marginrx_set_frequency(marginrx_receiver rx, double radians);

/*
 * Chooses the codebook of the pilots and payload in later calls: 0 is the first, and
 * i is others[i - 1]. All share one channel, noise and carrier. marginrx_get_info
 * and marginrx_get_codebook describe the one in use.
 */
int marginrx_use_codebook(marginrx_receiver rx, int index);

/* ---- Looking inside. `size` is the struct's sizeof. ---- */

typedef struct marginrx_health {
    double mer;              /* modulation error ratio, in dB */
    double pilot_error_rate; /* of recent pilots, each decoded before it was learned from */
    double frequency;        /* residual carrier frequency offset (CFO), in radians a symbol */
    uint64_t symbols;        /* decoded */
    uint64_t pilots;         /* learned from */
    uint64_t skipped;        /* vectors with a NaN or infinity */
    uint64_t clipped;        /* int8 soft bits that saturated */
    uint64_t restarts;       /* times the learner began again after a change in the link */
    int locked;              /* nonzero while the model fits what arrives */
} marginrx_health;

int marginrx_get_health(marginrx_receiver rx, marginrx_health *health, size_t size);

typedef struct marginrx_info {
    size_t max_saved_size; /* bytes that marginrx_save needs */
    int codewords, code_dim;
    int bits;              /* of a symbol; 0 unless codewords is a power of two */
    int dim, before, after; /* the window that calls take, with an equaliser's delay */
    int trained;           /* nonzero once something has been learned */
    int components;        /* of the noise, as it is decoded now */
    /*
     * "single" for the nearest-neighbour rule, or else the mixture's form: "gaussian",
     * "scales", "covariances", "neighbour", "ring", "clusters" or "codeword". It is
     * terminated. Later releases may add names.
     */
    char noise[16];
    /*
     * The equaliser in use: "linear", "dfe", "mlse", or "none" while the plain demapper
     * decodes. It is "" if none was asked for, and terminated. Later releases may add names.
     */
    char equalizer[16];
    int taps;              /* in use in its filter */
    int feedback;          /* earlier symbols that it cancels, or holds in its trellis */
    int states;            /* of that trellis */
    int codebook;          /* the index of the one in use */
    int codebooks;         /* how many there are, the first included */
    int blind;             /* as in marginrx_config */
} marginrx_info;

int marginrx_get_info(marginrx_receiver rx, marginrx_info *info, size_t size);

/* Writes the codebook, codewords * code_dim floats, and returns the number of codewords. */
ptrdiff_t marginrx_get_codebook(marginrx_receiver rx, float *dst, size_t dst_len);

/* ---- Framing ----
 *
 * A framer runs a receiver on a stream. It finds the frames, teaches the receiver their
 * pilots, and writes the payload's symbols or soft bits. Give it the samples in calls of
 * any size, with no overlap; the size never changes what is learned or decided:
 *
 *     marginrx_progress p;
 *     do {
 *         ptrdiff_t n = marginrx_framer_soft(f, llr, llr_len, samples, floats, &p, sizeof p);
 *         if (n < 0) break;
 *         use(llr, n);
 *         samples += p.taken, floats -= p.taken;
 *     } while (p.more);
 *
 * A place is the number of symbols in the stream before a symbol. Between a framer's
 * calls you may save, set or read its receiver, but give that no samples.
 */

/* A framer's handle. No receiver ever has the same. */
typedef uint64_t marginrx_framer;

enum marginrx_sync {
    MARGINRX_SYNC_FIXED = 0,  /* frames follow one another from `offset` on */
    MARGINRX_SYNC_HINTED = 1, /* at a hint or where one is due, if the pilots are there; needs 13 pilots */
    MARGINRX_SYNC_SEARCH = 2, /* found by their pilots, after lost samples and gaps too; needs 13 pilots */
    MARGINRX_SYNC_TRUSTED = 3 /* at every hint and nowhere else, with any number of pilots */
};

enum marginrx_learning {
    MARGINRX_LEARN_ALL = 0,    /* from pilots, and decisions on the payload */
    MARGINRX_LEARN_PILOTS = 1, /* from pilots alone */
    MARGINRX_LEARN_FIRST = 2   /* from the first frame's pilots; the next frame freezes the receiver */
};

/* The codebook of a section that the host chooses in each frame; see marginrx_framer_choose. */
enum { MARGINRX_ASK = -1 };

/* The payload from one position of a frame up to the next section. This struct never grows. */
typedef struct marginrx_section {
    int64_t start;
    int codebook; /* an index for marginrx_use_codebook, or MARGINRX_ASK */
} marginrx_section;

/* With all zero, every symbol is payload, which suits a blind or a trained receiver. */
typedef struct marginrx_framer_config {
    int64_t length;         /* symbols in a frame, pilots included; 0 to run until the next pilots */
    int64_t offset;         /* symbols to a frame from its hint, or with FIXED from the stream's start */
    const uint16_t *pilots; /* every frame's, in the codebook that is in use at creation */
    const float *points;    /* or what was sent, code_dim floats each */
    const int64_t *map;     /* each pilot's position in the frame, rising; NULL if they open it */
    size_t pilot_count;     /* up to 65536 */
    const marginrx_section *sections; /* rising; before the first, the codebook is the pilots' */
    size_t section_count;
    int sync;               /* a marginrx_sync */
    int learn;              /* a marginrx_learning */
    int in_place;           /* nonzero for an output for every input symbol, not the payload alone */
    int burst;              /* nonzero if every frame has a channel of its own */
    size_t spans;           /* the most that a call may report; it returns early at that many */
} marginrx_framer_config;

/* As marginrx_create. Once rx is destroyed, calls on the framer give MARGINRX_ERR_HANDLE, but for destroy. */
int marginrx_framer_create(marginrx_framer *f, marginrx_receiver rx, const marginrx_framer_config *config,
                           size_t config_size, char *why, size_t why_size);

/* Frees the framer, and leaves its receiver. */
int marginrx_framer_destroy(marginrx_framer f);

typedef struct marginrx_progress {
    int64_t place;   /* of the next symbol to be handled */
    uint64_t frames; /* opened so far */
    size_t taken;    /* floats of the samples; give the rest again */
    int more;        /* nonzero if the call returned early: call again, even with no samples */
    int asking;      /* nonzero if it stopped for marginrx_framer_choose */
    int lost;        /* nonzero while the pilots are not where frames are due */
    int refused;     /* 0, or the status with which the receiver refused pilots or a burst; the stream goes on */
} marginrx_progress;

/*
 * Each takes the stream's next samples, and returns the number of values written: symbols,
 * or soft bits. Until the receiver can decode, they are zeros. dst must have room for one
 * symbol or, with in_place and pilots, for 64.
 */
ptrdiff_t marginrx_framer_decode(marginrx_framer f, uint16_t *dst, size_t dst_len, const float *samples,
                                 size_t floats, marginrx_progress *progress, size_t progress_size);
ptrdiff_t marginrx_framer_soft(marginrx_framer f, float *dst, size_t dst_len, const float *samples,
                               size_t floats, marginrx_progress *progress, size_t progress_size);
ptrdiff_t marginrx_framer_soft_int8(marginrx_framer f, int8_t *dst, size_t dst_len, const float *samples,
                                    size_t floats, marginrx_progress *progress, size_t progress_size);

/* Returns the most symbols that a call with so many input symbols can write. */
ptrdiff_t marginrx_framer_room(marginrx_framer f, size_t symbols);

/*
 * Ends the stream after the samples taken so far. The next call, which needs no samples, writes
 * all that still waits for a window or a verdict. Later samples begin a new stream.
 */
int marginrx_framer_flush(marginrx_framer f);

/*
 * Says that a frame may open at place + offset. If `length` is not 0, that frame has so many
 * symbols, and none is due after it. Give a hint before the sample at its place. Over 1024
 * ahead of the samples may give MARGINRX_ERR_LIMIT: give the samples before it, and try again.
 */
int marginrx_framer_hint(marginrx_framer f, int64_t place, int64_t length);

/* Answers `asking` with the section's codebook. If `length` is not 0, this frame has so many symbols. */
int marginrx_framer_choose(marginrx_framer f, int codebook, int64_t length);

/* Makes the call that reaches a place return there, or up to 63 pilots later. It replaces any earlier pause. */
int marginrx_framer_pause(marginrx_framer f, int64_t place);

enum marginrx_kind { MARGINRX_IDLE = 0, MARGINRX_PILOT = 1, MARGINRX_PAYLOAD = 2 };

/* Consecutive input symbols of one kind, frame and codebook. This struct never grows. */
typedef struct marginrx_span {
    int64_t place;          /* of the first */
    int64_t frame;          /* the place at which their frame opens, or -1 if they are idle */
    int64_t symbols;
    int64_t output, values; /* their output is `values` values of dst, from index `output` */
    int kind;               /* a marginrx_kind */
    int codebook;
} marginrx_span;

/* Writes what the last call handled, in order, and returns the number of spans. */
ptrdiff_t marginrx_framer_get_spans(marginrx_framer f, marginrx_span *dst, size_t dst_len);

/* ---- OFDM ----
 *
 * An OFDM receiver stands between the host's FFT and its error correction. It learns each
 * carrier's gain and noise, each row's phase and delay, and the transmitter's amplifier. A row
 * is one OFDM symbol's cells, one for each subcarrier, each I then Q:
 *
 *     marginrx_ofdm_config config = {.first.codebook = "qam16", .bins = bins, .carriers = 52, .fft = 64};
 *     marginrx_ofdm rx;
 *     marginrx_ofdm_create(&rx, &config, sizeof config, NULL, 0);
 *     for (each packet) {
 *         marginrx_ofdm_start_burst(rx);
 *         marginrx_ofdm_track_soft(rx, llr, 4 * 52 * n, rows, 2 * 64 * n, sent, 2 * 52 * n);
 *     }
 */

/* An OFDM receiver's handle, which only the marginrx_ofdm_ calls take. */
typedef uint64_t marginrx_ofdm;

/* Give `first` and the bins. Zero is a good default for everything else. */
typedef struct marginrx_ofdm_config {
    marginrx_codebook first;         /* a power of two of complex points */
    const marginrx_codebook *others; /* further ones, in the same units */
    size_t other_count;              /* up to 7 */
    const int *bins;                 /* each carrier's FFT bin, in the order of a row and of the output */
    size_t carriers;                 /* how many `bins` holds: up to 32768 */
    int fft;                         /* if not 0, a row is a whole transform of this size; b and b - fft are one bin */
    int shifted;                     /* nonzero if bin 0 is at fft / 2 in such a row, and not first */
    int payload_only;                /* nonzero to leave the known cells out of the output */
    int no_amplifier;                /* nonzero to save the memory and time of looking for distortion */
    int soft_invert;                 /* as in marginrx_config */
    float int8_scale;
} marginrx_ofdm_config;

/* As marginrx_create and marginrx_load. Neither load call opens the other's files. */
int marginrx_ofdm_create(marginrx_ofdm *rx, const marginrx_ofdm_config *config, size_t config_size,
                         char *why, size_t why_size);
int marginrx_ofdm_load(marginrx_ofdm *rx, const void *data, size_t size, char *why, size_t why_size);

/* Writes all that is needed to resume exactly, and returns its bytes. `size` must be at least max_saved_size. */
ptrdiff_t marginrx_ofdm_save(marginrx_ofdm rx, void *dst, size_t size);

/* Forgets everything learned, unfreezes, and goes back to the first codebook. */
int marginrx_ofdm_reset(marginrx_ofdm rx);

/* Frees the receiver, once any call in progress on it has ended. */
int marginrx_ofdm_destroy(marginrx_ofdm rx);

/*
 * Each learns from any whole number of rows, writes their cells' symbols or soft bits, and
 * returns the number of cells. The size of a call never changes what is learned.
 *
 * `sent` has an I,Q pair for each carrier of each row: the point that was sent, in the
 * codebook's units, or NAN where that is not known. With a length of 0, none is known.
 *
 * A cell that is not finite, or is exactly 0, gives symbol 0 and zero soft bits. So do all,
 * until a row has had a known cell.
 */
ptrdiff_t marginrx_ofdm_track(marginrx_ofdm rx, uint16_t *dst, size_t dst_len,
                              const float *rows, size_t floats, const float *sent, size_t sent_floats);
ptrdiff_t marginrx_ofdm_track_soft(marginrx_ofdm rx, float *dst, size_t dst_len,
                                   const float *rows, size_t floats, const float *sent, size_t sent_floats);
ptrdiff_t marginrx_ofdm_track_soft_int8(marginrx_ofdm rx, int8_t *dst, size_t dst_len,
                                        const float *rows, size_t floats, const float *sent, size_t sent_floats);

/* Says that the next row opens a packet with a channel of its own. Noise and amplifier are kept. */
int marginrx_ofdm_start_burst(marginrx_ofdm rx);

/* Chooses the codebook of later rows: 0 is the first, and i is others[i - 1]. */
int marginrx_ofdm_use_codebook(marginrx_ofdm rx, int index);

/* While frozen, only each row's phase and delay are followed, and start_burst fails. */
int marginrx_ofdm_set_frozen(marginrx_ofdm rx, int frozen);
int marginrx_ofdm_set_payload_only(marginrx_ofdm rx, int on);
int marginrx_ofdm_set_soft_format(marginrx_ofdm rx, int invert, float int8_scale);

typedef struct marginrx_ofdm_health {
    double mer;        /* modulation error ratio: the signal over noise and interference on all carriers, in dB */
    double frequency;  /* residual CFO, in radians a row */
    double clock;      /* sampling clock offset: the radians that a row adds to each bin over the one below */
    double distortion; /* the power of the non-linear distortion over the signal's, as far as it is cancelled */
    uint64_t rows;
    uint64_t pilots;   /* known cells */
    uint64_t skipped;  /* cells that were not finite, or 0 */
    uint64_t clipped;  /* int8 soft bits that saturated */
    uint64_t restarts; /* times that the known cells showed another channel, unannounced */
    int locked;        /* nonzero while there is a channel, and the known cells agree with it */
} marginrx_ofdm_health;

int marginrx_ofdm_get_health(marginrx_ofdm rx, marginrx_ofdm_health *health, size_t size);

typedef struct marginrx_ofdm_info {
    size_t max_saved_size; /* bytes that marginrx_ofdm_save needs */
    int carriers;
    int width;             /* cells in a row: fft, or else carriers */
    int codewords, bits;   /* of the codebook in use */
    int codebook;          /* its index */
    int codebooks;         /* how many there are, the first included */
} marginrx_ofdm_info;

int marginrx_ofdm_get_info(marginrx_ofdm rx, marginrx_ofdm_info *info, size_t size);

/* The channel estimate of one carrier, in the cells' own units. This struct never grows. */
typedef struct marginrx_carrier {
    double gain[2]; /* I and Q, at the last row; 0 while there is no channel */
    double noise;   /* the variance of a cell */
} marginrx_carrier;

/* Writes every carrier, in the order of `bins`, and returns their number. */
ptrdiff_t marginrx_ofdm_get_carriers(marginrx_ofdm rx, marginrx_carrier *dst, size_t dst_len);

#ifdef __cplusplus
}
#endif

#endif
