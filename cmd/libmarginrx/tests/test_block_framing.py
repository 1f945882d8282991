"""The GNU Radio block on links with bursts, gaps, several codebooks and no pilots; and its tags."""

import time
import unittest
import warnings
from typing import Any

import numpy as np
import pmt
from channel import FramedLink, Signal, noise, points_of
from echoes import EchoingLink
from flowgraph import LINK, logged, make, run, tags_of
from gnuradio import blocks, digital, gr
from numpy.testing import assert_array_equal

from marginrx.block import Demapper


class Bursts:
    """QPSK bursts of many lengths, each through a gain of its own, with noise alone between them."""

    def __init__(self, pilots: int, frequencies: tuple[float, ...] = (0,)) -> None:
        rng = np.random.default_rng(3)
        self.pilots = LINK.pilots[:pilots]
        self.payloads = [rng.integers(0, 4, length) for length in rng.integers(40, 600, 30)]
        self.frequencies = np.resize(frequencies, len(self.payloads)).tolist()
        self.starts, pieces = [], []
        for payload, frequency in zip(self.payloads, self.frequencies, strict=True):
            pieces.append(np.zeros(rng.choice([0, 3, 100, 2000])))
            self.starts.append(sum(map(len, pieces)))
            sent = np.concatenate([self.pilots, LINK.POINTS[payload]])
            turns = rng.uniform(0, 7) + frequency * np.arange(len(sent))
            pieces.append(sent * rng.uniform(1, 4) * np.exp(1j * turns))
        clean = np.concatenate([*pieces, np.zeros(500)])
        self.samples = clean + noise(rng, len(clean), 0.05)
        self.tags = [
            (at, "len", pilots + len(each)) for at, each in zip(self.starts, self.payloads, strict=True)
        ]


def two_codebooks(payload_books: list[str]) -> tuple[Signal, list[Any]]:
    """Return frames of 32 pilots, 20 symbols of QPSK that open with 0 for 16-QAM, and 180 of payload."""
    rng, points, sent = np.random.default_rng(4), [], []
    for book in payload_books:
        header, body = rng.integers(0, 4, 20), rng.integers(0, len(points_of(book)), 180)
        header[0] = book != "qam16"
        points += [LINK.pilots, LINK.POINTS[header], points_of(book)[body]]
        sent += [(header, 2), (body, int(np.log2(len(points_of(book)))))]
    clean = 2j * np.concatenate(points)
    return clean + noise(rng, len(clean), 0.03), sent


