/* Prints liquid-dsp's constellations, one a line, each after our name for it. */
#include <complex.h>
#include <stdio.h>

#include <liquid/liquid.h>

static const struct {
    const char *name;
    modulation_scheme scheme;
} modems[] = {
    {"bpsk-liquid", LIQUID_MODEM_BPSK},     {"qpsk-liquid", LIQUID_MODEM_QPSK},
    {"qpsk", LIQUID_MODEM_QAM4},            {"psk8", LIQUID_MODEM_PSK8},
    {"psk8-liquid", LIQUID_MODEM_PSK8},     {"pam2", LIQUID_MODEM_ASK2},
    {"pam4", LIQUID_MODEM_ASK4},            {"pam8", LIQUID_MODEM_ASK8},
    {"qam16-liquid", LIQUID_MODEM_QAM16},   {"qam64-liquid", LIQUID_MODEM_QAM64},
    {"qam256-liquid", LIQUID_MODEM_QAM256}, {"apsk16-liquid", LIQUID_MODEM_APSK16},
    {"apsk32-liquid", LIQUID_MODEM_APSK32}, {"psk16", LIQUID_MODEM_PSK16},
    {"psk16-liquid", LIQUID_MODEM_PSK16},   {"qam32-liquid", LIQUID_MODEM_QAM32},
    {"qam128-liquid", LIQUID_MODEM_QAM128}, {"sqam32-liquid", LIQUID_MODEM_SQAM32},
    {"sqam128-liquid", LIQUID_MODEM_SQAM128},
};

int main(void)
{
    for (size_t i = 0; i < sizeof modems / sizeof *modems; i++) {
        modemcf modem = modemcf_create(modems[i].scheme);
        printf("%s", modems[i].name);
        for (unsigned symbol = 0; symbol < 1u << modemcf_get_bps(modem); symbol++) {
            float complex x;
            modemcf_modulate(modem, symbol, &x);
            printf(" %.9f%+.9fi", crealf(x), cimagf(x));
        }
        putchar('\n');
        modemcf_destroy(modem);
    }
    return 0;
}
