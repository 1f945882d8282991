"""The two whole receivers of the link tests, each with its own transmitter and FEC."""

import os
import subprocess
from pathlib import Path
from unittest import mock

import numpy as np
from channel import EXCESS_BANDWIDTH, SAMPLES_PER_SYMBOL, Signal
from gnuradio import analog, blocks, digital, fec, gr
from gnuradio.filter import firdes, interp_fir_filter_ccf
from numpy.typing import NDArray

from marginrx.block import Demapper

PILOTS, PAYLOAD = 64, 960
BITS = {"qpsk": 2, "qam16": 4}

Bits = NDArray[np.uint8]  # one frame a row
Environment = dict[str, str]  # which library to demap with, and its settings


def library_folder() -> Path:
    return Path(os.environ["MARGINRX_LIBRARY"]).parent


class Liquid:
    """The worked C receiver, with liquid-dsp's Hamming (12,8) code."""

    name = "liquid-dsp"
    carrier_offset = 1e-2

    def __init__(self, modulation: str) -> None:
        self.modulation = modulation
        self.message_bits = PAYLOAD * BITS[modulation] * 2 // 3

    def _run(self, program: str, data: bytes, environment: Environment) -> bytes:
        command = [library_folder() / program, self.modulation]
        return subprocess.run(
            command, input=data, env=os.environ | environment, capture_output=True, check=True
        ).stdout

    def transmit(self, message: Bits) -> Signal:
        return np.frombuffer(
            self._run("liquid-transmitter", np.packbits(message).tobytes(), {}), np.complex64
        )

    def receive(self, samples: Signal, environments: list[Environment]) -> list[Bits]:
        outputs = [self._run("liquid-receiver", samples.tobytes(), each) for each in environments]
        return [np.unpackbits(np.frombuffer(out, np.uint8)).reshape(-1, self.message_bits) for out in outputs]


class GNURadio:
    """A flowgraph like the example's, with GNU Radio's rate-1/2 convolutional code."""

    name = "GNU Radio"
    carrier_offset = 3e-4  # it has no coarse carrier loop
    CONSTRAINT, POLYNOMIALS = 7, [109, 79]
    SOFT_SCALE = 0.25  # the decoder clips at ±2.67
    PHASES = 32

    def __init__(self, modulation: str, threshold: float = 0.25) -> None:
        """Look for a frame where the pilots explain `threshold` of the power that the AGC holds."""
        self.modulation, self.bits, self.threshold = modulation, BITS[modulation], threshold
        self.message_bits = PAYLOAD * self.bits // 2
        points = np.array(digital.qam.make_non_differential_constellation(1 << self.bits, gray_coded=True))
        self.points = points / np.sqrt(np.mean(np.abs(points) ** 2))
        self.pilots = np.random.default_rng(0).choice(self.points, PILOTS)

    def _code(self, kind: type, *states: int) -> object:
        return kind.make(self.message_bits, self.CONSTRAINT, 2, self.POLYNOMIALS, *states, fec.CC_TAILBITING)

    @staticmethod
    def _pulse(phases: int) -> list[float]:
        rate = phases * SAMPLES_PER_SYMBOL
        return firdes.root_raised_cosine(phases, rate, 1, EXCESS_BANDWIDTH, 14 * rate + 1)

    def transmit(self, message: Bits) -> Signal:
        graph, sink = gr.top_block(), blocks.vector_sink_c()
        framer = blocks.stream_mux(gr.sizeof_gr_complex, [PILOTS, PAYLOAD])
        graph.connect(blocks.vector_source_c(np.tile(self.pilots, len(message))), (framer, 0))
        graph.connect(
            blocks.vector_source_b(message.ravel()),
            fec.extended_encoder(self._code(fec.cc_encoder, 0), None, "11"),
            blocks.pack_k_bits_bb(self.bits),
            digital.chunks_to_symbols_bc(self.points),
            (framer, 1),
        )
        graph.connect(framer, interp_fir_filter_ccf(SAMPLES_PER_SYMBOL, self._pulse(1)), sink)
        graph.run()
        return np.array(sink.data(), np.complex64)

    def _front_end(self, graph: gr.top_block, samples: Signal) -> gr.basic_block:
        constellation = digital.constellation_qpsk().base()  # required, though this detector decides nothing
        timing = digital.symbol_sync_cc(
            digital.TED_SIGNAL_TIMES_SLOPE_ML,
            *(
                SAMPLES_PER_SYMBOL,
                1e-3,
                1.5,
                0.2,
                1e-3,
                1,
            ),  # sps, bandwidth, damping, gain, deviation, sps out
            constellation,
            digital.IR_PFB_MF,
            self.PHASES,
            self._pulse(self.PHASES),
        )
        detector = digital.corr_est_cc(self.pilots, 1, 1, self.threshold, digital.THRESHOLD_ABSOLUTE)
        graph.connect(blocks.vector_source_c(samples), timing, analog.agc_cc(1e-4, 1, 1), detector)
        return detector

    def receive(self, samples: Signal, environments: list[Environment]) -> list[Bits]:
        """Run one flowgraph, in which a single front end feeds every demapper."""
        graph = gr.top_block()
        front_end = self._front_end(graph, samples)
        constellation = digital.constellation_calcdist(
            self.points, [], 4, 1, digital.constellation.NO_NORMALIZATION
        )
        chains = []
        for environment in environments:
            with mock.patch.dict(os.environ, environment):
                demapper = Demapper(
                    constellation,
                    self.pilots,
                    frame=PILOTS + PAYLOAD,
                    tag="corr_est",
                    soft_scale=self.SOFT_SCALE,
                )
            decoder = fec.extended_decoder(self._code(fec.cc_decoder, 0, -1), None)
            chains.append((demapper, decoder, blocks.vector_sink_b()))
            graph.connect(front_end, *chains[-1])
        graph.run()
        return [np.array(sink.data(), np.uint8).reshape(-1, self.message_bits) for *_, sink in chains]