class FramingTest(unittest.TestCase):
    def test_tagged_bursts_with_idle_gaps_give_exactly_their_payload(self) -> None:
        for pilots, settings in [(8, {}), (32, {"tag": "sync"}), (32, {"window": (1, 1)})]:
            with self.subTest(pilots=pilots, **settings):
                link = Bursts(pilots)
                demapper = Demapper(
                    "qpsk", link.pilots, output="symbols", burst=True, length_tag="len", **settings
                )
                sink, _ = run(demapper, link.samples, link.tags, most=333)
                assert_array_equal(sink.data(), np.concatenate(link.payloads))
                lengths = [len(payload) for payload in link.payloads]
                firsts = np.cumsum([0, *lengths[:-1]]).tolist()
                self.assertEqual(tags_of(sink, "len"), list(zip(firsts, lengths, strict=True)))
                self.assertEqual(tags_of(sink, "frame"), list(zip(firsts, link.starts, strict=True)))

    def test_each_burst_has_its_own_channel_to_each_antenna(self) -> None:
        rng, link = np.random.default_rng(5), FramedLink(30)
        gains = np.exp(1j * rng.uniform(0, 7, (30, 2))).repeat(link.FRAME, axis=0)
        samples = link.POINTS[link.sent, None] * gains + noise(rng, gains.shape, 0.1)
        demapper = make(link, antennas=2, burst=True, pilots=link.pilots[:8])
        sent = link.sent.reshape(-1, link.FRAME)[:, 8:].ravel()
        assert_array_equal(run(demapper, samples)[0].data(), sent)

    def test_a_bad_length_tag_is_named_and_ignored(self) -> None:
        tags = [(0, "len", -5), (1, "len", "long"), (2, "len", 2.5), (LINK.FRAME, "len", LINK.FRAME)]
        with logged() as log:
            sink, _ = run(make(frame=0, length_tag="len", output="soft"), LINK.samples, tags)
        self.assertEqual((len(sink.data()), tags_of(sink, "len")), (400, [(0, 400)]))
        self.assertEqual(["ignored a len tag" in line for line in log], [True])

    def test_a_tag_gives_each_burst_its_frequency(self) -> None:
        link = Bursts(8, frequencies=(0.4, -0.7, 0.1))
        tags = link.tags + [(at, "cfo", each) for at, each in zip(link.starts, link.frequencies, strict=True)]
        demapper = Demapper(
            "qpsk", link.pilots, output="symbols", burst=True, length_tag="len", frequency_tag="cfo"
        )
        assert_array_equal(run(demapper, link.samples, sorted(tags))[0].data(), np.concatenate(link.payloads))

    def test_a_parameter_or_a_message_gives_the_frequency(self) -> None:
        turning = LINK.samples[:, 0] * np.exp(0.5j * np.arange(len(LINK.sent)))
        assert_array_equal(run(make(frequency=0.5), turning)[0].data(), LINK.payload)
        for message in (pmt.from_double(0.5), pmt.cons(pmt.intern("freq"), pmt.from_double(0.5))):
            graph, demapper, gate = gr.top_block(), make(), blocks.copy(gr.sizeof_gr_complex)
            gate.set_enabled(False)  # so that no sample changes the frequency
            graph.msg_connect(blocks.message_strobe(message, 1), "strobe", demapper, "frequency")
            graph.connect(blocks.null_source(gr.sizeof_gr_complex), gate, demapper, blocks.null_sink(1))
            graph.start()
            deadline = time.monotonic() + 30
            while not demapper.receiver.health().frequency and time.monotonic() < deadline:
                time.sleep(0.001)
            graph.stop()
            graph.wait()
            self.assertAlmostEqual(demapper.receiver.health().frequency, 0.5)

    def test_a_header_and_a_payload_of_different_codebooks(self) -> None:
        samples, sent = two_codebooks(["qam16"] * 10)
        demapper = make(others=["qam16"], sections=[(52, 1)], output="soft")
        sink, _ = run(demapper, samples, [(LINK.FRAME + 55, "mark", 1)])
        bits = [(symbols[:, None] >> np.arange(width)[::-1] & 1).ravel() for symbols, width in sent]
        assert_array_equal(np.array(sink.data()) > 0, np.concatenate(bits))
        self.assertEqual(tags_of(sink, "mark"), [(760 + 20 * 2 + 3 * 4, 1)])

    def test_a_header_chooses_its_payloads_codebook(self) -> None:
        samples, sent = two_codebooks(["qam16", "psk8", "psk8", "qam16", "psk8", "qam16"])
        demapper = make(others=["qam16", "psk8"], sections=[(52, lambda header: 1 + int(header[0]))])
        assert_array_equal(
            run(demapper, samples, most=7)[0].data(), np.concatenate([each for each, _ in sent])
        )

    def test_a_pilot_map(self) -> None:
        positions = np.arange(LINK.PILOTS) * 7 + 2
        order = np.argsort([*positions, *np.setdiff1d(range(LINK.FRAME), positions)])
        samples = LINK.samples.reshape(-1, LINK.FRAME)[:, order].ravel()
        got = run(make(pilot_map=positions), samples)[0].data()
        assert_array_equal(got[60:], LINK.payload[60:])  # the first come before enough pilots have

    def test_blind(self) -> None:
        samples = LINK.samples[:, 0] * np.exp(1j * (0.3 + 0.01 * np.arange(len(LINK.sent))))
        got = np.array(run(Demapper("qpsk", blind=True, output="symbols"), samples)[0].data())
        self.assertEqual(len(got), len(LINK.sent))
        turns = (LINK.POINTS[got] / LINK.POINTS[LINK.sent])[2000:]  # one of the four, throughout
        self.assertLess(np.abs(turns - turns[0]).max(), 1e-3)

    def test_a_search_finds_the_frames_again_after_lost_samples(self) -> None:
        samples = np.delete(LINK.samples, range(LINK.starts[20] + 100, LINK.starts[20] + 103), axis=0)[50:]
        with logged() as log:
            sink, _ = run(make(search=True), samples)
        got, want = (np.reshape(each, (-1, LINK.PAYLOAD)) for each in (sink.data(), LINK.payload))
        assert_array_equal(np.delete(got, 19, axis=0), np.delete(want, [0, 20], axis=0))
        self.assertEqual(log, [])

    def test_losing_fixed_frames_gets_a_warning(self) -> None:
        with logged() as log:
            run(make(), LINK.samples)
        self.assertEqual(log, [])
        with logged() as log:
            run(make(), np.delete(LINK.samples, LINK.starts[20] + 100, axis=0))
        self.assertEqual(["lost the frames" in line for line in log], [True])

    def test_input_tags_land_on_their_symbols_output(self) -> None:
        lead, second = np.zeros((10, 1)), 10 + LINK.FRAME
        # Before the frames; on payload; on a frame's last symbol; on a pilot; on the stream's last symbol.
        symbols = {3: 0, 10 + 32 + 5: 5, second - 1: 199, second + 7: 200, 9 + len(LINK.sent): 60 * 200 - 1}
        for output, width in (("symbols", 1), ("soft", 2)):
            demapper = make(offset=10, output=output, window=(2, 3))
            sink, _ = run(
                demapper, np.vstack([lead, LINK.samples]), [(at, "rx_time", at) for at in symbols], 97
            )
            self.assertEqual(tags_of(sink, "rx_time"), [(width * out, at) for at, out in symbols.items()])

    def test_the_last_frame_comes_out_with_a_window_or_an_equalizer(self) -> None:
        assert_array_equal(run(make(window=(1, 2)), LINK.samples)[0].data(), LINK.payload)
        two = FramedLink(5, gains=(1, 1j))
        demapper = make(two, antennas=2, window=(0, 3), tag="sync")
        assert_array_equal(run(demapper, two.samples, two.starts, most=50)[0].data(), two.payload)
        link = EchoingLink(4)
        got = run(make(link, equalizer="mlse", states=4), link.samples)[0].data()
        self.assertLess(np.mean((got != link.payload)[-link.PAYLOAD :]), 0.005)

    def test_zeros_that_the_user_appends_for_the_window_are_not_decoded(self) -> None:
        for settings, tags in [({}, []), ({"frame": 0, "tag": "sync"}, LINK.starts)]:
            demapper = make(equalizer="linear", **settings)
            sink, _ = run(demapper, np.pad(LINK.samples, ((0, 96), (0, 0))), tags)
            assert_array_equal(sink.data(), LINK.payload)
            self.assertEqual(demapper.receiver.health().pilots, 60 * LINK.PILOTS)

    def test_a_second_run_is_a_new_stream(self) -> None:
        hint = gr.python_to_tag((0, pmt.intern("sync"), pmt.PMT_T, pmt.PMT_F))
        graph, demapper, sink = gr.top_block(), make(tag="sync", window=(1, 1)), blocks.vector_sink_b()
        source = blocks.vector_source_c(LINK.samples[:, 0], tags=[hint])
        graph.connect(source, demapper, sink)
        with logged() as log:
            graph.run()
            source.rewind()
            graph.run()
        assert_array_equal(sink.data(), np.tile(LINK.payload, 2))
        self.assertEqual(log, [])

    def test_a_frame_that_the_end_cuts_short_gives_nothing(self) -> None:
        sink, _ = run(make(window=(1, 2)), LINK.samples[:-1])
        assert_array_equal(sink.data(), LINK.payload[: -LINK.PAYLOAD])


