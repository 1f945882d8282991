"""Print the processor time of the GNU Radio block, beside that of Constellation Decoder.

Every job gets the same 16-QAM frames. A flowgraph's time is that of all its threads, source and sink
included. The jobs take turns, and each keeps its least time.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pmt
from channel import Signal, noise
from gnuradio import blocks, digital, gr

import marginrx
from marginrx.block import Demapper

FRAMES = ((1000, 64), (128, 16))  # symbols, and the pilots among them
SYMBOLS = 128_000  # which the source repeats
CONSTELLATION = digital.qam_constellation(16, differential=False, mod_code="gray")  # a constellation_rect
POINTS = np.array(CONSTELLATION.points(), np.complex64)
NOISE = np.abs(POINTS.real).min() / 3  # a third of the half spacing
PEER = "constellation_decoder_cb"

Job = Callable[[], Any]


class Link:
    """A stream of whole frames, and ways to receive it some number of times."""

    def __init__(self, length: int, pilots: int, repeats: int) -> None:
        rng = np.random.default_rng(1)
        sent = rng.integers(len(POINTS), size=(SYMBOLS // length, length))
        sent[:, :pilots] = sent[0, :pilots]
        self.length, self.repeats, self.pilots = length, repeats, sent[0, :pilots]
        self.samples: Signal = POINTS[sent.ravel()] + noise(rng, SYMBOLS, NOISE)
        self.receivers: list[marginrx.Receiver] = []

    def flowgraph(self, block: Any, *, tagged: bool = False) -> Job:
        starts = range(0, SYMBOLS, self.length) if tagged else ()
        tags = [gr.python_to_tag((at, pmt.intern("sync"), pmt.PMT_T, pmt.PMT_F)) for at in starts]
        graph, source = gr.top_block(), blocks.vector_source_c(self.samples, repeat=True, tags=tags)
        head = blocks.head(gr.sizeof_gr_complex, SYMBOLS * self.repeats)
        chain = [source, head] if block is None else [source, head, block]
        graph.connect(*chain, blocks.null_sink(chain[-1].output_signature().sizeof_stream_item(0)))

        def job() -> None:
            source.rewind()
            chain[1].reset()
            graph.run()

        return job

    def block(self, **settings: Any) -> Job:
        demapper = Demapper(POINTS, self.pilots, frame=self.length, **{"output": "symbols"} | settings)
        self.receivers.append(demapper.receiver)
        return self.flowgraph(demapper, tagged="tag" in settings)

    def framer(self) -> Job:
        framer = marginrx.Framer(marginrx.Receiver(POINTS), self.pilots, length=self.length)
        self.receivers.append(framer.receiver)
        return lambda: [framer.decode(self.samples) for _ in range(self.repeats)]

    def jobs(self) -> dict[str, Job]:
        return {
            "source and sink alone": self.flowgraph(None),
            PEER: self.flowgraph(digital.constellation_decoder_cb(CONSTELLATION.base())),
            "marginrx.Framer, with no flowgraph": self.framer(),
            "block": self.block(),
            "block, with no frame tags": self.block(frame_tag=""),
            "block, with a hint for each frame": self.block(tag="sync"),
            "block, soft bits": self.block(output="soft"),
        }


def seconds(job: Job) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--repeats", type=int, default=32, help=f"of {SYMBOLS} symbols, in a round")
    options = parser.parse_args()
    for length, pilots in FRAMES:
        link = Link(length, pilots, options.repeats)
        jobs = link.jobs()
        least = np.min([[seconds(job) for job in jobs.values()] for _ in range(options.rounds)], axis=0)
        for health in map(marginrx.Receiver.health, link.receivers):
            if (
                not health.locked
                or health.pilots != options.rounds * options.repeats * SYMBOLS // length * pilots
            ):
                raise SystemExit(f"a receiver did not get every frame, or has no lock: {health}")
        times = dict(zip(jobs, least * 1e9 / (SYMBOLS * options.repeats), strict=True))
        print(f"{f'Frames of {length} symbols, with {pilots} pilots':40} ns a symbol  ratio")
        for name, each in times.items():
            print(f"  {name:38} {each:11.1f} {each / times[PEER]:6.2f}", flush=True)


if __name__ == "__main__":
    main()
