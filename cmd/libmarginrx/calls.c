/*
 * The functions of marginrx.h. The child of a fork would wait for ever in the Go runtime,
 * whose threads it has lost, so each refuses it here and passes any other caller on to Go.
 */
#include <stdio.h>

#include "_cgo_export.h"

const char *go_marginrx_description;

const char *marginrx_version(void)
{
    if (!go_marginrx_forked)
        return go_marginrx_version();
    return go_marginrx_description ? go_marginrx_description : "unknown (forked while the library was starting)";
}

/* Fails as a create or load call does. */
static int refuse_to_construct(uint64_t *handle, char *why, size_t why_size)
{
    if (handle && (uintptr_t)handle % _Alignof(uint64_t) == 0)
        *handle = 0;
    if (why && why_size <= PTRDIFF_MAX)
        snprintf(why, why_size, "%s", marginrx_strerror(MARGINRX_ERR_FORKED));
    return MARGINRX_ERR_FORKED;
}

#define DEFINE(result, name, parameters, arguments, refusal)                                                 \
    result marginrx_##name parameters { return go_marginrx_forked ? refusal : go_marginrx_##name arguments; } \
    _Static_assert(__builtin_types_compatible_p(__typeof__(marginrx_##name), __typeof__(go_marginrx_##name)), \
                   "go_marginrx_" #name " differs from marginrx.h")

/* A create or load call, whose parameters include `h`, `why` and `why_size`. */
#define CONSTRUCTOR(name, parameters, arguments) \
    DEFINE(int, name, parameters, arguments, refuse_to_construct(h, why, why_size))
#define FROM(name, A) \
    CONSTRUCTOR(name, (uint64_t *h, A *a, size_t na, char *why, size_t why_size), (h, a, na, why, why_size))

/* Any other call, and its usual shapes: a handle, then values or buffers of the given types. */
#define CALL(result, name, parameters, arguments) DEFINE(result, name, parameters, arguments, MARGINRX_ERR_FORKED)
#define HANDLE(name) CALL(int, name, (uint64_t h), (h))
#define VALUE(result, name, A) CALL(result, name, (uint64_t h, A a), (h, a))
#define VALUES2(name, A, B) CALL(int, name, (uint64_t h, A a, B b), (h, a, b))
#define BUFFER(result, name, A) CALL(result, name, (uint64_t h, A *a, size_t na), (h, a, na))
#define BUFFERS2(result, name, A, B) CALL(result, name, (uint64_t h, A *a, size_t na, B *b, size_t nb), (h, a, na, b, nb))
#define BUFFERS3(result, name, A, B, C) \
    CALL(result, name, (uint64_t h, A *a, size_t na, B *b, size_t nb, C *c, size_t nc), (h, a, na, b, nb, c, nc))

FROM(create, const marginrx_config);
FROM(load, const void);
CALL(ptrdiff_t, save, (uint64_t h, void *dst, size_t size, int with_state), (h, dst, size, with_state));
HANDLE(reset);
HANDLE(gap);
HANDLE(start_burst);
VALUE(int, skip, int);
HANDLE(destroy);

BUFFERS2(int, train, const float, const uint16_t);
BUFFERS2(int, train_points, const float, const float);
BUFFER(int, train_noise, const float);
BUFFERS2(int, observe, const float, const uint16_t);
BUFFERS2(int, observe_points, const float, const float);
BUFFER(int, observe_noise, const float);
BUFFERS2(int, align, const float, const uint16_t);
BUFFERS2(int, align_points, const float, const float);

BUFFERS2(ptrdiff_t, decode, uint16_t, const float);
BUFFERS2(ptrdiff_t, soft, float, const float);
BUFFERS2(ptrdiff_t, soft_int8, int8_t, const float);
BUFFERS3(ptrdiff_t, soft_weighted, float, const float, const float);
BUFFERS2(ptrdiff_t, track, uint16_t, const float);
BUFFERS2(ptrdiff_t, track_soft, float, const float);
BUFFERS2(ptrdiff_t, track_soft_int8, int8_t, const float);

BUFFERS3(int, observe_weighted, const float, const uint16_t, const float);
BUFFERS3(int, observe_points_weighted, const float, const float, const float);
BUFFERS3(ptrdiff_t, track_weighted, uint16_t, const float, const float);
BUFFERS3(ptrdiff_t, track_soft_weighted, float, const float, const float);
BUFFERS3(ptrdiff_t, track_soft_int8_weighted, int8_t, const float, const float);

VALUE(int, set_frozen, int);
VALUE(int, set_memory, int);
VALUE(int, set_phase_loop, int);
VALUES2(set_soft_format, int, float);
VALUE(int, set_frequency, double);
VALUE(int, use_codebook, int);

BUFFER(int, get_health, marginrx_health);
BUFFER(int, get_info, marginrx_info);
BUFFER(ptrdiff_t, get_codebook, float);

CONSTRUCTOR(framer_create,
            (uint64_t *h, uint64_t rx, const marginrx_framer_config *config, size_t size, char *why, size_t why_size),
            (h, rx, config, size, why, why_size));
HANDLE(framer_destroy);
BUFFERS3(ptrdiff_t, framer_decode, uint16_t, const float, marginrx_progress);
BUFFERS3(ptrdiff_t, framer_soft, float, const float, marginrx_progress);
BUFFERS3(ptrdiff_t, framer_soft_int8, int8_t, const float, marginrx_progress);
VALUE(ptrdiff_t, framer_room, size_t);
HANDLE(framer_flush);
VALUES2(framer_hint, int64_t, int64_t);
VALUES2(framer_choose, int, int64_t);
VALUE(int, framer_pause, int64_t);
BUFFER(ptrdiff_t, framer_get_spans, marginrx_span);

FROM(ofdm_create, const marginrx_ofdm_config);
FROM(ofdm_load, const void);
BUFFER(ptrdiff_t, ofdm_save, void);
HANDLE(ofdm_reset);
HANDLE(ofdm_destroy);
BUFFERS3(ptrdiff_t, ofdm_track, uint16_t, const float, const float);
BUFFERS3(ptrdiff_t, ofdm_track_soft, float, const float, const float);
BUFFERS3(ptrdiff_t, ofdm_track_soft_int8, int8_t, const float, const float);
HANDLE(ofdm_start_burst);
VALUE(int, ofdm_use_codebook, int);
VALUE(int, ofdm_set_frozen, int);
VALUE(int, ofdm_set_payload_only, int);
VALUES2(ofdm_set_soft_format, int, float);
BUFFER(int, ofdm_get_health, marginrx_ofdm_health);
BUFFER(int, ofdm_get_info, marginrx_ofdm_info);
BUFFER(ptrdiff_t, ofdm_get_carriers, marginrx_carrier);