class LabelsTest(unittest.TestCase):
    def test_pilots_may_be_symbol_numbers(self) -> None:
        numbers = LINK.sent[: LINK.PILOTS]
        for settings in ({"pilots": numbers.tolist()}, {"pilots": numbers * 1.0, "pilots_as": "symbols"}):
            assert_array_equal(run(make(**settings), LINK.samples)[0].data(), LINK.payload)

    def test_bpsk_pilots_may_be_bits_or_real_points(self) -> None:
        bits = LINK.sent & 1
        samples = 2j * (2 * bits - 1) + noise(np.random.default_rng(2), len(bits), 0.1)
        for pilots in (bits[:32], 2 * bits[:32] - 1, 2.0 * bits[:32] - 1):
            demapper = make(constellation="bpsk", pilots=pilots.tolist())
            assert_array_equal(run(demapper, samples)[0].data(), LINK.payload & 1)

    def test_pilots_that_could_be_either_are_refused(self) -> None:
        for words, pilots in [("could be", [0.0, 3.0, 2.0]), ("could be", [0, 1, 1]), ("symbol 4", [0, 4])]:
            with self.assertRaisesRegex(ValueError, words):
                make(pilots=pilots)
        make(pilots=[0, 1, 1], pilots_as="points")
        with self.assertWarnsRegex(UserWarning, "taken for points"):
            make(constellation=[0j, 1, 3, 2], pilots=[0, 3, 2])

    def test_a_symbol_map_is_offered(self) -> None:
        default = digital.constellation_calcdist(
            [-1 - 1j, -1 + 1j, 1 + 1j, 1 - 1j], [0, 1, 3, 2], 4, 1
        ).base()
        turned = digital.constellation_calcdist([-1 - 1j, -1 + 1j, 1 + 1j, 1 - 1j], [1, 2, 3, 0], 4, 1).base()
        for constellation in (default, turned):
            for mapped in (False, True):
                # These are the two blocks inside Constellation Modulator.
                graph, sent = gr.top_block(), blocks.vector_sink_c()
                mapper = [digital.map_bb(constellation.pre_diff_code())] * mapped
                points = digital.chunks_to_symbols_bc(constellation.points())
                graph.connect(blocks.vector_source_b(LINK.sent.tolist()), *mapper, points, sent)
                graph.run()
                samples = np.array(sent.data()) + noise(np.random.default_rng(2), len(LINK.sent), 0.1)
                for pilots in (sent.data()[:32], LINK.sent[:32]):
                    with warnings.catch_warnings():
                        warnings.simplefilter("error")
                        demapper = make(constellation=constellation, pilots=pilots, symbol_map=mapped)
                    assert_array_equal(run(demapper, samples)[0].data(), LINK.payload)
        with self.assertWarnsRegex(UserWarning, "symbol map"):
            unchosen = make(constellation=default)
        assert_array_equal(unchosen.receiver.codebook().view(np.complex64).ravel(), default.points())
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            make(constellation=digital.constellation_qpsk())  # it has a map, which it says not to apply
