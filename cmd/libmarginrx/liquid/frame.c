#include "frame.h"

#include <stdio.h>
#include <stdlib.h>

struct frame_format frame_format_from(int argc, char **argv, const char *redirections)
{
    modulation_scheme scheme = argc == 2 ? liquid_getopt_str2mod(argv[1]) : LIQUID_MODEM_UNKNOWN;
    if (scheme == LIQUID_MODEM_UNKNOWN || scheme == LIQUID_MODEM_ARB || liquid_modem_is_dpsk(scheme) ||
        scheme == LIQUID_MODEM_PI4DQPSK) {
        fprintf(stderr, "usage: %s MODULATION %s\n", argv[0], redirections);
        fprintf(stderr, "MODULATION is a coherent one of liquid-dsp's, such as qpsk or qam16.\n");
        exit(2);
    }

    modemcf modem = modemcf_create(scheme);
    struct frame_format format = {.bits = modemcf_get_bps(modem)};
    format.message_bytes = PAYLOAD * format.bits / 12;
    for (unsigned symbol = 0; symbol < 1u << format.bits; symbol++)
        modemcf_modulate(modem, symbol, &format.points[symbol]);
    modemcf_destroy(modem);

    /* Pilots drawn from the whole constellation show what an amplifier does to each ring. */
    msequence sequence = msequence_create_default(11);
    for (int i = 0; i < PILOTS; i++)
        format.pilots[i] = (uint16_t)msequence_generate_symbol(sequence, format.bits);
    msequence_destroy(sequence);
    return format;
}
