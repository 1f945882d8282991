"""Print GNU Radio's constellations, one a line, each after our name for it."""

from collections.abc import Iterable

from gnuradio import blocks, digital, dtv, gr

REPEATS = 8  # the DVB-S2 modulator wants more than a handful of symbols


def show(name: str, points: Iterable[complex]) -> None:
    print(name, *(f"{p.real:.9f}{p.imag:+.9f}i" for p in points))


def dvbs2(modulation: str, size: int, rate: str) -> list[complex]:
    """Return what gr-dtv's DVB-S2 modulator sends for each symbol."""
    modulator = dtv.dvbs2_modulator_bc(
        dtv.FECFRAME_NORMAL,
        getattr(dtv, "C" + rate.replace("/", "_")),
        getattr(dtv, "MOD_" + modulation),
        dtv.INTERPOLATION_OFF,
    )
    graph, sink = gr.top_block(), blocks.vector_sink_c()
    graph.connect(blocks.vector_source_b(list(range(size)) * REPEATS), modulator, sink)
    graph.run()
    return list(sink.data()[:size])


def main() -> None:
    show("bpsk", digital.constellation_bpsk().points())
    show("bpsk-gnuradio", digital.constellation_bpsk().points())
    show("qpsk-gnuradio", digital.constellation_qpsk().points())
    show("psk8-gnuradio", digital.constellation_8psk().points())
    show("qam16-gnuradio", digital.constellation_16qam().points())
    for size in (16, 64, 256, 1024, 4096):
        show(f"qam{size}", digital.qam.make_non_differential_constellation(size, gray_coded=True))
    show("qpsk-dvbs2", dvbs2("QPSK", 4, "1/2"))
    show("psk8-dvbs2", dvbs2("8PSK", 8, "2/3"))
    rates = ["2/3", "3/4", "4/5", "5/6", "8/9", "9/10"]
    for rate in rates:
        show(f"apsk16-dvbs2-{rate}", dvbs2("16APSK", 16, rate))
    for rate in rates[1:]:
        show(f"apsk32-dvbs2-{rate}", dvbs2("32APSK", 32, rate))


if __name__ == "__main__":
    main()
