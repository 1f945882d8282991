/*
 * cgo cannot spell const, but it keeps these names. With them, the compiler
 * checks every exported Go function against its declaration in marginrx.h.
 */
#ifndef MARGINRX_BINDING_H
#define MARGINRX_BINDING_H

#include "include/marginrx.h"

typedef const char const_char;
typedef const float const_float;
typedef const uint16_t const_uint16;
typedef const marginrx_config const_config;
typedef const void *const_data;

#endif
