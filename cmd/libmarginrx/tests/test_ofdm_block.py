"""The GNU Radio OFDM block on rows from the stock allocator, and the installed example."""

import inspect
import re
import sys
import unittest
from typing import Any

import numpy as np
import pmt
import yaml
from flowgraph import PACKAGE, SINKS, installed, logged, tags_of
from gnuradio import blocks, digital, gr
from numpy.testing import assert_array_equal
from numpy.typing import NDArray

from marginrx.ofdm_block import OFDMDemapper

FFT, PREFIX = 32, 6
USED = [k for k in range(-10, 11) if k]
PILOTS = ((-8, 3), (-2, 5, 9), (7,))
RANDOM = np.random.default_rng(1)
WORD = np.isin(np.arange(FFT) - FFT // 2, USED) * RANDOM.choice([-1.0, 1.0], (2, FFT))
WORD[0, ::2] = 0
# The carriers change from row to row, are out of order, and are numbered both ways.
SETTINGS = {
    "fft_len": FFT,
    "cp_len": PREFIX,
    "occupied_carriers": [[k % FFT for k in reversed(USED) if k not in row] for row in PILOTS],
    "pilot_carriers": PILOTS,
    "pilot_symbols": ((1, -1), (1, 1j, -1), (1,), (-1, -1), (-1, 1, 1), (-1j,)),
    "sync_words": WORD.tolist(),
    "header_constellation": digital.constellation_bpsk(),
    "payload_constellation": digital.constellation_16qam(),
    "header_len": 2,
    "output": "symbols",
}
HEADER = 18 + 17  # symbols
Tag = tuple[int, str, Any]


def source(items: NDArray[Any], tags: list[Tag]) -> Any:
    values = [
        (at, key, value if isinstance(value, pmt.pmt_base) else pmt.to_pmt(value)) for at, key, value in tags
    ]
    marks = [gr.python_to_tag((at, pmt.intern(key), value, pmt.PMT_F)) for at, key, value in values]
    return blocks.vector_source_c(items.ravel(), vlen=items.shape[1], tags=marks)


class Packets:
    """Packets of the given payload lengths, each through its own channel and carrier offset."""

    def __init__(self, lengths: list[int], offsets: list[int], tone: float = 0, **changes: Any) -> None:
        self.settings = SETTINGS | changes
        self.headers = RANDOM.integers(2, size=(len(lengths), HEADER))
        self.payloads = [RANDOM.integers(16, size=length) for length in lengths]
        self.opening = len(self.settings["sync_words"]) + 2  # rows
        self.rows = [
            self._send(*each, tone) for each in zip(self.headers, self.payloads, offsets, strict=True)
        ]

    def _send(self, header: NDArray[Any], payload: NDArray[Any], offset: int, tone: float) -> NDArray[Any]:
        s, graph, sink = self.settings, gr.top_block(), blocks.vector_sink_c(FFT)
        points = np.r_[
            np.array(s["header_constellation"].points())[header],
            np.array(s["payload_constellation"].points())[payload],
        ]
        allocator = digital.ofdm_carrier_allocator_cvc(
            FFT, s["occupied_carriers"], s["pilot_carriers"], s["pilot_symbols"], s["sync_words"], "length"
        )
        graph.connect(source(points[:, None], [(0, "length", len(points))]), allocator, sink)
        graph.run()
        rows = np.fft.ifft(np.fft.ifftshift(np.reshape(sink.data(), (-1, FFT)), 1))
        samples = np.c_[rows[:, -PREFIX:], rows].ravel()
        samples = np.convolve(samples, np.exp(2j * np.pi * RANDOM.random(2)) * [5, 1.5])[: len(samples)]
        samples *= np.exp(2j * np.pi * offset / FFT * np.arange(len(samples)))
        cells = np.fft.fftshift(np.fft.fft(samples.reshape(-1, FFT + PREFIX)[:, PREFIX:]), 1)
        cells[:, 1] += tone  # beside the band
        return cells + 0.02 * RANDOM.normal(size=(*cells.shape, 2)) @ [1, 1j]

    def run(
        self, headers: NDArray[Any], payloads: NDArray[Any], tags: list[list[Tag]], most: int
    ) -> list[Any]:
        """Return the sinks of the header, the payload and health."""
        graph, block, health = gr.top_block(), OFDMDemapper(**self.settings), blocks.message_debug()
        sinks = [SINKS[block.output_signature().sizeof_stream_item(port)]() for port in (0, 1)]
        for port, rows in enumerate((headers, payloads)):
            graph.connect(source(rows, tags[port]), (block, port))
            graph.connect((block, port), sinks[port])
        graph.msg_connect(block, "health", health, "store")
        graph.run(most)
        return [*sinks, health]

    def receive(
        self, accepted: list[int], tags: tuple[list[Tag], list[Tag]] = ([], []), most: int = 999
    ) -> list[Any]:
        """Stand in for the parser and the demultiplexer: the accepted headers' tags go to their payloads."""
        headers = np.concatenate([rows[: self.opening] for rows in self.rows])
        header = self.run(headers, headers[:0], [tags[0], []], most)[0]
        payloads, marks = headers[:0], list(tags[1])
        for i in accepted:
            at, rows = len(payloads), self.rows[i][self.opening :]
            marks += [(at, str(tag.key), tag.value) for tag in header.tags() if tag.offset == i * HEADER]
            marks += [(at, "frame_len", len(rows)), (at, "packet_len", len(self.payloads[i]))]
            payloads = np.r_[payloads, rows]
        return self.run(headers, payloads, [tags[0], marks], most)


class TestOFDMDemapper(unittest.TestCase):
    def test_it_decodes_at_any_offset_with_one_sync_word_or_two(self) -> None:
        offsets = [0, 4, -2, -4, 2]
        for words in WORD, WORD[:1]:
            packets = Packets([200, 1, 19, 77, 130], offsets, sync_words=words.tolist())
            header, payload, _ = packets.receive([0, 1, 2, 4])
            assert_array_equal(header.data(), packets.headers.ravel())
            assert_array_equal(payload.data(), np.concatenate([packets.payloads[i] for i in (0, 1, 2, 4)]))
            self.assertEqual([value for _, value in tags_of(header, "ofdm_sync_carr_offset")], offsets)
            self.assertEqual(tags_of(payload, "packet_len"), [(0, 200), (200, 1), (201, 19), (220, 130)])

    def test_a_strong_tone_does_not_choose_the_offset(self) -> None:
        packets = Packets([50] * 4, [0, 2, 4, -2], tone=300)
        for rows in packets.rows:
            rows[:, 3] += 300
        assert_array_equal(packets.receive([])[0].data(), packets.headers.ravel())

    def test_soft_bits_and_tags_do_not_depend_on_the_size_of_a_call(self) -> None:
        packets = Packets([100, 60], [2, -2], output="soft", soft_scale=-0.5)
        tags = [(1, "sync", 1), (7, "second", 2)], [(1, "row", 3), (7, "row", 4)]
        (header, whole, _), (_, pieces, _) = (packets.receive([0, 1], tags, most) for most in (999, 1))
        bits = np.concatenate(packets.payloads)[:, None] >> np.arange(3, -1, -1) & 1
        assert_array_equal(np.less(whole.data(), 0), bits.ravel())
        self.assertEqual((whole.data(), max(whole.data())), (pieces.data(), 10))
        self.assertEqual(tags_of(header, "sync") + tags_of(header, "second"), [(0, 1), (HEADER + 18, 2)])
        for sink in whole, pieces:
            self.assertEqual(tags_of(sink, "packet_len"), [(0, 400), (400, 240)])
            self.assertEqual(tags_of(sink, "row"), [(4 * 19, 3), (400 + 4 * 19, 4)])
            keys = {str(tag.key) for tag in sink.tags()}
            self.assertEqual(keys, {"packet_len", "row", "sync", "ofdm_sync_carr_offset"})

    def test_health_shows_the_noisy_bin(self) -> None:
        packets = Packets([300] * 3, [2] * 3, health_period=2)
        for rows in packets.rows:
            rows[:, 22] += 0.5 * np.exp(2j * np.arange(len(rows)))
        health = packets.receive([0, 1, 2])[2]
        report = pmt.to_python(health.get_message(1))
        self.assertEqual((health.num_messages(), report["packets"], report["locked"]), (2, 3, True))
        self.assertEqual(report["noise"].argmax(), 22 - 2)
        assert_array_equal(np.flatnonzero(report["gain"]) - FFT // 2, USED)

    def test_bad_tags_and_cells_spoil_only_their_own_packet(self) -> None:
        packets = Packets([100, 60], [0, 2])
        packets.rows[0][:] = np.nan
        with logged():
            _, payload, _ = packets.receive([0, 1], ([], [(2, "frame_len", "many")]))
        assert_array_equal(payload.data(), np.r_[np.zeros(100), packets.payloads[1]])
        rows = packets.rows[1]
        with logged() as lines:
            _, payload, _ = packets.run(rows[:0], rows, [[], [(2, "frame_len", 2)]], 999)
        self.assertEqual((len(payload.data()), tags_of(payload, "packet_len")), (37, [(0, 37)]))
        self.assertEqual(len(lines), 2)
        self.assertRegex(lines[0] + lines[1], "(?s)no frame_len tag.*Packet Header Parser")

    def test_a_large_transform_and_a_long_packet_fit_the_buffers(self) -> None:
        size, used, rows = 4096, np.arange(1, 2001), 4
        word = np.isin(np.arange(size) - size // 2, used) * RANDOM.choice([-1.0, 1.0], size)
        block = OFDMDemapper(
            size, 0, [used], [], [], [word, word], "bpsk", "qam16", header_len=2, max_carr_offset=0
        )
        graph, header, payload = gr.top_block(), blocks.vector_sink_b(), blocks.vector_sink_f()
        whole = blocks.tagged_stream_mux(gr.sizeof_float, "packet_len")  # it waits for all of a packet
        graph.connect(source(np.tile(word, (4, 1)), []), (block, 0), header)
        graph.connect(source(np.tile(word, (rows, 1)), [(0, "frame_len", rows)]), (block, 1), whole, payload)
        whole.set_min_output_buffer(0, 1 << 17)
        with logged():
            graph.run()
        assert_array_equal(header.data(), np.tile(word[word != 0] > 0, 2))
        self.assertEqual(len(payload.data()), 4 * rows * len(used))

    def test_bad_settings_are_named(self) -> None:
        for words, settings in {
            "a list for each": {"occupied_carriers": [1, 2]},
            "carrier 40": {"pilot_carriers": [[40]]},
            "twice": {"occupied_carriers": [[-1, 31]]},
            "differ in number in OFDM symbol 1": {"pilot_symbols": [[1, 1]]},
            "words of 32 cells": {"sync_words": WORD[0]},
            "not 0": {"sync_words": 0 * WORD},
            "power of two": {"header_constellation": [1, 2, 3]},
            "fit in a byte": {"payload_constellation": "qam1024"},
            "header_len is 0": {"header_len": 0},
            "must be given": {"frame_length_tag_key": ""},
        }.items():
            with self.assertRaisesRegex(ValueError, words):
                OFDMDemapper(**SETTINGS | settings)

    def test_companion_passes_every_parameter(self) -> None:
        description = yaml.safe_load((PACKAGE / "gnuradio/marginrx_ofdm_demapper.block.yml").read_text())
        passed = set(re.findall(r"(\w+)='?\$\{\1\}", description["templates"]["make"]))
        self.assertEqual(passed, set(inspect.signature(OFDMDemapper).parameters))

    def test_the_example_loses_a_tenth_under_a_tone_and_no_more_without(self) -> None:
        with installed("ofdm_tone.grc") as (folder, call):

            def lost(*options: str) -> tuple[int, int]:
                call(sys.executable, "ofdm_tone.py", *options)
                sent, learned, stock = (
                    [bytes(row) for row in np.fromfile(folder / name, np.uint8).reshape(-1, 92)]
                    for name in ("sent.u8", "learned.u8", "stock.u8")
                )
                return len(set(sent[:-2]) - set(learned)), len(set(sent[:-2]) - set(stock))

            learned, stock = lost()
            self.assertGreater(stock, 30)
            self.assertLessEqual(10 * learned, stock)
            learned, stock = lost("--tone=-200")
            self.assertLess(stock, 15)
            self.assertLessEqual(learned, stock)
            learned, stock = lost("--tone=-200", "--snr=16")  # where there are losses to count
            self.assertGreater(stock, 30)
            self.assertLessEqual(learned, stock)
