/* What the library's Go and C files share. */
#ifndef MARGINRX_BINDING_H
#define MARGINRX_BINDING_H

#include "include/marginrx.h"

/* Nonzero in the child of a fork, which has lost the Go runtime's threads. */
extern int go_marginrx_forked;

/* The text of marginrx_version, kept where such a child can read it. */
extern const char *go_marginrx_description;

/*
 * cgo cannot spell const, but it keeps these names. With them, calls.c checks
 * every exported Go function against its declaration in marginrx.h.
 */
typedef const char const_char;
typedef const float const_float;
typedef const uint16_t const_uint16;
typedef const marginrx_config const_config;
typedef const marginrx_framer_config const_framer_config;
typedef const marginrx_ofdm_config const_ofdm_config;
typedef const void *const_data;

/*
 * The size that a struct had before a field was added, with its tail padding.
 *
 * Sizes tell releases apart, so each growth must pass that padding. A setting must
 * also start beyond it, since an older caller leaves it unset: marginrx_config has
 * 4 such bytes after `blind` on 64-bit processors.
 */
#define SIZE_BEFORE(type, field) ((offsetof(type, field) + _Alignof(type) - 1) / _Alignof(type) * _Alignof(type))

enum {
    first_config_size = SIZE_BEFORE(marginrx_config, components),
    second_config_size = SIZE_BEFORE(marginrx_config, other_count),
    first_info_size = SIZE_BEFORE(marginrx_info, components),
    second_info_size = SIZE_BEFORE(marginrx_info, codebook)
};

_Static_assert(first_config_size == offsetof(marginrx_config, components), "a setting lies in old padding");
_Static_assert(second_config_size == offsetof(marginrx_config, other_count), "a setting lies in old padding");

#endif
